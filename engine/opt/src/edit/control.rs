//! Changes to terminators and block parameters.

use cranelift_entity::SecondaryMap;
use proofload_ir::{Arg, Block, Body, Builder, Op, Terminator, Value};

use super::filled;

/// Makes the `branch`, `switch` or `match` that ends `block` a jump along one of its edges, which
/// it is known to take.
pub(crate) fn take_edge(body: &mut Body, block: Block, edge: usize) {
    body[block].term = jump_along(body, block, edge, block);
}

/// A jump to end `block` with, that does what the terminator of `model` does on one of its edges.
pub(crate) fn jump_along(body: &mut Body, model: Block, edge: usize, block: Block) -> Terminator {
    let mut taken = body[model].term.edges[edge].clone();
    if let Some(position) = taken.args.iter().position(|&arg| arg == Arg::Produced) {
        let ty = body.ty(body[taken.block].params[position]);
        let operand = body[model].term.args[0];
        let payload = Builder::at(body, block).value(Op::Payload(edge as u32), &[operand], ty);
        taken = filled(taken, payload);
    }
    Terminator::jump(taken)
}

/// Removes the block parameters that `is_gone` picks, with their arguments. The function's own
/// parameters stay.
pub(crate) fn remove_params(body: &mut Body, is_gone: impl Fn(Value) -> bool) {
    let mut before = SecondaryMap::<Block, Vec<Value>>::new();
    for position in 1..body.layout.len() {
        let block = body.layout[position];
        if body[block].params.iter().any(|&param| is_gone(param)) {
            before[block] = body[block].params.clone();
            body[block].params.retain(|&param| !is_gone(param));
        }
    }
    for position in 0..body.layout.len() {
        let block = body.layout[position];
        for edge in &mut body[block].term.edges {
            let mut params = before[edge.block].iter();
            edge.args.retain(|_| !params.next().is_some_and(|&param| is_gone(param)));
        }
    }
}
