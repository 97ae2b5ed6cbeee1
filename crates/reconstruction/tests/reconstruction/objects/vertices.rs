//! The fit of two tracks against least squares in double precision, and the choice of pairs.

use hadrix_event_model::{Track, VertexView};
use nalgebra::{Matrix3, RowVector3, Vector3};

use super::*;

/// The point nearest to two lines, with their errors at `z`; its covariance; and its chi-square.
fn least_squares(tracks: [&Track; 2], z: f64) -> (Vector3<f64>, Matrix3<f64>, f64) {
    let mut equations = Vec::new();
    for track in tracks {
        let dz = z - f64::from(track.z);
        let variance =
            f64::from(track.variance) + dz * (2.0 * f64::from(track.covariance) + dz * f64::from(track.slope_variance));
        for (axis, at, slope) in [(0, track.x, track.tx), (1, track.y, track.ty)] {
            let row = RowVector3::new(f64::from(axis == 0), f64::from(axis == 1), -f64::from(slope));
            equations.push((row, f64::from(at) - f64::from(slope) * f64::from(track.z), 1.0 / variance));
        }
    }
    let normal: Matrix3<f64> = equations.iter().map(|(row, _, weight)| row.transpose() * row * *weight).sum();
    let covariance = normal.try_inverse().unwrap();
    let point = covariance
        * equations.iter().map(|(row, value, weight)| row.transpose() * (value * weight)).sum::<Vector3<f64>>();
    (point, covariance, equations.iter().map(|(row, value, weight)| weight * ((row * point)[0] - value).powi(2)).sum())
}

#[test]
fn vertex_inside_the_foil_is_the_least_squares_fit_of_its_tracks() {
    let (found, mut checked) = (find(&usual(), &banks_of(&toys(8, 7.6))), 0);
    for event in 0..8 {
        for VertexView { vertex, tracks, .. } in found.vertices(VERTICES).unwrap().event(event).unwrap().iter() {
            let is_inside = |track: &Track| {
                let dz = vertex.z - track.z;
                (track.x + track.tx * dz).hypot(track.y + track.ty * dz) < 4.0
            };
            if !tracks.iter().all(|view| is_inside(view.track)) || vertex.z_error > 5.0 {
                continue;
            }
            let (point, covariance, chi2) = least_squares(tracks.map(|view| view.track), vertex.z.into());
            let fitted = [(vertex.x, vertex.x_error), (vertex.y, vertex.y_error), (vertex.z, vertex.z_error)];
            for (axis, (value, error)) in fitted.into_iter().enumerate() {
                let expected = covariance[(axis, axis)].sqrt();
                assert!((f64::from(value) - point[axis]).abs() < 0.01 * expected, "{vertex:?} against {point}");
                assert!((f64::from(error) / expected - 1.0).abs() < 1e-3, "{vertex:?} against {covariance}");
            }
            assert!((f64::from(vertex.chi2) - chi2).abs() < 1e-2 * (1.0 + chi2), "{vertex:?} against {chi2}");

            let separations = found.primary_vertices.event(event).unwrap().iter().map(|primary| {
                let own =
                    Matrix3::from_fn(|i, j| f64::from(primary.covariance[i.max(j) * (i.max(j) + 1) / 2 + i.min(j)]));
                let flight = point - Vector3::new(primary.x, primary.y, primary.z).cast();
                flight.dot(&((covariance + own).try_inverse().unwrap() * flight))
            });
            let least = separations.fold(f64::INFINITY, f64::min);
            assert!((f64::from(vertex.fd_chi2) - least).abs() < 2e-2 * (1.0 + least), "{vertex:?} against {least}");
            checked += 1;
        }
    }
    assert!(checked > 100, "{checked}");
}

#[test]
fn vertices_are_of_exactly_the_pairs_that_pass_the_cuts() {
    let mut pairs = PairSettings::default();
    (pairs.min_pt, pairs.min_ip_chi2, pairs.max_chi2_ndof, pairs.opposite_charges) = (300.0, 2.0, 1.5, true);
    let found = find(&[usual()[LONG], Container::Vertices { tracks: 0, pairs }], &banks_of(&toys(6, 7.6)));
    let mut count = 0;
    for event in 0..6 {
        let tracks: Vec<&Track> = tracks_of(&found, 0, event).iter().map(|view| view.track).collect();
        let passes = |track: &Track| match track.is_muon {
            0 => track.pt > 300.0 && track.ip_chi2 > 2.0 && track.chi2 < 1.5 * track.ndof as f32,
            _ => track.pt > 300.0 && track.chi2 < 100.0 * track.ndof as f32,
        };
        let pair_up = |a: &Track, b: &Track| {
            let of_two_collisions = a.pv_z != b.pv_z && a.ip_chi2.max(b.ip_chi2) < 16.0 && a.is_muon + b.is_muon < 2;
            passes(a) && passes(b) && a.charge > b.charge && !of_two_collisions
        };
        let all = (0..tracks.len()).flat_map(|i| (0..tracks.len()).map(move |j| [i, j]));
        let expected: Vec<[usize; 2]> = all.filter(|&[i, j]| pair_up(tracks[i], tracks[j])).collect();
        let vertices = found.vertices(1).unwrap().event(event).unwrap();
        let mut made: Vec<[usize; 2]> = vertices.iter().map(|view| view.vertex.tracks.map(|i| i as usize)).collect();
        made.sort_unstable();
        assert_eq!(made, expected);
        count += made.len();
    }
    assert!(count > 50);
}
