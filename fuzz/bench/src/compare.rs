//! Regressions and improvements between two baselines.

use serde::Serialize;

use crate::{Baseline, Measurement, Samples};

/// Times that differ by less than this share are noise, however steady their samples are.
const LEAST_TIME_CHANGE: f64 = 0.05;

/// How one figure of one benchmark has changed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The benchmark.
    pub name: String,
    /// The figure.
    pub metric: Metric,
    /// What it was.
    pub old: f64,
    /// What it is.
    pub new: f64,
    /// What to make of that.
    pub trend: Trend,
}

/// A figure that is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is a field of `Measurement`")]
pub enum Metric {
    RunSeconds,
    CompileSeconds,
    CodeBytes,
    Allocations,
}

/// Which way a figure has gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trend {
    /// It has grown.
    Regression,
    /// It has shrunk.
    Improvement,
    /// It is the same, or a time whose old and new samples overlap or nearly do.
    Noise,
}

/// Each figure of each benchmark that both have: by metric, with the worst regression first.
pub fn compare(old: &Baseline, new: &Baseline) -> Vec<Change> {
    let partner = |new: &Measurement| old.benchmarks.iter().find(|old| old.name == new.name);
    let pairs = new.benchmarks.iter().filter_map(|new| Some((partner(new)?, new)));
    let mut changes: Vec<_> = pairs.flat_map(|(old, new)| changes(old, new)).collect();
    changes.sort_by(|a, b| a.metric.cmp(&b.metric).then(b.ratio().total_cmp(&a.ratio())));
    changes
}

fn changes(old: &Measurement, new: &Measurement) -> [Change; 4] {
    let change = |metric, old: f64, new_figure: f64, noise: bool| {
        let trend = match new_figure > old {
            _ if noise => Trend::Noise,
            true => Trend::Regression,
            false => Trend::Improvement,
        };
        Change { name: new.name.clone(), metric, old, new: new_figure, trend }
    };
    let time = |metric, old: &Samples, new: &Samples| {
        let below = |low: &Samples, high: &Samples| {
            low.worst().max(low.best() * (1.0 + LEAST_TIME_CHANGE)) < high.best()
        };
        change(metric, old.best(), new.best(), !below(old, new) && !below(new, old))
    };
    let count = |metric, old: u64, new: u64| change(metric, old as f64, new as f64, old == new);
    [
        time(Metric::RunSeconds, &old.run_seconds, &new.run_seconds),
        time(Metric::CompileSeconds, &old.compile_seconds, &new.compile_seconds),
        count(Metric::CodeBytes, old.code_bytes, new.code_bytes),
        count(Metric::Allocations, old.allocations, new.allocations),
    ]
}

impl Change {
    /// New over old.
    pub fn ratio(&self) -> f64 {
        if self.new == self.old { 1.0 } else { self.new / self.old }
    }
}

/// The geometric mean, which for nothing is 1.
pub fn geometric_mean(figures: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = figures.len().max(1) as f64;
    (figures.map(f64::ln).sum::<f64>() / count).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trend(old: &[f64], new: &[f64]) -> Trend {
        let timed = |samples: &[f64]| Measurement {
            run_seconds: Samples(samples.into()),
            ..Measurement::default()
        };
        changes(&timed(old), &timed(new))[0].trend
    }

    #[test]
    fn a_time_changes_only_if_the_samples_lie_apart() {
        assert_eq!(trend(&[1.0, 1.1], &[1.2, 1.3]), Trend::Regression);
        assert_eq!(trend(&[1.2, 1.3], &[1.0, 1.1]), Trend::Improvement);
        assert_eq!(trend(&[1.0, 1.3], &[1.2, 1.4]), Trend::Noise);
        assert_eq!(trend(&[1.0], &[1.02]), Trend::Noise);
    }
}
