//! `proofload faults`.

use std::time::Duration;

use proofload_campaign::{Campaign, Harness};
use proofload_faults::Fault;
use proofload_oracle::{config_line, pick};
use serde::Serialize;

use super::{Result, Status, flags, interrupt, output};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  proofload faults
  proofload faults --hunt
  proofload faults --hunt hoist-before-def --seed 1")]
pub(super) struct Args {
    /// Only these faults
    #[arg(value_name = "FAULT")]
    names: Vec<String>,
    /// Plant each fault in turn, and fuzz until it is found
    #[arg(long)]
    hunt: bool,
    /// The seed of the hunt; without it, one is drawn
    #[arg(long, value_name = "N", requires = "hunt")]
    seed: Option<u64>,
    /// Give a fault up after this long
    #[arg(long, default_value = "60s", value_parser = flags::duration)]
    time: Duration,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Results {
    seed: Option<u64>,
    faults: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: &'static str,
    component: &'static str,
    description: &'static str,
    #[serde(flatten)]
    hunt: Option<Hunt>,
}

#[derive(Serialize)]
struct Hunt {
    found: bool,
    /// Up to and including the first that failed.
    cases: u64,
    /// CPU time.
    seconds: f64,
    signature: Option<String>,
    reduced_instructions: Option<usize>,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let seed = self.hunt.then(|| self.seed.unwrap_or_else(flags::fresh_seed));
        if let Some(seed) = seed {
            note!("hunting with --seed {seed}");
            interrupt::listen();
        }
        let mut rows = Vec::new();
        for fault in self.faults()? {
            let hunt = seed.map(|seed| self.hunt(fault, seed)).transpose()?;
            if interrupt::poll().is_break() {
                return Err("the hunt was interrupted".into());
            }
            let (name, component) = (fault.name(), fault.component());
            let row = Row { name, component, description: fault.description(), hunt };
            if !self.json {
                row.print();
            }
            rows.push(row);
        }
        let missed = rows.iter().any(|row| row.hunt.as_ref().is_some_and(|hunt| !hunt.found));
        if self.json {
            output::json(&Results { seed, faults: rows });
        }
        Ok(Status::found_if(missed))
    }

    fn faults(&self) -> Result<Vec<Fault>> {
        let all = || Fault::ALL.iter().copied();
        if self.names.is_empty() {
            return Ok(all().collect());
        }
        let named = |name: &String| pick("fault", name, all().map(|fault| (fault.name(), fault)));
        Ok(self.names.iter().map(named).collect::<std::result::Result<_, _>>()?)
    }

    fn hunt(&self, fault: Fault, seed: u64) -> Result<Hunt> {
        let folder = tempfile::tempdir()?;
        let mut campaign = Campaign::new(seed);
        campaign.recipe.pin(config_line("plant", [fault]));
        (campaign.time, campaign.stop_at_first) = (Some(self.time), true);
        campaign.out = folder.path().into();
        let summary = campaign.run_with_progress(&Harness::new(), &mut |_| interrupt::poll())?;
        Ok(Hunt {
            found: !summary.findings.is_empty(),
            cases: summary.tally.totals.cases,
            seconds: summary.cpu_seconds,
            signature: summary.findings.first().map(|group| group.signature.clone()),
            reduced_instructions: None,
        })
    }
}

impl Row {
    fn print(&self) {
        let Self { name, component, description, hunt } = self;
        let Some(Hunt { cases, seconds, signature, .. }) = hunt else {
            return say!("{name:36} {component:18} {description}");
        };
        let result = signature.as_deref().unwrap_or("NOT FOUND");
        say!("{name:36} {cases:>7} cases {seconds:>6.2} s  {result}");
    }
}
