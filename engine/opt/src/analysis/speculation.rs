//! Which instructions may run where the program would not have run them.

use cranelift_entity::EntitySet;
use proofload_ir::{Arg, BinaryOp, Body, Constant, Inst, Op, Value};

use super::{User, Users};
use crate::Context;
use crate::effects::Effects;

/// Whether `inst` is harmless on any operands, `undef` among them.
pub(crate) fn is_total(body: &Body, inst: Inst) -> bool {
    use BinaryOp::*;
    match body[inst].op {
        Op::Binary(CheckedAdd | CheckedSub | CheckedMul | Sdiv | Udiv | Srem | Urem) => false,
        Op::Unary(_) | Op::Binary(_) | Op::Cast(_) | Op::Select | Op::Global(_) => true,
        Op::Make | Op::Extract(_) | Op::Insert(_) | Op::Variant(_) | Op::Payload(_) => true,
        _ => false,
    }
}

/// The values that may be `undef`, or hold one. The set grows from the placeholders themselves,
/// through block parameters and through every instruction that passes them on.
pub(crate) struct Undefined(EntitySet<Value>);

impl Undefined {
    pub(crate) fn new(body: &Body) -> Self {
        let is_origin = |&value: &Value| {
            matches!(body.as_constant(value), Some(Constant::Undef(_)))
                || (body.def_inst(value))
                    .is_some_and(|inst| matches!(body[inst].op, Op::Payload(_) | Op::Get(_)))
        };
        let mut pending: Vec<_> = body.values().filter(is_origin).collect();
        let (mut set, mut users) = (EntitySet::new(), None);
        while let Some(value) = pending.pop() {
            if !set.insert(value) {
                continue;
            }
            for &(block, user) in users.get_or_insert_with(|| Users::new(body)).of(value) {
                let edges = &body[block].term.edges;
                match user {
                    User::Inst(inst) => match body[inst].op {
                        Op::Load | Op::Len | Op::Index | Op::IndexUnchecked => {}
                        _ => pending.extend_from_slice(&body[inst].results),
                    },
                    User::Edge { edge, arg } => {
                        pending.push(body[edges[edge as usize].block].params[arg as usize]);
                    }
                    User::Terminator => pending.extend(edges.iter().flat_map(|edge| {
                        let passed = body[edge.block].params.iter().zip(&edge.args);
                        passed.filter(|&(_, &arg)| arg == Arg::Produced).map(|(&param, _)| param)
                    })),
                }
            }
        }
        Self(set)
    }

    /// Whether `inst` is harmless wherever its operands are available.
    pub(crate) fn can_speculate(&self, body: &Body, inst: Inst, cx: &Context) -> bool {
        let needs_only_operands = match body[inst].op {
            Op::Len | Op::Same | Op::Addr(_) | Op::Load => true,
            Op::Binary(_) => cx.effects(body, inst) == Effects::NONE,
            _ => false,
        };
        is_total(body, inst)
            || needs_only_operands && !body[inst].args.iter().any(|&arg| self.0.contains(arg))
    }
}
