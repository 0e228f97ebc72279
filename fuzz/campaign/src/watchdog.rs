//! The thread that ends a worker which has hung, swollen or lost its parent.
//!
//! It counts CPU time, so that a busy machine raises no false alarm. Only a job that is blocked is
//! caught by the clock.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, process, thread};

use proofload_oracle::{Failure, current_stage, oracle};
use rustix::process::{Signal, getppid, kill_current_process_group};
use rustix::time::{ClockId, clock_gettime};

use crate::protocol::{Channel, Reply};

const PERIOD: Duration = Duration::from_millis(50);

/// How many times its CPU time a job may take on the clock.
pub(crate) const CLOCK_FACTOR: u32 = 12;

/// How much memory a job that has a time limit may take.
const MAX_RESIDENT_BYTES: u64 = 8 << 30;

pub(crate) struct Watchdog(Arc<Mutex<Option<Allowance>>>);

#[derive(Clone, Copy)]
struct Allowance {
    cpu_at_start: Duration,
    /// Counted in periods, so that time spent suspended by a scheduler is left out.
    elapsed: Duration,
    timeout: Duration,
}

impl Allowance {
    fn from_now(timeout: Duration) -> Self {
        Self { cpu_at_start: cpu_time(), elapsed: Duration::ZERO, timeout }
    }

    fn tick(&mut self) -> Self {
        self.elapsed += PERIOD;
        *self
    }

    /// How it has been overdrawn, if it has.
    fn excess(self) -> Option<String> {
        let Self { cpu_at_start, elapsed, timeout } = self;
        let patience = timeout.saturating_mul(CLOCK_FACTOR);
        let commands = (elapsed > timeout).then(cpu_time_of_commands).unwrap_or_default();
        if cpu_time() - cpu_at_start + commands > timeout {
            Some(format!("still running after {timeout:?} of CPU time"))
        } else if resident_bytes() > MAX_RESIDENT_BYTES {
            Some(format!("using more than {} GiB of memory", MAX_RESIDENT_BYTES >> 30))
        } else {
            (elapsed > patience).then(|| format!("still waiting after {patience:?}"))
        }
    }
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
        *self.lock() = timeout.map(Allowance::from_now);
    }

    /// Allows the same again.
    pub(crate) fn renew(&self) {
        if let Some(allowance) = &mut *self.lock() {
            *allowance = Allowance::from_now(allowance.timeout);
        }
    }

    fn complaint(&self) -> Option<Failure> {
        let what = self.lock().as_mut().map(Allowance::tick)?.excess()?;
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

/// The CPU time of the other processes in this one's group, or 0 where the system does not say.
fn cpu_time_of_commands() -> Duration {
    let ticks_of = |entry: fs::DirEntry| {
        let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
        let pid: u32 = entry.file_name().to_str()?.parse().ok()?;
        // After the name, the third field is the group, and the 12th to 15th are times.
        let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let is_ours = pid != process::id() && fields.get(2)?.parse() == Ok(process::id());
        is_ours.then_some(fields.get(11..15)?.iter().flat_map(|it| it.parse::<u64>()).sum::<u64>())
    };
    let ticks: u64 =
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(ticks_of).sum();
    Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second())
}

/// The memory that this process holds, or 0 where the system does not say.
pub(crate) fn resident_bytes() -> u64 {
    let statm = fs::read_to_string("/proc/self/statm").unwrap_or_default();
    let pages = statm.split(' ').nth(1).and_then(|pages| pages.parse::<u64>().ok());
    pages.unwrap_or(0) * rustix::param::page_size() as u64
}
