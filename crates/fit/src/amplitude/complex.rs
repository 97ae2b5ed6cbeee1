//! Complex arithmetic on pairs of expressions.

use std::ops::{Add, Div, Mul, Neg, Sub};

use hadrix_expr::{Builder, Expr, Node};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Complex<'a> {
    pub re: Expr<'a>,
    pub im: Expr<'a>,
}

fn is_zero(part: Expr<'_>) -> bool {
    part.as_constant() == Some(0.0)
}

/// The graph keeps a product with zero for the sake of NaN, and would so carry every missing part along.
fn times<'a>(a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
    if is_zero(a) || is_zero(b) { a.number(0.0) } else { a * b }
}

fn plus<'a>(a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
    match (is_zero(a), is_zero(b)) {
        (true, _) => b,
        (_, true) => a,
        _ => a + b,
    }
}

impl<'a> Complex<'a> {
    pub fn new(re: Expr<'a>, im: Expr<'a>) -> Self {
        Self { re, im }
    }

    pub fn real(re: Expr<'a>) -> Self {
        Self { re, im: re.number(0.0) }
    }

    pub fn polar(size: Expr<'a>, phase: Expr<'a>) -> Self {
        Self::new(phase.cos(), phase.sin()) * size
    }

    /// The root of a real number, which is on the positive imaginary axis if that is negative.
    pub fn root(square: Expr<'a>) -> Self {
        let (is_negative, root) = (square.less_than(0.0), square.abs().sqrt());
        Self::new(is_negative.select(0.0, root), is_negative.select(root, 0.0))
    }

    pub fn of(builder: &'a Builder, [re, im]: [Node; 2]) -> Self {
        Self::new(builder.expr(re), builder.expr(im))
    }

    pub fn nodes(self) -> [Node; 2] {
        [self.re.node(), self.im.node()]
    }

    pub fn sum(builder: &'a Builder, terms: impl IntoIterator<Item = Self>) -> Self {
        terms.into_iter().fold(Self::real(builder.number(0.0)), Add::add)
    }

    pub fn conjugate(self) -> Self {
        Self::new(self.re, -self.im)
    }

    pub fn times_i(self) -> Self {
        Self::new(-self.im, self.re)
    }

    /// The square of its magnitude.
    pub fn norm(self) -> Expr<'a> {
        plus(times(self.re, self.re), times(self.im, self.im))
    }

    pub fn inverse(self) -> Self {
        self.conjugate() * (1.0 / self.norm())
    }
}

impl Add for Complex<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(plus(self.re, other.re), plus(self.im, other.im))
    }
}

impl Neg for Complex<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.re, -self.im)
    }
}

impl Sub for Complex<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Complex<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        other * self.re + other.times_i() * self.im
    }
}

impl<'a> Mul<Expr<'a>> for Complex<'a> {
    type Output = Self;

    fn mul(self, factor: Expr<'a>) -> Self {
        Self::new(times(self.re, factor), times(self.im, factor))
    }
}

impl Div for Complex<'_> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        Mul::mul(self, other.inverse())
    }
}
