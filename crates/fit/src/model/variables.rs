//! Observables and parameters.

use hadrix_expr::Unit;

use super::Place;
use super::formula::Written;

/// The most bins of an observable.
pub(super) const MAX_BINS: usize = 10_000;

/// A quantity that each event has, and in which the model is a density.
#[derive(Clone, Debug)]
pub struct Observable {
    pub(crate) name: String,
    pub(crate) range: [f64; 2],
    pub(crate) unit: Option<String>,
    pub(crate) bins: Option<usize>,
    pub(super) source: Option<Written>,
    pub(crate) place: Place,
}

impl Observable {
    /// The column `name`, of which a fit uses the rows with `low <= value < high`.
    pub fn new(name: impl Into<String>, low: f64, high: f64) -> Self {
        Self { name: name.into(), range: [low, high], unit: None, bins: None, source: None, place: Place::Code }
    }

    /// Its unit, for plots and for literals such as `3097 MeV`.
    #[must_use]
    pub fn unit(self, unit: impl Into<String>) -> Self {
        Self { unit: Some(unit.into()), ..self }
    }

    /// The number of bins in its plot.
    #[must_use]
    pub fn bins(self, bins: usize) -> Self {
        Self { bins: Some(bins), ..self }
    }

    /// Computes it from other columns. In `formula`, its own name means the column of that name.
    #[must_use]
    pub fn from(self, formula: impl Into<String>) -> Self {
        let role = format!("the formula of `{}`", self.name);
        Self { source: Some(Written::Code { role, text: formula.into() }), ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The ends of its range.
    pub fn range(&self) -> [f64; 2] {
        self.range
    }

    /// A unit that the expression language does not know is only a label.
    pub(crate) fn known_unit(&self) -> Unit {
        self.unit.as_deref().and_then(Unit::parse).unwrap_or(Unit::UNKNOWN)
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let (name, [low, high]) = (&self.name, self.range);
        if !(low < high && (high - low).is_finite()) {
            return Err(format!(
                "the range of `{name}` is [{low}, {high}]; it must be two finite numbers, the lower first"
            ));
        }
        if self.bins.is_some_and(|bins| !(1..=MAX_BINS).contains(&bins)) {
            return Err(format!("`{name}` must have from 1 to {MAX_BINS} bins"));
        }
        Ok(())
    }
}

/// A number in the model, which a fit varies or leaves fixed.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub(crate) name: String,
    pub(crate) start: f64,
    pub(crate) limits: [f64; 2],
    pub(crate) fixed: bool,
    pub(crate) place: Place,
}

impl Parameter {
    /// A free parameter without limits.
    pub fn new(name: impl Into<String>, start: f64) -> Self {
        Self { name: name.into(), start, limits: [f64::NEG_INFINITY, f64::INFINITY], fixed: false, place: Place::Code }
    }

    /// A parameter that keeps its value.
    pub fn fixed(name: impl Into<String>, value: f64) -> Self {
        Self { fixed: true, ..Self::new(name, value) }
    }

    /// Keeps it within these, either of which may be infinite.
    #[must_use]
    pub fn limits(self, low: f64, high: f64) -> Self {
        Self { limits: [low, high], ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where a fit starts it, or the value at which it is fixed.
    pub fn start(&self) -> f64 {
        self.start
    }

    /// Whether it keeps its value.
    pub fn is_fixed(&self) -> bool {
        self.fixed
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let (name, start, [low, high]) = (&self.name, self.start, self.limits);
        if !start.is_finite() {
            Err(format!("`{name}` is {start}; it must be a finite number"))
        } else if low == high {
            Err(format!("the limits of `{name}` are equal; to fix it, write `{name} = {low}`"))
        } else if low.partial_cmp(&high).is_none_or(|order| order.is_gt()) {
            Err(format!("the limits of `{name}` are [{low}, {high}]; the lower must come first"))
        } else if !(low..=high).contains(&start) {
            Err(format!(
                "`{name}` starts at {start}, outside its limits [{low}, {high}]; move the start or widen the limits"
            ))
        } else {
            Ok(())
        }
    }
}
