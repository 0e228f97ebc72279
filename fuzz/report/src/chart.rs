//! Counts over time, as a picture.

use crate::html::Text;

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 150.0;
const LEFT: f64 = 76.0;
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
         <path d=\"M{LEFT},{TOP} V{bottom} H{right}\"/>{}{}{}{}</svg></div>",
        Text(heading),
        right + 4.0,
        bottom + 24.0,
        label(LEFT - 6.0, TOP + 4.0, format!("{count:.0}")),
        label(LEFT - 6.0, bottom + 4.0, "0".into()),
        label(right, bottom + 18.0, format!("{seconds:.0} s")),
        series.iter().map(line).collect::<String>(),
    )
}
