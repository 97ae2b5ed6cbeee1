//! Matching and counting VELO tracks.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use hadrix_event_model::{IdEncoding, LhcbId, VeloState, VeloTracks};
use hadrix_simulation::checker::{TrackChecker, TrackKind, TrackReport};
use hadrix_simulation::{Particle, TruthFolder};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn ids(rows: impl IntoIterator<Item = u32>) -> Vec<LhcbId> {
    rows.into_iter().map(|row| LhcbId(0x8000_0000 | row)).collect()
}

fn pion(rows: impl IntoIterator<Item = u32>) -> Particle {
    Particle { pdg: 211, eta: 3.0, has_velo: true, velo_ids: ids(rows), ..Particle::default() }
}

fn check(particles: &[Particle], tracks: &[Vec<LhcbId>]) -> TrackReport {
    let mut checker = TrackChecker::new();
    checker.add_event(particles, tracks.iter().map(Vec::as_slice));
    checker.report()
}

/// Every particle that can make a track of three hits gets exactly its own.
fn perfect_tracking(dir: &Path, runs: &[u32], events: RangeInclusive<u64>) -> TrackChecker {
    let (folder, mut checker) = (TruthFolder::open(dir).unwrap(), TrackChecker::new());
    for (&run, event) in runs.iter().flat_map(|run| events.clone().map(move |event| (run, event))) {
        let particles = folder.particles(run, event).unwrap().unwrap();
        let tracks = particles.iter().filter(|particle| particle.has_velo && particle.velo_ids.len() >= 3);
        checker.add_event(&particles, tracks.map(|particle| particle.velo_ids.as_slice()));
    }
    checker
}

#[test]
fn the_samples_categories_have_their_known_sizes() {
    let Some(data) = hadrix_test_support::data_dir() else { return };
    let report = perfect_tracking(&data.join("truth"), &[6_718_861], 6001..=6006).report();
    let sizes: Vec<_> = report.categories.iter().map(|(&key, figures)| (key, figures.particles)).collect();
    let expected = [
        ("velo", 597),
        ("velo_any_eta", 1320),
        ("velo_ut", 514),
        ("long", 342),
        ("long_p_above_5_gev", 223),
        ("long_p_above_3_gev_pt_above_500_mev", 120),
        ("long_strange", 11),
        ("long_strange_p_above_5_gev", 6),
        ("long_from_d", 8),
        ("long_from_b", 0),
        ("long_from_b_p_above_5_gev", 0),
        ("long_electrons", 28),
    ];
    assert_eq!(sizes, expected);
}

#[test]
fn perfect_tracking_scores_99_95_percent_on_the_200_events() {
    let Some(data) = hadrix_test_support::data_dir() else { return };
    let [minimum_bias, signal, report] =
        [&[1][..], &[2], &[1, 2]].map(|runs| perfect_tracking(&data.join("velo-200/truth"), runs, 1..=100).report());
    for (key, expected) in [
        ("velo", [9914, 13_232]),
        ("velo_any_eta", [21_729, 28_063]),
        ("long", [5537, 7521]),
        ("long_p_above_5_gev", [3500, 4754]),
        ("long_strange", [302, 366]),
        ("long_strange_p_above_5_gev", [151, 164]),
        ("long_from_b", [12, 433]),
        ("long_from_b_p_above_5_gev", [5, 338]),
    ] {
        assert_eq!([&minimum_bias, &signal].map(|sample| sample.categories[key].particles), expected, "{key}");
    }
    assert_eq!((report.events, report.ghosts), (200, 0));
    assert!((report.categories["velo"].efficiency.unwrap() - 0.9995).abs() < 0.00005, "{report}");
}

#[test]
fn exactly_70_percent_matches_and_unowned_hits_count_against_a_track() {
    let report = check(&[pion(0..7)], &[ids(0..10)]);
    assert_eq!((report.ghosts, report.categories["velo"].found), (0, 1));
    assert!((report.categories["velo"].purity.unwrap() - 0.7).abs() < 1e-15);
    assert_eq!(check(&[pion(0..9)], &[ids(0..13)]).ghosts, 1);
    assert_eq!(check(&[pion(0..2)], &[ids(0..3)]).ghosts, 1);
}

#[test]
fn a_track_of_two_hits_matches_the_owner_of_either() {
    let report = check(&[pion(0..3), pion(3..6), pion(6..9)], &[ids([2, 3]), ids([20, 21])]);
    assert_eq!((report.ghosts, report.categories["velo"].found), (1, 2));
}

#[test]
fn shared_hits_count_for_every_owner() {
    let velo = check(&[pion(0..4), pion(1..5)], &[ids(0..4)]).categories["velo"];
    assert_eq!((velo.found, velo.clones, velo.purity), (2, 0, Some(0.875)));
}

