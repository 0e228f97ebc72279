//! Measurements, and the file that keeps them.

use serde::{Deserialize, Serialize};

/// The version of the file's format.
const FORMAT: u64 = 1;

/// The measurements of some benchmarks under one config.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Baseline {
    format: u64,
    /// The release that measured them.
    pub version: String,
    /// The config, for people.
    pub config: String,
    /// The measurements.
    pub benchmarks: Vec<Measurement>,
}

/// What one benchmark costs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Measurement {
    /// The file's name, without its folder and extension.
    pub name: String,
    /// How the timed run ends.
    pub outcome: String,
    /// CPU time in the optimizer and Cranelift.
    pub compile_seconds: Samples,
    /// CPU time in the timed run.
    pub run_seconds: Samples,
    /// The size of the machine code.
    pub code_bytes: u64,
    /// Heap allocations in the timed run.
    pub allocations: u64,
    /// Coroutine and generator frames in the timed run.
    pub frames: u64,
    /// Calls in the timed run.
    pub calls: u64,
}

/// Repeated measurements of one thing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Samples(pub(crate) Vec<f64>);

impl Samples {
    /// The least, since noise only ever adds time.
    pub fn best(&self) -> f64 {
        self.0.iter().copied().reduce(f64::min).unwrap_or(0.0)
    }

    pub(crate) fn worst(&self) -> f64 {
        self.0.iter().copied().fold(0.0, f64::max)
    }
}

impl Baseline {
    /// A baseline of nothing yet.
    pub fn new(config: String) -> Self {
        let version = env!("CARGO_PKG_VERSION").into();
        Self { format: FORMAT, version, config, benchmarks: Vec::new() }
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }

    /// Reads what [`Self::to_json`] wrote, in this release or an earlier one.
    ///
    /// # Errors
    ///
    /// If it is something else, or in a newer format.
    pub fn from_json(text: &str) -> Result<Self, String> {
        let not_one = |error| format!("it is not a baseline that `bench --save` wrote: {error}");
        let json: serde_json::Value = serde_json::from_str(text).map_err(not_one)?;
        match json["format"].as_u64() {
            Some(format) if format > FORMAT => {
                Err(format!("it is in format {format}, and this release reads up to {FORMAT}"))
            }
            _ => serde_json::from_value(json).map_err(not_one),
        }
    }
}
