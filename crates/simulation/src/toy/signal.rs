//! The decays that a trigger is meant to find.

use super::particle::{Generated, Source, Species, Vector, advance, norm};
use super::random::Random;
use crate::settings::Signal;

/// Every daughter is generated in this range of eta, and above this momentum and pT.
const ACCEPTANCE: [f64; 2] = [2.0, 5.0];
const LEAST_P: f64 = 3000.0;
const LEAST_PT: f64 = 500.0;
/// Rapidity is Gaussian about 0. Outside this range, the daughters cannot both be in the acceptance.
const RAPIDITY_WIDTH: f64 = 3.5;
const RAPIDITY_RANGE: [f64; 2] = [1.5, 5.0];

struct Mode {
    mother: Species,
    daughters: [Species; 2],
    /// The mean lifetime times the speed of light.
    c_tau: f64,
    /// The spectrum is pT / (1 + (pT / scale)²)^power, from `least_pt` on.
    scale: f64,
    power: f64,
    least_pt: f64,
}

impl Mode {
    fn of(signal: Signal) -> Self {
        match signal {
            Signal::D0 => Self {
                mother: Species::D0,
                daughters: [Species::KAON.conjugate(), Species::PION],
                c_tau: 0.1229,
                scale: 3000.0,
                power: 3.0,
                least_pt: 2000.0,
            },
            Signal::JPsi => Self {
                mother: Species::J_PSI,
                daughters: [Species::MUON, Species::MUON.conjugate()],
                c_tau: 0.0,
                scale: 4800.0,
                power: 4.0,
                least_pt: 0.0,
            },
        }
    }

    fn draw_momentum(&self, random: &mut Random) -> Vector {
        let at_cut = 1.0 + (self.least_pt / self.scale) * (self.least_pt / self.scale);
        let pt = self.scale * (at_cut * libm::pow(random.uniform(), 1.0 / (1.0 - self.power)) - 1.0).sqrt();
        let rapidity = loop {
            let [rapidity, _] = random.normal_pair(RAPIDITY_WIDTH);
            if (RAPIDITY_RANGE[0]..RAPIDITY_RANGE[1]).contains(&rapidity) {
                break rapidity;
            }
        };
        let [x, y] = random.azimuth();
        [pt * x, pt * y, norm([pt, self.mother.mass, 0.0]) * libm::sinh(rapidity)]
    }
}

fn is_accepted(momentum: Vector) -> bool {
    let pt = norm([momentum[0], momentum[1], 0.0]);
    let eta = libm::asinh(momentum[2] / pt);
    pt > LEAST_PT && norm(momentum) > LEAST_P && (ACCEPTANCE[0]..ACCEPTANCE[1]).contains(&eta)
}

/// Appends one signal particle from the collision that made `sibling`, and then its two daughters.
pub fn add(signal: Signal, sibling: Generated, particles: &mut Vec<Generated>, random: &mut Random) {
    let mode = Mode::of(signal);
    let (species, daughters) = if random.chance(0.5) {
        (mode.mother, mode.daughters)
    } else {
        (mode.mother.conjugate(), mode.daughters.map(Species::conjugate))
    };
    let (mother, momenta) = loop {
        let mother = Generated { species, momentum: mode.draw_momentum(random), ..sibling };
        let momenta = mother.decay(daughters, random);
        if momenta.into_iter().all(is_accepted) {
            break (mother, momenta);
        }
    };
    let origin = advance(mother.origin, random.exponential(mode.c_tau) / species.mass, mother.momentum);
    let source = Source::SignalDecay(particles.len());
    particles.push(mother);
    particles.extend([0, 1].map(|i| Generated { species: daughters[i], origin, momentum: momenta[i], source }));
}