#[test]
fn a_particle_found_in_three_pieces_has_two_clones() {
    let velo = check(&[pion(0..12), pion(20..23)], &[ids(0..3), ids(3..6), ids(6..12)]).categories["velo"];
    assert_eq!((velo.particles, velo.found, velo.clones, velo.efficiency), (2, 1, 2, Some(0.5)));
    assert_eq!((velo.clone_rate, velo.purity, velo.hit_efficiency), (Some(2.0 / 3.0), Some(1.0), Some(1.0 / 3.0)));
}

#[test]
fn the_track_of_a_particle_in_no_category_is_not_a_ghost() {
    let particles = [Particle { pdg: -11, ..pion(0..3) }, Particle { has_velo: false, ..pion(3..6) }];
    let report = check(&particles, &[ids(0..3), ids(3..6)]);
    assert_eq!((report.ghost_rate, report.categories["velo_any_eta"].particles), (Some(0.0), 0));
}

#[test]
fn run_3_ids_match_once_the_checker_knows_their_encoding() {
    let track = vec![LhcbId(0x2000_0000), LhcbId(0x2400_0001), LhcbId(0x2C00_0002)];
    let mut checker = TrackChecker::of(TrackKind::Velo, IdEncoding::Run3);
    checker.add_event(&[pion(0..3)], [track.as_slice()]);
    assert_eq!(checker.report().categories["velo"].found, 1);
    assert!(check(&[pion(0..3)], &[track]).to_string().contains("1 MALFORMED"));
}

#[test]
fn empty_tracks_and_repeated_hits_are_malformed() {
    let report = check(&[pion(0..3)], &[ids([]), ids([0, 1, 0])]);
    assert_eq!((report.malformed, report.ghosts, report.categories["velo"].found), (2, 2, 0));
}

#[test]
fn the_efficiency_error_is_binomial_for_many_particles_and_never_zero() {
    let particles: Vec<_> = (0..10_000).map(|i| pion(3 * i..3 * i + 3)).collect();
    let tracks: Vec<_> = particles[..9000].iter().map(|particle| particle.velo_ids.clone()).collect();
    let error = |particles| check(particles, &tracks).categories["velo"].efficiency_error.unwrap();
    assert!((error(&particles) - 0.003).abs() < 1e-6);
    // Wilson's interval for 9 of 9 runs from 0.9 to 1.
    assert!((error(&particles[..9]) - 0.05).abs() < 1e-15);
}

#[test]
fn ghosts_are_binned_by_the_eta_of_their_line_unless_they_fly_backwards() {
    // A slope of 0.05 is an eta of 3.69.
    let (line, hits, mut tracks) =
        (VeloState { tx: 0.03, ty: -0.04, ..VeloState::default() }, ids(0..3), VeloTracks::default());
    tracks.push_event([line, VeloState { backward: true, ..line }].map(|line| (line, hits.as_slice())));
    let mut checker = TrackChecker::new();
    checker.add_event(&[], tracks.event(0).unwrap().iter());
    let bins = checker.report().bins;
    let filled = bins.p.iter().chain(&bins.pt).chain(&bins.eta).filter(|bin| bin.ghosts.total > 0);
    assert!(filled.map(|bin| (bin.low, bin.high, bin.ghosts.count)).eq([(3.5, 3.75, 1)]));
}

#[test]
fn rates_of_nothing_are_null() {
    let json = serde_json::to_value(TrackChecker::new().report()).unwrap();
    assert!(json["ghost_rate"].is_null());
    let expected =
        r#"{"particles":0,"found":0,"clones":0,"efficiency":null,"efficiency_error":null,"clone_rate":null,"#;
    assert_eq!(json["categories"]["velo"].to_string(), format!(r#"{expected}"purity":null,"hit_efficiency":null}}"#));
}

#[test]
fn the_table_shows_percentages_of_the_categories_that_have_particles() {
    let expected = "2 VELO tracks in 1 events, 1 of them ghosts (50.00%)\n\
        category                                found  particles     efficiency %  clones %  purity %  hits %\n\
        velo_any_eta                                1          1  100.00 +- 25.00      0.00    100.00   75.00";
    assert_eq!(check(&[Particle { eta: 5.0, ..pion(0..4) }], &[ids(0..3), ids(7..10)]).to_string(), expected);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_report_does_not_depend_on_the_order_of_events_or_tracks(
        events in vec((vec(btree_set(0..12u32, 0..11), 0..5), vec(btree_set(0..12u32, 0..8), 0..5)), 0..8),
    ) {
        let lists = |sets: Vec<BTreeSet<u32>>| sets.into_iter().map(ids).collect::<Vec<_>>();
        let events: Vec<(Vec<_>, _)> =
            events.into_iter().map(|(particles, tracks)| (particles.into_iter().map(pion).collect(), lists(tracks))).collect();
        let (mut forwards, mut backwards) = (TrackChecker::new(), TrackChecker::new());
        for (particles, tracks) in &events {
            forwards.add_event(particles, tracks.iter().map(Vec::as_slice));
        }
        for (particles, tracks) in events.iter().rev() {
            backwards.add_event(particles, tracks.iter().rev().map(Vec::as_slice));
        }
        prop_assert_eq!(backwards.report(), forwards.report());
    }
}
