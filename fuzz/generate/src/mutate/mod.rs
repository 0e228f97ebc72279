//! Making new programs out of old ones, for coverage-guided fuzzing.
//!
//! A change is made at one point of one body, from the values that dominate that point, so nearly
//! all keep the program well formed. The caller's verifier weeds out the rest. Unlike generated
//! programs, the results may run for ever.

mod edits;
mod import;
mod site;

use proofload_ir::{Program, Step};

use crate::composer::Composer;
use crate::{Settings, bytes_for};

/// How many candidates are made before giving up.
const ATTEMPTS: u64 = 12;

/// A program that differs a little from `program`, which must be well-formed source. It has no
/// expectations. `accept` is given candidates until it takes one, and should verify them.
pub fn mutate<T>(
    program: &Program,
    seed: u64,
    accept: impl FnMut(Program) -> Option<T>,
) -> Option<T> {
    search(program, seed, accept, |composer| composer.edit())
}

/// `program` with a call of a function from `donor`, which brings along all that it needs.
/// Otherwise like [`mutate`].
pub fn crossover<T>(
    program: &Program,
    donor: &Program,
    seed: u64,
    accept: impl FnMut(Program) -> Option<T>,
) -> Option<T> {
    search(program, seed, accept, |composer| composer.graft(donor))
}

fn search<T>(
    program: &Program,
    seed: u64,
    mut accept: impl FnMut(Program) -> Option<T>,
    change: impl Fn(&mut Composer<'_>) -> Option<()>,
) -> Option<T> {
    let mut settings = Settings::default();
    settings.size = 60;
    (0..ATTEMPTS).find_map(|attempt| {
        let bytes = bytes_for(seed, attempt, &settings);
        let mut composer = Composer::new(&bytes, &settings);
        composer.adopt(program);
        change(&mut composer)?;
        let mut candidate = composer.finish().program;
        for step in &mut candidate.steps {
            if let Step::Run(run) = step {
                run.expectation = None;
            }
        }
        accept(candidate)
    })
}
