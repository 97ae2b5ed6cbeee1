//! How a shape is called.

use std::ops::RangeInclusive;

use hadrix_expr::{Comparison, Expr};

/// The most coefficients of a series.
const LONGEST_SERIES: usize = 64;

/// What a shape's parameter may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Any number in the observable's unit.
    Position,
    /// A positive number in the observable's unit.
    Width,
    /// Any number.
    Number,
    /// A positive number.
    Positive,
    /// Any number but zero.
    NonZero,
}

impl Kind {
    pub(crate) fn has_unit(self) -> bool {
        matches!(self, Self::Position | Self::Width)
    }

    /// The condition that a value must meet, and the words for it.
    pub(crate) fn requirement(self, value: Expr<'_>) -> Option<(Expr<'_>, &'static str)> {
        match self {
            Self::Position | Self::Number => None,
            Self::Width | Self::Positive => Some((value.greater_than(0.0), "must be positive")),
            Self::NonZero => Some((value.compare(Comparison::NotEqual, 0.0), "must not be zero")),
        }
    }
}

/// A shape's name, and the parameters that follow its observable in a call.
#[derive(Clone, Debug)]
pub struct Signature {
    pub(crate) name: &'static str,
    parameters: Vec<(&'static str, Kind)>,
    /// The values of the last parameters, where a call leaves them out.
    defaults: Vec<f64>,
    /// The stem of the names of further coefficients, and the first one's number.
    series: Option<(&'static str, usize)>,
}

impl Signature {
    /// A shape without parameters.
    pub fn new(name: &'static str) -> Self {
        Self { name, parameters: Vec::new(), defaults: Vec::new(), series: None }
    }

    /// Adds a parameter. Any optional ones before it stop being optional.
    #[must_use]
    pub fn parameter(mut self, name: &'static str, kind: Kind) -> Self {
        self.parameters.push((name, kind));
        self.defaults.clear();
        self
    }

    /// Adds a parameter that a call may leave out.
    #[must_use]
    pub fn optional(mut self, name: &'static str, kind: Kind, default: f64) -> Self {
        self.parameters.push((name, kind));
        self.defaults.push(default);
        self
    }

    /// Lets up to 64 coefficients follow, named `stem` and a number that counts from `first`.
    #[must_use]
    pub fn series(self, stem: &'static str, first: usize) -> Self {
        Self { series: Some((stem, first)), ..self }
    }

    /// How many parameters a call may give.
    pub(crate) fn counts(&self) -> RangeInclusive<usize> {
        let named = self.parameters.len();
        named - self.defaults.len()..=named + self.series.map_or(0, |_| LONGEST_SERIES)
    }

    /// The values of the parameters that a call with `given` of them leaves out.
    pub(crate) fn missing(&self, given: usize) -> &[f64] {
        &self.defaults[self.defaults.len() - self.parameters.len().saturating_sub(given)..]
    }

    pub(crate) fn kind(&self, index: usize) -> Kind {
        self.parameters.get(index).map_or(Kind::Number, |parameter| parameter.1)
    }

    pub(crate) fn parameter_name(&self, index: usize) -> String {
        match (self.parameters.get(index), self.series) {
            (Some((name, _)), _) => (*name).to_owned(),
            (None, series) => {
                let (stem, first) = series.unwrap_or_default();
                format!("{stem}{}", first + index - self.parameters.len())
            }
        }
    }

    /// Such as `gaussian(x, mu, sigma)`.
    pub(crate) fn usage(&self) -> String {
        let shown = self.parameters.len() + self.series.map_or(0, |_| 2);
        let names: String = (0..shown).map(|index| format!(", {}", self.parameter_name(index))).collect();
        format!("{}(x{names}{})", self.name, self.series.map_or("", |_| ", ..."))
    }
}
