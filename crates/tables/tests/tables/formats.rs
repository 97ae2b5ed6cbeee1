//! Files that ROOT, uproot, pyarrow and NumPy wrote.

use std::io::Cursor;

use hadrix_tables::{Format, Histogram, Location, Object, Reader, Table};

use crate::common::*;
use crate::formulas;

const FLAT: &str = "flag i8 u8 i16 u16 i32 u32 i64 u64 f32 f64 text";

/// The file has just these columns, and those that can be read follow their formulas.
#[track_caller]
fn check(file: &str, rows: i64, readable: &str, unreadable: &[(&str, &str)]) {
    let open = || Reader::open(&[sample(file)]).unwrap();
    let names: Vec<&str> = readable.split(' ').collect();
    let table = read_exactly(open(), &names).unwrap();
    for name in &names {
        assert_eq!(cells(&table, name), Vec::from_iter((0..rows).map(|i| formulas::cell(name, i))), "{file}: {name}");
    }
    assert_eq!(open().names().len(), names.len() + unreadable.len(), "{:?}", open());
    for &(name, what) in unreadable {
        assert_refused(open().read(&[name]), &[file, name, what, "cannot be read"]);
    }
    let summary = open().survey(drop).unwrap();
    assert_eq!((summary.rows, summary.unreadable.len()), (rows as u64, unreadable.len()));
}

#[test]
fn leaves_of_a_tree_that_was_only_autosaved() {
    let columns = "flag i8 u16 u32 i64 u64 text three count reals pair.f64 pair.i32 half quantised";
    check("root-tree-xz.root", 100, columns, &[("square", "several dimensions")]);
    check("root-plain-tree.root", 10, columns, &[("square", "several dimensions")]);
}

#[test]
fn vectors_strings_and_split_objects() {
    let columns = "text reals wholes texts event.f64 event.three event.text event.flags event.hits event.hits.reals \
                   event.hits.wholes event.half event.truncated event.quantised";
    check("root-objects-zstd.root", 100, columns, &[("deep", "vector<vector<float> >")]);
}

#[test]
fn tree_of_uproot() {
    check("uproot-tree-lz4.root", 100, &format!("{FLAT} nreals reals nwholes wholes nflags flags three"), &[]);
}

#[test]
fn rntuples_with_pages_clusters_short_floats_and_a_late_field() {
    let lists = format!("{FLAT} three reals wholes flags texts");
    check("uproot-rntuple.root", 100, &lists, &[("deep", "list of lists")]);
    let columns = format!("{lists} hits.reals hits.wholes half truncated quantised late");
    check("root-rntuple.root", 100, &columns, &[]);
    check("root-plain-rntuple.root", 10, &columns, &[]);
}

#[test]
#[cfg(feature = "parquet")]
fn parquet_with_nulls_lists_and_structs() {
    let columns = format!("{FLAT} reals wholes flags texts three inner.f64 half gaps holes");
    for file in ["snappy.parquet", "zstd-v2.parquet"] {
        check(file, 100, &columns, &[("deep", "list of lists"), ("time", "a date or a time")]);
    }
    check("gzip.parquet", 100, "f64", &[]);
    check("lz4.parquet", 100, "f64", &[]);
    assert_refused(Table::read(sample("brotli.parquet")), &["brotli.parquet", "Brotli", "zstd"]);
}

#[test]
fn npy_with_padded_big_endian_records_or_in_fortran_order() {
    check("records.npy", 7, &format!("{FLAT} three"), &[("time", "M8")]);
    let table = Table::read(sample("fortran.npy")).unwrap();
    assert_eq!([numbers(&table, "c0"), numbers(&table, "c1")], [[0.0, 2.0, 4.0], [1.0, 3.0, 5.0]]);
}

#[test]
fn whole_number_that_a_float_cannot_hold_is_refused_unless_it_is_text() {
    let open = || Reader::open(&[sample("uproot-rntuple.root")]).unwrap();
    assert_refused(open().read(&["i64"]), &["uproot-rntuple.root, entry 1", "-1152921504606846975", "rounded"]);
    assert_eq!(texts(&open().as_text("u64").read(&["u64"]).unwrap(), "u64")[1], "18446744073709551614");
    assert_eq!(cells(&open().cut("u64 == '18446744073709551613'").unwrap().read(&["u8"]).unwrap(), "u8"), ["253"]);
}

#[test]
fn objects_are_named_by_folder_and_cycle() {
    let read = |object: &str| Table::read(sample(&format!("uproot-objects.root{object}")));
    assert_eq!([":a/b/tree", ":/a/b/tree;2", ":a/b/tree;1", ":empty"].map(|it| read(it).unwrap().rows()), [5, 5, 3, 0]);
    assert_refused(read(""), &["2 trees", "a/b/tree, empty"]);
    assert_refused(read(":a/b/tree;3"), &["no such cycle", "2, 1"]);
    assert_refused(read(":a/b/three"), &["did you mean `a/b/tree`"]);
    assert_refused(read(":note"), &["TObjString"]);
    assert_refused(Table::read(sample("records.npy:tree")), &["only a ROOT file"]);
    assert_refused(Table::read("absent.root:tree"), &["cannot read absent.root: "]);

    let objects = Object::list(&Location::expand(&[sample("uproot-objects.root")]).unwrap()[0]).unwrap().unwrap();
    assert_eq!(Vec::from_iter(objects.iter().map(|it| &*it.path)), ["a/b/tree", "empty", "h1", "h2", "note"]);
    assert_eq!((objects[0].cycle, objects[2].format, objects[4].format), (2, Some(Format::Histogram), None));
}

#[test]
fn histograms_lose_their_overflow_and_keep_their_weights() {
    let read = |name| Histogram::read(&Location::expand(&[sample(name)]).unwrap()[0]).unwrap();
    let h1 = read("uproot-objects.root:h1").unwrap();
    assert_eq!((h1.edges, h1.variances), (vec![vec![0.0, 1.0, 2.0, 4.0, 8.0]], vec![10.0, 20.0, 30.0, 40.0]));
    assert_eq!(read("uproot-objects.root:h2").unwrap().contents, [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    assert_eq!(read("uproot-objects.root:empty"), None);

    let bins = Table::read(sample("root-plain-histogram.root")).unwrap();
    assert_eq!(numbers(&bins, "x"), [1.0, 3.0, 5.0, 1.0, 3.0, 5.0]);
    assert_eq!(numbers(&bins, "y_high"), [1.0, 1.0, 1.0, 4.0, 4.0, 4.0]);
    assert_eq!(numbers(&bins, "counts"), [2.5, 0.0, 0.0, 0.0, 0.0, -3.0]);
    assert_eq!(numbers(&bins, "error"), [4.25_f64.sqrt(), 0.0, 0.0, 0.0, 0.0, 3.0]);
    assert_refused(Table::read(sample("root-plain-histogram.root:profile")), &["TProfile"]);
}

#[test]
fn binary_format_is_known_in_a_pipe_and_under_gzip() {
    let bytes = std::fs::read(sample("uproot-rntuple.root")).unwrap();
    for bytes in [gzip(&bytes), bytes] {
        let table = Reader::from_stream("pipe", Cursor::new(bytes)).unwrap().read(&["u8"]).unwrap();
        assert_eq!((numbers(&table, "u8")[99], &*table.place(99)), (156.0, "pipe, entry 99"));
    }
}
