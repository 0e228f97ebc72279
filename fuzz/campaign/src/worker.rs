//! The parent's handle on a worker process.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::ops::{ControlFlow, Range};
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::Duration;

use proofload_ir::Program;
use proofload_oracle::{
    Backend, Blame, Config, Effort, Failure, Recipe, RunReport, Tally, Totals, Verdict, oracle,
};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::protocol::{Channel, Job, Order, Reply, Usage};
use crate::{Error, Finding, Harness, Shard, folder, watchdog};

/// How many times its CPU time a job may take on the clock, should the worker's own watchdog fail.
const CLOCK_FACTOR: u32 = 2 * watchdog::CLOCK_FACTOR;

/// How many times a check's CPU time blame may take, since it optimizes again and again.
const BLAME_FACTOR: u32 = 4;

/// How much of a dead worker's standard error is quoted.
const QUOTED_BYTES: u64 = 2000;

/// Runs code under test in another process, which it replaces whenever that dies.
#[derive(Debug)]
pub struct Worker {
    harness: Harness,
    process: Option<Process>,
}

#[derive(Debug)]
struct Process {
    child: Child,
    channel: Channel,
    stderr: File,
}

/// What came of a batch of cases.
#[derive(Default)]
pub(crate) struct Batch {
    /// Its totals count the case that failed, too.
    pub(crate) tally: Tally,
    pub(crate) usage: Usage,
    /// The failure of the last case counted, which cut the batch short.
    pub(crate) failure: Option<Failure>,
}

impl Worker {
    pub(crate) fn new(harness: Harness) -> Self {
        Self { harness, process: None }
    }

    /// The harness that it came from.
    pub fn harness(&self) -> &Harness {
        &self.harness
    }

    /// Checks a well-formed program under `config`; the program's own `config` lines are ignored.
    ///
    /// # Errors
    ///
    /// If the check cannot be carried out. The verdict is never [`Verdict::Error`].
    pub fn check(&mut self, program: &Program, config: &Config) -> Result<Verdict, Error> {
        let job = Job::Check { program: program.to_string(), config: config.to_lines().into() };
        self.verdict(job, self.harness.timeout_for(config.aim.target), |_| {})
    }

    /// If `finding`, which is saved at `path`, is one in another compiler, saves its
    /// [dossier](proofload_oracle::Dossier) beside it, and says where.
    ///
    /// # Errors
    ///
    /// If the compiler cannot be run, or the file cannot be written.
    pub fn save_dossier(
        &mut self,
        finding: &Finding,
        path: &Path,
    ) -> Result<Option<PathBuf>, Error> {
        let job =
            Job::Dossier { program: finding.program.clone(), failure: finding.failure.clone() };
        let answer = self.order(job, None, |reply| match reply {
            Reply::Dossier(dossier) => ControlFlow::Break(Ok(dossier)),
            Reply::Verdict(Verdict::Error(why)) => ControlFlow::Break(Err(Error::Check(why))),
            _ => ControlFlow::Continue(()),
        });
        let Some(dossier) = answer?.unwrap_or(Ok(None))? else { return Ok(None) };
        let (parent, stem) =
            (path.parent(), path.file_stem().unwrap_or_default().to_string_lossy());
        let contents = |_: &Path| dossier.text.clone();
        folder::save_new(parent.unwrap_or(Path::new("")), &stem, &dossier.extension, contents)
            .map(Some)
    }

    /// [`Checker::execute`](proofload_oracle::Checker::execute) in the worker, with no time limit.
    ///
    /// # Errors
    ///
    /// As for [`Self::check`].
    pub fn execute(
        &mut self,
        program: &Program,
        config: &Config,
        backend: Backend,
        report: impl FnMut(RunReport),
    ) -> Result<Verdict, Error> {
        let (program, config) = (program.to_string(), config.to_lines().into());
        self.verdict(Job::Execute { program, config, backend }, None, report)
    }

    /// Ends the process, so that the next job gets one that no earlier job can have corrupted.
    pub fn restart(&mut self) {
        self.process = None;
    }

    /// Who makes the IR of `program` wrong, if anybody does and the worker lives to tell.
    pub(crate) fn blame(
        &mut self,
        program: &Program,
        config: &Config,
        effort: Effort,
    ) -> Result<Option<Blame>, Error> {
        let mut program = program.clone();
        program.forget_outcomes();
        let (program, config) = (program.to_string(), config.to_lines().into());
        let timeout = self.harness.timeout.saturating_mul(BLAME_FACTOR);
        let answer =
            self.order(
                Job::Blame { program, config, effort },
                Some(timeout),
                |reply| match reply {
                    Reply::Blame(blame) => ControlFlow::Break(blame),
                    _ => ControlFlow::Continue(()),
                },
            );
        Ok(answer?.ok().flatten())
    }

    /// The text of a case, with its config and expectations.
    pub(crate) fn generate(
        &mut self,
        recipe: &Recipe,
        seed: u64,
        case: u64,
    ) -> Result<Result<String, Failure>, Error> {
        let job = Job::Generate { recipe: recipe.clone(), seed, case };
        let answer = self.order(job, Some(self.harness.timeout), |reply| match reply {
            Reply::Program(text) => ControlFlow::Break(text),
            _ => ControlFlow::Continue(()),
        });
        Ok(answer?.flatten())
    }

