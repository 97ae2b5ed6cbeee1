//! Reads tables from bytes, and looks into them.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use hadrix_tables::{Column, Error, Reader, Table};

pub fn open(bytes: impl AsRef<[u8]>) -> Result<Reader, Error> {
    Reader::from_stream("a.csv", Cursor::new(bytes.as_ref().to_vec()))
}

/// Reads every column.
pub fn read(bytes: impl AsRef<[u8]>) -> Result<Table, Error> {
    let reader = open(bytes)?;
    let names = reader.names().to_vec();
    reader.read(&names)
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
pub fn numbers<'a>(table: &'a Table, name: &str) -> &'a [f64] {
    let Some(Column::Numbers(values)) = table.column(name) else { panic!("no numbers `{name}` in {table:?}") };
    values
}

#[track_caller]
pub fn texts<'a>(table: &'a Table, name: &str) -> Vec<&'a str> {
    let Some(Column::Text(codes)) = table.column(name) else { panic!("no text `{name}` in {table:?}") };
    codes.iter().map(|&code| &*table.dictionary()[code as usize]).collect()
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in\n{message}");
}

#[track_caller]
pub fn assert_noted(table: &Table, part: &str) {
    assert!(table.notes().iter().any(|note| note.contains(part)), "{part:?} is not in {:?}", table.notes());
}
