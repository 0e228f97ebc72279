//! `slot2reg` and `lower-slots`: slots become values and block parameters.
//!
//! This is always legal, since a slot has no address. A `get` that may find its slot unset keeps
//! its trap.

use proofload_faults::Faults;
use proofload_ir::Function;

use crate::edit::promote_slots;
use crate::{Context, Pass};

pub(super) const PASS: Pass = Pass::new("slot2reg", run).making(&["promote"]);

/// Promotes the slots that are left, since native code has none.
pub(super) const LOWER: Pass = Pass::new("lower-slots", lower);

fn run(function: &mut Function, cx: &mut Context) {
    promote_slots(&mut function.body, cx.faults, |slot| cx.allow("promote", slot));
}

fn lower(function: &mut Function, _: &mut Context) {
    promote_slots(&mut function.body, Faults::NONE, |_| true);
}
