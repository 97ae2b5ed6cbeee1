//! What a formula means, against densities written out here.

use hadrix_fit::dalitz::Decay;
use hadrix_fit::{Fit, Model, ModelBuilder};
use hadrix_test_support::cpu;

use crate::derivatives::events;
use crate::fixture::{
    assert_derivatives, assert_near, assert_relative, column, cpu_fits, cpu_results, declare, estimate, evaluate,
    exponential, gaussian, in_x, moments, phi, starts, table, warns,
};
use crate::random::{Random, draw, flat};

const X: [f64; 2] = [0.0, 10.0];
const Y: [f64; 2] = [-1.0, 2.0];
const PARAMETERS: [(&str, f64); 4] = [("f", 0.3), ("mu", 4.0), ("sigma", 1.5), ("lam", -0.2)];

fn line() -> ModelBuilder {
    in_x(&PARAMETERS).define("g", "gaussian(x, mu, sigma)").define("e", "exponential(x, lam)")
}

fn plane() -> ModelBuilder {
    line().observable(hadrix_fit::Observable::new("y", Y[0], Y[1])).define("h", "exponential(y, lam)")
}

fn g(x: f64) -> f64 {
    gaussian(x, 4.0, 1.5, X)
}

fn e(x: f64) -> f64 {
    exponential(x, -0.2, X)
}

fn h(y: f64) -> f64 {
    exponential(y, -0.2, Y)
}

/// `density` takes `x`, `y` and `c`. An extended model's expected count is `count`.
#[track_caller]
fn assert_likelihood(model: &Model, count: Option<f64>, density: impl Fn(f64, f64, f64) -> f64) {
    let data = events();
    let [x, y, c] = ["x", "y", "c"].map(|name| column(&data, name));
    let mut nll = count.unwrap_or(0.0);
    for (row, found) in model.density(&data).unwrap().into_iter().enumerate() {
        let expected = density(x[row], y[row], c[row]);
        assert_relative(found, expected, 1e-10, format_args!("{model:?}"));
        nll -= (count.unwrap_or(1.0) * expected).ln();
    }
    for (label, mut fit) in cpu_fits(model, &data) {
        assert_near(fit.nll(&starts(model)).unwrap(), nll, 1e-8, format_args!("{label}: {model:?}"));
        assert_derivatives(&mut fit, &starts(model), format_args!("{label}: {model:?}"));
    }
}

#[track_caller]
fn assert_means(builder: ModelBuilder, formula: &str, density: impl Fn(f64, f64, f64) -> f64) {
    assert_likelihood(&builder.build(formula).unwrap(), None, density);
}

#[test]
fn sum_is_divided_by_its_integral_however_it_is_written() {
    for formula in
        ["f * g + (1 - f) * e", "3 * g + 7 * e", "e - f * (e - g)", "(g * 3 - -7 * e) / sigma", "pdf(g / 7 + e / 3)"]
    {
        assert_means(line(), formula, |x, _, _| 0.3 * g(x) + 0.7 * e(x));
    }
}

#[test]
fn inner_sum_keeps_its_weight_unless_it_is_in_a_pdf() {
    assert_means(line(), "0.5 * (g + 2 * e) + e", |x, _, _| 0.2 * g(x) + 0.8 * e(x));
    assert_means(line(), "3 * pdf(g + 2 * e) + e", |x, _, _| 0.25 * g(x) + 0.75 * e(x));
}

#[test]
fn constant_beside_a_density_is_a_flat_density() {
    assert_means(line(), "f * g + (1 - f)", |x, _, _| 0.3 * g(x) + 0.07);
    assert_means(line(), "f * g + (1 - f) * pdf(x, 1)", |x, _, _| 0.3 * g(x) + 0.07);
    assert_means(plane(), "f * g * h + (1 - f)", |x, y, _| 0.3 * g(x) * h(y) + 0.7 / 30.0);
}

#[test]
fn constant_in_a_plain_formula_is_a_number() {
    assert_means(line(), "1 + f * x", |x, _, _| (1.0 + 0.3 * x) / 25.0);
    assert_means(line(), "g + pdf(1 + f * x)", |x, _, _| 0.5 * g(x) + (1.0 + 0.3 * x) / 50.0);
}

#[test]
fn term_that_lacks_an_observable_is_flat_in_it() {
    assert_means(plane(), "g", |x, _, _| g(x) / 3.0);
    assert_means(plane(), "f * g + (1 - f) * h", |x, y, _| 0.1 * g(x) + 0.07 * h(y));
    assert_means(plane(), "f * (g * h + e) / 2 + (1 - f) * h", |x, y, _| {
        0.15 * g(x) * h(y) + 0.05 * e(x) + 0.07 * h(y)
    });
}

