//! Results that are printed, but with bad news first: status 3 for a caveat, and 0 for a warning.

use serde_json::json;

use super::*;

const LINE: &str = "[observables]\nx = { range = [0, 10] }\n\
                    [parameters]\nslope = { start = 0 }\n\
                    [fit]\nmodel = 'chebyshev(x, slope)'\n";

/// The warnings of a fit that has status 0, each on a line.
#[track_caller]
fn warnings(model: &str, table: &str) -> String {
    let result = with(model, table).json(FIT, 0);
    items(&result["warnings"]).iter().map(|warning| format!("{}\n", warning.as_str().unwrap())).collect()
}

#[test]
fn parameter_at_its_limit_is_named_first_and_is_status_3() {
    let folder = with(&GAUSSIAN.replace("[0.1, 5]", "[0.8, 5]"), TABLE);
    let out = folder.run(&format!("{FIT} --plot fit.svg"), 3).out;
    assert_mentions(out.lines().next().unwrap(), &["PARAMETER AT LIMIT", "`sigma`", "symmetric errors", "unreliable"]);
    assert_mentions(&out, &["NOT VALID", "[0.8, 5]  AT LIMIT"]);
    assert_mentions(&String::from_utf8(folder.read("fit.svg")).unwrap(), &["PARAMETER AT LIMIT"]);

    let result = folder.json(FIT, 3);
    let [mu, sigma] = ["mu", "sigma"].map(|name| &result["parameters"][name]);
    let found = json!([result["valid"], result["caveats"], mu["at_limit"], sigma["at_limit"], sigma["value"]]);
    assert_eq!(found, json!([false, ["parameter_at_limit"], false, true, 0.8]));
    assert_mentions(result["warnings"][0].as_str().unwrap(), &["`sigma`", "unreliable"]);
}

#[test]
fn line_through_two_events_is_reported_as_negative_and_is_status_3() {
    // The first has a minimum, at a slope of -1.875, and the second has none.
    for table in ["x\n1\n6\n", "x\n1\n2\n"] {
        let folder = with(LINE, table);
        let out = folder.run(&format!("{FIT} --minos"), 3).out;
        assert_mentions(out.split("\n\n").next().unwrap(), &["NEGATIVE DENSITY", "x = 10"]);
        let result = folder.json(FIT, 3);
        assert!(result["valid"] == false && items(&result["caveats"]).contains(&json!("negative_density")));
        assert_eq!(result["events"], 2);
    }
}

#[test]
fn start_that_is_negative_at_an_event_is_left_with_a_warning_and_cannot_be_evaluated() {
    let folder = with(LINE, "x\n1\n4\n6\n9\n");
    let result = folder.json(&format!("{FIT} --set slope=3"), 0);
    assert_near(&result["parameters"]["slope"]["value"], 0.0, 0.02);
    assert_mentions(result["warnings"][0].as_str().unwrap(), &["negative at 1 of 4 events"]);
    let refusal = folder.run(&format!("{FIT} --set slope=3 --evaluate"), 1).err;
    assert_mentions(&refusal, &["negative at 1 of 4 events", "x = 1"]);
}

#[test]
fn parameter_that_the_data_do_not_determine_is_status_3_without_errors() {
    let result = with(&with_formula("gaussian(x, mu, 1)"), TABLE).json(FIT, 3);
    assert_eq!(json!([result["caveats"], result["parameters"]["mu"]["error"]]), json!([["no_covariance"], null]));
    assert_mentions(&result["warnings"].to_string(), &["does not use `sigma`"]);
}

#[test]
fn cut_into_the_range_gets_a_warning_also_through_the_columns_of_a_computed_observable() {
    let table = "x,y,q\n1,2,1\n4.5,9,1\n5.5,11,1\n5,10,-1\n";
    let defined = with_definitions(&with_source("half"), "half = 'y / 2'");
    for (model, cut) in [(GAUSSIAN, "x > 3"), (&with_source("y / 2"), "y > 6"), (&defined, "half > 3 and q > 0")] {
        assert_mentions(&warnings(&with_cut(model, cut), table), &["the cut tests `x`", "biased"]);
    }
}

#[test]
fn cut_that_only_asks_whether_the_observable_is_missing_gets_no_warning() {
    assert_eq!(warnings(&with_cut(GAUSSIAN, "not isnan(x) and q > 0"), TABLE), "");
}

#[test]
fn definition_that_is_neither_used_nor_reported_gets_a_warning() {
    let model = with_definitions(GAUSSIAN, "positive = 'q > 0'\nratio = 'sigma / muu'\nfwhm = '2.355 * sigma'");
    let expected = "the fit does not use the definition `positive`\n\
                    the definition `ratio` is left out, as `muu` is neither declared nor a column\n";
    assert_eq!(warnings(&model, TABLE), expected);
}

#[test]
fn column_in_the_model_is_called_out_as_conditional() {
    assert_mentions(
        &warnings(&with_formula("gaussian(x, mu, sigma * error)"), TABLE),
        &["takes `error` from the data"],
    );
}
