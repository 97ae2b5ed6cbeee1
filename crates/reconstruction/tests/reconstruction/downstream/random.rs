//! Random banks of every version, against the plain decoders.

use std::collections::BTreeMap;

use hadrix_event_model::{Hit, HitsOfEvent, MuonHit, SciFiHit, UtHit};
use hadrix_raw_layout::{BankType, OwnedBank};
use hadrix_test_support::payloads;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;

use super::model::{EARLY_RUN_3, Model, OF_2019, RUN_3};
use super::{bank, counts, decode, decode_also_whole, decoders};
use crate::common::{Event, cases};

/// Boards of the first and the last layer and between, among them one with lanes that read nothing.
const UT_BOARDS: [u16; 5] = [0, 27, 85, 144, 239];
const SCIFI_BANKS: [u16; 5] = [0, 1, 26, 131, 239];
/// Every SciFi bank has so many links.
const LINKS: u16 = 16;

/// Checks that the hits are the expected ones in any order. `split` gives what must be equal, and what must be within
/// the tolerances.
#[track_caller]
fn assert_same<H: Hit + std::fmt::Debug, const N: usize>(
    found: Option<HitsOfEvent<'_, H>>,
    expected: &[H],
    tolerances: [f32; N],
    split: fn(&H) -> (i32, [f32; N]),
) {
    let [found, expected] = [found.unwrap().hits, expected].map(|hits| {
        let mut hits = hits.to_vec();
        hits.sort_by(|a, b| (a.id(), split(a)).partial_cmp(&(b.id(), split(b))).unwrap());
        hits
    });
    for (hit, wanted) in found.iter().zip(&expected) {
        let ((exact, lengths), (wanted_exact, wanted_lengths)) = (split(hit), split(wanted));
        let is_near = (0..N).all(|i| (lengths[i] - wanted_lengths[i]).abs() <= tolerances[i]);
        assert!((hit.id(), exact) == (wanted.id(), wanted_exact) && is_near, "{hit:?}, not {wanted:?}");
    }
    assert_eq!(found.len(), expected.len());
}

/// Some events, each with the hits that it should give.
type Trials<H> = Vec<(Event, Vec<H>)>;

fn joined<H>(banks: impl Iterator<Item = (OwnedBank, Vec<H>)>) -> (Event, Vec<H>) {
    let (event, hits): (Event, Vec<Vec<H>>) = banks.unzip();
    (event, hits.into_iter().flatten().collect())
}

fn assert_ut(model: &Model, trials: Trials<UtHit>) {
    let (events, expected): (Vec<_>, Vec<_>) = trials.into_iter().unzip();
    let found = decode_also_whole(&model.geometry, decoders(), &events);
    for (index, expected) in expected.iter().enumerate() {
        assert_same(found.ut_hits.event(index), expected, [3e-4, 3e-4, 3e-4, 3e-4, 1e-7, 1e-7], |hit| {
            (0, [hit.x, hit.z, hit.y_min, hit.y_max, hit.dxdy, hit.error])
        });
    }
}

fn assert_scifi(model: &Model, version: u8, events: &[[Vec<u16>; 5]]) {
    let trial = |banks: &[Vec<u16>; 5]| {
        joined(SCIFI_BANKS.into_iter().zip(banks).map(|(number, words)| {
            let payload = payloads::scifi(words);
            let padded = [&words[..], &[0][..words.len() % 2]].concat();
            let hits = model.scifi_clusters(version, number, &padded).into_iter().map(|it| model.scifi_hit(it));
            (bank(BankType::FT_CLUSTER, version, model.scifi_source_id(number), payload), hits.collect())
        }))
    };
    let (events, expected): (Vec<_>, Vec<Vec<SciFiHit>>) = events.iter().map(trial).unzip();
    let found = decode_also_whole(&model.geometry, decoders(), &events);
    for (index, expected) in expected.iter().enumerate() {
        // The inner end follows a channel's shift, of which the plain decoder knows only in x.
        assert_same(found.scifi_hits.event(index), expected, [6e-4, 2e-3, 0.02], |hit| {
            (i32::from(2 * hit.size + hit.fraction), [hit.x, hit.z, hit.y_inner])
        });
    }
}

