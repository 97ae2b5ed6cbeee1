//! Functions whose gradient jumps.

use hadrix_minimize::{EndStatus, Method, Order, Stop};

use crate::fixture::{Case, INF, Random, assert_close};
use crate::jet::Jet;

#[test]
fn laplace_centre_is_the_median_with_the_asymptotic_error() {
    for (events, seed) in [(101, 1), (400, 2), (2001, 3), (2001, 4)] {
        let mut random = Random(seed);
        let mut data: Vec<_> = (0..events).map(|_| 10.0 + 2.0 * (random.uniform() / random.uniform()).ln()).collect();
        data.sort_by(f64::total_cmp);
        let (n, median) = (events as f64, data[events / 2]);
        let width = |mu: f64| data.iter().map(|x| (x - mu).abs()).sum::<f64>() / n;
        let error = width(median) / n.sqrt();
        let function = |[mu, b]: [Jet<2>; 2]| data.iter().map(|&x| (x - mu).abs()).sum::<Jet<2>>() / b + n * b.ln();
        let case = Case { smooth: false, ..Case::limited([[7.0, -INF, INF], [5.0, 0.0, INF]], function) };
        for mut fit in case.fits() {
            assert!(fit.minimum.is_valid());
            assert_close(fit.minimum.value, n * (1.0 + width(median).ln()), 1e-3);
            assert_close(fit.minimum.x[1], width(median), 0.02 * error);
            // The curvature of such a likelihood scatters as the fourth root of the number of events.
            assert_close(fit.error(0), error, error * n.powf(-0.25));
            assert_close(fit.error(1), error, 0.03 * error);
            let interval = fit.minos(0);
            for end in [interval.lower, interval.upper] {
                assert_eq!(end.status, EndStatus::Found);
                assert_close(n * (width(fit.minimum.x[0] + end.offset) / width(median)).ln(), 0.5, 0.005);
            }
        }
    }
}

#[test]
fn single_kink_does_not_stall_the_parameters_correlated_with_it() {
    let function = |[x, y, z]: [Jet<3>; 3]| 3.0 * (x - 1.0).abs() + 2.0 * x + (y - x).powi(2) + 20.0 * (z - y).powi(2);
    for fit in (Case { smooth: false, ..Case::free([5.0, -3.0, 0.0], function) }).fits() {
        assert_eq!(fit.minimum.stop, Stop::Converged);
        assert_close(fit.minimum.value, 2.0, 0.005);
    }
}

#[test]
fn undeclared_kink_gives_no_errors_from_values() {
    let case = Case::free([5.0, 1.0], |[x, y]| (x - 1.0).abs() + y * y);
    assert!(!case.fit(Method::Auto, Order::Value).minimum.is_valid());
}

#[test]
fn invalid_region_is_reported_among_kinks() {
    let function = |[x, y]: [Jet<2>; 2]| (x + 0.2).powi(2) + 0.0 * x.ln() + y.abs();
    for fit in (Case { smooth: false, ..Case::free([5.0, 1.0], function) }).fits() {
        assert_eq!(fit.minimum.stop, Stop::InvalidRegion);
    }
}

#[test]
fn flat_direction_is_found_among_kinks() {
    let function = |[x, y, z]: [Jet<3>; 3]| (x - 1.0).abs() + (y + z - 3.0).powi(2);
    for fit in (Case { smooth: false, ..Case::free([5.0, 1.0, 0.0], function) }).fits() {
        assert_eq!(fit.minimum.undetermined, [1, 2]);
    }
}
