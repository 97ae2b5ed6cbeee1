//! `fit` and `generate`.

mod after;
mod categories;
mod caveats;
mod costs;
mod dalitz;
mod generate;
mod mistakes;
mod options;
mod plots;
mod reference;
mod rows;
mod toys;

use serde_json::Value;

use crate::common::*;

/// Its last line is the tenth, so a key that is added to `[fit]` stands on line 11.
const GAUSSIAN: &str = r#"[observables]
x = { range = [0, 10], unit = "GeV" }

[parameters]
mu = { start = 4.5, limits = [0, 10] }
sigma = { start = 1, limits = [0.1, 5] }

[define]
[fit]
model = "gaussian(x, mu, sigma)"
"#;

/// `x` has mean 5 and width 0.5, ten widths from the ends of the range.
const TABLE: &str = "x,q,kind,good,error\n\
                     4.5,1,GG,true,1\n\
                     5.5,1,GT,true,2\n\
                     4.5,-1,GG,false,1\n\
                     5.5,-1,TT,true,2\n";

const FIT: &str = "fit model.toml data.csv --device cpu";

/// A folder with this model in `model.toml`, and this table in `data.csv`.
fn with(model: &str, table: &str) -> Folder {
    let folder = Folder::new();
    folder.write("model.toml", model);
    folder.write("data.csv", table);
    folder
}

fn with_cut(model: &str, cut: &str) -> String {
    format!("{model}cut = \"{cut}\"\n")
}

/// [`GAUSSIAN`] with another formula.
fn with_formula(formula: &str) -> String {
    GAUSSIAN.replace("gaussian(x, mu, sigma)", formula)
}

/// `model` with these lines in `[define]`, which start at line 9 of [`GAUSSIAN`].
fn with_definitions(model: &str, lines: &str) -> String {
    model.replace("[define]", &format!("[define]\n{lines}"))
}

/// [`GAUSSIAN`] with `x` computed by this formula.
fn with_source(formula: &str) -> String {
    GAUSSIAN.replace("unit =", &format!("from = \"{formula}\", unit ="))
}

/// The negative log-likelihood of a Gaussian whose tails lie within the range.
fn gaussian_nll(events: &[f64], mu: f64, sigma: f64) -> f64 {
    events.iter().map(|x| 0.5 * ((x - mu) / sigma).powi(2) + (sigma * std::f64::consts::TAU.sqrt()).ln()).sum()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!((number(found) - expected).abs() <= tolerance, "{found} is not {expected} within {tolerance}");
}

/// Checks that the fit is refused with a message that has all these parts, for a person and for a script.
#[track_caller]
fn assert_refused(model: &str, table: &str, parts: &[&str]) {
    let printed = with(model, table).run(&format!("{FIT} --json"), 1);
    assert_mentions(&printed.err, parts);
    assert_mentions(printed.json()["error"].as_str().unwrap(), parts);
}
