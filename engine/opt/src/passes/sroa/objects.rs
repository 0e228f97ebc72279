//! Replaces an object by variables for its fields.
//!
//! That is legal if the object is only loaded from, stored to, compared, and passed to blocks that
//! get nothing but such objects. Passing one copies its fields. So if any object of a web is ever
//! stored to, each must be handed over: once passed, it is not used again by its old name.

use cranelift_entity::{EntitySet, SecondaryMap};
use proofload_faults::{Fault, Faults};
use proofload_ir::analysis::Cfg;
use proofload_ir::{
    Arg, Block, Body, Builder, Constant, DeclKind, Inst, Op, Program, Slot, Value, ValueDef,
    with_stack,
};
use rustc_hash::FxHashMap;

use super::cells::{Cell, Cells};
use super::webs::{SplitParams, Webs, block_params, flows, is_undef};
use crate::Context;
use crate::edit::{Replacements, promote_slots};

pub(super) const OBJECT: &str = "object";
pub(super) const OBJECT_WEB: &str = "object-web";

/// The most variables that one load, store or edge may stand for.
const WIDTH_LIMIT: usize = 64;

/// How many times over the blocks may be searched for objects that stay live.
const LIVENESS_SWEEPS: usize = 16;

/// Splits the objects that no other holds, and says whether there were any.
pub(super) fn split(body: &mut Body, cx: &mut Context) -> bool {
    let program = cx.program();
    let allocates = |inst: Inst| matches!(body[inst].op, Op::New(_) | Op::Alloc(_));
    let allocations = body.placed_insts().filter(|&(_, inst)| allocates(inst));
    let mut objects = allocations.map(|(_, inst)| body[inst].results[0]).peekable();
    if objects.peek().is_none() {
        return false;
    }
    let params =
        block_params(body).filter(|&p| program.decl_kind(body.ty(p)) == Some(DeclKind::Class));
    let Some(webs) = Webs::new(body, objects.chain(params)) else { return false };
    let cfg = Cfg::new(body);
    let mut survey = Survey::new(body, program, webs);
    cfg.order().iter().for_each(|&block| survey.block(body, block));
    survey.check_entries(body);
    survey.check_widths();
    if !cx.planted(Fault::SroaCopiesLiveObject) {
        survey.check_handovers(body, &cfg);
    }
    let kind = |leader| if survey.passed.contains(leader) { OBJECT_WEB } else { OBJECT };
    if !survey.webs.choose(|leader| cx.allow(kind(leader), leader)) {
        return false;
    }
    Splitter { survey: &survey, slots: FxHashMap::default() }.apply(body);
    true
}

/// An object, or an address within it.
#[derive(Clone, Copy)]
struct Pointer {
    object: Value,
    cell: Cell,
}

/// How the objects are used.
struct Survey<'a> {
    webs: Webs,
    cells: Cells<'a>,
    pointers: SecondaryMap<Value, Option<Pointer>>,
    /// What is loaded or stored as a whole.
    accessed: Vec<Pointer>,
    /// The leaders of the webs that hold a block parameter, and of those that are stored to.
    passed: EntitySet<Value>,
    mutated: EntitySet<Value>,
    /// Each object of a web with parameters, with a block that uses it.
    uses: Vec<(Value, Block)>,
    homes: FxHashMap<Value, Block>,
}

impl<'a> Survey<'a> {
    fn new(body: &Body, program: &'a Program, webs: Webs) -> Self {
        let mut cells = Cells::new(program);
        let (mut pointers, mut passed) =
            (SecondaryMap::<_, Option<Pointer>>::new(), EntitySet::new());
        let mut roots = FxHashMap::default();
        for &object in &webs.members {
            let leader = webs.leader(object).unwrap_or(object);
            let cell = *roots.entry(leader).or_insert_with(|| cells.root(body.ty(object)));
            pointers[object] = Some(Pointer { object, cell });
            passed.extend(body.def_inst(object).is_none().then_some(leader));
        }
        let (accessed, mutated, uses, homes) = Default::default();
        Self { webs, cells, pointers, accessed, passed, mutated, uses, homes }
    }

    fn block(&mut self, body: &Body, block: Block) {
        for &inst in &body[block].insts {
            self.inst(body, block, inst);
            body[inst].args.iter().for_each(|&arg| self.note_use(arg, block));
            if let Op::New(_) | Op::Alloc(_) = body[inst].op {
                self.homes.insert(body[inst].results[0], block);
            }
        }
        let term = &body[block].term;
        term.uses().for_each(|value| self.note_use(value, block));
        term.args.iter().for_each(|&arg| self.spoil(arg));
    }

