//! The modified Bessel function of the second kind, as half the integral of `exp(nu t - z cosh(t))` over all `t`.

use hadrix_expr::{Binary, Expr};

use super::{reach_of_cosh, reach_of_ramp};

/// Equal steps, which on such an integrand converge exponentially.
const STEPS: u32 = 96;

/// The logarithm of `K_nu(z)`, for `z > 0`.
pub fn log_bessel_k<'a>(nu: Expr<'a>, z: Expr<'a>) -> Expr<'a> {
    let nu = nu.less_than(0.0).select(-nu, nu);
    let (order, argument) = (nu.hold(), z.hold());
    let (peak, radius) = ((order / argument).asinh(), order.binary(Binary::Hypot, argument));
    let highest = order * peak - radius;
    // At a distance d from the peak, the exponent is lower by (radius - nu) (cosh(d) - 1) + nu (exp(d) - 1 - d).
    let below = reach_of_cosh(argument * argument / (radius + order)).min(reach_of_ramp(order));
    let step = (below + reach_of_cosh(radius)) / f64::from(STEPS);
    let sum = z.builder().sum(STEPS, |index| {
        let t = peak - below + step * (index + 0.5);
        let grown = t.exp();
        (nu * t - z * (0.5 * (grown + 1.0 / grown)) - highest).exp()
    });
    highest + (0.5 * step * sum).log()
}
