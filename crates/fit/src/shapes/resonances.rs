//! Breit-Wigner shapes.

use std::f64::consts::SQRT_2;

use super::special::faddeeva;
use super::{Arguments, Binary, Expr, Kind, Shape, Signature};

/// The square of the radius in the barrier factor, in 1 / GeV^2.
const RADIUS_SQUARED: f64 = 2.56;

pub struct BreitWigner;

impl Shape for BreitWigner {
    fn signature(&self) -> Signature {
        Signature::new("breit_wigner")
            .parameter("mu", Kind::Position)
            .parameter("gamma", Kind::Width)
            .formula("`1 / ((x - mu)^2 + gamma^2 / 4)`, so `gamma` is the full width")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let t = (x - arguments[0]) / (0.5 * arguments[1]);
        1.0 / (1.0 + t * t)
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let (mu, half) = (arguments[0], 0.5 * arguments[1]);
        // The difference of two angles, which does not cancel in a tail.
        Some(half * (half * (to - from)).binary(Binary::Atan2, half * half + (from - mu) * (to - mu)))
    }
}

pub struct Relativistic;

impl Shape for Relativistic {
    fn signature(&self) -> Signature {
        Signature::new("relativistic_bw")
            .parameter("m", Kind::Width)
            .parameter("gamma", Kind::Width)
            .formula("`1 / ((x^2 - m^2)^2 + m^2 gamma^2)`")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let m = arguments[0];
        let t = (x - m) * (x + m) / (m * arguments[1]);
        1.0 / (1.0 + t * t)
    }
}

pub struct Kinematic;

impl Shape for Kinematic {
    fn signature(&self) -> Signature {
        Signature::new("kinematic_bw")
            .parameter("mu", Kind::Position)
            .parameter("gamma", Kind::Width)
            .optional("m_big", Kind::Width, 1.8645)
            .optional("m_small", Kind::Width, 0.13957)
            .formula(
                "For the D*-D mass difference, **in GeV**: `F / ((M0^2 - M^2)^2 + M0^2 gamma^2 F^2)`, with \
                 `M = x + m_big`, `M0 = mu + m_big` and `F = (P / P0)^3 (1 + 2.56 P0^2) / (1 + 2.56 P^2)`. As in \
                 GooFit, `P^2` is Källén's function of `M^2`, `m_big^2` and `m_small^2` over `2 M`, which is not the \
                 square of the momentum. It is 0 where that is negative",
            )
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let (mu, gamma, big, small) = (arguments[0], arguments[1], arguments[2], arguments[3]);
        let squared = |x: Expr<'a>| {
            (x - small) * (x + small) * (x + (2.0 * big - small)) * (x + (2.0 * big + small)) / (2.0 * (x + big))
        };
        let barrier = |squared: Expr<'a>| squared * squared.sqrt() / (1.0 + RADIUS_SQUARED * squared);
        let (phase_space, t) =
            (barrier(squared(x)) / barrier(squared(mu)), (x - mu) * (x + (mu + 2.0 * big)) / ((mu + big) * gamma));
        squared(x).greater_than(0.0).select(phase_space / (t * t + phase_space * phase_space), 0.0)
    }

    fn must_be_positive<'a>(&self, parameters: &[Expr<'a>]) -> Vec<(&'static str, Expr<'a>)> {
        vec![("mu - m_small", parameters[0] - parameters[3])]
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

pub struct Voigtian;

impl Shape for Voigtian {
    fn signature(&self) -> Signature {
        Signature::new("voigtian")
            .parameter("mu", Kind::Position)
            .parameter("gamma", Kind::WidthOrZero)
            .parameter("sigma", Kind::Width)
            .formula("`breit_wigner(x, mu, gamma)` convolved with a Gaussian of width `sigma`")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let scale = SQRT_2 * arguments[2];
        faddeeva((x - arguments[0]) / scale, 0.5 * arguments[1] / scale)[0]
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}
