//! The engine against the corpus and the interpreter.

mod corpus;

use proofload_engine::{Codegen, CodegenLevel, Collector, Engine, Options, RegisterAllocator};
use proofload_interp::Interpreter;
use proofload_ir::{Limits, Step, text};
use proofload_opt::Level;
use proofload_verifier::Verified;

fn verified(source: &str) -> Verified {
    let (program, _) = text::parse(source).unwrap_or_else(|error| panic!("{error}"));
    proofload_verifier::verify(program.clone())
        .unwrap_or_else(|errors| panic!("{}", text::explain(&program, &errors[0])))
}

fn options(level: Level) -> Options {
    let mut options = Options::default();
    options.optimizer.level = level;
    options.codegen.verify = true;
    (options.metered, options.counting) = (true, true);
    options
}

/// The quickest to compile, with every choice the other way than by default.
fn contrary() -> Codegen {
    let mut codegen = Codegen::default();
    (codegen.level, codegen.allocator) = (CodegenLevel::None, RegisterAllocator::SinglePass);
    (codegen.verify, codegen.baseline_cpu, codegen.spill_aggregates) = (true, true, true);
    codegen
}

/// Takes the steps of `source` under each collector and both kinds of code, at two levels. Each run
/// must meet its expectation, or without one agree with the interpreter.
fn check(name: &str, source: &str) {
    let program = verified(source);
    for level in [Level::O0, Level::O2] {
        for codegen in [options(level).codegen, contrary()] {
            for collector in [Collector::Normal, Collector::Stress] {
                let mut options = options(level);
                (options.codegen, options.collector) = (codegen, collector);
                take_steps(name, &program, Engine::new(&program, options).unwrap());
            }
        }
    }
}

fn take_steps(name: &str, program: &Verified, mut engine: Engine) {
    let mut interpreter =
        program.runs().any(|run| run.expectation.is_none()).then(|| Interpreter::new(program));
    let limits = Limits::default();
    for step in &program.steps {
        match step {
            Step::Redefine(func, function) => {
                engine.redefine(*func, function.clone()).unwrap();
                interpreter.iter_mut().for_each(|it| it.redefine(*func, function.clone()));
            }
            Step::Run(run) => {
                let reference = interpreter
                    .as_mut()
                    .map(|it| it.run(run.callee, &run.args, &limits).unwrap().outcome);
                let expected = run.expectation.clone().or(reference.map(Into::into)).unwrap();
                let outcome = engine.run(run.callee, &run.args, &limits).map(|it| it.outcome);
                assert!(
                    outcome.as_ref().is_ok_and(|outcome| expected.is_met_by(outcome)),
                    "{name}: @{}{:?} gave {outcome:?}, not {expected:?}, under {:?}",
                    program.funcs[run.callee.func].name,
                    run.args,
                    engine.options(),
                );
            }
        }
    }
}
