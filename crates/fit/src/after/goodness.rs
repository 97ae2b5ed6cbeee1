//! How well a fitted model describes its data.

use std::fmt;

use super::chi2::log_tail;
use crate::cost::Part;
use crate::report::{Bin, Marginal, Projection, Spectrum, count, significant};
use crate::{Cost, Error, Fit, FitResult};

/// Neighbouring bins are joined until they expect this many events. With weights they need this many entries, as the
/// variance is then taken from those.
const LEAST_EXPECTED: f64 = 5.0;
const LEAST_ENTRIES: f64 = 25.0;
/// A Dalitz plot has cells of about this many events, and at most so many along a side.
const PER_CELL: f64 = 40.0;
const MOST_CELLS: f64 = 40.0;
/// A smaller p-value draws a warning.
const POOR: f64 = 1e-3;

/// A chi-square test of a fit, over all categories and constraints.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Goodness {
    /// The deviance for a binned likelihood, Pearson's chi-square for an unbinned one, and otherwise the cost's own.
    pub chi2: f64,
    /// The bins or points that it is of.
    pub bins: usize,
    /// The degrees of freedom.
    pub ndf: usize,
    /// The chance of a greater `chi2` if the model is true.
    pub p_value: f64,
}

fn joined(part: &Part, bins: Vec<Bin>) -> Vec<Bin> {
    let (events, are_counts) = (&part.events, part.channel.has_plain_counts());
    let usual_weight = if part.channel.error.is_some() {
        events.variance / events.weight
    } else {
        (events.variance / events.len() as f64).sqrt()
    };
    let is_enough = |bin: &Bin| match are_counts {
        true => bin.expected >= LEAST_EXPECTED,
        false => bin.variance >= LEAST_ENTRIES * usual_weight * usual_weight,
    };
    let add = |to: &mut Bin, bin: Bin| {
        *to = Bin {
            content: to.content + bin.content,
            variance: to.variance + bin.variance,
            expected: to.expected + bin.expected,
        };
    };
    let mut joined: Vec<Bin> = Vec::new();
    for bin in bins {
        match joined.last_mut().filter(|last| !is_enough(last)) {
            Some(last) => add(last, bin),
            None => joined.push(bin),
        }
    }
    if let [.., before, last] = &mut joined[..]
        && !is_enough(last)
    {
        add(before, *last);
        joined.pop();
    }
    joined
}

fn chi2_of(part: &Part, bin: Bin) -> f64 {
    let square = (bin.content - bin.expected).powi(2);
    match part.channel.cost {
        _ if square == 0.0 => 0.0,
        Cost::Binned if part.channel.has_plain_counts() => bin.deviance(),
        Cost::Unbinned | Cost::Pearson if part.channel.has_plain_counts() => square / bin.expected,
        _ => square / bin.variance,
    }
}

/// The cost's own bins or points, or else the bins of each observable and Dalitz plot. `None` if those would take too long.
fn histograms(part: &Part, values: &[f64]) -> Option<Vec<Vec<Bin>>> {
    if part.channel.cost == Cost::Unbinned {
        let of_observable = |index| {
            let mut projection = Projection::new(part, values, index).ok().filter(|it| it.suits_a_test)?;
            Some(joined(
                part,
                Spectrum::new(part, values, index, &mut projection).bins.into_iter().map(|it| it.1).collect(),
            ))
        };
        let of_plane = |plane| {
            let (edges, mut bins) = Marginal::new(part, values, plane, false).ok()?.grid(PER_CELL, MOST_CELLS);
            // Back and forth, so that the bins that are joined are neighbours.
            bins.chunks_mut(edges[1].len() - 1).step_by(2).for_each(<[Bin]>::reverse);
            Some(joined(part, bins))
        };
        let integrator = &part.density.integrator;
        let lines = (0..part.channel.observables.len()).filter(|&index| integrator.plane_of(index).is_none());
        return lines.map(of_observable).chain(integrator.planes.iter().map(of_plane)).collect();
    }
    let [contents, variances] = part.sum.contents();
    let bin = |(row, expected): (usize, f64)| Bin { content: contents[row], variance: variances[row], expected };
    let bins = part.sum.expected_at(values).into_iter().enumerate().map(bin).collect();
    Some(vec![if part.channel.cost == Cost::LeastSquares { bins } else { joined(part, bins) }])
}

impl Fit {
    /// Adds its [`Goodness`] to a result of this fit, and a warning if that is poor.
    ///
    /// There is none if no degree of freedom is left, or if the projections of an unbinned fit cannot be had in a few
    /// seconds.
    pub fn with_goodness(&self, mut result: FitResult) -> Result<FitResult, Error> {
        self.check_length(result.values.len())?;
        result.goodness = self.goodness(&result);
        let warning = result.goodness.filter(|goodness| goodness.p_value < POOR && result.minimum.is_some());
        let warning = warning.map(|goodness| format!("the model describes the data poorly: {goodness}"));
        result.warnings.extend(warning.filter(|warning| !result.warnings.contains(warning)));
        Ok(result)
    }

    fn goodness(&self, result: &FitResult) -> Option<Goodness> {
        let (x, constraints) = (self.total.unblinded(&result.values), &self.total.formulas.constraints);
        let mut chi2: f64 = constraints.iter().map(|constraint| 2.0 * constraint.cost(&x)).sum();
        let (mut bins, mut ndf) = (0, constraints.iter().map(|constraint| constraint.on.len()).sum::<usize>());
        for part in self.total.parts.iter().filter(|part| part.events.len() != 0) {
            for histogram in histograms(part, &part.own(&x))? {
                chi2 += histogram.iter().map(|&bin| chi2_of(part, bin)).sum::<f64>();
                (bins, ndf) = (bins + histogram.len(), ndf + histogram.len() - 1);
            }
            // Otherwise the model is scaled to the data's total.
            ndf += usize::from(part.channel.extended || part.channel.cost == Cost::LeastSquares);
        }
        let ndf = ndf.checked_sub(result.minimum.as_ref().map_or(0, |_| x.len())).filter(|&ndf| ndf != 0)?;
        chi2.is_finite().then(|| Goodness { chi2, bins, ndf, p_value: log_tail(chi2, ndf).exp() })
    }
}

impl fmt::Display for Goodness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (degrees, p_value) = (count(self.ndf, "degree"), significant(self.p_value, 2));
        write!(f, "chi-square {:.1} for {degrees} of freedom, p = {p_value}", self.chi2)
    }
}
