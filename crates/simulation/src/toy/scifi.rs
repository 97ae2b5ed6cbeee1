//! Which of the SciFi's channels fire. They are numbered by their channel IDs.

use std::array;

use hadrix_detector::SciFiGeometry;
use hadrix_event_model::SciFiChannel;

use super::apparatus::Tracker;
use super::deposits::Deposit;
use super::grid::{Axis, Grid};
use super::random::Random;
use super::spectrometer::LayerCrossing;
use crate::settings::Settings;

/// A cluster stays on one die of a photomultiplier.
pub const DIE: u32 = SciFiChannel::CELLS / 2;
const MAT_CHANNELS: u32 = SciFiChannel::SIPMS * SciFiChannel::CELLS;
const THICKNESS: f64 = 1.3;
/// How far beyond the path enough light can spread to fire a channel.
const MAX_REACH: f64 = 0.18;
/// How far the centre of the light strays from the path, with the few photons that there are.
const RESOLUTION: f64 = 0.065;
/// The chance of an electron that stays in the mat, and the mean length of its trail.
const DELTA_RAY_CHANCE: f64 = 0.025;
const DELTA_RAY_LENGTH: f64 = 1.8;
/// The mean number of clusters without a particle, from dark counts and from neighbouring bunch crossings.
const NOISE: f64 = 440.0;
const GRID: [Axis; 2] = [Axis { cells: 680, cells_per_mm: 0.1 }, Axis { cells: 2, cells_per_mm: 1.0 }];

pub struct SciFi {
    /// Of the mats' places in the geometry's list.
    layers: [Grid; SciFiChannel::LAYERS as usize],
    /// Each mat's z at y = 0.
    z: Vec<f64>,
}

impl SciFi {
    pub fn new(geometry: &SciFiGeometry) -> Self {
        let (tilts, mut places) = (geometry.layer_dxdy(), 0..);
        let layer = |layer| {
            let mats = geometry.layer(layer).iter().zip(places.by_ref()).map(|(mat, place)| {
                let edges = [mat.u_begin, -mat.u_begin].map(|u| mat.middle().x + f64::from(u) * mat.dxdu());
                // Keeps a mat out of the other half, which its inner end hardly reaches.
                (place, [edges, [0.5, 1.0].map(|share| share * f64::from(mat.length_y))])
            });
            Grid::new(tilts[layer], GRID, mats)
        };
        Self { layers: array::from_fn(layer), z: geometry.mats().iter().map(|mat| mat.middle().z).collect() }
    }

    /// The channel that a particle passes through, its distance from the middle of that, and channels per mm.
    fn meet(&self, geometry: &SciFiGeometry, layer: usize, crossing: &LayerCrossing) -> Option<(u32, f64, f64)> {
        let (state, y) = (crossing.state, crossing.state.position[1]);
        self.layers[layer].near(&state).iter().find_map(|&place| {
            let mat = &geometry.mats()[usize::from(place)];
            let [x, y, _] = state.at(self.z[usize::from(place)] + f64::from(mat.dzdy) * y).position;
            let (channel, offset) = mat.channel_at([x, y])?;
            Some((channel.to_bits(), offset, 0.5 / f64::from(mat.half_pitch)))
        })
    }

    pub fn respond(
        &self,
        geometry: &SciFiGeometry,
        crossings: &[LayerCrossing],
        settings: &Settings,
        random: &mut Random,
    ) -> Vec<Deposit> {
        let mut deposits = Vec::with_capacity(crossings.len());
        for crossing in crossings {
            let Tracker::SciFi(layer) = crossing.tracker else { continue };
            let Some((channel, offset, per_mm)) = self.meet(geometry, layer, crossing) else { continue };
            if !random.chance(settings.hit_efficiency * settings.hit_efficiency) {
                continue;
            }
            let reach = 0.5 * THICKNESS * crossing.state.slopes[0].abs() + random.between(0.0, MAX_REACH);
            let shift = random.bell(RESOLUTION);
            let mut span = [shift - reach, shift + reach];
            if settings.secondaries && random.chance(DELTA_RAY_CHANCE) {
                let length = random.exponential(DELTA_RAY_LENGTH);
                span = if random.chance(0.5) { [span[0] - length, span[1]] } else { [span[0], span[1] + length] };
            }
            let span = span.map(|end| offset + end * per_mm);
            deposits.push(Deposit::new(channel, span, DIE, Some(crossing.particle as u32)));
        }
        for _ in 0..random.poisson(NOISE * settings.downstream_noise) {
            let mat = &geometry.mats()[random.below(geometry.mats().len() as u32) as usize];
            let channel = SciFiChannel::new(mat.number, random.below(MAT_CHANNELS));
            let span = [0.0, f64::from(random.below(3))];
            deposits.extend(channel.map(|channel| Deposit::new(channel.to_bits(), span, DIE, None)));
        }
        deposits
    }
}
