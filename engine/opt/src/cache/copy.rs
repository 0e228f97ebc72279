//! Adding a compact body to a caller: by copying a shared one, or by consuming a fresh one.

use std::mem;

use cranelift_entity::EntityRef;
use proofload_ir::{Block, Body, Constant, Control, Inst, Op, Slot, Terminator, Type, Value};
use smallvec::SmallVec;

use super::Substitution;

/// Copies `shared` to the end of `caller`.
pub(super) fn copy(shared: &Body, caller: &mut Body, substitution: Substitution) {
    let renumbering = Renumbering::begin(shared, caller, substitution);
    for data in shared.layout.iter().map(|&block| &shared[block]) {
        let block = renumbering.add_block(shared, &data.params, caller);
        let copy = |&inst| renumbering.add_inst(shared, inst, shared[inst].args.clone(), caller);
        caller[block].insts = data.insts.iter().map(copy).collect();
        caller[block].term = renumbering.terminator(data.term.clone());
    }
}

/// Renumbers the lists of `fresh` in place and moves them to the end of `caller`. Gives the rest.
pub(super) fn inflate(mut fresh: Body, caller: &mut Body, substitution: Substitution) -> Body {
    let renumbering = Renumbering::begin(&fresh, caller, substitution);
    for old in (0..fresh.block_capacity()).map(Block::new) {
        let mut data = mem::take(&mut fresh[old]);
        let block = renumbering.add_block(&fresh, &data.params, caller);
        for inst in &mut data.insts {
            let args = mem::take(&mut fresh[*inst].args);
            *inst = renumbering.add_inst(&fresh, *inst, args, caller);
        }
        caller[block].insts = data.insts;
        caller[block].term = renumbering.terminator(data.term);
    }
    fresh
}

/// The callee's handles in the caller. All but constants keep their order, so an offset will do.
struct Renumbering<'a> {
    substitution: Substitution<'a>,
    first_value: usize,
    first_block: usize,
    first_slot: usize,
    /// How many of the callee's values are not constants.
    defined: usize,
    constants: SmallVec<[Value; 16]>,
}

impl<'a> Renumbering<'a> {
    /// Adds the slots and constants of `callee` to `caller`.
    fn begin(callee: &Body, caller: &mut Body, substitution: Substitution<'a>) -> Self {
        let first_slot = caller.slots.len();
        for &ty in callee.slots.values() {
            caller.slots.push(substitution.ty(ty));
        }
        let constants: SmallVec<_> = (callee.values())
            .filter_map(|value| callee.as_constant(value))
            .map(|constant| match constant {
                Constant::Undef(ty) => caller.constant(Constant::Undef(substitution.ty(ty))),
                constant => caller.constant(constant),
            })
            .collect();
        Self {
            substitution,
            first_value: caller.value_capacity(),
            first_block: caller.block_capacity(),
            first_slot,
            defined: callee.value_capacity() - constants.len(),
            constants,
        }
    }

    fn add_block(&self, callee: &Body, params: &[Value], caller: &mut Body) -> Block {
        let block = caller.add_block();
        for &param in params {
            caller.add_param(block, self.substitution.ty(callee.ty(param)));
        }
        block
    }

    fn add_inst(
        &self,
        callee: &Body,
        inst: Inst,
        mut args: SmallVec<[Value; 4]>,
        caller: &mut Body,
    ) -> Inst {
        let results = callee[inst].results.iter();
        let types: SmallVec<[Type; 2]> =
            results.map(|&result| self.substitution.ty(callee.ty(result))).collect();
        let new = caller.make_inst(self.op(callee[inst].op), &[], &types);
        args.iter_mut().for_each(|arg| *arg = self.value(*arg));
        caller[new].args = args;
        new
    }

    fn op(&self, mut op: Op) -> Op {
        if let Some(callee) = op.callee_mut() {
            *callee = self.substitution.callee(*callee);
        }
        if let Some(slot) = op.slot_mut() {
            *slot = Slot::new(self.first_slot + slot.index());
        }
        op
    }

    fn terminator(&self, mut term: Terminator) -> Terminator {
        if let Control::Try(callee) = &mut term.op {
            *callee = self.substitution.tried(*callee);
        }
        term.uses_mut().for_each(|value| *value = self.value(*value));
        for edge in &mut term.edges {
            edge.block = Block::new(self.first_block + edge.block.index());
        }
        term
    }

    fn value(&self, value: Value) -> Value {
        match value.index().checked_sub(self.defined) {
            Some(constant) => self.constants[constant],
            None => Value::new(self.first_value + value.index()),
        }
    }
}
