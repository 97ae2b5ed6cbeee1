//! The result of a minimisation.

use std::fmt;

use crate::Matrix;
use crate::problem::Landscape;

/// Where a search ended, and how far to trust it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Minimum {
    /// The parameters' values.
    pub x: Vec<f64>,
    /// The objective's value.
    pub value: f64,
    /// The estimated distance to the minimum: how much further the value could fall within the limits.
    /// Infinite if the search ended before it had an estimate.
    pub edm: f64,
    /// Why the search ended.
    pub stop: Stop,
    /// For each parameter, the limit that it is on, or within 0.5% of its error of.
    pub at_limit: Vec<Option<Side>>,
    /// The covariance, with parameters at a limit held there. Present only if
    /// [`positive_definite`](Self::positive_definite).
    pub covariance: Option<Covariance>,
    /// Whether the objective was seen to curve upwards in every direction that no limit blocks.
    pub positive_definite: bool,
    /// The parameters that take part in flat or downward directions, in ascending order. Empty also if the
    /// search ended without a Hessian, as it does at the call limit.
    pub undetermined: Vec<usize>,
    /// The calls that it took, including those for the covariance.
    pub calls: Calls,
    pub(crate) landscape: Landscape,
}

impl Minimum {
    /// Whether the search converged, the covariance is positive definite, and no parameter is at a limit.
    pub fn is_valid(&self) -> bool {
        self.stop == Stop::Converged && self.positive_definite && self.at_limit.iter().all(Option::is_none)
    }
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The estimated distance to the minimum is within the tolerance.
    Converged,
    /// The calls ran out.
    CallLimit,
    /// No step lowers the value, although the derivatives say that one should.
    NoProgress,
    /// The search is pressed against points where the objective is not finite.
    InvalidRegion,
    /// The value keeps falling as a parameter runs away.
    Unbounded,
    /// The point given to [`hesse`](crate::Minimizer::hesse) is not within the tolerance of a minimum.
    NotAtMinimum,
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Converged => "the estimated distance to the minimum is within the tolerance",
            Self::CallLimit => "the limit on function calls was reached",
            Self::NoProgress => "no step lowers the function, although its derivatives say that one should",
            Self::InvalidRegion => "the search is pressed against values at which the function is not defined",
            Self::Unbounded => "the function keeps falling as a parameter runs away",
            Self::NotAtMinimum => "the given values are not at a minimum",
        })
    }
}

/// One of a parameter's two limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The lower limit.
    Lower,
    /// The upper limit.
    Upper,
}

/// Calls of the objective. Each counts once, under the highest derivative that it asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Calls {
    /// Calls for the value alone.
    pub values: usize,
    /// Calls for the value and the gradient.
    pub gradients: usize,
    /// Calls for the value, the gradient and the Hessian.
    pub hessians: usize,
}

impl Calls {
    /// Calls of all kinds.
    pub fn total(&self) -> usize {
        self.values + self.gradients + self.hessians
    }
}

/// Twice the rise times the inverse of the Hessian.
///
/// A parameter at a limit counts as fixed: its row and column are zero, so that errors still propagate, but
/// its [`error`](Self::error) and [`correlation`](Self::correlation)s are NaN, since it has no symmetric
/// error. All methods panic on an index that is not a parameter's.
#[derive(Clone, Debug, PartialEq)]
pub struct Covariance(pub(crate) Matrix);

impl Covariance {
    /// The covariance of parameters `i` and `j`.
    pub fn get(&self, i: usize, j: usize) -> f64 {
        self.0[(i, j)]
    }

    /// This matrix times `middle` times this matrix again. `middle` has a row and a column for each parameter.
    ///
    /// # Panics
    /// If `middle` has another length.
    #[must_use]
    pub fn sandwich(&self, middle: &[f64]) -> Self {
        let n = self.0.nrows();
        Self(&self.0 * Matrix::from_row_slice(n, n, middle) * &self.0)
    }

    /// The standard error of a function with these slopes, each by the parameter of its index.
    pub fn propagate(&self, slopes: &[(usize, f64)]) -> f64 {
        let terms = slopes.iter().flat_map(|&(i, a)| slopes.iter().map(move |&(j, b)| a * b * self.get(i, j)));
        terms.sum::<f64>().abs().sqrt()
    }

    /// The standard error of parameter `i`.
    pub fn error(&self, i: usize) -> f64 {
        let variance = self.get(i, i);
        if variance > 0.0 { variance.sqrt() } else { f64::NAN }
    }

    /// The correlation coefficient of parameters `i` and `j`.
    pub fn correlation(&self, i: usize, j: usize) -> f64 {
        (self.get(i, j) / (self.error(i) * self.error(j))).clamp(-1.0, 1.0)
    }
}
