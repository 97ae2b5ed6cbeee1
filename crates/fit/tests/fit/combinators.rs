//! Convolution, composition, choices, and shapes of several observables.

use hadrix_fit::{CaveatKind, Fit, Model, ModelBuilder, Observable, Table};
use hadrix_test_support::cpu;

use crate::fixture::{
    assert_agree, assert_derivatives, assert_near, assert_relative, column, declare, estimate, exponential, fits,
    gaussian, has_caveat, in_x, moments, phi, starts, table,
};
use crate::random::{draw, flat};

const X: [f64; 2] = [0.0, 10.0];

pub fn events() -> Table {
    table(&[("x", &flat(1, 40, 2.0, 8.0)), ("y", &flat(2, 40, 0.0, 2.0)), ("c", &flat(3, 40, 0.5, 1.5))])
}

fn line() -> ModelBuilder {
    in_x(&[("mu", 4.0), ("sigma", 0.8), ("a", 0.6)])
}

fn plane() -> ModelBuilder {
    line().observable(Observable::new("y", 0.0, 2.0))
}

/// `density` takes `x`, `y` and `c`.
#[track_caller]
pub fn assert_density(model: &Model, tolerance: f64, density: impl Fn(f64, f64, f64) -> f64) {
    let (data, mut nll) = (events(), 0.0);
    let [x, y, c] = ["x", "y", "c"].map(|name| column(&data, name));
    for (row, found) in model.density(&data).unwrap().into_iter().enumerate() {
        assert_relative(found, density(x[row], y[row], c[row]), tolerance, format_args!("{model:?} at {}", x[row]));
        nll -= found.ln();
    }
    let mut fits = fits(model, &data);
    assert_near(fits[0].1.nll(&starts(model)).unwrap(), nll, 1e-3, format_args!("{model:?}"));
    assert_derivatives(&mut fits[0].1, &starts(model), format_args!("{model:?}"));
    assert_agree(&mut fits, &starts(model), format_args!("{model:?}"));
}

#[track_caller]
fn assert_same(builder: ModelBuilder, [formula, closed]: [&str; 2], tolerance: f64) {
    let (closed, data) = (builder.clone().build(closed).unwrap(), events());
    let (expected, x) = (closed.density(&data).unwrap(), column(&data, "x"));
    assert_density(&builder.build(formula).unwrap(), tolerance, |at, _, _| {
        expected[x.iter().position(|&x| x == at).unwrap()]
    });
}

pub fn smeared() -> Model {
    line().build("convolve(x, gaussian(x, mu, sigma), gaussian(x, 1, a))").unwrap()
}

#[test]
fn gaussians_convolve_to_the_sum_of_their_means_and_variances() {
    assert_density(&smeared(), 1e-9, |x, _, _| gaussian(x, 5.0, 1.0, X));
}

#[test]
fn convolution_resolves_a_factor_that_is_far_narrower_than_the_range() {
    assert_same(
        line(),
        ["convolve(x, breit_wigner(x, mu, a), gaussian(x, 0, sigma / 500))", "voigtian(x, mu, a, sigma / 500)"],
        1e-8,
    );
    assert_same(
        line(),
        ["convolve(x, breit_wigner(x, mu, a / 500), gaussian(x, 0, sigma))", "voigtian(x, mu, a / 500, sigma)"],
        1e-8,
    );
}

#[test]
fn convolution_follows_a_step_that_a_parameter_moves() {
    let decay = "convolve(x, exponential(x, -a) * step(x, mu), gaussian(x, 0, sigma))";
    assert_same(line(), [decay, "exp_gaussian(x, mu, sigma, a)"], 1e-8);
}

#[test]
fn resolution_counts_only_within_its_range() {
    let boxed = line().build("convolve(x, gaussian(x, mu, sigma), pdf(x, 1), -0.5, 1.5)").unwrap();
    assert_density(&boxed, 1e-5, |x, _, _| 0.5 * (phi((x - 3.5) / 0.8) - phi((x - 5.5) / 0.8)));
}

