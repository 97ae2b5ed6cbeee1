//! Items and lengths of lists.

use hadrix_tables::Reader;

use crate::common::*;

fn open() -> Reader {
    Reader::open(&[sample("root-rntuple.root")]).unwrap()
}

#[test]
fn item_beyond_a_list_is_missing() {
    let names = ["len(reals)", "reals[0]", "reals[2]", "reals[-1]", "flags[1]", "texts[1]", "reals[wholes[0]]"];
    let table = open().read(&names).unwrap();
    let expected =
        ["0 1 2 3", "NaN 1 2 3", "NaN NaN NaN 3.5", "NaN 1 2.25 3.5", "NaN NaN 0 1", "  2.1 3.1", "NaN 1 2 3"];
    assert_eq!(names.map(|name| cells(&table, name)[..4].join(" ")), expected);
}

#[test]
fn cut_may_use_items_and_keeps_lists_whole() {
    let table =
        open().cut("len(texts) == 3 and reals[-1] > 92 and reals[7] != 1 or late == 6").unwrap().read(&["texts"]);
    assert_eq!(cells(&table.unwrap(), "texts"), ["[6.0 6.1]"]);
    let table = open().cut("len(texts) == 3 and reals[-1] > 92").unwrap().read(&["wholes"]).unwrap();
    assert_eq!(cells(&table, "wholes"), ["[0 -95 -190]", "[0 -99 -198]"]);
    assert!(table.place(1).ends_with("entry 99"));
}

#[test]
fn misuse_is_explained() {
    assert_refused(open().read(&["f64[0]"]), &["`f64[0]`", "no list"]);
    assert_refused(open().read(&["real[0]"]), &["no column `real`", "`reals`"]);
    assert_refused(open().read(&["reals[text]"]), &["`text` is no number"]);
    assert_refused(open().cut("reals > 1").unwrap().read(&["f64"]), &["reals[0]", "len(reals)"]);
    assert_refused(open().cut("reals[1 + 1] > 1"), &["character 9", "an index is a whole number"]);
}

#[test]
fn column_that_is_called_like_an_item_is_itself() {
    assert_eq!(numbers(&open_text("pt[0],pt\n1,2\n").read(&["pt[0]"]).unwrap(), "pt[0]"), [1.0]);
}

fn open_text(text: &str) -> Reader {
    crate::common::open(text).unwrap()
}
