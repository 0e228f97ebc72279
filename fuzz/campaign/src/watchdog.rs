//! The thread that ends a worker which has hung, swollen or lost its parent.
//!
//! It counts CPU time, so that a busy machine raises no false alarm.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, process, thread};

use proofload_oracle::{Failure, current_stage, oracle};
use rustix::process::{Signal, getppid, kill_current_process_group};
use rustix::time::{ClockId, clock_gettime};

use crate::protocol::{Channel, Reply};

const PERIOD: Duration = Duration::from_millis(50);

/// How much memory a job that has a time limit may take.
const MAX_RESIDENT_BYTES: u64 = 8 << 30;

pub(crate) struct Watchdog(Arc<Mutex<Option<Allowance>>>);

#[derive(Clone, Copy)]
struct Allowance {
    since: Duration,
    timeout: Duration,
}

impl Watchdog {
    /// `channel` carries the worker's last words.
    pub(crate) fn start(mut channel: Channel) -> Self {
        let watchdog = Self(Arc::default());
        let (shared, parent) = (Self(Arc::clone(&watchdog.0)), getppid());
        thread::spawn(move || {
            while getppid() == parent {
                thread::sleep(PERIOD);
                if let Some(failure) = shared.complaint() {
                    let _ = channel.send(&Reply::Dying(failure));
                    break;
                }
            }
            // The worker leads its own group, which holds any command that it has started.
            let _ = kill_current_process_group(Signal::KILL);
            process::abort();
        });
        watchdog
    }

    /// Allows so much CPU time from now, or any amount.
    pub(crate) fn allow(&self, timeout: Option<Duration>) {
        *self.lock() = timeout.map(|timeout| Allowance { since: cpu_time(), timeout });
    }

    /// Allows the same again.
    pub(crate) fn renew(&self) {
        if let Some(allowance) = &mut *self.lock() {
            allowance.since = cpu_time();
        }
    }

    fn complaint(&self) -> Option<Failure> {
        let Allowance { since, timeout } = (*self.lock())?;
        let what = if cpu_time() - since > timeout {
            format!("still running after {timeout:?} of CPU time")
        } else if resident_bytes() > MAX_RESIDENT_BYTES {
            format!("using more than {} GiB of memory", MAX_RESIDENT_BYTES >> 30)
        } else {
            return None;
        };
        let stage = current_stage();
        Some(Failure::new(oracle::HANG, format!("`{stage}` was {what}")).in_pass(stage))
    }

    fn lock(&self) -> MutexGuard<'_, Option<Allowance>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The CPU time that this process has used.
pub(crate) fn cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

/// The memory that this process holds, or 0 where the system does not say.
pub(crate) fn resident_bytes() -> u64 {
    let statm = fs::read_to_string("/proc/self/statm").unwrap_or_default();
    let pages = statm.split(' ').nth(1).and_then(|pages| pages.parse::<u64>().ok());
    pages.unwrap_or(0) * rustix::param::page_size() as u64
}
