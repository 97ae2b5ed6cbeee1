//! Time-alignment (TAE) groups.

use hadrix_raw_layout::mdf::{self, Damage, Header, Unsupported, WriteError, WriteOptions};
use hadrix_raw_layout::{Bank, Cause, Odin, OwnedBank};
use proptest::collection::btree_map;
use proptest::prelude::*;

use crate::common::{UNCHECKED, bank, hex, owned, read, record, seeded};
use crate::damage::{changed, claiming, damage_of};
use crate::records::{any_compression, any_event};

fn encode(crossings: Vec<(i32, Vec<Bank<'_>>)>, options: WriteOptions) -> Result<Vec<u8>, WriteError> {
    let mut out = vec![0xAA];
    let result = mdf::encode_group(&mut out, &Header::default(), crossings, options);
    assert!(out[0] == 0xAA && (result.is_ok() || out.len() == 1));
    result.map(|()| out.split_off(1))
}

/// Its table is at byte 56, and its crossings at 80 and 92.
pub fn group(options: WriteOptions) -> Vec<u8> {
    encode(vec![(-1, vec![bank(63, 1, &[1; 3])]), (2, vec![bank(63, 1, &[2; 4])])], options).unwrap()
}

fn events(file: &[u8]) -> mdf::Events {
    mdf::Reader::new(file).next().unwrap().unwrap().events().unwrap()
}

#[test]
fn group_has_the_documented_bytes() {
    assert_eq!(group(UNCHECKED)[48..], hex("20CBCB 30  FFFFFFFF 0 C  2 C C  BCBCB 1003F 10101  CCBCB 1003F 2020202"));
}

#[test]
fn each_crossing_has_its_own_odin() {
    let odins = [5, 6, 7].map(|event| Odin { event, ..Odin::default() }.encode(7).unwrap());
    let crossings = (-1..).zip(&odins).map(|(bx, odin)| (bx, vec![bank(63, 1, &[1]), odin.as_bank()]));
    let file = encode(crossings.collect(), UNCHECKED).unwrap();
    assert!(events(&file).map(|event| event.odin().unwrap().event).eq([5, 6, 7]));
}

#[test]
fn group_is_found_behind_a_status_bank() {
    let group = group(UNCHECKED);
    let file = claiming([&group[..48], &hex("38CBCB 100F"), &group[..48], &group[48..]].concat(), group.len() + 56);
    assert!(events(&file).map(|event| owned(&event)).eq(events(&group).map(|event| owned(&event))));
}

#[test]
fn unpack_refuses_even_a_group_of_one_and_says_what_to_call() {
    let error = read(&encode(vec![(0, vec![])], UNCHECKED).unwrap()).remove(0).unwrap_err();
    assert!(matches!(error.cause(), Cause::Unsupported(Unsupported::Tae)) && error.to_string().contains("events"));
}

#[test]
fn crossings_must_rise_and_fill_the_body() {
    let with = |at, value: i32| damage_of(&changed(group(UNCHECKED), at, &value.to_le_bytes()));
    assert_eq!(with(68, -1), Damage::TaeOrder { bx: -1, before: -1 });
    assert_eq!(with(72, 0), Damage::TaePlace { bx: 2, offset: 0, size: 12, expected: 12, left: 12 });
    assert_eq!(with(76, 16), Damage::TaePlace { bx: 2, offset: 12, size: 16, expected: 12, left: 12 });
    assert_eq!(with(64, -4), Damage::TaePlace { bx: -1, offset: 0, size: -4, expected: 0, left: 24 });
    assert_eq!(with(76, 0), Damage::TaeLeftOver { len: 12 });
    let inside_a_bank = changed(group(UNCHECKED), 64, &hex("8 2 8 10"));
    assert_eq!(damage_of(&inside_a_bank), Damage::BankOverrun { bank: 0, at: 32, needed: 12, left: 8 });
}

#[test]
fn odin_whose_type_is_one_bit_off_is_damage_and_not_a_group() {
    let sound = record([Odin::default().encode(7).unwrap().as_bank()], UNCHECKED);
    assert_eq!(damage_of(&changed(sound, 52, &[16 ^ 32])), Damage::TaeTable { len: 40 });
}

#[test]
fn writer_refuses_what_would_not_be_read_back() {
    let empty = |numbers: std::ops::Range<i32>| encode(numbers.map(|bx| (bx, vec![])).collect(), UNCHECKED);
    assert_eq!(events(&empty(0..5460).unwrap()).len(), 5460);
    assert!(matches!(empty(0..5461), Err(WriteError::CrossingCount { count: 5461 })));
    assert!(matches!(empty(0..0), Err(WriteError::CrossingCount { count: 0 })));
    let twice = encode(vec![(1, vec![]), (1, vec![])], UNCHECKED);
    assert!(matches!(twice, Err(WriteError::CrossingOrder { bx: 1, before: 1 })));
    let too_large = encode(vec![(0, vec![]), (1, vec![bank(63, 0, &[0; 65528])])], UNCHECKED);
    assert!(matches!(too_large, Err(WriteError::BankTooLarge { .. })));
    let by_hand = mdf::encode_record(&mut Vec::new(), &Header::default(), [bank(48, 0, &[0; 12])], UNCHECKED);
    assert!(matches!(by_hand, Err(WriteError::TaeHeader)));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_events_survive_as_a_group(
        crossings in btree_map(prop_oneof![-7..=7, any::<i32>()], any_event(), 1..6),
        (compression, checksum) in (any_compression(), any::<bool>()),
    ) {
        let borrowed = crossings.iter().map(|(&bx, banks)| (bx, banks.iter().map(OwnedBank::as_bank).collect()));
        let file = encode(borrowed.collect(), WriteOptions::new(compression).with_checksum(checksum)).unwrap();
        let (found, count) = (events(&file), crossings.len());
        prop_assert_eq!(found.len(), count);
        for ((index, event), (bx, banks)) in found.enumerate().zip(crossings) {
            let crossing = event.crossing().unwrap();
            prop_assert_eq!((crossing.bx, crossing.index, crossing.count, owned(&event)), (bx, index, count, banks));
        }
    }
}
