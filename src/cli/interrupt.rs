//! Ctrl-C.

use std::ops::ControlFlow;
use std::process;
use std::sync::atomic::{AtomicBool, Ordering};

/// The status that a shell gives a command which Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

static ASKED: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl-C only asks the command to wind up. The second ends it.
pub(super) fn listen() {
    // Without the handler the process simply dies, and what is on disk is whole anyway.
    let _ = ctrlc::set_handler(|| {
        if ASKED.swap(true, Ordering::Relaxed) {
            process::exit(INTERRUPTED);
        }
        note!("\nwinding up; Ctrl-C again stops at once");
    });
}

/// Breaks if the command has been asked to wind up.
pub(super) fn poll() -> ControlFlow<()> {
    if ASKED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
