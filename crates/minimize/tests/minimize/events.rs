//! Likelihoods of seeded events, from the starts that a physicist would give.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

use hadrix_minimize::{EndStatus, Method, Order};

use crate::fixture::{Case, INF, Random, assert_close};
use crate::jet::Jet;

const RANGE: [f64; 2] = [5000.0, 5600.0];

/// The integral of `exp(-t^2 / 2)` from zero.
fn bell_area<const N: usize>(t: Jet<N>) -> Jet<N> {
    (t / SQRT_2).erf() * FRAC_PI_2.sqrt()
}

pub fn gaussian<const N: usize>([low, high]: [f64; 2], mu: Jet<N>, sigma: Jet<N>) -> impl Fn(f64) -> Jet<N> {
    let slope = 1.0 / sigma;
    let norm = slope / (bell_area((high - mu) * slope) - bell_area((low - mu) * slope));
    move |x| (-0.5 * ((x - mu) * slope).powi(2)).exp() * norm
}

pub fn exponential<const N: usize>([low, high]: [f64; 2], lam: Jet<N>) -> impl Fn(f64) -> Jet<N> {
    let norm = lam / ((lam * (high - low)).exp() - 1.0);
    move |x| (lam * (x - low)).exp() * norm
}

/// A Crystal Ball with the exponent 3.
pub fn crystal_ball<const N: usize>([low, high]: [f64; 2], [mu, sigma, alpha]: [Jet<N>; 3]) -> impl Fn(f64) -> Jet<N> {
    let height = (-0.5 * alpha * alpha).exp();
    let base = move |t: Jet<N>| 1.0 - alpha * (t + alpha) / 3.0;
    let area = |t: Jet<N>| match t.value > -alpha.value {
        true => 1.5 * height / alpha + bell_area(t) + bell_area(alpha),
        false => 1.5 * height / alpha * base(t).powi(-2),
    };
    let norm = 1.0 / (sigma * (area((high - mu) / sigma) - area((low - mu) / sigma)));
    move |x| {
        let t = (x - mu) / sigma;
        norm * if t.value > -alpha.value { (-0.5 * t * t).exp() } else { height * base(t).powi(-3) }
    }
}

fn peak([f, mu, sigma, lam]: [Jet<4>; 4]) -> impl Fn(f64) -> Jet<4> {
    let (signal, background) = (gaussian(RANGE, mu, sigma), exponential(RANGE, lam));
    move |x| f * signal(x) + (1.0 - f) * background(x)
}

fn tails([f1, f2, mu, s1, alpha, s2, lam]: [Jet<7>; 7]) -> impl Fn(f64) -> Jet<7> {
    let (core, wide) = (crystal_ball(RANGE, [mu, s1, alpha]), gaussian(RANGE, mu, s2));
    let background = exponential(RANGE, lam);
    move |x| f1 * core(x) + f2 * wide(x) + (1.0 - f1 - f2) * background(x)
}

/// Seeded counts at 1200 points, which stand for `events` events at a cost that does not grow with them.
fn sample<const N: usize>(density: impl Fn(f64) -> Jet<N>, events: f64, seed: u64) -> Vec<(f64, f64)> {
    let mut random = Random(seed);
    let count = |x: f64| {
        let mean = 0.5 * events * density(x).value;
        (x, (mean + mean.sqrt() * random.normal()).round().max(0.0))
    };
    (0..1200).map(|k| RANGE[0] + 0.25 + 0.5 * f64::from(k)).map(count).collect()
}

pub fn nll<const N: usize>(data: &[(f64, f64)], density: impl Fn(f64) -> Jet<N>) -> Jet<N> {
    data.iter().map(|&(x, count)| -count * density(x).ln()).sum()
}

pub const PEAK: [f64; 4] = [0.3, 5280.0, 20.0, -0.003];
pub const TAILS: [f64; 7] = [0.3, 0.1, 5280.0, 15.0, 1.5, 35.0, -0.003];

pub fn peak_case(events: f64, seed: u64) -> Case<'static> {
    let data = sample(peak(PEAK.map(Jet::constant)), events, seed);
    let parameters = [[0.5, 0.0, 1.0], [5270.0, 5200.0, 5360.0], [30.0, 1.0, 100.0], [-0.001, -0.02, -1e-5]];
    Case::limited(parameters, move |x| nll(&data, peak(x)))
}

