//! A quick first look at which of a module's sensors a particle can meet.

use std::array;

use hadrix_detector::VeloGeometry;

use super::particle::{Vector, norm};

/// Covers rounding, and matrices that are only nearly rotations (mm).
const ROUNDING: f64 = 0.02;

/// A straight line: x and y at z = 0, and their slopes.
#[derive(Clone, Copy)]
pub struct Line {
    at_zero: [f64; 2],
    slopes: [f64; 2],
}

impl Line {
    pub fn new([x, y, z]: Vector, [dx, dy, dz]: Vector) -> Self {
        let slopes = [dx / dz, dy / dz];
        Self { at_zero: [x - z * slopes[0], y - z * slopes[1]], slopes }
    }

    fn at(&self, z: f64) -> (f64, f64) {
        (self.at_zero[0] + z * self.slopes[0], self.at_zero[1] + z * self.slopes[1])
    }

    /// Whether it stays farther than `radius` from the z axis from `z` onwards, going the way of `sense`.
    pub fn has_left(&self, radius: f64, z: f64, sense: f64) -> bool {
        let (x, y) = self.at(z);
        x * x + y * y > radius * radius && sense * (x * self.slopes[0] + y * self.slopes[1]) > 0.0
    }
}

/// For each sensor, the distance from its middle along u or v, as a linear function of x and y in the module's plane.
struct Axis {
    constant: [f64; 4],
    per_x: [f64; 4],
    per_y: [f64; 4],
    half_length: f64,
}

pub struct Module {
    pub z: f64,
    /// No pixel is farther from `z` than this.
    pub depth: f64,
    /// No pixel is farther from the z axis than this.
    pub radius: f64,
    /// In ascending z.
    pub sensors: [usize; 4],
    axes: [Axis; 2],
    /// The largest change of u or v with z alone, which is 0 for perfectly aligned sensors.
    tilt: f64,
}

impl Module {
    pub fn new(velo: &VeloGeometry, module: usize) -> Self {
        let z = f64::from(velo.module_z()[module]);
        let mut sensors: [usize; 4] = array::from_fn(|i| 4 * module + i);
        sensors.sort_by(|&a, &b| velo.transforms()[a][11].total_cmp(&velo.transforms()[b][11]));

        let area = velo.active_area();
        let [u, v] = &area;
        let corners = [[u.start, v.start, 0.0], [u.start, v.end, 0.0], [u.end, v.start, 0.0], [u.end, v.end, 0.0]];
        let corners = sensors.iter().flat_map(|&sensor| corners.map(|corner| velo.local_to_global(sensor, corner)));
        let axis = |i: usize| Axis {
            constant: sensors.map(|s| velo.global_to_local(s, [0.0, 0.0, z])[i] - (area[i].start + area[i].end) / 2.0),
            per_x: sensors.map(|s| velo.direction_to_local(s, [1.0, 0.0, 0.0])[i]),
            per_y: sensors.map(|s| velo.direction_to_local(s, [0.0, 1.0, 0.0])[i]),
            half_length: (area[i].end - area[i].start) / 2.0,
        };
        let radius = corners.clone().map(|[x, y, _]| norm([x, y, 0.0])).fold(0.0, f64::max);
        let depth = corners.map(|corner| (corner[2] - z).abs()).fold(0.0, f64::max);
        let tilts =
            sensors.map(|sensor| velo.direction_to_local(sensor, [0.0, 0.0, 1.0])).map(|[u, v, _]| norm([u, v, 0.0]));
        Self { z, depth, radius, sensors, axes: [axis(0), axis(1)], tilt: tilts.into_iter().fold(0.0, f64::max) }
    }

    /// A bit for each of `sensors`, set for all that the line meets and for few others.
    pub fn near(&self, line: &Line) -> u32 {
        let ((x, y), slopes) = (line.at(self.z), line.slopes);
        // The most that u or v can change along the line, between the module's plane and a pixel's.
        let margin = self.depth * (self.tilt + slopes[0].abs() + slopes[1].abs()) + ROUNDING;
        let mut mask = 0;
        for i in 0..4 {
            let within = |axis: &Axis| {
                (axis.constant[i] + axis.per_x[i] * x + axis.per_y[i] * y).abs() < axis.half_length + margin
            };
            mask |= u32::from(within(&self.axes[0]) & within(&self.axes[1])) << i;
        }
        mask
    }
}
