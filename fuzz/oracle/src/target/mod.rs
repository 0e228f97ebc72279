//! Other people's compilers, judged by the interpreter.
//!
//! A program is exported and tried the quick way first: in a batch, or in a warm Julia. Only what
//! then fails alone, in a fresh process, is a failure; and only a failure that a witness confirms
//! (see `blame`) is laid at the compiler's door.

mod batch;
mod blame;
mod compiler;
mod cranelift;
mod crash;
mod dossier;
mod process;
mod settings;
mod trial;
mod usage;
mod warm;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use proofload_export::Language;
use serde::{Deserialize, Serialize};

pub use self::cranelift::{clif, confirm_in_cranelift};
pub use self::dossier::Dossier;
pub use self::usage::cpu_time_of_children;
use self::{batch::Tried, compiler::Compiler, trial::Trial, warm::Sessions};
use crate::watch::enter;
use crate::{Checker, Config, Reference, Subject, Verdict};

/// A compiler to test in place of Proofload's optimizer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Target {
    /// Julia, on exported Julia.
    Julia,
    /// GCC, on exported C++.
    Gcc,
    /// Clang, on exported C++.
    Clang,
    /// The Cranelift in Proofload's own JIT.
    Cranelift,
}

/// The part of a [`Config`] that says what is tested. It never holds a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Aim {
    /// The compiler under test, unless that is Proofload's engine.
    pub target: Option<Target>,
    /// An outside compiler's optimization level.
    pub level: TargetLevel,
    /// The [seed](proofload_export::Case::seed) of the export.
    pub style: u64,
}

/// An outside compiler's optimization level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[expect(missing_docs, reason = "each is its own flag")]
#[non_exhaustive]
pub enum TargetLevel {
    O0,
    O1,
    Os,
    #[default]
    O2,
    O3,
}

/// How to run outside compilers. This comes from the user, and never from a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Toolchain {
    /// The target that `executable` and `flags` are for. Any other runs under its usual name.
    pub target: Option<Target>,
    /// The compiler, if not the one that has the usual name on `PATH`.
    pub executable: Option<String>,
    /// Further arguments for it.
    pub flags: Vec<String>,
    /// The CPU time for one program to run in. To compile, it has more in proportion to its size.
    pub timeout: Duration,
}

/// A toolchain, and what has been started or learnt with it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Compilers {
    pub(crate) toolchain: Toolchain,
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
struct State {
    /// The targets whose compilers are known to start.
    probed: Vec<Target>,
    tried: Tried,
    sessions: Sessions,
}

impl Compilers {
    /// Checks that the compiler at which `aim` points gives the outcomes in `reference`.
    pub(crate) fn check(
        &self,
        target: Target,
        subject: &Subject,
        reference: &Reference,
        aim: Aim,
    ) -> Result<(), Verdict> {
        enter(target.name());
        let compiler = self.compiler(target)?;
        let trial = Trial::new(&compiler, subject, reference, aim)?;
        let passes_quickly = match target {
            Target::Julia => self.state().sessions.passes(&compiler, &trial)?,
            _ => self.state().tried.passed(&trial),
        };
        if passes_quickly {
            return Ok(());
        }
        match compiler.attempt(&trial, &[compiler.level_flag(aim.level)])?.symptom {
            Some(symptom) => Err(blame::assign(&compiler, &trial, symptom)?.into()),
            None => Ok(()),
        }
    }

    fn compiler(&self, target: Target) -> Result<Compiler, Verdict> {
        let (compiler, mut state) = (Compiler::new(target, &self.toolchain), self.state());
        if !state.probed.contains(&target) {
            compiler.version()?;
            state.probed.push(target);
        }
        Ok(compiler)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Checker {
    /// Says how to run outside compilers.
    pub fn use_toolchain(&mut self, toolchain: Toolchain) {
        self.compilers = Compilers { toolchain, ..Compilers::default() };
    }
}

impl Config {
    /// The target, if it is one that runs exported programs.
    pub fn outside_target(&self) -> Option<Target> {
        self.aim.target.filter(|target| target.language().is_some())
    }
}

impl Target {
    /// Every target, with its name.
    pub const ALL: &[(&str, Self)] = &[
        ("julia", Self::Julia),
        ("gcc", Self::Gcc),
        ("clang", Self::Clang),
        ("cranelift", Self::Cranelift),
    ];

    /// What `--target` and `config target` call it.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    /// The language in which it is given programs, if it is an outside compiler.
    pub fn language(self) -> Option<Language> {
        match self {
            Self::Julia => Some(Language::Julia),
            Self::Gcc | Self::Clang => Some(Language::Cpp),
            Self::Cranelift => None,
        }
    }

    /// The size of its programs, where the generator's default would take over half a second each.
    /// Compile time grows in step with the size, so few instructions a second are lost.
    pub(crate) fn program_size(self) -> Option<usize> {
        match self {
            Self::Julia => Some(80),
            Self::Gcc => Some(150),
            Self::Clang | Self::Cranelift => None,
        }
    }

    /// How many cases in a row are best checked together.
    pub fn batch_size(self) -> u64 {
        if self.language() == Some(Language::Cpp) { 16 } else { 1 }
    }
}

impl TargetLevel {
    /// Every level, with its name, from the lowest up.
    pub const ALL: &[(&str, Self)] =
        &[("O0", Self::O0), ("O1", Self::O1), ("Os", Self::Os), ("O2", Self::O2), ("O3", Self::O3)];

    /// Its flag, without the dash.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    /// The levels that `target` has.
    pub(crate) fn of(target: Target) -> impl Iterator<Item = Self> {
        let all = Self::ALL.iter().map(|&(_, level)| level);
        all.filter(move |&level| (target, level) != (Target::Julia, Self::Os))
    }
}

impl Default for Toolchain {
    fn default() -> Self {
        Self { target: None, executable: None, flags: Vec::new(), timeout: Duration::from_secs(10) }
    }
}
