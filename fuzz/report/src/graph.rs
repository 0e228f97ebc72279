//! A directed graph as a picture, in layers from top to bottom, with its cycles marked.

use std::ops::RangeInclusive;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use crate::html::Text;

/// A larger picture would show nothing.
const MAX_NODES: usize = 250;
const MAX_LABEL: usize = 28;

const CHARACTER: f64 = 7.3;
const NODE_HEIGHT: f64 = 22.0;
const LAYER: f64 = 58.0;
const GAP: f64 = 18.0;
/// How far apart the edges are that run beside the layers.
const LANE: f64 = 9.0;
/// How far from a node's middle such an edge meets it, and how far above or below it turns.
const OFFSET: f64 = 12.0;
const CORNER: f64 = 6.0;

/// A graph whose nodes are their labels.
pub(crate) type Graph = DiGraph<String, ()>;

#[derive(Clone, Copy, Default)]
struct Place {
    layer: usize,
    centre: f64,
    width: f64,
}

type Point = (f64, f64);

/// The middle of each layer is at 0.
struct Layout {
    places: Vec<Place>,
    /// For each layer, how far its nodes and the edges beside it reach to the left and right.
    reach: Vec<[f64; 2]>,
}

/// `graph` as SVG, or a note if it is too large.
pub(crate) fn picture(graph: &Graph) -> String {
    if graph.node_count() > MAX_NODES {
        return format!("<p class=\"note\">{} nodes are too many to draw.</p>", graph.node_count());
    }
    let mut component = vec![0; graph.node_count()];
    for (number, members) in kosaraju_scc(graph).iter().enumerate() {
        members.iter().for_each(|node| component[node.index()] = number);
    }
    let same = |a: NodeIndex, b: NodeIndex| component[a.index()] == component[b.index()];

    let (mut layout, mut shapes) = (Layout::new(graph), String::new());
    for (from, to) in layout.shortest_first(graph) {
        shapes += &layout.arrow(from, to, same(from, to));
    }
    for node in graph.node_indices() {
        let is_cyclic = graph.neighbors(node).any(|next| same(node, next));
        shapes += &labelled_box(&graph[node], layout.places[node.index()], is_cyclic);
    }
    layout.frame(&shapes)
}

impl Layout {
    /// Each node goes below all that lead to it, apart from those that close a cycle.
    fn new(graph: &Graph) -> Self {
        let order = reverse_postorder(graph);
        let (mut places, mut done) =
            (vec![Place::default(); order.len()], vec![false; order.len()]);
        let mut widths = Vec::new();
        for node in order {
            done[node.index()] = true;
            let place = &mut places[node.index()];
            let layer = place.layer;
            widths.resize(widths.len().max(layer + 1), -GAP);
            place.width = graph[node].len().min(MAX_LABEL) as f64 * CHARACTER + 2.0 * OFFSET;
            place.centre = widths[layer] + GAP + place.width / 2.0;
            widths[layer] += GAP + place.width;
            for next in graph.neighbors(node).filter(|next| !done[next.index()]) {
                places[next.index()].layer = places[next.index()].layer.max(layer + 1);
            }
        }
        places.iter_mut().for_each(|it| it.centre -= widths[it.layer] / 2.0);
        Self { places, reach: widths.iter().map(|width| [width / 2.0; 2]).collect() }
    }

    /// The edges in the order in which they get lanes, so that those of nested loops do not cross.
    fn shortest_first(&self, graph: &Graph) -> Vec<(NodeIndex, NodeIndex)> {
        let layer = |node: NodeIndex| self.places[node.index()].layer;
        let mut edges: Vec<_> =
            graph.raw_edges().iter().map(|it| (it.source(), it.target())).collect();
        edges.sort_by_key(|&(from, to)| (layer(from).abs_diff(layer(to)), from, to));
        edges.dedup();
        edges
    }

