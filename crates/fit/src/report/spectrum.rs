//! The events of a category and its model in the bins of one observable.

use super::projection::Projection;
use crate::Observable;
use crate::cost::Part;
use crate::model::{bin_of, equal_edges};

/// What was seen in a bin or at a point, and what the model expects there.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bin {
    pub content: f64,
    pub variance: f64,
    pub expected: f64,
}

impl Bin {
    /// For plain counts it is the signed root of the deviance, which is near a unit Gaussian even for a few events.
    pub fn pull(self, is_count: bool) -> f64 {
        let miss = self.content - self.expected;
        match self.variance {
            _ if is_count => self.deviance().abs().sqrt().copysign(miss),
            0.0 => f64::NAN,
            variance => miss / variance.sqrt(),
        }
    }

    /// Twice the logarithm of the Poisson likelihood ratio.
    pub fn deviance(self) -> f64 {
        let Self { content, expected, .. } = self;
        2.0 * (expected - content + if content > 0.0 { content * (content / expected).ln() } else { 0.0 })
    }
}

pub(crate) struct Spectrum {
    /// With their ends. None is in a gap of the range.
    pub bins: Vec<([f64; 2], Bin)>,
    /// The events that the whole model expects.
    pub total: f64,
    /// Points that follow the model's shape.
    pub along: Vec<f64>,
}

/// Those of the bins in which so many events are drawn. The ends of each interval are among them.
pub(super) fn edges_for(observable: &Observable, events: f64) -> Vec<f64> {
    let [low, high] = observable.range;
    let usual = || equal_edges([low, high], default_bins(events as usize, high - low));
    let (mut edges, ends) = (observable.bin_edges().unwrap_or_else(usual), observable.intervals.as_flattened());
    edges.retain(|edge| ends.iter().all(|end| (edge - end).abs() > 1e-9 * (high - low)));
    edges.extend(ends);
    edges.sort_by(f64::total_cmp);
    edges.dedup();
    edges
}

/// A number of bins that suits the events, and whose width is as round as can be.
fn default_bins(events: usize, range: f64) -> usize {
    let ideal = (0.7 * (events as f64).sqrt()).clamp(10.0, 100.0) as usize;
    let digits = |bins: usize| {
        let width = range / bins as f64;
        (0..6).position(|decimals| {
            format!("{width:.decimals$e}").parse().is_ok_and(|short: f64| (short / width - 1.0).abs() < 1e-9)
        })
    };
    (ideal * 2 / 3..=ideal * 4 / 3)
        .min_by_key(|&bins| (digits(bins).unwrap_or(usize::MAX), bins.abs_diff(ideal)))
        .unwrap_or(ideal)
}

impl Spectrum {
    pub fn new(part: &Part, values: &[f64], index: usize, projection: &mut Projection) -> Self {
        let Part { channel, density, events, .. } = part;
        let observable = &channel.observables[index];
        let edges = edges_for(observable, events.effective());
        let total = if channel.extended { density.at(values).values(&[density.total])[0] } else { events.weight };
        let (shares, along) = projection.integrate(&edges);
        let mut bins: Vec<Bin> = shares.iter().map(|share| Bin { expected: total * share, ..Bin::default() }).collect();
        for (&x, [content, variance]) in events.columns()[index].iter().zip(events.contents(channel)) {
            let bin = &mut bins[bin_of(&edges, x)];
            (bin.content, bin.variance) = (bin.content + content, bin.variance + variance);
        }
        let bins = edges.windows(2).map(|ends| [ends[0], ends[1]]).zip(bins);
        Self { bins: bins.filter(|([low, high], _)| observable.contains(0.5 * (low + high))).collect(), total, along }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_get_a_round_width() {
        assert_eq!(
            [default_bins(13_443, 3.5 - 2.7), default_bins(10_000_000, 600.0), default_bins(3, 1.0)],
            [80, 100, 10]
        );
    }
}
