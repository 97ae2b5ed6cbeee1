//! What stops a run.

use std::io;
use std::path::{Path, PathBuf};

use hadrix_selections::{ConfigError, SelectError};

use crate::ObserverError;

/// Why a run could not start or finish. No output file is left under its final name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The configuration is at fault.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The job's settings contradict each other or exceed a limit.
    #[error("{0}")]
    Job(String),
    /// A file cannot be opened or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    File {
        /// Such as `read` or `write`.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// An input is not of a kind that can be read, or is damaged in a [strict](crate::Job::strict) run.
    #[error("{}: {cause}", path.display())]
    Input {
        /// The file.
        path: PathBuf,
        /// The place and the cause.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// An event cannot be processed, and others like it would fare no better.
    #[error("{event}: {cause}")]
    Event {
        /// The file, offset, run and event number.
        event: String,
        /// The cause.
        cause: String,
    },
    /// The device failed.
    #[error(transparent)]
    Device(#[from] hadrix_runtime::Error),
    /// The reconstruction failed.
    #[error(transparent)]
    Reconstruction(hadrix_reconstruction::Error),
    /// The lines failed.
    #[error(transparent)]
    Selection(SelectError),
    /// The table of candidates cannot be written.
    #[error(transparent)]
    Table(#[from] hadrix_tables::Error),
    /// Another rank has failed, or cannot be reached.
    #[error(transparent)]
    Ranks(#[from] hadrix_ranks::Error),
    /// The observer failed.
    #[error(transparent)]
    Observer(ObserverError),
}

impl Error {
    pub(crate) fn file(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { action, path: path.to_owned(), cause }
    }
}

impl From<hadrix_reconstruction::Error> for Error {
    fn from(error: hadrix_reconstruction::Error) -> Self {
        match error {
            hadrix_reconstruction::Error::Device(error) => Self::Device(error),
            other => Self::Reconstruction(other),
        }
    }
}

impl From<hadrix_files::Error> for Error {
    fn from(error: hadrix_files::Error) -> Self {
        Self::File { action: "write", path: error.path, cause: error.cause }
    }
}

impl From<SelectError> for Error {
    fn from(error: SelectError) -> Self {
        match error {
            SelectError::Device(error) => Self::Device(error),
            other => Self::Selection(other),
        }
    }
}
