//! Which values a `yield` may come between the definition and a use of.

use cranelift_entity::{EntitySet, SecondaryMap};
use proofload_ir::analysis::{Cfg, Dominators};
use proofload_ir::{Block, Body, Control, Edge, Terminator, Value, ValueDef};

/// The values that are live across a `yield`, the arguments on its edges among them.
///
/// If every `yield` is taken for a way out and its edges for ways in, these are the values whose
/// definitions no longer dominate all their uses.
pub(crate) fn live_across_yields(body: &Body) -> EntitySet<Value> {
    let mut live = EntitySet::new();
    let suspends = |block: Block| body[block].term.op == Control::Yield;
    if !body.layout.iter().any(|&block| suspends(block)) {
        return live;
    }
    let (cut, twins) = cut_at_yields(body);
    let dominators = Dominators::new(&cut, &Cfg::new(&cut));
    let mut homes = SecondaryMap::with_default(body.entry());
    body.placed_insts().for_each(|(block, inst)| homes[inst] = block);
    let home = |value| match body.def(value) {
        ValueDef::Result(inst) => Some(homes[inst]),
        ValueDef::Param(block) => Some(block),
        ValueDef::Constant(_) => None,
    };
    for &block in &body.layout {
        let term = &body[block].term;
        let operands = body[block].insts.iter().flat_map(|&inst| &body[inst].args).copied();
        live.extend(operands.chain(term.uses()).filter(|&value| {
            home(value).is_some_and(|home| !dominators.dominates(twins[home], twins[block]))
        }));
        if suspends(block) {
            live.extend(term.edges.iter().flat_map(Edge::values).filter(|&v| home(v).is_some()));
        }
    }
    live
}

/// The bare graph of `body`, with the edges of each `yield` moved to a new entry; and the twin in
/// it of each block.
fn cut_at_yields(body: &Body) -> (Body, SecondaryMap<Block, Block>) {
    let mut cut = Body::default();
    let outside = cut.entry();
    let mut twins = SecondaryMap::with_default(outside);
    body.layout.iter().for_each(|&block| twins[block] = cut.add_block());
    cut[outside].term = Terminator::jump(twins[body.entry()]);
    for &block in &body.layout {
        let term = &body[block].term;
        let from = if term.op == Control::Yield { outside } else { twins[block] };
        cut[from].term.edges.extend(term.successors().map(|next| twins[next].into()));
    }
    (cut, twins)
}
