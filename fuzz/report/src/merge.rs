//! Several campaigns as one.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use proofload_campaign::{Error, Group, Summary, loose_findings};
use proofload_oracle::Tally;
use serde::Serialize;

/// The campaigns in some folders, added up, with groups that share a signature made one.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Merged {
    /// How many campaigns there are.
    pub campaigns: usize,
    /// The CPU time that their workers spent on cases.
    pub cpu_seconds: f64,
    /// What they covered.
    #[serde(flatten)]
    pub tally: Tally,
    /// Their findings, the most frequent first.
    pub findings: Vec<MergedGroup>,
    #[serde(skip)]
    pub(crate) records: Vec<(PathBuf, Summary)>,
}

/// The failures with one signature, in any of the campaigns.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MergedGroup {
    /// The group with the shortest program, with the count of them all.
    #[serde(flatten)]
    pub group: Group,
    /// The seed that its first case belongs to.
    pub seed: u64,
    /// The text of the shortest program, if its file can be read.
    #[serde(skip)]
    pub(crate) text: Option<String>,
}

impl Merged {
    /// Reads and merges the campaigns in `folders`. A folder that is named twice counts once.
    ///
    /// # Errors
    ///
    /// If a folder cannot be read, or holds no campaign.
    pub fn read(folders: &[PathBuf]) -> Result<Self, Error> {
        let mut distinct = BTreeMap::new();
        for folder in folders {
            distinct.insert(fs::canonicalize(folder).map_err(Error::at(folder))?, folder);
        }
        let (mut merged, mut groups) = (Self::default(), BTreeMap::new());
        let mut loose = Vec::new();
        for folder in distinct.into_values() {
            let records = Summary::read_all(folder)?;
            let findings = loose_findings(folder)?;
            if records.is_empty() && findings.is_empty() {
                let why = "it holds no campaign; `fuzz --out DIR` records one";
                return Err(Error::at(folder)(std::io::Error::other(why)));
            }
            for (_, summary) in &records {
                merged.tally += &summary.tally;
                merged.cpu_seconds += summary.cpu_seconds;
                for group in &summary.findings {
                    MergedGroup::new(group.clone(), summary.seed).join(&mut groups);
                }
            }
            merged.records.extend(records);
            loose.extend(findings);
        }
        // A campaign that is killed while it reduces has saved a finding that its record lacks.
        loose.retain(|(group, _)| !groups.contains_key(&group.signature));
        loose.sort_by_cached_key(|(group, _)| group.original.metadata().map(|it| it.len()).ok());
        for (group, seed) in loose {
            groups.entry(group.signature.clone()).or_insert_with(|| MergedGroup::new(group, seed));
        }
        merged.campaigns = merged.records.len();
        merged.findings = groups.into_values().collect();
        merged.findings.sort_by_key(|merged| std::cmp::Reverse(merged.group.count));
        Ok(merged)
    }
}

impl MergedGroup {
    fn new(group: Group, seed: u64) -> Self {
        let text = fs::read_to_string(group.reduced.as_ref().unwrap_or(&group.original)).ok();
        Self { group, seed, text }
    }

    fn join(mut self, groups: &mut BTreeMap<String, Self>) {
        let length = |it: &Self| it.text.as_ref().map_or(usize::MAX, String::len);
        if let Some(other) = groups.remove(&self.group.signature) {
            let (count, known) =
                (self.group.count + other.group.count, self.group.known && other.group.known);
            self = std::cmp::min_by_key(other, self, length);
            (self.group.count, self.group.known) = (count, known);
        }
        groups.insert(self.group.signature.clone(), self);
    }
}
