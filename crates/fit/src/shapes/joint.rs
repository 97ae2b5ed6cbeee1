//! Shapes of any number of arguments, which do not know the ranges of their observables.

use std::sync::Arc;

use super::polynomials::from_c0;
use super::{Arguments, Expr, Kind, Shape, Signature, gaussian};

/// What becomes of one argument of a shape.
#[derive(Clone, Copy)]
pub(crate) enum Span<'a> {
    At(Expr<'a>),
    /// It is integrated over.
    Between(Expr<'a>, Expr<'a>),
}

/// The methods that [`Shape`] has too mean the same.
pub(crate) trait Joint: Send + Sync {
    fn signature(&self) -> Signature;

    /// Its value or integral, if that has a closed form. There is always one if nothing is integrated over.
    fn over<'a>(&self, spans: &[Span<'a>], parameters: &[Expr<'a>]) -> Option<Expr<'a>>;

    fn must_be_positive<'a>(&self, parameters: &[Expr<'a>]) -> Vec<(&'static str, Expr<'a>)> {
        let _ = parameters;
        Vec::new()
    }

    fn joins_smoothly(&self) -> bool;
}

/// A shape that is called with a formula.
pub(crate) struct Unbounded(pub Arc<dyn Shape>);

impl Joint for Unbounded {
    fn signature(&self) -> Signature {
        self.0.signature()
    }

    fn over<'a>(&self, spans: &[Span<'a>], parameters: &[Expr<'a>]) -> Option<Expr<'a>> {
        let (Span::At(any) | Span::Between(any, _)) = spans[0];
        let arguments = Arguments {
            parameters: parameters.to_vec(),
            low: any.number(f64::NEG_INFINITY),
            high: any.number(f64::INFINITY),
        };
        match spans[0] {
            Span::At(x) => Some(self.0.value(x, &arguments)),
            Span::Between(from, to) => self.0.integral(from, to, &arguments),
        }
    }

    fn must_be_positive<'a>(&self, parameters: &[Expr<'a>]) -> Vec<(&'static str, Expr<'a>)> {
        self.0.must_be_positive(parameters)
    }

    fn joins_smoothly(&self) -> bool {
        self.0.joins_smoothly()
    }
}

pub(super) struct Polynomial;

/// Every list of powers up to a total degree, with the first running fastest.
fn powers(axes: usize, degree: usize) -> Vec<Vec<usize>> {
    let Some(others) = axes.checked_sub(1) else { return vec![Vec::new()] };
    let ending_in = |last| powers(others, degree - last).into_iter().map(move |first| [first, vec![last]].concat());
    (0..=degree).flat_map(ending_in).collect()
}

impl Joint for Polynomial {
    fn signature(&self) -> Signature {
        from_c0("polynomial_nd").axes(None).formula(
            "All products of powers up to the least total degree that takes every coefficient. The first argument's \
             power runs fastest: six coefficients in `x` and `y` are those of `1, x, x^2, y, x y, y^2`. Missing ones \
             are 0, so give all of the degree that you mean. For offsets, call it with `x - x0`",
        )
    }

    fn over<'a>(&self, spans: &[Span<'a>], parameters: &[Expr<'a>]) -> Option<Expr<'a>> {
        let terms = (0..).map(|degree| powers(spans.len(), degree)).find(|terms| terms.len() >= parameters.len())?;
        let raised = |x: Expr<'a>, power: usize| (0..power).fold(x.number(1.0), |product, _| product * x);
        let factor = |(&span, power): (&Span<'a>, usize)| match span {
            Span::At(x) => raised(x, power),
            Span::Between(from, to) => (raised(to, power + 1) - raised(from, power + 1)) / (power + 1) as f64,
        };
        let term = |(&c, powers): (&Expr<'a>, Vec<usize>)| spans.iter().zip(powers).map(factor).fold(c, |a, b| a * b);
        parameters.iter().zip(terms).map(term).reduce(|sum, term| sum + term)
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

pub(super) struct CorrGaussian;

impl Joint for CorrGaussian {
    fn signature(&self) -> Signature {
        Signature::new("corr_gaussian")
            .axes(Some(2))
            .parameter("mu1", Kind::Number)
            .parameter("sigma1", Kind::Positive)
            .parameter("mu2", Kind::Number)
            .parameter("sigma2", Kind::Positive)
            .parameter("k", Kind::NonNegative)
            .formula(
                "`G(u) G(v)`, with `u = (x - mu1) / sigma1` and `v = (y - mu2) / (sigma2 (1 + k u^2))`. So `k` is \
                 no correlation coefficient",
            )
    }

    fn over<'a>(&self, spans: &[Span<'a>], parameters: &[Expr<'a>]) -> Option<Expr<'a>> {
        let Span::At(x) = spans[0] else { return None };
        let u = (x - parameters[0]) / parameters[1];
        let width = parameters[3] * (1.0 + parameters[4] * (u * u));
        let v = |y: Expr<'a>| (y - parameters[2]) / width;
        let along_y = match spans[1] {
            Span::At(y) => (-0.5 * (v(y) * v(y))).exp(),
            Span::Between(from, to) => width * gaussian::area(v(from), v(to), x.number(0.0)),
        };
        Some((-0.5 * (u * u)).exp() * along_y)
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}
