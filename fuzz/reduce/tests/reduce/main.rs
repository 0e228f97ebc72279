//! Tests of the reducer, under predicates that look at the text or ask the interpreter.

mod edits;
mod search;

use proofload_interp::Interpreter;
use proofload_ir::{Limits, Outcome, Program, Step};
use proofload_reduce::reduce;

/// Reduces `program` under `fails`, checking that each candidate is well formed.
fn reduced(program: &Program, fails: impl Fn(&Program) -> bool) -> Program {
    assert!(fails(program), "the original does not fail");
    let mut test = |candidate: &Program| {
        proofload_verifier::verify_any(candidate).unwrap();
        fails(candidate)
    };
    reduce(program, &mut test).program
}

fn has_all(words: &[&str]) -> impl Fn(&Program) -> bool {
    move |program| {
        let text = program.to_string();
        words.iter().all(|word| text.contains(word))
    }
}

fn outcomes(program: &Program) -> Vec<Outcome> {
    let (mut interpreter, mut outcomes) = (Interpreter::new(program), Vec::new());
    let limits = Limits::default().with_steps(100_000);
    for step in &program.steps {
        match step {
            Step::Redefine(func, function) => interpreter.redefine(*func, function.clone()),
            Step::Run(run) => {
                outcomes.push(interpreter.run(run.callee, &run.args, &limits).unwrap().outcome)
            }
        }
    }
    outcomes
}
