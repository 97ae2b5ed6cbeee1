//! Momenta, spin factors and barrier factors of a resonance in one pair of daughters.

use hadrix_expr::Expr;

use super::{Convention, Frame, Wave};

/// Källén's function of `s` and the squares of two masses.
fn kallen<'a>(s: Expr<'a>, a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
    (s - (a + b) * (a + b)) * (s - (a - b) * (a - b))
}

pub(super) fn power(base: Expr<'_>, exponent: u32) -> Expr<'_> {
    (0..exponent).fold(base.number(1.0), |product, _| product * base)
}

/// The denominator of Blatt and Weisskopf's factor: 1, `1 + z`, `9 + 3 z + z^2` and so on.
fn blatt_weisskopf(spin: u32, z: Expr<'_>) -> Expr<'_> {
    let factorial = |n: u32| (1..=n).map(f64::from).product::<f64>();
    let coefficient = |k: u32| {
        factorial(spin + k) * factorial(2 * k) / (factorial(spin - k) * factorial(k).powi(2) * 4_f64.powi(k as i32))
    };
    z.polynomial((0..=spin).rev().map(coefficient).collect::<Vec<_>>())
}

/// A point of the Dalitz plot, as a resonance that decays to A and B sees it. C is the bachelor.
pub(super) struct Site<'a, 'w> {
    pub wave: &'w Wave,
    /// The squared mass of A and B, and that of A and C less that of B and C.
    pub s: Expr<'a>,
    pub difference: Expr<'a>,
    pub parent: Expr<'a>,
    /// Of A, B and C.
    pub masses: [Expr<'a>; 3],
    /// Those from which the break-up momentum is computed.
    pub pair: [Expr<'a>; 2],
    /// Of the resonance and of the parent.
    pub radii: [Expr<'a>; 2],
}

impl<'a> Site<'a, '_> {
    pub fn is_goofit(&self) -> bool {
        self.wave.convention == Convention::GooFit
    }

    /// The spin that the spin factor and the barriers get.
    fn order(&self) -> u32 {
        if self.is_goofit() && self.wave.spin > 2 { 1 } else { self.wave.spin }
    }

    /// The momentum of each of two particles whose squared mass together is `s`.
    pub fn momentum(&self, s: Expr<'a>, [a, b]: [Expr<'a>; 2]) -> Expr<'a> {
        if !self.is_goofit() {
            return (kallen(s, a, b).max(0.0) / (4.0 * s)).sqrt();
        }
        let root = |mass: Expr<'a>| {
            let square = 1.0 - mass * mass / s;
            square.less_than(0.0).select(1.0, square).sqrt()
        };
        0.5 * s.sqrt() * root(a + b) * root(a - b)
    }

    /// The momentum at the pole. Below the threshold the published form takes an effective mass within the plot.
    pub fn pole_momentum(&self, mass: Expr<'a>, pair: [Expr<'a>; 2]) -> Expr<'a> {
        if self.is_goofit() {
            return self.momentum(mass * mass, pair);
        }
        let (low, high) = (pair[0] + pair[1], self.parent - self.masses[2]);
        let effective = low + (high - low) / (1.0 + (-2.0 * (mass - 0.5 * (low + high)) / (high - low)).exp());
        let mass = mass.greater_than(low).select(mass, effective);
        self.momentum(mass * mass, pair)
    }

    /// The square of the bachelor's momentum, or of what GooFit's normalised barrier takes for it.
    fn bachelor(&self, s: Expr<'a>) -> Expr<'a> {
        let (parent, bachelor) = (self.parent, self.masses[2]);
        match (self.is_goofit(), self.wave.is_normalised) {
            (true, true) => power(self.momentum(s, [parent, bachelor]) * s.sqrt() / parent, 2),
            (true, false) => power(self.momentum(parent * parent, [s.sqrt(), bachelor]), 2),
            (false, _) => {
                let frame = if self.wave.frame == Frame::Parent { parent * parent } else { s };
                s.less_than(power(parent - bachelor, 2)).select(kallen(s, parent, bachelor), 0.0) / (4.0 * frame)
            }
        }
    }

    /// The square of a barrier factor, from those of the momentum here and at the pole.
    fn barrier(&self, radius: Expr<'a>, [here, pole]: [Expr<'a>; 2], is_normalised: bool) -> Expr<'a> {
        let (spin, z) = (self.order(), radius * radius * here);
        match (is_normalised, self.is_goofit(), spin) {
            (.., 0) => z.number(1.0),
            (true, ..) if radius.as_constant() == Some(0.0) => z.number(1.0),
            (true, ..) => blatt_weisskopf(spin, radius * radius * pole) / blatt_weisskopf(spin, z),
            (false, false, _) => blatt_weisskopf(spin, z.number(1.0)) / blatt_weisskopf(spin, z),
            (false, true, 1) => 2.0 * z,
            (false, true, _) => 13.0 * z / power(z - 3.0, 2) + 9.0 * z * z,
        }
    }

    fn momenta(&self, mass: Expr<'a>) -> [Expr<'a>; 2] {
        [self.momentum(self.s, self.pair), self.pole_momentum(mass, self.pair)]
    }

    /// `(q / q0)^(2 L + 1) F^2`, by which a width runs besides its factor `m0 / sqrt(s)`.
    pub fn running(&self, mass: Expr<'a>) -> Expr<'a> {
        let [q, q0] = self.momenta(mass);
        let is_normalised = self.wave.is_normalised || !self.is_goofit();
        power(q / q0, 2 * self.wave.spin + 1) * self.barrier(self.radii[0], [q * q, q0 * q0], is_normalised)
    }

    /// Zemach's factor: `(-4 p q)^L` times the monic Legendre polynomial of the helicity angle's cosine.
    fn spin_factor(&self) -> Expr<'a> {
        let (s, parent, [a, b, c]) = (self.s, self.parent, self.masses);
        let first = self.difference - (parent * parent - c * c) * (a * a - b * b) / s;
        let scale = kallen(s, parent, c) * kallen(s, a, b) / (s * s);
        let next = |[lower, upper]: [Expr<'a>; 2], n: u32| {
            [upper, first * upper - f64::from(n * n) / f64::from(4 * n * n - 1) * scale * lower]
        };
        if self.order() == 0 { s.number(1.0) } else { (1..self.order()).fold([s.number(1.0), first], next)[1] }
    }

    /// The product of both barrier factors and the spin factor.
    pub fn vertices(&self, mass: Expr<'a>) -> Expr<'a> {
        let is_normalised = self.wave.is_normalised;
        let own = self.barrier(self.radii[0], self.momenta(mass).map(|q| q * q), is_normalised);
        let parents = self.barrier(self.radii[1], [self.s, mass * mass].map(|s| self.bachelor(s)), is_normalised);
        (own * parents).sqrt() * self.spin_factor()
    }
}
