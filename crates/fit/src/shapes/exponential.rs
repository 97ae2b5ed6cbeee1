//! `exp(lam * x)`.

use super::special::exprel;
use super::{Arguments, Expr, Kind, Shape, Signature, finite};

pub struct Exponential;

/// Which of two points has the higher value.
fn higher<'a>(lam: Expr<'a>, low: Expr<'a>, high: Expr<'a>) -> Expr<'a> {
    lam.greater_than(0.0).select(high, low)
}

impl Shape for Exponential {
    fn signature(&self) -> Signature {
        Signature::new("exponential").parameter("lam", Kind::Number).formula("`exp(lam x)`")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let lam = arguments[0];
        (lam * (x - higher(lam, finite(arguments.low), finite(arguments.high)))).exp()
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let (lam, width) = (arguments[0], to - from);
        // `abs` would have no slope at lam = 0, which is a common start.
        let fall = lam.greater_than(0.0).select(-lam, lam) * width;
        Some(self.value(higher(lam, from, to), arguments) * width * exprel(fall))
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}
