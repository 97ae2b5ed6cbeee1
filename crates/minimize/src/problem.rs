//! The objective as the algorithms see it: counted, fenced by limits, and with a scale for each parameter.

use crate::objective::{Erased, Failed};
use crate::{Calls, Matrix, Order, Parameter, Vector};

/// Why an algorithm was cut short.
pub(crate) enum Halt {
    /// See [`Failed`].
    Failed,
    CallLimit,
}

pub(crate) type Outcome<T> = Result<T, Halt>;

/// How much is known of a point's derivatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Quality {
    /// The Hessian is a guess carried from other points.
    Carried,
    /// The Hessian was measured here, well enough for a step.
    Rough,
    /// The Hessian was measured here, well enough for errors.
    Accurate,
}

/// A valid point. Derivatives that have not been found yet are empty.
#[derive(Clone, Debug)]
pub(crate) struct Point {
    pub x: Vector,
    pub value: f64,
    pub gradient: Vector,
    pub hessian: Matrix,
    pub quality: Quality,
}

/// What a search has learnt about the surroundings of its end, for later searches to start from.
#[derive(Clone, Debug)]
pub(crate) struct Landscape {
    pub point: Point,
    pub scale: Vector,
    pub noise: f64,
}

pub(crate) struct Problem<'a> {
    objective: &'a mut Erased<'a>,
    pub order: Order,
    pub smooth: bool,
    /// Whether to measure the Hessian at every point, rather than update it.
    pub newton: bool,
    pub rise: f64,
    pub tolerance: f64,
    /// The limits. A parameter is pinned by making them equal.
    pub low: Vector,
    pub high: Vector,
    magnitudes: Vector,
    /// Each parameter's error with the others fixed, as far as it is known. All steps are sized by it.
    pub scale: Vector,
    /// The scatter of the value, if it has been measured, and otherwise zero.
    pub noise: f64,
    pub calls: Calls,
    /// The total number of calls at which to halt.
    pub call_limit: usize,
}

impl<'a> Problem<'a> {
    pub fn new(objective: &'a mut Erased<'a>, parameters: &[Parameter], rise: f64, tolerance: f64) -> Self {
        let each = |get: fn(&Parameter) -> f64| Vector::from_iterator(parameters.len(), parameters.iter().map(get));
        Self {
            order: objective.order(),
            smooth: objective.is_smooth(),
            objective,
            newton: false,
            rise,
            tolerance,
            low: each(|p| p.low),
            high: each(|p| p.high),
            magnitudes: each(Parameter::magnitude),
            scale: each(|p| p.step.unwrap_or(0.01 * p.magnitude().min(p.high - p.low))),
            noise: 0.0,
            calls: Calls::default(),
            call_limit: usize::MAX,
        }
    }

    pub fn len(&self) -> usize {
        self.low.len()
    }

    /// The parameters that are not pinned.
    pub fn free(&self) -> Vec<usize> {
        (0..self.len()).filter(|&i| self.low[i] < self.high[i]).collect()
    }

    /// Runs `search` with the given parameters pinned at their values in `x`.
    pub fn with_pinned<T>(&mut self, pinned: &[usize], x: &Vector, search: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (self.low.clone(), self.high.clone(), self.scale.clone());
        for &i in pinned {
            (self.low[i], self.high[i]) = (x[i], x[i]);
        }
        let result = search(self);
        (self.low, self.high, self.scale) = saved;
        result
    }

    /// The point nearest to `x` within the limits, with derivatives up to `order` if the objective has them.
    /// `None` if the objective is not finite there.
    pub fn evaluate(&mut self, mut x: Vector, order: Order) -> Outcome<Option<Point>> {
        if self.calls.total() >= self.call_limit {
            return Err(Halt::CallLimit);
        }
        let finite = |numbers: &[f64]| numbers.iter().all(|number| number.is_finite());
        if !finite(x.as_slice()) {
            return Ok(None);
        }
        let n = self.len();
        for i in 0..n {
            x[i] = x[i].clamp(self.low[i], self.high[i]);
        }
        let (count, slopes, rows) = match order.min(self.order) {
            Order::Value => (&mut self.calls.values, 0, 0),
            Order::Gradient => (&mut self.calls.gradients, n, 0),
            Order::Hessian => (&mut self.calls.hessians, n, n),
        };
        *count += 1;
        let (mut gradient, mut hessian) = (Vector::zeros(slopes), Matrix::zeros(rows, rows));
        let value = self
            .objective
            .evaluate(x.as_slice(), gradient.as_mut_slice(), hessian.as_mut_slice())
            .map_err(|Failed| Halt::Failed)?;
        if !value.is_finite() || !finite(gradient.as_slice()) {
            return Ok(None);
        }
        if !finite(hessian.as_slice()) {
            hessian = Matrix::zeros(0, 0);
        }
        let quality = if hessian.is_empty() { Quality::Carried } else { Quality::Accurate };
        Ok(Some(Point { x, value, gradient, hessian, quality }))
    }

