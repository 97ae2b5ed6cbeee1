//! Situations in which fitters are known to go wrong.

use hadrix_fit::{CaveatKind, Error, FitResult, Model, Parameter};
use hadrix_test_support::gpu_required;

use crate::fixture::{
    assert_near, assert_relative, cpu_fits, declare, estimate, evaluate, fits, has_caveat, in_x, starts, table, warns,
};
use crate::random::{draw, flat, peak};
use crate::references;

#[test]
fn width_that_runs_into_its_limit_is_named_and_spoils_the_result() {
    for start in [12, 25] {
        let text = references::D0
            .replace("2 * sigma", "sigma2")
            .replace("[parameters]", &format!("[parameters]\nsigma2 = {{ start = {start}, limits = [1, 40] }}"));
        let model = Model::parse(&text, "d0.toml").unwrap();
        let Some(data) = references::events("d0_mass_cut", &model) else { return };
        for (label, mut fit) in fits(&model, &data) {
            let result = fit.minimize().unwrap();
            let limited: Vec<_> = result.parameters.iter().filter(|it| it.at_limit).map(|it| &it.name).collect();
            assert_eq!(limited, ["sigma2"], "{label}: {result}");
            assert_near(estimate(&result, "sigma2").0, 40.0, 1e-3, &label);
            let [caveat] = &result.caveats[..] else { panic!("{label}: {result}") };
            assert_eq!(caveat.kind, CaveatKind::AtLimit);
            assert!(["`sigma2`", "symmetric errors", "unreliable"].iter().all(|it| caveat.message.contains(it)));
            assert!(!result.is_valid() && result.to_string().lines().next().unwrap().contains("LIMIT"), "{result}");
        }
    }
}

#[test]
fn crystal_ball_is_finite_and_continuous_for_any_tail_exponent() {
    let model = in_x(&[("mu", 7.0), ("sigma", 0.5), ("alpha", 1.5), ("n", 3.0)]);
    let model = model.build("crystal_ball(x, mu, sigma, alpha, n)").unwrap();
    // From mpmath, with 40 digits: n, the likelihood, and its first and second derivative by n.
    let expected: [[f64; 4]; 5] = [
        [0.5, 11.703788957394405, 2.1977659758317714, 1.6287923428372495],
        [1.0, 12.888445434598857, 2.390853817210617, -0.28038399043916035],
        [3.0, 16.730486236873286, 1.483661313154038, -0.3490870914473806],
        [200.0, 30.536301687104643, 0.003870936012245075, -3.681496994225103e-05],
        [1000.0, 31.181075395477816, 0.0001678589585893592, -3.3222213911735247e-07],
    ];
    for (label, mut fit) in fits(&model, &table(&[("x", &[0.5, 4.0, 6.0, 7.0, 8.0])])) {
        for [n, nll, slope, curvature] in expected {
            for n in [n * (1.0 - 1e-12), n, n * (1.0 + 1e-12)] {
                let (value, gradient, hessian) = evaluate(&mut fit, &[7.0, 0.5, 1.5, n]);
                assert_relative(value, nll, 1e-11, format_args!("{label}, n = {n}"));
                assert!(gradient.iter().chain(&hessian).all(|it| it.is_finite()), "{label}, n = {n}");
                if let (Some(&first), Some(&second)) = (gradient.last(), hessian.last()) {
                    assert_relative(first, slope, 1e-8, format_args!("{label}, n = {n}"));
                    assert_relative(second, curvature, 1e-7, format_args!("{label}, n = {n}"));
                }
            }
        }
    }
}

fn assert_three_peaks_agree(events: usize) {
    let mut builder = declare(&[("x", 0.0, 15.0)], &[]);
    for (index, mu) in [2.0, 7.0, 13.0].into_iter().enumerate() {
        builder = builder
            .parameter(Parameter::new(format!("mu{index}"), mu))
            .parameter(Parameter::new(format!("sigma{index}"), 1.3).limits(0.1, 3.0));
    }
    let model = builder
        .parameter(Parameter::new("f0", 0.25).limits(0.0, 1.0))
        .parameter(Parameter::new("f1", 0.25).limits(0.0, 1.0))
        .build(
            "f0 * gaussian(x, mu0, sigma0) + f1 * gaussian(x, mu1, sigma1) + (1 - f0 - f1) * gaussian(x, mu2, sigma2)",
        )
        .unwrap();
    let x = draw(7, events, |random| 2.5 + 5.0 * random.uniform(0.0, 3.0).floor() + random.normal(0.0, 1.0));
    // The range cuts the outer peaks at 2.5 sigma.
    let outer = 1.0 - 0.006_209_665;
    let truth = [2.5, 1.0, 7.5, 1.0, 12.5, 1.0, outer / (1.0 + 2.0 * outer), 1.0 / (1.0 + 2.0 * outer)];
    let mut first: Option<(f64, FitResult)> = None;
    for (label, mut fit) in fits(&model, &table(&[("x", &x)])) {
        let (at_start, result) = (fit.nll(&starts(&model)).unwrap(), fit.minimize().unwrap());
        assert!(result.is_valid(), "{label}: {result}");
        let (first_at_start, first) = first.get_or_insert((at_start, result.clone()));
        assert_relative(at_start, *first_at_start, 1e-13, &label);
        assert_near(result.nll, first.nll, 1e-3, &label);
        for (index, (found, other)) in result.parameters.iter().zip(&first.parameters).enumerate() {
            let what = format!("{label}: {}", found.name);
            assert!((found.value - starts(&model)[index]).abs() > found.error, "{what}");
            assert_near(found.value, truth[index], 4.0 * found.error, &what);
            assert_near(found.value, other.value, 0.02 * other.error, &what);
            assert_relative(found.error, other.error, 0.005, &what);
        }
    }
}

