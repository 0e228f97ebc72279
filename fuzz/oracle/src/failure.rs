//! What an oracle reports.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The names of the oracles that run on every case. [`SAMPLED`](crate::SAMPLED) lists the others.
pub mod oracle {
    /// A pass left IR that is not well formed.
    pub const VERIFIER: &str = "verifier";
    /// Native code and the interpreter disagree on a run's value, throw, trap or trace.
    pub const OUTCOME: &str = "outcome";
    /// Native code runs into a limit a hundred times what the interpreter needed.
    pub const LIMIT: &str = "limit";
    /// Native code makes more class objects and arrays than the source does.
    pub const ALLOCATIONS: &str = "allocations";
    /// The interpreter, run on the optimized IR, disagrees with itself on the source. This one
    /// is sampled.
    pub const OPTIMIZED_IR: &str = "optimized-ir";
    /// The interpreter disagrees with what the file expects.
    pub const EXPECTATION: &str = "expectation";
    /// The engine refuses a well-formed program.
    pub const ENGINE_ERROR: &str = "engine-error";
    /// An outside compiler refuses an exported program.
    pub const REJECTED: &str = "rejected";
    /// Rust code panicked.
    pub const PANIC: &str = "panic";
    /// The worker died.
    pub const CRASH: &str = "crash";
    /// The worker ran out of time or memory.
    pub const HANG: &str = "hang";
    /// The generator made a program that is not well formed.
    pub const GENERATOR: &str = "generator";
}

/// One way in which one program failed under one config.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// The [oracle] that saw it.
    pub oracle: String,
    /// The pass or part of the engine at fault, once that is known.
    pub pass: Option<String>,
    /// A word that tells this failure from others of its oracle and pass, and that does not vary
    /// from case to case: the verifier's code, or where a panic was raised.
    pub kind: Option<String>,
    /// The position of the step at which it showed.
    pub step: Option<usize>,
    /// What was expected and what happened, for people.
    pub message: String,
}

impl Failure {
    /// A failure that `oracle` saw.
    #[doc(hidden)]
    pub fn new(oracle: &str, message: impl Into<String>) -> Self {
        Self { oracle: oracle.into(), pass: None, kind: None, step: None, message: message.into() }
    }

    /// The same, laid at the door of `pass`.
    #[must_use]
    #[doc(hidden)]
    pub fn in_pass(self, pass: &str) -> Self {
        Self { pass: Some(pass.into()), ..self }
    }

    /// The same, with its [kind](Self::kind).
    #[must_use]
    #[doc(hidden)]
    pub fn of_kind(self, kind: impl Into<String>) -> Self {
        Self { kind: Some(kind.into()), ..self }
    }

    /// The same, seen at `step`.
    #[must_use]
    #[doc(hidden)]
    pub fn at_step(self, step: usize) -> Self {
        Self { step: Some(step), ..self }
    }

    /// The oracle, pass and kind: what failures with one cause have in common.
    pub fn signature(&self) -> String {
        let parts = [Some(&self.oracle), self.pass.as_ref(), self.kind.as_ref()];
        parts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(":")
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.signature(), self.message.trim_end())
    }
}

impl std::error::Error for Failure {}
