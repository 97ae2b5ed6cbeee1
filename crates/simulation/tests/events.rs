//! Simulated events as data: banks, hits and truth must agree, whatever the settings.

mod common;

use std::collections::BTreeSet;
use std::{fs, thread};

use common::{fired_pixels, words};
use hadrix_detector::{BUILT_IN_RUN, Geometry};
use hadrix_event_model::{IdEncoding, LhcbId, VeloChannel};
use hadrix_raw_layout::{OwnedBank, mdf};
use hadrix_simulation::{Settings, SimulatedEvent, Simulator, VeloFormat, reference_clusters, truth};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn simulator(settings: Settings) -> Simulator {
    Simulator::new(&Geometry::built_in(), settings).unwrap()
}

fn read_back(event: &SimulatedEvent) -> mdf::Event {
    let mut bytes = Vec::new();
    event.encode_record(&mut bytes).unwrap();
    mdf::Reader::new(&bytes[..]).next().unwrap().unwrap().unpack().unwrap()
}

fn hit_ids(event: &SimulatedEvent) -> BTreeSet<LhcbId> {
    event.velo_hits.iter().map(|hit| hit.id).collect()
}

fn truth_ids(event: &SimulatedEvent) -> BTreeSet<LhcbId> {
    event.particles.iter().flat_map(|particle| particle.velo_ids.clone()).collect()
}

#[test]
fn a_record_holds_the_events_identity_and_a_bank_for_each_sensor() {
    let event = simulator(Settings::velo_only()).event(u64::MAX);
    let record = read_back(&event);
    assert_eq!(record.odin().unwrap(), event.odin);
    assert_eq!((event.odin.run, event.odin.event), (BUILT_IN_RUN, u64::MAX));
    let banks = record.banks().skip(1).map(|bank| (bank.kind.0, bank.version, bank.source_id));
    assert!(banks.eq((0..208).map(|sensor| (63, 2, sensor))));
}

#[test]
fn without_noise_the_truth_owns_exactly_the_clusters() {
    let simulator = simulator(Settings { noise: 0.0, ..Settings::velo_only() });
    for event in (0..20).map(|number| simulator.event(number)) {
        assert!(truth_ids(&event) == hit_ids(&event));
    }
}

#[test]
fn an_event_depends_on_its_seed_and_number_alone() {
    let seeded = |seed| simulator(Settings { seed, ..Settings::default() });
    let shared = &seeded(1);
    let threaded =
        thread::scope(|scope| [2, 1].map(|n| scope.spawn(move || shared.event(n))).map(|t| t.join().unwrap()));
    assert!(threaded == [seeded(1).event(2), seeded(1).event(1)]);
    assert!(threaded[0].vertices != threaded[1].vertices && threaded[0].vertices != seeded(2).event(1).vertices);
}

/// The checksum is this code's own. It is here to fail on a platform that differs, and changes with the toy's tuning.
#[test]
fn events_are_the_same_on_every_platform() {
    let (simulator, mut bytes) = (simulator(Settings::default()), Vec::new());
    for event in (0..10).map(|number| simulator.event(number)) {
        bytes.extend(event.banks.iter().flat_map(|bank| &bank.payload));
        bytes.extend(truth::encode_particles(&event.particles));
        bytes.extend(truth::encode_vertices(&event.vertices));
    }
    assert_eq!(crc32fast::hash(&bytes), 2_016_438_011);
}

#[test]
fn retina_banks_decode_to_the_events_hits_and_share_its_truth() {
    let geometry = Geometry::built_in();
    let pixels = simulator(Settings::velo_only()).event(3);
    let retina = simulator(Settings { velo_format: VeloFormat::RetinaClusters, ..Settings::velo_only() }).event(3);
    let mut decoded = Vec::new();
    for bank in retina.banks[1..].iter().map(OwnedBank::as_bank) {
        for word in words(bank) {
            let pixel = VeloChannel::new(bank.source_id.into(), word >> 14, word >> 3 & 0xFF).unwrap();
            let fractions = [word >> 11 & 7, word & 7].map(|eighths| f64::from(eighths) / 8.0);
            decoded.push((LhcbId::velo(IdEncoding::Y2019, pixel), geometry.velo().position(pixel, fractions)));
        }
    }
    decoded.sort_by_key(|&(id, _)| id);
    assert!(decoded.len() > 100 && decoded.into_iter().eq(retina.velo_hits.iter().map(|hit| (hit.id, hit.position))));
    assert!(retina.particles == pixels.particles && hit_ids(&retina) == hit_ids(&pixels));
    for (a, b) in retina.velo_hits.iter().zip(&pixels.velo_hits) {
        assert!((a.position[0] - b.position[0]).hypot(a.position[1] - b.position[1]) < 0.02, "{a:?} and {b:?}");
    }
}

