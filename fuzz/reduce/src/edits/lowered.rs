//! Making source of a lowered program.

use proofload_ir::{Constant, Form, Op, Place};

use crate::draft::Draft;

/// Puts a source form in the place of each lowered one, or else a stand-in.
pub(super) fn raise(draft: &mut Draft) {
    if draft.old.form == Form::Source || !draft.pick() {
        return;
    }
    draft.new.form = Form::Source;
    draft.each(|patch| {
        let old = patch.old;
        for inst in patch.insts() {
            match &mut patch.body()[inst].op {
                Op::Alloc(_) | Op::Payload(_) | Op::Capture(..) => patch.remove(inst),
                op @ Op::IndexUnchecked => *op = Op::Index,
                op => op.place_mut().into_iter().for_each(|place| *place = Place::Heap),
            }
        }
        for value in
            old.values().filter(|&value| matches!(old.as_constant(value), Some(Constant::Undef(_))))
        {
            let placeholder = patch.placeholder(old.ty(value));
            patch.replace(value, placeholder);
        }
    });
}
