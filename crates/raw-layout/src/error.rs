//! What can go wrong while reading a file of either format.

use std::{fmt, io};

use crate::{Format, mdf, mep};

/// A failure to read a record or a packet. It gives the place in the input; the caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub struct ReadError {
    format: Format,
    offset: u64,
    skipped: u64,
    cause: Cause,
}

impl ReadError {
    /// `skipped` is kept only for damage, since nothing is read after any other failure.
    pub(crate) fn new(format: Format, offset: u64, skipped: u64, cause: impl Into<Cause>) -> Self {
        let error = Self { format, offset, skipped: 0, cause: cause.into() };
        if error.is_damage() { Self { skipped, ..error } } else { error }
    }

    /// Where the record, the packet or the damaged stretch starts in the input.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How many bytes of the input were lost to damage.
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    /// What went wrong.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// Whether only this record, packet or stretch is affected, so that it makes sense to read on.
    ///
    /// Otherwise the input cannot be read, is of another format, or uses a part of its own that is not supported.
    pub fn is_damage(&self) -> bool {
        matches!(self.cause, Cause::Record(_) | Cause::Packet(_))
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = match self.format {
            Format::Mdf => "record",
            Format::Mep => "MEP",
        };
        match (&self.cause, self.skipped) {
            (Cause::NotMdf(_) | Cause::NotMep, _) => self.cause.fmt(f),
            (cause, 0) => write!(f, "{part} at byte {}: {cause}", self.offset),
            (cause, skipped) => write!(f, "{part} at byte {}: {cause}; {skipped} bytes skipped", self.offset),
        }
    }
}

/// The reason for a [`ReadError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The input failed, or a packet does not fit in memory.
    #[error("cannot read: {0}")]
    Io(io::Error),
    /// The input is not MDF. Holds a description of it.
    #[error("not an MDF file: {0}")]
    NotMdf(&'static str),
    /// The input is not MEP.
    #[error("not a MEP file: there is no packet at or near its start")]
    NotMep,
    /// The record may be sound, but this crate cannot read it.
    #[error(transparent)]
    Unsupported(#[from] mdf::Unsupported),
    /// The record is damaged or cut off.
    #[error(transparent)]
    Record(#[from] mdf::Damage),
    /// The packet is damaged or cut off.
    #[error(transparent)]
    Packet(#[from] mep::Damage),
}
