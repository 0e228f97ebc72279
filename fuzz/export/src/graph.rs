//! Cycles in graphs whose nodes are small numbers.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

/// The strongly connected components of a graph.
pub(crate) struct Components {
    /// The component of each node. Edges lead only to the same or a lower number.
    numbers: Vec<usize>,
}

impl Components {
    pub(crate) fn new(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut graph = DiGraph::<(), ()>::with_capacity(nodes, 0);
        (0..nodes).for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(edges.into_iter().map(|(from, to)| (from as u32, to as u32)));
        let mut numbers = vec![0; nodes];
        for (number, members) in kosaraju_scc(&graph).iter().enumerate() {
            members.iter().for_each(|node| numbers[node.index()] = number);
        }
        Self { numbers }
    }

    /// Whether an edge of the graph lies on a cycle.
    pub(crate) fn is_cyclic(&self, from: usize, to: usize) -> bool {
        self.numbers[from] == self.numbers[to]
    }

    /// Sorts `node` after all that it reaches, cycles apart.
    pub(crate) fn rank(&self, node: usize) -> (usize, usize) {
        (self.numbers[node], node)
    }
}
