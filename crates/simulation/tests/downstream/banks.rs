//! Banks, hits and truth must agree, whatever the settings and the geometry.

use std::collections::BTreeSet;
use std::fs;

use hadrix_detector::Geometry;
use hadrix_simulation::{Settings, Signal, SimulatedEvent, Simulator, truth};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use crate::{assert_near, decode, events, mean};

fn assert_consistent(geometry: &Geometry, event: &SimulatedEvent) {
    assert!(decode::ut(geometry, &event.banks) == event.ut_hits);
    assert!(decode::scifi(geometry, &event.banks) == event.scifi_hits);
    assert!(decode::muon(geometry, &event.banks) == event.muon_hits);
    assert!(truth::decode_particles(&truth::encode_particles(&event.particles)).unwrap() == event.particles);
    for particle in &event.particles {
        for (ids, hits) in [(&particle.ut_ids, &event.ut_hits), (&particle.scifi_ids, &event.scifi_hits)] {
            assert!(ids.iter().all(|id| hits.binary_search_by_key(id, |hit| hit.id).is_ok()));
        }
        let ut_stations: BTreeSet<_> = particle.ut_ids.iter().map(|id| id.0 >> 21 & 3).collect();
        let is_stereo = |id: u32| matches!(id >> 16 & 3, 1 | 2);
        let views: BTreeSet<_> = particle.scifi_ids.iter().map(|id| (id.0 >> 18 & 3, is_stereo(id.0))).collect();
        assert_eq!((particle.has_ut, particle.has_scifi), (ut_stations.len() == 2, views.len() == 6));
        assert_eq!(particle.is_long, particle.has_velo && particle.has_scifi);
        assert_eq!(particle.is_down, particle.has_ut && particle.has_scifi);
    }
}

/// The built-in geometry as a folder, less these files.
fn folder_without(files: &[&str]) -> TempDir {
    let dir = TempDir::new().unwrap();
    Geometry::built_in().save(dir.path()).unwrap();
    files.iter().for_each(|file| fs::remove_file(dir.path().join(file)).unwrap());
    dir
}

fn bank_types(geometry: &Geometry, settings: Settings) -> Vec<u8> {
    let mut types: Vec<_> =
        events(geometry, settings, 1).flat_map(|event| event.banks).map(|bank| bank.kind.0).collect();
    types.dedup();
    types
}

#[test]
fn occupancy_resembles_that_of_lhcbs_simulation() {
    let events: Vec<_> = events(&Geometry::built_in(), Settings::default(), 120).collect();
    let per_event = |count: fn(&SimulatedEvent) -> usize| mean(events.iter().map(|event| count(event) as f64));
    assert_near(per_event(|event| event.ut_hits.len()), 1287.0, 190.0);
    assert_near(per_event(|event| event.scifi_hits.len()), 3860.0, 500.0);
    assert_near(per_event(|event| event.muon_hits.len()), 252.0, 40.0);

    let particles = events.iter().flat_map(|event| &event.particles);
    let long: Vec<_> = particles.filter(|x| x.is_long && x.pdg.abs() != 11 && (2.0..5.0).contains(&x.eta)).collect();
    assert_near(long.len() as f64 / events.len() as f64, 57.0, 7.0);
    assert_near(mean(long.iter().map(|x| f64::from(x.p > 5000.0))), 223.0 / 342.0, 0.05);
    assert_near(mean(long.iter().map(|x| x.scifi_ids.len() as f64)), 11.47, 0.25);
    assert_near(mean(long.iter().map(|x| x.ut_ids.len() as f64)), 4.0, 0.1);
}

#[test]
fn the_samples_geometry_gives_consistent_events() {
    let Some(data) = hadrix_test_support::data_dir() else { return };
    let geometry = Geometry::load(&data.join("detector")).unwrap();
    for event in events(&geometry, Settings::default(), 3) {
        assert!(event.particles.iter().any(|particle| particle.is_long && particle.has_ut));
        assert_consistent(&geometry, &event);
    }
}

