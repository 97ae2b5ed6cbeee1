//! The decoders of the UT, the SciFi and the muon stations, and the global event cut.

mod samples;

use hadrix_detector::Geometry;
use hadrix_event_model::{Hit, HitsOfEvent};
use hadrix_reconstruction::{Reconstructed, Stage, Stages};
use hadrix_test_support::devices;

use crate::common::{Event, agreed};

fn decoders() -> Stages {
    Stages::of([Stage::GecCount, Stage::UtHits, Stage::SciFiHits, Stage::MuonHits])
}

/// What every device finds in both layouts, having checked the order of the hits.
fn decode(geometry: &Geometry, stages: Stages, events: &[Event]) -> Reconstructed {
    let found = agreed(devices(), geometry, stages, events);
    assert_sorted(geometry, &found);
    found
}

/// The bin of x, from its definition: 32 equal bins for each doubling of |x| + scale.
fn bin(x: f32, scale: f32) -> u32 {
    let ratio = f64::from((x.abs() + scale) / scale);
    let doublings = ratio.log2().floor();
    let k = (32.0 * (doublings + ratio / doublings.exp2() - 1.0)).min(127.0) as u32;
    if x < 0.0 { 127 - k } else { 128 + k }
}

/// Checks that the hits ascend in their part and x, and that the table has the start of each of the `parts`.
fn assert_parts<H>(event: Option<HitsOfEvent<'_, H>>, parts: u32, key: impl Fn(&H) -> (u32, f32)) {
    let Some(event) = event else { return };
    let keys: Vec<_> = event.hits.iter().map(key).collect();
    assert!(keys.is_sorted());
    assert!(event.starts.iter().copied().eq((0..=parts).map(|part| keys.partition_point(|key| key.0 < part) as u32)));
}

fn assert_sorted(geometry: &Geometry, found: &Reconstructed) {
    let encoding = geometry.encoding();
    for event in 0..found.faults.len() {
        assert_parts(found.ut_hits.event(event), 4 * 256, |hit| {
            (256 * hit.id.ut_channel(encoding).unwrap().layer() + bin(hit.x, 64.0), hit.x)
        });
        assert_parts(found.scifi_hits.event(event), 24 * 256, |hit| {
            let channel = hit.id.scifi_channel(encoding).unwrap();
            (256 * (2 * channel.layer() + channel.quarter() / 2) + bin(hit.x, 256.0), hit.x)
        });
        assert_parts(found.muon_hits.event(event), 4, |hit| (hit.id.muon_tile(encoding).unwrap().station(), 0.0));
    }
}

/// The hits by ascending ID.
fn by_id<H: Hit>(event: Option<HitsOfEvent<'_, H>>) -> Vec<H> {
    let mut hits = event.unwrap().hits.to_vec();
    hits.sort_by_key(Hit::id);
    hits
}
