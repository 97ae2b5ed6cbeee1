//! Fits in which a parameter moves a kink or a step.

use hadrix_fit::{CaveatKind, Observable};

use crate::fixture::{assert_near, assert_relative, cpu_results, estimate, has_caveat, in_x, table};
use crate::random::{Random, draw, flat};

#[test]
fn laplace_centre_is_the_median_with_the_error_of_its_information() {
    for (seed, formula) in (1..).zip([
        "exp(-abs(x - mu) / b)",
        "if(x < mu, exp((x - mu) / b), exp((mu - x) / b))",
        "exp(min(x - mu, mu - x) / b)",
        "exp(-sqrt((x - mu)^2) / b)",
    ]) {
        let mut x = draw(seed, 10_001, |it| 5.0 + 0.3 * (it.uniform(0.0, 1.0) / it.uniform(0.0, 1.0)).ln());
        x.sort_by(f64::total_cmp);
        let model = in_x(&[("mu", 4.7), ("b", 0.4)]).build(formula).unwrap();
        for (label, result) in cpu_results(&model, &table(&[("x", &x)])) {
            let what = format!("{formula}, {label}: {result}");
            assert!(result.is_valid(), "{what}");
            assert_near(estimate(&result, "mu").0, x[5000], 0.3 * 0.003, &what);
            assert_relative(estimate(&result, "mu").1, 0.003, 0.2, &what);
            assert_relative(estimate(&result, "b").1, 0.003, 0.05, &what);
        }
    }
}

#[test]
fn step_that_a_free_parameter_moves_is_reported() {
    let (c, mut random) = (flat(1, 1000, 0.0, 10.0), Random(2));
    let x: Vec<f64> = c.iter().map(|&c| random.exponential(if c < 4.0 { -0.5 } else { -0.1 })).collect();
    let data = table(&[("x", &x), ("c", &c)]);
    for (formula, is_observable) in [
        ("if(x < edge, 1, exp(lam))", false),
        ("exp(lam * floor(x / edge))", false),
        ("if(c < edge, exponential(x, lam), exponential(x, -0.1))", false),
        ("if(c < edge, exponential(x, lam), exponential(x, -0.1))", true),
        ("exponential(x, if(c < edge, lam, -0.1))", false),
    ] {
        let builder = in_x(&[("lam", -0.4), ("edge", 3.5)]);
        let builder = if is_observable { builder.observable(Observable::new("c", 0.0, 10.0)) } else { builder };
        for (label, result) in cpu_results(&builder.build(formula).unwrap(), &data) {
            let caveat = result.caveats.iter().find(|caveat| caveat.kind == CaveatKind::Discontinuous);
            assert!(caveat.is_some_and(|it| it.message.contains("moves with `edge`,")), "{formula}, {label}: {result}");
        }
    }
}

#[test]
fn end_of_a_uniform_density_is_reported_as_a_step() {
    let model = in_x(&[("edge", 8.0)]).build("if(x < edge, 1, 0)").unwrap();
    for (label, result) in cpu_results(&model, &table(&[("x", &flat(3, 200, 0.0, 6.0))])) {
        assert!(has_caveat(&result, CaveatKind::Discontinuous), "{label}: {result}");
    }
}

#[test]
fn fixed_step_leaves_a_binomial_error() {
    let x = [flat(4, 300, 0.0, 5.0), flat(5, 700, 5.0, 10.0)].concat();
    let model = in_x(&[("p", 0.5)]).build("if(x < 5, p, 1 - p)").unwrap();
    for (label, result) in cpu_results(&model, &table(&[("x", &x)])) {
        assert!(result.is_valid(), "{label}: {result}");
        assert_near(estimate(&result, "p").0, 0.3, 3e-4, &label);
        assert_relative(estimate(&result, "p").1, 0.000_21_f64.sqrt(), 0.002, &label);
    }
}

#[test]
fn threshold_that_rises_from_zero_is_no_step() {
    let edge = |it: &mut Random| 3.0 + 7.0 * it.uniform(0.0, 1.0).powf(1.0 / 1.5);
    let x = [draw(6, 3000, edge), flat(7, 1000, 0.0, 10.0)].concat();
    let model = in_x(&[("f", 0.7), ("edge", 2.8)]).build("f * pdf(if(x > edge, sqrt(x - edge), 0)) + (1 - f)").unwrap();
    for (label, result) in cpu_results(&model, &table(&[("x", &x)])) {
        assert!(!has_caveat(&result, CaveatKind::Discontinuous), "{label}: {result}");
        assert_near(estimate(&result, "edge").0, 3.0, 0.15, format_args!("{label}: {result}"));
    }
}
