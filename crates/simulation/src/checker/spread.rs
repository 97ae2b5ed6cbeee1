//! The centre and the width of any number of values, in bounded memory.

use std::collections::BTreeMap;

use serde::Serialize;

/// The share of a Gaussian that lies more than one standard deviation below its mean.
const ONE_SIGMA_TAIL: f64 = 0.158_655_253_931_457;
/// The standard error of the width of n Gaussian values, times the root of n, over the width.
const WIDTH_ERROR: f64 = 0.9617;
/// Values that agree in sign, exponent and the first 9 bits of an f32's mantissa share a cell.
const DROPPED_BITS: u32 = 14;

/// How some values are distributed. Each is rounded by at most 0.1% of itself first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// The number of finite values. The figures are of these.
    pub entries: u64,
    /// The number of the others. Any is a sign of a failed fit.
    pub not_finite: u64,
    /// The median.
    pub median: Option<f64>,
    /// Half the range that holds the central 68.27%, given two values or more. For a Gaussian it is the standard
    /// deviation, and tails do not change it.
    pub width: Option<f64>,
    /// The width's statistical error, if the values are Gaussian.
    pub width_error: Option<f64>,
    /// The standard deviation, tails included.
    pub rms: Option<f64>,
    /// The share of values more than three widths from the median: 0.0027 for a Gaussian.
    pub tails: Option<f64>,
}

/// How far a measurement is from the truth.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Deviation {
    /// Reconstructed minus true.
    pub residual: Spread,
    /// That over the error which the reconstruction states.
    pub pull: Spread,
    /// The pulls in [`BINS`](Self::BINS) equal bins from minus to plus [`REACH`](Self::REACH).
    pub pull_histogram: Vec<u64>,
}

impl Deviation {
    /// The length of `pull_histogram`.
    pub const BINS: usize = 40;
    /// The largest pull that it holds.
    pub const REACH: f64 = 5.0;
}

/// A histogram whose cells widen with their distance from zero, so that it needs no range. Empty ones take no memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Values {
    cells: BTreeMap<i32, u64>,
    not_finite: u64,
}

impl Values {
    pub fn add(&mut self, value: f64) {
        let value = value as f32;
        if value.is_finite() {
            let cell = (value.abs().to_bits() >> DROPPED_BITS).cast_signed();
            *self.cells.entry(if value < 0.0 { -cell } else { cell }).or_default() += 1;
        } else {
            self.not_finite += 1;
        }
    }

    /// The middle and the count of each cell, in ascending order.
    fn cells(&self) -> impl Iterator<Item = (f64, u64)> {
        self.cells.iter().map(|(&cell, &count)| {
            let middle = f32::from_bits(cell.unsigned_abs() << DROPPED_BITS | 1 << (DROPPED_BITS - 1));
            (f64::from(middle) * f64::from(cell.signum()), count)
        })
    }

    /// The value with so many before it.
    fn ranked(&self, rank: u64) -> Option<f64> {
        let mut seen = 0;
        self.cells().find_map(|(value, count)| {
            seen += count;
            (seen > rank).then_some(value)
        })
    }

    pub fn spread(&self) -> Spread {
        let entries: u64 = self.cells.values().sum();
        let quantile = |share: f64| {
            let rank = share * entries.saturating_sub(1) as f64;
            let (below, above) = (self.ranked(rank.floor() as u64)?, self.ranked(rank.ceil() as u64)?);
            Some(below + rank.fract() * (above - below))
        };
        let mean = |of: &dyn Fn(f64) -> f64| {
            self.cells().map(|(value, count)| of(value) * count as f64).sum::<f64>() / entries as f64
        };
        let (median, centre) = (quantile(0.5), mean(&|value| value));
        let ends = quantile(ONE_SIGMA_TAIL).zip(quantile(1.0 - ONE_SIGMA_TAIL)).filter(|_| entries > 1);
        let width = ends.map(|(low, high)| 0.5 * (high - low));
        let tails = |(median, width): (f64, f64)| mean(&|value| f64::from((value - median).abs() > 3.0 * width));
        Spread {
            entries,
            not_finite: self.not_finite,
            median,
            width,
            width_error: width.map(|width| WIDTH_ERROR * width / (entries as f64).sqrt()),
            rms: width.map(|_| mean(&|value| (value - centre).powi(2)).sqrt()),
            tails: median.zip(width).map(tails),
        }
    }
}

