//! The straight-line fit, against geometry and against least squares in double precision.

use std::f64::consts::PI;

use hadrix_detector::Geometry;
use hadrix_event_model::VeloState;
use hadrix_raw_layout::BankType;
use hadrix_simulation::{Settings, Simulator};

use crate::common::{BUILT_IN, Event, by_sensor, everywhere, on_fast_devices, sorted};

/// The clusters, to an eighth of a pixel, of a particle that flies straight from `start`.
fn straight(geometry: &Geometry, start: [f64; 3], direction: [f64; 3]) -> Event {
    let velo = geometry.velo();
    let cross = |sensor: usize| {
        let (from, along) = (velo.global_to_local(sensor, start), velo.direction_to_local(sensor, direction));
        let time = -from[2] / along[2];
        let (u, v) = (from[0] + time * along[0], from[1] + time * along[1]);
        let column = velo.local_x().iter().rposition(|&centre| f64::from(centre) <= u)?;
        let across = 8.0 * (u - f64::from(velo.local_x()[column])) / f64::from(velo.x_pitch()[column]);
        let up = (8.0 * (v / 0.055 - 0.5)).round();
        let inside = time > 0.0 && column < 767 && (1.0..2048.0).contains(&up);
        inside.then(|| (sensor as u32, (8 * column as u32 + across.round() as u32) << 11 | up as u32))
    };
    by_sensor(BankType::VP_RETINA_CLUSTER, (0..208).filter_map(cross))
}

fn with_beam_at(beam: [f32; 2]) -> Geometry {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("velo_geometry.bin"), BUILT_IN.velo().to_bytes()).unwrap();
    std::fs::write(folder.path().join("beamline.bin"), beam.map(f32::to_le_bytes).concat()).unwrap();
    Geometry::load(folder.path()).unwrap()
}

fn numbers(state: &VeloState) -> [f64; 5] {
    [state.x, state.y, state.z, state.tx, state.ty].map(f64::from)
}

#[track_caller]
fn assert_near(found: [f64; 5], expected: [f64; 5], tolerances: [f64; 5]) {
    assert!((0..5).all(|i| (found[i] - expected[i]).abs() < tolerances[i]), "{found:?} is not {expected:?}");
}

#[test]
fn straight_tracks_give_their_point_closest_to_the_beam() {
    // Azimuth, slope, sense along z, and sideways distance from the beam. A track that misses the beam turns about
    // it, so those near a multiple of pi / 2 cross wherever the azimuth wraps round.
    let mut tracks =
        vec![(0.7, 0.05, 1.0, 0.0), (-2.0, 0.1, -1.0, 0.0), (2.5, 0.15, 1.0, 0.5), (1.0, 0.08, -1.0, -0.3)];
    tracks.extend([-1.0, 0.0, 1.0, 2.0].map(|quarter| (quarter * PI / 2.0 - 0.02, 0.06, 1.0, 0.3)));
    for beam in [[0.0, 0.0], [1.0, -0.6]] {
        let geometry = with_beam_at(beam);
        let closest = |&(phi, slope, sense, miss): &(f64, f64, f64, f64)| {
            let (x, y) = (f64::from(beam[0]) - miss * phi.sin(), f64::from(beam[1]) + miss * phi.cos());
            [x, y, 50.0, sense * slope * phi.cos(), sense * slope * phi.sin()]
        };
        let event = |track: &(f64, f64, f64, f64)| {
            let ([x, y, z, tx, ty], sense) = (closest(track), track.2);
            straight(&geometry, [x, y, z], [sense * tx, sense * ty, sense])
        };
        let events: Vec<Event> = tracks.iter().map(event).collect();
        let found = everywhere(&geometry, &events);
        for (index, track) in tracks.iter().enumerate() {
            let all: Vec<_> = found.velo_tracks.event(index).unwrap().iter().collect();
            let [one] = all[..] else { panic!("{track:?} about {beam:?} gives {all:?}") };
            assert_near(numbers(one.state), closest(track), [0.01, 0.01, 0.15, 1e-4, 1e-4]);
            assert_eq!(one.state.backward, track.2 < 0.0);
            assert!(4 * one.ids.len() >= 3 * events[index].len(), "{track:?} has only {:?}", one.ids);
        }
    }
}

#[test]
fn track_parallel_to_the_beam_has_a_finite_state_on_its_line() {
    let places = [[15.0, 8.0], [-20.0, 5.0], [0.5, -12.0]];
    let found = everywhere(&BUILT_IN, &places.map(|[x, y]| straight(&BUILT_IN, [x, y, -400.0], [0.0, 0.0, 1.0])));
    for (index, place) in places.iter().enumerate() {
        let [x, y, z, tx, ty] = numbers(found.velo_tracks.event(index).unwrap().get(0).unwrap().state);
        assert_near(
            [x - tx * z, y - ty * z, 0.0, tx, ty],
            [place[0], place[1], 0.0, 0.0, 0.0],
            [0.01, 0.01, 1.0, 2e-5, 2e-5],
        );
    }
}

/// The intercept, the slope and the summed squared residuals of one coordinate against z.
fn least_squares(points: &[[f64; 3]], axis: usize) -> [f64; 3] {
    let mean = |of: &dyn Fn(&[f64; 3]) -> f64| points.iter().map(of).sum::<f64>() / points.len() as f64;
    let (centre, z) = (mean(&|p| p[axis]), mean(&|p| p[2]));
    let slope = mean(&|p| (p[axis] - centre) * (p[2] - z)) / mean(&|p| (p[2] - z).powi(2));
    let residuals = points.iter().map(|p| (p[axis] - centre - slope * (p[2] - z)).powi(2)).sum();
    [centre - slope * z, slope, residuals]
}

#[test]
fn every_state_is_the_least_squares_line_through_its_hits() {
    let geometry = with_beam_at([0.5, -0.25]);
    let simulator = Simulator::new(&geometry, Settings::velo_only()).unwrap();
    let found = on_fast_devices(&geometry, &[1, 2, 3, 4].map(|number| simulator.event(number).banks));
    for event in 0..4 {
        let (hits, tracks) = (sorted(found.velo_hits.event(event).unwrap()), found.velo_tracks.event(event).unwrap());
        assert!(tracks.len() > 20);
        for track in tracks.iter() {
            let position = |id| hits[hits.binary_search_by_key(id, |hit| hit.id).unwrap()].position;
            let points: Vec<[f64; 3]> = track.ids.iter().map(position).collect();
            assert!(points.len() >= 3 && points.is_sorted_by(|a, b| a[2] < b[2]), "{points:?}");

            let ([x0, tx, in_x], [y0, ty, in_y]) = (least_squares(&points, 0), least_squares(&points, 1));
            let slope = tx.hypot(ty);
            let z = -((x0 - 0.5) * tx + (y0 + 0.25) * ty) / slope.powi(2);
            // The flatter the line, the more its closest point moves with rounding.
            let along = 2e-3 + 2e-5 / slope.powi(2);
            let across = 2e-4 + along * slope;
            assert_near(
                numbers(track.state),
                [x0 + tx * z, y0 + ty * z, z, tx, ty],
                [across, across, along, 1e-6, 1e-6],
            );
            let chi2 = (in_x + in_y) * 12.0 / 0.055_f64.powi(2);
            assert!((f64::from(track.state.chi2) - chi2).abs() < 2e-3 * (1.0 + chi2), "{track:?} has chi2 {chi2}");
            let mean_z = points.iter().map(|point| point[2]).sum::<f64>() / points.len() as f64;
            assert_eq!(track.state.backward, mean_z < z);
        }
    }
}
