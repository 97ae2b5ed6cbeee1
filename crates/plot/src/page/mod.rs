//! Lays a figure out as a page.
//!
//! The frames have a fixed size, with the origin at their top left. The page grows around them to hold the text.

mod axes;
mod canvas;
mod font;
mod key;
mod map;
mod marks;
mod placement;

use self::axes::{Axes, NUMBERS};
use self::canvas::Canvas;
pub use self::canvas::{Anchor, Shape, Text};
use self::font::Font;
use crate::Figure;
use crate::geometry::{Panel, Rect};
use crate::style::ALARM;
use crate::text::abridge;

/// The area that the main panel and the pull panel share.
const FRAMES: Rect = Rect { left: 0.0, top: 0.0, right: 800.0, bottom: 570.0 };
const PULL_HEIGHT: f64 = 120.0;
const PANEL_GAP: f64 = 12.0;
const MARGIN: f64 = 16.0;

const TITLE: Font = Font::new(30.0);
const CAPTION: Font = Font::new(28.0);
const WARNING: Font = Font { size: 26.0, colour: ALARM };
const WARNING_BACKGROUND: &str = "#ffe9e6";
const MOST_WARNING_LINES: usize = 8;

pub struct Page {
    /// With their classes.
    pub shapes: Vec<(String, Shape)>,
    pub size: [f64; 2],
    /// From the shapes' positions to those on the page.
    pub shift: [f64; 2],
}

impl Figure {
    pub(crate) fn page(&self) -> Page {
        let [x, y] = self.scales();
        let pull_frame = (!self.pulls.is_empty()).then_some(Rect { top: FRAMES.bottom - PULL_HEIGHT, ..FRAMES });
        let frame = Rect { bottom: pull_frame.map_or(FRAMES.bottom, |pulls| pulls.top - PANEL_GAP), ..FRAMES };
        let panel = Panel { frame, x, y };
        let mut canvas = Canvas::default();
        let edge = self.map.as_ref().map_or(FRAMES.right, |it| {
            map::draw_cells(&mut canvas, &panel, it);
            map::draw_bar(&mut canvas, frame, it)
        });
        let (panel, key) = self
            .map
            .is_none()
            .then(|| placement::inside(self, panel))
            .flatten()
            .unwrap_or_else(|| (panel, placement::beside(self, [edge, FRAMES.top], FRAMES.height() + 14.0)));
        let main = Axes::new(panel);
        let pulls = pull_frame.map(|frame| marks::pull_axes(&main, frame));

        let left = self.draw_y_captions(&mut canvas, &main, pulls.as_ref());
        marks::draw_data(&mut canvas, &main.panel, self);
        main.draw_frame(&mut canvas);
        main.draw_y_numbers(&mut canvas, "y-number");
        if let Some(pulls) = &pulls {
            marks::draw_pulls(&mut canvas, &pulls.panel, &self.pulls);
            pulls.draw_frame(&mut canvas);
            pulls.draw_y_numbers(&mut canvas, "pull-number");
        }
        for (block, rect) in &key {
            block.draw(&mut canvas, [rect.left, rect.top]);
        }
        let bottom = self.draw_footer(&mut canvas, pulls.as_ref().unwrap_or(&main));
        let top = self.draw_header(&mut canvas, &main);
        let right = key.iter().map(|(_, rect)| rect.right).fold(main.right().max(edge), f64::max);
        let page = Rect { left, top, right, bottom }.grown(MARGIN);
        let (size, shift) = ([page.width().ceil(), page.height().ceil()], [-page.left.floor(), -page.top.floor()]);
        Page { shapes: canvas.0, size, shift }
    }

    /// Returns the left edge of the captions.
    fn draw_y_captions(&self, canvas: &mut Canvas, main: &Axes, pulls: Option<&Axes>) -> f64 {
        let x = main.left().min(pulls.map_or(-30.0, Axes::left)) - 8.0 - CAPTION.line_height() / 2.0;
        let frame = main.panel.frame;
        let (caption, font) = fit(&self.y.caption(), CAPTION, frame.height());
        canvas.text("y-caption", &caption, [x, frame.centre()[1]], Anchor::Upwards, font);
        if let Some(pulls) = pulls {
            canvas.text("pull-caption", "Pull", [x, pulls.panel.frame.centre()[1]], Anchor::Upwards, font);
        }
        x - CAPTION.size / 2.0
    }

    /// Draws the numbers and the caption of x, and returns their bottom edge.
    fn draw_footer(&self, canvas: &mut Canvas, lowest: &Axes) -> f64 {
        lowest.draw_x_numbers(canvas);
        let y = lowest.bottom() + 2.0 + CAPTION.line_height() / 2.0;
        let correction = &lowest.x.correction;
        canvas.text("x-correction", correction, [FRAMES.right, y], Anchor::End, NUMBERS);
        let (caption, font) = fit(&self.x.caption(), CAPTION, FRAMES.width() - 2.2 * NUMBERS.width(correction));
        canvas.text("x-caption", &caption, [FRAMES.centre()[0], y], Anchor::Middle, font);
        y + CAPTION.size / 2.0
    }

    /// Draws upwards from the frame: the factor of y, the warnings and the title. Returns their top edge.
    fn draw_header(&self, canvas: &mut Canvas, main: &Axes) -> f64 {
        let (mut top, centre) = (FRAMES.top - 10.0, FRAMES.centre()[0]);
        if !main.y.correction.is_empty() {
            canvas.text("y-correction", &main.y.correction, [FRAMES.left, top - 8.0], Anchor::Start, NUMBERS);
            top -= NUMBERS.size;
        }
        let lines = self.warnings.iter().flat_map(|line| WARNING.wrap(line, FRAMES.width() - MARGIN)).collect();
        let lines = abridge(lines, MOST_WARNING_LINES, String::from);
        if !lines.is_empty() {
            let height = lines.len() as f64 * WARNING.line_height() + 6.0;
            top -= height;
            canvas.fill("warning-band", Rect::new([FRAMES.left, top], [FRAMES.width(), height]), WARNING_BACKGROUND);
            for (index, line) in lines.iter().enumerate() {
                let y = top + 3.0 + (index as f64 + 0.5) * WARNING.line_height();
                canvas.text("warning", line, [centre, y], Anchor::Middle, WARNING);
            }
        }
        if !self.title.is_empty() {
            top -= TITLE.line_height();
            let (title, font) = fit(&self.title, TITLE, FRAMES.width());
            canvas.text("title", &title, [centre, top + TITLE.size / 2.0], Anchor::Middle, font);
        }
        top
    }
}

/// Makes `text` fit in `room`, first with type up to a quarter smaller and then by shortening it.
fn fit(text: &str, font: Font, room: f64) -> (String, Font) {
    let shrink = if font.width(text) > room { (room / font.width(text)).max(0.75) } else { 1.0 };
    let font = Font { size: (shrink * font.size).floor(), ..font };
    (font.shorten(text, room), font)
}
