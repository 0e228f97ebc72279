//! `proofload check`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use proofload_campaign::Worker;
use proofload_ir::{ConfigLine, Limits};
use proofload_oracle::{Config, Subject, Verdict};
use serde::Serialize;

use super::flags::{self, LimitFlags};
use super::target::TargetFlags;
use super::{Result, Status, input, output};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  proofload check corpus/semantics corpus/pitfalls
  proofload check findings/outcome-gvn.pir      under its own config too
  proofload check program.pir -O1 --disable dce")]
pub(super) struct Args {
    /// Files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The CPU time after which one file under one config is a hang
    #[arg(long, default_value = "60s", value_parser = flags::timeout)]
    timeout: Duration,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: TargetFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Default, Serialize)]
struct Results {
    passed: usize,
    failed: usize,
    skipped: usize,
    files: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    path: String,
    /// `passed`, `failed` or `skipped`.
    verdict: &'static str,
    signature: Option<String>,
    message: Option<String>,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let lines = self.engine.lines()?;
        let mut harness = self.engine.harness()?;
        (harness.limits, harness.timeout) = (self.limits.over(Limits::default()), self.timeout);
        let (mut worker, mut results, mut status) =
            (harness.worker(), Results::default(), Status::Clean);
        for path in input::files(&self.paths)? {
            let row = match input::load(&path) {
                Ok(subject) => check_file(&mut worker, &path, &subject, &lines)?,
                Err(error) => {
                    status = output::complain(&*error);
                    Row::new(&path, "failed", "it holds no well-formed program".into())
                }
            };
            if let Some(message) = row.message.as_ref().filter(|_| !self.json) {
                say!("{} {}\n{}", row.verdict.to_uppercase(), row.path, output::indent(message));
            }
            results.add(row);
        }
        results.print(self.json);
        Ok(status.max(Status::found_if(results.failed > 0)))
    }
}

/// Stops at the first config that fails. The file's own comes first.
fn check_file(
    worker: &mut Worker,
    path: &Path,
    subject: &Subject,
    flags: &[ConfigLine],
) -> Result<Row> {
    let (mut configs, mut skipped) = (Config::every_level(flags)?, None);
    if !subject.config.is_empty() {
        match flags::recorded_config(path, subject) {
            Some(recorded) => configs.insert(0, recorded.with_lines(flags)?),
            None => skipped = Some("its config names something unknown".into()),
        }
    }
    for config in configs {
        match worker.check(subject, &config)? {
            Verdict::Failed(failure) => {
                worker.restart();
                let message = format!("{failure}\nunder: {}", config.describe());
                let signature = Some(failure.signature());
                return Ok(Row { signature, ..Row::new(path, "failed", message) });
            }
            Verdict::Inconclusive(why) => {
                skipped = Some(why + "; a `--max-…` flag raises each limit")
            }
            Verdict::Skipped(why) => skipped = Some(why),
            _ => {}
        }
    }
    Ok(match skipped {
        Some(why) => Row::new(path, "skipped", why),
        None => Row { message: None, ..Row::new(path, "passed", String::new()) },
    })
}

impl Row {
    fn new(path: &Path, verdict: &'static str, message: String) -> Self {
        Self { path: input::name(path), verdict, signature: None, message: Some(message) }
    }
}

impl Results {
    fn add(&mut self, row: Row) {
        *match row.verdict {
            "passed" => &mut self.passed,
            "failed" => &mut self.failed,
            _ => &mut self.skipped,
        } += 1;
        self.files.push(row);
    }

    fn print(&self, json: bool) {
        let Self { passed, failed, skipped, .. } = self;
        match skipped {
            _ if json => output::json(self),
            0 => say!("{passed} passed, {failed} failed"),
            _ => say!("{passed} passed, {failed} failed, {skipped} skipped"),
        }
    }
}
