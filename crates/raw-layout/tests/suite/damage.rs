//! Damaged, unsupported and foreign input.

use std::io::{self, Read};

use hadrix_raw_layout::mdf::{self, Damage, Unsupported, WriteOptions};
use hadrix_raw_layout::{Cause, ReadError};

use crate::common::{UNCHECKED, ZLIB, bank, read, record};

/// A record of 156 bytes with no checksum, so that only its framing protects it.
fn plain() -> Vec<u8> {
    record([bank(63, 1, &[9; 100])], UNCHECKED)
}

fn compressed() -> Vec<u8> {
    record([bank(63, 1, &[9; 1000])], ZLIB)
}

pub fn changed(mut record: Vec<u8>, at: usize, bytes: &[u8]) -> Vec<u8> {
    record[at..at + bytes.len()].copy_from_slice(bytes);
    record
}

pub fn claiming(record: Vec<u8>, size: usize) -> Vec<u8> {
    changed(record, 0, [(size as u32).to_le_bytes(); 3].as_flattened())
}

/// What is wrong with `bad`, which must cost only itself between two sound records.
#[track_caller]
pub fn damage_of(bad: &[u8]) -> Damage {
    let items = read(&[&plain(), bad, &plain()].concat());
    let [Ok(_), Err(error), Ok(last)] = &items[..] else { panic!("{items:?}") };
    assert_eq!((error.offset(), error.skipped(), last.offset()), (156, bad.len() as u64, 156 + bad.len() as u64));
    let (true, Cause::Record(damage)) = (error.is_damage(), error.cause()) else { panic!("{error}") };
    damage.clone()
}

#[track_caller]
fn refusal_of(input: impl Read) -> ReadError {
    let mut items: Vec<_> = mdf::Reader::new(input).map(|record| record?.unpack()).collect();
    assert_eq!(items.len(), 1, "{items:?}");
    let error = items.remove(0).unwrap_err();
    assert!(!error.is_damage(), "{error}");
    error
}

#[test]
fn file_cut_anywhere_keeps_its_whole_records_and_says_where() {
    let file = [plain(), plain()].concat();
    for present in 1..156 {
        let items = read(&file[..156 + present]);
        let [Ok(_), Err(error)] = &items[..] else { panic!("{items:?}") };
        assert!(error.is_damage());
        assert!(error.to_string().starts_with(&format!("record at byte 156: cut off after {present} of")), "{error}");
    }
}

#[test]
fn cut_first_record_is_damage_and_not_a_foreign_file() {
    for present in 12..156 {
        assert!(matches!(&read(&plain()[..present])[..], [Err(error)] if error.is_damage()), "{present}");
    }
}

#[test]
fn cut_record_is_not_completed_from_the_one_appended_to_it() {
    for present in 1..156 {
        let damage = damage_of(&plain()[..present]);
        assert!(present < 18 || damage == Damage::CutOff { present, size: 156 }, "{damage}");
    }
}

#[test]
fn bad_header_costs_only_its_record() {
    assert_eq!(damage_of(&changed(plain(), 4, &[1])), Damage::SizesDiffer([156, 1, 156]));
    assert_eq!(damage_of(&claiming(plain(), 47)), Damage::Size(47));
    assert_eq!(damage_of(&claiming(plain(), 3 << 30)), Damage::Size(3 << 30));
    assert_eq!(damage_of(&claiming(plain(), 60 << 20)), Damage::CutOff { present: 156, size: 60 << 20 });
    assert_eq!(damage_of(&changed(plain(), 17, &[0x27])), Damage::HeaderVersion { version: 2, words: 7 });
    assert_eq!(damage_of(&changed(plain(), 18, &[3])), Damage::BodyType(3));
    assert_eq!(damage_of(&changed(plain(), 16, &[10])), Damage::CompressionLevel(10));
}

#[test]
fn bad_bank_is_reported_with_its_place() {
    assert_eq!(damage_of(&changed(plain(), 48, &[0])), Damage::BankMagic { bank: 0, at: 0, found: 0xCB00 });
    assert_eq!(damage_of(&changed(plain(), 50, &[7])), Damage::BankTooShort { bank: 0, at: 0, length: 7 });
    assert_eq!(
        damage_of(&changed(plain(), 50, &[109])),
        Damage::BankOverrun { bank: 0, at: 0, needed: 112, left: 108 }
    );
    assert_eq!(damage_of(&changed(plain(), 50, &[104])), Damage::BankOverrun { bank: 1, at: 104, needed: 8, left: 4 });
}

#[test]
fn checksum_catches_a_changed_payload() {
    let sound = record([bank(63, 1, &[9; 100])], WriteOptions::default());
    assert!(matches!(damage_of(&changed(sound, 100, &[8])), Damage::Checksum { .. }));
}