pub fn tails_case(events: f64, seed: u64) -> Case<'static> {
    let data = sample(tails(TAILS.map(Jet::constant)), events, seed);
    let parameters = [
        [0.25, 0.0, 0.6],
        [0.15, 0.0, 0.35],
        [5275.0, 5200.0, 5360.0],
        [18.0, 1.0, 100.0],
        [1.2, 0.1, 5.0],
        [40.0, 1.0, 100.0],
        [-0.002, -0.02, -1e-5],
    ];
    Case::limited(parameters, move |x| nll(&data, tails(x)))
}

/// Checks that Newton's method finds the `truth` within its errors, and that all other ways agree with it.
fn assert_all_agree(case: &Case, truth: &[f64]) {
    let exact = case.fit(Method::Newton, Order::Hessian);
    let errors: Vec<_> = (0..truth.len()).map(|i| exact.error(i)).collect();
    for i in 0..truth.len() {
        assert_close(exact.minimum.x[i], truth[i], 4.0 * errors[i]);
    }
    case.fits().for_each(|fit| fit.assert_finds(&exact.minimum.x, &errors));
}

#[test]
fn peak_is_found_whatever_the_number_of_events() {
    for events in [1e3, 1e5, 1e8] {
        assert_all_agree(&peak_case(events, 1), &PEAK);
    }
}

#[test]
fn tails_are_found_whatever_the_number_of_events() {
    for events in [1e5, 1e8] {
        assert_all_agree(&tails_case(events, 1), &TAILS);
    }
}

#[test]
fn peak_is_found_without_limits_and_with_very_wide_ones() {
    for limit in [INF, 1e12] {
        let mut case = peak_case(1e6, 2);
        case.parameters.iter_mut().for_each(|parameter| *parameter = [parameter[0], -limit, limit]);
        assert_all_agree(&case, &PEAK);
    }
}

#[test]
fn yields_of_ten_million_are_found_beside_a_slope_of_a_thousandth() {
    let data = sample(peak(PEAK.map(Jet::constant)), 1e7, 3);
    let parameters = [[1e6, 0.0, INF], [1e6, 0.0, INF], [5270.0, -INF, INF], [30.0, 0.0, INF], [-0.001, -INF, INF]];
    let case = Case::limited(parameters, |[signal, background, mu, sigma, lam]| {
        let (bump, slope) = (gaussian(RANGE, mu, sigma), exponential(RANGE, lam));
        signal + background + nll(&data, |x| signal * bump(x) + background * slope(x))
    });
    assert_all_agree(&case, &[3e6, 7e6, 5280.0, 20.0, -0.003]);
}

#[test]
fn calls_do_not_grow_with_the_number_of_events() {
    for events in [1e4, 1e6, 1e8] {
        for case in [peak_case(events, 1), tails_case(events, 1)] {
            let newton = case.fit(Method::Auto, Order::Hessian).minimum.calls;
            assert!(newton.hessians <= 10 && newton.total() <= 12);
            assert!(case.fit(Method::Auto, Order::Gradient).minimum.calls.total() <= 10 + 4 * case.parameters.len());
        }
    }
}

#[test]
fn minos_ends_agree_between_orders_and_take_few_calls() {
    let case = peak_case(2e3, 4);
    let mut exact = case.fit(Method::Newton, Order::Hessian);
    for mut fit in case.fits() {
        for i in 0..4 {
            let (expected, found) = (exact.minos(i), fit.minos(i));
            for (expected, found) in [(expected.lower, found.lower), (expected.upper, found.upper)] {
                assert_eq!(found.status, EndStatus::Found);
                assert_close(found.offset, expected.offset, 0.002 * exact.error(i));
            }
        }
    }
    for order in [Order::Gradient, Order::Hessian] {
        let mut fit = case.fit(Method::Auto, order);
        (0..4).for_each(|i| drop(fit.minos(i)));
        assert!(fit.objective.calls - fit.minimum.calls.total() <= 8 * 5);
    }
}
