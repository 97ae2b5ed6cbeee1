//! Muon banks of version 2: four blocks of addresses with their times. The part for the old hardware trigger is empty.

use hadrix_detector::MuonGeometry;
use hadrix_event_model::{IdEncoding, LhcbId, MuonTile};
use hadrix_raw_layout::{BankType, OwnedBank};

use super::payload;
use crate::toy::random::Random;

pub const VERSION: u8 = 2;
const BLOCKS: usize = 4;
/// Times are spread evenly over this range of the 16 that a word can hold.
const TIMES: [u32; 2] = [4, 12];

/// The banks for these fired pads, and the IDs of the hits that a decoder must find, in ascending order.
pub fn read_out(
    geometry: &MuonGeometry,
    encoding: IdEncoding,
    pads: &[MuonTile],
    random: &mut Random,
) -> (Vec<OwnedBank>, Vec<LhcbId>) {
    let channels = pads.iter().flat_map(|&pad| geometry.channels_of(pad));
    let mut digits: Vec<_> = channels.filter_map(|channel| Some((channel, geometry.address_of(channel)?))).collect();
    digits.sort_unstable_by_key(|&(_, address)| address);
    digits.dedup();

    let bank = |(board, channels): (u16, &Vec<_>)| {
        let mut blocks = [const { Vec::new() }; BLOCKS];
        for (_, place) in digits.iter().filter(|(_, place)| place.board == u32::from(board)) {
            let time = TIMES[0] + random.below(TIMES[1] - TIMES[0]);
            blocks[place.address as usize * BLOCKS / channels.len()].push((time << 12 | place.address) as u16);
        }
        let words = blocks.into_iter().flat_map(|block| [block.len() as u16].into_iter().chain(block));
        let payload = payload([0, 0].into_iter().chain(words));
        OwnedBank { kind: BankType::MUON, version: VERSION, source_id: board, payload }
    };
    let banks = (0..).zip(geometry.boards()).map(bank).collect();

    let mut tiles: Vec<_> = digits.into_iter().map(|(channel, _)| channel).collect();
    let quarter = |tile: &MuonTile| (tile.station(), tile.region(), tile.quarter());
    tiles.sort_unstable_by_key(quarter);
    let hits = tiles.chunk_by(|a, b| quarter(a) == quarter(b)).flat_map(|channels| hits(geometry, channels));
    let mut ids: Vec<_> = hits.map(|tile| LhcbId::muon(encoding, tile)).collect();
    ids.sort_unstable();
    (banks, ids)
}

/// Of one quarter's channels: every pad where two cross, whether it fired or not, and each one that crosses none.
fn hits(geometry: &MuonGeometry, channels: &[MuonTile]) -> Vec<MuonTile> {
    let (station, region, quarter) = (channels[0].station(), channels[0].region(), channels[0].quarter());
    let grids = geometry.grids(station, region);
    let (mut hits, mut is_crossed) = (Vec::new(), vec![false; channels.len()]);
    if let Some([x_grid, y_grid]) = grids.strips {
        let strips = |grid| channels.iter().enumerate().filter(move |(_, channel)| channel.grid() == grid);
        for ((i, &x), (j, &y)) in strips(x_grid).flat_map(|x| strips(y_grid).map(move |y| (x, y))) {
            let pad = MuonTile::new(station, region, quarter, grids.pads, [x.cell()[0], y.cell()[1]]);
            if let Some(pad) = pad.filter(|pad| pad.in_grid(x_grid) == Some(x) && pad.in_grid(y_grid) == Some(y)) {
                hits.push(pad);
                (is_crossed[i], is_crossed[j]) = (true, true);
            }
        }
    }
    hits.extend(channels.iter().zip(is_crossed).filter(|(_, is_crossed)| !is_crossed).map(|(channel, _)| channel));
    hits
}
