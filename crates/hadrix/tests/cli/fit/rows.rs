//! Which rows are fitted, and what is said of the others.

use serde_json::json;

use super::*;

/// The numbers of rows that are fitted, cut, and outside the range.
#[track_caller]
fn counts(model: &str, table: &str) -> Value {
    let result = with(model, table).json(&format!("{FIT} --evaluate"), 0);
    json!([result["events"], result["rows"]["cut"], result["rows"]["outside"]])
}

#[test]
fn range_holds_its_lower_end_only_and_each_dropped_row_is_counted_once() {
    let table = "x,q\n0,1\n5,1\n10,1\n-1,1\ninf,1\n5,-1\n20,-1\n";
    assert_eq!(counts(&with_cut(GAUSSIAN, "q > 0"), table), json!([2, 2, 3]));
}

#[test]
fn report_counts_the_dropped_rows_in_plain_english() {
    let cases = [
        ("5,1\n", "Events  1 of 1 row\n", "no row fails the cut `q > 0`\n", "no row lies outside 0 <= x < 10\n"),
        ("5,1\n5,0\n11,1\n", "Events  1 of 3 rows\n", "1 row fails the cut", "1 other row lies outside"),
        ("5,1\n5,0\n6,0\n11,1\n12,1\n", "Events  1 of 5 rows\n", "2 rows fail the cut", "2 other rows lie outside"),
    ];
    for (rows, events, cut, outside) in cases {
        let folder = with(&with_cut(GAUSSIAN, "q > 0"), &format!("x,q\n{rows}"));
        assert_mentions(&folder.run(&format!("{FIT} --evaluate"), 0).out, &[events, cut, outside]);
    }
}

#[test]
fn cut_takes_text_and_boolean_columns() {
    for (cut, events) in [("kind == 'GG'", 2), ("kind != 'TT'", 3), ("good", 3), ("not good or kind == 'GT'", 2)] {
        assert_eq!(counts(&with_cut(GAUSSIAN, cut), TABLE), json!([events, 4 - events, 0]), "{cut}");
    }
}

#[test]
fn computed_observable_may_use_definitions_and_the_column_of_its_name() {
    let model = with_cut(&with_definitions(&with_source("x / 1000 + shift"), "shift = 'q / 2'"), "x < 6");
    let result = with(&model, "x,q\n4000,1\n6000,-1\n5900,1\n").json(&format!("{FIT} --evaluate --set sigma=0.5"), 0);
    assert_near(&result["nll"], gaussian_nll(&[4.5, 5.5], 4.5, 0.5), 1e-12);
}

#[test]
fn literal_converts_to_the_unit_of_the_observable() {
    assert_eq!(counts(&with_cut(GAUSSIAN, "x >= 3097 MeV"), "x\n3.096\n3.097\n3.098\n"), json!([2, 1, 0]));
    let result = with(&with_formula("gaussian(x, mu, 500 MeV)"), TABLE).json(&format!("{FIT} --evaluate"), 0);
    assert_near(&result["nll"], gaussian_nll(&[4.5, 5.5, 4.5, 5.5], 4.5, 0.5), 1e-12);
}

#[test]
fn missing_value_is_refused_with_its_line_until_the_cut_leaves_it_out() {
    let model = with_formula("gaussian(x, mu, sigma * error)");
    for missing in ["", "nan", "NA"] {
        for (name, row) in [("x", "?,1,1,false"), ("q", "5,?,1,false"), ("error", "5,1,?,false")] {
            let table = format!("x,q,error,good\n5,1,1,true\n{}\n4,1,1,true\n", row.replace('?', missing));
            let (fault, remedy) =
                (format!("data.csv, line 3: `{name}` is NaN or missing"), format!("not isnan({name})"));
            assert_refused(&with_cut(&model, "q > 0"), &table, &[&fault, &remedy]);
            for condition in [&remedy, "good"] {
                assert_eq!(counts(&with_cut(&model, &format!("q > 0 and {condition}")), &table), json!([2, 1, 0]));
            }
        }
    }
}

#[test]
fn missing_value_that_decides_nothing_does_no_harm() {
    assert_eq!(
        counts(&with_cut(GAUSSIAN, "good or q > 0"), "x,q,good,other\n5,,true,\n20,,false,1\n4,1,false,2\n"),
        json!([2, 0, 1])
    );
}

#[test]
fn missing_value_that_the_cut_allows_for_is_not_blamed_for_another() {
    let table = "x,q,error\n5,1,1\n5,,\n";
    assert_refused(&with_cut(GAUSSIAN, "(isnan(q) or q > 0) and error < 2"), table, &["line 3: `error` is NaN"]);
    assert_refused(&with_cut(&with_source("if(isnan(q), error, q + x)"), "x > 0"), table, &["line 3: `error` is NaN"]);
}

#[test]
fn advice_on_a_missing_value_spells_the_name_as_a_cut_needs_it() {
    assert_refused(&with_cut(GAUSSIAN, "`p (fit)` > 0"), "x,p (fit)\n5,1\n5,\n", &["not isnan(`p (fit)`)"]);
}

#[test]
fn nan_that_a_formula_makes_is_not_called_a_missing_value() {
    assert_refused(&with_source("sqrt(x - 5)"), TABLE, &["line 2: `x` is computed to be NaN (1 more row"]);
    assert_refused(&with_cut(GAUSSIAN, "sqrt(q) > 0"), TABLE, &["line 4: `cut` computes a NaN"]);
}

#[test]
fn infinite_condition_is_refused_with_its_line() {
    let model = with_formula("gaussian(x, mu, sigma * error)");
    assert_refused(&model, "x,error\n5,1\n5,inf\n", &["data.csv, line 3: `error` is infinite"]);
}

#[test]
fn no_events_are_blamed_on_the_cut_the_range_or_the_file() {
    assert_refused(&with_cut(GAUSSIAN, "q > 5"), TABLE, &["all 4 rows fail the cut `q > 5`", "model.toml:11:8"]);
    assert_refused(GAUSSIAN, "x\n3097\n3686\n", &["no events", "`x` runs from 3097 to 3686", "model.toml:2:1"]);
    assert_refused(&with_cut(GAUSSIAN, "kind == 'GG'"), "x,kind\n", &["data.csv has no rows"]);
}

#[test]
fn fault_in_a_later_file_names_that_file() {
    let folder = with(GAUSSIAN, TABLE);
    for (table, fault) in [
        ("y\n1\n", "b.csv has no column `x`"),
        ("x,y\n5,1\n,1\n", "b.csv, line 3: `x` is NaN or missing"),
        ("x\n5\n5 GeV\n4\n", "b.csv, line 3"),
    ] {
        folder.write("b.csv", table);
        assert_mentions(&folder.run(&format!("{FIT} b.csv"), 1).err, &[fault]);
    }
}
