//! A fit does not depend on the unit or the origin of its observable.

use hadrix_fit::{FitResult, Parameter};

use crate::fixture::{assert_near, assert_relative, cpu_fits, declare, table};
use crate::random::peak;

const EVENTS: usize = 1500;

/// With Minos, where `x` is `origin + unit * t` and `t` runs from 0 to 10.
fn results(formula: &str, origin: f64, unit: f64) -> Vec<(String, FitResult)> {
    let x: Vec<f64> = peak(1, EVENTS).into_iter().map(|t| origin + unit * t).collect();
    let model = declare(
        &[("x", origin, origin + 10.0 * unit)],
        &[("mu", origin + 4.8 * unit), ("sigma", 0.7 * unit), ("lam", 0.0)],
    );
    let model = model.parameter(Parameter::new("f", 0.5).limits(0.0, 1.0)).build(formula).unwrap();
    let fits = cpu_fits(&model, &table(&[("x", &x)])).into_iter();
    fits.map(|(label, mut fit)| (label, fit.minimize().and_then(|result| fit.minos(result)).unwrap())).collect()
}

fn assert_invariant(formula: &str) {
    let plain = results(formula, 0.0, 1.0).remove(0).1;
    for (origin, unit) in [(0.0, 1e-12), (0.0, 1e9), (5000.0, 60.0), (91_187.0, 0.01), (-1e9, 1e3), (1e-9, 1e-13)] {
        for (label, result) in results(formula, origin, unit) {
            let what = format!("{formula} from {origin} in units of {unit}, {label}: {result}");
            assert!(result.is_valid(), "{what}");
            assert_near(result.nll - EVENTS as f64 * unit.ln(), plain.nll, 1e-3, &what);
            let changes = [(origin, unit), (0.0, unit), (0.0, 1.0 / unit), (0.0, 1.0)];
            for ((found, plain), (shift, factor)) in result.parameters.iter().zip(&plain.parameters).zip(changes) {
                assert_near((found.value - shift) / factor, plain.value, 0.02 * plain.error, &what);
                assert_relative(found.error / factor, plain.error, 0.005, &what);
                for (found, plain) in found.minos.unwrap().into_iter().zip(plain.minos.unwrap()) {
                    assert_relative(found / factor, plain, 0.01, &what);
                }
            }
        }
    }
}

#[test]
fn fit_of_shapes_is_the_same_in_any_unit() {
    assert_invariant("f * crystal_ball(x, mu, sigma, 2, 4) + (1 - f) * exponential(x, lam)");
}

#[test]
fn fit_of_a_formula_is_the_same_in_any_unit() {
    assert_invariant("f * pdf(1 / (1 + ((x - mu) / sigma)^2)^3) + (1 - f) * pdf(exp(lam * (x - mu)))");
}
