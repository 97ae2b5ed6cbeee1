//! LHCb's own simulation.

use std::path::Path;

use hadrix_detector::Geometry;
use hadrix_event_model::Hit;
use hadrix_raw_layout::{BankType, OwnedBank};
use hadrix_reconstruction::{Reconstructed, Stage};
use hadrix_test_support::{cpu, data_dir};
use serde_json::Value;

use super::{by_id, counts, decode, decode_also_whole, decoders};
use crate::common::{Event, agreed, read_events};
use crate::samples::banks;

fn sample(data: &Path) -> (Geometry, Vec<Event>) {
    let events = banks(&read_events(&data.join("raw/upgrade_mc_minbias_scifi_v5.mdf")));
    (Geometry::load(&data.join("detector")).unwrap(), events)
}

/// The four detectors' banks, with source IDs of Run 3.
fn for_a_packet(event: &Event) -> Event {
    let systems = [(BankType::VP, 2), (BankType::UT, 5), (BankType::FT_CLUSTER, 7), (BankType::MUON, 13)];
    let moved = |bank: &OwnedBank| {
        let (_, system) = systems.into_iter().find(|(kind, _)| *kind == bank.kind)?;
        Some(OwnedBank { source_id: system << 11 | bank.source_id, ..bank.clone() })
    };
    event.iter().filter_map(moved).collect()
}

/// Compares the count and the checksum, and what `fields` gives of each sample hit.
fn assert_expected<H: Hit>(hits: &[H], expected: &Value, fields: impl Fn(&H) -> Vec<(&'static str, f32)>) {
    let bytes: Vec<u8> = hits.iter().flat_map(|hit| hit.id().0.to_le_bytes()).collect();
    assert_eq!(expected["count"], hits.len());
    assert_eq!(expected["crc32"], format!("{:#010X}", crc32fast::hash(&bytes)));
    for sample in expected["samples"].as_array().unwrap() {
        let hit = &hits[sample["index"].as_u64().unwrap() as usize];
        assert_eq!(sample["id"], hit.id().to_string());
        for (name, value) in fields(hit) {
            assert!((sample[name].as_f64().unwrap() - f64::from(value)).abs() < 0.002, "{name} is {value} in {sample}");
        }
    }
}

#[test]
fn sample_events_give_the_expected_hits_and_counts() {
    let Some(data) = data_dir() else { return };
    let (geometry, events) = sample(&data);
    let (stages, moved) = (decoders().with(Stage::VeloHits), events.iter().map(for_a_packet).collect::<Vec<_>>());
    let found = decode(&geometry, stages, &events);
    assert!(decode_also_whole(&geometry, stages, &moved) == found);
    let expected: Value = serde_json::from_slice(&std::fs::read(data.join("detector/expected.json")).unwrap()).unwrap();
    assert_eq!((&found.faults[..], &found.passes_gec[..]), (&[None; 10][..], &[true; 10][..]));
    for (index, expected) in expected["events"].as_array().unwrap().iter().enumerate() {
        assert_eq!(expected["gec_count"], found.gec_counts[index]);
        assert_expected(&by_id(found.ut_hits.event(index)), &expected["ut"], |hit| {
            vec![("x_at_y0", hit.x), ("y_begin", hit.y_min), ("y_end", hit.y_max), ("z", hit.z)]
        });
        assert_expected(&by_id(found.scifi_hits.event(index)), &expected["scifi"], |hit| {
            let inner = if hit.id.0 >> 15 & 1 == 0 { "y_max" } else { "y_min" };
            vec![
                ("x0", hit.x),
                ("z0", hit.z),
                (inner, hit.y_inner),
                ("fraction", hit.fraction.into()),
                ("size", hit.size.into()),
            ]
        });
        assert_expected(&by_id(found.muon_hits.event(index)), &expected["muon"], |hit| {
            let mut fields = vec![("x", hit.x), ("y", hit.y), ("z", hit.z), ("dx", hit.dx), ("dy", hit.dy)];
            fields.extend([("uncrossed", hit.uncrossed.into()), ("time", hit.time.into())]);
            [fields, vec![("time_difference", hit.time_difference.into())]].concat()
        });
    }
}

#[test]
fn muon_hits_are_those_of_lhcbs_own_decoder() {
    let Some(data) = data_dir() else { return };
    let (geometry, events) = sample(&data);
    let found = agreed([cpu()], &geometry, decoders(), &events[..6]);
    for index in 0..6 {
        let bytes = std::fs::read(data.join(format!("truth/muon-hits/6718861_{}.bin", 6001 + index))).unwrap();
        let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let (mut rest, mut expected) = (&words[4..], Vec::<[u32; 12]>::new());
        for count in words[..4].iter().map(|&count| count as usize) {
            expected.extend((0..count).map(|hit| std::array::from_fn(|array| rest[array * count + hit])));
            rest = &rest[12 * count..];
        }
        expected.sort_unstable();
        let hits = by_id(found.muon_hits.event(index));
        assert_eq!(hits.len(), expected.len());
        for (hit, [tile, x, dx, y, dy, z, _, uncrossed, time, difference, _, region]) in hits.into_iter().zip(expected)
        {
            let integers = [
                hit.id.0 << 4 >> 4,
                hit.uncrossed.into(),
                hit.time.into(),
                hit.time_difference as u32,
                hit.region.into(),
            ];
            assert_eq!(integers, [tile, uncrossed, time, difference, region]);
            // The tables share one size among several strips, which for one of these hits is 0.8 mm off.
            let lengths =
                [(hit.x, x, 0.002), (hit.y, y, 0.002), (hit.z, z, 0.002), (hit.dx, dx, 1.0), (hit.dy, dy, 1.0)];
            assert!(
                lengths.iter().all(|&(found, bits, limit)| (found - f32::from_bits(bits)).abs() < limit),
                "{hit:?}"
            );
        }
    }
}

#[test]
fn the_event_that_fails_allens_cut_gets_no_hits_and_no_mark() {
    let Some(data) = data_dir() else { return };
    let (geometry, events) = sample(&data);
    let stages = decoders().with(Stage::VeloTracks);
    let (cut, uncut) = (
        decode(&geometry, stages.with_gec_limit(9750), &events[..2]),
        agreed([cpu()], &geometry, stages, &events[..2]),
    );
    assert_eq!((&cut.passes_gec[..], &cut.faults[..], cut.gec_counts[0]), (&[false, true][..], &[None; 2][..], 9884));
    let all = |found: &Reconstructed, event| {
        let velo = [found.velo_hits.event(event).unwrap().id.len(), found.velo_tracks.event(event).unwrap().len()];
        (velo, counts(found, event))
    };
    assert_eq!([all(&cut, 0), all(&cut, 1)], [([0; 2], [0; 3]), all(&uncut, 1)]);
}
