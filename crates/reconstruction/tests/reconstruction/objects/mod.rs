//! Primary vertices, and the containers of tracks and vertices.

mod limits;
mod muons;
mod tracks;
mod vertices;

use hadrix_event_model::{IdEncoding, TrackView};
use hadrix_raw_layout::layout::Layout;
use hadrix_reconstruction::{Container, PairSettings, Reconstructed, Reconstruction, Stages, TrackSettings};
use hadrix_runtime::Device;
use hadrix_simulation::checker::{TrackChecker, TrackKind, TrackReport};
use hadrix_simulation::{Settings, Signal, SimulatedEvent};
use hadrix_test_support::{cpu, devices, fast_devices, gpu};

use crate::common::{BUILT_IN, Event, reconstruct, toy};

const VELO_UT: usize = 0;
const LONG: usize = 1;
const VERTICES: usize = 2;

fn usual() -> [Container; 3] {
    [
        Container::VeloUtTracks(TrackSettings::VELO_UT),
        Container::LongTracks(TrackSettings::LONG),
        Container::Vertices { tracks: LONG, pairs: PairSettings::default() },
    ]
}

/// Events with a J/psi each.
fn toys(count: u64, pile_up: f64) -> Vec<SimulatedEvent> {
    (1..=count)
        .map(|number| toy(number, Settings { pile_up, signal: Some(Signal::JPsi), ..Settings::default() }))
        .collect()
}

fn banks_of(events: &[SimulatedEvent]) -> Vec<Event> {
    events.iter().map(|event| event.banks.clone()).collect()
}

fn find_on(device: &Device, layout: Layout, containers: &[Container], events: &[Event]) -> Reconstructed {
    let reconstruction = Reconstruction::with_containers(device, &BUILT_IN, Stages::default(), containers).unwrap();
    reconstruct(&reconstruction, layout, events)
}

/// An event's results as text, in which one NaN equals another.
fn described(found: &Reconstructed, event: usize) -> String {
    let mut text = format!("{:?} {:?}", found.faults[event], found.primary_vertices.event(event));
    for place in 0..found.containers.len() {
        let tracks = found.tracks(place).map(|it| it.event(event).unwrap().iter().collect::<Vec<_>>());
        let vertices = found.vertices(place).map(|it| it.event(event).unwrap().iter().collect::<Vec<_>>());
        text += &format!("{tracks:?} {vertices:?}");
    }
    text
}

#[track_caller]
fn assert_same(a: &Reconstructed, b: &Reconstructed, context: &str) {
    assert_eq!(a.faults, b.faults, "{context}");
    (0..a.faults.len())
        .for_each(|event| assert!(described(a, event) == described(b, event), "event {event} {context}"));
}

/// What the CPU finds, having checked that a GPU finds the same.
fn find(containers: &[Container], events: &[Event]) -> Reconstructed {
    let found = find_on(&cpu(), Layout::Allen, containers, events);
    if let Some(gpu) = gpu() {
        assert_same(&found, &find_on(&gpu, Layout::Allen, containers, events), "on the GPU");
    }
    found
}

fn tracks_of(found: &Reconstructed, place: usize, event: usize) -> Vec<TrackView<'_>> {
    found.tracks(place).unwrap().event(event).unwrap().iter().collect()
}

fn score(found: &Reconstructed, place: usize, events: &[SimulatedEvent]) -> TrackReport {
    let mut checker = TrackChecker::of(TrackKind::Long, IdEncoding::Y2019);
    for (index, event) in events.iter().enumerate() {
        checker.add_event(&event.particles, tracks_of(found, place, index));
    }
    let report = checker.report();
    println!("{report}");
    report
}

fn efficiency_above_5_gev(report: &TrackReport) -> f64 {
    report.category("long_p_above_5_gev").unwrap().efficiency.unwrap()
}

#[test]
fn every_device_and_layout_finds_the_same_objects() {
    let events = [banks_of(&toys(2, 3.0)), vec![Vec::new()]].concat();
    let found = find(&usual(), &events);
    assert!([VELO_UT, LONG].iter().all(|&place| tracks_of(&found, place, 0).len() > 10));
    assert!(tracks_of(&found, LONG, 0).iter().any(|it| it.track.is_muon == 1));
    assert!(found.vertices(VERTICES).unwrap().event(0).unwrap().iter().count() > 0);
    for device in devices() {
        assert_same(&found, &find_on(&device, Layout::Mep, &usual(), &events), &format!("on {device:?}"));
    }
}

#[test]
fn objects_do_not_depend_on_the_other_events_of_a_batch() {
    let events = banks_of(&toys(4, 7.6));
    let together = find(&usual(), &events);
    for (index, event) in events.iter().enumerate() {
        assert!(described(&together, index) == described(&find(&usual(), std::slice::from_ref(event)), 0));
    }
}