    /// Down to the next layer, an edge goes straight. One that goes further passes the layers
    /// between on the left, and one that goes back, on the right. So none runs behind a node.
    fn arrow(&mut self, from: NodeIndex, to: NodeIndex, is_cyclic: bool) -> String {
        let (is_loop, from, to) = (from == to, self.places[from.index()], self.places[to.index()]);
        let lane = match to.layer.checked_sub(from.layer) {
            _ if is_loop => Some(from.centre + from.width / 2.0 + CORNER),
            Some(1) => None,
            Some(2..) => Some(-self.take_lane(0, from.layer + 1..=to.layer - 1)),
            _ => Some(self.take_lane(1, to.layer..=from.layer)),
        };
        let shift = lane.map_or(0.0, |_| if to.layer > from.layer { -OFFSET } else { OFFSET });
        let (start, end) =
            ((from.centre + shift, top(from) + NODE_HEIGHT), (to.centre + shift, top(to)));
        let (below, above) = (start.1 + OFFSET, end.1 - OFFSET - CORNER);
        let (out, back) = ((start.0, below), (end.0, above));
        let route = match lane {
            None => format!("C{} {} {}", spell(out), spell(back), spell(end)),
            Some(x) => rounded(&[start, out, (x, below), (x, above), back, end]),
        };
        let (class, start, end) = (class(is_cyclic), spell(start), spell(end));
        format!(
            "<path{class} d=\"M{start} {route}\"/>\
             <g class=\"arrow\"><path{class} d=\"M{end} l-3.5,-7 h7 z\"/></g>"
        )
    }

    fn take_lane(&mut self, side: usize, layers: RangeInclusive<usize>) -> f64 {
        let layers = &mut self.reach[layers];
        let lane = layers.iter().map(|reach| reach[side]).fold(0.0, f64::max) + LANE;
        layers.iter_mut().for_each(|reach| reach[side] = lane);
        lane
    }

    fn frame(&self, shapes: &str) -> String {
        let [left, right] = [0, 1]
            .map(|side| self.reach.iter().map(|it| it[side]).fold(0.0, f64::max).ceil() + LANE);
        let (width, height) = (left + right, self.reach.len() as f64 * LAYER);
        format!(
            "<svg width=\"{width}\" height=\"{height}\" viewBox=\"-{left} 0 {width} {height}\" \
             role=\"img\">{shapes}</svg>"
        )
    }
}

/// The search starts from the nodes that nothing leads to.
fn reverse_postorder(graph: &Graph) -> Vec<NodeIndex> {
    let (mut search, mut order) = (DfsPostOrder::empty(graph), Vec::new());
    for root in graph.externals(petgraph::Incoming).chain(graph.node_indices()) {
        search.move_to(root);
        order.extend(std::iter::from_fn(|| search.next(graph)));
    }
    order.reverse();
    order
}

fn labelled_box(label: &str, place: Place, is_cyclic: bool) -> String {
    let (x, y) = (place.centre, top(place));
    format!(
        "<g data-name=\"{name}\"><title>{name}</title><rect{} x=\"{:.0}\" y=\"{y}\" \
         width=\"{:.0}\" height=\"{NODE_HEIGHT}\" rx=\"4\"/>\
         <text x=\"{x:.0}\" y=\"{}\" text-anchor=\"middle\">{}</text></g>",
        class(is_cyclic),
        x - place.width / 2.0,
        place.width,
        y + 15.0,
        Text(format!("{label:.MAX_LABEL$}")),
        name = Text(label),
    )
}

/// A path on from the first of `points` through the rest, which lie at right angles.
fn rounded(points: &[Point]) -> String {
    let toward = |(x, y): Point, to: Point| {
        spell((x + (to.0 - x).clamp(-CORNER, CORNER), y + (to.1 - y).clamp(-CORNER, CORNER)))
    };
    let corners = points.array_windows().map(|&[before, corner, after]| {
        format!("L{} Q{} {} ", toward(corner, before), spell(corner), toward(corner, after))
    });
    corners.chain(points.last().map(|&end| format!("L{}", spell(end)))).collect()
}

fn spell((x, y): Point) -> String {
    format!("{x:.0},{y:.0}")
}

fn class(is_cyclic: bool) -> &'static str {
    if is_cyclic { " class=\"cyclic\"" } else { "" }
}

fn top(place: Place) -> f64 {
    place.layer as f64 * LAYER + OFFSET + CORNER + 2.0
}
