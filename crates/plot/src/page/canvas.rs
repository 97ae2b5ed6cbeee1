//! What is on a page, in the order in which it is painted.

use super::font::Font;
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

pub struct Text {
    pub words: String,
    /// It is raised and made smaller, because many faces lack some of the superscript characters.
    pub exponent: Option<String>,
    pub at: Position,
    pub anchor: Anchor,
    pub font: Font,
}

impl Text {
    /// Viewers disagree about SVG's `dominant-baseline`, so it is worked out here.
    pub fn baseline(&self) -> f64 {
        self.at[1] + 0.36 * self.font.size
    }

    /// The exponent's rise and size.
    pub fn superscript(&self) -> [f64; 2] {
        [0.4, 0.72].map(|share| share * self.font.size)
    }
}

pub enum Shape {
    /// A line through the positions of each piece.
    Lines(Vec<Vec<Position>>, Style),
    Polygon(Vec<Position>, Colour),
    /// With its radius.
    Disc(Position, f64, Colour),
    Outline(Rect, Style),
    /// Its colour is `#rrggbb` or `none`.
    Fill(Rect, String),
    Text(Text),
}

/// Each shape has a class that says what it is, for style sheets and tests.
#[derive(Default)]
pub struct Canvas(pub Vec<(String, Shape)>);

impl Canvas {
    fn add(&mut self, class: &str, shape: Shape) {
        self.0.push((class.to_owned(), shape));
    }

    pub fn lines<P: AsRef<[Position]>>(&mut self, class: &str, pieces: impl IntoIterator<Item = P>, style: Style) {
        let pieces: Vec<Vec<Position>> = pieces.into_iter().map(|piece| piece.as_ref().to_vec()).collect();
        if pieces.iter().any(|piece| !piece.is_empty()) {
            self.add(class, Shape::Lines(pieces, style));
        }
    }

    pub fn polygon(&mut self, class: &str, corners: &[Position], colour: Colour) {
        self.add(class, Shape::Polygon(corners.to_vec(), colour));
    }

    pub fn disc(&mut self, class: &str, centre: Position, radius: f64, colour: Colour) {
        self.add(class, Shape::Disc(centre, radius, colour));
    }

    pub fn outline(&mut self, class: &str, rect: Rect, style: Style) {
        self.add(class, Shape::Outline(rect, style));
    }

    pub fn fill(&mut self, class: &str, rect: Rect, colour: &str) {
        self.add(class, Shape::Fill(rect, colour.to_owned()));
    }

    pub fn text(&mut self, class: &str, words: &str, at: Position, anchor: Anchor, font: Font) {
        if !words.is_empty() {
            self.add(class, Shape::Text(Text { words: words.to_owned(), exponent: None, at, anchor, font }));
        }
    }

    pub fn label(&mut self, class: &str, label: &Label, at: Position, anchor: Anchor, font: Font) {
        let exponent = label.exponent.map(|exponent| exponent.to_string().replace('-', "−"));
        self.add(class, Shape::Text(Text { words: label.digits.clone(), exponent, at, anchor, font }));
    }
}
