//! Generated events against closed-form distributions.

use std::f64::consts::PI;

use hadrix_fit::{Error, Fit, Model, ModelBuilder, Parameter};
use hadrix_test_support::cpu;

use crate::fixture::{assert_near, assert_relative, column, declare, estimate, in_x, moments, phi};

const EVENTS: usize = 50_000;

/// Kolmogorov's test, which a right sample fails once in 10,000 seeds.
#[track_caller]
fn assert_uniform(values: impl Iterator<Item = f64>, what: &str) {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    assert_eq!(values.len(), EVENTS);
    let gaps = values.iter().enumerate().map(|(rank, value)| (value - (rank as f64 + 0.5) / EVENTS as f64).abs());
    assert_near(gaps.max_by(f64::total_cmp).unwrap() * (EVENTS as f64).sqrt(), 0.0, 2.23, what);
}

fn sample<const N: usize>(builder: ModelBuilder, formula: &str, names: [&str; N]) -> [Vec<f64>; N] {
    let events = builder.build(formula).unwrap().generator().events(EVENTS).seed(1).threads(2).generate();
    let events = events.unwrap_or_else(|error| panic!("{formula}: {error}"));
    names.map(|name| column(&events, name))
}

#[track_caller]
fn assert_follows(formula: &str, cdf: impl Fn(f64) -> f64) {
    let [x] = sample(in_x(&[]), formula, ["x"]);
    assert!(x.iter().all(|x| (0.0..10.0).contains(x)), "{formula}");
    assert_uniform(x.into_iter().map(|x| (cdf(x) - cdf(0.0)) / (cdf(10.0) - cdf(0.0))), formula);
}

#[test]
fn shapes_are_followed() {
    assert_follows("gaussian(x, 1, 2)", |x| phi((x - 1.0) / 2.0));
    assert_follows("gaussian(x, -20, 1)", |x| -phi(-x - 20.0));
    assert_follows("exponential(x, -300)", |x| -(-300.0 * x).exp());
    assert_follows("chebyshev(x, 1)", |x| x * x);
    assert_follows("crystal_ball(x, 11, 1, 1, 2)", |x| 1.0 / (12.0 - x));
    assert_follows("1 + cos(40 * x)", |x| x + (40.0 * x).sin() / 40.0);
}

#[test]
fn narrow_peaks_get_their_share_and_their_shape() {
    for width in [1e-2, 1e-5, 1e-9] {
        assert_follows(&format!("0.3 * gaussian(x, 3.21, {width}) + 0.7"), |x| {
            0.3 * phi((x - 3.21) / width) + 0.07 * x
        });
        assert_follows(&format!("1 / ((x - 3.21)^2 + {width}^2)"), |x| ((x - 3.21) / width).atan());
    }
}

#[test]
fn steps_are_followed() {
    assert_follows("if(x < 3.21, 5, 1)", |x| x + 4.0 * x.min(3.21));
    assert_follows("if(abs(x - 3.21) < 1e-4, 1, 0)", |x| x.clamp(3.2099, 3.2101));
    assert_follows("floor(x / 4)", |x| (x - 4.0).max(0.0) + (x - 8.0).max(0.0));
}

#[test]
fn singular_ends_are_followed() {
    assert_follows("1 / sqrt(x)", f64::sqrt);
    assert_follows("1 / sqrt(x * (10 - x))", |x| (0.2 * x - 1.0).asin());
    assert_follows("-log(x / 10)", |x| x - x * (0.1 * x).max(1e-300).ln());
}

#[test]
fn correlated_observables_are_followed() {
    let plane = || declare(&[("x", -8.0, 8.0), ("y", -8.0, 8.0)], &[]);
    for (formula, slope, width) in [
        ("exp(-(x^2 - 1.6 * x * y + y^2) / 0.72)", 0.8, 0.6),
        ("gaussian(x, 0, 1) * gaussian(y, -0.5 * x, 0.3)", -0.5, 0.3),
        ("gaussian(x, 0, 1) * gaussian(y, 0.7 * x, 0.01)", 0.7, 0.01),
    ] {
        let [x, y] = sample(plane(), formula, ["x", "y"]);
        let residuals = || x.iter().zip(&y).map(|(x, y)| (x, (y - slope * x) / width));
        assert_uniform(x.iter().map(|&x| phi(x)), formula);
        assert_uniform(residuals().map(|(_, t)| phi(t)), formula);
        assert_uniform(residuals().map(|(&x, t)| t.atan2(x) / (2.0 * PI) + 0.5), formula);
    }
}

