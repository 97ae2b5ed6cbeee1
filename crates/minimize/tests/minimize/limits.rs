//! Limits, and regions where the function is not defined.

use hadrix_minimize::{Side, Stop};

use crate::classic::rosenbrock;
use crate::fixture::{Case, INF, assert_close};

#[test]
fn start_on_a_limit_leaves_it() {
    let case = Case::limited([[-2.0, -2.0, 2.0], [2.0, -2.0, 2.0]], rosenbrock);
    case.fits().for_each(|fit| fit.assert_finds(&[1.0, 1.0], &[0.5f64.sqrt(), 2.005f64.sqrt()]));
}

#[test]
fn parameter_at_its_limit_is_reported_and_held_for_the_others() {
    let case = Case::limited([[-1.2, -INF, 0.5], [1.0, -INF, INF]], rosenbrock);
    for fit in case.fits() {
        let minimum = &fit.minimum;
        assert!(minimum.stop == Stop::Converged && minimum.positive_definite && !minimum.is_valid());
        assert_eq!((minimum.x[0], &minimum.at_limit[..]), (0.5, &[Some(Side::Upper), None][..]));
        assert_close(minimum.x[1], 0.25, 2e-4);
        assert_close(fit.error(1), 0.005f64.sqrt(), 1e-4);
        let covariance = minimum.covariance.as_ref().unwrap();
        assert!(covariance.get(0, 1) == 0.0 && covariance.error(0).is_nan() && covariance.correlation(0, 1).is_nan());
    }
}

#[test]
fn minimum_a_hair_from_a_limit_is_at_that_limit() {
    for fit in Case::limited([[3.0, 0.0, INF]], |[x]| 0.5 * (x - 0.002).powi(2)).fits() {
        assert_eq!(fit.minimum.at_limit, [Some(Side::Lower)]);
    }
}

#[test]
fn minimum_near_a_limit_keeps_its_error() {
    let case = Case::limited([[3.0, 0.0, INF], [0.0, -INF, INF]], |[x, y]| {
        (x + 99.8) - 100.0 * (x + 99.8).ln() + 0.5 * (y - x).powi(2) + 1e8
    });
    case.fits().for_each(|fit| fit.assert_finds(&[0.2, 0.2], &[10.0, 101f64.sqrt()]));
}

#[test]
fn downward_curvature_behind_a_limit_does_not_spoil_the_covariance() {
    for fit in Case::limited([[0.2, -1.0, 1.0], [0.0, -INF, INF]], |[x, y]| 0.5 * (y - x).powi(2) - 3.0 * x * x).fits()
    {
        assert_eq!((fit.minimum.stop, &fit.minimum.at_limit[..]), (Stop::Converged, &[Some(Side::Upper), None][..]));
        assert_close(fit.error(1), 1.0, 0.002);
    }
}

#[test]
fn all_parameters_may_end_at_limits() {
    for fit in Case::limited([[0.5, 0.0, 1.0]; 2], |[x, y]| 3.0 * x - 2.0 * y).fits() {
        assert_eq!((fit.minimum.stop, &fit.minimum.x[..]), (Stop::Converged, &[0.0, 1.0][..]));
        assert_eq!(fit.minimum.at_limit, [Some(Side::Lower), Some(Side::Upper)]);
    }
}

#[test]
fn search_backs_away_from_invalid_points() {
    for start in [1e-6, 50.0, 1e4] {
        let case = Case::free([start], |[mu]| mu - 2.0 * mu.ln());
        case.fits().for_each(|fit| fit.assert_finds(&[2.0], &[2f64.sqrt()]));
    }
}

#[test]
fn search_gets_round_an_invalid_region_that_blocks_the_straight_way() {
    let case = Case::free([4.0, 3.0], |[x, y]| {
        (x - 1.0).powi(2) + 5.0 * (y - 1.0).powi(2) + if x.value > 2.0 && y.value < 2.9 { f64::NAN } else { 0.0 }
    });
    case.fits().for_each(|fit| fit.assert_finds(&[1.0, 1.0], &[0.5f64.sqrt(), 0.1f64.sqrt()]));
}

#[test]
fn minimum_behind_invalid_points_is_reported_as_such() {
    let case = Case::free([3.0, 3.0], |[x, y]| (x + 1.0).powi(2) + (y - 1.0).powi(2) + 0.0 * x.ln());
    for fit in case.fits() {
        assert_eq!(fit.minimum.stop, Stop::InvalidRegion);
        assert_close(fit.minimum.value, 1.0, 0.01);
    }
}

#[test]
fn hessian_that_is_not_finite_is_replaced_by_differences() {
    let exact = Case::free([-1.2, 1.0], rosenbrock);
    let case = Case::raw(exact.parameters.clone(), |x, gradient, hessian| {
        let value = (exact.function)(x, gradient, hessian);
        hessian.fill(f64::NAN);
        value
    });
    case.fits().for_each(|fit| fit.assert_finds(&[1.0, 1.0], &[0.5f64.sqrt(), 2.005f64.sqrt()]));
}
