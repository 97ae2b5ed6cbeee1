//! Polynomials, in powers of `x` and in other bases.

use super::{Arguments, Expr, Kind, Shape, Signature, finite};

/// The equal steps at whose ends the highest exponent is sought.
const PROBES: u8 = 16;

pub struct Polynomial;

fn middle<'a>(arguments: &Arguments<'a>) -> Expr<'a> {
    finite(0.5 * (arguments.low + arguments.high))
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

pub fn from_c0(name: &'static str) -> Signature {
    Signature::new(name).parameter("c0", Kind::Number).series("c", 1, Kind::Number)
}

impl Shape for Polynomial {
    fn signature(&self) -> Signature {
        from_c0("polynomial")
            .formula("`c0 + c1 x + c2 x^2 + ...`. Fix one coefficient, as normalisation removes their scale")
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

pub struct ExpPolynomial;

impl Shape for ExpPolynomial {
    fn signature(&self) -> Signature {
        from_c0("exp_polynomial").formula("`exp(c0 + c1 x + c2 x^2 + ...)`. Fix `c0`, which normalisation removes")
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let coefficients = centred(arguments);
        let exponent = |d: Expr<'a>| d * d.polynomial(coefficients[1..].iter().copied());
        let width = finite(arguments.high - arguments.low);
        let probes = (0..=PROBES).map(|step| exponent(width * (f64::from(step) / f64::from(PROBES) - 0.5)));
        (exponent(x - middle(arguments)) - probes.fold(x.number(0.0), Expr::max).hold()).exp()
    }

    fn joins_smoothly(&self) -> bool {
        true
    }
}

/// One, plus multiples of the higher polynomials of a family on [-1, 1].
pub enum Orthogonal {
    Chebyshev,
    Legendre,
}

impl Orthogonal {
    /// The polynomials at `x`, up to the degree that is one more than the number of coefficients.
    fn basis<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Vec<Expr<'a>> {
        let u = (x - middle(arguments)) / (0.5 * (arguments.high - arguments.low));
        let mut basis = vec![u.number(1.0), u];
        for k in 1..=arguments.parameters.len() {
            let share = if let Self::Chebyshev = self { 1.0 } else { k as f64 / (k + 1) as f64 };
            basis.push((1.0 + share) * u * basis[k] - share * basis[k - 1]);
        }
        basis
    }
}

impl Shape for Orthogonal {
    fn signature(&self) -> Signature {
        let (name, formula) = match self {
            Self::Chebyshev => {
                ("chebyshev", "`1 + c1 T1(u) + c2 T2(u) + ...`, where `u` runs from -1 to 1 over the range")
            }
            Self::Legendre => ("legendre", "`1 + c1 P1(u) + c2 P2(u) + ...`, with the same `u`"),
        };
        Signature::new(name).series("c", 1, Kind::Number).follows_range().formula(formula)
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        let basis = self.basis(x, arguments);
        arguments.parameters.iter().zip(&basis[1..]).fold(basis[0], |sum, (&c, &term)| sum + c * term)
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let (a, b) = (self.basis(from, arguments), self.basis(to, arguments));
        let rise = |k: usize, divisor: usize| if k == 0 { from.number(0.0) } else { (b[k] - a[k]) / divisor as f64 };
        let of_degree = |k: usize| match self {
            Self::Chebyshev => rise(k + 1, 2 * k + 2) - rise(k - 1, 2 * k - 2),
            Self::Legendre => rise(k + 1, 2 * k + 1) - rise(k - 1, 2 * k + 1),
        };
        let terms = arguments.parameters.iter().zip(1..).map(|(&c, k)| c * of_degree(k));
        Some(terms.fold(b[1] - a[1], |sum, term| sum + term) * (0.5 * (arguments.high - arguments.low)))
    }
}

pub struct Bernstein;

fn bernstein<'a>(x: Expr<'a>, coefficients: &[Expr<'a>], arguments: &Arguments<'a>) -> Expr<'a> {
    let (degree, width) = (coefficients.len() - 1, arguments.high - arguments.low);
    let [rising, falling] = [x - arguments.low, arguments.high - x].map(|distance| {
        let powers = std::iter::successors(Some(x.number(1.0)), |&power| Some(power * (distance / width)));
        powers.take(degree + 1).collect::<Vec<_>>()
    });
    let binomial = |k: usize| (1..=k).fold(1.0, |product, j| product * (degree + 1 - j) as f64 / j as f64);
    let term = |k: usize| coefficients[k] * binomial(k) * (rising[k] * falling[degree - k]);
    (1..=degree).fold(term(0), |sum, k| sum + term(k))
}

impl Shape for Bernstein {
    fn signature(&self) -> Signature {
        from_c0("bernstein").follows_range().formula(
            "The sum of `ck C(N, k) u^k (1 - u)^(N - k)`, where `u` runs from 0 to 1 over the range. Fix one \
             coefficient. If none is negative, nor is the shape",
        )
    }

    fn value<'a>(&self, x: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        bernstein(x, &arguments.parameters, arguments)
    }

    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        // The primitive is of one degree more, with the running sums as its coefficients.
        let mut sums = vec![from.number(0.0)];
        arguments.parameters.iter().for_each(|&c| sums.push(sums[sums.len() - 1] + c));
        let rise = bernstein(to, &sums, arguments) - bernstein(from, &sums, arguments);
        Some(rise * (arguments.high - arguments.low) / arguments.parameters.len() as f64)
    }
}
