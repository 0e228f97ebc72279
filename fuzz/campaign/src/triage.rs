//! From a case that failed in a campaign to a finding, blamed and reduced.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use proofload_ir::Program;
use proofload_oracle::{Config, Failure, Recipe, Target, oracle};

use crate::finding::origin;
use crate::reduction::Examined;
use crate::{Campaign, Error, Finding, Group, Harness, Reduced, Reducer, Saved, Worker};

/// After so long, a campaign makes do with the best case so far and goes back to fuzzing.
const LONGEST_REDUCTION: Duration = Duration::from_secs(120);
/// The same where each test takes an outside compiler a second or so.
const LONGEST_OUTSIDE_REDUCTION: Duration = Duration::from_secs(600);

/// A failed case that has been replayed from its text in a fresh process, as `check` will.
pub(crate) struct Triaged {
    case: u64,
    finding: Finding,
    /// Present if it failed again.
    examined: Option<Examined>,
}

impl Triaged {
    pub(crate) fn new(
        campaign: &Campaign,
        worker: &mut Worker,
        case: u64,
        seen: Failure,
    ) -> Result<Self, Error> {
        // An outside compiler cannot have harmed the worker, which holds its batch or warm process.
        if campaign.recipe.target().and_then(Target::language).is_none() {
            worker.restart();
        }
        let (mut finding, examined) =
            match worker.generate(&campaign.recipe, campaign.seed, case)? {
                Ok(text) => replay(worker.harness(), &campaign.recipe, text, seen)?,
                Err(failure) => (Finding::new(failure, String::new()), None),
            };
        finding.notes.push(origin(case, campaign.seed));
        Ok(Self { case, finding, examined })
    }

    /// What it shares with the cases that would reduce to the same signature.
    pub(crate) fn key(&self) -> String {
        self.examined
            .as_ref()
            .map_or_else(|| self.finding.failure.signature(), |it| it.diagnosis.key())
    }

    /// Saves the case, reduces it, and gives a group of it alone.
    pub(crate) fn into_group(
        mut self,
        campaign: &Campaign,
        harness: &Harness,
        is_interrupted: &(dyn Fn() -> bool + Sync),
    ) -> Result<Group, Error> {
        let mut files = Files::new(campaign, harness, &self.finding)?;
        let mut best = None;
        if let Some(examined) = self.examined.take().filter(|_| campaign.reduce) {
            best = self.reduce(examined, &mut files, is_interrupted)?;
        }
        if let Some(best) = &best {
            if best.failure.signature() != self.finding.failure.signature() {
                self.finding.failure = Failure::clone(&best.failure);
                std::mem::replace(&mut files, Files::new(campaign, harness, &self.finding)?)
                    .remove();
            }
            files.keep(best)?;
        }
        let finding = best.unwrap_or(self.finding);
        let path = files.reduced.path().unwrap_or(&files.original);
        let dossier =
            if is_interrupted() { None } else { harness.worker().save_dossier(&finding, path)? };
        let failure = finding.failure;
        let signature = failure.signature();
        Ok(Group {
            known: campaign.known.contains(&signature),
            signature,
            oracle: failure.oracle,
            pass: failure.pass,
            message: failure.message,
            count: 1,
            first_case: self.case,
            reduced: files.reduced.path().map(Into::into),
            original: files.original,
            dossier,
        })
    }

    fn reduce(
        &self,
        examined: Examined,
        files: &mut Files,
        is_interrupted: &(dyn Fn() -> bool + Sync),
    ) -> Result<Option<Finding>, Error> {
        let (start, harness) = (Instant::now(), files.harness);
        let config = Config::from_lines(&examined.program.config).unwrap_or_default();
        let longest =
            config.outside_target().map_or(LONGEST_REDUCTION, |_| LONGEST_OUTSIDE_REDUCTION);
        let with_origin = |mut finding: Finding| {
            finding.notes.extend(self.finding.notes.last().cloned());
            finding
        };
        let mut keep =
            |best: &Reduced| best.finding.clone().map_or(Ok(()), |it| files.keep(&with_origin(it)));
        let is_interrupted = &|| is_interrupted() || start.elapsed() > longest;
        let mut reducer = Reducer { is_interrupted, keep: Some(&mut keep), ..Reducer::default() };
        match reducer.reduce_examined(harness, examined) {
            Ok(reduced) => Ok(reduced.finding.map(with_origin)),
            Err(Error::Flaky) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

fn replay(
    harness: &Harness,
    recipe: &Recipe,
    text: String,
    seen: Failure,
) -> Result<(Finding, Option<Examined>), Error> {
    let parsed = text.parse::<Program>().ok().filter(|_| seen.oracle != oracle::GENERATOR);
    let Some(program) = parsed else { return Ok((Finding::new(seen, text), None)) };
    let config = Config::from_lines(&program.config).map_err(|e| Error::Check(e.to_string()))?;
    // An endless loop that runs into a limit is the same bug, and far quicker to replay.
    let mut metered = config.clone();
    metered.engine.metered |= seen.oracle == oracle::HANG && !recipe.pins("metering");
    let mut examined = Examined::new(harness, program.clone(), &metered)?;
    if examined.is_none() && metered != config {
        examined = Examined::new(harness, program, &config)?;
    }
    let Some(Examined { program, diagnosis, .. }) = &examined else {
        let note =
            "It did not fail again in a fresh worker, so an earlier case may have a part in it.";
        return Ok((Finding { failure: seen, program: text, notes: vec![note.into()] }, None));
    };
    let mut finding = Finding::new(diagnosis.failure.clone(), program.to_string());
    finding.notes.extend(diagnosis.verdict());
    Ok((finding, examined))
}

/// A case as it was generated, and the best that reduction has made of it.
struct Files<'a> {
    harness: &'a Harness,
    original: PathBuf,
    reduced: Saved,
}

impl<'a> Files<'a> {
    fn new(campaign: &Campaign, harness: &'a Harness, finding: &Finding) -> Result<Self, Error> {
        let signature = finding.failure.signature();
        let mut original = Saved::new_in(&campaign.out, &signature);
        let original = original.write(|path| finding.to_file(path, harness.outside()))?.into();
        Ok(Self {
            harness,
            original,
            reduced: Saved::new_in(&campaign.out, &format!("{signature}-reduced")),
        })
    }

    fn keep(&mut self, best: &Finding) -> Result<(), Error> {
        self.reduced.write(|path| best.to_file(path, self.harness.outside())).map(drop)
    }

    fn remove(self) {
        discard([Some(self.original), self.reduced.path().map(Into::into)]);
    }
}

/// Removes files that others have taken the place of. One that stays does no harm.
pub(crate) fn discard(paths: impl IntoIterator<Item = Option<PathBuf>>) {
    paths.into_iter().flatten().for_each(|path| drop(fs::remove_file(path)));
}
