//! Carries particles through the VELO, in straight lines between layers of material.

use std::ops::{ControlFlow, Range};

use hadrix_detector::{Geometry, VeloGeometry};
use hadrix_event_model::VeloChannel;

use super::field::State;
use super::material::{self, Impact, Layer};
use super::module::{Line, Module};
use super::particle::{Generated, Species, Vector, advance, deflect, norm};
use super::random::Random;
use crate::settings::Settings;

/// A sensor with its chips and its share of the module, in radiation lengths.
const SENSOR_THICKNESS: f64 = 0.012;
/// The foil between the beam and the modules, as one tube around the beam.
const FOIL_THICKNESS: f64 = 0.03;
const FOIL_RADIUS: f64 = 4.5;
/// Hardly a particle crosses more radiation lengths than this, so a photon with a longer range is not followed.
const MOST_MATERIAL: f64 = 0.25;
/// A plane nearer than this is the one that the particle is just leaving.
const LEAST_STEP: f64 = 0.1;
/// A particle with a smaller direction cosine along the beam leaves between two modules.
const LEAST_DZ: f64 = 0.05;

/// A charged particle passing through the middle plane of a sensor, in that sensor's coordinates.
pub struct Crossing {
    pub particle: usize,
    pub sensor: usize,
    pub point: [f64; 2],
    pub direction: Vector,
}

/// What became of an event's particles.
pub struct Passage {
    /// In the order of the particles and, for each, of its flight.
    pub crossings: Vec<Crossing>,
    /// For each particle, its way on if it came out of the VELO towards the magnet.
    pub exits: Vec<Option<State>>,
}

pub struct Transport {
    velo: VeloGeometry,
    active_area: [Range<f64>; 2],
    modules: Vec<Module>,
    /// No pixel is farther from the z axis than this.
    radius: f64,
    beam: [f64; 2],
    sensor: Layer,
    foil: Layer,
    secondaries: bool,
}

/// A particle on its way.
struct Flight {
    at: Impact,
    /// The way on from there.
    line: Line,
    beta_p: f64,
    /// Radiation lengths left before it is destroyed.
    range: f64,
}

impl Transport {
    pub fn new(geometry: &Geometry, settings: &Settings) -> Self {
        let velo = geometry.velo();
        let modules: Vec<_> = (0..VeloChannel::MODULES as usize).map(|module| Module::new(velo, module)).collect();
        Self {
            velo: velo.clone(),
            active_area: velo.active_area(),
            radius: modules.iter().map(|module| module.radius).fold(0.0, f64::max),
            modules,
            beam: geometry.beam_line().map(f64::from),
            sensor: Layer::new(SENSOR_THICKNESS, settings.scattering),
            foil: Layer::new(FOIL_THICKNESS, settings.scattering),
            secondaries: settings.secondaries,
        }
    }

    /// Follows every particle, and appends and follows those that it makes.
    pub fn run(&self, particles: &mut Vec<Generated>, random: &mut Random) -> Passage {
        let mut passage = Passage { crossings: Vec::with_capacity(4 * particles.len()), exits: Vec::new() };
        while passage.exits.len() < particles.len() {
            let outcome = self.follow(passage.exits.len(), particles, &mut passage.crossings, random);
            passage.exits.push(outcome.continue_value().flatten());
        }
        passage
    }

