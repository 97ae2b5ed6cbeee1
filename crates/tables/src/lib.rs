//! Columns of numbers and text, from and to table files.
//!
//! Start with a [`Reader`], or with [`Table::read`] for all of one file.
//!
//! A [`Table`] holds named [`Column`]s, and knows the file and the place that each row came from. A reader makes one
//! from just the columns and rows that you need, out of any number of files, on every core. It reads ROOT's TTree,
//! RNTuple and [`Histogram`]s, npy, Parquet with the feature `parquet`, and CSV as people really save it; what is
//! ambiguous is refused with the reason. Nothing is printed, so pass on [`Table::notes`]. A [`Schema`] writes a table
//! that need not fit in memory. This crate knows no units and no models, and does not need ROOT.
//!
//! ```
//! use hadrix_tables::{Column, Reader, Table};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("dimuons.root");
//! Table::new().with("M", vec![3.0969, 3.6861])?.with_text("type", ["GG", "GT"])?.write(&path)?;
//!
//! let table = Reader::open(&[&path])?.cut("type == 'GT'")?.read(&["M"])?;
//! assert_eq!(table.column("M"), Some(&Column::Numbers(vec![3.6861])));
//! assert!(table.place(0).ends_with("dimuons.root, entry 1"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(unsafe_code)]

mod column;
mod columnar;
mod csv;
mod cut;
mod derived;
mod dictionary;
mod error;
mod field;
mod format;
mod histogram;
mod location;
mod memory;
mod names;
mod npy;
mod object;
mod output;
#[cfg(feature = "parquet")]
mod parquet;
mod places;
mod pool;
mod reader;
mod root;
mod source;
mod storage;
mod table;
mod text;
mod words;

pub use column::Column;
pub use error::Error;
pub use field::{Field, Type};
pub use format::Format;
pub use histogram::Histogram;
pub use location::Location;
pub use object::Object;
pub use output::{Cell, Rows, Schema, Writer, check_writable};
pub use reader::{Reader, Summary};
pub use table::Table;
