//! The covariance of a fit with weights.
//!
//! With H the Hessian of the cost and M the covariance of its gradient from one experiment to the next, it is
//! `H^-1 M H^-1` (C. Langenbruch, Eur. Phys. J. C 82 (2022) 393). The weights count as known.

use std::sync::Arc;

use hadrix_expr::{Binary, Graph, Node, Workspace};
use hadrix_minimize::Covariance;
use nalgebra::DMatrix;

use super::{Formulas, Part, Total};
use crate::density::Scalars;
use crate::engine::{self, Cpu, Summands};
use crate::quadrature::scalars_of;
use crate::{Cost, Error};

/// A function whose gradient, times a factor, is a row's share of the cost's gradient in units of its spread.
fn score(part: &Part, graph: &mut Graph) -> Result<[Node; 2], Error> {
    let density = &part.sum.density;
    let Some(expected) = part.sum.expected else {
        let weight = if density.extras == 0 { graph.constant(1.0) } else { graph.column(density.extra_column(0)) };
        return Ok([engine::logarithm(density, graph)?, weight]);
    };
    let variance = graph.column(density.extra_column(density.extras - 1));
    Ok(graph.build(|it| {
        let (expected, variance) = (it.expr(expected), it.expr(variance));
        let factor = match part.channel.cost {
            Cost::Binned => variance.greater_than(0.0).select(variance.sqrt() / expected, 0.0),
            Cost::Pearson => 1.0 / expected.sqrt(),
            _ => 1.0 / variance.sqrt(),
        };
        [expected.node(), factor.node()]
    }))
}

/// One part's share of M.
#[derive(Clone)]
pub(crate) struct Spread {
    /// The products of the scores by each pair of `inputs`, which are scalars of the density.
    pub summands: Arc<Summands>,
    inputs: Vec<usize>,
    known: Scalars,
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|i| (0..=i).map(move |j| (i, j)))
}

impl Spread {
    pub fn new(part: &Part) -> Result<Self, Error> {
        let (density, mut integrator) = (&part.sum.density, part.sum.density.integrator.clone());
        let graph = &mut integrator.graph;
        let [function, factor] = score(part, graph)?;
        let inputs = scalars_of(graph, &[function]);
        let scalars: Vec<Node> = inputs.iter().map(|&index| graph.scalar(index as u32)).collect();
        let scores: Vec<Node> =
            graph.gradient(function, &scalars).into_iter().map(|it| graph.binary(Binary::Mul, it, factor)).collect();
        let products: Vec<Node> =
            pairs(scores.len()).map(|(i, j)| graph.binary(Binary::Mul, scores[i], scores[j])).collect();
        let summands = Summands::new(density, graph, &products).into();
        Ok(Self { summands, inputs, known: Scalars::new(&integrator, &products) })
    }

    /// Adds it to `matrix`, which has a row for each of `x`. `sum` takes the summands' scalars and fills their totals.
    pub fn add(
        &mut self,
        places: &[usize],
        x: &[f64],
        matrix: &mut [f64],
        sum: impl FnOnce(&[f64], &mut [f64]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut scalars, mut totals) = (Vec::new(), vec![0.0; self.summands.len()]);
        if totals.is_empty() {
            return Ok(());
        }
        self.known.update(&places.iter().map(|&place| x[place]).collect::<Vec<_>>(), true);
        self.summands.fill_scalars(&self.known.values, &mut Workspace::default(), &mut scalars);
        sum(&scalars, &mut totals)?;

        let count = self.known.values.len();
        let mut own = DMatrix::zeros(count, count);
        for ((i, j), total) in pairs(self.inputs.len()).zip(totals) {
            (own[(self.inputs[i], self.inputs[j])], own[(self.inputs[j], self.inputs[i])]) = (total, total);
        }
        // The scalars after the parameters are numerical integrals, which move with them.
        for _ in 0..2 {
            own.as_mut_slice().chunks_mut(count).for_each(|column| self.known.chain(column));
            own.transpose_mut();
        }
        for (i, &p) in places.iter().enumerate() {
            places.iter().enumerate().for_each(|(j, &q)| matrix[p * x.len() + q] += own[(i, j)]);
        }
        Ok(())
    }
}

/// `plain` is what the minimiser found at `x` for this rise, and `spread` the parts' share of M. Gives `None` if M is
/// not finite.
pub(crate) fn sandwich(
    plain: &Covariance,
    mut spread: Vec<f64>,
    formulas: &Formulas,
    x: &[f64],
    rise: f64,
) -> Option<Covariance> {
    formulas.add_information(x, &mut spread);
    spread.iter_mut().for_each(|entry| *entry /= (2.0 * rise).powi(2));
    spread.iter().all(|entry| entry.is_finite()).then(|| plain.sandwich(&spread))
}

impl Total {
    /// See [`sandwich`].
    pub fn sandwich(&self, x: &[f64], plain: &Covariance) -> Result<Option<Covariance>, Error> {
        let (x, mut matrix) = (self.unblinded(x), vec![0.0; x.len() * x.len()]);
        for part in self.parts.iter().filter(|part| part.sum.rows.len() != 0) {
            let (mut spread, rows) = (Spread::new(part)?, &part.sum.rows);
            let sums = spread.summands.for_cpu();
            spread.add(&part.places, &x, &mut matrix, |scalars, totals| {
                Cpu::new(self.modules.device.cpu_threads().unwrap_or(1), rows.len()).sum_rows(
                    &sums,
                    rows.columns(),
                    scalars,
                    totals,
                );
                Ok(())
            })?;
        }
        Ok(sandwich(plain, matrix, &self.formulas, &x, self.rise()))
    }
}
