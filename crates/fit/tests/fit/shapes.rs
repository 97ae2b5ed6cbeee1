//! The built-in shapes against values from 30-digit arithmetic in mpmath, and for `landau` from scipy.

use hadrix_fit::{Model, Parameter};
use hadrix_test_support::data_dir;
use serde_json::Value;

use crate::fixture::{assert_near, cpu_fits, declare, evaluate, fits, starts, table};

/// The order of the parameters in a call, for the names of the sample's cases.
fn order(shape: &str) -> Vec<String> {
    let reference = hadrix_fit::shapes::reference();
    let call = reference.split(&format!("| `{shape}(x, ")).nth(1).unwrap().split_once(')').unwrap().0;
    call.split(", ").map(String::from).collect()
}

pub struct Case {
    name: String,
    shape: String,
    parameters: Vec<f64>,
    range: [f64; 2],
    x: Vec<f64>,
    /// `None` where the density is zero.
    ln_pdf: Vec<Option<f64>>,
    tolerance: f64,
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_f64().map_or_else(|| serde_json::from_value(value.clone()).unwrap(), |number| vec![number])
}

impl Case {
    fn new(shape: &str, case: &Value, parameters: Vec<f64>, range: [f64; 2], tolerance: f64) -> Self {
        let (x, ln_pdf) = (numbers(&case["x"]), serde_json::from_value(case["ln_pdf"].clone()).unwrap());
        Self {
            name: format!("{shape}{parameters:?}"),
            shape: shape.to_owned(),
            parameters,
            range,
            x,
            ln_pdf,
            tolerance,
        }
    }

    /// With this many of the first parameters free.
    pub fn model(&self, free: usize) -> Model {
        let (mut builder, mut call) = (declare(&[("x", self.range[0], self.range[1])], &[]), "x".to_owned());
        for (index, &value) in self.parameters.iter().enumerate() {
            let name = format!("p{index}");
            call += &format!(", {name}");
            builder = builder.parameter(if index < free {
                Parameter::new(name, value)
            } else {
                Parameter::fixed(name, value)
            });
        }
        builder.build(format!("{}({call})", self.shape)).unwrap()
    }

    fn assert_densities(&self) {
        let all = self.parameters.len();
        for free in (0..all.min(9)).chain([all]) {
            let density = self.model(free).density(&table(&[("x", &self.x)])).unwrap();
            assert_eq!(density.len(), self.x.len());
            for (found, expected) in density.into_iter().zip(&self.ln_pdf) {
                let what = format!("{}, {free} free", self.name);
                match expected {
                    Some(expected) => assert_near(found.ln(), *expected, self.tolerance, what),
                    None => assert_eq!(found, 0.0, "{what}"),
                }
            }
        }
    }

    fn assert_likelihoods(&self, free: usize, on_gpu: bool) {
        // The upper end is outside the range of a fit.
        let events = self.x.iter().zip(&self.ln_pdf).filter(|(x, _)| **x < self.range[1]);
        let (x, ln_pdf): (Vec<f64>, Vec<f64>) = events.filter_map(|(&x, &ln_pdf)| Some((x, ln_pdf?))).unzip();
        let (model, events, nll) = (self.model(free), table(&[("x", &x)]), -ln_pdf.iter().sum::<f64>());
        for (label, mut fit) in if on_gpu { fits(&model, &events) } else { cpu_fits(&model, &events) } {
            let (what, tolerance) = (format!("{}, {free} free, {label}", self.name), x.len() as f64 * self.tolerance);
            assert_near(fit.nll(&starts(&model)).unwrap(), nll, tolerance, &what);
            let (value, gradient, hessian) = evaluate(&mut fit, &starts(&model));
            assert_near(value, nll, tolerance, &what);
            assert!(gradient.iter().chain(&hessian).all(|it| it.is_finite()), "{what}: {gradient:?}, {hessian:?}");
        }
    }
}

