//! Collects lines of text, with or without colour.

use unicode_width::UnicodeWidthChar;

use crate::style::{Colour, INK};
use crate::text;

/// The space between items that share a line.
const SEPARATOR: &str = "   ";

/// Characters with their colours.
pub type Span = Vec<(char, Colour)>;

pub fn span(text: &str, colour: Colour) -> Span {
    text.chars().map(|c| (c, colour)).collect()
}

/// The columns that a character takes.
fn measure(c: char) -> f64 {
    c.width().unwrap_or(0) as f64
}

pub fn width(text: &str) -> usize {
    text::width(text, measure) as usize
}

pub fn shorten(text: &str, room: usize) -> String {
    text::shorten(text, room as f64, measure)
}

pub fn wrap(text: &str, room: usize) -> Vec<String> {
    text::wrap(text, room as f64, measure)
}

pub struct Page {
    pub columns: usize,
    colour: bool,
    text: String,
}

impl Page {
    pub fn new(columns: usize, colour: bool) -> Self {
        Self { columns, colour, text: String::new() }
    }

    pub fn finish(self) -> String {
        self.text
    }

    /// Adds a line without its trailing spaces, unless it is blank. It leaves the terminal in its default colour.
    pub fn line(&mut self, line: &[(char, Colour)]) {
        let Some(last) = line.iter().rposition(|&(c, _)| c != ' ') else { return };
        for run in line[..=last].chunk_by(|a, b| a.1.ansi == b.1.ansi) {
            let text: String = run.iter().map(|&(c, _)| c).collect();
            match run[0].1.ansi {
                ansi if self.colour && !ansi.is_empty() => self.text += &format!("\x1b[{ansi}m{text}\x1b[0m"),
                _ => self.text += &text,
            }
        }
        self.text.push('\n');
    }

    /// Adds `text`, shortened to fit after `indent` spaces.
    pub fn text(&mut self, indent: usize, text: &str, colour: Colour) {
        self.line(&span(&(" ".repeat(indent) + &shorten(text, self.columns - indent)), colour));
    }

    /// Adds as many of `items` to each line as fit. None may be wider than the page.
    pub fn flow(&mut self, items: impl IntoIterator<Item = Span>) {
        let mut line = Span::new();
        for item in items {
            let needed: f64 = line.iter().chain(&item).map(|&(c, _)| measure(c)).sum();
            if needed as usize + SEPARATOR.len() > self.columns {
                self.line(&std::mem::take(&mut line));
            }
            if !line.is_empty() {
                line.extend(span(SEPARATOR, INK));
            }
            line.extend(item);
        }
        self.line(&line);
    }
}
