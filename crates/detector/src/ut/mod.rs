//! The upstream tracker: its sectors of strips, and the boards that read them.

mod file;
mod nominal;

use hadrix_event_model::UtChannel;

use crate::bytes::FileBytes;

const LAYERS: usize = UtChannel::LAYERS as usize;
const SECTORS: usize = UtChannel::SECTORS as usize;
const LAST_STRIP: f64 = UtChannel::STRIPS as f64 - 1.0;

/// Where the UT's strips are, in mm, and how they are cabled.
#[derive(Clone, Debug, PartialEq)]
pub struct UtGeometry {
    sectors: Vec<UtSector>,
    boards: Vec<[Option<u32>; UtGeometry::LANES]>,
    /// Each sector's board and lane.
    slots: Vec<Option<(u32, u32)>>,
    files: [FileBytes; 2],
}

/// 512 parallel strips.
///
/// A *position* counts strips from the middle of strip 0, and may have a fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct UtSector {
    /// Its number, as in [`UtChannel::sector`].
    pub number: u32,
    /// The width of a strip.
    pub pitch: f32,
    /// Of strip 0: its x when extended to y = 0, the y of its lower end, and its z.
    pub origin: [f32; 3],
    /// How those change from one strip to the next.
    pub step: [f32; 3],
    /// The extent of a strip in y.
    pub height: f32,
    /// The strips' tilt.
    pub dxdy: f32,
}

/// A line along the strips of a sector: x + dxdy y, from `y_min` to `y_max`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Strip {
    /// Its x when extended to y = 0.
    pub x: f64,
    /// Its lower end.
    pub y_min: f64,
    /// Its upper end.
    pub y_max: f64,
    /// Its z.
    pub z: f64,
}

impl UtSector {
    /// The line at `position`.
    pub fn strip(&self, position: f64) -> Strip {
        let [x, y_min, z] = [0, 1, 2].map(|axis| f64::from(self.origin[axis]) + position * f64::from(self.step[axis]));
        Strip { x, y_min, y_max: y_min + f64::from(self.height), z }
    }

    /// The position, from -0.5 to 511.5, of the point x, y of the sector's plane. It is `None` outside the sector,
    /// and within [`UtGeometry::BEAM_HOLE_RADIUS`] of the axis.
    pub fn position_at(&self, [x, y]: [f64; 2]) -> Option<f64> {
        let position = (x - f64::from(self.dxdy) * y - f64::from(self.origin[0])) / f64::from(self.step[0]);
        let strip = self.strip(position);
        let is_inside = (-0.5..LAST_STRIP + 0.5).contains(&position) && (strip.y_min..strip.y_max).contains(&y);
        (is_inside && x.hypot(y) >= UtGeometry::BEAM_HOLE_RADIUS).then_some(position)
    }
}

impl UtGeometry {
    /// The names of its files, in the order of [`from_bytes`](Self::from_bytes).
    pub const FILES: [&str; 2] = ["ut_geometry.bin", "ut_boards.bin"];
    /// A board reads up to this many sectors, one on each lane.
    pub const LANES: usize = 6;
    /// The most boards in a file.
    #[doc(hidden)]
    pub const MAX_BOARDS: usize = 256;
    /// The nominal radius of the cut-out for the beam pipe. The files describe the sectors around it as whole.
    pub const BEAM_HOLE_RADIUS: f64 = 33.4;

    /// All sectors, by number. Neighbours overlap a little, at different z.
    pub fn sectors(&self) -> &[UtSector] {
        &self.sectors
    }

    /// The sectors of one layer. Panics if `layer` is above 3.
    pub fn layer(&self, layer: usize) -> &[UtSector] {
        let numbers = UtChannel::sectors_of(layer as u32);
        &self.sectors[numbers.start as usize..numbers.end as usize]
    }

    /// The mean z of each layer's sectors.
    pub fn layer_z(&self) -> [f32; LAYERS] {
        self.means(|sector| sector.strip(LAST_STRIP / 2.0).z)
    }

    /// The mean tilt of each layer's strips.
    pub fn layer_dxdy(&self) -> [f32; LAYERS] {
        self.means(|sector| sector.dxdy.into())
    }

    fn means(&self, of: fn(&UtSector) -> f64) -> [f32; LAYERS] {
        std::array::from_fn(|layer| {
            (self.layer(layer).iter().map(of).sum::<f64>() / self.layer(layer).len() as f64) as f32
        })
    }

    /// The sector on each lane of each board. A board number that is not in use has none.
    pub fn boards(&self) -> &[[Option<u32>; Self::LANES]] {
        &self.boards
    }

    /// The board and the lane that read a sector, if any does.
    pub fn slot_of(&self, sector: u32) -> Option<(u32, u32)> {
        *self.slots.get(sector as usize)?
    }

    /// The content of its [files](Self::FILES).
    pub fn bytes(&self) -> [&[u8]; 2] {
        self.files.each_ref().map(|file| &file.0[..])
    }
}
