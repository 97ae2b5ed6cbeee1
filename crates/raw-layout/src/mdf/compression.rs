//! Compressed bodies, which are one block in ROOT's framing: a tag, two 24-bit lengths and the stream.

pub(super) use hadrix_blocks::HEADER_LEN as BLOCK_HEADER_LEN;
use hadrix_blocks::{Codec, Error, Header};

use super::{Damage, Unsupported};
use crate::Cause;

/// The highest level that a record's header may state.
pub(super) const MAX_STORED_LEVEL: u8 = 9;

/// How to store the body of a record. One that does not shrink, or has 16 MiB or more, is always stored as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// As it is.
    #[default]
    None,
    /// With zlib. It is the only compression that all of LHCb's programs read.
    Zlib,
    /// With xz: the smallest, and the slowest by far.
    Xz,
    /// With LZ4: the fastest, and the largest.
    Lz4,
    /// With zstd. Without the feature `libzstd` it has only one level, which is little smaller than LZ4.
    Zstd,
}

impl Compression {
    /// The highest level, in the codec's own numbering. The lowest and fastest is 1.
    pub fn highest_level(self) -> u8 {
        match self {
            Self::Zlib | Self::Xz => 9,
            Self::Zstd if cfg!(feature = "libzstd") => 19,
            Self::None | Self::Lz4 | Self::Zstd => 1,
        }
    }

    /// The level that the codec's own program takes if none is given, or else the highest that there is here.
    pub fn default_level(self) -> u8 {
        self.highest_level().min(if self == Self::Zstd { 3 } else { 6 })
    }

    /// The compressed block and the header byte that announces it, or `None` if `body` is to stay plain.
    pub(super) fn shrink(self, body: &[u8], level: u8) -> Option<(Vec<u8>, u8)> {
        let codec = match self {
            Self::None => return None,
            Self::Zlib => Codec::Zlib,
            Self::Xz => Codec::Xz,
            Self::Lz4 => Codec::Lz4,
            Self::Zstd => Codec::Zstd,
        };
        let block = codec.shrink(body, level)?;
        let ratio_hint = (body.len() / block.len() - 1).min(15) as u8;
        Some((block, ratio_hint << 4 | level.min(MAX_STORED_LEVEL)))
    }
}

/// Whether `start` is the beginning of a block that takes `len` bytes.
pub(super) fn starts_block(start: &[u8], len: usize) -> bool {
    Header::of(start).is_some_and(|header| header.is_known && header.len == len)
}

/// The length that `block` gives for its plain body, unless it is too damaged to be expanded at all.
pub(super) fn claimed_len(block: &[u8]) -> Option<usize> {
    Header::of(block).filter(|_| starts_block(block, block.len())).map(|header| header.plain_len)
}

/// The plain body that `block` holds.
pub(super) fn expand(block: &[u8]) -> Result<Vec<u8>, Cause> {
    hadrix_blocks::expand(block).map_err(|error| match error {
        Error::Length { present, expected } => Damage::CompressedLength { present, expected }.into(),
        Error::Tag(tag) => Damage::CompressionTag(tag).into(),
        Error::OldDeflate => Unsupported::Compression("ROOT's old deflate").into(),
        Error::Stream { codec, expected, reason } => Damage::Stream { codec, expected, reason }.into(),
        other => {
            let expected = claimed_len(block).unwrap_or(0);
            Damage::Stream { codec: "compressed", expected, reason: other.to_string() }.into()
        }
    })
}
