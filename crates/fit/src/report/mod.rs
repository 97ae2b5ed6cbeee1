//! What a fit found, and how far to trust it.

mod assess;
mod figure;
mod projection;
mod strata;
mod text;

use std::time::Duration;

pub use figure::View;
pub(crate) use figure::figure;
use hadrix_minimize::{Covariance, Minimum};
pub(crate) use hadrix_plot::words::significant;
use hadrix_runtime::Device;

use crate::density::Density;
use crate::events::Events;
use crate::{Engine, Model, Selection};

pub(crate) fn count(number: usize, noun: &str) -> String {
    hadrix_plot::words::count(number as u64, noun)
}

pub(crate) fn grouped(number: usize) -> String {
    hadrix_plot::words::grouped(number as u64)
}

/// The parts of a fit that a result is about.
pub(crate) struct Context<'a> {
    pub model: &'a Model,
    pub density: &'a Density,
    pub events: &'a Events,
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
}

/// A function of the parameters, with its error propagated linearly.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quantity {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: f64,
    /// Its error, or NaN if there is none.
    pub error: f64,
}

/// The outcome of a fit. It displays as a report with any bad news first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FitResult {
    /// The negative log-likelihood: `-sum(log(density))`, or if extended `integral - sum(log(model))`.
    pub nll: f64,
    /// The estimated height of `nll` above the true minimum.
    pub edm: f64,
    /// The free and fixed parameters, in the order of their declaration.
    pub parameters: Vec<Estimate>,
    /// The definitions that depend on free parameters and on no column.
    pub derived: Vec<Quantity>,
    /// The integral of each term of the model's outermost sum: events if it is extended, and otherwise its share.
    pub terms: Vec<Quantity>,
    /// What became of the table's rows.
    pub selection: Selection,
    /// Why the result should not be trusted. A valid result has none.
    pub caveats: Vec<Caveat>,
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
    extended: bool,
    /// What was fitted where, and what became of the rows.
    heading: [String; 2],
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

    /// The covariance of two free parameters, if the fit has one.
    pub fn covariance(&self, a: &str, b: &str) -> Option<f64> {
        let index = |name| self.free().position(|parameter| parameter.name == name);
        Some(self.minimum.as_ref()?.covariance.as_ref()?.get(index(a)?, index(b)?))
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
        let (covariance, all) = (self.minimum.as_ref()?.covariance.as_ref()?, 0..self.values.len());
        Some(all.clone().map(|i| all.clone().map(|j| entry(covariance, i, j)).collect()).collect())
    }

    fn free(&self) -> impl Iterator<Item = &Estimate> + Clone {
        self.parameters.iter().filter(|parameter| !parameter.fixed)
    }
}
