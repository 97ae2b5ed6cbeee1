//! Gaussian cores with tails.
//!
//! All are written for a tail below `v = -a`, where `v` is the distance from the peak in units of the width.

use super::special::exprel;
use super::{Arguments, Expr, Kind, Shape, Signature, gaussian};

/// Up to this, a fixed whole `n` is worth multiplying out.
const HIGHEST_PLAIN_POWER: u8 = 16;

#[derive(Clone, Copy)]
enum Tail<'a> {
    None,
    /// `exp(-a^2 / 2) (1 + z)^-n`, where `z = -a (v + a) / n`. The textbook's `(n / a)^n` is never formed.
    Power {
        a: Expr<'a>,
        n: Expr<'a>,
    },
    /// The limit of that for a large `n`.
    Exponential {
        a: Expr<'a>,
    },
}

fn z<'a>(v: Expr<'a>, a: Expr<'a>, n: Expr<'a>) -> Expr<'a> {
    -a / n * (v + a)
}

impl<'a> Tail<'a> {
    fn junction(self) -> Option<Expr<'a>> {
        match self {
            Self::None => None,
            Self::Power { a, .. } | Self::Exponential { a } => Some(-a),
        }
    }

    fn own_exponent(self, v: Expr<'a>) -> Expr<'a> {
        match self {
            Self::None => -0.5 * v * v,
            Self::Power { a, n } => -0.5 * a * a - n * z(v, a, n).log1p(),
            Self::Exponential { a } => -0.5 * a * a + a * (v + a),
        }
    }

    /// Of the core or the tail.
    fn exponent(self, v: Expr<'a>) -> Expr<'a> {
        let core = -0.5 * v * v;
        self.junction().map_or(core, |junction| v.less_than(junction).select(self.own_exponent(v), core))
    }

    /// The integral of `exp(exponent - highest)`.
    fn area(self, low: Expr<'a>, high: Expr<'a>, highest: Expr<'a>) -> Expr<'a> {
        let Some(junction) = self.junction() else { return gaussian::area(low, high, highest) };
        let (has_tail, lacks_core) = (low.less_than(junction), high.less_than(junction));
        let core = gaussian::area(has_tail.select(junction, low), high, highest);
        let near = lacks_core.select(high, junction);
        let length = if let Self::Power { a, n } = self {
            // In the logarithm of 1 + z the tail is an exponential, whose integral is continuous through n = 1.
            let reach = (1.0 + z(near, a, n)) * n / a;
            let length = ((near - low) / reach).log1p();
            reach * length * exprel((1.0 - n) * length)
        } else {
            (near - low) * exprel(junction * (near - low))
        };
        let tail = (self.own_exponent(near) - highest).exp() * length;
        lacks_core.select(0.0, core) + has_tail.select(tail, 0.0)
    }
}

pub struct CrystalBall;

struct OneTail<'a> {
    mu: Expr<'a>,
    /// `v` for each unit of `x`.
    scale: Expr<'a>,
    a: Expr<'a>,
    tail: Tail<'a>,
    /// The highest exponent in the range, which is taken out as for a Gaussian.
    highest: Expr<'a>,
}

impl<'a> OneTail<'a> {
    fn of(arguments: &Arguments<'a>) -> Self {
        let (mu, sigma, alpha, n) = (arguments[0], arguments[1], arguments[2], arguments[3]);
        let sign = alpha.less_than(0.0).select(-1.0, 1.0);
        let (scale, a) = (sign / sigma, sign * alpha);
        let tail = Tail::Power { a, n };
        Self { mu, scale, a, tail, highest: tail.exponent((arguments.clamp(mu) - mu) * scale) }
    }
}

impl Shape for CrystalBall {
    fn signature(&self) -> Signature {
        Signature::peak("crystal_ball").parameter("alpha", Kind::NonZero).optional("n", Kind::Positive, 2.0).formula(
            "With `a = abs(alpha)` and `v = sign(alpha) t`: `G(v)` for `v > -a`, and otherwise \
                 `G(a) (1 - a (v + a) / n)^-n`. A positive `alpha` puts the tail on the low side",
        )
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let OneTail { mu, scale, a, tail, highest } = OneTail::of(arguments);
        let v = (x - mu) * scale;
        let Some(n) = (1..=HIGHEST_PLAIN_POWER).find(|&n| arguments[3].as_constant() == Some(n.into())) else {
            return (tail.exponent(v) - highest).exp();
        };
        let inverse = 1.0 / (1.0 + z(v, a, arguments[3]));
        let tail = (0..n).fold((-0.5 * a * a - highest).exp(), |product, _| product * inverse);
        v.less_than(-a).select(tail, (-0.5 * v * v - highest).exp())
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let OneTail { mu, scale, tail, highest, .. } = OneTail::of(arguments);
        let mirrored = scale.less_than(0.0);
        let [low, high] = [mirrored.select(to, from), mirrored.select(from, to)].map(|x| (x - mu) * scale);
        Some(arguments[1] * tail.area(low, high, highest))
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

/// A peak at the first parameter, with a width and a tail for each side.
pub enum TwoSided {
    Bifurcated,
    CrystalBall,
    Exponential,
}

struct Sides<'a>([(Expr<'a>, Tail<'a>); 2]);

impl<'a> Sides<'a> {
    fn exponent(&self, x: Expr<'a>, mu: Expr<'a>) -> Expr<'a> {
        let [(sigma_l, left), (sigma_r, right)] = self.0;
        x.less_than(mu).select(left.exponent((x - mu) / sigma_l), right.exponent((x - mu) / -sigma_r))
    }

    fn highest(&self, arguments: &Arguments<'a>) -> Expr<'a> {
        self.exponent(arguments.clamp(arguments[0]), arguments[0]).hold()
    }
}

impl Shape for TwoSided {
    fn signature(&self) -> Signature {
        match self {
            Self::Bifurcated => {
                with_two_widths("bifurcated_gaussian").formula("`G(t)`, with `sigma_l` below `mu` and `sigma_r` above")
            }
            Self::CrystalBall => ["alpha_l", "n_l", "alpha_r", "n_r"]
                .into_iter()
                .fold(with_two_widths("double_crystal_ball"), |it, name| it.parameter(name, Kind::Positive))
                .formula(
                    "With that side's parameters and `v = abs(t)`: `G(v)` for `v <= alpha`, and otherwise \
                     `G(alpha) (1 + alpha (v - alpha) / n)^-n`",
                ),
            Self::Exponential => Signature::peak("gauss_exp_tails")
                .parameter("k_l", Kind::Positive)
                .parameter("k_r", Kind::Positive)
                .formula(
                    "`exp(k_l^2 / 2 + k_l t)` for `t < -k_l`; `exp(k_r^2 / 2 - k_r t)` for `t > k_r`; else `G(t)`",
                ),
        }
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let sides = self.sides(arguments);
        (sides.exponent(x, arguments[0]) - sides.highest(arguments)).exp()
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let (sides, mu) = (self.sides(arguments), arguments[0]);
        let ([(sigma_l, left), (sigma_r, right)], highest) = (sides.0, sides.highest(arguments));
        // An end on the peak counts as being to its right, so that the slope by `mu` is taken once.
        let (has_left, lacks_right) = (from.less_than(mu), to.less_than(mu));
        let below = left.area((from - mu) / sigma_l, lacks_right.select((to - mu) / sigma_l, 0.0), highest);
        let above = right.area((mu - to) / sigma_r, has_left.select(0.0, (mu - from) / sigma_r), highest);
        Some(has_left.select(sigma_l * below, 0.0) + lacks_right.select(0.0, sigma_r * above))
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

pub fn with_two_widths(name: &'static str) -> Signature {
    Signature::new(name)
        .parameter("mu", Kind::Position)
        .parameter("sigma_l", Kind::Width)
        .parameter("sigma_r", Kind::Width)
}

impl TwoSided {
    fn sides<'a>(&self, arguments: &Arguments<'a>) -> Sides<'a> {
        Sides([0, 1].map(|side| match self {
            Self::Bifurcated => (arguments[1 + side], Tail::None),
            Self::CrystalBall => {
                (arguments[1 + side], Tail::Power { a: arguments[3 + 2 * side], n: arguments[4 + 2 * side] })
            }
            Self::Exponential => (arguments[1], Tail::Exponential { a: arguments[2 + side] }),
        }))
    }
}
