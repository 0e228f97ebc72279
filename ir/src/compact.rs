//! Renumbering a body into its canonical form.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{Block, Body, InstData, Slot, Value, ValueDef};

impl Body {
    /// Drops whatever no longer stands in the body, unused slots included, and renumbers the rest:
    /// blocks and instructions in layout order, then values in order of definition, with constants
    /// and slots in order of first use. Two bodies with the same code come out equal.
    ///
    /// # Panics
    ///
    /// If the body names a value or block that stands nowhere in it.
    pub fn compact(&mut self) {
        let mut compactor = Compactor {
            old: self,
            new: Body::default(),
            blocks: SecondaryMap::new(),
            values: SecondaryMap::new(),
            slots: SecondaryMap::new(),
        };
        compactor.reserve();
        self.layout.iter().for_each(|&block| compactor.copy_definitions(block));
        self.layout.iter().for_each(|&block| compactor.copy_uses(block));
        *self = compactor.new;
    }
}

struct Compactor<'a> {
    old: &'a Body,
    new: Body,
    blocks: SecondaryMap<Block, Option<Block>>,
    values: SecondaryMap<Value, Option<Value>>,
    slots: SecondaryMap<Slot, Option<Slot>>,
}

impl Compactor<'_> {
    fn reserve(&mut self) {
        let (blocks, size) = (self.old.layout.len(), self.old.size());
        self.blocks.resize(self.old.block_capacity());
        self.values.resize(self.old.value_capacity());
        self.new.layout.reserve_exact(blocks);
        self.new.blocks.reserve_exact(blocks);
        self.new.insts.reserve_exact(size - blocks);
        self.new.values.reserve(size);
    }

    fn copy_definitions(&mut self, block: Block) {
        let old = self.old;
        let copy = if block == old.entry() { self.new.entry() } else { self.new.add_block() };
        self.blocks[block] = Some(copy);
        if let Some(name) = &old.names.blocks[block] {
            self.new.names.blocks[copy] = Some(name.clone());
        }
        self.new[copy].params =
            old[block].params.iter().map(|&p| self.define(p, ValueDef::Param(copy))).collect();
        self.new[copy].insts.reserve_exact(old[block].insts.len());
        for &inst in &old[block].insts {
            let def = ValueDef::Result(self.new.insts.next_key());
            let InstData { mut op, ref args, ref results } = old[inst];
            let (args, mut results) = (SmallVec::from_slice(args), SmallVec::from_slice(results));
            results.iter_mut().for_each(|result| *result = self.define(*result, def));
            if let Some(slot) = op.slot_mut() {
                *slot = self.slot(*slot);
            }
            let inst = self.new.insts.push(InstData { op, args, results });
            self.new[copy].insts.push(inst);
        }
    }

    fn copy_uses(&mut self, block: Block) {
        let (old, copy) = (self.old, self.block(block));
        for position in 0..old[block].insts.len() {
            let inst = self.new[copy].insts[position];
            let mut args = std::mem::take(&mut self.new[inst].args);
            args.iter_mut().for_each(|arg| *arg = self.value(*arg));
            self.new[inst].args = args;
        }
        let mut term = old[block].term.clone();
        term.uses_mut().for_each(|value| *value = self.value(*value));
        term.edges.iter_mut().for_each(|edge| edge.block = self.block(edge.block));
        self.new[copy].term = term;
    }

    fn define(&mut self, value: Value, def: ValueDef) -> Value {
        let copy = self.new.values.push((self.old.ty(value), def));
        self.values[value] = Some(copy);
        if let Some(name) = &self.old.names.values[value] {
            self.new.names.values[copy] = Some(name.clone());
        }
        copy
    }

    fn value(&mut self, value: Value) -> Value {
        *self.values[value].get_or_insert_with(|| {
            self.new.constant(self.old.as_constant(value).expect("a used value is defined"))
        })
    }

    fn block(&self, block: Block) -> Block {
        self.blocks[block].expect("an edge's target is in the layout")
    }

    fn slot(&mut self, slot: Slot) -> Slot {
        *self.slots[slot].get_or_insert_with(|| {
            let copy = self.new.slots.push(self.old.slots[slot]);
            if let Some(name) = &self.old.names.slots[slot] {
                self.new.names.slots[copy] = Some(name.clone());
            }
            copy
        })
    }
}
