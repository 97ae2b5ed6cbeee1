//! Corrupt and oversized events are marked, and do no harm to others.

use hadrix_event_model::device::batch::*;
use hadrix_event_model::{Detector, Fault};
use hadrix_raw_layout::{BankType, OwnedBank};
use hadrix_reconstruction::{Reconstructed, Stage, Stages};
use hadrix_test_support::payloads::{self, scifi_word, ut_cluster};

use super::model::{Model, OF_2019, RUN_3};
use super::{bank, counts, decode, decode_also_whole, decode_fast, decoders};
use crate::common::Event;

const UT: BankType = BankType::UT;
const SCIFI: BankType = BankType::FT_CLUSTER;
const MUON: BankType = BankType::MUON;
const DAQ_ERROR: BankType = BankType(89);

/// One hit in each detector, in banks of version 3, 5 and 2.
fn sound_2019() -> Event {
    vec![ut(5 << 11, &[5]), scifi(7 << 11, &[8]), muon(13 << 11, &[(3, 1)])]
}

/// The same in versions 4, 8 and 3.
fn sound_run_3() -> Event {
    vec![
        bank(UT, 4, 0, strips_on(0, 1)),
        bank(SCIFI, 8, RUN_3.scifi_source_id(0), payloads::scifi(&[8])),
        bank(MUON, 3, 0, payloads::muon_links(&[(0, payloads::muon_link(&[3], &[1]))])),
    ]
}

fn ut(source_id: u16, words: &[u16]) -> OwnedBank {
    bank(UT, 3, source_id, payloads::ut_clusters(words))
}

fn strips_on(lane: usize, count: u16) -> Vec<u8> {
    let mut lanes = <[Vec<_>; 6]>::default();
    lanes[lane] = (0..count).map(|strip| (strip, 1)).collect();
    payloads::ut_strips(&lanes)
}

fn scifi(source_id: u16, words: &[u16]) -> OwnedBank {
    bank(SCIFI, 5, source_id, payloads::scifi(words))
}

fn muon(source_id: u16, digits: &[(u16, u16)]) -> OwnedBank {
    bank(MUON, 2, source_id, payloads::muon_lists(0, [digits, &[], &[], &[]]))
}

fn cut(mut bank: OwnedBank, bytes: usize) -> OwnedBank {
    bank.payload.truncate(bytes);
    bank
}

fn fault(detector: Detector, code: u32, source_id: u16) -> Option<Fault> {
    Fault::from_status(Fault::status(Fault::code_in(detector, code), source_id))
}

type Decode = fn(&hadrix_detector::Geometry, Stages, &[Event]) -> Reconstructed;

/// Decodes the bad events between two sound ones, and checks each one's fault code and source ID.
#[track_caller]
fn assert_marked(decode: Decode, (model, sound): (&Model, Event), detector: Detector, bad: Vec<(u32, u16, Event)>) {
    let mut events = vec![sound.clone()];
    events.extend(bad.iter().map(|(.., event)| event.clone()).chain([sound]));
    let found = decode(&model.geometry, decoders(), &events);
    for (index, &(code, source_id, _)) in (1..).zip(&bad) {
        let expected = (fault(detector, code, source_id), [0; 3]);
        assert_eq!((found.faults[index], counts(&found, index)), expected, "event {index}");
        assert!(found.faults[index].unwrap().to_string().contains(&detector.to_string()));
    }
    for index in [0, bad.len() + 1] {
        assert_eq!((found.faults[index], counts(&found, index)), (None, [1; 3]));
    }
}

