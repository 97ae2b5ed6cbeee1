//! The covariance of a fit with weights.
//!
//! With H the Hessian of the cost and M the covariance of its gradient from one experiment to the next, it is
//! `H^-1 M H^-1` (C. Langenbruch, Eur. Phys. J. C 82 (2022) 393). The weights count as known.

use hadrix_expr::{Graph, Node, Program};
use hadrix_minimize::Covariance;

use super::{Part, Total};
use crate::density::graph_columns;
use crate::{Cost, Error, engine};

const ROWS_AT_ONCE: usize = 4096;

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

/// Adds a part's share of M, which has a row for each of `x`.
fn add_spread(part: &Part, x: &[f64], matrix: &mut [f64]) -> Result<(), Error> {
    let (density, n) = (&part.sum.density, part.places.len());
    let mut point = density.at(&part.own(x));
    let graph = &mut point.integrator.graph;
    let [function, factor] = score(part, graph)?;
    let scalars: Vec<Node> = (0..density.integrator.scalars as u32).map(|index| graph.scalar(index)).collect();
    let slopes = graph.gradient(function, &scalars);
    // The scalars after the parameters are numerical integrals, which move with them.
    let mut outputs = slopes[..n].to_vec();
    for (&integral, &slope) in scalars.iter().zip(&slopes).skip(n) {
        for (output, change) in outputs.iter_mut().zip(point.gradient(integral)).filter(|(_, change)| *change != 0.0) {
            *output = point.integrator.graph.build(|it| (it.expr(*output) + it.expr(slope) * change).node());
        }
    }
    let graph = &mut point.integrator.graph;
    outputs.iter_mut().for_each(|output| *output = graph.build(|it| (it.expr(*output) * it.expr(factor)).node()));

    let (program, all) = (Program::compile(graph, &outputs), part.sum.rows.columns());
    let (mut workspace, mut scores) = (program.workspace(), vec![Vec::new(); n]);
    for first in (0..part.sum.rows.len()).step_by(ROWS_AT_ONCE) {
        let columns: Vec<&[f64]> =
            all.iter().map(|column| &column[first..column.len().min(first + ROWS_AT_ONCE)]).collect();
        scores.iter_mut().for_each(Vec::clear);
        let store = |output: usize, _, block: &[f64]| scores[output].extend_from_slice(block);
        let (rows, columns) = (columns[0].len(), graph_columns(density.observables(), &columns));
        program.run(&mut workspace, rows, &columns, &point.scalars.values, store).expect("every column is given");
        for (i, j) in (0..n).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let (product, [p, q]): (f64, _) =
                (scores[i].iter().zip(&scores[j]).map(|(a, b)| a * b).sum(), [i, j].map(|it| part.places[it]));
            matrix[p * x.len() + q] += product;
            matrix[q * x.len() + p] = matrix[p * x.len() + q];
        }
    }
    Ok(())
}

impl Total {
    /// `plain` is what the minimiser found at `x` for [`rise`](Self::rise). Gives `None` if M is not finite.
    pub fn sandwich(&self, x: &[f64], plain: &Covariance) -> Result<Option<Covariance>, Error> {
        let (x, mut spread) = (self.unblinded(x), vec![0.0; x.len() * x.len()]);
        self.parts.iter().try_for_each(|part| add_spread(part, &x, &mut spread))?;
        self.formulas.add_information(&x, &mut spread);
        let scale = (2.0 * self.rise()).powi(2);
        spread.iter_mut().for_each(|entry| *entry /= scale);
        Ok(spread.iter().all(|entry| entry.is_finite()).then(|| plain.sandwich(&spread)))
    }
}