#[test]
fn convolution_with_a_resolution_for_each_event_is_normalised_for_each() {
    let model = in_x(&[("a", 0.6)]).build("convolve(x, gaussian(x, 9, 0.8), gaussian(x, 0, a * c))").unwrap();
    let data = table(&[("x", &[7.0, 9.5]), ("c", &[1.0, 2.5])]);
    let nll = -gaussian(7.0, 9.0, 1.0, X).ln() - gaussian(9.5, 9.0, 1.7, X).ln();
    assert_near(Fit::new(&model, &data, &cpu()).unwrap().nll(&[0.6]).unwrap(), nll, 1e-4, "two events");
}

#[test]
fn convolution_far_from_zero_generates_and_fits_back() {
    let model = declare(&[("m", 5000.0, 5600.0)], &[("mu", 5280.0), ("s", 12.0)]);
    let model = model.build("convolve(m, gaussian(m, mu, 5), gaussian(m, 0, s))").unwrap();
    let data = model.generator().events(1000).seed(1).generate().unwrap();
    let (result, (mean, width)) =
        (Fit::new(&model, &data, &cpu()).unwrap().minimize().unwrap(), moments(&column(&data, "m")));
    assert!(result.is_valid() && (width - 13.0).abs() < 1.0, "{result}");
    assert_near(estimate(&result, "mu").0, mean, 0.01, &result);
    assert_near(estimate(&result, "s").0.hypot(5.0), width, 0.01, &result);
}

#[test]
fn convolution_that_no_rule_resolves_is_not_valid() {
    let model = in_x(&[("s", 1.0)])
        .build("convolve(x, 1 + if(x^2 / 2 - floor(x^2 / 2) > 0.5, x^2, 0), gaussian(x, 0, s))")
        .unwrap();
    let result = Fit::new(&model, &table(&[("x", &flat(1, 3000, 0.0, 10.0))]), &cpu()).unwrap().at_start().unwrap();
    assert!(has_caveat(&result, CaveatKind::InexactIntegral), "{result}");
}

