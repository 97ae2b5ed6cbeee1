//! LHCb's own simulation.

use hadrix_detector::Geometry;
use hadrix_raw_layout::{BankType, OwnedBank, mdf};
use hadrix_simulation::{TrackChecker, TruthFolder, reference_clusters};
use hadrix_test_support::data_dir;
use serde_json::Value;

use crate::clusters::{Cell, pixels, untidy_banks};
use crate::common::{Event, assert_hits, everywhere, on_fast_devices, read_events, sorted};
use crate::tracking::{add_tracks, assert_quality};

pub fn banks(events: &[mdf::Event]) -> Vec<Event> {
    events.iter().map(|event| event.banks().map(OwnedBank::from).collect()).collect()
}

#[test]
fn sample_events_give_the_expected_clusters() {
    let Some(data) = data_dir() else { return };
    let events = banks(&read_events(&data.join("raw/upgrade_mc_minbias_scifi_v5.mdf")));
    let found = everywhere(&Geometry::load(&data.join("detector")).unwrap(), &events);
    let expected: Value = serde_json::from_slice(&std::fs::read(data.join("detector/expected.json")).unwrap()).unwrap();
    assert_eq!(found.faults, [None; 10]);
    for index in 0..10 {
        let (hits, expected) = (sorted(found.velo_hits.event(index).unwrap()), &expected["events"][index]["velo"]);
        let bytes: Vec<u8> = hits.iter().flat_map(|hit| hit.id.0.to_le_bytes()).collect();
        assert_eq!(expected["count"], hits.len());
        assert_eq!(expected["crc32"], format!("{:#010X}", crc32fast::hash(&bytes)));
        for sample in expected["samples"].as_array().unwrap() {
            let hit = hits[sample["index"].as_u64().unwrap() as usize];
            assert_eq!(sample["id"], format!("{:#010X}", hit.id.0));
            for (axis, value) in ["x", "y", "z"].into_iter().zip(hit.position) {
                assert!((sample[axis].as_f64().unwrap() - value).abs() < 3e-4, "{hit:?} is not {sample}");
            }
        }
    }
}

#[test]
fn tracking_on_200_lhcb_events_is_efficient_with_few_ghosts_and_clones() {
    let Some(data) = data_dir() else { return };
    let geometry = Geometry::load(&data.join("detector")).unwrap();
    let truth = TruthFolder::open(data.join("velo-200/truth")).unwrap();
    let mut checker = TrackChecker::new();
    for name in ["minbias.mdf", "bsphiphi.mdf"] {
        let events = read_events(&data.join("velo-200").join(name));
        let found = on_fast_devices(&geometry, &banks(&events));
        for (index, odin) in events.iter().map(|event| event.odin().unwrap()).enumerate() {
            add_tracks(&mut checker, &truth.particles(odin.run, odin.event).unwrap().unwrap(), &found, index);
        }
    }
    assert_eq!(checker.report().categories["velo"].particles, 9_914 + 13_232);
    assert_quality(&checker, [0.98, 0.99], 0.015, 0.025);
}

#[test]
fn all_ten_sample_events_laid_over_each_other_are_reconstructed_as_one() {
    let Some(data) = data_dir() else { return };
    let geometry = Geometry::load(&data.join("detector")).unwrap();
    let events = banks(&read_events(&data.join("raw/upgrade_mc_minbias_scifi_v5.mdf")));
    let mut cells: Vec<Cell> = Vec::new();
    for bank in events.iter().flatten().filter(|bank| bank.kind == BankType::VP) {
        let words = bank.payload[4..].as_chunks().0.iter().copied().map(u32::from_le_bytes);
        cells.extend(words.map(|word| (bank.source_id.into(), word >> 14 & 0x1FF, word >> 8 & 0x3F, word as u8)));
    }
    let overlaid = on_fast_devices(&geometry, &[untidy_banks(&cells)]);
    assert_hits(&overlaid, 0, &reference_clusters(&geometry, pixels(&cells)));

    let apart = on_fast_devices(&geometry, &events);
    let tracks_apart: usize = (0..10).map(|event| apart.velo_tracks.event(event).unwrap().len()).sum();
    let ratio = overlaid.velo_tracks.event(0).unwrap().len() as f64 / tracks_apart as f64;
    assert!((0.95..1.25).contains(&ratio), "{ratio} times the tracks of the events apart");
}
