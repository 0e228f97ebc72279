//! How workers are started: by running the current executable again, so that a user's own pass is
//! in them.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Duration;

use proofload_ir::Limits;
use proofload_opt::Pass;
use proofload_oracle::{Checker, Outside, Target, Toolchain};

use crate::protocol::Setup;
use crate::{Worker, serve};

/// Set in a worker, to the name of the outside Rust pass that it is for, or to nothing.
const WORKER_VARIABLE: &str = "PROOFLOAD_WORKER";

/// Starts workers, and says what they check with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Harness {
    /// What the reference interpreter may use on each run of a file.
    pub limits: Limits,
    /// The CPU time after which one check is a hang.
    pub timeout: Duration,
    /// How outside compilers are run. Their timeout is the harness's.
    #[doc(hidden)]
    pub toolchain: Toolchain,
    outside: Option<Outside>,
    arguments: Vec<OsString>,
}

impl Harness {
    /// A harness for Proofload's own engine.
    ///
    /// A worker is this executable started again, with the same arguments or, under `cargo test`,
    /// for the current test alone. **In a worker this call never returns**, so make it before
    /// anything that must not happen twice.
    #[expect(clippy::new_without_default, reason = "a default should not end the process")]
    pub fn new() -> Self {
        Self::for_pass(None)
    }

    /// [`Self::new`] for an engine that runs `pass` ahead of its own.
    pub fn with_pass(pass: Pass) -> Self {
        Self::for_pass(Some(pass))
    }

    fn for_pass(pass: Option<Pass>) -> Self {
        let harness = Self {
            limits: Limits::default(),
            timeout: Duration::from_secs(10),
            toolchain: Toolchain::default(),
            outside: pass.map(Outside::Pass),
            arguments: arguments_to_get_here(),
        };
        if env::var_os(WORKER_VARIABLE).is_some_and(|name| name == harness.pass_name()) {
            serve::serve(pass);
        }
        harness
    }

    /// A harness for an engine whose input first goes through a shell command.
    pub fn with_command(command: impl Into<String>) -> Self {
        Self { outside: Some(Outside::Command(command.into())), ..Self::new() }
    }

    /// The outside pass, if there is one.
    #[doc(hidden)]
    pub fn outside(&self) -> Option<&Outside> {
        self.outside.as_ref()
    }

    /// A worker. Its process starts with its first job, and again after it has died.
    #[doc(hidden)]
    pub fn worker(&self) -> Worker {
        Worker::new(self.clone())
    }

    /// A checker like a worker's, for what is safe to do in this process.
    #[doc(hidden)]
    pub fn checker(&self) -> Checker {
        let mut checker = Checker::default();
        (checker.limits, checker.outside) = (self.limits, self.outside.clone());
        checker.use_toolchain(self.timed_toolchain());
        checker
    }

    pub(crate) fn command(&self) -> std::io::Result<Command> {
        // The link still leads to this very code after a rebuild has replaced the file.
        let own = Path::new("/proc/self/exe");
        let mut command = Command::new(if own.exists() { own.into() } else { env::current_exe()? });
        if let Some(name) = env::args_os().next() {
            std::os::unix::process::CommandExt::arg0(&mut command, name);
        }
        command.args(&self.arguments).env(WORKER_VARIABLE, self.pass_name());
        Ok(command)
    }

    pub(crate) fn setup(&self) -> Setup {
        let pass_command = match &self.outside {
            Some(Outside::Command(command)) => Some(command.clone()),
            _ => None,
        };
        Setup { limits: self.limits.into(), pass_command, toolchain: self.timed_toolchain() }
    }

    /// The CPU time for one check. An outside compiler is timed by the worker that starts it.
    pub(crate) fn timeout_for(&self, target: Option<Target>) -> Option<Duration> {
        target.and_then(Target::language).is_none().then_some(self.timeout)
    }

    fn timed_toolchain(&self) -> Toolchain {
        let mut toolchain = self.toolchain.clone();
        toolchain.timeout = self.timeout;
        toolchain
    }

    fn pass_name(&self) -> &'static str {
        if let Some(Outside::Pass(pass)) = &self.outside { pass.name() } else { "" }
    }
}

/// Cargo keeps test executables in `deps`, and their runner names each thread after its test.
fn arguments_to_get_here() -> Vec<OsString> {
    let in_deps = |exe: PathBuf| exe.parent().is_some_and(|folder| folder.ends_with("deps"));
    match thread::current().name() {
        Some(test) if test != "main" && env::current_exe().is_ok_and(in_deps) => {
            [test, "--exact", "--include-ignored", "--nocapture"].map(Into::into).into()
        }
        _ => env::args_os().skip(1).collect(),
    }
}