    /// The highest derivatives that are of use: the pointwise Hessian of a function with kinks is not.
    pub fn useful_order(&self) -> Order {
        if self.smooth { self.order } else { self.order.min(Order::Gradient) }
    }

    /// The derivatives to ask for at a point that a search may move to.
    pub fn step_order(&self) -> Order {
        if self.newton { self.useful_order() } else { Order::Gradient }
    }

    /// How far one can go from `x` along `direction`, in multiples of it, before meeting a limit.
    pub fn room(&self, x: &Vector, direction: &Vector) -> f64 {
        let reach = |i: usize| (if direction[i] > 0.0 { self.high[i] } else { self.low[i] } - x[i]) / direction[i];
        (0..self.len()).filter(|&i| direction[i] != 0.0).map(reach).fold(f64::INFINITY, f64::min).max(0.0)
    }

    /// One [`scale`](Self::scale) along parameter `i`.
    pub fn axis(&self, i: usize) -> Vector {
        let mut axis = Vector::zeros(self.len());
        axis[i] = self.scale[i];
        axis
    }

    /// The order of magnitude of parameter `i` near `x`.
    pub fn magnitude(&self, i: usize, x: &Vector) -> f64 {
        self.magnitudes[i].max(x[i].abs()).min(self.high[i] - self.low[i])
    }

    /// The largest scale that parameter `i` is given, however flat the objective is.
    pub fn widest_scale(&self, i: usize, x: &Vector) -> f64 {
        (1e4 * self.magnitude(i, x)).min(self.high[i] - self.low[i])
    }

    /// The scale that the derivatives at `point` suggest for parameter `i`. Where the objective is nearly
    /// straight, the slope stands in for the curvature.
    pub fn scale_at(&self, i: usize, point: &Point) -> f64 {
        let curvature = point.hessian[(i, i)].abs().max(0.1 * point.gradient[i].abs() / self.magnitude(i, &point.x));
        (2.0 * self.rise / curvature).sqrt().min(self.widest_scale(i, &point.x))
    }

    /// Takes the scales from `point`, letting none grow by more than the factor `growth`.
    pub fn rescale(&mut self, point: &Point, growth: f64) {
        for i in 0..self.len() {
            if self.low[i] < self.high[i] {
                self.scale[i] = self.scale_at(i, point).min(growth * self.scale[i]);
            }
        }
    }

    /// Whether some parameter has grown beyond anything that its start makes plausible.
    pub fn has_run_away(&self, x: &Vector) -> bool {
        x.iter().zip(&self.magnitudes).any(|(x, magnitude)| x.abs() > 1e30 * magnitude.max(1.0))
    }

    /// The scatter to expect in values near `value`.
    pub fn noise_at(&self, value: f64) -> f64 {
        self.noise.max(f64::EPSILON * value.abs())
    }

    /// Measures the scatter of the value from high differences along a short line, which cancel the smooth
    /// part (Moré and Wild, "Estimating computational noise", 2011).
    pub fn measure_noise(&mut self, point: &Point) -> Outcome<()> {
        const POINTS: usize = 8;
        const DIFFERENCES: usize = 5;
        /// The variance of a fifth difference of independent numbers of unit variance.
        const GAIN: f64 = 252.0;
        let mut step = Vector::zeros(self.len());
        for i in self.free() {
            let (below, above) = (point.x[i] - self.low[i], self.high[i] - point.x[i]);
            let length = (2e-3 * self.scale[i].min(self.magnitude(i, &point.x))).min(below.max(above) / POINTS as f64);
            step[i] = if above >= below { length } else { -length };
        }
        let mut values = vec![point.value];
        for k in 1..POINTS {
            let Some(next) = self.evaluate(&point.x + &step * k as f64, Order::Value)? else { return Ok(()) };
            values.push(next.value);
        }
        for _ in 0..DIFFERENCES {
            values = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        }
        let mean_square = values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64;
        // A larger scatter is a jump in the function, which must not excuse steps uphill.
        self.noise = (mean_square / GAIN).sqrt().min(0.01 * self.rise);
        Ok(())
    }
}
