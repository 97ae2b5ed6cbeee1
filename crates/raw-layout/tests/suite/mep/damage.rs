//! Damaged packets, and input that is something else.

use std::io::{self, Read};

use hadrix_raw_layout::mep::{self, Damage};
use hadrix_raw_layout::{Bytes, Cause, Format, ReadError};
use proptest::prelude::*;

use super::*;
use crate::common::{UNCHECKED, bank, mutate, mutations, record, seeded};

/// Three packets of different lengths.
fn packets() -> [Vec<u8>; 3] {
    [1..4, 4..9, 9..13].map(|numbers| write(&numbers.map(event).collect::<Vec<_>>(), 10))
}

/// The offset and the length of each packet, or of each damaged stretch.
fn extents(file: impl Read) -> Vec<Result<(u64, u64), (u64, u64)>> {
    let extent = |result: Result<mep::Packet, ReadError>| match result {
        Ok(packet) => Ok((packet.offset(), packet.bytes().len() as u64)),
        Err(error) if error.is_damage() => Err((error.offset(), error.skipped())),
        Err(error) => panic!("{error}"),
    };
    read(file).into_iter().map(extent).collect()
}

/// What [`extents`] gives for these parts if only those at `bad` are lost.
fn expected(parts: &[Vec<u8>], bad: &[usize]) -> Vec<Result<(u64, u64), (u64, u64)>> {
    let extent = |i: usize| (parts[..i].concat().len() as u64, parts[i].len() as u64);
    (0..parts.len()).map(|i| if bad.contains(&i) { Err(extent(i)) } else { Ok(extent(i)) }).collect()
}

fn first_damage(file: &[u8]) -> Damage {
    match read(file).iter().find_map(|result| result.as_ref().err()).unwrap().cause() {
        Cause::Packet(damage) => damage.clone(),
        other => panic!("{other}"),
    }
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(1 + self.0.len() % 1999);
        self.0.read(&mut buffer[..len])
    }
}

#[test]
fn any_flipped_bit_costs_at_most_its_own_packet() {
    for bad in 0..3 {
        for bit in 0..8 * packets()[bad].len() {
            let mut parts = packets();
            parts[bad][bit / 8] ^= 1 << (bit % 8);
            let file = parts.concat();
            let found = extents(&file[..]);
            assert!(found == expected(&parts, &[bad]) || found == expected(&parts, &[]), "{bad}, {bit}: {found:?}");
            assert_eq!(Format::of(&file), Format::Mep);
        }
    }
}

#[test]
fn packet_cut_off_anywhere_is_one_error_whether_or_not_more_follow() {
    for len in 1..packets()[1].len() {
        let mut parts = packets();
        parts[1].truncate(len);
        assert_eq!(extents(&parts[..2].concat()[..]), expected(&parts[..2], &[1]), "{len}");
        // Only if the two lengths add up to that of the whole packet is there nothing to notice.
        if len + parts[2].len() != packets()[1].len() {
            assert_eq!(extents(&parts.concat()[..]), expected(&parts, &[1]), "{len}");
        }
    }
}

#[test]
fn error_gives_the_place_the_cause_and_the_loss() {
    let mut parts = packets();
    let (at, size) = (parts[0].len(), parts[1].len());
    parts[1].truncate(300);
    let message = read(&parts.concat()[..]).remove(1).unwrap_err().to_string();
    assert_eq!(message, format!("MEP at byte {at}: cut off after 300 of its {size} bytes; 300 bytes skipped"));
}

#[test]
fn each_rule_of_the_framing_is_checked() {
    let packet = &packets()[0];
    let second = 4 * usize::from(packet[20]);
    for (at, value, cause) in [
        (0, 0, "instead of 0xcefa"),
        (2, 0, "no sources"),
        (4, 8, "too few"),
        (11, 0x40, "must ascend"),
        (20, 9, "what comes before it"),
        (27, 1, "beyond the packet"),
        (second, 0, "instead of 0x40ce"),
        (second + 2, 2, "has 2 fragments"),
        (second + 4, 48, "size of 48 bytes"),
        (second + 8, 9, "starts at event 9"),
        (second + 16, 2, "of source 0x1002"),
        (second + 18, 32, "2^32"),
        (second + 24, 5, "fragments take"),
    ] {
        let mut bytes = packet.clone();
        bytes[at] = value;
        let error = mep::Record::new(5, bytes.into()).unpack().unwrap_err();
        assert!(error.to_string().contains(cause), "{at}: {error}");
        assert_eq!((error.offset(), error.skipped()), (5, packet.len() as u64));
    }
    assert!(mep::Record::new(0, [packet, &[0; 4][..]].concat().into()).unpack().is_err());
}

#[test]
fn size_that_takes_in_the_next_packet_does_not_lose_it() {
    let mut parts = packets();
    let words = (parts[0].len() + parts[1].len()) as u32 / 4;
    parts[0][4..8].copy_from_slice(&words.to_le_bytes());
    assert_eq!(extents(&parts.concat()[..]), expected(&parts, &[0]));
    assert!(matches!(first_damage(&parts.concat()), Damage::TooLong { .. }));
    assert!(mep::Record::new(0, parts[..2].concat().into()).unpack().is_err());
}

