//! A model's components along one observable, integrated over the others and averaged over the conditions.

use hadrix_expr::{Binary, Program, Workspace};

use super::strata;
use crate::Error;
use crate::cost::Part;
use crate::density::{Point, Set, graph_columns};
use crate::quadrature::adaptive;

/// The operations to spend on the average at one point, and the least and the most halvings of the events for it.
const WORK: f64 = 4e5;
const HALVINGS: [f64; 2] = [3.0, 11.0];
/// With fewer than this, the average is good only for a picture.
const PRECISE_HALVINGS: f64 = 8.0;

pub(crate) struct Projection {
    point: Point,
    observable: usize,
    /// The scalar that numerical integrals take for the observable, if any does.
    held: Option<usize>,
    program: Program,
    components: usize,
    /// The conditions of the events that stand for all, and for what share of them.
    conditions: Vec<Vec<f64>>,
    weights: Vec<f64>,
    /// The ends of the range, and where the model switches or may peak.
    landmarks: Vec<f64>,
    /// Whether it is precise and quick enough for a test.
    pub suits_a_test: bool,
}

impl Projection {
    pub fn new(Part { channel, density, events, .. }: &Part, values: &[f64], observable: usize) -> Result<Self, Error> {
        let mut integrator = density.integrator.clone();
        let (held, own) = (integrator.scalars, Set::EMPTY.with(observable));
        integrator.held = Some((integrator.graph.column(observable as u32), integrator.new_scalar()));
        let mut outputs = Vec::new();
        for (term, &coefficient) in density.sum.children.iter().zip(&density.sum.parameters) {
            let integral = integrator.integral(term, Set::first(density.observables()) - own).map_err(|obstacle| {
                let name = &channel.observables[observable].name;
                Error::Unsuitable(format!("the projection onto `{name}` cannot be drawn: {}", obstacle.describe()))
            })?;
            let weight = integrator.graph.binary(Binary::Mul, coefficient, density.inverse);
            let share = integrator.graph.binary(Binary::Mul, weight, integral);
            outputs.push(integrator.outside_gaps(share, own));
        }
        let program = Program::compile(&integrator.graph, &outputs);
        let halvings = (WORK / integrator.graph.work(&outputs)).log2().clamp(HALVINGS[0], HALVINGS[1]);
        let moving = integrator.integrals.iter().filter(|integral| integral.inputs.contains(&held));
        let dimensions = moving.map(|integral| integral.dimensions()).max();
        let mut point = Point::new(integrator, values);

        let all = &events.columns()[density.observables()..density.columns()];
        let contents: Vec<f64> =
            events.contents(channel).map(|[weight, _]| weight).take(all.len().min(1) * events.len()).collect();
        let (rows, weights): (Vec<usize>, _) = strata(all, |row| contents[row], halvings as usize).into_iter().unzip();
        Ok(Self {
            landmarks: point.grid(density.sum.value, observable, 1),
            conditions: all.iter().map(|column| rows.iter().map(|&row| column[row]).collect()).collect(),
            suits_a_test: dimensions.unwrap_or(0) < 2 && (all.is_empty() || halvings >= PRECISE_HALVINGS),
            held: dimensions.map(|_| held),
            components: outputs.len(),
            point,
            observable,
            program,
            weights,
        })
    }

    /// For each of `places`, each component's share of the normalised density.
    pub fn at(&mut self, places: &[f64]) -> Vec<Vec<f64>> {
        let (strata, observables) = (self.weights.len().max(1), self.point.integrator.ranges.len());
        let (mut means, mut workspace) = (vec![vec![0.0; self.components]; places.len()], Workspace::default());
        let at_once = if self.held.is_some() { 1 } else { (4096 / strata).max(1) };
        for (places, means) in
            places.chunks(at_once).zip(means.chunks_mut(at_once)).filter(|_| !self.weights.is_empty())
        {
            let along: Vec<f64> = places.iter().flat_map(|&x| std::iter::repeat_n(x, strata)).collect();
            let conditions: Vec<Vec<f64>> = self.conditions.iter().map(|column| column.repeat(places.len())).collect();
            let mut columns: Vec<&[f64]> = vec![&[]; observables];
            columns[self.observable] = &along;
            columns.extend(conditions.iter().map(Vec::as_slice));
            self.held.into_iter().for_each(|held| self.point.scalars.set(held, places[0]));
            let add = |component: usize, first: usize, block: &[f64]| {
                (first..)
                    .zip(block)
                    .for_each(|(row, value)| means[row / strata][component] += value * self.weights[row % strata]);
            };
            self.program
                .run(
                    &mut workspace,
                    along.len(),
                    &graph_columns(observables, &columns),
                    &self.point.scalars.values,
                    add,
                )
                .expect("the other observables are integrated out");
        }
        means
    }

    /// The share of the events between each two edges, and points that follow the model's shape.
    pub fn integrate(&mut self, bin_edges: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut edges = [bin_edges, &self.landmarks].concat();
        edges.sort_by(f64::total_cmp);
        edges.dedup();
        let totals = |points: &[f64]| self.at(points).iter().map(|shares| shares.iter().sum()).collect();
        let panels = adaptive::integrate(&edges, &[1e-6], edges.len() + 200, totals);
        let mut shares = vec![0.0; bin_edges.len() - 1];
        let mut points = Vec::new();
        let steps = (1000 / panels.len()).max(4);
        for panel in panels {
            let [low, high] = panel.ends;
            shares[bin_edges.partition_point(|&edge| edge <= low) - 1] += panel.estimates[0].integral;
            points.extend(
                (0..=steps).map(|step| low + (high - low) * (step as f64 / steps as f64).clamp(1e-6, 1.0 - 1e-6)),
            );
        }
        points.sort_by(f64::total_cmp);
        (shares, points)
    }
}
