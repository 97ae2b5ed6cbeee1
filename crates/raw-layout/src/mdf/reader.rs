//! Cuts a stream into records, and finds its way back after damage.

use std::io::{self, Read};
use std::iter::FusedIterator;

use bytes::Bytes;

use super::header::{Frame, LOOK_AHEAD};
use super::window::Window;
use super::{Blocks, Damage, Input, Record, event, foreign};
use crate::bank::BANK_HEADER_LEN;
use crate::{Cause, ReadError};

/// How far to look for a first record before concluding that the input is not MDF.
const FIRST_RECORD_WITHIN: usize = 4 << 20;
/// How much of a damaged stretch is searched at a time.
const SEARCH_STEP: usize = 4 << 10;

/// Yields the records of an MDF stream. It buffers, so give it a bare file.
///
/// Each damaged stretch gives one error for which [`ReadError::is_damage`] holds, and reading goes on at the next
/// plausible header. Any other error is the last item.
///
/// A record is yielded once the header after it, or the end of the input, has been seen. That is how a record that
/// was cut off and then appended to is told from a whole one, even without a checksum.
pub struct Reader<R> {
    window: Window<R>,
}

impl<R: Read> Reader<R> {
    /// Starts at the current position of `input`, which counts as offset 0.
    pub fn new(input: R) -> Self {
        Self { window: Window::new(input) }
    }
}

impl<I: Iterator<Item = io::Result<Bytes>>> Reader<Blocks<I>> {
    /// Reads the bytes of `blocks`, which may have any lengths, with the same results as [`Reader::new`].
    ///
    /// A record within one block shares it, and so keeps all of it alive. One that straddles blocks is copied, and so
    /// are those in blocks that had to be joined to judge a damaged header.
    pub fn from_blocks(blocks: I) -> Self {
        Self { window: Window::new(Blocks(blocks)) }
    }
}

impl<R: Input> Reader<R> {
    /// Takes the record that starts here, if all of it is present.
    fn record(&mut self) -> Result<Record, Damage> {
        let (offset, frame) = (self.window.progress.offset, Frame::parse(self.window.peek(LOOK_AHEAD))?);
        // Before looking beyond the record, which may move on to another block.
        let shared = self.window.share(frame.len);
        let is_confirmed = self.check_whole(frame)?;
        let bytes = shared.unwrap_or_else(|| Bytes::copy_from_slice(self.window.peek(frame.len)));
        self.window.consume(frame.len);
        Ok(Record::new(offset, frame, is_confirmed, bytes))
    }

    /// Checks that all of the record that starts here is present, and says whether a header or the end follows it.
    fn check_whole(&mut self, Frame { len: size, .. }: Frame) -> Result<bool, Damage> {
        let bytes = self.window.peek(size + LOOK_AHEAD);
        if bytes.len() == size || bytes.get(size..).is_some_and(Frame::is_plausible) {
            return Ok(true);
        }
        // Either the damage comes after this record, or the record is short and the next one starts inside it.
        match find_header(bytes, 1).filter(|&at| at < size) {
            Some(present) => Err(Damage::CutOff { present, size }),
            None if bytes.len() < size => Err(Damage::CutOff { present: bytes.len(), size }),
            None => Ok(false),
        }
    }

    /// Moves on to the next plausible header, and returns false if the input ends first.
    fn skip_to_header(&mut self) -> bool {
        let mut from = 1;
        loop {
            let bytes = self.window.peek(SEARCH_STEP);
            let len = bytes.len();
            if let Some(at) = find_header(bytes, from) {
                self.window.consume(at);
                return true;
            }
            if len < SEARCH_STEP {
                self.window.consume(len);
                return false;
            }
            // Keep the places that were too near the end to judge, and a bank header's worth before them.
            from = BANK_HEADER_LEN;
            self.window.consume(len - (LOOK_AHEAD - 1) - from);
        }
    }

    /// Says what the input is, if its bad beginning is more than a damaged record.
    fn foreign_input(&mut self) -> Option<Cause> {
        let start = self.window.peek(LOOK_AHEAD);
        if let Some(cause) = foreign::identify(start) {
            return Some(cause);
        }
        if foreign::resembles_header(start) {
            return None;
        }
        let start = self.window.peek(FIRST_RECORD_WITHIN);
        find_header(start, 1).is_none().then(|| foreign::describe(start))
    }

    fn recover(&mut self, offset: u64, damage: Damage) -> Option<ReadError> {
        if offset == 0
            && let Some(cause) = self.foreign_input()
        {
            return self.window.progress.finish(offset, Some(cause));
        }
        while self.skip_to_header() {
            if Frame::parse(self.window.peek(LOOK_AHEAD)).and_then(|frame| self.check_whole(frame)).is_ok() {
                return Some(self.window.progress.error(offset, damage.into()));
            }
        }
        self.window.progress.finish(offset, Some(damage.into()))
    }
}

impl<R: Input> Iterator for Reader<R> {
    type Item = Result<Record, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let offset = self.window.progress.next_offset()?;
        if self.window.peek(1).is_empty() {
            return self.window.progress.finish(offset, None).map(Err);
        }
        match self.record() {
            Ok(record) => Some(Ok(record)),
            Err(damage) => self.recover(offset, damage).map(Err),
        }
    }
}

impl<R: Input> FusedIterator for Reader<R> {}

/// The first place at or after `from` that holds a plausible header, other than the copy in a DAQ status bank.
fn find_header(bytes: &[u8], from: usize) -> Option<usize> {
    (from..bytes.len()).find(|&at| Frame::is_plausible(&bytes[at..]) && !event::ends_with_status_header(&bytes[..at]))
}
