//! Small banks of every version, with hits that were worked out from their description.

use hadrix_event_model::LhcbId;
use hadrix_raw_layout::BankType;
use hadrix_reconstruction::{Stage, Stages};
use hadrix_test_support::payloads::{self, scifi_word};
use hadrix_test_support::run3;

use super::model::{Cluster, Model, OF_2019, RUN_3};
use super::{bank, by_id, counts, decode, decoders};
use crate::common::Event;

#[track_caller]
fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N]) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.002), "{found:?}, not {expected:?}");
}

#[test]
fn ut_cluster_from_lhcb_simulation_has_its_id_and_place_whatever_its_flags() {
    let event =
        |high, source_id| vec![bank(BankType::UT, 3, source_id, vec![1, 0, 0x80, 0, 0x0C, high, 0, 0, 1, 0x86])];
    let found = decode(&OF_2019.geometry, decoders(), &[event(0x2D, 0), event(0xED, 0), event(0x2D, 6 << 11)]);
    for index in 0..3 {
        let [hit] = by_id(found.ut_hits.event(index))[..] else { panic!("event {index}") };
        assert_eq!(hit.id, LhcbId(0xB12A_1944));
        assert_near([hit.x, hit.y_min, hit.y_max, hit.z, hit.error], [-709.14, -192.76, -95.48, 2330.2825, 0.0548]);
    }
}

/// Strips 10 and 11 on lane 0, 511 on lane 3, and on lane 5 strips 7 without charge, 323 and 325.
fn ut_strips() -> Vec<u8> {
    let mut payload = vec![0; 64];
    payload[..8].copy_from_slice(&[0, 3, 0xAB, 0xCD, 2, 0, 0, 1]);
    for (at, word) in [(8, 0x00E0), (10, 0x2861), (40, 0x28BF), (16, 0x3FE2), (28, 0x0140), (30, 0x0165_u16)] {
        payload[at..at + 2].copy_from_slice(&word.to_le_bytes());
    }
    payload
}

#[test]
fn ut_strips_that_touch_are_one_hit_in_banks_of_either_type() {
    // Board 0, by an old source ID and by one of Run 3.
    let events = [(BankType::UT, 0), (BankType::UT, 0x2801), (BankType::UT_ERROR, 0x2801)]
        .map(|(kind, source_id)| vec![bank(kind, 4, source_id, ut_strips())]);
    let found = decode(&RUN_3.geometry, decoders(), &events);
    for index in 0..3 {
        // On stave 7, sector 0 is module 0 of face 1, sector 5 is module 2 of face 0, and sector 3 module 1 of face 0.
        let hits = by_id(found.ut_hits.event(index));
        let ids: Vec<u32> = hits.iter().map(|hit| hit.id.0).collect();
        assert_eq!(ids, [0x3041_C400 + 511, 0x3041_C800 + 323, 0x3041_C800 + 325, 0x3041_E000 + 11]);
        // Strips are 0.19 mm apart, and sectors 0 and 3 count them backwards.
        let x = |strip: f32| -709.14 + 0.19 * (strip - 323.0);
        assert_near([0, 1, 2, 3].map(|hit| hits[hit].x), [x(0.0), x(323.0), x(325.0), x(511.0 - 10.5)]);
    }
    assert_eq!(found.gec_counts, [6 - 2; 3]);
}

#[test]
fn ut_strips_give_no_hits_and_no_mark_if_the_bank_is_short_or_a_lane_overflowed() {
    let mut overflowed = ut_strips();
    overflowed[5] = 255;
    let events = [overflowed, ut_strips()[..23].to_vec(), Vec::new()].map(|it| vec![bank(BankType::UT, 4, 0, it)]);
    let found = decode(&RUN_3.geometry, decoders(), &events);
    assert_eq!((&found.faults[..], &found.gec_counts[..]), (&[None; 3][..], &[0; 3][..]));
    assert_eq!([0, 1, 2].map(|event| counts(&found, event)), [[0; 3]; 3]);
}

#[test]
fn scifi_words_from_lhcb_simulation_have_their_ids_and_places() {
    let event = vec![bank(BankType::FT_CLUSTER, 5, 0, vec![1, 0, 0, 0, 0x82, 0, 0x3B, 0x12, 0x49, 0x12, 0, 0])];
    let hits = by_id(decode(&OF_2019.geometry, decoders(), &[event]).scifi_hits.event(0));
    let shapes: Vec<_> = hits.iter().map(|hit| (hit.id.0, hit.fraction, hit.size)).collect();
    assert_eq!(shapes, [(0xA004_0020, 1, 4), (0xA004_0490, 0, 7)]);
    assert_near([hits[0].x, hits[0].z, hits[1].x], [-518.110, 7826.099, -227.935]);
}