#[test]
fn compressed_body_must_match_both_of_its_lengths() {
    let zlib_reason = |record: Vec<u8>| match damage_of(&record) {
        Damage::Stream { reason, .. } => reason,
        other => panic!("{other}"),
    };
    let len = compressed().len();
    let resized = |new_len: usize| {
        let mut record = compressed();
        record.resize(new_len, 0);
        changed(claiming(record, new_len), 51, &[(new_len - 57) as u8])
    };
    assert!(matches!(damage_of(&changed(compressed(), 52, &[1])), Damage::CompressedLength { .. }));
    assert_eq!(damage_of(&changed(compressed(), 48, b"??")), Damage::CompressionTag(*b"??\x08"));
    assert_eq!(zlib_reason(changed(compressed(), 54, &[8, 0, 0])), "it holds more");
    assert_eq!(zlib_reason(changed(compressed(), 54, &[0xFF; 3])), "it holds only 1008");
    assert_eq!(zlib_reason(resized(len - 2)), "it is unfinished");
    assert_eq!(zlib_reason(resized(len + 2)), "2 stray bytes follow it");
    assert!(!zlib_reason(changed(compressed(), len - 4, &[0; 4])).is_empty());
}

#[test]
fn stretch_of_any_length_gives_one_error() {
    for len in (4000..4200).chain([1, 1 << 20]) {
        assert!(matches!(damage_of(&vec![0x37; len]), Damage::Size(_) | Damage::SizesDiffer(_)));
    }
}

#[test]
fn header_copy_in_a_status_bank_is_not_taken_for_a_record() {
    let mut with_status = record([bank(15, 0, &plain()[..48]), bank(63, 1, &[9; 100])], UNCHECKED);
    with_status[48 + 5] = 16;
    assert!(matches!(damage_of(&changed(with_status, 0, &[1])), Damage::SizesDiffer(_)));
}

#[test]
fn damaged_header_read_two_bytes_early_does_not_cost_the_record_before_it() {
    // Two bytes early, the zeros before the header join its sizes, and the checksum's top byte stands for its version.
    let ends_in_zeros = record([bank(63, 1, &[0; 100])], UNCHECKED);
    let items = read(&[ends_in_zeros, changed(plain(), 15, &[0x37, 0, 0x36])].concat());
    assert!(matches!(&items[..], [Ok(_), Err(error)] if error.offset() == 156), "{items:?}");
}

#[test]
fn damaged_start_is_skipped_even_if_it_looks_like_a_signature() {
    for bad in [changed(plain(), 0, b"\xFA\xCE"), vec![0; 5000]] {
        let items = read(&[bad.clone(), plain()].concat());
        let [Err(error), Ok(_)] = &items[..] else { panic!("{items:?}") };
        assert_eq!((error.offset(), error.skipped()), (0, bad.len() as u64));
    }
}

#[test]
fn record_whose_size_equals_the_mep_magic_is_read() {
    let file = claiming([plain(), vec![0; 0xCEFA - 156]].concat(), 0xCEFA);
    assert_eq!(mdf::Reader::new(&file[..]).next().unwrap().unwrap().stored_len(), 0xCEFA);
}

#[test]
fn endless_foreign_input_is_named_and_refused() {
    let starts: [(&[u8], &str); 6] = [
        (b"mass,charge\n3096.9,0\n", "text"),
        (b"", "text"),
        (b"\x1F\x8B\x08\x00", "gzip"),
        (b"root\0\0\xF4\x28", "ROOT"),
        (b"\xFA\xCE\x06\x00", "MEP"),
        (&[0; 64], "no record header"),
    ];
    for (start, name) in starts {
        let message = refusal_of(start.chain(io::repeat(b'a'))).to_string();
        assert!(message.starts_with("not an MDF file") && message.contains(name), "{message}");
    }
}

#[test]
fn unsupported_parts_of_the_format_are_named() {
    let cases = [
        (changed(plain(), 18, &[2]), Unsupported::MepBody),
        (changed(compressed(), 48, b"CS"), Unsupported::Compression("ROOT's old deflate")),
    ];
    for (file, expected) in cases {
        let error = refusal_of(&file[..]);
        assert!(matches!(error.cause(), Cause::Unsupported(found) if *found == expected), "{error}");
    }
}

#[test]
fn failing_input_is_fatal_and_never_mistaken_for_an_end() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("the disk is gone"))
        }
    }
    let file = [plain(), plain()].concat();
    for len in [0, 100, 156, 170, 250] {
        let items: Vec<_> = mdf::Reader::new(file[..len].chain(Broken)).collect();
        let (Err(error), records) = items.split_last().unwrap() else { panic!("{items:?}") };
        assert!(records.len() == len / 156 && records.iter().all(Result::is_ok), "{items:?}");
        assert!(!error.is_damage() && error.to_string().contains("the disk is gone"), "{error}");
    }
}
