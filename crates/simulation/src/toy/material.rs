//! What a thin layer of material does to a particle.

use super::particle::{Generated, Source, Species, Vector, deflect, norm};
use super::random::Random;

/// The mean free paths, in radiation lengths, of a photon before it converts and of a hadron before it hits a nucleus.
const CONVERSION_LENGTH: f64 = 9.0 / 7.0;
const INTERACTION_LENGTH: f64 = 3.5;
/// The electrons that a charged particle knocks out of one radiation length, above the least momentum.
const KNOCK_ONS: f64 = 2.0;
const LEAST_KNOCK_ON_P: f64 = 2.0;
/// Slower particles make no secondaries, which ends every cascade.
const LEAST_PRODUCTIVE_P: f64 = 50.0;
/// The spread of a nuclear fragment's momentum in each direction across its parent's.
const FRAGMENT_PT: f64 = 200.0;

/// A layer, the same at any angle of incidence.
#[derive(Clone, Copy)]
pub struct Layer {
    /// In radiation lengths.
    pub thickness: f64,
    /// The rms projected scattering angle, times beta and momentum.
    pub kick: f64,
}

impl Layer {
    /// Scatters by Highland's formula, times `scale`.
    pub fn new(thickness: f64, scale: f64) -> Self {
        Self { thickness, kick: scale * 13.6 * thickness.sqrt() * (1.0 + 0.038 * libm::log(thickness)) }
    }
}

/// How many radiation lengths a new particle will cross before it is destroyed.
pub fn draw_range(particle: &Generated, random: &mut Random) -> f64 {
    match particle.species {
        _ if norm(particle.momentum) < LEAST_PRODUCTIVE_P => f64::INFINITY,
        Species::PHOTON => random.exponential(CONVERSION_LENGTH),
        species if species.is_hadron() => random.exponential(INTERACTION_LENGTH),
        _ => f64::INFINITY,
    }
}

/// A particle at the point where it meets a layer.
pub struct Impact {
    pub index: usize,
    pub species: Species,
    pub position: Vector,
    pub direction: Vector,
    pub p: f64,
}

impl Impact {
    fn daughter(&self, species: Species, p: f64, angles: [f64; 2]) -> Generated {
        let momentum = deflect(self.direction, angles).map(|component| p * component);
        Generated { species, origin: self.position, momentum, source: Source::Material(self.index) }
    }

    /// Appends what is left of a photon that converts, or of a hadron that hits a nucleus.
    pub fn destroy(&self, particles: &mut Vec<Generated>, random: &mut Random) {
        if self.species == Species::PHOTON {
            let share = random.between(0.02, 0.98);
            for (species, share) in [(Species::ELECTRON, share), (Species::ELECTRON.conjugate(), 1.0 - share)] {
                let p = share * self.p;
                particles.push(self.daughter(species, p, random.normal_pair(species.mass / p)));
            }
            return;
        }
        let mut available = self.p;
        for _ in 0..1 + random.below(5) {
            let p = available * random.between(0.05, 0.6);
            available -= p;
            let species = if random.chance(0.2) { Species::PROTON } else { Species::PION.either_sign(random) };
            particles.push(self.daughter(species, p, random.normal_pair((FRAGMENT_PT / p).min(1.0))));
        }
    }

    /// The electron, if any, that a charged particle knocks out of `layer`.
    pub fn knock_on(&self, layer: Layer, random: &mut Random) -> Option<Generated> {
        if self.p < LEAST_PRODUCTIVE_P || !random.chance(KNOCK_ONS * layer.thickness) {
            return None;
        }
        let p = (LEAST_KNOCK_ON_P / random.uniform()).min(self.p / 2.0);
        let angle = (2.0 * Species::ELECTRON.mass / p).sqrt();
        Some(self.daughter(Species::ELECTRON, p, random.azimuth().map(|component| angle * component)))
    }
}
