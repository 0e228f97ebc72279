//! What has to be known about a whole function before any of it is translated.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use proofload_faults::Faults;
use proofload_ir::analysis::Cfg;
use proofload_ir::{Block, Callee, Function, Kind, Op, Program, Value};

use crate::layout::{Layout, Layouts};
use crate::liveness::{Liveness, calls, ends_in_call};

/// The words before a frame's values: the address of a link, and the state.
const FRAME_HEADER: usize = 2;
/// The most that is charged for a round of a loop before it is known to be taken. Compiled code must
/// never seem to take a hundred times the steps that it does.
const LARGEST_ADVANCE: u32 = 32;
/// So many steps in a row get a check of their own, so that steps bound a run's time.
const LONG_STRETCH: u32 = 256;

#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) function: Function,
    pub(crate) cfg: Cfg,
    pub(crate) liveness: Liveness,
    /// For a `coro` or `gen`.
    pub(crate) frame: Option<Frame>,
}

/// The frame of a `coro` or `gen`. A value that is live across a yield has a place of its own in
/// it, where it is stored when it is defined and loaded at each use; no other value does.
#[derive(Debug)]
pub(crate) struct Frame {
    pub(crate) layout: Rc<Layout>,
    pub(crate) offsets: SecondaryMap<Value, Option<u32>>,
}

impl Plan {
    pub(crate) fn new(
        function: Function,
        program: &Program,
        layouts: &mut Layouts,
        planted: Faults,
    ) -> Self {
        let (body, kind) = (&function.body, function.signature.kind);
        let suspends = !matches!(kind, Kind::Func { .. });
        let cfg = Cfg::new(body);
        let needs_memory = |layout: &Layout| layout.in_memory || !layout.references.is_empty();
        let planted = if suspends { Faults::NONE } else { planted };
        let liveness = Liveness::new(body, &cfg, planted, |value| {
            let ty = body.ty(value);
            suspends || (ty.as_scalar().is_none() && needs_memory(&layouts.of(program, ty)))
        });
        let frame = suspends.then(|| Frame::new(&function, &liveness, program, layouts));
        Self { function, cfg, liveness, frame }
    }

    /// The functions whose frames it makes, with repeats.
    pub(crate) fn framed_callees(&self) -> impl Iterator<Item = Callee> {
        let body = &self.function.body;
        body.placed_insts().filter_map(|(_, inst)| match body[inst].op {
            Op::Begin(callee, _) | Op::Start(callee, _) => Some(callee),
            _ => None,
        })
    }

    /// Whether it runs no other compiled code.
    pub(crate) fn is_leaf(&self) -> bool {
        let body = &self.function.body;
        !body.placed_insts().any(|(_, inst)| calls(body[inst].op))
            && !body.layout.iter().any(|&block| ends_in_call(&body[block].term.op))
    }

    /// The steps to charge on entering the function, and on entering each block. A block that starts
    /// a cycle charges the shortest way round it, and one that ends a long stretch charges that.
    pub(crate) fn charges(&self) -> (u32, SecondaryMap<Block, u32>) {
        let (body, cfg) = (&self.function.body, &self.cfg);
        let preds = |block, retreating: bool| {
            let all = cfg.preds(block).iter().map(|pred| pred.block);
            all.filter(move |&pred| cfg.is_retreating(pred, block) == retreating)
        };
        // The fewest steps from the last check to the end of each block.
        let (mut since, mut charges) = (SecondaryMap::<Block, u32>::new(), SecondaryMap::new());
        for &block in cfg.order() {
            let starts_cycle = preds(block, true).next().is_some();
            let before =
                preds(block, false).map(|pred| since[pred]).min().filter(|_| !starts_cycle);
            let steps = before.unwrap_or(0) + body[block].insts.len() as u32 + 1;
            (since[block], charges[block]) =
                if steps < LONG_STRETCH { (steps, 0) } else { (1, steps) };
        }
        for &block in cfg.order() {
            let round = preds(block, true).map(|pred| since[pred]).min().unwrap_or(0);
            charges[block] += round.min(LARGEST_ADVANCE);
        }
        (if self.frame.is_some() { 1 } else { since[body.entry()] }, charges)
    }
}

impl Frame {
    fn new(
        function: &Function,
        liveness: &Liveness,
        program: &Program,
        layouts: &mut Layouts,
    ) -> Self {
        let body = &function.body;
        let mut kept = SecondaryMap::new();
        if let Kind::Gen { .. } = function.signature.kind {
            // A generator waits once before it starts.
            body.params().iter().for_each(|&param| kept[param] = liveness.is_used(param));
        }
        let values: Vec<_> = body
            .values()
            .filter(|&value| kept[value] || liveness.crosses_yield(value))
            .filter(|&value| layouts.of(program, body.ty(value)).size > 0)
            .collect();
        let layout =
            layouts.record(program, FRAME_HEADER, values.iter().map(|&value| body.ty(value)));
        let mut offsets = SecondaryMap::new();
        for (&value, field) in values.iter().zip(layout.fields()) {
            offsets[value] = Some(field.offset);
        }
        Self { layout: Rc::new(layout), offsets }
    }
}
