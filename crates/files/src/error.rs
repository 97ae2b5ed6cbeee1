//! Why a file could not be read or written.

use std::io;
use std::path::{Path, PathBuf};

/// An input cannot be opened or read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
#[non_exhaustive]
pub struct ReadError {
    /// The input's [name](crate::Input::name).
    pub path: PathBuf,
    /// What the system said, or what is wrong with the name.
    pub cause: io::Error,
}

/// An output cannot be created, written or given its name.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
#[non_exhaustive]
pub struct Error {
    /// The output, as the caller named it.
    pub path: PathBuf,
    /// What the system said.
    pub cause: io::Error,
}

impl Error {
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self { path: path.to_owned(), cause }
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::new(error.cause.kind(), error)
    }
}