/// Checks the hits of each list of words in bank 0. Their channels count from the start of link 0, which must be in use.
#[track_caller]
fn assert_clusters(model: &Model, version: u8, link_0: u32, trials: &[(&[u16], &[Cluster])]) {
    let event = |words| vec![bank(BankType::FT_CLUSTER, version, model.scifi_source_id(0), payloads::scifi(words))];
    let events: Vec<Event> = trials.iter().map(|(words, _)| event(words)).collect();
    let found = decode(&model.geometry, Stages::of([Stage::SciFiHits]), &events);
    for (index, (words, expected)) in trials.iter().enumerate() {
        let hits = by_id(found.scifi_hits.event(index));
        let hits: Vec<Cluster> = hits.iter().map(|it| (it.id.0 % (1 << 28) - link_0, it.fraction, it.size)).collect();
        assert_eq!((found.faults[index], &hits[..]), (None, *expected), "version {version}, {words:04X?}");
    }
}

fn small(cell: u16, fraction: u16) -> u16 {
    scifi_word(0, cell, fraction, false)
}

fn large(cell: u16, fraction: u16) -> u16 {
    scifi_word(0, cell, fraction, true)
}

#[test]
fn scifi_version_4_has_a_hit_for_each_word_and_drops_only_a_last_zero() {
    let trials: [(&[u16], &[Cluster]); _] = [
        (&[small(5, 1), large(10, 0), large(13, 1)], &[(5, 1, 4), (10, 0, 0), (13, 1, 0)]),
        (&[0, scifi_word(15, 127, 0, false)], &[(0, 0, 4), (2047, 0, 4)]),
        (&[0], &[(0, 0, 4)]),
        (&[], &[]),
    ];
    assert_clusters(&OF_2019, 4, 0x40000, &trials);
}

#[test]
fn scifi_version_5_pairs_two_large_words_of_one_link() {
    let trials: [(&[u16], &[Cluster]); _] = [
        (&[large(10, 0), large(13, 0)], &[(11, 0, 5)]),
        (&[large(10, 0), large(14, 1)], &[(12, 1, 8)]),
        (&[large(10, 1), large(15, 0)], &[(14, 1, 0), (15, 0, 0)]),
        (&[large(10, 0), large(22, 1)], &[(14, 0, 0), (18, 0, 0), (22, 1, 0)]),
        (&[large(10, 0), large(13, 1), large(20, 1), small(30, 0)], &[(11, 1, 6), (20, 1, 4), (30, 0, 4)]),
        (&[large(126, 1), scifi_word(1, 1, 0, true)], &[(126, 1, 4), (129, 0, 4)]),
    ];
    assert_clusters(&OF_2019, 5, 0x40000, &trials);
}

#[test]
fn scifi_versions_6_to_8_pair_an_opening_word_with_a_closing_one() {
    // In the listed cabling, link 0 reads the last of the bank's 16 photomultipliers.
    for (model, version, link_0) in [(&OF_2019, 6, 0x40000), (&RUN_3, 7, 0x40780), (&RUN_3, 8, 0x40780)] {
        let opens = u16::from(version != 7);
        let (open, other) = (|cell| large(cell, opens), |cell| large(cell, 1 - opens));
        let closed_by_a_fraction: &[Cluster] = if version == 7 { &[(11, 0, 5)] } else { &[] };
        let trials: [(&[u16], &[Cluster]); _] = [
            (&[small(5, 1), large(10, 1)], &[(5, 1, 4), (10, 1, 0)]),
            (&[open(10), large(13, 0)], &[(11, 0, 5)]),
            (&[open(10), large(16, 0)], &[(12, 1, 8)]),
            (&[open(10), large(17, 0)], &[(10, 1, 0), (14, 1, 0), (17, 0, 0)]),
            (&[open(10), large(20, 0)], &[(10, 1, 0), (14, 1, 0), (18, 1, 0)]),
            (&[open(10), large(13, 1)], closed_by_a_fraction),
            // A word that makes no pair has no hit. It takes the next with it if it opens, or if that does not ascend.
            (&[open(10), small(13, 0), small(20, 0)], &[(20, 0, 4)]),
            (&[other(10), small(13, 0)], &[(13, 0, 4)]),
            (&[other(10), small(10, 1), small(20, 0)], &[(20, 0, 4)]),
        ];
        assert_clusters(model, version, link_0, &trials);
    }
}

#[test]
fn scifi_versions_7_and_8_skip_what_the_cabling_does_not_list() {
    let on = |link| scifi_word(link, 9, 0, false);
    for version in [7, 8] {
        // Link 15 reads the first photomultiplier, and 16 nothing. A link that is lower than the last is skipped.
        let trials: [(&[u16], &[Cluster]); _] = [
            (&[on(15), on(16), on(24), on(127)], &[(9, 0, 4)]),
            (&[on(14), on(13), on(15)], &[(9, 0, 4), (137, 0, 4)]),
        ];
        assert_clusters(&RUN_3, version, 0x40000, &trials);

        let (unlisted, listed) = (run3::scifi_source_id(0) + 1, run3::scifi_source_id(0));
        let event = [(unlisted, payloads::scifi(&[on(0)])), (listed, vec![1; 3])]
            .map(|(source_id, payload)| bank(BankType::FT_CLUSTER, version, source_id, payload));
        let found = decode(&RUN_3.geometry, decoders(), &[event.into()]);
        assert_eq!((found.faults[0], counts(&found, 0)), (None, [0; 3]));
    }
}

