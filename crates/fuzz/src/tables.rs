//! The readers of tables. An input is a whole file.

use std::io::Cursor;

use hadrix_tables::{Column, Reader, Table};

use crate::worded;

macro_rules! files {
    ($($name:literal),*) => {
        vec![$(include_bytes!(concat!("../seeds/tables/", $name)).to_vec()),*]
    };
}

fn check(column: &Column, rows: usize, batch: &Table) {
    let len = match column {
        Column::Numbers(values) => values.len(),
        Column::Booleans(values) => values.len(),
        Column::Signed(values) => values.len(),
        Column::Unsigned(values) => values.len(),
        Column::Text(codes) => codes.iter().filter(|&&code| (code as usize) < batch.dictionary().len()).count(),
        Column::Lists { ends, items } => {
            assert!(ends.is_sorted());
            check(items, ends.last().copied().unwrap_or(0), batch);
            ends.len()
        }
        _ => rows,
    };
    assert_eq!(len, rows);
}

pub fn run(input: &[u8]) -> bool {
    let Some(reader) = worded(Reader::from_stream("input", Cursor::new(input.to_vec()))) else { return false };
    let (first, mut rows) = (reader.names().first().cloned().unwrap_or_default(), 0);
    let survey = reader.threads(1).survey(|batch| {
        batch.columns().for_each(|(_, column)| check(column, batch.rows(), &batch));
        rows += batch.column(&first).map_or(0, |_| batch.rows() as u64);
        assert!(batch.rows() == 0 || batch.place(batch.rows() - 1).starts_with("input, "));
    });
    let Some(summary) = worded(survey) else { return false };
    let reasons: Vec<String> = summary.unreadable.iter().map(|(_, error)| error.to_string()).collect();
    assert!(first.is_empty() || rows == summary.rows || summary.unreadable.iter().any(|(name, _)| *name == first));
    // The seeds have columns of kinds that cannot be read.
    reasons.iter().all(|reason| reason.ends_with("which cannot be read"))
}

/// They are not compressed, so that a change reaches the parsers.
pub fn root_seeds() -> Vec<Vec<u8>> {
    files![
        "root-plain-tree.root",
        "root-plain-objects.root",
        "root-plain-rntuple.root",
        "root-plain-histogram.root",
        "uproot-tree-lz4.root"
    ]
}

pub fn npy_seeds() -> Vec<Vec<u8>> {
    files!["records.npy", "fortran.npy"]
}

pub fn csv_seeds() -> Vec<Vec<u8>> {
    let untidy =
        "Run 1\r\n# by hand\r\n\"M (GeV)\"; type ;ok\r\n3,25;\"a \"\"b\"\"\nc\";true\r\n;;\r\n1,5e3;G;false\r\n";
    let utf16 = "\u{FEFF}x\ty\r1\tNA\r-2.5\t4\r".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let long = format!("a,b\n{}", "1.5,x\n".repeat(300));
    vec![untidy.into(), utf16, long.into(), b"# x y\n  1.0  2D+03\n 3 inf\n".to_vec()]
}
