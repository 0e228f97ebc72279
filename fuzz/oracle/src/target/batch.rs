//! Many C++ programs in one compilation, which is several times cheaper than one each.

use proofload_export::{Language, cpp_batch};
use rustc_hash::FxHashSet;

use super::TargetLevel;
use super::compiler::{Compiler, Scratch};
use super::trial::{Symptom, Trial};
use crate::{Case, Checker, Reference, Subject, Verdict};

/// The programs that passed in the latest batch, each with its level.
#[derive(Debug, Default)]
pub(super) struct Passed(FxHashSet<(TargetLevel, String)>);

impl Passed {
    pub(super) fn take(&mut self, trial: &Trial) -> bool {
        self.0.remove(&(trial.level, trial.source.clone()))
    }
}

impl Checker {
    /// Tries together what is about to be checked one case at a time, if the cases' target gains
    /// by that. Whatever goes wrong here is left for each case's own check to find.
    pub fn look_ahead(&self, cases: &[Case]) {
        let Some(target) = cases.first().and_then(|case| case.config().outside_target()) else {
            return;
        };
        let Ok(compiler) = self.compilers.compiler(target) else { return };
        let judged: Vec<_> = cases.iter().filter_map(|case| Some((case, judge(case)?))).collect();
        let trials = judged.iter().filter_map(|(case, (subject, reference))| {
            Trial::new(&compiler, subject, reference, case.config().aim).ok()
        });
        let mut trials: Vec<_> = trials.filter(|_| compiler.language == Language::Cpp).collect();
        trials.sort_by_key(|trial| trial.level);
        let mut passed = Passed::default();
        for batch in trials.chunk_by(|a, b| a.level == b.level) {
            let _ = try_together(&compiler, batch, &mut passed);
        }
        self.compilers.state().passed = passed;
    }
}

fn judge(case: &Case) -> Option<(Subject, Reference)> {
    let subject = Subject::new(case.program().clone()).ok()?;
    let reference = Reference::new(&subject, &case.limits()).ok()?;
    Some((subject, reference))
}

fn try_together(compiler: &Compiler, trials: &[Trial], passed: &mut Passed) -> Result<(), Verdict> {
    let cases: Vec<_> = trials.iter().map(|trial| trial.case.clone()).collect();
    let source = cpp_batch(&cases).map_err(|refusal| Verdict::Skipped(refusal.to_string()))?;
    // No program may hide its slowness among quick ones for long.
    let most = trials.iter().map(Trial::allowance).max().unwrap_or_default();
    let time = compiler.timeout.saturating_add(2 * most);
    let (scratch, flags) = (Scratch::new()?, [compiler.level_flag(trials[0].level)]);
    if Symptom::of_compiling(&compiler.compile(&scratch, &source, &flags, time)?).is_some() {
        return Ok(());
    }
    for (position, trial) in trials.iter().enumerate() {
        if trial.judge(&compiler.execute(&scratch, &[position.to_string()])?).is_none() {
            passed.0.insert((trial.level, trial.source.clone()));
        }
    }
    Ok(())
}
