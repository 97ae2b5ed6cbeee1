//! Both engines on both devices against sums worked out here, for awkward numbers of events and sizes of models.

use hadrix_fit::{Device, Engine, Fit, Model, Parameter};

use crate::fixture::{
    ENGINES, assert_agree, assert_derivatives, assert_near, assert_relative, evaluate, exponential, fits, fits_on,
    gaussian, in_x, starts, table,
};
use crate::random::{flat, peak};

const RANGE: [f64; 2] = [0.0, 10.0];

pub fn peak_model() -> Model {
    in_x(&[("mu", 4.8), ("lam", -0.1)])
        .parameter(Parameter::new("sigma", 0.7).limits(0.01, 5.0))
        .parameter(Parameter::new("f", 0.5).limits(0.0, 1.0))
        .build("f * gaussian(x, mu, sigma) + (1 - f) * exponential(x, lam)")
        .unwrap()
}

#[test]
fn every_event_counts_once_when_the_last_block_is_partial() {
    let model = peak_model();
    let devices = hadrix_test_support::devices();
    for events in [1, 2, 7, 31, 32, 33, 255, 256, 257, 511, 513, 1023, 1025, 2047, 2049, 4097, 32_769, 300_001] {
        let x = peak(events as u64, events);
        let parts = |&x: &f64| (gaussian(x, 4.8, 0.7, RANGE), exponential(x, -0.1, RANGE));
        let nll: f64 = x.iter().map(parts).map(|(g, e)| -(0.5 * (g + e)).ln()).sum();
        let by_f = || x.iter().map(parts).map(|(g, e)| 2.0 * (e - g) / (g + e));
        let mut fits = fits_on(&devices, &model, &table(&[("x", &x)]));
        for (label, fit) in &mut fits {
            let what = format!("{events} events, {label}");
            assert_relative(fit.nll(&starts(&model)).unwrap(), nll, 1e-12, &what);
            let (_, gradient, hessian) = evaluate(fit, &starts(&model));
            if let (Some(slope), Some(curvature)) = (gradient.last(), hessian.last()) {
                assert_near(*slope, by_f().sum(), 1e-12 * events as f64, &what);
                assert_relative(*curvature, by_f().map(|slope| slope * slope).sum(), 1e-11, &what);
            }
        }
        assert_agree(&mut fits, &starts(&model), format_args!("{events} events"));
    }
}

#[test]
fn results_are_identical_for_any_number_of_threads() {
    let (model, data) = (peak_model(), table(&[("x", &peak(1, 120_001))]));
    for engine in ENGINES {
        let outcome = |threads| {
            let mut fit = Fit::with_engine(&model, &data, &Device::cpu(threads), engine).unwrap();
            let result = fit.minimize().unwrap();
            (evaluate(&mut fit, &starts(&model)), result.nll, result.covariance_matrix(), result.parameters)
        };
        let first = outcome(1);
        [2, 3, 7].into_iter().for_each(|threads| assert_eq!(outcome(threads), first, "{engine:?}, {threads} threads"));
    }
}

#[test]
fn an_evaluation_does_not_depend_on_the_ones_before() {
    let model = peak_model();
    for (label, mut fit) in fits(&model, &table(&[("x", &peak(2, 70_001))])) {
        let first = evaluate(&mut fit, &starts(&model));
        for other in [[5.0, 0.3, 1.0, 0.2], [4.8, -0.1, -1.0, 0.5], [f64::NAN; 4], [4.8, -0.1, 0.7, 0.6]] {
            evaluate(&mut fit, &other);
            assert_eq!(evaluate(&mut fit, &starts(&model)), first, "{label} after {other:?}");
        }
    }
}

#[test]
fn invalid_parameters_give_no_finite_likelihood() {
    for (label, mut fit) in fits(&peak_model(), &table(&[("x", &peak(3, 1000))])) {
        for at in [[5.0, -0.2, -0.5, 0.4], [5.0, -0.2, 0.0, 0.4], [5.0, -0.2, 0.5, 1.5], [f64::NAN, -0.2, 0.5, 0.4]] {
            assert!(!fit.nll(&at).unwrap().is_finite() && !evaluate(&mut fit, &at).0.is_finite(), "{label} at {at:?}");
        }
    }
}

