//! Counts the blocks of an xz or zstd stream without expanding them.
//!
//! A decoder sets up tables for each block, however little it holds, so a million tiny ones would take seconds.

use crate::u24_at;

/// One for each KiB of the longest body. Unless told otherwise, writers put tens of KiB in a block.
pub(super) const MAX_BLOCKS: usize = 16 << 10;

pub(super) fn too_many() -> String {
    format!("it has more than {MAX_BLOCKS} blocks")
}

/// `next` goes from the start of one block to that of the following one. What is malformed is left to the decoder.
fn check(first: usize, mut next: impl FnMut(usize) -> Option<usize>) -> Result<(), String> {
    match (0..MAX_BLOCKS).try_fold(first, |at, _| next(at)) {
        Some(_) => Err(too_many()),
        None => Ok(()),
    }
}

/// `stream` is a whole xz stream. Each of its blocks is a list of LZMA2 chunks, and those count as blocks too.
pub(super) fn check_xz(stream: &[u8]) -> Result<(), String> {
    const FIRST_BLOCK_AT: usize = 12;
    let check_len = match stream.get(7).map_or(0, |flags| flags & 0xF) {
        0 => 0,
        id => 4 << ((id - 1) / 3),
    };
    // The index follows the last block, and starts with a zero where a header has its length.
    let after_header =
        |at: usize| stream.get(at).filter(|&&words| words != 0).map(|&it| at + 4 * (usize::from(it) + 1));
    let Some(first) = after_header(FIRST_BLOCK_AT) else { return Ok(()) };
    let size = |high, low| usize::from(u16::from_be_bytes([high, low])) + 1;
    check(first, |at| match *stream.get(at..)? {
        [0, ..] => after_header((at + 1).next_multiple_of(4) + check_len),
        [1 | 2, high, low, ..] => Some(at + 3 + size(high, low)),
        [0x80..0xC0, _, _, high, low, ..] => Some(at + 5 + size(high, low)),
        [0xC0..=0xFF, _, _, high, low, ..] => Some(at + 6 + size(high, low)),
        _ => None,
    })
}

/// `blocks` is what follows the header of a zstd frame.
pub(super) fn check_zstd(blocks: &[u8]) -> Result<(), String> {
    check(0, |at| {
        let header = u24_at(blocks.get(at..at + 3)?, 0);
        let (is_last, is_one_repeated_byte) = (header & 1 == 1, header >> 1 & 3 == 1);
        (!is_last).then_some(at + 3 + if is_one_repeated_byte { 1 } else { header >> 3 })
    })
}
