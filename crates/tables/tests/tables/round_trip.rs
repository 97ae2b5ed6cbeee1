//! What is written in a binary format reads back.

use hadrix_tables::{Cell, Reader, Rows, Schema, Table, Type};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::*;

const ENDINGS: &[&str] = &[
    "root",
    "npy",
    #[cfg(feature = "parquet")]
    "parquet",
];

#[track_caller]
fn assert_survives(table: &Table, ending: &str) {
    let (folder, names) = (tempfile::tempdir().unwrap(), Vec::from_iter(table.names()));
    let path = folder.path().join(format!("a.{ending}"));
    table.write(&path).unwrap();
    let back = read_exactly(Reader::open(&[&path]).unwrap(), &names).unwrap();
    assert!(back.fields().eq(table.fields()), "{ending}");
    names.iter().for_each(|name| assert!(cells(&back, name) == cells(table, name), "{ending}: {name}"));
}

#[test]
fn every_type_keeps_its_width() {
    let names = ["flag", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64", "text"];
    let table = read_exactly(Reader::open(&[sample("root-rntuple.root")]).unwrap(), &names).unwrap();
    ENDINGS.iter().for_each(|ending| assert_survives(&table, ending));
}

#[test]
fn only_parquet_takes_lists() {
    let table = Reader::open(&[sample("root-rntuple.root")]).unwrap().read(&["wholes", "flags", "texts"]).unwrap();
    if cfg!(feature = "parquet") {
        assert_survives(&table, "parquet");
    }
    assert_refused(table.write("a.root"), &["a.root", "`wholes`", "Parquet"]);
}

#[test]
fn several_baskets_and_one_of_several_blocks() {
    let rows = 70_000;
    let table = Table::new().with("x", (0..rows).map(f64::from).collect()).unwrap();
    ENDINGS.iter().for_each(|ending| assert_survives(&table, ending));
    assert_survives(&table.with_text("long", (0..rows).map(|row| format!("{:260}", row % 9))).unwrap(), "root");
}

#[test]
fn cell_that_its_type_cannot_hold_is_refused() {
    let misfits = [
        (Type::U8, Cell::Whole(256)),
        (Type::I8, Cell::Signed(-129)),
        (Type::U64, Cell::Signed(-1)),
        (Type::I32, Cell::Number(0.5)),
        (Type::I32, Cell::Missing),
        (Type::F32, Cell::Number(0.1)),
        (Type::F64, Cell::Whole(u64::MAX)),
        (Type::F64, Cell::Text("1")),
    ];
    for (kind, cell) in misfits {
        assert_refused(
            Schema::new("a.root", [("x", kind)]).unwrap().encode(&mut Rows::default(), [cell]),
            &["`x`", "cannot hold"],
        );
    }
    assert_refused(Schema::new("a.root", [("pt[0]", Type::F64)]), &["`pt[0]`", "branch"]);
}

#[test]
fn bytes_do_not_depend_on_how_the_rows_came() {
    let folder = tempfile::tempdir().unwrap();
    for ending in ENDINGS {
        let written = [1, 70_000].map(|step| {
            let path = folder.path().join(format!("{step}.{ending}"));
            let schema = Schema::new(&path, [("n", Type::I32), ("tag", Type::Text)]).unwrap();
            let (mut writer, mut rows) = (schema.create().unwrap(), Rows::default());
            for row in 1..=70_000 {
                schema.encode(&mut rows, [Cell::Signed(-row), Cell::Text(["a", "bc"][row as usize % 2])]).unwrap();
                if row % step == 0 {
                    writer.append(&std::mem::take(&mut rows)).unwrap();
                }
            }
            writer.finish().unwrap().commit().unwrap();
            assert_eq!(numbers(&Table::read(&path).unwrap(), "n")[69_999], -70_000.0);
            std::fs::read(path).unwrap()
        });
        assert!(written[0] == written[1], "{ending}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_table_survives(
        rows in prop::collection::vec((prop::num::f64::ANY, any::<bool>(), "[^\\x00]{0,6}"), 0..40),
        name in "[a-zµ'\\\\][a-z .\"]{0,4}[0-9]",
    ) {
        let table = Table::new().with(name, rows.iter().map(|row| row.0).collect())?;
        let table = table.with_booleans("ok", rows.iter().map(|row| row.1).collect())?.with_text("tag", rows.iter().map(|row| &row.2))?;
        ENDINGS.iter().for_each(|ending| assert_survives(&table, ending));
    }
}
