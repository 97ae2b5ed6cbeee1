//! Chooses how fine the rules for convolutions and for integrals per event are.

use super::Density;
use crate::Error;
use crate::model::Channel;

/// The chi-square between two rules below which the coarser one is good.
pub(crate) const FINE_ENOUGH: f64 = 1e-8;
const FINEST: u32 = 5;
/// A density that takes more operations than this for an event is made no finer.
const MOST_WORK: f64 = 2e7;

/// Where to compare two rules.
pub(crate) struct Probes<'a> {
    pub columns: &'a [Vec<f64>],
    /// The number of events that the rule must be good for.
    pub events: f64,
    /// Whether the points are spread evenly, and so count as much as the density there.
    pub are_even: bool,
}

impl Density {
    /// A finer density if this one is too coarse at `values`, and the chi-square by which the one to use may be wrong.
    pub fn refined(&self, model: &Channel, values: &[f64], probes: &Probes<'_>) -> Result<(Option<Self>, f64), Error> {
        if !self.integrator.has_rule || probes.columns[0].is_empty() {
            return Ok((None, 0.0));
        }
        let at_probes = |density: &Self| density.at(values).rows(density.normalised, probes.columns);
        let (mut chosen, mut coarse, mut fineness) = (None, at_probes(self), self.integrator.fineness);
        loop {
            let next = Self::with_fineness(model, self.source.clone(), fineness + 1)?;
            let fine = at_probes(&next);
            let (mut misses, mut weights) = (0.0, 0.0);
            for (a, b) in coarse.iter().zip(&fine).filter(|(a, b)| a != b || **b != 0.0) {
                let size = a.abs().max(b.abs());
                let weight = if probes.are_even { size } else { 1.0 };
                (misses, weights) = (misses + weight * ((a - b) / size).powi(2), weights + weight);
            }
            let error = probes.events * misses / weights;
            let is_last = fineness == FINEST || next.integrator.graph.work(&[next.normalised]) > MOST_WORK;
            if error < FINE_ENOUGH || error.is_nan() || is_last {
                return Ok((chosen, error));
            }
            (chosen, coarse, fineness) = (Some(next), fine, fineness + 1);
        }
    }
}
