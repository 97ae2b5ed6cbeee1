//! Corrupt and oversized events are marked, and do no harm to others.

use hadrix_event_model::Fault;
use hadrix_event_model::device::batch::*;
use hadrix_raw_layout::{BankType, OwnedBank};
use hadrix_reconstruction::Reconstructed;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::*;

const VP: BankType = BankType::VP;
const RETINA: BankType = BankType::VP_RETINA_CLUSTER;

/// Reconstructs the bad events between two good ones, and checks each one's fault code and source ID.
fn assert_marked(reconstruct: fn(&hadrix_detector::Geometry, &[Event]) -> Reconstructed, bad: Vec<(u32, u16, Event)>) {
    let mate = toy(1, pile_up(2.0));
    let alone = on_fast_devices(&BUILT_IN, std::slice::from_ref(&mate.banks));
    assert!(!alone.velo_tracks.event(0).unwrap().is_empty());
    let mut events = vec![mate.banks.clone()];
    events.extend(bad.iter().map(|(.., event)| event.clone()).chain([mate.banks]));
    let found = reconstruct(&BUILT_IN, &events);
    for (index, &(code, source_id, _)) in (1..).zip(&bad) {
        assert_eq!(found.faults[index], Fault::from_status(Fault::status(code, source_id)), "event {index}");
        assert!(found.velo_tracks.event(index).unwrap().is_empty());
    }
    for index in [0, bad.len() + 1] {
        assert_hits(&found, index, &mate.velo_hits);
        assert!(found.velo_tracks.event(index).unwrap().iter().eq(alone.velo_tracks.event(0).unwrap().iter()));
    }
}

fn raw(version: u8, source_id: u16, payload: &[u8]) -> OwnedBank {
    OwnedBank { kind: VP, version, source_id, payload: payload.to_vec() }
}

#[test]
fn each_kind_of_corrupt_bank_marks_its_event_and_names_its_source() {
    let good = |source_id| bank(VP, 2, source_id, &[1]);
    let bad = vec![
        (FAULT_CHANNEL, 7, vec![good(3), bank(VP, 2, 7, &[1, 384 << 14 | 1])]),
        (FAULT_CHANNEL, 8, vec![bank(VP, 2, 8, &[1 << 23 | 1])]),
        (FAULT_SIZE, 9, vec![good(3), raw(2, 9, &[2, 0, 0, 0, 1, 0, 0, 0])]),
        (FAULT_SIZE, 10, vec![raw(2, 10, &[0, 0, 0, 0, 1, 0, 0, 0])]),
        (FAULT_SIZE, 11, vec![raw(2, 11, &[255; 4])]),
        (FAULT_SIZE, 12, vec![raw(2, 12, &[])]),
        (FAULT_SIZE, 13, vec![raw(2, 13, &[0; 5])]),
        (FAULT_REPEATED_SOURCE, 14, vec![good(14), good(3), good(14)]),
        (FAULT_SOURCE, 208, vec![good(207), good(208)]),
        (FAULT_ERROR_BANK, 15, vec![good(3), bank(BankType::VELO_ERROR, 1, 15, &[])]),
        (FAULT_ERROR_BANK, 0x1001, vec![bank(BankType(89), 0, 0x1001, &[])]),
        (FAULT_MIXED_VERSIONS, 16, vec![good(3), bank(VP, 3, 16, &[1]), good(4)]),
        // Of several faults, the same one is named whichever thread meets its own first.
        (FAULT_SOURCE, 400, vec![good(300), good(400), raw(2, 12, &[]), good(350)]),
        (FAULT_CHANNEL, 17, vec![bank(RETINA, 2, 17, &[768 << 14])]),
        (FAULT_CHANNEL, 18, vec![bank(RETINA, 4, 18, &[768 << 12])]),
        (FAULT_SOURCE, 104, vec![bank(VP, 4, 104, &[1])]),
        (FAULT_SIZE, 19, vec![raw(4, 19, &[1; 6])]),
    ];
    assert_marked(everywhere, bad);
}

