//! A campaign's summary, as text.

use proofload_campaign::{Finding, Group, Summary};
use proofload_generate::Feature;
use proofload_opt::PASSES;
use proofload_oracle::{Outside, SAMPLED, Tally, Totals};

use super::output::{indent, percent, thousands};

const WIDTH: usize = 100;
const MOST_NAMED: usize = 24;

/// What was covered, then the findings, so that those stay on the screen.
pub(super) fn print(summary: &Summary, outside: Option<&Outside>) {
    coverage(&summary.tally);
    say!(
        "{} cases of seed {} in {:.1} s{}; a worker held at most {} MB",
        thousands(summary.tally.totals.cases),
        summary.seed,
        summary.seconds,
        if summary.finished { "" } else { ", interrupted" },
        summary.worker_bytes / 1_000_000,
    );
    totals(summary.tally.totals, summary.cpu_seconds);
    stages(summary);
    findings(&summary.findings, outside);
}

fn stages(summary: &Summary) {
    let share = |(name, seconds): (&str, f64)| {
        format!("{name} {:.0}", 100.0 * seconds / summary.cpu_seconds.max(1e-3))
    };
    let rest = summary.cpu_seconds - summary.stages.named().map(|stage| stage.1).sum::<f64>();
    let others = if summary.stages.cranelift > 0.0 { "workers" } else { "compiler and workers" };
    section("time by stage, %", summary.stages.named().chain([(others, rest.max(0.0))]).map(share));
}

pub(super) fn findings(groups: &[Group], outside: Option<&Outside>) {
    groups.iter().for_each(|group| finding(group, outside));
    match (groups.len(), groups.iter().filter(|group| group.known).count()) {
        (0, _) => say!("\nno findings"),
        (1, 0) => say!("\n1 finding"),
        (all, 0) => say!("\n{all} findings"),
        (all, known) => say!("\n{} new findings, {known} known", all - known),
    }
}

pub(super) fn totals(totals: Totals, cpu_seconds: f64) {
    let rate = |count: u64| match count as f64 / cpu_seconds.max(1e-3) {
        rate @ ..10.0 => format!("{rate:.1}"),
        rate => thousands(rate as u64),
    };
    say!(
        "{} instructions, {} executed; {} runs, {} trapping, {} inconclusive",
        thousands(totals.instructions),
        percent(totals.executed, totals.instructions),
        thousands(totals.runs),
        percent(totals.trapping_runs, totals.runs),
        percent(totals.inconclusive_runs, totals.runs),
    );
    say!(
        "{} cases and {} instructions a CPU second",
        rate(totals.cases),
        rate(totals.instructions)
    );
}

pub(super) fn coverage(tally: &Tally) {
    let share = |count: Option<&u64>| count.unwrap_or(&0) * 100 / tally.totals.cases.max(1);
    let features = Feature::ALL.iter().map(|feature| feature.name());
    let feature = |name: &str| {
        let (made, run) = (tally.features_made.get(name), tally.features_run.get(name));
        format!("{name} {}/{}", share(made), share(run))
    };
    section("features, % of cases made/run", features.clone().map(feature));
    let never_ran = |name: &&str| tally.features_run.get(*name).is_none_or(|&count| count == 0);
    section("never ran", first_few(features.filter(never_ran).map(String::from)));
    if tally.rewrites.is_empty() && tally.oracles.is_empty() {
        // Only an outside compiler has run.
        return say!("");
    }

    let pass = |name: &str| {
        let count = tally.rewrites.get(name).map_or(0, |kinds| kinds.values().sum());
        format!("{name} {}", thousands(count))
    };
    section("rewrites by pass (--json has each rule)", PASSES.iter().map(|it| pass(it.name())));
    section("never fired", first_few(tally.never_fired()));

    let oracle = |name: &str| format!("{name} {}", share(tally.oracles.get(name)));
    section("sampled oracles, % of cases", SAMPLED.iter().map(|it| oracle(it.name)));
    say!("");
}

/// A short campaign misses most things, and naming them all would bury its findings.
fn first_few(names: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let mut names: Vec<_> = names.collect();
    let rest = names.split_off(names.len().min(MOST_NAMED));
    names.into_iter().chain((!rest.is_empty()).then(|| format!("and {} more", rest.len())))
}

/// A heading and its items, filled into lines. With no items there is nothing.
fn section(heading: &str, items: impl Iterator<Item = String>) {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() + 2 < WIDTH => *line += &format!(", {item}"),
            _ => lines.push(format!("  {item}")),
        }
    }
    if !lines.is_empty() {
        say!("{heading}:\n{}", lines.join(",\n"));
    }
}

fn finding(group: &Group, outside: Option<&Outside>) {
    let known = if group.known { " (known)" } else { "" };
    let cases = match group.count {
        0 => "found before the interruption".into(),
        1 => "1 case".into(),
        count => format!("{count} cases"),
    };
    say!("\n{}{known}: {cases}, first case {}", group.signature, group.first_case);
    say!("{}", indent(&group.message));
    let path = group.reduced.as_ref().unwrap_or(&group.original);
    group.dossier.iter().for_each(|dossier| say!("  to report: {}", dossier.display()));
    say!("  replay: {}", Finding::replay_command(path, outside));
}
