//! What a fit found, and how far to trust it.

mod assess;
mod category;
mod decays;
mod figure;
mod marginal;
mod projection;
mod spectrum;
mod strata;
mod text;

use std::time::Duration;

pub use decays::DecayResult;
pub(crate) use figure::figure;
pub use figure::{Map, View};
use hadrix_minimize::{Covariance, Minimum};
pub(crate) use hadrix_plot::words::significant;
use hadrix_runtime::Device;
pub(crate) use marginal::Marginal;
pub(crate) use projection::Projection;
pub(crate) use spectrum::{Bin, Spectrum};
pub(crate) use strata::strata;

use crate::cost::Total;
use crate::{Cost, Engine, Goodness, LocalMinimum, Model, Selection};

pub(crate) fn count(number: usize, noun: &str) -> String {
    hadrix_plot::words::count(number as u64, noun)
}

pub(crate) fn grouped(number: usize) -> String {
    hadrix_plot::words::grouped(number as u64)
}

/// The parts of a fit that a result is about.
pub(crate) struct Context<'a> {
    pub model: &'a Model,
    pub total: &'a Total,
    pub device: &'a Device,
    pub notes: &'a [String],
    pub engine: Engine,
    pub set_up: Duration,
}

/// A reason not to trust a result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Caveat {
    /// Which sort it is.
    pub kind: CaveatKind,
    /// What happened, and what that means for the numbers.
    pub message: String,
}

/// The sorts of [`Caveat`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CaveatKind {
    /// The minimum was not reached.
    NotConverged,
    /// The data do not determine all parameters.
    NotPositiveDefinite,
    /// A parameter ended at a limit.
    AtLimit,
    /// The fitted density is negative somewhere in the range.
    NegativeDensity,
    /// An end of a Minos interval was not found.
    MinosFailed,
    /// A numerical integral is too inexact for this many events.
    InexactIntegral,
    /// A free parameter moves a step in the density, so the likelihood jumps at every event.
    Discontinuous,
}

/// A parameter after a fit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: f64,
    /// Its symmetric error: 0 if it is fixed, and NaN if there is none.
    pub error: f64,
    /// The negative and the positive offset of its Minos interval. An end that was not found is NaN.
    pub minos: Option<[f64; 2]>,
    /// Its limits, which may be infinite.
    pub limits: [f64; 2],
    /// Whether it ended at one of them.
    pub at_limit: bool,
    /// Whether the model fixes it.
    pub fixed: bool,
    /// Whether its value and its limits include a hidden offset.
    pub blinded: bool,
}

/// A function of the parameters, with its error propagated linearly.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quantity {
    /// Its name.
    pub name: String,
    /// Its value, or NaN if it is blinded.
    pub value: f64,
    /// Its error, or NaN if there is none or it is blinded.
    pub error: f64,
    /// Whether it depends on a blinded parameter, and so is withheld.
    pub blinded: bool,
}

/// How the covariance was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorMethod {
    /// It is the inverse of the cost's Hessian.
    Hesse,
    /// For weights: that inverse on both sides of the covariance of the cost's gradient.
    Sandwich,
}

impl ErrorMethod {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hesse => "hesse",
            Self::Sandwich => "sandwich",
        }
    }
}

/// What was fitted in one category, or in a model that has none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CategoryResult {
    /// Its name, unless the model has no categories.
    pub name: Option<String>,
    /// Its cost.
    pub cost: Cost,
    /// Whether its integral is the expected number of events.
    pub extended: bool,
    /// What became of the rows that are in it.
    pub selection: Selection,
    /// The sum of its weights or counts, and otherwise the number of its events.
    pub sum_of_weights: f64,
    /// The variance of that: the sum of the squares of the weights.
    pub sum_of_squared_weights: f64,
    /// The number of its bins, if its cost has any.
    pub bins: Option<usize>,
    /// The integral of each term of its outermost sum: events if it is extended, and otherwise its share.
    pub terms: Vec<Quantity>,
    /// Each observable's name and intervals, to which the terms refer.
    pub ranges: Vec<(String, Vec<[f64; 2]>)>,
    /// If it is extended and a range has gaps, the terms between the outer ends, as the model extrapolates them.
    pub terms_with_gaps: Vec<Quantity>,
    /// Each flavour of a decay that it uses.
    pub decays: Vec<DecayResult>,
    /// What became of the rows, in words.
    description: String,
}

