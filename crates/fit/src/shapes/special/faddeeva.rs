//! The Faddeeva function, by the trapezoidal rule with a correction for the pole (M. Al Azah and S. N. Chandler-Wilde,
//! SIAM J. Numer. Anal. 59 (2021) 2346).

use std::f64::consts::{PI, TAU};

use hadrix_expr::{Array, Expr};

/// Pairs of nodes.
const TERMS: u32 = 12;

/// The real and the imaginary part of `w(x + iy)`, for `y >= 0`.
pub fn faddeeva<'a>(x: Expr<'a>, y: Expr<'a>) -> [Expr<'a>; 2] {
    let step = (PI / f64::from(TERMS)).sqrt();
    // Of the whole and the half multiples of the step, the nodes are those that keep away from `x`.
    let place = x.hold() / step + 0.25;
    let takes_halves = (place - place.floor()).less_than(0.5);
    let of_node = |index: Expr<'a>, function: &dyn Fn(f64) -> f64| {
        let at = |offset| (0..TERMS).map(|k| function((f64::from(k) + offset) * step)).collect::<Array>().at(index);
        takes_halves.select(at(0.5), at(0.0))
    };
    let weight = |t: f64| (if t == 0.0 { 1.0 } else { 2.0 }) * step / PI * (-t * t).exp();
    let (real, imaginary) = (x * x - y * y, 2.0 * x * y);
    let [plain, second] = [0, 2].map(|power| {
        x.builder().sum(TERMS, |index| {
            let distance = real - of_node(index, &|t| t * t);
            of_node(index, &|t| weight(t) * t.powi(power)) * (1.0 / (distance * distance + imaginary * imaginary))
        })
    });
    let plain = (x * x + y * y) * plain;

    let (sign, fall, phase) = (takes_halves.select(1.0, -1.0), (-TAU / step * y).exp(), TAU / step * x);
    let (along, across) = (sign * fall + phase.cos(), phase.sin());
    let size = 2.0 * sign * (-real - TAU / step * y).exp() / (1.0 - fall * fall + 2.0 * sign * fall * along);
    let (cos, sin) = (imaginary.cos(), imaginary.sin());
    let pole = |part: Expr<'a>| y.hold().less_than(PI / step).select(size * part, 0.0);
    [y * (plain + second) + pole(along * cos + across * sin), x * (plain - second) + pole(across * cos - along * sin)]
}
