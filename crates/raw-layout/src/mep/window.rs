//! A buffer over a stream that can look any distance ahead, and hands over large packets without copying them.

use std::io::{self, Read};

use bytes::Bytes;

use crate::Format;
use crate::progress::Progress;

/// The least that the input is asked for at a time.
const READ_AHEAD: usize = 64 << 10;

pub(super) struct Window<R> {
    input: R,
    /// `buffer[start..]` has been read and not yet consumed.
    buffer: Vec<u8>,
    start: usize,
    /// The length of the last packet handed over, which the next one is likely to have too.
    usual_len: usize,
    pub progress: Progress,
}

impl<R: Read> Window<R> {
    pub(super) fn new(input: R, offset: u64) -> Self {
        Self { input, buffer: Vec::new(), start: 0, usual_len: 0, progress: Progress::new(Format::Mep, offset) }
    }

    /// The next `len` bytes, or fewer if the input ends or fails before them.
    pub(super) fn peek(&mut self, len: usize) -> &[u8] {
        while self.held() < len && !self.progress.ended {
            match self.read_towards(len) {
                Ok(count) => self.progress.ended = count == 0,
                Err(error) => self.progress.fail(error),
            }
        }
        &self.buffer[self.start..self.start + len.min(self.held())]
    }

    /// Moves past `len` bytes that [`Self::peek`] has shown.
    pub(super) fn consume(&mut self, len: usize) {
        debug_assert!(len <= self.held());
        self.start += len;
        self.progress.offset += len as u64;
    }

    /// As [`Self::consume`], but returns the bytes. Copies either them or the rest, whichever is less.
    pub(super) fn take(&mut self, len: usize) -> Bytes {
        let taken = self.start..self.start + len;
        self.consume(len);
        if len <= self.held().max(READ_AHEAD) {
            return Bytes::copy_from_slice(&self.buffer[taken]);
        }
        let rest = self.buffer.split_off(taken.end);
        (self.start, self.usual_len) = (0, len);
        Bytes::from(std::mem::replace(&mut self.buffer, rest)).slice(taken)
    }

    fn held(&self) -> usize {
        self.buffer.len() - self.start
    }

    /// Reads some more, and never waits for bytes beyond the next `len`.
    fn read_towards(&mut self, len: usize) -> io::Result<usize> {
        self.make_room()?;
        let (end, missing) = (self.buffer.len(), len - self.held());
        if missing >= READ_AHEAD {
            let room = self.buffer.capacity() - end;
            return (&mut self.input).take(missing.min(room) as u64).read_to_end(&mut self.buffer);
        }
        self.buffer.resize(end + READ_AHEAD, 0);
        let result = self.input.read(&mut self.buffer[end..]);
        self.buffer.truncate(end + result.as_ref().map_or(0, |&count| count));
        result
    }

    /// Grows only when full of real bytes, and moves them only when that frees a fair share of the buffer. So a
    /// header's claim costs no memory, and looking far ahead from many nearby places still takes linear time.
    fn make_room(&mut self) -> io::Result<()> {
        if self.start > self.held() / 4 {
            self.buffer.drain(..self.start);
            self.start = 0;
        }
        let len = self.buffer.len();
        if self.buffer.capacity() - len < READ_AHEAD {
            let likely = (self.usual_len + self.usual_len / 8).saturating_sub(len);
            self.buffer.try_reserve_exact(likely.max(len / 2) + 2 * READ_AHEAD)?;
        }
        Ok(())
    }
}
