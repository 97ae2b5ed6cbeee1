//! Costs of bins and of points.

use hadrix_fit::{CaveatKind, Cost, Fit, Model, ModelBuilder, Observable, Parameter};
use hadrix_test_support::cpu;

use crate::fixture::{
    assert_agree, assert_derivatives, assert_near, assert_relative, cpu_results, declare, estimate, fits, has_caveat,
    in_x, phi, table, warns,
};
use crate::random::{draw, flat, peak};

/// As `in_x`, for a binned likelihood.
pub fn in_bins(bins: usize, parameters: &[(&str, f64)]) -> ModelBuilder {
    declare(&[], parameters).observable(Observable::new("x", 0.0, 10.0).bins(bins)).cost(Cost::Binned)
}

fn counts_between(edges: &[f64], x: &[f64]) -> Vec<f64> {
    edges.windows(2).map(|ends| x.iter().filter(|x| (ends[0]..ends[1]).contains(x)).count() as f64).collect()
}

/// With the density at the bins' centres it would be 1.041.
#[test]
fn bins_as_wide_as_a_gaussian_do_not_widen_it() {
    let centres: Vec<f64> = (0..10).map(|bin| f64::from(bin) + 0.5).collect();
    let counts: Vec<f64> = centres.iter().map(|x| (1e12 * (phi(x - 4.5) - phi(x - 5.5))).round()).collect();
    let data = table(&[("x", &centres), ("k", &counts)]);
    for formula in ["gaussian(x, mu, sigma)", "pdf(exp(-0.5 * ((x - mu) / sigma)^2))"] {
        let model = in_bins(10, &[("mu", 4.8), ("sigma", 1.3)]).counts("k").build(formula).unwrap();
        let result = Fit::new(&model, &data, &cpu()).unwrap().minimize().unwrap();
        assert_near(estimate(&result, "sigma").0, 1.0, 1e-7, &result);
    }
    let data = table(&[("x", &draw(1, 200_000, |it| it.normal(5.0, 1.0)))]);
    let model = in_bins(10, &[("mu", 4.8), ("sigma", 1.3)]).build("gaussian(x, mu, sigma)").unwrap();
    for (label, mut fit) in fits(&model, &data) {
        let result = fit.minimize().unwrap();
        assert!(result.is_valid(), "{label}: {result}");
        assert_near(estimate(&result, "sigma").0, 1.0, 0.005, label);
    }
}

#[test]
fn each_cost_is_its_textbook_formula_on_uneven_bins() {
    let (edges, x) = ([0.0, 0.001, 2.0, 4.5, 5.0, 5.2, 7.0, 10.0], peak(2, 300));
    let counts = counts_between(&edges, &x);
    assert_eq!(counts[0], 0.0);
    let share = |ends: &[f64]| (phi((ends[1] - 5.0) / 2.0) - phi((ends[0] - 5.0) / 2.0)) / (phi(2.5) - phi(-2.5));
    type Term = fn(f64, f64) -> f64;
    let terms: [(Cost, Term); 3] = [
        (Cost::Binned, |k, nu| nu - k + if k > 0.0 { k * (k / nu).ln() } else { 0.0 }),
        (Cost::Chi2, |k, nu| 0.5 * (k - nu).powi(2) / k.max(1.0)),
        (Cost::Pearson, |k, nu| 0.5 * (k - nu).powi(2) / nu),
    ];
    for (cost, term) in terms {
        for (is_extended, total) in [(true, 280.0), (false, 300.0)] {
            let expected = edges.windows(2).zip(&counts).map(|(ends, &k)| term(k, total * share(ends))).sum();
            let model =
                declare(&[], &[("n", 280.0), ("sigma", 2.0)]).observable(Observable::new("x", 0.0, 10.0).edges(edges));
            let model = model.cost(cost).extended(is_extended).build("n * gaussian(x, 5, sigma)").unwrap();
            let mut fits = fits(&model, &table(&[("x", &x)]));
            assert_relative(fits[0].1.nll(&[280.0, 2.0]).unwrap(), expected, 1e-11, cost);
            assert_derivatives(&mut fits[0].1, &[270.0, 2.2], cost);
            assert_agree(&mut fits, &[270.0, 2.2], cost);
        }
    }
}

#[test]
fn rows_of_counts_give_the_fit_of_their_events() {
    let (edges, x) = ((0..=20).map(|edge| 0.5 * f64::from(edge)).collect::<Vec<_>>(), peak(3, 4000));
    let model = || in_bins(20, &[("f", 0.5), ("sigma", 0.7)]);
    let formula = "f * gaussian(x, 5, sigma) + (1 - f) * exponential(x, -0.2)";
    let expected = cpu_results(&model().build(formula).unwrap(), &table(&[("x", &x)])).remove(0).1;
    let (counts, model) = (counts_between(&edges, &x), model().counts("k").build(formula).unwrap());
    let at = |shift: f64| edges[..20].iter().map(|edge| edge + shift).collect::<Vec<_>>();
    for shift in [0.0, 0.25] {
        let result = cpu_results(&model, &table(&[("x", &at(shift)), ("k", &counts)])).remove(0).1;
        assert_eq!((result.nll, &result.parameters), (expected.nll, &expected.parameters));
    }
    let refusal =
        |x: &[f64], k: &[f64]| Fit::new(&model, &table(&[("x", x), ("k", k)]), &cpu()).unwrap_err().to_string();
    assert!(refusal(&at(0.1), &counts).contains("not at the centre"));
    assert!(refusal(&at(0.25)[1..], &counts[1..]).contains("0 <= x < 0.5"));
    assert!(refusal(&at(0.25), &[-1.0; 20]).contains("is -1"));
}

