//! The MEP reader. An input is a file; the format has no checksums to get past.

use hadrix_raw_layout::{OwnedBank, mep};

use crate::{banks, worded};

pub fn run(file: &[u8]) -> bool {
    let (mut at, mut accepted) = (0, true);
    for item in mep::Reader::new(file) {
        let (offset, len) = match &item {
            Ok(record) => (record.offset(), record.stored_len() as u64),
            Err(error) if error.is_damage() => (error.offset(), error.skipped()),
            Err(_) => (at, 1),
        };
        // Nothing is read twice.
        assert!(offset >= at && len > 0 && offset + len <= file.len() as u64, "{item:?} after byte {at}");
        at = offset + len;
        match worded(item.and_then(mep::Record::unpack)) {
            Some(packet) => check(&packet),
            None => accepted = false,
        }
    }
    accepted
}

fn check(packet: &mep::Packet) {
    let (mut count, mut payload) = (0, 0);
    for (whole, sliced) in packet.events().zip(packet.slices(2).flat_map(|slice| slice.events())) {
        assert!(whole.banks().eq(sliced.banks()) && whole.banks().len() == packet.sources().len());
        let bytes: usize = whole.banks().map(|bank| bank.payload.len()).sum();
        assert!(bytes <= whole.body_len());
        worded(whole.odin());
        (count, payload) = (count + 1, payload + bytes);
    }
    assert!(count == packet.event_count() && payload <= packet.bytes().len());
}

pub fn seeds() -> Vec<Vec<u8>> {
    let file = |(events, packing)| {
        let mut writer = mep::Writer::new(Vec::new(), mep::WriteOptions::default().with_packing(packing));
        for number in 0..events {
            writer.write(banks::event(number).iter().map(OwnedBank::as_bank)).unwrap();
        }
        writer.finish().unwrap()
    };
    [(1, 1), (3, 1), (5, 5), (5, 2)].map(file).into()
}
