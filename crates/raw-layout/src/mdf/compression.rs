//! Compressed bodies, which are one block in ROOT's framing: a tag, two 24-bit lengths and the stream.

use super::{Damage, Unsupported, codecs};
use crate::Cause;
use crate::words::u24_at;

pub(super) const BLOCK_HEADER_LEN: usize = 9;
const MAX_PLAIN_LEN: usize = 0xFF_FFFF;
/// The highest level that a record's header may state.
pub(super) const MAX_STORED_LEVEL: u8 = 9;
const ZLIB: [u8; 3] = *b"ZL\x08";
const XZ: [u8; 3] = *b"XZ\0";
const LZ4: [u8; 3] = *b"L4\x01";
const ZSTD: [u8; 3] = *b"ZS\x01";
const OLD_DEFLATE: [u8; 3] = *b"CS\x08";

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
        if !(BLOCK_HEADER_LEN + 1..=MAX_PLAIN_LEN).contains(&body.len()) {
            return None;
        }
        let (tag, stream) = match self {
            Self::None => return None,
            Self::Zlib => (ZLIB, codecs::shrink_zlib(body, level)?),
            Self::Xz => (XZ, codecs::shrink_xz(body, level)?),
            Self::Lz4 => (LZ4, codecs::shrink_lz4(body)),
            Self::Zstd => (ZSTD, codecs::shrink_zstd(body, level)?),
        };
        if BLOCK_HEADER_LEN + stream.len() >= body.len() {
            return None;
        }
        let block = [&tag, &stream.len().to_le_bytes()[..3], &body.len().to_le_bytes()[..3], &stream].concat();
        let ratio_hint = (body.len() / block.len() - 1).min(15) as u8;
        Some((block, ratio_hint << 4 | level.min(MAX_STORED_LEVEL)))
    }
}

/// Whether `start` is the beginning of a block that takes `len` bytes.
pub(super) fn starts_block(start: &[u8], len: usize) -> bool {
    start.first_chunk::<BLOCK_HEADER_LEN>().is_some_and(|head| {
        [ZLIB, XZ, LZ4, ZSTD, OLD_DEFLATE].iter().any(|tag| head.starts_with(tag))
            && BLOCK_HEADER_LEN + u24_at(head, 3) == len
    })
}

/// The length that `block` gives for its plain body, unless it is too damaged to be expanded at all.
pub(super) fn claimed_len(block: &[u8]) -> Option<usize> {
    starts_block(block, block.len()).then(|| u24_at(block, 6))
}

/// The plain body that `block` holds.
pub(super) fn expand(block: &[u8]) -> Result<Vec<u8>, Cause> {
    let Some((head, stream)) = block.split_first_chunk::<BLOCK_HEADER_LEN>() else {
        return Err(Damage::CompressedLength { present: block.len(), expected: BLOCK_HEADER_LEN }.into());
    };
    let expected = BLOCK_HEADER_LEN + u24_at(head, 3);
    if block.len() != expected {
        return Err(Damage::CompressedLength { present: block.len(), expected }.into());
    }
    let expected = u24_at(head, 6);
    let (codec, plain) = match [head[0], head[1], head[2]] {
        ZLIB => ("zlib", codecs::expand_zlib(stream, expected)),
        XZ => ("xz", codecs::expand_xz(stream, expected)),
        LZ4 => ("LZ4", codecs::expand_lz4(stream, expected)),
        ZSTD => ("zstd", codecs::expand_zstd(stream, expected)),
        OLD_DEFLATE => return Err(Unsupported::Compression("ROOT's old deflate").into()),
        other => return Err(Damage::CompressionTag(other).into()),
    };
    plain.map_err(|reason| Damage::Stream { codec, expected, reason }.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The same tree was written by ROOT with each compression, and with none.
    #[test]
    fn blocks_in_real_root_files_expand_to_the_bytes_of_the_uncompressed_file() {
        let Some(dir) = hadrix_test_support::data_dir() else { return };
        let read = |name| std::fs::read(dir.join(format!("fit/root/uproot-Zmumu-{name}.root"))).unwrap();
        let uncompressed = read("uncompressed");
        for (name, tag) in [("zlib", ZLIB), ("lzma", XZ), ("lz4", LZ4), ("zstd", ZSTD)] {
            let file = read(name);
            let blocks = (0..file.len()).filter(|&at| file[at..].starts_with(&tag));
            let blocks = blocks.filter_map(|at| file[at..].get(..BLOCK_HEADER_LEN + u24_at(&file, at + 3)));
            let plain: Vec<_> = blocks.map(|block| expand(block).unwrap()).collect();
            // The first block and the last ones hold positions, which differ between the files.
            for column in &plain[1..19] {
                assert!(uncompressed.windows(column.len()).any(|bytes| bytes == column), "{name}");
            }
        }
    }
}
