//! Polynomials, in powers of `x` and in Chebyshev's basis.

use super::{Arguments, Expr, Kind, Shape, Signature};

/// `c0 + c1 x + c2 x^2 + ...`.
pub struct Polynomial;

/// `1 + c1 T1(u) + c2 T2(u) + ...`, where `u` runs from -1 to 1 over the range.
pub struct Chebyshev;

fn middle<'a>(arguments: &Arguments<'a>) -> Expr<'a> {
    0.5 * (arguments.low + arguments.high)
}

/// The coefficients of the powers of `x - middle`. A range far from zero then cancels once, and in the same way
/// for the value and the integral.
fn centred<'a>(arguments: &Arguments<'a>) -> Vec<Expr<'a>> {
    let mut coefficients = arguments.parameters.clone();
    for done in 1..coefficients.len() {
        for power in (done..coefficients.len()).rev() {
            coefficients[power - 1] = coefficients[power - 1] + middle(arguments) * coefficients[power];
        }
    }
    coefficients
}

impl Shape for Polynomial {
    fn signature(&self) -> Signature {
        Signature::new("polynomial").parameter("c0", Kind::Number).series("c", 1)
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        (x - middle(arguments)).polynomial(centred(arguments))
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let raised: Vec<_> = centred(arguments).into_iter().zip(1..).map(|(c, power)| c / f64::from(power)).collect();
        let primitive = |d: Expr<'a>| d * d.polynomial(raised.iter().copied());
        Some(primitive(to - middle(arguments)) - primitive(from - middle(arguments)))
    }
}

/// `T0` to `Tn` at `x`, where `n` is one more than the number of coefficients.
fn basis<'a>(x: Expr<'a>, arguments: &Arguments<'a>) -> Vec<Expr<'a>> {
    let u = (x - middle(arguments)) / (0.5 * (arguments.high - arguments.low));
    let mut basis = vec![u.number(1.0), u];
    for k in 1..=arguments.parameters.len() {
        basis.push(2.0 * u * basis[k] - basis[k - 1]);
    }
    basis
}

impl Shape for Chebyshev {
    fn signature(&self) -> Signature {
        Signature::new("chebyshev").series("c", 1)
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let t = basis(x, arguments);
        arguments.parameters.iter().zip(&t[1..]).fold(t[0], |sum, (&c, &t)| sum + c * t)
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let (a, b) = (basis(from, arguments), basis(to, arguments));
        // T(k) is the slope of (T(k + 1) / (k + 1) - T(k - 1) / (k - 1)) / 2, without the second term for k = 1.
        let rise = |k: usize| if k == 0 { from.number(0.0) } else { (b[k] - a[k]) / (2 * k) as f64 };
        let terms = arguments.parameters.iter().zip(1..).map(|(&c, k)| c * (rise(k + 1) - rise(k - 1)));
        Some(terms.fold(b[1] - a[1], |sum, term| sum + term) * (0.5 * (arguments.high - arguments.low)))
    }
}