#[test]
fn hits_follow_the_geometrys_encoding_but_truth_keeps_that_of_2019() {
    let geometry = Geometry::built_in().with_encoding(IdEncoding::Run3);
    let event = Simulator::new(&geometry, Settings::velo_only()).unwrap().event(3);
    assert!(event.velo_hits.iter().all(|hit| hit.id.0 >> 28 == 2));
    assert!(!event.particles.is_empty() && event.particles == simulator(Settings::velo_only()).event(3).particles);
}

#[test]
fn a_geometry_from_a_folder_has_its_own_run_and_its_own_beam() {
    let dir = tempfile::TempDir::new().unwrap();
    fs::write(dir.path().join("velo_geometry.bin"), Geometry::built_in().velo().to_bytes()).unwrap();
    fs::write(dir.path().join("beamline.bin"), [1.0, -0.5].map(f32::to_le_bytes).concat()).unwrap();
    let event = Simulator::new(&Geometry::load(dir.path()).unwrap(), Settings::velo_only()).unwrap().event(3);
    assert_ne!(event.odin.run, BUILT_IN_RUN);
    assert!(!event.vertices.is_empty());
    assert!(event.vertices.iter().all(|vertex| (vertex.position[0] - 1.0).hypot(vertex.position[1] + 0.5) < 0.15));
}

#[test]
fn no_pile_up_gives_empty_banks() {
    let event = simulator(Settings { pile_up: 0.0, ..Settings::velo_only() }).event(1);
    assert_eq!((event.banks.len(), event.velo_hits.len(), event.particles.len(), event.vertices.len()), (209, 0, 0, 0));
    assert!(event.banks[1..].iter().all(|bank| bank.payload == [0; 4]));
}

#[test]
fn the_busiest_settings_still_fit_in_a_record() {
    let settings =
        Settings { pile_up: 500.0, noise: 1e5, scattering: 10.0, hit_efficiency: 1.0, ..Settings::velo_only() };
    let event = simulator(settings).event(1);
    assert!(event.velo_hits.len() > 200_000);
    assert!(read_back(&event).banks().all(|bank| bank.payload.len() < 40_000));
}

#[test]
fn an_absurd_setting_is_refused_by_name() {
    for value in [-1.0, 1e6, f64::NAN, f64::INFINITY] {
        for (name, settings) in [
            ("pile_up", Settings { pile_up: value, ..Settings::velo_only() }),
            ("hit_efficiency", Settings { hit_efficiency: value, ..Settings::velo_only() }),
            ("noise", Settings { noise: value, ..Settings::velo_only() }),
            ("signal_fraction", Settings { signal_fraction: value, ..Settings::default() }),
            ("downstream_noise", Settings { downstream_noise: value, ..Settings::default() }),
            ("scattering", Settings { scattering: value, ..Settings::velo_only() }),
        ] {
            assert!(
                Simulator::new(&Geometry::built_in(), settings).is_err_and(|error| error.to_string().contains(name))
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn banks_hits_and_truth_agree_for_any_settings(
        seed: u64, pile_up in 0.0..20.0, hit_efficiency in 0.0..=1.0, noise in 0.0..3000.0, scattering in 0.0..=10.0,
    ) {
        let event = simulator(Settings { seed, pile_up, hit_efficiency, noise, scattering, ..Settings::velo_only() }).event(1);
        prop_assert!(reference_clusters(&Geometry::built_in(), fired_pixels(read_back(&event).banks())) == event.velo_hits);
        prop_assert!(truth_ids(&event).is_subset(&hit_ids(&event)));
        prop_assert!(truth::decode_particles(&truth::encode_particles(&event.particles)).unwrap() == event.particles);
        for particle in &event.particles {
            let modules: BTreeSet<_> = particle.velo_ids.iter().map(|id| id.0 >> 20).collect();
            prop_assert_eq!(particle.has_velo, modules.len() >= 3);
        }
    }
}
