//! Matching and counting tracks that reach beyond the VELO.

use hadrix_event_model::{Detector, IdEncoding, LhcbId};
use hadrix_simulation::checker::{TrackChecker, TrackKind, TrackReport, share_of_missing_hits};
use hadrix_simulation::{Particle, TruthFolder};

use crate::common::*;

fn check(kind: TrackKind, particles: &[Particle], track: &[LhcbId]) -> TrackReport {
    let mut checker = TrackChecker::of(kind, IdEncoding::Y2019);
    checker.add_event(particles, [track]);
    checker.report()
}

fn matches(kind: TrackKind, particle: Hits, track: Hits) -> bool {
    let report = check(kind, &[pion(particle)], &ids(track));
    assert_eq!((report.malformed, report.ghosts + report.categories["long"].found), (0, 1));
    report.ghosts == 0
}

#[test]
fn a_long_track_needs_70_percent_in_the_velo_and_in_the_scifi_separately() {
    assert!(matches(TrackKind::Long, [0..7, 0..0, 0..7], [0..10, 0..0, 0..10]));
    // Both have 80% of all their hits right.
    assert!(!matches(TrackKind::Long, [0..10, 0..0, 0..6], [0..10, 0..0, 0..10]));
    assert!(!matches(TrackKind::Long, [0..6, 0..0, 0..10], [0..10, 0..0, 0..10]));
}

#[test]
fn wrong_ut_hits_cost_a_long_track_only_purity_and_muon_hits_cost_nothing() {
    let mut track = ids([0..6, 20..24, 0..10]);
    track.push(LhcbId(0x7000_0001));
    let long = check(TrackKind::Long, &[pion([0..6, 0..4, 0..12])], &track).categories["long"];
    assert_eq!(long.found, 1);
    assert_near(long.purity, 16.0 / 20.0);
    assert_near(long.hit_efficiency, 10.0 / 12.0);
}

#[test]
fn a_velo_ut_track_may_have_one_wrong_ut_hit() {
    assert!(matches(TrackKind::VeloUt, [0..5, 0..2, 0..0], [0..5, 0..3, 0..0]));
    assert!(!matches(TrackKind::VeloUt, [0..5, 0..2, 0..0], [0..5, 0..4, 0..0]));
    assert!(!matches(TrackKind::VeloUt, [0..3, 0..4, 0..0], [0..5, 0..4, 0..0]));
    let report = check(TrackKind::VeloUt, &[pion([0..5, 0..4, 0..12])], &ids([0..5, 0..3, 0..0]));
    assert_eq!(report.categories["velo_ut"].hit_efficiency, Some(0.75));
    assert_eq!(check(TrackKind::VeloUt, &[pion(own(0))], &ids(own(0))).malformed, 1);
}

#[test]
fn a_decay_in_flight_is_forgiven_but_not_two_strangers() {
    let mother = Particle { key: 7, is_long: false, ..pion([0..6, 0..4, 0..0]) };
    let muon = Particle { key: 8, pdg: -13, is_long: false, ..pion([0..0, 0..0, 0..12]) };
    let track = ids([0..6, 0..4, 0..12]);
    let report = check(TrackKind::Long, &[mother.clone(), Particle { mother: Some(7), ..muon.clone() }], &track);
    let found = report.muons.unwrap()["all"];
    assert_eq!((report.ghosts, found.efficiency.total, found.misidentification.total), (0, 1, 1));
    assert_eq!(check(TrackKind::Long, &[mother, Particle { mother: Some(6), ..muon }], &track).ghosts, 1);
}

#[test]
fn hits_that_mother_and_daughter_share_do_not_lift_purity_above_one() {
    let electron = Particle { key: 1, pdg: 11, mother: Some(0), is_long: false, ..pion([0..0, 0..0, 0..2]) };
    assert_eq!(check(TrackKind::Long, &[pion(own(0)), electron], &ids(own(0))).categories["long"].purity, Some(1.0));
}

