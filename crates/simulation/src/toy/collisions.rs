//! Minimum-bias collisions, from spectra tuned by eye to LHCb's simulation. Particles are independent of each other.

use super::particle::{Generated, Source, Species, Vector, advance, norm};
use super::random::Random;

/// The widths of the luminous region, across the beam and along it.
const BEAM_WIDTH: f64 = 0.025;
const BEAM_LENGTH: f64 = 63.0;
/// The share of collisions that send nothing into the detector.
const ELASTIC: f64 = 0.2;
/// Particles of all species in any other collision.
const MEAN_MULTIPLICITY: f64 = 128.0;
/// The plateau in eta ends somewhere between these values.
const ETA_EDGE: [f64; 2] = [4.0, 7.0];
/// The share of particles in the hard tail of the pT spectrum, and how much harder they are.
const HARD_SHARE: f64 = 0.12;
const HARD_FACTOR: f64 = 2.3;
/// The particles beyond the plateau, as a share of the others, and their range of eta.
const REMNANT_SHARE: f64 = 0.11;
const REMNANT_ETA: [f64; 2] = [5.4, 6.2];
/// Each species with its share and the mean pT of its soft part. Photons stand in for neutral pions.
const SPECTRA: [(Species, f64, f64); 6] = [
    (Species::PION, 0.425, 360.0),
    (Species::PHOTON, 0.43, 190.0),
    (Species::KAON, 0.06, 540.0),
    (Species::PROTON, 0.04, 620.0),
    (Species::K_SHORT, 0.03, 540.0),
    (Species::LAMBDA, 0.015, 660.0),
];
/// Each strange particle with its c tau, its branching fraction to charged daughters, and the positive one of these.
const STRANGE_DECAYS: [(Species, f64, f64, Species); 2] =
    [(Species::K_SHORT, 26.84, 0.692, Species::PION), (Species::LAMBDA, 78.5, 0.641, Species::PROTON)];

/// The positions of an event's collisions, and the particles that leave them.
pub fn generate(pile_up: f64, beam: [f64; 2], random: &mut Random) -> (Vec<Vector>, Vec<Generated>) {
    let (mut vertices, mut particles) = (Vec::new(), Vec::new());
    for _ in 0..random.poisson(pile_up) {
        add(beam, &mut vertices, &mut particles, random);
    }
    (vertices, particles)
}

/// Appends one collision, and its particles if it has any.
pub fn add(beam: [f64; 2], vertices: &mut Vec<Vector>, particles: &mut Vec<Generated>, random: &mut Random) {
    let ([x, y], [z, _]) = (random.normal_pair(BEAM_WIDTH), random.normal_pair(BEAM_LENGTH));
    let (origin, source) = ([beam[0] + x, beam[1] + y, z], Source::Collision(vertices.len()));
    vertices.push(origin);
    if random.chance(ELASTIC) {
        return;
    }
    // A Poisson count about a gamma-distributed mean is a negative binomial.
    let activity = random.gamma_2(MEAN_MULTIPLICITY);
    for _ in 0..random.poisson(activity) {
        let (species, momentum) = draw_particle(random);
        particles.push(Generated { species, origin, momentum, source });
    }
}

fn draw_particle(random: &mut Random) -> (Species, Vector) {
    let mut rest = random.uniform();
    let is_drawn = |&(_, share, _): &(Species, f64, f64)| {
        rest -= share;
        rest < 0.0
    };
    let (species, _, mean_pt) = SPECTRA.into_iter().find(is_drawn).unwrap_or(SPECTRA[0]);
    let hardness = if random.chance(HARD_SHARE) { HARD_FACTOR } else { 1.0 };
    let pt = random.gamma_2(hardness * mean_pt);
    let eta = random.between(ETA_EDGE[0], ETA_EDGE[1]) * random.between(-1.0, 1.0);
    let [x, y] = random.azimuth();
    (species.either_sign(random), [pt * x, pt * y, pt * libm::sinh(eta)])
}

/// Appends particles that pass inside the VELO and strike the beam pipe, in proportion to each collision's others.
pub fn add_remnants(particles: &mut Vec<Generated>, random: &mut Random) {
    for index in 0..particles.len() {
        let sibling = particles[index];
        if matches!(sibling.source, Source::Collision(_)) && random.chance(REMNANT_SHARE) {
            let (species, [px, py, _]) = draw_particle(random);
            let pz = norm([px, py, 0.0]) * libm::sinh(random.between(REMNANT_ETA[0], REMNANT_ETA[1]));
            particles.push(Generated { species, momentum: [px, py, pz], ..sibling });
        }
    }
}

/// Appends the charged daughters of the strange particles in the list.
pub fn decay_strange(particles: &mut Vec<Generated>, random: &mut Random) {
    for index in 0..particles.len() {
        let mother = particles[index];
        let mode = STRANGE_DECAYS.into_iter().find(|(species, ..)| species.pdg == mother.species.pdg.abs());
        let Some((_, c_tau, branching, positive)) = mode else { continue };
        if !random.chance(branching) {
            continue;
        }
        let daughters = [positive, Species::PION.conjugate()];
        let daughters = if mother.species.pdg < 0 { daughters.map(Species::conjugate) } else { daughters };
        let origin = advance(mother.origin, random.exponential(c_tau) / mother.species.mass, mother.momentum);
        for (species, momentum) in daughters.into_iter().zip(mother.decay(daughters, random)) {
            particles.push(Generated { species, origin, momentum, source: Source::StrangeDecay(index) });
        }
    }
}
