//! Gradients and Hessians against finite differences, for each shape and each way to combine them.

use hadrix_fit::{Model, Objective, Order, Table};

use crate::fixture::{assert_agree, assert_derivatives, cpu_fits, declare, fits, in_x, starts, table};
use crate::random::flat;

pub fn events() -> Table {
    table(&[("x", &flat(1, 40, 0.0, 10.0)), ("y", &flat(2, 40, -1.0, 2.0)), ("c", &flat(3, 40, 0.5, 1.5))])
}

/// At the start and at `points`, on every device or only on the CPU.
#[track_caller]
fn check(model: &Model, order: Order, points: &[&[f64]], on_gpu: bool) {
    let mut fits = if on_gpu { fits(model, &events()) } else { cpu_fits(model, &events()) };
    assert_eq!(fits[0].1.order(), order, "{model:?}");
    for at in [&starts(model)[..]].iter().chain(points) {
        assert_agree(&mut fits, at, format_args!("{model:?}"));
        fits.iter_mut().for_each(|(label, fit)| assert_derivatives(fit, at, label));
    }
}

#[test]
fn gaussian_is_exact_with_its_mean_on_and_beyond_the_ends() {
    let model = in_x(&[("mu", 4.0), ("sigma", 2.0)]).build("gaussian(x, mu, sigma)").unwrap();
    let points: &[&[f64]] =
        &[&[0.0, 2.0], &[10.0, 2.0], &[5.0, 2.0], &[-1.0, 2.0], &[-2.0_f64.sqrt(), 2.0], &[70.0, 3.0], &[5.0, 1e3]];
    check(&model, Order::Hessian, points, true);
}

#[test]
fn exponential_is_exact_at_and_around_a_slope_of_zero() {
    let model = in_x(&[("lam", 0.0)]).build("exponential(x, lam)").unwrap();
    check(&model, Order::Hessian, &[&[1e-13], &[-1e-7], &[0.00625], &[-0.00625], &[0.7], &[-30.0], &[30.0]], true);
}

/// The mean, the width and alpha: with the junction and the mean on each end, and with only the core or the tail.
const CRYSTAL_BALLS: [[f64; 3]; 12] = [
    [5.0, 2.0, -0.8],
    [3.0, 2.0, 1.5],
    [7.0, 2.0, -1.5],
    [13.0, 2.0, 1.5],
    [-3.0, 2.0, -1.5],
    [0.0, 2.0, 1.0],
    [10.0, 2.0, 1.0],
    [0.0, 2.0, -1.0],
    [10.0, 2.0, -1.0],
    [30.0, 2.0, 1.0],
    [-8.0, 2.0, 1.0],
    [5.0, 1.0, 0.1],
];

#[test]
fn crystal_ball_is_exact_at_its_junction_and_through_an_exponent_of_one() {
    let model = in_x(&[("mu", 6.0), ("sigma", 1.5), ("alpha", 1.2), ("n", 3.0)]);
    let model = model.build("crystal_ball(x, mu, sigma, alpha, n)").unwrap();
    let with = |n: f64| CRYSTAL_BALLS.map(|[mu, sigma, alpha]| [mu, sigma, alpha, n]);
    let points = [1.0, 1.0 + 1e-9, 0.4, 2.5, 1000.0].map(with).concat();
    check(&model, Order::Hessian, &points.iter().map(|point| &point[..]).collect::<Vec<_>>(), true);
}

#[test]
fn crystal_ball_is_exact_with_a_fixed_exponent() {
    for n in [1.0, 3.0, 2.5, 16.0] {
        let model = in_x(&[("mu", 6.0), ("sigma", 1.5), ("alpha", 1.2)]);
        let model = model.build(format!("crystal_ball(x, mu, sigma, alpha, {n})")).unwrap();
        check(&model, Order::Hessian, &CRYSTAL_BALLS.each_ref().map(|point| &point[..]), n == 3.0);
    }
}

#[test]
fn polynomials_are_exact_with_coefficients_of_zero() {
    for call in ["chebyshev(x, a, b, c3)", "polynomial(x, 1, a, b / 10, c3 / 100)"] {
        let model = in_x(&[("a", 0.3), ("b", -0.2), ("c3", 0.1)]).build(call).unwrap();
        check(&model, Order::Hessian, &[&[0.0; 3]], false);
    }
}

