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

/// A file that ROOT, uproot, pyarrow or NumPy wrote, perhaps with an object after a colon.
pub fn sample(name: &str) -> String {
    format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Each row of a column in words, which keep every bit but those of a NaN.
#[track_caller]
pub fn cells(table: &Table, name: &str) -> Vec<String> {
    fn of(column: &Column, table: &Table) -> Vec<String> {
        match column {
            Column::Numbers(values) => values.iter().map(f64::to_string).collect(),
            Column::Booleans(values) => values.iter().map(bool::to_string).collect(),
            Column::Signed(values) => values.iter().map(i64::to_string).collect(),
            Column::Unsigned(values) => values.iter().map(u64::to_string).collect(),
            Column::Text(codes) => codes.iter().map(|&code| table.dictionary()[code as usize].clone()).collect(),
            Column::Lists { ends, items } => {
                let (items, starts) = (of(items, table), [&0].into_iter().chain(ends));
                starts.zip(ends).map(|(&start, &end)| format!("[{}]", items[start..end].join(" "))).collect()
            }
            other => panic!("{other:?}"),
        }
    }
    of(table.column(name).unwrap_or_else(|| panic!("no `{name}` in {table:?}")), table)
}

/// These columns, with whole numbers of 64 bits as they are.
pub fn read_exactly(reader: Reader, names: &[&str]) -> Result<Table, Error> {
    names.iter().copied().fold(reader, Reader::exactly).read(names)
}
