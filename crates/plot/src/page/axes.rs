//! Draws a panel's frame, with ticks inside all four sides and numbers outside two of them.

use super::canvas::{Anchor, Canvas};
use super::font::Font;
use crate::geometry::Panel;
use crate::style::{INK, Style};
use crate::ticks::Ticks;

pub const NUMBERS: Font = Font::new(24.0);
/// The length of a major tick.
pub const TICK: f64 = 12.0;
/// The space between the frame and the numbers.
const GAP: f64 = 10.0;

/// A panel and the ticks of its two scales.
pub struct Axes {
    pub panel: Panel,
    pub x: Ticks,
    pub y: Ticks,
}

impl Axes {
    pub fn new(panel: Panel) -> Self {
        let x = Ticks::new(panel.x, 10, |label| (NUMBERS.width(label) + 1.2 * NUMBERS.size) / panel.frame.width());
        let y = Ticks::new(panel.y, 9, |_| 2.0 * NUMBERS.size / panel.frame.height());
        Self { panel, x, y }
    }

    /// The left edge of the numbers of y.
    pub fn left(&self) -> f64 {
        let widest = self.y.major.iter().map(|(_, label)| NUMBERS.width(&label.text())).fold(0.0, f64::max);
        self.panel.frame.left - GAP - widest
    }

    /// The right edge of the frame or of the last number of x, whichever is farther.
    pub fn right(&self) -> f64 {
        let ends = self.x.major.iter().map(|(x, label)| self.panel.x_at(*x) + NUMBERS.width(&label.text()) / 2.0);
        ends.fold(self.panel.frame.right, f64::max)
    }

    /// The bottom edge of the numbers of x.
    pub fn bottom(&self) -> f64 {
        self.panel.frame.bottom + GAP + NUMBERS.line_height()
    }

    pub fn draw_frame(&self, canvas: &mut Canvas) {
        let frame = self.panel.frame;
        let across = marks(&self.x).map(|(x, length)| (self.panel.x_at(x), length)).flat_map(|(x, length)| {
            [[[x, frame.bottom], [x, frame.bottom - length]], [[x, frame.top], [x, frame.top + length]]]
        });
        let up = marks(&self.y).map(|(y, length)| (self.panel.y_at(y), length)).flat_map(|(y, length)| {
            [[[frame.left, y], [frame.left + length, y]], [[frame.right, y], [frame.right - length, y]]]
        });
        canvas.lines("ticks", across.chain(up), Style::line(INK, 1.4));
        canvas.outline("frame", frame, Style::line(INK, 1.8));
    }

    pub fn draw_x_numbers(&self, canvas: &mut Canvas) {
        let y = self.bottom() - NUMBERS.line_height() / 2.0;
        for (x, label) in &self.x.major {
            canvas.label("x-number", label, [self.panel.x_at(*x), y], Anchor::Middle, NUMBERS);
        }
    }

    pub fn draw_y_numbers(&self, canvas: &mut Canvas, class: &str) {
        for (y, label) in &self.y.major {
            canvas.label(class, label, [self.panel.frame.left - GAP, self.panel.y_at(*y)], Anchor::End, NUMBERS);
        }
    }
}

/// The value and length of every tick.
fn marks(ticks: &Ticks) -> impl Iterator<Item = (f64, f64)> {
    ticks.major.iter().map(|tick| (tick.0, TICK)).chain(ticks.minor.iter().map(|&value| (value, TICK / 2.0)))
}
