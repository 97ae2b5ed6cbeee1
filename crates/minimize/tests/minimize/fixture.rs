//! Objectives that check how they are called, and a loop over every method and order.

use std::convert::Infallible;

use hadrix_minimize::{Method, Minimizer, Minimum, Objective, Order, Parameter};

use crate::jet::Jet;

pub const INF: f64 = f64::INFINITY;

pub const SETUPS: [(Method, Order); 6] = [
    (Method::Newton, Order::Hessian),
    (Method::Newton, Order::Gradient),
    (Method::Newton, Order::Value),
    (Method::VariableMetric, Order::Hessian),
    (Method::VariableMetric, Order::Gradient),
    (Method::VariableMetric, Order::Value),
];

type Function<'a> = dyn Fn(&[f64], &mut [f64], &mut [f64]) -> f64 + 'a;

/// A function with its starts and limits, as `[start, low, high]`.
pub struct Case<'a> {
    pub function: Box<Function<'a>>,
    pub parameters: Vec<[f64; 3]>,
    pub smooth: bool,
    pub rise: f64,
}

impl<'a> Case<'a> {
    pub fn raw(parameters: Vec<[f64; 3]>, function: impl Fn(&[f64], &mut [f64], &mut [f64]) -> f64 + 'a) -> Self {
        Self { function: Box::new(function), parameters, smooth: true, rise: 0.5 }
    }

    pub fn limited<const N: usize>(parameters: [[f64; 3]; N], function: impl Fn([Jet<N>; N]) -> Jet<N> + 'a) -> Self {
        Self::raw(parameters.to_vec(), move |x, gradient, hessian| {
            let jet = function(std::array::from_fn(|i| Jet::variable(x[i], i)));
            gradient.copy_from_slice(&jet.gradient[..gradient.len()]);
            hessian.copy_from_slice(&jet.hessian.as_flattened()[..hessian.len()]);
            jet.value
        })
    }

    pub fn free<const N: usize>(starts: [f64; N], function: impl Fn([Jet<N>; N]) -> Jet<N> + 'a) -> Self {
        Self::limited(starts.map(|start| [start, -INF, INF]), function)
    }

    /// Adds a scatter of about `size` to the value, the same each time at one point.
    pub fn noisy(self, size: f64) -> Self {
        let Self { function, .. } = self;
        let noisy = move |x: &[f64], gradient: &mut [f64], hessian: &mut [f64]| {
            let seed = x.iter().fold(1, |seed, x| Random(seed ^ x.to_bits()).next());
            function(x, gradient, hessian) + size * Random(seed).normal()
        };
        Self { function: Box::new(noisy), ..self }
    }

    pub fn setup(&self, method: Method, order: Order) -> (Minimizer, Watched<'_>) {
        let parameter = |&[start, low, high]: &[f64; 3]| Parameter::new("p", start).limits(low, high);
        let minimizer = Minimizer::new(self.parameters.iter().map(parameter).collect()).method(method).rise(self.rise);
        (minimizer, Watched { case: self, order, calls: 0 })
    }

    pub fn fit(&self, method: Method, order: Order) -> Fit<'_> {
        let (minimizer, mut objective) = self.setup(method, order);
        let minimum = minimizer.minimize(&mut objective).unwrap();
        assert_eq!(minimum.calls.total(), objective.calls);
        let Minimum { x, value, edm, stop, undetermined, calls, .. } = &minimum;
        // Shown when the test fails.
        println!("{method:?}, {order:?}: {stop:?}, {calls:?}, edm {edm:e}, {value} at {x:.8?}, flat {undetermined:?}");
        Fit { minimizer, objective, minimum }
    }

    /// The fits by every method with every order.
    pub fn fits(&self) -> impl Iterator<Item = Fit<'_>> {
        SETUPS.into_iter().map(|(method, order)| self.fit(method, order))
    }
}

/// An objective that panics on a call that breaks the contract.
pub struct Watched<'a> {
    case: &'a Case<'a>,
    pub order: Order,
    pub calls: usize,
}

impl Objective for Watched<'_> {
    type Error = Infallible;

    fn order(&self) -> Order {
        self.order
    }

    fn is_smooth(&self) -> bool {
        self.case.smooth
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64], hessian: &mut [f64]) -> Result<f64, Infallible> {
        for (x, [_, low, high]) in x.iter().zip(&self.case.parameters) {
            assert!(x.is_finite() && low <= x && x <= high, "{x} is outside [{low}, {high}]");
        }
        assert!(gradient.is_empty() || self.order >= Order::Gradient);
        assert!(hessian.is_empty() || self.order == Order::Hessian && !gradient.is_empty());
        self.calls += 1;
        Ok((self.case.function)(x, gradient, hessian))
    }
}

pub struct Fit<'a> {
    pub minimizer: Minimizer,
    pub objective: Watched<'a>,
    pub minimum: Minimum,
}

impl Fit<'_> {
    pub fn error(&self, i: usize) -> f64 {
        self.minimum.covariance.as_ref().expect("there is a covariance").error(i)
    }

    pub fn minos(&mut self, i: usize) -> hadrix_minimize::Interval {
        self.minimizer.minos(&mut self.objective, &self.minimum, i).unwrap()
    }

    pub fn contour(&mut self, rise: f64, points: usize) -> hadrix_minimize::Contour {
        self.minimizer.contour(&mut self.objective, &self.minimum, [0, 1], rise, points).unwrap()
    }

    /// Checks that the fit is valid, with values within 0.003 standard errors and errors within 0.2%.
    #[track_caller]
    pub fn assert_finds(&self, values: &[f64], errors: &[f64]) {
        assert!(self.minimum.is_valid());
        for (i, (&value, &error)) in values.iter().zip(errors).enumerate() {
            assert_close(self.minimum.x[i], value, 0.003 * error);
            assert_close(self.error(i), error, 0.002 * error);
        }
    }
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance:e} of {expected}");
}

/// The SplitMix64 generator.
pub struct Random(pub u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    pub fn uniform(&mut self) -> f64 {
        ((self.next() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }
}