#[test]
fn error_bank_of_another_detector_does_not_mark_the_event() {
    let found = everywhere(&BUILT_IN, &[vec![bank(VP, 2, 3, &[1]), bank(BankType(89), 0, 7 << 11, &[])]]);
    assert_eq!((found.faults[0], found.velo_hits.event(0).unwrap().id.len()), (None, 1));
}

/// `count` clusters, scattered evenly over every sensor.
fn scattered(count: u32) -> Event {
    let word = |i: u32| ((i.wrapping_mul(2_654_435_761) >> 8) % (768 << 14)) | 1;
    (0..208).map(|s| bank(RETINA, 2, s, &(u32::from(s)..count).step_by(208).map(word).collect::<Vec<_>>())).collect()
}

#[test]
fn each_capacity_marks_an_event_that_exceeds_it() {
    let zeros = |banks: u16, words: usize| (0..banks).map(|sensor| bank(VP, 2, sensor, &vec![0; words])).collect();
    let bad = vec![
        (FAULT_TOO_MUCH_DATA, 0, zeros(1025, 0)),
        (FAULT_TOO_MUCH_DATA, 0, zeros(9, 16_000)),
        // So little above the limit that only the kernel can tell.
        (FAULT_TOO_MUCH_DATA, 0, zeros(16, 8_193)),
        (FAULT_TOO_MANY_HITS, 0, scattered(65_536)),
    ];
    assert_marked(on_fast_devices, bad);
}

#[test]
fn hits_piled_up_to_defeat_the_search_mark_the_event() {
    let piled = |sensors: std::iter::StepBy<std::ops::Range<u16>>, count: u32| -> Event {
        let words: Vec<u32> = (0..count).map(|i| (300 + i % 20) << 14 | (100 + i / 20) << 3).collect();
        sensors.map(|sensor| bank(RETINA, 2, sensor, &words)).collect()
    };
    let bad = vec![
        (FAULT_TOO_DENSE, 0, piled((0..1).step_by(1), 8_000)),
        (FAULT_TOO_DENSE, 0, piled((0..208).step_by(8), 400)),
        (FAULT_TOO_DENSE, 0, piled((0..208).step_by(1), 300)),
    ];
    assert_marked(on_fast_devices, bad);
}

#[test]
fn event_with_the_most_hits_allowed_is_decoded_in_full() {
    let found = on_fast_devices(&BUILT_IN, &[scattered(65_535)]);
    assert_eq!(found.velo_hits.event(0).unwrap().id.len(), 65_535);
}

/// Random bytes, or random words that are framed well enough to get past the first checks.
fn noise() -> impl Strategy<Value = Event> {
    let format = (select(vec![VP, RETINA]), 2..=4_u8, select(vec![u32::MAX, 0x00BF_FFFF, 0x001F_FFFF]));
    let content = (0..110_u16, vec(any::<u32>(), 0..40), prop::option::weighted(0.05, vec(any::<u8>(), 0..40)));
    (format, vec(content, 0..8)).prop_map(|((kind, version, mask), banks)| {
        let make = |(source_id, words, bytes): (u16, Vec<u32>, Option<Vec<u8>>)| match bytes {
            Some(payload) => OwnedBank { kind, version, source_id, payload },
            None => bank(kind, version, source_id, &words.iter().map(|word| word & mask).collect::<Vec<_>>()),
        };
        banks.into_iter().map(make).collect()
    })
}

proptest! {
    #![proptest_config(cases(3))]

    #[test]
    fn random_payloads_give_a_mark_or_hits_inside_the_detector(events in vec(noise(), 100)) {
        let found = on_fast_devices(&BUILT_IN, &events);
        prop_assert_eq!(&everywhere(&BUILT_IN, &events[..6]).faults, &found.faults[..6]);
        prop_assert!(found.faults.iter().any(Option::is_some) && found.faults.iter().any(Option::is_none));
        for (index, fault) in found.faults.iter().enumerate() {
            let hits = sorted(found.velo_hits.event(index).unwrap());
            prop_assert!(fault.is_none_or(|fault| fault.is_corrupt() && hits.is_empty()));
            let inside = |[x, y, z]: [f64; 3]| x.hypot(y) < 60.0 && (-300.0..760.0).contains(&z);
            prop_assert!(hits.iter().all(|hit| inside(hit.position)));
        }
    }
}