#[test]
fn an_even_number_of_negative_events_does_not_cancel() {
    let model = in_x(&[("c1", 0.0)]).build("chebyshev(x, c1)").unwrap();
    for events in [2, 64, 4096] {
        for (label, mut fit) in fits(&model, &table(&[("x", &vec![0.5; events])])) {
            assert!(!fit.nll(&[2.0]).unwrap().is_finite(), "{events} events, {label}");
        }
    }
}

const PEAKS: usize = 100;

/// The yield, the mean and the width of one of [`wide`]'s peaks.
fn wide_peak(index: usize) -> [f64; 3] {
    [1.0 + (index % 7) as f64, 0.1 * index as f64, 0.5 + 0.01 * index as f64]
}

/// It has 300 kernel scalars, and as many sums.
pub fn wide() -> Model {
    let parameters = (0..PEAKS).flat_map(|index| {
        ["n", "mu", "sigma"]
            .into_iter()
            .zip(wide_peak(index))
            .map(move |(stem, start)| Parameter::new(format!("{stem}{index}"), start))
    });
    let terms: Vec<_> = (0..PEAKS).map(|index| format!("n{index} * gaussian(x, mu{index}, sigma{index})")).collect();
    parameters.fold(in_x(&[]), |builder, it| builder.parameter(it)).extended(true).build(terms.join(" + ")).unwrap()
}

#[test]
fn model_with_hundreds_of_scalars_and_sums_is_right() {
    let (model, x) = (wide(), flat(4, 1300, 0.0, 10.0));
    let peaks = || (0..PEAKS).map(wide_peak);
    let density = |x: f64| peaks().map(|[n, mu, sigma]| n * gaussian(x, mu, sigma, RANGE)).sum::<f64>();
    let nll = peaks().map(|[n, ..]| n).sum::<f64>() - x.iter().map(|&x| density(x).ln()).sum::<f64>();
    let mut fits = fits(&model, &table(&[("x", &x)]));
    fits.iter_mut().for_each(|(label, fit)| assert_relative(fit.nll(&starts(&model)).unwrap(), nll, 1e-12, label));
    assert_agree(&mut fits, &starts(&model), "at the start");
    assert_agree(&mut fits, &starts(&model).iter().map(|start| 1.01 * start).collect::<Vec<_>>(), "moved");
    assert_derivatives(&mut fits[0].1, &starts(&model), Engine::Fused.name());
}

const LEVELS: usize = 24;

/// Sums and branches inside each other.
pub fn deep() -> Model {
    let mut builder = in_x(&[("f", 0.9), ("sigma", 1.2), ("lam", -0.2)]).define("d0", "exponential(x, lam)");
    for level in 1..=LEVELS {
        let (mu, edge, inner) = (0.4 * level as f64, 1.2 + 0.01 * level as f64, level - 1);
        let formula = match level % 2 {
            0 => format!("f * d{inner} + (1 - f) * gaussian(x, {mu}, sigma)"),
            _ => format!("if(c > {edge}, gaussian(x, {mu}, sigma), d{inner})"),
        };
        builder = builder.define(format!("d{level}"), formula);
    }
    builder.build(format!("d{LEVELS}")).unwrap()
}

#[test]
fn deeply_nested_model_is_right() {
    let (model, x, c) = (deep(), flat(5, 3001, 0.0, 10.0), flat(6, 3001, 0.5, 1.5));
    let density = |x: f64, c: f64| {
        (1..=LEVELS).fold(exponential(x, -0.2, RANGE), |inner, level| {
            let peak = gaussian(x, 0.4 * level as f64, 1.2, RANGE);
            match level % 2 {
                0 => 0.9 * inner + 0.1 * peak,
                _ if c > 1.2 + 0.01 * level as f64 => peak,
                _ => inner,
            }
        })
    };
    let nll: f64 = x.iter().zip(&c).map(|(&x, &c)| -density(x, c).ln()).sum();
    let mut fits = fits(&model, &table(&[("x", &x), ("c", &c)]));
    assert_agree(&mut fits, &starts(&model), "at the start");
    for (label, fit) in &mut fits {
        assert_relative(fit.nll(&starts(&model)).unwrap(), nll, 1e-12, &label);
        assert_derivatives(fit, &starts(&model), label);
    }
}