/// The sums behind a [`Deviation`].
#[derive(Clone, Debug, Default)]
pub(super) struct Deviations {
    residuals: Values,
    pulls: Values,
}

impl Deviations {
    pub fn add(&mut self, residual: f64, error: f64) {
        self.residuals.add(residual);
        self.pulls.add(pull(residual, error));
    }

    pub fn report(&self) -> Deviation {
        let mut pull_histogram = vec![0; Deviation::BINS];
        for (pull, count) in self.pulls.cells().filter(|(pull, _)| pull.abs() < Deviation::REACH) {
            pull_histogram[((0.5 + 0.5 * pull / Deviation::REACH) * Deviation::BINS as f64) as usize] += count;
        }
        Deviation { residual: self.residuals.spread(), pull: self.pulls.spread(), pull_histogram }
    }
}

/// NaN unless the error is positive and finite, so that a broken error does not pass for a perfect pull.
pub(super) fn pull(residual: f64, error: f64) -> f64 {
    if error > 0.0 && error.is_finite() { residual / error } else { f64::NAN }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spread(values: impl IntoIterator<Item = f64>) -> Spread {
        let mut all = Values::default();
        values.into_iter().for_each(|value| all.add(value));
        all.spread()
    }

    #[track_caller]
    fn assert_near(found: Option<f64>, expected: f64) {
        assert!((found.unwrap() / expected - 1.0).abs() < 0.002, "{found:?} is not {expected}");
    }

    #[test]
    fn a_flat_distribution_has_its_known_width_on_any_scale() {
        for scale in [1e-9, 1.0, 1e6] {
            let flat = spread((-1000..=3000).map(|step| scale * f64::from(step) / 1000.0));
            assert_near(flat.median, scale);
            assert_near(flat.width, 2.0 * 0.6827 * scale);
            assert_near(flat.rms, 4.0 / 12f64.sqrt() * scale);
            assert_eq!((flat.entries, flat.tails), (4001, Some(0.0)));
        }
    }

    #[test]
    fn a_few_values_give_the_quantiles_that_numpy_does() {
        // np.quantile([-3, 0, 1, 5, 100], [0.158655, 0.5, 0.841345]) is -1.09614, 1 and 39.711.
        let few = spread([5.0, -3.0, 100.0, 0.0, 1.0, f64::NAN, f64::INFINITY]);
        assert_near(few.median, 1.0);
        assert_near(few.width, 20.4036);
        assert_eq!((few.entries, few.not_finite, few.tails), (5, 2, Some(0.2)));
    }

    #[test]
    fn a_width_needs_two_values() {
        assert_eq!(spread([]), Spread::default());
        assert_eq!(spread([0.0]), Spread { entries: 1, median: Some(0.0), ..Spread::default() });
    }

    #[test]
    fn memory_does_not_grow_with_the_number_of_values() {
        let mut values = Values::default();
        (0..200_000).for_each(|step| values.add(1.0 + 3.0 * f64::from(step) / 200_000.0));
        assert_eq!(values.cells.len(), 1024);
    }

    #[test]
    fn pulls_are_binned_by_quarters_and_a_broken_error_gives_none() {
        let mut deviations = Deviations::default();
        for (residual, error) in [(-9.9, 2.0), (0.0, 1.0), (0.3, 1.0), (5.0, 1.0), (1.0, 0.0), (1.0, f64::INFINITY)] {
            deviations.add(residual, error);
        }
        let Deviation { residual, pull, pull_histogram } = deviations.report();
        assert_eq!((residual.entries, pull.entries, pull.not_finite), (6, 4, 2));
        assert!((0..40).filter(|&bin| pull_histogram[bin] == 1).eq([0, 20, 21]));
    }
}
