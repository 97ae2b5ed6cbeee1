//! Which pixels fire.
//!
//! Charge is not counted. A particle fires every pixel within a small, random reach of its path through the silicon.

use std::ops::Range;

use hadrix_detector::VeloGeometry;
use hadrix_event_model::VeloChannel;

use super::random::Random;
use super::transport::Crossing;

const THICKNESS: f64 = 0.2;
/// How far beyond the path enough charge can spread to fire a pixel.
const MAX_REACH: f64 = 0.002;
/// The chance of an electron that stays in the silicon, and the mean length of its trail.
const DELTA_RAY_CHANCE: f64 = 0.02;
const DELTA_RAY_LENGTH: f64 = 0.15;
/// The longest trail that is drawn, in either coordinate.
const LONGEST_TRAIL: f64 = 4.0;
/// Columns are looked up in steps of u that divide the nominal boundaries between them exactly.
const STEPS_PER_MM: f64 = 16.0 / VeloGeometry::PIXEL_SIZE;

/// The pixels of a sensor. All sensors have the same.
pub struct PixelGrid {
    u: Range<f64>,
    v: Range<f64>,
    /// The column at each step of u.
    columns: Vec<u16>,
}

impl PixelGrid {
    pub fn new(velo: &VeloGeometry) -> Self {
        let [u, v] = velo.active_area();
        let pixels =
            (0u32..).map_while(|step| velo.pixel_at(0, [u.start + (f64::from(step) + 0.5) / STEPS_PER_MM, 0.0]));
        Self { columns: pixels.map(|pixel| pixel.column() as u16).collect(), u, v }
    }

    /// Appends the pixels of one crossing, which are connected and at least one. A pixel may come twice.
    pub fn respond(&self, crossing: &Crossing, random: &mut Random, fired: &mut Vec<VeloChannel>) {
        let Crossing { sensor, point: [u, v], direction: [du, dv, dw], .. } = *crossing;
        let along = |component: f64| (THICKNESS * component / dw).clamp(-LONGEST_TRAIL, LONGEST_TRAIL);
        let path = [along(du), along(dv)];
        let entry = [u - path[0] / 2.0, v - path[1] / 2.0];
        self.trail(sensor, [entry, path], random.between(0.0, MAX_REACH), fired);
        if random.chance(DELTA_RAY_CHANCE) {
            let length = random.exponential(DELTA_RAY_LENGTH);
            self.trail(sensor, [[u, v], random.azimuth().map(|component| length * component)], 0.0, fired);
        }
    }

    /// Covers the segment from `start` to `start + path` with small rectangles, and fires the pixels under each.
    fn trail(&self, sensor: usize, [start, path]: [[f64; 2]; 2], reach: f64, fired: &mut Vec<VeloChannel>) {
        let pieces = 1 + (path[0].abs().max(path[1].abs()) / (VeloGeometry::PIXEL_SIZE / 2.0)) as u32;
        let step = [path[0] / f64::from(pieces), path[1] / f64::from(pieces)];
        for piece in 0..pieces {
            let span = |i: usize| {
                let (middle, half) = (start[i] + (f64::from(piece) + 0.5) * step[i], step[i].abs() / 2.0 + reach);
                (middle - half, middle + half)
            };
            let ((u0, u1), (v0, v1)) = (span(0), span(1));
            if u1 < self.u.start || u0 > self.u.end || v1 < self.v.start || v0 > self.v.end {
                continue;
            }
            for column in self.column(u0)..self.column(u1) + 1 {
                for row in self.row(v0)..self.row(v1) + 1 {
                    fired.extend(VeloChannel::new(sensor as u32, column, row));
                }
            }
        }
    }

    /// Beyond an edge, the column at that edge.
    fn column(&self, u: f64) -> u32 {
        let step = ((u - self.u.start) * STEPS_PER_MM) as u32;
        self.columns[(step as usize).min(self.columns.len() - 1)].into()
    }

    /// Beyond an edge, the row at that edge.
    fn row(&self, v: f64) -> u32 {
        (((v - self.v.start) / VeloGeometry::PIXEL_SIZE) as u32).min(VeloChannel::ROWS - 1)
    }
}

/// Pixels that fire by themselves, each as likely as any other.
pub fn noise(mean: f64, random: &mut Random) -> impl Iterator<Item = VeloChannel> {
    (0..random.poisson(mean)).filter_map(|_| {
        let [sensor, column, row] = [VeloChannel::SENSORS, VeloChannel::COLUMNS, VeloChannel::ROWS];
        VeloChannel::new(random.below(sensor), random.below(column), random.below(row))
    })
}
