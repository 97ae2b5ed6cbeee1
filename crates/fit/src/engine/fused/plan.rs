//! Splits the likelihood and its derivatives into sums over events, and what the host does before and after.

use std::collections::HashMap;

use hadrix_expr::{Binary, Comparison, Graph, Node, Program, Unary};

use super::super::Summands;
use super::super::layout::Layout;
use super::slopes::{Slopes, Term};
use super::unroll::unroll;
use crate::density::{Density, Metric, Scalars};

/// Beyond these, a GPU thread has too few registers for second derivatives, and differences of the gradient win.
const MOST_PARAMETERS_FOR_HESSIAN: usize = 12;
const MOST_SUMS_FOR_HESSIAN: usize = 128;
const MOST_QUANTITIES_FOR_HESSIAN: usize = 64;

/// One pass over the events.
pub(super) struct Pass {
    pub summands: Summands,
    /// From the density's scalars, the sum of the weights and the sums, in that order, to the results.
    pub after: Program,
    /// The value; then the slope by each of the density's scalars; then the upper triangle of the Hessian.
    pub results: usize,
}

pub(super) struct Plan {
    /// For the value, for the gradient too, and perhaps for the Hessian too.
    pub passes: Vec<Pass>,
    pub scalars: Scalars,
}

struct Planner<'a> {
    density: &'a Density,
    graph: Graph,
    /// The number of rows, or the sum of their weights.
    events: Node,
    weight: Option<Node>,
    summed: Vec<Node>,
    totals: HashMap<Node, Node>,
}

impl Plan {
    pub fn new(density: &Density, layout: &Layout) -> Self {
        let mut graph = density.integrator.graph.clone();
        let inputs: Vec<Node> = (0..density.integrator.scalars).map(|index| graph.scalar(index as u32)).collect();
        let columns = layout.column_nodes(density, &mut graph);
        let share = unroll(layout, &mut graph, &columns);
        let events = graph.scalar(inputs.len() as u32);
        let weight =
            (density.metric == Metric::Logarithm { is_weighted: true }).then(|| graph.column(density.extra_column(0)));
        let mut planner = Planner { density, graph, events, weight, summed: Vec::new(), totals: HashMap::new() };

        let on_host =
            planner.graph.build(|it| (it.expr(density.extra) - it.expr(events) * it.expr(share.scale).log()).node());
        let logarithm = share.rest.map(|rest| planner.graph.unary(Unary::Log, rest));
        let value = [share.exponent, logarithm].into_iter().flatten().fold(on_host, |value, part| {
            let total = planner.total(part);
            planner.graph.binary(Binary::Sub, value, total)
        });
        let mut results = vec![value];
        let mut passes = vec![planner.pass(&results)];

        // With the sums held fixed, the likelihood has the slopes of this function of the parameters.
        let mut slopes = Slopes::new(&mut planner.graph, &share, &columns, |column| density.column_place(column));
        slopes.expands = density.amplitudes.is_empty();
        let first = slopes.first(&mut planner.graph);
        let weights: Vec<Node> = first.iter().map(|terms| planner.total_of(terms)).collect();
        let stand_ins: Vec<Node> =
            (0..weights.len() as u32).map(|index| planner.graph.scalar(u32::MAX - index)).collect();
        let linearised = planner.graph.build(|it| {
            // The slopes of a branch that no event takes may be anything.
            let terms = slopes.by.iter().zip(&stand_ins).map(|(&by, &weight)| {
                it.expr(weight).compare(Comparison::Equal, 0.0).select(0.0, it.expr(by) * it.expr(weight))
            });
            terms.fold(it.expr(on_host), |sum, term| sum - term).node()
        });
        let weights: HashMap<Node, Node> = stand_ins.into_iter().zip(weights).collect();
        let gradient = planner.graph.gradient(linearised, &inputs);
        results.extend(planner.graph.substitute(&gradient, |_, node| weights.get(&node).copied()));
        passes.push(planner.pass(&results));

        let scalars = Scalars::new(&density.integrator, &[density.root.value, density.scale, density.extra]);
        let parameters = &inputs[..density.parameters];
        let is_small =
            parameters.len() <= MOST_PARAMETERS_FOR_HESSIAN && slopes.by.len() <= MOST_QUANTITIES_FOR_HESSIAN;
        if is_small && density.smooth && scalars.integrals.is_empty() && layout.cached.is_empty() {
            let hessian = planner.hessian(&mut slopes, &first, &gradient, parameters);
            results.extend(planner.graph.substitute(&hessian, |_, node| weights.get(&node).copied()));
            if planner.summed.len() <= MOST_SUMS_FOR_HESSIAN {
                passes.push(planner.pass(&results));
            }
        }
        Self { passes, scalars }
    }
}

