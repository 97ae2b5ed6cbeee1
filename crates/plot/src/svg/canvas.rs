//! Writes SVG elements. All text is escaped here.

use super::font::{FAMILIES, Font};
use crate::geometry::{Position, Rect};
use crate::style::{Colour, Style};
use crate::ticks::Label;

/// Which part of a line of text is at its position. Vertically, it is always the middle of the digits.
#[derive(Clone, Copy, Debug)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// The middle of text that reads upwards.
    Upwards,
}

/// The elements of a document. Each has a `class` that says what it is, for style sheets and tests.
#[derive(Default)]
pub struct Canvas {
    body: String,
}

impl Canvas {
    /// The document that shows `page` of the canvas, on white.
    pub fn finish(self, page: Rect) -> String {
        let (width, height) = (page.width().ceil(), page.height().ceil());
        let size = format!(r#"width="{width}" height="{height}""#);
        let (x, y, body) = (-page.left.floor(), -page.top.floor(), self.body);
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}" font-family="{FAMILIES}">
<rect class="background" {size} fill="#ffffff"/>
<g transform="translate({x} {y})" stroke-linejoin="round">
{body}</g>
</svg>
"##
        )
    }

    /// Strokes a line through the positions of each piece.
    pub fn lines<P: AsRef<[Position]>>(&mut self, class: &str, pieces: impl IntoIterator<Item = P>, style: Style) {
        let path: String = pieces.into_iter().map(|piece| path(piece.as_ref())).collect();
        if !path.is_empty() {
            self.body += &format!("<path class=\"{class}\" d=\"{path}\" fill=\"none\" {}/>\n", stroke(style));
        }
    }

    pub fn polygon(&mut self, class: &str, corners: &[Position], colour: Colour) {
        self.body += &format!("<path class=\"{class}\" d=\"{}Z\" fill=\"{}\"/>\n", path(corners), colour.svg);
    }

    pub fn disc(&mut self, class: &str, [x, y]: Position, radius: f64, colour: Colour) {
        let shape = format!(r#"cx="{x:.2}" cy="{y:.2}" r="{radius:.2}""#);
        self.body += &format!("<circle class=\"{class}\" {shape} fill=\"{}\"/>\n", colour.svg);
    }

    pub fn outline(&mut self, class: &str, rect: Rect, style: Style) {
        self.rect(class, rect, &format!(r#"fill="none" {}"#, stroke(style)));
    }

    pub fn fill(&mut self, class: &str, rect: Rect, colour: &str) {
        self.rect(class, rect, &format!(r#"fill="{colour}""#));
    }

    fn rect(&mut self, class: &str, rect: Rect, paint: &str) {
        let (x, y, width, height) = (rect.left, rect.top, rect.width(), rect.height());
        let shape = format!(r#"x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}""#);
        self.body += &format!("<rect class=\"{class}\" {shape} {paint}/>\n");
    }

    pub fn text(&mut self, class: &str, text: &str, at: Position, anchor: Anchor, font: Font) {
        if !text.is_empty() {
            self.markup(class, &escape(text), at, anchor, font);
        }
    }

    /// Raises the exponent by markup, because many faces lack some of the superscript characters.
    pub fn label(&mut self, class: &str, label: &Label, at: Position, anchor: Anchor, font: Font) {
        let mut markup = escape(&label.digits);
        if let Some(exponent) = label.exponent {
            let (rise, size, exponent) = (0.4 * font.size, 0.72 * font.size, exponent.to_string().replace('-', "−"));
            markup += &format!(r#"<tspan dy="-{rise:.2}" font-size="{size:.2}">{exponent}</tspan>"#);
        }
        self.markup(class, &markup, at, anchor, font);
    }

    fn markup(&mut self, class: &str, markup: &str, [x, y]: Position, anchor: Anchor, font: Font) {
        let anchor = match anchor {
            Anchor::Start => String::new(),
            Anchor::Middle => r#" text-anchor="middle""#.into(),
            Anchor::End => r#" text-anchor="end""#.into(),
            Anchor::Upwards => format!(r#" text-anchor="middle" transform="rotate(-90 {x:.2} {y:.2})""#),
        };
        // Viewers disagree about `dominant-baseline`, so the baseline is worked out here.
        let (baseline, size, colour) = (y + 0.36 * font.size, font.size, font.colour.svg);
        let attributes = format!(r#"x="{x:.2}" y="{baseline:.2}" font-size="{size}" fill="{colour}"{anchor}"#);
        self.body += &format!("<text class=\"{class}\" {attributes}>{markup}</text>\n");
    }
}

fn path(positions: &[Position]) -> String {
    let command = |index| if index == 0 { 'M' } else { 'L' };
    positions.iter().enumerate().map(|(index, [x, y])| format!("{}{x:.2} {y:.2}", command(index))).collect()
}

fn stroke(style: Style) -> String {
    let dashes = style.dashes.map(|dashes| format!(r#" stroke-dasharray="{dashes}""#)).unwrap_or_default();
    format!(r#"stroke="{}" stroke-width="{}"{dashes}"#, style.colour.svg, style.width)
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
