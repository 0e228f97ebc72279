//! What both languages make of a `run` step.

use proofload_ir::{Exit, Program, Run};

use crate::Case;
use crate::code::{commas, quoted};

/// The comment above a run that is left out.
pub(crate) const LIMIT_NOTE: &str = "This run hits a limit, so it only resets the globals.";

/// Whether the run at `step` is left out.
pub(crate) fn is_limited(case: &Case<'_>, step: usize, run: &Run) -> bool {
    case.limited.contains(&step) || run.expectation.as_ref().is_some_and(|e| e.exit == Exit::Limit)
}

/// The first arguments of the helpers `run_step` and `skip_step`: how to reset the globals, the
/// step's text, and the expected exit and trace. An empty text expects nothing.
pub(crate) fn description(program: &Program, run: &Run) -> String {
    let call = program.display(&Run { expectation: None, ..run.clone() }).to_string();
    let expected = run.expectation.as_ref();
    let exit = expected.map(|expected| expected.exit.to_string());
    let trace = expected.and_then(|e| e.trace.as_ref()).map(|trace| format!("[{}]", commas(trace)));
    let texts = [call, exit.unwrap_or_default(), trace.unwrap_or_default()];
    format!("reset_globals, {}", commas(texts.map(quoted)))
}
