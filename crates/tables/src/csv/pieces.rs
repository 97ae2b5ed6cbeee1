//! Cuts a stream at line ends into pieces that threads can parse, and a piece into lines.

use super::input::Input;
use super::split::{Cell, Extent, Span, Splitter, Stop};
use crate::Error;

pub(super) const MAX_LINE_BYTES: usize = 1 << 20;
pub(super) const TOO_LONG: &str = "it is longer than 1 MiB, the limit for a line, or has a quote that is never closed";

/// Small enough to stay in a core's cache from the read to the parse.
const PIECE: u64 = 512 << 10;
const HEAD_STEP: u64 = 64 << 10;
/// The header is looked for in this many lines that are neither empty nor comments, or in `MAX_HEAD_BYTES`.
const HEAD_LINES: usize = 64;
const MAX_HEAD_BYTES: usize = 4 * MAX_LINE_BYTES;

pub(super) struct Line<'a> {
    /// Counted from 1.
    pub number: u64,
    pub extent: Extent,
    bytes: &'a [u8],
    spans: &'a [Span],
}

impl<'a> Line<'a> {
    pub fn text(&self) -> &'a [u8] {
        &self.bytes[self.extent.start..self.extent.end]
    }

    pub fn width(&self) -> usize {
        self.spans.len()
    }

    pub fn cell(&self, index: usize) -> Cell<'a> {
        self.spans[index].of(self.bytes)
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'a>> + Clone {
        self.spans.iter().map(|span| span.of(self.bytes))
    }
}

/// Text that ends with a line end or with the file. That line end, and the one before the piece, may be inside quotes.
pub(super) struct Piece {
    bytes: Vec<u8>,
    /// The number of its first line.
    line: u64,
    is_last: bool,
}

impl Piece {
    /// With `rest` of the piece before it in front.
    pub fn after(self, rest: Option<Self>) -> Self {
        let Some(rest) = rest else { return self };
        Self { bytes: [rest.bytes, self.bytes].concat(), line: rest.line, ..self }
    }

    /// Calls `each` with its lines, and gives back the last if that ends inside quotes.
    #[inline]
    pub fn lines(
        &self,
        file: &str,
        splitter: &Splitter,
        mut each: impl FnMut(&Line<'_>) -> Result<(), Error>,
    ) -> Result<Option<Self>, Error> {
        let (mut ahead, mut number, mut spans) = (&self.bytes[..], self.line, Vec::new());
        while !ahead.is_empty() {
            let problem = match splitter.split(ahead, true, &mut spans) {
                Ok(extent) if extent.end <= MAX_LINE_BYTES => {
                    each(&Line { number, extent, bytes: ahead, spans: &spans })?;
                    (ahead, number) = (&ahead[extent.next..], number + 1 + extent.breaks);
                    continue;
                }
                Err(Stop::OpenQuote) if ahead.len() > MAX_LINE_BYTES => TOO_LONG,
                Err(Stop::OpenQuote) if !self.is_last => {
                    return Ok(Some(Self { bytes: ahead.to_vec(), line: number, is_last: false }));
                }
                Ok(_) | Err(Stop::Unfinished) => TOO_LONG,
                Err(Stop::OpenQuote) => "a quote is never closed; is the file cut off?",
                Err(Stop::TextAfterQuote) => {
                    "a quoted cell goes on after its closing quote; double any quote inside it"
                }
                Err(Stop::ZeroByte) => "it holds a zero byte, so the file is damaged or is not text",
            };
            return Err(Error::line(file, number, problem));
        }
        Ok(None)
    }
}

pub(super) struct Pieces {
    pub input: Input,
    buffer: Vec<u8>,
    is_all: bool,
    is_done: bool,
    line: u64,
}

impl Pieces {
    /// Reads ahead far enough for a header and some rows.
    pub fn new(mut input: Input) -> Result<Self, Error> {
        let (mut buffer, mut is_all) = (Vec::new(), false);
        while !is_all && buffer.len() < MAX_HEAD_BYTES && !has_enough_lines(&buffer) {
            let count = HEAD_STEP.max(buffer.len() as u64);
            is_all = input.append_to(&mut buffer, count)?;
        }
        Ok(Self { input, buffer, is_all, is_done: false, line: 1 })
    }

    /// What has been read ahead, and whether that is all.
    pub fn ahead(&self) -> (&[u8], bool) {
        (&self.buffer, self.is_all)
    }

    /// Goes past some of what is ahead, to the start of the line `number`.
    pub fn go_to(&mut self, bytes: usize, number: u64) {
        self.buffer.drain(..bytes);
        self.line = number;
    }

    fn read(&mut self) -> Result<Piece, Error> {
        let end = loop {
            self.is_all = self.is_all || self.input.append_to(&mut self.buffer, PIECE)?;
            // A carriage return at the very end may be half of a line end.
            let settled = self.buffer.strip_suffix(b"\r").unwrap_or(&self.buffer);
            match settled.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')) {
                Some(at) if !self.is_all => break at + 1,
                _ if self.is_all || self.buffer.len() > MAX_LINE_BYTES + 1 => break self.buffer.len(),
                _ => {}
            }
        };
        let rest = self.buffer.split_off(end);
        let piece = Piece { bytes: std::mem::replace(&mut self.buffer, rest), line: self.line, is_last: self.is_all };
        self.line += super::split::line_ends(&piece.bytes);
        Ok(piece)
    }
}

impl Iterator for Pieces {
    type Item = Result<Piece, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let piece = (!self.is_done).then(|| self.read())?;
        self.is_done = self.is_all || piece.is_err();
        Some(piece)
    }
}

fn has_enough_lines(bytes: &[u8]) -> bool {
    let lines = bytes.split(|byte| matches!(byte, b'\n' | b'\r'));
    lines.filter(|line| !matches!(line.trim_ascii_start(), [] | [b'#', ..])).nth(HEAD_LINES).is_some()
}
