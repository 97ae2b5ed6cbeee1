//! Events that are far busier than usual are reconstructed, or marked.

use hadrix_event_model::device::batch::{FAULT_TOO_DENSE, FAULT_TOO_MANY_PAIRS};
use hadrix_event_model::device::vertices::MAX_PAIRED_TRACKS;
use hadrix_event_model::{Detector, Fault};

use super::*;

/// Their searches take several rounds, whose sizes depend on the device.
#[test]
fn events_with_three_times_the_usual_hits_are_reconstructed() {
    let events = toys(3, 33.0);
    let on = |device| find_on(device, Layout::Allen, &usual()[..VERTICES], &banks_of(&events));
    let [found, others @ ..] = &fast_devices().iter().map(on).collect::<Vec<_>>()[..] else { unreachable!() };
    others.iter().for_each(|other| assert_same(found, other, "on another device"));
    let hits = [0, 1, 2].map(|event| found.scifi_hits.event(event).unwrap().hits.len());
    assert!(hits.iter().any(|&count| count > 11_500), "{hits:?}");
    assert_eq!(found.faults, [None; 3]);
    assert!(efficiency_above_5_gev(&score(found, LONG, &events)) > 0.8);
}

#[test]
fn event_with_ten_times_the_usual_hits_is_marked_and_leaves_its_neighbours_alone() {
    let (others, dense) = (banks_of(&toys(2, 4.0)), banks_of(&toys(1, 76.0)));
    let found = find(&usual(), &[&others[..1], &dense, &others[1..]].concat());
    let too_dense = [Detector::Ut, Detector::SciFi].map(|detector| Fault::code_in(detector, FAULT_TOO_DENSE));
    assert!(too_dense.contains(&found.faults[1].unwrap().code()));
    assert!(tracks_of(&found, LONG, 1).is_empty());
    let alone = find(&usual(), &others);
    assert!(described(&found, 0) == described(&alone, 0) && described(&found, 2) == described(&alone, 1));
}

#[test]
fn event_with_too_many_tracks_to_pair_is_marked() {
    let mut pairs = PairSettings::default();
    (pairs.min_pt, pairs.min_ip_chi2, pairs.max_chi2_ndof) = (0.0, 0.0, 1e6);
    let containers = [usual()[VELO_UT], Container::Vertices { tracks: 0, pairs }];
    let found = find(&containers, &banks_of(&toys(1, 40.0)));
    assert!(tracks_of(&found, 0, 0).len() > MAX_PAIRED_TRACKS as usize);
    assert_eq!(found.faults[0].map(Fault::code), Some(FAULT_TOO_MANY_PAIRS));
    assert_eq!(found.vertices(1).unwrap().event(0).unwrap().iter().count(), 0);
}
