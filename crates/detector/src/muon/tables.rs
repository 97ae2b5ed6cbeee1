//! The layouts of `muon_tables.bin`.
//!
//! The limits (mm) catch a damaged file, not a stale alignment.

use hadrix_event_model::MuonTile;

use super::nominal::STATION_Z;
use super::{MuonGeometry, MuonPlace, REGIONS, STATIONS, is_read_as_pads, region_name, region_number};
use crate::bytes::{Reader, Words};
use crate::error::FormatError;

const TRANSVERSE: [f32; 2] = [-8000.0, 8000.0];
const HALF_SIZE: [f32; 2] = [1.0, 2000.0];
/// How far a chamber may stand from its station's nominal z.
const MAX_DZ: f32 = 400.0;

/// The pads, the X strips or the Y strips.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Table {
    pub grids: [[u32; 2]; REGIONS],
    /// For each region, quarter by quarter. It is empty for the strips of a region that has none.
    places: Vec<Vec<MuonPlace>>,
}

impl Table {
    pub fn place(&self, tile: MuonTile) -> Option<MuonPlace> {
        let region = region_number(tile);
        let places = (self.grids[region] == tile.grid()).then(|| &self.places[region])?;
        places.get(point_index(tile)).copied()
    }
}

/// The place of a tile's centre among those of its region.
fn point_index(tile: MuonTile) -> usize {
    (3 * tile.grid()[0] * tile.grid()[1] * tile.quarter() + tile.index()) as usize
}

/// The place of a tile's half sizes among the 24 gy of its region, in the layout of 2019. Tiles share one if they are
/// in the same row and the same half of a block of gx columns.
pub(super) fn size_index(tile: MuonTile) -> usize {
    let ([gx, gy], [nx, ny]) = (tile.grid(), tile.cell());
    let in_quarter = if ny < gy { 2 * ny + 2 * (nx - gx) / gx } else { 4 * ny - 2 * gy + 2 * nx / gx };
    (6 * gy * tile.quarter() + in_quarter) as usize
}

/// One table as the file has it.
struct Lists<'a> {
    grids: [Words<'a>; 2],
    half_sizes: [Words<'a>; 2],
    starts: Words<'a>,
    points: Vec<Words<'a>>,
}

pub(super) fn read(bytes: &[u8], bank_version: u8) -> Result<[Table; 3], FormatError> {
    let mut reader = Reader::new(bytes);
    // The layout of 2019 has no version, and starts with the length of a list.
    let is_2019 = bytes.starts_with(&(REGIONS as u64).to_le_bytes());
    let version = if is_2019 { None } else { Some(reader.integer(2..=3, "the version")?) };
    let [pads, x, y] = [Lists::read(&mut reader)?, Lists::read(&mut reader)?, Lists::read(&mut reader)?];
    reader.finish()?;

    let has_strips = |region| !is_read_as_pads(bank_version, region);
    let tables = [
        pads.table(version, version == Some(2), |_| true)?,
        x.table(version, false, has_strips)?,
        y.table(version, false, has_strips)?,
    ];
    for region in (0..REGIONS).filter(|&region| has_strips(region)) {
        let [pad_grid, [x_columns, x_rows], [y_columns, y_rows]] = tables.each_ref().map(|table| table.grids[region]);
        let strips = [x_columns / y_columns, y_rows / x_rows];
        let cross = [strips[0] * y_columns, strips[1] * x_rows] == pad_grid && [x_columns, y_rows] == pad_grid;
        if !cross || strips.contains(&1) || strips[0] + strips[1] > MuonGeometry::MAX_CROSSING_STRIPS {
            let cause = format!(
                "in {}, strips of {x_columns} by {x_rows} and {y_columns} by {y_rows} do not cross in groups of 4 to {} to \
                 give pads of {} by {}",
                region_name(region),
                MuonGeometry::MAX_CROSSING_STRIPS,
                pad_grid[0],
                pad_grid[1],
            );
            return Err(x.grids[0].invalid(region, cause));
        }
    }
    Ok(tables)
}

impl<'a> Lists<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, FormatError> {
        let by_region =
            |reader: &mut Reader<'a>, what| reader.count(REGIONS, "regions").and_then(|()| reader.words(REGIONS, what));
        let grids = [by_region(reader, "the grids")?, by_region(reader, "the grids")?];
        let half_sizes = [reader.list(1, "the tiles' widths")?, reader.list(1, "the tiles' heights")?];
        let starts = by_region(reader, "the regions' starts")?;
        reader.count(STATIONS, "stations")?;
        let points = (0..STATIONS).map(|_| reader.list(3, "the tiles' positions")).collect::<Result<_, _>>()?;
        Ok(Self { grids, half_sizes, starts, points })
    }

    /// Looks up and checks every tile of the regions that are in use.
    fn table(
        &self,
        version: Option<u32>,
        computes_starts: bool,
        is_used: impl Fn(usize) -> bool,
    ) -> Result<Table, FormatError> {
        let mut table = Table { grids: [[0; 2]; REGIONS], places: vec![Vec::new(); REGIONS] };
        let mut sizes_before = 0;
        for region in 0..REGIONS {
            let name = || region_name(region);
            let extent = |axis: usize| {
                let range = u32::from(is_used(region))..=MuonTile::FINEST_GRID[axis];
                self.grids[axis].integer(region, range, || format!("the grid of {}", name()))
            };
            let grid = [extent(0)?, extent(1)?];
            table.grids[region] = grid;
            let (station, in_station) = (region / 4, region as u32 % 4);
            let start = if computes_starts { 12 * grid[0] * grid[1] * in_station } else { self.starts.u32(region) };
            let (points, z) = (&self.points[station], STATION_Z[station] as f32);
            let place = |tile| {
                let point = 3 * (start as usize + point_index(tile));
                let size = if version.is_some() { region } else { sizes_before + size_index(tile) };
                if point >= points.len() || self.half_sizes.iter().any(|list| size >= list.len()) {
                    return Err(self.starts.invalid(region, format!("the tiles of {} run past their lists", name())));
                }
                let of = |quantity| move || format!("the {quantity} of a tile in {}", name());
                let centre = [
                    points.float(point, TRANSVERSE, of("x"))?,
                    points.float(point + 1, TRANSVERSE, of("y"))?,
                    points.float(point + 2, [z - MAX_DZ, z + MAX_DZ], of("z"))?,
                ];
                let [widths, heights] = &self.half_sizes;
                let half_size = [
                    widths.float(size, HALF_SIZE, of("half width"))?,
                    heights.float(size, HALF_SIZE, of("half height"))?,
                ];
                Ok(MuonPlace { centre, half_size })
            };
            if is_used(region) {
                let tiles = (0..4).flat_map(|quarter| MuonTile::all(station as u32, in_station, quarter, grid));
                table.places[region] = tiles.map(place).collect::<Result<_, _>>()?;
            }
            sizes_before += 24 * grid[1] as usize;
        }
        Ok(table)
    }
}
