//! What is reported when a search or a request goes wrong.

use hadrix_minimize::{Error, Method, Minimizer, Objective, Order, Parameter, Stop, from_fn};

use crate::classic::rosenbrock;
use crate::fixture::{Case, INF, SETUPS, assert_close};

#[test]
fn no_parameters_make_a_valid_minimum() {
    for mut fit in Case::raw(Vec::new(), |_, _, _| 7.0).fits() {
        assert!(fit.minimum.is_valid() && fit.minimum.value == 7.0 && fit.minimum.edm == 0.0);
        assert!(fit.minimizer.hesse(&mut fit.objective, &[]).unwrap().is_valid());
    }
}

#[test]
fn call_limit_is_kept_and_reported() {
    let case = Case::free([-1.2, 1.0], rosenbrock);
    for (method, order) in SETUPS {
        let (minimizer, mut objective) = case.setup(method, order);
        let minimum = minimizer.max_calls(12).minimize(&mut objective).unwrap();
        assert_eq!((minimum.stop, objective.calls), (Stop::CallLimit, 12));
        assert!(!minimum.is_valid() && minimum.covariance.is_none() && minimum.value <= 24.2);
    }
}

#[test]
fn function_without_a_floor_is_unbounded() {
    let line = Case::free([0.0, 0.0], |[x, y]| x + y * y);
    let hill = Case::free([0.0], |[x]| -x * x);
    let logarithm = Case::free([1.0], |[x]| -x.ln());
    for fit in line.fits().chain(hill.fits()).chain(logarithm.fits()) {
        assert_eq!(fit.minimum.stop, Stop::Unbounded);
    }
}

#[test]
fn floor_that_is_only_approached_is_not_a_valid_minimum() {
    let (exponential, reciprocal) = (Case::free([1.0], |[x]| (-x).exp()), Case::free([1.0], |[x]| 1.0 / x));
    for fit in exponential.fits().chain(reciprocal.fits()) {
        assert!(!fit.minimum.is_valid());
    }
}

#[test]
fn start_on_a_saddle_is_left() {
    for fit in Case::free([0.0, 0.0], |[x, y]| x * y + (x.powi(4) + y.powi(4)) / 4.0).fits() {
        assert!(fit.minimum.is_valid());
        assert_close(fit.minimum.value, -0.5, 1e-5);
    }
}

#[test]
fn wrong_gradient_does_not_converge() {
    let case = Case::raw(vec![[3.0, -10.0, 10.0]], |x, gradient, hessian| {
        gradient.fill(2.0 * (x[0] - 8.0));
        hessian.fill(2.0);
        x[0] * x[0]
    });
    for order in [Order::Gradient, Order::Hessian] {
        assert_eq!(case.fit(Method::Auto, order).minimum.stop, Stop::NoProgress);
    }
}

#[test]
fn hesse_stays_put_and_says_whether_it_is_at_a_minimum() {
    let bowl = Case::free([9.0, 9.0], |[x, y]| 0.5 * ((x / 2e-4).powi(2) + (y / 3e3).powi(2)));
    let saddle = Case::free([9.0; 3], |[x, y, z]| x * x + y * y + 3.0 * x * y + z * z);
    for (method, order) in SETUPS {
        let (minimizer, mut objective) = bowl.setup(method, order);
        assert!(minimizer.hesse(&mut objective, &[0.0, 0.0]).unwrap().is_valid());
        let away = minimizer.hesse(&mut objective, &[2e-4, 0.0]).unwrap();
        assert_eq!((away.stop, &away.x[..]), (Stop::NotAtMinimum, &[2e-4, 0.0][..]));
        assert_close(away.edm, 0.5, 1e-3);
        assert_close(away.covariance.unwrap().error(1), 3e3, 3.0);

        let (minimizer, mut objective) = saddle.setup(method, order);
        let found = minimizer.hesse(&mut objective, &[0.0; 3]).unwrap();
        assert!(!found.positive_definite && found.undetermined == [0, 1]);
    }
}

#[test]
fn tolerance_sets_the_distance_but_not_the_accuracy_of_minos() {
    let case = Case::free([-1.2, 1.0], rosenbrock);
    for (method, order) in SETUPS {
        let (minimizer, mut objective) = case.setup(method, order);
        let minimum = minimizer.clone().tolerance(1e-10).minimize(&mut objective).unwrap();
        assert!(minimum.is_valid() && minimum.edm <= 1e-10 && minimum.value <= 2e-10);
        let interval = minimizer.tolerance(1.0).minos(&mut objective, &minimum, 0).unwrap();
        assert_close(interval.upper.offset, 0.5f64.sqrt(), 1e-3);
    }
}

