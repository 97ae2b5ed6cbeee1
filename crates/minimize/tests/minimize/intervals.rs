//! Minos, profiles and contours against closed forms.

use hadrix_minimize::{End, EndStatus, Method, Order};

use crate::classic::rosenbrock;
use crate::fixture::{Case, Fit, INF, assert_close};
use crate::jet::Jet;

#[track_caller]
fn assert_interval(fit: &mut Fit, i: usize, expected: [f64; 2]) {
    let interval = fit.minos(i);
    for (End { offset, status, .. }, expected) in [interval.lower, interval.upper].into_iter().zip(expected) {
        assert_eq!(status, EndStatus::Found);
        assert_close(fit.minimum.x[i] + offset, expected, 0.001 * offset.abs());
    }
}

/// Where `rise`, which is zero at `inside`, reaches one half on the way to `outside`.
fn bisect(rise: impl Fn(f64) -> f64, mut inside: f64, mut outside: f64) -> f64 {
    for _ in 0..100 {
        let middle = 0.5 * (inside + outside);
        *(if rise(middle) < 0.5 { &mut inside } else { &mut outside }) = middle;
    }
    inside
}

#[test]
fn poisson_intervals_match_the_likelihood_ratio() {
    for n in [1.0, 3.0, 100.0, 1e7] {
        let rise = |mu: f64| mu - n - n * (mu / n).ln();
        for mut fit in Case::limited([[2.0, 0.0, INF]], |[mu]| mu - n * mu.ln()).fits() {
            fit.assert_finds(&[n], &[n.sqrt()]);
            assert_interval(&mut fit, 0, [0.0, 9.0 * n].map(|outside| bisect(rise, n, outside)));
        }
    }
}

#[test]
fn binomial_interval_matches_the_likelihood_ratio() {
    let rise = |p: f64| -19.0 * (p / 0.95).ln() - ((1.0 - p) / 0.05).ln();
    for mut fit in Case::limited([[0.5, 0.0, 1.0]], |[p]| -19.0 * p.ln() - (1.0 - p).ln()).fits() {
        fit.assert_finds(&[0.95], &[(0.95 * 0.05 / 20.0f64).sqrt()]);
        assert_interval(&mut fit, 0, [0.0, 1.0].map(|outside| bisect(rise, 0.95, outside)));
    }
}

/// Five events with mean 3 and variance 4.
fn gaussian_sample([mu, sigma]: [Jet<2>; 2]) -> Jet<2> {
    5.0 * (sigma.ln() + (4.0 + (mu - 3.0).powi(2)) / (2.0 * sigma * sigma))
}

#[test]
fn interval_of_a_gaussian_mean_profiles_the_width() {
    let half = 2.0 * 0.2f64.exp_m1().sqrt();
    for mut fit in Case::free([0.0, 1.0], gaussian_sample).fits() {
        fit.assert_finds(&[3.0, 2.0], &[0.8f64.sqrt(), 0.4f64.sqrt()]);
        assert_interval(&mut fit, 0, [3.0 - half, 3.0 + half]);
    }
}

#[test]
fn chi_square_has_its_errors_at_a_rise_of_one() {
    let case = Case { rise: 1.0, ..Case::free([0.0], |[x]| ((x - 5.0) / 2.0).powi(2)) };
    for mut fit in case.fits() {
        fit.assert_finds(&[5.0], &[2.0]);
        assert_interval(&mut fit, 0, [3.0, 7.0]);
    }
}

#[test]
fn minos_follows_a_curved_valley() {
    for mut fit in Case::free([-1.2, 1.0], rosenbrock).fits() {
        assert_interval(&mut fit, 0, [1.0 - 0.5f64.sqrt(), 1.0 + 0.5f64.sqrt()]);
    }
}

