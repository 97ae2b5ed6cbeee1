//! Recognises input that does not start with a record.

use super::MAX_RECORD_LEN;
use super::header::{self, VERSION_AT};
use crate::Cause;

const SIGNATURES: [(&[u8], &str); 9] = [
    (b"\xFA\xCE", "it holds multi-event packets (MEP)"),
    (b"root\0", "it is a ROOT file"),
    (b"PAR1", "it is a Parquet file"),
    (b"PK\x03\x04", "it is a zip archive; extract it first"),
    (b"\x1F\x8B\x08", "it is compressed with gzip; decompress it first"),
    (b"\xFD7zXZ\0", "it is compressed with xz; decompress it first"),
    (b"\x28\xB5\x2F\xFD", "it is compressed with zstd; decompress it first"),
    (b"\x04\x22\x4D\x18", "it is compressed with LZ4; decompress it first"),
    (b"BZh9", "it is compressed with bzip2; decompress it first"),
];

/// Whether `start` looks like a header that is cut off, or damaged in one place.
pub(super) fn resembles_header(start: &[u8]) -> bool {
    let Some([a, b, c]) = (start.len() >= 12).then(|| header::sizes(start)) else { return false };
    let is_size = |size: u32| (header::SHORT_LEN..=MAX_RECORD_LEN).contains(&(size as usize));
    let version = start.get(VERSION_AT).and_then(|&format| header::version_and_len(format));
    match (a == b && b == c, matches!(version, Some((3, _)))) {
        (true, version_3) => is_size(a) || (version_3 && !is_text(start)),
        (false, true) => (a == b || a == c) && is_size(a) || b == c && is_size(b),
        (false, false) => false,
    }
}

/// Names the format that `start` belongs to, if it has an unmistakable beginning.
pub(super) fn identify(start: &[u8]) -> Option<Cause> {
    // A record's size can equal a signature by chance.
    if resembles_header(start) {
        return None;
    }
    SIGNATURES.iter().find(|(magic, _)| start.starts_with(magic)).map(|&(_, what)| Cause::NotMdf(what))
}

/// Describes input in whose beginning no record was found.
pub(super) fn describe(start: &[u8]) -> Cause {
    Cause::NotMdf(if is_text(start) { "it is text" } else { "there is no record header at or near its start" })
}

fn is_text(start: &[u8]) -> bool {
    let sample = &start[..start.len().min(256)];
    // The sample may end inside a character.
    let is_utf8 = std::str::from_utf8(sample).err().is_none_or(|error| error.error_len().is_none());
    is_utf8 && sample.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
}
