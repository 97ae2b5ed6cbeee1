//! A Gaussian core with a power-law tail, on the low side if `alpha` is positive.
//!
//! With `a = abs(alpha)` and `v = sign(alpha) (x - mu) / sigma`, the tail below `v = -a` is
//! `exp(-a^2 / 2) (1 + z)^-n`, where `z = -a (v + a) / n`. The textbook's `(n / a)^n` is never formed.

use super::exponential::exprel;
use super::{Arguments, Expr, Kind, Shape, Signature, gaussian};

/// Up to this, a fixed whole `n` is worth multiplying out.
const HIGHEST_PLAIN_POWER: u8 = 16;

pub struct CrystalBall;

struct Terms<'a> {
    mu: Expr<'a>,
    /// `v` for each unit of `x`.
    scale: Expr<'a>,
    a: Expr<'a>,
    n: Expr<'a>,
}

impl<'a> Terms<'a> {
    fn of(arguments: &Arguments<'a>) -> Self {
        let (mu, sigma, alpha, n) = (arguments[0], arguments[1], arguments[2], arguments[3]);
        let sign = alpha.less_than(0.0).select(-1.0, 1.0);
        Self { mu, scale: sign / sigma, a: sign * alpha, n }
    }

    fn v(&self, x: Expr<'a>) -> Expr<'a> {
        (x - self.mu) * self.scale
    }

    fn in_tail(&self, v: Expr<'a>) -> Expr<'a> {
        v.less_than(-self.a)
    }

    fn z(&self, v: Expr<'a>) -> Expr<'a> {
        -self.a / self.n * (v + self.a)
    }

    fn tail_exponent(&self, v: Expr<'a>) -> Expr<'a> {
        -0.5 * self.a * self.a - self.n * self.z(v).log1p()
    }

    fn exponent(&self, v: Expr<'a>) -> Expr<'a> {
        self.in_tail(v).select(self.tail_exponent(v), -0.5 * v * v)
    }

    /// The highest exponent in the range, which is taken out as for a Gaussian.
    fn highest(&self, arguments: &Arguments<'a>) -> Expr<'a> {
        self.exponent(self.v(arguments.clamp(self.mu)))
    }
}

impl Shape for CrystalBall {
    fn signature(&self) -> Signature {
        Signature::new("crystal_ball")
            .parameter("mu", Kind::Position)
            .parameter("sigma", Kind::Width)
            .parameter("alpha", Kind::NonZero)
            .optional("n", Kind::Positive, 2.0)
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let terms = Terms::of(arguments);
        let (v, highest) = (terms.v(x), terms.highest(arguments));
        let Some(n) = (1..=HIGHEST_PLAIN_POWER).find(|&n| terms.n.as_constant() == Some(n.into())) else {
            return (terms.exponent(v) - highest).exp();
        };
        let inverse = 1.0 / (1.0 + terms.z(v));
        let tail = (0..n).fold((-0.5 * terms.a * terms.a - highest).exp(), |product, _| product * inverse);
        terms.in_tail(v).select(tail, (-0.5 * v * v - highest).exp())
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let terms = Terms::of(arguments);
        let Terms { a, n, scale, .. } = terms;
        let (highest, mirrored) = (terms.highest(arguments), scale.less_than(0.0));
        let (low, high) = (terms.v(mirrored.select(to, from)), terms.v(mirrored.select(from, to)));
        let (has_tail, lacks_core) = (terms.in_tail(low), terms.in_tail(high));

        let core = gaussian::area(has_tail.select(-a, low), high, highest);

        // In the logarithm of 1 + z the tail is an exponential, whose integral is continuous through n = 1.
        let near = lacks_core.select(high, -a);
        let reach = (1.0 + terms.z(near)) * n / a;
        let length = ((near - low) / reach).log1p();
        let tail = (terms.tail_exponent(near) - highest).exp() * reach * length * exprel((1.0 - n) * length);

        Some(arguments[1] * (lacks_core.select(0.0, core) + has_tail.select(tail, 0.0)))
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}
