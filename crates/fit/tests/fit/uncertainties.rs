//! Errors, intervals, profiles and contours of fits whose likelihood is known in closed form.

use hadrix_fit::{Fit, FitResult, Parameter, Quantity};

use crate::fixture::{assert_near, assert_relative, cpu_fits, cpu_results, estimate, in_x, moments, table, warns};
use crate::random::{draw, flat};

const EVENTS: f64 = 50.0;

/// Fits of a Gaussian that lies well inside its range, with the sample's mean and standard deviation.
fn gaussian_fits() -> (Vec<(String, Fit, FitResult)>, f64, f64) {
    let x = draw(1, EVENTS as usize, |random| random.normal(5.0, 0.3));
    let model = in_x(&[]).parameter(Parameter::fixed("unused", 1.0)).parameter(Parameter::new("mu", 4.5));
    let model =
        model.parameter(Parameter::new("sigma", 0.5).limits(0.01, 2.0)).build("gaussian(x, mu, sigma)").unwrap();
    let minimised = |(label, mut fit): (String, Fit)| {
        let result = fit.minimize().unwrap();
        (label, fit, result)
    };
    let (mean, spread) = moments(&x);
    (cpu_fits(&model, &table(&[("x", &x)])).into_iter().map(minimised).collect(), mean, spread)
}

/// The height of their likelihood above its minimum, with the mean's offset and the width in units of the spread.
fn rise(offset: f64, width: f64) -> f64 {
    EVENTS * (width.ln() + 0.5 * (1.0 + offset * offset) / (width * width) - 0.5)
}

#[test]
fn gaussian_has_the_textbook_errors_and_intervals() {
    let (fits, mean, spread) = gaussian_fits();
    for (label, mut fit, result) in fits {
        let result = fit.minos(result).unwrap();
        assert_relative(estimate(&result, "mu").1, spread / EVENTS.sqrt(), 0.002, &label);
        assert_relative(estimate(&result, "sigma").1, spread / (2.0 * EVENTS).sqrt(), 0.003, &label);
        for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
            let end = |name| estimate(&result, name).0 + result.parameter(name).unwrap().minos.unwrap()[side];
            assert_relative(end("mu") - mean, sign * spread * (1.0 / EVENTS).exp_m1().sqrt(), 0.003, &label);
            assert_near(rise(0.0, end("sigma") / spread), 0.5, 0.003, &label);
        }
        assert_eq!(result.parameter("unused").unwrap().minos, None);
    }
}

#[test]
fn profile_frees_the_other_parameters() {
    let (fits, mean, spread) = gaussian_fits();
    let offsets = [-1.0, -0.1, 0.0, 0.3, 2.0];
    for (label, mut fit, result) in fits {
        let profile = fit.profile(&result, "mu", &offsets.map(|offset| mean + offset * spread)).unwrap();
        assert_eq!(profile.len(), offsets.len());
        for (point, offset) in profile.iter().zip(offsets) {
            assert!(point.converged, "{label}: {point:?}");
            assert_near(point.value - result.nll, rise(offset, offset.hypot(1.0)), 1e-3, &label);
        }
        assert!(fit.profile(&result, "unused", &[1.0]).unwrap_err().to_string().contains("is fixed"));
    }
}

#[test]
fn contour_lies_at_its_rise_in_the_order_of_its_parameters() {
    let (fits, mean, spread) = gaussian_fits();
    for (label, mut fit, result) in fits {
        let contour = fit.contour(&result, ["sigma", "mu"], 1.15, 12).unwrap();
        assert!(contour.complete && contour.points.len() == 12, "{label}: {contour:?}");
        for [sigma, mu] in contour.points {
            assert_near(rise((mu - mean) / spread, sigma / spread), 1.15, 0.01, &label);
        }
    }
}

#[track_caller]
fn assert_quantities(found: &[Quantity], expected: &[(&str, f64, f64)]) {
    assert_eq!(found.len(), expected.len(), "{found:?}");
    for (found, &(name, value, error)) in found.iter().zip(expected) {
        assert_eq!(found.name, name);
        assert_near(found.value, value, 0.02 * error, name);
        assert_relative(found.error, error, 0.003, name);
    }
}

#[test]
fn errors_of_derived_parameters_and_terms_follow_from_the_counts() {
    let data = table(&[("x", &[flat(1, 400, 0.0, 5.0), flat(2, 900, 5.0, 10.0)].concat())]);
    let model = in_x(&[("total", 1000.0), ("ratio", 1.0)])
        .define("n_low", "total * ratio / (1 + ratio)")
        .define("n_high", "total - n_low")
        .define("excess", "n_high - n_low")
        .define("low", "pdf(if(x < 5, 1, 0))")
        .define("high", "pdf(if(x < 5, 0, 1))");
    for (_, result) in cpu_results(&model.clone().extended(true).build("n_low * low + n_high * high").unwrap(), &data) {
        assert!(result.is_valid() && result.warnings.is_empty(), "{result}");
        let counts = [("n_low", 400.0, 20.0), ("n_high", 900.0, 30.0), ("excess", 500.0, 1300.0_f64.sqrt())];
        assert_quantities(&result.derived, &counts);
        assert_quantities(&result.categories[0].terms, &[("low", 400.0, 20.0), ("high", 900.0, 30.0)]);
    }
    let model = in_x(&[("ratio", 1.0)]).define("low", "pdf(if(x < 5, 1, 0))").define("high", "pdf(if(x < 5, 0, 1))");
    for (_, result) in cpu_results(&model.build("ratio * low + high").unwrap(), &data) {
        let error = (400.0 * 900.0 / 1300.0_f64.powi(3)).sqrt();
        assert_quantities(&result.categories[0].terms, &[("low", 4.0 / 13.0, error), ("high", 9.0 / 13.0, error)]);
    }
}

#[test]
fn minos_interval_of_a_small_yield_is_poissons_and_stops_at_a_limit() {
    let data = table(&[("x", &[1.0, 2.0, 3.0])]);
    // The roots of n - 3 - 3 ln(n / 3) = 1 / 2.
    for (limit, lower) in [(0.0, 1.583_974), (2.5, 2.5)] {
        let model =
            in_x(&[]).parameter(Parameter::new("n", 5.0).limits(limit, 50.0)).extended(true).build("n").unwrap();
        for (label, mut fit) in cpu_fits(&model, &data) {
            let result = fit.minimize().unwrap();
            let result = fit.minos(result).unwrap();
            let (n, [down, up]) = (estimate(&result, "n").0, result.parameters[0].minos.unwrap());
            assert_near(n + down, lower, 0.005, &label);
            assert_near(n + up, 5.080_237, 0.005, &label);
            assert_eq!(warns(&result, "cut short"), limit > 0.0, "{label}: {result}");
        }
    }
}

#[test]
fn minos_moves_the_fit_to_a_lower_minimum_that_it_meets() {
    // The likelihood is a constant and (t^2 - 1)^2 / 10 - t / 10, with minima at -0.838 and 1.107.
    let model = in_x(&[("t", -0.9)]).extended(true).define("n", "1 + (t^2 - 1)^2 / 10 - t / 10");
    let model = model.build("if(x < 5, 1, n / 5)").unwrap();
    for (label, mut fit) in cpu_fits(&model, &table(&[("x", &[2.0])])) {
        let local = fit.minimize().unwrap();
        assert_near(estimate(&local, "t").0, -0.838, 0.03, &label);
        let result = fit.minos(local).unwrap();
        assert!(warns(&result, "Minos met a lower minimum"), "{label}: {result}");
        assert_near(estimate(&result, "t").0, 1.107, 0.03, &label);
    }
}