#[test]
fn product_in_one_observable_is_normalised_as_a_whole() {
    // A Gaussian times an exponential is a Gaussian, moved by lam sigma^2.
    assert_means(line(), "g * e", |x, _, _| gaussian(x, 3.55, 1.5, X));
    assert_means(plane(), "g * h * e", |x, y, _| gaussian(x, 3.55, 1.5, X) * h(y));
    assert_means(line(), "g / e", |x, _, _| gaussian(x, 4.45, 1.5, X));
    assert_means(line(), "g^4", |x, _, _| gaussian(x, 4.0, 0.75, X));
    assert_means(line(), "f * pdf(g * e) + (1 - f) * e", |x, _, _| 0.3 * gaussian(x, 3.55, 1.5, X) + 0.7 * e(x));
}

#[test]
fn shape_is_normalised_for_each_value_of_another_observable() {
    assert_means(plane(), "gaussian(x, 5 * y, sigma) * h", |x, y, _| gaussian(x, 5.0 * y, 1.5, X) * h(y));
    assert_means(plane(), "gaussian(x, 5 * y, sigma)", |x, y, _| gaussian(x, 5.0 * y, 1.5, X) / 3.0);
    assert_means(plane(), "(y + 1) * gaussian(x, y, sigma)", |x, y, _| gaussian(x, y, 1.5, X) * (y + 1.0) / 4.5);
}

#[test]
fn model_is_normalised_for_each_value_of_a_column() {
    assert_means(line(), "gaussian(x, mu, 3 * sigma * c)", |x, _, c| gaussian(x, 4.0, 4.5 * c, X));
    assert_means(line(), "c * g + f * e", |x, _, c| (c * g(x) + 0.3 * e(x)) / (c + 0.3));
    assert_means(line(), "c * g", |x, _, _| g(x));
    assert_means(line(), "c / 2 * g + (1 - c / 2)", |x, _, c| 0.5 * c * g(x) + 0.1 - 0.05 * c);
    assert_means(line(), "if(c > 1, 2 * g, e) + e", |x, _, c| if c > 1.0 { (2.0 * g(x) + e(x)) / 3.0 } else { e(x) });
}

#[test]
fn formula_is_normalised_for_each_value_of_a_column_that_factors_out() {
    assert_means(line(), "c * exp(lam * x)", |x, _, _| e(x));
    assert_means(plane(), "-(c - 2 - x / c) / (y + 2)", |x, y, c| {
        (2.0 - c + x / c) / (y + 2.0) / ((20.0 - 10.0 * c + 50.0 / c) * 4.0_f64.ln())
    });
    // The mean of `x` in `e`.
    let mean = 5.0 - 10.0 / 2.0_f64.exp_m1();
    assert_means(line(), "e * (1 + f * c * x)", |x, _, c| e(x) * (1.0 + 0.3 * c * x) / (1.0 + 0.3 * c * mean));
    assert_means(line(), "1 + f * c * x", |x, _, c| (1.0 + 0.3 * c * x) / (10.0 + 15.0 * c));
    assert_means(line(), "g + pdf(if(c > 1, x, 10 - x))", |x, _, c| {
        0.5 * g(x) + if c > 1.0 { x } else { 10.0 - x } / 100.0
    });
}

#[test]
fn branch_on_an_observable_is_normalised_as_a_whole() {
    let below = (phi(-1.0 / 1.5) - phi(-4.0 / 1.5)) / (phi(4.0) - phi(-4.0 / 1.5));
    let above = (e(3.0) - e(10.0)) / 0.2;
    assert_means(line(), "if(x < 3, g, e)", |x, _, _| if x < 3.0 { g(x) } else { e(x) } / (below + above));
    assert_means(plane(), "if(y < 0, g, 2 * e)", |x, y, _| if y < 0.0 { g(x) } else { 2.0 * e(x) } / 5.0);
}

#[test]
fn branch_that_is_not_taken_may_be_invalid() {
    let nll: f64 = column(&events(), "x").into_iter().map(|x| -(0.5 * (g(x) + e(x))).ln()).sum();
    for formula in ["g + if(lam > 0, gaussian(x, mu, sqrt(lam)), e)", "g + if(c > 9, gaussian(x, mu, sqrt(lam)), e)"] {
        let (mut model, at) = (line().build(formula).unwrap(), PARAMETERS.map(|(_, start)| start));
        model.set("lam", 0.2).unwrap();
        for (label, mut fit) in cpu_fits(&model, &events()) {
            assert_relative(fit.nll(&at).unwrap(), nll, 1e-12, format_args!("{formula}, {label}"));
            for (index, slope) in evaluate(&mut fit, &at).1.into_iter().enumerate() {
                let [above, below] = [1e-5, -1e-5].map(|step| {
                    let mut moved = at;
                    moved[index] += step;
                    fit.nll(&moved).unwrap()
                });
                assert_near(slope, (above - below) / 2e-5, 1e-5, formula);
            }
        }
    }
    assert_means(line(), "g + if(c > 1, gaussian(x, mu, sigma * sqrt(c - 1)), e)", |x, _, c| {
        0.5 * (g(x) + if c > 1.0 { gaussian(x, 4.0, 1.5 * (c - 1.0).sqrt(), X) } else { e(x) })
    });
}

