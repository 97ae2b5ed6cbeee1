//! Shapes with sums and look-ups in them, through both engines.

use hadrix_fit::shapes::{Arguments, Array, Expr, Kind, Shape, Signature};
use hadrix_fit::{Model, Objective, Order, Table};

use crate::fixture::{assert_agree, assert_derivatives, assert_relative, exponential, fits, in_x, starts, table};
use crate::random::flat;

/// Enough to be device data.
const TEETH: u32 = 300;

fn centre(index: u32) -> f64 {
    10.0 * (f64::from(index) / f64::from(TEETH)).powi(2)
}

/// Cauchy peaks of two widths at each centre, times a factor that steps at 3 and 7.
struct Comb {
    has_integral: bool,
}

fn teeth<'a>(arguments: &Arguments<'a>, tooth: impl Fn(Expr<'a>, Expr<'a>) -> Expr<'a>) -> Expr<'a> {
    let (builder, centres) = (arguments.low.builder(), (0..TEETH).map(centre).collect::<Array>());
    builder.sum(TEETH, |i| builder.sum(2, |j| tooth(centres.at(i) + arguments[0], arguments[1] * (1.0 + j))))
}

impl Shape for Comb {
    fn signature(&self) -> Signature {
        Signature::new("comb").parameter("shift", Kind::Position).parameter("width", Kind::Width)
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let factor = Array::new([1.0, 2.0, 0.5]).at(Array::new([3.0, 7.0]).rank(x));
        factor * teeth(arguments, |mu, width| width / ((x - mu) * (x - mu) + width * width))
    }

    fn integral<'a>(&self, _: Expr<'a>, _: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let below = |x: f64| teeth(arguments, |mu, width| ((x - mu) / width).atan());
        self.has_integral.then(|| 0.5 * below(10.0) + 1.5 * below(7.0) - below(3.0) - below(0.0))
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

fn comb(x: f64, shift: f64, width: f64) -> f64 {
    let all = |tooth: &dyn Fn(f64, f64) -> f64| -> f64 {
        (0..TEETH).map(|i| tooth(centre(i) + shift, width) + tooth(centre(i) + shift, 2.0 * width)).sum()
    };
    let pieces = [(0.0, 3.0, 1.0), (3.0, 7.0, 2.0), (7.0, 10.0, 0.5)];
    let area = |&(a, b, factor): &(f64, f64, f64)| factor * all(&|mu, w| ((b - mu) / w).atan() - ((a - mu) / w).atan());
    let factor = pieces.iter().find(|piece| x < piece.1).unwrap().2;
    factor * all(&|mu, w| w / ((x - mu).powi(2) + w * w)) / pieces.iter().map(area).sum::<f64>()
}

pub fn model(width: &str, has_integral: bool) -> Model {
    let formula = format!("f * comb(x, shift, {width}) + (1 - f) * exponential(x, -0.1)");
    in_x(&[("f", 0.6), ("shift", 0.3), ("width", 0.5)]).build(formula).unwrap().with_shape(Comb { has_integral })
}

pub fn events() -> Table {
    table(&[("x", &flat(1, 270, 0.0, 10.0)), ("c", &flat(2, 270, 0.5, 1.5))])
}

#[test]
fn nested_sums_are_right_with_an_exact_a_numerical_and_a_per_event_integral() {
    let (x, c) = (flat(1, 270, 0.0, 10.0), flat(2, 270, 0.5, 1.5));
    for (width, has_integral) in [("width", true), ("width", false), ("width * c", true)] {
        let scale = |row: usize| if width == "width" { 1.0 } else { c[row] };
        let density = |row| 0.6 * comb(x[row], 0.3, 0.5 * scale(row)) + 0.4 * exponential(x[row], -0.1, [0.0, 10.0]);
        let (nll, model) = (-(0..x.len()).map(|row| density(row).ln()).sum::<f64>(), model(width, has_integral));
        let mut fits = fits(&model, &events());
        assert_eq!(fits[0].1.order(), if has_integral { Order::Hessian } else { Order::Gradient });
        assert_agree(&mut fits, &starts(&model), width);
        assert_relative(fits[0].1.nll(&starts(&model)).unwrap(), nll, 1e-12, width);
        assert_derivatives(&mut fits[0].1, &starts(&model), width);
    }
}
