//! Compiling functions when they are needed, and running them.

use std::rc::Rc;

use proofload_ir::{
    Callee, Data, Exit, FuncId, Function, Kind, Limits, Name, Outcome, Program, Type,
};
use proofload_runtime::{Collector, Runtime, Stats, Stop};
use rustc_hash::{FxHashMap, FxHashSet};
use rustix::time::{ClockId, clock_gettime};

use crate::backend::{Backend, Refusal, Workspace};
use crate::convention::{Convention, RegisterFile};
use crate::data::Codec;
use crate::glue::Glue;
use crate::links::{Entry, Links};
use crate::plan::Plan;
use crate::translate::{Tables, Translation, translate};
use crate::{Error, Options};

/// How many instances of one generic function are compiled ahead of a run. Polymorphic recursion
/// has no end of them; the others are compiled when they are reached.
const INSTANCES_AHEAD: usize = 8;

/// Where a [`Jit`] gets its functions.
pub trait Source {
    /// Why a function could not be had, or compiled.
    type Error: From<Error>;

    /// The declarations and signatures. It may gain functions, and otherwise stays the same.
    fn program(&self) -> &Program;

    /// The function with its type arguments put in, and without slots.
    fn lowered(&mut self, callee: Callee) -> Result<Function, Self::Error>;
}

/// The machine code, heap and globals of one program.
pub struct Jit {
    runtime: Runtime,
    compiler: Compiler,
}

/// What came of a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Execution {
    /// How it ended, and what it emitted.
    pub outcome: Outcome,
    /// What it did. All are zero unless the code was compiled to count.
    pub stats: Stats,
    /// The CPU time that it took, without that of compiling.
    pub seconds: f64,
}

/// What has been compiled so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// Functions compiled. Each instance counts, and so does each recompilation.
    pub functions: u64,
    /// The size of their machine code.
    pub code_bytes: u64,
    /// CPU time spent in optimizing and lowering them, with that of the observers.
    pub optimizer_seconds: f64,
    /// CPU time spent in writing Cranelift's IR, and in Cranelift.
    pub codegen_seconds: f64,
}

/// A function's code as text. The addresses in it differ from one process to the next.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listing {
    /// What Cranelift is given.
    pub clif: String,
    /// What it makes of that.
    pub assembly: String,
}

struct Compiler {
    backend: Backend,
    glue: Glue,
    tables: Tables,
    totals: Totals,
}

/// Why a run or a compilation ended early.
enum Halt<E> {
    Trap(Name),
    Limit,
    Failed(E),
}

impl<E: From<Error>> From<Stop> for Halt<E> {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Trap(kind) => Self::Trap(kind),
            Stop::Limit => Self::Limit,
            Stop::Poison => Self::Failed(
                Error::Corruption("the collector reached freed or uninitialised memory").into(),
            ),
            Stop::System(error) => Self::Failed(Error::Host(error.to_string()).into()),
        }
    }
}

impl Jit {
    /// A JIT for `program`, with its globals at their initial values and nothing compiled.
    pub fn new(program: &Program, options: Options, collector: Collector) -> Result<Self, Error> {
        let (glue, mut runtime) = (Glue::get()?, Runtime::new(collector, options.planted));
        let mut tables = Tables::new(options, Links::new(glue.stub));
        for global in program.globals.values() {
            let layout = tables.layouts.of(program, global.ty);
            if layout.is_too_large() {
                return Err(Error::GlobalTooLarge(global.name.clone()));
            }
            let initial = Codec::new(program, &mut tables.layouts).encode(&global.init, global.ty);
            tables.globals.push(runtime.add_global(initial, layout.references.clone()));
        }
        let backend = Backend::new(options.codegen)?;
        Ok(Self {
            runtime,
            compiler: Compiler { backend, glue, tables, totals: Totals::default() },
        })
    }

