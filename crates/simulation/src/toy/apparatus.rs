//! The material behind the VELO, as planes across the beam and a pipe around it.
//!
//! Thicknesses start from LHCb's material budget, and were tuned to the hits and residuals of its simulation.

use super::field::State;
use super::material::Layer;

/// The pipe is a cone from the origin, but no narrower than at the VELO's exit.
const PIPE_SLOPE: f64 = 0.01;
const LEAST_PIPE_RADIUS: f64 = 25.0;
/// Its beryllium wall, in radiation lengths for each mm of its radius, and the same in interaction lengths.
const PIPE_WALL: f64 = 1.0e-4;
const PIPE_NUCLEAR_SHARE: f64 = 0.85;
/// A particle that grazes the wall is taken to cross it at this angle.
const LEAST_PIPE_ANGLE: f64 = 0.012;
/// The pipe's flanges and bellows: their z, which are those of passive planes, and their two kinds of thickness.
const FLANGES: [f64; 2] = [4400.0, 7000.0];
const FLANGE: [f64; 2] = [0.8, 0.15];
/// The share of the pipe's radius that a flange leaves open.
const FLANGE_OPENING: f64 = 0.4;

/// The z of the planes that measure nothing, with their radiation lengths and interaction lengths.
const PASSIVE: [[f64; 3]; 10] = [
    // The VELO's exit window, the gas and mirror of RICH1, and the UT's box.
    [860.0, 0.025, 0.006],
    [1400.0, 0.06, 0.015],
    [2100.0, 0.10, 0.025],
    [2750.0, 0.02, 0.005],
    // Air.
    [3600.0, 0.003, 0.0015],
    [4400.0, 0.003, 0.0015],
    [5200.0, 0.003, 0.0015],
    [6000.0, 0.003, 0.0015],
    [7000.0, 0.003, 0.0015],
    [7600.0, 0.003, 0.0015],
];
const UT_LAYER: [f64; 2] = [0.012, 0.004];
const SCIFI_LAYER: [f64; 2] = [0.012, 0.006];
/// Whatever lies outside these slopes from the origin, plus a margin, hits a wall or the magnet.
const APERTURE: [f64; 2] = [0.36, 0.26];
const APERTURE_MARGIN: f64 = 100.0;

/// A layer of a tracker, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracker {
    Ut(usize),
    SciFi(usize),
}

#[derive(Clone, Copy)]
pub struct Slab {
    pub layer: Layer,
    /// Its thickness in nuclear interaction lengths.
    pub nuclear: f64,
}

pub struct Plane {
    pub z: f64,
    pub slab: Slab,
    pub tracker: Option<Tracker>,
    /// What the plane has inside the pipe, near its wall.
    pub flange: Option<Slab>,
}

/// All planes in ascending z, given the z of the trackers' layers. `scattering` multiplies their angles.
pub fn planes(ut: &[f64], scifi: &[f64], scattering: f64) -> Vec<Plane> {
    let plane = |z, [thickness, nuclear]: [f64; 2], tracker| Plane {
        z,
        slab: Slab { layer: Layer::new(thickness, scattering), nuclear },
        tracker,
        flange: FLANGES.contains(&z).then(|| Slab { layer: Layer::new(FLANGE[0], scattering), nuclear: FLANGE[1] }),
    };
    let mut planes: Vec<_> = PASSIVE.map(|[z, thickness, nuclear]| plane(z, [thickness, nuclear], None)).into();
    planes.extend(ut.iter().enumerate().map(|(layer, &z)| plane(z, UT_LAYER, Some(Tracker::Ut(layer)))));
    planes.extend(scifi.iter().enumerate().map(|(layer, &z)| plane(z, SCIFI_LAYER, Some(Tracker::SciFi(layer)))));
    planes.sort_by(|a, b| a.z.total_cmp(&b.z));
    planes
}

pub fn is_in_aperture(state: &State) -> bool {
    (0..2).all(|i| state.position[i].abs() < APERTURE[i] * state.position[2] + APERTURE_MARGIN)
}

fn pipe_radius(z: f64) -> f64 {
    (PIPE_SLOPE * z).max(LEAST_PIPE_RADIUS)
}

pub fn is_in_pipe(state: &State) -> bool {
    let [x, y, z] = state.position;
    x * x + y * y < pipe_radius(z) * pipe_radius(z)
}

/// For a particle inside the pipe.
pub fn meets_flange(state: &State) -> bool {
    let [x, y, z] = state.position;
    (x * x + y * y).sqrt() > FLANGE_OPENING * pipe_radius(z)
}

/// Where a particle meets the pipe's wall between two states on different sides of it, and what it has to cross.
pub fn pipe_wall(from: &State, to: &State, scattering: f64) -> (f64, Slab) {
    let [before, after] = [from, to].map(|&State { position: [x, y, z], .. }| (x * x + y * y).sqrt() - pipe_radius(z));
    let (length, rise) = (to.position[2] - from.position[2], before.abs() + after.abs());
    let z = from.position[2] + length * before.abs() / rise;
    let thickness = PIPE_WALL * pipe_radius(z) / (rise / length).clamp(LEAST_PIPE_ANGLE, 1.0);
    (z, Slab { layer: Layer::new(thickness, scattering), nuclear: PIPE_NUCLEAR_SHARE * thickness })
}
