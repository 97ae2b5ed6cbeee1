//! A parameter's start and limits.

use crate::Error;

/// One argument of the objective.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub(crate) name: String,
    pub(crate) start: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
    pub(crate) step: Option<f64>,
}

impl Parameter {
    /// A parameter without limits. The name appears in error messages.
    pub fn new(name: impl Into<String>, start: f64) -> Self {
        Self { name: name.into(), start, low: f64::NEG_INFINITY, high: f64::INFINITY, step: None }
    }

    /// Keeps the parameter within `low..=high`. Either may be infinite.
    #[must_use]
    pub fn limits(self, low: f64, high: f64) -> Self {
        Self { low, high, ..self }
    }

    /// Hints at the size of the parameter's error. Without a hint, the curvature is found by trial.
    #[must_use]
    pub fn step(self, scale: f64) -> Self {
        Self { step: Some(scale), ..self }
    }

    /// Checks the limits and the hint, and that a search may start from `start`.
    pub(crate) fn check<E>(&self, start: f64) -> Result<(), Error<E>> {
        let Self { low, high, .. } = *self;
        let name = || self.name.clone();
        if low >= high || low.is_nan() || high.is_nan() {
            return Err(Error::InvalidLimits { name: name(), low, high });
        }
        if let Some(step) = self.step.filter(|step| !(step.is_finite() && *step > 0.0)) {
            return Err(Error::InvalidStep { name: name(), step });
        }
        if !self.allows(start) {
            return Err(Error::StartOutsideLimits { name: name(), start, low, high });
        }
        Ok(())
    }

    pub(crate) fn allows(&self, value: f64) -> bool {
        value.is_finite() && (self.low..=self.high).contains(&value)
    }

    /// A guess at the parameter's order of magnitude, for use where the curvature says nothing.
    pub(crate) fn magnitude(&self) -> f64 {
        let known = self.start.abs().max(self.step.unwrap_or(0.0));
        if known > 0.0 { known } else { 1.0 }
    }
}