/// At least one for each shape, on the range from 1 to 9.
pub fn own_cases() -> Vec<Case> {
    let cases: Vec<Value> = serde_json::from_str(include_str!("data/shapes.json")).unwrap();
    let case = |case: &Value| {
        Case::new(case["shape"].as_str().unwrap(), case, numbers(&case["parameters"]), [1.0, 9.0], 1e-10)
    };
    cases.iter().map(case).collect()
}

fn sample_cases() -> Vec<Case> {
    let Some(data) = data_dir() else { return Vec::new() };
    let all: Value = serde_json::from_slice(&std::fs::read(data.join("fit/shapes.json")).unwrap()).unwrap();
    let mut cases = Vec::new();
    for (shape, own) in all["shapes"].as_object().unwrap() {
        for (index, case) in own.as_array().unwrap().iter().enumerate() {
            let named = order(shape).into_iter().filter_map(|name| case["params"].get(name));
            let series = case["params"].as_object().unwrap().values().filter(|value| value.is_array());
            let (parameters, range) = (named.chain(series).flat_map(numbers).collect(), numbers(&case["range"]));
            cases.push(Case::new(shape, case, parameters, [range[0], range[1]], if index == 0 { 1e-10 } else { 1e-8 }));
        }
    }
    assert_eq!(cases.len(), 68);
    cases
}

#[test]
fn densities_match_with_any_number_of_parameters_fixed() {
    own_cases().iter().chain(&sample_cases()).for_each(Case::assert_densities);
}

/// The GPU has a test for each share, since every case is two compilations.
fn assert_free_likelihoods(share: usize) {
    let cases = own_cases().into_iter().chain(sample_cases()).skip(share).step_by(4);
    cases.for_each(|case| case.assert_likelihoods(case.parameters.len(), true));
}

#[test]
fn likelihoods_match_with_free_parameters_in_the_first_quarter() {
    assert_free_likelihoods(0);
}

#[test]
fn likelihoods_match_with_free_parameters_in_the_second_quarter() {
    assert_free_likelihoods(1);
}

#[test]
fn likelihoods_match_with_free_parameters_in_the_third_quarter() {
    assert_free_likelihoods(2);
}

#[test]
fn likelihoods_match_with_free_parameters_in_the_last_quarter() {
    assert_free_likelihoods(3);
}

#[test]
fn likelihoods_match_with_fixed_parameters() {
    own_cases().iter().chain(&sample_cases()).for_each(|case| case.assert_likelihoods(0, false));
}

#[test]
fn likelihoods_match_with_a_fixed_tail_exponent() {
    own_cases().iter().filter(|case| case.shape == "crystal_ball").for_each(|case| case.assert_likelihoods(3, true));
}

#[test]
fn tail_exponent_is_two_by_default() {
    let model = declare(&[("x", -9.0, 5.0)], &[]).build("crystal_ball(x, 0, 1, 1)").unwrap();
    let density = model.density(&table(&[("x", &[-1.0, -7.0])])).unwrap();
    assert_near(density[0] / density[1], 16.0, 1e-12, "(1 + 6 / 2)^2");
}

#[test]
fn parameter_that_a_shape_does_not_allow_is_named() {
    for (formula, words) in [
        ("scaled_gaussian(x, 5, 1, 0, -2)", "`1 + epsilon` of `scaled_gaussian` is -1"),
        ("step(x, 5, 2)", "must be 0 or 1"),
        ("voigtian(x, 5, -1, 1)", "must not be negative"),
        ("decay_resolution(x, 1, 0, 1, 0, 3)", "`1 / tau - abs(dg) / 2`"),
    ] {
        let model = declare(&[("x", 0.0, 10.0)], &[]).build(formula).unwrap();
        let error = model.generator().events(1).generate().unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn page_of_shapes_is_what_their_definitions_say() {
    let page = include_str!("../../../../docs/shapes.md");
    assert!(page == hadrix_fit::shapes::reference(), "run `hadrix shapes > docs/shapes.md`");
}
