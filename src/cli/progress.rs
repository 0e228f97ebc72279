//! How far a long job has got: a live line on a terminal, and plain lines elsewhere.

use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

const TICK: Duration = Duration::from_millis(200);

pub(super) struct Meter {
    live: Option<ProgressBar>,
    /// How far apart plain lines are.
    period: Duration,
    last_line: Instant,
}

impl Meter {
    pub(super) fn new(period: Duration) -> Self {
        let live = stderr().is_terminal().then(ProgressBar::new_spinner);
        live.iter().for_each(|bar| bar.enable_steady_tick(TICK));
        Self { live, period, last_line: Instant::now() }
    }

    /// Takes the place of the last state.
    pub(super) fn show(&mut self, state: String) {
        if let Some(bar) = &self.live {
            bar.set_message(state);
        } else if self.last_line.elapsed() >= self.period {
            self.last_line = Instant::now();
            note!("{state}");
        }
    }

    /// A line that stays.
    pub(super) fn announce(&self, news: &str) {
        let write = || note!("{news}");
        self.live.as_ref().map_or_else(write, |bar| bar.suspend(write));
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.live.iter().for_each(ProgressBar::finish_and_clear);
    }
}
