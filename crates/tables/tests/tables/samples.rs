//! Real files of CMS and LHCb, against what Python's `csv` and `float` make of them.

use hadrix_tables::{Column, Table};
use hadrix_test_support::data_dir;

use crate::common::*;

/// Of the bits of every number, column after column.
fn hash(table: &Table) -> u64 {
    let values =
        table.columns().flat_map(|(_, column)| if let Column::Numbers(values) = column { &values[..] } else { &[] });
    values.fold(0, |hash: u64, value| hash.wrapping_mul(31).wrapping_add(value.to_bits()))
}

#[test]
fn every_number_has_the_bits_that_python_gives_it() {
    let Some(data) = data_dir() else { return };
    for (file, rows, columns, expected) in [
        ("Zmumu_Run2011A.csv", 10_583, 14, 0x7746_4c7d_4f22_b25c),
        ("dimuon_mass_Run2010B.csv", 100_000, 3, 0xcae2_1580_3016_5fda),
        ("psi2S_Run2011A.csv", 4_106, 21, 0x85d1_9364_40ea_743f),
        ("D0KpiData.csv.gz", 88_540, 4, 0x2bb3_9317_1b80_0000),
    ] {
        let table = Table::read(data.join("fit").join(file)).unwrap();
        assert_eq!((table.rows(), table.names().count(), hash(&table)), (rows, columns, expected), "{file}");
        assert!(table.notes().is_empty(), "{:?}", table.notes());
        assert!(table.place(rows - 1).ends_with(&format!("{file}, line {}", rows + 1)));
    }
}

#[test]
fn muon_types_are_text() {
    let Some(data) = data_dir() else { return };
    let table = Table::read(data.join("fit/psi2S_Run2011A.csv")).unwrap();
    assert_eq!(table.dictionary(), ["G", "T"]);
    assert_eq!(texts(&table, "Type2").iter().filter(|&&text| text == "T").count(), 801);
}

#[test]
fn root_file_is_named_as_such() {
    let Some(data) = data_dir() else { return };
    assert_refused(Table::read(data.join("fit/root/uproot-Zmumu-zlib.root")), &["ROOT file"]);
}
