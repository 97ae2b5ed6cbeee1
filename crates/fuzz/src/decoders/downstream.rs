//! Makes UT, SciFi and muon banks that get past the decoders' checks, and checks the hits that come out.

use std::collections::BTreeMap;

use crate::payloads;
use hadrix_detector::Geometry;
use hadrix_raw_layout::{Bank, BankType, OwnedBank};
use hadrix_reconstruction::Reconstructed;

use super::Setup;

/// Between them, every version of the UT's, the SciFi's and the muon stations' banks, with a geometry that suits them.
pub const FORMATS: [(Setup, [u8; 3]); 6] = [
    (Setup::Hits2019, [3, 4, 2]),
    (Setup::Hits2019, [3, 5, 2]),
    (Setup::Hits2019, [4, 6, 2]),
    (Setup::HitsRun3, [4, 7, 3]),
    (Setup::HitsRun3, [3, 8, 3]),
    (Setup::HitsRun3, [4, 8, 3]),
];
const KINDS: [BankType; 3] = [BankType::UT, BankType::FT_CLUSTER, BankType::MUON];
/// So few that any bank can hold them.
const MOST_WORDS: usize = 16_000;

/// Takes a bank's type for a detector, its source for one of that detector's boards, and its half words for hits
/// there. Each event gets a bank from every board that any of them has.
pub fn mend(events: &[&[Bank<'_>]], (setup, versions): (Setup, [u8; 3])) -> Vec<Vec<OwnedBank>> {
    let geometry = setup.geometry();
    let counts = [
        geometry.ut().unwrap().boards().len(),
        geometry.scifi().unwrap().banks().len(),
        geometry.muon().unwrap().boards().len(),
    ];
    let board = |bank: &Bank<'_>| {
        let detector = usize::from(bank.kind.0 % 3);
        (detector, usize::from(bank.source_id) % counts[detector])
    };
    let encode = |((detector, board), mut words): ((usize, usize), Vec<u16>)| {
        words.truncate(MOST_WORDS);
        let (source_id, payload) = [ut, scifi, muon][detector](geometry, versions[detector], board, words);
        OwnedBank { kind: KINDS[detector], version: versions[detector], source_id, payload }
    };
    let by_board = super::words_by_source(events, board, u16::from_le_bytes);
    by_board.into_iter().map(|boards| boards.into_iter().map(encode).collect()).collect()
}

fn ut(geometry: &Geometry, version: u8, board: usize, mut words: Vec<u16>) -> (u16, Vec<u8>) {
    let (lanes, board) = (geometry.ut().unwrap().boards()[board], board as u16);
    let is_read = |lane: u16| lanes.get(usize::from(lane)).is_some_and(Option::is_some);
    if version == 3 {
        words.retain(|word| is_read(word >> 11 & 7));
        return (5 << 11 | board, payloads::ut_clusters(&words));
    }
    let strips = [0, 1, 2, 3, 4, 5].map(|lane| {
        let own = words.iter().filter(|&word| word >> 13 == lane && is_read(lane));
        own.take(254).map(|word| (word & 511, word >> 9 & 15)).collect()
    });
    (5 << 11 | (board % 2) << 10 | (board / 2 + 1), payloads::ut_strips(&strips))
}

fn scifi(geometry: &Geometry, version: u8, board: usize, mut words: Vec<u16>) -> (u16, Vec<u8>) {
    let bank = geometry.scifi().unwrap().banks()[board];
    if version >= 7 {
        return (bank.source_id, payloads::scifi(&words));
    }
    let links = bank.links.iter().flatten().count() as u16;
    words.iter_mut().for_each(|word| *word %= links << 9);
    if version == 5 {
        words.sort_unstable();
        words.dedup_by_key(|word| *word >> 2);
    }
    (7 << 11 | bank.source_id, payloads::scifi(&words))
}

fn muon(_: &Geometry, version: u8, board: usize, words: Vec<u16>) -> (u16, Vec<u8>) {
    let digits: BTreeMap<u16, u16> = words.iter().map(|word| (word & 0xFFF, word >> 12)).collect();
    let digits: Vec<(u16, u16)> = digits.into_iter().collect();
    let payload = if version == 2 {
        let list = |index: usize| &digits[digits.len() * index / 4..digits.len() * (index + 1) / 4];
        payloads::muon_lists(words.len() as u16 % 5, [0, 1, 2, 3].map(list))
    } else {
        let block = |digits: &[(u16, u16)]| {
            let channels: Vec<u16> = digits.iter().map(|(address, _)| address % 48).collect();
            let times: Vec<u8> = digits.iter().take(12).map(|&(_, time)| time as u8).collect();
            (digits[0].0 / 48, payloads::muon_link(&channels, &times))
        };
        let links = digits.chunk_by(|a, b| a.0 / 48 == b.0 / 48).map(block);
        payloads::muon_links(&links.filter(|(link, _)| *link < 24).collect::<Vec<_>>())
    };
    (13 << 11 | board as u16, payload)
}

/// What [`mend`] turns into a few hits of every kind, on two boards of each detector.
pub fn unmended_event() -> Vec<OwnedBank> {
    let large = |link, cell, fraction| payloads::scifi_word(link, cell, fraction, true);
    let pairs = [(1, 10, 13, 1), (2, 20, 60, 1), (3, 5, 8, 0), (4, 90, 127, 0)];
    let pairs =
        pairs.into_iter().flat_map(|(link, first, last, opens)| [large(link, first, opens), large(link, last, 0)]);
    let words: [Vec<u16>; 3] = [
        vec![0x0210, 0x0211, 0x0412, 0x2D0C, 0x43FF, 0xA200],
        [0x0082].into_iter().chain(pairs).chain([large(5, 3, 1)]).collect(),
        (0..40).map(|i| (i % 16) << 12 | (7 * i)).collect(),
    ];
    let bank = |(kind, source_id): (u8, u16)| {
        let payload = payloads::half_words(words[usize::from(kind)].iter().copied());
        OwnedBank { kind: BankType(kind), version: 0, source_id, payload }
    };
    (0..3).flat_map(|kind| [(kind, 0), (kind, 3)]).map(bank).collect()
}

/// Checks that the hits are in order, and each where the geometry puts its ID. Says whether each detector has some.
pub fn check_hits(geometry: &Geometry, found: &Reconstructed, event: usize) -> bool {
    let encoding = geometry.encoding();
    let (ut, scifi) = (found.ut_hits.event(event).unwrap(), found.scifi_hits.event(event).unwrap());
    let muon = found.muon_hits.event(event).unwrap();
    let (tables, ut, scifi, muon) = ([ut.starts, scifi.starts, muon.starts], ut.hits, scifi.hits, muon.hits);
    for (table, count) in tables.into_iter().zip([ut.len(), scifi.len(), muon.len()]) {
        assert!(table.is_sorted() && table.last() == Some(&(count as u32)));
    }
    assert!(ut.is_sorted_by_key(|hit| {
        let channel = hit.id.ut_channel(encoding).unwrap();
        let strip = geometry.ut().unwrap().sectors()[channel.sector() as usize].strip(channel.strip().into());
        assert!((strip.x - f64::from(hit.x)).abs() < 0.15, "{hit:?}");
        (channel.layer(), hit.x)
    }));
    assert!(scifi.is_sorted_by_key(|hit| {
        let channel = hit.id.scifi_channel(encoding).unwrap();
        let fibre = geometry.scifi().unwrap().fibre(channel, 0.5 * f64::from(hit.fraction));
        assert!((fibre.x - f64::from(hit.x)).abs() < 0.001 && hit.size <= 8, "{hit:?}");
        (channel.layer(), channel.quarter() / 2, hit.x)
    }));
    assert!(muon.is_sorted_by_key(|hit| {
        let tile = hit.id.muon_tile(encoding).unwrap();
        assert_eq!(geometry.muon().unwrap().place(tile).unwrap().centre, [hit.x, hit.y, hit.z]);
        tile.station()
    }));
    // The muon stations are decoded last, and so know of every fault.
    assert!(found.faults[event].is_none() || muon.is_empty());
    let is_empty = [ut.is_empty(), scifi.is_empty(), muon.is_empty()];
    assert!(found.passes_gec[event] || is_empty == [true; 3]);
    is_empty == [false; 3]
}
