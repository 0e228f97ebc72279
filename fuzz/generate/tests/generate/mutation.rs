//! Mutation and crossover, of generated and of hand-written programs.

use std::path::Path;

use proofload_generate::{Settings, crossover, mutate};
use proofload_ir::Program;
use proofload_verifier::verify;

fn parents() -> Vec<Program> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpus");
    let folders = ["semantics", "pitfalls", "showcase", "bench"].map(|folder| corpus.join(folder));
    let files = folders.iter().flat_map(|folder| folder.read_dir().unwrap());
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    let written = paths.iter().map(|path| std::fs::read_to_string(path).unwrap().parse().unwrap());
    written.chain(crate::cases(20, 20, &Settings::default()).map(|case| case.program)).collect()
}

/// Accepts the candidates that verify, as text too, and counts them.
#[derive(Default)]
struct Judge {
    offered: usize,
    accepted: usize,
}

impl Judge {
    fn accept(&mut self, candidate: Program) -> Option<Program> {
        self.offered += 1;
        let text = verify(candidate).ok()?.to_string();
        self.accepted += 1;
        Some(verify(text.parse().unwrap()).unwrap().into_program())
    }
}

#[test]
fn mutants_of_mutants_differ_and_are_mostly_well_formed() {
    let (mut judge, mut changed) = (Judge::default(), 0);
    for (index, mut program) in parents().into_iter().enumerate() {
        for generation in 0..10 {
            let seed = 10 * index as u64 + generation;
            let mutant = mutate(&program, seed, |candidate| judge.accept(candidate)).unwrap();
            assert!(mutant.runs().all(|run| run.expectation.is_none()));
            changed += usize::from(mutant.to_string() != program.to_string());
            program = mutant;
        }
    }
    assert!(judge.accepted * 100 > judge.offered * 90, "{} of {}", judge.accepted, judge.offered);
    assert!(changed * 100 > judge.accepted * 90);
}

#[test]
fn a_crossover_gains_a_function_of_the_donor() {
    let (parents, mut judge) = (parents(), Judge::default());
    for (index, program) in parents.iter().enumerate() {
        let donor = &parents[(index * 7 + 30) % parents.len()];
        let child =
            crossover(program, donor, index as u64, |candidate| judge.accept(candidate)).unwrap();
        let gained = &child.funcs.values().nth(program.funcs.len()).unwrap().body;
        assert!(donor.funcs.values().any(|function| function.body.size() == gained.size()));
        assert!(child.size() > program.size() + gained.size());
    }
    assert!(judge.accepted * 100 > judge.offered * 85, "{} of {}", judge.accepted, judge.offered);
}
