//! The compressions, and blocks that lie about what they hold.

use hadrix_raw_layout::mdf::{self, Compression, Damage, WriteOptions};

use crate::common::{COMPRESSIONS, UNCHECKED, bank, read, record};
use crate::damage::{changed, claiming, damage_of};

const STREAM_AT: usize = 57;

fn compressed(compression: Compression) -> Vec<u8> {
    let payload: Vec<u8> = (0..1000u32).map(|i| (i * i / 512 % 7) as u8).collect();
    let record = record([bank(63, 1, &payload)], WriteOptions::new(compression).with_checksum(false));
    assert_ne!(record[16], 0, "{compression:?} did not shrink it");
    record
}

/// A record like [`compressed`], around another stream.
fn with_stream(compression: Compression, stream: &[u8]) -> Vec<u8> {
    let record = claiming([&compressed(compression)[..STREAM_AT], stream].concat(), STREAM_AT + stream.len());
    changed(record, 51, &stream.len().to_le_bytes()[..3])
}

#[track_caller]
fn reason(record: &[u8]) -> String {
    match damage_of(record) {
        Damage::Stream { reason, .. } => reason,
        other => panic!("{other}"),
    }
}

#[test]
fn each_compression_has_its_tag_and_states_its_plain_length() {
    for (&compression, tag) in COMPRESSIONS[1..].iter().zip([b"ZL\x08", b"XZ\0", b"L4\x01", b"ZS\x01"]) {
        let file = compressed(compression);
        assert_eq!(&file[48..51], tag);
        assert_eq!(mdf::Reader::new(&file[..]).next().unwrap().unwrap().plain_len(), 1008);
    }
    let plain = record([bank(63, 1, &[9; 1000])], UNCHECKED);
    assert_eq!(mdf::Reader::new(&plain[..]).next().unwrap().unwrap().plain_len(), 1008);
}

#[test]
fn body_of_many_codec_blocks_survives_each_compression() {
    let payload: Vec<u8> =
        (0..60_000u32).map(|i| (i.wrapping_mul(i).wrapping_mul(2_654_435_761) >> 29) as u8).collect();
    let banks: Vec<_> = (0..6).map(|i| bank(63, 1, if i == 2 { &[0; 60_000] } else { &payload[i..] })).collect();
    for compression in COMPRESSIONS {
        let file = record(banks.iter().copied(), WriteOptions::new(compression));
        assert!(read(&file)[0].as_ref().unwrap().banks().eq(banks.iter().copied()), "{compression:?}");
    }
}

#[test]
fn stream_must_hold_just_what_its_block_states() {
    for &compression in &COMPRESSIONS[1..] {
        let sound = compressed(compression);
        assert_eq!(reason(&changed(sound.clone(), 54, &[8, 0, 0])), "it holds more");
        assert_eq!(reason(&changed(sound.clone(), 54, &[0xFF; 3])), "it holds only 1008");
        assert!(!reason(&with_stream(compression, &[&sound[STREAM_AT..], &[0; 4]].concat())).is_empty());
        for len in STREAM_AT..sound.len() {
            assert!(!reason(&with_stream(compression, &sound[STREAM_AT..len])).is_empty());
        }
    }
}

/// zlib is left out, since its Adler-32 is weak enough to miss one of these flips.
#[test]
fn flipped_bit_in_a_stream_never_gives_other_banks() {
    for compression in [Compression::Xz, Compression::Lz4, Compression::Zstd] {
        let sound = compressed(compression);
        let expected = read(&sound).remove(0).unwrap();
        for bit in 8 * STREAM_AT..8 * sound.len() {
            match read(&changed(sound.clone(), bit / 8, &[sound[bit / 8] ^ 1 << (bit % 8)])).remove(0) {
                Ok(event) => assert!(event.banks().eq(expected.banks()), "{compression:?}, bit {bit}"),
                Err(error) => assert!(error.is_damage(), "{error}"),
            }
        }
    }
}

