//! The layouts of `ut_geometry.bin` and `ut_boards.bin`.
//!
//! The limits (mm) leave room for misalignment. They catch a damaged file, not a stale alignment.

use hadrix_event_model::{IdEncoding, UtChannel, UtPlace2019, UtPlaceRun3};

use super::nominal::{LAYER_Z, TILTS};
use super::{LAST_STRIP, LAYERS, SECTORS, UtGeometry, UtSector};
use crate::bytes::{FileBytes, Reader, Words};
use crate::error::{FileError, FormatError};

const LANES: usize = UtGeometry::LANES;
const PITCH: [f32; 2] = [0.05, 0.3];
const HEIGHT: [f32; 2] = [10.0, 200.0];
const TRANSVERSE: [f32; 2] = [-1200.0, 1200.0];
const SIDEWAYS_STEP: [f32; 2] = [-0.05, 0.05];
/// How far a sector may lie from its layer's nominal z.
const MAX_DZ: f32 = 40.0;
/// How far a sector's tilt may differ from its layer's nominal one.
const MAX_TWIST: f32 = 0.02;

type Boards = Vec<[Option<u32>; LANES]>;

impl UtGeometry {
    /// Parses and checks the content of a `ut_geometry.bin` and a `ut_boards.bin`.
    ///
    /// Each may have the layout of 2019 or that of Run 3. The sectors have a version, and from version 1 on their own
    /// tilt; the boards' layout is known by its size. IDs follow the geometry's encoding, whichever the files use.
    pub fn from_bytes(geometry: &[u8], boards: &[u8]) -> Result<Self, FileError> {
        let files = [geometry, boards].map(|bytes| FileBytes(bytes.to_vec()));
        let sectors = read_sectors(geometry).map_err(|cause| FileError { file: Self::FILES[0], cause })?;
        let mut slots = vec![None; SECTORS];
        let boards = read_boards(boards, &mut slots).map_err(|cause| FileError { file: Self::FILES[1], cause })?;
        Ok(Self { sectors, boards, slots, files })
    }
}

fn read_sectors(bytes: &[u8]) -> Result<Vec<UtSector>, FormatError> {
    let mut reader = Reader::new(bytes);
    let head = reader.words(1, "the number of sectors")?.u32(0);
    let (found, version) = (u64::from(head & 0xFFFF), head >> 16);
    if found != SECTORS as u64 {
        return Err(FormatError::WrongCount { offset: 0, what: "sectors", found, expected: SECTORS });
    }
    let [first_strip, pitch, dy, step_x, step_y, step_z, x0, y0, z0, _cosine] =
        reader.arrays(SECTORS, "the sectors")?;
    let tilts = if version >= 1 { Some(reader.words(SECTORS, "the sectors' tilts")?) } else { None };
    reader.finish()?;

    let sector = |layer: usize, number: u32| {
        let i = number as usize;
        let name = |quantity: &'static str| move || format!("the {quantity} of sector {number}");
        let magnitude = |words: Words, [low, high]: [f32; 2], quantity| {
            words.float(i, if words.f32(i) < 0.0 { [-high, -low] } else { [low, high] }, name(quantity))
        };
        first_strip.integer(i, 0..=1, name("first strip"))?;
        let pitch = pitch.float(i, PITCH, name("pitch"))?;
        let dy = magnitude(dy, HEIGHT, "height")?;
        let mut step = [
            magnitude(step_x, [0.95 * pitch, 1.05 * pitch], "step in x")?,
            step_y.float(i, SIDEWAYS_STEP, name("step in y"))?,
            step_z.float(i, SIDEWAYS_STEP, name("step in z"))?,
        ];
        let (nominal_z, nominal_tilt) = (LAYER_Z[layer] as f32, TILTS[layer].tan() as f32);
        let z = magnitude(z0, [nominal_z - MAX_DZ, nominal_z + MAX_DZ], "z")?;
        let mut origin =
            [x0.float(i, TRANSVERSE, name("x"))?, y0.float(i, TRANSVERSE, name("y"))? + dy.min(0.0), z.abs()];
        // A negative z marks a sector that is read out from its last strip to its first.
        if z < 0.0 {
            origin = [0, 1, 2].map(|axis| (f64::from(origin[axis]) + LAST_STRIP * f64::from(step[axis])) as f32);
            step = step.map(|step| -step);
        }
        let dxdy = match tilts {
            Some(tilts) => tilts.float(i, [nominal_tilt - MAX_TWIST, nominal_tilt + MAX_TWIST], name("tilt"))?,
            None => nominal_tilt,
        };
        Ok(UtSector { number, pitch, origin, step, height: dy.abs(), dxdy })
    };
    let numbers = (0..LAYERS).flat_map(|layer| UtChannel::sectors_of(layer as u32).map(move |number| (layer, number)));
    numbers.map(|(layer, number)| sector(layer, number)).collect()
}

