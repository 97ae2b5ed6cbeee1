//! The Dalitz plot as the domain of two observables, and integrals over it.

mod cores;
mod fractions;
mod integral;
mod kinematics;
mod matrix;
mod panels;
mod rule;
mod switches;

use std::sync::Arc;

pub(crate) use cores::with_cores;
pub(crate) use fractions::{Fractions, Shares};
use hadrix_expr::{Column, Graph, Node, Program};
pub(crate) use integral::PlaneIntegral;
pub(crate) use kinematics::Kinematics;
pub(crate) use matrix::Matrix;
pub(crate) use rule::Guide;
pub(crate) use switches::Switch;

use crate::density::Set;

/// Points of a Dalitz plot, each with the area that it stands for.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Points {
    pub columns: [Vec<f64>; 2],
    pub weights: Vec<f64>,
}

/// Two columns, at their places among those of a density's graph.
fn columns_of(axes: [usize; 2], columns: &[Vec<f64>; 2]) -> Vec<Column<'_>> {
    let mut all = vec![Column::F64(&[]); axes[0].max(axes[1]) + 1];
    axes.into_iter().zip(columns).for_each(|(axis, column)| all[axis] = Column::F64(column));
    all
}

impl Points {
    fn push(&mut self, point: [f64; 2], weight: f64) {
        self.columns.iter_mut().zip(point).for_each(|(column, x)| column.push(x));
        self.weights.push(weight);
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    /// Each of the `outputs` of `program` at all points.
    pub fn run(&self, program: &Program, outputs: usize, axes: [usize; 2], scalars: &[f64]) -> Vec<Vec<f64>> {
        let mut values: Vec<Vec<f64>> = (0..outputs).map(|_| Vec::with_capacity(self.len())).collect();
        let store = |output: usize, _, block: &[f64]| values[output].extend_from_slice(block);
        let run = program.run(&mut program.workspace(), self.len(), &columns_of(axes, &self.columns), scalars, store);
        run.expect("a formula on the plane reads its observables alone");
        values
    }

    /// Those at which a condition on the observables holds.
    fn only(&self, condition: &Program, axes: [usize; 2]) -> Self {
        let holds = self.run(condition, 1, axes, &[]).remove(0);
        let kept = |all: &Vec<f64>| all.iter().zip(&holds).filter(|it| *it.1 != 0.0).map(|(&x, _)| x).collect();
        Self { columns: self.columns.each_ref().map(kept), weights: kept(&self.weights) }
    }

    /// The centres of equal cells.
    fn grid(ranges: [[f64; 2]; 2], cells: [usize; 2]) -> Self {
        let widths = [0, 1].map(|axis| (ranges[axis][1] - ranges[axis][0]) / cells[axis] as f64);
        let mut points = Self::default();
        for cell in (0..cells[0]).flat_map(|i| (0..cells[1]).map(move |j| [i, j])) {
            let centre = [0, 1].map(|axis| ranges[axis][0] + (cell[axis] as f64 + 0.5) * widths[axis]);
            points.push(centre, widths[0] * widths[1]);
        }
        points
    }
}

/// The points that a model asks to be integrated on.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Method {
    #[default]
    Quadrature,
    Grid([usize; 2]),
    Simulation(Arc<Points>),
}

/// The part of a Dalitz plot in which events are fitted.
#[derive(Clone, Debug)]
pub(crate) struct Plane {
    /// That of its first decay.
    pub name: String,
    /// The observables that are the squared masses of the pairs 12 and 13.
    pub axes: [usize; 2],
    pub kinematics: Kinematics,
    /// The pair of its square variables.
    pub outer: usize,
    /// Whether a point is within the boundary.
    pub inside: Node,
    /// Whether such a point is in the ranges and in no veto.
    pub allowed: Node,
    /// The points of all its integrals, unless each has a quadrature of its own.
    pub given: Option<Arc<Points>>,
    pub is_simulated: bool,
    pub area: f64,
}

impl Plane {
    /// Works out the area, and the points of `method`. `ranges` are those of the two observables.
    pub fn measured(mut self, graph: &mut Graph, method: &Method, ranges: [[f64; 2]; 2]) -> Result<Self, &'static str> {
        let total = |points: &Points| crate::events::accurate_sum(points.weights.iter().copied());
        self.area = total(&Guide::new(graph, &self.clone().into(), self.outer, Vec::new(), &[], &[]).rule(&[], 1));
        if self.area <= 0.0 {
            return Err(
                "no part of it is left by the observables' ranges and the veto; are they squared masses in GeV^2?",
            );
        }
        let fitted = graph.and(self.inside, self.allowed);
        let fitted = Program::compile(graph, &[fitted]);
        self.given = match method {
            Method::Quadrature => None,
            &Method::Grid(cells) => {
                let points = Points::grid(ranges, cells).only(&fitted, self.axes);
                self.area = Some(total(&points)).filter(|area| *area > 0.0).ok_or("no cell of its grid is in it")?;
                Some(points.into())
            }
            Method::Simulation(points) => {
                let mut points = points.only(&fitted, self.axes);
                let sum = Some(total(&points)).filter(|sum| *sum > 0.0);
                let scale = self.area / sum.ok_or("the weights of the simulation within it add up to nothing")?;
                points.weights.iter_mut().for_each(|weight| *weight *= scale);
                Some(points.into())
            }
        };
        Ok(Self { is_simulated: matches!(method, Method::Simulation(_)), ..self })
    }

    /// The whole plot, with the quadrature.
    pub fn whole(&self, graph: &mut Graph) -> Self {
        Self { allowed: graph.truth(true), given: None, is_simulated: false, area: f64::NAN, ..self.clone() }
    }

    pub fn set(&self) -> Set {
        Set::EMPTY.with(self.axes[0]).with(self.axes[1])
    }

    /// The squared mass of a pair.
    pub fn square(&self, graph: &mut Graph, pair: usize) -> Node {
        let [s12, s13] = self.axes.map(|axis| graph.column(axis as u32));
        [graph.build(|it| (self.kinematics.sum() - it.expr(s12) - it.expr(s13)).node()), s13, s12][pair]
    }

    /// For a place from -1 to 1 across the plot in place of the second observable: that observable, and its slope.
    pub fn unfolded(&self, graph: &mut Graph) -> [Node; 2] {
        let (Kinematics { parent, daughters: [m1, m2, m3] }, sum) = (self.kinematics, self.kinematics.sum());
        let columns = self.axes.map(|axis| graph.column(axis as u32));
        graph.build(|it| {
            let [s, place] = columns.map(|column| it.expr(column));
            let kallen = |a: f64, b: f64| (s - (a + b).powi(2)) * (s - (a - b).powi(2));
            let middle = 0.5 * (sum - s + (parent * parent - m3 * m3) * (m1 * m1 - m2 * m2) / s);
            let half = (kallen(parent, m3) * kallen(m1, m2)).max(0.0).sqrt() / (2.0 * s);
            [(middle + half * place).node(), half.node()]
        })
    }
}
