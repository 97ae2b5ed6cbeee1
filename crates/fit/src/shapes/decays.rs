//! Decays from time zero, convolved with a Gaussian.
//!
//! In units of the Gaussian, with `t` the time and `s` the rate, each term is
//! `K = exp(s^2 / 2 - s t) erfc((s - t) / sqrt(2)) / 2`. Its slope is the Gaussian less `s K`, which gives its integral.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use super::special::faddeeva;
use super::{Arguments, Expr, Kind, Shape, Signature, Span, gaussian};

struct Resolution<'a> {
    bias: Expr<'a>,
    sigma: Expr<'a>,
    /// The highest exponent in the range, which is taken out.
    highest: Expr<'a>,
}

impl<'a> Resolution<'a> {
    /// `slowest` is the least rate.
    fn new(bias: Expr<'a>, sigma: Expr<'a>, slowest: Expr<'a>, arguments: &Arguments<'a>) -> Self {
        let (t, s) = ((arguments.clamp(bias) - bias) / sigma, slowest * sigma);
        Self { bias, sigma, highest: t.less_than(s).select(-0.5 * t * t, s * (0.5 * s - t)).hold() }
    }

    fn t(&self, x: Expr<'a>) -> Expr<'a> {
        (x - self.bias) / self.sigma
    }

    /// The real and the imaginary part of `K` for `s = a - i b`, or for `s = a` alone.
    fn at(&self, x: Expr<'a>, a: Expr<'a>, b: Option<Expr<'a>>) -> [Expr<'a>; 2] {
        let t = self.t(x);
        let is_early = t.hold().less_than(a.hold());
        let (height, y) = (0.5 * (-0.5 * t * t - self.highest).exp(), is_early.select(a - t, t - a) * FRAC_1_SQRT_2);
        let exponent = a * (0.5 * a - t) - self.highest;
        let (scaled, unsmeared) = b.map_or_else(
            || ([y.erfcx(), x.number(0.0)], [exponent.exp(), x.number(0.0)]),
            |b| {
                let (size, phase) = ((exponent - 0.5 * b * b).exp(), b * (t - a));
                (faddeeva(b * FRAC_1_SQRT_2, y), [size * phase.cos(), size * phase.sin()])
            },
        );
        let [real, imaginary] = scaled.map(|part| height * part);
        [is_early.select(real, unsmeared[0] - real), is_early.select(imaginary, unsmeared[1] + imaginary)]
    }

    /// The values or the integrals of `exp(-rate u)` times the cosine and the sine of `frequency u`, convolved.
    fn terms(&self, span: Span<'a>, rate: Expr<'a>, frequency: Option<Expr<'a>>) -> [Expr<'a>; 2] {
        let at = |x| self.at(x, rate * self.sigma, frequency.map(|frequency| frequency * self.sigma));
        let (from, to) = match span {
            Span::At(x) => return at(x),
            Span::Between(from, to) => (from, to),
        };
        let gaussian = gaussian::area(self.t(from), self.t(to), self.highest) / TAU.sqrt();
        let (first, last) = (at(from), at(to));
        let (real, imaginary) = (gaussian + first[0] - last[0], first[1] - last[1]);
        frequency.map_or([real / rate, imaginary], |frequency| {
            [real * rate - imaginary * frequency, imaginary * rate + real * frequency]
                .map(|part| part / (rate * rate + frequency * frequency))
        })
    }
}

pub struct ExpGaussian;

impl ExpGaussian {
    fn over<'a>(span: Span<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        Resolution::new(arguments[0], arguments[1], arguments[2], arguments).terms(span, arguments[2], None)[0]
    }
}

impl Shape for ExpGaussian {
    fn signature(&self) -> Signature {
        Signature::peak("exp_gaussian").parameter("lam", Kind::Positive).formula(
            "`exp(-lam u)` for `u > 0`, convolved with a Gaussian of mean `mu` and width `sigma`. So `lam` is a rate",
        )
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        Self::over(Span::At(x), arguments)
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        Some(Self::over(Span::Between(from, to), arguments))
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

pub struct Mixing;

impl Mixing {
    fn slowest<'a>(parameters: &[Expr<'a>]) -> Expr<'a> {
        1.0 / parameters[0] - 0.5 * parameters[4].abs()
    }

    fn over<'a>(span: Span<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let [tau, bias, sigma, dm, dg, of_cos, of_sin, of_sinh] = std::array::from_fn(|index| arguments[index]);
        let is_zero = |value: Expr<'a>| value.as_constant() == Some(0.0);
        let resolution = Resolution::new(bias, sigma, Self::slowest(&arguments.parameters), arguments);
        let plain = |rate| resolution.terms(span, rate, None)[0];
        let steady = if is_zero(dg) {
            plain(1.0 / tau)
        } else {
            0.5 * (1.0 + of_sinh) * plain(1.0 / tau - 0.5 * dg) + 0.5 * (1.0 - of_sinh) * plain(1.0 / tau + 0.5 * dg)
        };
        let waves = [of_cos, of_sin].into_iter().zip(resolution.terms(span, 1.0 / tau, Some(dm)));
        waves
            .filter(|(coefficient, _)| !is_zero(*coefficient))
            .fold(steady, |sum, (coefficient, wave)| sum + coefficient * wave)
    }
}