    /// Calls a `func`. Unless it returns or throws, the globals go back to their initial values.
    ///
    /// # Safety
    ///
    /// `callee` takes `args`, and gives plain data. Every function that `source` has given or gives
    /// this JIT is well-formed, uses the lowered forms only as their rules allow, and is up to date
    /// or [invalidated](Self::invalidate). No fault is planted.
    pub unsafe fn run<S: Source>(
        &mut self,
        source: &mut S,
        callee: Callee,
        args: &[Data],
        limits: &Limits,
    ) -> Result<Execution, S::Error> {
        self.compiler.tables.adopt(limits);
        let (started, compiled) = (cpu_seconds(), self.compiler.totals.seconds());
        // SAFETY: as the caller promises.
        let exit = unsafe { self.call(source, callee, args, limits) };
        let seconds = cpu_seconds() - started - (self.compiler.totals.seconds() - compiled);
        let outcome = match exit {
            Ok(exit) => self.outcome(source.program(), exit, limits).map_err(Into::into),
            Err(Halt::Trap(kind)) => {
                self.outcome(source.program(), Exit::Trap(kind), limits).map_err(Into::into)
            }
            Err(Halt::Limit) => Ok(Outcome::LIMIT),
            Err(Halt::Failed(error)) => Err(error),
        };
        if !outcome.as_ref().is_ok_and(|outcome| !outcome.exit.resets_globals()) {
            self.reset_globals();
        }
        Ok(Execution { outcome: outcome?, stats: self.runtime.stats(), seconds })
    }

    /// # Safety
    ///
    /// As for [`Self::run`].
    unsafe fn call<S: Source>(
        &mut self,
        source: &mut S,
        callee: Callee,
        args: &[Data],
        limits: &Limits,
    ) -> Result<Exit, Halt<S::Error>> {
        let Self { runtime, compiler } = self;
        let (program, tables) = (source.program(), &mut compiler.tables);
        let signature = program.signature(callee);
        let params = program.types.list(signature.params);
        let convention = tables.convention(program, params, signature.kind);
        if convention.is_too_large() {
            return Err(Halt::Limit);
        }
        let mut codec = Codec::new(program, &mut tables.layouts);
        let args: Vec<_> =
            args.iter().zip(params).map(|(arg, &ty)| codec.encode(arg, ty)).collect();
        let mut file = RegisterFile::default();
        convention.params.send(&args, &mut file);

        let id = tables.links.id(callee.into());
        let (link, trampoline) = (tables.links.address(id), compiler.glue.trampoline);
        let base_frame = runtime.registers().base_frame.as_ptr();
        // SAFETY: the link is that of a function with this convention, and its arguments are sent.
        let enter = || unsafe { trampoline(link, &raw mut file, base_frame) };
        let steps = if tables.options.metered { limits.steps } else { u64::MAX };
        let limits = Limits { steps, ..*limits };
        let compile = |runtime: &mut Runtime, id| compiler.compile(runtime, source, id).map(drop);
        // SAFETY: `enter` only borrows, and the caller vouches for what is compiled.
        unsafe { runtime.run(&limits, enter, compile) }?;

        let mut codec = Codec::new(source.program(), &mut compiler.tables.layouts);
        read_exit(&mut codec, signature.kind, &convention, &file)
            .map_err(|error| Halt::Failed(error.into()))
    }

    fn outcome(
        &mut self,
        program: &Program,
        exit: Exit,
        limits: &Limits,
    ) -> Result<Outcome, Error> {
        let mut codec = Codec::new(program, &mut self.compiler.tables.layouts);
        let mut trace = Vec::new();
        for (ty, bytes) in self.runtime.trace() {
            trace.push(codec.decode(ty, bytes)?);
            if codec.nodes > limits.trace {
                return Ok(Outcome::LIMIT);
            }
        }
        Ok(Outcome { exit, trace })
    }