#[test]
fn integral_of_an_extended_model_is_the_expected_count() {
    let check = |builder: ModelBuilder, formula: &str, count: f64, density: &dyn Fn(f64, f64, f64) -> f64| {
        assert_likelihood(&builder.extended(true).build(formula).unwrap(), Some(count), density);
    };
    check(line(), "100 * f * g + 20 * e", 50.0, &|x, _, _| 0.6 * g(x) + 0.4 * e(x));
    check(plane(), "100 * f * g + 20", 50.0, &|x, _, _| 0.2 * g(x) + 0.4 / 30.0);
    check(line(), "100 * f", 30.0, &|_, _, _| 0.1);
    check(line(), "mu * exp(lam * x)", 20.0 * -(-2.0_f64).exp_m1(), &|x, _, _| e(x));
    check(line(), "mu * pdf(c * g + e)", 4.0, &|x, _, c| (c * g(x) + e(x)) / (c + 1.0));
    check(line(), "mu * if(c > 1, g, e)", 4.0, &|x, _, c| if c > 1.0 { g(x) } else { e(x) });
}

#[test]
fn expected_count_that_depends_on_a_column_is_refused() {
    let error = Fit::new(&line().extended(true).build("mu * c * g").unwrap(), &events(), &cpu()).unwrap_err();
    assert!(error.to_string().contains("cannot depend on a column"), "{error}");
}

#[test]
fn coefficient_that_is_no_yield_gets_a_warning_and_its_integral_is_reported() {
    let data = table(&[("x", &draw(1, 2500, |random| random.exponential(-0.3)))]);
    let build = |formula| in_x(&[("n", 900.0), ("lam", -0.2)]).extended(true).build(formula).unwrap();
    for (label, result) in cpu_results(&build("n * exp(lam * x)"), &data) {
        assert!(result.is_valid() && warns(&result, "is not its yield"), "{label}: {result}");
        let ((n, _), (lam, _)) = (estimate(&result, "n"), estimate(&result, "lam"));
        assert_relative(result.categories[0].terms[0].value, n * (10.0 * lam).exp_m1() / lam, 1e-10, &label);
        assert_near(result.categories[0].terms[0].value, 2500.0, 1.0, &label);
        assert_relative(result.categories[0].terms[0].error, 50.0, 0.005, &label);
    }
    for (label, result) in cpu_results(&build("n * pdf(exp(lam * x))"), &data) {
        assert!(result.is_valid() && result.warnings.is_empty(), "{label}: {result}");
        assert_near(estimate(&result, "n").0, 2500.0, 1.0, &label);
    }
}

#[test]
fn coefficient_that_is_no_share_gets_a_warning() {
    let result = Fit::new(&line().build("f * g + e").unwrap(), &events(), &cpu()).unwrap().at_start().unwrap();
    assert!(warns(&result, "is not its share"), "{result}");
    assert_relative(result.categories[0].terms[0].value, 0.3 / 1.3, 1e-12, "the share of g");
}

#[test]
fn per_event_resolution_gives_the_weighted_mean() {
    let (c, mut random) = (flat(1, 2000, 0.05, 0.6), Random(2));
    let x: Vec<f64> = c.iter().map(|&c| random.normal(5.0, c)).collect();
    let weight: f64 = c.iter().map(|c| c.powi(-2)).sum();
    let mean = x.iter().zip(&c).map(|(x, c)| x / (c * c)).sum::<f64>() / weight;
    let scale = moments(&x.iter().zip(&c).map(|(x, c)| ((x - mean) / c).powi(2)).collect::<Vec<_>>()).0.sqrt();
    let model =
        declare(&[("x", 0.0, 10.0)], &[("mu", 4.9), ("scale", 1.2)]).build("gaussian(x, mu, scale * c)").unwrap();
    for (label, result) in cpu_results(&model, &table(&[("x", &x), ("c", &c)])) {
        assert!(result.is_valid() && warns(&result, "takes `c` from the data"), "{label}: {result}");
        assert_near(estimate(&result, "mu").0, mean, 0.02 / weight.sqrt(), &label);
        assert_relative(estimate(&result, "mu").1, scale / weight.sqrt(), 0.002, &label);
    }
}

#[test]
fn density_and_amplitudes_refuse_text_for_an_observable() {
    let decay = Decay::new("d", 1.86, [0.14; 3]).observables("x", "y");
    let model = declare(&[("x", 0.0, 3.0), ("y", 0.0, 3.0)], &[]).decay(decay).build("d").unwrap();
    let points = table(&[("x", &[1.0])]).with_text("y", ["1.2"]).unwrap();
    for error in [model.density(&points).unwrap_err(), model.amplitudes("d", &points).unwrap_err()] {
        assert!(error.to_string().contains("`y` holds text"), "{error}");
    }
}