impl Shape for Mixing {
    fn signature(&self) -> Signature {
        let plain = Signature::new("decay_resolution")
            .parameter("tau", Kind::Width)
            .parameter("bias", Kind::Position)
            .parameter("sigma", Kind::Width);
        ["dm", "dg", "A", "S", "D"].into_iter().fold(plain, |it, name| it.optional(name, Kind::Number, 0.0)).formula(
            "`exp(-u / tau) (cosh(dg u / 2) + D sinh(dg u / 2) + A cos(dm u) + S sin(dm u))` for `u > 0`, convolved \
             with a Gaussian of mean `bias` and width `sigma`",
        )
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        Self::over(Span::At(x), arguments)
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        Some(Self::over(Span::Between(from, to), arguments))
    }

    fn must_be_positive<'a>(&self, parameters: &[Expr<'a>]) -> Vec<(&'static str, Expr<'a>)> {
        vec![("1 / tau - abs(dg) / 2", Self::slowest(parameters))]
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

/// The time dependence of one term in the rate of a neutral meson, whose direct and mixed amplitudes are `A` and `B`.
#[derive(Clone, Copy)]
pub(crate) enum MixingTerm {
    /// Of `|A|^2`, and of `|B|^2`.
    Direct,
    Mixed,
    /// Of the parts of `A conj(B)`.
    Real,
    Imaginary,
}

/// As [`Resolution::terms`], without a resolution.
fn unsmeared<'a>(span: Span<'a>, start: Expr<'a>, rate: Expr<'a>, frequency: Option<Expr<'a>>) -> [Expr<'a>; 2] {
    let frequency = frequency.unwrap_or(rate.number(0.0));
    let at = |x: Expr<'a>| {
        let t = (x - start).max(0.0);
        [(frequency * t).cos(), (frequency * t).sin()].map(|wave| (-rate * t).exp() * wave)
    };
    match span {
        Span::At(x) => at(x).map(|value| x.less_than(start).select(0.0, value)),
        Span::Between(from, to) => {
            let [real, imaginary] = [0, 1].map(|part| at(from)[part] - at(to)[part]);
            [real * rate - imaginary * frequency, imaginary * rate + real * frequency]
                .map(|part| part / (rate * rate + frequency * frequency))
        }
    }
}

impl MixingTerm {
    fn over<'a>(self, span: Span<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let [tau, x, y, bias, sigma] = std::array::from_fn(|index| arguments[index]);
        let terms = |rate, frequency| match sigma.as_constant() {
            Some(0.0) => unsmeared(span, bias, rate, frequency),
            _ => Resolution { bias, sigma, highest: tau.number(0.0) }.terms(span, rate, frequency),
        };
        let ([slow, fast], [cos, sin]) =
            ([-y, y].map(|y| terms((1.0 + y) / tau, None)[0]), terms(1.0 / tau, Some(x / tau)));
        match self {
            Self::Direct => 0.5 * (slow + fast) + cos,
            Self::Mixed => 0.5 * (slow + fast) - cos,
            Self::Real => fast - slow,
            Self::Imaginary => -2.0 * sin,
        }
    }
}

impl Shape for MixingTerm {
    fn signature(&self) -> Signature {
        let plain = Signature::new("mixing").parameter("tau", Kind::Width).parameter("x", Kind::Number);
        plain.parameter("y", Kind::Number).optional("bias", Kind::Position, 0.0).optional(
            "sigma",
            Kind::WidthOrZero,
            0.0,
        )
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        self.over(Span::At(x), arguments)
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        Some(self.over(Span::Between(from, to), arguments))
    }

    fn must_be_positive<'a>(&self, parameters: &[Expr<'a>]) -> Vec<(&'static str, Expr<'a>)> {
        let sigma = Some(("sigma", parameters[4])).filter(|(_, sigma)| sigma.as_constant() != Some(0.0));
        [("1 - abs(y)", 1.0 - parameters[2].abs())].into_iter().chain(sigma).collect()
    }
}
