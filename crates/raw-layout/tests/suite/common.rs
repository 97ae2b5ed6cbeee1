//! Builders that several groups of tests share.

use hadrix_raw_layout::layout::{Layout, PackError, Packed, Packer};
use hadrix_raw_layout::mdf::{self, Compression, WriteOptions};
use hadrix_raw_layout::{Bank, BankType, OwnedBank, ReadError};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

pub const UNCHECKED: WriteOptions = WriteOptions::new(Compression::None).with_checksum(false);
pub const ZLIB: WriteOptions = WriteOptions::new(Compression::Zlib).with_checksum(false);
pub const COMPRESSIONS: [Compression; 5] =
    [Compression::None, Compression::Zlib, Compression::Xz, Compression::Lz4, Compression::Zstd];

/// The same cases on every run. `PROPTEST_CASES` asks for more of them.
pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(2025), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn bank(kind: u8, source_id: u16, payload: &[u8]) -> Bank<'_> {
    Bank { kind: BankType(kind), version: 0, source_id, payload }
}

/// Hexadecimal words as little-endian bytes.
pub fn hex(words: &str) -> Vec<u8> {
    words.split_whitespace().flat_map(|word| u32::from_str_radix(word, 16).unwrap().to_le_bytes()).collect()
}

pub fn record<'a>(banks: impl IntoIterator<Item = Bank<'a>>, options: WriteOptions) -> Vec<u8> {
    let mut out = Vec::new();
    mdf::encode_record(&mut out, &mdf::Header::default(), banks, options).unwrap();
    out
}

pub fn read(file: &[u8]) -> Vec<Result<mdf::Event, ReadError>> {
    mdf::Reader::new(file).map(|record| record?.unpack()).collect()
}

pub fn owned(event: &mdf::Event) -> Vec<OwnedBank> {
    event.banks().map(OwnedBank::from).collect()
}

/// Packs into a buffer of exactly the size asked for, filled with stale bytes.
pub fn pack(packer: &mut Packer, layout: Layout, events: &[Vec<Bank<'_>>]) -> (Packed, Vec<u8>) {
    let banks = events.concat();
    let ends: Vec<usize> = (1..=events.len()).map(|n| events[..n].iter().map(Vec::len).sum()).collect();
    let Err(PackError::NoRoom { needed }) = packer.pack(layout, &banks, &ends, &mut []) else {
        panic!("a batch fitted in no memory");
    };
    let mut buffer = vec![0xEE; needed];
    let packed = packer.pack(layout, &banks, &ends, &mut buffer).unwrap();
    assert_eq!(packed.len(), needed);
    (packed, buffer)
}

/// Places in some bytes, each with a pattern to flip there.
pub fn mutations() -> impl Strategy<Value = Vec<(Index, u8)>> {
    prop::collection::vec((any::<Index>(), prop_oneof![(0..8u8).prop_map(|bit| 1 << bit), 1..=255u8]), 1..4)
}

pub fn mutate(bytes: &mut [u8], mutations: &[(Index, u8)]) {
    for (at, pattern) in mutations {
        bytes[at.index(bytes.len())] ^= pattern;
    }
}