/// The outcome of a fit. It displays as a report with any bad news first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FitResult {
    /// The cost. Unbinned it is `-sum(log(density))`, or if extended `integral - sum(log(model))`. Otherwise it is half
    /// the deviance or half the chi-square. Each constraint adds half its chi-square.
    pub nll: f64,
    /// The estimated height of `nll` above the true minimum.
    pub edm: f64,
    /// The free and fixed parameters, in the order of their declaration.
    pub parameters: Vec<Estimate>,
    /// The definitions that depend on free parameters and on no column.
    pub derived: Vec<Quantity>,
    /// Each category, or the one part of a model that has none.
    pub categories: Vec<CategoryResult>,
    /// How the errors were found.
    pub error_method: ErrorMethod,
    /// What became of the tables' rows.
    pub selection: Selection,
    /// Why the result should not be trusted. A valid result has none.
    pub caveats: Vec<Caveat>,
    /// How well the model describes the data, once [`Fit::with_goodness`](crate::Fit::with_goodness) has tested it.
    pub goodness: Option<Goodness>,
    /// Those that [`Fit::minimize_from_many`](crate::Fit::minimize_from_many) has found, from the lowest up.
    pub minima: Vec<LocalMinimum>,
    /// What else its user should know.
    pub warnings: Vec<String>,
    /// Passes over the events, from the starting values to the covariance.
    pub calls: usize,
    /// The time to compile the likelihood and to put the events on the device.
    pub compile_time: Duration,
    /// The time from the starting values to the covariance.
    pub minimize_time: Duration,
    /// Of the free parameters.
    pub(crate) values: Vec<f64>,
    pub(crate) minimum: Option<Minimum>,
    /// The warnings about the way here.
    pub(crate) history: Vec<String>,
    pub(crate) covariance: Option<Covariance>,
    /// Where the fit ran.
    pub(crate) machine: String,
}

impl FitResult {
    /// Whether there is no [`Caveat`].
    pub fn is_valid(&self) -> bool {
        self.caveats.is_empty()
    }

    /// The parameter of this name.
    pub fn parameter(&self, name: &str) -> Option<&Estimate> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    /// The [terms](CategoryResult::terms) of all categories.
    pub fn terms(&self) -> impl Iterator<Item = &Quantity> {
        self.categories.iter().flat_map(|category| &category.terms)
    }

    /// Twice [`nll`](Self::nll), if every cost is a chi-square.
    pub fn chi2(&self) -> Option<f64> {
        self.categories.iter().all(|category| category.cost.is_chi2()).then_some(2.0 * self.nll)
    }

    /// The covariance of two free parameters, if the fit has one.
    pub fn covariance(&self, a: &str, b: &str) -> Option<f64> {
        let index = |name| self.free().position(|parameter| parameter.name == name);
        Some(self.covariance.as_ref()?.get(index(a)?, index(b)?))
    }

    /// The correlation of two free parameters, if the fit has a covariance.
    pub fn correlation(&self, a: &str, b: &str) -> Option<f64> {
        Some(self.covariance(a, b)? / (self.covariance(a, a)? * self.covariance(b, b)?).sqrt())
    }

    /// The covariances of the free parameters, in the order of their declaration, if the fit has them.
    pub fn covariance_matrix(&self) -> Option<Vec<Vec<f64>>> {
        self.matrix(Covariance::get)
    }

    /// Their correlations likewise.
    pub fn correlation_matrix(&self) -> Option<Vec<Vec<f64>>> {
        self.matrix(Covariance::correlation)
    }

    fn matrix(&self, entry: fn(&Covariance, usize, usize) -> f64) -> Option<Vec<Vec<f64>>> {
        let (covariance, all) = (self.covariance.as_ref()?, 0..self.values.len());
        Some(all.clone().map(|i| all.clone().map(|j| entry(covariance, i, j)).collect()).collect())
    }

    fn free(&self) -> impl Iterator<Item = &Estimate> + Clone {
        self.parameters.iter().filter(|parameter| !parameter.fixed)
    }
}
