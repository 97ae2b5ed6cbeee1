//! Makes banks, reconstructs them everywhere, and compares hits.

use std::path::Path;
use std::sync::LazyLock;

use hadrix_detector::Geometry;
use hadrix_event_model::{EventHits, LhcbId};
use hadrix_raw_layout::layout::Layout;
use hadrix_raw_layout::{BankType, OwnedBank, mdf};
use hadrix_reconstruction::{Reconstructed, Reconstruction, Stage, Stages};
use hadrix_runtime::Device;
use hadrix_simulation::{Settings, SimulatedEvent, Simulator, VeloHit};
use hadrix_test_support::{devices, fast_devices};
use proptest::test_runner::{Config, RngSeed};

pub type Event = Vec<OwnedBank>;

pub static BUILT_IN: LazyLock<Geometry> = LazyLock::new(Geometry::built_in);

pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 100, ..Config::default() }
}

/// A toy event of the first seed that does not leave it nearly empty by chance.
pub fn toy(number: u64, settings: Settings) -> SimulatedEvent {
    let event = |seed| Simulator::new(&BUILT_IN, Settings { seed, ..settings.clone() }).unwrap().event(number);
    (0..100).map(event).find(|event| event.velo_hits.len() as f64 >= 170.0 * settings.pile_up).unwrap()
}

pub fn pile_up(pile_up: f64) -> Settings {
    Settings { pile_up, ..Settings::velo_only() }
}

pub fn read_events(path: &Path) -> Vec<mdf::Event> {
    mdf::Reader::new(std::fs::File::open(path).unwrap()).map(|record| record.unwrap().unpack().unwrap()).collect()
}

/// A bank of these words, after their count if the version has one.
pub fn bank(kind: BankType, version: u8, source_id: u16, words: &[u32]) -> OwnedBank {
    let count = (version < 4).then_some(words.len() as u32);
    OwnedBank { kind, version, source_id, payload: count.iter().chain(words).flat_map(|w| w.to_le_bytes()).collect() }
}

/// Banks of version 2 for words that each come with their sensor. They keep the order in which they first appear.
pub fn by_sensor(kind: BankType, words: impl IntoIterator<Item = (u32, u32)>) -> Event {
    let mut sensors: Vec<(u32, Vec<u32>)> = Vec::new();
    for (sensor, word) in words {
        match sensors.iter_mut().rfind(|(known, _)| *known == sensor) {
            Some((_, words)) => words.push(word),
            None => sensors.push((sensor, vec![word])),
        }
    }
    sensors.iter().map(|(sensor, words)| bank(kind, 2, *sensor as u16, words)).collect()
}

pub fn reconstruct(velo: &Reconstruction, layout: Layout, events: &[Event]) -> Reconstructed {
    velo.reconstruct(layout, events.iter().map(|banks| banks.iter().map(OwnedBank::as_bank))).unwrap()
}

pub fn velo_stages() -> Stages {
    Stages::of([Stage::VeloTracks])
}

/// What all of these devices find in both layouts, having checked that they agree exactly.
pub fn agreed(
    devices: impl IntoIterator<Item = Device>,
    geometry: &Geometry,
    stages: Stages,
    events: &[Event],
) -> Reconstructed {
    let mut first = None;
    for device in devices {
        let velo = Reconstruction::new(&device, geometry, stages).unwrap();
        for layout in [Layout::Allen, Layout::Mep] {
            let found = reconstruct(&velo, layout, events);
            let first = first.get_or_insert_with(|| found.clone());
            assert_eq!(first.faults, found.faults, "in {layout:?} on {device:?}");
            assert!(*first == found, "the results differ in {layout:?} on {device:?}");
        }
    }
    first.unwrap()
}

/// What every device finds in the VELO.
pub fn everywhere(geometry: &Geometry, events: &[Event]) -> Reconstructed {
    agreed(devices(), geometry, velo_stages(), events)
}

/// Leaves out the CPU with several threads in a block, which is too slow for much data.
pub fn on_fast_devices(geometry: &Geometry, events: &[Event]) -> Reconstructed {
    agreed(fast_devices(), geometry, velo_stages(), events)
}

/// The hits by ascending ID.
pub fn sorted(hits: EventHits<'_>) -> Vec<VeloHit> {
    let hit = |i: usize| VeloHit { id: hits.id[i], position: [hits.x[i], hits.y[i], hits.z[i]].map(f64::from) };
    let mut hits: Vec<VeloHit> = (0..hits.id.len()).map(hit).collect();
    hits.sort_by_key(|hit| hit.id);
    hits
}

/// Positions may differ by 0.2 um, which is what single precision allows at z = 750 mm.
#[track_caller]
pub fn assert_hits(found: &Reconstructed, event: usize, expected: &[VeloHit]) {
    assert_eq!(found.faults[event], None, "event {event}");
    let found = sorted(found.velo_hits.event(event).unwrap());
    let mut ids: Vec<LhcbId> = expected.iter().map(|hit| hit.id).collect();
    ids.sort();
    assert_eq!(found.iter().map(|hit| hit.id).collect::<Vec<_>>(), ids, "event {event}");
    for wanted in expected {
        let same_id = &found[found.partition_point(|hit| hit.id < wanted.id)..];
        let near = |hit: &VeloHit| (0..3).all(|axis| (hit.position[axis] - wanted.position[axis]).abs() < 2e-4);
        let mut same_id = same_id.iter().take_while(|hit| hit.id == wanted.id);
        assert!(same_id.any(near), "event {event} lacks {wanted:?}");
    }
}
