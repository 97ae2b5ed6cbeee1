//! What can be wrong with truth files.

use std::io;
use std::path::PathBuf;

use hadrix_event_model::LhcbId;

/// Why truth cannot be read or written. The message holds the whole cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("{} is not a truth folder: it must hold a folder called `tracks`", path.display())]
    NotATruthFolder { path: PathBuf },
    #[error("{} is not a regular file", path.display())]
    NotAFile { path: PathBuf },
    #[error("{} has {size} bytes, too many for the truth of one event (at most {limit})", path.display())]
    TooLarge { path: PathBuf, size: u64, limit: u64 },
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{}, {cause}", path.display())]
    Format { path: PathBuf, cause: FormatError },
}

/// A fault in the bytes of a truth file. The message starts with the byte offset.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum FormatError {
    #[error("byte {offset}: {what} runs past the end of the file, at byte {size}; is the file cut off?")]
    CutOff { offset: usize, what: &'static str, size: usize },
    #[error("byte {offset}: {excess} bytes follow the last record; is this the right kind of truth file?")]
    TooLong { offset: usize, excess: usize },
    #[error("byte {offset}: {what} cannot be {value:?}")]
    BadValue { offset: usize, what: &'static str, value: f64 },
    #[error("byte {offset}: {id} is not a {detector} ID in the 2019 encoding, which truth files must use")]
    BadId { offset: usize, id: LhcbId, detector: &'static str },
}
