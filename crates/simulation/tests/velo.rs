//! The reference clustering and the bank writers, against LHCb's sample and hand-made pixels.

mod common;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use common::{fired_pixels, words};
use hadrix_detector::Geometry;
use hadrix_event_model::{IdEncoding, LhcbId, VeloChannel};
use hadrix_raw_layout::{BankType, OwnedBank, mdf};
use hadrix_simulation::velo::{reference_clusters, retina_banks, super_pixel_banks};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const WORKED_CLUSTER: [(u32, u32); 3] = [(539, 182), (539, 183), (540, 182)];

fn on_sensor(sensor: u32, pixels: &[(u32, u32)]) -> Vec<VeloChannel> {
    pixels.iter().map(|&(column, row)| VeloChannel::new(sensor, column, row).unwrap()).collect()
}

fn cluster_ids(pixels: Vec<VeloChannel>) -> Vec<u32> {
    reference_clusters(&Geometry::built_in(), pixels).iter().map(|hit| hit.id.0).collect()
}

fn sample_events(data: &Path) -> Vec<mdf::Event> {
    let file = fs::File::open(data.join("raw/upgrade_mc_minbias_scifi_v5.mdf")).unwrap();
    let events: Vec<_> = mdf::Reader::new(file).map(|record| record.unwrap().unpack().unwrap()).collect();
    assert_eq!(events.len(), 10);
    events
}

#[test]
fn the_samples_clusters_have_their_known_ids_and_positions() {
    let Some(data) = hadrix_test_support::data_dir() else { return };
    let geometry = Geometry::load(&data.join("detector")).unwrap();
    let known: serde_json::Value =
        serde_json::from_slice(&fs::read(data.join("detector/expected.json")).unwrap()).unwrap();
    for (index, event) in sample_events(&data).iter().enumerate() {
        let known = &known["events"][index]["velo"];
        let hits = reference_clusters(&geometry, fired_pixels(event.banks()));
        let bytes: Vec<u8> = hits.iter().flat_map(|hit| hit.id.0.to_le_bytes()).collect();
        assert_eq!(known["count"], hits.len());
        assert_eq!(known["crc32"], format!("0x{:08X}", crc32fast::hash(&bytes)));
        for sample in known["samples"].as_array().unwrap() {
            let hit = hits[sample["index"].as_u64().unwrap() as usize];
            for (axis, value) in ["x", "y", "z"].into_iter().zip(hit.position) {
                assert!((sample[axis].as_f64().unwrap() - value).abs() < 1e-4, "{hit:?} and {sample}");
            }
        }
    }
}

#[test]
fn the_samples_pixels_give_the_samples_banks_byte_for_byte() {
    let Some(data) = hadrix_test_support::data_dir() else { return };
    for event in sample_events(&data) {
        let mut real: Vec<_> = event.banks().filter(|bank| bank.kind == BankType::VP).map(OwnedBank::from).collect();
        real.sort_by_key(|bank| bank.source_id);
        assert!(super_pixel_banks(fired_pixels(event.banks())) == real);
    }
}

#[test]
fn a_cluster_of_the_sample_has_its_known_words_id_and_position() {
    let pixels = on_sensor(1, &WORKED_CLUSTER);
    assert_eq!(words(super_pixel_banks(pixels.clone())[1].as_bank()), [0x0043_6DC0, 0x0043_AD04]);
    let [hit] = reference_clusters(&Geometry::built_in(), pixels.clone())[..] else { panic!("not one cluster") };
    assert_eq!(hit.id, LhcbId(0x8006_1BB6));
    assert!(hit.position.iter().zip([1.9988, -34.6588, -286.919]).all(|(a, b)| (a - b).abs() < 1e-4), "{hit:?}");
    let run_3 = Geometry::built_in().with_encoding(IdEncoding::Run3);
    assert_eq!(reference_clusters(&run_3, pixels)[0].id, LhcbId(0x2006_1BB6));
}

#[test]
fn clusters_join_at_corners_and_across_chips() {
    assert_eq!(cluster_ids(on_sensor(0, &[(255, 4), (256, 3), (255, 4)])), [0x8000_FF03]);
}

