//! What cells mean, and which type a column gets.

use hadrix_tables::Column;

use crate::common::*;

#[test]
fn missing_value_is_nan_and_never_zero() {
    let rows =
        ["", " ", "nan", "NaN", "-nan", "NA", "n/a", "NULL", "None", "<NA>", "\"\""].map(|cell| format!("1,{cell}\n"));
    let table = read(format!("i,x\n{}1,5\n", rows.concat().repeat(100))).unwrap();
    assert_eq!(numbers(&table, "x").iter().position(|x| !x.is_nan()), Some(1100));
}

#[test]
fn bad_cell_is_named_wherever_it_is_and_only_if_needed() {
    for (before, after) in [(0, 2), (1, 1), (0, 1000), (1000, 0)] {
        let text = format!("x,y\n{}1.5.2,7\n{}", "1,7\n".repeat(before), "1,7\n".repeat(after));
        assert_refused(read(&text), &[&format!("a.csv, line {}, column `x`: `1.5.2` is not a number", before + 2)]);
        assert_eq!(open(&text).unwrap().read(&["y"]).unwrap().rows(), before + after + 1);
    }
}

#[test]
fn number_is_never_read_in_part() {
    for cell in ["1e", "1 2", "0x10", "1_000", "3.1GeV", "5%", "-", ".", "1D3", "(1)", "1e999", "1,000.5", "1 000"] {
        assert_refused(read(format!("x;y\n1;1\n2;2\n{cell};3\n")), &["line 4", cell]);
    }
}

#[test]
fn hard_numbers_are_rounded_correctly() {
    let cells =
        ["2.2250738585072011e-308", "5e-324", "1.7976931348623157e308", "9007199254740993.0000001", "-0", "-inf"];
    let table = read(format!("x\n{}\n", cells.join("\n"))).unwrap();
    let bits: Vec<u64> = numbers(&table, "x").iter().map(|x| x.to_bits()).collect();
    assert_eq!(bits, cells.map(|cell| cell.parse::<f64>().unwrap().to_bits()));
}

#[test]
fn whole_number_is_exact_or_refused() {
    let exact = read("id\n9007199254740992\n-9007199254740994\n18446744073709551616\n").unwrap();
    assert_eq!(numbers(&exact, "id"), [2_f64.powi(53), -2_f64.powi(53) - 2.0, 2_f64.powi(64)]);
    for cell in ["9007199254740993", "-9007199254740993.0", "18446744073709551615"] {
        let text = format!("id\n1\n{cell}\n");
        assert_refused(read(&text), &["line 3", cell, "rounded"]);
        assert_eq!(texts(&open(&text).unwrap().as_text("id").read(&["id"]).unwrap(), "id"), ["1", cell]);
    }
}

#[test]
fn mark_that_may_set_off_thousands_needs_proof() {
    let x = |text: &str| open(text).unwrap().read(&["x"]);
    assert_refused(x("x\ty\n1,234\t1\n987\t2\n"), &["line 2", "`1,234` is ambiguous"]);
    assert_refused(x("x,y\n\"1,234\",0.5\n"), &["`1,234` is ambiguous"]);
    assert_refused(x("x;y\n987;0,5\n1.234;2\n"), &["line 3", "`1.234` is ambiguous"]);
    assert_refused(x("x;y\n0,5;1\n1.234;2\n"), &["line 3", "has a point"]);
    assert_eq!(numbers(&x("x;y\n1,234;0,5\n").unwrap(), "x"), [1.234]);
    assert_eq!(numbers(&x(&format!("x\n{}0,125\n", "1,234\n".repeat(500))).unwrap(), "x")[0], 1.234);
    assert_noted(&x("x;y\n1.234;1\n").unwrap(), "thousands");
    assert!(x("x,y\n1.234,1\n").unwrap().notes().is_empty());
}

#[test]
fn true_and_false_are_booleans_with_no_third_value() {
    let table = read("ok\nTrue\nfalse\nTRUE\n").unwrap();
    assert_eq!(table.column("ok"), Some(&Column::Booleans(vec![true, false, true])));
    assert_refused(read("ok,x\ntrue,1\n,2\n"), &["line 3", "not true or false"]);
}

#[test]
fn text_columns_share_their_codes() {
    let table = read("a,b\nG,T\nT,T\nNA,7\n").unwrap();
    assert_eq!(table.dictionary(), ["G", "T", "NA", "7"]);
    assert_eq!(table.column("b"), Some(&Column::Text(vec![1, 1, 3])));
}

#[test]
fn column_asked_for_as_text_keeps_its_spelling() {
    let table = open("Year,x\n007,1\n2011,2\n2012a,3\n").unwrap().as_text("year").read(&["Year"]).unwrap();
    assert_eq!(texts(&table, "Year"), ["007", "2011", "2012a"]);
}

#[test]
fn survey_keeps_the_columns_that_can_be_read() {
    let mut table = hadrix_tables::Table::new();
    let bad = open("x,y,z,z\n1,2,0,0\n3,?,0,0\n").unwrap().survey(|batch| table = batch).unwrap().unreadable;
    assert_eq!(Vec::from_iter(table.names()), ["x"]);
    assert_eq!(Vec::from_iter(bad.iter().map(|(name, _)| name)), ["z", "y"]);
}
