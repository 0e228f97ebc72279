//! The page of `report`: findings, progress and coverage.

use proofload_generate::Feature;
use proofload_opt::PASSES;

use crate::chart::chart;
use crate::html::{Text, page, table};
use crate::listing::{commentary, listing};
use crate::{Merged, MergedGroup};

/// How much of a program that was not reduced is shown.
const SHOWN_LINES: usize = 400;

impl Merged {
    /// The page.
    pub fn to_html(&self) -> String {
        let totals = self.tally.totals;
        let body = format!(
            "<p>{} cases of {} instructions in all, in {:.0} CPU seconds. {} of the instructions \
             ran; {} of the runs trapped, and {} were inconclusive.</p>\n\
             <h2>Findings</h2>\n{}<h2>Campaigns</h2>\n{}{}\
             <h2>Coverage</h2>\n<div class=\"wrap\">{}{}</div>",
            totals.cases,
            totals.instructions,
            self.cpu_seconds,
            percent(totals.executed, totals.instructions),
            percent(totals.trapping_runs, totals.runs),
            percent(totals.inconclusive_runs, totals.runs),
            self.findings_html(),
            self.charts(),
            self.campaigns_table(),
            self.features_table(),
            self.passes_table(),
        );
        page("Proofload report", &body)
    }

    fn findings_html(&self) -> String {
        if self.findings.is_empty() {
            return "<p>None.</p>\n".into();
        }
        self.findings.iter().map(MergedGroup::to_html).collect()
    }

    fn charts(&self) -> String {
        let series = |count: fn(&(f64, u64, usize)) -> f64| -> Vec<Vec<_>> {
            let timelines = self.records.iter().map(|(_, summary)| &summary.timeline);
            timelines.map(|points| points.iter().map(|p| (p.0, count(p))).collect()).collect()
        };
        let cases = chart("Cases", &series(|point| point.1 as f64));
        let findings = chart("Distinct findings", &series(|point| point.2 as f64));
        format!("<div class=\"wrap\">{cases}{findings}</div>\n")
    }

    fn campaigns_table(&self) -> String {
        let rows = self.records.iter().map(|(path, summary)| {
            [
                Text(path.display()).to_string(),
                Text(&summary.version).to_string(),
                summary.seed.to_string(),
                summary.tally.totals.cases.to_string(),
                format!("{:.0}", summary.seconds),
                summary.findings.len().to_string(),
                if summary.finished { "finished" } else { "interrupted" }.into(),
            ]
        });
        table(["Record", "Version", "Seed", "Cases", "Seconds", "Findings", "State"], rows)
    }

    fn features_table(&self) -> String {
        let cases = self.tally.totals.cases;
        let share = |count: Option<&u64>| match count {
            None | Some(0) => "<span class=\"alarm\">never</span>".into(),
            Some(&n) => {
                format!("<meter value=\"{n}\" max=\"{cases}\"></meter> {}", percent(n, cases))
            }
        };
        let rows = Feature::ALL.iter().map(|feature| feature.name()).map(|name| {
            let (made, run) =
                (self.tally.features_made.get(name), self.tally.features_run.get(name));
            [name.into(), share(made), share(run)]
        });
        table(["Feature", "Made in", "Ran in"], rows)
    }

    fn passes_table(&self) -> String {
        let rows = PASSES.iter().map(|pass| {
            let fired = self.tally.rewrites.get(pass.name()).cloned().unwrap_or_default();
            let idle = pass.rewrites().iter().filter(|&&kind| !fired.contains_key(kind));
            let idle: Vec<_> = idle.copied().collect();
            let counts = fired.iter().map(|(kind, n)| [Text(kind).to_string(), n.to_string()]);
            [
                format!(
                    "<details><summary>{}</summary>{}</details>",
                    pass.name(),
                    table(["Rewrite", "Count"], counts)
                ),
                fired.values().sum::<u64>().to_string(),
                format!("<span class=\"alarm\">{}</span>", idle.join("<br>")),
            ]
        });
        table(["Pass", "Rewrites", "Never fired"], rows)
    }
}

impl MergedGroup {
    fn to_html(&self) -> String {
        let group = &self.group;
        let contents = match &self.text {
            Some(text) => finding(text),
            None => commentary(&group.message) + "<p class=\"alarm\">Its file cannot be read.</p>",
        };
        format!(
            "<details open><summary>{} <span class=\"note\">{} × {}</span></summary>\n\
             <div class=\"panel\">{contents}</div></details>\n",
            Text(&group.signature),
            group.count,
            Text(group.reduced.as_ref().unwrap_or(&group.original).display()),
        )
    }
}

/// A finding's opening comment, beside its program.
fn finding(text: &str) -> String {
    let comment: Vec<_> = text.lines().map_while(|line| line.strip_prefix("//")).collect();
    let mut program: Vec<_> = text.lines().skip(comment.len()).take(SHOWN_LINES + 1).collect();
    if let Some(last) = program.get_mut(SHOWN_LINES) {
        *last = "…";
    }
    let comment: Vec<_> =
        comment.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    let (program, comment) = (listing(program.join("\n").trim()), commentary(&comment.join("\n")));
    format!("<div class=\"wrap\">{program}{comment}</div>")
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}
