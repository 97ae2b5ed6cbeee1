//! The first lines of a file, as one separator would split them.

use std::collections::HashMap;

use super::split::{Cell, Extent, Separator, Splitter, Stop};
use super::value::Value;

/// Bounds on the work for each separator.
const MAX_ROWS: usize = 100;
const MAX_CELLS: usize = 200_000;
const MAX_COMMENTS: usize = 100;

/// A line that is not empty.
pub(super) struct Row<'a> {
    pub number: u64,
    /// The line without its padding and its end.
    pub text: &'a [u8],
    /// The offset and the number of the next line.
    pub next: (usize, u64),
    pub cells: Vec<Cell<'a>>,
    pub values: Vec<Value>,
}

impl<'a> Row<'a> {
    /// The number of cells, without the empty ones at the end.
    pub fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.bytes.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn words(&self) -> usize {
        self.values.iter().filter(|&&value| value == Value::Text).count()
    }

    /// Whether some cell holds a number, a boolean or a word for a missing value, none of which is likely as a name.
    pub fn has_data(&self) -> bool {
        self.cells.iter().zip(&self.values).any(|(cell, &value)| value != Value::Text && !cell.bytes.is_empty())
    }

    /// This comment, with what follows its `#` split into cells.
    pub fn uncommented(&self, separator: Separator) -> Option<Self> {
        let text = &self.text[self.text.iter().position(|&byte| byte != b'#')?..];
        let mut spans = Vec::new();
        Splitter::new(separator).split(text, true, &mut spans).ok()?;
        let cells: Vec<Cell<'a>> = spans.iter().map(|span| span.of(text)).collect();
        Some(Self { values: values(&cells), cells, ..*self })
    }
}

fn values(cells: &[Cell<'_>]) -> Vec<Value> {
    cells.iter().map(|cell| Value::of(cell.bytes)).collect()
}

pub(super) struct Sample<'a> {
    pub separator: Separator,
    pub rows: Vec<Row<'a>>,
    /// The last of the comments above the first row.
    pub comments: Vec<Row<'a>>,
    /// The usual number of cells in a row.
    pub width: usize,
    /// The line that the sample ends in the middle of, and the bytes that it has of it.
    pub unfinished: Option<(u64, usize)>,
}

impl<'a> Sample<'a> {
    pub fn new(head: &'a [u8], is_all: bool, separator: Separator) -> Self {
        let mut sample = Self { separator, rows: Vec::new(), comments: Vec::new(), width: 0, unfinished: None };
        let (splitter, mut spans) = (Splitter::new(separator), Vec::new());
        let (mut at, mut number, mut cell_count) = (0, 1, 0);
        while at < head.len() && sample.rows.len() < MAX_ROWS && cell_count < MAX_CELLS {
            let bytes = &head[at..];
            let (extent, cells) = match splitter.split(bytes, is_all, &mut spans) {
                Ok(extent) => (extent, spans.iter().map(|span| span.of(bytes)).collect()),
                Err(Stop::Unfinished) => {
                    sample.unfinished = Some((number, bytes.len()));
                    break;
                }
                // A title may use quotes as it likes. Among the rows, this is reported when they are read.
                Err(_) => {
                    let extent = physical_line(bytes);
                    (extent, vec![Cell { bytes: &bytes[..extent.end], is_quoted: false }])
                }
            };
            let next = (at + extent.next, number + 1 + extent.breaks);
            let row = Row { number, text: &bytes[extent.start..extent.end], next, values: values(&cells), cells };
            (at, number) = next;
            if extent.is_comment && sample.rows.is_empty() {
                sample.comments.drain(..sample.comments.len().saturating_sub(MAX_COMMENTS));
                sample.comments.push(row);
            } else if row.filled() != 0 {
                cell_count += row.cells.len();
                sample.rows.push(row);
            }
        }
        sample.width = usual_width(&sample.rows);
        sample
    }
}

fn physical_line(bytes: &[u8]) -> Extent {
    let end = bytes.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(bytes.len());
    let next = if bytes[end..].starts_with(b"\r\n") { end + 2 } else { bytes.len().min(end + 1) };
    Extent { end, next, ..Extent::default() }
}

/// The commonest among the rows with data, or among all if there are none. Of two as common, the later wins.
fn usual_width(rows: &[Row<'_>]) -> usize {
    let any_data = rows.iter().any(Row::has_data);
    let widths: Vec<usize> = rows.iter().filter(|row| row.has_data() || !any_data).map(|row| row.cells.len()).collect();
    let mut counts: HashMap<usize, usize> = HashMap::new();
    widths.iter().for_each(|&width| *counts.entry(width).or_default() += 1);
    widths.into_iter().max_by_key(|width| counts[width]).unwrap_or(0)
}
