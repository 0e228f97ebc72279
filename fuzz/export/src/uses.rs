//! Where values are used: only in their own block, or even after a `yield`.

use cranelift_entity::{EntitySet, SecondaryMap};
use proofload_ir::analysis::Cfg;
use proofload_ir::{Block, Body, Control, Edge, Op, Value, ValueDef};

/// The uses in the reachable blocks of a body.
pub(crate) struct Uses {
    /// The block that defines each value; none for a constant.
    homes: SecondaryMap<Value, Option<Block>>,
    /// Each use outside that block.
    distant: Vec<(Value, Block)>,
    travelling: EntitySet<Value>,
    /// The values that serve as anything but the address of a `load` or `store`.
    passed_on: EntitySet<Value>,
}

impl Uses {
    pub(crate) fn new(body: &Body, cfg: &Cfg) -> Self {
        let mut uses = Self {
            homes: SecondaryMap::new(),
            distant: Vec::new(),
            travelling: EntitySet::new(),
            passed_on: EntitySet::new(),
        };
        // A definition comes before its uses in this order.
        for &block in cfg.order() {
            body[block].params.iter().for_each(|&param| uses.homes[param] = Some(block));
            for inst in body[block].insts.iter().map(|&inst| &body[inst]) {
                for (position, &arg) in inst.args.iter().enumerate() {
                    uses.note(arg, block, position == 0 && matches!(inst.op, Op::Load | Op::Store));
                }
                inst.results.iter().for_each(|&result| uses.homes[result] = Some(block));
            }
            body[block].term.uses().for_each(|arg| uses.note(arg, block, false));
        }
        uses.distant.sort_unstable();
        uses
    }

    fn note(&mut self, value: Value, block: Block, is_access: bool) {
        if self.homes[value].is_some_and(|home| home != block) {
            self.distant.push((value, block));
            self.travelling.insert(value);
        }
        if !is_access {
            self.passed_on.insert(value);
        }
    }

    /// Whether only the block that defines `value` uses it.
    pub(crate) fn is_local(&self, value: Value) -> bool {
        !self.travelling.contains(value)
    }

    /// Whether an address is only loaded and stored through, and only in its own block.
    pub(crate) fn is_only_accessed(&self, address: Value) -> bool {
        self.is_local(address) && !self.passed_on.contains(address)
    }

    /// For each block that ends in a `yield`, the values that are needed after it.
    pub(crate) fn live_across_yields(
        &self,
        body: &Body,
        cfg: &Cfg,
    ) -> SecondaryMap<Block, Vec<Value>> {
        let yields = |block: Block| body[block].term.op == Control::Yield;
        let mut live = SecondaryMap::<Block, Vec<Value>>::new();
        // Walks back from each use to the definition; the uses of one value stand together.
        let mut last_seen = SecondaryMap::<Block, Option<Value>>::new();
        for &(value, user) in &self.distant {
            let mut pending = vec![user];
            while let Some(block) = pending.pop() {
                if self.homes[value] != Some(block)
                    && last_seen[block].replace(value) != Some(value)
                {
                    for pred in cfg.preds(block) {
                        live[pred.block].extend(yields(pred.block).then_some(value));
                        pending.push(pred.block);
                    }
                }
            }
        }
        for &site in cfg.order().iter().filter(|&&block| yields(block)) {
            let on_edges = body[site].term.edges.iter().flat_map(Edge::values);
            live[site].extend(on_edges.filter(|&v| !matches!(body.def(v), ValueDef::Constant(_))));
            live[site].sort_unstable();
            live[site].dedup();
        }
        live
    }
}
