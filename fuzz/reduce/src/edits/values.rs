//! Edits to instructions and block parameters.

use proofload_ir::analysis::{Cfg, Dominators};
use proofload_ir::{Body, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;

use crate::draft::{Patch, set_of};

/// How many earlier values of its type are tried in a value's place, and searched for its equal.
const TRIED: usize = 3;
const SEARCHED: usize = 16;

/// Which literal takes a value's place.
#[derive(Clone, Copy)]
pub(super) enum Content {
    /// What it first held at run time.
    First,
    Last,
    Zero,
}

/// Drops instructions. A scalar result becomes a literal; one of another type keeps its instruction
/// for as long as it is used. A coroutine's scope goes whole.
pub(super) fn drop_insts(patch: &mut Patch, content: Content) {
    let (old, seen) = (patch.old, patch.seen);
    for inst in patch.insts().filter(|&inst| !matches!(old[inst].op, Op::End | Op::Abort)) {
        let result = old[inst].results.last().copied();
        let first = result.and_then(|result| seen.first[result].as_ref());
        let (data, is_new) = match content {
            Content::First => (first, true),
            Content::Last => {
                let last = result.and_then(|result| seen.latest(result));
                (last, last != first)
            }
            Content::Zero => (None, first.is_some()),
        };
        if is_new && patch.pick() {
            patch.release(inst);
            if let Some(result) = result
                && let Some(literal) = patch.literal(old.ty(result), data)
            {
                patch.replace(result, literal);
            }
        }
    }
}

/// Drops instructions whose result is no scalar, and leaves that to a stand-in.
pub(super) fn remove_insts(patch: &mut Patch) {
    let old = patch.old;
    for inst in patch.insts() {
        if old[inst].results.last().is_some_and(|&result| old.ty(result).as_scalar().is_none())
            && patch.pick()
        {
            patch.remove(inst);
        }
    }
}

/// Replaces a scalar by what it held, hidden from the optimizer: a literal might fold the bug away.
pub(super) fn make_opaque(patch: &mut Patch) {
    let (old, seen) = (patch.old, patch.seen);
    for inst in patch.insts() {
        let [result] = old[inst].results[..] else { continue };
        let is_done = old[inst].op == Op::Opaque && old.as_constant(old[inst].args[0]).is_some();
        if !is_done && old.ty(result).as_scalar().is_some() && patch.pick() {
            let literal = patch.literal(old.ty(result), seen.first[result].as_ref());
            let data = &mut patch.body()[inst];
            (data.op, data.args) = (Op::Opaque, literal.into_iter().collect());
            patch.release(inst);
        }
    }
}

/// Replaces a result by the `nth` of its instruction's operands that has its type.
pub(super) fn forward_operand(patch: &mut Patch, nth: usize) {
    let old = patch.old;
    for inst in patch.insts() {
        let Some(&result) = old[inst].results.last() else { continue };
        let alike = old[inst].args.iter().filter(|&&arg| old.ty(arg) == old.ty(result));
        if let Some(&operand) = alike.filter(|&&arg| old.as_constant(arg).is_none()).nth(nth)
            && patch.pick()
        {
            patch.replace(result, operand);
        }
    }
}

/// Replaces a value by an earlier one that held the same at run time.
pub(super) fn forward_equal(patch: &mut Patch) {
    let seen = patch.seen;
    forward(patch, |value, earlier| {
        let contents = |value| (&seen.first[value], seen.latest(value));
        let nearby = &earlier[earlier.len().saturating_sub(SEARCHED)..];
        seen.first[value].as_ref()?;
        nearby.iter().copied().find(|&other| contents(other) == contents(value))
    });
}

/// Replaces a value by one of the nearest earlier values of its type, or by the farthest.
pub(super) fn forward_earlier(patch: &mut Patch) {
    forward(patch, |_, earlier| earlier.first().copied().filter(|_| earlier.len() > TRIED));
    for distance in (0..TRIED).rev() {
        forward(patch, |_, earlier| earlier.iter().rev().nth(distance).copied());
    }
}

/// Offers to replace each value by the one that `choose` takes from those of its type that
/// dominate it, which come farthest first.
fn forward(patch: &mut Patch, choose: impl Fn(Value, &[Value]) -> Option<Value>) {
    let old = patch.old;
    let dominators = Dominators::new(old, &Cfg::new(old));
    let (mut earlier, mut in_scope) = (FxHashMap::<Type, Vec<Value>>::default(), Vec::new());
    for &block in dominators.preorder() {
        while let Some((_, ty)) = in_scope.pop_if(|(home, _)| !dominators.dominates(*home, block)) {
            earlier.entry(ty).or_default().pop();
        }
        let results = old[block].insts.iter().filter_map(|&inst| old[inst].results.last());
        for &value in old[block].params.iter().chain(results) {
            let alike = earlier.entry(old.ty(value)).or_default();
            if let Some(other) = choose(value, alike)
                && patch.pick()
            {
                patch.replace(value, other);
            }
            alike.push(value);
            in_scope.push((block, old.ty(value)));
        }
    }
}

/// Replaces a block's parameter by what the first edge into the block passes.
pub(super) fn forward_incoming(patch: &mut Patch) {
    let (old, cfg) = (patch.old, Cfg::new(patch.old));
    for &block in &cfg.order()[1..] {
        let pred = cfg.preds(block)[0];
        for (&param, arg) in
            old[block].params.iter().zip(&old[pred.block].term.edges[pred.edge as usize].args)
        {
            if let Some(value) = arg.value()
                && patch.pick()
            {
                patch.replace(param, value);
            }
        }
    }
}

pub(super) fn drop_block_params(patch: &mut Patch) {
    let params = patch.blocks().skip(1).flat_map(|block| &patch.old[block].params);
    let picked = set_of(params.copied().filter(|_| patch.pick()));
    if !picked.is_empty() {
        patch.retain_params(|param| !picked.contains(param));
    }
}

/// Makes an instruction that is there for its effect emit a value that went into it instead.
pub(super) fn emit_operand(patch: &mut Patch) {
    let old = patch.old;
    for inst in patch.insts() {
        for source in sources(old, inst) {
            if patch.seen.first[source].is_some() && patch.pick() {
                let data = &mut patch.body()[inst];
                (data.op, data.args) = (Op::Emit, [source].into_iter().collect());
                data.results.clear();
            }
        }
    }
}

fn sources(body: &Body, inst: Inst) -> impl Iterator<Item = Value> {
    let args: &[Value] = match body[inst].op {
        Op::Emit => body.def_inst(body[inst].args[0]).map_or(&[], |def| &body[def].args),
        Op::Store | Op::Set(_) | Op::Call(_) | Op::CallClosure => &body[inst].args,
        _ => &[],
    };
    args.iter().copied().take(SEARCHED)
}
