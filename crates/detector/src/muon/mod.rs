//! The muon stations: their pads and strips, and the boards that read them.

mod cabling;
mod nominal;
mod tables;
mod windows;

use std::collections::HashMap;

use hadrix_event_model::MuonTile;

pub use windows::MuonWindows;

use crate::bytes::FileBytes;
use crate::error::FileError;
use cabling::Cabling;
use tables::Table;

const STATIONS: usize = MuonTile::STATIONS as usize;
/// Regions in all stations. Region r of station s has the number 4 s + r.
const REGIONS: usize = STATIONS * MuonTile::REGIONS as usize;

/// Where the muon stations' pads and strips are, in mm, and how they are cabled.
///
/// Most pads are not read out alone. A particle then fires an X strip and a Y strip, and the pad is where they cross.
/// Methods that take a station or a region panic if it is above 3.
#[derive(Clone, Debug, PartialEq)]
pub struct MuonGeometry {
    /// Pads, X strips and Y strips.
    tables: [Table; 3],
    cabling: Cabling,
    addresses: HashMap<MuonTile, MuonAddress>,
    files: [FileBytes; 2],
}

/// Where a pad or a strip is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MuonPlace {
    /// The x, y and z of its middle.
    pub centre: [f32; 3],
    /// Half its width and half its height.
    pub half_size: [f32; 2],
}

/// How a region is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MuonGrids {
    /// The grid of its pads.
    pub pads: [u32; 2],
    /// Unless the pads are read out alone, the grids of the X strips, which are one pad wide, and of the Y strips,
    /// which are one pad high. Each covers a whole number of pads.
    pub strips: Option<[[u32; 2]; 2]>,
}

/// A channel's place in [`MuonGeometry::boards`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MuonAddress {
    /// The board.
    pub board: u32,
    /// The place on the board.
    pub address: u32,
}

impl MuonGeometry {
    /// The names of its files, in the order of [`from_bytes`](Self::from_bytes).
    pub const FILES: [&str; 2] = ["muon_geometry.bin", "muon_tables.bin"];
    /// The links of a board, in bank version 3.
    pub const LINKS: usize = 24;
    /// The channels of a link, in bank version 3.
    pub const LINK_CHANNELS: usize = 48;
    /// The most X and Y strips together that cross each other.
    #[doc(hidden)]
    pub const MAX_CROSSING_STRIPS: u32 = 32;

    /// Parses and checks the content of a `muon_geometry.bin` and a `muon_tables.bin`.
    ///
    /// Each may have the layout of 2019, or version 2 or 3 of Run 3. IDs follow the geometry's encoding, whichever the
    /// files use.
    pub fn from_bytes(geometry: &[u8], tables: &[u8]) -> Result<Self, FileError> {
        let files = [geometry, tables].map(|bytes| FileBytes(bytes.to_vec()));
        let in_file = |which: usize| move |cause| FileError { file: Self::FILES[which], cause };
        let (cabling, offsets) = Cabling::read(geometry).map_err(in_file(0))?;
        let tables = tables::read(tables, cabling.version).map_err(in_file(1))?;
        let mut muon = Self { tables, cabling, addresses: HashMap::new(), files };
        muon.addresses = muon.index_cabling(&offsets).map_err(in_file(0))?;
        Ok(muon)
    }

    /// The mean z of each station's pads. Its chambers stand up to 170 mm before and behind.
    pub fn station_z(&self) -> [f32; STATIONS] {
        std::array::from_fn(|station| {
            let z: Vec<f64> = self.pads(station as u32).map(|(_, place)| place.centre[2].into()).collect();
            (z.iter().sum::<f64>() / z.len() as f64) as f32
        })
    }

    /// How a region of a station is divided.
    pub fn grids(&self, station: u32, region: u32) -> MuonGrids {
        assert!(region < MuonTile::REGIONS, "there is no region {region}");
        let number = (MuonTile::REGIONS * station + region) as usize;
        let [pads, x, y] = self.tables.each_ref().map(|table| table.grids[number]);
        MuonGrids { pads, strips: (!is_read_as_pads(self.cabling.version, number)).then_some([x, y]) }
    }

