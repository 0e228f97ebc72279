//! Where the time of a campaign goes.

use std::cell::RefCell;
use std::ops::AddAssign;

use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

/// The CPU seconds that checks have spent in each stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Stages {
    /// Making programs.
    pub generate: f64,
    /// Verifying the source, and what each pass leaves.
    pub verify: f64,
    /// Running the reference interpreter.
    pub interpret: f64,
    /// The optimizer.
    pub optimize: f64,
    /// Writing Cranelift's IR, and Cranelift.
    pub cranelift: f64,
    /// Running machine code.
    pub run: f64,
    /// The sampled oracles, with all the optimizing and running that they do.
    pub sampled: f64,
}

thread_local! {
    static SPENT: RefCell<Stages> = RefCell::default();
}

impl Stages {
    /// What this thread has spent since it last asked.
    pub fn take() -> Self {
        SPENT.take()
    }

    /// Each stage by name, in the order in which a case meets them.
    pub fn named(mut self) -> impl Iterator<Item = (&'static str, f64)> {
        self.named_mut().map(|(name, seconds)| (name, *seconds)).into_iter()
    }

    fn named_mut(&mut self) -> [(&'static str, &mut f64); 7] {
        [
            ("generate", &mut self.generate),
            ("verify", &mut self.verify),
            ("interpret", &mut self.interpret),
            ("optimize", &mut self.optimize),
            ("cranelift", &mut self.cranelift),
            ("run", &mut self.run),
            ("sampled", &mut self.sampled),
        ]
    }
}

impl AddAssign for Stages {
    fn add_assign(&mut self, other: Self) {
        for ((_, sum), (_, seconds)) in self.named_mut().into_iter().zip(other.named()) {
            *sum += seconds;
        }
    }
}

pub(crate) fn charge(spent: Stages) {
    SPENT.with_borrow_mut(|all| *all += spent);
}

/// Does `work`, and charges its time to one `stage`.
pub(crate) fn timed<R>(stage: fn(&mut Stages) -> &mut f64, work: impl FnOnce() -> R) -> R {
    let (start, result) = (cpu_seconds(), work());
    SPENT.with_borrow_mut(|all| *stage(all) += cpu_seconds() - start);
    result
}

/// The CPU time of this thread.
pub(crate) fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}
