//! Bytes that several threads can read at any place.

use std::fs::File;
use std::io::{self, Read, Write};

/// A stream that is longer goes to a temporary file.
const MOST_IN_MEMORY: u64 = 16 << 20;

/// Why a part of a binary file cannot be read. The caller adds the file and the place.
pub(crate) type Fault = String;

pub(crate) enum Storage {
    File(File, u64),
    Memory(Vec<u8>),
}

impl Storage {
    pub fn of_file(file: File) -> io::Result<Self> {
        let len = file.metadata()?.len();
        Ok(Self::File(file, len))
    }

    pub fn of_stream(stream: &mut dyn Read) -> io::Result<Self> {
        let mut start = Vec::new();
        if (stream.take(MOST_IN_MEMORY).read_to_end(&mut start)? as u64) < MOST_IN_MEMORY {
            return Ok(Self::Memory(start));
        }
        let mut file = tempfile::tempfile()?;
        file.write_all(&start)?;
        io::copy(stream, &mut file)?;
        Self::of_file(file)
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::File(_, len) => *len,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    pub fn read(&self, at: u64, len: usize) -> Result<Vec<u8>, Fault> {
        if at.checked_add(len as u64).is_none_or(|end| end > self.len()) {
            let end = self.len();
            return Err(format!(
                "the file ends at byte {end}, but should have {len} bytes at {at}; it is cut off or damaged"
            ));
        }
        match self {
            Self::Memory(bytes) => Ok(bytes[at as usize..][..len].to_vec()),
            Self::File(file, _) => {
                let mut bytes = vec![0; len];
                read_at(file, at, &mut bytes).map_err(|cause| format!("cannot read at byte {at}: {cause}"))?;
                Ok(bytes)
            }
        }
    }
}

#[cfg(unix)]
fn read_at(file: &File, at: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, at)
}

#[cfg(not(unix))]
fn read_at(mut file: &File, at: u64, bytes: &mut [u8]) -> io::Result<()> {
    static POSITION: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _held = POSITION.lock();
    io::Seek::seek(&mut file, io::SeekFrom::Start(at))?;
    file.read_exact(bytes)
}