    /// Breaks where the particle is destroyed or no longer followed.
    fn follow(
        &self,
        index: usize,
        particles: &mut Vec<Generated>,
        crossings: &mut Vec<Crossing>,
        random: &mut Random,
    ) -> ControlFlow<(), Option<State>> {
        let Generated { species, origin, momentum, .. } = particles[index];
        let Some(mut flight) = self.launch(index, &particles[index], random) else {
            return ControlFlow::Continue(State::new(origin, momentum).filter(|_| species == Species::PHOTON));
        };
        let sense = flight.at.direction[2].signum();
        let mut foil = self.foil_point(&flight.at);
        let mut ahead = self.modules.iter();
        while let Some(module) = if sense > 0.0 { ahead.next() } else { ahead.next_back() } {
            if sense * (flight.at.position[2] - module.z) > module.depth {
                continue;
            }
            if let Some(point) = foil.take_if(|point| sense * (module.z - point[2]) > 0.0) {
                flight.at.position = point;
                self.cross(self.foil, &mut flight, particles, random)?;
            }
            if sense * flight.at.direction[2] < LEAST_DZ {
                return ControlFlow::Break(());
            }
            if flight.line.has_left(self.radius, module.z - sense * module.depth, sense) {
                break;
            }
            let mut untried = 0b1111;
            while let near @ 1.. = untried & module.near(&flight.line) {
                let next = if sense > 0.0 { near.trailing_zeros() } else { near.ilog2() };
                untried &= !(1 << next);
                let Some((step, crossing)) = self.meet(module.sensors[next as usize], &flight.at) else { continue };
                if flight.at.species.charge != 0 {
                    crossings.push(crossing);
                }
                // With the beam off centre a sensor can come first, and then the foil's point is out of date.
                foil = None;
                flight.at.position = advance(flight.at.position, step, flight.at.direction);
                self.cross(self.sensor, &mut flight, particles, random)?;
            }
        }
        ControlFlow::Continue(State::new(flight.at.position, flight.at.direction))
    }

    /// `None` for a neutral particle that will come to nothing in the VELO.
    fn launch(&self, index: usize, particle: &Generated, random: &mut Random) -> Option<Flight> {
        let Generated { species, origin, momentum, .. } = *particle;
        let range = if self.secondaries { material::draw_range(particle, random) } else { f64::INFINITY };
        if species.charge == 0 && (species != Species::PHOTON || range > MOST_MATERIAL) {
            return None;
        }
        let p = norm(momentum);
        let at = Impact { index, species, position: origin, direction: momentum.map(|component| component / p), p };
        Some(Flight { at, line: Line::new(origin, momentum), beta_p: p * p / particle.energy(), range })
    }

    /// Where a particle that starts inside the foil leaves it.
    fn foil_point(&self, at: &Impact) -> Option<Vector> {
        let (x, y, [dx, dy, _]) = (at.position[0] - self.beam[0], at.position[1] - self.beam[1], at.direction);
        let inner_radius = FOIL_RADIUS - LEAST_STEP;
        let (a, b, r2) = (dx * dx + dy * dy, x * dx + y * dy, x * x + y * y);
        (a > 0.0 && r2 < inner_radius * inner_radius).then(|| {
            let step = ((b * b + a * (FOIL_RADIUS * FOIL_RADIUS - r2)).sqrt() - b) / a;
            advance(at.position, step, at.direction)
        })
    }

    /// How far ahead the particle meets a sensor, and where on it.
    fn meet(&self, sensor: usize, at: &Impact) -> Option<(f64, Crossing)> {
        let start = self.velo.global_to_local(sensor, at.position);
        let direction = self.velo.direction_to_local(sensor, at.direction);
        let step = -start[2] / direction[2];
        let [u, v, _] = advance(start, step, direction);
        (step > LEAST_STEP && self.active_area[0].contains(&u) && self.active_area[1].contains(&v))
            .then_some((step, Crossing { particle: at.index, sensor, point: [u, v], direction }))
    }

    fn cross(
        &self,
        layer: Layer,
        flight: &mut Flight,
        particles: &mut Vec<Generated>,
        random: &mut Random,
    ) -> ControlFlow<()> {
        flight.range -= layer.thickness;
        if flight.range < 0.0 {
            flight.at.destroy(particles, random);
            return ControlFlow::Break(());
        }
        if flight.at.species.charge != 0 {
            if self.secondaries {
                particles.extend(flight.at.knock_on(layer, random));
            }
            flight.at.direction = deflect(flight.at.direction, random.normal_pair(layer.kick / flight.beta_p));
            flight.line = Line::new(flight.at.position, flight.at.direction);
        }
        ControlFlow::Continue(())
    }
}
