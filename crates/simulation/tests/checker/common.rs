//! Particles and tracks made by hand.

use std::ops::Range;

use bytemuck::Zeroable;
use hadrix_event_model::{IdEncoding, LhcbId, Track, Tracks};
use hadrix_simulation::checker::{Rate, TrackChecker, TrackKind, TrackReport};
use hadrix_simulation::{Particle, TrueVertex};

/// The first channel of the VELO, the UT and the SciFi in 2019.
const FIRST_IDS: [u32; 3] = [0x8000_0000, 0xB12A_0401, 0xA004_0000];

/// Consecutive channels of each tracker.
pub type Hits = [Range<u32>; 3];

/// Hits that no other number has: 4 in the VELO, 4 in the UT and 10 in the SciFi.
pub fn own(number: u32) -> Hits {
    [4, 4, 10].map(|count| number * count..(number + 1) * count)
}

fn lists(hits: Hits) -> [Vec<LhcbId>; 3] {
    [0, 1, 2].map(|detector| hits[detector].clone().map(|channel| LhcbId(FIRST_IDS[detector] + channel)).collect())
}

pub fn ids(hits: Hits) -> Vec<LhcbId> {
    lists(hits).concat()
}

/// A positive pion of 10 GeV, in the category `long`.
pub fn pion(hits: Hits) -> Particle {
    let [velo_ids, ut_ids, scifi_ids] = lists(hits);
    let flags = Particle { is_long: true, has_velo: true, has_ut: true, has_scifi: true, ..Particle::default() };
    Particle { pdg: 211, charge: Some(1.0), p: 1e4, pt: 1e3, eta: 3.0, velo_ids, ut_ids, scifi_ids, ..flags }
}

/// The fit that is right for [`pion`].
pub fn fit() -> Track {
    with!(Track::zeroed(); p: 1e4, pt: 1e3, eta: 3.0, charge: 1.0, qop: 1e-4, qop_error: 1e-6)
}

pub fn one_event(tracks: impl IntoIterator<Item = (Track, Vec<LhcbId>)>) -> Tracks {
    let mut batch = Tracks::default();
    batch.push_event(tracks);
    batch
}

pub fn check_fits(
    particles: &[Particle],
    collisions: &[TrueVertex],
    tracks: impl IntoIterator<Item = (Track, Hits)>,
) -> TrackReport {
    let tracks = one_event(tracks.into_iter().map(|(track, hits)| (track, ids(hits))));
    let mut checker = TrackChecker::of(TrackKind::Long, IdEncoding::Y2019);
    checker.add_event_with_collisions(particles, collisions, tracks.event(0).unwrap().iter());
    checker.report()
}

pub fn rate(count: u64, total: u64) -> Rate {
    Rate { count, total }
}

/// To within the rounding of a spread.
#[track_caller]
pub fn assert_near(found: Option<f64>, expected: f64) {
    assert!((found.unwrap() / expected - 1.0).abs() < 0.002, "{found:?} is not {expected}");
}
