//! ROOT's compressed blocks: a tag, two 24-bit lengths, and a zlib, xz, LZ4 or zstd stream.
//!
//! ROOT files and MDF records both hold them. Start with [`expand`], or with [`Codec::shrink`] to make one;
//! [`Header::of`] says where a block ends. No block, however it is damaged, takes much more time or memory to expand
//! than a good one. This crate does no I/O, and knows nothing of what a block holds.
//!
//! ```
//! use hadrix_blocks::{Codec, expand};
//!
//! let plain = b"0123456789".repeat(100);
//! let block = Codec::Zlib.shrink(&plain, 6).expect("it repeats itself");
//! assert!(block.starts_with(b"ZL") && block.len() < 50);
//! assert_eq!(expand(&block)?, plain);
//! # Ok::<(), hadrix_blocks::Error>(())
//! ```

#![forbid(unsafe_code)]

mod block_count;
mod codecs;

/// The bytes in front of a block's stream.
pub const HEADER_LEN: usize = 9;
/// The most bytes that one block expands to.
pub const MAX_PLAIN_LEN: usize = 0xFF_FFFF;

const ZLIB: [u8; 3] = *b"ZL\x08";
const XZ: [u8; 3] = *b"XZ\0";
const LZ4: [u8; 3] = *b"L4\x01";
const ZSTD: [u8; 3] = *b"ZS\x01";
const OLD_DEFLATE: [u8; 3] = *b"CS\x08";

/// Why a block does not expand.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It is not as long as its header says.
    #[error("a compressed block has {present} bytes, but should have {expected}")]
    Length {
        /// Its length.
        present: usize,
        /// What the header asks for.
        expected: usize,
    },
    /// It starts with these bytes, which name no codec.
    #[error("a compressed block starts with \"{}\", which is no known tag", .0.escape_ascii())]
    Tag([u8; 3]),
    /// It is in the format of ROOT 3.
    #[error("a block is compressed with ROOT's old deflate, which cannot be read")]
    OldDeflate,
    /// The stream is damaged.
    #[error("a {codec} block does not expand to its {expected} bytes: {reason}")]
    Stream {
        /// The codec's name.
        codec: &'static str,
        /// The plain length in the header.
        expected: usize,
        /// What is wrong with it.
        reason: String,
    },
}

/// A way to compress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Codec {
    /// Levels 1 to 9.
    Zlib,
    /// Levels 1 to 9.
    Xz,
    /// One level.
    Lz4,
    /// Levels 1 to 19 with the feature `libzstd`, and otherwise one.
    Zstd,
}

impl Codec {
    /// The block, or `None` if it would be no shorter than `plain`, or that is longer than [`MAX_PLAIN_LEN`].
    ///
    /// A `level` beyond the codec's highest counts as the highest.
    pub fn shrink(self, plain: &[u8], level: u8) -> Option<Vec<u8>> {
        if !(HEADER_LEN + 1..=MAX_PLAIN_LEN).contains(&plain.len()) {
            return None;
        }
        let (tag, stream) = match self {
            Self::Zlib => (ZLIB, codecs::shrink_zlib(plain, level)?),
            Self::Xz => (XZ, codecs::shrink_xz(plain, level)?),
            Self::Lz4 => (LZ4, codecs::shrink_lz4(plain)),
            Self::Zstd => (ZSTD, codecs::shrink_zstd(plain, level)?),
        };
        (HEADER_LEN + stream.len() < plain.len())
            .then(|| [&tag, &stream.len().to_le_bytes()[..3], &plain.len().to_le_bytes()[..3], &stream].concat())
    }
}

/// What the start of a block says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// Whether its tag is one of ROOT's.
    pub is_known: bool,
    /// The length of the block, with the header.
    pub len: usize,
    /// The length of what it holds.
    pub plain_len: usize,
}

impl Header {
    /// `None` if `start` is shorter than [`HEADER_LEN`].
    pub fn of(start: &[u8]) -> Option<Self> {
        let head = start.first_chunk::<HEADER_LEN>()?;
        let is_known = [ZLIB, XZ, LZ4, ZSTD, OLD_DEFLATE].iter().any(|tag| head.starts_with(tag));
        Some(Self { is_known, len: HEADER_LEN + u24_at(head, 3), plain_len: u24_at(head, 6) })
    }
}

fn u24_at(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], 0]) as usize
}

/// What `block` holds, which is as long as its header says.
pub fn expand(block: &[u8]) -> Result<Vec<u8>, Error> {
    let header = Header::of(block).ok_or(Error::Length { present: block.len(), expected: HEADER_LEN })?;
    if block.len() != header.len {
        return Err(Error::Length { present: block.len(), expected: header.len });
    }
    let (stream, expected) = (&block[HEADER_LEN..], header.plain_len);
    let (codec, plain) = match [block[0], block[1], block[2]] {
        ZLIB => ("zlib", codecs::expand_zlib(stream, expected)),
        XZ => ("xz", codecs::expand_xz(stream, expected)),
        LZ4 => ("LZ4", codecs::expand_lz4(stream, expected)),
        ZSTD => ("zstd", codecs::expand_zstd(stream, expected)),
        OLD_DEFLATE => return Err(Error::OldDeflate),
        other => return Err(Error::Tag(other)),
    };
    plain.map_err(|reason| Error::Stream { codec, expected, reason })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn level_beyond_the_highest_counts_as_the_highest() {
        let plain = b"0123456789".repeat(100);
        for codec in [Codec::Zlib, Codec::Xz, Codec::Lz4, Codec::Zstd] {
            assert_eq!(expand(&codec.shrink(&plain, u8::MAX).unwrap()).unwrap(), plain, "{codec:?}");
        }
    }

    /// The same tree was written by ROOT with each compression, and with none.
    #[test]
    fn blocks_in_real_root_files_expand_to_the_bytes_of_the_uncompressed_file() {
        let Some(dir) = hadrix_test_support::data_dir() else { return };
        let read = |name| std::fs::read(dir.join(format!("fit/root/uproot-Zmumu-{name}.root"))).unwrap();
        let uncompressed = read("uncompressed");
        for (name, tag) in [("zlib", ZLIB), ("lzma", XZ), ("lz4", LZ4), ("zstd", ZSTD)] {
            let file = read(name);
            let blocks = (0..file.len()).filter(|&at| file[at..].starts_with(&tag));
            let blocks = blocks.filter_map(|at| file[at..].get(..HEADER_LEN + u24_at(&file, at + 3)));
            let plain: Vec<_> = blocks.map(|block| expand(block).unwrap()).collect();
            // The first block and the last ones hold positions, which differ between the files.
            for column in &plain[1..19] {
                assert!(uncompressed.windows(column.len()).any(|bytes| bytes == column), "{name}");
            }
        }
    }
}
