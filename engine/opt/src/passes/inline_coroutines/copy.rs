//! Copying stretches of a callee into its caller.

use cranelift_entity::{EntitySet, SecondaryMap};
use proofload_ir::{Block, Body, Control, Edge, Inst, Slot, Terminator, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// One frame of a callee, as values and slots of the caller.
pub(super) struct Activation {
    /// The latest copy of each of the callee's values.
    values: SecondaryMap<Value, Option<Value>>,
    slots: Vec<Slot>,
    /// Whether the callee's scopes would break `token-scope` in the caller, and so need frames.
    unscoped: bool,
}

/// How a stretch ends.
pub(super) enum Exit {
    Yield(Value),
    Return,
}

impl Activation {
    /// Gives `caller` the slots of `callee`, whose first parameters are to be `args`.
    pub(super) fn new(callee: &Body, caller: &mut Body, args: &[Value], unscoped: bool) -> Self {
        let copy_slot = |(slot, &ty)| {
            let copy = caller.slots.push(ty);
            caller.names.slots[copy].clone_from(&callee.names.slots[slot]);
            copy
        };
        let slots = callee.slots.iter().map(copy_slot).collect();
        let mut activation = Self { values: SecondaryMap::new(), slots, unscoped };
        callee.params().iter().zip(args).for_each(|(&param, &arg)| activation.bind(param, arg));
        activation
    }

    /// Has `value` of the caller stand for `param` of the callee from now on.
    pub(super) fn bind(&mut self, param: Value, value: Value) {
        self.values[param] = Some(value);
    }

    /// The caller's slots for those of the callee, in order.
    pub(super) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// Copies the stretch that starts at `root`, and gives the copy of `root`, which has no
    /// parameters. `leave` says where each exit goes on in the caller.
    pub(super) fn copy(
        &mut self,
        callee: &Body,
        root: Block,
        caller: &mut Body,
        leave: impl Fn(Exit) -> Edge,
    ) -> Block {
        let blocks = stretch(callee, root);
        let copies: FxHashMap<_, _> = blocks.iter().map(|&b| (b, caller.add_block())).collect();
        for block in blocks {
            let copy = copies[&block];
            caller.names.blocks[copy].clone_from(&callee.names.blocks[block]);
            for &param in callee[block].params.iter().filter(|_| block != root) {
                let value = caller.add_param(copy, callee.ty(param));
                self.define(callee, param, caller, value);
            }
            caller[copy].insts =
                callee[block].insts.iter().map(|&i| self.copy_inst(callee, i, caller)).collect();
            let mut term = callee[block].term.clone();
            if term.op == Control::Yield {
                term.edges.clear();
            }
            term.uses_mut().for_each(|value| *value = self.value(callee, *value, caller));
            term.edges.iter_mut().for_each(|edge| edge.block = copies[&edge.block]);
            caller[copy].term = match term.op {
                Control::Yield => Terminator::jump(leave(Exit::Yield(term.args[0]))),
                Control::Return => Terminator::jump(leave(Exit::Return)),
                _ => term,
            };
        }
        copies[&root]
    }

    fn copy_inst(&mut self, callee: &Body, inst: Inst, caller: &mut Body) -> Inst {
        let mut op = callee[inst].op;
        if let Some(slot) = op.slot_mut() {
            *slot = self.slots[slot.as_u32() as usize];
        }
        let results = &callee[inst].results;
        let types = results.iter().map(|&result| match callee.ty(result) {
            Type::TOKEN if self.unscoped => Type::FRAME,
            ty => ty,
        });
        let copy = caller.make_inst(op, &[], &types.collect::<SmallVec<[_; 2]>>());
        caller[copy].args =
            callee[inst].args.iter().map(|&a| self.value(callee, a, caller)).collect();
        for (&result, value) in results.iter().zip(caller[copy].results.clone()) {
            self.define(callee, result, caller, value);
        }
        copy
    }

    fn define(&mut self, callee: &Body, original: Value, caller: &mut Body, copy: Value) {
        self.values[original] = Some(copy);
        if let Some(name) = &callee.names.values[original] {
            caller.names.values[copy] = Some(name.clone());
        }
    }

    fn value(&self, callee: &Body, value: Value, caller: &mut Body) -> Value {
        match callee.as_constant(value) {
            Some(constant) => caller.constant(constant),
            None => self.values[value].expect("a definition is copied before its uses"),
        }
    }
}

/// How many instructions a copy of the stretch from `root` has.
pub(super) fn stretch_size(callee: &Body, root: Block) -> usize {
    stretch(callee, root).into_iter().map(|block| callee[block].insts.len() + 1).sum()
}

/// The blocks that `root` reaches without passing a `yield`, each after those that dominate it.
fn stretch(callee: &Body, root: Block) -> Vec<Block> {
    let mut seen = EntitySet::new();
    seen.insert(root);
    let (mut blocks, mut next) = (vec![root], 0);
    while let Some(&block) = blocks.get(next) {
        next += 1;
        if callee[block].term.op != Control::Yield {
            blocks.extend(callee[block].term.successors().filter(|&to| seen.insert(to)));
        }
    }
    blocks
}

/// The blocks of `callee` that end in a `yield`.
pub(super) fn yields(callee: &Body) -> Vec<Block> {
    callee.layout.iter().copied().filter(|&b| callee[b].term.op == Control::Yield).collect()
}

/// A `switch` that takes the edge at position `number`, or the first if there is none.
pub(super) fn dispatch(number: Value, edges: Vec<Edge>) -> Terminator {
    let cases = (1..edges.len() as i32).map(Into::into).collect();
    Terminator::new(Control::Switch(cases), &[number], edges)
}