    /// Compiles `callee`, and what it may call, ahead of a run.
    pub fn compile<S: Source>(&mut self, source: &mut S, callee: Callee) -> Result<(), S::Error> {
        let mut pending = vec![self.compiler.tables.links.id(callee.into())];
        let mut instances = FxHashMap::<_, usize>::default();
        while let Some(id) = pending.pop() {
            let links = &self.compiler.tables.links;
            let count = instances.entry(links.entry(id).callee.func).or_default();
            if links.is_compiled(id) || *count == INSTANCES_AHEAD {
                continue;
            }
            *count += 1;
            match self.compiler.compile(&mut self.runtime, source, id) {
                Ok(callees) => pending.extend(callees.into_iter().rev()),
                Err(Halt::Failed(error)) => return Err(error),
                // A function that is too large only matters to a run that reaches it.
                Err(Halt::Limit | Halt::Trap(_)) => {}
            }
        }
        Ok(())
    }

    /// The code that `callee` compiles to, or `None` if it is too large to compile.
    pub fn listing<S: Source>(
        &mut self,
        source: &mut S,
        callee: Callee,
    ) -> Result<Option<Listing>, S::Error> {
        let (compiler, entry) = (&mut self.compiler, Entry::from(callee));
        let plan = compiler.plan(source, callee)?;
        let mut workspace = Workspace::take();
        let translation =
            compiler.translate(&mut self.runtime, source.program(), &plan, entry, &mut workspace);
        let clif = workspace.context.func.to_string();
        match translation.and_then(|_| compiler.backend.disassemble(&mut workspace.context)) {
            Ok(assembly) => Ok(Some(Listing { clif, assembly })),
            Err(refusal) => explain(refusal, &plan).map_or(Ok(None), |error| Err(error.into())),
        }
    }

    /// What Cranelift is given for `roots` and for what they may call, in its own text format.
    pub fn clif<S: Source>(
        &mut self,
        source: &mut S,
        roots: &[Callee],
    ) -> Result<String, S::Error> {
        let (compiler, mut text) = (&mut self.compiler, String::new());
        let mut pending =
            Vec::from_iter(roots.iter().map(|&it| compiler.tables.links.id(it.into())));
        pending.reverse();
        let (mut seen, mut instances) = (FxHashSet::default(), FxHashMap::<_, usize>::default());
        while let Some(id) = pending.pop() {
            let entry = compiler.tables.links.entry(id);
            let count = instances.entry(entry.callee.func).or_default();
            let is_wanted = *count < INSTANCES_AHEAD || roots.contains(&entry.callee);
            let fits = compiler.tables.layouts.admits(source.program(), entry.callee.type_args);
            if !(is_wanted && fits && seen.insert(id)) {
                continue;
            }
            *count += 1;
            let (plan, mut workspace) = (compiler.plan(source, entry.callee)?, Workspace::take());
            let program = source.program();
            match compiler.translate(&mut self.runtime, program, &plan, entry, &mut workspace) {
                Ok(translation) => {
                    text += &format!(
                        "; {}\n{}\n",
                        program.display(entry.callee),
                        workspace.context.func
                    );
                    pending.extend(translation.links.into_iter().rev());
                }
                Err(refusal) => explain(refusal, &plan).map_or(Ok(()), Err)?,
            }
        }
        Ok(text)
    }

    /// Drops the code of every instance of these functions, and the code that relies on it.
    pub fn invalidate(&mut self, funcs: impl IntoIterator<Item = FuncId>) {
        let invalid: FxHashSet<_> = funcs.into_iter().collect();
        self.compiler.tables.links.invalidate(&invalid);
        self.compiler.tables.plans.retain(|callee, _| !invalid.contains(&callee.func));
    }

    /// Puts the globals back to their initial values.
    pub fn reset_globals(&mut self) {
        self.runtime.reset_globals();
    }

    /// Changes how later runs collect. The code stays.
    pub fn set_collector(&mut self, collector: Collector) {
        self.runtime.set_collector(collector);
    }

    /// What has been compiled so far.
    pub fn totals(&self) -> Totals {
        self.compiler.totals
    }
}

