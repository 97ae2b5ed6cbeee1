//! Names the binary formats that get mistaken for tables.

/// How many bytes of a file's start are looked at.
pub(super) const START: u64 = 512;

const SIGNATURES: [(&[u8], &str); 10] = [
    (b"\x89HDF", "it is an HDF5 file, which cannot be read; export it as Parquet or CSV"),
    (b"ARROW1\0", "it is an Arrow or Feather file, which cannot be read; save it as Parquet"),
    (b"PK\x03\x04", "it is an xlsx or ods workbook, an npz or another zip archive; save it as CSV, or extract it"),
    (b"\xD0\xCF\x11\xE0", "it is an xls workbook; save it as CSV"),
    (b"%PDF-", "it is a PDF document, not a table"),
    (b"\x1F\x8B", "it is compressed with gzip twice; decompress it first"),
    (b"\xFD7zXZ\0", "it is compressed with xz; decompress it first"),
    (b"\x28\xB5\x2F\xFD", "it is compressed with zstd; decompress it first"),
    (b"\x04\x22\x4D\x18", "it is compressed with LZ4; decompress it first"),
    (b"BZh9", "it is compressed with bzip2; decompress it first"),
];

/// Says what a file that begins with `start` is, unless it is text.
pub(super) fn describe(start: &[u8]) -> Option<&'static str> {
    if let Some((_, what)) = SIGNATURES.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Some(what);
    }
    let controls = start.iter().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()).count();
    if !start.contains(&0) && controls <= 2 + start.len() / 16 {
        return None;
    }
    Some(match start.as_chunks::<4>().0 {
        // An MDF record starts with its size, three times.
        [a, b, c, ..] if a == b && b == c && a[3] < 0x10 && a[..2] != [0, 0] && start.get(17) == Some(&0x37) => {
            "it is an MDF file of raw events, not a table"
        }
        [[1..=127, 0, 1..=127, 0] | [0, 1..=127, 0, 1..=127], ..] => {
            "it is binary, or UTF-16 with no byte-order mark; save it as UTF-8"
        }
        _ => "it is a binary file, and neither ROOT, Parquet nor npy",
    })
}
