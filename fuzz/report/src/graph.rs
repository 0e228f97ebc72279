//! A directed graph as a picture, in layers from top to bottom, with its cycles marked.

use std::fmt::Write;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use crate::html::Text;

/// A larger picture would show nothing.
const MAX_NODES: usize = 250;
const MAX_LABEL: usize = 28;

const CHARACTER: f64 = 7.3;
const NODE_HEIGHT: f64 = 22.0;
const LAYER: f64 = 54.0;
const GAP: f64 = 18.0;
/// Room at the sides for edges that curve round the layers.
const MARGIN: f64 = 56.0;

/// A graph whose nodes are their labels.
pub(crate) type Graph = DiGraph<String, ()>;

#[derive(Clone, Copy, Default)]
struct Place {
    layer: usize,
    centre: f64,
    width: f64,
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
    let class = |cyclic: bool| if cyclic { " class=\"cyclic\"" } else { "" };

    let (places, width, height) = lay_out(graph);
    let mut svg = format!("<svg width=\"{width:.0}\" height=\"{height:.0}\" role=\"img\">");
    for edge in graph.raw_edges() {
        let (from, to) = (edge.source(), edge.target());
        svg += &arrow(places[from.index()], places[to.index()], class(same(from, to)));
    }
    for (node, place) in graph.node_indices().zip(places) {
        let (label, cyclic) = (&graph[node], graph.neighbors(node).any(|next| same(node, next)));
        let (x, y) = (place.centre, top(place));
        let _ = write!(
            svg,
            "<g data-name=\"{name}\"><title>{name}</title><rect{} x=\"{:.0}\" y=\"{y}\" \
             width=\"{:.0}\" height=\"{NODE_HEIGHT}\" rx=\"4\"/>\
             <text x=\"{x:.0}\" y=\"{}\" text-anchor=\"middle\">{}</text></g>",
            class(cyclic),
            x - place.width / 2.0,
            place.width,
            y + 15.0,
            Text(format!("{label:.MAX_LABEL$}")),
            name = Text(label),
        );
    }
    svg + "</svg>"
}

/// Each node goes below all that lead to it, apart from those that close a cycle.
fn lay_out(graph: &Graph) -> (Vec<Place>, f64, f64) {
    let order = reverse_postorder(graph);
    let (mut places, mut done) = (vec![Place::default(); order.len()], vec![false; order.len()]);
    let mut widths = Vec::new();
    for node in order {
        done[node.index()] = true;
        let place = &mut places[node.index()];
        let layer = place.layer;
        widths.resize(widths.len().max(layer + 1), 0.0);
        place.width = graph[node].len().min(MAX_LABEL) as f64 * CHARACTER + 14.0;
        place.centre = widths[layer] + place.width / 2.0;
        widths[layer] += place.width + GAP;
        for next in graph.neighbors(node).filter(|next| !done[next.index()]) {
            places[next.index()].layer = places[next.index()].layer.max(layer + 1);
        }
    }
    let widest = widths.iter().copied().fold(0.0, f64::max);
    places.iter_mut().for_each(|it| it.centre += MARGIN + (widest - widths[it.layer]) / 2.0);
    (places, widest + 2.0 * MARGIN, widths.len() as f64 * LAYER)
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

/// Down to the next layer, an edge goes straight. One that goes further curves out to the left,
/// and one that goes back, to the right.
fn arrow(from: Place, to: Place, class: &str) -> String {
    let middle = |place: Place| top(place) + NODE_HEIGHT / 2.0;
    let (start, bend, end, heading) = if to.layer == from.layer + 1 {
        let (start, end) = ((from.centre, top(from) + NODE_HEIGHT), (to.centre, top(to)));
        (start, [(start.0, start.1 + 16.0), (end.0, end.1 - 20.0)], end, (0.0, 1.0))
    } else {
        let side = if to.layer > from.layer { -1.0 } else { 1.0 };
        let start = (from.centre + side * from.width / 2.0, middle(from) + 5.0);
        let end = (to.centre + side * to.width / 2.0, middle(to) - 5.0);
        let reach = side * (26.0 + 9.0 * from.layer.abs_diff(to.layer) as f64).min(MARGIN + 10.0);
        (start, [(start.0 + reach, start.1), (end.0 + reach, end.1)], end, (-side, 0.0))
    };
    let point = |(x, y): (f64, f64)| format!("{x:.0},{y:.0}");
    let barb = |side: f64| {
        point((
            end.0 - 7.0 * heading.0 + side * heading.1,
            end.1 - 7.0 * heading.1 + side * heading.0,
        ))
    };
    let (start, first, second, end) = (point(start), point(bend[0]), point(bend[1]), point(end));
    format!(
        "<path{class} d=\"M{start} C{first} {second} {end}\"/>\
         <polygon class=\"arrow\" points=\"{end} {} {}\"/>",
        barb(3.5),
        barb(-3.5),
    )
}

fn top(place: Place) -> f64 {
    place.layer as f64 * LAYER + 8.0
}