#[test]
fn minos_follows_the_narrow_valley_of_a_polynomial_in_a_raw_mass() {
    // Three points fix a parabola, so the error of its constant follows from Lagrange's formula.
    let points = [(5000.0, 7e4), (5300.0, 5e4), (5600.0, 4e4)];
    let weights = [5300.0 * 5600.0 / 18e4, -5000.0 * 5600.0 / 9e4, 5000.0 * 5300.0 / 18e4];
    let constant: f64 = points.iter().zip(weights).map(|((_, y), weight)| y * weight).sum();
    let error = 200.0 * weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt();
    let case = Case::free([5e4, 0.0, 0.0], |[a, b, c]| {
        points.iter().map(|&(x, y)| 0.5 * ((a + b * x + c * (x * x) - y) / 200.0).powi(2)).sum::<Jet<3>>() + 1e7
    });
    for mut fit in case.fits() {
        fit.assert_finds(&[constant], &[error]);
        assert_interval(&mut fit, 0, [constant - error, constant + error]);
    }
}

#[test]
fn minos_is_accurate_in_noise() {
    let case = Case::free([0.0, 1.0], |x| gaussian_sample(x) + 1e8).noisy(1e-7);
    let half = 2.0 * 0.2f64.exp_m1().sqrt();
    case.fits().for_each(|mut fit| assert_interval(&mut fit, 0, [3.0 - half, 3.0 + half]));
}

#[test]
fn minos_interval_stops_at_the_lower_limit() {
    for mut fit in Case::limited([[2.0, 0.0, INF]], |[x]| 0.5 * (x - 0.4).powi(2)).fits() {
        let interval = fit.minos(0);
        assert_eq!((interval.lower.status, interval.upper.status), (EndStatus::AtLimit, EndStatus::Found));
        assert_close(interval.lower.offset, -fit.minimum.x[0], 1e-12);
        assert_close(interval.upper.offset, 1.0, 0.002);
    }
}

#[test]
fn no_events_give_a_one_sided_interval() {
    for mut fit in Case::limited([[2.0, 0.0, INF]], |[mu]| mu).fits() {
        let interval = fit.minos(0);
        assert_eq!((interval.lower.status, interval.lower.offset), (EndStatus::AtLimit, 0.0));
        assert_close(interval.upper.offset, 0.5, 0.001);
    }
}

#[test]
fn minos_respects_the_limits_of_the_other_parameters() {
    // Above x = 0.2, y is stuck at 0.2 and the profile is (x^2 + (x - 0.2)^2) / 2.
    let case = Case::limited([[1.0, -INF, INF], [0.0, -INF, 0.2]], |[x, y]| 0.5 * (x * x + (x - y).powi(2)));
    case.fits().for_each(|mut fit| assert_interval(&mut fit, 0, [-1.0, 0.8]));
}

#[test]
fn minos_reports_a_lower_minimum_that_it_meets() {
    let case = Case::free([-1.0], |[x]| 0.3 * (x * x - 1.0).powi(2) - 0.1 * x);
    for mut fit in case.fits() {
        let upper = fit.minos(0).upper;
        let EndStatus::NewMinimum { x, value } = upper.status else { panic!("{upper:?}") };
        assert!(x[0] > 0.0 && value < fit.minimum.value && upper.offset.is_nan());
    }
}

#[test]
fn minos_fails_where_the_profile_never_rises_enough() {
    let shallow = Case::free([0.5], |[x]| -0.3 * (-x * x).exp());
    let flat = Case::free([1.0, 1.0], |[x, y]| (x + y).powi(2));
    let cut_short = Case::free([0.1], |[x]| 0.5 * x * x + 0.0 * (0.25 - x * x).ln());
    for mut fit in shallow.fits().chain(flat.fits()).chain(cut_short.fits()) {
        let interval = fit.minos(0);
        for end in [interval.lower, interval.upper] {
            assert!(end.status == EndStatus::Failed && end.offset.is_nan(), "{end:?}");
        }
    }
}

