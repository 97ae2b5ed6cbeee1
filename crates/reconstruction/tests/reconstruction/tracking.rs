//! Track finding on toy collisions, from empty events to far busier ones than usual.

use hadrix_raw_layout::layout::Layout;
use hadrix_reconstruction::{Reconstructed, Reconstruction};
use hadrix_simulation::{Particle, Settings, SimulatedEvent, Simulator, TrackChecker, VeloFormat};
use hadrix_test_support::devices;

use crate::common::*;

pub fn add_tracks(checker: &mut TrackChecker, particles: &[Particle], found: &Reconstructed, event: usize) {
    checker.add_event(particles, found.velo_tracks.event(event).unwrap().iter().map(|track| track.ids));
}

/// `efficiencies` are the least for all VELO particles, and for long ones above 5 GeV.
#[track_caller]
pub fn assert_quality(checker: &TrackChecker, efficiencies: [f64; 2], ghosts: f64, clones: f64) {
    let report = checker.report();
    println!("{report}");
    let (velo, long) = (&report.categories["velo"], &report.categories["long_p_above_5_gev"]);
    assert!(velo.efficiency.unwrap() >= efficiencies[0] && long.efficiency.unwrap() >= efficiencies[1]);
    assert!(report.ghost_rate.unwrap() <= ghosts && velo.clone_rate.unwrap() <= clones);
    assert_eq!(report.malformed, 0);
}

/// Checks the clusters of some toy events, and scores their tracks.
fn score(settings: Settings, count: u64) -> (TrackChecker, usize) {
    let simulator = Simulator::new(&BUILT_IN, settings).unwrap();
    let events: Vec<SimulatedEvent> = (1..=count).map(|number| simulator.event(number)).collect();
    let found = on_fast_devices(&BUILT_IN, &events.iter().map(|event| event.banks.clone()).collect::<Vec<_>>());
    let mut checker = TrackChecker::new();
    for (index, event) in events.iter().enumerate() {
        assert_hits(&found, index, &event.velo_hits);
        add_tracks(&mut checker, &event.particles, &found, index);
    }
    let mean_hits = events.iter().map(|event| event.velo_hits.len()).sum::<usize>() / events.len();
    println!("{mean_hits} hits in an event");
    (checker, mean_hits)
}

#[test]
fn tracking_on_toy_events_is_efficient_with_few_ghosts_and_clones() {
    for velo_format in [VeloFormat::SuperPixels, VeloFormat::RetinaClusters] {
        assert_quality(&score(Settings { velo_format, ..Settings::default() }, 30).0, [0.975, 0.985], 0.015, 0.025);
    }
}

#[test]
fn events_with_ten_times_the_usual_hits_are_reconstructed() {
    let (checker, hits) = score(Settings { pile_up: 75.0, ..Settings::default() }, 3);
    assert!(hits > 20_000);
    assert_quality(&checker, [0.96, 0.98], 0.2, 0.04);
}

#[test]
fn event_with_twenty_times_the_usual_hits_is_reconstructed_well() {
    let event = toy(1, Settings { pile_up: 160.0, ..Settings::default() });
    let found = on_fast_devices(&BUILT_IN, std::slice::from_ref(&event.banks));
    assert!(event.velo_hits.len() > 37_000);
    assert_eq!(found.faults, [None]);
    let mut checker = TrackChecker::new();
    add_tracks(&mut checker, &event.particles, &found, 0);
    assert_hits(&found, 0, &event.velo_hits);
    assert_quality(&checker, [0.93, 0.97], 0.25, 0.04);
}

#[test]
fn empty_events_have_no_hits_no_tracks_and_no_fault() {
    let (no_banks, empty_banks) = (Vec::new(), toy(1, pile_up(0.0)).banks);
    for events in [vec![no_banks.clone()], vec![empty_banks, no_banks]] {
        let found = everywhere(&BUILT_IN, &events);
        for index in 0..events.len() {
            assert_hits(&found, index, &[]);
            assert!(found.velo_tracks.event(index).unwrap().is_empty());
        }
    }
}

/// An event's hits and tracks as text, which tells any two numbers apart, even 0 and -0.
fn exactly(found: &Reconstructed, event: usize) -> String {
    format!(
        "{:?}",
        (found.velo_hits.event(event).unwrap(), found.velo_tracks.event(event).unwrap().iter().collect::<Vec<_>>())
    )
}

#[test]
fn results_are_the_same_bit_for_bit_on_any_device_and_beside_any_events() {
    let retina = Settings { velo_format: VeloFormat::RetinaClusters, ..pile_up(3.0) };
    let events = [toy(1, pile_up(7.0)), toy(2, pile_up(0.0)), toy(3, retina), toy(4, pile_up(2.0))].map(|e| e.banks);
    let alone = events.clone().map(|event| exactly(&on_fast_devices(&BUILT_IN, &[event]), 0));
    for device in devices() {
        let velo = Reconstruction::new(&device, &BUILT_IN, velo_stages()).unwrap();
        for (layout, order) in [(Layout::Allen, &[3, 1, 0, 2][..]), (Layout::Mep, &[0, 3, 3, 1, 2, 2])] {
            let found = reconstruct(&velo, layout, &order.iter().map(|&i| events[i].clone()).collect::<Vec<_>>());
            for (place, &event) in order.iter().enumerate() {
                assert!(exactly(&found, place) == alone[event], "event {event} in {layout:?} on {device:?}");
            }
        }
    }
}

#[test]
fn batch_that_overflows_the_pools_gives_each_event_its_own_result() {
    let busy = toy(1, pile_up(60.0)).banks;
    let alone = on_fast_devices(&BUILT_IN, std::slice::from_ref(&busy));
    assert!(5 * alone.velo_hits.event(0).unwrap().id.len() > 70_000);
    let (together, alone) = (on_fast_devices(&BUILT_IN, &vec![busy; 5]), exactly(&alone, 0));
    assert!((0..5).all(|event| exactly(&together, event) == alone));
}
