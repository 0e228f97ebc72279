//! Reducing for as long as the oracles see the same failure, with the same cause.

use std::time::Duration;

use proofload_ir::{Limits, Program};
use proofload_oracle::{Config, config_line, oracle};
use proofload_reduce::{Reduction, Test, reduce, reduce_config};

use super::{Reduced, Reducer, Stop, first_found, is_finished};
use crate::diagnosis::Diagnosis;
use crate::{Error, Finding, Harness, Worker};

/// A program that fails under its own `config` lines.
pub(crate) struct Examined {
    pub(crate) program: Program,
    pub(crate) diagnosis: Diagnosis,
    /// The cheapest harness under which it does.
    harness: Harness,
}

impl Examined {
    /// Replays `program` in a fresh worker, and finds the cause if it fails.
    pub(crate) fn new(
        harness: &Harness,
        program: Program,
        config: &Config,
    ) -> Result<Option<Self>, Error> {
        let program = Program { config: config.to_lines(), ..program };
        let quick = config.outside_target().is_none().then(|| impatient(harness, &program));
        for harness in quick.into_iter().chain([harness.clone()]) {
            if let Some(diagnosis) = Diagnosis::of(&mut harness.worker(), &program, config)? {
                return Ok(Some(Self { program, diagnosis, harness }));
            }
        }
        Ok(None)
    }
}

/// `harness` with limits in proportion to `program`. Under the usual ones, each candidate that
/// hangs or never ends would take seconds.
fn impatient(harness: &Harness, program: &Program) -> Harness {
    let (mut harness, size) = (harness.clone(), program.size() as u64);
    let Limits { steps, depth, .. } = &mut harness.limits;
    (*steps, *depth) = ((*steps).min(50_000 + 200 * size), (*depth).min(2_000 + size));
    harness.timeout = harness.timeout.min(Duration::from_millis(500 + size));
    harness
}

impl Reducer<'_> {
    /// Shrinks a well-formed program, under the first of `configs` with which it fails, for as long
    /// as it fails in the same way. The result has been replayed in a fresh worker.
    ///
    /// # Errors
    ///
    /// If the program does not fail, or not every time; if a worker or `keep` does.
    pub fn reduce(
        &mut self,
        harness: &Harness,
        program: &Program,
        configs: &[Config],
    ) -> Result<Reduced, Error> {
        let mut worker = harness.worker();
        for config in configs {
            let Some(failure) = worker.check(program, config)?.failure().cloned() else { continue };
            if failure.oracle == oracle::EXPECTATION {
                return Err(Error::OnlyExpectation(failure.message));
            }
            let examined = Examined::new(harness, program.clone(), config)?;
            return self.reduce_examined(harness, examined.ok_or(Error::Flaky)?);
        }
        Err(Error::DoesNotFail)
    }

    pub(crate) fn reduce_examined(
        &mut self,
        harness: &Harness,
        examined: Examined,
    ) -> Result<Reduced, Error> {
        let Examined { program, diagnosis, harness: quick } = examined;
        let mut session = Session {
            workers: (0..self.jobs.get()).map(|_| quick.worker()).collect(),
            reducer: self,
            latest: diagnosis.clone(),
            history: vec![(program, diagnosis)],
            tests: 0,
            is_trial: false,
        };
        session.reducer.keep(&session.reduced(Vec::new(), false))?;
        let finished = is_finished(session.shrink())?;
        session.replay(harness)?;
        let notes = if finished { session.explain() } else { Ok(Vec::new()) };
        match notes {
            Err(Stop::Error(error)) => Err(error),
            notes => Ok(session.reduced(notes.unwrap_or_default(), finished)),
        }
    }
}

pub(super) struct Session<'a, 'r> {
    reducer: &'a mut Reducer<'r>,
    workers: Vec<Worker>,
    /// The original, and each best case after it.
    history: Vec<(Program, Diagnosis)>,
    /// The diagnosis of the last candidate that failed.
    latest: Diagnosis,
    tests: u64,
    /// Whether what is being reduced is only a question, and no new best case.
    is_trial: bool,
}

impl Session<'_, '_> {
    /// Fewer passes leave fewer to hide the failure, and a smaller program needs fewer passes.
    fn shrink(&mut self) -> Result<(), Stop> {
        self.steady_config()?;
        loop {
            self.apply(reduce)?;
            let config = self.best().config.clone();
            self.steady_config()?;
            self.spell_out_passes()?;
            if self.best().config == config {
                return Ok(());
            }
        }
    }

    /// Goes back to the last best case that fails in a fresh worker with the usual limits.
    fn replay(&mut self, harness: &Harness) -> Result<(), Error> {
        while let Some((program, known)) = self.history.last_mut() {
            if let Some(diagnosis) = diagnose_again(known, &mut harness.worker(), program)? {
                *known = diagnosis;
                return Ok(());
            }
            self.history.truncate(self.history.len() / 2);
        }
        Err(Error::Flaky)
    }

