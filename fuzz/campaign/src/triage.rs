//! From a case that failed in a campaign to a finding.

use proofload_ir::Program;
use proofload_oracle::{Config, Failure, Verdict, oracle};

use crate::{Campaign, Error, Finding, Worker};

/// Replays a failed case from its text in a fresh process, as `check` will.
pub(crate) fn triage(
    campaign: &Campaign,
    worker: &mut Worker,
    case: u64,
    seen: Failure,
) -> Result<Finding, Error> {
    worker.restart();
    let mut finding = match worker.generate(&campaign.recipe, campaign.seed, case)? {
        Ok(text) => replay(worker, text, seen)?,
        Err(failure) => Finding::new(failure, String::new()),
    };
    finding.notes.push(format!("case: {case} of seed {}", campaign.seed));
    worker.restart();
    Ok(finding)
}

fn replay(worker: &mut Worker, text: String, seen: Failure) -> Result<Finding, Error> {
    let parsed = text.parse::<Program>().ok().filter(|_| seen.oracle != oracle::GENERATOR);
    let Some(mut program) = parsed else { return Ok(Finding::new(seen, text)) };
    let config = Config::from_lines(&program.config).map_err(|e| Error::Check(e.to_string()))?;

    // An endless loop that runs into a limit is the same bug, and far quicker to replay.
    if seen.oracle == oracle::HANG && !config.engine.metered {
        let mut metered = config.clone();
        metered.engine.metered = true;
        if let Verdict::Failed(failure) = worker.check(&program, &metered)? {
            program.config = metered.to_lines();
            return Ok(Finding::new(failure, program.to_string()));
        }
    }
    Ok(match worker.check(&program, &config)? {
        Verdict::Failed(failure) => Finding::new(failure, text),
        _ => {
            let note = "It did not fail again in a fresh worker, so an earlier case may have a part in it.";
            Finding { failure: seen, program: text, notes: vec![note.into()] }
        }
    })
}
