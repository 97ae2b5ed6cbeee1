//! Columns of numbers, as the engines take them.

use std::ops::Range;

#[derive(Debug)]
pub(crate) struct Rows {
    /// One column after another.
    pub values: Vec<f64>,
    columns: usize,
}

impl Rows {
    /// `values` holds this many columns, at least one.
    pub fn new(values: Vec<f64>, columns: usize) -> Self {
        Self { values, columns }
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.columns
    }

    pub fn columns(&self) -> Vec<&[f64]> {
        (0..self.columns).map(|column| &self.values[column * self.len()..][..self.len()]).collect()
    }

    pub fn range(&self, rows: Range<usize>) -> Self {
        Self::new(self.columns().iter().map(|column| &column[rows.clone()]).collect::<Vec<_>>().concat(), self.columns)
    }

    /// The rows for which `keep` holds.
    pub fn only(&self, keep: impl Fn(usize) -> bool) -> Self {
        let values = self.columns().into_iter().flat_map(|column| column.iter().zip(0..).filter(|(_, row)| keep(*row)));
        Self::new(values.map(|(&value, _)| value).collect(), self.columns)
    }
}

/// A sum whose rounding error does not grow with the number of its terms, by Neumaier's method.
pub(crate) fn accurate_sum(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, lost) = values.into_iter().fold((0.0_f64, 0.0), |(sum, lost), value| {
        let next = sum + value;
        (next, lost + if sum.abs() >= value.abs() { (sum - next) + value } else { (value - next) + sum })
    });
    sum + lost
}
