//! `exp(-t^2 / 2)`, with `t = (x - mu) / sigma`.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use super::{Arguments, Expr, Kind, Shape, Signature};

pub struct Gaussian;

/// The exponent at `x`.
fn exponent<'a>(x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
    let t = (x - arguments[0]) / arguments[1];
    -0.5 * t * t
}

/// The highest exponent in the range. It is taken out, so that a range far from the peak does not underflow.
fn highest<'a>(arguments: &Arguments<'a>) -> Expr<'a> {
    exponent(arguments.clamp(arguments[0]), arguments)
}

/// The integral of `exp(-t^2 / 2 - highest)` from `a` to `b`, to full relative precision in the tails too.
pub fn area<'a>(a: Expr<'a>, b: Expr<'a>, highest: Expr<'a>) -> Expr<'a> {
    // Mirrored so that `far` is the end that is further from the peak, and positive.
    let below = (a + b).less_than(0.0);
    let (near, far) = (below.select(-b, a) * FRAC_1_SQRT_2, below.select(-a, b) * FRAC_1_SQRT_2);
    let beyond = |z: Expr<'a>| z.erfcx() * (-(z * z) - highest).exp();
    let central = (far.erf() - near.erf()) * (-highest).exp();
    near.less_than(0.5).select(central, beyond(near) - beyond(far)) * FRAC_PI_2.sqrt()
}

impl Shape for Gaussian {
    fn signature(&self) -> Signature {
        Signature::new("gaussian").parameter("mu", Kind::Position).parameter("sigma", Kind::Width)
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        (exponent(x, arguments) - highest(arguments)).exp()
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let (mu, sigma) = (arguments[0], arguments[1]);
        Some(sigma * area((from - mu) / sigma, (to - mu) / sigma, highest(arguments)))
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}
