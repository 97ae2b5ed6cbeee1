//! The settings, and the operations that a user starts.

use crate::objective::{Erased, Keeper};
use crate::problem::{Landscape, Problem};
use crate::profile::Profiler;
use crate::{Contour, Error, Interval, Minimum, Objective, Order, Parameter, ProfilePoint, search};

/// Where the Hessian that guides each step comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// [`Newton`](Self::Newton) if the objective is smooth and gives its Hessian, else
    /// [`VariableMetric`](Self::VariableMetric).
    #[default]
    Auto,
    /// Measures the Hessian at the start and at the end, and in between updates it from the gradients.
    VariableMetric,
    /// Measures the Hessian at every point, by differences if the objective does not give it. An objective that
    /// is not [smooth](Objective::is_smooth) gets the variable metric instead.
    Newton,
}

/// The parameters and the settings. It keeps no results, so one minimizer serves any number of fits.
#[derive(Clone, Debug)]
pub struct Minimizer {
    parameters: Vec<Parameter>,
    method: Method,
    rise: f64,
    tolerance: Option<f64>,
    max_calls: Option<usize>,
}

impl Minimizer {
    /// A minimizer for a negative log-likelihood of these parameters.
    pub fn new(parameters: Vec<Parameter>) -> Self {
        Self { parameters, method: Method::Auto, rise: 0.5, tolerance: None, max_calls: None }
    }

    /// Chooses the method.
    #[must_use]
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets the rise of the objective that marks one standard error: 0.5, the default, for a negative
    /// log-likelihood, and 1 for a chi-square.
    #[must_use]
    pub fn rise(self, rise: f64) -> Self {
        Self { rise, ..self }
    }

    /// Sets the largest [`edm`](Minimum::edm) that counts as converged. The default is `1e-5` times the rise,
    /// which is 0.003 standard errors.
    #[must_use]
    pub fn tolerance(self, edm: f64) -> Self {
        Self { tolerance: Some(edm), ..self }
    }

    /// Limits the calls of the objective for one minimisation with its covariance, and for each point of a
    /// profile, interval or contour. The default pays for `500 + 20 n` steps with `n` parameters.
    #[must_use]
    pub fn max_calls(self, calls: usize) -> Self {
        Self { max_calls: Some(calls), ..self }
    }

    /// Searches for a minimum from the parameters' starts, and finds the covariance there.
    ///
    /// # Errors
    /// If the settings or the start are invalid, or the objective fails. A search that does not converge is no
    /// error: check [`Minimum::is_valid`].
    pub fn minimize<O: Objective>(&self, objective: &mut O) -> Result<Minimum, Error<O::Error>> {
        let start: Vec<_> = self.parameters.iter().map(|parameter| parameter.start).collect();
        let mut keeper = Keeper::new(objective);
        let problem = self.problem(&mut keeper, &start)?;
        let call_limit = self.call_limit(&problem);
        let found = search::minimize(problem, &start, call_limit);
        keeper.explain(found)?.ok_or(Error::InvalidStart)
    }

    /// Finds the covariance and the distance to the minimum at the point `at`, without moving.
    ///
    /// # Errors
    /// If the settings or the point are invalid, or the objective fails.
    pub fn hesse<O: Objective>(&self, objective: &mut O, at: &[f64]) -> Result<Minimum, Error<O::Error>> {
        let mut keeper = Keeper::new(objective);
        let found = search::assess(self.problem(&mut keeper, at)?, at);
        keeper.explain(found)?.ok_or(Error::InvalidStart)
    }

    /// Finds where the objective, minimised over all other parameters, is the [rise](Self::rise) above `minimum`.
    ///
    /// # Errors
    /// If `parameter` or `minimum` does not belong to this minimizer, or the objective fails.
    pub fn minos<O: Objective>(
        &self,
        objective: &mut O,
        minimum: &Minimum,
        parameter: usize,
    ) -> Result<Interval, Error<O::Error>> {
        let mut keeper = Keeper::new(objective);
        let interval = self.profiler(&mut keeper, minimum, &[parameter])?.interval();
        keeper.explain(interval)
    }

