//! The classic hard functions, from their customary starts.

use std::f64::consts::TAU;

use hadrix_minimize::Stop;

use crate::fixture::{Case, assert_close};
use crate::jet::Jet;

pub fn rosenbrock([x, y]: [Jet<2>; 2]) -> Jet<2> {
    100.0 * (y - x * x).powi(2) + (1.0 - x).powi(2)
}

fn assert_reaches(case: &Case, expected: &[f64]) {
    for fit in case.fits() {
        assert!(fit.minimum.is_valid());
        for (i, &expected) in expected.iter().enumerate() {
            assert_close(fit.minimum.x[i], expected, 0.003 * fit.error(i));
        }
    }
}

#[test]
fn rosenbrock_valley_gives_its_minimum_and_errors() {
    for fit in Case::free([-1.2, 1.0], rosenbrock).fits() {
        fit.assert_finds(&[1.0, 1.0], &[0.5f64.sqrt(), 2.005f64.sqrt()]);
    }
}

#[test]
fn rosenbrock_valley_keeps_its_errors_on_a_pedestal_of_1e8() {
    for fit in Case::free([-1.2, 1.0], |x| rosenbrock(x) + 1e8).fits() {
        assert!(fit.minimum.is_valid());
        assert_close(fit.minimum.x[0], 1.0, 0.002);
        assert_close(fit.error(0), 0.5f64.sqrt(), 0.002);
    }
}

#[test]
fn wood_function_is_followed_past_its_saddle() {
    let case = Case::free([-3.0, -1.0, -3.0, -1.0], |[a, b, c, d]| {
        let valleys = 100.0 * (b - a * a).powi(2) + (1.0 - a).powi(2) + 90.0 * (d - c * c).powi(2) + (1.0 - c).powi(2);
        valleys + 10.1 * ((b - 1.0).powi(2) + (d - 1.0).powi(2)) + 19.8 * (b - 1.0) * (d - 1.0)
    });
    assert_reaches(&case, &[1.0; 4]);
}

#[test]
fn powell_quartic_converges_but_has_no_errors() {
    let case = Case::free([3.0, -1.0, 0.0, 1.0], |[a, b, c, d]| {
        (a + 10.0 * b).powi(2) + 5.0 * (c - d).powi(2) + (b - 2.0 * c).powi(4) + 10.0 * (a - d).powi(4)
    });
    for fit in case.fits() {
        assert_eq!(fit.minimum.stop, Stop::Converged);
        assert!(fit.minimum.value < 1e-6);
        assert_eq!(fit.minimum.undetermined, [0, 1, 2, 3]);
    }
}

#[test]
fn helical_valley_is_followed_round_its_axis() {
    let case = Case::free([-1.0, 0.0, 0.0], |[x, y, z]| {
        let turns = (y / x).atan() / TAU + if x.value < 0.0 { 0.5 } else { 0.0 };
        100.0 * ((z - 10.0 * turns).powi(2) + ((x * x + y * y).sqrt() - 1.0).powi(2)) + z * z
    });
    assert_reaches(&case, &[1.0, 0.0, 0.0]);
}

#[test]
fn beale_function_is_minimised() {
    let case = Case::free([1.0, 1.0], |[x, y]| {
        (1.5 - x + x * y).powi(2) + (2.25 - x + x * y * y).powi(2) + (2.625 - x + x * y.powi(3)).powi(2)
    });
    assert_reaches(&case, &[3.0, 0.5]);
}

#[test]
fn brown_function_is_minimised_across_twelve_orders_of_magnitude() {
    let case = Case::free([1.0, 1.0], |[x, y]| (x - 1e6).powi(2) + (y - 2e-6).powi(2) + (x * y - 2.0).powi(2));
    assert_reaches(&case, &[1e6, 2e-6]);
}

fn goldstein_price([x, y]: [Jet<2>; 2]) -> Jet<2> {
    let first = 19.0 - 14.0 * x + 3.0 * x * x - 14.0 * y + 6.0 * x * y + 3.0 * y * y;
    let second = 18.0 - 32.0 * x + 12.0 * x * x + 48.0 * y - 36.0 * x * y + 27.0 * y * y;
    (1.0 + (x + y + 1.0).powi(2) * first) * (30.0 + (2.0 * x - 3.0 * y).powi(2) * second)
}

#[test]
fn goldstein_price_gives_the_global_minimum_from_its_basin() {
    assert_reaches(&Case::free([0.2, -1.2], goldstein_price), &[0.0, -1.0]);
}

#[test]
fn goldstein_price_is_left_from_its_saddle_for_one_of_its_minima() {
    for fit in Case::free([-0.4, -0.6], goldstein_price).fits() {
        assert!(fit.minimum.is_valid());
        assert!([3.0, 30.0].iter().any(|value| (fit.minimum.value - value).abs() < 1e-5));
    }
}