#[test]
fn each_kind_of_corrupt_ut_bank_marks_its_event_and_names_its_source() {
    let bad = vec![
        (FAULT_CHANNEL, 1, vec![ut(0, &[5]), ut(1, &[5, ut_cluster(6, 0, 0)])]),
        // Board 27 reads two sectors, and board 50 none.
        (FAULT_CHANNEL, 27, vec![ut(27, &[ut_cluster(2, 0, 0)])]),
        (FAULT_CHANNEL, 50, vec![ut(50, &[5])]),
        (FAULT_SIZE, 2, vec![cut(ut(2, &[5, 6]), 7)]),
        (FAULT_SIZE, 3, vec![cut(ut(3, &[]), 3)]),
        (FAULT_REPEATED_SOURCE, 4, vec![ut(4, &[5]), ut(5 << 11 | 4, &[])]),
        (FAULT_SOURCE, 240, vec![ut(239, &[5]), ut(240, &[])]),
        (FAULT_ERROR_BANK, 6, vec![ut(0, &[5]), bank(BankType::UT_ERROR, 3, 6, Vec::new())]),
        (FAULT_ERROR_BANK, 6 << 11, vec![ut(0, &[5]), bank(DAQ_ERROR, 0, 6 << 11, vec![1])]),
        (FAULT_MIXED_VERSIONS, 7, vec![ut(0, &[5]), bank(UT, 4, 7, Vec::new()), ut(1, &[5])]),
    ];
    assert_marked(decode, (&OF_2019, sound_2019()), Detector::Ut, bad);
    let bad = vec![
        (FAULT_CHANNEL, 27, vec![bank(UT, 4, 27, strips_on(2, 1))]),
        (FAULT_SIZE, 1, vec![cut(bank(UT, 4, 1, strips_on(0, 3)), 61)]),
        (FAULT_SOURCE, 0x2800, vec![bank(UT, 4, 0x2800, strips_on(0, 1))]),
        (FAULT_SOURCE, 0x2879, vec![bank(UT, 4, 0x2C78, strips_on(0, 1)), bank(UT, 4, 0x2879, Vec::new())]),
        (FAULT_ERROR_BANK, 2, vec![bank(UT, 4, 0, strips_on(0, 1)), bank(BankType::UT_ERROR, 1, 2, Vec::new())]),
    ];
    assert_marked(decode, (&RUN_3, sound_run_3()), Detector::Ut, bad);
}

#[test]
fn each_kind_of_corrupt_scifi_bank_marks_its_event_and_names_its_source() {
    let large = |cell| scifi_word(0, cell, 0, true);
    let bad = vec![
        // Bank 0 has 16 links.
        (FAULT_CHANNEL, 0, vec![scifi(0, &[8, scifi_word(16, 0, 0, false)])]),
        (FAULT_CHANNEL, 239, vec![scifi(239, &[scifi_word(127, 127, 1, false)])]),
        (FAULT_CHANNEL, 1, vec![scifi(0, &[8]), scifi(1, &[large(9), large(9)])]),
        (FAULT_CHANNEL, 2, vec![scifi(2, &[large(9), large(3)])]),
        (FAULT_CHANNEL, 0, vec![scifi(0, &[large(0), large(1)])]),
        (FAULT_SIZE, 3, vec![cut(scifi(3, &[]), 2)]),
        (FAULT_SIZE, 4, vec![cut(scifi(4, &[8, 12]), 7)]),
        (FAULT_REPEATED_SOURCE, 5, vec![scifi(5, &[8]), scifi(0, &[8]), scifi(5, &[12])]),
        (FAULT_SOURCE, 240, vec![scifi(239, &[8]), scifi(240, &[])]),
        (FAULT_ERROR_BANK, 6, vec![scifi(0, &[8]), bank(BankType::FT_ERROR, 5, 6, Vec::new())]),
        (FAULT_ERROR_BANK, 8 << 11, vec![bank(DAQ_ERROR, 0, 8 << 11, Vec::new())]),
        (FAULT_MIXED_VERSIONS, 7, vec![scifi(0, &[8]), OwnedBank { version: 6, ..scifi(7, &[8]) }, scifi(1, &[8])]),
    ];
    assert_marked(decode, (&OF_2019, sound_2019()), Detector::SciFi, bad);
    let listed = RUN_3.scifi_source_id(3);
    let bad = vec![
        (FAULT_SIZE, listed, vec![bank(SCIFI, 8, listed, vec![1; 7])]),
        // The cabling lists none of the event's banks.
        (FAULT_SOURCE, listed + 1, vec![bank(SCIFI, 8, listed + 1, payloads::scifi(&[8]))]),
    ];
    assert_marked(decode, (&RUN_3, sound_run_3()), Detector::SciFi, bad);
}

