//! Who may see whose optimized body.
//!
//! A body may see those that precede it in a well-founded order, which depends on the world alone.
//! So nothing waits for itself, and it makes no difference who asked first or what is cached.
//!
//! Source functions go by their rank in the call graph. An instance goes by the ranks of all the
//! source functions that it is made from, highest first, and comes just after them. Trading one of
//! those for any number of lower ones gives an earlier instance, so an instance sees the instances
//! of its callees, whatever closures it hands down to them.

use std::cmp::Reverse;

use proofload_ir::FuncId;
use smallvec::{SmallVec, smallvec};

use super::Optimizer;
use super::call_graph::Rank;

/// How much of a callee its caller sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum View {
    /// Its optimized body.
    Finished,
    /// What was inferred of its cycle as a whole.
    Inferred,
    /// Nothing; but of an instance, what it sees of the function that this is made from.
    Hidden,
}

impl Optimizer {
    pub(super) fn view(&self, caller: FuncId, callee: FuncId) -> View {
        let (own, other) = (self.ranks(caller), self.ranks(callee));
        if other < own {
            View::Finished
        } else if self.is_in_cycle(callee) && other[0].height <= own[0].height {
            View::Inferred
        } else {
            View::Hidden
        }
    }

    /// The body to finish so that `caller` may see `callee`. The members of a cycle are finished in
    /// order, and are shown to a caller outside it only when the last one is.
    pub(super) fn awaited(&self, caller: FuncId, callee: FuncId) -> FuncId {
        let outside = self.ranks(callee)[0].height < self.ranks(caller)[0].height;
        if outside { self.last_of_component(callee) } else { callee }
    }

    pub(super) fn last_of_component(&self, func: FuncId) -> FuncId {
        self.component(func).last().copied().unwrap_or(func)
    }

    /// The member that is optimized just before `func`.
    pub(super) fn predecessor(&self, func: FuncId) -> Option<FuncId> {
        let position = self.graph.as_ref()?.rank(func).position.checked_sub(1)?;
        Some(self.component(func)[position as usize])
    }

    /// Whether `callee` is `caller` itself; or, for an instance, anything in its source's cycle.
    pub(super) fn recurses(&self, caller: FuncId, callee: FuncId) -> bool {
        let Some(key) = self.instances.key(caller) else { return callee == caller };
        let source = self.instances.key(callee).map_or(callee, |key| key.callee.func);
        self.last_of_component(source) == self.last_of_component(key.callee.func)
    }

    pub(super) fn is_in_cycle(&self, func: FuncId) -> bool {
        match self.component(func) {
            [] => false,
            [_] => self.graph().nodes[func].callees.binary_search(&func).is_ok(),
            _ => true,
        }
    }

    /// The component of `func`; nothing for an instance, or if no pass looks across calls.
    pub(super) fn component(&self, func: FuncId) -> &[FuncId] {
        self.graph.as_ref().map_or(&[], |graph| graph.component(func))
    }

    fn ranks(&self, func: FuncId) -> SmallVec<[Rank; 4]> {
        let Some(key) = self.instances.key(func) else {
            return smallvec![self.graph().rank(func)];
        };
        let mut ranks: SmallVec<_> = key.sources().map(|c| self.graph().rank(c.func)).collect();
        ranks.sort_unstable_by_key(|&rank| Reverse(rank));
        ranks.push(Rank::default());
        ranks
    }
}
