//! The function to be minimised.

use std::convert::Infallible;

/// How many derivatives an [`Objective`] can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// The value alone.
    Value,
    /// The value and the first derivatives.
    Gradient,
    /// The value and the first and second derivatives.
    Hessian,
}

/// A function of `n` parameters.
pub trait Objective {
    /// A failure that ends the search, such as a lost device.
    type Error;

    /// The highest derivatives that [`evaluate`](Self::evaluate) can give.
    fn order(&self) -> Order {
        Order::Value
    }

    /// The value at `x`, which is always within the limits.
    ///
    /// Fills `gradient` (`n` numbers) unless it is empty, and `hessian` (`n * n`, symmetric) unless it is
    /// empty. It is never asked for more than [`order`](Self::order), nor for a Hessian without the gradient.
    ///
    /// A value or gradient that is not finite marks a point as invalid, and the search backs away from it.
    /// Where only the Hessian is not finite, differences of the gradient replace it.
    ///
    /// # Errors
    /// An error ends the search and comes back as [`Error::Objective`](crate::Error::Objective).
    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64], hessian: &mut [f64]) -> Result<f64, Self::Error>;

    /// False where the function has kinks, so that its pointwise Hessian must not give the errors.
    fn is_smooth(&self) -> bool {
        true
    }
}

/// The objective that [`from_fn`] returns.
#[derive(Clone, Copy, Debug)]
pub struct FromFn<F>(F);

/// Makes a smooth objective without derivatives from a closure.
pub fn from_fn<F: FnMut(&[f64]) -> f64>(function: F) -> FromFn<F> {
    FromFn(function)
}

impl<F: FnMut(&[f64]) -> f64> Objective for FromFn<F> {
    type Error = Infallible;

    fn evaluate(&mut self, x: &[f64], _: &mut [f64], _: &mut [f64]) -> Result<f64, Infallible> {
        Ok(self.0(x))
    }
}
