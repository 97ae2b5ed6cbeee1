//! Turns a file into a stream of text, undoing gzip and UTF-16.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::foreign;
use crate::Error;
use crate::source::Stream;

/// How far to read on for a checksum that might explain a garbled line.
const CHECKED_AHEAD: u64 = 32 << 20;

/// Text in UTF-8, or in an encoding of one byte for each character.
pub(super) struct Input {
    pub name: String,
    stream: Stream,
    is_gzip: bool,
}

impl Input {
    pub fn new(name: &str, stream: Stream) -> Result<Self, Error> {
        let mut input = Self { name: name.to_owned(), stream, is_gzip: false };
        if input.peek()?.starts_with(b"\x1F\x8B") {
            input.stream = Box::new(MultiGzDecoder::new(input.stream));
            input.is_gzip = true;
        }
        input.stream =
            Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input.stream));
        match foreign::describe(&input.peek()?) {
            Some(what) => Err(input.blame(Error::file(name, what))),
            None => Ok(input),
        }
    }

    /// Appends `count` bytes, or fewer at the end, and says whether this is the end.
    pub fn append_to(&mut self, buffer: &mut Vec<u8>, count: u64) -> Result<bool, Error> {
        buffer.reserve(count as usize);
        let read = self.stream.by_ref().take(count).read_to_end(buffer).map_err(|cause| self.failure(cause))?;
        Ok((read as u64) < count)
    }

    /// The damage to the compression that lies behind `error`, if any, or else `error` itself.
    pub fn blame(&mut self, error: Error) -> Error {
        if !self.is_gzip || matches!(error, Error::Read { .. }) {
            return error;
        }
        let rest = io::copy(&mut self.stream.by_ref().take(CHECKED_AHEAD), &mut io::sink());
        rest.map_or_else(|cause| self.failure(cause), |_| error)
    }

    fn peek(&mut self) -> Result<Vec<u8>, Error> {
        let mut start = Vec::new();
        self.append_to(&mut start, foreign::START)?;
        let rest = std::mem::replace(&mut self.stream, Box::new(io::empty()));
        self.stream = Box::new(Cursor::new(start.clone()).chain(rest));
        Ok(start)
    }

    fn failure(&self, mut cause: io::Error) -> Error {
        if self.is_gzip && cause.raw_os_error().is_none() {
            cause = io::Error::new(cause.kind(), format!("its gzip data are cut off or damaged ({cause})"));
        }
        Error::read(&self.name)(cause)
    }
}