#[test]
fn clusters_do_not_cross_a_gap_or_wrap_around_an_edge() {
    assert_eq!(cluster_ids(on_sensor(0, &[(0, 0), (0, 2), (2, 0)])).len(), 3);
    assert_eq!(cluster_ids(on_sensor(0, &[(0, 255), (1, 0)])).len(), 2);
    assert_eq!(
        cluster_ids([on_sensor(0, &[(767, 9)]), on_sensor(1, &[(0, 9)]), on_sensor(2, &[(0, 9)])].concat()).len(),
        3
    );
}

#[test]
fn a_ring_and_its_centre_are_two_clusters_with_one_id() {
    let square = (0..5).flat_map(|column| (0..5).map(move |row| (column, row)));
    let pixels: Vec<_> = square.filter(|&(column, row)| column % 4 == 0 || row % 4 == 0).chain([(2, 2)]).collect();
    assert_eq!(cluster_ids(on_sensor(0, &pixels)), [0x8000_0202; 2]);
}

#[test]
fn a_sensor_with_every_pixel_fired_is_one_cluster() {
    let pixels: Vec<_> = (0..768).flat_map(|column| (0..256).map(move |row| (column, row))).collect();
    assert_eq!(cluster_ids(on_sensor(207, &pixels)), [0x8000_0000 | 207 << 18 | 383 << 8 | 127]);
}

#[test]
fn a_retina_word_holds_the_centre_in_eighths_of_a_pixel() {
    let bank = &retina_banks(on_sensor(1, &WORKED_CLUSTER))[1];
    assert_eq!((bank.kind.0, bank.version, bank.source_id), (73, 2, 1));
    assert_eq!(words(bank.as_bank()), [539 << 14 | 3 << 11 | 182 << 3 | 3]);
}

#[test]
fn a_retina_cluster_on_the_first_pixel_is_not_the_empty_word() {
    assert_eq!(words(retina_banks(on_sensor(0, &[(0, 0)]))[0].as_bank()), [1]);
}

/// Pixels crowded into the corners of two sensors.
fn crowded_pixels() -> impl Strategy<Value = Vec<VeloChannel>> {
    let pixel = (0..2u32, 0..16u32, 0..24u32)
        .prop_map(|(sensor, column, row)| VeloChannel::new(sensor, (760 + column) % 768, (244 + row) % 256).unwrap());
    vec(pixel, 0..200)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn super_pixel_banks_keep_every_pixel_in_order_and_know_which_are_isolated(pixels in crowded_pixels()) {
        let banks = super_pixel_banks(pixels.clone());
        prop_assert_eq!(fired_pixels(banks.iter().map(OwnedBank::as_bank)), BTreeSet::from_iter(pixels));
        for words in banks.iter().map(|bank| words(bank.as_bank())) {
            let cells: Vec<_> = words.iter().map(|word| (word >> 14 & 0x1FF, word >> 8 & 0x3F)).collect();
            prop_assert!(cells.is_sorted_by(|a, b| a < b));
            for (word, cell) in words.iter().zip(&cells) {
                let near = cells.iter().filter(|other| other.0.abs_diff(cell.0) <= 1 && other.1.abs_diff(cell.1) <= 1);
                prop_assert_eq!(word >> 23, if near.count() == 1 { 0x100 } else { 0 });
            }
        }
    }

    #[test]
    fn the_flood_fill_agrees_with_merging_groups_pixel_by_pixel(pixels in crowded_pixels()) {
        let mut groups: Vec<Vec<VeloChannel>> = Vec::new();
        for a in BTreeSet::from_iter(pixels.clone()) {
            let touches = |b: &VeloChannel| {
                a.sensor() == b.sensor() && a.column().abs_diff(b.column()) <= 1 && a.row().abs_diff(b.row()) <= 1
            };
            let joined = groups.extract_if(.., |group| group.iter().any(touches)).flatten().chain([a]).collect();
            groups.push(joined);
        }
        let id = |group: &Vec<VeloChannel>| {
            let mean = |of: fn(VeloChannel) -> u32| group.iter().copied().map(of).sum::<u32>() / group.len() as u32;
            8 << 28 | group[0].sensor() << 18 | mean(VeloChannel::column) << 8 | mean(VeloChannel::row)
        };
        let mut expected: Vec<_> = groups.iter().map(id).collect();
        expected.sort_unstable();
        prop_assert_eq!(cluster_ids(pixels), expected);
    }
}
