//! What is no whole table is an error, and never fewer rows.

use std::io::{self, Read};

use hadrix_tables::Reader;

use crate::common::*;

#[test]
fn ragged_row_is_named_even_if_its_needed_cell_is_there() {
    for (text, line) in [
        ("x,y\n1,2\n3\n4,5\n", "line 3"),
        ("x,y\n1\n", "line 2"),
        ("x,y\n1,2\n3,4,5\n", "line 3"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 2"),
        ("x,y\n1,2\n3,4\n5,25,\n", "line 4"),
        ("x y z\n1 2\n3 4\n", "line 2"),
        ("x;y\nfoo\n1;2\n", "line 2"),
    ] {
        assert_refused(open(text).and_then(|reader| reader.read(&["x"])), &["a.csv", line, "the header on line 1"]);
    }
}

#[test]
fn stray_quote_or_zero_byte_in_an_unneeded_column_does_not_swallow_rows() {
    let rows = "1,a\n".repeat(200);
    let x = |middle: &str| open(format!("x,y\n{rows}{middle}\n{rows}")).unwrap().read(&["x"]);
    assert_refused(x("2,\"b"), &["line 202", "never closed"]);
    assert_refused(x("2,\"b\n3,\"c\""), &["line 202", "closing quote"]);
    assert_refused(x("2,b\0\0\0\0c"), &["line 202", "zero byte"]);
}

#[test]
fn file_without_a_header_is_refused() {
    for text in ["1,2\n3,4\n", "1.5\n2.5\n", "3,14\n2,71\n", "1 2\n3 4\n", "G,1\nT,2\n", "1,2\nx,y\n3,4\n"] {
        assert_refused(read(text), &["a.csv, line 1", "no header"]);
    }
    assert_refused(read(""), &["a.csv", "empty"]);
    assert_refused(read(gzip("\n \n")), &["empty"]);
    assert_refused(read("# Nothing\n"), &["only comments"]);
}

#[test]
fn header_alone_is_a_table_without_rows() {
    let table = read("x,y\n").unwrap();
    assert!(numbers(&table, "y").is_empty());
    assert_noted(&table, "no rows");
}

#[test]
fn gzip_that_is_cut_or_changed_anywhere_is_an_error() {
    let rows: String = (0..300).map(|row| format!("{row},{}\n", row * row)).collect();
    let whole = gzip(format!("x,y\n{rows}"));
    for at in 10..whole.len() {
        assert_refused(read(&whole[..at]), &["a.csv", "gzip"]);
        let mut changed = whole.clone();
        changed[at] ^= 1;
        assert_refused(read(changed), &["a.csv", "gzip"]);
    }
}

#[test]
fn binary_format_is_named() {
    let mdf = [&[48, 1, 0, 0].repeat(3)[..], &[0, 0, 0, 0, 0, 0x37, 1, 0]].concat();
    let cases: [(&[u8], &str); 7] = [
        (b"root\0\0\xF5", "cut off"),
        (b"PAR1\x15\x04", if cfg!(feature = "parquet") { "cut off" } else { "Parquet" }),
        (b"\x93NUMPY\x01\0", "cut off"),
        (b"PK\x03\x04\x14\0", "xlsx"),
        (&mdf, "MDF"),
        (b"x\0,\0y\0", "UTF-16"),
        (&[0; 100], "binary"),
    ];
    for (bytes, name) in cases {
        assert_refused(read(bytes), &["a.csv", name]);
        assert_refused(read(gzip(bytes)), &[name]);
    }
    assert_eq!(read("PAR1,root\n1,2\n").unwrap().rows(), 1);
}

#[test]
fn endless_input_is_refused_at_a_stated_limit() {
    for (start, byte, limit) in
        [("", b'x', "1 MiB"), ("x,y\n1,", b'2', "1 MiB"), ("x,y\n1,2\n3,\"", b'\n', "1 MiB"), ("", b'\n', "4 MiB")]
    {
        let reader = Reader::from_stream("a.csv", start.as_bytes().chain(io::repeat(byte)));
        assert_refused(reader.and_then(|reader| reader.read(&["x"])), &[limit]);
    }
}

#[test]
fn columns_are_limited_to_a_stated_number() {
    let table = |columns| {
        let names: Vec<String> = (0..columns).map(|column| format!("c{column}")).collect();
        format!("{}\n{}\n", names.join(","), vec!["1"; columns].join(","))
    };
    assert_eq!(read(table(50_000)).unwrap().names().count(), 50_000);
    assert_refused(read(table(50_001)), &["limit is 50000"]);
}
