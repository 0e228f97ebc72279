//! The optimizer's output as a program that can be printed, parsed and run.

use std::sync::Arc;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use proofload_ir::{Callee, FuncId, Function, Program, Run, Step};

use super::Optimizer;
use crate::{Observer, Stopped};

type Bodies = Vec<(FuncId, Function)>;

impl Optimizer {
    /// `roots`, then the functions and instances that their optimized bodies reach, with handles
    /// renumbered in that order.
    ///
    /// Of `steps`, the runs of `roots` are kept. Each redefinition is carried out, and becomes one
    /// for every optimized body that it changes.
    ///
    /// # Errors
    ///
    /// If `observer` refuses the output of a pass.
    pub fn optimized_program(
        &mut self,
        roots: impl IntoIterator<Item = FuncId>,
        steps: &[Step],
        observer: &mut dyn Observer,
    ) -> Result<Program, Stopped> {
        let (roots, mut output) = (Vec::from_iter(roots), Output::default());
        let mut is_root = EntitySet::new();
        is_root.extend(roots.iter().copied());
        output.enter_world(self.reachable(&roots, observer)?);
        for step in steps {
            match step {
                Step::Run(run) if is_root.contains(run.callee.func) => output.run(run),
                Step::Run(_) => {}
                Step::Redefine(func, function) => {
                    self.redefine(*func, Arc::clone(function));
                    output.enter_world(self.reachable(&roots, observer)?);
                }
            }
        }
        let Output { funcs, steps, .. } = output;
        Ok(Program { funcs, steps, config: Vec::new(), ..self.program.clone() })
    }

    fn reachable(
        &mut self,
        roots: &[FuncId],
        observer: &mut dyn Observer,
    ) -> Result<Bodies, Stopped> {
        let (mut seen, mut bodies) = (EntitySet::new(), Bodies::new());
        let mut order: Vec<_> = roots.iter().copied().filter(|&root| seen.insert(root)).collect();
        while let Some(&func) = order.get(bodies.len()) {
            let function = self.load(func, observer)?;
            order.extend(function.body.callees().map(|c| c.func).filter(|&f| seen.insert(f)));
            bodies.push((func, function));
        }
        Ok(bodies)
    }
}

#[derive(Default)]
struct Output {
    /// For each of the optimizer's handles, the one in the output.
    handles: SecondaryMap<FuncId, Option<FuncId>>,
    /// Each function as the first world to reach it has it.
    funcs: PrimaryMap<FuncId, Arc<Function>>,
    /// The same, as the latest has it.
    latest: PrimaryMap<FuncId, Arc<Function>>,
    steps: Vec<Step>,
}

impl Output {
    fn enter_world(&mut self, bodies: Bodies) {
        let mut unused = (self.funcs.next_key().as_u32()..).map(FuncId::from_u32);
        for &(func, _) in &bodies {
            self.handles[func] = self.handles[func].or_else(|| unused.next());
        }
        for (func, mut function) in bodies {
            function.body.map_callees(|callee| self.renumbered(callee));
            self.define(self.renumbered(func.into()).func, Arc::new(function));
        }
    }

    fn define(&mut self, func: FuncId, function: Arc<Function>) {
        if !self.funcs.is_valid(func) {
            self.funcs.push(Arc::clone(&function));
            self.latest.push(function);
        } else if self.latest[func] != function {
            self.steps.push(Step::Redefine(func, Arc::clone(&function)));
            self.latest[func] = function;
        }
    }

    fn run(&mut self, run: &Run) {
        self.steps.push(Step::Run(Run { callee: self.renumbered(run.callee), ..run.clone() }));
    }

    fn renumbered(&self, callee: Callee) -> Callee {
        Callee { func: self.handles[callee.func].expect("it was reached"), ..callee }
    }
}
