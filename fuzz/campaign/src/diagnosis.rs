//! Who is to blame for a failure, and the signature that follows from that.

use proofload_engine::Collector;
use proofload_ir::Program;
use proofload_opt::{CacheMode, Pass};
use proofload_oracle::{
    Blame, Config, Effort, Failure, Verdict, component, confirm_in_cranelift, oracle,
};

use crate::{Error, Worker};

/// The ways in which wrong machine code shows.
const SYMPTOMS: [&str; 7] = [
    oracle::ENGINE_ERROR,
    oracle::OUTCOME,
    oracle::LIMIT,
    oracle::ALLOCATIONS,
    oracle::CRASH,
    oracle::HANG,
    oracle::PANIC,
];

/// A failure with its cause.
#[derive(Clone, Debug)]
pub(crate) struct Diagnosis {
    /// Its pass and kind are those of the cause. So is its oracle, if the IR is wrong: one wrong
    /// rewrite may lead to a wrong value, a crash or a hang.
    pub(crate) failure: Failure,
    /// Present if the IR is wrong.
    pub(crate) blame: Option<Blame>,
}

impl Diagnosis {
    /// Checks `program`, and finds the cause if it fails.
    pub(crate) fn of(
        worker: &mut Worker,
        program: &Program,
        config: &Config,
    ) -> Result<Option<Self>, Error> {
        let Some(failure) = failure_of(worker, program, config)? else { return Ok(None) };
        if config.outside_target().is_some() {
            return Ok(Some(Self { failure, blame: None }));
        }
        Ok(Some(match blame_for(&failure, worker, program, config, Effort::Sure)? {
            Some(blame) => Self::of_wrong_ir(failure, blame),
            None => {
                let failure = by_settings(worker, program, config, failure)?;
                Self { failure: ask_cranelift(worker, program, config, failure)?, blame: None }
            }
        }))
    }

    /// The diagnosis of `program`, if it fails in the same way as this. Wrong IR is enough for
    /// that, unless it `runs_code`. The finer points of blame are taken over, not looked into.
    pub(crate) fn again(
        &self,
        worker: &mut Worker,
        program: &Program,
        config: &Config,
        runs_code: bool,
    ) -> Result<Option<Self>, Error> {
        let Some(known) = &self.blame else {
            return self.again_with_right_ir(worker, program, config);
        };
        let effort = if known.pass.is_some() { Effort::Quick } else { Effort::Sure };
        let blame = worker.blame(program, config, effort)?;
        let Some(mut blame) = blame.filter(|blame| rewrite(blame) == rewrite(known)) else {
            return Ok(None);
        };
        let failure = if runs_code {
            failure_of(worker, program, config)?
        } else {
            Some(Failure::new(&blame.oracle, &blame.objection))
        };
        blame.culprit.clone_from(&known.culprit);
        Ok(failure.map(|failure| Self::of_wrong_ir(failure, blame)))
    }

    fn again_with_right_ir(
        &self,
        worker: &mut Worker,
        program: &Program,
        config: &Config,
    ) -> Result<Option<Self>, Error> {
        let Some(mut failure) = failure_of(worker, program, config)? else { return Ok(None) };
        if config.outside_target().is_none() {
            failure = by_settings(worker, program, config, failure)?;
            if self.is_in(component::CRANELIFT) {
                failure = ask_cranelift(worker, program, config, failure)?;
            }
        }
        let again = Self { failure, blame: None };
        let is_same = again.is_like(self)
            && (config.outside_target().is_some()
                || blame_for(&again.failure, worker, program, config, Effort::Quick)?.is_none());
        Ok(is_same.then_some(again))
    }

