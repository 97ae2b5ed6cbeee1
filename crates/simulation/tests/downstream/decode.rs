//! Reads the three detectors' banks back, straight from the description of their formats.

use hadrix_detector::Geometry;
use hadrix_event_model::{IdEncoding, LhcbId, MuonTile, UtChannel};
use hadrix_raw_layout::OwnedBank;
use hadrix_simulation::ChannelHit;

/// The source ID and the words of each bank of this type, after checking its version.
fn words(banks: &[OwnedBank], kind: u8, version: u8) -> impl Iterator<Item = (usize, Vec<u32>)> {
    banks.iter().filter(move |bank| bank.kind.0 == kind).map(move |bank| {
        assert_eq!(bank.version, version);
        (
            bank.source_id.into(),
            bank.payload.as_chunks().0.iter().map(|&word| u16::from_le_bytes(word).into()).collect(),
        )
    })
}

pub fn ut(geometry: &Geometry, banks: &[OwnedBank]) -> Vec<ChannelHit> {
    let mut hits = Vec::new();
    for (board, words) in words(banks, 66, 3) {
        let clusters = &words[2..][..words[0] as usize];
        assert!(clusters.is_sorted_by_key(|word| word & 0x3FFF));
        for word in clusters {
            let channel = word >> 2 & 0xFFF;
            let sector = geometry.ut().unwrap().boards()[board][channel as usize / 512].unwrap();
            let id = LhcbId::ut(IdEncoding::Y2019, UtChannel::new(sector, channel % 512).unwrap());
            hits.push(ChannelHit { id, fraction: (word & 3) as f32 / 4.0 });
        }
    }
    hits.sort_by_key(|hit| hit.id);
    hits
}

pub fn scifi(geometry: &Geometry, banks: &[OwnedBank]) -> Vec<ChannelHit> {
    let mut hits = Vec::new();
    for (source, mut words) in words(banks, 64, 5) {
        let first = geometry.scifi().unwrap().banks()[source].links[0].unwrap().to_bits();
        words.drain(..2);
        words.pop_if(|last| *last == 0);
        assert!(words.is_sorted());
        let mut words = words.into_iter().peekable();
        while let Some(word) = words.next() {
            let (channel, f) = (first + (word >> 2), word >> 1 & 1);
            let mut hit =
                |channel, f| hits.push(ChannelHit { id: LhcbId(0xA000_0000 | channel), fraction: f as f32 / 2.0 });
            let Some(next) = words.next_if(|next| word & next & 1 == 1 && next >> 9 == word >> 9) else {
                hit(channel, f);
                continue;
            };
            let (d, f2) = ((next >> 2) - (word >> 2), next >> 1 & 1);
            if d <= 4 {
                let w = 2 * d - 1 + f2;
                hit(channel + (w - 1) / 2 - 1, (w - 1) % 2);
            } else {
                (4..d).step_by(4).for_each(|j| hit(channel + j, f));
                hit(channel + d, f2);
            }
        }
    }
    hits.sort_by_key(|hit| hit.id);
    hits
}

pub fn muon(geometry: &Geometry, banks: &[OwnedBank]) -> Vec<LhcbId> {
    let (muon, mut digits) = (geometry.muon().unwrap(), Vec::new());
    for (board, words) in words(banks, 13, 2) {
        let mut rest = &words[2 * ((words[0] as usize + 3) / 2)..];
        for _ in 0..4 {
            let block;
            (block, rest) = rest[1..].split_at(rest[0] as usize);
            digits.extend(block.iter().map(|word| muon.boards()[board][*word as usize & 0xFFF].unwrap()));
        }
        assert!(rest.len() <= 1 && words.len() >= 6);
    }
    let place = |tile: MuonTile| (tile.station(), tile.region(), tile.quarter());
    let crossing = |a: MuonTile, b: MuonTile| {
        let [x @ [gx1, gy1], [gx2, gy2]] = muon.grids(a.station(), a.region()).strips?;
        let ([ax, ay], [bx, by]) = (a.cell(), b.cell());
        let crosses = a.grid() == x && b.grid() != x && ax * gx2 / gx1 == bx && by * gy1 / gy2 == ay;
        MuonTile::new(a.station(), a.region(), a.quarter(), [gx1, gy2], [ax, by]).filter(|_| crosses)
    };
    digits.sort_by_key(|&digit| place(digit));
    let mut tiles = Vec::new();
    for quarter in digits.chunk_by(|&a, &b| place(a) == place(b)) {
        for &a in quarter {
            tiles.extend(quarter.iter().filter_map(|&b| crossing(a, b)));
            tiles.extend(quarter.iter().all(|&b| crossing(a, b).or(crossing(b, a)).is_none()).then_some(a));
        }
    }
    let mut ids: Vec<_> = tiles.into_iter().map(|tile| LhcbId::muon(IdEncoding::Y2019, tile)).collect();
    ids.sort();
    ids
}
