//! The function to be minimised.

use std::convert::Infallible;

use crate::Error;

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
    /// An error ends the search and comes back as [`Error::Objective`].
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

/// Any objective, as the algorithms take it. They are not generic, so that they are compiled once.
pub(crate) type Erased<'a> = dyn Objective<Error = Failed> + 'a;

/// Says that the objective failed. Its [`Keeper`] has the error.
pub(crate) struct Failed;

/// Makes an objective [`Erased`], by keeping its error while the algorithms return.
pub(crate) struct Keeper<'a, O: Objective> {
    objective: &'a mut O,
    error: Option<O::Error>,
}

impl<'a, O: Objective> Keeper<'a, O> {
    pub fn new(objective: &'a mut O) -> Self {
        Self { objective, error: None }
    }

    /// Puts the objective's own error in the place of [`Failed`].
    pub fn explain<T>(self, result: Result<T, Failed>) -> Result<T, Error<O::Error>> {
        result.map_err(|Failed| Error::Objective(self.error.expect("a search fails only when its objective does")))
    }
}

impl<O: Objective> Objective for Keeper<'_, O> {
    type Error = Failed;

    fn order(&self) -> Order {
        self.objective.order()
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64], hessian: &mut [f64]) -> Result<f64, Failed> {
        self.objective.evaluate(x, gradient, hessian).map_err(|error| {
            self.error = Some(error);
            Failed
        })
    }

    fn is_smooth(&self) -> bool {
        self.objective.is_smooth()
    }
}
