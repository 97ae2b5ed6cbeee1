//! Writing records and reading them back.

use std::io::{self, Read};

use hadrix_raw_layout::mdf::{self, Compression, Header, WriteError, WriteOptions};
use hadrix_raw_layout::{Bank, BankType, OwnedBank, ReadError};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::common::{COMPRESSIONS, UNCHECKED, ZLIB, bank, hex, mutate, mutations, owned, read, record, seeded};

/// Gives a few bytes at a time, and is interrupted before each read, as a pipe may be.
struct Trickle<'a> {
    bytes: &'a [u8],
    step: usize,
    interrupted: bool,
}

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.interrupted = !self.interrupted;
        if self.interrupted {
            return Err(io::ErrorKind::Interrupted.into());
        }
        (&mut self.bytes).take(self.step as u64).read(buffer)
    }
}

#[test]
fn record_has_the_documented_bytes() {
    let header = Header { trigger_mask: [1, 2, 3, 4], run: 5, orbit: 6, bunch: 7 };
    let mut out = vec![0xAA];
    let pixels = Bank { version: 2, ..bank(63, 0x1001, &[1, 2, 3, 4, 5]) };
    mdf::encode_record(&mut out, &header, [pixels], UNCHECKED).unwrap();
    assert_eq!(out[1..], hex("40 40 40 0 13700 1 2 3 4 5 6 7 DCBCB 1001023F 4030201 5"));
}

#[test]
fn empty_file_has_no_records() {
    assert!(read(&[]).is_empty());
}

#[test]
fn longest_payload_is_kept_and_a_longer_one_refused() {
    let payload = vec![7; Bank::MAX_PAYLOAD + 1];
    let mut out = record([bank(63, 1, &payload[1..])], UNCHECKED);
    let error = mdf::encode_record(&mut out, &Header::default(), [bank(63, 1, &payload)], UNCHECKED).unwrap_err();
    assert!(matches!(error, WriteError::BankTooLarge { len: 65528, .. }), "{error}");
    let [Ok(event)] = &read(&out)[..] else { panic!("the failed record left bytes behind") };
    assert_eq!(event.banks().next().unwrap().payload.len(), 65527);
}

#[test]
fn record_at_the_size_limit_is_kept_plain_and_a_larger_one_refused() {
    let payload = vec![0; Bank::MAX_PAYLOAD];
    let mut banks = vec![bank(63, 0, &payload); 1023];
    banks.push(bank(63, 0, &payload[..65536 - 56]));
    let file = record(banks.iter().copied(), ZLIB);
    assert_eq!(file.len(), mdf::MAX_RECORD_LEN);
    assert_eq!(read(&file)[0].as_ref().unwrap().banks().count(), 1024);

    banks.push(bank(63, 0, &[]));
    let error = mdf::encode_record(&mut Vec::new(), &Header::default(), banks, UNCHECKED).unwrap_err();
    assert!(matches!(error, WriteError::RecordTooLarge { bank: 1024, .. }), "{error}");
}

#[test]
fn body_that_does_not_shrink_is_stored_plain() {
    assert_eq!(record([bank(63, 0, b"0123456789")], ZLIB), record([bank(63, 0, b"0123456789")], UNCHECKED));
}

#[test]
fn highly_compressed_body_is_unpacked_in_full() {
    let payload = vec![0; 60_000];
    let banks = [bank(63, 0, &payload); 50];
    let file = record(banks, ZLIB);
    assert!(file.len() < 10_000);
    assert_eq!(file[16], 0xF6);
    assert!(read(&file)[0].as_ref().unwrap().banks().eq(banks));
}

#[test]
fn daq_status_bank_is_neither_yielded_nor_written() {
    let mut file = record([bank(15, 0, &[0; 48]), bank(63, 0, &[])], UNCHECKED);
    file[48 + 5] = 16;
    assert!(read(&file)[0].as_ref().unwrap().banks().eq([bank(63, 0, &[])]));

    let status = Bank { version: 16, ..bank(15, 0, &[0; 48]) };
    let error = mdf::encode_record(&mut Vec::new(), &Header::default(), [status], UNCHECKED).unwrap_err();
    assert!(matches!(error, WriteError::StatusBank { bank: 0 }), "{error}");
}

#[test]
fn writer_reports_a_full_output() {
    let mut space = [0; 50];
    let error = mdf::Writer::new(&mut space[..], UNCHECKED).write(&Header::default(), [bank(63, 0, &[])]).unwrap_err();
    assert!(matches!(error, WriteError::Io(_)), "{error}");
}

