//! Changes to terminators and block parameters.

use cranelift_entity::SecondaryMap;
use proofload_ir::{Arg, Block, Body, Builder, Op, Terminator, Value};

use super::filled;

/// Makes the `branch`, `switch` or `match` that ends `block` a jump along one of its edges, which
/// it is known to take.
pub(crate) fn take_edge(body: &mut Body, block: Block, edge: usize) {
    let mut term = std::mem::take(&mut body[block].term);
    let mut taken = term.edges.swap_remove(edge);
    if let Some(position) = taken.args.iter().position(|&arg| arg == Arg::Produced) {
        let ty = body.ty(body[taken.block].params[position]);
        let payload = Builder::at(body, block).value(Op::Payload(edge as u32), &term.args, ty);
        taken = filled(taken, payload);
    }
    body[block].term = Terminator::jump(taken);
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
