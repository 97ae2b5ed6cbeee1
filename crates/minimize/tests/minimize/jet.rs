//! Numbers that carry their first and second derivatives, so that a test function is written once.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy)]
pub struct Jet<const N: usize> {
    pub value: f64,
    pub gradient: [f64; N],
    pub hessian: [[f64; N]; N],
}

impl<const N: usize> Jet<N> {
    pub fn constant(value: f64) -> Self {
        Self { value, gradient: [0.0; N], hessian: [[0.0; N]; N] }
    }

    pub fn variable(value: f64, index: usize) -> Self {
        Self { gradient: from_fn(|i| f64::from(i == index)), ..Self::constant(value) }
    }

    /// Applies a function with this value and these derivatives.
    fn chain(self, value: f64, first: f64, second: f64) -> Self {
        let Self { gradient: g, hessian: h, .. } = self;
        let hessian = from_fn(|i| from_fn(|j| first * h[i][j] + second * g[i] * g[j]));
        Self { value, gradient: g.map(|g| first * g), hessian }
    }

    pub fn powi(self, n: i32) -> Self {
        let (x, m) = (self.value, f64::from(n));
        self.chain(x.powi(n), m * x.powi(n - 1), m * (m - 1.0) * x.powi(n - 2))
    }

    pub fn sqrt(self) -> Self {
        let root = self.value.sqrt();
        self.chain(root, 0.5 / root, -0.25 / (root * self.value))
    }

    pub fn exp(self) -> Self {
        let exp = self.value.exp();
        self.chain(exp, exp, exp)
    }

    pub fn ln(self) -> Self {
        self.chain(self.value.ln(), self.value.recip(), -self.value.powi(-2))
    }

    pub fn abs(self) -> Self {
        self * self.value.signum()
    }

    pub fn atan(self) -> Self {
        let slope = 1.0 / (1.0 + self.value * self.value);
        self.chain(self.value.atan(), slope, -2.0 * self.value * slope * slope)
    }

    pub fn erf(self) -> Self {
        let slope = std::f64::consts::FRAC_2_SQRT_PI * (-self.value * self.value).exp();
        self.chain(libm::erf(self.value), slope, -2.0 * self.value * slope)
    }
}

impl<const N: usize> Add for Jet<N> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            value: self.value + other.value,
            gradient: from_fn(|i| self.gradient[i] + other.gradient[i]),
            hessian: from_fn(|i| from_fn(|j| self.hessian[i][j] + other.hessian[i][j])),
        }
    }
}

impl<const N: usize> Mul for Jet<N> {
    type Output = Self;

    #[expect(clippy::suspicious_arithmetic_impl, reason = "the product rule")]
    fn mul(self, other: Self) -> Self {
        let (a, b) = (&self, &other);
        let mixed = |i: usize, j: usize| a.gradient[i] * b.gradient[j] + a.gradient[j] * b.gradient[i];
        Self {
            value: a.value * b.value,
            gradient: from_fn(|i| a.gradient[i] * b.value + a.value * b.gradient[i]),
            hessian: from_fn(|i| from_fn(|j| a.hessian[i][j] * b.value + a.value * b.hessian[i][j] + mixed(i, j))),
        }
    }
}

impl<const N: usize> Neg for Jet<N> {
    type Output = Self;

    fn neg(self) -> Self {
        self.chain(-self.value, -1.0, 0.0)
    }
}

impl<const N: usize> Sub for Jet<N> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl<const N: usize> Div for Jet<N> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.mul(other.powi(-1))
    }
}

macro_rules! with_numbers {
    ($($operator:ident $method:ident),*) => {$(
        impl<const N: usize> $operator<f64> for Jet<N> {
            type Output = Self;

            fn $method(self, other: f64) -> Self {
                self.$method(Self::constant(other))
            }
        }

        impl<const N: usize> $operator<Jet<N>> for f64 {
            type Output = Jet<N>;

            fn $method(self, other: Jet<N>) -> Jet<N> {
                Jet::constant(self).$method(other)
            }
        }
    )*};
}

with_numbers!(Add add, Sub sub, Mul mul, Div div);

impl<const N: usize> std::iter::Sum for Jet<N> {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::constant(0.0), Add::add)
    }
}
