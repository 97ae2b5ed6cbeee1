//! Muon identification against a plain statement of its rule.

use hadrix_event_model::{LhcbId, MuonHit, Track};

use super::*;

/// Where `Track::downstream` is.
const STATE_Z: f64 = 9400.0;

/// The hit's distance in x and in y, in units of its field of interest.
fn distances(track: &Track, hit: &MuonHit, station: usize) -> [f64; 2] {
    let [x, y, tx, ty] = track.downstream.map(f64::from);
    let (dz, p) = (f64::from(hit.z) - STATE_Z, f64::from(track.p) / 1000.0);
    let coefficients = BUILT_IN.muon_windows().coefficients(station, hit.region.into());
    let axes = [(hit.x, x + tx * dz, hit.dx), (hit.y, y + ty * dz, hit.dy)];
    [0, 1].map(|axis| {
        let ((at, expected, half), [a, b, c]) = (axes[axis], coefficients[axis].map(f64::from));
        (f64::from(at) - expected).abs() / (1.2 * f64::from(half) * (a + b * (-c * p).exp()))
    })
}

#[test]
fn muons_are_the_tracks_with_hits_in_the_stations_that_their_momentum_reaches() {
    let found = find(&usual(), &banks_of(&toys(20, 7.6)));
    let mut muons = [0; 4];
    for event in 0..20 {
        let hits = found.muon_hits.event(event).unwrap().hits;
        for TrackView { track, ids, .. } in tracks_of(&found, LONG, event) {
            let nearest: [Option<(f64, LhcbId)>; 4] = std::array::from_fn(|station| {
                let own =
                    hits.iter().filter(|hit| hit.id.muon_tile(IdEncoding::Y2019).unwrap().station() == station as u32);
                let inside =
                    own.map(|hit| (distances(track, hit, station), hit.id)).filter(|([x, y], _)| x.max(*y) < 1.0);
                inside.map(|([x, y], id)| (x * x + y * y, id)).min_by(|a, b| a.0.total_cmp(&b.0))
            });
            let [m2, m3, m4, m5] = nearest.map(|hit| hit.is_some());
            let (squares, found): (Vec<f64>, Vec<LhcbId>) = nearest.into_iter().flatten().unzip();
            let range = [6e3, 10e3].partition_point(|&edge| edge <= track.p);
            let has_three_close = range == 2 && found.len() == 3 && squares.iter().sum::<f64>() < 1.0;
            let is_muon = track.p >= 3e3 && m2 && m3 && [true, m4 || m5, m4 && m5][range] || has_three_close;
            let expected = if is_muon { found } else { Vec::new() };
            assert_eq!((track.is_muon == 1, &ids[ids.len() - track.n_muon_hits as usize..]), (is_muon, &expected[..]));
            muons[range + usize::from(has_three_close)] += u32::from(is_muon);
        }
    }
    assert!(muons.iter().all(|&count| count >= 3), "{muons:?}");
}