/// Each event's muon hits, as their ID, whether they are uncrossed, their time and their time difference.
fn muon_hits(model: &Model, events: &[Event]) -> Vec<Vec<(u32, bool, u8, i8)>> {
    let found = decode(&model.geometry, decoders(), events);
    assert!(found.faults.iter().all(Option::is_none), "{:?}", found.faults);
    let hits = |event| by_id(found.muon_hits.event(event)).into_iter();
    (0..events.len())
        .map(|event| hits(event).map(|it| (it.id.0, it.uncrossed, it.time, it.time_difference)).collect())
        .collect()
}

#[test]
fn muon_strips_from_lhcb_simulation_cross_in_their_pad_and_stay_as_they_are_alone() {
    let address = |tile| OF_2019.muon_boards[2].iter().position(|&known| known == tile).unwrap() as u16;
    let [y, x, next_x, far_x] = [0x0810_301F, 0x02C0_3163, 0x02C0_3173, 0x02C0_3183].map(address);
    let event = |pads, digits: &[(u16, u16)]| {
        vec![bank(BankType::MUON, 2, 2, payloads::muon_lists(pads, [&[], &[(4095, 1)], &[], digits]))]
    };
    let events =
        [event(1, &[(y, 13), (x, 0)]), event(2, &[(x, 1), (next_x, 2), (far_x, 3), (y, 2)]), event(0, &[(y, 4)])];
    let expected = [
        vec![(0x78C0_316F, false, 0, -13)],
        vec![(0x72C0_3183, true, 3, 3), (0x78C0_316F, false, 1, -1), (0x78C0_317F, false, 2, 0)],
        vec![(0x7810_301F, true, 4, 4)],
    ];
    assert_eq!(muon_hits(&OF_2019, &events), expected);
}

#[test]
fn muon_links_are_found_behind_every_kind_of_header() {
    // Link 0 of board 0 starts with the X strips of columns 48 and on, in M2's first quarter and innermost region.
    let strip = |channel: u32, time| (0xA000_0000 | 98 << 18 | (48 + channel) << 5, true, time, time as i8);
    // Channels 0, 4 and 46, and 47, which reads nothing. Times 9, 8 and 7.
    let block = [0x7C, 0x00, 0x00, 0x00, 0x00, 0x01, 0x19, 0x87];
    let silent = vec![0; RUN_3.muon_boards[0].len() / 48 - 1];
    let event = |kind, parts: &[&[u8]]| vec![bank(kind, 3, 13 << 11, parts.concat())];
    let events = [
        event(BankType::MUON, &[&[0x00], &block, &silent]),
        event(BankType::MUON, &[&[0x20, 0x80, 0x00, 0x01], &block, &[0]]),
        event(BankType::MUON_ERROR, &[&[0x20, 0x00, 0x00, 0x01], &[0xEE; 3], &block]),
        event(BankType::MUON_ERROR, &[&[0x00], &[0xEE; 3], &block, &silent]),
        // The shortest block has room for one time.
        event(BankType::MUON, &[&[0x20, 0x00, 0x00, 0x01], &[0x60, 0x00, 0x00, 0x00, 0x00, 0x01, 0x19]]),
        event(BankType::MUON, &[&[0x10], &block]),
        event(BankType::MUON, &[]),
    ];
    let three = vec![strip(0, 9), strip(4, 8), strip(46, 7)];
    let expected = [vec![three; 4], vec![vec![strip(0, 9), strip(4, 0)], vec![], vec![]]].concat();
    assert_eq!(muon_hits(&RUN_3, &events), expected);
}

#[test]
fn global_event_cut_counts_scifi_half_words_and_ut_clusters_and_empties_what_reaches_its_limit() {
    let event = |clusters: u16| {
        vec![
            bank(BankType::UT, 3, 0, payloads::ut_clusters(&Vec::from_iter(0..clusters))),
            bank(BankType::UT, 3, 1, payloads::ut_clusters(&[5])),
            bank(BankType::FT_CLUSTER, 5, 0, payloads::scifi(&[4, 8, 12])),
            bank(BankType::FT_CLUSTER, 5, 1, payloads::scifi(&[])),
            bank(BankType::MUON, 2, 0, payloads::muon_lists(0, [&[(0, 0)], &[], &[], &[]])),
        ]
    };
    let found = decode(&OF_2019.geometry, decoders().with_gec_limit(10), &[event(2), event(3), Vec::new()]);
    assert_eq!((&found.gec_counts[..], &found.passes_gec[..]), (&[9, 10, 0][..], &[true, false, true][..]));
    assert_eq!(([counts(&found, 0), counts(&found, 1)], &found.faults[..]), ([[3, 3, 1], [0; 3]], &[None; 3][..]));
}
