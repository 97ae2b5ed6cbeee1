//! Fits to real data against iminuit's, refined by Newton steps and checked with scipy.

use hadrix_fit::{ErrorMethod, Fit, FitResult, Method, Model, Table};
use hadrix_test_support::{cpu, data_dir};
use serde_json::Value;

use crate::fixture::{assert_near, assert_relative, column, fits};

pub const JPSI: &str = include_str!("../../../../docs/examples/jpsi_extended.toml");
pub const D0: &str = include_str!("../../../../docs/examples/d0_mass_cut.toml");
const UPSILON: &str = include_str!("../../../../docs/examples/upsilon_binned.toml");
const LIFETIME: &str = include_str!("../../../../docs/examples/d0_lifetime_weighted.toml");
const Z: &str = include_str!("../../../../docs/examples/z_simultaneous_constrained.toml");
pub const PEAK: &str = include_str!("../../../../docs/examples/peak.toml");
pub const TAILS: &str = include_str!("../../../../docs/examples/tails.toml");

/// What is known of the fit `name`, unless the sample data is missing.
fn reference(name: &str) -> Option<Value> {
    let bytes = std::fs::read(data_dir()?.join("fit/reference-fits.json")).unwrap();
    Some(serde_json::from_slice::<Value>(&bytes).unwrap()["fits"][name].take())
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The events of the reference fit `name`, unless the sample data is missing.
pub fn events(name: &str, model: &Model) -> Option<Table> {
    Some(model.read_data(&[data_dir()?.join("fit").join(reference(name)?["file"].as_str().unwrap())]).unwrap())
}

fn assert_matches(result: &FitResult, reference: &Value, label: &str) {
    assert!(result.is_valid() && result.warnings.is_empty(), "{label}: {result}");
    for category in &result.categories {
        let events = category.name.as_ref().map_or(&reference["events"], |name| &reference["events"][name]);
        assert_eq!(category.selection.events, *events);
    }
    assert_near(result.nll, number(&reference["nll_min"]), 1e-3, label);
    let names = reference["correlation_order"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
    for (row, name) in names.clone().enumerate() {
        let expected = &reference["parameters"][name];
        let (found, error) = (result.parameter(name).unwrap(), number(&expected["hesse"]));
        assert_near(found.value, number(&expected["value"]), 0.02 * error, format_args!("{label}: {name}"));
        assert_relative(found.error, error, 0.01, format_args!("{label}: error of {name}"));
        for (side, offset) in found.minos.unwrap().into_iter().enumerate() {
            assert_relative(offset, number(&expected["minos"][side]), 0.01, format_args!("{label}: Minos of {name}"));
        }
        for (column, other) in names.clone().enumerate() {
            let (found, expected) = (result.correlation(name, other).unwrap(), &reference["correlation"][row][column]);
            assert_near(found, number(expected), 0.01, format_args!("{label}: {name} with {other}"));
        }
    }
}

fn assert_reproduces(name: &str, text: &str, method: Method) {
    let model = Model::parse(text, name).unwrap();
    let Some((data, reference)) = events(name, &model).zip(reference(name)) else { return };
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

#[test]
fn both_methods_reproduce_the_binned_upsilon_fit() {
    assert_reproduces("upsilon_binned", UPSILON, Method::Newton);
    assert_reproduces("upsilon_binned", UPSILON, Method::VariableMetric);
}

#[test]
fn simultaneous_z_fit_with_a_constraint_is_reproduced() {
    assert_reproduces("z_simultaneous_constrained", Z, Method::Auto);
}

#[test]
fn goodness_of_each_fit_is_that_of_the_reference() {
    let with_bins = |text: &str, unit: &str, bins: u32| {
        text.replace(unit, &format!("{unit}{}bins = {bins}", if text == Z { "\n" } else { ", " }))
    };
    for (name, text, ndf) in [
        ("jpsi_extended", with_bins(JPSI, "\"GeV\"", 50), 42),
        ("d0_mass_cut", with_bins(D0, "\"MeV\"", 50), 44),
        ("z_simultaneous_constrained", with_bins(Z, "\"GeV\"", 40), 71),
        ("upsilon_binned", UPSILON.to_owned(), 41),
    ] {
        let model = Model::parse(&text, name).unwrap();
        let Some((data, reference)) = events(name, &model).zip(reference(name)) else { return };
        let mut fit = Fit::new(&model, &data, &cpu()).unwrap();
        let result = fit.minimize().unwrap();
        let (found, of) = (fit.with_goodness(result).unwrap().goodness.unwrap(), &reference["goodness"]);
        let parts = [&of["deviance"], &of["pearson_chi2"], &of["barrel"]["pearson_chi2"], &of["other"]["pearson_chi2"]];
        assert_near(found.chi2, parts.into_iter().filter_map(Value::as_f64).sum(), 0.15, name);
        assert_eq!(found.ndf, ndf, "{name}");
    }
}

#[test]
fn lifetime_with_the_sweights_of_the_mass_fit_is_reproduced() {
    let (mass, Some(reference)) = (Model::parse(D0, "d0.toml").unwrap(), reference("d0_lifetime_weighted")) else {
        return;
    };
    let data = Table::read(data_dir().unwrap().join("fit/D0KpiData.csv.gz")).unwrap();
    let (mut fit, reference) = (Fit::new(&mass, &data, &cpu()).unwrap(), &reference["variant_sweights"]);
    let result = fit.minimize().unwrap();
    let weighted = fit.sweights(&result, &data).unwrap().remove(0).table;
    for (found, expected) in
        column(&weighted, "sweight_peak").into_iter().zip(reference["first_five_weights"].as_array().unwrap())
    {
        assert_near(found, number(expected), 1e-4, "a weight");
    }
    let keys = "[fit]\nmodel = 'exponential(decaytime, -1 / tau)'\nweight = 'sweight_peak'";
    let lifetime =
        Model::parse(&format!("{}{keys}", LIFETIME.split("[define]").next().unwrap()), "lifetime.toml").unwrap();
    for (label, mut fit) in fits(&lifetime, &weighted) {
        let result = fit.minimize().unwrap();
        assert_estimates(&result, reference, "error_sandwich", &label);
        assert_eq!(result.selection.events, reference["events"]);
    }
}

/// `error` is the key of the errors in `reference`.
fn assert_estimates(result: &FitResult, reference: &Value, error: &str, label: &str) {
    assert!(result.is_valid() && result.warnings.is_empty(), "{label}: {result}");
    for (name, expected) in reference["parameters"].as_object().unwrap() {
        let (found, error) = (result.parameter(name).unwrap(), number(&expected[error]));
        assert_near(found.value, number(&expected["value"]), 0.02 * error, format_args!("{label}: {name}"));
        assert_relative(found.error, error, 0.005, format_args!("{label}: error of {name}"));
    }
}

#[test]
fn chi_square_of_the_upsilons_has_its_errors_at_a_rise_of_one() {
    let model = Model::parse(&UPSILON.replace("\"binned\"", "\"chi2\""), "chi2.toml").unwrap();
    let Some((data, reference)) = events("upsilon_binned", &model).zip(reference("upsilon_binned")) else { return };
    for (label, mut fit) in fits(&model, &data) {
        let (result, reference) = (fit.minimize().unwrap(), &reference["variant_chi2"]);
        assert_near(result.chi2().unwrap(), number(&reference["chi2_min"]), 2e-3, &label);
        assert_estimates(&result, reference, "hesse", &label);
    }
}

#[test]
fn lifetime_with_sidebands_subtracted_has_the_sandwich_error() {
    let (name, model) = ("d0_lifetime_weighted", Model::parse(LIFETIME, "lifetime.toml").unwrap());
    let Some((data, reference)) = events(name, &model).zip(reference(name)) else { return };
    for (label, mut fit) in fits(&model, &data) {
        assert_near(fit.at_start().unwrap().nll, number(&reference["nll_at_start"]), 1e-6, &label);
        let result = fit.minimize().unwrap();
        assert_near(result.nll, number(&reference["nll_min"]), 1e-3, &label);
        assert_estimates(&result, &reference, "error_sandwich", &label);
        assert_eq!(
            (result.error_method, &result.selection.events.into()),
            (ErrorMethod::Sandwich, &reference["events"])
        );
        assert_near(result.categories[0].sum_of_weights, number(&reference["sum_w"]), 1e-4, &label);
        assert_near(result.categories[0].sum_of_squared_weights, number(&reference["sum_w2"]), 1e-4, &label);
    }
}
