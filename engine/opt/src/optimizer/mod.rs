//! The one driver.

mod call_graph;
mod driver;
mod order;
mod output;
mod world;

use std::sync::Arc;

use proofload_faults::{Fault, Faults};
use proofload_ir::{Callee, Form, FuncId, Function, Program};

use self::call_graph::{CallGraph, Node};
use self::driver::Job;
use self::world::World;
use crate::instances::Instances;
use crate::passes::LOWERING;
use crate::schedule::Schedule;
use crate::{Observer, Options, Pass, Stopped};

/// Optimizes the functions of one well-formed program, each when it is first asked for.
#[derive(Debug)]
pub struct Optimizer {
    program: Program,
    options: Options,
    schedule: Schedule,
    faults: Faults,
    outside: Option<Pass>,
    /// Built when a body is first wanted, unless there are no passes to use it.
    graph: Option<CallGraph>,
    instances: Instances,
    world: World,
    bodies_optimized: u64,
}

impl Optimizer {
    /// An optimizer for the first world of `program`.
    pub fn new(program: &Program, options: Options) -> Self {
        Self {
            program: Program { form: Form::Lowered, ..program.clone() },
            schedule: Schedule::new(&options),
            options,
            faults: Faults::NONE,
            outside: None,
            graph: None,
            instances: Instances::new(program),
            world: World::default(),
            bodies_optimized: 0,
        }
    }

    /// Plants `faults`, before anything is optimized.
    pub fn plant(&mut self, faults: Faults) {
        self.faults = faults;
    }

    /// Runs `pass` on each body ahead of the schedule, at every level, so that it sees only source
    /// forms. Call this before anything is optimized.
    pub fn set_outside_pass(&mut self, pass: Pass) {
        self.outside = Some(pass);
    }

    /// The current world, unoptimized, followed by the instances made so far.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// How many bodies have been through the schedule, in all worlds.
    pub fn bodies_optimized(&self) -> u64 {
        self.bodies_optimized
    }

    /// `func` after the optional passes. A generic function is still generic.
    ///
    /// # Errors
    ///
    /// If `observer` refuses the output of a pass.
    pub fn optimized(
        &mut self,
        func: FuncId,
        observer: &mut dyn Observer,
    ) -> Result<Arc<Function>, Stopped> {
        self.load(func, observer).map(Arc::new)
    }

    /// The body that native code for `callee` is made from: optimized, concrete, with no slots and
    /// no unreachable blocks. The type arguments are concrete.
    ///
    /// # Errors
    ///
    /// If `observer` refuses the output of a pass.
    pub fn lowered(
        &mut self,
        callee: Callee,
        observer: &mut dyn Observer,
    ) -> Result<Function, Stopped> {
        let mut job = Job::new(callee, self.load(callee.func, observer)?);
        job.function.instantiate(&self.program.types, callee.type_args);
        for &pass in LOWERING {
            self.run_pass(pass, 0, true, &mut job, observer)?;
        }
        Ok(job.function)
    }

    /// Opens a new world, and gives the functions whose optimized bodies no longer hold, in order:
    /// `func`, its instances, and those that relied on any of these, however indirectly.
    pub fn redefine(&mut self, func: FuncId, function: Arc<Function>) -> Vec<FuncId> {
        self.program.funcs[func] = function;
        self.invalidate(func)
    }

    fn load(&mut self, func: FuncId, observer: &mut dyn Observer) -> Result<Function, Stopped> {
        if self.graph.is_none() && !self.schedule.is_empty() {
            let nodes = self.program.funcs.values().map(|function| Node::new(function)).collect();
            let entry = self.faults.has(Fault::CycleOrderByEntry).then_some(func);
            self.graph = Some(CallGraph::new(nodes, entry));
        }
        self.finish(func, observer)?;
        let body = self.world.body(func).expect("it has just been finished").load(&self.program);
        let Function { name, attributes, type_params, signature, .. } = &*self.program.funcs[func];
        let (name, type_params) = (name.clone(), type_params.clone());
        Ok(Function { name, attributes: *attributes, type_params, signature: *signature, body })
    }

    fn graph(&self) -> &CallGraph {
        self.graph.as_ref().expect("the graph is built before any pass looks across a call")
    }
}
