//! How far the reader of either format has come, and how its input ended.

use std::io;

use crate::{Cause, Format, ReadError};

pub(crate) struct Progress {
    format: Format,
    /// The position in the stream of the first byte not yet consumed.
    pub offset: u64,
    /// Whether the input gives no more bytes.
    pub ended: bool,
    /// Whether the reader gives no more items.
    done: bool,
    failure: Option<io::Error>,
}

impl Progress {
    pub fn new(format: Format, offset: u64) -> Self {
        Self { format, offset, ended: false, done: false, failure: None }
    }

    /// Where the next item starts, unless the last has been given.
    pub fn next_offset(&self) -> Option<u64> {
        (!self.done).then_some(self.offset)
    }

    /// Ends the input, unless the read was only interrupted. The error waits until the bytes before it are used up.
    pub fn fail(&mut self, error: io::Error) {
        if error.kind() != io::ErrorKind::Interrupted {
            (self.ended, self.failure) = (true, Some(error));
        }
    }

    /// The error for all from `start` to here.
    pub fn error(&self, start: u64, cause: Cause) -> ReadError {
        ReadError::new(self.format, start, self.offset - start, cause)
    }

    /// Ends the iteration. If the input failed, that explains whatever else seemed wrong, and is reported instead.
    pub fn finish(&mut self, start: u64, cause: Option<Cause>) -> Option<ReadError> {
        self.done = true;
        self.failure.take().map(Cause::Io).or(cause).map(|cause| self.error(start, cause))
    }
}
