//! Species, and a particle as it is made.

use super::random::Random;
use crate::settings::Signal;

pub type Vector = [f64; 3];

pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn norm(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

/// `a + scale * b`.
pub fn advance(a: Vector, scale: f64, b: Vector) -> Vector {
    [a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]]
}

/// The unit vector `direction`, turned by two projected angles (given as tangents) about axes across it.
pub fn deflect(direction: Vector, [first, second]: [f64; 2]) -> Vector {
    // The branchless basis of Duff et al., "Building an orthonormal basis, revisited" (2017).
    let [x, y, z] = direction;
    let sign = 1f64.copysign(z);
    let a = -1.0 / (sign + z);
    let across = [[1.0 + sign * x * x * a, sign * x * y * a, -sign * x], [x * y * a, sign + y * y * a, -y]];
    let turned = advance(advance(direction, first, across[0]), second, across[1]);
    advance([0.0; 3], 1.0 / norm(turned), turned)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Species {
    pub pdg: i32,
    pub mass: f64,
    pub charge: i8,
}

impl Species {
    pub const ELECTRON: Self = Self { pdg: 11, mass: 0.510_999, charge: -1 };
    pub const MUON: Self = Self { pdg: 13, mass: 105.658, charge: -1 };
    pub const NEUTRINO: Self = Self { pdg: 14, mass: 0.0, charge: 0 };
    pub const PHOTON: Self = Self { pdg: 22, mass: 0.0, charge: 0 };
    pub const PION: Self = Self { pdg: 211, mass: 139.570, charge: 1 };
    pub const K_SHORT: Self = Self { pdg: 310, mass: 497.611, charge: 0 };
    pub const KAON: Self = Self { pdg: 321, mass: 493.677, charge: 1 };
    pub const D0: Self = Self { pdg: 421, mass: Signal::D0_MASS, charge: 0 };
    pub const J_PSI: Self = Self { pdg: 443, mass: 3096.9, charge: 0 };
    pub const PROTON: Self = Self { pdg: 2212, mass: 938.272, charge: 1 };
    pub const LAMBDA: Self = Self { pdg: 3122, mass: 1115.683, charge: 0 };

    pub fn conjugate(self) -> Self {
        if [Self::PHOTON, Self::K_SHORT, Self::J_PSI].contains(&self) {
            return self;
        }
        Self { pdg: -self.pdg, charge: -self.charge, ..self }
    }

    pub fn either_sign(self, random: &mut Random) -> Self {
        if random.chance(0.5) { self } else { self.conjugate() }
    }

    pub fn is_hadron(self) -> bool {
        self.pdg.abs() > 100
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// The collision with this index.
    Collision(usize),
    /// The decay of the strange particle with this index.
    StrangeDecay(usize),
    /// The decay of the signal particle with this index.
    SignalDecay(usize),
    /// The decay of the charged pion or kaon with this index.
    DecayInFlight(usize),
    /// The passage through material of the particle with this index.
    Material(usize),
}

/// A particle at its origin. Its index in the event's list is its key in the truth.
#[derive(Clone, Copy, Debug)]
pub struct Generated {
    pub species: Species,
    pub origin: Vector,
    pub momentum: Vector,
    pub source: Source,
}

impl Generated {
    pub fn energy(&self) -> f64 {
        (dot(self.momentum, self.momentum) + self.species.mass * self.species.mass).sqrt()
    }

    /// The momenta of two daughters, isotropic in this particle's rest frame.
    pub fn decay(&self, daughters: [Species; 2], random: &mut Random) -> [Vector; 2] {
        let (mass, [m1, m2]) = (self.species.mass, daughters.map(|daughter| daughter.mass));
        let rest_energy = (mass * mass + m1 * m1 - m2 * m2) / (2.0 * mass);
        let rest_p = (rest_energy * rest_energy - m1 * m1).sqrt();
        let (cos, [x, y]) = (random.between(-1.0, 1.0), random.azimuth());
        let sin = (1.0 - cos * cos).sqrt();
        let at_rest = [rest_p * sin * x, rest_p * sin * y, rest_p * cos];
        let boost = (dot(self.momentum, at_rest) / (self.energy() + mass) + rest_energy) / mass;
        let first = advance(at_rest, boost, self.momentum);
        [first, advance(self.momentum, -1.0, first)]
    }
}