    /// Whether the two have one cause, as far as can be told.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        match (&self.blame, &other.blame) {
            (Some(ours), Some(theirs)) => rewrite(ours) == rewrite(theirs),
            (None, None) if self.is_in(component::COLLECTOR) => other.is_in(component::COLLECTOR),
            (None, None) => self.failure.signature() == other.failure.signature(),
            _ => false,
        }
    }

    fn is_in(&self, component: &str) -> bool {
        self.failure.pass.as_deref() == Some(component)
    }

    fn of_wrong_ir(mut failure: Failure, blame: Blame) -> Self {
        if [oracle::CRASH, oracle::HANG, oracle::PANIC].contains(&&*failure.oracle) {
            failure.message = format!("{}\n{}", blame.objection, failure.message);
        }
        failure.oracle.clone_from(&blame.oracle);
        failure.pass = Some(blame.culprit.clone());
        failure.kind = blame.kind.clone().filter(|_| blame.pass == failure.pass);
        Self { failure, blame: Some(blame) }
    }

    /// Who is to blame, as a line of a finding's comment.
    pub(crate) fn verdict(&self) -> Option<String> {
        let culprit = self.failure.pass.as_ref()?;
        Some(match &self.blame {
            Some(Blame { pass: Some(pass), kind, .. }) => {
                let rewrite = kind
                    .as_ref()
                    .map(|kind| format!(", in its rewrite `{kind}`"))
                    .unwrap_or_default();
                let misled = if pass == culprit {
                    String::new()
                } else {
                    format!("`{culprit}`, which misleads ")
                };
                format!("blamed: {misled}the pass `{pass}`{rewrite}")
            }
            None if [component::JIT, component::COLLECTOR, component::CRANELIFT]
                .contains(&&**culprit) =>
            {
                format!("blamed: `{culprit}`; the IR is right to the end")
            }
            _ => format!("blamed: `{culprit}`"),
        })
    }

    /// What a campaign groups by until reduction has settled the signature.
    pub(crate) fn key(&self) -> String {
        match self.blame.as_ref().filter(|blame| blame.pass != self.failure.pass) {
            Some(blame) => format!("{} {:?}", self.failure.signature(), rewrite(blame)),
            None => self.failure.signature(),
        }
    }
}

/// Where the IR goes wrong. Whether the pass was misled is left out: only in a reduced program is
/// it certain that inference has a part in the failure, rather than merely leading up to it.
fn rewrite(blame: &Blame) -> (&str, &str, Option<&str>) {
    (&blame.oracle, blame.pass.as_ref().unwrap_or(&blame.culprit), blame.kind.as_deref())
}

fn blame_for(
    failure: &Failure,
    worker: &mut Worker,
    program: &Program,
    config: &Config,
    effort: Effort,
) -> Result<Option<Blame>, Error> {
    // Optimizing again would only panic or hang again.
    let is_stuck = [oracle::PANIC, oracle::HANG].contains(&&*failure.oracle)
        && failure.pass.as_deref().is_some_and(|pass| is_pass(pass, config));
    if is_stuck { Ok(None) } else { worker.blame(program, config, effort) }
}

fn failure_of(
    worker: &mut Worker,
    program: &Program,
    config: &Config,
) -> Result<Option<Failure>, Error> {
    let Verdict::Failed(failure) = worker.check(program, config)? else { return Ok(None) };
    if failure.oracle != oracle::VERIFIER && config.outside_target().is_none() {
        // Wrong machine code may have written anywhere.
        worker.restart();
    }
    Ok(Some(failure))
}

/// Blames a failure that the IR does not show on whichever setting it goes away without.
fn by_settings(
    worker: &mut Worker,
    program: &Program,
    config: &Config,
    failure: Failure,
) -> Result<Failure, Error> {
    let mut is_mended_by = |adjust: &dyn Fn(&mut proofload_engine::Options)| {
        let mut adjusted = config.clone();
        adjust(&mut adjusted.engine);
        Ok::<_, Error>(adjusted != *config && failure_of(worker, program, &adjusted)?.is_none())
    };
    if !SYMPTOMS.contains(&&*failure.oracle) {
        return Ok(failure);
    }
    if failure.pass.as_deref().is_some_and(|pass| is_pass(pass, config)) {
        let is_cache = is_mended_by(&|options| options.optimizer.cache = CacheMode::Shared)?;
        return Ok(if is_cache {
            without_kind(failure).in_pass(component::CACHE)
        } else {
            failure
        });
    }
    if failure.pass.as_deref().is_some_and(|pass| pass != "engine") {
        return Ok(failure);
    }
    // A collection that comes too early corrupts the heap, which then fails in any number of ways.
    if is_mended_by(&|options| options.collector = Collector::Normal)? {
        return Ok(without_kind(failure).in_pass(component::COLLECTOR));
    }
    let is_inside = |place: &str| place.contains("cranelift") || place.contains("regalloc");
    let is_cranelift = failure.kind.as_deref().is_some_and(is_inside);
    Ok(failure.in_pass(if is_cranelift { component::CRANELIFT } else { component::JIT }))
}

/// Moves the blame from the JIT to Cranelift, if other settings of Cranelift's mend the failure.
fn ask_cranelift(
    worker: &mut Worker,
    program: &Program,
    config: &Config,
    failure: Failure,
) -> Result<Failure, Error> {
    if failure.pass.as_deref() != Some(component::JIT) {
        return Ok(failure);
    }
    confirm_in_cranelift(failure, config, |other| {
        worker.restart();
        worker.check(program, other)
    })
}

fn is_pass(name: &str, config: &Config) -> bool {
    Pass::named(name).is_some() || config.outside_pass.as_deref() == Some(name)
}

fn without_kind(mut failure: Failure) -> Failure {
    failure.kind = None;
    failure
}
