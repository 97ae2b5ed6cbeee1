//! Observables and parameters.

use hadrix_expr::Unit;
use hadrix_tables::{Column, Table};

use super::Place;
use super::formula::Written;
use crate::Error;
use crate::report::significant;

/// The most bins of an observable.
pub(super) const MAX_BINS: usize = 10_000;
const MAX_INTERVALS: usize = 64;

/// How a range is divided.
#[derive(Clone, Debug)]
pub(crate) enum Bins {
    Equal(usize),
    Edges(Vec<f64>),
}

/// A quantity that each event has, and in which the model is a density.
#[derive(Clone, Debug)]
pub struct Observable {
    pub(crate) name: String,
    /// The outer ends of the intervals.
    pub(crate) range: [f64; 2],
    pub(crate) intervals: Vec<[f64; 2]>,
    pub(crate) unit: Option<String>,
    pub(crate) bins: Option<Bins>,
    pub(super) source: Option<Written>,
    pub(crate) place: Place,
}

impl Observable {
    /// The column `name`, of which a fit uses the rows with `low <= value < high`.
    pub fn new(name: impl Into<String>, low: f64, high: f64) -> Self {
        Self::within(name, [[low, high]])
    }

    /// The same for a range of several intervals, such as two sidebands. Densities are normalised over all of them.
    pub fn within(name: impl Into<String>, intervals: impl Into<Vec<[f64; 2]>>) -> Self {
        let (name, intervals) = (name.into(), intervals.into());
        Self { name, range: hull(&intervals), intervals, unit: None, bins: None, source: None, place: Place::Code }
    }

    /// Its unit, for plots and for literals such as `3097 MeV`.
    #[must_use]
    pub fn unit(self, unit: impl Into<String>) -> Self {
        Self { unit: Some(unit.into()), ..self }
    }

    /// The number of equal bins, for a binned cost and for its plot.
    #[must_use]
    pub fn bins(self, bins: usize) -> Self {
        Self { bins: Some(Bins::Equal(bins)), ..self }
    }

    /// Bins of any widths instead. The edges ascend from one end of the range to the other.
    #[must_use]
    pub fn edges(self, edges: impl Into<Vec<f64>>) -> Self {
        Self { bins: Some(Bins::Edges(edges.into())), ..self }
    }

