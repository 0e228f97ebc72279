//! A program that is fit to be checked.

use std::ops::Deref;

use proofload_ir::{Diagnostic, Form, Program};
use proofload_verifier::{Verified, verify, verify_any};

/// A well-formed program, in source or lowered form.
#[derive(Clone, Debug)]
pub struct Subject(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Source(Verified),
    Lowered(Program),
}

impl Subject {
    /// Verifies `program`, by the rules of its own form.
    ///
    /// # Errors
    ///
    /// If it is not well formed.
    pub fn new(program: Program) -> Result<Self, Vec<Diagnostic>> {
        match program.form {
            Form::Source => verify(program).map(Self::from),
            Form::Lowered => verify_any(&program).map(|()| Self(Kind::Lowered(program))),
        }
    }

    /// The program, if it is in source form, which is safe to run anywhere.
    pub fn source(&self) -> Option<&Verified> {
        match &self.0 {
            Kind::Source(verified) => Some(verified),
            Kind::Lowered(_) => None,
        }
    }
}

impl From<Verified> for Subject {
    fn from(verified: Verified) -> Self {
        Self(Kind::Source(verified))
    }
}

impl Deref for Subject {
    type Target = Program;

    fn deref(&self) -> &Program {
        match &self.0 {
            Kind::Source(verified) => verified,
            Kind::Lowered(program) => program,
        }
    }
}