fn assert_muon(model: &Model, trials: Trials<(u32, u16)>) {
    let (events, digits): (Vec<_>, Vec<_>) = trials.into_iter().unzip();
    let found = decode_also_whole(&model.geometry, decoders(), &events);
    let expected: Vec<Vec<MuonHit>> = digits.iter().map(|digits| model.muon_hits(digits)).collect();
    assert!([false, true].iter().all(|&uncrossed| expected.concat().iter().any(|hit| hit.uncrossed == uncrossed)));
    for (index, expected) in expected.iter().enumerate() {
        assert_same(found.muon_hits.event(index), expected, [0.0; 5], |hit| {
            let details = [hit.region, hit.uncrossed.into(), hit.time, hit.time_difference as u8];
            (i32::from_le_bytes(details), [hit.x, hit.y, hit.z, hit.dx, hit.dy])
        });
    }
}

/// Strips that crowd at both ends of a sector, so that runs are common, with charges that are often 0.
fn strips() -> impl Strategy<Value = Vec<(u16, u16)>> {
    let strip = prop_oneof![0..12_u16, 500..512_u16, 0..512_u16];
    btree_map(strip, select(vec![0, 0, 1, 16, 31]), 0..30).prop_map(|strips| strips.into_iter().collect())
}

/// Half the words are large, so that there are pairs of every width and long stretches of them.
fn scifi_word(links: impl Strategy<Value = u16>) -> impl Strategy<Value = u16> {
    let fields = (links, prop_oneof![0..128_u16, 58..70_u16, 122..128_u16], 0..2_u16, any::<bool>());
    fields.prop_map(|(link, cell, fraction, is_large)| payloads::scifi_word(link, cell, fraction, is_large))
}

/// In order, with no cell twice. A pair in cells 0 and 1 would be corrupt in version 5.
fn tidy_scifi_words() -> impl Strategy<Value = Vec<u16>> {
    vec(scifi_word(0..LINKS), 0..120).prop_map(|mut words| {
        words.sort_unstable();
        words.dedup_by_key(|word| *word >> 2);
        words.retain(|word| word >> 2 & 127 != 1);
        words
    })
}

/// Stretches of one link, in which the cells may repeat or fall, and so may the links.
fn untidy_scifi_words(links: u16) -> impl Strategy<Value = Vec<u16>> {
    vec((0..links).prop_flat_map(|link| vec(scifi_word(Just(link)), 0..8)), 0..25).prop_map(|words| words.concat())
}

fn five<S: Strategy>(bank: S) -> impl Strategy<Value = [S::Value; 5]> {
    prop::array::uniform5(bank)
}

/// Each board's addresses with their times. Some lie beyond the board's list.
fn digits(boards: usize, addresses: u16, most: usize) -> impl Strategy<Value = Vec<BTreeMap<u16, u16>>> {
    vec(btree_map(prop_oneof![0..addresses, 0..100_u16], 0..16_u16, 0..most), boards)
}