#[test]
fn narrow_ridge_on_a_background_gets_its_share() {
    for (share, width, bend) in [(0.2, 1e-2, 0.0), (0.02, 1e-3, 0.0), (0.02, 1e-5, 0.0), (0.02, 1e-4, -0.5)] {
        let formula = format!("f * gaussian(y, 0.2 + 0.6 * x + {bend} * x^2, {width}) + (1 - f)");
        let [x, y] = sample(declare(&[("x", 0.0, 1.0), ("y", 0.0, 1.0)], &[("f", share)]), &formula, ["x", "y"]);
        let near = x.iter().zip(y).filter(|&(x, y)| (y - 0.2 - 0.6 * x - bend * x * x).abs() < 5.0 * width).count();
        let expected = EVENTS as f64 * (share + (1.0 - share) * 10.0 * width);
        assert_near(near as f64, expected, 4.0 * expected.sqrt(), formula);
    }
}

#[test]
fn seed_alone_decides_the_events() {
    let generator = in_x(&[]).build("gaussian(x, 5, 0.1) + exponential(x, -1)").unwrap().generator().events(20_001);
    let events = |seed, threads| column(&generator.clone().seed(seed).threads(threads).generate().unwrap(), "x");
    let first = events(1, 1);
    assert!([2, 5].into_iter().all(|threads| events(1, threads) == first));
    for seed in [0, 2, 1 + (1 << 32)] {
        assert!(events(seed, 1).iter().zip(&first).all(|(a, b)| a != b), "seed {seed}");
    }
}

#[test]
fn count_of_an_extended_model_is_poissons() {
    for mean in [0.7, 30.0, 2000.0] {
        let generator = in_x(&[("n", mean)]).extended(true).build("n").unwrap().generator().threads(1);
        let counts: Vec<f64> =
            (0..600).map(|seed| generator.clone().seed(seed).generate().unwrap().rows() as f64).collect();
        let (found, spread) = moments(&counts);
        assert_near(found, mean, 4.0 * (mean / 600.0).sqrt(), "the mean");
        assert_relative(spread, mean.sqrt(), 0.14, "the spread");
    }
}

#[test]
fn model_that_is_no_density_is_refused() {
    for formula in ["chebyshev(x, 1.01)", "1 - 1e-3 * gaussian(x, 3.21, 1e-6)", "sqrt(x - 1)", "0 * x"] {
        let outcome = in_x(&[]).build(formula).unwrap().generator().events(10).generate();
        assert!(matches!(outcome, Err(Error::InvalidStart(_))), "{formula}: {outcome:?}");
    }
}

#[test]
fn pulls_of_toys_have_mean_zero_and_width_one() {
    const TOYS: u64 = 400;
    let model: Model = in_x(&[("n_sig", 600.0), ("n_bkg", 1400.0), ("mu", 5.0), ("lam", -0.2)])
        .parameter(Parameter::new("sigma", 0.5).limits(0.01, 3.0))
        .extended(true)
        .build("n_sig * gaussian(x, mu, sigma) + n_bkg * exponential(x, lam)")
        .unwrap();
    let toy = |seed| {
        let events = model.generator().seed(seed).threads(1).generate().unwrap();
        Fit::new(&model, &events, &cpu()).unwrap().minimize().unwrap()
    };
    let results: Vec<_> = (0..TOYS).map(toy).collect();
    assert!(results.iter().all(|result| result.is_valid()));
    for parameter in model.parameters() {
        let estimates = results.iter().map(|result| estimate(result, parameter.name()));
        let (mean, width) =
            moments(&estimates.map(|(value, error)| (value - parameter.start()) / error).collect::<Vec<_>>());
        assert_near(mean, 0.0, 3.5 / (TOYS as f64).sqrt(), parameter.name());
        assert_near(width, 1.0, 3.5 / (2.0 * TOYS as f64).sqrt(), parameter.name());
    }
}
