//! What holds for every shape, all over the ranges of its parameters.

use hadrix_fit::{Cost, Fit, Model, Observable, Parameter};
use hadrix_test_support::cpu;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::fixture::{assert_agree, assert_derivatives, assert_near, column, cpu_fits, starts, table};

const MU: [f64; 2] = [2.0, 8.0];
const SIGMA: [f64; 2] = [0.4, 2.0];
const ALPHA: [f64; 2] = [0.5, 2.5];
const N: [f64; 2] = [0.8, 8.0];
const SMALL: [f64; 2] = [-0.3, 0.3];
const ONE: [f64; 2] = [1.0, 1.0];

/// Each shape on the range from 1 to 9. A parameter whose ends are equal is fixed.
const RANGES: [(&str, &[[f64; 2]]); 33] = [
    ("gaussian", &[[-1.0, 11.0], SIGMA]),
    ("scaled_gaussian", &[[5.0, 5.0], ONE, [-2.0, 2.0], [-0.5, 1.0]]),
    ("bifurcated_gaussian", &[MU, SIGMA, SIGMA]),
    ("crystal_ball", &[MU, SIGMA, [-2.5, -0.5], N]),
    ("double_crystal_ball", &[MU, SIGMA, SIGMA, ALPHA, N, ALPHA, N]),
    ("gauss_exp_tails", &[MU, SIGMA, ALPHA, ALPHA]),
    ("cruijff", &[MU, SIGMA, SIGMA, [0.05, 0.5], [0.05, 0.5]]),
    ("hypatia", &[MU, SIGMA, [-4.0, -1.0], [0.2, 2.0], [-0.1, 0.1], [1.0, 2.5], N, [1.0, 2.5], N]),
    ("johnson_su", &[MU, SIGMA, [-1.0, 1.0], [0.5, 2.0]]),
    ("novosibirsk", &[MU, SIGMA, [-0.6, 0.6]]),
    ("student_t", &[MU, SIGMA, N]),
    ("landau", &[[2.0, 5.0], [0.3, 1.5]]),
    ("log_normal", &[[0.5, 2.0], [0.2, 1.0]]),
    ("kde", &[SIGMA, MU, MU, MU]),
    ("breit_wigner", &[[-1.0, 11.0], SIGMA]),
    ("relativistic_bw", &[MU, SIGMA]),
    ("kinematic_bw", &[[3.0, 7.0], SIGMA, [5.0, 5.0], [1.5, 1.5]]),
    ("voigtian", &[MU, [0.2, 3.0], SIGMA]),
    ("exponential", &[[-2.0, 2.0]]),
    ("exp_polynomial", &[ONE, [-1.0, 1.0], [-0.1, 0.05]]),
    ("polynomial", &[ONE, [0.0, 1.0], [0.0, 0.3]]),
    ("chebyshev", &[SMALL, SMALL, SMALL]),
    ("legendre", &[SMALL, SMALL, SMALL]),
    ("bernstein", &[ONE, [0.2, 3.0], [0.2, 3.0], [0.2, 3.0]]),
    ("argus_upper", &[[9.2, 12.0], [-6.0, 2.0], [0.2, 2.0]]),
    ("argus_lower", &[[2.0, 2.0], [-0.8, 0.1], [0.2, 2.0]]),
    ("gamma", &[[0.5, 6.0], SIGMA, [-1.0, 0.7]]),
    ("dstar_background", &[[1.5, 1.5], [0.5, 3.0], [-1.0, 1.0], [0.0, 0.3]]),
    ("erfc_exp", &[[2.0, 5.0], SIGMA, [-0.2, 0.6]]),
    ("step", &[[3.0, 3.0], ONE]),
    ("trig_threshold", &[[9.0, 9.0], [0.1, 0.4], [0.1, 0.7], ONE]),
    ("exp_gaussian", &[[2.0, 5.0], SIGMA, [0.2, 3.0]]),
    ("decay_resolution", &[[1.0, 3.0], [2.0, 3.0], [0.3, 0.6], [1.0, 3.0], SMALL, [0.3, 0.6], SMALL, SMALL]),
];