#[test]
fn an_empty_event_has_every_bank_and_no_hits() {
    let settings = Settings { pile_up: 0.0, signal: Some(Signal::D0), ..Settings::default() };
    let event = events(&Geometry::built_in(), settings, 1).next().unwrap();
    assert_eq!(event.banks.len(), 1 + 208 + 180 + 240 + 10);
    assert!(event.ut_hits.is_empty() && event.scifi_hits.is_empty() && event.muon_hits.is_empty());
    assert_consistent(&Geometry::built_in(), &event);
}

#[test]
fn the_busiest_settings_still_fit_in_a_record() {
    let settings = Settings { pile_up: 500.0, downstream_noise: 100.0, ..Settings::default() };
    let event = events(&Geometry::built_in(), settings, 1).next().unwrap();
    assert!(event.scifi_hits.len() > 50_000 && event.encode_record(&mut Vec::new()).is_ok());
    assert!(decode::scifi(&Geometry::built_in(), &event.banks) == event.scifi_hits);
}

#[test]
fn the_velos_banks_do_not_depend_on_what_is_behind_it() {
    let event = |velo_only| {
        let settings = Settings { velo_only, signal: Some(Signal::D0), ..Settings::default() };
        events(&Geometry::built_in(), settings, 1).next().unwrap()
    };
    let (alone, whole) = (event(true), event(false));
    assert!(alone.banks[..] == whole.banks[..209] && alone.vertices == whole.vertices);
    assert!(!alone.particles.is_empty() && alone.particles.iter().all(|x| !x.has_ut && !x.is_long));
}

#[test]
fn only_the_detectors_that_a_geometry_describes_have_banks() {
    let types =
        |files: &[&str]| bank_types(&Geometry::load(folder_without(files).path()).unwrap(), Settings::default());
    let [ut, muon] = [["ut_geometry.bin", "ut_boards.bin"], ["muon_geometry.bin", "muon_tables.bin"]];
    assert_eq!(types(&ut), [16, 63, 64, 13]);
    assert_eq!(types(&[&ut[..], &muon, &["scifi_geometry.bin", "polarity.bin"]].concat()), [16, 63]);
}

#[test]
fn a_missing_polarity_is_refused_by_its_file() {
    let geometry = Geometry::load(folder_without(&["polarity.bin"]).path()).unwrap();
    assert!(Simulator::new(&geometry, Settings::default()).unwrap_err().to_string().contains("polarity.bin"));
}

#[test]
fn scifi_cabling_of_run_3_is_refused_unless_only_the_velo_is_wanted() {
    let (dir, built_in) = (folder_without(&[]), Geometry::built_in());
    let (old, banks) = (built_in.scifi().unwrap().bytes(), built_in.scifi().unwrap().banks());
    let links = banks.iter().flat_map(|bank| bank.links.map(|link| link.map_or(14_336, |first| first.to_bits())));
    let cabling: Vec<_> = [1].into_iter().chain(0..240).chain(links).flat_map(u32::to_le_bytes).collect();
    fs::write(dir.path().join("scifi_geometry.bin"), [&old[..224], &cabling, &old[1184..]].concat()).unwrap();
    let geometry = Geometry::load(dir.path()).unwrap();
    let error = Simulator::new(&geometry, Settings::default()).unwrap_err().to_string();
    assert!(error.contains("scifi_geometry.bin has the cabling of Run 3"), "{error}");
    assert_eq!(bank_types(&geometry, Settings { velo_only: true, ..Settings::default() }), [16, 63]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn banks_hits_and_truth_agree_for_any_settings(
        seed: u64, pile_up in 0.0..15.0, hit_efficiency in 0.5..=1.0, downstream_noise in 0.0..10.0,
        scattering in 0.0..=10.0, secondaries: bool, beam in [-30f32..30.0, -30f32..30.0],
    ) {
        let geometry = Geometry::built_in().with_beam_line(beam).unwrap();
        let settings = Settings { seed, pile_up, hit_efficiency, downstream_noise, scattering, secondaries, ..Settings::default() };
        events(&geometry, settings, 1).for_each(|event| assert_consistent(&geometry, &event));
    }
}
