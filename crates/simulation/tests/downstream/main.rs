//! The UT, the magnet, the SciFi, the muon stations and the signals.

mod banks;
mod decode;
mod muons;
mod signals;
mod tracks;

use hadrix_detector::Geometry;
use hadrix_simulation::{Particle, Settings, Signal, SimulatedEvent, Simulator};

fn events(geometry: &Geometry, settings: Settings, count: u64) -> impl Iterator<Item = SimulatedEvent> + use<> {
    let simulator = Simulator::new(geometry, settings).unwrap();
    (0..count).map(move |number| simulator.event(number))
}

/// Events that are quick to make: each has one collision, with a signal.
fn lone(signal: Signal) -> Settings {
    Settings { signal: Some(signal), pile_up: 1e-9, noise: 0.0, downstream_noise: 0.0, ..Settings::default() }
}

fn momentum(particle: &Particle) -> [f64; 3] {
    let [pt, eta, phi] = [particle.pt, particle.eta, particle.phi].map(f64::from);
    [pt * phi.cos(), pt * phi.sin(), pt * eta.sinh()]
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The median, and half the central 68% range.
fn median_and_width(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let [low, median, high] = [16, 50, 84].map(|percent| values[values.len() * percent / 100]);
    (median, (high - low) / 2.0)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() < tolerance, "{found} is not within {tolerance} of {expected}");
}
