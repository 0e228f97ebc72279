//! Iterated dominance frontiers, in time proportional to the answer.
//!
//! The frontier of a block is made of the targets of edges that leave its subtree of the dominator
//! tree for a block no deeper than it. Frontiers can be quadratic in total, so none is stored. The
//! edges are sorted by the preorder of their sources, which makes a subtree a range, and a segment
//! tree finds the edges of a range whose targets lie between two depths.

use std::collections::BinaryHeap;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use proofload_ir::analysis::Dominators;
use proofload_ir::{Block, Body};

use crate::tables::per_block;

pub(super) struct Frontiers {
    /// The target of each edge that is not also an edge of the dominator tree.
    targets: Vec<Block>,
    /// For each block, the part of `targets` that its subtree leads to.
    leaving: SecondaryMap<Block, Range<usize>>,
    /// The segment tree. Node 1 is the root, and the second half holds a leaf for each target.
    nodes: Vec<Node>,
    /// The last search that found each block.
    found: SecondaryMap<Block, u32>,
    search: u32,
}

#[derive(Clone, Copy)]
struct Node {
    shallowest: u32,
    deepest: u32,
    /// The last search that looked here.
    seen: u32,
}

impl Frontiers {
    pub(super) fn new(body: &Body, dominators: &Dominators) -> Self {
        let mut targets = Vec::new();
        let mut leaving = per_block::<Range<usize>>(body);
        for &block in dominators.preorder() {
            let start = targets.len();
            let successors = body[block].term.successors();
            targets.extend(successors.filter(|&next| dominators.parent(next) != Some(block)));
            leaving[block] = start..targets.len();
        }
        for &block in dominators.preorder().iter().rev() {
            if let Some(parent) = dominators.parent(block) {
                leaving[parent].end = leaving[parent].end.max(leaving[block].end);
            }
        }

        let leaves = targets.len().next_power_of_two();
        let mut nodes = vec![Node { shallowest: u32::MAX, deepest: 0, seen: 0 }; 2 * leaves];
        for (leaf, &target) in nodes[leaves..].iter_mut().zip(&targets) {
            leaf.shallowest = dominators.depth(target);
            leaf.deepest = leaf.shallowest;
        }
        for node in (1..leaves).rev() {
            nodes[node].shallowest = nodes[2 * node].shallowest.min(nodes[2 * node + 1].shallowest);
            nodes[node].deepest = nodes[2 * node].deepest.max(nodes[2 * node + 1].deepest);
        }
        Self { targets, leaving, nodes, found: SecondaryMap::new(), search: 0 }
    }

    /// The iterated frontier of `blocks`, leaving out whatever is no deeper than `floor`.
    pub(super) fn iterated(
        &mut self,
        dominators: &Dominators,
        blocks: impl Iterator<Item = Block>,
        floor: u32,
    ) -> Vec<Block> {
        self.search += 1;
        let leaves = self.nodes.len() / 2;
        // Going deepest first, a node that was seen has given all that a later block could ask.
        let mut queue: BinaryHeap<_> =
            blocks.map(|block| (dominators.depth(block), block)).collect();
        let (mut frontier, mut pending) = (Vec::new(), Vec::new());
        while let Some((depth, block)) = queue.pop().filter(|&(depth, _)| depth > floor) {
            let Range { start, end } = self.leaving[block];
            cover(leaves + start..leaves + end, &mut pending);
            while let Some(index) = pending.pop() {
                let node = &mut self.nodes[index];
                if node.seen == self.search || node.shallowest > depth || node.deepest <= floor {
                    continue;
                }
                node.seen = self.search;
                let Some(leaf) = index.checked_sub(leaves) else {
                    pending.extend([2 * index, 2 * index + 1]);
                    continue;
                };
                let target = self.targets[leaf];
                if std::mem::replace(&mut self.found[target], self.search) != self.search {
                    frontier.push(target);
                    queue.push((node.deepest, target));
                }
            }
        }
        frontier
    }
}

/// Adds the fewest nodes of a segment tree that together span `leaves`.
fn cover(leaves: Range<usize>, nodes: &mut Vec<usize>) {
    let Range { mut start, mut end } = leaves;
    while start < end {
        nodes.extend((start % 2 == 1).then_some(start));
        nodes.extend((end % 2 == 1).then_some(end - 1));
        (start, end) = (start.div_ceil(2), end / 2);
    }
}
