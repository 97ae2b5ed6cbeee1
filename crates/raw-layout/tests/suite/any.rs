//! The events of a file of either format.

use hadrix_raw_layout::any::Reader;
use hadrix_raw_layout::{Odin, OwnedBank, mdf, mep};

use crate::common::{UNCHECKED, record};
use crate::groups::group;

fn odin(event: u64) -> OwnedBank {
    Odin { event, ..Odin::default() }.encode(7).unwrap()
}

/// Each event's number, or whether the error in its place is damage.
fn numbers(file: &[u8]) -> Vec<Result<u64, bool>> {
    Reader::new(file).events().map(|it| it.map(|it| it.odin().unwrap().event).map_err(|it| it.is_damage())).collect()
}

#[test]
fn damaged_record_is_one_error_between_the_events_around_it() {
    let mut records = [1, 2, 3].map(|event| record([odin(event).as_bank()], mdf::WriteOptions::default()));
    *records[1].last_mut().unwrap() ^= 1;
    assert_eq!(numbers(&records.concat()), [Ok(1), Err(true), Ok(3)]);
}

#[test]
fn packets_give_their_events_in_order_until_one_is_cut_off() {
    let mut writer = mep::Writer::new(Vec::new(), mep::WriteOptions::default().with_packing(2));
    (1..=5).for_each(|event| writer.write([odin(event).as_bank()]).unwrap());
    let file = writer.finish().unwrap();
    assert_eq!(numbers(&file[..file.len() - 1]), [Ok(1), Ok(2), Ok(3), Ok(4), Err(true)]);
}

#[test]
fn each_crossing_of_a_group_is_an_event() {
    let file = group(UNCHECKED);
    let crossings = Reader::new(&file[..]).events().map(|event| event.unwrap().place().crossing.unwrap().bx);
    assert_eq!(crossings.collect::<Vec<_>>(), [-1, 2]);
}

#[test]
fn empty_input_has_no_events_and_text_is_refused() {
    assert_eq!(numbers(b""), []);
    assert_eq!(numbers(b"mass,charge\n3096.9,0\n"), [Err(false)]);
}
