//! Proofload's optimizer.
//!
//! [`Optimizer`] is the one driver. It takes each function through a schedule of rows from the
//! [table of passes](PASSES), and tells an [`Observer`] of every step. A pass asks its [`Context`]
//! before each rewrite; [`Gate`] says what the answer is.

mod analysis;
pub mod cache;
mod callees;
mod context;
mod edit;
mod effects;
mod fold;
mod gate;
mod infer;
mod instances;
#[cfg(test)]
mod laws;
mod observer;
mod optimizer;
mod options;
mod passes;
pub mod rules;
mod schedule;
mod summary;
mod tables;

pub use context::Context;
pub use gate::{Gate, Overrides, Rewrite, RewritePattern, Site};
pub use observer::{Observer, PassEvent, Stopped};
pub use optimizer::Optimizer;
pub use options::{CacheMode, Level, Options};
pub use passes::{PASSES, Pass};
