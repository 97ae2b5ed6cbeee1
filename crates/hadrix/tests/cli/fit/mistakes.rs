//! Faults in a model file, each of which is refused with its line and its cause.

use super::*;

/// Checks the message of a fault on `line`.
#[track_caller]
fn assert_blames(model: &str, line: usize, parts: &[&str]) {
    assert_refused(model, TABLE, &[&[&*format!("model.toml:{line}:")], parts].concat());
}

#[test]
fn missing_column_is_named_with_the_file_and_what_it_has() {
    assert_refused(GAUSSIAN, "mass,q\n5,1\n", &["data.csv has no column `x`", "model.toml:2:1", "are mass, q"]);
    assert_blames(&with_cut(GAUSSIAN, "eror < 2"), 11, &["`eror`", "data.csv", "did you mean `error`?"]);
    assert_blames(&with_cut(GAUSSIAN, "kind == GG"), 11, &["`GG`", "write 'GG'"]);
}

#[test]
fn mistyped_name_gets_a_suggestion() {
    assert_blames(&with_formula("gaussian(x, mu, sgima)"), 10, &["`sgima`", "did you mean `sigma`?"]);
    assert_blames(&with_formula("gausian(x, mu, sigma)"), 10, &["did you mean `gaussian`?"]);
    assert_blames(&GAUSSIAN.replace("limits", "limit"), 5, &["unknown key `limit`", "did you mean `limits`?"]);
    assert_blames(&format!("{GAUSSIAN}extnded = true"), 11, &["did you mean `extended`?"]);
    assert_blames(&with_cut(GAUSSIAN, "kind == 'gg'"), 11, &["never holds 'gg'", "did you mean 'GG'?"]);
    assert_blames(&GAUSSIAN.replace("limits = [0, 10]", "fixed = true"), 5, &["a bare number is fixed"]);
}

#[test]
fn wrong_arguments_of_a_shape_show_how_to_call_it() {
    assert_blames(&with_formula("gaussian(x, mu)"), 10, &["takes 3 arguments, not 2", "gaussian(x, mu, sigma)"]);
    assert_blames(&with_formula("exponential(x, mu, sigma)"), 10, &["takes 2 arguments, not 3"]);
    assert_blames(&with_formula("gaussian(mu, x, sigma)"), 10, &["needs an observable here"]);
}

#[test]
fn text_is_refused_where_a_number_is_needed_and_the_reverse() {
    assert_refused(GAUSSIAN, "x\nlow\nhigh\n", &["model.toml:2:1", "`x` holds text"]);
    assert_blames(&with_formula("gaussian(x, mu, kind)"), 10, &["expected a number, found text"]);
    assert_blames(&with_cut(GAUSSIAN, "kind > 1"), 11, &["cannot compare text with a number"]);
    assert_blames(&with_cut(GAUSSIAN, "x > '5'"), 11, &["a number needs no quotes"]);
}

#[test]
fn start_outside_its_limits_and_reversed_ends_are_refused() {
    assert_blames(&GAUSSIAN.replace("4.5", "45"), 5, &["`mu` starts at 45, outside its limits [0, 10]"]);
    assert_blames(&GAUSSIAN.replace("[0.1, 5]", "[5, 0.1]"), 6, &["the lower must come first"]);
    assert_blames(&GAUSSIAN.replace("range = [0, 10]", "range = [10, 0]"), 2, &["the lower first"]);
}

#[test]
fn width_that_is_not_positive_is_named_with_its_shape() {
    let model = with_formula("gaussian(x, mu, sigma - 3)");
    let parts = ["starting values", "the sigma of `gaussian` is -2, but must be positive"];
    assert_refused(&model, TABLE, &parts);
    assert_mentions(&with(&model, "").run("generate model.toml -o a.csv --events 1", 1).err, &parts);
    assert_refused(&with_formula("gaussian(x, mu, 0)"), TABLE, &["is 0, but must be positive"]);
    assert_refused(&with_formula("gaussian(x, mu, sigma * q)"), TABLE, &["q = -1", "must be positive"]);
    let defined = with_definitions(&with_formula("wide"), "wide = 'gaussian(x, mu, -2 * sigma)'");
    assert_refused(&defined, TABLE, &["model.toml:9:25", "is -2, but must be positive"]);
}

#[test]
fn cycle_is_spelled_out_also_through_a_computed_observable() {
    assert_blames(&with_definitions(GAUSSIAN, "a = '2 * b'\nb = 'a + 1'"), 10, &["a -> b -> a"]);
    assert_blames(&with_definitions(&with_source("a"), "a = '2 * x'"), 2, &["a -> x -> a"]);
}

#[test]
fn free_parameter_cannot_choose_the_events() {
    let cause = ["cannot depend on the free parameter `mu`"];
    assert_blames(&with_cut(GAUSSIAN, "x > mu"), 11, &cause);
    assert_blames(&with_cut(&with_definitions(GAUSSIAN, "high = 'x > mu'"), "high"), 9, &cause);
    assert_blames(&with_source("x - mu"), 2, &cause);
}

#[test]
fn literal_with_a_unit_needs_a_declared_one_of_its_dimension() {
    assert_blames(&with_cut(GAUSSIAN, "error < 3 MeV"), 11, &["no declared unit"]);
    assert_blames(&with_cut(&GAUSSIAN.replace(", unit = \"GeV\"", ""), "x > 3097 MeV"), 11, &["no declared unit"]);
    assert_blames(&with_cut(GAUSSIAN, "x > 3 mm"), 11, &["the units do not match"]);
}

#[test]
fn keys_that_do_not_suit_the_cost_are_refused() {
    assert_blames(&format!("{GAUSSIAN}cost = 'bined'"), 11, &["unknown cost", "binned"]);
    assert_blames(&format!("{GAUSSIAN}cost = 'binned'"), 2, &["needs the bins of `x`"]);
    assert_blames(&format!("{GAUSSIAN}counts = 'error'"), 11, &["counts"]);
    assert_blames(&format!("{GAUSSIAN}cost = 'least_squares'"), 9, &["`value`"]);
    assert_blames(&GAUSSIAN.replace("limits = [0, 10]", "constraint = [5, 0]"), 5, &["positive, finite width"]);
}

#[test]
fn absent_or_swapped_files_are_named() {
    let folder = with(GAUSSIAN, TABLE);
    assert_mentions(&folder.run("fit absent.toml data.csv", 1).err, &["absent.toml", "cannot read"]);
    assert_mentions(&folder.run("fit model.toml absent.csv", 1).err, &["cannot read absent.csv"]);
    assert_mentions(&folder.run("fit data.csv model.toml", 1).err, &["model.toml is no table", "model file first"]);
}
