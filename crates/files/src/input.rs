//! Inputs as a user names them, where `-` is standard input.

use std::fs::File;
use std::path::Path;
use std::{fmt, io};

use crate::ReadError;

/// A file, a pipe, or standard input if the name is `-`. It displays as its [`name`](Self::name).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input<'a>(&'a Path);

impl<'a> Input<'a> {
    /// Takes the name, and does not look at the file yet.
    pub fn new(given: &'a (impl AsRef<Path> + ?Sized)) -> Self {
        Self(given.as_ref())
    }

    /// Whether this is standard input.
    pub fn is_standard(self) -> bool {
        self.0.as_os_str() == "-"
    }

    /// What messages call it.
    pub fn name(self) -> &'a Path {
        if self.is_standard() { Path::new("standard input") } else { self.0 }
    }

    /// A path that leads to it, for [`same_file`](crate::same_file) or its metadata.
    pub fn path(self) -> &'a Path {
        if self.is_standard() { Path::new("/dev/stdin") } else { self.0 }
    }

    /// Whether it is a named regular file, which can be read again and at any place, and never keeps a reader waiting.
    pub fn is_file(self) -> bool {
        !self.is_standard() && self.0.is_file()
    }

    /// Opens it. Standard input goes on from where it is, and a named pipe waits here for its writer.
    pub fn open(self) -> io::Result<File> {
        if !self.is_standard() {
            return File::open(self.0);
        }
        #[cfg(unix)]
        let copy = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
        #[cfg(windows)]
        let copy = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
        copy.map(File::from)
    }

    /// The error that says that it cannot be read, and why.
    pub fn error(self, cause: io::Error) -> ReadError {
        ReadError { path: self.name().to_owned(), cause }
    }
}

impl fmt::Display for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().display().fmt(f)
    }
}

/// Finds a missing file, a folder or a second `-` before any work is done. It opens nothing.
pub fn check_inputs(given: &[impl AsRef<Path>]) -> Result<(), ReadError> {
    let mut is_standard_taken = false;
    for input in given.iter().map(Input::new) {
        let refuse = |kind, why| Err(input.error(io::Error::new(kind, why)));
        if input.is_standard() {
            if std::mem::replace(&mut is_standard_taken, true) {
                return refuse(io::ErrorKind::InvalidInput, "`-` is named twice, but can be read only once");
            }
        } else if !input.path().exists() && input.to_string().contains('*') {
            return refuse(io::ErrorKind::NotFound, "there is no such file; for a pattern, leave the quotes out");
        } else if input.path().metadata().map_err(|cause| input.error(cause))?.is_dir() {
            return refuse(io::ErrorKind::IsADirectory, "it is a folder; name the files in it");
        }
    }
    Ok(())
}
