//! The formats that are read.

use std::fmt;

/// What holds a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Text with any separator, also gzipped.
    Csv,
    /// A TTree or TNtuple in a ROOT file.
    TTree,
    /// An RNTuple in a ROOT file.
    RNTuple,
    /// A TH1, TH2 or TH3 in a ROOT file. As a table it has [a row for each bin](crate::Histogram::table).
    Histogram,
    /// Apache Parquet, with the feature `parquet`.
    Parquet,
    /// An array of NumPy.
    Npy,
}

impl Format {
    /// What its users call the number of a row. Only lines count from 1.
    pub(crate) fn row_word(self) -> &'static str {
        match self {
            Self::Csv => "line",
            Self::TTree | Self::RNTuple => "entry",
            Self::Histogram | Self::Parquet | Self::Npy => "row",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Csv => "CSV",
            Self::TTree => "TTree",
            Self::RNTuple => "RNTuple",
            Self::Histogram => "histogram",
            Self::Parquet => "Parquet",
            Self::Npy => "npy",
        })
    }
}
