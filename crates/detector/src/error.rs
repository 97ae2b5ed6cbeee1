//! What can be wrong with a geometry folder.

use std::io;
use std::path::PathBuf;

/// Why a geometry folder cannot be used. The message holds the whole cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("the geometry folder {} does not exist", path.display())]
    NoFolder { path: PathBuf },
    #[error("{} is not a folder; give the folder that holds velo_geometry.bin", path.display())]
    NotAFolder { path: PathBuf },
    #[error("{} does not exist; a geometry folder must hold this file", path.display())]
    MissingFile { path: PathBuf },
    #[error("{} does not exist; it is needed for {purpose}", path.display())]
    NotDescribed { path: PathBuf, purpose: &'static str },
    #[error("{} does not exist; {partner} is of no use without it", path.display())]
    MissingPartner { path: PathBuf, partner: &'static str },
    #[error("a beam at x = {x} and y = {y} mm is not within {limit} mm of the axis")]
    BeamOffAxis { x: f32, y: f32, limit: f32 },
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("{} is not a regular file", path.display())]
    NotAFile { path: PathBuf },
    #[error("cannot read {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}, {cause}", path.display())]
    Format { path: PathBuf, cause: FormatError },
}

/// A fault in the bytes of a geometry file. The message starts with the byte offset.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its fields are")]
pub enum FormatError {
    #[error("byte {offset}: the file is cut off in {what}")]
    CutOff { offset: usize, what: &'static str },
    #[error("byte {offset}: the file should end here, but it goes on; is it the right file?")]
    TooLong { offset: usize },
    #[error("byte {offset}: the number of {what} is {found}, not {expected}; is it the right file?")]
    WrongCount { offset: usize, what: &'static str, found: u64, expected: usize },
    #[error("byte {offset}: {what} is {value:?}, outside {low} to {high}")]
    OutOfRange { offset: usize, what: String, value: f32, low: f32, high: f32 },
    #[error("byte {offset}: {what} {index} is at {value} mm, not beyond the one before it at {previous} mm")]
    OutOfOrder { offset: usize, what: &'static str, index: usize, value: f32, previous: f32 },
    #[error("byte {offset}: the matrix of sensor {sensor} is not a rotation")]
    NotARotation { offset: usize, sensor: usize },
    #[error("byte {offset}: sensor {sensor} does not face along the beam")]
    NotFacingTheBeam { offset: usize, sensor: usize },
    #[error("byte {offset}: sensor {sensor} is at z = {z} mm, far from its module at {module_z} mm")]
    FarFromModule { offset: usize, sensor: usize, z: f32, module_z: f32 },
    #[error("byte {offset}: sensor {sensor} is at {axis} = {value} mm, but its like in other modules at {usual} mm")]
    OutOfRow { offset: usize, sensor: usize, axis: char, value: f32, usual: f32 },
    #[error("byte {offset}: the mask of missing module pairs, {mask:#010X}, has bits beyond the 26 pairs")]
    BadModuleMask { offset: usize, mask: u32 },
    #[error("byte 0: {found:?} is not an LHCbID encoding; write `2019` or `run3`")]
    UnknownEncoding { found: String },
    #[error("byte {offset}: {cause}")]
    Invalid { offset: usize, cause: String },
}

/// A fault in one of the two files that describe a detector. The message starts with the file's name.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{file}, {cause}")]
#[non_exhaustive]
pub struct FileError {
    /// The file's name.
    pub file: &'static str,
    /// What is wrong with it.
    pub cause: FormatError,
}

/// Refuses a number outside `low..=high`, and so also one that is not finite.
pub(crate) fn check_range(
    value: f32,
    [low, high]: [f32; 2],
    offset: usize,
    what: impl FnOnce() -> String,
) -> Result<(), FormatError> {
    if (low..=high).contains(&value) {
        Ok(())
    } else {
        Err(FormatError::OutOfRange { offset, what: what(), value, low, high })
    }
}
