//! Which of the UT's strips fire. They are numbered sector by sector.

use std::array;

use hadrix_detector::UtGeometry;
use hadrix_event_model::UtChannel;

use super::apparatus::Tracker;
use super::deposits::Deposit;
use super::grid::{Axis, Grid};
use super::random::Random;
use super::spectrometer::LayerCrossing;
use crate::settings::Settings;

const THICKNESS: f64 = 0.32;
/// How far beyond the path enough charge can spread to fire a strip.
const MAX_REACH: f64 = 0.004;
const GRID: [Axis; 2] = [Axis { cells: 72, cells_per_mm: 0.04 }, Axis { cells: 56, cells_per_mm: 0.04 }];
/// The mean number of strips that fire by themselves.
const NOISE: f64 = 130.0;

pub struct Ut {
    layers: [Grid; UtChannel::LAYERS as usize],
}

impl Ut {
    pub fn new(geometry: &UtGeometry) -> Self {
        let (tilts, last) = (geometry.layer_dxdy(), f64::from(UtChannel::STRIPS - 1));
        let layer = |layer| {
            let sectors = geometry.layer(layer).iter().map(|sector| {
                let [a, b] = [0.0, last].map(|position| sector.strip(position));
                (sector.number as u16, [[a.x, b.x], [a.y_min.min(b.y_min), a.y_max.max(b.y_max)]])
            });
            Grid::new(tilts[layer], GRID, sectors)
        };
        Self { layers: array::from_fn(layer) }
    }

    /// Sectors that overlap both fire.
    pub fn respond(
        &self,
        geometry: &UtGeometry,
        crossings: &[LayerCrossing],
        settings: &Settings,
        random: &mut Random,
    ) -> Vec<Deposit> {
        let mut deposits = Vec::with_capacity(crossings.len() / 2);
        for &LayerCrossing { particle, tracker, state } in crossings {
            let Tracker::Ut(layer) = tracker else { continue };
            for &number in self.layers[layer].near(&state) {
                let sector = &geometry.sectors()[usize::from(number)];
                let [x, y, _] = state.at(sector.origin[2].into()).position;
                let Some(position) = sector.position_at([x, y]) else { continue };
                if random.chance(settings.hit_efficiency) {
                    let reach = 0.5 * THICKNESS * state.slopes[0].abs() + random.between(0.0, MAX_REACH);
                    let span = [-reach, reach].map(|end| position.fract() + end / f64::from(sector.pitch));
                    let strip = sector.number * UtChannel::STRIPS + position as u32;
                    deposits.push(Deposit::new(strip, span, UtChannel::STRIPS, Some(particle as u32)));
                }
            }
        }
        for _ in 0..random.poisson(NOISE * settings.downstream_noise) {
            let strip = random.below(UtChannel::SECTORS * UtChannel::STRIPS);
            deposits.push(Deposit::new(strip, [0.0; 2], UtChannel::STRIPS, None));
        }
        deposits
    }
}
