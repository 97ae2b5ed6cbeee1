//! Takes a stream line by line, through a buffer of bounded size.

use super::split::{Cell, Extent, Span, Splitter, Stop};
use crate::Error;
use crate::input::Input;

pub(super) const MAX_LINE_BYTES: usize = 1 << 20;
pub(super) const TOO_LONG: &str = "it is longer than 1 MiB, the limit for a line, or has a quote that is never closed";

const CHUNK: u64 = 64 << 10;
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

pub(super) struct Lines {
    pub input: Input,
    buffer: Vec<u8>,
    at: usize,
    is_all: bool,
    number: u64,
    spans: Vec<Span>,
}

impl Lines {
    /// Reads ahead far enough for a header and some rows.
    pub fn new(input: Input) -> Result<Self, Error> {
        let mut lines = Self { input, buffer: Vec::new(), at: 0, is_all: false, number: 1, spans: Vec::new() };
        while !lines.is_all && lines.buffer.len() < MAX_HEAD_BYTES && !has_enough_lines(&lines.buffer) {
            lines.fill()?;
        }
        Ok(lines)
    }

    /// What has been read ahead, and whether that is all.
    pub fn ahead(&self) -> (&[u8], bool) {
        (&self.buffer[self.at..], self.is_all)
    }

    /// Goes past some of what is ahead, to the start of the line `number`.
    pub fn skip(&mut self, bytes: usize, number: u64) {
        (self.at, self.number) = (self.at + bytes, number);
    }

    #[inline]
    pub fn next(&mut self, splitter: &Splitter) -> Result<Option<Line<'_>>, Error> {
        let extent = loop {
            let ahead = &self.buffer[self.at..];
            if ahead.is_empty() && self.is_all {
                return Ok(None);
            }
            let problem = match splitter.split(ahead, self.is_all, &mut self.spans) {
                Ok(extent) if extent.end <= MAX_LINE_BYTES => break extent,
                Err(Stop::Unfinished) if ahead.len() <= MAX_LINE_BYTES + 1 => {
                    self.fill()?;
                    continue;
                }
                Ok(_) | Err(Stop::Unfinished) => TOO_LONG,
                Err(Stop::OpenQuote) => "a quote is never closed; is the file cut off?",
                Err(Stop::TextAfterQuote) => {
                    "a quoted cell goes on after its closing quote; double any quote inside it"
                }
                Err(Stop::ZeroByte) => "it holds a zero byte, so the file is damaged or is not text",
            };
            return Err(Error::line(&self.input.name, self.number, problem));
        };
        let line = Line { number: self.number, extent, bytes: &self.buffer[self.at..], spans: &self.spans };
        self.at += extent.next;
        self.number += 1 + extent.breaks;
        Ok(Some(line))
    }

    /// Reads at least as much again as is ahead, so that a long line is split only a few times.
    fn fill(&mut self) -> Result<(), Error> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        let count = CHUNK.max(self.buffer.len() as u64);
        self.is_all = self.input.append_to(&mut self.buffer, count)?;
        Ok(())
    }
}

fn has_enough_lines(bytes: &[u8]) -> bool {
    let lines = bytes.split(|byte| matches!(byte, b'\n' | b'\r'));
    lines.filter(|line| !matches!(line.trim_ascii_start(), [] | [b'#', ..])).nth(HEAD_LINES).is_some()
}
