//! Running one outside compiler on one program.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use proofload_export::Language;
use tempfile::TempDir;

use super::process::{self, Answer, Ending};
use super::trial::{Symptom, Trial};
use super::{Target, TargetLevel, Toolchain};
use crate::Verdict;
use crate::difference::clip;

/// A fused multiply and add would round once where the language rounds twice.
const CPP_FLAGS: &[&str] = &["-std=c++20", "-ffp-contract=off", "-pthread", "-w"];
const JULIA_FLAGS: &[&str] = &["--startup-file=no", "--history-file=no"];

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Compiler {
    pub(super) target: Target,
    pub(super) language: Language,
    pub(super) executable: String,
    /// The user's own.
    flags: Vec<String>,
    pub(super) timeout: Duration,
}

/// What came of compiling and running a program.
pub(super) struct Attempt {
    pub(super) symptom: Option<Symptom>,
    /// What the program printed, if it came to run.
    pub(super) output: String,
    /// What the compiler, and then the program, wrote to standard error.
    pub(super) log: String,
}

/// A folder for one compilation, which goes when this is dropped.
#[derive(Debug)]
pub(super) struct Scratch(TempDir);

impl Compiler {
    /// `target`, which is an outside compiler, as the user wants it run.
    pub(super) fn new(target: Target, toolchain: &Toolchain) -> Self {
        let mut compiler = Self::usual(target, toolchain.timeout);
        if toolchain.target == Some(target) {
            compiler.executable = toolchain.executable.clone().unwrap_or(compiler.executable);
            compiler.flags = toolchain.flags.clone();
        }
        compiler
    }

    /// `target` under its usual name, with no flags of the user's.
    pub(super) fn usual(target: Target, timeout: Duration) -> Self {
        let (language, executable) = match target {
            Target::Julia => (Language::Julia, "julia"),
            Target::Gcc => (Language::Cpp, "g++"),
            Target::Clang => (Language::Cpp, "clang++"),
            Target::Cranelift => unreachable!("Cranelift runs in this process"),
        };
        Self { target, language, executable: executable.into(), flags: Vec::new(), timeout }
    }

    /// The first line that it gives for `--version`.
    pub(super) fn version(&self) -> Result<String, Verdict> {
        let time = self.timeout.max(Toolchain::default().timeout);
        let answer = self.run(Command::new(&self.executable).arg("--version"), time)?;
        match answer.ending {
            Ending::Exited(status) if status.success() => {
                Ok(clip(answer.stdout.lines().next().unwrap_or_default()))
            }
            _ => Err(self.missing(format!("`--version` fails: {}", clip(answer.stderr.trim())))),
        }
    }

    /// Compiles and runs the program of `trial` on its own, with these further flags.
    pub(super) fn attempt(&self, trial: &Trial, flags: &[String]) -> Result<Attempt, Verdict> {
        let (scratch, time) = (Scratch::new()?, self.timeout.saturating_add(trial.allowance()));
        let mut ran = self.compile(&scratch, &trial.source, flags, time)?;
        let mut log = String::new();
        // Julia has run the program already.
        if self.language == Language::Cpp {
            if let symptom @ Some(_) = Symptom::of_compiling(&ran) {
                return Ok(Attempt { symptom, output: String::new(), log: ran.stderr });
            }
            (log, ran) = (ran.stderr, self.execute(&scratch, &[])?);
        }
        Ok(Attempt { symptom: trial.judge(&ran), output: ran.stdout, log: log + &ran.stderr })
    }

    pub(super) fn compile(
        &self,
        scratch: &Scratch,
        source: &str,
        flags: &[String],
        time: Duration,
    ) -> Result<Answer, Verdict> {
        let mut command = self.command(scratch, flags);
        command.arg(scratch.write(&format!("case.{}", self.language.extension()), source)?);
        if self.language == Language::Cpp {
            command.arg("-o").arg(scratch.executable());
        }
        self.run(&mut command, time)
    }

    /// Runs what [`Self::compile`] has left in `scratch`.
    pub(super) fn execute(&self, scratch: &Scratch, args: &[String]) -> Result<Answer, Verdict> {
        process::run(Command::new(scratch.executable()).args(args), self.timeout).map_err(|error| {
            Verdict::Error(format!("cannot run what `{}` has compiled: {error}", self.executable))
        })
    }

    pub(super) fn command(&self, scratch: &Scratch, flags: &[String]) -> Command {
        let mut command = Command::new(&self.executable);
        // A compiler that is killed leaves its own temporary files behind.
        command.args(self.arguments(flags)).env("TMPDIR", scratch.path());
        command.env("OPENBLAS_NUM_THREADS", "1").env("LC_ALL", "C");
        command
    }

    /// The command with these further flags, for people.
    pub(super) fn describe(&self, flags: &[String]) -> String {
        let words = [self.executable.as_str()].into_iter().chain(self.arguments(flags));
        let quote = |word: &str| match word
            .contains(|c: char| !c.is_alphanumeric() && !"+,-./=_".contains(c))
        {
            true => shlex::try_quote(word).unwrap_or_default().into_owned(),
            false => word.to_owned(),
        };
        words.map(quote).collect::<Vec<_>>().join(" ")
    }

    fn arguments<'a>(&'a self, flags: &'a [String]) -> impl Iterator<Item = &'a str> {
        let fixed = if self.language == Language::Julia { JULIA_FLAGS } else { CPP_FLAGS };
        fixed.iter().copied().chain(self.flags.iter().chain(flags).map(String::as_str))
    }

    pub(super) fn level_flag(&self, level: TargetLevel) -> String {
        let has_level = TargetLevel::of(self.target).any(|own| own == level);
        format!("-{}", if has_level { level } else { TargetLevel::default() }.name())
    }

    fn run(&self, command: &mut Command, time: Duration) -> Result<Answer, Verdict> {
        process::run(command, time).map_err(|error| self.missing(error))
    }

    pub(super) fn missing(&self, why: impl std::fmt::Display) -> Verdict {
        let (executable, name) = (&self.executable, self.target.name());
        let way = match self.target {
            Target::Julia => "juliaup",
            Target::Clang => "`apt install clang libclang-rt-dev`",
            _ => "`apt install g++`",
        };
        Verdict::Error(format!(
            "cannot run `{executable}`: {why}\nInstall it with {way} or with Proofload's \
             `scripts/install-compilers {name}`, or name it with `--target {name} --compiler PATH`."
        ))
    }
}

impl Scratch {
    pub(super) fn new() -> Result<Self, Verdict> {
        TempDir::with_prefix("proofload-").map(Self).map_err(unwritable)
    }

    pub(super) fn write(&self, name: &str, text: &str) -> Result<PathBuf, Verdict> {
        let path = self.path().join(name);
        fs::write(&path, text).map(|()| path).map_err(unwritable)
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn executable(&self) -> PathBuf {
        self.path().join("case")
    }
}

fn unwritable(error: io::Error) -> Verdict {
    Verdict::Error(format!("cannot write a temporary file: {error}"))
}
