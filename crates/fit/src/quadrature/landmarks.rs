//! Finds where a formula switches or peaks along one observable.
//!
//! A grid with an edge at the zero of each of its [`Features`] cannot step over a narrow one.

use std::collections::HashSet;

use hadrix_expr::{Column, Graph, Node, Program, Workspace};

use super::adaptive::nudge;
use super::features::Features;
use crate::density::{Set, Uses};

const MOST_FUNCTIONS: usize = 256;
const MOST_ZEROS: usize = 1024;
/// Intervals in which to look for a change of sign.
const SCAN: usize = 64;
/// Parts into which each step divides a bracket.
const SECTIONS: usize = 16;

/// The points at which one observable varies and the others stay.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub observable: usize,
    /// A value for each observable that the formula uses.
    pub through: &'a [f64],
    pub scalars: &'a [f64],
}

impl Line<'_> {
    /// The first output of `program` at all `points`, then the second, and so on.
    pub fn run(&self, program: &Program, outputs: usize, points: &[f64], workspace: &mut Workspace) -> Vec<f64> {
        let held = self.through.iter().enumerate();
        let held: Vec<_> =
            held.map(|(index, &x)| vec![x; if index == self.observable { 0 } else { points.len() }]).collect();
        let mut columns: Vec<_> = held.iter().map(|column| Column::F64(column)).collect();
        columns[self.observable] = Column::F64(points);
        let mut values = vec![0.0; outputs * points.len()];
        let store = |output: usize, first: usize, block: &[f64]| {
            values[output * points.len() + first..][..block.len()].copy_from_slice(block);
        };
        program
            .run(workspace, points.len(), &columns, self.scalars, store)
            .expect("a line has every observable and scalar");
        values
    }
}

/// A zero of the function with the index `function`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Zero {
    pub at: f64,
    pub function: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Landmarks {
    /// The first `conditions` of them are where a condition turns, and so where the formula may jump.
    pub functions: Vec<Node>,
    pub conditions: usize,
    program: Program,
    /// The entries of the arrays in which the observable itself is ranked, such as the edges of a histogram.
    edges: Vec<f64>,
    range: [f64; 2],
}

impl Landmarks {
    /// Those of `formula` along `observable`, as far as they depend on no other columns than the `known` ones.
    pub fn of(graph: &mut Graph, formula: Node, observable: usize, range: [f64; 2], known: Set) -> Self {
        let x = graph.column(observable as u32);
        let order = graph.schedule(&[formula, x]);
        let uses = Uses::of_each(graph, &order);
        let usable = |node: Node| uses[&node].is_within(known.with(observable));
        let Features { conditions: mut functions, others, mut edges } = Features::of(graph, &order, x, usable);
        let conditions = functions.len().min(MOST_FUNCTIONS);
        let mut seen = HashSet::new();
        functions.extend([x].into_iter().chain(others).filter(|&node| seen.insert(node)));
        functions.truncate(MOST_FUNCTIONS);
        edges.retain(|&edge| range[0] < edge && edge < range[1]);
        edges.sort_by(f64::total_cmp);
        edges.dedup();
        Self { program: Program::compile(graph, &functions), functions, conditions, edges, range }
    }

    /// The zeros inside the range, in order. Of those that coincide, the one of the first function is kept.
    pub fn zeros(&self, line: Line<'_>, workspace: &mut Workspace) -> Vec<Zero> {
        let mut zeros = self.search(line, &self.grid(SCAN, &[]), workspace);
        // A narrow window, as in `abs(x - mu) < 0.01`, shows only once its centre is on the grid.
        if self.conditions > 0 && !zeros.is_empty() {
            zeros = self.search(line, &self.grid(SCAN, &zeros), workspace);
        }
        zeros
    }

    /// The ends of `parts` equal parts of the range, the edges and the zeros.
    pub fn grid(&self, parts: usize, zeros: &[Zero]) -> Vec<f64> {
        let [low, high] = self.range;
        let even = (1..parts).map(|index| low + (high - low) * index as f64 / parts as f64);
        let is_clear = |&x: &f64| zeros.iter().all(|zero| (zero.at - x).abs() > self.resolution(x));
        let is_no_edge = |&x: &f64| {
            let next = self.edges.partition_point(|&edge| edge < x - self.resolution(x));
            self.edges.get(next).is_none_or(|&edge| edge > x + self.resolution(x))
        };
        let fixed = even.filter(is_no_edge).chain(self.edges.iter().copied());
        let mut grid: Vec<f64> =
            fixed.filter(is_clear).chain(zeros.iter().map(|zero| zero.at)).chain(self.range).collect();
        grid.sort_by(f64::total_cmp);
        grid
    }

    /// Points that are nearer to each other than this count as one.
    pub fn resolution(&self, x: f64) -> f64 {
        16.0 * nudge(x, self.range[1] - self.range[0])
    }

    fn search(&self, line: Line<'_>, grid: &[f64], workspace: &mut Workspace) -> Vec<Zero> {
        let turns = |pair: &[f64]| (pair[0] < 0.0 && pair[1] >= 0.0) || (pair[0] >= 0.0 && pair[1] < 0.0);
        let values = line.run(&self.program, self.functions.len(), grid, workspace);
        let mut brackets: Vec<(usize, [f64; 2])> = Vec::new();
        for (function, values) in values.chunks(grid.len()).enumerate() {
            let changes = values.windows(2).zip(grid.windows(2)).filter(|(values, _)| turns(values));
            brackets.extend(changes.map(|(_, ends)| (function, [ends[0], ends[1]])));
        }
        brackets.truncate(MOST_ZEROS);

        let section = |[low, high]: [f64; 2], index: usize| {
            if index == SECTIONS { high } else { low + (high - low) * index as f64 / SECTIONS as f64 }
        };
        // From a 64th of the range, this many steps reach the last bit.
        for _ in 0..if brackets.is_empty() { 0 } else { 12 } {
            let points: Vec<f64> =
                brackets.iter().flat_map(|&(_, ends)| (0..=SECTIONS).map(move |index| section(ends, index))).collect();
            let values = line.run(&self.program, self.functions.len(), &points, workspace);
            for (index, (function, ends)) in brackets.iter_mut().enumerate() {
                let own = &values[*function * points.len() + index * (SECTIONS + 1)..][..=SECTIONS];
                if let Some(part) = own.windows(2).position(turns) {
                    *ends = [section(*ends, part), section(*ends, part + 1)];
                }
            }
        }

        let mut zeros: Vec<Zero> = Vec::new();
        for (function, [_, at]) in brackets {
            if zeros.iter().map(|zero| zero.at).chain(self.range).all(|other| (other - at).abs() > self.resolution(at))
            {
                zeros.push(Zero { at, function });
            }
        }
        zeros.sort_by(|a, b| a.at.total_cmp(&b.at));
        zeros
    }
}
