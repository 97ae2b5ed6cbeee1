//! Integrals that have no closed form, with their derivatives.

pub(crate) mod adaptive;
mod features;
pub(crate) mod graded;
mod landmarks;
mod nested;
pub(crate) mod rule;

use std::sync::Arc;

pub(crate) use features::constant_slope;
use hadrix_expr::{Graph, Input, Node};
pub(crate) use landmarks::{Landmarks, Line};
use nested::Nested;

use crate::density::Set;
use crate::plane::{Matrix, PlaneIntegral};

/// The most observables in one numerical integral.
pub(crate) const MAX_DIMENSIONS: usize = 3;

#[derive(Debug)]
enum Domain {
    Box(Box<Nested>),
    Plane(Box<PlaneIntegral>),
}

/// The integral of a formula over the ranges of some observables. It stands in the graph as a scalar.
#[derive(Debug)]
pub(crate) struct Integral {
    /// The index of its scalar.
    pub slot: usize,
    /// The scalars that it depends on, which all come before its own.
    pub inputs: Vec<usize>,
    domain: Domain,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub value: f64,
    pub error: f64,
    /// By each input, if they were asked for.
    pub slopes: Vec<f64>,
    /// The inputs that move a place at which the integrand jumps. Found only with the slopes.
    pub moving_steps: Vec<usize>,
    /// What the next evaluation on a Dalitz plot starts from.
    pub matrix: Option<Arc<Matrix>>,
    /// The inputs' values, and whether slopes were asked for.
    asked: Option<(Vec<f64>, bool)>,
}

/// The scalars that `nodes` depend on.
pub(crate) fn scalars_of(graph: &Graph, nodes: &[Node]) -> Vec<usize> {
    let scalar = |input| if let Input::Scalar(index) = input { Some(index as usize) } else { None };
    graph.inputs(nodes).into_iter().filter_map(scalar).collect()
}

impl Integral {
    /// `integrand` may use no columns but those in `over`.
    pub fn new(graph: &mut Graph, integrand: Node, over: Set, ranges: &[[f64; 2]], slot: usize) -> Self {
        let inputs = scalars_of(graph, &[integrand]);
        Self { domain: Domain::Box(Nested::new(graph, integrand, over, ranges, inputs.clone()).into()), slot, inputs }
    }

    pub fn on_plane(integral: PlaneIntegral, inputs: Vec<usize>, slot: usize) -> Self {
        Self { domain: Domain::Plane(integral.into()), slot, inputs }
    }

    pub fn as_plane(&self) -> Option<&PlaneIntegral> {
        if let Domain::Plane(integral) = &self.domain { Some(integral) } else { None }
    }

    pub fn dimensions(&self) -> usize {
        if let Domain::Box(nested) = &self.domain { nested.dimensions() } else { 2 }
    }

    /// On a Dalitz plot the outcome has no error: see [`PlaneIntegral::accuracy`].
    pub fn evaluate(&self, scalars: &[f64], slopes: bool, earlier: &Outcome) -> Outcome {
        let own = |all: &[f64]| self.inputs.iter().map(|&input| all[input]).collect();
        let outcome = match &self.domain {
            Domain::Box(nested) => nested.evaluate(scalars, slopes),
            Domain::Plane(integral) => {
                let (mut all, mut matrix) = (vec![0.0; scalars.len()], earlier.matrix.clone());
                let value = integral.evaluate(scalars, &mut all, &mut matrix);
                Outcome { value, slopes: own(&all), matrix, ..Outcome::default() }
            }
        };
        Outcome { asked: Some((own(scalars), slopes)), ..outcome }
    }

    /// Whether [`evaluate`](Self::evaluate) would give `outcome` again.
    pub fn would_repeat(&self, outcome: &Outcome, scalars: &[f64], slopes: bool) -> bool {
        outcome.asked.as_ref().is_some_and(|(values, with_slopes)| {
            (*with_slopes == slopes || values.is_empty()) && self.inputs.iter().map(|&input| &scalars[input]).eq(values)
        })
    }
}
