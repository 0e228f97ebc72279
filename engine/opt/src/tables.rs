//! Tables with an entry for each part of a body.
//!
//! They are made at their full size, since growing one entry by entry costs a small pass more than
//! its own work does. They still grow if the body does.

use cranelift_entity::{EntityRef, SecondaryMap};
use proofload_ir::{Block, Body, Inst, Value};

pub(crate) fn per_value<T: Clone + Default>(body: &Body) -> SecondaryMap<Value, T> {
    sized(body.value_capacity())
}

pub(crate) fn per_inst<T: Clone + Default>(body: &Body) -> SecondaryMap<Inst, T> {
    sized(body.inst_capacity())
}

pub(crate) fn per_block<T: Clone + Default>(body: &Body) -> SecondaryMap<Block, T> {
    sized(body.block_capacity())
}

/// The block that each instruction stands in.
pub(crate) fn homes(body: &Body) -> SecondaryMap<Inst, Option<Block>> {
    let mut homes = per_inst(body);
    body.placed_insts().for_each(|(block, inst)| homes[inst] = Some(block));
    homes
}

fn sized<K: EntityRef, T: Clone + Default>(entries: usize) -> SecondaryMap<K, T> {
    let mut table = SecondaryMap::with_capacity(entries);
    table.resize(entries);
    table
}
