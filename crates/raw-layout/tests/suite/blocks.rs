//! Reading from blocks, and unpacking many records at once.

use std::io;

use hadrix_raw_layout::mdf::{self, Header, Reader, WriteOptions};
use hadrix_raw_layout::{Bytes, ReadError};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::common::{UNCHECKED, bank, mutate, mutations, owned, record, seeded};
use crate::damage::claiming;
use crate::records::{any_compression, any_event, write};

/// `file` in blocks of these lengths, over and over.
fn blocks(file: &Bytes, lens: &[usize]) -> impl Iterator<Item = io::Result<Bytes>> {
    let mut rest = file.clone();
    lens.iter().cycle().map_while(move |&len| (!rest.is_empty()).then(|| Ok(rest.split_to(len.min(rest.len())))))
}

fn describe(events: Result<mdf::Events, ReadError>) -> String {
    format!("{:?}", events.map(|events| events.map(|event| (event.offset(), owned(&event))).collect::<Vec<_>>()))
}

fn contents(reader: Reader<impl mdf::Input>) -> Vec<String> {
    reader.map(|record| describe(record.and_then(mdf::Record::events))).collect()
}

#[test]
fn only_records_that_straddle_blocks_are_copied() {
    let file = Bytes::from(record([bank(63, 1, &[9; 100])], UNCHECKED).repeat(20));
    for block_len in 1..700 {
        for record in Reader::from_blocks(blocks(&file, &[block_len, 0])) {
            let event = record.unwrap().unpack().unwrap();
            let at = event.offset() as usize;
            let is_shared = file.as_ptr_range().contains(&event.banks().next().unwrap().payload.as_ptr());
            assert_eq!(is_shared, at / block_len == (at + 155) / block_len, "at {at} with blocks of {block_len}");
        }
    }
}

#[test]
fn failing_block_is_the_last_item_and_keeps_the_records_before_it() {
    let file = Bytes::from(record([bank(63, 1, &[9; 100])], UNCHECKED).repeat(2));
    for len in 0..=file.len() {
        let failure = Err(io::Error::other("the disk is gone"));
        let input = [Ok(file.slice(..len)), failure, Ok(file.slice(len..))];
        let items: Vec<_> = Reader::from_blocks(input.into_iter()).collect();
        let (Err(error), records) = items.split_last().unwrap() else { panic!("{items:?}") };
        assert!(records.len() == len / 156 && records.iter().all(Result::is_ok), "{items:?}");
        assert!(!error.is_damage() && error.to_string().contains("the disk is gone"), "{error}");
    }
}

/// Moving or searching the claimed 8 MiB for each header would take many minutes.
#[test]
fn headers_that_all_claim_too_much_are_skipped_in_linear_time() {
    let sound = record([bank(63, 1, &[9; 100])], UNCHECKED);
    let file = Bytes::from([claiming(sound.clone(), (8 << 20) + 1)[..48].repeat(400_000), sound].concat());
    let items: Vec<_> = Reader::new(&file[..]).collect();
    assert!(matches!(&items[..], [Err(error), Ok(_)] if error.skipped() == 48 * 400_000), "{items:?}");
    for block_len in [1000, 10 << 20, usize::MAX] {
        let found: Vec<_> = Reader::from_blocks(blocks(&file, &[block_len])).collect();
        assert_eq!(format!("{found:?}"), format!("{items:?}"));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn blocks_of_any_lengths_read_as_the_stream_does_even_if_damaged(
        events in vec(any_event(), 1..8), compression in any_compression(), mutations in mutations(),
        hole in prop::option::of(any::<[prop::sample::Index; 2]>()),
        mut lens in vec(prop_oneof![0..3usize, 0..200usize, 0..2000usize], 0..5),
    ) {
        let (mut file, _) = write(&events, &Header::default(), WriteOptions::new(compression).with_checksum(false));
        mutate(&mut file, &mutations);
        if let Some([a, b]) = hole.map(|hole| hole.map(|index| index.index(file.len() + 1))) {
            file.drain(a.min(b)..a.max(b));
        }
        lens.push(1);
        let file = Bytes::from(file);
        prop_assert_eq!(contents(Reader::from_blocks(blocks(&file, &lens))), contents(Reader::new(&file[..])));
    }

    #[test]
    fn records_unpacked_together_equal_those_unpacked_alone(
        events in vec((any_event(), any::<bool>()), 1..80), mutations in mutations(),
    ) {
        let encode = |(banks, checksum): &(Vec<_>, bool)| {
            write(std::slice::from_ref(banks), &Header::default(), WriteOptions::default().with_checksum(*checksum)).0
        };
        let mut file: Vec<u8> = events.iter().flat_map(encode).collect();
        mutate(&mut file, &mutations);
        let records: Vec<_> = Reader::new(&file[..]).flatten().collect();
        let alone: Vec<_> = records.iter().map(|record| describe(record.clone().events())).collect();
        prop_assert_eq!(mdf::unpack_all(records).into_iter().map(describe).collect::<Vec<_>>(), alone);
    }
}
