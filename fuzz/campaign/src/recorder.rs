//! Keeping a campaign's record in its folder up to date.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::summary::RECORD_PREFIX;
use crate::{Campaign, Error, Summary, folder};

const RECORD_PERIOD: Duration = Duration::from_secs(5);

pub(crate) struct Recorder<'a> {
    campaign: &'a Campaign,
    path: Option<PathBuf>,
    written: Instant,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(campaign: &'a Campaign) -> Self {
        Self { campaign, path: None, written: Instant::now() }
    }

    /// The turn at which this same campaign was last interrupted, or 0.
    pub(crate) fn resumption(&self, fresh: &Summary) -> Result<u64, Error> {
        if !self.campaign.record || !self.campaign.out.exists() {
            return Ok(0);
        }
        let records = Summary::read_all(&self.campaign.out)?.into_iter().map(|(_, record)| record);
        let furthest =
            records.filter(|r| fresh.continues(r)).max_by_key(|r| (r.checked_up_to, r.finished));
        Ok(furthest.filter(|record| !record.finished).map_or(0, |record| record.checked_up_to))
    }

    pub(crate) fn write_if_due(&mut self, summary: &Summary) -> Result<(), Error> {
        if self.written.elapsed() < RECORD_PERIOD { Ok(()) } else { self.write(summary) }
    }

    pub(crate) fn write(&mut self, summary: &Summary) -> Result<(), Error> {
        self.written = Instant::now();
        if let Some(path) = &self.path {
            folder::replace(path, &summary.to_json())?;
        } else if self.campaign.record || !summary.findings.is_empty() {
            let stem = format!("{RECORD_PREFIX}{}", summary.seed);
            self.path =
                Some(folder::save_new(&self.campaign.out, &stem, "json", |_| summary.to_json())?);
        }
        Ok(())
    }
}
