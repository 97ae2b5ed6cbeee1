//! Chooses how fine the rules for convolutions, for integrals per event and for Dalitz plots are.

use super::{Density, Rules, Scalars, Set};
use crate::Error;
use crate::model::Channel;

/// The chi-square between two rules below which the coarser one is good.
pub(crate) const FINE_ENOUGH: f64 = 1e-8;
const FINEST: u32 = 5;
/// A density that takes more operations than this for an event is made no finer.
const MOST_WORK: f64 = 2e7;

/// A quadrature on a Dalitz plot is good if its relative error is within this, and the chi-square of that for all events
/// within the next.
const PLANE_ERROR: f64 = 3e-6;
const PLANE_CHI2: f64 = 1e-4;
/// One that has this fineness or this many points is made no finer.
const FINEST_PLANE: u32 = 3;
const MOST_POINTS: usize = 500_000;

/// How good the integrals on one Dalitz plot are.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PlaneAccuracy {
    /// The greatest relative error.
    pub error: f64,
    /// The most that one of them has.
    pub points: usize,
}

/// Where to compare two rules.
pub(crate) struct Probes<'a> {
    pub columns: &'a [Vec<f64>],
    /// The number of events that the rule must be good for.
    pub events: f64,
    /// Whether the points are spread evenly, and so count as much as the density there.
    pub are_even: bool,
}

impl Density {
    /// For each Dalitz plot.
    pub fn plane_accuracies(&self, values: &[f64]) -> Vec<PlaneAccuracy> {
        let planes = &self.integrator.planes;
        let mut all = vec![PlaneAccuracy::default(); planes.len()];
        if !planes.is_empty() {
            let mut scalars = Scalars::new(&self.integrator, &[self.sum.value, self.total]);
            scalars.update(values, false);
            for (integral, outcome) in &scalars.integrals {
                let Some(integral) = integral.as_plane() else { continue };
                let own = &mut all[planes.iter().position(|plane| plane.axes == integral.plane.axes).unwrap_or(0)];
                own.error = own.error.max(integral.accuracy(&scalars.values, outcome.matrix.as_ref()));
                own.points = own.points.max(integral.points.len());
            }
        }
        all
    }

    /// A density with better quadratures on its Dalitz plots, if they are too coarse at `values` for so many events.
    pub fn with_finer_planes(&self, model: &Channel, values: &[f64], events: f64) -> Result<Option<Self>, Error> {
        let mut chosen: Option<Self> = None;
        loop {
            let density = chosen.as_ref().unwrap_or(self);
            let mut rules = density.integrator.rules();
            let planes = density.integrator.planes.iter().zip(density.plane_accuracies(values));
            let is_coarse = |error: f64| error > PLANE_ERROR || events * error * error > PLANE_CHI2;
            let coarse = planes.filter(|(plane, it)| plane.given.is_none() && is_coarse(it.error));
            match coarse.map(|(_, accuracy)| accuracy.points).max() {
                Some(_) if rules.reference != values => rules.reference = values.into(),
                Some(..MOST_POINTS) if rules.plane_fineness < FINEST_PLANE => rules.plane_fineness += 1,
                _ => return Ok(chosen),
            }
            chosen = Some(Self::with_rules(model, self.source.clone(), rules)?);
        }
    }

    /// A finer density if this one is too coarse at `values`, and the chi-square by which the one to use may be wrong.
    pub fn refined(&self, model: &Channel, values: &[f64], probes: &Probes<'_>) -> Result<(Option<Self>, f64), Error> {
        if !self.integrator.has_rule || probes.columns[0].is_empty() {
            return Ok((None, 0.0));
        }
        let at_probes = |density: &Self| {
            let mut point = density.at(values);
            let node = point.integrator.within_planes(density.normalised, Set::first(density.observables()));
            point.rows(node, probes.columns)
        };
        let (mut chosen, mut coarse, mut fineness) = (None, at_probes(self), self.integrator.fineness);
        loop {
            let next = Self::with_rules(
                model,
                self.source.clone(),
                Rules { fineness: fineness + 1, ..self.integrator.rules() },
            )?;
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