#[test]
fn run_3_ids_of_every_tracker_are_translated() {
    let (old, new) = (IdEncoding::Y2019, IdEncoding::Run3);
    let particles = [pion(own(0))];
    let velo = particles[0].velo_ids.iter().map(|id| LhcbId::velo(new, id.velo_channel(old).unwrap()));
    let ut = particles[0].ut_ids.iter().map(|id| LhcbId::ut(new, id.ut_channel(old).unwrap()));
    // 0xA is the SciFi's code in 2019, and the muon stations' in Run 3.
    let track: Vec<_> = velo.chain(ut).chain((0x5004_0000..0x5004_0008).chain([0xA004_0009]).map(LhcbId)).collect();
    let mut checker = TrackChecker::of(TrackKind::Long, new);
    checker.add_event(&particles, [track.as_slice()]);
    assert_eq!(checker.report().categories["long"].purity, Some(1.0));
    let missing = Detector::ALL.map(|detector| share_of_missing_hits(&particles, detector, new, track.clone()));
    assert_eq!(missing, [Some(0.0), Some(0.0), Some(0.2), None]);
}

#[test]
fn ghosts_go_by_the_reconstructed_momentum_and_efficiencies_by_the_true_one() {
    let particles = [Particle { p: 4000.0, ..pion(own(0)) }, Particle { p: 4999.0, eta: 2.1, ..pion(own(1)) }];
    let tracks = [(6000.0, 400.0, 0), (6000.0, 600.0, 2), (4000.0, 600.0, 3), (2500.0, 600.0, 4)];
    let report = check_fits(&particles, &[], tracks.map(|(p, pt, hits)| (with!(fit(); p, pt), own(hits))));
    assert_eq!((report.ghost_rate, report.ghosts_p_above_5_gev), (Some(0.75), Some(rate(1, 2))));
    assert_eq!(report.ghosts_p_above_3_gev_pt_above_500_mev, Some(rate(2, 2)));
    let filled = report.bins.p.iter().filter(|bin| bin.efficiency.total + bin.ghosts.total > 0);
    let filled: Vec<_> =
        filled.map(|bin| (bin.low, bin.efficiency, bin.ghosts, bin.momentum.unwrap().entries)).collect();
    let none = rate(0, 0);
    assert_eq!(filled, [(2e3, none, rate(1, 1), 0), (4e3, rate(1, 2), rate(1, 1), 1), (5e3, none, rate(1, 2), 0)]);
    let at_eta = |low| report.bins.eta.iter().find(|bin| bin.low == low).unwrap().efficiency;
    assert_eq!([at_eta(2.0), at_eta(3.0)], [rate(0, 1), rate(1, 1)]);
}

#[test]
fn muon_identification_counts_found_particles_and_any_of_their_tracks() {
    let species = [(13, 1e4), (-13, 4e3), (13, 1e4), (211, 1e4), (321, 1e4), (11, 1e4)];
    let particles: Vec<_> = species.iter().zip(0..).map(|(&(pdg, p), i)| Particle { pdg, p, ..pion(own(i)) }).collect();
    let tracks = [(0, 1), (0, 0), (1, 0), (3, 1), (4, 0), (5, 0), (9, 1)];
    let report = check_fits(&particles, &[], tracks.map(|(hits, is_muon)| (with!(fit(); is_muon), own(hits))));
    let found: Vec<_> = report.muons.unwrap().values().map(|it| [it.efficiency, it.misidentification]).collect();
    assert_eq!(found, [[rate(1, 2), rate(1, 3)], [rate(1, 2), rate(1, 2)], [rate(1, 1), rate(1, 2)]]);
}

#[test]
fn the_samples_own_hits_make_perfect_long_tracks() {
    let Some(data) = hadrix_test_support::data_dir() else { return };
    let folder = TruthFolder::open(data.join("truth")).unwrap();
    let mut checker = TrackChecker::of(TrackKind::Long, IdEncoding::Y2019);
    for event in 6001..=6006 {
        let particles = folder.particles(6_718_861, event).unwrap().unwrap();
        let hits = |it: &Particle| Detector::ALL.map(|detector| it.ids(detector)).concat();
        let mut tracks: Vec<_> = particles.iter().filter(|it| it.is_long).map(hits).collect();
        for track in &mut tracks {
            track.sort_unstable();
            track.dedup();
        }
        checker.add_event(&particles, tracks.iter().map(Vec::as_slice));
    }
    let report = checker.report();
    assert_eq!(
        (report.ghosts, report.categories["long"].found, report.categories["long_electrons"].found),
        (0, 342, 28)
    );
}
