//! Carries particles from the VELO's exit, through the UT and the magnet, to the end of the SciFi.

use std::ops::ControlFlow;

use super::apparatus::{self, Plane, Slab, Tracker};
use super::field::{Field, State};
use super::material::{self, Impact};
use super::particle::{Generated, Source, Species, norm};
use super::random::Random;
use crate::settings::Settings;

/// Particles are taken over from here on.
const VELO_EXIT: f64 = 800.0;
/// The species that decay to a muon and a neutrino, with their c tau and the share of decays that do.
const DECAYS: [(Species, f64, f64); 2] = [(Species::PION, 7804.5, 1.0), (Species::KAON, 3711.0, 0.636)];
/// Multiplies the knock-on electrons, which stand in for those that soft photons make as well.
const SOFT_ELECTRONS: f64 = 6.0;
/// Slower electrons stop in the next layer.
const LEAST_P: f64 = 1.5;

/// A charged particle at the mean z of a tracker's layer.
pub struct LayerCrossing {
    pub particle: usize,
    pub tracker: Tracker,
    pub state: State,
}

/// A charged particle at the calorimeters.
pub struct Arrival {
    pub species: Species,
    pub state: State,
    pub p: f64,
}

/// What became of an event's particles.
#[derive(Default)]
pub struct Passage {
    /// In the order of the particles and, for each, of its flight.
    pub crossings: Vec<LayerCrossing>,
    pub arrivals: Vec<Arrival>,
}

pub struct Spectrometer {
    field: Field,
    planes: Vec<Plane>,
    /// The z up to which particles can decay.
    end: f64,
    scattering: f64,
    secondaries: bool,
}

/// A particle on its way.
struct Flight {
    index: usize,
    species: Species,
    state: State,
    p: f64,
    /// Mean free paths left before material destroys it.
    range: f64,
    /// The z at which it will decay.
    decay: f64,
}

impl Flight {
    fn impact(&self) -> Impact {
        let Self { index, species, state, p, .. } = *self;
        Impact { index, species, position: state.position, direction: state.direction(), p }
    }
}

fn or_lost<T>(value: Option<T>) -> ControlFlow<(), T> {
    value.map_or(ControlFlow::Break(()), ControlFlow::Continue)
}

impl Spectrometer {
    /// Takes the sign of the field, the mean z of each tracker's layers, and the z of the calorimeter's face.
    pub fn new(polarity: f64, [ut, scifi]: [&[f64]; 2], end: f64, settings: &Settings) -> Self {
        let Settings { scattering, secondaries, .. } = *settings;
        Self {
            field: Field::new(polarity),
            planes: apparatus::planes(ut, scifi, scattering),
            end,
            scattering,
            secondaries,
        }
    }

    /// Follows each particle from its exit from the VELO, if it has one. Appends and follows those that it makes.
    pub fn run(&self, particles: &mut Vec<Generated>, exits: &[Option<State>], random: &mut Random) -> Passage {
        let mut passage = Passage { crossings: Vec::with_capacity(3 * exits.len()), arrivals: Vec::new() };
        let mut index = 0;
        while let Some(particle) = particles.get(index) {
            let start = exits.get(index).copied().unwrap_or_else(|| State::new(particle.origin, particle.momentum));
            if let Some(mut flight) = start.and_then(|state| self.launch(index, particle, state, random))
                && self.follow(&mut flight, particles, &mut passage.crossings, random).is_continue()
                && flight.species.charge != 0
            {
                passage.arrivals.push(Arrival { species: flight.species, state: flight.state, p: flight.p });
            }
            index += 1;
        }
        passage
    }

    fn launch(&self, index: usize, particle: &Generated, state: State, random: &mut Random) -> Option<Flight> {
        let state = state.at(state.position[2].max(VELO_EXIT));
        let is_followed = particle.species.charge != 0 || particle.species == Species::PHOTON;
        if !is_followed || state.position[2] >= self.end || !apparatus::is_in_aperture(&state) {
            return None;
        }
        let (species, p) = (particle.species, norm(particle.momentum));
        let mut flight = Flight { index, species, state, p, range: f64::INFINITY, decay: f64::INFINITY };
        if self.secondaries {
            flight.range = random.exponential(1.0);
            if let Some((_, c_tau, _)) = decay_mode(species) {
                flight.decay = state.position[2] + random.exponential(c_tau * p / species.mass) / state.obliquity();
            }
        }
        Some(flight)
    }

