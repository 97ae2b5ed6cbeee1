//! Long files, cuts, threads, and several files of different formats.

use std::fmt::Write;

use hadrix_tables::{Error, Reader, Table};

use crate::common::*;

const ROWS: usize = 30_000;

/// Most line ends are inside quotes, and what follows them looks like a row.
fn long_csv(line_end: &str) -> String {
    (0..ROWS).fold(format!("n;x;note{line_end}"), |mut text, n| {
        write!(text, "{n};{n},5;\"{}\"{line_end}", format!("1;2;abcdefghijkl{line_end}").repeat(3)).unwrap();
        text
    })
}

#[test]
fn threads_change_neither_rows_nor_places() {
    for (line_end, threads) in [("\n", 1), ("\n", 3), ("\r\n", 2), ("\r", 2)] {
        let reader = open(long_csv(line_end)).unwrap().threads(threads).cut("fmod(n, 1000) == 999").unwrap();
        let table = reader.read(&["x"]).unwrap();
        assert_eq!(numbers(&table, "x"), Vec::from_iter((1..=30).map(|k| f64::from(k) * 1000.0 - 0.5)));
        assert_eq!(table.place(29), format!("a.csv, line {}", 2 + 4 * (ROWS - 1)));
        assert_noted(&table, "line 2, and 29999 more: a quoted cell");
        assert_noted(&table, "commas in numbers");
    }
}

#[test]
fn first_fault_is_the_one_reported() {
    let text = long_csv("\n").replace("\n20000;20000,5", "\n20000;abc").replace("\n29000;29000,5", "\n29000;def");
    assert_refused(open(&text).unwrap().threads(3).read(&["x"]), &["line 80002", "`abc`"]);
    let text = long_csv("\n").replace("\n29000;29000,5", "\n29000;29000.5");
    assert_refused(open(&text).unwrap().threads(3).read(&["x"]), &["line 116002", "has a point"]);
}

#[test]
fn stream_gives_the_rows_in_order_and_in_parts() {
    let (mut seen, mut batches) = (Vec::new(), 0);
    let summary = open(long_csv("\n")).unwrap().cut("n >= 10").unwrap().stream(&["n"], |batch| {
        seen.extend_from_slice(numbers(&batch, "n"));
        batches += 1;
        Ok::<_, Error>(())
    });
    assert_eq!((summary.unwrap().rows, seen), (ROWS as u64, (10..ROWS).map(|n| n as f64).collect()));
    assert!(batches > 2);
}

#[test]
fn stream_stops_at_the_first_error_of_its_sink_and_gives_it_back() {
    for reader in [open(long_csv("\n")), Reader::open(&[sample("root-rntuple.root"), sample("root-rntuple.root")])] {
        let (reader, mut batches) = (reader.unwrap(), 0);
        let first = reader.names()[0].clone();
        let result = reader.stream(&[first], |_| -> Result<(), Box<dyn std::error::Error>> {
            batches += 1;
            Err("enough".into())
        });
        assert_eq!((result.unwrap_err().to_string(), batches), ("enough".to_owned(), 1));
    }
}

#[test]
fn second_cut_adds_to_the_first() {
    let reader = open("x,y\n1,1\n2,0\n3,1\n").unwrap().cut("x > 1").unwrap().cut("y == 1").unwrap();
    let table = reader.read(&["x"]).unwrap();
    assert_eq!((numbers(&table, "x"), &*table.place(0)), (&[3.0][..], "a.csv, line 4"));
}

#[test]
fn text_that_no_row_has_is_noted() {
    let table = open("kind\nGG\nGT\n").unwrap().cut("kind == 'gg' or kind == 'GT'").unwrap().read(&["kind"]).unwrap();
    assert_eq!((texts(&table, "kind"), table.notes().len()), (vec!["GT"], 1));
    assert_noted(&table, "'gg'");
}

#[test]
fn pattern_joins_files_of_any_formats_in_the_order_of_their_names() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let first = Reader::open(&[sample("root-rntuple.root")]).unwrap().cut("late == 6").unwrap();
    first.read(&["u8", "text"]).unwrap().write(path("a.root")).unwrap();
    std::fs::write(path("b.csv"), "text,U8\nb,0.5\n").unwrap();
    Table::new().with("u8", vec![300.0]).unwrap().with_text("text", ["c"]).unwrap().write(path("c.npy")).unwrap();
    let table = Reader::open(&[path("*.*")]).unwrap().read(&["u8", "text"]).unwrap();
    assert_eq!((numbers(&table, "u8"), texts(&table, "text")), (&[249.0, 0.5, 300.0][..], vec!["1", "b", "c"]));
    assert!(table.place(1).ends_with("b.csv, line 2") && table.place(2).ends_with("c.npy, row 0"));

    assert_eq!(Table::read(path("?.root:events")).unwrap().rows(), 1);
    assert_refused(Table::read(path("*.parquet")), &["*.parquet", "no file matches"]);
    std::fs::write(path("b.csv"), "u8\nb\n").unwrap();
    assert_refused(Reader::open(&[path("*")]).unwrap().read(&["u8"]), &["b.csv", "text here, but float64"]);
}
