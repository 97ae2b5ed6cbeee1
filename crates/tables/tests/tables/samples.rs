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

/// The values are from uproot 5.7.9, whose sums are pairwise.
#[test]
fn tree_is_the_same_in_five_compressions() {
    let Some(data) = data_dir() else { return };
    for codec in ["uncompressed", "zlib", "lz4", "lzma", "zstd"] {
        let table = Table::read(data.join(format!("fit/root/uproot-Zmumu-{codec}.root"))).unwrap();
        let (mass, sum) = (numbers(&table, "M"), |name| numbers(&table, name).iter().sum::<f64>());
        assert_eq!(
            (table.rows(), table.names().count(), mass[0], mass[2303]),
            (2304, 20, 82.4626915551, 96.6567276544)
        );
        assert!((sum("M") - 184_794.471_228_147_77).abs() < 1e-8 && (sum("pt1") - 85_373.343_972).abs() < 1e-6);
        let count = |kind| texts(&table, "Type").iter().filter(|&&text| text == kind).count();
        assert_eq!((sum("Q1"), ["GG", "GT", "TT"].map(count)), (60.0, [516, 1145, 643]));
    }
}

#[test]
fn rntuple_has_the_muons_of_cms() {
    let Some(data) = data_dir() else { return };
    let table =
        Table::read(data.join("fit/root/Run2012BC_DoubleMuParked_Muons_1000evts_rntuple_v1-0-0-0.root")).unwrap();
    let items = |name| match table.column(name) {
        Some(Column::Lists { items, .. }) if let Column::Numbers(values) = &**items => values,
        other => panic!("{other:?}"),
    };
    assert_eq!((table.rows(), items("Muon_pt").len(), items("Muon_charge").iter().sum()), (1000, 2372, 74.0));
    assert!((items("Muon_pt").iter().sum::<f64>() - 44_958.018_493_175_51).abs() < 1e-8);
    assert_eq!(cells(&table, "Muon_pt")[0], "[10.763696670532227 15.736522674560547]");
    assert_eq!(numbers(&table, "nMuon").iter().sum::<f64>(), 2372.0);
}