#[test]
fn each_kind_of_corrupt_muon_bank_marks_its_event_and_names_its_source() {
    let words = |source_id, words: &[u16]| bank(MUON, 2, source_id, payloads::half_words(words.iter().copied()));
    let bad = vec![
        (FAULT_CHANNEL, 1, vec![muon(0, &[(3, 1)]), muon(1, &[(3, 1), (4, 1), (3, 2)])]),
        (FAULT_SIZE, 2, vec![cut(muon(2, &[]), 11)]),
        (FAULT_SIZE, 3, vec![words(3, &[])]),
        (FAULT_SIZE, 4, vec![words(4, &[0, 0, 0, 0, 0, 2, 7])]),
        (FAULT_SIZE, 5, vec![words(5, &[0xFFFF; 6])]),
        // The last list's count of 2 has become 0.
        (FAULT_SIZE, 8, vec![words(8, &[0, 0, 0, 0, 0, 0, 3, 4])]),
        (FAULT_REPEATED_SOURCE, 6, vec![muon(6, &[]), muon(6, &[(3, 1)])]),
        (FAULT_SOURCE, 10, vec![muon(9, &[(3, 1)]), muon(10, &[])]),
        (FAULT_ERROR_BANK, 7, vec![muon(0, &[(3, 1)]), bank(BankType::MUON_ERROR, 2, 7, Vec::new())]),
        (FAULT_ERROR_BANK, 14 << 11, vec![muon(0, &[(3, 1)]), bank(DAQ_ERROR, 0, 14 << 11, Vec::new())]),
    ];
    assert_marked(decode, (&OF_2019, sound_2019()), Detector::Muon, bad);
    let bytes = |source_id, bytes: &[u8]| vec![bank(MUON, 3, source_id, bytes.to_vec())];
    let bad = vec![
        // The mask is cut off; a link has no block; a block is too short for its channels, or overruns the bank.
        (FAULT_SIZE, 1, bytes(1, &[0x20, 0, 0])),
        (FAULT_SIZE, 2, bytes(2, &[0x20, 0, 0, 3, 0])),
        (FAULT_SIZE, 3, bytes(3, &[0x20, 0, 0, 1, 0x50, 0, 0, 0, 0, 0, 0, 0])),
        (FAULT_SIZE, 4, bytes(4, &[0x20, 0, 0, 1, 0x70, 0, 0, 0, 0, 0, 0x10])),
        (FAULT_SOURCE, 44, bytes(44, &[0x10])),
    ];
    assert_marked(decode, (&RUN_3, sound_run_3()), Detector::Muon, bad);
}

#[test]
fn ut_count_that_overruns_its_bank_marks_the_event_and_does_not_pass_for_a_busy_one() {
    for (model, mut event, count_byte) in [(&*OF_2019, sound_2019(), 1), (&*RUN_3, sound_run_3(), 4)] {
        event[0].payload[count_byte] |= 0x80;
        let expected = fault(Detector::Ut, FAULT_SIZE, event[0].source_id);
        let found = decode(&model.geometry, decoders().with_gec_limit(100), &[event]);
        assert_eq!(found.faults, [expected]);
    }
}

#[test]
fn fragments_of_a_whole_packet_that_are_corrupt_or_errors_mark_their_own_events() {
    let mut events = vec![sound_2019(); 8];
    for detector in 0..3 {
        events[1 + detector][detector].payload.truncate(3);
        events[4 + detector][detector].kind = DAQ_ERROR;
    }
    let found = decode_also_whole(&OF_2019.geometry, decoders(), &events);
    let sources = [(Detector::Ut, 5 << 11), (Detector::SciFi, 7 << 11), (Detector::Muon, 13 << 11)];
    let faults = |code| sources.map(|(detector, source_id)| fault(detector, code, source_id));
    assert_eq!(found.faults, [&[None][..], &faults(FAULT_SIZE), &faults(FAULT_ERROR_BANK), &[None]].concat());
    assert_eq!([counts(&found, 0), counts(&found, 7)], [[1; 3]; 2]);
}

#[test]
fn error_bank_marks_an_event_only_if_it_may_be_of_a_detector_that_is_decoded() {
    let with_error = |kind, source_id| vec![muon(0, &[(3, 1)]), bank(kind, 0, source_id, Vec::new())];
    let events = [
        with_error(DAQ_ERROR, 5 << 11),
        with_error(BankType::UT_ERROR, 0),
        with_error(BankType::FT_ERROR, 0),
        // An old source ID does not say whose it is.
        with_error(DAQ_ERROR, 3),
    ];
    let faults = |stages| decode(&OF_2019.geometry, stages, &events).faults;
    let (of_ut, of_muon) = (fault(Detector::Ut, FAULT_ERROR_BANK, 0), fault(Detector::Muon, FAULT_ERROR_BANK, 3));
    assert_eq!(faults(Stages::of([Stage::MuonHits])), [None, None, None, of_muon]);
    // The UT's error banks can hold hits, which the global event cut must count.
    assert_eq!(faults(Stages::of([Stage::MuonHits, Stage::GecCount])), [None, of_ut, None, of_muon]);
}

