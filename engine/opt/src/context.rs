//! What a pass may know and ask.

use proofload_faults::{Fault, Faults};
use proofload_ir::{FuncId, Program};

use crate::cache::Cached;
use crate::callees::Callees;
use crate::instances::{Instances, Requested};
use crate::{Level, Observer, Options, Rewrite, Site};

/// A pass's view of everything but the function that it works on.
pub struct Context<'a> {
    pub(crate) program: &'a Program,
    pub(crate) options: &'a Options,
    pub(crate) faults: Faults,
    pub(crate) observer: &'a mut dyn Observer,
    /// The function in hand, and its name.
    pub(crate) func: FuncId,
    pub(crate) function: &'a str,
    pub(crate) pass: &'static str,
    pub(crate) round: u32,
    /// Whether the gate has let anything through.
    pub(crate) changed: bool,
    pub(crate) callees: &'a Callees,
    pub(crate) instances: &'a Instances,
    pub(crate) requested: Requested,
    /// Bodies for the cache, which only a planted fault gives.
    pub(crate) written_back: Vec<(FuncId, Cached)>,
}

impl<'a> Context<'a> {
    /// The program's types, declarations and signatures. A pass reads no other function's body
    /// from it, since that could be redefined without the driver knowing who relied on it.
    pub fn program(&self) -> &'a Program {
        self.program
    }

    /// The level, for cost models.
    pub fn level(&self) -> Level {
        self.options.level
    }

    /// Asks to make a rewrite that is legal and always worth it. A pass asks just before it changes
    /// anything, makes the change if told to, and must be right whichever answers it gets.
    #[must_use]
    pub fn allow(&mut self, kind: &'static str, site: impl Into<Site>) -> bool {
        self.decide(kind, site, true)
    }

    /// [`Self::allow`] for a rewrite that is legal, but that a heuristic may not want. The answer
    /// can overrule `wanted` either way, so a bound that ensures termination is checked first.
    #[must_use]
    pub fn decide(&mut self, kind: &'static str, site: impl Into<Site>, wanted: bool) -> bool {
        let (function, site) = (self.function, site.into());
        let rewrite = Rewrite { function, pass: self.pass, round: self.round, kind, site };
        let allowed = self.options.gate.decide(&rewrite, wanted);
        if allowed {
            self.changed = true;
            self.observer.rewrite(&rewrite);
        }
        allowed
    }

    /// Explains a decision, if anyone is listening.
    pub fn remark(&mut self, remark: impl FnOnce() -> String) {
        if self.observer.wants_remarks() {
            self.observer.remark(self.function, self.pass, &remark());
        }
    }

    /// The budget of a search that keeps a pass linear: `usual`, unless the options ask for less.
    /// The pass must be right with any budget, even none.
    pub(crate) fn budget(&self, usual: usize) -> usize {
        self.options.search_limit.map_or(usual, |limit| usual.min(limit.into()))
    }

    /// Whether `fault` is planted.
    #[inline]
    pub(crate) fn planted(&self, fault: Fault) -> bool {
        self.faults.has(fault)
    }
}