impl Compiler {
    /// Compiles the function behind a link, and gives the links that its code uses.
    fn compile<S: Source>(
        &mut self,
        runtime: &mut Runtime,
        source: &mut S,
        id: usize,
    ) -> Result<Vec<usize>, Halt<S::Error>> {
        let (started, entry) = (cpu_seconds(), self.tables.links.entry(id));
        if !self.tables.layouts.admits(source.program(), entry.callee.type_args) {
            return Err(Halt::Limit);
        }
        let plan = self.plan(source, entry.callee).map_err(Halt::Failed)?;
        let planned = cpu_seconds();

        let mut workspace = Workspace::take();
        let refused =
            |refusal| explain(refusal, &plan).map_or(Halt::Limit, |e| Halt::Failed(e.into()));
        let translation = self
            .translate(runtime, source.program(), &plan, entry, &mut workspace)
            .map_err(refused)?;
        let code = self.backend.define(translation.id, &mut workspace.context).map_err(refused)?;
        runtime.add_map(translation.frame.into_map(code.clone(), &workspace.context));
        workspace.recycle();
        self.tables.links.set_code(
            id,
            code.start,
            plan.framed_callees().map(|it| it.func).collect(),
        );

        self.totals.functions += 1;
        self.totals.code_bytes += code.len() as u64;
        self.totals.optimizer_seconds += planned - started;
        self.totals.codegen_seconds += cpu_seconds() - planned;
        Ok(translation.links)
    }

    /// Plans `callee`, and the functions whose frames it makes.
    fn plan<S: Source>(&mut self, source: &mut S, callee: Callee) -> Result<Rc<Plan>, S::Error> {
        let plan = self.plan_one(source, callee)?;
        for framed in plan.framed_callees() {
            self.plan_one(source, framed)?;
        }
        Ok(plan)
    }

    fn plan_one<S: Source>(
        &mut self,
        source: &mut S,
        callee: Callee,
    ) -> Result<Rc<Plan>, S::Error> {
        let Tables { plans, layouts, options, .. } = &mut self.tables;
        if let Some(plan) = plans.get(&callee) {
            return Ok(plan.clone());
        }
        let function = source.lowered(callee)?;
        let plan = Rc::new(Plan::new(function, source.program(), layouts, options.planted));
        if plan.frame.is_some() {
            plans.insert(callee, plan.clone());
        }
        Ok(plan)
    }

    fn translate(
        &mut self,
        runtime: &mut Runtime,
        program: &Program,
        plan: &Plan,
        entry: Entry,
        workspace: &mut Workspace,
    ) -> Result<Translation, Refusal> {
        translate(program, plan, entry, &mut self.tables, runtime, &mut self.backend, workspace)
    }
}

impl Totals {
    /// The CPU time spent in compiling.
    pub fn seconds(&self) -> f64 {
        self.optimizer_seconds + self.codegen_seconds
    }
}

/// The error that a refusal is, unless it is only a limit.
fn explain(refusal: Refusal, plan: &Plan) -> Option<Error> {
    match refusal {
        Refusal::TooLarge => None,
        Refusal::Host(message) => Some(Error::Host(message)),
        Refusal::Bug(message) => {
            Some(Error::Cranelift { function: plan.function.name.clone(), message })
        }
    }
}

/// What a `func` of this kind has just returned or thrown.
fn read_exit(
    codec: &mut Codec,
    kind: Kind,
    convention: &Convention,
    file: &RegisterFile,
) -> Result<Exit, Error> {
    let results = convention.results.receive(file);
    match kind {
        Kind::Func { throws: None, result } => codec.decode(result, &results[0]).map(Exit::Return),
        Kind::Func { throws: Some(thrown), result } => {
            if codec.decode(Type::BOOL, &results[0])? == Data::from(true) {
                codec.decode(thrown, &results[2]).map(Exit::Throw)
            } else {
                codec.decode(result, &results[1]).map(Exit::Return)
            }
        }
        Kind::Coro { .. } | Kind::Gen { .. } => unreachable!("only a `func` is run"),
    }
}

fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}
