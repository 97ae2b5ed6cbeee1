//! A buffer over a stream that can look any distance ahead.

use bytes::Bytes;

use super::input::{Input, Pulled};
use crate::Format;
use crate::progress::Progress;

/// Small enough to stay in the processor's cache between being filled and being copied from.
const FIRST_CAPACITY: usize = 256 << 10;

/// The bytes not yet consumed are `buffer[start..end]` and then `block[block_at..]`.
///
/// A stream is read into the buffer. Blocks are copied to it only to show bytes of several at once, so the buffer
/// always ends with those before `block_at`.
pub(super) struct Window<R> {
    input: R,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    block: Bytes,
    block_at: usize,
    pub progress: Progress,
}

impl<R: Input> Window<R> {
    pub(super) fn new(input: R) -> Self {
        let (buffer, block) = Default::default();
        Self { input, buffer, start: 0, end: 0, block, block_at: 0, progress: Progress::new(Format::Mdf, 0) }
    }

    /// The next `len` bytes, or fewer if the input ends or fails before them.
    pub(super) fn peek(&mut self, len: usize) -> &[u8] {
        loop {
            let buffered = self.end - self.start;
            if let Some(at) = self.block_at.checked_sub(buffered)
                && (at + len <= self.block.len() || self.progress.ended)
            {
                (self.start, self.end, self.block_at) = (0, 0, at);
                return &self.block[at..self.block.len().min(at + len)];
            }
            if buffered >= len || (self.progress.ended && self.block_at == self.block.len()) {
                return &self.buffer[self.start..self.end.min(self.start + len)];
            }
            self.fetch(len - buffered);
        }
    }

    /// The next `len` bytes without a copy, if they are all in one block.
    pub(super) fn share(&mut self, len: usize) -> Option<Bytes> {
        (self.peek(len).len() == len && self.start == self.end)
            .then(|| self.block.slice(self.block_at..self.block_at + len))
    }

    /// Moves past `len` bytes that [`Self::peek`] has shown.
    pub(super) fn consume(&mut self, len: usize) {
        let buffered = len.min(self.end - self.start);
        self.start += buffered;
        self.block_at += len - buffered;
        self.progress.offset += len as u64;
        debug_assert!(self.block_at <= self.block.len());
    }

    /// Takes one step towards having `missing` more bytes at hand.
    fn fetch(&mut self, missing: usize) {
        if self.end == self.buffer.len() {
            self.make_room();
        }
        let (room, rest) = (&mut self.buffer[self.end..], &self.block[self.block_at..]);
        if !rest.is_empty() {
            let count = missing.min(rest.len()).min(room.len());
            room[..count].copy_from_slice(&rest[..count]);
            self.end += count;
            self.block_at += count;
            return;
        }
        match self.input.pull(room) {
            Ok(Pulled::Written(count)) => self.end += count,
            Ok(Pulled::Block(block)) => (self.block, self.block_at) = (block, 0),
            Ok(Pulled::End) => self.progress.ended = true,
            Err(error) => self.progress.fail(error),
        }
    }

    /// Grows only when full of real bytes, and moves them only when that frees a fair share of the buffer. So a
    /// header's claim costs no memory, and looking far ahead from many nearby places still takes linear time.
    fn make_room(&mut self) {
        if self.start > (self.end - self.start) / 4 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        } else {
            let more = (self.end / 2).max(FIRST_CAPACITY);
            self.buffer.reserve_exact(more);
            self.buffer.resize(self.end + more, 0);
        }
    }
}
