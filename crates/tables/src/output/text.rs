//! Sends CSV to a file, gzipped or not.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use hadrix_files::AtomicFile;

/// On digits, higher levels take much longer and save little.
const GZIP_LEVEL: u32 = 2;
/// Bytes go to the file in pieces of exactly this size, so that gzip's output cannot depend on how the rows came.
const CHUNK: usize = 64 << 10;

enum Out {
    Plain(AtomicFile),
    Gzip(Box<GzEncoder<AtomicFile>>),
}

impl Out {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Plain(file) => file.write_all(bytes),
            Self::Gzip(gzip) => gzip.write_all(bytes),
        }
    }
}

pub(super) struct TextWriter {
    out: Out,
    pending: Vec<u8>,
}

impl TextWriter {
    pub fn new(file: AtomicFile, is_gzip: bool, header: Vec<u8>) -> Self {
        let out = if is_gzip {
            Out::Gzip(GzEncoder::new(file, Compression::new(GZIP_LEVEL)).into())
        } else {
            Out::Plain(file)
        };
        Self { out, pending: header }
    }

    pub fn append(&mut self, lines: &[u8]) -> io::Result<()> {
        self.pending.extend_from_slice(lines);
        let whole = self.pending.len() / CHUNK * CHUNK;
        self.pending[..whole].chunks(CHUNK).try_for_each(|chunk| self.out.write(chunk))?;
        self.pending.drain(..whole);
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<AtomicFile> {
        self.out.write(&self.pending)?;
        match self.out {
            Out::Plain(file) => Ok(file),
            Out::Gzip(gzip) => gzip.finish(),
        }
    }
}