impl Planner<'_> {
    /// What stands for the sum of `node` over the events.
    fn total(&mut self, node: Node) -> Node {
        if self.graph.is_uniform(node) {
            return self.graph.binary(Binary::Mul, self.events, node);
        }
        *self.totals.entry(node).or_insert_with(|| {
            self.summed.push(self.weight.map_or(node, |weight| self.graph.binary(Binary::Mul, weight, node)));
            self.graph.scalar((self.density.integrator.scalars + self.summed.len()) as u32)
        })
    }

    fn total_of(&mut self, terms: &[Term]) -> Node {
        let mut sum = self.graph.constant(-0.0);
        for term in terms {
            let total = self.total(term.per_event);
            // The coefficient of a branch that no event takes may be anything.
            sum = self.graph.build(|it| {
                let total = it.expr(total);
                (it.expr(sum) + total.compare(Comparison::Equal, 0.0).select(0.0, it.expr(term.coefficient) * total))
                    .node()
            });
        }
        sum
    }

    /// The sum of the products of those pairs that hold no constant zero.
    fn dot(&mut self, pairs: impl IntoIterator<Item = (Node, Node)>) -> Node {
        self.graph.build(|it| {
            let pairs = pairs.into_iter().map(|(a, b)| (it.expr(a), it.expr(b)));
            let products =
                pairs.filter(|(a, b)| a.as_constant() != Some(0.0) && b.as_constant() != Some(0.0)).map(|(a, b)| a * b);
            products.reduce(|sum, product| sum + product).unwrap_or(it.number(0.0)).node()
        })
    }

    /// The slope of one event's logarithm by a parameter, given the slope by it of each quantity.
    fn score(&mut self, first: &[Vec<Term>], slopes: impl Iterator<Item = Node>) -> Node {
        let mut shares: Vec<(Node, Vec<(Node, Node)>)> = Vec::new();
        for (terms, slope) in first.iter().zip(slopes) {
            for term in terms.iter().filter(|term| term.from_logarithm) {
                match shares.iter_mut().find(|share| share.0 == term.per_event) {
                    Some(share) => share.1.push((slope, term.coefficient)),
                    None => shares.push((term.per_event, vec![(slope, term.coefficient)])),
                }
            }
        }
        let shares: Vec<_> = shares.into_iter().map(|(per_event, pairs)| (self.dot(pairs), per_event)).collect();
        self.dot(shares)
    }

    fn hessian(
        &mut self,
        slopes: &mut Slopes,
        first: &[Vec<Term>],
        gradient: &[Node],
        parameters: &[Node],
    ) -> Vec<Node> {
        let count = slopes.by.len();
        let jacobian: Vec<Vec<Node>> = slopes.by.iter().map(|&by| self.graph.gradient(by, parameters)).collect();
        let mut upper: Vec<Vec<Node>> = Vec::new();
        for j in 0..count {
            upper.push(slopes.second(&mut self.graph, j).iter().map(|terms| self.total_of(terms)).collect());
        }
        let curvature = |j: usize, k: usize| upper[j.min(k)][j.abs_diff(k)];

        let score = |p: usize| self.score(first, jacobian.iter().map(|slopes| slopes[p]));
        let scores: Vec<Node> = (0..parameters.len()).map(score).collect();

        let mut hessian = Vec::new();
        for p in 0..parameters.len() {
            let direct = self.graph.gradient(gradient[p], parameters);
            let along: Vec<Node> =
                (0..count).map(|k| self.dot((0..count).map(|j| (jacobian[j][p], curvature(j, k))))).collect();
            for q in p..parameters.len() {
                let through = self.dot((0..count).map(|k| (along[k], jacobian[k][q])));
                let outer = self.dot([(scores[p], scores[q])]);
                let outer = self.total(outer);
                hessian.push(self.graph.build(|it| (it.expr(direct[q]) - it.expr(through) + it.expr(outer)).node()));
            }
        }
        hessian
    }

    fn pass(&self, results: &[Node]) -> Pass {
        Pass {
            summands: Summands::new(self.density, &self.graph, &self.summed),
            after: Program::compile(&self.graph, results),
            results: results.len(),
        }
    }
}
