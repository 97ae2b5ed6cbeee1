//! The legend and the notes, as blocks of rows.

use super::canvas::{Anchor, Canvas};
use super::font::Font;
use super::marks::MARKER;
use crate::Figure;
use crate::geometry::{Position, Rect};
use crate::style::Style;
use crate::text::abridge;

const MOST_ENTRIES: usize = 40;
const MOST_NOTE_LINES: usize = 45;
/// The length of the sample of a line, and the indent of the label after it.
const SAMPLE: f64 = 47.0;
const INDENT: f64 = SAMPLE + 10.0;
/// The widest label and the widest note, in units of the font's size.
const LABEL_EMS: f64 = 14.0;
const NOTE_EMS: f64 = 22.0;

#[derive(Clone, Copy, Debug)]
enum Sample {
    Points(Style),
    Line(Style),
}

#[derive(Clone, Debug, Default)]
struct Row {
    sample: Option<Sample>,
    indent: f64,
    text: String,
}

/// A column of rows.
#[derive(Clone, Debug)]
pub struct Block {
    rows: Vec<Row>,
    font: Font,
}

impl Block {
    pub fn legend(figure: &Figure, font: Font) -> Self {
        let points = figure.series.iter().map(|series| (&series.label, Sample::Points(series.style)));
        let curves = figure.curves.iter().map(|(curve, style)| (&curve.label, Sample::Line(*style)));
        let rows = points.chain(curves).filter(|(label, _)| !label.is_empty()).map(|(label, sample)| Row {
            sample: Some(sample),
            indent: INDENT,
            text: font.shorten(label, LABEL_EMS * font.size),
        });
        Self { rows: abridge(rows.collect(), MOST_ENTRIES, Row::plain), font }
    }

    /// A long note is wrapped, with a hanging indent, because shortening it could cut a number.
    pub fn notes(figure: &Figure, font: Font) -> Self {
        let lines = figure.notes.iter().flat_map(|note| font.wrap(note, NOTE_EMS * font.size).into_iter().enumerate());
        let rows =
            lines.map(|(line, text)| Row { indent: if line == 0 { 0.0 } else { font.size }, ..Row::plain(text) });
        Self { rows: abridge(rows.collect(), MOST_NOTE_LINES, Row::plain), font }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// This block with `lower` beneath it, after an empty row.
    pub fn above(&self, lower: &Self) -> Self {
        let gap = if self.is_empty() || lower.is_empty() { vec![] } else { vec![Row::default()] };
        Self { rows: [&self.rows[..], &gap, &lower.rows].concat(), font: self.font }
    }

    /// Splits the block into the fewest columns of about equal length that are no taller than `height`.
    pub fn columns(&self, height: f64) -> Vec<Self> {
        let count = self.rows.len().div_ceil((height / self.font.line_height()).max(1.0) as usize);
        let columns = self.rows.chunks(self.rows.len().div_ceil(count.max(1)).max(1));
        columns.map(|rows| Self { rows: rows.to_vec(), font: self.font }).collect()
    }

    pub fn size(&self) -> [f64; 2] {
        let widths = self.rows.iter().map(|row| row.indent + self.font.width(&row.text));
        [widths.fold(0.0, f64::max), self.rows.len() as f64 * self.font.line_height()]
    }

    pub fn draw(&self, canvas: &mut Canvas, [left, top]: Position) {
        canvas.fill("key", Rect::new([left, top], self.size()), "none");
        for (index, row) in self.rows.iter().enumerate() {
            let (x, y) = (left + SAMPLE / 2.0, top + (index as f64 + 0.5) * self.font.line_height());
            match row.sample {
                Some(Sample::Line(style)) => canvas.lines("sample", [[[left, y], [left + SAMPLE, y]]], style),
                Some(Sample::Points(style)) => {
                    let arm = 0.48 * self.font.size;
                    canvas.lines("sample", [[[x - arm, y], [x + arm, y]], [[x, y - arm], [x, y + arm]]], style);
                    canvas.disc("sample", [x, y], MARKER, style.colour);
                }
                None => {}
            }
            let class = if row.sample.is_some() { "legend" } else { "note" };
            canvas.text(class, &row.text, [left + row.indent, y], Anchor::Start, self.font);
        }
    }
}

impl Row {
    fn plain(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}
