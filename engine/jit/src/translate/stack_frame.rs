//! The slots of a function's machine frame, and what the collector must know about them.

use std::ops::Range;

use cranelift_codegen::Context;
use cranelift_codegen::ir::{StackSlot, StackSlotData, StackSlotKind};
use cranelift_entity::SecondaryMap;
use cranelift_frontend::FunctionBuilder;
use proofload_ir::Value;
use proofload_runtime::{FrameMap, References, Root, StackObject, WORD};
use rustc_hash::FxHashMap;

/// Cranelift makes room for a return address and a frame pointer above what it calls the frame.
const SETUP_BYTES: usize = 2 * WORD;

/// A value's *home* is a slot that holds it: all of it if it is in memory, or its references if it
/// is live across a safepoint. Values that stay in one block take turns in a pool of slots.
#[derive(Default)]
pub(crate) struct StackFrame {
    homes: SecondaryMap<Value, Option<Home>>,
    /// The slots that are free, by size.
    pool: FxHashMap<u32, Vec<StackSlot>>,
    roots: Vec<(StackSlot, Range<u32>, References)>,
    objects: Vec<(StackSlot, u32, References)>,
    size: u64,
}

#[derive(Clone, Copy)]
struct Home {
    slot: StackSlot,
    /// The size of the slot, while it is on loan from the pool.
    loan: Option<u32>,
}

impl StackFrame {
    /// The bytes that the slots take.
    pub(super) fn size(&self) -> u64 {
        self.size
    }

    /// A slot that nothing else uses.
    pub(super) fn fresh(&mut self, builder: &mut FunctionBuilder, size: u32) -> StackSlot {
        let size = size.max(1).next_multiple_of(WORD as u32);
        self.size += u64::from(size);
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, size, WORD.ilog2() as u8);
        builder.create_sized_stack_slot(data)
    }

    /// A slot for use within the current block, until it is [given back](Self::give_back).
    pub(super) fn borrow(&mut self, builder: &mut FunctionBuilder, size: u32) -> StackSlot {
        let free = self.pool.get_mut(&size.div_ceil(WORD as u32)).and_then(Vec::pop);
        free.unwrap_or_else(|| self.fresh(builder, size))
    }

    pub(super) fn give_back(&mut self, slot: StackSlot, size: u32) {
        self.pool.entry(size.div_ceil(WORD as u32)).or_default().push(slot);
    }

    /// The home of `value`, which is from the pool if it is `local`.
    pub(super) fn home(
        &mut self,
        builder: &mut FunctionBuilder,
        value: Value,
        size: u32,
        local: bool,
    ) -> StackSlot {
        if let Some(home) = self.homes[value] {
            return home.slot;
        }
        let slot = if local { self.borrow(builder, size) } else { self.fresh(builder, size) };
        self.homes[value] = Some(Home { slot, loan: local.then_some(size) });
        slot
    }

    /// Lets `heir` have the home of `dead`, if it may keep it for as long as it needs.
    pub(super) fn inherit(&mut self, heir: Value, dead: Value, local: bool) {
        if let Some(home) = &mut self.homes[dead]
            && (local || home.loan.is_none())
        {
            self.homes[heir] = Some(Home { slot: home.slot, loan: home.loan.take() });
        }
    }

    pub(super) fn is_on_loan(&self, value: Value) -> bool {
        self.homes[value].is_some_and(|home| home.loan.is_some())
    }

    /// Gives the home of a dead value back to the pool.
    pub(super) fn release(&mut self, value: Value) {
        if let Some(Home { slot, ref mut loan }) = self.homes[value]
            && let Some(size) = loan.take()
        {
            self.give_back(slot, size);
        }
    }

    /// Has the collector read `references` in `slot` at the positions that are `live`.
    pub(super) fn add_root(
        &mut self,
        slot: StackSlot,
        live: &[Range<u32>],
        references: &References,
    ) {
        self.roots.extend(live.iter().map(|live| (slot, live.clone(), references.clone())));
    }

    /// A slot for an object on the stack.
    pub(super) fn object(
        &mut self,
        builder: &mut FunctionBuilder,
        size: u32,
        references: &References,
    ) -> StackSlot {
        let slot = self.fresh(builder, size);
        if !references.is_empty() {
            self.objects.push((slot, size, references.clone()));
        }
        slot
    }

    /// The map of the function in `context`, which has been compiled to `code`. A call that may
    /// collect has its position as its source location.
    pub(crate) fn into_map(self, code: Range<usize>, context: &Context) -> FrameMap {
        let buffer = &context.compiled_code().expect("the function is compiled").buffer;
        let layout = buffer.frame_layout().expect("compiled code has a frame");
        let depth = |slot| layout.frame_to_fp_offset - layout.stackslots[slot].offset;
        let calls = buffer.get_srclocs_sorted().iter().filter(|range| !range.loc.is_default());
        let root = |(slot, live, references)| Root { live, depth: depth(slot), references };
        let object =
            |(slot, size, references)| StackObject { depth: depth(slot), size, references };
        let is_traced = !self.roots.is_empty() || !self.objects.is_empty();
        FrameMap {
            code,
            calls: calls.filter(|_| is_traced).map(|range| (range.end, range.loc.bits())).collect(),
            roots: self.roots.into_iter().map(root).collect(),
            objects: self.objects.into_iter().map(object).collect(),
            size: layout.frame_to_fp_offset as usize + SETUP_BYTES,
        }
    }
}
