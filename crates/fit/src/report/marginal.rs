//! A model on one of its Dalitz plots, integrated over the other observables and averaged over the conditions.

use std::sync::Arc;

use hadrix_expr::{Array, Binary, Node, Program, Workspace};

use super::{Bin, strata};
use crate::Error;
use crate::cost::Part;
use crate::density::{Point, Set, graph_columns};
use crate::model::{bin_of, equal_edges};
use crate::plane::Plane;

/// The events that stand for all in the average over the conditions, as a power of two.
const HALVINGS: usize = 4;
/// With more components than this, their curves would hide each other.
const MOST_CURVES: usize = 30;

/// A pair of daughters, and the edges of bins in its squared mass.
pub(crate) type Side<'a> = (usize, &'a [f64]);

pub(crate) struct Marginal<'a> {
    part: &'a Part,
    pub plane: &'a Arc<Plane>,
    point: Point,
    /// The expected events for each unit of area: of the whole model, and then of each of `labels`.
    nodes: Vec<Node>,
    pub labels: Vec<String>,
}

/// The bin of a point, with the first side varying slowest.
fn cell(plane: &Plane, sides: &[Side<'_>], point: [f64; 2]) -> Option<usize> {
    sides.iter().try_fold(0, |cell, &(pair, edges)| {
        let x =
            Some(plane.kinematics.square(pair, point)).filter(|x| (edges[0]..=edges[edges.len() - 1]).contains(x))?;
        Some(cell * (edges.len() - 1) + bin_of(edges, x))
    })
}

impl<'a> Marginal<'a> {
    /// With `components`, also for the terms of the model's sum and for the components of its decays.
    pub fn new(part: &'a Part, values: &[f64], plane: &'a Arc<Plane>, components: bool) -> Result<Self, Error> {
        let (Part { channel, density, events, .. }, mut integrator) = (part, part.density.integrator.clone());
        let events = if channel.extended { density.total } else { integrator.graph.constant(events.weight) };
        let (mut total, mut curves) = (integrator.graph.constant(-0.0), Vec::new());
        for ((term, &coefficient), component) in
            density.sum.children.iter().zip(&density.sum.parameters).zip(&density.components)
        {
            let integral = integrator.integral(term, Set::first(density.observables()) - plane.set());
            let integral = integral
                .map_err(|it| Error::Unsuitable(format!("the Dalitz plot cannot be drawn: {}", it.describe())))?;
            let graph = &mut integrator.graph;
            let share = [coefficient, density.inverse, events]
                .into_iter()
                .fold(integral, |a, b| graph.binary(Binary::Mul, a, b));
            total = graph.binary(Binary::Add, total, share);
            curves.extend((density.components.len() > 1).then(|| (component.label.clone(), share)));
            let (cores, _) = integrator.without_cores(&[share], |graph, _| graph.constant(1.0));
            let mut names: Vec<&String> = Vec::new();
            for name in cores.iter().flat_map(|core| &core.amplitudes[0].components) {
                names.extend((!names.contains(&name)).then_some(name));
            }
            for name in names.iter().filter(|_| components && (2..=MOST_CURVES).contains(&names.len())) {
                let (_, alone) = integrator.without_cores(&[share], |graph, core| core.node(graph, |it| it == *name));
                curves.push(((*name).clone(), alone[0]));
            }
        }
        let (labels, nodes): (_, Vec<Node>) = curves.into_iter().filter(|_| components).unzip();
        Ok(Self { part, plane, point: Point::new(integrator, values), nodes: [&[total], &nodes[..]].concat(), labels })
    }

    /// For the whole model and for each label, the events that it expects in each bin of these sides.
    pub fn expected(&mut self, sides: &[Side<'_>]) -> Vec<Vec<f64>> {
        let (Part { channel, density, events, .. }, plane, Point { integrator, scalars, .. }) =
            (self.part, self.plane, &mut self.point);
        // Only a simulation knows the efficiency.
        let points = plane.given.clone().filter(|_| plane.is_simulated).unwrap_or_else(|| {
            let edges: Vec<_> = sides
                .iter()
                .map(|&(pair, edges)| (plane.square(&mut integrator.graph, pair), Array::new(edges)))
                .collect();
            integrator.guide(plane, sides[0].0, &self.nodes[..1], &edges).rule(&scalars.values, 0).into()
        });
        let cells: Vec<_> =
            points.columns[0].iter().zip(&points.columns[1]).map(|(&a, &b)| cell(plane, sides, [a, b])).collect();
        let mut sums = vec![vec![0.0; sides.iter().map(|side| side.1.len() - 1).product()]; self.nodes.len()];

        let conditions = &events.columns()[density.observables()..density.columns()];
        let contents: Vec<f64> = events.contents(channel).map(|[weight, _]| weight).collect();
        let (program, mut workspace) = (Program::compile(&integrator.graph, &self.nodes), Workspace::default());
        for (row, share) in strata(conditions, |row| contents[row], HALVINGS) {
            let held: Vec<Vec<f64>> = conditions.iter().map(|column| vec![column[row]; points.len()]).collect();
            let mut columns: Vec<&[f64]> = vec![&[]; density.observables()];
            plane.axes.iter().zip(&points.columns).for_each(|(&axis, column)| columns[axis] = column);
            columns.extend(held.iter().map(Vec::as_slice));
            let add = |node: usize, first: usize, block: &[f64]| {
                for ((value, weight), cell) in block.iter().zip(&points.weights[first..]).zip(&cells[first..]) {
                    cell.iter().for_each(|&cell| sums[node][cell] += share * weight * value);
                }
            };
            let columns = graph_columns(density.observables(), &columns);
            let run = program.run(&mut workspace, points.len(), &columns, &scalars.values, add);
            run.expect("the other observables are integrated out");
        }
        sums
    }

    /// The events in the bins of these sides, given those that are expected there.
    pub fn bins(&self, sides: &[Side<'_>], expected: impl IntoIterator<Item = f64>) -> Vec<Bin> {
        let (Part { channel, events, .. }, columns) = (self.part, self.part.events.columns());
        let mut bins: Vec<Bin> = expected.into_iter().map(|expected| Bin { expected, ..Bin::default() }).collect();
        for (row, [content, variance]) in events.contents(channel).enumerate() {
            if let Some(cell) = cell(self.plane, sides, self.plane.axes.map(|axis| columns[axis][row])) {
                (bins[cell].content, bins[cell].variance) =
                    (bins[cell].content + content, bins[cell].variance + variance);
            }
        }
        bins
    }

    /// The edges of a square grid with about `per_cell` events in a cell and at most `most` cells on a side, and its bins.
    pub fn grid(&mut self, per_cell: f64, most: f64) -> ([Vec<f64>; 2], Vec<Bin>) {
        let cells = (2.0 * self.part.events.effective() / per_cell).sqrt().clamp(4.0, most) as usize;
        let edges = [2, 1].map(|pair| equal_edges(self.plane.kinematics.limits(pair), cells));
        let sides = [(2, &edges[0][..]), (1, &edges[1][..])];
        let expected = self.expected(&sides).remove(0);
        let bins = self.bins(&sides, expected);
        (edges, bins)
    }
}
