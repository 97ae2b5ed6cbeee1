//! Secondary vertices.

use bytemuck::Zeroable;
use hadrix_detector::Geometry;
use hadrix_event_model::{IdEncoding, PerEvent, Vertex, Vertices};
use hadrix_simulation::checker::{DecayChecker, DecayReport};
use hadrix_simulation::{Particle, Settings, Signal, Simulator, TruthFolder};

use crate::common::*;

/// Back to back across the beam, with 861.06 MeV each as in a D0 at rest, and with one velocity along it.
const PT: f32 = 861.06;
const PZ: [f32; 2] = [9925.4, 8723.0];

fn d0_daughters() -> [Particle; 2] {
    [(0, -321, 0.0), (1, 211, std::f32::consts::PI)].map(|(i, pdg, phi)| {
        let (eta, origin) = ((PZ[i as usize] / PT).asinh(), Some([0.1, 0.2, 8.0]));
        Particle { key: 1 + i, mother: Some(0), pdg, pt: PT, eta, phi, origin, ..pion(own(i)) }
    })
}

/// The tracks are the kaon's and the pion's, with `scale` times their momenta, and a ghost.
fn check(particles: &[Particle], scale: f32, pairs: &[[u32; 2]]) -> DecayReport {
    let track = |(i, px, pz): (u32, f32, f32)| (with!(fit(); px: scale * px, pz: scale * pz), ids(own(i)));
    let tracks = one_event([(0, PT, PZ[0]), (1, -PT, PZ[1]), (9, PT, PZ[0])].map(track));
    let place = with!(Vertex::zeroed(); x: 0.13, y: 0.19, z: 8.5, x_error: 0.01, y_error: 0.02, z_error: 0.25);
    let mut vertices = PerEvent::default();
    vertices.push_event(pairs.iter().map(|&tracks| with!(place; tracks)));
    let mut checker = DecayChecker::new(IdEncoding::Y2019);
    let vertices = Vertices::new(&vertices, &tracks).event(0).unwrap();
    checker.add_event(particles, tracks.event(0).unwrap().iter(), vertices.iter());
    checker.report()
}

fn count_decays(particles: &[Particle]) -> Vec<u64> {
    let mut checker = DecayChecker::default();
    checker.add_event(particles, [], []);
    checker.report().decays.values().map(|mode| mode.efficiency.total).collect()
}

#[test]
fn a_vertex_gives_the_mass_of_the_true_species_in_either_order() {
    for pair in [[0, 1], [1, 0]] {
        let report = check(&d0_daughters(), 1.01, &[pair, [2, 1]]);
        let d0 = &report.decays["d0_to_k_pi"];
        assert_eq!((report.with_ghost, d0.efficiency, d0.mass.entries), (rate(1, 2), rate(1, 1), 1));
        // From the sum of the four-momenta, in numpy.
        assert_near(d0.mass.median, 15.981);
        for (axis, pull) in [(&d0.x, 3.0), (&d0.y, -0.5), (&d0.z, 2.0)] {
            assert_near(axis.pull.median, pull);
        }
    }
}

#[test]
fn a_decay_whose_tracks_were_not_paired_is_lost_although_they_were_found() {
    let d0 = &check(&d0_daughters(), 1.0, &[[0, 2]]).decays["d0_to_k_pi"];
    assert_eq!((d0.efficiency, d0.tracks_found), (rate(0, 1), rate(1, 1)));
    let [kaon, lost] = d0_daughters();
    let lost = Particle { scifi_ids: pion(own(5)).scifi_ids, ..lost };
    assert_eq!(check(&[kaon, lost], 1.0, &[[0, 1]]).decays["d0_to_k_pi"].tracks_found, rate(0, 1));
}

#[test]
fn a_decay_needs_one_mother_and_origin_opposite_charges_the_whole_mass_and_long_daughters() {
    assert_eq!(count_decays(&d0_daughters()), [1, 0, 0, 0]);
    let changes: [fn(&mut Particle); 6] = [
        |pion| pion.mother = Some(5),
        |pion| pion.origin = Some([0.1, 0.2, 9.0]),
        |pion| pion.pdg = -211,
        |pion| pion.pt *= 0.99,
        |pion| pion.is_long = false,
        |pion| pion.pdg = i32::MIN,
    ];
    for (number, change) in changes.iter().enumerate() {
        let mut daughters = d0_daughters();
        change(&mut daughters[1]);
        assert_eq!(count_decays(&daughters), [0; 4], "change {number}");
    }
}

#[test]
fn the_toys_signals_are_decays_when_both_daughters_are_long() {
    for (signal, mode) in [(Signal::D0, 0), (Signal::JPsi, 1)] {
        let settings = Settings { signal: Some(signal), pile_up: 0.01, ..Settings::default() };
        let (simulator, mut total) = (Simulator::new(&Geometry::built_in(), settings).unwrap(), 0);
        for particles in (0..30).map(|number| simulator.event(number).particles) {
            let is_whole = particles.iter().filter(|it| it.from_charm && it.is_long).count() == 2;
            assert_eq!(count_decays(&particles)[mode], u64::from(is_whole));
            total += u64::from(is_whole);
        }
        assert!(total > 10);
    }
}

#[test]
fn the_sample_has_one_k_short_with_two_long_daughters() {
    let Some(data) = hadrix_test_support::data_dir() else { return };
    let folder = TruthFolder::open(data.join("truth")).unwrap();
    let decays = (6001..=6006).map(|event| count_decays(&folder.particles(6_718_861, event).unwrap().unwrap()));
    assert!(decays.filter(|counts| *counts != [0; 4]).eq([[0, 0, 1, 0]]));
}
