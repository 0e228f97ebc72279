//! Translation validation: whether two functions do the same, for all inputs.
//!
//! [`Prover::prove`] wraps both functions in a caller (`caller`), runs that on symbolic values
//! (`encode`), and decides whether the two encodings agree (`logic`). Only `solver` needs Z3.
//! An input on which they seem to differ becomes a program (`witness`), and counts only once the
//! user of this module has run it.

mod caller;
mod clock;
mod encode;
mod logic;
mod reach;
mod solver;
mod verdict;
mod witness;

use std::time::Duration;

use proofload_ir::{Callee, FuncId, GlobalId, Kind, Program, Type};
use rustc_hash::FxHashMap;

use self::caller::Callers;
use self::clock::Stopwatch;
use self::encode::{Comparison, Halt, Setting, encode};
use self::logic::{Decider, Decision, Terms};
pub use self::solver::{Answer, NoSolver, Query, Solver, z3};
pub use self::verdict::{Bound, Doubt, Restriction, Verdict};
pub use self::witness::Witness;

/// How hard a [`Prover`] tries.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The CPU time that the solver has for each query.
    pub time: Duration,
    /// The time that it has for all the queries about one pair.
    pub total_time: Duration,
    /// The memory that it has for each query.
    pub megabytes: u32,
    /// How far loops and recursion are unrolled at first.
    pub bound: Bound,
    /// How much work one encoding of the two functions may take, in terms built.
    pub work: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(1),
            total_time: Duration::from_secs(10),
            megabytes: 2048,
            bound: Bound::default(),
            work: 1_000_000,
        }
    }
}

/// Compares functions. It remembers the answers to small questions from one pair to the next.
pub struct Prover {
    solver: Box<dyn Solver>,
    options: Options,
    remembered: FxHashMap<String, Option<bool>>,
}

/// One way to encode a pair.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    sides: [Callee; 2],
    bound: Bound,
    unknown: &'a FxHashMap<Callee, Vec<GlobalId>>,
    started: Stopwatch,
}

impl Prover {
    /// A prover that asks `solver`, which [`z3`] gives.
    pub fn new(solver: Box<dyn Solver>, options: Options) -> Self {
        Self { solver, options, remembered: FxHashMap::default() }
    }

    /// Whether `target` can stand in for `source`. Both are functions of `program`, which has passed
    /// the verifier in either form.
    ///
    /// `confirm` runs a witness, and gives its evidence if the two runs really differ. Nothing is
    /// refuted without that.
    pub fn prove<R>(
        &mut self,
        program: &Program,
        source: FuncId,
        target: FuncId,
        mut confirm: impl FnMut(Witness) -> Option<R>,
    ) -> Verdict<R> {
        let [before, after] = [source, target].map(|id| &program.funcs[id]);
        if before.signature != after.signature
            || before.type_params.len() != after.type_params.len()
        {
            return Verdict::Unsupported("a change of signature");
        }
        let type_args = program.types.intern_list(&vec![Type::I64; before.type_params.len()]);
        let sides = [source, target].map(|func| Callee { func, type_args });
        let by_bodies = Attempt {
            sides,
            bound: self.options.bound,
            unknown: &FxHashMap::default(),
            started: Stopwatch::start(),
        };
        let mut best = self.attempt(program, by_bodies, &mut confirm);
        let bound = match best {
            Verdict::Proved | Verdict::Refuted(_) | Verdict::Unsupported(_) => return best,
            Verdict::Unknown(Doubt::NoPathFinishes(bound)) => {
                let further = self.attempt(
                    program,
                    Attempt { bound: bound.larger(), ..by_bodies },
                    &mut confirm,
                );
                best = best.or_better(further);
                None
            }
            _ => Some(by_bodies.bound),
        };
        let unknown = &reach::shared_callees(program, sides);
        if !unknown.is_empty() && !matches!(best, Verdict::Proved | Verdict::Refuted(_)) {
            // An unknown callee may finish where the real one does not, so here only a proof counts
            // against the finding that no path does.
            let shared = self.attempt(program, Attempt { unknown, ..by_bodies }, &mut confirm);
            if bound.is_some() || matches!(shared, Verdict::Proved) {
                best = best.or_better(shared);
            }
        }
        if let Some(bound) =
            bound.and_then(Bound::smaller).filter(|_| matches!(best, Verdict::Unknown(_)))
        {
            best =
                best.or_better(self.attempt(program, Attempt { bound, ..by_bodies }, &mut confirm));
        }
        best
    }

    fn attempt<R>(
        &mut self,
        program: &Program,
        attempt: Attempt<'_>,
        confirm: &mut impl FnMut(Witness) -> Option<R>,
    ) -> Verdict<R> {
        let Attempt { sides, bound, unknown, started } = attempt;
        let mut program = Program { steps: Vec::new(), config: Vec::new(), ..program.clone() };
        let callers = Callers::add(&mut program, sides, bound);
        let terms = &mut Terms::new(self.options.work);
        let comparison =
            match compare(&Setting { program: &program, bound, unknown }, terms, callers.funcs) {
                Ok(comparison) => comparison,
                Err(Halt::Unsupported(construct)) => return Verdict::Unsupported(construct),
                Err(Halt::TooLarge | Halt::Ended) => return Verdict::Unknown(Doubt::TooLarge),
            };
        let mut decider = Decider {
            solver: &mut *self.solver,
            options: &self.options,
            started,
            remembered: &mut self.remembered,
        };
        match decider.decide(terms, &comparison.claims) {
            Decision::Holds => {}
            Decision::Unknown => return Verdict::Unknown(Doubt::SolverGaveUp),
            Decision::Broken(model) => {
                let confirmed =
                    Witness::new(&program, callers.funcs, terms, &model).and_then(confirm);
                return confirmed.map_or(Verdict::Unknown(Doubt::Unconfirmed), Verdict::Refuted);
            }
        }
        let is_cut = decider.can_hold(terms, comparison.cut) != Some(false);
        if is_cut && decider.can_hold(terms, comparison.finished) != Some(true) {
            return Verdict::Unknown(Doubt::NoPathFinishes(bound));
        }
        let function = &program.funcs[sides[0].func];
        let restrictions = [
            is_cut.then_some(Restriction::Unrolled(bound)),
            match function.signature.kind {
                Kind::Func { .. } => None,
                Kind::Coro { .. } => Some(Restriction::Borrowed),
                Kind::Gen { .. } => Some(Restriction::Resumed(bound.iterations + 1)),
            },
            (!function.type_params.is_empty() && comparison.touches_input)
                .then_some(Restriction::TypeArguments),
            (!callers.has_every_address).then_some(Restriction::Addresses),
        ];
        let restrictions = Vec::from_iter(restrictions.into_iter().flatten());
        if restrictions.is_empty() { Verdict::Proved } else { Verdict::Bounded(restrictions) }
    }
}

fn compare(
    setting: &Setting<'_>,
    terms: &mut Terms,
    [source, target]: [FuncId; 2],
) -> Result<Comparison, Halt> {
    let sides = [encode(setting, terms, source)?, encode(setting, terms, target)?];
    Comparison::new(setting.program, terms, sides)
}
