//! Every version of the record header, also after damage.

use hadrix_raw_layout::mdf::{self, Damage, Header, WriteOptions};
use hadrix_raw_layout::{Cause, OwnedBank, ReadError};

use crate::common::{COMPRESSIONS, UNCHECKED, bank, hex, owned, read, record};
use crate::damage::{changed, damage_of};
use crate::groups::group;

/// Byte 17, and the header's length.
const FORMATS: [(u8, usize); 7] = [(0x01, 40), (0x31, 40), (0x17, 46), (0x1F, 78), (0x20, 20), (0x37, 48), (0x40, 20)];

fn banks() -> Vec<OwnedBank> {
    vec![bank(63, 1, &[0; 300]).into(), bank(63, 2, &[0x11, 0x80, 3]).into()]
}

fn today(options: WriteOptions) -> Vec<u8> {
    record(banks().iter().map(OwnedBank::as_bank), options)
}

/// The body of `record` behind a header in this format, with no checksum.
fn with_format(record: &[u8], (format, header_len): (u8, usize)) -> Vec<u8> {
    let body = &record[48..];
    let is_test_beam = format < 0x20 || format & 0xF == 1;
    let size = (if is_test_beam { body.len() } else { header_len + body.len() }) as u32;
    let mut header = [size, size, size, 0].map(u32::to_le_bytes).concat();
    // The test beam has no body type. In its place is what would mean a MEP.
    header.extend([record[16], format, 1 + u8::from(is_test_beam), 0].into_iter().chain(20..header_len as u8));
    [&header, body].concat()
}

fn jenkins(bytes: &[u8]) -> u32 {
    let step = |hash: u32, &byte: &u8| {
        let hash = hash.wrapping_add_signed((byte as i8).into());
        let hash = hash.wrapping_add(hash << 10);
        hash ^ hash >> 6
    };
    let hash = bytes.iter().fold(0, step).wrapping_mul(9);
    (hash ^ hash >> 11).wrapping_mul(32769)
}

/// LHCb's algorithm 22. CRC-32/BZIP2 is the usual CRC-32 with all bits in reverse order.
fn old_crc(bytes: &[u8]) -> u32 {
    let (words, &last) = bytes.split_last_chunk().unwrap();
    let reversed: Vec<u8> = words.iter().map(|byte| byte.reverse_bits()).collect();
    crc32fast::hash(&reversed).reverse_bits().swap_bytes() ^ u32::from_le_bytes(last)
}

#[test]
fn every_version_is_read_under_every_compression() {
    for compression in COMPRESSIONS {
        let today = today(WriteOptions::new(compression).with_checksum(false));
        for first in 0..FORMATS.len() {
            let file: Vec<u8> = FORMATS[first..].iter().flat_map(|&format| with_format(&today, format)).collect();
            let found: Vec<_> = read(&file).iter().map(|event| owned(event.as_ref().unwrap())).collect();
            assert_eq!(found, vec![banks(); FORMATS.len() - first]);
        }
    }
}

#[test]
fn header_gives_only_the_fields_that_its_version_is_known_to_have() {
    let header = |format| read(&with_format(&today(UNCHECKED), format))[0].as_ref().unwrap().header();
    let trigger_mask = [0x1B1A_1918, 0x1F1E_1D1C, 0x2322_2120, 0x2726_2524];
    assert_eq!(header((0x01, 40)), Header { trigger_mask, ..Header::default() });
    assert_eq!([(0x17, 46), (0x20, 20), (0x40, 20)].map(header), [Header::default(); 3]);
}

#[test]
fn each_version_takes_its_own_checksums_and_no_others() {
    for format @ (byte, header_len) in FORMATS {
        let record = with_format(&today(UNCHECKED), format);
        let sums = [
            jenkins(&record[header_len..]),
            old_crc(&record[header_len..]),
            jenkins(&record[16..]),
            old_crc(&record[16..16 + (record.len() - 16) / 4 * 4]),
        ];
        let accepted = sums.map(|sum| match read(&changed(record.clone(), 12, &sum.to_le_bytes())).remove(0) {
            Ok(_) => true,
            Err(error) if matches!(error.cause(), Cause::Record(Damage::Checksum { .. })) => false,
            Err(error) => panic!("{error}"),
        });
        let is_test_beam = !matches!(byte, 0x20 | 0x37 | 0x40);
        assert_eq!(accepted, [is_test_beam, is_test_beam, !is_test_beam, false], "{byte:#04x}");
    }
}

#[test]
fn reading_resumes_at_every_version_wherever_it_lies() {
    for (format, compression) in FORMATS.into_iter().zip(COMPRESSIONS.into_iter().cycle()) {
        let record = with_format(&today(WriteOptions::new(compression).with_checksum(false)), format);
        for len in (1..100).chain(3990..4110) {
            let items = read(&[&record[..], &vec![0xEE; len], &record].concat());
            assert!(matches!(&items[..], [Ok(_), Err(error), Ok(_)] if error.skipped() == len as u64), "{items:?}");
        }
    }
}

#[test]
fn cut_record_of_any_version_is_not_completed_from_the_next() {
    for format in FORMATS {
        let record = with_format(&today(UNCHECKED), format);
        for present in 1..record.len() {
            let items = read(&[&record[..], &record[..present], &record].concat());
            assert!(matches!(&items[..], [Ok(_), Err(error), Ok(_)] if error.skipped() == present as u64), "{items:?}");
        }
    }
}

#[test]
fn equal_words_and_a_version_byte_do_not_make_a_record_in_a_damaged_stretch() {
    for size in ["0", "30", "64"] {
        for format in ["10100", "11700", "1F100", "12000", "14000"] {
            let decoy = hex(&format!("{size} {size} {size} 0 {format} 0 0 0 0 0 0 0 0 0 0 0")).repeat(8);
            let bad = changed(record([bank(63, 1, &decoy)], UNCHECKED), 0, &[1]);
            assert!(matches!(damage_of(&bad), Damage::SizesDiffer(_)));
        }
    }
}

#[test]
fn one_flipped_bit_anywhere_costs_at_most_its_record_and_never_ends_the_reading() {
    let compressed = COMPRESSIONS.map(|compression| today(WriteOptions::new(compression).with_checksum(false)));
    for today in compressed.iter().chain([&group(UNCHECKED)]) {
        for format in FORMATS {
            let sound = with_format(today, format);
            for (bit, place) in (0..8 * sound.len().min(format.1 + 40)).flat_map(|bit| [(bit, 0), (bit, 1), (bit, 2)]) {
                let mut file = sound.repeat(3);
                file[place * sound.len() + bit / 8] ^= 1 << (bit % 8);
                let items: Vec<_> = mdf::Reader::new(&file[..]).map(|record| record?.events()).collect();
                let context = || format!("format {:#04x}, record {place}, bit {bit}: {items:?}", format.0);
                assert!(items.iter().all(|item| item.as_ref().err().is_none_or(ReadError::is_damage)), "{}", context());
                let offsets = items.iter().flatten().map(|events| events.clone().next().unwrap().offset() as usize);
                let others = offsets.filter(|&offset| offset != place * sound.len());
                assert!(others.eq((0..3).filter(|&i| i != place).map(|i| i * sound.len())), "{}", context());
            }
        }
    }
}
