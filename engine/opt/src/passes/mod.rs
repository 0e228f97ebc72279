//! The one table of passes.
//!
//! A pass gets a well-formed body in which every block is reachable, and which may hold any lowered
//! form. It may leave blocks unreachable; the driver drops them.

// Values and control flow.
mod dce;
mod gvn;
mod licm;
mod peephole;
mod ranges;
mod rotate_loops;
mod sccp;
mod simplify_cfg;
mod slot2reg;
mod thread_jumps;

// Calls.
mod inline;
mod specialize;

// Memory and coroutines.
mod dead_stores;
mod forward_loads;
mod hoist_allocations;
mod inline_coroutines;
mod sroa;
mod stack_allocate;

use proofload_ir::Function;

use crate::Context;

/// The optional passes. They run in any order, and accept each other's output.
pub const PASSES: &[Pass] = &[
    // Values and control flow.
    slot2reg::PASS,
    sccp::PASS,
    peephole::PASS,
    simplify_cfg::PASS,
    thread_jumps::PASS,
    gvn::PASS,
    ranges::PASS,
    rotate_loops::PASS,
    licm::PASS,
    dce::PASS,
    // Calls.
    inline::PASS,
    specialize::PASS,
    // Memory and coroutines.
    inline_coroutines::PASS,
    sroa::PASS,
    forward_loads::PASS,
    dead_stores::PASS,
    hoist_allocations::PASS,
    stack_allocate::PASS,
];

/// Required lowering, which runs last, on each instantiation, and never asks the gate.
pub(crate) const LOWERING: &[Pass] = &[slot2reg::LOWER];

/// A row of the table. Two passes with one name are the same pass.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    name: &'static str,
    pub(crate) run: fn(&mut Function, &mut Context),
    rewrites: &'static [&'static str],
}

impl Pass {
    /// The pass called `name`, which `run` carries out.
    pub const fn new(name: &'static str, run: fn(&mut Function, &mut Context)) -> Self {
        Self { name, run, rewrites: &[] }
    }

    /// The same pass, declaring the kinds of rewrite that it asks the gate for, so that a campaign
    /// can name those that never fired.
    #[doc(hidden)]
    pub const fn making(self, rewrites: &'static [&'static str]) -> Self {
        Self { rewrites, ..self }
    }

    /// The optional pass called `name`.
    pub fn named(name: &str) -> Option<Self> {
        PASSES.iter().copied().find(|pass| pass.name == name)
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The kinds of rewrite that it declares.
    pub fn rewrites(&self) -> &'static [&'static str] {
        self.rewrites
    }
}

impl PartialEq for Pass {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Pass {}
