//! Finds where a formula on the Dalitz plot changes from one piece to another.

use std::collections::HashSet;
use std::f64::consts::PI;

use hadrix_expr::{Array, Binary, Graph, Node, Op, Program, Unary, Workspace};

use super::panels::Interval;
use super::{Plane, columns_of};
use crate::density::Uses;

/// Beyond these, switches are left to show in the error estimate.
const MOST_SWITCHES: usize = 256;
const MOST_LEVELS: usize = 256;
/// Intervals of a line in which to look for a crossing, and how far from its ends the search starts, as an angle.
const SCAN: usize = 24;
pub(super) const INSET: f64 = 1e-5;
/// Crossings that are nearer than this, in GeV^2, count as one.
const SAME: f64 = 1e-10;

/// A function, and the levels at whose crossings something happens.
pub(crate) type Switch = (Node, Array);

/// Those of `formulas` that depend on the plane's observables alone.
pub(super) fn switches_of(graph: &mut Graph, formulas: &[Node], plane: &Plane) -> Vec<Switch> {
    let order = graph.schedule(formulas);
    let (uses, zero, mut held) = (Uses::of_each(graph, &order), Array::new([0.0]), HashSet::new());
    let (mut switches, mut compared) = (Vec::new(), Vec::new());
    for node in order {
        let op = graph.op(node);
        if matches!(op, Op::Unary(Unary::Hold, _)) && !graph.is_uniform(node)
            || op.operands().any(|it| held.contains(&it))
        {
            held.insert(node);
        } else if uses[&node].is_within(plane.set()) && !graph.is_uniform(node) && !graph.is_open(node) {
            match op {
                Op::Compare(_, a, b) => compared.push(graph.binary(Binary::Sub, a, b)),
                Op::Unary(Unary::Abs, a) => switches.push((a, zero.clone())),
                Op::Rank(levels, a) => switches.push((a, graph.array(levels).clone())),
                _ => {}
            }
        }
    }
    // A narrow window, as in `(x - mu)^2 < 0.001`, shows only once its centre is known.
    let root = |node| if let Op::Binary(Binary::Mul, a, b) = graph.op(node) { (a == b).then_some(a) } else { None };
    let centres = graph.schedule(&compared).into_iter().filter_map(root).filter(|&it| !graph.is_uniform(it));
    switches.extend(compared.iter().copied().chain(centres).map(|node| (node, zero.clone())));
    switches.retain(|(node, levels)| levels.values().len() <= MOST_LEVELS && !graph.is_open(*node));
    switches.truncate(MOST_SWITCHES);
    switches
}

#[derive(Debug)]
pub(super) struct Switches {
    program: Program,
    levels: Vec<Array>,
    axes: [usize; 2],
}

/// What a line meets.
#[derive(Default)]
pub(super) struct Crossings {
    /// In order.
    pub places: Vec<f64>,
    /// The piece in which it starts and those that follow. An integral along lines is smooth while this stays the same.
    pub pattern: Vec<[usize; 2]>,
}

/// A crossing that lies between two points, each with the function's distance from the level.
struct Bracket {
    switch: usize,
    level: usize,
    ends: [[f64; 2]; 2],
}

impl Switches {
    pub fn new(graph: &Graph, switches: Vec<Switch>, axes: [usize; 2]) -> Self {
        let (nodes, levels): (Vec<_>, _) = switches.into_iter().unzip();
        Self { program: Program::compile(graph, &nodes), levels, axes }
    }

    pub fn is_empty(&self) -> bool {
        self.levels.is_empty()
    }

    /// `point` gives the observables at a place on the line.
    pub fn along(
        &self,
        line: Interval,
        point: impl Fn(f64) -> [f64; 2],
        scalars: &[f64],
        workspace: &mut Workspace,
    ) -> Crossings {
        if self.is_empty() {
            return Crossings::default();
        }
        let mut evaluate = |places: &[f64]| {
            let columns = [0, 1].map(|axis| places.iter().map(|&place| point(place)[axis]).collect());
            let mut values = vec![Vec::new(); self.levels.len()];
            let store = |switch: usize, _, block: &[f64]| values[switch].extend_from_slice(block);
            let run = self.program.run(workspace, places.len(), &columns_of(self.axes, &columns), scalars, store);
            run.expect("a switch reads the plane's observables alone");
            values
        };
        let mut grid: Vec<f64> =
            (0..=SCAN).map(|step| line.at(INSET + (PI - 2.0 * INSET) * step as f64 / SCAN as f64)).collect();
        let mut found = self.search(&grid, &mut evaluate);
        if !found.places.is_empty() {
            // Just beside each, since rounding decides the side of the place itself.
            grid.extend(found.places.iter().map(|place| place + 10.0 * SAME));
            grid.sort_by(f64::total_cmp);
            found = self.search(&grid, &mut evaluate);
        }
        found
    }

    fn search(&self, grid: &[f64], evaluate: &mut impl FnMut(&[f64]) -> Vec<Vec<f64>>) -> Crossings {
        let (mut brackets, mut pattern) = (Vec::new(), Vec::new());
        for (switch, (values, levels)) in evaluate(grid).iter().zip(&self.levels).enumerate() {
            let rank = |value: f64| levels.values().partition_point(|&level| level <= value);
            pattern.push([self.levels.len() + switch, rank(values[0])]);
            for (&[x, y], &[u, v]) in grid.array_windows().zip(values.array_windows()) {
                for level in (rank(u.min(v))..rank(u.max(v))).filter(|_| (u - v).is_finite()) {
                    let at = levels.values()[level];
                    brackets.push(Bracket { switch, level, ends: [[x, u - at], [y, v - at]] });
                }
            }
        }
        // The Illinois variant of the false position. The second end is the latest.
        for _ in 0..60 {
            let is_open =
                |it: &&mut Bracket| (it.ends[0][0] - it.ends[1][0]).abs() > 0.01 * SAME && it.ends[1][1] != 0.0;
            let open: Vec<&mut Bracket> = brackets.iter_mut().filter(is_open).collect();
            if open.is_empty() {
                break;
            }
            let places: Vec<f64> =
                open.iter().map(|it| it.ends).map(|[[x, u], [y, v]]| y - v * (y - x) / (v - u)).collect();
            let values = evaluate(&places);
            for (row, Bracket { switch, level, ends }) in open.into_iter().enumerate() {
                let miss = values[*switch][row] - self.levels[*switch].values()[*level];
                let has_settled = (places[row] - ends[1][0]).abs() < 0.01 * SAME || miss.is_nan();
                ends[0] = if miss * ends[1][1] < 0.0 { ends[1] } else { [ends[0][0], 0.5 * ends[0][1]] };
                ends[1] = [places[row], if has_settled { 0.0 } else { miss }];
            }
        }
        let mut found: Vec<_> = brackets.iter().map(|it| (it.ends[1][0], [it.switch, it.level])).collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut places = Vec::new();
        for together in found.chunk_by_mut(|a, b| b.0 - a.0 < SAME) {
            places.push(together[0].0);
            together.sort_by_key(|crossing| crossing.1);
            pattern.extend(together.iter().map(|crossing| crossing.1));
        }
        Crossings { places, pattern }
    }
}
