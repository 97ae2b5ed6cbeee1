//! Weighted events, and the sandwich estimate of their errors.

use hadrix_fit::{Cost, Error, ErrorMethod, Fit, ModelBuilder, Parameter};
use hadrix_test_support::cpu;

use crate::binned::in_bins;
use crate::fixture::{
    assert_agree, assert_derivatives, assert_near, assert_relative, cpu_results, estimate, fits, in_x, table,
};
use crate::random::{draw, flat, peak};

const PEAK: &str = "f * gaussian(x, mu, sigma) + (1 - f) * exponential(x, lam)";
const STARTS: [(&str, f64); 4] = [("f", 0.5), ("mu", 4.8), ("sigma", 0.6), ("lam", -0.1)];

#[test]
fn equal_weights_of_any_size_change_neither_values_nor_errors() {
    let data = table(&[("x", &peak(1, 5000))]);
    let plain = cpu_results(&in_x(&STARTS).build(PEAK).unwrap(), &data).remove(0).1;
    let ones = cpu_results(&in_x(&STARTS).weight("1").build(PEAK).unwrap(), &data).remove(0).1;
    assert_eq!([plain.error_method, ones.error_method], [ErrorMethod::Hesse, ErrorMethod::Sandwich]);
    for weight in ["1", "10", "1e-6", "1e6"] {
        for (label, mut fit) in fits(&in_x(&STARTS).weight(weight).build(PEAK).unwrap(), &data) {
            let result = fit.minimize().unwrap();
            assert!(result.is_valid() && result.to_string().contains("sandwich"), "{label}: {result}");
            for (name, _) in STARTS {
                let (what, (value, error)) = (format!("{label}, weight {weight}: {name}"), estimate(&result, name));
                assert_near(value, estimate(&plain, name).0, 0.03 * error, &what);
                assert_relative(error, estimate(&ones, name).1, 0.003, &what);
                assert_relative(error, estimate(&plain, name).1, 0.05, &what);
            }
            assert!(fit.minos(result.clone()).unwrap_err().to_string().contains("no statistical meaning"));
            assert!(fit.profile(&result, "mu", &[5.0]).is_err() && fit.contour(&result, ["mu", "f"], 1.0, 8).is_err());
        }
    }
}

fn with_yield(builder: ModelBuilder) -> ModelBuilder {
    builder.parameter(Parameter::new("n", 300.0)).extended(true).weight("w")
}

#[test]
fn yield_is_the_sum_of_the_weights_with_the_root_of_their_squares_as_its_error() {
    let (x, w) = (flat(2, 2000, 0.0, 10.0), flat(3, 2000, -1.0, 2.0));
    let (sum, squares): (f64, f64) = (w.iter().sum(), w.iter().map(|w| w * w).sum());
    for cost in [Cost::Unbinned, Cost::Binned] {
        let model = with_yield(in_bins(5, &[])).cost(cost).build("n * exponential(x, -0.01)").unwrap();
        for (label, mut fit) in fits(&model, &table(&[("x", &x), ("w", &w)])) {
            let result = fit.minimize().unwrap();
            assert_near(estimate(&result, "n").0, sum, 0.02 * squares.sqrt(), format_args!("{label}, {cost}"));
            assert_relative(estimate(&result, "n").1, squares.sqrt(), 0.003, format_args!("{label}, {cost}"));
            assert_relative(result.categories[0].terms[0].error, squares.sqrt(), 0.003, &label);
        }
    }
}

/// The weights depend on the observable here, and so the older estimate from squared weights would be wrong.
#[test]
fn error_of_a_weighted_mean_is_its_closed_form() {
    let x = draw(4, 3000, |it| it.normal(5.0, 0.5));
    let w: Vec<f64> = x.iter().map(|x| 0.2 + (x - 5.0).powi(2)).collect();
    let sum: f64 = w.iter().sum();
    let mean = x.iter().zip(&w).map(|(x, w)| x * w).sum::<f64>() / sum;
    let error = x.iter().zip(&w).map(|(x, w)| (w * (x - mean)).powi(2)).sum::<f64>().sqrt() / sum;
    for formula in ["gaussian(x, mu, 0.5)", "pdf(exp(-2 * (x - mu)^2))"] {
        let model = in_x(&[("mu", 4.9)]).weight("w").build(formula).unwrap();
        for (label, result) in cpu_results(&model, &table(&[("x", &x), ("w", &w)])) {
            assert_near(estimate(&result, "mu").0, mean, 0.02 * error, format_args!("{label}: {formula}"));
            assert_relative(estimate(&result, "mu").1, error, 0.002, format_args!("{label}: {formula}"));
        }
    }
}

#[test]
fn weighted_cost_has_exact_derivatives_on_every_engine_and_device() {
    let data = table(&[("x", &peak(5, 777)), ("w", &flat(6, 777, -0.5, 2.0))]);
    let mut fits = fits(&in_x(&STARTS).weight("w").build(PEAK).unwrap(), &data);
    assert_derivatives(&mut fits[0].1, &[0.4, 5.1, 0.7, -0.3], "weighted");
    assert_agree(&mut fits, &[0.4, 5.1, 0.7, -0.3], "weighted");
}

#[test]
fn event_without_weight_may_lie_where_the_density_vanishes() {
    let model = in_x(&[]).weight("w").build("pdf(if(x < 5, 1, 0))").unwrap();
    for (label, mut fit) in fits(&model, &table(&[("x", &[1.0, 7.0]), ("w", &[3.0, 0.0])])) {
        assert_relative(fit.nll(&[]).unwrap(), 3.0 * 5.0_f64.ln(), 1e-9, label);
    }
}

#[test]
fn weights_that_are_no_numbers_or_add_up_to_nothing_are_refused() {
    let model = in_x(&[]).weight("w").build("gaussian(x, 5, 1)").unwrap();
    let refusal = |w: [f64; 2]| Fit::new(&model, &table(&[("x", &[4.0, 5.0]), ("w", &w)]), &cpu()).unwrap_err();
    assert!(matches!(refusal([1.0, f64::NAN]), Error::BadValue { name, .. } if name == "w"));
    assert!(refusal([1.0, f64::INFINITY]).to_string().contains("infinite"));
    assert!(refusal([1.0, -2.0]).to_string().contains("add up to -1"));
}