#[test]
fn claim_of_gigabytes_is_refused_without_reading_them() {
    const ON_OFFER: u64 = 1 << 30;
    let last_mfp = 4 * usize::from(packets()[0][24]);
    for places in [&[7][..], &[7, 27], &[7, 19, 23, 27], &[7, last_mfp + 7]] {
        let [mut bad, good, _] = packets();
        places.iter().for_each(|&at| bad[at] = 0xF0);
        let start = [&bad[..], &good, &good].concat();
        let mut input = start.chain(io::repeat(0)).take(ON_OFFER);
        let mut reader = mep::Reader::new(&mut input);
        assert_eq!(reader.next().unwrap().unwrap_err().skipped(), bad.len() as u64);
        assert_eq!(reader.next().unwrap().unwrap().stored_len(), good.len());
        assert!(ON_OFFER - input.limit() < 1 << 20, "{places:?}");
    }
}

#[test]
fn long_stretch_of_rubbish_is_one_error_and_large_packets_around_it_are_whole() {
    let large: Vec<Event> = (0..9).map(|number| vec![odin(number), fragment(63, 0x1001, &[0xFA; 50_001])]).collect();
    for rubbish in [vec![0; 65_535], [0xFA, 0xCE].repeat(100_000), vec![0xFA; 131_071]] {
        let parts = [write(&large, 9), rubbish, write(&large, 9), write(&large[..2], 9), packets()[0].clone()];
        assert_eq!(extents(Trickle(&parts.concat())), expected(&parts, &[1]));
        let file = parts.concat();
        assert!(read(&file[..]).remove(2).unwrap().events().map(owned).eq(large.iter().cloned()));
    }
}

#[test]
fn reader_that_starts_inside_a_file_counts_from_its_start() {
    let file = packets().concat();
    let found: Vec<_> = mep::Reader::starting_at(&file[9..], 9).collect();
    assert_eq!(found[0].as_ref().unwrap_err().offset(), 9);
    assert_eq!(found[1].as_ref().unwrap().offset(), packets()[0].len() as u64);
}

#[test]
fn failing_input_is_the_last_item_and_no_damage() {
    struct Failing;
    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("the disk is gone"))
        }
    }
    let file = packets().concat();
    let found = read(file[..file.len() - 9].chain(Failing));
    let [Ok(_), Ok(_), Err(error)] = &found[..] else { panic!("{found:?}") };
    assert!(!error.is_damage() && error.to_string().contains("the disk is gone"));
}

#[test]
fn other_input_is_not_taken_for_packets() {
    let mut magic_sized = record([bank(63, 0, &[0; 0xCEFC - 56])], UNCHECKED);
    [0, 4, 8].into_iter().for_each(|at| magic_sized[at] = 0xFA);
    let mut damaged = magic_sized.clone();
    damaged[9] = 0;
    for other in [magic_sized, damaged, b"mass,charge\n3096.9,0\n".to_vec(), vec![0; 100]] {
        assert_eq!(Format::of(&other), Format::Mdf);
        assert!(matches!(&read(&other[..])[..], [Err(error)] if matches!(error.cause(), Cause::NotMep)));
    }
    assert!(Format::of(&[]) == Format::Mdf && read(io::empty()).is_empty());
}

#[test]
fn sound_start_settles_the_format_at_once_and_a_wiped_one_only_after_a_long_look() {
    let settled_at = |file: &[u8]| (0..file.len()).find(|&len| Format::is_settled(&file[..len]));
    let (mdf, mut mep) = (record([bank(63, 0, &[1; 99])], UNCHECKED), packets().concat());
    assert_eq!([settled_at(&mdf), settled_at(&mep)], [Some(18); 2]);
    assert_eq!([Format::of(&mdf[..18]), Format::of(&mep[..18])], [Format::Mdf, Format::Mep]);
    mep[..64].fill(0);
    assert_eq!(settled_at(&mep), None);
    assert!(Format::is_settled(&vec![0; Format::PEEK]));
}

#[test]
fn file_whose_first_table_is_wiped_is_still_mep() {
    for filler in [0, 0xFF] {
        let mut parts = packets();
        parts[0][..64].fill(filler);
        assert_eq!(Format::of(&parts.concat()), Format::Mep);
        assert_eq!(extents(&parts.concat()[..]), expected(&parts, &[0]));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_byte_of_a_damaged_file_is_in_a_packet_or_an_error(changes in mutations(), more in mutations()) {
        let mut file = packets().concat();
        mutate(&mut file, &[changes, more].concat());
        let mut end = 0;
        for Ok((at, len)) | Err((at, len)) in extents(&file[..]) {
            prop_assert_eq!(at, end);
            end += len;
        }
        prop_assert_eq!(end, file.len() as u64);
        let whole = mep::Record::new(0, Bytes::from(file).slice(..packets()[0].len())).unpack();
        whole.iter().flat_map(mep::Packet::events).map(owned).for_each(drop);
    }
}