    /// Where a tile is, or `None` unless it has one of its region's [grids](Self::grids).
    pub fn place(&self, tile: MuonTile) -> Option<MuonPlace> {
        self.tables.iter().find_map(|table| table.place(tile))
    }

    /// Every pad of a station.
    pub fn pads(&self, station: u32) -> impl Iterator<Item = (MuonTile, MuonPlace)> {
        let quarters = (0..MuonTile::REGIONS).flat_map(|region| (0..4).map(move |quarter| (region, quarter)));
        quarters
            .flat_map(move |(region, quarter)| {
                MuonTile::all(station, region, quarter, self.grids(station, region).pads)
            })
            .filter_map(|pad| Some((pad, self.place(pad)?)))
    }

    /// The pads of a station that a straight line passes through, given a point and the slopes dx/dz and dy/dz.
    /// There can be two where chambers overlap.
    pub fn pads_crossed(&self, station: u32, [x, y, z]: [f64; 3], [tx, ty]: [f64; 2]) -> Vec<MuonTile> {
        // The distance from a pad's middle, in half sizes.
        let distance = |pad: MuonTile| {
            let MuonPlace { centre, half_size } = self.tables[0].place(pad)?;
            let dz = f64::from(centre[2]) - z;
            let at = [x + tx * dz, y + ty * dz];
            Some([0, 1].map(|axis| (at[axis] - f64::from(centre[axis])).abs() / f64::from(half_size[axis])))
        };
        let mut crossed = Vec::new();
        for (region, quarter) in (0..MuonTile::REGIONS).flat_map(|region| (0..4).map(move |quarter| (region, quarter)))
        {
            let grid = self.grids(station, region).pads;
            for row in 0..2 * grid[1] {
                let pad = |column| MuonTile::new(station, region, quarter, grid, [column, row]);
                // A row's chambers stand at different z, so its last pad tells only roughly where it is.
                if pad(2 * grid[0] - 1).and_then(distance).is_some_and(|[_, rows]| rows < 4.0) {
                    let is_hit = |pad: &MuonTile| distance(*pad).is_some_and(|[dx, dy]| dx < 1.0 && dy < 1.0);
                    crossed.extend((0..2 * grid[0]).filter_map(pad).filter(is_hit));
                }
            }
        }
        crossed
    }

    /// The channels that a particle in `pad` fires: its X strip and its Y strip, or the pad itself.
    pub fn channels_of(&self, pad: MuonTile) -> impl Iterator<Item = MuonTile> + use<> {
        match self.grids(pad.station(), pad.region()).strips {
            Some(strips) => strips.map(|grid| pad.in_grid(grid)),
            None => [Some(pad), None],
        }
        .into_iter()
        .flatten()
    }

    /// The version of the banks that the cabling is for: 2 or 3.
    pub fn bank_version(&self) -> u8 {
        self.cabling.version
    }

    /// The channel at each address of each board. No channel has two addresses.
    ///
    /// In version 2 a board's number is its source ID. In version 3 it is the source ID's low byte, and an address is
    /// 48 times the link plus the channel within it.
    pub fn boards(&self) -> &[Vec<Option<MuonTile>>] {
        &self.cabling.boards
    }

    /// In version 3, how many links each board sends unless its bank says otherwise. It is empty in version 2.
    pub fn active_links(&self) -> &[u32] {
        &self.cabling.active_links
    }

    /// Where a channel is read out, if it is.
    pub fn address_of(&self, channel: MuonTile) -> Option<MuonAddress> {
        self.addresses.get(&channel).copied()
    }

    /// The content of its [files](Self::FILES).
    pub fn bytes(&self) -> [&[u8]; 2] {
        self.files.each_ref().map(|file| &file.0[..])
    }
}

fn region_number(tile: MuonTile) -> usize {
    (MuonTile::REGIONS * tile.station() + tile.region()) as usize
}

fn is_read_as_pads(bank_version: u8, region_number: usize) -> bool {
    matches!((bank_version, region_number), (_, 8 | 12) | (3, 2 | 3 | 15))
}

/// "region 1 of M3", for errors.
fn region_name(number: usize) -> String {
    format!("region {} of M{}", number % 4, number / 4 + 2)
}
