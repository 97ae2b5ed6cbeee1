//! CSV and its relatives.
//!
//! `input` turns a file into text, `pieces` cuts that into lines, and `split` a line into cells. `layout` tries each
//! separator on the start of a file to find the header. `file` then puts every row through the `checks` and hands it to
//! the `collector`, which has a `builder` for each needed column.

mod builder;
mod checks;
mod collector;
mod decimal;
mod file;
mod foreign;
mod formula;
mod input;
mod layout;
mod notes;
mod pieces;
mod sample;
mod split;
mod value;
mod write;

pub(crate) use collector::Collector;
pub(crate) use file::CsvFile;
pub(crate) use write::{check_names, header, push_row};
