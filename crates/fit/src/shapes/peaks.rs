//! Skewed and heavy-tailed peaks.

use std::f64::consts::LN_2;

use super::special::{exprel, log_landau, logrel};
use super::tails::with_two_widths;
use super::{Arguments, Expr, Kind, Shape, Signature, gaussian};

/// Stands for an infinite number of standard deviations, and has a slope of zero.
const FAR: f64 = 1e4;

/// Of Landau's distribution.
const MODE: f64 = -0.222_78;

/// `exp(exponent(x))`, over its value at the point of the range that is nearest to `peak`.
pub fn below_peak<'a>(
    x: Expr<'a>,
    peak: Expr<'a>,
    arguments: &Arguments<'a>,
    exponent: impl Fn(Expr<'a>) -> Expr<'a>,
) -> Expr<'a> {
    (exponent(x) - exponent(arguments.clamp(peak)).hold()).exp()
}

/// The highest exponent of a unit Gaussian in `z`, which rises with the observable.
fn highest<'a>(arguments: &Arguments<'a>, z: impl Fn(Expr<'a>) -> Expr<'a>) -> Expr<'a> {
    let nearest = z(arguments.low).max(z(arguments.high).min(0.0));
    super::finite(-0.5 * nearest * nearest).hold()
}

pub struct Cruijff;

impl Shape for Cruijff {
    fn signature(&self) -> Signature {
        with_two_widths("cruijff")
            .parameter("alpha_l", Kind::NonNegative)
            .parameter("alpha_r", Kind::NonNegative)
            .formula("`exp(-d^2 / (2 sigma^2 + alpha d^2))`, with `d = x - mu` and that side's parameters")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        below_peak(x, arguments[0], arguments, |x| {
            let d = x - arguments[0];
            let side = |side: usize| 2.0 * arguments[1 + side] * arguments[1 + side] + arguments[3 + side] * (d * d);
            -(d * d) / d.less_than(0.0).select(side(0), side(1))
        })
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

pub struct StudentT;

impl Shape for StudentT {
    fn signature(&self) -> Signature {
        Signature::peak("student_t").parameter("nu", Kind::Positive).formula("`(1 + t^2 / nu)^(-(nu + 1) / 2)`")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let (mu, sigma, nu) = (arguments[0], arguments[1], arguments[2]);
        below_peak(x, mu, arguments, |x| -0.5 * (nu + 1.0) * ((x - mu) * (x - mu) / (sigma * sigma * nu)).log1p())
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

pub struct Landau;

impl Shape for Landau {
    fn signature(&self) -> Signature {
        Signature::new("landau").parameter("loc", Kind::Position).parameter("sigma", Kind::Width).formula(
            "The integral of `exp(-u log(u) - v u) sin(pi u)` over `u > 0`, with `v = (x - loc) / sigma`. \
             The mode is at `loc - 0.22278 sigma`",
        )
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let (loc, sigma) = (arguments[0], arguments[1]);
        below_peak(x, loc + MODE * sigma, arguments, |x| log_landau((x - loc) / sigma))
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

pub struct JohnsonSu;

impl JohnsonSu {
    fn z<'a>(x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        arguments[2] + arguments[3] * ((x - arguments[0]) / arguments[1]).asinh()
    }
}

impl Shape for JohnsonSu {
    fn signature(&self) -> Signature {
        Signature::peak("johnson_su")
            .parameter("gamma", Kind::Number)
            .parameter("delta", Kind::Positive)
            .formula("`G(gamma + delta asinh(t)) / sqrt(1 + t^2)`")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let (t, z) = ((x - arguments[0]) / arguments[1], Self::z(x, arguments));
        (-0.5 * z * z - highest(arguments, |x| Self::z(x, arguments))).exp() / (1.0 + t * t).sqrt()
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let z = |x| Self::z(x, arguments);
        Some(arguments[1] / arguments[3] * gaussian::area(z(from), z(to), highest(arguments, z)))
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

pub struct Novosibirsk;

impl Novosibirsk {
    /// `sigma q / sinh(q)`.
    fn width<'a>(arguments: &Arguments<'a>) -> Expr<'a> {
        let q = arguments[2] * (2.0 * LN_2).sqrt();
        arguments[1] * q.exp() / exprel(2.0 * q)
    }

    /// `log(y) / tail`, and whether `y` is positive.
    fn z<'a>(x: Expr<'a>, arguments: &Arguments<'a>) -> (Expr<'a>, Expr<'a>) {
        let (t, tail) = ((x - arguments[0]) / Self::width(arguments), arguments[2]);
        let is_inside = (tail * t).greater_than(-1.0);
        (is_inside.select(t * logrel(tail * t), tail.greater_than(0.0).select(-FAR, FAR)), is_inside)
    }
}

impl Shape for Novosibirsk {
    fn signature(&self) -> Signature {
        Signature::peak("novosibirsk").parameter("tail", Kind::Number).formula(
            "`G(log(y) / tail)` for `y > 0`, and otherwise 0, with `y = 1 + tail t sinh(q) / q` and \
             `q = tail sqrt(log(4))`. A `tail` of 0 gives a Gaussian",
        )
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let (z, is_inside) = Self::z(x, arguments);
        is_inside.select((-0.5 * z * z - highest(arguments, |x| Self::z(x, arguments).0)).exp(), 0.0)
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let (z, tail) = (|x| Self::z(x, arguments).0, arguments[2]);
        let area = gaussian::area(z(from) - tail, z(to) - tail, highest(arguments, z) - 0.5 * tail * tail);
        Some(Self::width(arguments) * area)
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

pub struct LogNormal;

impl LogNormal {
    fn z<'a>(x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        x.greater_than(0.0).select((x.log() - arguments[0]) / arguments[1], -FAR)
    }
}

impl Shape for LogNormal {
    fn signature(&self) -> Signature {
        Signature::new("log_normal")
            .parameter("mu", Kind::Number)
            .parameter("sigma", Kind::Positive)
            .formula("`G((log(x) - mu) / sigma) / x` for `x > 0`, and otherwise 0")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let z = Self::z(x, arguments);
        x.greater_than(0.0).select((-0.5 * z * z - highest(arguments, |x| Self::z(x, arguments))).exp() / x, 0.0)
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let z = |x| Self::z(x, arguments);
        Some(arguments[1] * gaussian::area(z(from), z(to), highest(arguments, z)))
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}
