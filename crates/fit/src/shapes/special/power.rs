//! `u^p exp(c u)` for positive `u`, whose integrals are incomplete gamma functions.
//!
//! In the logarithm of `u` the integrand has one smooth peak. Each side of that takes a tanh-sinh rule.

use super::super::finite;
use super::{DEPTH, Expr, reach_of_cosh, reach_of_ramp};
use crate::quadrature::rule::tanh_sinh;

const FINENESS: u32 = 2;

pub struct PowerExponential<'a> {
    p: Expr<'a>,
    c: Expr<'a>,
    /// A usual exponent, which is taken out.
    highest: Expr<'a>,
}

fn logarithm(u: Expr<'_>) -> Expr<'_> {
    u.greater_than(0.0).select(u.log(), f64::NEG_INFINITY)
}

/// The logarithm of `u`, between two others, at which the integrand is highest.
fn peak<'a>(p: Expr<'a>, c: Expr<'a>, low: Expr<'a>, high: Expr<'a>) -> Expr<'a> {
    let mode = c.less_than(0.0).select(((p + 1.0) / -c).log(), f64::INFINITY).hold();
    mode.less_than(low).select(low, mode.greater_than(high).select(high, mode))
}

impl<'a> PowerExponential<'a> {
    /// For `p > -1`, scaled to suit the values of `u` from `low` to `high`.
    pub fn new(p: Expr<'a>, c: Expr<'a>, low: Expr<'a>, high: Expr<'a>) -> Self {
        let peak = peak(p, c, logarithm(low), logarithm(high));
        Self { p, c, highest: finite(p * peak + c * peak.exp()).hold() }
    }

    /// It is zero unless `u` is positive.
    pub fn at(&self, u: Expr<'a>) -> Expr<'a> {
        u.greater_than(0.0).select((self.p * u.log() + self.c * u - self.highest).exp(), 0.0)
    }

    pub fn area(&self, from: Expr<'a>, to: Expr<'a>) -> Expr<'a> {
        let Self { p, c, highest } = *self;
        let (low, high, power) = (logarithm(from), logarithm(to), p + 1.0);
        let peak = peak(p, c, low, high);
        let fall = -c * peak.exp();
        let below = fall.less_than(-2.0 * DEPTH).select(-2.0 * DEPTH / fall, reach_of_ramp(power)).hold();
        let above = reach_of_cosh(power.max(fall)).hold();
        let side = |ends| tanh_sinh(ends, FINENESS, |v| (power * v + c * v.exp() - highest).exp());
        to.greater_than(0.0).select(side([low.max(peak - below), peak]) + side([peak, high.min(peak + above)]), 0.0)
    }
}
