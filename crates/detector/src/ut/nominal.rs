//! The UT as designed.
//!
//! A layer is a row of staves, by turns before and behind its mean z. A stave carries 14 square sensors, by turns on
//! its two faces. Near the beam a sensor is cut into two sectors of half the pitch, or into four.

use hadrix_event_model::{IdEncoding, UtChannel};

use super::{LAST_STRIP, LAYERS, SECTORS, UtGeometry};
use crate::bytes::Writer;

pub(super) const LAYER_Z: [f64; LAYERS] = [2327.5, 2372.5, 2597.5, 2642.5];
pub(super) const TILTS: [f64; LAYERS] = [0.0, 5_f64.to_radians(), -5_f64.to_radians(), 0.0];

const PITCH: f64 = 0.19;
const SENSOR: f64 = PITCH * UtChannel::STRIPS as f64;
/// From one sensor to the next, along a stave and across, so that they overlap by 1.2 mm.
const SPACING: f64 = SENSOR - 1.2;
const SENSORS_IN_STAVE: u32 = 14;
const STAVE_DZ: f64 = 5.0;
const FACE_DZ: f64 = 2.218;
/// In each station, how much wider the rear staves are spaced and the front ones narrower, to keep the overlaps as
/// the collisions see them.
const SPREAD: [f64; 2] = [0.195, 0.171];
/// The board numbers of each layer start at a multiple of this.
const LAYER_BOARDS: usize = 64;

impl UtGeometry {
    pub(crate) fn nominal() -> Self {
        Self::from_bytes(&geometry_file(), &boards_file()).expect("the nominal UT passes the checks")
    }
}

fn geometry_file() -> Vec<u8> {
    let mut sectors = Vec::new();
    for layer in 0..LAYERS {
        let staves = if layer < 2 { 8 } else { 9 };
        (-staves..staves).for_each(|stave| push_stave(&mut sectors, layer, stave));
    }
    let mut file = Writer::default();
    file.integers([SECTORS as u32]);
    file.integers([1; SECTORS]);
    file.columns(&sectors);
    file.0
}

/// `stave` is negative at negative x.
fn push_stave(sectors: &mut Vec<[f64; 9]>, layer: usize, stave: i32) {
    let (sin, cos) = TILTS[layer].sin_cos();
    let (rank, side) = if stave < 0 { (-stave - 1, -1.0) } else { (stave, 1.0) };
    let depth = if stave % 2 == 0 { 1.0 } else { -1.0 };
    let centre = side * ((f64::from(rank) + 0.5) * SPACING + f64::from(rank) * depth * SPREAD[layer / 2]);
    // The two staves around the beam are tilted about it, and the others about their own middle.
    let pivot = if rank == 0 { centre } else { 0.0 };
    for row in 0..SENSORS_IN_STAVE {
        let face = if row % 2 == 0 { depth } else { -depth };
        let z = LAYER_Z[layer] + depth * STAVE_DZ + face * FACE_DZ;
        let (across, along) = match (rank, row) {
            (0, 6..=7) => (2, 2),
            (0..=1, 5..=8) => (2, 1),
            _ => (1, 1),
        };
        let (pitch, length) = (PITCH / f64::from(across), SENSOR / f64::from(along));
        for part in 0..across * along {
            // The sectors on a stave's rear face are numbered towards negative x.
            let column = if face < 0.0 { part % across } else { across - 1 - part % across };
            let u = (f64::from(column) + 0.5) * SENSOR / f64::from(across) - SENSOR / 2.0 - LAST_STRIP / 2.0 * pitch;
            let middle = (f64::from(row) - f64::from(SENSORS_IN_STAVE - 1) / 2.0) * SPACING;
            let v = middle - SENSOR / 2.0 + f64::from(part / across) * length;
            let (x, y) = ((centre + u) / cos, v * cos - (u + pivot) * sin);
            sectors.push([pitch, length * cos, pitch / cos, -pitch * sin, 0.0, x, y, z, cos]);
        }
    }
}

/// Boards take the sectors in order, and each region starts on a new one.
fn boards_file() -> Vec<u8> {
    let mut slots: Vec<[u32; 5]> = Vec::new();
    for channel in (0..UtChannel::SECTORS).filter_map(|sector| UtChannel::new(sector, 0)) {
        let place = channel.place_2019();
        if place.sector == 1 {
            let boards = if place.region == 1 { LAYER_BOARDS } else { 1 };
            slots.resize(slots.len().next_multiple_of(boards * UtGeometry::LANES), [0; 5]);
        }
        slots.push([place.station, place.layer, place.region, place.sector, channel.to_bits(IdEncoding::Y2019) - 1]);
    }
    slots.resize(slots.len().next_multiple_of(UtGeometry::LANES), [0; 5]);
    let boards = slots.chunks(UtGeometry::LANES);
    let mut file = Writer::default();
    file.integers([boards.len() as u32]);
    file.integers(boards.map(|lanes| if lanes[0][0] == 0 { 0 } else { UtChannel::STRIPS }));
    (0..5).for_each(|field| file.integers(slots.iter().map(|slot| slot[field])));
    file.0
}