#[test]
fn file_much_longer_than_the_buffer_keeps_every_record() {
    let payloads: Vec<Vec<u8>> = (0..200).map(|i| vec![i as u8; 300 * i + 1]).collect();
    let file: Vec<u8> = payloads.iter().flat_map(|payload| record([bank(63, 0, payload)], UNCHECKED)).collect();
    let found: Vec<_> = read(&file).iter().map(|event| owned(event.as_ref().unwrap()).remove(0).payload).collect();
    assert!(found == payloads);
}

pub fn any_event() -> impl Strategy<Value = Vec<OwnedBank>> {
    let kind = any::<u8>().prop_map(BankType).prop_filter("has its own test", |kind| !matches!(kind.0, 15 | 48));
    let payload = prop_oneof![vec(any::<u8>(), 0..40), vec(0..2u8, 0..300)];
    let bank = (kind, any::<u8>(), any::<u16>(), payload);
    vec(bank.prop_map(|(kind, version, source_id, payload)| OwnedBank { kind, version, source_id, payload }), 0..5)
}

pub fn any_compression() -> impl Strategy<Value = Compression> {
    prop::sample::select(&COMPRESSIONS[..])
}

/// The file, and where each record ends in it.
pub fn write(events: &[Vec<OwnedBank>], header: &Header, options: WriteOptions) -> (Vec<u8>, Vec<usize>) {
    let (mut file, mut ends) = (Vec::new(), Vec::new());
    for banks in events {
        mdf::encode_record(&mut file, header, banks.iter().map(OwnedBank::as_bank), options).unwrap();
        ends.push(file.len());
    }
    (file, ends)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_events_survive_a_file_however_it_arrives(
        events in vec(any_event(), 0..4),
        (trigger_mask, run, orbit, bunch) in any::<([u32; 4], u32, u32, u32)>(),
        (compression, checksum, step) in (any_compression(), any::<bool>(), 1..200usize),
    ) {
        let header = Header { trigger_mask, run, orbit, bunch };
        let (file, ends) = write(&events, &header, WriteOptions::new(compression).with_checksum(checksum));
        let input = Trickle { bytes: &file, step, interrupted: false };
        let records: Vec<_> = mdf::Reader::new(input).map(Result::unwrap).collect();
        prop_assert_eq!(records.len(), events.len());
        for ((record, banks), end) in records.into_iter().zip(events).zip(ends) {
            prop_assert_eq!(record.offset() as usize + record.stored_len(), end);
            prop_assert_eq!(record.checksum().is_some(), checksum);
            let event = record.unpack().unwrap();
            prop_assert_eq!((event.header(), owned(&event)), (header, banks));
        }
    }

    #[test]
    fn changed_bytes_cost_only_their_own_records_and_are_never_believed(
        events in vec(any_event(), 1..6), compression in any_compression(), mutations in mutations(),
    ) {
        let (original, ends) = write(&events, &Header::default(), WriteOptions::new(compression));
        let mut file = original.clone();
        mutate(&mut file, &mutations);
        let items = read(&file);
        // With its first header changed in several places, a short file may not pass for MDF.
        prop_assume!(original[..48] == file[..48] || !matches!(&items[..], [Err(error)] if !error.is_damage()));

        let starts = std::iter::once(0).chain(ends.iter().copied());
        let intact = starts.zip(&ends).zip(events)
            .filter(|&((start, &end), _)| file[start..end] == original[start..end]);
        let expected: Vec<_> = intact.map(|((start, _), banks)| (start as u64, banks)).collect();
        let found: Vec<_> = items.iter().flatten().map(|event| (event.offset(), owned(event))).collect();
        prop_assert_eq!(found, expected);
        prop_assert!(items.iter().all(|item| item.as_ref().err().is_none_or(ReadError::is_damage)));
    }

    #[test]
    fn every_byte_of_a_mangled_file_is_in_a_record_or_an_error(
        events in vec(any_event(), 1..6), compression in any_compression(), mutations in mutations(),
        hole in any::<[prop::sample::Index; 2]>(),
    ) {
        let (mut file, _) = write(&events, &Header::default(), WriteOptions::new(compression).with_checksum(false));
        mutate(&mut file, &mutations);
        let [a, b] = hole.map(|index| index.index(file.len() + 1));
        file.drain(a.min(b)..a.max(b));

        let mut position = 0;
        for item in mdf::Reader::new(&file[..]) {
            let (offset, len) = match item {
                Ok(record) => {
                    let place = (record.offset(), record.stored_len() as u64);
                    if let Ok(event) = record.unpack() {
                        let stored: usize = event.banks().map(|bank| 8 + bank.payload.len()).sum();
                        prop_assert!(stored <= event.body_len());
                    }
                    place
                }
                Err(error) if error.is_damage() => (error.offset(), error.skipped()),
                Err(_) => (0, file.len() as u64),
            };
            prop_assert_eq!(offset, position);
            position += len;
        }
        prop_assert_eq!(position, file.len() as u64);
    }
}
