//! Why a record cannot be read.

use super::MAX_RECORD_LEN;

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
