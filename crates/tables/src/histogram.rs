//! Binned data from a ROOT file.

use crate::columnar::{Columnar, Kind, Piece};
use crate::source::with_root_file;
use crate::storage::Fault;
use crate::{Column, Error, Format, Location, Table, Type};

const AXES: [&str; 3] = ["x", "y", "z"];

/// A TH1, TH2 or TH3, without its underflow and overflow.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Histogram {
    /// The ascending edges of the bins along each axis.
    pub edges: Vec<Vec<f64>>,
    /// What is in each bin, with the first axis running fastest.
    pub contents: Vec<f64>,
    /// The sums of the squared weights, or without those the contents.
    pub variances: Vec<f64>,
}

impl Histogram {
    /// `None` if something else is there, or the file is a pipe.
    pub fn read(location: &Location) -> Result<Option<Self>, Error> {
        with_root_file(location, |file| file.histogram(location.object.as_deref())).map(Option::flatten)
    }

    /// A row for each bin: its centre `x`, its edges `x_low` and `x_high`, the same for `y` and `z`, its `counts`,
    /// and their `error`.
    pub fn table(&self) -> Table {
        let (mut table, mut stride) = (Table { rows: self.contents.len(), ..Table::new() }, 1);
        let mut add = |name: String, values| table.columns.push(((name, Type::F64).into(), Column::Numbers(values)));
        for (axis, edges) in AXES.iter().zip(&self.edges) {
            let bins = (0..self.contents.len()).map(|bin| bin / stride % (edges.len() - 1));
            add(axis.to_string(), bins.clone().map(|bin| edges[bin].midpoint(edges[bin + 1])).collect());
            add(format!("{axis}_low"), bins.clone().map(|bin| edges[bin]).collect());
            add(format!("{axis}_high"), bins.map(|bin| edges[bin + 1]).collect());
            stride *= edges.len() - 1;
        }
        add("counts".to_owned(), self.contents.clone());
        add("error".to_owned(), self.variances.iter().map(|variance| variance.sqrt()).collect());
        table
    }
}

/// The table of a histogram.
pub(crate) struct Bins(pub Table);

impl Columnar for Bins {
    fn format(&self) -> Format {
        Format::Histogram
    }

    fn rows(&self) -> u64 {
        self.0.rows as u64
    }

    fn columns(&self) -> Vec<(String, Kind)> {
        self.0.names().map(|name| (name.to_owned(), Ok((Type::F64, false)))).collect()
    }

    fn pieces(&self, _: usize) -> Vec<u64> {
        vec![self.rows()]
    }

    fn decode(&self, column: usize, _: usize) -> Result<Piece, Fault> {
        Ok((self.0.columns[column].1.clone(), Vec::new()))
    }
}
