//! `proofload report`.

use std::path::PathBuf;

use proofload_report::Merged;

use super::output::thousands;
use super::{Result, Status, input, output, summary};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  proofload report shard-*/ --html nightly.html")]
pub(super) struct Args {
    /// Folders that `fuzz --out` wrote
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where to write the page; - prints it alone [default: report.html in the first folder]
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
        output::page(&page, &merged.to_html())?;
        if input::is_standard(&page) {
            return Ok(Status::Clean);
        }
        if self.json {
            output::json(&merged);
        } else {
            summary::coverage(&merged.tally);
            let campaigns = if merged.campaigns == 1 { "campaign" } else { "campaigns" };
            let cases = thousands(merged.tally.totals.cases);
            say!("{cases} cases in {} {campaigns}", merged.campaigns);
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