#[test]
fn devices_and_engines_agree_on_a_thousand_events() {
    assert_three_peaks_agree(1000);
}

#[test]
fn devices_and_engines_agree_on_a_million_events() {
    assert_three_peaks_agree(1_000_000);
}

#[test]
fn devices_and_engines_agree_on_ten_million_events() {
    match gpu_required() {
        true => assert_three_peaks_agree(10_000_000),
        false => hadrix_test_support::skip("this takes a GPU"),
    }
}

#[test]
fn polynomial_that_starts_negative_gets_back_to_the_same_minimum() {
    let data = table(&[("x", &peak(8, 3000))]);
    let model = |c1: f64, c2: f64| {
        in_x(&[("f", 0.3), ("mu", 5.0), ("sigma", 0.6), ("c1", c1), ("c2", c2)])
            .build("f * gaussian(x, mu, sigma) + (1 - f) * chebyshev(x, c1, c2)")
            .unwrap()
    };
    let good = cpu_fits(&model(0.0, 0.0), &data)[0].1.minimize().unwrap();
    for (c1, c2) in [(1.5, 0.0), (-3.0, 0.0), (0.0, -2.0), (0.0, 4.0), (40.0, -25.0)] {
        for (label, mut fit) in fits(&model(c1, c2), &data) {
            assert!(matches!(fit.at_start(), Err(Error::InvalidStart(_))), "{label} from {c1}, {c2}");
            let result = fit.minimize().unwrap_or_else(|error| panic!("{label} from {c1}, {c2}: {error}"));
            assert!(result.is_valid() && warns(&result, "at the starting values"), "{label} from {c1}, {c2}: {result}");
            assert_near(result.nll, good.nll, 1e-3, format_args!("{label} from {c1}, {c2}"));
        }
    }
}

#[test]
fn polynomial_that_its_limits_keep_negative_is_refused_with_the_cause() {
    let model = in_x(&[]).parameter(Parameter::new("c1", 3.0).limits(2.0, 4.0)).build("chebyshev(x, c1)").unwrap();
    for (label, mut fit) in fits(&model, &table(&[("x", &[0.5, 1.0, 6.0])])) {
        let message = fit.minimize().unwrap_err().to_string();
        assert!(message.contains("negative at 2 of 3 events, first at x = 0.5"), "{label}: {message}");
    }
}

#[test]
fn straight_line_through_two_events_reports_that_it_is_negative() {
    let model = in_x(&[("c1", 0.0)]).build("chebyshev(x, c1)").unwrap();
    // With u = 0.8 and -0.2, (1 + 0.8 c)(1 - 0.2 c) is highest at c = 1.875.
    for (label, mut fit) in fits(&model, &table(&[("x", &[9.0, 4.0])])) {
        let result = fit.minimize().unwrap();
        assert_near(estimate(&result, "c1").0, 1.875, 0.03, &label);
        assert!(has_caveat(&result, CaveatKind::NegativeDensity), "{label}: {result}");
    }
    // With both on one side there is no minimum.
    for (label, mut fit) in fits(&model, &table(&[("x", &[9.0, 7.0])])) {
        let result = fit.minimize().unwrap();
        assert!(has_caveat(&result, CaveatKind::NegativeDensity), "{label}: {result}");
    }
}

#[test]
fn narrow_dip_below_zero_between_the_events_is_reported() {
    for formula in ["1 - 3e-4 * gaussian(x, 3.33333, 1e-5)", "polynomial(x, 11.1110888889 - 1e-4, -6.66666, 1)"] {
        let model = in_x(&[]).build(formula).unwrap();
        for (label, mut fit) in cpu_fits(&model, &table(&[("x", &flat(9, 20, 0.0, 10.0))])) {
            let result = fit.at_start().unwrap();
            assert!(has_caveat(&result, CaveatKind::NegativeDensity), "{formula}, {label}: {result}");
        }
    }
}

#[test]
fn start_at_which_the_density_underflows_reaches_the_minimum() {
    let x = draw(10, 500, |random| random.normal(7.0, 0.4));
    let mean = x.iter().sum::<f64>() / 500.0;
    let spread = (x.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 500.0).sqrt();
    for formula in ["gaussian(x, mu, sigma)", "0.5 * gaussian(x, mu, sigma) + 0.5 * gaussian(x, mu, 1.000001 * sigma)"]
    {
        for (mu, sigma) in [(1.0, 0.05), (7.0, 0.01), (6.5, 1e-3)] {
            let model = in_x(&[("mu", mu)]).parameter(Parameter::new("sigma", sigma).limits(1e-4, 5.0));
            for (label, mut fit) in cpu_fits(&model.build(formula).unwrap(), &table(&[("x", &x)])) {
                let what = format!("{formula} from {mu}, {sigma}, {label}");
                let result = fit.minimize().unwrap_or_else(|error| panic!("{what}: {error}"));
                assert!(result.is_valid(), "{what}: {result}");
                assert_near(estimate(&result, "mu").0, mean, 1e-3, &what);
                assert_near(estimate(&result, "sigma").0, spread, 1e-3, &what);
            }
        }
    }
}
