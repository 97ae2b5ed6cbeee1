//! The muon stations' channels in the groups that the decoder takes them in.

use hadrix_detector::{MuonGeometry, MuonPlace};
use hadrix_event_model::device::muon::*;
use hadrix_event_model::{IdEncoding, LhcbId, MuonTile};

use crate::Error;

/// The bits in a group's word.
const GROUP_CHANNELS: usize = MuonGeometry::MAX_CROSSING_STRIPS as usize;

/// The tables that [`MuonConstants`] describes.
#[derive(Default)]
pub(super) struct Groups {
    pub groups: Vec<MuonGroup>,
    pub station_groups: [u32; MUON_STATION_TABLE as usize],
    pub tiles: Vec<MuonTileConstants>,
    pub channels: Vec<u16>,
    pub board_starts: Vec<u32>,
}

impl Groups {
    pub fn of(muon: &MuonGeometry, encoding: IdEncoding) -> Result<Self, Error> {
        let mut all = Self { board_starts: vec![0], ..Self::default() };
        for board in muon.boards() {
            all.channels.resize(all.channels.len() + board.len(), MUON_NO_CHANNEL as u16);
            all.board_starts.push(all.channels.len() as u32);
        }
        for station in 0..MUON_STATIONS {
            for (region, quarter) in (0..MUON_REGIONS).flat_map(|region| (0..4).map(move |quarter| (region, quarter))) {
                for strips in groups_in(muon, station, region, quarter) {
                    all.push(muon, encoding, &strips);
                }
            }
            all.station_groups[station as usize + 1] = all.groups.len() as u32;
        }
        match all.groups.len() {
            groups if groups > MUON_MAX_GROUPS as usize => Err(Error::TooManyMuonGroups { groups }),
            _ => Ok(all),
        }
    }

    fn push(&mut self, muon: &MuonGeometry, encoding: IdEncoding, [x_strips, y_strips]: &[Vec<MuonTile>; 2]) {
        let channels = || x_strips.iter().chain(y_strips).copied();
        for (place, at) in channels().enumerate().filter_map(|(place, tile)| Some((place, muon.address_of(tile)?))) {
            let entry = GROUP_CHANNELS * self.groups.len() + place;
            self.channels[(self.board_starts[at.board as usize] + at.address) as usize] = entry as u16;
        }
        self.groups.push(MuonGroup {
            first_tile: self.tiles.len() as u32,
            x_strips: x_strips.len() as u8,
            y_strips: y_strips.len() as u8,
            region: x_strips[0].region() as u16,
        });
        let crossing = |x: &MuonTile, y: &MuonTile| {
            MuonTile::new(x.station(), x.region(), x.quarter(), [x.grid()[0], y.grid()[1]], [x.cell()[0], y.cell()[1]])
        };
        let pads = x_strips.iter().flat_map(|x| y_strips.iter().map(move |y| crossing(x, y)));
        self.tiles.extend(channels().map(Some).chain(pads).map(|tile| {
            let placed = tile.and_then(|tile| Some((tile, muon.place(tile)?)));
            let (tile, MuonPlace { centre: [x, y, z], half_size: [dx, dy], .. }) =
                placed.expect("a geometry has a place for each channel and crossing");
            MuonTileConstants { x, y, z, dx, dy, id: LhcbId::muon(encoding, tile) }
        }));
    }
}

/// The X and the Y strips of each group in a quarter of a region. Pads that are read out alone count as X strips.
fn groups_in(muon: &MuonGeometry, station: u32, region: u32, quarter: u32) -> Vec<[Vec<MuonTile>; 2]> {
    let (grids, all) = (muon.grids(station, region), |grid| MuonTile::all(station, region, quarter, grid));
    let Some(strips) = grids.strips else {
        let pads: Vec<MuonTile> = all(grids.pads).collect();
        return pads.chunks(GROUP_CHANNELS).map(|pads| [pads.to_vec(), Vec::new()]).collect();
    };
    // A group is as wide as a Y strip and as high as an X strip.
    let coarse = [strips[1][0], strips[0][1]];
    let mut groups: Vec<[Vec<MuonTile>; 2]> = all(coarse).map(|_| Default::default()).collect();
    for (axis, grid) in strips.into_iter().enumerate() {
        for (strip, area) in all(grid).filter_map(|strip| Some((strip, strip.in_grid(coarse)?))) {
            groups[area.index() as usize][axis].push(strip);
        }
    }
    groups
}
