//! The matrix of interference integrals, and what follows from it.
//!
//! A wave's values at the points are kept with their slopes. When its parameters change, only its own row and column
//! are worked out again, and a change of the coefficients costs one small quadratic form.

use std::sync::Arc;

use hadrix_expr::{Graph, Node, Program, Workspace};
use multiversion::multiversion;
use nalgebra::DMatrix;
use num_complex::Complex64;

use super::{Points, cores};
use crate::amplitude::{Core, Interference};
use crate::density::run_once;
use crate::quadrature::scalars_of;

/// Points whose values stay in the cache together.
const BLOCK: usize = 1024;
const LANES: usize = 16;

/// A real or complex formula, with its slopes by the scalars that it uses.
#[derive(Debug)]
pub(super) struct Field {
    pub inputs: Vec<usize>,
    /// Gives the parts of the value, and then those of each slope.
    program: Program,
    outputs: usize,
}

/// The outputs of a [`Field`] at all points, and its inputs for which they hold.
#[derive(Debug)]
pub(super) struct Values {
    inputs: Vec<f64>,
    pub columns: Vec<Vec<f64>>,
}

impl Field {
    pub fn new(graph: &mut Graph, parts: &[Node]) -> Self {
        let inputs = scalars_of(graph, parts);
        let variables: Vec<Node> = inputs.iter().map(|&index| graph.scalar(index as u32)).collect();
        let slopes: Vec<Vec<Node>> = parts.iter().map(|&part| graph.gradient(part, &variables)).collect();
        let slopes = (0..inputs.len()).flat_map(|input| slopes.iter().map(move |part| part[input]));
        let outputs: Vec<Node> = parts.iter().copied().chain(slopes).collect();
        Self { program: Program::compile(graph, &outputs), outputs: outputs.len(), inputs }
    }

    pub fn on(&self, points: &Points, axes: [usize; 2], scalars: &[f64]) -> Values {
        let inputs = self.inputs.iter().map(|&input| scalars[input]).collect();
        Values { inputs, columns: points.run(&self.program, self.outputs, axes, scalars) }
    }

    fn holds(&self, values: &Values, scalars: &[f64]) -> bool {
        self.inputs.iter().map(|&input| &scalars[input]).eq(&values.inputs)
    }
}

/// A weight times an [`Interference`].
#[derive(Debug)]
pub(super) struct Form {
    pub interference: Arc<Interference>,
    weight: Field,
    /// The distinct ones.
    waves: Vec<Field>,
    /// Each coefficient, and the index of its wave.
    terms: Vec<(Field, usize)>,
    /// The first row of each wave in a [`Matrix`], and then their number.
    rows: Vec<usize>,
    axes: [usize; 2],
}

/// The integrals of the weight times each wave times the conjugate of each.
#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    weight: Arc<Values>,
    waves: Vec<Arc<Values>>,
    /// A wave has a row for its value, and one for each of its slopes.
    entries: DMatrix<Complex64>,
    /// With each slope of the weight in its place, and rows for the values alone.
    by_weight: Vec<DMatrix<Complex64>>,
}

/// The sum of one complex column times the conjugate of another. The order of the additions is the same on any machine.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn dot([a, b]: [&[f64]; 2], [c, d]: [&[f64]; 2]) -> Complex64 {
    let [(a, a_rest), (b, b_rest), (c, c_rest), (d, d_rest)] = [a, b, c, d].map(<[f64]>::as_chunks::<LANES>);
    let (mut re, mut im) = ([0.0; LANES], [0.0; LANES]);
    for ((a, b), (c, d)) in a.iter().zip(b).zip(c.iter().zip(d)) {
        for lane in 0..LANES {
            re[lane] += a[lane] * c[lane] + b[lane] * d[lane];
            im[lane] += b[lane] * c[lane] - a[lane] * d[lane];
        }
    }
    let rest =
        (0..a_rest.len()).map(|at| Complex64::new(a_rest[at], b_rest[at]) * Complex64::new(c_rest[at], -d_rest[at]));
    Complex64::new(re.iter().sum(), im.iter().sum()) + rest.sum::<Complex64>()
}

