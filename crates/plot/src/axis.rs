//! An axis as the caller describes it.

use crate::scale::Scale;
use crate::text::clean;

/// The label, unit, range and kind of one axis.
#[derive(Clone, Debug)]
#[must_use]
pub struct Axis {
    label: String,
    unit: String,
    range: [f64; 2],
    pub(crate) log: bool,
}

impl Axis {
    /// A linear axis whose range follows the data.
    pub fn new(label: &str) -> Self {
        Self { label: clean(label), unit: String::new(), range: [f64::NAN; 2], log: false }
    }

    /// Sets the unit, which follows the label in brackets unless it is empty.
    pub fn unit(mut self, unit: &str) -> Self {
        self.unit = clean(unit);
        self
    }

    /// Fixes the range. An end stays automatic if it is not finite, or not positive on a logarithmic axis.
    pub fn range(mut self, low: f64, high: f64) -> Self {
        self.range = if low > high { [high, low] } else { [low, high] };
        self
    }

    /// Chooses a logarithmic axis, on which values that are not positive lie below the frame.
    pub fn log(mut self, log: bool) -> Self {
        self.log = log;
        self
    }

    pub(crate) fn caption(&self) -> String {
        if self.unit.is_empty() { self.label.clone() } else { format!("{} [{}]", self.label, self.unit) }
    }

    /// Whether `value` has a place on an axis of this kind.
    pub(crate) fn admits(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.log)
    }

    /// The ends that the caller fixed.
    pub(crate) fn fixed(&self) -> [Option<f64>; 2] {
        self.range.map(|end| self.admits(end).then_some(end))
    }

    /// The scale between the fixed ends, with `automatic` ones where there are none.
    pub(crate) fn scale(&self, automatic: [f64; 2]) -> Scale {
        let [low, high] = match self.fixed() {
            [Some(low), Some(high)] => [low, high],
            [Some(low), None] => [low, automatic[1].max(low)],
            [None, Some(high)] => [automatic[0].min(high), high],
            [None, None] => automatic,
        };
        Scale::new(low, high, self.log)
    }
}
