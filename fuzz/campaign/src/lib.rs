//! Proofload's fuzzing campaigns: workers, findings and their folders.
//!
//! Code under test runs in a [`Worker`], a persistent child process that a [`Harness`] starts, so
//! a crash or a hang is a failure like any other. A [`Campaign`] deals cases out to workers, and
//! saves the first failure of each kind as a `.pir` file that replays it. A [`Reducer`] shrinks
//! that to a few lines, and says who is to blame.

mod campaign;
mod diagnosis;
mod drivers;
mod error;
mod finding;
mod folder;
mod harness;
mod protocol;
mod recorder;
mod reduction;
mod serve;
mod shard;
mod summary;
mod triage;
mod watchdog;
mod worker;

pub use campaign::{Campaign, Progress};
pub use drivers::{Input, Property, Violation, conclude};
pub use error::Error;
pub use finding::Finding;
pub use folder::{Saved, known_signatures, loose_findings, pir_files};
pub use harness::Harness;
pub use reduction::{Keep, Reduced, Reducer, TestCommand};
pub use shard::Shard;
pub use summary::{Group, Summary};
pub use worker::{Worker, cpu_time};
