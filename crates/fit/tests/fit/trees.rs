//! Properties of random models in the observables `x` and `y`, with a column `c`.

use hadrix_fit::{Model, Observable, Table};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::fixture::{assert_agree, assert_derivatives, assert_near, assert_relative, cpu_fits, in_x, starts, table};
use crate::random::flat;

/// Shapes and formulas in `@`. They are smooth, but for the Crystal Ball's junction.
const PLAIN: [&str; 11] = [
    "gaussian(@, mu, sigma)",
    "gaussian(@, 10 - mu, wide)",
    "exponential(@, lam)",
    "exponential(@, -1 / wide)",
    "crystal_ball(@, mu, sigma, alpha, 3)",
    "crystal_ball(@, 5, wide, -alpha, n)",
    "chebyshev(@, lam, f / 3)",
    "polynomial(@, n, lam / 2, f / 10)",
    "pdf(1 / (1 + ((@ - mu) / wide)^2))",
    "pdf(@^2 + n)",
    "pdf(@, 1)",
];

fn plain(observable: &'static str) -> impl Strategy<Value = String> {
    select(&PLAIN[..]).prop_map(move |text| text.replace('@', observable))
}

/// Trees whose inner nodes are `forms`, with `A` and `B` for the children.
fn grown(leaf: BoxedStrategy<String>, depth: u32, forms: &'static [&'static str]) -> BoxedStrategy<String> {
    let join = move |inner: BoxedStrategy<String>| {
        (select(forms), inner.clone(), inner)
            .prop_map(|(form, a, b)| format!("({})", form.replace('A', &a).replace('B', &b)))
    };
    leaf.prop_recursive(depth, 8, 2, join).boxed()
}

/// A function of one observable, which may need quadrature.
fn line(observable: &'static str) -> BoxedStrategy<String> {
    const FORMS: [&str; 10] = [
        "f * A + (1 - f) * B",
        "n * A + sigma * B",
        "A + f",
        "A * B",
        "pdf(A * B)",
        "pdf(A + n * B)",
        "sqrt(A + f * B)",
        "A / (1 + B)",
        "if(lam > 0, A, B)",
        "if(@ < 4, A, B)",
    ];
    grown(plain(observable).boxed(), 2, &FORMS).prop_map(move |text| text.replace('@', observable)).boxed()
}

/// Those whose integral differs between events do so in closed form.
fn conditional() -> BoxedStrategy<String> {
    const FORMS: [&str; 6] = [
        "f * A + (1 - f) * B",
        "c * A + B",
        "pdf(c * A + n * B)",
        "if(c > 1, A, B)",
        "if(c > 0.8 and lam < 0, A, B)",
        "A + c",
    ];
    let shapes =
        ["gaussian(x, mu, sigma * c)", "exponential(x, lam * c)", "crystal_ball(x, mu + c, wide, alpha * c, n)"];
    grown(prop_oneof![line("x"), select(shapes.to_vec()).prop_map(String::from)].boxed(), 2, &FORMS)
}

fn plane() -> BoxedStrategy<String> {
    const FORMS: [&str; 5] =
        ["f * A + (1 - f) * B", "n * A + B", "pdf(A + f * B)", "if(y < 6, A, B)", "if(lam < 0, A, B)"];
    let leaf = prop_oneof![
        (line("x"), line("y")).prop_map(|(x, y)| format!("{x} * {y}")),
        line("y").prop_map(|y| format!("gaussian(x, mu + lam * y, sigma) * {y}")),
        plain("x").prop_map(|x| format!("(f * exponential(y, lam * x / 5) + chebyshev(y, f)) * {x}")),
        plain("x"),
        plain("y"),
    ];
    grown(leaf.boxed(), 2, &FORMS)
}

fn values() -> impl Strategy<Value = [f64; 6]> {
    let lam = prop_oneof![-0.4..-0.01, 0.01..0.4];
    (0.1..0.9, -1.0..11.0, 1.5..4.0, lam, 0.5..2.0, 0.8..5.0).prop_map(Into::into)
}

fn model(formula: &str, values: [f64; 6], has_y: bool, extended: bool) -> Model {
    let parameters: Vec<_> = ["f", "mu", "sigma", "lam", "alpha", "n"].into_iter().zip(values).collect();
    let builder = in_x(&parameters).define("wide", "hypot(sigma, 2 * f)").extended(extended);
    let builder = if has_y { builder.observable(Observable::new("y", 0.0, 10.0)) } else { builder };
    builder.build(formula).unwrap()
}

fn events() -> Table {
    table(&[("x", &flat(1, 9, 0.0, 10.0)), ("y", &flat(2, 9, 0.0, 10.0)), ("c", &flat(3, 9, 0.5, 1.5))])
}

/// The nodes and weights of the 3-point Gauss rule on equal panels from 0 to 10.
fn rule(panels: usize) -> Vec<(f64, f64)> {
    let (half, node) = (5.0 / panels as f64, 0.6_f64.sqrt());
    let panel = |index: usize| {
        [(-node, 5.0), (0.0, 8.0), (node, 5.0)]
            .map(|(at, weight)| (half * ((2 * index + 1) as f64 + at), half * weight / 9.0))
    };
    (0..panels).flat_map(panel).collect()
}

fn assert_consistent(model: &Model) {
    let (mut fits, at) = (cpu_fits(model, &events()), starts(model));
    assert_agree(&mut fits, &at, "the engines");
    assert_derivatives(&mut fits[0].1, &at, "the fused engine");

    let mut expected: f64 = model.density(&events()).unwrap().iter().map(|density| -density.ln()).sum();
    let result = fits[0].1.at_start().unwrap();
    let total: f64 = result.terms().map(|term| term.value).sum();
    match model.is_extended() {
        true => expected += total - 9.0 * total.ln(),
        false => assert_near(total, 1.0, 1e-12, "the shares"),
    }
    assert_relative(result.nll, expected, 1e-11, "the likelihood");
    assert!(result.is_valid(), "{result}");

    let has_y = model.observables().len() > 1;
    let (along_x, along_y) = if has_y { (rule(30), rule(30)) } else { (rule(400), vec![(0.0, 1.0)]) };
    let grid: Vec<_> = along_x.iter().flat_map(|x| along_y.iter().map(move |y| [x.0, y.0, x.1 * y.1])).collect();
    let [x, y, weights] = [0, 1, 2].map(|index| grid.iter().map(|point| point[index]).collect::<Vec<_>>());
    for c in [0.6, 1.3] {
        let density = model.density(&table(&[("x", &x), ("y", &y), ("c", &vec![c; x.len()])])).unwrap();
        let integral = density.iter().zip(&weights).map(|(density, weight)| density * weight).sum();
        assert_near(integral, 1.0, if has_y { 1e-4 } else { 1e-7 }, "the integral");
    }
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        max_shrink_iters: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(80))]

    #[test]
    fn model_in_one_observable_is_consistent(formula in line("x"), values in values(), extended: bool) {
        assert_consistent(&model(&formula, values, false, extended));
    }

    #[test]
    fn conditional_model_is_consistent(formula in conditional(), values in values()) {
        assert_consistent(&model(&formula, values, false, false));
    }
}

proptest! {
    #![proptest_config(config(20))]

    #[test]
    fn model_in_two_observables_is_consistent(formula in plane(), values in values(), extended: bool) {
        assert_consistent(&model(&formula, values, true, extended));
    }
}