#[test]
fn profile_keeps_the_order_of_its_values_and_minimises_the_rest() {
    let values = [9.0, -4.0, 3.0, 3.5, 9.0, 0.0, 100.0];
    for mut fit in Case::free([0.0, 1.0], gaussian_sample).fits() {
        let points = fit.minimizer.profile(&mut fit.objective, &fit.minimum, 0, &values).unwrap();
        for (point, mu) in points.iter().zip(values) {
            let sigma = 2f64.hypot(mu - 3.0);
            assert!(point.converged && point.at == mu && point.x[0] == mu);
            assert_close(point.value, 5.0 * sigma.ln() + 2.5, 2e-5);
            assert_close(point.x[1], sigma, 0.003 * sigma);
        }
    }
}

#[test]
fn profile_marks_a_value_at_which_the_function_is_invalid() {
    let case = Case::free([0.0, 1.0], gaussian_sample);
    let mut fit = case.fit(Method::Auto, Order::Gradient);
    let points = fit.minimizer.profile(&mut fit.objective, &fit.minimum, 1, &[-1.0, 1.0]).unwrap();
    assert!(points[0].value.is_nan() && !points[0].converged);
    assert_close(points[1].value, 10.0, 2e-5);
}

fn area(points: &[[f64; 2]]) -> f64 {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(a, b)| 0.5 * (a[0] * b[1] - a[1] * b[0])).sum()
}

#[test]
fn contour_of_a_quadratic_is_the_ellipse_with_the_third_parameter_profiled() {
    let ellipse = |x: f64, y: f64| 0.5 * ((x / 1e4).powi(2) + ((y - 1e-7 * x) / 1e-5).powi(2));
    let case = Case::free([5.0, 5.0, 5.0], |[x, y, z]| {
        0.5 * ((x / 1e4).powi(2) + ((y - 1e-7 * x) / 1e-5).powi(2)) + (z - x - 1e3 * y).powi(2)
    });
    for mut fit in case.fits() {
        let contour = fit.contour(1.15, 24);
        assert!(contour.complete && contour.points.len() == 24);
        contour.points.iter().for_each(|&[x, y]| assert_close(ellipse(x, y), 1.15, 0.002));
        assert_close(area(&contour.points), 12.0 * 15f64.to_radians().sin() * 2.3 * 0.1, 0.002);
    }
}

#[test]
fn contour_of_a_small_sample_is_at_the_rise_everywhere() {
    for mut fit in Case::free([0.0, 1.0], gaussian_sample).fits() {
        let contour = fit.contour(3.0, 20);
        assert!(contour.complete);
        for point in contour.points {
            assert_close(gaussian_sample(point.map(Jet::constant)).value - fit.minimum.value, 3.0, 0.006);
        }
    }
}

#[test]
fn contour_follows_limits_into_their_corners() {
    // A unit circle, cut to a segment, a half and a quarter, and a square inside it.
    let segment = std::f64::consts::PI - 0.5f64.acos() + 0.5 * 0.75f64.sqrt();
    let cuts = [
        ([-0.5, INF], [-INF, INF], segment),
        ([0.0, INF], [-INF, INF], std::f64::consts::FRAC_PI_2),
        ([0.0, INF], [0.0, INF], std::f64::consts::FRAC_PI_4),
        ([-0.5, 0.5], [-0.5, 0.5], 1.0),
    ];
    for (first, second, expected) in cuts {
        let parameters = [[0.3, first[0], first[1]], [0.3, second[0], second[1]], [0.0, -INF, INF]];
        for mut fit in Case::limited(parameters, |[x, y, z]| x * x + y * y + (z - x).powi(2)).fits() {
            let contour = fit.contour(1.0, 50);
            assert!(contour.complete);
            assert_close(area(&contour.points), expected, 0.004 * expected);
        }
    }
}

#[test]
fn contour_that_does_not_close_is_incomplete() {
    let case = Case::free([0.5, 0.5], |[x, y]| x * x - 0.3 * (-y * y).exp());
    assert!(!case.fit(Method::Auto, Order::Hessian).contour(0.5, 8).complete);
}
