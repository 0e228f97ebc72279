//! The CFG analyses, against petgraph and against their definitions, on random graphs.

use petgraph::algo::{dominators::simple_fast, is_cyclic_directed};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, NodeFiltered, Reversed, Walker};
use proofload_ir::analysis::{Cfg, Dominators, Loops};
use proofload_ir::{Block, Body, Control, Terminator};

use crate::quickcheck;

/// One graph in both forms, with node `i` for `body.layout[i]`.
struct Graphs {
    body: Body,
    cfg: Cfg,
    graph: DiGraph<(), ()>,
}

impl Graphs {
    fn new(size: u8, edges: &[(u8, u8)]) -> Self {
        let size = 2 + usize::from(size % 14);
        let (mut body, mut graph) = (Body::default(), DiGraph::new());
        (1..size).for_each(|_| _ = body.add_block());
        (0..size).for_each(|_| _ = graph.add_node(()));
        for &(from, to) in edges {
            let (from, to) = (usize::from(from) % size, 1 + usize::from(to) % (size - 1));
            let (source, target) = (body.layout[from], body.layout[to]);
            body[source].term.edges.push(target.into());
            graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
        let cfg = Cfg::new(&body);
        graph.retain_edges(|graph, edge| {
            cfg.is_reachable(body.layout[graph.edge_endpoints(edge).unwrap().0.index()])
        });
        Self { body, cfg, graph }
    }

    fn blocks(&self) -> impl Iterator<Item = (NodeIndex, Block)> {
        self.body.layout.iter().enumerate().map(|(index, &block)| (NodeIndex::new(index), block))
    }

    fn assert_same_tree(
        &self,
        ours: &Dominators,
        theirs: &petgraph::algo::dominators::Dominators<NodeIndex>,
    ) {
        for (node, block) in self.blocks() {
            let parent = theirs.immediate_dominator(node);
            assert_eq!(
                ours.parent(block),
                parent.and_then(|p| self.body.layout.get(p.index()).copied())
            );
            for (other_node, other) in self.blocks() {
                let expected =
                    theirs.dominators(node).is_some_and(|mut all| all.any(|d| d == other_node));
                assert_eq!(ours.dominates(other, block), expected);
            }
        }
    }
}

#[test]
fn dominators_agree_with_petgraph() {
    fn property(size: u8, edges: Vec<(u8, u8)>) {
        let graphs = Graphs::new(size, &edges);
        let theirs = simple_fast(&graphs.graph, NodeIndex::new(0));
        graphs.assert_same_tree(&Dominators::new(&graphs.body, &graphs.cfg), &theirs);
        assert_eq!(graphs.cfg.has_cycle(), is_cyclic_directed(&graphs.graph));
    }
    quickcheck(2000, property as fn(_, _));
}

#[test]
fn post_dominators_agree_with_petgraph() {
    fn property(size: u8, edges: Vec<(u8, u8)>) {
        let graphs = Graphs::new(size, &edges);
        let mut graph = graphs.graph.clone();
        let exit = graph.add_node(());
        for (node, block) in graphs.blocks() {
            if graphs.cfg.is_reachable(block) && graphs.body[block].term.edges.is_empty() {
                graph.add_edge(node, exit, ());
            }
        }
        let theirs = simple_fast(Reversed(&graph), exit);
        graphs.assert_same_tree(&Dominators::post(&graphs.body, &graphs.cfg), &theirs);
    }
    quickcheck(2000, property as fn(_, _));
}

#[test]
fn a_loop_is_what_reaches_a_back_edge_without_passing_its_header() {
    fn property(size: u8, edges: Vec<(u8, u8)>) {
        let graphs = Graphs::new(size, &edges);
        let dominators = Dominators::new(&graphs.body, &graphs.cfg);
        let loops = Loops::new(&graphs.cfg, &dominators);
        let mut forward = graphs.graph.clone();
        for (header_node, header) in graphs.blocks() {
            let outside =
                NodeFiltered::from_fn(Reversed(&graphs.graph), |node| node != header_node);
            let mut members = Vec::new();
            for (node, _) in
                graphs.blocks().filter(|&(_, block)| dominators.dominates(header, block))
            {
                while let Some(back_edge) = forward.find_edge(node, header_node) {
                    forward.remove_edge(back_edge);
                    members.extend(Dfs::new(&outside, node).iter(&outside).chain([header_node]));
                }
            }
            let found = loops.iter().find(|&this| loops.header(this) == header);
            for (node, block) in graphs.blocks() {
                assert_eq!(
                    found.is_some_and(|this| loops.contains(this, block)),
                    members.contains(&node)
                );
            }
            let around = loops.iter().filter(|&this| loops.contains(this, header));
            assert_eq!(loops.depth(header) as usize, around.count());
        }
        assert_eq!(loops.is_reducible(), !is_cyclic_directed(&forward));
    }
    quickcheck(2000, property as fn(_, _));
}

#[test]
fn a_long_chain_of_nested_loops_needs_no_deep_stack() {
    const DEPTH: usize = 50_000;
    let mut body = Body::default();
    (0..2 * DEPTH + 1).for_each(|_| _ = body.add_block());
    let blocks = body.layout.clone();
    for (index, pair) in blocks.windows(2).enumerate() {
        let back = (index > DEPTH).then(|| blocks[2 * DEPTH + 1 - index].into());
        body[pair[0]].term =
            Terminator::new(Control::Jump, &[], back.into_iter().chain([pair[1].into()]));
    }
    let cfg = Cfg::new(&body);
    let loops = Loops::new(&cfg, &Dominators::new(&body, &cfg));
    assert_eq!(loops.depth(blocks[DEPTH]) as usize, DEPTH);
}