/// The sum over the points of both weights times each of `rows` times the conjugate of each of `columns`.
fn products(weights: [&[f64]; 2], rows: &[&[Vec<f64>]], columns: &[&[Vec<f64>]]) -> DMatrix<Complex64> {
    let of_block = |index: usize| {
        let (mut sums, mut weighted) = (DMatrix::zeros(rows.len(), columns.len()), [Vec::new(), Vec::new()]);
        let block = index * BLOCK..weights[0].len().min((index + 1) * BLOCK);
        let [a, b] = weights.map(|weights| &weights[block.clone()]);
        for (i, row) in rows.iter().enumerate() {
            for (into, from) in weighted.iter_mut().zip(*row) {
                into.clear();
                into.extend(from[block.clone()].iter().zip(a).zip(b).map(|((value, a), b)| value * a * b));
            }
            for (j, column) in columns.iter().enumerate() {
                sums[(i, j)] = dot([&weighted[0], &weighted[1]], [0, 1].map(|part| &column[part][block.clone()]));
            }
        }
        sums
    };
    let blocks = if rows.is_empty() { 0 } else { weights[0].len().div_ceil(BLOCK) };
    cores::map(blocks, of_block).iter().fold(DMatrix::zeros(rows.len(), columns.len()), |sums, block| sums + block)
}

impl Form {
    pub fn new(graph: &mut Graph, core: &Core, weight: Node, axes: [usize; 2]) -> Self {
        let (mut values, mut terms) = (Vec::new(), Vec::new());
        for (_, partial) in core.partials() {
            let wave = values.iter().position(|&known| known == partial.value).unwrap_or(values.len());
            values.extend((wave == values.len()).then_some(partial.value));
            terms.push((Field::new(graph, &partial.coefficient), wave));
        }
        let waves: Vec<Field> = values.iter().map(|value| Field::new(graph, value)).collect();
        let mut rows = vec![0];
        waves.iter().for_each(|wave| rows.push(rows[rows.len() - 1] + 1 + wave.inputs.len()));
        Self { interference: core.interference.clone(), weight: Field::new(graph, &[weight]), waves, terms, rows, axes }
    }

    /// The scalars that its [`Matrix`] depends on.
    pub fn shape_inputs(&self) -> impl Iterator<Item = usize> {
        self.waves.iter().chain([&self.weight]).flat_map(|field| &field.inputs).copied()
    }

    /// The matrix for these scalars, with as much as still holds of an earlier one on the same points.
    pub fn matrix(&self, points: &Points, scalars: &[f64], earlier: Option<&Arc<Matrix>>) -> Arc<Matrix> {
        let fresh = |field: &Field| Arc::new(field.on(points, self.axes, scalars));
        let weight = earlier.map(|it| &it.weight).filter(|values| self.weight.holds(values, scalars));
        let (all_change, weight) = (weight.is_none(), weight.cloned().unwrap_or_else(|| fresh(&self.weight)));
        let all: Vec<usize> = (0..self.waves.len()).collect();
        let is_stale = |&wave: &usize| earlier.is_none_or(|it| !self.waves[wave].holds(&it.waves[wave], scalars));
        let stale: Vec<usize> = all.iter().copied().filter(is_stale).collect();
        let renewed = cores::map(stale.len(), |index| fresh(&self.waves[stale[index]]));
        let mut waves = earlier.map_or_else(|| renewed.clone(), |it| it.waves.clone());
        stale.iter().zip(renewed).for_each(|(&wave, values)| waves[wave] = values);
        let (changed, kept): (Vec<usize>, Vec<usize>) = all.iter().partition(|it| all_change || stale.contains(it));
        let mut entries = match earlier {
            Some(earlier) if changed.is_empty() => return earlier.clone(),
            Some(earlier) => earlier.entries.clone(),
            None => DMatrix::zeros(self.rows[waves.len()], waves.len()),
        };
        let values = |indices: &[usize]| indices.iter().map(|&wave| &waves[wave].columns[..2]).collect::<Vec<_>>();
        // The rows of the waves that have changed, and their columns in the rows of the others' slopes.
        for (of, first, columns) in [(&changed, 0, &all), (&kept, 1, &changed)] {
            let (rows, parts): (Vec<usize>, Vec<_>) =
                of.iter().flat_map(|&wave| (self.rows[wave]..).zip(waves[wave].columns.chunks(2)).skip(first)).unzip();
            let block = products([&points.weights, &weight.columns[0]], &parts, &values(columns));
            for (i, j) in (0..rows.len()).flat_map(|i| (0..columns.len()).map(move |j| (i, j))) {
                entries[(rows[i], columns[j])] = block[(i, j)];
            }
        }
        for (&a, &b) in kept.iter().flat_map(|a| changed.iter().map(move |b| (a, b))) {
            entries[(self.rows[a], b)] = entries[(self.rows[b], a)].conj();
        }
        let by_weight = |slope: &Vec<f64>| products([&points.weights, slope], &values(&all), &values(&all));
        Arc::new(Matrix { by_weight: weight.columns[1..].iter().map(by_weight).collect(), weight, entries, waves })
    }

