//! What may become of the object, closure or frame that a value refers to.
//!
//! A value *flows* to each value that may refer to the same thing: an address inside it, an
//! aggregate or stack closure that holds it, a block parameter, a slot. The lattice is the sets of
//! [`Fates`], and a value has the fates of its own uses and of all that it flows to. Memory is not
//! followed: whatever is stored has escaped, so what is loaded is never something that has not.

use std::ops::BitOr;

use cranelift_entity::EntityRef;
use proofload_faults::{Fault, Faults};
use proofload_ir::analysis::Cfg;
use proofload_ir::{Arg, Block, Body, Callee, Control, Inst, Op, Place, Slot, Value};

use crate::Context;

/// A set of things that may happen to what a value refers to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fates(u8);

impl Fates {
    /// It is stored, returned, thrown, yielded or hidden, and so may outlive the activation.
    pub(crate) const ESCAPES: Self = Self(1);
    /// Other code sees it, as an argument or a capture, if only for a while.
    pub(crate) const SHARED: Self = Self(1 << 1);
    /// This body loads from it.
    pub(crate) const READ: Self = Self(1 << 2);
    /// It goes through a slot or back along a cycle, so it may be in use when its definition runs
    /// again.
    pub(crate) const CARRIED: Self = Self(1 << 3);
    /// It may be in use after a `yield`. Only those who ask about that mark it.
    pub(crate) const SUSPENDED: Self = Self(1 << 4);

