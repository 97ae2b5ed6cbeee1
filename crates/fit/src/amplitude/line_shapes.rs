//! The line shapes that have a formula of a few lines. `docs/amplitudes.md` gives each.

use std::f64::consts::PI;

use hadrix_expr::Expr;

use super::Complex;
use super::factors::{Site, power};

/// The charged and the neutral pion and kaon, each with its share of the Flatté width.
pub(super) const PIONS: [(f64, f64); 2] = [(0.139_570_18, 2.0 / 3.0), (0.134_976_6, 1.0 / 3.0)];
pub(super) const KAONS: [(f64, f64); 2] = [(0.493_677, 0.5), (0.497_614, 0.5)];

impl<'a> Site<'a, '_> {
    /// The relativistic Breit-Wigner propagator.
    pub fn breit_wigner(&self, mass: Expr<'a>, width: Expr<'a>) -> Complex<'a> {
        let width = width * mass / self.s.sqrt() * self.running(mass);
        Complex::new(mass * mass - self.s, -mass * width).inverse()
    }

    /// G. J. Gounaris and J. J. Sakurai's propagator (Phys. Rev. Lett. 21 (1968) 244), with loops of `pions`.
    pub fn gounaris_sakurai(&self, mass: Expr<'a>, width: Expr<'a>, pions: [Expr<'a>; 2]) -> Complex<'a> {
        let (s, pole, both) = (self.s, mass * mass, pions[0] + pions[1]);
        let (k, k0) = (self.momentum(s, pions), self.pole_momentum(mass, pions));
        let logarithm = |root: Expr<'a>, k: Expr<'a>| ((root + 2.0 * k) / both).log();
        let [h, h0] = [(s.sqrt(), k), (mass, k0)].map(|(root, k)| 2.0 / PI * k / root * logarithm(root, k));
        let slope = h0 * (1.0 / (8.0 * k0 * k0) - 0.5 / pole) + 0.5 / (PI * pole);
        let shift = width * pole / power(k0, 3) * (k * k * (h - h0) + (pole - s) * k0 * k0 * slope);
        let scaled = both * both / (4.0 * PI * k0 * k0);
        let d = scaled * (3.0 * logarithm(mass, k0) - mass / k0) + mass / (2.0 * PI * k0);
        let running = if self.is_goofit() { self.running(mass) } else { self.running(mass) * mass / s.sqrt() };
        Complex::new(pole - s + shift, -mass * width * running).inverse() * (1.0 + d * width / mass)
    }

    pub fn flatte(&self, [mass, coupling, ratio]: [Expr<'a>; 3]) -> Complex<'a> {
        let phase_space = |channels: [(f64, f64); 2]| {
            let each = channels.map(|(m, share)| Complex::root(1.0 - 4.0 * m * m / self.s) * mass.number(share));
            each[0] + each[1]
        };
        let width = (phase_space(PIONS) + phase_space(KAONS) * ratio) * (mass * coupling);
        (Complex::real(mass * mass - self.s) - width.times_i()).inverse()
    }

    pub fn lass(&self, parameters: [Expr<'a>; 8]) -> Complex<'a> {
        let [mass, width, length, range, size, phase, background, background_phase] = parameters;
        let (root, q) = (self.s.sqrt(), self.momentum(self.s, self.pair));
        let cotangent = 1.0 / length + 0.5 * range * q * q;
        let elastic = Complex::new(cotangent, -q);
        let propagator = match self.is_goofit() {
            true => Complex::new(mass * mass - self.s, mass * width * self.running(mass) / root).inverse(),
            false => self.breit_wigner(mass, width),
        };
        let size = size * mass * mass * width / self.pole_momentum(mass, self.pair);
        let resonance = Complex::polar(size, phase + 2.0 * background_phase) * elastic.conjugate() * propagator;
        // Without a phase there is no pole at the threshold.
        let shifted = if background_phase.as_constant() == Some(0.0) {
            root
        } else {
            root * (background_phase.cos() + cotangent / q * background_phase.sin())
        };
        (resonance + Complex::polar(background, background_phase) * shifted) / elastic * self.vertices(mass)
    }

    pub fn rho_omega(&self, parameters: [Expr<'a>; 7], pions: [Expr<'a>; 2]) -> Complex<'a> {
        let [omega_mass, omega_width, mass, width, re, im, delta] = parameters;
        let (rho, omega) = (self.gounaris_sakurai(mass, width, pions), self.breit_wigner(omega_mass, omega_width));
        let (one, mixing) = (Complex::real(mass.number(1.0)), delta * (mass + omega_mass));
        let direct = Complex::new(re, im) * omega * mixing;
        let mixed = match self.is_goofit() {
            true => one + direct * self.vertices(omega_mass),
            false => (one + direct) / (one - rho * omega * (mixing * mixing)),
        };
        rho * mixed * self.vertices(mass)
    }

    pub fn gaussian(&self, mass: Expr<'a>, sigma: Expr<'a>) -> Complex<'a> {
        Complex::real((-0.5 * power((self.s.sqrt() - mass) / sigma, 2)).exp() / sigma)
    }
}
