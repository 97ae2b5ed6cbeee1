//! How a shape is called, and what its reference entry says.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use hadrix_expr::{Comparison, Expr};

/// The most parameters of a series.
pub(super) const LONGEST_SERIES: usize = 64;

/// What a shape's parameter may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Any number in the observable's unit.
    Position,
    /// A positive number in the observable's unit.
    Width,
    /// The same, or zero.
    WidthOrZero,
    /// Any number.
    Number,
    /// A positive number.
    Positive,
    /// A positive number or zero.
    NonNegative,
    /// Any number but zero.
    NonZero,
    /// 0 or 1.
    Flag,
}

impl Kind {
    pub(crate) fn has_unit(self) -> bool {
        matches!(self, Self::Position | Self::Width | Self::WidthOrZero)
    }

    /// The condition that a value must meet, and the words for it.
    pub(crate) fn requirement(self, value: Expr<'_>) -> Option<(Expr<'_>, &'static str)> {
        let is = |relation, number: f64| value.compare(relation, number);
        Some(match self {
            Self::Position | Self::Number => return None,
            Self::Width | Self::Positive => (is(Comparison::Greater, 0.0), "must be positive"),
            Self::WidthOrZero | Self::NonNegative => (is(Comparison::GreaterOrEqual, 0.0), "must not be negative"),
            Self::NonZero => (is(Comparison::NotEqual, 0.0), "must not be zero"),
            Self::Flag => (is(Comparison::Equal, 0.0).or(is(Comparison::Equal, 1.0)), "must be 0 or 1"),
        })
    }

    /// What follows a parameter's name in the reference.
    fn relation(self) -> Option<&'static str> {
        match self {
            Self::Position | Self::Number => None,
            Self::Width | Self::Positive => Some("> 0"),
            Self::WidthOrZero | Self::NonNegative => Some(">= 0"),
            Self::NonZero => Some("!= 0"),
            Self::Flag => Some("is 0 or 1"),
        }
    }
}

/// A shape's name, and the parameters that follow its observable in a call.
#[derive(Clone, Debug)]
pub struct Signature {
    pub(crate) name: Cow<'static, str>,
    /// The number of its observables, unless it takes any.
    pub(crate) axes: Option<usize>,
    parameters: Vec<(&'static str, Kind)>,
    /// The values of the last parameters, where a call leaves them out.
    defaults: Vec<f64>,
    /// The stem of the names of further parameters, the first one's number, and their kind.
    series: Option<(&'static str, usize, Kind)>,
    pub(crate) follows_range: bool,
    pub(super) formula: &'static str,
}

impl Signature {
    /// A shape without parameters.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        let (parameters, defaults) = Default::default();
        Self { name: name.into(), axes: Some(1), parameters, defaults, series: None, follows_range: false, formula: "" }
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

    /// Lets up to 64 more parameters follow, named `stem` and a number that counts from `first`.
    #[must_use]
    pub fn series(self, stem: &'static str, first: usize, kind: Kind) -> Self {
        Self { series: Some((stem, first, kind)), ..self }
    }

    /// Says that the ends of the range are part of the formula, so that the first argument must be an observable.
    #[must_use]
    pub fn follows_range(self) -> Self {
        Self { follows_range: true, ..self }
    }

    /// With `mu` and `sigma`.
    pub(super) fn peak(name: &'static str) -> Self {
        Self::new(name).parameter("mu", Kind::Position).parameter("sigma", Kind::Width)
    }

    pub(crate) fn axes(self, axes: Option<usize>) -> Self {
        Self { axes, ..self }
    }

    /// Its definition for the reference, in Markdown.
    pub(super) fn formula(self, formula: &'static str) -> Self {
        Self { formula, ..self }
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
        let named = self.parameters.get(index).map(|parameter| parameter.1);
        named.or(self.series.map(|series| series.2)).unwrap_or(Kind::Number)
    }

    pub(crate) fn parameter_name(&self, index: usize) -> String {
        match (self.parameters.get(index), self.series) {
            (None, Some((stem, first, _))) => format!("{stem}{}", first + index - self.parameters.len()),
            (named, _) => named.map_or("parameter", |parameter| parameter.0).to_owned(),
        }
    }

    /// Such as `gaussian(x, mu, sigma)`.
    pub(crate) fn usage(&self) -> String {
        let axis = |index: usize| ["x", "y", "z"].get(index).map_or(format!("x{}", index + 1), |&name| name.to_owned());
        let axes = self.axes.map_or("x, y, ...".to_owned(), |axes| (0..axes).map(axis).collect::<Vec<_>>().join(", "));
        let shown = self.parameters.len() + self.series.map_or(0, |_| 2);
        let names: String = (0..shown).map(|index| format!(", {}", self.parameter_name(index))).collect();
        format!("{}({axes}{names}{})", self.name, self.series.map_or("", |_| ", ..."))
    }

    /// Such as `sigma > 0`, for each parameter that is limited.
    pub(super) fn needs(&self) -> impl Iterator<Item = String> {
        self.parameters.iter().filter_map(|(name, kind)| Some(format!("{name} {}", kind.relation()?)))
    }

    /// Such as `n = 2`, for each optional parameter.
    pub(super) fn default_values(&self) -> impl Iterator<Item = String> {
        let optional = &self.parameters[self.parameters.len() - self.defaults.len()..];
        optional.iter().zip(&self.defaults).map(|((name, _), value)| format!("{name} = {value}"))
    }
}
