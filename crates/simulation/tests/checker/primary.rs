//! Primary vertices.

use bytemuck::Zeroable;
use hadrix_event_model::PrimaryVertex;
use hadrix_simulation::checker::{PrimaryVertexChecker, PrimaryVertexReport};
use hadrix_simulation::{TrueVertex, TruthFolder};

use crate::common::*;

/// Its errors are 0.01, 0.02 and 0.125.
fn vertex(z: f32) -> PrimaryVertex {
    with!(PrimaryVertex::zeroed(); x: 0.02, y: -0.01, z, covariance: [1e-4, 9.0, 4e-4, 9.0, 9.0, 0.015_625])
}

fn check(collisions: &[(u32, f64)], vertices: &[f32]) -> PrimaryVertexReport {
    let collisions: Vec<_> =
        collisions.iter().map(|&(tracks, z)| TrueVertex { tracks, position: [0.0, 0.0, z] }).collect();
    let mut checker = PrimaryVertexChecker::default();
    checker.add_event(&collisions, &vertices.iter().map(|&z| vertex(z)).collect::<Vec<_>>());
    checker.report()
}

#[test]
fn a_vertex_matches_within_five_of_its_own_errors() {
    let report = check(&[(4, 0.0), (4, 50.0)], &[0.62, 49.375]);
    assert_eq!((report.found, report.efficiency, report.false_vertices), (1, Some(0.5), 1));
    assert_eq!(report.false_rate, Some(0.5));
    assert_near(report.z.residual.median, 0.62);
    for (axis, pull) in [(report.x, 2.0), (report.y, -0.5), (report.z, 4.96)] {
        assert_near(axis.pull.median, pull);
    }
}

#[test]
fn a_second_vertex_at_a_collision_is_a_clone_and_does_not_take_the_next_one() {
    let report = check(&[(20, 0.0), (20, 0.5)], &[0.0, 0.2]);
    assert_eq!((report.found, report.clones, report.clone_rate, report.false_vertices), (1, 1, Some(1.0), 0));
}

#[test]
fn collisions_of_few_tracks_count_as_found_and_as_neighbours_but_not_as_reconstructible() {
    let report = check(&[(30, 0.0), (3, 10.0), (5, 20.5), (8, 90.0)], &[0.0, 10.0, 20.5]);
    assert_eq!((report.efficiency, report.reconstructible_only), (Some(1.0), rate(2, 3)));
    assert_eq!((report.close, report.isolated), (rate(2, 1), rate(1, 2)));
    let bins =
        report.by_tracks.iter().filter(|bin| bin.efficiency.total > 0).map(|bin| (bin.low, bin.efficiency.count));
    assert!(bins.eq([(4, 1), (6, 0), (25, 1)]));
}

#[test]
fn a_vertex_without_a_collision_or_a_position_is_false() {
    assert_eq!(check(&[], &[0.0]).false_vertices, 1);
    assert_eq!(check(&[(9, 0.0)], &[f32::NAN]).false_vertices, 1);
}

#[test]
fn the_sample_has_31_reconstructible_collisions() {
    let Some(data) = hadrix_test_support::data_dir() else { return };
    let (folder, mut checker) = (TruthFolder::open(data.join("truth")).unwrap(), PrimaryVertexChecker::default());
    (6001..=6006).for_each(|event| checker.add_event(&folder.vertices(6_718_861, event).unwrap().unwrap(), &[]));
    assert_eq!((checker.report().reconstructible, checker.report().efficiency), (31, Some(0.0)));
}
