//! The checksums of records.

use std::cmp::Reverse;

use multiversion::multiversion;

/// Two vectors of AVX2. Reading more places at once is slower unless they are in the cache, and so is AVX-512.
const LANES: usize = 16;
/// With fewer inputs than this, hashing one after another is as fast.
const FEWEST_LANES: usize = 3;
/// How many bytes of each lane are fetched at a time.
const TILE_LEN: usize = 64;
/// How far ahead of each lane its bytes are asked for, as a processor does not foresee so many streams.
const AHEAD: usize = 6 * TILE_LEN;

/// LHCb's algorithm 1: Jenkins' one-at-a-time hash, over signed bytes.
pub(super) fn checksum(bytes: &[u8]) -> u32 {
    finish(0, bytes)
}

/// The [`checksum`] of each input. The hash is serial, so SIMD can only work on several inputs side by side.
pub(super) fn checksums(inputs: &[&[u8]]) -> Vec<u32> {
    let mut sums = vec![0; inputs.len()];
    let mut waiting: Vec<_> = (inputs.iter().enumerate()).map(|(index, &rest)| Lane { index, hash: 0, rest }).collect();
    // Longest first, so that the lanes run dry together.
    waiting.sort_by_key(|lane| Reverse(lane.rest.len()));
    let mut waiting = waiting.into_iter();
    let mut lanes = Vec::with_capacity(LANES);
    loop {
        lanes.extend(waiting.by_ref().take(LANES - lanes.len()));
        let side_by_side = lanes.len() >= FEWEST_LANES;
        if side_by_side {
            advance(&mut lanes);
        }
        for lane in lanes.extract_if(.., |lane| !side_by_side || lane.rest.len() < TILE_LEN) {
            sums[lane.index] = finish(lane.hash, lane.rest);
        }
        if !side_by_side {
            return sums;
        }
    }
}

/// An input that is partly hashed.
struct Lane<'a> {
    index: usize,
    hash: u32,
    rest: &'a [u8],
}

/// Hashes whole tiles of at most [`LANES`] inputs, until one of them has none left.
#[multiversion(targets("x86_64+avx2"))]
fn advance(lanes: &mut [Lane<'_>]) {
    let tiles = lanes.iter().map(|lane| lane.rest.len() / TILE_LEN).min().unwrap_or(0);
    let mut hashes: [u32; LANES] = std::array::from_fn(|i| lanes.get(i).map_or(0, |lane| lane.hash));
    let mut tile = [[0u8; TILE_LEN]; LANES];
    for at in (0..tiles).map(|index| index * TILE_LEN) {
        for (row, lane) in tile.iter_mut().zip(&*lanes) {
            row.copy_from_slice(&lane.rest[at..at + TILE_LEN]);
            prefetch_index::prefetch_index(lane.rest, at + AHEAD);
        }
        for column in 0..TILE_LEN / 4 {
            for (hash, row) in hashes.iter_mut().zip(&tile) {
                let word = u32::from_le_bytes(row.as_chunks().0[column]);
                *hash = [0, 8, 16, 24].into_iter().fold(*hash, |hash, shift| step(hash, (word >> shift) as u8));
            }
        }
    }
    for (lane, hash) in lanes.iter_mut().zip(hashes) {
        (lane.hash, lane.rest) = (hash, &lane.rest[tiles * TILE_LEN..]);
    }
}

#[inline(always)]
fn step(hash: u32, byte: u8) -> u32 {
    let hash = hash.wrapping_add(byte as i8 as u32).wrapping_mul(1025);
    hash ^ hash >> 6
}

fn finish(hash: u32, rest: &[u8]) -> u32 {
    let hash = rest.iter().fold(hash, |hash, &byte| step(hash, byte)).wrapping_mul(9);
    (hash ^ hash >> 11).wrapping_mul(32769)
}

/// Whether `stored` is LHCb's algorithm 22: CRC-32/BZIP2 of all words but the last, byte-swapped, XOR the last.
///
/// LHCb completes a partial last word with whatever followed it in memory, so those bytes are not compared.
pub(super) fn matches_old_crc(bytes: &[u8], stored: u32) -> bool {
    let (words, last) = bytes.split_at(bytes.len().saturating_sub(1) & !3);
    let crc = !words.iter().fold(u32::MAX, |crc, &byte| crc << 8 ^ CRC_TABLE[usize::from((crc >> 24) as u8 ^ byte)]);
    !last.is_empty() && (crc.swap_bytes() ^ stored).to_le_bytes().starts_with(last)
}

const CRC_TABLE: [u32; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut crc, mut bit) = ((byte as u32) << 24, 0);
        while bit < 8 {
            crc = crc << 1 ^ ((crc >> 31) * 0x04C1_1DB7);
            bit += 1;
        }
        table[byte] = crc;
        byte += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::{checksum, checksums, matches_old_crc};

    const NEGATIVE: [u8; 8] = [0x80, 0xFF, 0x00, 0x7F, 1, 2, 3, 4];

    #[test]
    fn checksum_equals_lhcbs_for_ascii_and_for_negative_bytes() {
        assert_eq!(checksum(b"123456789"), 0xC66B_58C5);
        assert_eq!(checksum(&NEGATIVE), 0x1648_5021);
    }

    #[test]
    fn old_crc_equals_lhcbs_whatever_followed_a_partial_word() {
        assert!(matches_old_crc(b"12345678", 0x6D0C_5C6C));
        for len in 5..=8 {
            assert!(matches_old_crc(&NEGATIVE[..len], 0xBAA5_C8F0));
            assert!(!matches_old_crc(&NEGATIVE[..len], 0xBAA5_C8F0 ^ 1 << (8 * len - 33)));
        }
    }

    #[test]
    fn checksums_side_by_side_equal_the_serial_ones_for_any_number_of_inputs() {
        let bytes: Vec<u8> = (0..2000u32).map(|i| (i.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
        for count in 0..100 {
            let inputs: Vec<_> = (0..count).map(|i| &bytes[i..][..(i * 389 + count * 64) % 1500]).collect();
            assert_eq!(checksums(&inputs), inputs.iter().map(|input| checksum(input)).collect::<Vec<_>>());
        }
    }
}
