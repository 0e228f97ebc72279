//! The one driver.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use proofload_faults::Faults;
use proofload_ir::{Callee, FuncId, Function, Program};
use rustc_hash::FxHashMap;

use crate::passes::LOWERING;
use crate::schedule::{self, Stage};
use crate::{Context, Observer, Options, Pass, PassEvent, Stopped, edit};

/// Optimizes the functions of one well-formed program, each when it is first asked for.
#[derive(Debug)]
pub struct Optimizer {
    program: Program,
    options: Options,
    stages: Vec<Stage>,
    faults: Faults,
    outside: Option<Pass>,
    bodies: SecondaryMap<FuncId, Option<Arc<Function>>>,
}

impl Optimizer {
    /// An optimizer for the first world of `program`.
    pub fn new(program: &Program, options: Options) -> Self {
        Self {
            program: Program { form: proofload_ir::Form::Lowered, ..program.clone() },
            stages: schedule::stages(&options),
            options,
            faults: Faults::NONE,
            outside: None,
            bodies: SecondaryMap::new(),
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
        if let Some(body) = &self.bodies[func] {
            return Ok(body.clone());
        }
        let mut function = Function::clone(&self.program.funcs[func]);
        edit::drop_unreachable(&mut function.body);
        if let Some(pass) = self.outside {
            self.run_pass(pass, 0, true, func.into(), &mut function, observer)?;
        }
        let mut rounds = FxHashMap::<&str, u32>::default();
        for stage in &self.stages {
            for _ in 0..stage.rounds {
                let mut changed = false;
                for &pass in &stage.passes {
                    let round = rounds.entry(pass.name()).or_default();
                    changed |=
                        self.run_pass(pass, *round, false, func.into(), &mut function, observer)?;
                    *round += 1;
                }
                if !changed {
                    break;
                }
            }
        }
        function.body.compact();
        Ok(self.bodies[func].insert(Arc::new(function)).clone())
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
        let mut function = Arc::unwrap_or_clone(self.optimized(callee.func, observer)?);
        function.instantiate(&self.program.types, callee.type_args);
        for &pass in LOWERING {
            self.run_pass(pass, 0, true, callee, &mut function, observer)?;
        }
        Ok(function)
    }

    /// Opens a new world, and gives the functions whose optimized bodies no longer hold.
    pub fn redefine(&mut self, func: FuncId, function: Arc<Function>) -> Vec<FuncId> {
        self.program.funcs[func] = function;
        self.bodies.clear();
        self.program.funcs.keys().collect()
    }

    /// Runs `pass`, and says whether it changed anything. An `ungated` pass is taken to have.
    fn run_pass(
        &self,
        pass: Pass,
        round: u32,
        ungated: bool,
        callee: Callee,
        function: &mut Function,
        observer: &mut dyn Observer,
    ) -> Result<bool, Stopped> {
        let (program, name) = (&self.program, pass.name());
        observer.before_pass(&PassEvent { program, callee, function, pass: name, changed: false });
        let mut cx = Context {
            program,
            options: &self.options,
            faults: self.faults,
            observer,
            function: function.name.clone(),
            pass: name,
            round,
            changed: ungated,
        };
        (pass.run)(function, &mut cx);
        let changed = cx.changed;
        if changed {
            edit::drop_unreachable(&mut function.body);
        }
        observer.after_pass(&PassEvent { program, callee, function, pass: name, changed })?;
        Ok(changed)
    }
}
