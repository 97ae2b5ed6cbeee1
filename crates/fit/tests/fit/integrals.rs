//! Numerical integrals and their slopes against closed forms.

use std::f64::consts::{PI, TAU};

use hadrix_fit::{CaveatKind, Fit, ModelBuilder};
use hadrix_test_support::cpu;

use crate::fixture::{assert_near, assert_relative, cpu_fits, declare, evaluate, has_caveat, in_x, table};
use crate::random::flat;

/// Holds the integral of `formula`, and its slope by the parameter `a`, against `exact`. Both show in the extended
/// likelihood of one event, which is put where a branch makes the model 1.
#[track_caller]
fn check(builder: ModelBuilder, formula: &str, a: f64, tolerance: f64, exact: impl Fn(f64) -> f64) {
    let builder = builder.parameter(hadrix_fit::Parameter::new("a", a)).extended(true);
    let model = builder.build(format!("if(x == 0.987654321, 1, {formula})")).unwrap();
    let event = table(&[("x", &[0.987654321]), ("y", &[0.5]), ("z", &[0.5])]);
    let step = 1e-4 * a;
    let difference = |step: f64| (exact(a + step) - exact(a - step)) / (2.0 * step);
    let slope = (4.0 * difference(step) - difference(2.0 * step)) / 3.0;
    for (label, mut fit) in cpu_fits(&model, &event) {
        let (value, gradient, _) = evaluate(&mut fit, &[a]);
        assert_relative(value, exact(a), tolerance, format_args!("{formula}, {label}"));
        for found in gradient {
            let tolerance = (1e3 * tolerance).min(1e-3) * (slope.abs() + exact(a) / a.abs());
            assert_near(found, slope, tolerance, format_args!("slope of {formula}"));
        }
    }
}

#[track_caller]
fn line(formula: &str, a: f64, tolerance: f64, exact: impl Fn(f64) -> f64) {
    check(in_x(&[]), formula, a, tolerance, exact);
}

#[track_caller]
fn square(formula: &str, a: f64, tolerance: f64, exact: impl Fn(f64) -> f64) {
    check(declare(&[("x", -1.0, 1.0), ("y", -1.0, 1.0)], &[]), formula, a, tolerance, exact);
}

#[test]
fn narrow_peak_on_a_background_is_found() {
    for width in [1e-1, 1e-3, 1e-6] {
        line("1 + 1e3 * exp(-0.5 * ((x - 3.21) / a)^2)", width, 1e-10, |a| 10.0 + 1e3 * a * TAU.sqrt());
        line("1 + 1e3 * exp(-0.5 * ((x / 3.21 - 1) / a)^2)", width, 1e-10, |a| 10.0 + 3210.0 * a * TAU.sqrt());
        line("1 + 1e3 * exp(-x / a)", width, 1e-10, |a| 10.0 + 1e3 * a);
        line("1 + exp(-0.5 * (log(x / 2) / a)^2) / x * 1e3", width, 1e-10, |a| 10.0 + 1e3 * a * TAU.sqrt());
        line("1 + 1e3 * x / a * exp(-x / a)", width, 1e-10, |a| 10.0 + 1e3 * a);
        line("1 + 1e3 * ((x - 3.21) / a)^2 * exp(-0.5 * ((x - 3.21) / a)^2)", width, 1e-10, |a| {
            10.0 + 1e3 * a * TAU.sqrt()
        });
        line("a / ((x - 3.21)^2 + a^2)", width, 1e-10, |a| (3.21 / a).atan() + (6.79 / a).atan());
        line("x * a / ((x^2 - 9)^2 + a^2)", width, 1e-9, |a| 0.5 * ((9.0 / a).atan() + (91.0 / a).atan()));
    }
}

#[test]
fn step_is_exact_and_moves_its_height() {
    line("if(x < a, 3, 1)", 4.321, 1e-12, |a| 10.0 + 2.0 * a);
    line("if(x < a, 3, 1)", 5.0, 1e-12, |a| 10.0 + 2.0 * a);
    line("if(a * x >= 7, x, 0)", 2.0, 1e-12, |a| 50.0 - 24.5 / (a * a));
    line("if(abs(x - 3.21) < a, 1e3, 1)", 1e-4, 1e-11, |a| 10.0 + 1998.0 * a);
    line("if(a < x < a + 1e-3, 1e3 * x, 0)", 3.21, 1e-10, |a| a + 5e-4);
    line("if(x < a, 3, 1) * if(x > a, 5, 2)", 4.321, 1e-12, |a| 50.0 + a);
    line("if(x < a, 3, 1) + if(x < 4, 1, 0)", 4.5, 1e-12, |a| 14.0 + 2.0 * a);
}

#[test]
fn rounding_functions_are_steps() {
    line("floor(x / a)", 3.0, 1e-12, |a| 30.0 - 6.0 * a);
    line("ceil(x / a)", 3.0, 1e-12, |a| 40.0 - 6.0 * a);
    line("round(x / a)", 3.0, 1e-12, |a| 30.0 - 4.5 * a);
    line("fmod(x, a)", 3.0, 1e-12, |a| 1.5 * a * a + 0.5 * (10.0 - 3.0 * a).powi(2));
}

#[test]
fn kink_is_exact() {
    line("exp(-abs(x - a))", 3.21, 1e-12, |a| 2.0 - (-a).exp() - (a - 10.0).exp());
    line("max(0, 1 - abs(x - 3.21) / a)", 1e-3, 1e-10, |a| a);
    line("min(x, a)", 3.21, 1e-12, |a| a * (10.0 - 0.5 * a));
}

