//! Columns of numbers and text, from and to table files.
//!
//! A [`Table`] holds named [`Column`]s, and knows the file and line that each row came from. A [`Reader`] makes one
//! from just the columns that you need, out of any number of files. The format is CSV as people really save it, plain
//! or gzipped; what is ambiguous is refused with the reason. Nothing is printed, so pass on [`Table::notes`].
//! A [`Schema`] writes a table row by row. This crate evaluates no expressions and knows no units.
//!
//! ```
//! use hadrix_tables::{Column, Reader, Table};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("dimuons.csv.gz");
//! Table::new().with("M", vec![3.0969, 3.6861])?.with_text("type", ["GG", "GT"])?.write(&path)?;
//!
//! let table = Reader::open(&[&path])?.read(&["M"])?;
//! assert_eq!(table.column("M"), Some(&Column::Numbers(vec![3.0969, 3.6861])));
//! assert!(table.place(1).ends_with("dimuons.csv.gz, line 3"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod csv;
mod dictionary;
mod error;
mod foreign;
mod input;
mod names;
mod output;
mod places;
mod reader;
mod table;

pub use error::Error;
pub use output::{Cell, Rows, Schema, Writer, check_writable};
pub use reader::Reader;
pub use table::{Column, Table};