    /// Searches the gate for a smallest set of rewrites that fails, and words the blame.
    fn explain(&mut self) -> Result<Vec<String>, Stop> {
        let mut program = self.best().clone();
        let Some(blame) = self.blame_in_detail(&program)? else { return Ok(Vec::new()) };
        program.config.push(config_line("only", &blame.rewrites));
        self.is_trial = true;
        let mut needed = Vec::new();
        if !blame.rewrites.is_empty() && self.first_failing(&[&program])?.is_some() {
            program = reduce_config(&program, self).program;
            needed.extend(
                program
                    .config
                    .iter()
                    .filter(|line| line.key == "only")
                    .flat_map(|line| &line.values),
            );
        }
        let blame = self.blame_in_detail(&program)?.filter(|_| !needed.is_empty()).unwrap_or(blame);
        let mut notes = Vec::new();
        if !blame.diff.is_empty() {
            notes.push(format!(
                "before and after `{}`:\n{}\n",
                blame.pass.unwrap_or(blame.culprit),
                blame.diff
            ));
        }
        if !needed.is_empty() {
            notes.push(format!(
                "rewrites needed: {}",
                needed.iter().map(|word| word.as_str()).collect::<Vec<_>>().join(" ")
            ));
        }
        Ok(notes)
    }

    fn blame_in_detail(
        &mut self,
        program: &Program,
    ) -> Result<Option<proofload_oracle::Blame>, Error> {
        match Config::from_lines(&program.config) {
            Ok(config) if self.diagnosis().blame.is_some() => {
                self.workers[0].blame(program, &config, true)
            }
            _ => Ok(None),
        }
    }

    pub(super) fn best(&self) -> &Program {
        &self.history[self.history.len() - 1].0
    }

    pub(super) fn diagnosis(&self) -> &Diagnosis {
        &self.history[self.history.len() - 1].1
    }

    pub(super) fn apply(
        &mut self,
        reduce: fn(&Program, &mut Self) -> Reduction<Stop>,
    ) -> Result<(), Stop> {
        reduce(&self.best().clone(), self).stopped.map_or(Ok(()), Err)
    }

    /// Moves to the best program under `config`, if that still fails.
    pub(super) fn try_config(&mut self, config: &Config) -> Result<bool, Stop> {
        let program = Program { config: config.to_lines(), ..self.best().clone() };
        let fails = self.first_failing(&[&program])?.is_some();
        if fails {
            self.improved(&program, self.tests)?;
        }
        Ok(fails)
    }

    fn reduced(&self, details: Vec<String>, finished: bool) -> Reduced {
        let (program, before, tests) = (self.best().clone(), self.history[0].0.size(), self.tests);
        let mut finding = Finding::new(self.diagnosis().failure.clone(), program.to_string());
        finding.notes = details;
        finding.notes.extend(self.diagnosis().verdict());
        let state = if finished { "" } else { ", and not to the end" };
        finding
            .notes
            .push(format!("reduced: from {before} instructions to {}{state}", program.size()));
        Reduced { program, finding: Some(finding), before, tests, finished }
    }
}

impl Test for Session<'_, '_> {
    type Stop = Stop;

    fn first_failing(&mut self, candidates: &[&Program]) -> Result<Option<usize>, Stop> {
        self.reducer.go_on()?;
        let (best, known) = &self.history[self.history.len() - 1];
        // Without its list of passes a case would be shorter, and would say less.
        let pinned = if self.is_trial { "only" } else { "passes" };
        let is_pinned = |program: &Program| program.config.iter().any(|line| line.key == pinned);
        let must_be_pinned = self.is_trial || is_pinned(best);
        let found = first_found(&mut self.workers, candidates, |worker, candidate| {
            if must_be_pinned && !is_pinned(candidate) {
                return Ok(None);
            }
            Ok(diagnose_again(known, worker, candidate)?)
        })?;
        self.tests += found.as_ref().map_or(candidates.len(), |(position, _)| position + 1) as u64;
        Ok(found.map(|(position, diagnosis)| {
            self.latest = diagnosis;
            position
        }))
    }

    fn width(&self) -> usize {
        self.workers.len()
    }

    fn improved(&mut self, best: &Program, _: u64) -> Result<(), Stop> {
        if !self.is_trial {
            self.history.push((best.clone(), self.latest.clone()));
            self.reducer.keep(&self.reduced(Vec::new(), false))?;
        }
        Ok(())
    }
}

fn diagnose_again(
    known: &Diagnosis,
    worker: &mut Worker,
    program: &Program,
) -> Result<Option<Diagnosis>, Error> {
    Config::from_lines(&program.config)
        .map_or(Ok(None), |config| known.again(worker, program, &config))
}