    /// Minimises over all other parameters at each of `values`, and returns the results in that order.
    ///
    /// # Errors
    /// As for [`minos`](Self::minos), and if a value is outside the parameter's limits.
    pub fn profile<O: Objective>(
        &self,
        objective: &mut O,
        minimum: &Minimum,
        parameter: usize,
        values: &[f64],
    ) -> Result<Vec<ProfilePoint>, Error<O::Error>> {
        let mut keeper = Keeper::new(objective);
        let mut profiler = self.profiler(&mut keeper, minimum, &[parameter])?;
        let scanned @ Parameter { name, low, high, .. } = &self.parameters[parameter];
        if let Some(&value) = values.iter().find(|&&value| !scanned.allows(value)) {
            return Err(Error::ScanOutsideLimits { name: name.clone(), value, low: *low, high: *high });
        }
        let points = profiler.scan(values);
        keeper.explain(points)
    }

    /// Finds about `points` points at which the objective, minimised over all other parameters, is `rise` above
    /// `minimum`. For a negative log-likelihood, a rise of 1.148 covers 68.3%.
    ///
    /// The points lie on rays from the minimum, so a part of the region that is hidden behind a bend is cut off.
    /// Where a limit cuts the region, they follow the limit and include the corners.
    ///
    /// # Errors
    /// As for [`minos`](Self::minos), and for equal parameters, an invalid rise or fewer than three points.
    pub fn contour<O: Objective>(
        &self,
        objective: &mut O,
        minimum: &Minimum,
        parameters: [usize; 2],
        rise: f64,
        points: usize,
    ) -> Result<Contour, Error<O::Error>> {
        let mut keeper = Keeper::new(objective);
        let mut profiler = self.profiler(&mut keeper, minimum, &parameters)?;
        if parameters[0] == parameters[1] {
            return Err(Error::RepeatedParameter { name: self.parameters[parameters[0]].name.clone() });
        }
        if points < 3 {
            return Err(Error::TooFewPoints { points });
        }
        profiler.problem.tolerance = profiler.problem.tolerance.min(1e-4 * positive("rise", rise)?);
        let contour = profiler.contour(rise, points);
        keeper.explain(contour)
    }

    /// Checks the settings and the point that a search is to start from.
    fn problem<'a, E>(&self, objective: &'a mut Erased<'a>, at: &[f64]) -> Result<Problem<'a>, Error<E>> {
        if at.len() != self.parameters.len() {
            return Err(Error::WrongLength { found: at.len(), expected: self.parameters.len() });
        }
        self.parameters.iter().zip(at).try_for_each(|(parameter, &at)| parameter.check(at))?;
        let rise = positive("rise", self.rise)?;
        let tolerance = positive("tolerance", self.tolerance.unwrap_or(1e-5 * rise))?;
        let mut problem = Problem::new(objective, &self.parameters, rise, tolerance);
        problem.newton = problem.smooth
            && (self.method == Method::Newton || self.method == Method::Auto && problem.order == Order::Hessian);
        Ok(problem)
    }

    fn call_limit(&self, problem: &Problem) -> usize {
        let n = problem.len();
        let (gradient, hessian) = match problem.order {
            Order::Gradient | Order::Hessian if problem.smooth => (1, 5 * n + 1),
            _ => (2 * n + 1, 3 * n * (n + 1) + 8),
        };
        let step = if problem.newton && problem.order < Order::Hessian { hessian } else { gradient };
        self.max_calls.unwrap_or((500 + 20 * n) * step + 10 * hessian)
    }

    fn profiler<'a, E>(
        &self,
        objective: &'a mut Erased<'a>,
        minimum: &'a Minimum,
        pinned: &[usize],
    ) -> Result<Profiler<'a>, Error<E>> {
        let count = self.parameters.len();
        if let Some(&index) = pinned.iter().find(|&&index| index >= count) {
            return Err(Error::NoSuchParameter { index, count });
        }
        let Landscape { point, scale, noise } = &minimum.landscape;
        let mut problem = self.problem(objective, point.x.as_slice())?;
        (problem.scale, problem.noise) = (scale.clone(), *noise);
        // A loose tolerance would move the crossings, and a very tight one would only make them fail.
        problem.tolerance = problem.tolerance.clamp(1e-7 * self.rise, (1e-4 * self.rise).max(*noise));
        Ok(Profiler { max_calls: self.call_limit(&problem), problem, minimum: point, pinned: pinned.to_vec() })
    }
}

fn positive<E>(setting: &'static str, value: f64) -> Result<f64, Error<E>> {
    if value > 0.0 && value.is_finite() { Ok(value) } else { Err(Error::InvalidSetting { setting, value }) }
}
