//! What reaches the muon stations, by LHCb's rule for identifying muons.

use hadrix_detector::Geometry;
use hadrix_event_model::IdEncoding;
use hadrix_simulation::{Particle, Settings, Signal, SimulatedEvent};

use crate::tracks::Track;
use crate::{events, lone, mean};

/// For each long particle, its momentum and which stations have a hit in its field of interest.
fn stations(settings: Settings, count: u64, keep: fn(&Particle) -> bool) -> Vec<(f32, [bool; 4])> {
    let geometry = Geometry::built_in();
    let of = |event: &SimulatedEvent, particle: &Particle| {
        let (track, mut found) = (Track::new(&geometry, event, particle)?, [false; 4]);
        for tile in event.muon_hits.iter().map(|id| id.muon_tile(IdEncoding::Y2019).unwrap()) {
            let place = geometry.muon()?.place(tile).unwrap();
            let at = track.behind(place.centre[2].into());
            let terms = geometry.muon_windows().coefficients(tile.station() as usize, tile.region() as usize);
            let reach = terms.map(|[a, b, c]| 1.2 * (a + b * (-c * particle.p / 1000.0).exp()));
            let window = [0, 1].map(|i| reach[i] * place.half_size[i]);
            found[tile.station() as usize] |= (0..2).all(|i| (at[i] as f32 - place.centre[i]).abs() < window[i]);
        }
        Some((particle.p, found))
    };
    let all = |event: SimulatedEvent| -> Vec<_> {
        event.particles.iter().filter(|x| keep(x)).filter_map(|particle| of(&event, particle)).collect()
    };
    events(&geometry, settings, count).flat_map(all).collect()
}

fn is_muon((p, [m2, m3, m4, m5]): (f32, [bool; 4])) -> f64 {
    f64::from(p > 3000.0 && m2 && m3 && (p < 6000.0 || m4 || m5) && (p < 10_000.0 || m4 && m5))
}

#[test]
fn nine_in_ten_muons_that_point_at_the_stations_are_identified() {
    let muons = stations(lone(Signal::JPsi), 400, |x| x.from_charm && x.p > 6000.0 && (2.3..4.5).contains(&x.eta));
    let efficiency = mean(muons.into_iter().map(is_muon));
    assert!((0.9..0.99).contains(&efficiency), "{efficiency}");
}

#[test]
fn a_few_hadrons_in_a_hundred_pass_for_muons() {
    // The sample gives 4%, and Allen 10% on busier events.
    let hadrons = stations(Settings::default(), 30, |particle| particle.pdg.abs() > 100 && particle.p > 3000.0);
    let rate = mean(hadrons.into_iter().map(is_muon));
    assert!((0.02..0.1).contains(&rate), "{rate}");
}

#[test]
fn slow_muons_stop_in_the_iron() {
    let settings = Settings { secondaries: false, ..lone(Signal::JPsi) };
    let muons = stations(settings, 500, |particle| particle.from_charm && particle.p < 5300.0);
    let share = |station: usize| mean(muons.iter().map(|(_, found)| f64::from(found[station])));
    // The windows of slow muons are wide enough to catch the other muon at times.
    assert!(muons.len() > 20 && share(0) > 0.6 && share(3) < 0.15, "{muons:?}");
}
