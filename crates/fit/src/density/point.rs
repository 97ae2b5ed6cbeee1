//! Evaluates a density's nodes on the host, at one set of parameter values.

use std::cell::RefCell;
use std::sync::Arc;

use hadrix_expr::{Column, Node, Program, Workspace};

use super::uses::FIRST_CONDITION;
use super::{Integrator, Set};
use crate::quadrature::{Integral, Landmarks, Line, Outcome, scalars_of};

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// Runs a program that reads no column.
pub(crate) fn run_once(program: &Program, workspace: &mut Workspace, scalars: &[f64], outputs: &mut [f64]) {
    let store = |output: usize, _, values: &[f64]| outputs[output] = values[0];
    program.run(workspace, 1, &[], scalars, store).expect("the program reads only the density's scalars");
}

/// The values of a graph's scalars: the free parameters, and the numerical integrals that follow from them.
#[derive(Clone, Debug)]
pub(crate) struct Scalars {
    pub values: Vec<f64>,
    /// The integrals that are worked out, in order, each with its latest outcome.
    pub integrals: Vec<(Arc<Integral>, Outcome)>,
}

impl Scalars {
    /// Those that `outputs` need.
    pub fn new(integrator: &Integrator, outputs: &[Node]) -> Self {
        let mut needed = vec![false; integrator.scalars];
        scalars_of(&integrator.graph, outputs).into_iter().for_each(|index| needed[index] = true);
        for integral in integrator.integrals.iter().rev() {
            let is_needed = needed[integral.slot];
            integral.inputs.iter().for_each(|&index| needed[index] |= is_needed);
        }
        let integrals = integrator.integrals.iter().filter(|integral| needed[integral.slot]);
        Self {
            values: vec![0.0; integrator.scalars],
            integrals: integrals.map(|it| (it.clone(), Outcome::default())).collect(),
        }
    }

    pub fn update(&mut self, parameters: &[f64], slopes: bool) {
        self.values[..parameters.len()].copy_from_slice(parameters);
        for (integral, outcome) in &mut self.integrals {
            if !integral.would_repeat(outcome, &self.values, slopes) {
                *outcome = integral.evaluate(&self.values, slopes, outcome);
            }
            self.values[integral.slot] = outcome.value;
        }
    }

    /// Changes one scalar, and the integrals that depend on it.
    pub fn set(&mut self, slot: usize, value: f64) {
        self.values[slot] = value;
        let mut changed = vec![slot];
        for (integral, outcome) in &self.integrals {
            if integral.inputs.iter().any(|input| changed.contains(input)) {
                self.values[integral.slot] = integral.evaluate(&self.values, false, outcome).value;
                changed.push(integral.slot);
            }
        }
    }

    /// Passes the slopes by the integrals on to what those depend on. They must have been updated with slopes.
    pub fn chain(&self, gradient: &mut [f64]) {
        for (integral, outcome) in self.integrals.iter().rev() {
            let by_integral = gradient[integral.slot];
            for (&input, slope) in integral.inputs.iter().zip(&outcome.slopes).filter(|_| by_integral != 0.0) {
                gradient[input] += by_integral * slope;
            }
        }
    }
}

/// The columns as a density's graph numbers them, from the observables' and then the conditions'.
pub(crate) fn graph_columns<'a>(observables: usize, columns: &[&'a [f64]]) -> Vec<Column<'a>> {
    let mut spread: Vec<_> = columns[..observables].iter().map(|column| Column::F64(column)).collect();
    spread.resize(FIRST_CONDITION as usize, Column::F64(&[]));
    spread.extend(columns[observables..].iter().map(|column| Column::F64(column)));
    spread
}

/// A copy of a density's graph, with a value for every scalar.
#[derive(Clone, Debug)]
pub(crate) struct Point {
    pub integrator: Integrator,
    pub scalars: Scalars,
    parameters: usize,
}

impl Point {
    pub fn new(mut integrator: Integrator, parameters: &[f64]) -> Self {
        let all: Vec<Node> = (0..integrator.scalars).map(|index| integrator.graph.scalar(index as u32)).collect();
        let mut scalars = Scalars::new(&integrator, &all);
        scalars.update(parameters, true);
        Self { integrator, scalars, parameters: parameters.len() }
    }

    /// The values of nodes that read no column.
    pub fn values(&self, nodes: &[Node]) -> Vec<f64> {
        let mut values = vec![0.0; nodes.len()];
        let program = Program::compile(&self.integrator.graph, nodes);
        run_once(&program, &mut program.workspace(), &self.scalars.values, &mut values);
        values
    }

    /// The slopes of such a node by the free parameters.
    pub fn gradient(&mut self, node: Node) -> Vec<f64> {
        let graph = &mut self.integrator.graph;
        let variables: Vec<Node> = (0..self.integrator.scalars).map(|index| graph.scalar(index as u32)).collect();
        let slopes = graph.gradient(node, &variables);
        let mut gradient = self.values(&slopes);
        self.scalars.chain(&mut gradient);
        gradient.truncate(self.parameters);
        gradient
    }

    pub fn program(&self, node: Node) -> Program {
        Program::compile(&self.integrator.graph, &[node])
    }

    /// The value of `node` in each row of the observables' and the conditions' columns.
    pub fn rows(&self, node: Node, columns: &[impl AsRef<[f64]>]) -> Vec<f64> {
        self.run(&self.program(node), columns)
    }

    /// As [`rows`](Self::rows), for a node's [`program`](Self::program).
    pub fn run(&self, program: &Program, columns: &[impl AsRef<[f64]>]) -> Vec<f64> {
        let mut values = Vec::with_capacity(columns[0].as_ref().len());
        self.run_each(program, columns, |_, block| values.extend_from_slice(block));
        values
    }

    /// `sink` gets the index of an output and its next values. It must not run a program on a point itself.
    pub fn run_each(&self, program: &Program, columns: &[impl AsRef<[f64]>], mut sink: impl FnMut(usize, &[f64])) {
        let columns: Vec<&[f64]> = columns.iter().map(AsRef::as_ref).collect();
        let (rows, columns) = (columns[0].len(), graph_columns(self.integrator.ranges.len(), &columns));
        let store = |output, _, block: &[f64]| sink(output, block);
        let run = WORKSPACE.with_borrow_mut(|it| program.run(it, rows, &columns, &self.scalars.values, store));
        run.expect("every column is given");
    }

    /// Points along an observable: the ends of `parts` equal parts, and where `formula` switches or may peak.
    pub fn grid(&mut self, formula: Node, observable: usize, parts: usize) -> Vec<f64> {
        let ranges = &self.integrator.ranges;
        let landmarks = Landmarks::of(&mut self.integrator.graph, formula, observable, ranges[observable], Set::EMPTY);
        let line = Line { observable, through: &vec![0.0; ranges.len()], scalars: &self.scalars.values };
        landmarks.grid(parts, &landmarks.zeros(line, &mut Workspace::default()))
    }
}
