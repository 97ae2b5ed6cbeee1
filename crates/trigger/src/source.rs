//! Reads the job's files as one sequence of records.

use std::fs::File;
use std::path::PathBuf;

use hadrix_raw_layout::mdf;

use crate::Error;

/// A chunk ends early once its records take this many bytes.
pub(crate) const CHUNK_BYTES: usize = 128 << 20;

/// A record or a damaged stretch, and which of the job's inputs it is in.
pub(crate) type Stored = (usize, Result<mdf::Record, mdf::Error>);

/// Consecutive records for one worker.
pub(crate) struct Chunk {
    /// Its place among the chunks.
    pub number: u64,
    pub records: Vec<Stored>,
    /// What ended the input after these.
    pub failure: Option<Error>,
}

pub(crate) struct Source<'a> {
    pending: std::iter::Enumerate<std::slice::Iter<'a, PathBuf>>,
    open: Option<(usize, mdf::Reader<File>)>,
    chunks: u64,
}

impl<'a> Source<'a> {
    pub fn new(inputs: &'a [PathBuf]) -> Self {
        Self { pending: inputs.iter().enumerate(), open: None, chunks: 0 }
    }

    fn next_record(&mut self) -> Result<Option<Stored>, Error> {
        loop {
            if let Some(stored) = self.open.as_mut().and_then(|(input, reader)| Some((*input, reader.next()?))) {
                return Ok(Some(stored));
            }
            let Some((input, path)) = self.pending.next() else { return Ok(None) };
            self.open = Some((input, mdf::Reader::new(File::open(path).map_err(Error::file("read", path))?)));
        }
    }

    /// Up to `max_records` more, or `None` at the end.
    pub fn next_chunk(&mut self, max_records: usize) -> Option<Chunk> {
        let mut chunk = Chunk { number: self.chunks, records: Vec::new(), failure: None };
        let mut bytes = 0;
        while chunk.records.len() < max_records && bytes < CHUNK_BYTES && chunk.failure.is_none() {
            match self.next_record() {
                Ok(Some(stored)) => {
                    bytes += stored.1.as_ref().map_or(0, mdf::Record::stored_len);
                    chunk.records.push(stored);
                }
                Ok(None) => break,
                Err(error) => chunk.failure = Some(error),
            }
        }
        (!chunk.records.is_empty() || chunk.failure.is_some()).then(|| {
            self.chunks += 1;
            chunk
        })
    }
}