fn read_boards(bytes: &[u8], slots: &mut [Option<(u32, u32)>]) -> Result<Boards, FormatError> {
    let mut reader = Reader::new(bytes);
    let count = reader.integer(1..=UtGeometry::MAX_BOARDS as u32, "the number of boards")? as usize;
    let is_run3 = reader.left() > 4 * count * (1 + 6 * LANES);
    if is_run3 {
        reader.words(1, "the version")?;
    }
    let strips = reader.words(count, "the strips of each lane")?;
    let fields = match is_run3 {
        true => reader.arrays::<8>(LANES * count, "the lanes")?.to_vec(),
        false => reader.arrays::<5>(LANES * count, "the lanes")?.to_vec(),
    };
    reader.finish()?;

    let mut boards = vec![[None; LANES]; count];
    for (board, lanes) in boards.iter_mut().enumerate().filter(|&(board, _)| strips.u32(board) != 0) {
        strips.integer(board, UtChannel::STRIPS..=UtChannel::STRIPS, || {
            format!("the number of strips in a lane of board {board}")
        })?;
        for (lane, connected) in lanes.iter_mut().enumerate() {
            let slot = LANES * board + lane;
            let Some(sector) = sector_in(&fields, slot)? else { continue };
            if let Some((other, _)) = slots[sector as usize].replace((board as u32, lane as u32)) {
                return Err(fields[0].invalid(slot, format!("boards {other} and {board} both read sector {sector}")));
            }
            *connected = Some(sector);
        }
    }
    Ok(boards)
}

/// The sector that a lane reads. The file names it twice, by its fields and by a channel ID.
fn sector_in(fields: &[Words], slot: usize) -> Result<Option<u32>, FormatError> {
    let values: Vec<u32> = fields.iter().map(|field| field.u32(slot)).collect();
    let (sector, by_id) = match values[..] {
        [0, _, _, _, _] | [_, _, _, _, _, _, _, 0] => return Ok(None),
        [station, layer, region, sector, id] => {
            let first_strip = UtChannel::from_bits(IdEncoding::Y2019, id.wrapping_add(1));
            (UtPlace2019 { station, layer, region, sector }.number(), first_strip.filter(|first| first.strip() == 0))
        }
        [sector, module, face, stave, layer, side, _, id] => (
            UtPlaceRun3 { layer, side, stave, face, module, sector }.number(),
            UtChannel::from_bits(IdEncoding::Run3, id),
        ),
        _ => (None, None),
    };
    let lane = format_args!("lane {} of board {}", slot % LANES, slot / LANES);
    let last = fields.len() - 1;
    match sector {
        None => Err(fields[0].invalid(slot, format!("{lane} reads a sector that the UT does not have"))),
        Some(number) if sector != by_id.map(UtChannel::sector) => {
            Err(fields[last].invalid(slot, format!("{lane} reads sector {number}, but has the ID {:#X}", values[last])))
        }
        _ => Ok(sector),
    }
}
