//! What a ROOT file holds.

use crate::source::with_root_file;
use crate::{Error, Format, Location};

/// One of the things that a ROOT file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Object {
    /// Its folders and its name, such as `dir/tree`.
    pub path: String,
    /// Its class in C++.
    pub class: String,
    /// The latest of its cycles.
    pub cycle: u16,
    /// `None` if it cannot be read as a table.
    pub format: Option<Format>,
}

impl Object {
    /// The objects in a ROOT file, or `None` for any other file and for a pipe, which is left unread.
    pub fn list(location: &Location) -> Result<Option<Vec<Self>>, Error> {
        with_root_file(location, |file| Ok(file.objects()))
    }
}