    fn inst(&mut self, body: &Body, block: Block, inst: Inst) {
        let args = &body[inst].args;
        match (body[inst].op, args.first().and_then(|&first| self.pointers[first])) {
            (Op::Addr(field), Some(Pointer { object, cell })) => {
                let cell = self.cells.field(cell, field);
                self.pointers[body[inst].results[0]] = Some(Pointer { object, cell });
            }
            (Op::Load, Some(pointer)) => self.accessed.push(pointer),
            (Op::Store, Some(pointer)) => {
                self.accessed.push(pointer);
                // In the block that allocates it, an object has no other name yet.
                if self.homes.get(&pointer.object) != Some(&block) {
                    self.mutated.extend(self.webs.leader(pointer.object));
                }
                self.spoil(args[1]);
            }
            // Two webs never share an object, but two members of one web may be one.
            (Op::Same, _) => {
                if args[0] != args[1] && self.webs.leader(args[0]) == self.webs.leader(args[1]) {
                    self.spoil(args[0]);
                }
            }
            _ => args.iter().for_each(|&arg| self.spoil(arg)),
        }
    }

    fn note_use(&mut self, value: Value, block: Block) {
        if let Some(Pointer { object, .. }) = self.pointers[value]
            && self.is_in(&self.passed, object)
        {
            self.uses.push((object, block));
        }
    }

    /// Spoils the webs that a stranger enters, and those whose addresses are passed to blocks.
    fn check_entries(&mut self, body: &Body) {
        for (arg, param) in flows(body) {
            match arg {
                Arg::Value(value) if is_undef(body, value) => {}
                Arg::Value(value) if self.pointers[value].is_some() => {
                    if self.pointers[param].is_none() {
                        self.spoil(value);
                    }
                }
                _ => self.spoil(param),
            }
        }
    }

    fn check_widths(&mut self) {
        for Pointer { object, cell } in std::mem::take(&mut self.accessed) {
            if self.webs.leader(object).is_some() && !self.cells.complete(cell, WIDTH_LIMIT) {
                self.webs.spoil(object);
            }
        }
        for object in self.webs.members.clone() {
            if self.is_in(&self.passed, object) && self.leaves(object).len() > WIDTH_LIMIT {
                self.webs.spoil(object);
            }
        }
    }

    /// Spoils each web that is stored to and in which an edge leaves an object with two names.
    fn check_handovers(&mut self, body: &Body, cfg: &Cfg) {
        let mut targets = FxHashMap::<Value, Vec<Block>>::default();
        for edge in body.layout.iter().flat_map(|&block| &body[block].term.edges) {
            let mut objects: Vec<_> =
                edge.values().filter(|&v| self.is_in(&self.mutated, v)).collect();
            objects.sort_unstable();
            objects
                .windows(2)
                .filter(|pair| pair[0] == pair[1])
                .for_each(|pair| self.spoil(pair[0]));
            objects
                .into_iter()
                .for_each(|object| targets.entry(object).or_default().push(edge.block));
        }
        let mut uses = std::mem::take(&mut self.uses);
        uses.sort_unstable();
        let mut budget = uses.len() + LIVENESS_SWEEPS * (body.layout.len() + 64);
        // The last object that was found live at the start of each block.
        let mut live = SecondaryMap::<Block, Option<Value>>::new();
        for uses in uses.chunk_by(|a, b| a.0 == b.0) {
            let object = uses[0].0;
            let Some(targets) = targets.get(&object) else { continue };
            let home = match body.def(object) {
                ValueDef::Param(block) => block,
                _ => self.homes[&object],
            };
            let mut pending: Vec<_> = uses.iter().map(|&(_, block)| block).collect();
            while let Some(block) = pending.pop_if(|_| budget > 0) {
                budget -= 1;
                if block != home && live[block].replace(object) != Some(object) {
                    pending.extend(cfg.preds(block).iter().map(|pred| pred.block));
                }
            }
            if !pending.is_empty() || targets.iter().any(|&target| live[target] == Some(object)) {
                self.spoil(object);
            }
        }
    }

    /// Whether `object` is in a web that is not spoiled and whose leader is among `leaders`.
    fn is_in(&self, leaders: &EntitySet<Value>, object: Value) -> bool {
        self.webs.leader(object).is_some_and(|leader| leaders.contains(leader))
    }

    fn spoil(&mut self, value: Value) {
        if let Some(pointer) = self.pointers[value] {
            self.webs.spoil(pointer.object);
        }
    }