#[test]
fn failure_of_the_objective_comes_back() {
    struct Failing(u32);
    impl Objective for Failing {
        type Error = &'static str;
        fn evaluate(&mut self, x: &[f64], _: &mut [f64], _: &mut [f64]) -> Result<f64, &'static str> {
            self.0 = self.0.checked_sub(1).ok_or("device lost")?;
            Ok(x[0] * x[0])
        }
    }
    let minimizer = Minimizer::new(vec![Parameter::new("x", 1.0)]);
    for calls in [0, 5] {
        assert_eq!(minimizer.minimize(&mut Failing(calls)).unwrap_err(), Error::Objective("device lost"));
    }
    let minimum = minimizer.minimize(&mut Failing(1000)).unwrap();
    assert_eq!(minimizer.minos(&mut Failing(0), &minimum, 0).unwrap_err(), Error::Objective("device lost"));
    assert_eq!(minimizer.hesse(&mut Failing(1), &[0.0]).unwrap_err(), Error::Objective("device lost"));
    assert_eq!(minimizer.profile(&mut Failing(0), &minimum, 0, &[1.0]).unwrap_err(), Error::Objective("device lost"));
}

#[test]
fn extreme_scales_neither_panic_nor_hang() {
    let sizes = [5e-324, 1e-300, 1e-160, 1.0, 1e160, 1e300];
    for (size, height) in sizes.into_iter().flat_map(|size| sizes.map(|height| (size, height))) {
        for first in [[size, -INF, INF], [size, size, INF], [0.0, 0.0, size], [size, -f64::MAX, f64::MAX]] {
            let case = Case::limited([first, [1.0, -INF, INF]], move |[x, y]| {
                ((x / size - 2.0).powi(2) + (x / size - y).powi(2)) * height
            });
            for (method, order) in SETUPS {
                let (minimizer, mut objective) = case.setup(method, order);
                let minimizer = minimizer.max_calls(200);
                if let Ok(minimum) = minimizer.minimize(&mut objective) {
                    minimizer.minos(&mut objective, &minimum, 0).unwrap();
                    minimizer.profile(&mut objective, &minimum, 1, &[0.0]).unwrap();
                    minimizer.contour(&mut objective, &minimum, [0, 1], 0.5, 3).unwrap();
                }
            }
        }
    }
}

#[test]
fn senseless_requests_are_errors_that_name_the_fault() {
    let mut objective = from_fn(|x| x[0] - x[0].ln() + x[1] * x[1]);
    let with = |first: Parameter| Minimizer::new(vec![first, Parameter::new("b", 0.0)]);
    let a = |start| Parameter::new("a", start);
    let good = with(a(1.0).limits(0.0, 5.0));
    for (minimizer, message) in [
        (with(a(7.0).limits(0.0, 5.0)), "`a` starts at 7, outside its limits [0, 5]"),
        (with(a(f64::NAN)), "`a` starts at NaN"),
        (with(a(1.0).limits(1.0, 1.0)), "`a` has the limits [1, 1]"),
        (with(a(1.0).step(0.0)), "`a` has the step 0"),
        (with(a(-1.0)), "not finite at the starting values"),
        (good.clone().rise(0.0), "the rise is 0"),
        (good.clone().tolerance(-1.0), "the tolerance is -1"),
    ] {
        let error = minimizer.minimize(&mut objective).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let minimum = good.minimize(&mut objective).unwrap();
    let objective = &mut objective;
    assert!(matches!(good.hesse(objective, &[1.0]), Err(Error::WrongLength { found: 1, expected: 2 })));
    assert!(matches!(good.minos(objective, &minimum, 2), Err(Error::NoSuchParameter { index: 2, count: 2 })));
    assert!(matches!(good.profile(objective, &minimum, 0, &[6.0]), Err(Error::ScanOutsideLimits { .. })));
    assert!(matches!(good.contour(objective, &minimum, [1, 1], 0.5, 8), Err(Error::RepeatedParameter { .. })));
    assert!(matches!(good.contour(objective, &minimum, [0, 1], 0.5, 2), Err(Error::TooFewPoints { points: 2 })));
    assert!(matches!(good.contour(objective, &minimum, [0, 1], -1.0, 8), Err(Error::InvalidSetting { .. })));
}
