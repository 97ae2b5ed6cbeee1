//! Landau's distribution, from polynomials that are fitted to its integral representations at the first use.

use std::f64::consts::{E, LN_2, PI};
use std::sync::LazyLock;

use hadrix_expr::{Array, Expr};
use nalgebra::{DMatrix, DVector};

/// The pieces are equal in `s = log(v + SHIFT)`, and run from `v = -8`, where the density is `exp(-1094)`, to 7e10.
const SHIFT: f64 = 10.0;
const FIRST: f64 = LN_2;
const WIDTH: f64 = 0.125;
const PIECES: usize = 195;
const COEFFICIENTS: usize = 15;

/// For each power, its coefficient in each piece.
static TABLE: LazyLock<Vec<Array>> = LazyLock::new(|| {
    let node = |index: usize| (PI * (index as f64 + 0.5) / COEFFICIENTS as f64).cos();
    let powers = DMatrix::from_fn(COEFFICIENTS, COEFFICIENTS, |index, power| node(index).powi(power as i32)).lu();
    let fit = |piece: usize| {
        let s = |index| FIRST + WIDTH * (piece as f64 + 0.5 + 0.5 * node(index));
        let values = DVector::from_fn(COEFFICIENTS, |index, _| remainder(s(index).exp() - SHIFT) + 2.0 * s(index));
        powers.solve(&values).expect("the nodes are distinct")
    };
    let pieces: Vec<_> = (0..PIECES).map(fit).collect();
    (0..COEFFICIENTS).map(|power| pieces.iter().map(|piece| piece[power]).collect()).collect()
});

/// The logarithm of the density, plus `exp(-1 - v)`.
fn remainder(v: f64) -> f64 {
    if v < 4.0 {
        // Zolotarev's form, which does not oscillate.
        const STEPS: u32 = 400;
        let term = |step: u32| {
            let angle = PI * (f64::from(step) + 0.5) / f64::from(STEPS);
            let exponent = (angle / angle.sin()).ln() - angle / angle.tan();
            (exponent - v - (exponent.exp() - 1.0 / E) * (-v).exp()).exp()
        };
        return ((0..STEPS).map(term).sum::<f64>() / f64::from(STEPS)).ln();
    }
    // Landau's own, in the logarithm of u.
    const STEP: f64 = 0.125;
    let term = |step: i32| {
        let logarithm = STEP * f64::from(step) - v.ln();
        let u = logarithm.exp();
        u * (-u * (logarithm + v)).exp() * (PI * u).sin()
    };
    ((-150..34).map(term).sum::<f64>() * STEP / PI).ln() + (-1.0 - v).exp()
}

/// The logarithm of `1 / pi` times the integral of `exp(-u log(u) - v u) sin(pi u)` over all positive `u`.
pub fn log_landau(v: Expr<'_>) -> Expr<'_> {
    let s = (v + SHIFT).max(FIRST.exp()).log();
    let place = ((s - FIRST) / WIDTH).min(PIECES as f64);
    let piece = place.hold().floor().min(PIECES as f64 - 1.0).max(0.0);
    let within = 2.0 * (place - (piece + 0.5));
    within.polynomial(TABLE.iter().map(|coefficients| coefficients.at(piece))) - 2.0 * s - (-1.0 - v).exp()
}
