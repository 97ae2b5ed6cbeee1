//! Fits to real data against iminuit's, refined by Newton steps and checked with scipy.

use hadrix_fit::{FitResult, Method, Model, Table};
use hadrix_test_support::data_dir;
use serde_json::Value;

use crate::fixture::{assert_near, assert_relative, fits};

pub const JPSI: &str = include_str!("../../../../docs/examples/jpsi_extended.toml");
pub const D0: &str = include_str!("../../../../docs/examples/d0_mass_cut.toml");
pub const PEAK: &str = include_str!("../../../../docs/examples/peak.toml");
pub const TAILS: &str = include_str!("../../../../docs/examples/tails.toml");

fn reference(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("data/reference-fits.json")).unwrap()[name].take()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The events of the reference fit `name`, unless the sample data is missing.
pub fn events(name: &str, model: &Model) -> Option<Table> {
    Some(model.read_data(&[data_dir()?.join("fit").join(reference(name)["file"].as_str().unwrap())]).unwrap())
}

fn assert_matches(result: &FitResult, reference: &Value, label: &str) {
    assert!(result.is_valid() && result.warnings.is_empty(), "{label}: {result}");
    assert_eq!(result.selection.events, reference["events"]);
    assert_near(result.nll, number(&reference["nll_min"]), 1e-3, label);
    let parameters = reference["parameters"].as_array().unwrap();
    for (row, expected) in parameters.iter().enumerate() {
        let name = expected["name"].as_str().unwrap();
        let (found, error) = (result.parameter(name).unwrap(), number(&expected["hesse"]));
        assert_near(found.value, number(&expected["value"]), 0.02 * error, format_args!("{label}: {name}"));
        assert_relative(found.error, error, 0.01, format_args!("{label}: error of {name}"));
        for (side, offset) in found.minos.unwrap().into_iter().enumerate() {
            assert_relative(offset, number(&expected["minos"][side]), 0.01, format_args!("{label}: Minos of {name}"));
        }
        for (column, other) in parameters.iter().map(|other| other["name"].as_str().unwrap()).enumerate() {
            let (found, expected) = (result.correlation(name, other).unwrap(), &reference["correlation"][row][column]);
            assert_near(found, number(expected), 0.01, format_args!("{label}: {name} with {other}"));
        }
    }
}

fn assert_reproduces(name: &str, text: &str, method: Method) {
    let (model, reference) = (Model::parse(text, name).unwrap(), reference(name));
    let Some(data) = events(name, &model) else { return };
    for (label, fit) in fits(&model, &data) {
        let mut fit = fit.method(method);
        assert_near(fit.at_start().unwrap().nll, number(&reference["nll_at_start"]), 1e-6, &label);
        let result = fit.minimize().unwrap();
        assert_matches(&fit.minos(result).unwrap(), &reference, &label);
    }
}

#[test]
fn newton_reproduces_the_jpsi_fit() {
    assert_reproduces("jpsi_extended", JPSI, Method::Newton);
}

#[test]
fn variable_metric_reproduces_the_jpsi_fit() {
    assert_reproduces("jpsi_extended", JPSI, Method::VariableMetric);
}

#[test]
fn newton_reproduces_the_d0_fit() {
    assert_reproduces("d0_mass_cut", D0, Method::Newton);
}

#[test]
fn variable_metric_reproduces_the_d0_fit() {
    assert_reproduces("d0_mass_cut", D0, Method::VariableMetric);
}
