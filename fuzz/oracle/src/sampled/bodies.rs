//! Comparing what two optimizers make of one world.

use proofload_ir::{Function, Program};
use proofload_opt::{Observer, Optimizer};
use similar::TextDiff;

use crate::difference::clip;

/// How many lines of a difference are shown.
const SHOWN_LINES: usize = 30;

/// The optimized bodies of all the functions of `source`, and of the instances that they name.
pub(super) fn all(
    optimizer: &mut Optimizer,
    source: &Program,
    observer: &mut dyn Observer,
) -> Program {
    optimizer.optimized_program(source.funcs.keys(), &[], observer).expect("nothing stops it")
}

/// How the first function that differs does so. Where two lists agree, they are equally long.
pub(super) fn compare(expected: &Program, found: &Program) -> Result<(), String> {
    let mut pairs = expected.funcs.values().zip(found.funcs.values());
    pairs.try_for_each(|(old, new)| compare_one((expected, old), (found, new)))
}

pub(super) fn compare_one(
    expected: (&Program, &Function),
    found: (&Program, &Function),
) -> Result<(), String> {
    if expected.1 == found.1 {
        return Ok(());
    }
    let [old, new] = [expected, found].map(|(program, f)| program.display(f).to_string());
    let diff = TextDiff::from_lines(&old, &new).unified_diff().to_string();
    let lines = diff.lines().take(SHOWN_LINES).map(|line| format!("\n  {}", clip(line)));
    Err(format!("@{} differs{}", expected.1.name, lines.collect::<String>()))
}

/// At most `most` of `items`, spread evenly, and ending with the last.
pub(super) fn spread<T>(
    items: impl ExactSizeIterator<Item = T>,
    most: usize,
) -> impl Iterator<Item = T> {
    let stride = items.len().div_ceil(most).max(1);
    let skipped = items.len().saturating_sub(1) % stride;
    items.skip(skipped).step_by(stride)
}