    /// Computes it from other columns. In `formula`, its own name means the column of that name.
    #[must_use]
    pub fn from(self, formula: impl Into<String>) -> Self {
        let role = format!("the formula of `{}`", self.name);
        Self { source: Some(Written::code(role, formula)), ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The intervals of its range.
    pub fn intervals(&self) -> &[[f64; 2]] {
        &self.intervals
    }

    pub(crate) fn contains(&self, x: f64) -> bool {
        self.intervals.iter().any(|&[low, high]| low <= x && x < high)
    }

    /// Such as `0 <= x < 4 or 6 <= x < 10`.
    pub(crate) fn describe(&self) -> String {
        let interval = |ends: &[f64; 2]| ends.map(|end| significant(end, 17)).join(&format!(" <= {} < ", self.name));
        self.intervals.iter().map(interval).collect::<Vec<_>>().join(" or ")
    }

    /// The outer ends of its range.
    pub fn range(&self) -> [f64; 2] {
        self.range
    }

    /// The edges of its bins, if it has any.
    pub(crate) fn bin_edges(&self) -> Option<Vec<f64>> {
        Some(match self.bins.as_ref()? {
            &Bins::Equal(count) => equal_edges(self.range, count),
            Bins::Edges(edges) => edges.clone(),
        })
    }

    /// A unit that the expression language does not know is only a label.
    pub(crate) fn known_unit(&self) -> Unit {
        self.unit.as_deref().and_then(Unit::parse).unwrap_or(Unit::UNKNOWN)
    }

    /// Refuses a column of its name that holds text or lists.
    pub(crate) fn require_numbers(&self, table: &Table) -> Result<(), Error> {
        let held = match table.column(&self.name) {
            Some(Column::Text(_)) => "text",
            Some(Column::Lists { .. }) => "lists",
            _ => return Ok(()),
        };
        Err(self.place.error(&format!("the column `{}` holds {held}, but an observable is a number", self.name), None))
    }

    /// The same quantity over another range, without bins.
    pub(super) fn over(&self, range: [f64; 2]) -> Self {
        Self { range, intervals: vec![range], bins: None, ..self.clone() }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        self.check_numbers().map_err(|message| self.place.error(&message, None))
    }

    fn check_numbers(&self) -> Result<(), String> {
        let (name, [low, high]) = (&self.name, self.range);
        if !(low < high && (high - low).is_finite()) {
            return Err(format!(
                "the range of `{name}` is [{low}, {high}]; it must be two finite numbers, the lower first"
            ));
        }
        let ascend = self.intervals.iter().all(|[low, high]| low < high) && self.intervals.as_flattened().is_sorted();
        if !ascend || self.intervals.len() > MAX_INTERVALS {
            return Err(format!(
                "the range of `{name}` must be at most {MAX_INTERVALS} intervals that ascend and do not overlap"
            ));
        }
        let count = self.bins.as_ref().map(|bins| match bins {
            Bins::Equal(count) => *count,
            Bins::Edges(edges) => edges.len().saturating_sub(1),
        });
        if count.is_some_and(|count| !(1..=MAX_BINS).contains(&count)) {
            return Err(format!("`{name}` must have from 1 to {MAX_BINS} bins"));
        }
        if let Some(edges) = self.bin_edges()
            && !(edges.is_sorted_by(|a, b| a < b) && [edges[0], edges[edges.len() - 1]] == self.range)
        {
            return Err(format!(
                "the edges of the bins of `{name}` must ascend from {low} to {high}, the ends of its range"
            ));
        }
        Ok(())
    }
}

/// The outer ends of intervals that ascend.
pub(crate) fn hull(intervals: &[[f64; 2]]) -> [f64; 2] {
    intervals.first().zip(intervals.last()).map_or([f64::NAN; 2], |(first, last)| [first[0], last[1]])
}

pub(crate) fn equal_edges([low, high]: [f64; 2], count: usize) -> Vec<f64> {
    (0..count).map(|bin| low + (high - low) / count as f64 * bin as f64).chain([high]).collect()
}

/// The bin of a value within the edges. Values written with few digits sit on the edges, and rounding must not move
/// some of them down a bin.
pub(crate) fn bin_of(edges: &[f64], x: f64) -> usize {
    let bin = edges.partition_point(|&edge| edge <= x).clamp(1, edges.len() - 1) - 1;
    bin + usize::from(bin + 2 < edges.len() && edges[bin + 1] - x <= 1e-9 * (edges[bin + 1] - edges[bin]))
}

/// A number in the model, which a fit varies or leaves fixed.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub(crate) name: String,
    pub(crate) start: f64,
    pub(crate) limits: [f64; 2],
    pub(crate) fixed: bool,
    /// The centre and the width.
    pub(crate) constraint: Option<[f64; 2]>,
    pub(crate) place: Place,
}

impl Parameter {
    /// A free parameter without limits.
    pub fn new(name: impl Into<String>, start: f64) -> Self {
        Self {
            name: name.into(),
            start,
            limits: [f64::NEG_INFINITY, f64::INFINITY],
            fixed: false,
            constraint: None,
            place: Place::Code,
        }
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

    /// Adds what another measurement says of it: a Gaussian with this centre and width.
    #[must_use]
    pub fn constraint(self, centre: f64, width: f64) -> Self {
        Self { constraint: Some([centre, width]), ..self }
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
        } else if self.fixed && self.constraint.is_some() {
            Err(format!("`{name}` is fixed, so a constraint has no effect on it"))
        } else {
            Ok(())
        }
    }
}
