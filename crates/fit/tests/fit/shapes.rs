//! The built-in shapes against values from 30-digit arithmetic in mpmath.

use hadrix_fit::{Model, Parameter};
use serde_json::Value;

use crate::fixture::{assert_near, cpu_fits, declare, evaluate, fits, starts, table};

struct Case {
    name: String,
    shape: String,
    parameters: Vec<f64>,
    range: [f64; 2],
    x: Vec<f64>,
    ln_pdf: Vec<f64>,
    tolerance: f64,
}

fn cases() -> Vec<Case> {
    let numbers = |list: &Value| -> Vec<f64> { serde_json::from_value(list.clone()).unwrap() };
    let case = |case: &Value| Case {
        name: format!("{}, {}", case["shape"], case["case"]),
        shape: case["shape"].as_str().unwrap().to_owned(),
        parameters: numbers(&case["parameters"]),
        range: numbers(&case["range"]).try_into().unwrap(),
        x: numbers(&case["x"]),
        ln_pdf: numbers(&case["ln_pdf"]),
        tolerance: if case["case"] == "ordinary" { 1e-10 } else { 1e-8 },
    };
    let cases: Vec<Value> = serde_json::from_str(include_str!("data/shapes.json")).unwrap();
    assert_eq!(cases.len(), 12);
    cases.iter().map(case).collect()
}

impl Case {
    /// With this many of the first parameters free.
    fn model(&self, free: usize) -> Model {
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

    fn assert_likelihoods(&self, free: usize, on_gpu: bool) {
        let model = self.model(free);
        for (&x, &ln_pdf) in self.x.iter().zip(&self.ln_pdf) {
            // The upper end is outside the range of a fit.
            let event = table(&[("x", &[x.min(self.range[1].next_down())])]);
            for (label, mut fit) in if on_gpu { fits(&model, &event) } else { cpu_fits(&model, &event) } {
                let what = format!("{} at {x}, {free} free, {label}", self.name);
                assert_near(fit.nll(&starts(&model)).unwrap(), -ln_pdf, self.tolerance, &what);
                let (value, gradient, hessian) = evaluate(&mut fit, &starts(&model));
                assert_near(value, -ln_pdf, self.tolerance, &what);
                assert!(gradient.iter().chain(&hessian).all(|it| it.is_finite()), "{what}: {gradient:?}, {hessian:?}");
            }
        }
    }
}

#[test]
fn densities_match_with_any_number_of_parameters_fixed() {
    for case in cases() {
        for free in 0..=case.parameters.len() {
            let density = case.model(free).density(&table(&[("x", &case.x)])).unwrap();
            assert_eq!(density.len(), case.x.len());
            for (found, &expected) in density.into_iter().zip(&case.ln_pdf) {
                assert_near(found.ln(), expected, case.tolerance, format_args!("{}, {free} free", case.name));
            }
        }
    }
}

#[test]
fn likelihood_of_one_event_matches_with_free_parameters() {
    cases().iter().for_each(|case| case.assert_likelihoods(case.parameters.len(), true));
}

#[test]
fn likelihood_of_one_event_matches_with_fixed_parameters() {
    cases().iter().for_each(|case| case.assert_likelihoods(0, false));
}

#[test]
fn likelihood_of_one_event_matches_with_a_fixed_tail_exponent() {
    cases().iter().filter(|case| case.shape == "crystal_ball").for_each(|case| case.assert_likelihoods(3, true));
}

#[test]
fn tail_exponent_is_two_by_default() {
    let model = declare(&[("x", -9.0, 5.0)], &[]).build("crystal_ball(x, 0, 1, 1)").unwrap();
    let density = model.density(&table(&[("x", &[-1.0, -7.0])])).unwrap();
    assert_near(density[0] / density[1], 16.0, 1e-12, "(1 + 6 / 2)^2");
}
