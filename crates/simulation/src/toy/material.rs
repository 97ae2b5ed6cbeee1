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
pub const LEAST_PRODUCTIVE_P: f64 = 50.0;
/// The spread of a nuclear fragment's momentum in each direction across its parent's.
const FRAGMENT_PT: f64 = 200.0;
/// In a shower, the mean numbers of slow charged hadrons and of photons, and their mean shares of the momentum.
const SHOWER: [(Species, f64, f64); 2] = [(Species::PION, 2.0, 0.04), (Species::PHOTON, 3.0, 0.08)];
/// An electron's losses below exp(-this) of its momentum are left out.
const NEGLIGIBLE_RADIATION: f64 = 8.0;
/// The share of scatters that are in the tail, and how much wider that is.
const TAIL_SHARE: f64 = 0.02;
const TAIL_WIDTH: f64 = 3.0;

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

/// How many of a particle's mean free paths there are in so many radiation lengths and interaction lengths.
pub fn free_paths(species: Species, p: f64, radiation: f64, nuclear: f64) -> f64 {
    match species {
        _ if p < LEAST_PRODUCTIVE_P => 0.0,
        Species::PHOTON => radiation / CONVERSION_LENGTH,
        _ if species.is_hadron() => nuclear,
        _ => 0.0,
    }
}

/// Whether a charged particle knocks an electron out of so many radiation lengths.
pub fn knocks_on(p: f64, thickness: f64, random: &mut Random) -> bool {
    p >= LEAST_PRODUCTIVE_P && random.chance(KNOCK_ONS * thickness)
}

/// The share of its momentum that an electron radiates in so many radiation lengths.
pub fn radiated_share(thickness: f64, random: &mut Random) -> f64 {
    // In a thin layer this gives the spectrum 1/k, and a mean loss of one part for each radiation length.
    let uniform = random.uniform();
    if uniform < 1.0 - NEGLIGIBLE_RADIATION * thickness { 0.0 } else { libm::pow(uniform, 1.0 / thickness) }
}

/// Two projected scattering angles, from a core of this width or from its tail.
pub fn scatter(width: f64, random: &mut Random) -> [f64; 2] {
    let factor = if random.chance(TAIL_SHARE) { TAIL_WIDTH } else { 1.0 };
    [random.bell(factor * width), random.bell(factor * width)]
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

    /// Like [`Self::destroy`], but a hadron also leaves slower particles and the photons of neutral pions.
    pub fn shower(&self, particles: &mut Vec<Generated>, random: &mut Random) {
        self.destroy(particles, random);
        if self.species.is_hadron() {
            for (species, count, share) in SHOWER {
                for _ in 0..random.poisson(count) {
                    let (species, p) = (species.either_sign(random), self.p * random.between(0.0, 2.0 * share));
                    particles.push(self.daughter(species, p, random.normal_pair((FRAGMENT_PT / p).min(1.0))));
                }
            }
        }
    }

    /// The electron, if any, that a charged particle knocks out of `layer`.
    pub fn knock_on(&self, layer: Layer, random: &mut Random) -> Option<Generated> {
        knocks_on(self.p, layer.thickness, random).then(|| self.electron(random))
    }

    /// An electron that this particle has knocked out.
    pub fn electron(&self, random: &mut Random) -> Generated {
        let p = (LEAST_KNOCK_ON_P / random.uniform()).min(self.p / 2.0);
        let angle = (2.0 * Species::ELECTRON.mass / p).sqrt();
        self.daughter(Species::ELECTRON, p, random.azimuth().map(|component| angle * component))
    }

    /// A photon that this particle has radiated.
    pub fn photon(&self, p: f64) -> Generated {
        self.daughter(Species::PHOTON, p, [0.0; 2])
    }
}
