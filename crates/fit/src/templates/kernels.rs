//! A kernel estimate, worked out once as a spline, so that an event's cost does not depend on the sample's size.

use hadrix_expr::{Array, Expr};

use super::MAX_CELLS;
use super::grid::{Fill, Grid};
use crate::model::equal_edges;
use crate::report::significant;
use crate::shapes::{Joint, Signature, Span};

/// By the number of axes: the steps in one bandwidth. At least two are needed.
const STEPS: [f64; 3] = [32.0, 8.0, 4.0];
const LEAST_STEPS: f64 = 2.0;
/// A kernel ends this many of its widths from its centre.
const REACH: f64 = 7.0;
/// How much narrower and wider than the bandwidth an adaptive kernel may be.
const ADAPTATION: [f64; 2] = [0.25, 4.0];
/// The most additions to nodes, which take some seconds.
const MOST_WORK: f64 = 3e10;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Kernels {
    pub bandwidth: Option<Vec<f64>>,
    pub adaptive: bool,
    pub mirror: bool,
}

pub(crate) struct Estimate {
    name: String,
    grid: Grid,
    values: Array,
}

#[derive(Clone, Copy)]
struct Axis {
    range: [f64; 2],
    steps: usize,
    bandwidth: f64,
    mirror: bool,
}

impl Axis {
    fn step(self) -> f64 {
        (self.range[1] - self.range[0]) / self.steps as f64
    }

    /// There is one beyond each end.
    fn nodes(self) -> usize {
        self.steps + 3
    }

    /// The first node that a kernel reaches, and its values from there on.
    fn kernel(self, centre: f64, factor: f64, values: &mut Vec<f64>) -> usize {
        // The spline adds a third of the square of a step to a kernel's variance.
        let width = ((factor * self.bandwidth).max(self.step()).powi(2) - self.step().powi(2) / 3.0).sqrt();
        let ([low, high], origin) = (self.range, self.range[0] - self.step());
        let node = |x: f64| (((x - origin) / self.step()).ceil().max(0.0) as usize).min(self.nodes());
        let reach = REACH * width + 2.0 * self.step();
        let (first, step) = (node(centre - reach), self.step() / width);
        values.clear();
        values.resize(node(centre + reach) - first, 0.0);
        let images = [centre, 2.0 * low - centre, 2.0 * high - centre];
        for image in images.into_iter().take(if self.mirror { 3 } else { 1 }) {
            let [from, to] = [-REACH, REACH].map(|side| node(image + side * width).clamp(first, first + values.len()));
            let t = (origin + from as f64 * self.step() - image) / width;
            // A Gaussian at equal steps is a product of ratios that are themselves a geometric series.
            let (mut value, mut ratio) = ((-0.5 * t * t).exp() * step, (-step * (t + 0.5 * step)).exp());
            let shrink = (-step * step).exp();
            for node in &mut values[from - first..to - first] {
                *node += value;
                (value, ratio) = (value * ratio, ratio * shrink);
            }
        }
        first
    }
}

/// The sum of the kernels at each node. `columns` end with the weights.
fn summed(axes: &[Axis], columns: &[Vec<f64>], factors: &[f64]) -> Result<Vec<f64>, String> {
    let nodes = |axis: &Axis, factor: f64| (2.0 * REACH * factor * axis.bandwidth / axis.step()).min(axis.steps as f64);
    let work: f64 = factors.iter().map(|&factor| axes.iter().map(|axis| nodes(axis, factor)).product::<f64>()).sum();
    if work > MOST_WORK {
        return Err(
            "has too many rows for a kernel estimate in so many axes; an interpolated histogram will do".to_owned()
        );
    }
    let lengths: [usize; 3] = std::array::from_fn(|axis| axes.get(axis).map_or(1, |axis| axis.nodes()));
    let (mut sums, mut kernels, mut first) = (vec![0.0; lengths.iter().product()], [(); 3].map(|()| vec![1.0]), [0; 3]);
    for (row, (weight, &factor)) in columns[axes.len()].iter().zip(factors).enumerate() {
        for (index, axis) in axes.iter().enumerate() {
            first[index] = axis.kernel(columns[index][row], factor, &mut kernels[index]);
        }
        for (k, along_z) in (first[2]..).zip(&kernels[2]) {
            for (j, along_y) in (first[1]..).zip(&kernels[1]) {
                let (line, height) =
                    (&mut sums[(k * lengths[1] + j) * lengths[0] + first[0]..], weight * along_y * along_z);
                line.iter_mut().zip(&kernels[0]).for_each(|(sum, along_x)| *sum += height * along_x);
            }
        }
    }
    Ok(sums)
}

