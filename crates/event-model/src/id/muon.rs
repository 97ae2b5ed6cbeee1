//! The muon stations' tile IDs.

use super::IdEncoding;

/// A pad or a strip of a muon station: one cell of a grid over a quarter of a region.
///
/// A grid (gx, gy) has 2 gx by 2 gy cells, counted from the beam outwards. The inner gx by gy of them are absent,
/// since the next smaller region lies there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MuonTile {
    station: u8,
    region: u8,
    quarter: u8,
    grid: [u8; 2],
    cell: [u8; 2],
}

impl MuonTile {
    /// Stations, M2 to M5.
    pub const STATIONS: u32 = 4;
    /// Regions in a station.
    pub const REGIONS: u32 = 4;
    /// The finest grid that both encodings can hold.
    pub const FINEST_GRID: [u32; 2] = [49, 8];

    /// The tile with these fields, or `None` if there can be no such tile.
    pub const fn new(station: u32, region: u32, quarter: u32, [gx, gy]: [u32; 2], [nx, ny]: [u32; 2]) -> Option<Self> {
        let is_placed = station < Self::STATIONS && region < Self::REGIONS && quarter < 4;
        let has_grid = gx <= Self::FINEST_GRID[0] && gy <= Self::FINEST_GRID[1];
        if is_placed && has_grid && nx < 2 * gx && ny < 2 * gy && (nx >= gx || ny >= gy) {
            let (grid, cell) = ([gx as u8, gy as u8], [nx as u8, ny as u8]);
            Some(Self { station: station as u8, region: region as u8, quarter: quarter as u8, grid, cell })
        } else {
            None
        }
    }

    /// Every tile of a grid over one quarter, in the order of [`index`](Self::index).
    pub fn all(station: u32, region: u32, quarter: u32, grid: [u32; 2]) -> impl Iterator<Item = Self> {
        let [columns, rows] = [0, 1].map(|axis| 2 * grid[axis].min(Self::FINEST_GRID[axis]));
        (0..rows)
            .flat_map(move |ny| (0..columns).filter_map(move |nx| Self::new(station, region, quarter, grid, [nx, ny])))
    }

    /// The station, 0-3 for M2 to M5.
    pub const fn station(self) -> u32 {
        self.station as u32
    }

    /// The region, from 0 at the beam to 3.
    pub const fn region(self) -> u32 {
        self.region as u32
    }

    /// The quarter: 0 has positive x and y, 1 positive x only, 2 neither, and 3 positive y only.
    pub const fn quarter(self) -> u32 {
        self.quarter as u32
    }

    /// (gx, gy).
    pub const fn grid(self) -> [u32; 2] {
        [self.grid[0] as u32, self.grid[1] as u32]
    }

    /// The column and the row in the grid, (nx, ny).
    pub const fn cell(self) -> [u32; 2] {
        [self.cell[0] as u32, self.cell[1] as u32]
    }

    /// The place among the 3 gx gy tiles of its grid and quarter, row by row.
    pub const fn index(self) -> u32 {
        let ([gx, gy], [nx, ny]) = (self.grid(), self.cell());
        if ny < gy { gx * ny + nx - gx } else { gx * gy + 2 * gx * (ny - gy) + nx }
    }

    /// The tile of another grid that holds this one's inner corner, or `None` if there can be no such grid.
    pub fn in_grid(self, grid: [u32; 2]) -> Option<Self> {
        let cell = [0, 1].map(|axis| self.cell()[axis].saturating_mul(grid[axis]) / self.grid()[axis]);
        Self::new(self.station(), self.region(), self.quarter(), grid, cell)
    }

    /// The tile ID: bits 0-27 of the LHCbID.
    pub const fn to_bits(self, encoding: IdEncoding) -> u32 {
        let ([gx, gy], [nx, ny]) = (self.grid(), self.cell());
        let place = self.station() << 4 | self.region() << 2 | self.quarter();
        match encoding {
            IdEncoding::Y2019 => gy << 24 | gx << 18 | place << 11 | nx << 4 | ny,
            IdEncoding::Run3 => (gx + 50 * gy) << 18 | place << 12 | nx << 5 | ny,
        }
    }

    /// The tile that a tile ID names, if any.
    pub const fn from_bits(encoding: IdEncoding, bits: u32) -> Option<Self> {
        let (grid, place, cell) = match encoding {
            IdEncoding::Y2019 => ([bits >> 18 & 63, bits >> 24], bits >> 11 & 127, [bits >> 4 & 127, bits & 15]),
            IdEncoding::Run3 => ([(bits >> 18) % 50, (bits >> 18) / 50], bits >> 12 & 63, [bits >> 5 & 127, bits & 31]),
        };
        Self::new(place >> 4, place >> 2 & 3, place & 3, grid, cell)
    }
}