#[test]
fn convolution_that_is_written_wrongly_or_nested_too_deeply_is_refused() {
    for (formula, words) in [
        ("convolve(x, g)", "3 or 5 arguments"),
        ("convolve(x, g, 1)", "must be functions of `x`"),
        ("convolve(x, g, g, 1, -1)", "lower end first"),
        ("convolve(x, g, g, -a, a)", "fixed, finite number"),
        ("convolve(x, g, convolve(x, convolve(x, g, g), g))", "nested more than 2 deep"),
    ] {
        let error = line().define("g", "gaussian(x, 0, 1)").build(formula).unwrap().density(&events()).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

pub fn per_event() -> Model {
    line().build("pdf(exp(-(x - mu - c)^2 / (2 * (sigma * c)^2)))").unwrap()
}

#[test]
fn formula_without_a_closed_integral_is_normalised_for_each_event() {
    assert_density(&per_event(), 1e-9, |x, _, c| gaussian(x, 4.0 + c, 0.8 * c, X));
    // The peak is a ten-thousandth of the range wide, and elsewhere for each event.
    let narrow = line().build("1 + a * exp(-((x - c) / 0.001)^2) / 0.001").unwrap();
    assert_density(&narrow, 1e-9, |_, _, _| 1.0 / (10.0 + 0.6 * std::f64::consts::PI.sqrt()));
    assert_same(line(), ["voigtian(x, mu, 0, sigma * c)", "gaussian(x, mu, sigma * c)"], 1e-9);
}

#[test]
fn shape_of_a_formula_is_normalised_over_the_observables_in_that() {
    assert_density(&line().build("gaussian(-2 * x + a, -mu, sigma)").unwrap(), 1e-12, |x, _, _| {
        gaussian(x, 2.3, 0.4, X)
    });
    assert_density(&line().build("exponential(log(x + 1), a)").unwrap(), 1e-10, |x, _, _| {
        1.6 * (x + 1.0).powf(0.6) / (11.0_f64.powf(1.6) - 1.0)
    });
    assert_density(&plane().build("exponential(x - y, a)").unwrap(), 1e-10, |x, y, _| {
        exponential(x, 0.6, X) * exponential(y, -0.6, [0.0, 2.0])
    });
    assert_density(&line().build("polynomial(exponential(x, a), 0, 0, 1)").unwrap(), 1e-10, |x, _, _| {
        exponential(x, 1.2, X)
    });
    let error = line().build("chebyshev(2 * x, a)").unwrap().density(&events()).unwrap_err();
    assert!(error.to_string().contains("needs an observable"), "{error}");
}

#[test]
fn choice_takes_the_nearest_branch_and_refuses_a_row_without_one() {
    let branches = "gaussian(x, mu, sigma), exponential(x, a), gaussian(x, 6, 2)";
    assert_density(&line().build(format!("choose(bin_index(c, 0.8, 1.2), {branches})")).unwrap(), 1e-12, |x, _, c| {
        match c {
            ..0.8 => gaussian(x, 4.0, 0.8, X),
            ..1.2 => exponential(x, 0.6, X),
            _ => gaussian(x, 6.0, 2.0, X),
        }
    });
    let error = Fit::new(&line().build(format!("choose(2 * c, {branches})")).unwrap(), &events(), &cpu()).unwrap_err();
    assert!(error.to_string().contains("the branches 0 to 2"), "{error}");
}

#[test]
fn polynomial_of_two_observables_has_the_first_power_running_fastest() {
    let model = plane().build("polynomial_nd(x - 1, y, 9, a, sigma, 2, 0.5, mu)").unwrap();
    let total = 20.0 * (9.0 + 0.6 * 4.0 + 0.8 * 730.0 / 30.0 + 2.0 + 0.5 * 4.0 + 4.0 * 4.0 / 3.0);
    assert_density(&model, 1e-12, |x, y, _| {
        (9.0 + 0.6 * (x - 1.0) + 0.8 * (x - 1.0).powi(2) + 2.0 * y + 0.5 * (x - 1.0) * y + 4.0 * y * y) / total
    });
}

#[test]
fn second_width_of_corr_gaussian_grows_with_the_first_distance() {
    let written = "exp(-((x - mu) / sigma)^2 / 2 - ((y - 1) / (0.5 * (1 + a * ((x - mu) / sigma)^2)))^2 / 2)";
    assert_same(plane(), ["corr_gaussian(x, y, mu, sigma, 1, 0.5, a)", written], 1e-9);
}

#[test]
fn example_with_a_resolution_for_each_event_fits_events_that_were_smeared_by_hand() {
    let model = Model::parse(include_str!("../../../../docs/examples/per_event_resolution.toml"), "example").unwrap();
    let is_signal = |event: usize| event % 5 < 3;
    let dt: Vec<f64> = draw(1, 10_000, |it| it.normal(0.0, 0.35));
    let dt: Vec<f64> =
        dt.iter().enumerate().map(|(event, z)| (z + if is_signal(event) { -2.6 } else { -2.1 }).exp()).collect();
    let (decays, noise) =
        (draw(2, dt.len(), |it| -1.5 * it.uniform(0.0, 1.0).ln()), draw(3, dt.len(), |it| it.normal(0.0, 1.2)));
    let t: Vec<f64> =
        (0..dt.len()).map(|event| f64::from(is_signal(event)) * decays[event] + noise[event] * dt[event]).collect();
    for (label, mut fit) in fits(&model, &table(&[("t", &t), ("dt", &dt)])) {
        let result = fit.minimize().unwrap();
        let result = fit.with_goodness(result).unwrap();
        assert!(result.is_valid() && result.warnings.is_empty() && result.goodness.is_some(), "{label}: {result}");
        for (found, truth) in result.parameters.iter().zip(starts(&model)) {
            assert_near(found.value, truth, 3.5 * found.error, format_args!("{label}: {result}"));
        }
    }
}

#[test]
fn conditional_model_takes_its_column_from_the_rows_that_a_fit_would_use() {
    let model = in_x(&[]).cut("c > 0.1").build("gaussian(x, 5, c)").unwrap();
    let rows = table(&[("x", &[5.0; 3]), ("c", &[0.05, 0.2, 0.9])]);
    assert_eq!(column(&model.generator().conditions(&rows).generate().unwrap(), "c"), [0.2, 0.9]);
    let drawn = model.generator().conditions(&rows).events(20_000).generate().unwrap();
    let (x, c) = (column(&drawn, "x"), column(&drawn, "c"));
    assert_near(moments(&c).0, 0.55, 0.01, "the mean width");
    let pulls: Vec<f64> = x.iter().zip(&c).map(|(x, c)| (x - 5.0) / c).collect();
    assert_near(moments(&pulls).1, 1.0, 0.02, "the pulls' width");
}
