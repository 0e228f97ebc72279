//! A finding in the form that the compiler's own maintainers want it.

use std::fmt::Write;

use proofload_engine::{CRANELIFT_VERSION, Codegen};
use proofload_export::Language;
use serde::{Deserialize, Serialize};

use super::compiler::{Compiler, Scratch};
use super::trial::Trial;
use super::{Target, TargetLevel, clif, process};
use crate::difference::clip;
use crate::{Checker, Config, Failure, Reference, Subject, Verdict, component};

/// How many lines of the expected and the actual output are quoted.
const QUOTED_LINES: usize = 20;

/// A failing program in the target's language, under a comment that says all that a report needs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dossier {
    /// What its file's name should end in, after the dot.
    pub extension: String,
    /// The contents of that file.
    pub text: String,
}

impl Checker {
    /// The dossier on `failure`, if it is one in Cranelift or an outside compiler. This takes some
    /// dozens of compilations, so reduce the program first.
    ///
    /// # Errors
    ///
    /// If the compiler cannot be run, or the program cannot be exported.
    pub fn dossier(
        &self,
        subject: &Subject,
        config: &Config,
        failure: &Failure,
    ) -> Result<Option<Dossier>, Verdict> {
        let Some(target) = config.outside_target() else {
            return Ok(for_cranelift(subject, config, failure));
        };
        let (compiler, reference) =
            (self.compilers.compiler(target)?, Reference::new(subject, &self.limits)?);
        let trial = Trial::new(&compiler, subject, &reference, config.aim)?;
        let facts = Search { compiler: &compiler, trial: &trial }.facts()?;
        let marker = if compiler.language == Language::Julia { "#" } else { "//" };
        let head = format!("{failure}\n{facts}");
        Ok(Some(Dossier::new(compiler.language.extension(), marker, &head, &trial.source)))
    }
}

fn for_cranelift(subject: &Subject, config: &Config, failure: &Failure) -> Option<Dossier> {
    let source =
        subject.source().filter(|_| failure.pass.as_deref() == Some(component::CRANELIFT))?;
    let Codegen { level, allocator, baseline_cpu, .. } = config.engine.codegen;
    let cpu = if baseline_cpu { "the baseline" } else { "this machine's" };
    let head = format!(
        "{failure}\nversion: Cranelift {CRANELIFT_VERSION}\n\
         level: {level:?}\nallocator: {allocator:?}\nCPU features: {cpu}"
    );
    Some(Dossier::new("clif", ";", &head, &clif(source, config).ok()?))
}

impl Dossier {
    /// `head` becomes a comment, with nothing in it that could end or continue one.
    fn new(extension: &str, marker: &str, head: &str, source: &str) -> Self {
        let line = |line: &str| {
            let line = format!("{marker} {}", line.replace(char::is_control, " "));
            line.trim_end_matches([' ', '\\']).to_owned() + "\n"
        };
        let comment: String = head.lines().map(line).collect();
        Self { extension: extension.into(), text: comment + "\n" + source }
    }
}

struct Search<'a> {
    compiler: &'a Compiler,
    trial: &'a Trial<'a>,
}

