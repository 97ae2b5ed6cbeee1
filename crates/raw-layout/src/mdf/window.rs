//! A buffer over a stream that can look any distance ahead.

use std::io::{self, Read};

/// Small enough to stay in the processor's cache between being filled and being copied from.
const FIRST_CAPACITY: usize = 256 << 10;

pub(super) struct Window<R> {
    input: R,
    buffer: Vec<u8>,
    /// `buffer[start..end]` has been read and not yet consumed.
    start: usize,
    end: usize,
    offset: u64,
    ended: bool,
    failure: Option<io::Error>,
}

impl<R: Read> Window<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), start: 0, end: 0, offset: 0, ended: false, failure: None }
    }

    /// The position in the stream of the first byte not yet consumed.
    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    /// The next `len` bytes, or fewer if the input ends or fails before them.
    pub(super) fn peek(&mut self, len: usize) -> &[u8] {
        while self.end - self.start < len && !self.ended {
            if self.end == self.buffer.len() {
                self.make_room();
            }
            match self.input.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.ended = true,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.ended, self.failure) = (true, Some(error)),
            }
        }
        &self.buffer[self.start..self.end.min(self.start + len)]
    }

    /// Moves past `len` bytes that [`Self::peek`] has shown.
    pub(super) fn consume(&mut self, len: usize) {
        debug_assert!(len <= self.end - self.start);
        self.start += len;
        self.offset += len as u64;
    }

    /// The error that ended the input, if one did.
    pub(super) fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take()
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
