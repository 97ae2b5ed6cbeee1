//! Models that the data cannot determine, and models that only look like them.

use hadrix_minimize::Stop;

use crate::events::{gaussian, nll};
use crate::fixture::{Case, INF, Random, assert_close};
use crate::jet::Jet;

#[track_caller]
fn assert_undetermined(case: &Case, expected: &[usize]) {
    for fit in case.fits() {
        let minimum = &fit.minimum;
        assert!(!minimum.positive_definite && minimum.covariance.is_none() && !minimum.is_valid());
        assert_eq!(minimum.undetermined, expected);
        assert_eq!(minimum.stop, Stop::Converged);
    }
}

/// Counts at 40 points of [-1, 1] in proportion to `shape`, with their statistical scatter.
fn counts(events: f64, shape: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
    let mut random = Random(7);
    let count = |x: f64| (x, (events / 40.0 * shape(x) + (events / 40.0 * shape(x)).sqrt() * random.normal()).max(0.0));
    (0..40).map(|k| -0.975 + 0.05 * f64::from(k)).map(count).collect()
}

const SIZES: [f64; 4] = [1e3, 1e4, 1e6, 1e8];

#[test]
fn polynomial_with_all_coefficients_free_is_undetermined() {
    for (events, limit) in SIZES.into_iter().flat_map(|events| [(events, INF), (events, 10.0)]) {
        let data = counts(events, |x| 1.0 + 0.4 * x + 0.3 * x * x);
        let case = Case::limited([1.0, 0.0, 0.0, 0.0].map(|start| [start, -limit, limit]), |[a, b, c, other]| {
            nll(&data, |x| (a + b * x + c * (x * x)) / (2.0 * a + c * (2.0 / 3.0))) + (other - 1.0).powi(2)
        });
        assert_undetermined(&case, &[0, 1, 2]);
    }
}

#[test]
fn yields_of_two_identical_components_are_undetermined() {
    for events in SIZES {
        let data = counts(events, |x| 2.0 * (-4.0 * x * x).exp());
        let parameters = [[0.2 * events, 0.0, INF], [0.1, -1.0, 1.0], [0.5 * events, 0.0, INF], [0.3, 0.01, 2.0]];
        let case = Case::limited(parameters, |[first, mu, second, sigma]| {
            let shape = gaussian([-1.0, 1.0], mu, sigma);
            first + second + nll(&data, |x| first * shape(x) + second * shape(x))
        });
        assert_undetermined(&case, &[0, 2]);
    }
}

#[test]
fn fraction_between_two_identical_components_is_undetermined() {
    for (events, limits) in SIZES.into_iter().flat_map(|events| [(events, [-INF, INF]), (events, [0.0, 1.0])]) {
        let data = counts(events, |x| 2.0 * (-4.0 * x * x).exp());
        let parameters = [[0.1, -1.0, 1.0], [0.3, limits[0], limits[1]], [0.3, 0.01, 2.0]];
        let case = Case::limited(parameters, |[mu, f, sigma]| {
            let shape = gaussian([-1.0, 1.0], mu, sigma);
            nll(&data, |x| f * shape(x) + (1.0 - f) * shape(x))
        });
        assert_undetermined(&case, &[1]);
    }
}

#[test]
fn parameter_without_effect_is_undetermined_and_stays_at_its_start() {
    let case = Case::free([0.0, 4.0, 0.0], |[x, _, y]| (x - 1.0).powi(2) + (x + y).powi(2) + 1e8);
    assert_undetermined(&case, &[1]);
    case.fits().for_each(|fit| assert_eq!(fit.minimum.x[1], 4.0));
}

#[test]
fn factors_of_a_product_are_undetermined() {
    for events in [3.0, 1e2, 1e4, 1e7] {
        for start in [0.01, 0.5, 3.0] {
            let parameters = [[start * events, 0.0, INF], [0.7, 0.0, INF], [0.0, -INF, INF]];
            let case = Case::limited(parameters, |[a, b, c]| a * b - events * (a * b).ln() + (c - 2.0).powi(2));
            assert_undetermined(&case, &[0, 1]);
        }
    }
}

#[test]
fn two_separate_flat_directions_are_both_found() {
    let case = Case::free([1.0, 2.0, 0.0, 3.0, 4.0], |[a, b, c, d, e]| {
        (a + b - 7.0).powi(2) + (c + a + b).powi(2) + 50.0 * (d * d + e * e - 4.0).powi(2)
    });
    assert_undetermined(&case, &[0, 1, 3, 4]);
}

#[test]
fn flat_direction_is_found_where_it_meets_a_limit() {
    let case = Case::limited([[0.0, 0.0, INF], [5.0, 0.0, INF]], |[a, b]| (a + b - 5.0).powi(2));
    assert_undetermined(&case, &[0, 1]);
}

#[test]
fn shape_of_a_component_without_events_is_undetermined() {
    let case = Case::limited([[0.5, 0.0, 1.0], [0.3, -1.0, 1.0]], |[f, mu]| f * (30.0 + mu * mu) + f * f);
    assert_undetermined(&case, &[1]);
}

#[test]
fn very_strong_correlations_are_not_mistaken_for_flat_directions() {
    for (rho, pedestal) in [(0.9999, 0.0), (-0.9999, 1e8), (0.999_999, 1e8), (1.0 - 1e-9, 0.0)] {
        let case = Case::free([0.0, 0.0, 0.0], |[x, y, z]: [Jet<3>; 3]| {
            let (u, v) = ((x - 3e7) / 5e3, (y + 2e-3) / 1e-6);
            0.5 * (u * u + (v - rho * u).powi(2) / (1.0 - rho * rho) + (z - 1.0).powi(2)) + pedestal
        });
        for fit in case.fits() {
            fit.assert_finds(&[3e7, -2e-3, 1.0], &[5e3, 1e-6, 1.0]);
            assert_close(fit.minimum.covariance.unwrap().correlation(0, 1), rho, 0.01 * (1.0 - rho.abs()));
        }
    }
}

#[test]
fn strong_correlation_along_a_curved_valley_is_not_mistaken_for_a_flat_direction() {
    // The product is known to 0.1% and one factor to 10%, which is a correlation of -0.99995.
    let case = Case::free([3.0, 3.0], |[a, b]| 0.5 * (((a * b - 10.0) / 0.01).powi(2) + ((a - 2.0) / 0.2).powi(2)));
    case.fits().for_each(|fit| fit.assert_finds(&[2.0, 5.0], &[0.2, 0.5f64.hypot(0.005)]));
}

#[test]
fn error_far_larger_than_the_value_is_not_mistaken_for_a_flat_direction() {
    let case = Case::free([0.0, 1e-3], |[x, y]| 0.5 * (((x - 20.0) / 1e6).powi(2) + (y / 50.0).powi(2)));
    case.fits().for_each(|fit| fit.assert_finds(&[20.0, 0.0], &[1e6, 50.0]));
}