impl Search<'_> {
    fn facts(&self) -> Result<String, Verdict> {
        let (version, level) = (self.compiler.version()?, self.lowest_failing_level()?);
        let mut facts = format!("version: {version}\nlowest level that fails: {level}\n");
        if let Some(pass) = self.guilty_pass(&level)? {
            let _ = writeln!(facts, "guilty pass: {pass}");
        }
        let actual =
            self.compiler.attempt(self.trial, &[self.compiler.level_flag(self.trial.level)])?;
        for (title, output) in [("expected", &self.trial.expected), ("actual", &actual.output)] {
            let _ = writeln!(facts, "\n{title} output:");
            output.lines().take(QUOTED_LINES).for_each(|line| _ = writeln!(facts, "  {line}"));
        }
        Ok(facts)
    }

    fn lowest_failing_level(&self) -> Result<String, Verdict> {
        for level in TargetLevel::of(self.compiler.target).filter(|&level| level < self.trial.level)
        {
            let flag = self.compiler.level_flag(level);
            if self.fails(&flag, &[])? {
                return Ok(flag);
            }
        }
        Ok(self.compiler.level_flag(self.trial.level))
    }

    fn guilty_pass(&self, level: &str) -> Result<Option<String>, Verdict> {
        match self.compiler.target {
            Target::Clang => self.bisect_llvm(level),
            Target::Gcc => self.bisect_switches(level, &self.gcc_switches(level)?),
            _ => self.bisect_switches(level, &["--inline=no".into()]),
        }
    }

    /// LLVM numbers the passes that it runs, and can stop after any.
    fn bisect_llvm(&self, level: &str) -> Result<Option<String>, Verdict> {
        let limit = |passes: usize| ["-mllvm".into(), format!("-opt-bisect-limit={passes}")];
        let unlimited = [&[level.into()][..], &limit(i32::MAX as usize - 1)].concat();
        let log = self.compiler.attempt(self.trial, &unlimited)?.log;
        let passes: Vec<_> =
            log.lines().filter_map(|it| it.strip_prefix("BISECT: running pass ")).collect();
        let count = least(passes.len(), |count| self.fails(level, &limit(count)))?;
        Ok(count.map(|count| clip(passes[count - 1])))
    }

    /// Turns off more and more of `switches`, and names the one that makes the failure go.
    fn bisect_switches(&self, level: &str, switches: &[String]) -> Result<Option<String>, Verdict> {
        let count = least(switches.len(), |count| Ok(!self.fails(level, &switches[..count])?))?;
        let Some(count) = count else { return Ok(None) };
        let suffices = !self.fails(level, &switches[count - 1..count])?;
        let company = if suffices { "" } else { ", together with others" };
        Ok(Some(format!("the failure goes away with {}{company}", switches[count - 1])))
    }

    /// A flag to turn off each optimization that GCC says it does at `level`.
    fn gcc_switches(&self, level: &str) -> Result<Vec<String>, Verdict> {
        /// These are listed too, but the program's meaning rests on them.
        const SEMANTIC: [&str; 5] = ["exceptions", "math", "signed-zeros", "unwind", "rtti"];
        let flags = [level, "-Q", "--help=optimizers"].map(String::from);
        let scratch = Scratch::new()?;
        let answer =
            process::run(&mut self.compiler.command(&scratch, &flags), self.compiler.timeout);
        let listing = answer.map_err(|error| self.compiler.missing(error))?.stdout;
        let enabled = listing.lines().filter_map(|line| line.trim().strip_suffix("[enabled]"));
        let names = enabled.filter_map(|flag| flag.trim().strip_prefix("-f"));
        let is_switch = |name: &&str| {
            let is_negatable = !name.contains('=') && !name.starts_with("no-");
            is_negatable && !SEMANTIC.iter().any(|it| name.contains(it))
        };
        Ok(names.filter(is_switch).map(|name| format!("-fno-{name}")).collect())
    }

    fn fails(&self, level: &str, flags: &[String]) -> Result<bool, Verdict> {
        let flags = [&[level.into()], flags].concat();
        Ok(self.compiler.attempt(self.trial, &flags)?.symptom.is_some())
    }
}

/// A count that `holds` while the one below it does not, if it holds for `most` and not for 0.
fn least(
    most: usize,
    holds: impl Fn(usize) -> Result<bool, Verdict>,
) -> Result<Option<usize>, Verdict> {
    if most == 0 || !holds(most)? || holds(0)? {
        return Ok(None);
    }
    let (mut low, mut high) = (0, most);
    while high - low > 1 {
        let middle = low.midpoint(high);
        *if holds(middle)? { &mut high } else { &mut low } = middle;
    }
    Ok(Some(high))
}