/// `count` clusters, scattered evenly over the UT.
fn ut_scattered(count: usize) -> Event {
    let boards: Vec<u16> = (0..240).filter(|&board| OF_2019.ut_cluster(board, ut_cluster(5, 0, 0)).is_some()).collect();
    let words =
        |first| (first..count).step_by(boards.len()).map(|i| (i * 7919 % (4 * 3072)) as u16).collect::<Vec<_>>();
    boards.iter().zip(0..).map(|(&board, first)| ut(board, &words(first))).collect()
}

/// A pair of words that gives 32 hits, on each of the first 16 links of so many banks.
fn scifi_pieces(banks: u16) -> Event {
    let words: Vec<u16> = (0..16).flat_map(|link| [0, 127].map(|cell| scifi_word(link, cell, 0, true))).collect();
    (0..banks).map(|source_id| scifi(source_id, &words)).collect()
}

#[test]
fn each_capacity_marks_an_event_that_exceeds_it() {
    let bad = vec![
        (FAULT_TOO_MUCH_DATA, 0, (0..1025).map(|source_id| ut(source_id, &[])).collect()),
        (FAULT_TOO_MUCH_DATA, 0, (0..9).map(|source_id| ut(source_id, &[5; 20_000])).collect()),
        // So little above the limit that only the kernel can tell.
        (FAULT_TOO_MUCH_DATA, 0, (0..8).map(|source_id| ut(source_id, &[5; 16_385])).collect()),
        (FAULT_TOO_MANY_HITS, 0, ut_scattered(65_536)),
        (FAULT_TOO_DENSE, 0, vec![ut(0, &[5; 513])]),
        // More than a bin's counter holds.
        (FAULT_TOO_DENSE, 0, (0..4).map(|source_id| ut(source_id, &[5; 20_000])).collect()),
    ];
    assert_marked(decode_fast, (&OF_2019, sound_2019()), Detector::Ut, bad);
    let bad = vec![
        (FAULT_TOO_MUCH_DATA, 0, (0..8).map(|source_id| scifi(source_id, &[8; 16_385])).collect()),
        // The limit is passed by all hits together, and by the pieces alone.
        (FAULT_TOO_MANY_HITS, 0, scifi_pieces(128)),
        (FAULT_TOO_MANY_HITS, 0, scifi_pieces(240)),
        (FAULT_TOO_DENSE, 0, vec![scifi(0, &[8; 513])]),
    ];
    assert_marked(decode_fast, (&OF_2019, sound_2019()), Detector::SciFi, bad);
}

#[test]
fn events_at_each_capacity_are_decoded_in_full_also_where_they_overflow_a_batch() {
    let every_channel =
        |(tiles, board): (&Vec<u32>, u16)| muon(board, &Vec::from_iter((0..tiles.len() as u16).zip([9].repeat(4096))));
    let muons: Event = OF_2019.muon_boards.iter().zip(0..).map(every_channel).collect();
    let full = [ut_scattered(65_535), scifi_pieces(127), muons].concat();
    let dense = vec![ut(0, &[5; 512]), scifi(0, &[8; 512])];
    let found = decode_fast(&OF_2019.geometry, decoders(), &[full.clone(), dense, full]);
    // M2 and M3 have 48 by 8 pads in each third of a quarter of a region, and M4 and M5 have 12 by 8.
    let most = [65_535, 127 * 16 * 32, 2 * 48 * (48 + 12) * 8];
    assert_eq!(
        ([0, 1, 2].map(|event| counts(&found, event)), found.faults),
        ([most, [512, 512, 0], most], vec![None; 3])
    );
}

#[test]
fn hits_far_beyond_the_number_of_words_are_all_found_by_any_block() {
    let found = decode(&OF_2019.geometry, decoders(), &[scifi_pieces(3)]);
    let mut channels: Vec<u32> = found.scifi_hits.event(0).unwrap().hits.iter().map(|hit| hit.id.0).collect();
    channels.sort_unstable();
    let cells = || (4..127).step_by(4).chain([127]);
    assert!(channels.into_iter().eq((0..48).flat_map(|sipm| cells().map(move |cell| 0xA004_0000 + 128 * sipm + cell))));
}
