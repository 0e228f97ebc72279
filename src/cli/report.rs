//! `proofload report`.

use std::fs;
use std::path::PathBuf;

use proofload_campaign::Error;
use proofload_report::Merged;

use super::output::thousands;
use super::{Result, Status, output, summary};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  proofload report shard-*/ --html nightly.html")]
pub(super) struct Args {
    /// Folders that `fuzz --out` wrote
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where to write the page [default: report.html in the first folder]
    #[arg(long, short = 'o', visible_alias = "out", value_name = "OUT")]
    html: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let merged = Merged::read(&self.folders)?;
        let page = self.html.unwrap_or_else(|| self.folders[0].join("report.html"));
        fs::write(&page, merged.to_html()).map_err(Error::at(&page))?;
        if self.json {
            output::json(&merged);
        } else {
            summary::coverage(&merged.tally);
            say!(
                "{} cases in {} campaigns",
                thousands(merged.tally.totals.cases),
                merged.campaigns
            );
            summary::totals(merged.tally.totals, merged.cpu_seconds);
            summary::findings(
                &Vec::from_iter(merged.findings.iter().map(|it| it.group.clone())),
                None,
            );
        }
        note!("wrote {}", page.display());
        Ok(Status::Clean)
    }
}
