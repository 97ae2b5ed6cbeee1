//! Parameters that the data cannot determine.

use hadrix_fit::{CaveatKind, Error, Objective};

use crate::fixture::{
    assert_near, assert_relative, cpu_fits, cpu_results, estimate, gaussian, has_caveat, in_x, table, warns,
};
use crate::random::peak;

#[test]
fn unused_parameter_is_named_and_gets_no_error() {
    let model = in_x(&[("spare", 2.0), ("lam", -0.1)]).build("exponential(x, lam)").unwrap();
    for (label, result) in cpu_results(&model, &table(&[("x", &peak(1, 500))])) {
        assert!(!result.is_valid() && warns(&result, "does not use `spare`"), "{label}: {result}");
        assert!(estimate(&result, "spare").0 == 2.0 && estimate(&result, "spare").1.is_nan(), "{label}: {result}");
    }
}

#[test]
fn parameters_that_act_only_together_get_no_errors() {
    for events in [200, 20_000] {
        let data = table(&[("x", &peak(2, events))]);
        for (formula, extended) in [
            ("gaussian(x, a + b, 2)", false),
            ("gaussian(x, 4, a * b)", false),
            ("a * gaussian(x, b, 2)", false),
            ("a * exp(-x / b)", false),
            ("a * gaussian(x, 5, 0.5) + b * exponential(x, -0.2)", false),
            ("polynomial(x, 10 * a, -b / 10)", false),
            ("pdf(a + b * exp(-x))", false),
            ("a / 4 * gaussian(x, b, 2) + (1 - a / 4) * gaussian(x, b, 2)", false),
            ("100 * a * b * exponential(x, -0.1)", true),
            ("100 * a * exponential(x, -0.1) + 100 * b * exponential(x, -0.1)", true),
        ] {
            let model = in_x(&[("a", 1.5), ("b", 2.5)]).extended(extended).build(formula).unwrap();
            for (label, result) in cpu_results(&model, &data) {
                let what = format!("{formula}, {events} events, {label}: {result}");
                assert!(has_caveat(&result, CaveatKind::NotPositiveDefinite), "{what}");
                assert!(estimate(&result, "a").1.is_nan(), "{what}");
            }
        }
    }
}

#[test]
fn model_without_free_parameters_gives_its_likelihood() {
    let model = in_x(&[]).build("gaussian(x, 4, 2)").unwrap();
    for (label, mut fit) in cpu_fits(&model, &table(&[("x", &[3.0])])) {
        let result = fit.minimize().unwrap();
        let result = fit.minos(result).unwrap();
        assert!(result.is_valid(), "{label}: {result}");
        assert_relative(result.nll, -gaussian(3.0, 4.0, 2.0, [0.0, 10.0]).ln(), 1e-14, &label);
    }
}

#[test]
fn width_fitted_to_identical_events_is_not_valid() {
    let model = in_x(&[("mu", 4.0), ("sigma", 1.0)]).build("gaussian(x, mu, sigma)").unwrap();
    for (label, result) in cpu_results(&model, &table(&[("x", &[3.0; 5])])) {
        assert!(!result.is_valid(), "{label}: {result}");
        assert_near(estimate(&result, "mu").0, 3.0, 0.01, &label);
    }
}

#[test]
fn width_that_is_negative_for_one_event_is_refused_by_name() {
    let model = in_x(&[("scale", 1.0)]).build("gaussian(x, 4, scale * c)").unwrap();
    for (label, mut fit) in cpu_fits(&model, &table(&[("x", &[2.0, 3.0]), ("c", &[1.0, -1.0])])) {
        let message = fit.minimize().unwrap_err().to_string();
        assert!(message.contains("the sigma of `gaussian` is -1 at x = 3, c = -1"), "{label}: {message}");
    }
}

#[test]
fn wrong_number_of_values_is_an_error() {
    let model = in_x(&[("sigma", 1.0)]).build("gaussian(x, 4, sigma)").unwrap();
    for (_, mut fit) in cpu_fits(&model, &table(&[("x", &[3.0])])) {
        assert!(matches!(fit.nll(&[1.0, 2.0]), Err(Error::Unsuitable(_))));
        assert!(matches!(fit.evaluate(&[1.0], &mut [0.0; 2], &mut []), Err(Error::Unsuitable(_))));
    }
}

#[test]
fn extended_fit_that_cannot_scale_itself_says_so() {
    let data = table(&[("x", &peak(1, 200))]);
    for (formula, is_far) in [("exponential(x, lam)", true), ("200 * exponential(x, lam)", false)] {
        let model = in_x(&[("lam", -0.1)]).extended(true).build(formula).unwrap();
        for (label, result) in cpu_results(&model, &data) {
            assert_eq!(warns(&result, "events, but there are 200"), is_far, "{label}: {result}");
        }
    }
}

#[test]
fn terms_with_one_shape_and_one_coefficient_get_different_names() {
    let formula = "f * gaussian(x, 5, 0.4) + f * gaussian(x, 5, 0.6) + (1 - 2 * f) * exponential(x, -0.2)";
    let results = cpu_results(&in_x(&[("f", 0.2)]).build(formula).unwrap(), &table(&[("x", &peak(1, 200))]));
    let names: Vec<&str> = results[0].1.terms().map(|term| &*term.name).collect();
    assert_eq!(names, ["gaussian (term 1)", "gaussian (term 2)", "exponential"]);
}
