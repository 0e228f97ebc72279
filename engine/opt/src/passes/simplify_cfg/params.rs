//! Block parameters that say nothing new.

use std::cell::OnceCell;

use cranelift_entity::{EntitySet, SecondaryMap};
use proofload_faults::Fault;
use proofload_ir::analysis::{Cfg, Dominators};
use proofload_ir::{Arg, Block, Body, Constant, Inst, Place, Value, ValueDef};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Context;
use crate::edit::{Replacements, remove_params};

/// Removes each parameter that gets one value on every edge, or the same as an earlier parameter.
pub(super) fn remove_redundant(body: &mut Body, cx: &mut Context) -> bool {
    if body.layout[1..].iter().all(|&block| body[block].params.is_empty()) {
        return false;
    }
    let cfg = Cfg::new(body);
    let mut search = Search {
        body,
        cfg: &cfg,
        availability: OnceCell::new(),
        replacements: Replacements::default(),
        gone: EntitySet::new(),
    };
    // Backward sees through nested loops, and forward through one join after another.
    let blocks = cfg.order()[1..].iter();
    blocks.clone().rev().chain(blocks.clone()).for_each(|&block| search.find_redundant(block, cx));
    blocks.for_each(|&block| search.find_duplicates(block, cx));

    let Search { replacements, gone, .. } = search;
    if gone.is_empty() {
        return false;
    }
    remove_params(body, |param| gone.contains(param));
    replacements.apply(body);
    true
}

struct Search<'a> {
    body: &'a Body,
    cfg: &'a Cfg,
    availability: OnceCell<Availability>,
    replacements: Replacements,
    gone: EntitySet<Value>,
}

impl Search<'_> {
    fn find_redundant(&mut self, block: Block, cx: &mut Context) {
        for (position, &param) in self.body[block].params.iter().enumerate() {
            if !self.gone.contains(param)
                && let Some(value) = self.sole_input(block, position)
                && cx.allow("redundant-parameter", param)
            {
                self.replace(param, value);
            }
        }
    }

    /// The one value other than itself and `undef` that a parameter gets, if it can stand for it.
    fn sole_input(&mut self, block: Block, position: usize) -> Option<Value> {
        let (body, cfg) = (self.body, self.cfg);
        let param = body[block].params[position];
        let (mut sole, mut undef) = (None, None);
        for input in self.inputs(block, position) {
            let input = input.value()?;
            if let Some(Constant::Undef(_)) = body.as_constant(input) {
                undef = Some(input);
            } else if input != param && *sole.get_or_insert(input) != input {
                return None;
            }
        }
        let (Some(sole), Some(_)) = (sole, undef) else { return sole.or(undef) };
        let availability = self.availability.get_or_init(|| Availability::new(body, cfg));
        availability.holds_on_entry(body, sole, block).then_some(sole)
    }

    fn find_duplicates(&mut self, block: Block, cx: &mut Context) {
        let params = &self.body[block].params;
        if params.len() < 2 {
            return;
        }
        // A parameter that an edge passes to itself is left as `None`: it stays what it was.
        let mut by_inputs = FxHashMap::<SmallVec<[Option<Arg>; 4]>, Value>::default();
        let edges = if cx.planted(Fault::DuplicateParamSkipsEdge) { 2 } else { usize::MAX };
        for (position, &param) in params.iter().enumerate() {
            if self.gone.contains(param) {
                continue;
            }
            let inputs = self.inputs(block, position).take(edges);
            let inputs = inputs.map(|input| (input != param.into()).then_some(input)).collect();
            let first = *by_inputs.entry(inputs).or_insert(param);
            if first != param && cx.allow("duplicate-parameter", param) {
                self.replace(param, first);
            }
        }
    }

    fn inputs(&mut self, block: Block, position: usize) -> impl Iterator<Item = Arg> {
        self.cfg.preds(block).iter().map(move |pred| {
            let arg = self.body[pred.block].term.edges[pred.edge as usize].args[position];
            arg.value().map_or(arg, |value| self.replacements.resolve(value).into())
        })
    }

    fn replace(&mut self, param: Value, by: Value) {
        self.replacements.insert(param, by);
        self.gone.insert(param);
    }
}

/// Where a value may be used on paths that did not pass it before.
struct Availability {
    dominators: Dominators,
    homes: SecondaryMap<Inst, Option<Block>>,
    /// A reference to a stack object must not be kept past the object's end.
    has_stack_objects: bool,
}

impl Availability {
    fn new(body: &Body, cfg: &Cfg) -> Self {
        let (mut homes, mut has_stack_objects) = (SecondaryMap::new(), false);
        for (block, inst) in body.placed_insts() {
            homes[inst] = Some(block);
            has_stack_objects |= body[inst].op.place() == Some(Place::Stack);
        }
        Self { dominators: Dominators::new(body, cfg), homes, has_stack_objects }
    }

    fn holds_on_entry(&self, body: &Body, value: Value, block: Block) -> bool {
        let home = match body.def(value) {
            ValueDef::Constant(_) => return true,
            ValueDef::Param(home) => Some(home),
            ValueDef::Result(inst) => self.homes[inst],
        };
        (!self.has_stack_objects || body.ty(value).as_scalar().is_some())
            && home.is_some_and(|home| home != block && self.dominators.dominates(home, block))
    }
}
