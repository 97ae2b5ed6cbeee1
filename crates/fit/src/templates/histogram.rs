//! A histogram as a shape: plain, smoothed or interpolated.

use std::collections::BTreeSet;

use hadrix_expr::{Array, Expr};

use super::grid::{Fill, Grid, along};
use crate::shapes::{Joint, Kind, Signature, Span};

pub(crate) struct Histogram {
    name: String,
    grid: Grid,
    /// Along each axis.
    bins: Vec<usize>,
    /// Each content over its bin's volume.
    heights: Vec<f64>,
}

impl Histogram {
    pub fn new(name: &str, edges: Vec<Vec<f64>>, mut heights: Vec<f64>, is_linear: bool) -> Self {
        let mut bins: Vec<usize> = edges.iter().map(|edges| edges.len() - 1).collect();
        for (axis, edges) in edges.iter().enumerate() {
            let per_width =
                |line: &[f64]| line.iter().zip(edges.windows(2)).map(|(it, ends)| it / (ends[1] - ends[0])).collect();
            heights = along(&heights, &mut bins, axis, per_width);
        }
        let knots = |edges: Vec<f64>| {
            let centres = edges.windows(2).map(|ends| 0.5 * (ends[0] + ends[1]));
            if is_linear {
                [edges[0]].into_iter().chain(centres).chain(edges.last().copied()).collect()
            } else {
                Array::new(edges)
            }
        };
        let grid = Grid {
            knots: edges.into_iter().map(knots).collect(),
            fill: if is_linear { Fill::Lines } else { Fill::Steps },
        };
        Self { name: name.to_owned(), grid, bins, heights }
    }

    fn of_heights<'a>(&self, mut heights: Vec<f64>, spans: &[Span<'a>]) -> Expr<'a> {
        // Beyond the outermost centres it is flat.
        let mut lengths = self.bins.clone();
        for axis in (0..lengths.len()).filter(|_| self.grid.fill == Fill::Lines) {
            heights = along(&heights, &mut lengths, axis, |line| [&line[..1], line, &line[line.len() - 1..]].concat());
        }
        self.grid.over(&Array::new(heights), spans)
    }

    /// For each bin, the sum of `values` over the bins that touch it.
    fn around(&self, values: &[f64]) -> Vec<f64> {
        let with_next = |line: &[f64]| {
            (0..line.len()).map(|bin| line[bin.saturating_sub(1)..line.len().min(bin + 2)].iter().sum()).collect()
        };
        let sums = (0..self.bins.len())
            .fold(values.to_vec(), |sums, axis| along(&sums, &mut self.bins.clone(), axis, with_next));
        sums.into_iter().zip(values).map(|(sum, own)| sum - own).collect()
    }
}

impl Joint for Histogram {
    fn signature(&self) -> Signature {
        Signature::new(self.name.clone()).axes(Some(self.bins.len())).optional("smoothing", Kind::NonNegative, 0.0)
    }

    fn over<'a>(&self, spans: &[Span<'a>], parameters: &[Expr<'a>]) -> Option<Expr<'a>> {
        let smoothing = parameters[0];
        if smoothing.as_constant() == Some(0.0) {
            return Some(self.of_heights(self.heights.clone(), spans));
        }
        // The bins with the same number of neighbours make two fixed histograms, whose factors hold the smoothing.
        let (neighbours, sums) = (self.around(&vec![1.0; self.heights.len()]), self.around(&self.heights));
        let of_class = |count: u32| {
            let [own, around] = [&self.heights, &sums].map(|values| {
                let kept = values
                    .iter()
                    .zip(&neighbours)
                    .map(|(&value, &has)| if has == f64::from(count) { value } else { 0.0 });
                self.of_heights(kept.collect(), spans)
            });
            (own + smoothing * around) / (1.0 + smoothing * f64::from(count))
        };
        neighbours
            .iter()
            .map(|&count| count as u32)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(of_class)
            .reduce(|a, b| a + b)
    }

    fn joins_smoothly(&self) -> bool {
        false
    }
}
