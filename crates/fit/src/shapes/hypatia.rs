//! A generalised hyperbolic core with two power-law tails (D. Martínez Santos and F. Dupertuis, Nucl. Instrum. Meth.
//! A 764 (2014) 150).

use super::peaks::below_peak;
use super::special::log_bessel_k;
use super::{Arguments, Expr, Kind, Shape, Signature};

pub struct Hypatia;

/// The logarithm of the core at a distance `d` from `mu`, and its slope.
fn core<'a>(d: Expr<'a>, arguments: &Arguments<'a>) -> [Expr<'a>; 2] {
    let (sigma, lam, zeta, beta) = (arguments[1], arguments[2], arguments[3], arguments[4]);
    let (order, variance) = (lam - 0.5, sigma * sigma);
    let limit = [order * (d * d / variance).log1p(), 2.0 * order * d / (variance + d * d)];

    let delta_squared = variance * zeta * (log_bessel_k(lam, zeta) - log_bessel_k(lam + 1.0, zeta)).exp();
    let root = (1.0 + d * d / delta_squared).sqrt();
    let bessel = log_bessel_k(order, zeta * root);
    let slope = -zeta * d / (delta_squared * root) * (log_bessel_k(order - 1.0, zeta * root) - bessel).exp();

    let has_bessel = zeta.greater_than(0.0);
    [beta * d + has_bessel.select(order * root.log() + bessel, limit[0]), beta + has_bessel.select(slope, limit[1])]
}

impl Shape for Hypatia {
    fn signature(&self) -> Signature {
        let core = Signature::peak("hypatia")
            .parameter("lam", Kind::Number)
            .parameter("zeta", Kind::NonNegative)
            .parameter("beta", Kind::Number);
        ["a_l", "n_l", "a_r", "n_r"].into_iter().fold(core, |it, name| it.parameter(name, Kind::Positive)).formula(
            "For `d = x - mu` from `-a_l sigma` to `a_r sigma`: `g = exp(beta d) r^(lam - 1/2) K(lam - 1/2, zeta r)`, \
             with Bessel's `K` and `r^2 = 1 + t^2 K(lam + 1, zeta) / (zeta K(lam, zeta))`. For `zeta = 0` it is \
             `exp(beta d) (1 + t^2)^(lam - 1/2)`, which is not the limit of that, so do not let a free `zeta` reach 0. \
             Beyond a junction `j`: `g(j) (1 - (d - j) g'(j) / (n g(j)))^-n`",
        )
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let (mu, sigma) = (arguments[0], arguments[1]);
        let (left, right) = (-arguments[5] * sigma, arguments[7] * sigma);
        below_peak(x, mu, arguments, |x| {
            let d = x - mu;
            let tail = |junction: Expr<'a>, n: Expr<'a>| {
                let [exponent, slope] = core(junction, arguments);
                exponent - n * (-slope / n * (d - junction)).log1p()
            };
            let not_left = d.greater_than(right).select(tail(right, arguments[8]), core(d, arguments)[0]);
            d.less_than(left).select(tail(left, arguments[6]), not_left)
        })
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}
