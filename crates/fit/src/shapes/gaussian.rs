//! `exp(-t^2 / 2)`, with `t = (x - mu) / sigma`, and shapes that are made of it alone.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use super::{Arguments, Expr, Kind, Shape, Signature};

pub struct Gaussian;

pub struct Scaled;

pub struct Kernels;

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
        Signature::peak("gaussian").formula("`G(t)`")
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

impl Scaled {
    fn plain<'a>(arguments: &Arguments<'a>) -> Arguments<'a> {
        let parameters = vec![arguments[0] + arguments[2], arguments[1] * (1.0 + arguments[3])];
        Arguments { parameters, ..*arguments }
    }
}

impl Shape for Scaled {
    fn signature(&self) -> Signature {
        Signature::peak("scaled_gaussian")
            .parameter("delta", Kind::Position)
            .parameter("epsilon", Kind::Number)
            .formula("A Gaussian with the mean `mu + delta` and the width `sigma (1 + epsilon)`")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        Gaussian.value(x, &Self::plain(arguments))
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        Gaussian.integral(from, to, &Self::plain(arguments))
    }

    fn must_be_positive<'a>(&self, parameters: &[Expr<'a>]) -> Vec<(&'static str, Expr<'a>)> {
        vec![("1 + epsilon", 1.0 + parameters[3])]
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

impl Kernels {
    /// The sum of `term` for each point, which it takes as the mean of a Gaussian.
    fn sum<'a>(arguments: &Arguments<'a>, term: impl Fn(Expr<'a>) -> Expr<'a>) -> Expr<'a> {
        arguments.parameters[2..].iter().fold(term(arguments[1]), |sum, &point| sum + term(point))
    }
}

impl Shape for Kernels {
    fn signature(&self) -> Signature {
        Signature::new("kde")
            .parameter("h", Kind::Width)
            .parameter("p1", Kind::Position)
            .series("p", 2, Kind::Position)
            .formula("The sum of `G((x - p) / h)` over the points. For a sample, use [a template](templates.md)")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        Self::sum(arguments, |point| {
            let t = (x - point) / arguments[0];
            (-0.5 * t * t).exp()
        })
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let h = arguments[0];
        Some(h * Self::sum(arguments, |point| area((from - point) / h, (to - point) / h, h.number(0.0))))
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}
