//! Time limits count CPU time, so that a busy machine changes no verdict.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// Measures the CPU time of the thread that started it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stopwatch {
    clock: ClockId,
    started: Duration,
}

impl Stopwatch {
    pub(super) fn start() -> Self {
        Self::on(ClockId::ThreadCPUTime)
    }

    /// One that counts every thread of the process, so that any of them can read it.
    #[cfg(feature = "z3")]
    pub(super) fn start_for_process() -> Self {
        Self::on(ClockId::ProcessCPUTime)
    }

    fn on(clock: ClockId) -> Self {
        Self { clock, started: read(clock) }
    }

    pub(super) fn elapsed(&self) -> Duration {
        read(self.clock).saturating_sub(self.started)
    }

    /// What is left of `limit`.
    pub(super) fn left_of(&self, limit: Duration) -> Duration {
        limit.saturating_sub(self.elapsed())
    }
}

fn read(clock: ClockId) -> Duration {
    clock_gettime(clock).try_into().unwrap_or_default()
}