#[test]
fn awkward_shapes_are_exact_inside_a_sum() {
    let model = in_x(&[("f", 0.4), ("mu", 0.0), ("sigma", 2.0), ("alpha", 1.5), ("lam", 0.0)]);
    let model = model
        .build(
            "f * gaussian(x, mu, sigma) + 0.3 * crystal_ball(x, mu, sigma, alpha, 1) + (0.7 - f) * exponential(x, lam)",
        )
        .unwrap();
    let points: &[&[f64]] = &[
        &[0.0, 3.0, 2.0, 1.5, 0.0],
        &[0.6, 10.0, 2.0, -1.0, 0.1],
        &[0.2, 13.0, 2.0, 1.5, -0.00625],
        &[0.2, 5.0, 0.1, 2.0, 1.0],
    ];
    check(&model, Order::Hessian, points, false);
}

#[test]
fn nested_sums_by_yields_with_derived_parameters_are_exact() {
    let model = in_x(&[("ns", 15.0), ("nb", 30.0), ("f", 0.6), ("mu", 5.0), ("width", 0.2), ("c1", -0.2)])
        .define("sigma", "exp(width)")
        .define("peak", "f * gaussian(x, mu, sigma) + (1 - f) * gaussian(x, mu, 2 * sigma)")
        .extended(true);
    let model = model.build("ns * peak + nb * chebyshev(x, c1)").unwrap();
    check(&model, Order::Hessian, &[&[0.0, 30.0, 1.0, 5.0, 0.0, 0.0], &[-2.0, 40.0, 0.0, 5.0, 0.0, 0.0]], false);
}

/// Products, a conditional factor, and branches on a column and on a parameter.
pub fn branching() -> Model {
    let parameters = [("f", 0.4), ("mu", 5.0), ("sigma", 1.5), ("k", 0.5), ("lam", -0.2)];
    declare(&[("x", 0.0, 10.0), ("y", -1.0, 2.0)], &parameters)
        .define("signal", "gaussian(x, mu + k * y, sigma * c) * exponential(y, k)")
        .define("other", "if(c > 1, exponential(x, lam), if(k > 0, chebyshev(x, lam), gaussian(x, mu, 3)))")
        .build("f * signal + (1 - f) * other * polynomial(y, 2, k)")
        .unwrap()
}

#[test]
fn products_branches_and_conditional_columns_are_exact() {
    check(&branching(), Order::Hessian, &[&[0.3, 4.0, 1.0, -0.5, 0.3]], true);
}

/// Numerical integrals inside each other, and a branch on the observable.
pub fn numerical() -> Model {
    in_x(&[("f", 0.4), ("mu", 5.0), ("sigma", 1.5), ("k", 0.3)])
        .define("core", "pdf(1 / (1 + ((x - mu) / sigma)^2))")
        .build("f * pdf(core * (1 + erf(k * x))) + (1 - f) * if(x < 4, gaussian(x, mu, sigma), exponential(x, -k))")
        .unwrap()
}

#[test]
fn numerical_integrals_inside_each_other_have_exact_gradients() {
    check(&numerical(), Order::Gradient, &[&[0.9, 0.0, 0.4, 0.0]], true);
}

#[test]
fn formulas_have_exact_gradients() {
    for formula in [
        "gaussian(x, mu, sigma) * exponential(x, k)",
        "sqrt(gaussian(x, mu, sigma)) + k * x",
        "gaussian(x, mu, sigma) / (1 + k * x)",
        "exp(-abs(x - mu) / sigma) + k",
        "max(k, 1 - ((x - mu) / sigma)^2)",
        "if(x < mu, sigma, k)",
        "if(abs(x - mu) < sigma, 1, k)",
        "if(x < mu, gaussian(x, mu, sigma), exponential(x, k))",
        "if(x > mu, sqrt(x - mu) * sigma, 0) + k",
        "sqrt(max(x - mu, 0)) * sigma + k",
        "max(x - mu, 0)^sigma + k",
        "x^k * exp(-x / mu) + sigma * 1e-2",
    ] {
        let model = in_x(&[("mu", 4.3), ("sigma", 1.7), ("k", 0.3)]).build(formula).unwrap();
        check(&model, Order::Gradient, &[], false);
    }
}

#[test]
fn formulas_of_two_observables_have_exact_gradients() {
    for formula in ["exp(-(x - mu - k * y)^2 / sigma^2)", "k + abs(x - mu * y) / sigma"] {
        let model = declare(&[("x", 0.0, 10.0), ("y", -1.0, 2.0)], &[("mu", 4.3), ("sigma", 1.7), ("k", 0.3)]);
        check(&model.build(formula).unwrap(), Order::Gradient, &[], false);
    }
}
