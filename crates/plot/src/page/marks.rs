//! Draws points, curves and pulls.

use super::axes::Axes;
use super::canvas::Canvas;
use crate::figure::Series;
use crate::geometry::{Panel, Position, Rect};
use crate::ranges::{LARGE_PULL, PULLS};
use crate::style::{ALARM, GUIDE, INK, PULL, Style};
use crate::ticks::{Label, Ticks};
use crate::{Figure, Pull};

/// The radius of a point's marker when there are few.
pub const MARKER: f64 = 4.6;

/// Draws the components, the solid curves over them, and the points over all.
pub fn draw_data(canvas: &mut Canvas, panel: &Panel, figure: &Figure) {
    if panel.y.low < 0.0 && panel.y.high > 0.0 {
        canvas.lines("zero", [level(panel, 0.0)], Style::line(GUIDE, 1.2));
    }
    for (class, is_component) in [("component", true), ("curve", false)] {
        for (curve, style) in figure.curves.iter().filter(|(curve, _)| curve.is_component == is_component) {
            canvas.lines(class, panel.pieces(curve), *style);
        }
    }
    for series in &figure.series {
        draw_series(canvas, panel, series);
    }
}

/// The centre lines of everything that [`draw_data`] draws for the figure's points and curves.
pub fn segments(panel: &Panel, figure: &Figure) -> Vec<[Position; 2]> {
    let crosses = figure.series.iter().flat_map(|series| &series.points).map(|point| panel.cross(point));
    let mut segments: Vec<_> = crosses.flat_map(|cross| [cross.horizontal, cross.vertical]).flatten().collect();
    for piece in figure.curves.iter().flat_map(|(curve, _)| panel.pieces(curve)) {
        segments.extend(piece.array_windows::<2>());
    }
    segments
}

fn draw_series(canvas: &mut Canvas, panel: &Panel, series: &Series) {
    let crosses: Vec<_> = series.points.iter().map(|point| panel.cross(point)).collect();
    let centres: Vec<_> = crosses.iter().filter_map(|cross| cross.centre).collect();
    let radius = (0.34 * panel.frame.width() / centres.len() as f64).clamp(2.2, MARKER);
    let style = Style { width: if radius < 2.5 { 1.0 } else { series.style.width }, ..series.style };
    canvas.lines("error-bars", crosses.iter().flat_map(|cross| [cross.horizontal, cross.vertical]).flatten(), style);
    for centre in centres {
        canvas.disc("point", centre, radius, style.colour);
    }
}

/// The axes of a pull panel in `frame`, with the x of `main`. Its numbers stay clear of its corners.
pub fn pull_axes(main: &Axes, frame: Rect) -> Axes {
    let label = |value: f64| Label { digits: value.to_string().replace('-', "−"), exponent: None };
    let y = Ticks {
        major: [-LARGE_PULL, 0.0, LARGE_PULL].map(|value| (value, label(value))).into(),
        minor: (PULLS.low as i32..=PULLS.high as i32).map(f64::from).collect(),
        ..Ticks::default()
    };
    Axes { panel: Panel { frame, x: main.panel.x, y: PULLS }, x: main.x.clone(), y }
}

/// Draws a bar for each pull, which ends in an arrowhead if it is off the scale.
pub fn draw_pulls(canvas: &mut Canvas, panel: &Panel, pulls: &[Pull]) {
    const HEAD: f64 = 14.0;
    let zero = panel.y_at(0.0);
    for pull in pulls.iter().filter(|pull| panel.x.contains(pull.x)) {
        let x = panel.x_at(pull.x);
        let left = panel.x_at(pull.x - pull.half_width).min(x - 0.75).max(panel.frame.left);
        let right = panel.x_at(pull.x + pull.half_width).max(x + 0.75).min(panel.frame.right);
        let gap = if right - left > 5.0 { 0.6 } else { 0.0 };
        let mut end = panel.y_at(pull.value.clamp(PULLS.low, PULLS.high));
        if !PULLS.contains(pull.value) {
            let (tip, half) = (end, ((right - left) / 2.0 + 3.0).clamp(7.0, 12.0));
            end += HEAD.copysign(pull.value);
            canvas.polygon("off-scale", &[[x, tip], [x - half, end], [x + half, end]], ALARM);
        }
        let bar = Rect { left: left + gap, top: end.min(zero), right: right - gap, bottom: end.max(zero) };
        canvas.fill("pull", bar, if pull.value.abs() > LARGE_PULL { ALARM.svg } else { PULL.svg });
    }
    let guides = [-LARGE_PULL, LARGE_PULL].map(|value| level(panel, value));
    canvas.lines("guide", guides, Style { dashes: Some("6 5"), ..Style::line(GUIDE, 1.2) });
    canvas.lines("zero", [level(panel, 0.0)], Style::line(INK, 1.2));
}

fn level(panel: &Panel, y: f64) -> [Position; 2] {
    [panel.frame.left, panel.frame.right].map(|x| [x, panel.y_at(y)])
}
