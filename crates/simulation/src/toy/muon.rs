//! What gets through the calorimeters and the iron filters, and which pads of the muon stations it fires.

use hadrix_detector::MuonGeometry;
use hadrix_event_model::MuonTile;

use super::field::State;
use super::material::{self, Layer};
use super::particle::Species;
use super::random::Random;
use super::spectrometer::Arrival;
use crate::settings::Settings;

/// The z at which particles enter the calorimeters.
pub const CALORIMETER_FACE: f64 = 12_500.0;
/// What stands before each station: its radiation lengths, and the momentum that a muon loses in it.
const ABSORBERS: [[f64; 2]; 4] = [[90.0, 1500.0], [45.0, 1300.0], [45.0, 1300.0], [45.0, 1300.0]];
/// The chance that a hadron's shower has a muon, and the most of the hadron's momentum that this takes.
const PUNCH_THROUGH: f64 = 0.01;
const PUNCH_THROUGH_SHARE: f64 = 0.5;
/// A hadron's shower leaks one hit into the first station for so much momentum, up to a limit, with this spread.
const LEAK_P: f64 = 500_000.0;
const MOST_LEAKS: f64 = 1.0;
const LEAK_WIDTH: f64 = 150.0;
/// For each station and region, the mean number of pads that showers in the beam pipe and the shielding fire, for
/// each charged particle that reaches the calorimeters.
const BACKGROUND: [[f64; 4]; 4] = [
    [0.11, 0.065, 0.038, 0.012],
    [0.04, 0.014, 0.009, 0.009],
    [0.021, 0.004, 0.0015, 0.0015],
    [0.01, 0.004, 0.002, 0.0035],
];

pub struct MuonStations {
    /// The z of each station, and its absorber as one layer.
    stations: [(f64, Layer); 4],
}

impl MuonStations {
    pub fn new(geometry: &MuonGeometry, settings: &Settings) -> Self {
        let z = geometry.station_z();
        Self { stations: [0, 1, 2, 3].map(|i| (z[i].into(), Layer::new(ABSORBERS[i][0], settings.scattering))) }
    }

    /// The pads that fire. One may come twice.
    pub fn respond(
        &self,
        geometry: &MuonGeometry,
        arrivals: &[Arrival],
        settings: &Settings,
        random: &mut Random,
    ) -> Vec<MuonTile> {
        let mut pads = Vec::new();
        let mut fire = |station: usize, state: State, random: &mut Random| {
            if random.chance(settings.hit_efficiency) {
                pads.extend(geometry.pads_crossed(station as u32, state.position, state.slopes));
            }
        };
        for &Arrival { species, state, p } in arrivals {
            if species.pdg.abs() == Species::MUON.pdg {
                self.penetrate(state, p, &mut fire, random);
            } else if species.is_hadron() && settings.secondaries {
                if random.chance(PUNCH_THROUGH) {
                    self.penetrate(state, p * random.between(0.0, PUNCH_THROUGH_SHARE), &mut fire, random);
                }
                if random.chance((p / LEAK_P).min(MOST_LEAKS)) {
                    let ([x, y, z], [dx, dy]) = (state.at(self.stations[0].0).position, random.normal_pair(LEAK_WIDTH));
                    fire(0, State { position: [x + dx, y + dy, z], ..state }, random);
                }
            }
        }
        background(geometry, arrivals.len() as f64 * settings.downstream_noise, &mut pads, random);
        pads
    }

    /// Follows a muon until it stops. Each absorber scatters it once, half-way to the next station.
    fn penetrate(
        &self,
        mut state: State,
        mut p: f64,
        fire: &mut impl FnMut(usize, State, &mut Random),
        random: &mut Random,
    ) {
        for (station, (&(z, layer), [_, loss])) in self.stations.iter().zip(ABSORBERS).enumerate() {
            if p <= loss {
                return;
            }
            let angles = material::scatter(layer.kick / (p * (p - loss)).sqrt(), random);
            let Some(turned) = state.at(0.5 * (state.position[2] + z)).scattered(angles) else { return };
            (state, p) = (turned.at(z), p - loss);
            fire(station, state, random);
        }
    }
}

fn background(geometry: &MuonGeometry, activity: f64, pads: &mut Vec<MuonTile>, random: &mut Random) {
    for (station, regions) in (0..).zip(BACKGROUND) {
        for (region, mean) in (0..).zip(regions) {
            let grid @ [gx, gy] = geometry.grids(station, region).pads;
            for _ in 0..random.poisson(mean * activity) {
                // A region is three blocks of gx by gy pads in each quarter.
                let [column, row] = [[gx, 0], [0, gy], [gx, gy]][random.below(3) as usize];
                let cell = [column + random.below(gx), row + random.below(gy)];
                pads.extend(MuonTile::new(station, region, random.below(4), grid, cell));
            }
        }
    }
}
