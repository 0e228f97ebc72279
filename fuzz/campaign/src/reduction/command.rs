//! Reducing for as long as a user's command says that the program still fails.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use proofload_ir::Program;
use proofload_reduce::Test;
use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;

use super::{Reduced, Reducer, Stop, first_found, is_finished};
use crate::Error;

/// How many times the original and the result are tested, to see whether the command is flaky.
const REPEATS: usize = 3;

/// What `sh` exits with when it cannot run a command.
const CANNOT_RUN: [i32; 2] = [126, 127];

/// How much of the command's standard error is quoted.
const QUOTED_CHARS: usize = 500;

/// A shell command that gets a file's path as its last argument, and exits with 0 if that fails.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestCommand {
    /// The command.
    pub command: String,
    /// After so long on the clock it is ended, and the file is taken not to fail.
    pub timeout: Duration,
}

impl TestCommand {
    /// `command`, with a time-out.
    pub fn new(command: impl Into<String>, timeout: Duration) -> Self {
        Self { command: command.into(), timeout }
    }
}

impl Reducer<'_> {
    /// Shrinks a well-formed program for as long as `command` says that it fails.
    ///
    /// # Errors
    ///
    /// If the command cannot be run, rejects the original, or is flaky; or if `keep` fails.
    pub fn reduce_with(
        &mut self,
        command: &TestCommand,
        program: &Program,
    ) -> Result<Reduced, Error> {
        let folder = |_| tempfile::tempdir().map_err(Error::at(&std::env::temp_dir()));
        let folders = (0..self.jobs.get()).map(folder).collect::<Result<_, _>>()?;
        let (before, program) = (program.size(), program.clone());
        let best = Reduced { program, finding: None, before, tests: 0, finished: false };
        let mut session = Session { reducer: self, command, folders, best };
        let finished = is_finished(session.run())?;
        Ok(Reduced { finished, ..session.best })
    }
}

struct Session<'a, 'r> {
    reducer: &'a mut Reducer<'r>,
    command: &'a TestCommand,
    /// A scratch folder for each job.
    folders: Vec<TempDir>,
    best: Reduced,
}

impl Session<'_, '_> {
    fn run(&mut self) -> Result<(), Stop> {
        self.confirm("the original", true)?;
        self.reducer.keep(&self.best)?;
        let reduction = proofload_reduce::reduce(&self.best.program.clone(), self);
        self.best.tests = reduction.tests;
        reduction.stopped.map_or_else(|| self.confirm("the reduced program", false), Err)
    }

    /// Sees to it that the command accepts the best case every time.
    fn confirm(&self, what: &str, is_original: bool) -> Result<(), Stop> {
        let attempt = |_| {
            test(self.command, &self.folders[0], &self.best.program, self.reducer.is_interrupted)
        };
        let mut refusals = Vec::new();
        for answer in (0..REPEATS).map(attempt) {
            match answer? {
                Answer::Fails => {}
                Answer::Refused(how) => refusals.push(how),
                Answer::TimedOut => {
                    let timeout = self.command.timeout;
                    return Err(
                        Error::Test(format!("timed out after {timeout:?} on {what}")).into()
                    );
                }
            }
        }
        let problem = match refusals.first() {
            None => return Ok(()),
            Some(how) if is_original && refusals.len() == REPEATS => {
                format!(
                    "rejects the original, so there is nothing to reduce. It must exit with 0 while the file still fails, and {how}"
                )
            }
            Some(how) => format!("is flaky: it accepted {what}, and another time {how}"),
        };
        Err(Error::Test(problem).into())
    }
}

impl Test for Session<'_, '_> {
    type Stop = Stop;

    fn first_failing(&mut self, candidates: &[&Program]) -> Result<Option<usize>, Stop> {
        self.reducer.go_on()?;
        let (command, is_interrupted) = (self.command, self.reducer.is_interrupted);
        let found = first_found(&mut self.folders, candidates, |folder, candidate| {
            Ok(matches!(test(command, folder, candidate, is_interrupted)?, Answer::Fails)
                .then_some(()))
        });
        Ok(found?.map(|(position, ())| position))
    }

    fn width(&self) -> usize {
        self.folders.len()
    }

    fn improved(&mut self, best: &Program, tests: u64) -> Result<(), Stop> {
        (self.best.program, self.best.tests) = (best.clone(), tests);
        Ok(self.reducer.keep(&self.best)?)
    }
}

enum Answer {
    Fails,
    /// How the command ended, and what it said.
    Refused(String),
    TimedOut,
}

fn test(
    TestCommand { command, timeout }: &TestCommand,
    folder: &TempDir,
    program: &Program,
    is_interrupted: &dyn Fn() -> bool,
) -> Result<Answer, Stop> {
    let (path, log) = (folder.path().join("candidate.pir"), folder.path().join("stderr"));
    fs::write(&path, program.to_string()).map_err(Error::at(&path))?;
    let mut shell = Command::new("sh");
    // The path is an argument of the shell, so no character in it means anything there.
    shell.arg("-c").arg(format!("{} \"$1\"", command.trim_end())).arg("sh").arg(&path);
    shell
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(&log).map_err(Error::at(&log))?);
    let cannot_run = |why: &dyn std::fmt::Display| Error::Test(format!("cannot be run: {why}"));
    let mut child = shell.process_group(0).spawn().map_err(|error| cannot_run(&error))?;
    let deadline = Instant::now().checked_add(*timeout);
    let is_over =
        || is_interrupted() || deadline.is_some_and(|deadline| Instant::now() >= deadline);
    let said = || {
        String::from_utf8_lossy(&fs::read(&log).unwrap_or_default())
            .trim()
            .chars()
            .take(QUOTED_CHARS)
            .collect::<String>()
    };
    match wait(&mut child, is_over).map_err(|error| cannot_run(&error))? {
        Some(status) if status.success() => Ok(Answer::Fails),
        Some(status) if status.code().is_some_and(|code| CANNOT_RUN.contains(&code)) => {
            Err(cannot_run(&said()).into())
        }
        Some(status) => {
            Ok(Answer::Refused(format!("it ended with {status}\n{}", said()).trim_end().into()))
        }
        None if is_interrupted() => Err(Stop::Interrupted),
        None => Ok(Answer::TimedOut),
    }
}

/// Waits for `child`, or until `is_over`, when it is ended with all that it started.
fn wait(child: &mut Child, is_over: impl Fn() -> bool) -> std::io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while !is_over() {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        thread::sleep(
            (start.elapsed() / 10).clamp(Duration::from_micros(200), Duration::from_millis(20)),
        );
    }
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    child.wait().map(|_| None)
}