#[test]
fn xz_dictionary_of_gigabytes_is_refused_and_that_of_the_highest_level_read() {
    let with_dictionary = |code: u8| {
        let header = [2, 0, 0x21, 1, code, 0, 0, 0];
        let block_header = [&header[..], &crc32fast::hash(&header).to_le_bytes()].concat();
        changed(compressed(Compression::Xz), STREAM_AT + 12, &block_header)
    };
    assert!(read(&with_dictionary(28))[0].is_ok());
    for code in [36, 39, 40] {
        assert_eq!(reason(&with_dictionary(code)), "it asks for a dictionary of 128 MiB or more");
    }
}

#[test]
fn zlib_stream_of_too_many_blocks_is_given_up() {
    // Empty stored blocks before those of a sound stream, of which there is one.
    let sound = compressed(Compression::Zlib);
    let (header, rest) = sound[STREAM_AT..].split_at(2);
    let after = |empty| with_stream(Compression::Zlib, &[header, &[0, 0, 0, 0xFF, 0xFF].repeat(empty), rest].concat());
    assert!(read(&after(16_383))[0].is_ok());
    assert_eq!(reason(&after(16_384)), "it has more than 16384 blocks");
}

/// A zstd frame whose blocks each repeat one byte 131,072 times.
fn zstd_bomb(window_bits: u8, blocks: usize) -> Vec<u8> {
    let start = [0x28, 0xB5, 0x2F, 0xFD, 0, (window_bits - 10) << 3];
    with_stream(Compression::Zstd, &[&start[..], &[2, 0, 0x10, 7].repeat(blocks - 1), &[3, 0, 0x10, 7]].concat())
}

#[test]
fn zstd_window_of_gigabytes_is_refused() {
    assert!(reason(&zstd_bomb(32, 1)).contains("4294967296"));
}

#[test]
fn zstd_frame_of_two_gigabytes_is_given_up_at_the_stated_length() {
    assert_eq!(reason(&changed(zstd_bomb(27, 16_384), 54, &[0xFF; 3])), "it holds more");
}

#[test]
fn zstd_frame_of_too_many_blocks_is_refused_unread() {
    assert_eq!(reason(&zstd_bomb(27, 16_385)), "it has more than 16384 blocks");
}

/// The start of an xz stream with CRC-32 checks, whose blocks each hold these LZMA2 chunks of zeros.
fn xz_of_zeros(blocks: usize, chunks: &[u8], zeros: usize) -> Vec<u8> {
    let sound = compressed(Compression::Xz);
    let (start, block_header) = sound[STREAM_AT..][..24].split_at(12);
    let mut block = [block_header, chunks, &[0]].concat();
    block.resize(block.len().next_multiple_of(4), 0);
    block.extend(crc32fast::hash(&vec![0; zeros]).to_le_bytes());
    changed(with_stream(Compression::Xz, &[start, &block.repeat(blocks)].concat()), 54, &[0xFF; 3])
}

#[test]
fn xz_stream_of_too_many_blocks_or_chunks_is_refused_unread() {
    // One zero byte: as it is, and compressed with and without the coder's settings.
    let (stored, packed) = ([1, 0, 0, 0], [0xE0, 0, 0, 0, 5, 0x5D, 0, 0, 0, 0, 0, 0]);
    let three = [&stored[..], &packed, &[0xA0, 0, 0, 0, 5, 0, 0, 0, 0, 0, 0]].concat();
    // The end of a block counts as one more.
    for (most, too_many) in [
        (xz_of_zeros(16_384, &[], 0), xz_of_zeros(16_385, &[], 0)),
        (xz_of_zeros(4096, &three, 3), xz_of_zeros(4097, &three, 3)),
        (xz_of_zeros(1, &packed.repeat(16_383), 16_383), xz_of_zeros(1, &packed.repeat(16_384), 16_384)),
    ] {
        assert_eq!([reason(&most), reason(&too_many)], ["it is unfinished", "it has more than 16384 blocks"]);
    }
}

#[test]
fn level_that_the_codec_lacks_is_refused() {
    for (compression, level) in [(Compression::Zlib, 0), (Compression::Xz, 10), (Compression::Zstd, 20)] {
        let options = WriteOptions::new(compression).with_level(Some(level)).with_checksum(false);
        let error = mdf::encode_record(&mut Vec::new(), &mdf::Header::default(), [], options).unwrap_err();
        assert!(error.to_string().starts_with(&format!("the compression level is {level}, but")), "{error}");
    }
}
