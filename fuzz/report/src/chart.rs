//! Counts over time, as a picture.

use crate::html::Text;
use crate::thousands;

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 150.0;
const LEFT: f64 = 84.0;
const TOP: f64 = 12.0;

/// A line from the origin through each series of seconds and counts, as SVG under `heading`.
pub(crate) fn chart(heading: &str, series: &[Vec<(f64, f64)>]) -> String {
    let most = |pick: fn(&(f64, f64)) -> f64| series.iter().flatten().map(pick).fold(1.0, f64::max);
    let (seconds, count) = (most(|point| point.0), most(|point| point.1));
    let (right, bottom) = (LEFT + WIDTH, TOP + HEIGHT);
    let place = |&(x, y): &(f64, f64)| {
        format!(" {:.1},{:.1}", LEFT + x / seconds * WIDTH, bottom - y / count * HEIGHT)
    };
    let line = |points: &Vec<_>| {
        let points: String = points.iter().map(place).collect();
        format!("<polyline points=\"{LEFT},{bottom}{points}\"/>")
    };
    let label = |x: f64, y: f64, text: String| {
        format!("<text x=\"{x}\" y=\"{y}\" text-anchor=\"end\">{text}</text>")
    };
    format!(
        "<div><h3>{}</h3><svg width=\"{}\" height=\"{}\" role=\"img\">\
         <path class=\"grid\" d=\"M{LEFT},{TOP} H{right}\"/><path d=\"M{LEFT},{TOP} V{bottom} H{right}\"/>{}{}{}{}</svg></div>",
        Text(heading),
        right + 4.0,
        bottom + 24.0,
        label(LEFT - 6.0, TOP + 4.0, thousands(count as u64)),
        label(LEFT - 6.0, bottom + 4.0, "0".into()),
        label(right, bottom + 18.0, clock(seconds)),
        series.iter().map(line).collect::<String>(),
    )
}

/// A series that keeps each count until the next, rather than sloping up to it.
pub(crate) fn stepped(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let earlier = [0.0].into_iter().chain(points.iter().map(|point| point.1));
    points.iter().zip(earlier).flat_map(|(&point, earlier)| [(point.0, earlier), point]).collect()
}

fn clock(seconds: f64) -> String {
    match seconds {
        ..120.0 => format!("{seconds:.1} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}
