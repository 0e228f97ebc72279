//! Reachable blocks, their order and their predecessors.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{Block, Body};

/// The control-flow graph of the blocks that the entry reaches.
#[derive(Clone, Debug)]
pub struct Cfg {
    order: Vec<Block>,
    rank: SecondaryMap<Block, u32>,
    preds: SecondaryMap<Block, SmallVec<[Pred; 2]>>,
}

/// An edge, seen from its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pred {
    /// The block that it leaves.
    pub block: Block,
    /// Its position among that block's edges.
    pub edge: u32,
}

const UNREACHABLE: u32 = u32::MAX;

impl Cfg {
    /// The graph of `body`.
    pub fn new(body: &Body) -> Self {
        let mut rank = SecondaryMap::with_default(UNREACHABLE);
        rank.resize(body.block_capacity());
        let mut order = Vec::with_capacity(body.layout.len());
        // Edges are tried last first, so that the reverse postorder lists them first to last.
        let mut stack = vec![(body.entry(), body[body.entry()].term.successors())];
        rank[body.entry()] = 0;
        while let Some((block, successors)) = stack.last_mut() {
            match successors.rfind(|&next| rank[next] == UNREACHABLE) {
                Some(next) => {
                    rank[next] = 0;
                    stack.push((next, body[next].term.successors()));
                }
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();

        let mut preds = SecondaryMap::<_, SmallVec<_>>::new();
        preds.resize(body.block_capacity());
        for (position, &block) in (0..).zip(&order) {
            rank[block] = position;
            for (edge, target) in (0..).zip(body[block].term.successors()) {
                preds[target].push(Pred { block, edge });
            }
        }
        Self { order, rank, preds }
    }

    /// The reachable blocks in reverse postorder: each comes after all that dominate it.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The position of a reachable block in [`Self::order`].
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.rank[block]
    }

    /// Whether the entry reaches `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank[block] != UNREACHABLE
    }

    /// The edges into `block` from reachable blocks.
    #[inline]
    pub fn preds(&self, block: Block) -> &[Pred] {
        &self.preds[block]
    }

    /// Whether an edge goes backward in [`Self::order`]. Every cycle has such an edge.
    #[inline]
    pub fn is_retreating(&self, from: Block, to: Block) -> bool {
        self.rank[to] <= self.rank[from]
    }

    /// Whether any block can run twice in one activation.
    pub fn has_cycle(&self) -> bool {
        self.order.iter().any(|&to| self.preds(to).iter().any(|p| self.is_retreating(p.block, to)))
    }
}
