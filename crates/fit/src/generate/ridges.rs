//! Finds where a peak or a step that runs across the axes passes between two probes.

use hadrix_expr::{Node, Program};

use crate::density::{Point, Set, Uses};
use crate::quadrature::Landmarks;

/// Steps of the false position. One is enough for a straight ridge.
const STEPS: usize = 6;

/// The landmarks of a density that depend on several observables, such as the `y - x` of `gaussian(y, x, sigma)`.
pub(super) struct Ridges {
    each: Vec<Program>,
    all: Program,
}

impl Ridges {
    pub fn of(point: &mut Point, density: Node) -> Self {
        let (graph, ranges) = (&mut point.integrator.graph, &point.integrator.ranges);
        let along = |axis: usize| Landmarks::of(graph, density, axis, ranges[axis], Set::first(ranges.len())).functions;
        let mut functions: Vec<Node> = (0..ranges.len()).flat_map(along).collect();
        functions.sort_unstable();
        functions.dedup();
        functions.retain(|&function| Uses::of(graph, function).observables.iter().count() > 1);
        Self { all: Program::compile(graph, &functions), each: functions.iter().map(|&it| point.program(it)).collect() }
    }

    /// Points on the ridges, as columns, and for each the index of the pair of rows of `probes` that it is between.
    pub fn crossings(&self, point: &Point, probes: &[Vec<f64>], pairs: &[[usize; 2]]) -> (Vec<Vec<f64>>, Vec<usize>) {
        let (mut all, mut origins) = (vec![Vec::new(); probes.len()], Vec::new());
        let mut at_probes = vec![Vec::new(); self.each.len()];
        point.run_each(&self.all, probes, |ridge, block| at_probes[ridge].extend_from_slice(block));
        for (ridge, values) in self.each.iter().zip(at_probes) {
            let crossed: Vec<usize> =
                (0..pairs.len()).filter(|&pair| values[pairs[pair][0]] * values[pairs[pair][1]] < 0.0).collect();
            // At each end of a bracket: the share of the way between the probes, and the landmark's value.
            let mut brackets: Vec<[[f64; 2]; 2]> =
                crossed.iter().map(|&pair| [[0.0, values[pairs[pair][0]]], [1.0, values[pairs[pair][1]]]]).collect();
            let mut columns = Vec::new();
            for _ in 0..if crossed.is_empty() { 0 } else { STEPS } {
                let shares: Vec<f64> =
                    brackets.iter().map(|&[[a, u], [b, v]]| (a + (b - a) * u / (u - v)).max(a).min(b)).collect();
                let between = |column: &Vec<f64>| {
                    let ends = crossed.iter().map(|&pair| pairs[pair].map(|row| column[row]));
                    ends.zip(&shares).map(|([from, to], share)| from + (to - from) * share).collect()
                };
                columns = probes.iter().map(between).collect::<Vec<Vec<f64>>>();
                for ((bracket, share), value) in brackets.iter_mut().zip(shares).zip(point.run(ridge, &columns)) {
                    bracket[usize::from(value * bracket[0][1] <= 0.0)] = [share, value];
                }
            }
            all.iter_mut().zip(columns).for_each(|(all, column)| all.extend(column));
            origins.extend(crossed);
        }
        (all, origins)
    }
}