/// Abramson's factors of the widths: one over the root of a first estimate, in units of its geometric mean.
fn adapted(axes: &[Axis], columns: &[Vec<f64>], pilot: &[f64]) -> Vec<f64> {
    let nearest = |row: usize| {
        axes.iter().zip(columns).rev().fold(0, |index, (axis, column)| {
            index * axis.nodes() + 1 + (((column[row] - axis.range[0]) / axis.step()).round() as usize).min(axis.steps)
        })
    };
    let weights = &columns[axes.len()];
    let logarithms: Vec<f64> = (0..weights.len()).map(|row| pilot[nearest(row)].ln()).collect();
    let known = logarithms.iter().zip(weights).filter(|(logarithm, _)| logarithm.is_finite());
    let mean =
        known.clone().map(|(it, weight)| it * weight.abs()).sum::<f64>() / known.map(|(_, it)| it.abs()).sum::<f64>();
    // Where negative weights outweigh the others, the widest is right.
    let factor = |it: &f64| if it.is_nan() { f64::INFINITY } else { (0.5 * (mean - it)).exp() };
    logarithms.iter().map(|it| factor(it).clamp(ADAPTATION[0], ADAPTATION[1])).collect()
}

/// Silverman's rule, for the rows within the ranges.
fn usual_bandwidth(ranges: &[[f64; 2]], columns: &[Vec<f64>]) -> Vec<f64> {
    let is_inside = |&row: &usize| ranges.iter().zip(columns).all(|(&[low, high], it)| (low..high).contains(&it[row]));
    let (weights, axes) = (&columns[ranges.len()], ranges.len() as f64);
    let rows: Vec<usize> = (0..weights.len()).filter(is_inside).collect();
    let total: f64 = rows.iter().map(|&row| weights[row]).sum();
    let mean = |of: &dyn Fn(usize) -> f64| rows.iter().map(|&row| weights[row] * of(row)).sum::<f64>() / total;
    let factor = (4.0 / ((axes + 2.0) * total / mean(&|row| weights[row]))).powf(1.0 / (axes + 4.0));
    let width = |column: &Vec<f64>| {
        let centre = mean(&|row| column[row]);
        factor * mean(&|row| (column[row] - centre).powi(2)).sqrt()
    };
    columns[..ranges.len()].iter().map(width).collect()
}

impl Kernels {
    /// `columns` are those of the axes, and then the weights. An error is a clause about the template.
    pub fn estimate(&self, name: &str, ranges: &[[f64; 2]], columns: &[Vec<f64>]) -> Result<Estimate, String> {
        let widths = self.bandwidth.clone().unwrap_or_else(|| usual_bandwidth(ranges, columns));
        if widths.len() != ranges.len() || !widths.iter().all(|width| width.is_normal() && *width > 0.0) {
            let cause = if self.bandwidth.is_some() { "" } else { ", as its rows in the range give none" };
            return Err(format!("needs a positive `bandwidth` for each axis{cause}"));
        }
        let spans: Vec<f64> =
            ranges.iter().zip(&widths).map(|([low, high], width)| ((high - low) / width).max(1.0)).collect();
        let affordable = (0.8 * MAX_CELLS as f64 / spans.iter().product::<f64>()).powf(1.0 / spans.len() as f64);
        if affordable < LEAST_STEPS {
            let widths: Vec<String> = widths.iter().map(|&width| significant(width, 3)).collect();
            return Err(format!("has a bandwidth of {}, which is too narrow for its range", widths.join(" by ")));
        }
        let axis = |index: usize| Axis {
            range: ranges[index],
            steps: (spans[index] * affordable.min(STEPS[ranges.len() - 1])).ceil() as usize,
            bandwidth: widths[index],
            mirror: self.mirror,
        };
        let axes: Vec<Axis> = (0..ranges.len()).map(axis).collect();
        let mut values = summed(&axes, columns, &vec![1.0; columns[0].len()])?;
        if self.adaptive {
            values = summed(&axes, columns, &adapted(&axes, columns, &values))?;
        }
        let knots = axes.iter().map(|axis| Array::new(equal_edges(axis.range, axis.steps))).collect();
        Ok(Estimate { name: name.to_owned(), grid: Grid { knots, fill: Fill::Spline }, values: Array::new(values) })
    }
}

impl Joint for Estimate {
    fn signature(&self) -> Signature {
        Signature::new(self.name.clone()).axes(Some(self.grid.knots.len()))
    }

    fn over<'a>(&self, spans: &[Span<'a>], _: &[Expr<'a>]) -> Option<Expr<'a>> {
        Some(self.grid.over(&self.values, spans))
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}
