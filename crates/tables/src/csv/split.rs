//! Cuts one line into cells.
//!
//! The `csv` crate will not do here: it lets a quote that is never closed swallow the rest of the file, and it knows
//! neither runs of spaces, nor padding before a quote, nor the number of a line that ends in a carriage return.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::decode;

/// Errors as spreadsheets show them. A line that starts with one is a row, and not a comment.
const SPREADSHEET_ERRORS: [&[u8]; 9] =
    [b"#N/A", b"#NA", b"#NAME?", b"#DIV/0!", b"#VALUE!", b"#REF!", b"#NUM!", b"#NULL!", b"#SPILL!"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
    /// The file has one column.
    None,
}

/// A cell without its padding and its outer quotes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell<'a> {
    pub bytes: &'a [u8],
    pub is_quoted: bool,
}

impl<'a> Cell<'a> {
    pub fn text(self) -> Cow<'a, str> {
        let text = decode(self.bytes);
        if self.is_quoted && text.contains('"') { text.replace("\"\"", "\"").into() } else { text }
    }
}

/// Where a cell is in its line.
#[derive(Clone, Debug)]
pub(super) struct Span {
    range: Range<usize>,
    is_quoted: bool,
}

impl Span {
    #[inline]
    pub fn of<'a>(&self, line: &'a [u8]) -> Cell<'a> {
        let bytes = &line[self.range.clone()];
        Cell { bytes: if self.is_quoted { bytes } else { bytes.trim_ascii_end() }, is_quoted: self.is_quoted }
    }
}

/// The extent of a line, which goes on through line ends that are inside quotes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    /// Where it starts, after any byte-order mark and padding.
    pub start: usize,
    /// Where its line end starts.
    pub end: usize,
    /// Where the next line starts.
    pub next: usize,
    /// Line ends inside quotes.
    pub breaks: u64,
    pub is_comment: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    /// More bytes are needed to tell.
    Unfinished,
    OpenQuote,
    TextAfterQuote,
    ZeroByte,
}

pub(super) struct Splitter {
    separator: Separator,
    ends_cell: [bool; 256],
}

impl Splitter {
    pub fn new(separator: Separator) -> Self {
        let ends_cell = std::array::from_fn(|byte| match (byte as u8, separator) {
            (b'\n' | b'\r' | 0, _) | (b' ' | b'\t', Separator::Spaces) => true,
            (byte, _) => separator == Separator::Byte(byte),
        });
        Self { separator, ends_cell }
    }

    /// Finds the cells of the line that `bytes` starts with. A comment has none. `is_all` says that the file ends
    /// where `bytes` does.
    #[inline(always)]
    pub fn split(&self, bytes: &[u8], is_all: bool, cells: &mut Vec<Span>) -> Result<Extent, Stop> {
        cells.clear();
        // Files that were joined bring their byte-order marks along.
        let start = self.skip_padding(bytes, if bytes.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 });
        let is_comment = bytes.get(start) == Some(&b'#') && !self.is_spreadsheet_error(&bytes[start..]);
        let (end, breaks) = if is_comment {
            (find(bytes, start, |byte| matches!(byte, b'\n' | b'\r' | 0)), 0)
        } else {
            self.cells(bytes, start, is_all, cells)?
        };
        let next = match bytes[end..] {
            [] | [b'\r'] if !is_all => return Err(Stop::Unfinished),
            [] => end,
            [b'\r', b'\n', ..] => end + 2,
            [b'\r' | b'\n', ..] => end + 1,
            [0, ..] => return Err(Stop::ZeroByte),
            _ => return Err(Stop::TextAfterQuote),
        };
        Ok(Extent { start, end, next, breaks, is_comment })
    }

    /// Returns the end of the last cell, and the number of line ends inside quotes.
    #[inline(always)]
    fn cells(&self, bytes: &[u8], mut at: usize, is_all: bool, cells: &mut Vec<Span>) -> Result<(usize, u64), Stop> {
        let mut breaks = 0;
        loop {
            let end = if bytes.get(at) == Some(&b'"') {
                let close = closing_quote(bytes, at + 1, is_all)?;
                breaks += line_ends(&bytes[at..close]);
                cells.push(Span { range: at + 1..close, is_quoted: true });
                if self.separator == Separator::Spaces { close + 1 } else { self.skip_padding(bytes, close + 1) }
            } else {
                let end = find(bytes, at, |byte| self.ends_cell[usize::from(byte)]);
                cells.push(Span { range: at..end, is_quoted: false });
                end
            };
            match (self.separator, bytes.get(end)) {
                (Separator::Byte(separator), Some(&byte)) if byte == separator => {
                    at = self.skip_padding(bytes, end + 1);
                }
                (Separator::Spaces, Some(b' ' | b'\t')) => {
                    at = self.skip_padding(bytes, end);
                    if matches!(bytes.get(at), None | Some(b'\n' | b'\r')) {
                        return Ok((at, breaks));
                    }
                }
                _ => return Ok((end, breaks)),
            }
        }
    }

    fn skip_padding(&self, bytes: &[u8], at: usize) -> usize {
        find(bytes, at, |byte| byte != b' ' && (byte != b'\t' || self.separator == Separator::Byte(b'\t')))
    }

    fn is_spreadsheet_error(&self, line: &[u8]) -> bool {
        let cell = line[..find(line, 0, |byte| self.ends_cell[usize::from(byte)])].trim_ascii_end();
        SPREADSHEET_ERRORS.contains(&cell)
    }
}

/// The index of the first such byte from `from` on, or else the length.
fn find(bytes: &[u8], from: usize, is_wanted: impl Fn(u8) -> bool) -> usize {
    bytes[from..].iter().position(|&byte| is_wanted(byte)).map_or(bytes.len(), |offset| from + offset)
}

fn closing_quote(bytes: &[u8], mut at: usize, is_all: bool) -> Result<usize, Stop> {
    loop {
        at = find(bytes, at, |byte| byte == b'"' || byte == 0);
        match bytes[at..] {
            [] => return Err(if is_all { Stop::OpenQuote } else { Stop::Unfinished }),
            [0, ..] => return Err(Stop::ZeroByte),
            [_, b'"', ..] => at += 2,
            _ => return Ok(at),
        }
    }
}

pub(super) fn line_ends(bytes: &[u8]) -> u64 {
    let Some((last, before)) = bytes.split_last() else { return 0 };
    // Counts of one byte, without branches, let the compiler use wide registers.
    let ends = |(bytes, next): (&[u8], &[u8])| {
        let pairs = bytes.iter().zip(next);
        pairs.fold(0_u8, |sum, (&byte, &next)| {
            sum.wrapping_add(u8::from((byte == b'\n') | (byte == b'\r') & (next != b'\n')))
        })
    };
    let blocks = before.chunks(224).zip(bytes[1..].chunks(224));
    blocks.map(|block| u64::from(ends(block))).sum::<u64>() + u64::from(matches!(last, b'\n' | b'\r'))
}
