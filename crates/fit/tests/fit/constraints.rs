//! Gaussian constraints.

use hadrix_fit::{Constraint, ModelBuilder, Parameter};

use crate::fixture::{assert_derivatives, assert_near, assert_relative, cpu_fits, cpu_results, estimate, in_x, table};

/// They measure the mean of a Gaussian of width 0.4 as 5 +- 0.2.
const EVENTS: [f64; 4] = [4.6, 4.9, 5.1, 5.4];

#[test]
fn constraint_on_a_mean_gives_the_weighted_average() {
    let model = in_x(&[]).parameter(Parameter::new("mu", 4.0).constraint(5.5, 0.1));
    for (label, mut fit) in cpu_fits(&model.build("gaussian(x, mu, 0.4)").unwrap(), &table(&[("x", &EVENTS)])) {
        let result = fit.minimize().unwrap();
        let (mu, error) = (fit.minos(result).unwrap().parameters.remove(0), 125.0_f64.sqrt().recip());
        assert_near(mu.value, (25.0 * 5.0 + 100.0 * 5.5) / 125.0, 1e-3, &label);
        for found in [mu.error, -mu.minos.unwrap()[0], mu.minos.unwrap()[1]] {
            assert_relative(found, error, 0.01, &label);
        }
    }
}

fn with(constraint: Constraint) -> ModelBuilder {
    in_x(&[("mu", 4.0), ("other", 0.5)]).constraint(constraint)
}

fn pair() -> Constraint {
    Constraint::new("pair", ["mu", "other"], [5.5, 1.0])
}

/// One step of a Kalman filter gives the expected values.
#[test]
fn correlated_constraint_moves_a_parameter_that_the_data_do_not_see() {
    let correlated = pair().widths([0.1, 2.0]).correlation([[1.0, 0.6], [0.6, 1.0]]);
    for constraint in [correlated, pair().covariance([[0.01, 0.12], [0.12, 4.0]])] {
        let model = with(constraint).build("gaussian(x, mu, 0.4)").unwrap();
        for (label, result) in cpu_results(&model, &table(&[("x", &EVENTS)])) {
            assert!(result.is_valid() && result.warnings.is_empty(), "{label}: {result}");
            assert_near(estimate(&result, "other").0, 1.0 + 0.12 / 0.05 * (5.0 - 5.5), 0.02, &label);
            assert_relative(estimate(&result, "other").1, (4.0 - 0.12 * 0.12 / 0.05_f64).sqrt(), 1e-3, &label);
        }
    }
}

#[test]
fn constraint_on_formulas_adds_half_its_chi_square_with_exact_derivatives() {
    let constraint = Constraint::new("both", ["log(mu)", "ratio"], [1.5, 0.3]).covariance([[0.04, 0.01], [0.01, 0.01]]);
    let (data, at) = (table(&[("x", &EVENTS)]), [4.0, 0.5]);
    let mut fit = cpu_fits(&with(constraint).define("ratio", "other / mu").build("gaussian(x, mu, 1)").unwrap(), &data)
        .remove(0)
        .1;
    let plain = cpu_fits(&in_x(&[("mu", 4.0)]).build("gaussian(x, mu, 1)").unwrap(), &data)[0].1.nll(&[4.0]).unwrap();
    let (a, b) = (4.0_f64.ln() - 1.5, 0.125 - 0.3);
    let chi2 = (0.01 * a * a - 0.02 * a * b + 0.04 * b * b) / 3e-4;
    assert_relative(fit.nll(&at).unwrap() - plain, 0.5 * chi2, 1e-10, "the constraint");
    assert_derivatives(&mut fit, &at, "the constraint");
}

#[test]
fn weights_leave_the_error_that_a_constraint_alone_gives() {
    let model = in_x(&[("mu", 4.0)]).parameter(Parameter::new("other", 0.0).constraint(1.0, 0.3)).weight("50");
    for (label, result) in cpu_results(&model.build("gaussian(x, mu, 0.4)").unwrap(), &table(&[("x", &EVENTS)])) {
        assert_relative(estimate(&result, "other").1, 0.3, 1e-3, label);
    }
}

#[test]
fn constraint_that_is_no_gaussian_in_the_parameters_is_refused() {
    let on = |formula: &str| Constraint::new("one", [formula], [1.0]).widths([1.0]);
    for (constraint, cause) in [
        (pair(), "needs either `widths`"),
        (pair().widths([0.1]), "width for each"),
        (pair().widths([0.1, -1.0]), "positive, finite width"),
        (pair().widths([1.0, 1.0]).correlation([[1.0, 1.0], [1.0, 1.0]]), "not positive definite"),
        (pair().widths([1.0, 1.0]).correlation([[1.0, 0.5], [0.4, 1.0]]), "symmetric"),
        (pair().widths([1.0, 1.0]).correlation([[4.0, 0.5], [0.5, 1.0]]), "ones on its diagonal"),
        (pair().covariance([[1.0]]), "2 rows"),
        (on("x"), "no parameter `x`"),
        (on("2"), "no free parameter"),
    ] {
        let message = with(constraint).build("gaussian(x, mu, 1)").unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
