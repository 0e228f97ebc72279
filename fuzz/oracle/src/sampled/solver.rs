//! The solver as an oracle: each pass's output must equal its input for all arguments, not only for
//! those of the runs.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use proofload_opt::Stopped;

use super::Evidence;
use crate::proof::{Counterexample, NoSolver, Options, PassValidator, Proof, Validator};
use crate::{Config, Failure};

pub(super) const NAME: &str = "solver";

/// A campaign gains more from the next case than from one hard question. These also keep a case
/// well short of what counts as a hang.
const QUERY_TIME: Duration = Duration::from_secs(1);
const PASS_TIME: Duration = Duration::from_secs(2);
const CASE_TIME: Duration = Duration::from_secs(3);
const WORK: usize = 200_000;

thread_local! {
    /// Kept from case to case, for the answers that it remembers.
    static VALIDATOR: RefCell<Option<Validator>> = const { RefCell::new(None) };
}

pub(super) fn check(evidence: &Evidence) -> Result<(), Failure> {
    let validator = VALIDATOR.take().map_or_else(validator, Ok);
    let mut validator = validator.map_err(|why| Failure::new(NAME, why.to_string()))?;
    let (started, mut failure) = (Instant::now(), None);
    let mut observer = PassValidator::new(&mut validator, |event, proof| {
        if let Proof::Refuted(counterexample) = proof {
            failure = Some(refuted(event.pass, &event.function.name, &counterexample));
        }
        if failure.is_some() || started.elapsed() > CASE_TIME { Err(Stopped) } else { Ok(()) }
    });
    let (roots, steps) = (evidence.subject.funcs.keys(), &evidence.subject.steps);
    _ = evidence.optimizer().optimized_program(roots, steps, &mut observer);
    VALIDATOR.set(Some(validator));
    failure.map_or(Ok(()), Err)
}

/// Why `config` cannot be checked here, if it asks for a solver that there is not.
pub(crate) fn lack(config: &Config) -> Option<NoSolver> {
    config.oracles.iter().find(|oracle| oracle.name == NAME).and_then(|_| validator().err())
}

fn validator() -> Result<Validator, NoSolver> {
    let mut options = Options::default();
    (options.time, options.total_time, options.work) = (QUERY_TIME, PASS_TIME, WORK);
    Validator::new(options)
}

fn refuted(
    pass: &str,
    function: &str,
    Counterexample { source, target, .. }: &Counterexample,
) -> Failure {
    let message = format!(
        "the pass `{pass}` changed what @{function} does on some input\n  \
         before: {source:.300}\n  after:  {target:.300}\n\
         `proofload prove` on this file saves that input as a program"
    );
    Failure::new(NAME, message).in_pass(pass)
}