    /// Whether any of `other` is among these.
    pub(crate) fn any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Fates {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The fates of every value of a body.
pub(crate) struct Escapes {
    /// Values, then slots.
    nodes: Vec<Node>,
    /// Linked lists of the nodes that flow to each node.
    sources: Vec<(u32, Option<u32>)>,
    first_slot: usize,
    pending: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    fates: Fates,
    first_source: Option<u32>,
}

impl Escapes {
    /// The fates in `body` as it stands.
    pub(crate) fn new(body: &Body, cfg: &Cfg, cx: &Context) -> Self {
        let mut escapes = Self::if_unboxed(body, cfg, cx, Faults::NONE);
        body.placed_insts().for_each(|(_, inst)| escapes.settle(body, inst));
        escapes
    }

    /// The fates that would hold if every closure and frame were on the stack. Each one's real
    /// place is then to be [settled](Self::settle).
    pub(crate) fn if_unboxed(body: &Body, cfg: &Cfg, cx: &Context, faults: Faults) -> Self {
        let first_slot = body.value_capacity();
        let nodes = vec![Node::default(); first_slot + body.slots.len()];
        let escapes = Self { nodes, sources: Vec::new(), first_slot, pending: Vec::new() };
        let mut scan = Scan { body, cfg, cx, faults, escapes };
        for &block in cfg.order() {
            body[block].insts.iter().for_each(|&inst| scan.inst(inst));
            scan.terminator(block);
        }
        scan.escapes
    }

    /// What may become of whatever `value` refers to. Nothing is known of a newer value.
    pub(crate) fn of(&self, value: Value) -> Fates {
        if value.index() < self.first_slot { self.nodes[value.index()].fates } else { Fates(!0) }
    }

    /// If `inst` makes a closure or frame on the heap, has all that it holds escape.
    pub(crate) fn settle(&mut self, body: &Body, inst: Inst) {
        if body[inst].op.place() == Some(Place::Heap) {
            body[inst].args.iter().for_each(|&arg| self.mark(arg, Fates::ESCAPES));
        }
    }

    /// Adds `fates` to `value`, and to all that flows to it.
    pub(crate) fn mark(&mut self, value: Value, fates: Fates) {
        self.spread(value.index() as u32, fates);
    }

    fn spread(&mut self, node: u32, fates: Fates) {
        self.pending.push(node);
        while let Some(node) = self.pending.pop() {
            let node = &mut self.nodes[node as usize];
            if node.fates | fates != node.fates {
                node.fates = node.fates | fates;
                let mut link = node.first_source;
                while let Some((source, next)) = link.map(|link| self.sources[link as usize]) {
                    self.pending.push(source);
                    link = next;
                }
            }
        }
    }

    fn connect(&mut self, from: usize, to: usize) {
        let next = self.nodes[to].first_source.replace(self.sources.len() as u32);
        self.sources.push((from as u32, next));
        self.spread(from as u32, self.nodes[to].fates);
    }
}

/// The parameters of `body` that may escape, as a summary has them.
pub(crate) fn escaping_params(body: &Body, cx: &Context) -> u64 {
    let params = &body.params()[..body.params().len().min(64)];
    if params.iter().all(|&param| body.ty(param).as_scalar().is_some()) {
        return 0;
    }
    let escapes = Escapes::new(body, &Cfg::new(body), cx);
    let escaping = (0..).zip(params).filter(|&(_, &param)| escapes.of(param).any(Fates::ESCAPES));
    escaping.fold(0, |bits, (position, _)| bits | 1_u64 << position)
}

/// Finds the uses and the flows.
struct Scan<'a, 'cx> {
    body: &'a Body,
    cfg: &'a Cfg,
    cx: &'a Context<'cx>,
    faults: Faults,
    escapes: Escapes,
}

impl Scan<'_, '_> {
    fn inst(&mut self, inst: Inst) {
        let body = self.body;
        let (args, results) = (&body[inst].args[..], &body[inst].results);
        match body[inst].op {
            Op::Unary(_) | Op::Binary(_) | Op::Cast(_) | Op::Emit | Op::Len | Op::Same => {}
            Op::Global(_) | Op::Alloc(_) | Op::IsSet(_) | Op::Unset(_) => {}
            Op::Select | Op::Make | Op::Insert(_) | Op::Variant(_) => self.flow(args, results[0]),
            Op::Extract(_) | Op::Payload(_) | Op::Capture(..) => self.flow(args, results[0]),
            Op::Addr(_) | Op::Index | Op::IndexUnchecked => self.flow(args, results[0]),
            Op::Opaque | Op::New(_) | Op::Array => self.mark(args, Fates::ESCAPES),
            Op::Load => self.mark(args, Fates::READ),
            Op::Store => self.mark(&args[1..], Fates::ESCAPES),
            Op::Get(slot) => self.escapes.connect(self.slot(slot), results[0].index()),
            Op::Set(slot) => {
                self.escapes.connect(args[0].index(), self.slot(slot));
                self.mark(args, Fates::CARRIED);
            }
            Op::Call(callee) => self.pass(callee, args),
            Op::CallClosure => self.run(args),
            Op::End | Op::Abort => {}
            Op::Closure(callee, _) | Op::Begin(callee, _) | Op::Start(callee, _) => {
                self.pass(callee, args);
                self.flow(args, results[0]);
            }
        }
    }

    fn terminator(&mut self, block: Block) {
        let body = self.body;
        let term = &body[block].term;
        match term.op {
            Control::Jump | Control::Branch | Control::Switch(_) | Control::Match => {}
            Control::Trap(_) | Control::Missing => {}
            Control::Throw if self.faults.has(Fault::EscapeMissesThrow) => {}
            Control::Return | Control::Throw | Control::Yield => {
                self.mark(&term.args, Fates::ESCAPES);
            }
            Control::Try(callee) => self.pass(callee, &term.args),
            Control::TryClosure | Control::Resume => self.run(&term.args),
        }
        for edge in &term.edges {
            for (&arg, &param) in edge.args.iter().zip(&body[edge.block].params) {
                let source = match arg {
                    Arg::Value(value) => value,
                    Arg::Produced if term.op == Control::Match => term.args[0],
                    Arg::Produced => continue,
                };
                self.flow(&[source], param);
                if self.cfg.is_retreating(block, edge.block) && self.may_refer(param) {
                    self.mark(&[source], Fates::CARRIED);
                }
            }
        }
    }

    /// Hands `args` to a known function.
    fn pass(&mut self, callee: Callee, args: &[Value]) {
        let summary = self.cx.summary(callee.func);
        self.mark(args, Fates::SHARED);
        for (_, &arg) in args.iter().enumerate().filter(|&(param, _)| summary.escapes(param)) {
            self.mark(&[arg], Fates::ESCAPES);
        }
    }

    /// Runs a closure or generator, whose code cannot name the closure or generator itself.
    fn run(&mut self, operands: &[Value]) {
        self.mark(&operands[1..], Fates::ESCAPES);
    }

    fn flow(&mut self, from: &[Value], to: Value) {
        for &source in from {
            if self.may_refer(source) && self.may_refer(to) {
                self.escapes.connect(source.index(), to.index());
            }
        }
    }

    fn mark(&mut self, values: &[Value], fates: Fates) {
        for &value in values {
            if self.may_refer(value) {
                self.escapes.mark(value, fates);
            }
        }
    }

    fn may_refer(&self, value: Value) -> bool {
        self.body.ty(value).as_scalar().is_none()
    }

    fn slot(&self, slot: Slot) -> usize {
        self.escapes.first_slot + slot.index()
    }
}
