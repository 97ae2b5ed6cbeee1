//! Quadratics of known covariance: large, badly scaled, noisy and random.

use hadrix_minimize::{Method, Order, Stop};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fixture::{Case, INF, Random, SETUPS, assert_close};

/// A random walk: in units of `scales`, each parameter is the one before plus a Gaussian step of a given width.
struct Walk {
    centre: Vec<f64>,
    scales: Vec<f64>,
    widths: Vec<f64>,
}

impl Walk {
    /// The scales span `decades`, the widths a factor `spread`, and zero is some `distance` errors from the centre.
    fn new(n: usize, decades: f64, spread: f64, distance: f64, seed: u64) -> Self {
        let mut random = Random(seed);
        let scales: Vec<_> = (0..n).map(|_| 10f64.powf(decades * (random.uniform() - 0.6))).collect();
        let widths = (0..n).map(|_| spread.powf(-random.uniform())).collect();
        Self { centre: scales.iter().map(|scale| distance * scale * random.normal()).collect(), scales, widths }
    }

    fn errors(&self) -> Vec<f64> {
        let error = |i: usize| self.scales[i] * self.widths[..=i].iter().map(|width| width * width).sum::<f64>().sqrt();
        (0..self.scales.len()).map(error).collect()
    }

    fn case(&self, pedestal: f64) -> Case<'_> {
        let n = self.scales.len();
        Case::raw(vec![[0.0, -INF, INF]; n], move |x, gradient, hessian| {
            gradient.fill(0.0);
            hessian.fill(0.0);
            let mut value = 0.0;
            for k in 0..n {
                let slope = |i: usize| if i == k { 1.0 } else { -1.0 } / (self.scales[i] * self.widths[k]);
                let terms = k.saturating_sub(1)..k + 1;
                let pull: f64 = terms.clone().map(|i| slope(i) * (x[i] - self.centre[i])).sum();
                value += 0.5 * pull * pull;
                for i in terms.clone().filter(|_| !gradient.is_empty()).collect::<Vec<_>>() {
                    gradient[i] += pull * slope(i);
                    if !hessian.is_empty() {
                        terms.clone().for_each(|j| hessian[i * n + j] += slope(i) * slope(j));
                    }
                }
            }
            value + pedestal
        })
    }
}

#[test]
fn two_hundred_ill_conditioned_parameters_are_found_with_their_errors() {
    let walk = Walk::new(200, 9.0, 100.0, 30.0, 1);
    let case = walk.case(0.0);
    for (method, order) in SETUPS.into_iter().filter(|&setup| setup != (Method::Newton, Order::Value)) {
        case.fit(method, order).assert_finds(&walk.centre, &walk.errors());
    }
}

#[test]
fn noise_that_the_size_of_the_value_does_not_betray_is_measured() {
    let walk = Walk::new(5, 9.0, 10.0, 1000.0, 2);
    for noise in [1e-9, 1e-7, 1e-6] {
        walk.case(0.0).noisy(noise).fits().for_each(|fit| fit.assert_finds(&walk.centre, &walk.errors()));
    }
}

fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_scales_give_the_minimum_and_errors_in_noise(n in 1..8usize, distance in 0.0..3.5f64, seed: u64) {
        let walk = Walk::new(n, 10.0, 100.0, 10f64.powf(distance), seed);
        walk.case(1e8).noisy(1e-7).fits().for_each(|fit| fit.assert_finds(&walk.centre, &walk.errors()));
    }

    #[test]
    fn any_box_gives_a_point_that_no_parameter_can_improve(n in 1..8usize, seed: u64) {
        let walk = Walk::new(n, 10.0, 10.0, 3.0, seed);
        let (mut case, mut random) = (walk.case(0.0), Random(!seed));
        for (parameter, scale) in case.parameters.iter_mut().zip(&walk.scales) {
            let [below, above] = [(); 2].map(|()| 4.0 * scale * random.normal().max(0.0));
            *parameter = [0.0, -below, if below + above > 0.0 { above } else { INF }];
        }
        let exact = case.fit(Method::Newton, Order::Hessian).minimum;
        let mut gradient = vec![0.0; n];
        (case.function)(&exact.x, &mut gradient, &mut []);
        for (i, [_, low, high]) in case.parameters.iter().enumerate() {
            let downhill = (exact.x[i] - gradient[i] * walk.scales[i].powi(2)).clamp(*low, *high);
            assert_close(downhill, exact.x[i], 0.02 * walk.scales[i]);
        }
        for fit in case.fits() {
            assert_eq!(fit.minimum.stop, Stop::Converged);
            assert_close(fit.minimum.value, exact.value, 5e-6);
        }
    }
}