#[test]
fn square_root_edge_is_integrated() {
    line("sqrt(max(x - a, 0))", 3.21, 1e-10, |a| (10.0 - a).powf(1.5) / 1.5);
    line("if(x < a, x * sqrt(1 - (x / a)^2), 0)", 7.0, 1e-9, |a| a * a / 3.0);
    line("x^a", 0.5, 1e-10, |a| 10.0_f64.powf(a + 1.0) / (a + 1.0));
    line("x^a", -0.5, 1e-7, |a| 10.0_f64.powf(a + 1.0) / (a + 1.0));
    line("(10 - x)^a", -0.3, 1e-7, |a| 10.0_f64.powf(a + 1.0) / (a + 1.0));
    line("if(x > 3.21, a / sqrt(x - 3.21), 0)", 2.0, 1e-6, |a| 2.0 * a * 6.79_f64.sqrt());
}

#[test]
fn oscillation_is_integrated() {
    line("1 + cos(a * x)", 177.7, 1e-6, |a| 10.0 + (10.0 * a).sin() / a);
}

#[test]
fn formula_of_two_observables_is_integrated() {
    square("exp(-(x^2 - 2 * a * x * y + y^2) / 0.002)", 0.9, 1e-9, |a| TAU * 0.001 / (1.0 - a * a).sqrt());
    square("1 + 1e6 * exp(-((x - 0.3)^2 + (y + 0.2)^2) / a^2)", 1e-3, 1e-9, |a| 4.0 + 1e6 * PI * a * a);
    square("exp(-(x - y)^2 / a^2)", 1e-3, 1e-8, |a| 2.0 * a * PI.sqrt() - a * a);
    square("if(x + y < a, 1, 0)", 0.37, 1e-8, |a| 4.0 - 0.5 * (2.0 - a).powi(2));
    square("if(x^2 + y^2 < a^2, 1, 0)", 0.7, 1e-7, |a| PI * a * a);
}

#[test]
fn formula_of_three_observables_is_integrated() {
    let cube = || declare(&[("x", 0.0, 1.0), ("y", 0.0, 1.0), ("z", 0.0, 1.0)], &[]);
    check(cube(), "exp(a * (x + y + z)) + x * y * z", 1.3, 1e-10, |a| (a.exp_m1() / a).powi(3) + 0.125);
}

#[test]
fn formula_of_four_observables_is_refused_unless_it_splits() {
    let names = ["x", "y", "z", "w"];
    let (builder, event) =
        (declare(&names.map(|name| (name, 0.0, 1.0)), &[]), table(&names.map(|name| (name, &[0.5][..]))));
    let error = builder.clone().build("sqrt(x + y + z + w)").unwrap().density(&event).unwrap_err();
    assert!(error.to_string().contains("at most 3 observables"), "{error}");
    let density = builder.build("pdf(x * y^2) * (z + w)").unwrap().density(&event).unwrap();
    assert_relative(density[0], 0.125 * 6.0, 1e-12, "the density");
}

#[test]
fn integral_that_is_out_of_reach_is_reported() {
    for formula in ["1 / x", "x^-0.99", "1 + sin(1e6 * x^2)", "1 / abs(x - 3.21)"] {
        let mut fit =
            Fit::new(&in_x(&[]).build(formula).unwrap(), &table(&[("x", &flat(1, 1000, 0.0, 10.0))]), &cpu()).unwrap();
        let result = fit.at_start().unwrap();
        assert!(has_caveat(&result, CaveatKind::InexactIntegral), "{formula}: {result}");
    }
}

#[test]
fn term_whose_integral_is_zero_is_not_reported_as_inexact() {
    let model = in_x(&[("a", 0.001)]).build("exponential(x, -0.1) + a * sin(pi * x)").unwrap();
    let result = Fit::new(&model, &table(&[("x", &flat(1, 1000, 0.0, 10.0))]), &cpu()).unwrap().at_start().unwrap();
    assert!(result.is_valid(), "{result}");
}

#[test]
fn peak_that_exhausts_the_panels_is_integrated_or_reported() {
    let cube = declare(&[("x", 0.0, 1.0), ("y", 0.0, 1.0), ("z", 0.0, 1.0)], &[]).extended(true);
    let model = cube.build("abs(1 + y * z + 1e9 * exp(-abs(x - 0.3) / 2e-9))").unwrap();
    let event = table(&[("x", &[0.5]), ("y", &[0.5]), ("z", &[0.5])]);
    let result = Fit::new(&model, &event, &cpu()).unwrap().at_start().unwrap();
    assert!(
        (result.categories[0].terms[0].value - 5.25).abs() < 1e-6 || has_caveat(&result, CaveatKind::InexactIntegral),
        "{result}"
    );
}

#[test]
fn comb_of_narrow_peaks_is_integrated_or_reported() {
    for peaks in [20, 300] {
        let peak = |index: u32| format!(" + 1e5 * exp(-((x - {}) / 1e-6)^2)", (f64::from(index) + 0.37) / 30.1);
        let model =
            in_x(&[]).extended(true).build(format!("abs(1{})", (0..peaks).map(peak).collect::<String>())).unwrap();
        let result = Fit::new(&model, &table(&[("x", &[0.5])]), &cpu()).unwrap().at_start().unwrap();
        let is_right = (result.categories[0].terms[0].value - 10.0 - 0.1 * PI.sqrt() * f64::from(peaks)).abs() < 1e-6;
        assert!(is_right || (peaks > 20 && has_caveat(&result, CaveatKind::InexactIntegral)), "{result}");
    }
}
