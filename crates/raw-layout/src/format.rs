//! Tells the two file formats apart.

use std::fmt;

use crate::mdf::{MAX_RECORD_LEN, VERSION_3, VERSION_AT};
use crate::mep;
use crate::words::u32_at;

/// A format of raw-data files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Records of one event each; see [`mdf`](crate::mdf).
    Mdf,
    /// Packets of many events; see [`mep`].
    Mep,
}

impl Format {
    /// How many of a file's first bytes [`of`](Self::of) wants, if the file has as many.
    pub const PEEK: usize = 256 << 10;

    /// The format whose reader should be given a file that starts with `first_bytes`.
    ///
    /// A MEP file is recognised even if its first header is damaged. Anything else counts as MDF, whose reader says
    /// what it is if it is not.
    pub fn of(first_bytes: &[u8]) -> Self {
        let bytes = &first_bytes[..first_bytes.len().min(Self::PEEK)];
        // An MDF record's size can equal the magic number, so the copies of that size count for more.
        let is_mep =
            mep::starts_packet(bytes) || !resembles_mdf(bytes) && (mep::has_magic(bytes) || mep::holds_mfp(bytes));
        if is_mep { Self::Mep } else { Self::Mdf }
    }

    /// Whether [`of`](Self::of) has seen enough, so that no further bytes can change its answer.
    ///
    /// Only a damaged start needs all of [`PEEK`](Self::PEEK), and a slow pipe's first events should not wait for that.
    #[doc(hidden)]
    pub fn is_settled(first_bytes: &[u8]) -> bool {
        first_bytes.len() >= Self::PEEK
            || first_bytes.len() > VERSION_AT && resembles_mdf(first_bytes) != mep::has_magic(first_bytes)
            || mep::starts_packet(first_bytes)
    }
}

/// Whether the three copies of a record's size agree, or two of them in a header of version 3.
fn resembles_mdf(bytes: &[u8]) -> bool {
    let Some([a, b, c]) = (bytes.len() >= 12).then(|| [0, 4, 8].map(|at| u32_at(bytes, at))) else { return false };
    let agree = |x: u32, y: u32| x == y && x != 0 && x != u32::MAX;
    agree(a, b) && agree(b, c) && a as usize <= MAX_RECORD_LEN
        || bytes.get(VERSION_AT) == Some(&VERSION_3) && (agree(a, b) || agree(a, c) || agree(b, c))
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Mdf => "MDF",
            Self::Mep => "MEP",
        })
    }
}
