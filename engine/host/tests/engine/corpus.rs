//! Every program of the corpus meets its expectations natively.

use proofload_engine::{Codegen, CodegenLevel, Collector, Engine, RegisterAllocator};
use proofload_ir::{Limits, Step};
use proofload_opt::Level;
use proofload_verifier::Verified;

use crate::{corpus, options, verified};

#[test]
fn semantics() {
    check_folder("semantics");
}

#[test]
fn pitfalls() {
    check_folder("pitfalls");
}

#[test]
fn showcase() {
    check_folder("showcase");
}

#[test]
fn bench() {
    check_folder("bench");
}

/// Takes each file's steps at two levels, under each collector and with both kinds of code.
fn check_folder(folder: &str) {
    let (usual, contrary) = (options(Level::O0).codegen, contrary());
    for (name, source) in corpus(folder) {
        let program = verified(&source);
        for (level, codegen, collector) in [
            (Level::O0, usual, Collector::Stress),
            (Level::O0, contrary, Collector::Stress),
            (Level::O2, usual, Collector::Normal),
            (Level::O2, contrary, Collector::Stress),
        ] {
            let mut options = options(level);
            (options.codegen, options.collector) = (codegen, collector);
            take_steps(&name, &program, Engine::new(&program, options).unwrap());
        }
    }
}

/// The quickest to compile, with every choice the other way than by default.
fn contrary() -> Codegen {
    let mut codegen = Codegen::default();
    (codegen.level, codegen.allocator) = (CodegenLevel::None, RegisterAllocator::SinglePass);
    (codegen.verify, codegen.baseline_cpu, codegen.spill_aggregates) = (true, true, true);
    codegen
}

fn take_steps(name: &str, program: &Verified, mut engine: Engine) {
    for step in &program.steps {
        match step {
            Step::Redefine(func, function) => engine.redefine(*func, function.clone()).unwrap(),
            Step::Run(run) => {
                let outcome =
                    engine.run(run.callee, &run.args, &Limits::default()).unwrap().outcome;
                assert!(
                    run.expectation.as_ref().is_none_or(|expected| expected.is_met_by(&outcome)),
                    "{name}: {run:?} gave {outcome:?} under {:?}",
                    engine.options(),
                );
            }
        }
    }
}
