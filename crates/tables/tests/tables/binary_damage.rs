//! A binary file that is cut off or changed gives an error or its true rows, and never fewer.

use hadrix_tables::{Error, Table};

use crate::common::*;

const COLUMNS: [&str; 3] = ["i8", "text", "three"];

fn try_read(bytes: &[u8]) -> Result<Table, Error> {
    open(bytes)?.threads(1).read(&COLUMNS)
}

fn files(names: &[&'static str]) -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let is_built = |name: &&&str| cfg!(feature = "parquet") || !name.ends_with("parquet");
    names.iter().filter(is_built).map(|name| (*name, std::fs::read(sample(name)).unwrap()))
}

#[test]
fn file_that_is_cut_off_is_refused() {
    for (name, bytes) in files(&["root-tree-xz.root", "uproot-rntuple.root", "snappy.parquet", "records.npy"]) {
        assert!(try_read(&bytes).is_ok());
        for len in (0..bytes.len()).rev().step_by(7) {
            assert!(try_read(&bytes[..len]).is_err(), "{name} at {len}");
        }
        assert_refused(try_read(&bytes[..bytes.len() * 9 / 10]), &["cut off"]);
    }
}

#[test]
fn changed_byte_is_found_where_there_are_checksums() {
    for (name, bytes) in files(&["root-rntuple.root", "zstd-v2.parquet"]) {
        let (truth, mut refused) = (try_read(&bytes).unwrap(), 0);
        for at in (0..bytes.len()).step_by(5) {
            let mut changed = bytes.clone();
            changed[at] ^= 0x10;
            match try_read(&changed) {
                // A Parquet file's footer has no checksum, and may give a column another type.
                Ok(table) if !table.fields().eq(truth.fields()) => assert_eq!(table.rows(), truth.rows()),
                Ok(table) => {
                    COLUMNS.iter().for_each(|it| assert!(cells(&table, it) == cells(&truth, it), "{name} at {at}"))
                }
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 100, "{name}");
    }
}

#[test]
fn damaged_basket_costs_a_survey_just_its_column() {
    let mut bytes = std::fs::read(sample("root-tree-xz.root")).unwrap();
    let key = bytes.windows(12).position(|window| window == b"\x07TBasket\x03u32").unwrap();
    bytes[key + 1] = b'X';
    assert_refused(
        open(&bytes).unwrap().read(&["u32"]),
        &["entry 0 and after, column `u32`", "no basket starts at byte"],
    );
    let summary = open(&bytes).unwrap().survey(drop).unwrap();
    assert_eq!(Vec::from_iter(summary.unreadable.iter().map(|it| &*it.0)), ["square", "u32"]);
}
