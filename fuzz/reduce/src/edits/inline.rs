//! Inlining a call. The optimizer's inliner is under test, so this is a plain one of its own.

use cranelift_entity::SecondaryMap;
use proofload_ir::{Arg, Block, Body, Callee, Control, Edge, Op, Terminator, Value};

use crate::draft::Patch;

pub(super) fn inline(patch: &mut Patch) {
    let old = patch.old;
    for block in patch.blocks() {
        let term = &old[block].term;
        if let Some(callee) = term.op.callee()
            && callee.func != patch.func
            && patch.pick()
        {
            splice(patch, block, callee, &term.args, &term.edges);
        }
        // Last first, so that splitting the block leaves the earlier calls where they were.
        for (position, &inst) in old[block].insts.iter().enumerate().rev() {
            if let Op::Call(callee) = old[inst].op
                && callee.func != patch.func
                && patch.pick()
            {
                let body = patch.body();
                let rest = body.add_block();
                body[rest].insts = body[block].insts.drain(position..).skip(1).collect();
                body[rest].term = std::mem::take(&mut body[block].term);
                old[inst].results.iter().for_each(|&result| body.attach_param(rest, result));
                let onward = Edge::new(rest, old[inst].results.iter().map(|_| Arg::Produced));
                splice(patch, block, callee, &old[inst].args, &[onward]);
            }
        }
    }
}

/// Ends `block` with a jump into a copy of `callee`, which returns along the first of `exits` and
/// throws along the last.
fn splice(patch: &mut Patch, block: Block, callee: Callee, args: &[Value], exits: &[Edge]) {
    let mut function = (*patch.program.funcs[callee.func]).clone();
    function.instantiate(&patch.program.types, callee.type_args);
    let body = patch.body();
    let copies = copy(&function.body, body);
    body[block].term = Terminator::jump(Edge::new(copies[0], args.iter().copied()));
    for copy in copies {
        let exit = match body[copy].term.op {
            Control::Return => &exits[0],
            Control::Throw => &exits[exits.len() - 1],
            _ => continue,
        };
        let produced = body[copy].term.args[0];
        let args = exit.args.iter().map(|arg| arg.value().unwrap_or(produced));
        body[copy].term = Terminator::jump(Edge::new(exit.block, args));
    }
}

/// Adds the blocks and slots of `from` to `into`, and gives the new blocks, entry first.
fn copy(from: &Body, into: &mut Body) -> Vec<Block> {
    let slots: Vec<_> = from.slots.values().map(|&ty| into.slots.push(ty)).collect();
    let copies: Vec<_> = from.layout.iter().map(|_| into.add_block()).collect();
    let (mut blocks, mut values) = (SecondaryMap::with_default(copies[0]), SecondaryMap::new());
    for value in from.values() {
        values[value] = from.as_constant(value).map(|constant| into.constant(constant));
    }
    for (&block, &copy) in from.layout.iter().zip(&copies) {
        blocks[block] = copy;
        for &param in &from[block].params {
            values[param] = Some(into.add_param(copy, from.ty(param)));
        }
        for data in from[block].insts.iter().map(|&inst| &from[inst]) {
            let types: Vec<_> = data.results.iter().map(|&result| from.ty(result)).collect();
            let inst = into.make_inst(data.op, &data.args, &types);
            into[inst]
                .op
                .slot_mut()
                .into_iter()
                .for_each(|slot| *slot = slots[slot.as_u32() as usize]);
            data.results
                .iter()
                .zip(&into[inst].results)
                .for_each(|(&old, &new)| values[old] = Some(new));
            into[copy].insts.push(inst);
        }
        into[copy].term = from[block].term.clone();
    }
    let translate = |value: &mut Value| *value = values[*value].unwrap_or(*value);
    for &copy in &copies {
        into[copy]
            .insts
            .clone()
            .into_iter()
            .for_each(|inst| into[inst].args.iter_mut().for_each(translate));
        into[copy].term.uses_mut().for_each(translate);
        into[copy].term.edges.iter_mut().for_each(|edge| edge.block = blocks[edge.block]);
    }
    copies
}
