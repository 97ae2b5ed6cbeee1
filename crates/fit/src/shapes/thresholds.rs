//! Shapes with an edge or a turn-on.

use std::f64::consts::PI;

use super::special::PowerExponential;
use super::{Arguments, Expr, Kind, Shape, Signature, finite};

/// By the side of the range on which its end point is.
pub enum Argus {
    Upper,
    Lower,
}

impl Argus {
    fn u<'a>(&self, x: Expr<'a>, m0: Expr<'a>) -> Expr<'a> {
        (x - m0) * (x + m0) / if let Self::Upper = self { -(m0 * m0) } else { m0 * m0 }
    }

    /// The values of `u` at two ends, in ascending order.
    fn ends<'a>(&self, from: Expr<'a>, to: Expr<'a>, m0: Expr<'a>) -> [Expr<'a>; 2] {
        if let Self::Upper = self { [to, from] } else { [from, to] }.map(|x| self.u(x.max(0.0), m0))
    }

    fn in_u<'a>(&self, arguments: &Arguments<'a>) -> PowerExponential<'a> {
        let [low, high] = self.ends(arguments.low, arguments.high, arguments[0]);
        PowerExponential::new(arguments[2], arguments[1], low, high)
    }
}

impl Shape for Argus {
    fn signature(&self) -> Signature {
        let (name, formula) = match self {
            Self::Upper => ("argus_upper", "`x u^p exp(c u)` where `x` and `u = 1 - (x / m0)^2` are positive, else 0"),
            Self::Lower => ("argus_lower", "The same with `u = (x / m0)^2 - 1`"),
        };
        let signature = Signature::new(name).parameter("m0", Kind::Width).parameter("c", Kind::Number);
        signature.optional("p", Kind::Number, 0.5).formula(formula)
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        x.max(0.0) * self.in_u(arguments).at(self.u(x, arguments[0]))
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let (m0, [low, high]) = (arguments[0], self.ends(from, to, arguments[0]));
        Some(0.5 * m0 * m0 * self.in_u(arguments).area(low, high))
    }

    fn must_be_positive<'a>(&self, parameters: &[Expr<'a>]) -> Vec<(&'static str, Expr<'a>)> {
        vec![("p + 1", parameters[2] + 1.0)]
    }
}

pub struct Gamma;

impl Gamma {
    fn shifted<'a>(arguments: &Arguments<'a>) -> PowerExponential<'a> {
        let (k, theta, mu) = (arguments[0], arguments[1], arguments[2]);
        PowerExponential::new(k - 1.0, -1.0 / theta, arguments.low - mu, arguments.high - mu)
    }
}

impl Shape for Gamma {
    fn signature(&self) -> Signature {
        Signature::new("gamma")
            .parameter("k", Kind::Positive)
            .parameter("theta", Kind::Width)
            .optional("mu", Kind::Position, 0.0)
            .formula("`(x - mu)^(k - 1) exp(-(x - mu) / theta)` for `x > mu`, and otherwise 0")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        Self::shifted(arguments).at(x - arguments[2])
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        Some(Self::shifted(arguments).area(from - arguments[2], to - arguments[2]))
    }
}

pub struct DStar;

impl Shape for DStar {
    fn signature(&self) -> Signature {
        Signature::new("dstar_background")
            .parameter("m0", Kind::Width)
            .parameter("c", Kind::Width)
            .parameter("a", Kind::Number)
            .parameter("b", Kind::Number)
            .formula("`max(0, (1 - exp(-(x - m0) / c)) (x / m0)^a + b (x / m0 - 1))` for `x > m0`, and otherwise 0")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let (m0, c, a, b) = (arguments[0], arguments[1], arguments[2], arguments[3]);
        let value = -((x - m0) / -c).expm1() * (a * ((x - m0) / m0).log1p()).exp() + b / m0 * (x - m0);
        x.greater_than(m0).select(value.max(0.0), 0.0)
    }
}

pub struct ErfcExp;

impl Shape for ErfcExp {
    fn signature(&self) -> Signature {
        Signature::new("erfc_exp")
            .parameter("x0", Kind::Position)
            .parameter("beta", Kind::NonZero)
            .parameter("gamma", Kind::Number)
            .formula("`erfc((x0 - x) beta) exp(-gamma x)`, also known as the CMS shape")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let (x0, beta, gamma) = (arguments[0], arguments[1], arguments[2]);
        // It has the fall of the error function in it, which alone would underflow.
        let exponent = |x: Expr<'a>| {
            let z = (x0 - x) * beta;
            gamma * (x0 - x) - z.greater_than(0.0).select(z * z, 0.0)
        };
        let places = [finite(arguments.low), finite(arguments.high), x0 - gamma / (2.0 * beta * beta)];
        let [low, high, peak] = places.map(|x| exponent(arguments.clamp(x)));
        let highest = arguments.high.less_than(f64::INFINITY).select(low.max(high).max(peak), peak).hold();
        let z = (x0 - x) * beta;
        z.greater_than(0.0).select(z.erfcx(), z.erfc()) * (exponent(x) - highest).exp()
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

pub struct Step;

impl Shape for Step {
    fn signature(&self) -> Signature {
        Signature::new("step")
            .parameter("x0", Kind::Position)
            .optional("up", Kind::Flag, 1.0)
            .formula("If `up`, 1 for `x > x0` and otherwise 0. If not, the reverse")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        x.greater_than(arguments[0]).select(arguments[1], 1.0 - arguments[1])
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let (edge, up) = (arguments[0].max(from).min(to), arguments[1]);
        Some(up * (to - edge) + (1.0 - up) * (edge - from))
    }
}

pub struct Trigonometric;

impl Trigonometric {
    /// Of `d`, by the observable.
    fn slope<'a>(arguments: &Arguments<'a>) -> Expr<'a> {
        arguments[3].select(-arguments[1], arguments[1])
    }
}

impl Shape for Trigonometric {
    fn signature(&self) -> Signature {
        Signature::new("trig_threshold")
            .parameter("x0", Kind::Position)
            .parameter("k", Kind::NonZero)
            .parameter("c", Kind::Number)
            .optional("upper", Kind::Flag, 1.0)
            .formula(
                "1 for `d > 1/2`, and otherwise `c + (1 - c) sin(pi d)`. If `upper`, `d = k (x0 - x)`, and if not, \
                 `k (x - x0)`. It can be negative for `d < 0`",
            )
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let (d, c) = (Self::slope(arguments) * (x - arguments[0]), arguments[2]);
        // Held at its top, the sine does not wave where it is not used.
        c + (1.0 - c) * (PI * d.greater_than(0.5).select(0.5, d)).sin()
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let (slope, c) = (Self::slope(arguments), arguments[2]);
        let of_sine = |x: Expr<'a>| {
            let d = slope * (x - arguments[0]);
            let half = (0.5 * PI * d).sin();
            d.greater_than(0.5).select(d - 0.5 + 1.0 / PI, 2.0 / PI * half * half)
        };
        Some(c * (to - from) + (1.0 - c) * (of_sine(to) - of_sine(from)) / slope)
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}
