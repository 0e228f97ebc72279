//! Measures the compile time, run time and code size of Proofload's engine.
//!
//! A [`Benchmark`] is a program with one timed run. Measuring some gives a [`Baseline`], which can
//! be saved, and [compared](compare) with another.

mod baseline;
mod benchmark;
mod compare;

pub use baseline::{Baseline, Measurement, Samples};
pub use benchmark::{Benchmark, Error};
pub use compare::{Change, Metric, Trend, compare, geometric_mean};
