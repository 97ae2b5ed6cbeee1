//! Shapes: the densities that a model calls by name.
//!
//! A [`Shape`] is defined once, as arithmetic on [`Expr`]s. Its derivatives, its CUDA code and its CPU code all
//! come from that definition. [`Model::with_shape`](crate::Model::with_shape) adds one of your own. For an
//! operation that has no method, such as a power, there are [`Expr::unary`], [`Expr::binary`] and [`Expr::compare`].
//!
//! ```
//! use hadrix_fit::shapes::{Arguments, Expr, Kind, Shape, Signature};
//! use hadrix_fit::{Model, Observable, Table};
//!
//! struct Cauchy;
//!
//! impl Shape for Cauchy {
//!     fn signature(&self) -> Signature {
//!         Signature::new("cauchy").parameter("mu", Kind::Position).parameter("gamma", Kind::Width)
//!     }
//!
//!     fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
//!         let t = (x - arguments[0]) / arguments[1];
//!         1.0 / (1.0 + t * t)
//!     }
//! }
//!
//! let model = Model::builder().observable(Observable::new("x", -1.0, 1.0)).build("cauchy(x, 0, 1)")?;
//! let density = model.with_shape(Cauchy).density(&Table::new().with("x", vec![0.0])?)?;
//! assert!((density[0] - 2.0 / std::f64::consts::PI).abs() < 1e-12);
//! # Ok::<(), hadrix_fit::Error>(())
//! ```

mod decays;
mod exponential;
mod gaussian;
mod hypatia;
mod joint;
mod peaks;
mod polynomials;
mod reference;
mod resonances;
mod signature;
mod special;
mod tails;
mod thresholds;

use std::ops::Index;
use std::sync::Arc;

pub(crate) use decays::MixingTerm;
pub use hadrix_expr::{Array, Binary, Comparison, Expr, Operand, Unary};
pub(crate) use joint::{Joint, Span, Unbounded};
pub use reference::reference;
pub use signature::{Kind, Signature};

/// A function of one observable, which a model normalises over that observable's range.
pub trait Shape: Send + Sync + 'static {
    /// Its name and parameters.
    fn signature(&self) -> Signature;

    /// Its value at `x`, times any positive factor that does not depend on `x`.
    ///
    /// Choose the factor so that nothing overflows or vanishes within the range.
    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a>;

    /// The integral of [`value`](Self::value) between two points of the range, or `None` to have it found by
    /// quadrature.
    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let _ = (from, to, arguments);
        None
    }

    /// Quantities that must be positive besides those that the signature limits, each with its formula for a message.
    fn must_be_positive<'a>(&self, parameters: &[Expr<'a>]) -> Vec<(&'static str, Expr<'a>)> {
        let _ = parameters;
        Vec::new()
    }

    /// Whether the value and its slope are continuous even where the formula switches between pieces.
    ///
    /// It matters only for a formula with `select`, `abs`, `min` or `max`. If this is false, errors come from
    /// finite steps, because second derivatives do not see a kink.
    fn joins_smoothly(&self) -> bool {
        false
    }
}

/// What a shape is called with. Indexing gives its parameters, in the order of its [`Signature`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Arguments<'a> {
    /// The parameters.
    pub parameters: Vec<Expr<'a>>,
    /// The lower end of the observable's range. Both ends are infinite if the shape is called with a formula.
    pub low: Expr<'a>,
    /// The upper end.
    pub high: Expr<'a>,
}

impl<'a> Arguments<'a> {
    /// The point of the range that is nearest to `x`.
    pub fn clamp(&self, x: Expr<'a>) -> Expr<'a> {
        x.less_than(self.low).select(self.low, x.greater_than(self.high).select(self.high, x))
    }
}

impl<'a> Index<usize> for Arguments<'a> {
    type Output = Expr<'a>;

    fn index(&self, index: usize) -> &Expr<'a> {
        &self.parameters[index]
    }
}

/// `value`, or zero if it is not finite.
fn finite(value: Expr<'_>) -> Expr<'_> {
    value.abs().less_than(f64::INFINITY).select(value, 0.0)
}

/// The shapes of one observable, under the headings of the reference.
fn families() -> [(&'static str, Vec<Arc<dyn Shape>>); 5] {
    macro_rules! all {
        ($($shape:expr),* $(,)?) => { vec![$(Arc::new($shape) as Arc<dyn Shape>),*] };
    }
    let peaks = all![
        gaussian::Gaussian,
        gaussian::Scaled,
        tails::TwoSided::Bifurcated,
        tails::CrystalBall,
        tails::TwoSided::CrystalBall,
        tails::TwoSided::Exponential,
        peaks::Cruijff,
        hypatia::Hypatia,
        peaks::JohnsonSu,
        peaks::Novosibirsk,
        peaks::StudentT,
        peaks::Landau,
        peaks::LogNormal,
        gaussian::Kernels,
    ];
    let resonances =
        all![resonances::BreitWigner, resonances::Relativistic, resonances::Kinematic, resonances::Voigtian];
    let backgrounds = all![
        exponential::Exponential,
        polynomials::ExpPolynomial,
        polynomials::Polynomial,
        polynomials::Orthogonal::Chebyshev,
        polynomials::Orthogonal::Legendre,
        polynomials::Bernstein,
    ];
    let thresholds = all![
        thresholds::Argus::Upper,
        thresholds::Argus::Lower,
        thresholds::Gamma,
        thresholds::DStar,
        thresholds::ErfcExp,
        thresholds::Step,
        thresholds::Trigonometric,
    ];
    [
        ("Peaks", peaks),
        ("Resonances", resonances),
        ("Backgrounds", backgrounds),
        ("Thresholds", thresholds),
        ("Decay times", all![decays::ExpGaussian, decays::Mixing]),
    ]
}

pub(crate) fn built_in() -> Vec<Arc<dyn Shape>> {
    families().into_iter().flat_map(|(_, shapes)| shapes).collect()
}

pub(crate) fn built_in_joint() -> Vec<Arc<dyn Joint>> {
    vec![Arc::new(joint::Polynomial), Arc::new(joint::CorrGaussian)]
}