    /// Breaks where the particle is destroyed or no longer followed.
    fn follow(
        &self,
        flight: &mut Flight,
        particles: &mut Vec<Generated>,
        crossings: &mut Vec<LayerCrossing>,
        random: &mut Random,
    ) -> ControlFlow<()> {
        let first = self.planes.partition_point(|plane| plane.z <= flight.state.position[2]);
        let mut in_pipe = apparatus::is_in_pipe(&flight.state);
        for plane in &self.planes[first..] {
            let mut ahead = self.fly(flight, plane.z, particles, random)?;
            if apparatus::is_in_pipe(&ahead) != in_pipe {
                let (z, wall) = apparatus::pipe_wall(&flight.state, &ahead, self.scattering);
                flight.state = self.fly(flight, z, particles, random)?;
                self.cross(wall, flight, particles, random)?;
                ahead = self.fly(flight, plane.z, particles, random)?;
                in_pipe = !in_pipe;
            }
            flight.state = or_lost(Some(ahead).filter(apparatus::is_in_aperture))?;
            if !in_pipe {
                if let Some(tracker) = plane.tracker.filter(|_| flight.species.charge != 0) {
                    crossings.push(LayerCrossing { particle: flight.index, tracker, state: flight.state });
                }
                self.cross(plane.slab, flight, particles, random)?;
            } else if let Some(flange) = plane.flange.filter(|_| apparatus::meets_flange(&flight.state)) {
                self.cross(flange, flight, particles, random)?;
            }
        }
        flight.state = self.fly(flight, self.end, particles, random)?;
        if apparatus::is_in_pipe(&flight.state) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// The state at `z`, unless the particle decays or curls up first.
    fn fly(
        &self,
        flight: &Flight,
        z: f64,
        particles: &mut Vec<Generated>,
        random: &mut Random,
    ) -> ControlFlow<(), State> {
        let qop = f64::from(flight.species.charge) / flight.p;
        let state = or_lost(self.field.carry(flight.state, qop, z.min(flight.decay)))?;
        if z <= flight.decay {
            return ControlFlow::Continue(state);
        }
        if decay_mode(flight.species).is_some_and(|(_, _, branching)| random.chance(branching)) {
            let species = if flight.species.charge < 0 { Species::MUON } else { Species::MUON.conjugate() };
            let momentum = state.direction().map(|component| flight.p * component);
            let source = Source::DecayInFlight(flight.index);
            let mother = Generated { species: flight.species, origin: state.position, momentum, source };
            let [momentum, _] = mother.decay([species, Species::NEUTRINO], random);
            particles.push(Generated { species, momentum, ..mother });
        }
        ControlFlow::Break(())
    }

    fn cross(
        &self,
        slab: Slab,
        flight: &mut Flight,
        particles: &mut Vec<Generated>,
        random: &mut Random,
    ) -> ControlFlow<()> {
        let Slab { layer, nuclear } = slab;
        flight.range -= material::free_paths(flight.species, flight.p, layer.thickness, nuclear);
        if flight.range < 0.0 {
            flight.impact().shower(particles, random);
            return ControlFlow::Break(());
        }
        if flight.species.charge == 0 {
            return ControlFlow::Continue(());
        }
        let (p, mass) = (flight.p, flight.species.mass);
        if self.secondaries && material::knocks_on(p, SOFT_ELECTRONS * layer.thickness, random) {
            particles.push(flight.impact().electron(random));
        }
        if self.secondaries && flight.species.pdg.abs() == Species::ELECTRON.pdg {
            let radiated = p * material::radiated_share(layer.thickness, random);
            particles.extend((radiated > material::LEAST_PRODUCTIVE_P).then(|| flight.impact().photon(radiated)));
            flight.p -= radiated;
        }
        let width = layer.kick / (p * p) * ((p * p + mass * mass) * flight.state.obliquity()).sqrt();
        flight.state =
            or_lost(flight.state.scattered(material::scatter(width, random)).filter(|_| flight.p > LEAST_P))?;
        ControlFlow::Continue(())
    }
}

fn decay_mode(species: Species) -> Option<(Species, f64, f64)> {
    DECAYS.into_iter().find(|(mother, ..)| mother.pdg == species.pdg.abs())
}
