//! The VELO as designed.
//!
//! A module is an L of two arms, each two sensors wide. Two modules, one turned by half a circle, close a square
//! hole around the beam. The square stands on a corner, so the layout is simplest along the diagonals
//! a = (x - y) / √2 and b = (x + y) / √2.

use std::array;
use std::f64::consts::FRAC_1_SQRT_2;

use hadrix_event_model::VeloChannel;

use super::{COLUMNS, MODULES, SENSORS_PER_MODULE, VeloGeometry};

const PIXEL: f64 = VeloGeometry::PIXEL_SIZE;
const CHIP_COLUMNS: usize = 256;
/// The two columns at a joint between chips are stretched to cover the gap.
const JOINT_COLUMN_WIDTH: f64 = 2.5 * PIXEL;
/// From the beam to the nearest pixels.
const APERTURE: f64 = 5.1;
/// How far an arm's outer sensor reaches behind its inner one.
const OVERLAP: f64 = 2.0 * PIXEL;
/// The outer sensor of the first arm is moved outwards along its length by this much.
const STAGGER: f64 = 1.0;
/// From the middle of a module to the middle of a sensor on either face.
const SENSOR_DZ: f64 = 0.581;
/// The z of the odd modules, as rows of equally spaced ones: the first z, the step, and how many.
const STATIONS: [(f64, f64, usize); 6] =
    [(-275.0, 25.0, 4), (-125.0, 0.0, 1), (-50.0, 25.0, 14), (325.0, 75.0, 2), (500.0, 100.0, 2), (650.0, 50.0, 3)];
/// How far each even module stands upstream of its odd partner.
const SIDE_DZ: f64 = 12.5;

impl VeloGeometry {
    pub(crate) fn nominal() -> Self {
        let mut module_z = [0.0; MODULES];
        let stations = STATIONS.iter().flat_map(|&(first, step, n)| (0..n).map(move |i| first + step * i as f64));
        for (pair, z) in module_z.chunks_exact_mut(2).zip(stations) {
            pair.copy_from_slice(&[z - SIDE_DZ, z]);
        }

        let mut length = 0.0;
        let local_x = array::from_fn(|column| {
            length += column_width(column);
            (length - column_width(column) / 2.0) as f32
        });
        Self {
            module_z: module_z.map(|z| z as f32),
            local_x,
            x_pitch: array::from_fn(|column| ((column_width(column) + column_width(column + 1)) / 2.0) as f32),
            transforms: array::from_fn(|sensor| transform(sensor, length, module_z[sensor / SENSORS_PER_MODULE])),
            missing_module_pairs: None,
        }
    }
}

fn column_width(column: usize) -> f64 {
    let at_joint = (CHIP_COLUMNS..COLUMNS).step_by(CHIP_COLUMNS).any(|first| column == first || column + 1 == first);
    if at_joint { JOINT_COLUMN_WIDTH } else { PIXEL }
}

fn transform(sensor: usize, length: f64, module_z: f64) -> [f32; 12] {
    // Row 0 is the one farthest from the beam.
    let height = f64::from(VeloChannel::ROWS) * PIXEL;
    let inner = -APERTURE - height;
    let outer = inner - height + OVERLAP;
    // In (a, b), for an even module: the corner at column 0 and row 0, and the directions of u and v.
    let (corner, u, v) = match sensor % SENSORS_PER_MODULE {
        0 => ([length - APERTURE, inner], [-1.0, 0.0], [0.0, 1.0]),
        1 => ([STAGGER - APERTURE, outer], [1.0, 0.0], [0.0, 1.0]),
        2 => ([inner, APERTURE], [0.0, -1.0], [1.0, 0.0]),
        _ => ([outer, APERTURE - length], [0.0, 1.0], [1.0, 0.0]),
    };
    // A sensor that is mounted the other way up is on the module's upstream face.
    let face = u[0] * v[1] - u[1] * v[0];
    let scale = if (sensor / SENSORS_PER_MODULE).is_multiple_of(2) { FRAC_1_SQRT_2 } else { -FRAC_1_SQRT_2 };
    let [corner, u, v] = [corner, u, v].map(|[a, b]| [scale * (a + b), scale * (b - a)]);
    [u[0], v[0], 0.0, u[1], v[1], 0.0, 0.0, 0.0, face, corner[0], corner[1], module_z + face * SENSOR_DZ]
        .map(|value| value as f32)
}
