//! Which source instructions the interpreter ran.

use std::sync::Arc;

use cranelift_entity::EntitySet;
use proofload_interp::{Running, Watcher};
use proofload_ir::{Block, Function, Inst, Program};
use rustc_hash::FxHashMap;

/// The parts of each of a program's definitions that have run.
pub(crate) struct Coverage {
    /// In the order of [`Program::definitions`].
    bodies: Vec<Covered>,
    /// The interpreter shares the program's functions, so an address tells which one runs.
    positions: FxHashMap<*const Function, usize>,
}

#[derive(Default)]
struct Covered {
    insts: EntitySet<Inst>,
    terminators: EntitySet<Block>,
    entered: EntitySet<Block>,
}

impl Coverage {
    pub(crate) fn new(program: &Program) -> Self {
        Self {
            bodies: program.definitions().map(|_| Covered::default()).collect(),
            positions: program.definitions().map(Arc::as_ptr).zip(0..).collect(),
        }
    }

    /// How many instructions and terminators have run.
    pub(crate) fn executed(&self) -> u64 {
        let count = |body: &Covered| body.insts.iter().count() + body.terminators.iter().count();
        self.bodies.iter().map(count).sum::<usize>() as u64
    }

    /// Whether control has come to `block`.
    pub(crate) fn reached(&self, definition: usize, block: Block) -> bool {
        self.bodies[definition].entered.contains(block)
    }

    fn of(&mut self, running: Running<'_>) -> &mut Covered {
        &mut self.bodies[self.positions[&Arc::as_ptr(running.function)]]
    }
}

impl Watcher for Coverage {
    fn enter(&mut self, running: Running<'_>) {
        self.of(running).entered.insert(running.function.body.entry());
    }

    fn inst(&mut self, running: Running<'_>, inst: Inst) {
        self.of(running).insts.insert(inst);
    }

    fn terminator(&mut self, running: Running<'_>, block: Block) {
        self.of(running).terminators.insert(block);
    }

    fn edge(&mut self, running: Running<'_>, block: Block, position: usize) {
        self.of(running).entered.insert(running.function.body[block].term.edges[position].block);
    }
}
