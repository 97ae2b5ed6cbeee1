//! The vertex locator: its pixels, and the way between a sensor's coordinates and LHCb's.

mod check;
mod file;
mod nominal;

use hadrix_event_model::VeloChannel;

const MODULES: usize = VeloChannel::MODULES as usize;
const SENSORS: usize = VeloChannel::SENSORS as usize;
const COLUMNS: usize = VeloChannel::COLUMNS as usize;
const SENSORS_PER_MODULE: usize = SENSORS / MODULES;

/// Where the VELO's pixels are, in mm.
///
/// A sensor's local coordinates are u, which grows with the column, v, which grows with the row, and w, which is 0 in
/// the middle of the silicon. Methods that take a sensor's number panic if it is above 207.
#[derive(Clone, Debug, PartialEq)]
pub struct VeloGeometry {
    module_z: [f32; MODULES],
    local_x: [f32; COLUMNS],
    x_pitch: [f32; COLUMNS],
    transforms: [[f32; 12]; SENSORS],
    missing_module_pairs: Option<u32>,
}

impl VeloGeometry {
    /// The height of every row, and the width of every column but those at the joints between chips.
    pub const PIXEL_SIZE: f64 = 0.055;

    /// The nominal z of each module, ascending. Its sensors lie a little before and behind it.
    pub fn module_z(&self) -> &[f32; MODULES] {
        &self.module_z
    }

    /// The u of the centre of each column, ascending.
    pub fn local_x(&self) -> &[f32; COLUMNS] {
        &self.local_x
    }

    /// The step in u from each column's centre to the next one's.
    pub fn x_pitch(&self) -> &[f32; COLUMNS] {
        &self.x_pitch
    }

    /// Each sensor's local-to-global transform: a rotation, row by row, and then a translation.
    pub fn transforms(&self) -> &[[f32; 12]; SENSORS] {
        &self.transforms
    }

    /// The bit mask of module pairs that are not installed, if the file has one.
    pub fn missing_module_pairs(&self) -> Option<u32> {
        self.missing_module_pairs
    }

    /// The global x, y, z of the point u, v, w of a sensor.
    #[inline]
    pub fn local_to_global(&self, sensor: usize, [u, v, w]: [f64; 3]) -> [f64; 3] {
        let m = |i: usize| f64::from(self.transforms[sensor][i]);
        let row = |i: usize| m(3 * i) * u + m(3 * i + 1) * v + m(3 * i + 2) * w + m(9 + i);
        [row(0), row(1), row(2)]
    }

    /// The u, v, w of a global point, as seen from a sensor.
    #[inline]
    pub fn global_to_local(&self, sensor: usize, [x, y, z]: [f64; 3]) -> [f64; 3] {
        let m = |i: usize| f64::from(self.transforms[sensor][i]);
        self.direction_to_local(sensor, [x - m(9), y - m(10), z - m(11)])
    }

    /// The u, v, w components of a global direction.
    #[inline]
    pub fn direction_to_local(&self, sensor: usize, [x, y, z]: [f64; 3]) -> [f64; 3] {
        let m = |i: usize| f64::from(self.transforms[sensor][i]);
        let column = |i: usize| m(i) * x + m(3 + i) * y + m(6 + i) * z;
        [column(0), column(1), column(2)]
    }

    /// The global position of a pixel's centre, moved towards the next column and row by the two `fractions`.
    #[inline]
    pub fn position(&self, pixel: VeloChannel, fractions: [f64; 2]) -> [f64; 3] {
        let column = pixel.column() as usize;
        let u = f64::from(self.local_x[column]) + fractions[0] * f64::from(self.x_pitch[column]);
        let v = (f64::from(pixel.row()) + fractions[1] + 0.5) * Self::PIXEL_SIZE;
        self.local_to_global(pixel.sensor() as usize, [u, v, 0.0])
    }

    /// The range in u and the range in v that a sensor's pixels cover.
    pub fn active_area(&self) -> [std::ops::Range<f64>; 2] {
        let half = Self::PIXEL_SIZE / 2.0;
        [
            f64::from(self.local_x[0]) - half..f64::from(self.local_x[COLUMNS - 1]) + half,
            0.0..f64::from(VeloChannel::ROWS) * Self::PIXEL_SIZE,
        ]
    }

    /// The pixel whose centre is nearest to the point u, v of a sensor, or `None` outside the active area.
    pub fn pixel_at(&self, sensor: usize, [u, v]: [f64; 2]) -> Option<VeloChannel> {
        let [u_range, v_range] = self.active_area();
        if !(u_range.contains(&u) && v_range.contains(&v)) {
            return None;
        }
        let next = self.local_x.partition_point(|&centre| f64::from(centre) < u).clamp(1, COLUMNS - 1);
        let boundary = (f64::from(self.local_x[next - 1]) + f64::from(self.local_x[next])) / 2.0;
        let column = next - usize::from(u < boundary);
        VeloChannel::new(u32::try_from(sensor).ok()?, column as u32, (v / Self::PIXEL_SIZE) as u32)
    }
}
