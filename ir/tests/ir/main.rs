//! Tests of the IR's tables, analyses and text format.

mod analysis;
mod diagnostics;
mod files;
mod round_trip;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};

use proofload_ir::{Function, Program};

/// The path and the text of each program in a folder of the corpus.
fn corpus(folder: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus").join(folder);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let programs = paths.filter(|path| path.extension().is_some_and(|ending| ending == "pir"));
    let files: Vec<_> =
        programs.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(!files.is_empty());
    files
}

fn parse(text: &str) -> Program {
    text.parse().unwrap()
}

fn function<'a>(program: &'a mut Program, name: &str) -> &'a mut Function {
    let func = program.find_func(name).unwrap();
    std::sync::Arc::make_mut(&mut program.funcs[func])
}

/// Checks a property on the same cases every time.
fn quickcheck(cases: u64, property: impl quickcheck::Testable) {
    let seeded = quickcheck::Gen::from_size_and_seed(40, 1);
    quickcheck::QuickCheck::new().rng(seeded).tests(cases).quickcheck(property);
}