#[test]
fn bins_of_two_observables_integrate_a_density_that_does_not_factorise() {
    let (x, y) = (flat(4, 500, 0.0, 1.0), flat(5, 500, 0.0, 2.0));
    let model = Model::builder()
        .observable(Observable::new("x", 0.0, 1.0).bins(2))
        .observable(Observable::new("y", 0.0, 2.0).bins(2));
    let model = model.parameter(Parameter::new("a", 0.7)).cost(Cost::Binned).build("sin(a + x + 0.5 * y)").unwrap();
    let corner = |x: f64, y: f64| -2.0 * (0.7 + x + 0.5 * y).sin();
    let over = |[x0, x1, y0, y1]: [f64; 4]| corner(x1, y1) - corner(x0, y1) - corner(x1, y0) + corner(x0, y0);
    let bins = [[0.0, 0.5, 0.0, 1.0], [0.5, 1.0, 0.0, 1.0], [0.0, 0.5, 1.0, 2.0], [0.5, 1.0, 1.0, 2.0]];
    let term = |bin: [f64; 4]| {
        let k = x.iter().zip(&y).filter(|(x, y)| (bin[0]..bin[1]).contains(x) && (bin[2]..bin[3]).contains(y)).count();
        k as f64 * (k as f64 / (500.0 * over(bin) / over([0.0, 1.0, 0.0, 2.0]))).ln()
    };
    for (label, mut fit) in fits(&model, &table(&[("x", &x), ("y", &y)])) {
        assert_near(fit.nll(&[0.7]).unwrap(), bins.map(term).iter().sum(), 1e-4, label);
    }
}

#[test]
fn peak_that_is_far_narrower_than_a_bin_is_integrated_or_flagged() {
    let data = table(&[("x", &[flat(6, 1000, 0.0, 10.0), vec![4.3; 500]].concat())]);
    for width in [0.1, 1e-2, 1e-3, 1e-6] {
        let formula = format!("n * pdf(exp(-((x - 4.3) / {width})^2)) + b");
        let model = in_bins(5, &[("n", 400.0), ("b", 900.0)]).extended(true).build(formula).unwrap();
        let exact = in_bins(5, &[("n", 400.0), ("b", 900.0)]).extended(true);
        let exact = exact.build(format!("n * gaussian(x, 4.3, {width} / sqrt(2)) + b")).unwrap();
        let [found, exact] = [model, exact].map(|model| Fit::new(&model, &data, &cpu()).unwrap().minimize().unwrap());
        let is_right = (estimate(&found, "n").0 - estimate(&exact, "n").0).abs() < 0.5;
        assert!(
            if found.is_valid() { is_right } else { width < 1e-2 && has_caveat(&found, CaveatKind::InexactIntegral) },
            "{found}"
        );
    }
}

#[test]
fn chi_square_of_nearly_empty_bins_draws_a_warning() {
    let model = in_bins(50, &[("mu", 5.0)]).cost(Cost::Chi2).build("gaussian(x, mu, 3)").unwrap();
    assert!(warns(&cpu_results(&model, &table(&[("x", &peak(7, 100))]))[0].1, "biases a chi-square"));
}

#[test]
fn least_squares_of_a_line_is_the_closed_form() {
    let (x, e) = (flat(8, 30, 0.0, 10.0), flat(9, 30, 0.1, 0.5));
    let y: Vec<f64> =
        x.iter().zip(draw(10, 30, |it| it.normal(0.0, 0.3))).map(|(x, noise)| 1.0 - 0.5 * x + noise).collect();
    let sum = |term: fn(f64, f64) -> f64| (0..30).map(|i| term(x[i], y[i]) / (e[i] * e[i])).sum::<f64>();
    let [s, sx, sxx, sy, sxy] = [sum(|_, _| 1.0), sum(|x, _| x), sum(|x, _| x * x), sum(|_, y| y), sum(|x, y| x * y)];
    let determinant = s * sxx - sx * sx;
    let (a, b) = ((sxx * sy - sx * sxy) / determinant, (s * sxy - sx * sy) / determinant);
    let chi2: f64 = (0..30).map(|i| ((y[i] - a - b * x[i]) / e[i]).powi(2)).sum();
    let model =
        in_x(&[("a", 0.0), ("b", 0.0)]).cost(Cost::LeastSquares).value("y").error("e").build("a + b * x").unwrap();
    for (label, mut fit) in fits(&model, &table(&[("x", &x), ("y", &y), ("e", &e)])) {
        let result = fit.minimize().unwrap();
        assert!(result.is_valid() && result.warnings.is_empty(), "{label}: {result}");
        assert_near(result.chi2().unwrap(), chi2, 1e-3, &label);
        for (name, value, variance) in [("a", a, sxx / determinant), ("b", b, s / determinant)] {
            assert_near(estimate(&result, name).0, value, 0.02 * variance.sqrt(), &label);
            assert_relative(estimate(&result, name).1, variance.sqrt(), 1e-3, &label);
        }
    }
    let refusal = Fit::new(&model, &table(&[("x", &[1.0]), ("y", &[1.0]), ("e", &[0.0])]), &cpu()).unwrap_err();
    assert!(refusal.to_string().contains("must be positive"), "{refusal}");
}
