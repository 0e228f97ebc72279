//! Who is to blame for a failure, and the signature that follows from that.

use proofload_engine::Collector;
use proofload_ir::Program;
use proofload_opt::{CacheMode, Pass};
use proofload_oracle::{Blame, Config, Failure, Verdict, component, confirm_in_cranelift, oracle};

use crate::{Error, Worker};

/// The ways in which wrong machine code shows.
const SYMPTOMS: [&str; 6] = [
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
        // Optimizing again would only panic or hang again.
        let is_stuck = [oracle::PANIC, oracle::HANG].contains(&&*failure.oracle)
            && failure.pass.as_deref().is_some_and(|pass| is_pass(pass, config));
        let blame = if is_stuck { None } else { worker.blame(program, config, false)? };
        Ok(Some(match blame {
            Some(blame) => Self::of_wrong_ir(failure, blame),
            None => Self { failure: by_settings(worker, program, config, failure)?, blame },
        }))
    }

    /// The diagnosis of `program`, if it fails in the same way as this.
    pub(crate) fn again(
        &self,
        worker: &mut Worker,
        program: &Program,
        config: &Config,
    ) -> Result<Option<Self>, Error> {
        let Some(known) = &self.blame else {
            let signature = self.failure.signature();
            return Ok(
                Self::of(worker, program, config)?.filter(|it| it.failure.signature() == signature)
            );
        };
        // Most candidates are cleared without any machine code.
        let Some(blame) =
            worker.blame(program, config, false)?.filter(|it| rewrite(it) == rewrite(known))
        else {
            return Ok(None);
        };
        Ok(failure_of(worker, program, config)?.map(|failure| Self::of_wrong_ir(failure, blame)))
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
    let failure = failure.in_pass(if is_cranelift { component::CRANELIFT } else { component::JIT });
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
