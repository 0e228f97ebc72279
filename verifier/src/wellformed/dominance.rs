//! Dominance, by Lengauer and Tarjan's algorithm. Passes have their own, in `proofload_ir`, so that
//! a mistake there cannot hide itself.

use cranelift_entity::EntityRef;
use proofload_ir::{Block, Body};

const NONE: u32 = u32::MAX;

/// Which blocks the entry reaches, and which dominate which.
pub(super) struct Dominance {
    /// The position of each block in `nodes`, if it is reached.
    numbers: Vec<u32>,
    /// The reached blocks, in depth-first preorder.
    nodes: Vec<Node>,
}

/// A reached block. Other nodes are named by their numbers.
pub(super) struct Node {
    block: Block,
    parent: u32,
    semi: u32,
    idom: u32,
    /// Its parent in the forest of processed nodes, and the node of least `semi` on the way there.
    ancestor: u32,
    best: u32,
    /// The first of the nodes whose semidominator this is, and the next in its own such list.
    bucket: u32,
    next_in_bucket: u32,
    /// The nodes that it dominates take `size` places from `start`, in a preorder of their tree.
    start: u32,
    size: u32,
}

impl Dominance {
    pub(super) fn new(body: &Body) -> Self {
        let numbers = vec![NONE; body.block_capacity()];
        let mut dominance = Self { numbers, nodes: Vec::with_capacity(body.layout.len()) };
        let mut edges = dominance.search(body);
        edges.sort_unstable();
        dominance.find_dominators(edges);
        dominance.number_tree();
        dominance
    }

    /// The reached blocks, each but the entry after one of its predecessors.
    pub(super) fn reached(&self) -> impl Iterator<Item = Block> {
        self.nodes.iter().map(|node| node.block)
    }

    /// Whether every path from the entry to the reached block `below` passes through `above`.
    #[inline]
    pub(super) fn dominates(&self, above: Block, below: Block) -> bool {
        let node = |block: Block| self.nodes.get(self.numbers[block.index()] as usize);
        node(above).zip(node(below)).is_some_and(|(above, below)| {
            (above.start..above.start + above.size).contains(&below.start)
        })
    }

    /// Numbers the blocks, and gives every edge as `(to, from)`.
    fn search(&mut self, body: &Body) -> Vec<(u32, u32)> {
        let mut edges = Vec::with_capacity(2 * body.layout.len());
        let mut pending = Vec::with_capacity(body.layout.len());
        pending.push((body.entry(), 0));
        while let Some((block, from)) = pending.pop() {
            let number = &mut self.numbers[block.index()];
            if *number == NONE {
                *number = self.nodes.len() as u32;
                self.nodes.push(Node::new(block, *number, from));
                pending.extend(body[block].term.successors().rev().map(|next| (next, *number)));
            }
            edges.push((*number, from));
        }
        edges
    }

    fn find_dominators(&mut self, mut sorted_edges: Vec<(u32, u32)>) {
        let mut path = Vec::new();
        for number in (1..self.nodes.len() as u32).rev() {
            let mut semi = number;
            while let Some((_, from)) = sorted_edges.pop_if(|(to, _)| *to == number) {
                let best = self.best_above(from, &mut path);
                semi = semi.min(self[best].semi);
            }
            let parent = self[number].parent;
            self[number].semi = semi;
            self[number].ancestor = parent;
            self[number].next_in_bucket = std::mem::replace(&mut self[semi].bucket, number);
            let mut waiting = std::mem::replace(&mut self[parent].bucket, NONE);
            while waiting != NONE {
                let best = self.best_above(waiting, &mut path);
                self[waiting].idom =
                    if self[best].semi < self[waiting].semi { best } else { parent };
                waiting = self[waiting].next_in_bucket;
            }
        }
        for number in 1..self.nodes.len() as u32 {
            if self[number].idom != self[number].semi {
                self[number].idom = self[self[number].idom].idom;
            }
        }
    }

    /// The node of least `semi` from `number` up to the root of its tree, which does not count.
    /// The path is shortened on the way.
    fn best_above(&mut self, number: u32, path: &mut Vec<u32>) -> u32 {
        let mut at = number;
        while self[at].ancestor != NONE && self[self[at].ancestor].ancestor != NONE {
            path.push(at);
            at = self[at].ancestor;
        }
        while let Some(at) = path.pop() {
            let Node { best, ancestor, .. } = self[self[at].ancestor];
            if self[best].semi < self[self[at].best].semi {
                self[at].best = best;
            }
            self[at].ancestor = ancestor;
        }
        self[number].best
    }

    /// Lays the dominator tree out in intervals. A dominator's number is the smaller one.
    fn number_tree(&mut self) {
        let others = 1..self.nodes.len() as u32;
        for number in others.clone().rev() {
            let Node { idom, size, .. } = self[number];
            self[number].start = self[idom].size;
            self[idom].size += size;
        }
        for number in others {
            self[number].start += self[self[number].idom].start;
        }
    }
}

impl Node {
    fn new(block: Block, number: u32, parent: u32) -> Self {
        Self {
            block,
            parent,
            semi: number,
            idom: 0,
            ancestor: NONE,
            best: number,
            bucket: NONE,
            next_in_bucket: NONE,
            start: 0,
            size: 1,
        }
    }
}

impl std::ops::Index<u32> for Dominance {
    type Output = Node;

    fn index(&self, number: u32) -> &Node {
        &self.nodes[number as usize]
    }
}

impl std::ops::IndexMut<u32> for Dominance {
    fn index_mut(&mut self, number: u32) -> &mut Node {
        &mut self.nodes[number as usize]
    }
}