    /// Checks the cases whose turn it is, up to the first that fails.
    pub(crate) fn cases(
        &mut self,
        recipe: &Recipe,
        seed: u64,
        shard: Shard,
        turns: Range<u64>,
    ) -> Result<Batch, Error> {
        let (mut totals, mut last) = (Totals::default(), Verdict::Passed);
        let job = Job::Cases { recipe: recipe.clone(), seed, shard, turns: turns.clone() };
        let ended =
            self.order(job, self.harness.timeout_for(recipe.target()), |reply| match reply {
                Reply::Batch(tally, usage) => ControlFlow::Break((*tally, usage)),
                Reply::Case(case, verdict) => {
                    totals += case;
                    totals.cases += u64::from(case.cases == 0);
                    last = verdict;
                    ControlFlow::Continue(())
                }
                _ => ControlFlow::Continue(()),
            })?;
        let mut batch = Batch::default();
        match ended {
            Ok(end) => (batch.tally, batch.usage) = end,
            Err(_) if last.failure().is_some() => {}
            Err(death) => {
                totals.cases = (totals.cases + 1).min(turns.end - turns.start);
                last = death.into();
            }
        }
        batch.tally.totals = totals;
        match last {
            Verdict::Failed(failure) => batch.failure = Some(failure),
            Verdict::Error(why) | Verdict::Skipped(why) => return Err(Error::Check(why)),
            _ => {}
        }
        Ok(batch)
    }

    fn verdict(
        &mut self,
        job: Job,
        timeout: Option<Duration>,
        mut report: impl FnMut(RunReport),
    ) -> Result<Verdict, Error> {
        let answer = self.order(job, timeout, |reply| match reply {
            Reply::Verdict(verdict) => ControlFlow::Break(verdict),
            Reply::Run(run) => {
                report(run);
                ControlFlow::Continue(())
            }
            _ => ControlFlow::Continue(()),
        });
        match answer?.unwrap_or_else(Verdict::Failed) {
            Verdict::Error(why) => Err(Error::Check(why)),
            verdict => Ok(verdict),
        }
    }

    /// Sends `job`, and hands each reply to `hear` until that has its answer or the worker dies.
    fn order<T>(
        &mut self,
        job: Job,
        timeout: Option<Duration>,
        mut hear: impl FnMut(Reply) -> ControlFlow<T>,
    ) -> Result<Result<T, Failure>, Error> {
        let mut process = self.process.take().map_or_else(|| Process::start(&self.harness), Ok)?;
        let converse = || -> io::Result<Result<T, Failure>> {
            let channel = &mut process.channel;
            channel
                .socket()
                .set_read_timeout(timeout.map(|cpu| cpu.saturating_mul(CLOCK_FACTOR)))?;
            channel.send(&Order { job, timeout })?;
            loop {
                match channel.receive()? {
                    Reply::Dying(failure) => return Ok(Err(failure)),
                    reply => {
                        if let ControlFlow::Break(answer) = hear(reply) {
                            return Ok(Ok(answer));
                        }
                    }
                }
            }
        };
        let answer = converse().unwrap_or_else(|error| Err(process.cause_of_death(&error)));
        self.process = answer.is_ok().then_some(process);
        Ok(answer)
    }
}

/// The CPU time that this process and its workers have used.
pub fn cpu_time() -> Duration {
    watchdog::cpu_time() + proofload_oracle::cpu_time_of_children()
}

impl Process {
    fn start(harness: &Harness) -> Result<Self, Error> {
        let mut process = Self::spawn(harness).map_err(|error| Error::Worker(error.to_string()))?;
        match process.channel.send(&harness.setup()).and_then(|()| process.channel.receive()) {
            Ok(Reply::Ready) => Ok(process),
            _ => Err(Error::Worker(format!(
                "started again, this executable did not make the same `Harness`\n{}",
                process.last_words()
            ))),
        }
    }

    fn spawn(harness: &Harness) -> io::Result<Self> {
        let ((ours, theirs), stderr) = (UnixStream::pair()?, tempfile::tempfile()?);
        let mut command = harness.command()?;
        command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(stderr.try_clone()?);
        // In a group of its own it is spared Ctrl-C, and can be ended with all that it started.
        let child = command.process_group(0).spawn()?;
        Ok(Self { child, channel: Channel::new(ours), stderr })
    }

    fn cause_of_death(&mut self, error: &io::Error) -> Failure {
        if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) {
            return Failure::new(oracle::HANG, "the worker stopped answering");
        }
        // One that is dead already keeps its own status.
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let how = match self.child.wait() {
            Ok(status) if status.signal() == Some(Signal::KILL.as_raw()) => "was killed".into(),
            Ok(status) => format!("ended with {status}"),
            Err(error) => format!("was lost: {error}"),
        };
        Failure::new(oracle::CRASH, format!("the worker {how}\n{}", self.last_words()))
    }

    fn last_words(&self) -> String {
        let length = self.stderr.metadata().map_or(0, |metadata| metadata.len());
        let mut tail = vec![0; length.min(QUOTED_BYTES) as usize];
        let _ = self.stderr.read_exact_at(&mut tail, length.saturating_sub(QUOTED_BYTES));
        String::from_utf8_lossy(&tail).trim().into()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Until the child is reaped, its number cannot be anybody else's.
        if matches!(self.child.try_wait(), Ok(None)) {
            // A worker that is waiting for a job leaves by itself, and writes its coverage data.
            let _ = self.channel.socket().shutdown(std::net::Shutdown::Write);
            let _ = self.channel.socket().set_read_timeout(Some(Duration::from_millis(500)));
            let _ = self.channel.receive::<Reply>();
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _ = self.child.wait();
        }
    }
}
