//! A child process under limits on time and memory.
//!
//! Its time is the CPU time of it and its descendants, plus any while all of them sleep. Waiting
//! for a processor is free, so a busy machine raises no false alarm.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::FileExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::usage::Family;

/// How far apart looks at a child are: at first, and once it has run for long.
const WATCH_PERIOD: Duration = Duration::from_millis(250);
const LONGEST_PERIOD: Duration = Duration::from_secs(1);
const MAX_RESIDENT_BYTES: u64 = 4 << 30;
/// How much of each output stream one answer may take.
const MAX_OUTPUT_BYTES: u64 = 256 << 20;

/// A running child. To drop it is to kill it, with all that it has started. It stays in this
/// process's group, so whatever ends a worker ends it too.
#[derive(Debug)]
pub(super) struct Process {
    child: Child,
    lines: Receiver<Vec<u8>>,
    stderr: File,
    stderr_read: u64,
}

/// What a process wrote, and why there is no more.
pub(super) struct Answer {
    pub(super) stdout: String,
    pub(super) stderr: String,
    pub(super) ending: Ending,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Exited(ExitStatus),
    /// It wrote the line that was waited for, and lives on.
    Prompted,
    OutOfTime(Duration),
    OutOfMemory,
}

/// Runs `command` to its end, or to a limit.
pub(super) fn run(command: &mut Command, time: Duration) -> io::Result<Answer> {
    let mut process = Process::start(command)?;
    drop(process.child.stdin.take());
    process.answer(None, Duration::ZERO, time)
}

impl Process {
    pub(super) fn start(command: &mut Command) -> io::Result<Self> {
        let stderr = tempfile::tempfile()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        let mut child = command.spawn()?;
        let mut stdout = BufReader::new(child.stdout.take().expect("it was piped"));
        let (sender, lines) = mpsc::sync_channel(64);
        thread::spawn(move || {
            let mut line = Vec::new();
            while (&mut stdout).take(1 << 20).read_until(b'\n', &mut line).is_ok_and(|n| n > 0)
                && sender.send(std::mem::take(&mut line)).is_ok()
            {}
        });
        Ok(Self { child, lines, stderr, stderr_read: 0 })
    }

    /// Writes a line to the process, and reads up to the line `prompt`.
    pub(super) fn ask(&mut self, line: &str, prompt: &str, time: Duration) -> io::Result<Answer> {
        let used = Family::of(self.child.id()).cpu();
        // If it has died, the answer says how.
        let _ = writeln!(self.child.stdin.as_ref().expect("it was piped"), "{line}");
        self.answer(Some(prompt), used, time)
    }

    fn answer(
        &mut self,
        prompt: Option<&str>,
        used: Duration,
        time: Duration,
    ) -> io::Result<Answer> {
        let mut meter = Meter {
            time,
            used,
            slept: Duration::ZERO,
            period: WATCH_PERIOD,
            read_at: Instant::now(),
        };
        let mut stdout = Vec::new();
        let ending = loop {
            match self.lines.recv_timeout(WATCH_PERIOD) {
                Ok(line) if Some(line.trim_ascii()) == prompt.map(str::as_bytes) => {
                    break Ending::Prompted;
                }
                Ok(line) => stdout.extend(line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => match self.child.try_wait()? {
                    Some(status) => break Ending::Exited(status),
                    None => thread::sleep(Duration::from_millis(1)),
                },
            }
            if stdout.len() as u64 > MAX_OUTPUT_BYTES {
                break Ending::OutOfMemory;
            }
            if let Some(ending) = meter.excess(self.child.id()) {
                break ending;
            }
        };
        let stdout = String::from_utf8_lossy(&stdout).into();
        Ok(Answer { stdout, stderr: self.new_stderr()?, ending })
    }

    fn new_stderr(&mut self) -> io::Result<String> {
        let end = self.stderr.metadata()?.len();
        let mut bytes =
            vec![0; end.saturating_sub(self.stderr_read).min(MAX_OUTPUT_BYTES) as usize];
        self.stderr.read_exact_at(&mut bytes, std::mem::replace(&mut self.stderr_read, end))?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Until the child is reaped, its number cannot be anybody else's.
        if matches!(self.child.try_wait(), Ok(None)) {
            for pid in
                Family::of(self.child.id()).pids().filter_map(|pid| Pid::from_raw(pid as i32))
            {
                let _ = kill_process(pid, Signal::KILL);
            }
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

struct Meter {
    time: Duration,
    /// The CPU time that was used before this answer.
    used: Duration,
    slept: Duration,
    period: Duration,
    read_at: Instant,
}

impl Meter {
    /// The limit that the family of `pid` has passed, if it is time to look.
    fn excess(&mut self, pid: u32) -> Option<Ending> {
        if self.read_at.elapsed() < self.period {
            return None;
        }
        self.read_at = Instant::now();
        let family = Family::of(pid);
        if !family.is_busy() {
            self.slept += self.period;
        }
        self.period = LONGEST_PERIOD.min(2 * self.period);
        if family.resident_bytes() > MAX_RESIDENT_BYTES {
            return Some(Ending::OutOfMemory);
        }
        let spent = family.cpu().saturating_sub(self.used) + self.slept;
        (spent > self.time).then_some(Ending::OutOfTime(self.time))
    }
}