fn model(shape: &str, ranges: &[[f64; 2]], values: &[f64], cost: Cost) -> Model {
    let parameter = |(index, (&[low, high], &value)): (usize, (&[f64; 2], &f64))| match format!("p{index}") {
        name if low == high => Parameter::fixed(name, value),
        name => Parameter::new(name, value).limits(low - 0.05, high + 0.05),
    };
    let builder = Model::builder().observable(Observable::new("x", 1.0, 9.0).bins(16)).cost(cost);
    let call: String = (0..values.len()).map(|index| format!(", p{index}")).collect();
    let parameters = ranges.iter().zip(values).enumerate().map(parameter);
    parameters.fold(builder, |builder, it| builder.parameter(it)).build(format!("{shape}(x{call})")).unwrap()
}

fn assert_holds(shape: &str, ranges: &[[f64; 2]], values: &[f64], seed: u64) {
    const STEPS: usize = 16_000;
    const EVENTS: usize = 2000;
    let (what, unbinned) = (format!("{shape}{values:?}"), model(shape, ranges, values, Cost::Unbinned));
    let middles: Vec<f64> = (0..STEPS).map(|step| 1.0 + 8.0 * (step as f64 + 0.5) / STEPS as f64).collect();
    let shares: Vec<f64> =
        unbinned.density(&table(&[("x", &middles)])).unwrap().iter().map(|it| it * 8.0 / STEPS as f64).collect();
    assert_near(shares.iter().sum(), 1.0, 2e-5, format_args!("{what}: the integral"));

    let (data, truth) = (unbinned.generator().events(EVENTS).seed(seed).generate().unwrap(), starts(&unbinned));
    let x = column(&data, "x");
    let mut few = cpu_fits(&unbinned, &table(&[("x", &x[..40])]));
    assert_derivatives(&mut few[0].1, &truth, &what);
    assert_agree(&mut few, &truth, &what);

    // The binned cost holds the integral over each part of the range against the density's own values.
    let of_bin = |(bin, shares): (usize, &[f64])| {
        let count = x.iter().filter(|&&x| ((x - 1.0) * 2.0) as usize == bin).count() as f64;
        let expected = EVENTS as f64 * shares.iter().sum::<f64>();
        expected - count + if count > 0.0 { count * (count / expected).ln() } else { 0.0 }
    };
    let half_deviance: f64 = shares.chunks(STEPS / 16).enumerate().map(of_bin).sum();
    let binned = Fit::new(&model(shape, ranges, values, Cost::Binned), &data, &cpu()).unwrap().nll(&truth).unwrap();
    assert_near(binned, half_deviance, 0.02, format_args!("{what}: binned"));
    assert!(half_deviance < 25.0, "{what}: the events have a deviance of {}", 2.0 * half_deviance);

    // The ratio tests that the truth is found again, also where the data hardly determine a parameter.
    let mut fit = Fit::new(&unbinned, &data, &cpu()).unwrap();
    let gain = fit.nll(&truth).unwrap() - fit.minimize().unwrap().nll;
    assert!(gain < 8.0 + truth.len() as f64 && (gain > 0.0 || truth.is_empty()), "{what}: the fit gains {gain}");
}

fn assert_all_hold(shapes: impl Iterator<Item = (&'static str, &'static [[f64; 2]])>) {
    for (shape, ranges) in shapes {
        let config = ProptestConfig {
            cases: if shape == "hypatia" { 2 } else { 6 },
            max_shrink_iters: 0,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        let shares = proptest::collection::vec(0.0..1.0, ranges.len());
        let outcome = TestRunner::new(config).run(&(shares, any::<u64>()), |(shares, seed)| {
            let values: Vec<f64> =
                ranges.iter().zip(shares).map(|([low, high], share)| low + (high - low) * share).collect();
            assert_holds(shape, ranges, &values, seed);
            Ok(())
        });
        outcome.unwrap();
    }
}

#[test]
fn every_peak_is_a_density_with_exact_slopes_that_fits_back() {
    assert_all_hold(RANGES.into_iter().take(14));
}

#[test]
fn every_other_shape_is_a_density_with_exact_slopes_that_fits_back() {
    assert_all_hold(RANGES.into_iter().skip(14));
}

#[test]
fn no_shape_of_one_observable_is_left_out() {
    let reference = hadrix_fit::shapes::reference();
    let rows = reference.split("## Several").next().unwrap().lines().filter_map(|line| line.strip_prefix("| `"));
    assert_eq!(rows.map(|row| row.split('(').next().unwrap()).collect::<Vec<_>>(), RANGES.map(|(name, _)| name));
}
