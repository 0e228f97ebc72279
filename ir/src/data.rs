//! Plain data, and what a run makes of it. `Display` gives the file's own syntax.

use crate::{Name, Scalar};

/// A data literal. It has a shape and no type: a struct is the tuple of its fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    /// A number or a `bool`.
    Scalar(Scalar),
    /// A tuple or a struct.
    Tuple(Vec<Data>),
    /// A variant by name, with its payload if it has one.
    Variant(Name, Option<Box<Data>>),
}

/// How a run ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Exit {
    /// It returns this.
    Return(Data),
    /// It throws this.
    Throw(Data),
    /// It traps, in this way.
    Trap(Name),
    /// One of the [`Limits`](crate::Limits) stops it.
    Limit,
}

/// All that can be observed of a run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Outcome {
    /// How it ends.
    pub exit: Exit,
    /// What it emits. After [`Exit::Limit`] this is empty, since where a run stops means nothing.
    pub trace: Vec<Data>,
}

/// What a `run` step says must happen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expectation {
    /// How the run must end. [`Exit::Limit`] says that it never does.
    pub exit: Exit,
    /// What it must emit; with none, the trace is not compared.
    pub trace: Option<Vec<Data>>,
}

impl Data {
    /// `()`.
    pub const UNIT: Self = Self::Tuple(Vec::new());
}

impl<T: Into<Scalar>> From<T> for Data {
    fn from(scalar: T) -> Self {
        Self::Scalar(scalar.into())
    }
}

impl Outcome {
    /// The outcome of a run that a limit stopped.
    #[doc(hidden)]
    pub const LIMIT: Self = Self { exit: Exit::Limit, trace: Vec::new() };
}

impl Exit {
    /// Whether the globals go back to their initial values after it.
    pub fn resets_globals(&self) -> bool {
        matches!(self, Self::Trap(_) | Self::Limit)
    }
}

impl Expectation {
    /// Whether `outcome` is what was expected.
    pub fn is_met_by(&self, outcome: &Outcome) -> bool {
        self.exit == outcome.exit && self.trace.as_ref().is_none_or(|trace| *trace == outcome.trace)
    }
}

impl From<Outcome> for Expectation {
    fn from(Outcome { exit, trace }: Outcome) -> Self {
        Self { trace: (exit != Exit::Limit).then_some(trace), exit }
    }
}
