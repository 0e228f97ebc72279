//! Translates a program to Julia or C++, so that the interpreter can judge their compilers.
//!
//! An exported program stands alone and has no undefined behaviour. It prints each `run` step with
//! its outcome, and exits with 1 if an expectation fails. Nothing here comes from the optimizer:
//! coroutines are split, and worlds told apart, by code of this crate's own.
//!
//! ```
//! use proofload_export::{Case, Language, export};
//!
//! let text = "func @one() -> i64 {\nentry:\n  return 1\n}\nrun @one() => 1";
//! let program = proofload_verifier::verify(text.parse()?).expect("it is well formed");
//! assert!(export(Language::Julia, &Case::new(&program))?.contains("function fn0_one()"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[macro_use]
mod code;
mod cpp;
mod graph;
mod helpers;
mod julia;
mod literals;
mod names;
mod operators;
mod steps;
mod style;
mod typing;
mod uses;

use std::collections::BTreeSet;

use proofload_ir::Name;
use proofload_verifier::Verified;

pub use cpp::cpp_batch;
pub use julia::{julia_module, julia_prelude};

/// `case` as a program that stands alone, with only the helpers that it uses.
///
/// # Errors
///
/// If the language cannot express it.
pub fn export(language: Language, case: &Case<'_>) -> Result<String, Refusal> {
    match language {
        Language::Julia => Ok(julia::program(case)),
        Language::Cpp => cpp::program(case),
    }
}

/// A language that programs can be exported to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// Julia 1.6 or later.
    Julia,
    /// C++20, with the built-in functions that GCC and Clang share.
    Cpp,
}

impl Language {
    /// What the names of its files end in, after the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Julia => "jl",
            Self::Cpp => "cpp",
        }
    }
}

/// A program, and how to export it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case<'a> {
    /// The program.
    pub program: &'a Verified,
    /// Chooses among the ways to say a thing. Seed 0 takes the plainest of each.
    pub seed: u64,
    /// The positions of the steps that hit a limit. Other compilers have no such limits, and may
    /// delete an endless loop, so these runs and those that expect `limit` only reset the globals.
    pub limited: BTreeSet<usize>,
}

impl<'a> Case<'a> {
    /// `program` in the plainest style, with no run known to hit a limit.
    pub fn new(program: &'a Verified) -> Self {
        Self { program, seed: 0, limited: BTreeSet::new() }
    }
}

/// Why a program cannot be exported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// This function needs ever larger instances of itself, and templates must be finite in number.
    #[error("C++ cannot express polymorphic recursion: `@{0}` reaches itself at a larger type")]
    PolymorphicRecursion(Name),
}