proptest! {
    #![proptest_config(cases(2))]

    #[test]
    fn ut_clusters_are_where_the_plain_decoder_puts_them(events in vec(five(vec(any::<u16>(), 0..150)), 4)) {
        for model in [&*OF_2019, &*RUN_3] {
            let trial = |boards: &[Vec<u16>; 5]| joined(UT_BOARDS.into_iter().zip(boards).map(|(board, words)| {
                let (words, hits): (Vec<u16>, _) =
                    words.iter().filter_map(|&word| Some((word, model.ut_cluster(board, word)?))).unzip();
                (bank(BankType::UT, 3, 5 << 11 | board, payloads::ut_clusters(&words)), hits)
            }));
            assert_ut(model, events.iter().map(trial).collect());
        }
    }

    #[test]
    fn ut_strips_are_joined_as_by_the_plain_decoder(events in vec(five(prop::array::uniform6(strips())), 4)) {
        for model in [&*OF_2019, &*RUN_3] {
            let trial = |boards: &[[Vec<_>; 6]; 5]| joined(UT_BOARDS.into_iter().zip(boards.clone()).map(|(board, mut lanes)| {
                let mut hits = Vec::new();
                for (strips, lane) in lanes.iter_mut().zip(0..) {
                    strips.retain(|_| model.ut_cluster(board, lane << 11).is_some());
                    hits.extend(model.ut_runs(board, lane, strips));
                }
                let source_id = 5 << 11 | (board % 2) << 10 | (board / 2 + 1);
                (bank(BankType::UT, 4, source_id, payloads::ut_strips(&lanes)), hits)
            }));
            assert_ut(model, events.iter().map(trial).collect());
        }
    }

    #[test]
    fn tidy_scifi_words_give_the_plain_decoders_hits_in_every_version(events in vec(five(tidy_scifi_words()), 4)) {
        let formats = [(&OF_2019, 4), (&OF_2019, 5), (&EARLY_RUN_3, 5), (&EARLY_RUN_3, 6), (&RUN_3, 7), (&RUN_3, 8)];
        formats.into_iter().for_each(|(model, version)| assert_scifi(model, version, &events));
    }

    #[test]
    fn untidy_scifi_words_give_the_plain_decoders_hits(
        connected in vec(five(untidy_scifi_words(LINKS)), 4), any in vec(five(untidy_scifi_words(30)), 4),
    ) {
        [4, 6].into_iter().for_each(|version| assert_scifi(&OF_2019, version, &connected));
        [7, 8].into_iter().for_each(|version| assert_scifi(&RUN_3, version, &any));
    }

    #[test]
    fn muon_lists_give_the_plain_decoders_crossings(events in vec((digits(10, 4096, 120), 0..4_u16), 3)) {
        for model in [&*OF_2019, &*EARLY_RUN_3] {
            let trial = |(boards, pads): &(Vec<BTreeMap<u16, u16>>, u16)| joined(boards.iter().zip(0..).map(|(fired, board)| {
                let lists = [0, 1, 2, 3].map(|list| fired.clone().into_iter().filter(|it| it.1 % 4 == list).collect::<Vec<_>>());
                let payload = payloads::muon_lists(*pads, lists.each_ref().map(Vec::as_slice));
                let tile = |address: &u16| model.muon_boards[usize::from(board)].get(usize::from(*address)).copied();
                let digits = fired.iter().filter_map(|(address, &time)| Some((tile(address)?, time)));
                (bank(BankType::MUON, 2, 13 << 11 | board, payload), digits.collect())
            }));
            assert_muon(model, events.iter().map(trial).collect());
        }
    }

    #[test]
    fn muon_links_give_the_plain_decoders_crossings(events in vec(digits(44, 24 * 48, 70), 3)) {
        let trial = |boards: &Vec<BTreeMap<u16, u16>>| joined(boards.iter().zip(0..).map(|(fired, board)| {
            let (fired, mut blocks, mut digits) = (Vec::from_iter(fired.clone()), Vec::new(), Vec::new());
            for link in fired.chunk_by(|a, b| a.0 / 48 == b.0 / 48) {
                let channels: Vec<u16> = link.iter().map(|(address, _)| address % 48).collect();
                let times: Vec<u8> = link.iter().take(12).map(|&(_, time)| time as u8).collect();
                blocks.push((link[0].0 / 48, payloads::muon_link(&channels, &times)));
                let tiles = link.iter().filter_map(|it| RUN_3.muon_boards[usize::from(board)].get(usize::from(it.0)));
                digits.extend(tiles.copied().filter(|&tile| tile != 0).zip(times.into_iter().map(u16::from).chain([0; 48])));
            }
            (bank(BankType::MUON, 3, 13 << 11 | board, payloads::muon_links(&blocks)), digits)
        }));
        assert_muon(&RUN_3, events.iter().map(trial).collect());
    }

    #[test]
    fn random_payloads_mark_their_event_or_give_hits_that_exist(
        noise in vec(vec((0..12_u16, vec(prop_oneof![any::<u8>(), 0..4_u8, Just(0)], 0..60)), 1..3), 12),
    ) {
        let (ut, scifi, muon) = (BankType::UT, BankType::FT_CLUSTER, BankType::MUON);
        let of_2019 = [(ut, 3), (scifi, 4), (scifi, 5), (scifi, 6), (muon, 2)];
        for (model, formats) in [(&OF_2019, &of_2019[..]), (&RUN_3, &[(ut, 4), (scifi, 7), (scifi, 8), (muon, 3)])] {
            let event = |(kind, version), banks: &Vec<(u16, Vec<u8>)>| -> Event {
                let source_id = |board| if kind == scifi { model.scifi_source_id(board) } else { board };
                banks.iter().map(|(board, payload)| bank(kind, version, source_id(*board), payload.clone())).collect()
            };
            let events: Vec<Event> = formats.iter().flat_map(|&format| noise.iter().map(move |it| event(format, it))).collect();
            // This checks each hit's ID and order.
            let found = decode(&model.geometry, decoders(), &events);
            prop_assert!(found.faults.iter().any(Option::is_some) && found.faults.iter().any(Option::is_none));
            for (index, fault) in found.faults.iter().enumerate() {
                prop_assert!(fault.is_none_or(|fault| fault.is_corrupt() && counts(&found, index) == [0; 3]));
            }
        }
    }
}
