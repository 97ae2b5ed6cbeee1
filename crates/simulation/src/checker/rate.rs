//! So many out of so many.

use serde::ser::{Serialize, SerializeStruct, Serializer};

/// A count as a share of a total. It serialises with its `value` and `error`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rate {
    /// The numerator.
    pub count: u64,
    /// The denominator.
    pub total: u64,
}

impl Rate {
    /// `count / total`, unless there is nothing to divide by.
    pub fn value(self) -> Option<f64> {
        (self.total > 0).then(|| self.count as f64 / self.total as f64)
    }

    /// Half the width of Wilson's 68% interval: the binomial error for large counts, but not zero at 0 or 1.
    ///
    /// An excess of the count over the total adds its Poisson error.
    pub fn error(self) -> Option<f64> {
        let (share, n) = (self.value()?.min(1.0), self.total as f64);
        let excess = self.count.saturating_sub(self.total) as f64;
        Some(libm::hypot((n * share * (1.0 - share) + 0.25).sqrt() / (n + 1.0), excess.sqrt() / n))
    }

    /// The ends of that interval, which is not centred on the value.
    pub fn interval(self) -> Option<[f64; 2]> {
        let (centre, error) = ((self.count as f64 + 0.5) / (self.total as f64 + 1.0), self.error()?);
        Some([centre - error, centre + error])
    }

    pub(super) fn add(&mut self, counts: bool) {
        self.count += u64::from(counts);
        self.total += 1;
    }
}

impl Serialize for Rate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Rate", 4)?;
        fields.serialize_field("count", &self.count)?;
        fields.serialize_field("total", &self.total)?;
        fields.serialize_field("value", &self.value())?;
        fields.serialize_field("error", &self.error())?;
        fields.end()
    }
}
