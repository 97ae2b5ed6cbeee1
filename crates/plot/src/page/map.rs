//! Draws the cells of a map, and the bar that explains their colours.

use super::axes::NUMBERS;
use super::canvas::{Anchor, Canvas};
use super::{CAPTION, fit};
use crate::geometry::{Panel, Rect};
use crate::map::Map;
use crate::style::{INK, Style};
use crate::ticks::Ticks;

const GAP: f64 = 22.0;
const WIDTH: f64 = 26.0;
const STRIPES: u32 = 95;

pub fn draw_cells(canvas: &mut Canvas, panel: &Panel, map: &Map) {
    let frame = panel.frame;
    for cell in &map.cells {
        let [a, b] = cell.x.map(|x| panel.x_at(x).clamp(frame.left, frame.right));
        let [c, d] = cell.y.map(|y| panel.y_at(y).clamp(frame.top, frame.bottom));
        // Cells that only touched would show a seam.
        let rect = Rect { left: a.min(b), right: a.max(b), top: c.min(d), bottom: c.max(d) }.grown(0.3);
        if a != b && c != d {
            canvas.fill("cell", rect, &map.colour(map.share(cell.value)));
        }
    }
}

/// Draws it beside `frame`, and returns its right edge.
pub fn draw_bar(canvas: &mut Canvas, frame: Rect, map: &Map) -> f64 {
    let bar = Rect { left: frame.right + GAP, right: frame.right + GAP + WIDTH, ..frame };
    let height = |share: f64| bar.bottom - share * bar.height();
    for stripe in 0..STRIPES {
        let [low, high] = [stripe, stripe + 1].map(|edge| f64::from(edge) / f64::from(STRIPES));
        canvas.fill(
            "shade",
            Rect { top: height(high) - 0.5, bottom: height(low), ..bar },
            &map.colour(low.midpoint(high)),
        );
    }
    canvas.outline("bar", bar, Style::line(INK, 1.2));
    let (ticks, mut widest) = (Ticks::new(map.scale, 9, |_| 2.0 * NUMBERS.size / bar.height()), 0.0_f64);
    for (value, label) in &ticks.major {
        canvas.label("bar-number", label, [bar.right + 8.0, height(map.share(*value))], Anchor::Start, NUMBERS);
        widest = widest.max(NUMBERS.width(&label.text()));
    }
    let (caption, font) = fit(&format!("{} {}", map.label, ticks.correction), CAPTION, bar.height());
    let x = bar.right + 14.0 + widest + CAPTION.line_height() / 2.0;
    canvas.text("bar-caption", caption.trim(), [x, bar.centre()[1]], Anchor::Upwards, font);
    x + CAPTION.size / 2.0
}
