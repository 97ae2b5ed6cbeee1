//! What can go wrong while reading.

use std::{fmt, io};

use super::MAX_RECORD_LEN;
use crate::OdinError;

/// A failure to read a record. It gives the place in the input; the caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub struct Error {
    offset: u64,
    skipped: u64,
    cause: Cause,
}

impl Error {
    pub(super) fn new(offset: u64, skipped: u64, cause: impl Into<Cause>) -> Self {
        let cause = cause.into();
        Self { offset, skipped: if matches!(cause, Cause::Damage(_)) { skipped } else { 0 }, cause }
    }

    /// Where the record, or the damaged stretch, starts in the input.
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

    /// Whether only this record or stretch is affected, so that it makes sense to read on.
    ///
    /// Otherwise the input cannot be read, is not MDF, or uses a part of the format that is not supported.
    pub fn is_damage(&self) -> bool {
        match self.cause {
            Cause::Damage(_) => true,
            Cause::Odin(ref error) => !matches!(error, OdinError::Version(_)),
            Cause::Io(_) | Cause::NotMdf(_) | Cause::Unsupported(_) => false,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.cause, self.skipped) {
            (Cause::NotMdf(_), _) => self.cause.fmt(f),
            (cause, 0) => write!(f, "record at byte {}: {cause}", self.offset),
            (cause, skipped) => write!(f, "record at byte {}: {cause}; {skipped} bytes skipped", self.offset),
        }
    }
}

/// The reason for an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The input failed.
    #[error("cannot read: {0}")]
    Io(io::Error),
    /// The input is something else. Holds a description of it.
    #[error("not an MDF file: {0}")]
    NotMdf(&'static str),
    /// The record may be sound, but this crate cannot read it.
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    /// The record is damaged or cut off.
    #[error(transparent)]
    Damage(#[from] Damage),
    /// The record is sound, but does not say which event it holds.
    #[error(transparent)]
    Odin(#[from] OdinError),
}

/// A part of the format that is recognised but not read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unsupported {
    /// The body is compressed with the named algorithm.
    #[error("{0} compression is not supported; only zlib, xz, LZ4 and zstd are")]
    Compression(&'static str),
    /// The body is a multi-event packet.
    #[error("the body is a multi-event packet (MEP) in Allen's provisional format, which is not supported")]
    MepBody,
    /// The record holds several bunch crossings, and [`Record::unpack`](super::Record::unpack) gives only one event.
    #[error("it is a time-alignment (TAE) group of several bunch crossings; read it with `Record::events`")]
    Tae,
}

/// What is wrong with a damaged record.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum Damage {
    #[error("cut off after {present} of its header's {expected} bytes")]
    HeaderCutOff { present: usize, expected: usize },
    #[error("cut off after {present} of its {size} bytes")]
    CutOff { present: usize, size: usize },
    #[error("the three copies of its size differ: {0:?}")]
    SizesDiffer([u32; 3]),
    #[error("its size is {0} bytes, less than its header or beyond the limit of {MAX_RECORD_LEN}")]
    Size(u32),
    #[error("its header has version {version} and {words} extra words, which is none of the known versions 0 to 4")]
    HeaderVersion { version: u8, words: u8 },
    #[error("its header has version {version}, but neither a bank nor a compressed block follows such a header")]
    NoBody { version: u8 },
    #[error("its checksum is {stored:#010x}, but its bytes give {computed:#010x}")]
    Checksum { stored: u32, computed: u32 },
    #[error("its body has the unknown type {0}")]
    BodyType(u8),
    #[error("its compression level is {0}, above the highest of 9")]
    CompressionLevel(u8),
    #[error("its compressed body starts with the unknown tag {0:02x?}")]
    CompressionTag([u8; 3]),
    #[error("its compressed body has {present} bytes instead of {expected}")]
    CompressedLength { present: usize, expected: usize },
    #[error("its {codec} stream does not give the stated {expected} bytes: {reason}")]
    Stream { codec: &'static str, expected: usize, reason: String },
    #[error("bank {bank}, at byte {at} of the body, starts with {found:#06x} instead of 0xcbcb")]
    BankMagic { bank: usize, at: usize, found: u16 },
    #[error("bank {bank}, at byte {at} of the body, has length {length}, less than its 8-byte header")]
    BankTooShort { bank: usize, at: usize, length: usize },
    #[error("bank {bank}, at byte {at} of the body, needs {needed} bytes, but {left} are left")]
    BankOverrun { bank: usize, at: usize, needed: usize, left: usize },
    #[error("its TAE header bank has {len} bytes, but needs 12 for each of at least one crossing")]
    TaeTable { len: usize },
    #[error("its TAE header bank lists crossing {bx} after {before}")]
    TaeOrder { bx: i32, before: i32 },
    #[error("its TAE crossing {bx} claims {size} bytes at {offset}, but {left} are left, at {expected}")]
    TaePlace { bx: i32, offset: i32, size: i32, expected: usize, left: usize },
    #[error("the last {len} bytes of its TAE group belong to no crossing")]
    TaeLeftOver { len: usize },
}
