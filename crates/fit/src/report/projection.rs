//! A model's components along one observable, integrated over the others and averaged over the conditions.

use hadrix_expr::{Binary, Program};

use super::strata::strata;
use crate::Error;
use crate::cost::Part;
use crate::density::{Point, Set, graph_columns};
use crate::quadrature::adaptive;

pub(super) struct Projection {
    point: Point,
    observable: usize,
    /// The scalar that numerical integrals take for the observable.
    held: usize,
    program: Program,
    components: usize,
    /// The events whose conditions stand for those of all, and for what share of them.
    columns: Vec<Vec<f64>>,
    weights: Vec<f64>,
    /// The ends of the range, and where the model switches or may peak.
    landmarks: Vec<f64>,
}

impl Projection {
    pub fn new(
        Part { channel: model, density, events, .. }: &Part,
        values: &[f64],
        observable: usize,
    ) -> Result<Self, Error> {
        let mut integrator = density.integrator.clone();
        let held = integrator.scalars;
        integrator.held = Some((integrator.graph.column(observable as u32), integrator.new_scalar()));
        let others = Set::first(density.observables()) - Set::EMPTY.with(observable);
        let mut outputs = Vec::new();
        for (term, &coefficient) in density.sum.children.iter().zip(&density.sum.parameters) {
            let integral = integrator.integral(term, others).map_err(|obstacle| {
                let name = &model.observables[observable].name;
                Error::Unsuitable(format!("the projection onto `{name}` cannot be drawn: {}", obstacle.describe()))
            })?;
            let weight = integrator.graph.binary(Binary::Mul, coefficient, density.inverse);
            outputs.push(integrator.graph.binary(Binary::Mul, weight, integral));
        }
        let program = Program::compile(&integrator.graph, &outputs);
        let mut point = Point::new(integrator, values);
        let landmarks = point.grid(density.sum.value, observable, 1);
        let (rows, weights): (Vec<usize>, _) =
            strata(&events.columns()[density.observables()..density.columns()]).into_iter().unzip();
        let columns = events.columns().iter().map(|column| rows.iter().map(|&row| column[row]).collect()).collect();
        Ok(Self { point, observable, held, program, components: outputs.len(), columns, weights, landmarks })
    }

    /// Each component's share of the normalised density at `x`.
    pub fn at(&mut self, x: f64) -> Vec<f64> {
        self.point.scalars.set(self.held, x);
        self.columns[self.observable].fill(x);
        let columns: Vec<&[f64]> = self.columns.iter().map(Vec::as_slice).collect();
        let (rows, columns) = (columns[0].len(), graph_columns(self.point.integrator.ranges.len(), &columns));
        let mut means = vec![0.0; self.components];
        let add = |component: usize, first: usize, block: &[f64]| {
            means[component] +=
                block.iter().zip(&self.weights[first..]).map(|(value, weight)| value * weight).sum::<f64>();
        };
        self.program
            .run(&mut self.program.workspace(), rows, &columns, &self.point.scalars.values, add)
            .expect("every column is given");
        means
    }

    /// The share of the events in each bin, and points that follow the model's shape.
    pub fn integrate(&mut self, bin_edges: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut edges = [bin_edges, &self.landmarks].concat();
        edges.sort_by(f64::total_cmp);
        edges.dedup();
        let panels = adaptive::integrate(&edges, &[1e-6], edges.len() + 200, |points| {
            points.iter().map(|&x| self.at(x).iter().sum()).collect()
        });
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
