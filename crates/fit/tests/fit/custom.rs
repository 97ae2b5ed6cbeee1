//! Shapes that a downstream crate defines.

use hadrix_fit::shapes::{Arguments, Expr, Kind, Shape, Signature};
use hadrix_fit::{CaveatKind, Objective, Order};

use crate::fixture::{
    assert_agree, assert_derivatives, assert_relative, cpu_fits, cpu_results, exponential, fits, has_caveat, in_x,
    starts, table,
};
use crate::random::flat;

/// `1 / (1 + t)^2` with `t = x / scale`.
struct Lomax {
    name: &'static str,
    has_integral: bool,
}

impl Shape for Lomax {
    fn signature(&self) -> Signature {
        Signature::new(self.name).parameter("scale", Kind::Width)
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let base = 1.0 + x / arguments[0];
        1.0 / (base * base)
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let primitive = |x: Expr<'a>| -arguments[0] / (1.0 + x / arguments[0]);
        self.has_integral.then(|| primitive(to) - primitive(from))
    }
}

fn lomax(x: f64, scale: f64) -> f64 {
    scale * (scale + 10.0) / (10.0 * (scale + x).powi(2))
}

/// Twice as high below its edge as above.
struct Step;

impl Shape for Step {
    fn signature(&self) -> Signature {
        Signature::new("step").parameter("edge", Kind::Position)
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        x.less_than(arguments[0]).select(2.0, 1.0)
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        Some(to - 2.0 * from + arguments.clamp(arguments[0]))
    }
}

#[test]
fn shape_is_right_with_and_without_its_integral() {
    let x = flat(1, 300, 0.0, 10.0);
    let nll: f64 = x.iter().map(|&x| -(0.4 * lomax(x, 2.0) + 0.6 * exponential(x, 0.1, [0.0, 10.0])).ln()).sum();
    for (has_integral, order) in [(true, Order::Hessian), (false, Order::Gradient)] {
        let model = in_x(&[("f", 0.4), ("scale", 2.0)]).build("f * lomax(x, scale) + (1 - f) * exponential(x, 0.1)");
        let model = model.unwrap().with_shape(Lomax { name: "lomax", has_integral });
        let mut fits = fits(&model, &table(&[("x", &x)]));
        assert_eq!(fits[0].1.order(), order);
        assert_agree(&mut fits, &starts(&model), "lomax");
        for (label, fit) in &mut fits {
            assert_relative(fit.nll(&starts(&model)).unwrap(), nll, 1e-12, &label);
            assert_derivatives(fit, &starts(&model), label);
        }
    }
}

#[test]
fn shape_replaces_a_built_in_one_of_its_name_and_takes_a_column() {
    let model = in_x(&[]).build("gaussian(x, c)").unwrap().with_shape(Lomax { name: "gaussian", has_integral: true });
    for (label, mut fit) in cpu_fits(&model, &table(&[("x", &[1.0, 7.0]), ("c", &[0.5, 3.0])])) {
        assert_relative(fit.nll(&[]).unwrap(), -(lomax(1.0, 0.5) * lomax(7.0, 3.0)).ln(), 1e-13, label);
    }
}

#[test]
fn moving_step_is_reported_though_the_shape_has_an_integral() {
    let model = in_x(&[("edge", 3.8)]).build("step(x, edge)").unwrap().with_shape(Step);
    for (label, result) in
        cpu_results(&model, &table(&[("x", &[flat(2, 800, 0.0, 4.0), flat(3, 600, 4.0, 10.0)].concat())]))
    {
        assert!(has_caveat(&result, CaveatKind::Discontinuous), "{label}: {result}");
    }
}
