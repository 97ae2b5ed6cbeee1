//! Why an output could not be written.

use std::io;
use std::path::{Path, PathBuf};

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
