//! What a campaign did. As JSON it is both the output of `fuzz --json` and the campaign's record in
//! its folder.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use proofload_oracle::{Recipe, Stages, Tally};
use serde::{Deserialize, Serialize};

use crate::{Error, Shard};

/// The version of the record's format.
const FORMAT: u32 = 1;

/// What the name of a record begins with.
pub(crate) const RECORD_PREFIX: &str = "campaign-";

/// The state of a campaign, running or ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Summary {
    /// The version of this format.
    pub format: u32,
    /// The release that made it. A seed means the same cases only within one.
    pub version: String,
    /// The seed of its cases.
    pub seed: u64,
    /// Which of the seed's cases were its own.
    pub shard: Shard,
    /// What it asked of the generator and the engine.
    pub recipe: Recipe,
    /// Whether it came to its end, rather than being interrupted.
    pub finished: bool,
    /// How many of the shard's cases an earlier run had checked when it was interrupted.
    pub resumed_at: u64,
    /// How many of the shard's cases, from the first on, are known to have been checked.
    pub checked_up_to: u64,
    /// How long it ran, on the clock.
    pub seconds: f64,
    /// The CPU time that its workers spent on cases.
    pub cpu_seconds: f64,
    /// What most of that went on. The rest is setting engines up, counting and messages.
    pub stages: Stages,
    /// The most memory that a worker held between batches of cases.
    pub worker_bytes: u64,
    /// What it covered.
    #[serde(flatten)]
    pub tally: Tally,
    /// Its failures, grouped by signature.
    pub findings: Vec<Group>,
    /// Seconds, cases and groups so far, at growing intervals.
    #[doc(hidden)]
    pub timeline: Vec<(f64, u64, usize)>,
}

/// The failures that share a signature.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Group {
    /// What they have in common.
    pub signature: String,
    /// The oracle that saw them.
    pub oracle: String,
    /// The pass or component at fault, if that is known.
    pub pass: Option<String>,
    /// What went wrong in the first.
    pub message: String,
    /// How many cases failed so, not counting those before an interruption.
    pub count: u64,
    /// The number of the case that was saved.
    pub first_case: u64,
    /// That case, as it was generated.
    pub original: PathBuf,
    /// That case, reduced.
    pub reduced: Option<PathBuf>,
    /// The same in the language of the compiler at fault, if that is not Proofload.
    pub dossier: Option<PathBuf>,
    /// Whether the campaign was told of it beforehand.
    pub known: bool,
}

impl Group {
    /// A record's files are looked for beside it, so a folder may be moved or copied.
    fn move_to(&mut self, folder: &Path) {
        for path in
            [&mut self.original].into_iter().chain(&mut self.reduced).chain(&mut self.dossier)
        {
            *path = folder.join(path.file_name().unwrap_or_default());
        }
    }
}

impl Summary {
    pub(crate) fn new(seed: u64, shard: Shard, recipe: Recipe) -> Self {
        let version = env!("CARGO_PKG_VERSION").into();
        Self { format: FORMAT, version, seed, shard, recipe, ..Self::default() }
    }

    /// The groups that the campaign was not told of.
    pub fn new_findings(&self) -> impl Iterator<Item = &Group> {
        self.findings.iter().filter(|group| !group.known)
    }

    /// The record as a file holds it.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }

    /// The records in a campaign folder, each with its path, in order.
    ///
    /// # Errors
    ///
    /// If the folder or a record cannot be read, or a record is in a newer format.
    #[doc(hidden)]
    pub fn read_all(folder: &Path) -> Result<Vec<(PathBuf, Self)>, Error> {
        let mut records = Vec::new();
        for entry in fs::read_dir(folder).map_err(Error::at(folder))? {
            let entry = entry.map_err(Error::at(folder))?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with(RECORD_PREFIX) && name.ends_with(".json") {
                let path = entry.path();
                let mut record = Self::read(&path).map_err(Error::at(&path))?;
                record.findings.iter_mut().for_each(|group| group.move_to(folder));
                records.push((path, record));
            }
        }
        records.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(records)
    }

    fn read(path: &Path) -> io::Result<Self> {
        let json: serde_json::Value = serde_json::from_slice(&fs::read(path)?)?;
        match json["format"].as_u64() {
            Some(format) if format <= FORMAT.into() => Ok(serde_json::from_value(json)?),
            Some(format) => Err(io::Error::other(format!(
                "it is in format {format}, and this release reads up to {FORMAT}"
            ))),
            None => Err(io::Error::other("it is not the record of a campaign")),
        }
    }

    /// Whether `earlier` was this same campaign, interrupted.
    pub(crate) fn continues(&self, earlier: &Self) -> bool {
        (&self.version, self.seed, self.shard, &self.recipe)
            == (&earlier.version, earlier.seed, earlier.shard, &earlier.recipe)
    }

    /// Adds a point to the timeline, if the last is far enough back.
    pub(crate) fn mark_time(&mut self) {
        let last = self.timeline.last().map_or(0.0, |point| point.0);
        if self.finished || self.seconds >= last + (last / 50.0).max(0.5) {
            self.timeline.push((self.seconds, self.tally.totals.cases, self.findings.len()));
        }
    }
}
