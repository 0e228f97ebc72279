//! Terms, and deciding claims about them with as little of the solver as possible.

mod arithmetic;
mod cases;
mod decide;
mod decisions;
mod excerpt;
mod model;
mod samples;
mod smtlib;
mod sweep;
mod terms;

pub(super) use decide::{Claim, Decider, Decision};
pub(super) use model::Model;
pub(super) use terms::{Meaning, Operator, Sort, Symbol, Term, Terms};
