//! The fonts, and how much room text takes in them.

use crate::style::{Colour, INK};
use crate::text;

#[derive(Clone, Copy, Debug)]
pub struct Font {
    pub size: f64,
    pub colour: Colour,
}

impl Font {
    pub const fn new(size: f64) -> Self {
        Self { size, colour: INK }
    }

    pub fn line_height(self) -> f64 {
        1.35 * self.size
    }

    pub fn width(self, text: &str) -> f64 {
        text::width(text, |c| self.advance(c))
    }

    pub fn shorten(self, text: &str, room: f64) -> String {
        text::shorten(text, room, |c| self.advance(c))
    }

    pub fn wrap(self, text: &str, room: f64) -> Vec<String> {
        text::wrap(text, room, |c| self.advance(c))
    }

    /// A slight overestimate, since the viewer of an SVG chooses the face.
    fn advance(self, c: char) -> f64 {
        let ems = match c {
            ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '|' | '/' => 0.3,
            'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '!' | '¹' | '²' | '³' | '⁰'..='₎' => 0.37,
            'm' | 'M' | 'W' | '%' | '@' => 0.9,
            'w' | '+' | '−' | '±' | '×' | '=' | '<' | '>' | '#' | '&' | '^' | '~' | '→' => 0.76,
            'A'..='Z' => 0.7,
            _ if c.is_ascii() => 0.58,
            'α'..='ψ' | 'ß'..='ÿ' => 0.62,
            '\u{a0}'..='\u{52f}' => 0.8,
            _ => 1.0,
        };
        ems * self.size
    }
}