    /// The value and the slopes of each coefficient.
    pub fn coefficients(&self, scalars: &[f64]) -> Vec<Vec<Complex64>> {
        let (mut workspace, mut parts) = (Workspace::default(), Vec::new());
        let coefficient = |(field, _): &(Field, usize)| {
            parts.resize(field.outputs, 0.0);
            run_once(&field.program, &mut workspace, scalars, &mut parts);
            parts.as_chunks().0.iter().map(|&[re, im]| Complex64::new(re, im)).collect()
        };
        self.terms.iter().map(coefficient).collect()
    }

    /// The integral of one term times the conjugate of another. `slope` gets its slope by each scalar, in parts.
    pub fn product(
        &self,
        matrix: &Matrix,
        coefficients: &[Vec<Complex64>],
        [i, j]: [usize; 2],
        mut slope: impl FnMut(usize, Complex64),
    ) -> Complex64 {
        let (a, b) = (self.terms[i].1, self.terms[j].1);
        let (c, d, entry) = (coefficients[i][0], coefficients[j][0].conj(), matrix.entries[(self.rows[a], b)]);
        self.terms[i].0.inputs.iter().zip(&coefficients[i][1..]).for_each(|(&by, it)| slope(by, it * d * entry));
        self.terms[j].0.inputs.iter().zip(&coefficients[j][1..]).for_each(|(&by, it)| slope(by, c * it.conj() * entry));
        for (&by, row) in self.waves[a].inputs.iter().zip(self.rows[a] + 1..) {
            slope(by, c * d * matrix.entries[(row, b)]);
        }
        for (&by, row) in self.waves[b].inputs.iter().zip(self.rows[b] + 1..) {
            slope(by, c * d * matrix.entries[(row, a)].conj());
        }
        self.weight.inputs.iter().zip(&matrix.by_weight).for_each(|(&by, entries)| slope(by, c * d * entries[(a, b)]));
        c * d * entry
    }

    /// The greatest difference between two matrices, relative to the diagonal entries in its row and column.
    pub fn distance(&self, one: &Matrix, other: &Matrix) -> f64 {
        let (all, entry) = (0..self.waves.len(), |it: &Matrix, a: usize, b: usize| it.entries[(self.rows[a], b)]);
        let size = |wave: usize| entry(one, wave, wave).norm().max(entry(other, wave, wave).norm()).sqrt();
        let pairs = all.clone().flat_map(|a| all.clone().map(move |b| (a, b)));
        pairs.map(|(a, b)| (entry(one, a, b) - entry(other, a, b)).norm() / (size(a) * size(b))).fold(0.0, f64::max)
    }
}