    /// What `value` points at, if that is being split.
    fn pointer(&self, value: Value) -> Option<Pointer> {
        self.pointers[value].filter(|pointer| self.webs.leader(pointer.object).is_some())
    }

    /// The parts of `object` that become variables.
    fn leaves(&self, object: Value) -> Vec<Pointer> {
        let leaves = self.pointers[object].map(|root| self.cells.leaves(root.cell));
        leaves.into_iter().flatten().map(|cell| Pointer { object, cell }).collect()
    }
}

/// Turns each leaf of each object into a slot, and then the slots into values.
struct Splitter<'a> {
    survey: &'a Survey<'a>,
    slots: FxHashMap<(Value, Cell), Slot>,
}

impl Splitter<'_> {
    fn apply(mut self, body: &mut Body) {
        let survey = self.survey;
        let first_slot = body.slots.next_key();
        let mut params = SplitParams::default();
        for &object in survey.webs.members.iter().filter(|&&m| survey.is_in(&survey.passed, m)) {
            params.add(body, object, survey.leaves(object).iter().map(|p| survey.cells.ty(p.cell)));
        }
        let mut replacements = Replacements::default();
        for block in body.layout.clone() {
            let insts = std::mem::take(&mut body[block].insts);
            let builder = &mut Builder::at(body, block);
            for param in builder.body[block].params.clone() {
                for (leaf, &part) in params.parts[param]
                    .iter()
                    .flat_map(|parts| survey.leaves(param).into_iter().zip(parts))
                {
                    self.write(builder, leaf, part);
                }
            }
            insts.into_iter().for_each(|inst| self.rewrite(builder, inst, &mut replacements));
        }
        params.rewire(body, |builder, object, _| {
            survey.leaves(object).into_iter().map(|leaf| self.read(builder, leaf)).collect()
        });
        replacements.apply(body);
        promote_slots(body, Faults::NONE, |slot| slot >= first_slot);
    }

    fn rewrite(&mut self, builder: &mut Builder, inst: Inst, replacements: &mut Replacements) {
        let survey = self.survey;
        let data = builder.body[inst].clone();
        let pointer = |values: &[Value]| values.iter().find_map(|&value| survey.pointer(value));
        match (data.op, pointer(&data.args), pointer(&data.results)) {
            (Op::New(_), _, Some(Pointer { object, cell })) => {
                for &(field, cell) in survey.cells.fields(cell) {
                    self.write(builder, Pointer { object, cell }, data.args[field as usize]);
                }
            }
            (Op::Alloc(_), _, Some(Pointer { object, .. })) => {
                for leaf in survey.leaves(object) {
                    let undef = builder.body.constant(Constant::Undef(survey.cells.ty(leaf.cell)));
                    self.write(builder, leaf, undef);
                }
            }
            (Op::Addr(_), Some(_), _) => {}
            (Op::Load, Some(from), _) => {
                replacements.insert(data.results[0], self.read(builder, from))
            }
            (Op::Store, Some(to), _) => self.write(builder, to, data.args[1]),
            (Op::Same, Some(_), _) => {
                replacements.insert(data.results[0], builder.scalar(data.args[0] == data.args[1]));
            }
            _ => builder.body[builder.block].insts.push(inst),
        }
    }

    fn read(&mut self, builder: &mut Builder, from: Pointer) -> Value {
        let cells = &self.survey.cells;
        if cells.fields(from.cell).is_empty() {
            let slot = self.slot(builder.body, from);
            return builder.value(Op::Get(slot), &[], cells.ty(from.cell));
        }
        let read = |&(_, cell)| with_stack(|| self.read(builder, Pointer { cell, ..from }));
        let fields: Vec<_> = cells.fields(from.cell).iter().map(read).collect();
        builder.value(Op::Make, &fields, cells.ty(from.cell))
    }

    fn write(&mut self, builder: &mut Builder, to: Pointer, value: Value) {
        let cells = &self.survey.cells;
        if cells.fields(to.cell).is_empty() {
            let slot = self.slot(builder.body, to);
            builder.effect(Op::Set(slot), &[value]);
        }
        for &(field, cell) in cells.fields(to.cell) {
            let part = builder.value(Op::Extract(field), &[value], cells.ty(cell));
            with_stack(|| self.write(builder, Pointer { cell, ..to }, part));
        }
    }

    fn slot(&mut self, body: &mut Body, Pointer { object, cell }: Pointer) -> Slot {
        *self
            .slots
            .entry((object, cell))
            .or_insert_with(|| body.slots.push(self.survey.cells.ty(cell)))
    }
}
