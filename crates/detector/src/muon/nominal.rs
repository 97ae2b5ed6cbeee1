//! The muon stations as designed.
//!
//! Each region is twice as large as the one within it. Chambers stand at four depths, by row and by column, and are
//! scaled so that the collisions see one unbroken grid.

use hadrix_event_model::{IdEncoding, MuonTile};

use super::cabling::BOARDS_2;
use super::tables::size_index;
use super::{MuonGeometry, REGIONS, STATIONS, is_read_as_pads};
use crate::bytes::Writer;

pub(super) const STATION_Z: [f64; STATIONS] = [15270.0, 16470.0, 17670.0, 18870.0];
/// The slopes x / z and y / z of the hole's edges. A chamber of any region is as high as a quarter of the hole.
const HOLE: [f64; 2] = [304.2 / STATION_Z[0], 252.4 / STATION_Z[0]];
/// A chamber's distance from its station's z: the mean, and what every other column adds or takes.
const ROW_DZ: f64 = 100.0;
const COLUMN_DZ: f64 = 42.0;
/// The stations stand vertically while the beam rises.
const LEAN: f64 = 0.003601;

/// The grids of the pads, the X strips and the Y strips.
fn grids(region_number: usize) -> [[u32; 2]; 3] {
    let pads = [if region_number < 8 { 48 } else { 12 }, 8];
    match region_number % 4 {
        _ if is_read_as_pads(2, region_number) => [pads; 3],
        0 => [pads, [pads[0], 1], [8, 8]],
        1 => [pads, [pads[0], 2], [4, 8]],
        _ => [pads, [pads[0], 2], [2, 8]],
    }
}

fn tiles(region_number: usize, quarter: u32, grid: [u32; 2]) -> impl Iterator<Item = MuonTile> {
    MuonTile::all(region_number as u32 / 4, region_number as u32 % 4, quarter, grid)
}

impl MuonGeometry {
    pub(crate) fn nominal() -> Self {
        Self::from_bytes(&cabling_file(), &tables_file()).expect("the nominal muon stations pass the checks")
    }
}

/// The lower and the upper x and y of a tile's part of one chamber, and their z. `corner` is the part's inner corner
/// and `size` its extent, both in units of the hole.
fn extent(tile: MuonTile, corner: [f64; 2], size: [f64; 2]) -> ([[f64; 2]; 2], f64) {
    let sign = |is_positive: bool| if is_positive { 1.0 } else { -1.0 };
    let signs = [sign(tile.quarter() < 2), sign(tile.quarter().is_multiple_of(3))];
    let middle = [0, 1].map(|axis| corner[axis] + size[axis] / 2.0);
    let (column, row) = ((middle[0] / chamber_width(tile)) as u32, middle[1] as u32);
    let is_far = (column % 2 == 1) ^ (tile.region() == 1) ^ (signs[0] < 0.0);
    let depth = signs[1] * sign(row.is_multiple_of(2)) * (ROW_DZ + sign(is_far) * COLUMN_DZ);
    let station_z = STATION_Z[tile.station() as usize];
    let z = station_z + depth + LEAN * signs[1] * middle[1] * HOLE[1] * station_z;
    let edges = |axis: usize| [-0.5, 0.5].map(|half| (signs[axis] * middle[axis] + half * size[axis]) * HOLE[axis] * z);
    ([edges(0), edges(1)], z)
}

/// In units of the hole.
fn chamber_width(tile: MuonTile) -> f64 {
    f64::from(1 << tile.region().min(2))
}

/// The centre and the half sizes of the box around a tile, which may span several chambers.
fn place(tile: MuonTile) -> ([f64; 3], [f64; 2]) {
    let size = tile.grid().map(|cells| f64::from(1 << tile.region()) / f64::from(cells));
    let part = [size[0].min(chamber_width(tile)), size[1].min(1.0)];
    let counts = [0, 1].map(|axis| (size[axis] / part[axis]).round() as u32);
    let (mut bounds, mut z_sum) = ([[f64::INFINITY, f64::NEG_INFINITY]; 2], 0.0);
    for step in (0..counts[0]).flat_map(|column| (0..counts[1]).map(move |row| [column, row])) {
        let corner = [0, 1].map(|axis| f64::from(tile.cell()[axis]) * size[axis] + f64::from(step[axis]) * part[axis]);
        let (edges, z) = extent(tile, corner, part);
        bounds = [0, 1].map(|axis| [bounds[axis][0].min(edges[axis][0]), bounds[axis][1].max(edges[axis][1])]);
        z_sum += z;
    }
    let [x, y] = bounds.map(|[low, high]| (low + high) / 2.0);
    ([x, y, z_sum / f64::from(counts[0] * counts[1])], bounds.map(|[low, high]| (high - low) / 2.0))
}

fn tables_file() -> Vec<u8> {
    let mut file = Writer::default();
    for table in 0..3 {
        let (mut half_sizes, mut starts, mut points) = (Vec::new(), Vec::new(), vec![Vec::new(); STATIONS]);
        for region in 0..REGIONS {
            let (grid, points) = (grids(region)[table], &mut points[region / 4]);
            let sizes_before = half_sizes.len();
            half_sizes.resize(sizes_before + 24 * grid[1] as usize, [0.0; 2]);
            starts.push(points.len() as u32);
            for tile in (0..4).flat_map(|quarter| tiles(region, quarter, grid)) {
                let (centre, half_size) = place(tile);
                points.push(centre);
                let shared = &mut half_sizes[sizes_before + size_index(tile)];
                *shared = [0, 1].map(|axis| half_size[axis].max(shared[axis]));
            }
        }
        for axis in 0..2 {
            file.count(REGIONS);
            file.integers((0..REGIONS).map(|region| grids(region)[table][axis]));
        }
        for axis in 0..2 {
            file.count(half_sizes.len());
            file.floats(half_sizes.iter().map(|half_size| half_size[axis]));
        }
        file.count(REGIONS);
        file.integers(starts);
        file.count(STATIONS);
        for points in points {
            file.count(points.len());
            file.floats(points.into_flattened());
        }
    }
    file.0
}

/// M2 has a board for each quarter, and the other stations one for each side.
fn cabling_file() -> Vec<u8> {
    let mut boards = vec![Vec::new(); BOARDS_2];
    for (region, quarter) in (0..REGIONS).flat_map(|region| (0..4).map(move |quarter| (region, quarter))) {
        let board = if region < 4 { quarter as usize } else { 2 + 2 * (region / 4) + quarter as usize / 2 };
        let read = if is_read_as_pads(2, region) { 0..1 } else { 1..3 };
        let channels = read.flat_map(|table| tiles(region, quarter, grids(region)[table]));
        boards[board].extend(channels.map(|tile| tile.to_bits(IdEncoding::Y2019)));
    }
    let mut file = Writer::default();
    for slope in [HOLE[0], HOLE[1], 16.0 * HOLE[0], 16.0 * HOLE[1], 1.0] {
        file.count(STATIONS);
        file.floats(STATION_Z.map(|z| slope * z));
    }
    file.count(BOARDS_2);
    for tiles in boards {
        file.count(tiles.len());
        file.integers(tiles);
    }
    file.0
}
