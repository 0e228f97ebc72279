//! Keeping a campaign's record in its folder up to date.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::summary::RECORD_PREFIX;
use crate::{Campaign, Error, Group, Summary, folder};

const RECORD_PERIOD: Duration = Duration::from_secs(5);

pub(crate) struct Recorder<'a> {
    campaign: &'a Campaign,
    path: Option<PathBuf>,
    written: Instant,
    /// How many findings the record had then.
    findings: usize,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(campaign: &'a Campaign) -> Self {
        Self { campaign, path: None, written: Instant::now(), findings: 0 }
    }

    /// If this same campaign was interrupted, has `fresh` start where it stopped, and with what it
    /// had found. The earlier record keeps the counts, so that a report can add the two.
    pub(crate) fn resume(&self, fresh: &mut Summary) -> Result<(), Error> {
        let Campaign { record, out, known, .. } = self.campaign;
        if !record || !out.exists() {
            return Ok(());
        }
        let records = Summary::read_all(out)?.into_iter().map(|(_, record)| record);
        let progress = |it: &Summary| (it.checked_up_to, it.finished, it.findings.len());
        let furthest = records.filter(|it| fresh.continues(it)).max_by_key(progress);
        let Some(earlier) = furthest.filter(|it| !it.finished) else { return Ok(()) };
        (fresh.resumed_at, fresh.checked_up_to) = (earlier.checked_up_to, earlier.checked_up_to);
        let groups = earlier.findings.into_iter().filter(|group| group.original.exists());
        fresh.findings = groups
            .map(|it| Group { count: 0, known: known.contains(&it.signature), ..it })
            .collect();
        Ok(())
    }

    pub(crate) fn write_if_due(&mut self, summary: &Summary) -> Result<(), Error> {
        let is_due =
            self.written.elapsed() >= RECORD_PERIOD || summary.findings.len() > self.findings;
        if is_due { self.write(summary) } else { Ok(()) }
    }

    pub(crate) fn write(&mut self, summary: &Summary) -> Result<(), Error> {
        (self.written, self.findings) = (Instant::now(), summary.findings.len());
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
