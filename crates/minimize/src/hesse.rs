//! Judges a Hessian: which parameters are at limits, which are not determined, and the covariance of the rest.
//!
//! No threshold separates a strong correlation from a flat direction, whose eigenvalue is set by rounding and by
//! the distance from the minimum. So doubtful directions are tried: the objective must rise as predicted.

use crate::model::{Model, SINGULAR, eigen, exceeds};
use crate::problem::{Outcome, Point, Problem};
use crate::profile::{relax, tangent};
use crate::{Covariance, Matrix, Order, Side, Vector};

/// A parameter within this share of its error of a limit is at that limit.
const AT_LIMIT: f64 = 0.005;
/// Eigenvalues of the Hessian, scaled to a unit diagonal, below which a direction is tried.
const DOUBTFUL: f64 = 0.02;
/// The component of a flat direction above which a parameter takes part in it.
const TAKES_PART: f64 = 1e-3;

pub(crate) struct Verdict {
    pub at_limit: Vec<Option<Side>>,
    pub undetermined: Vec<usize>,
    pub covariance: Option<Covariance>,
    /// The distance to the minimum with the flat directions left out.
    pub edm: f64,
}

/// The limit of parameter `i` that is within a small share of `error` of `x`.
pub(crate) fn limit_near(problem: &Problem, x: &Vector, i: usize, error: f64) -> Option<Side> {
    let reach = AT_LIMIT * error.min(problem.high[i] - problem.low[i]);
    let distances = [(x[i] - problem.low[i], Side::Lower), (problem.high[i] - x[i], Side::Upper)];
    distances.into_iter().find(|(distance, _)| *distance <= reach).map(|(_, side)| side)
}

/// Judges the accurate Hessian of `point`. Directions can be tried only `at_minimum`.
pub(crate) fn judge(problem: &mut Problem, point: &Point, at_minimum: bool) -> Outcome<Verdict> {
    let (n, x) = (problem.len(), &point.x);
    problem.rescale(point, f64::INFINITY);
    let near = |i: usize| limit_near(problem, x, i, problem.scale[i].min(problem.magnitude(i, x)));
    let mut at_limit: Vec<_> = (0..n).map(near).collect();
    // A parameter that merely rests on its limit stays in: a flat direction may have carried it there.
    let is_pressed = |i: usize| {
        let outwards = at_limit[i].map_or(0.0, |side| if side == Side::Lower { 1.0 } else { -1.0 });
        outwards * point.gradient[i] * problem.scale[i] > 0.02 * problem.rise
    };
    let (pressed, open): (Vec<_>, Vec<_>) = (0..n).partition(|&i| is_pressed(i));
    let mut trial = Trial { point, open, gauge: Vec::new(), undetermined: Vec::new(), at_minimum };
    problem.with_pinned(&pressed, x, |problem| trial.run(problem))?;
    let Trial { gauge, mut undetermined, .. } = trial;
    undetermined.sort_unstable();
    undetermined.dedup();
    let edm = Model::new(problem, point, &gauge).edm();

    let mut covariance = undetermined.is_empty().then(|| invert(point, &at_limit, problem.rise)).flatten();
    if let Some(first) = &covariance {
        let near = |i: usize| at_limit[i].or_else(|| limit_near(problem, x, i, first.error(i)));
        let widened: Vec<_> = (0..n).map(near).collect();
        if widened != at_limit {
            at_limit = widened;
            covariance = invert(point, &at_limit, problem.rise);
        }
    }
    Ok(Verdict { at_limit, undetermined, covariance, edm })
}

/// The block `indices` of the Hessian scaled to a unit diagonal, and the factors that scale it.
fn normalised(point: &Point, indices: &[usize]) -> (Matrix, Vector) {
    let n = indices.len();
    let factors = Vector::from_fn(n, |k, _| point.hessian[(indices[k], indices[k])].sqrt().recip());
    (Matrix::from_fn(n, n, |k, l| point.hessian[(indices[k], indices[l])] * factors[k] * factors[l]), factors)
}

fn invert(point: &Point, at_limit: &[Option<Side>], rise: f64) -> Option<Covariance> {
    let n = at_limit.len();
    let inside: Vec<_> = (0..n).filter(|&i| at_limit[i].is_none()).collect();
    let (matrix, factors) = normalised(point, &inside);
    let inverse = matrix.cholesky()?.inverse();
    let mut covariance = Matrix::zeros(n, n);
    for (k, &i) in inside.iter().enumerate() {
        for (l, &j) in inside.iter().enumerate().take(k + 1) {
            covariance[(i, j)] = 2.0 * rise * inverse[(k, l)] * factors[k] * factors[l];
            covariance[(j, i)] = covariance[(i, j)];
        }
    }
    Some(Covariance(covariance))
}

/// The search for flat directions. Each one found is removed by fixing its leading parameter.
struct Trial<'a> {
    point: &'a Point,
    /// The parameters that are neither pressed against a limit nor in `gauge`.
    open: Vec<usize>,
    /// One parameter for each flat direction.
    gauge: Vec<usize>,
    undetermined: Vec<usize>,
    at_minimum: bool,
}

impl Trial<'_> {
    fn run(&mut self, problem: &mut Problem) -> Outcome<()> {
        // Scaling to a unit diagonal would disguise a parameter whose own curvature is only rounding.
        for i in self.open.clone() {
            let mut axis = Vector::zeros(problem.len());
            axis[i] = (2.0 * problem.rise / self.point.hessian[(i, i)]).sqrt();
            // Beside differences of values a trial is cheap, and it also exposes a kink that was not declared.
            let doubtful = self.at_minimum
                && (problem.order == Order::Value || axis[i] > 2.0 * problem.magnitude(i, &self.point.x));
            if !axis[i].is_finite() || doubtful && !self.rises_along(problem, &axis, None)? {
                self.fix(i);
                self.undetermined.push(i);
            }
        }
        while let Some(flat) = problem.with_pinned(&self.gauge, &self.point.x, |problem| self.find_flat(problem))? {
            let taking_part = self.open.iter().zip(&flat).filter(|(_, component)| component.abs() > TAKES_PART);
            self.undetermined.extend(taking_part.map(|(&i, _)| i));
            self.fix(self.open[flat.iamax()]);
        }
        Ok(())
    }

    fn fix(&mut self, i: usize) {
        self.open.retain(|&other| other != i);
        self.gauge.push(i);
    }

    /// An eigenvector, over the open parameters, along which the objective does not rise as it should.
    fn find_flat(&self, problem: &mut Problem) -> Outcome<Option<Vector>> {
        let (matrix, factors) = normalised(self.point, &self.open);
        // A flat direction's eigenvalue grows with the distance from the minimum.
        let doubtful = (3.0 * (problem.tolerance / problem.rise).sqrt()).clamp(DOUBTFUL, 0.5);
        if exceeds(&matrix, doubtful) {
            return Ok(None);
        }
        let (values, vectors) = eigen(matrix);
        for (&value, vector) in values.iter().zip(vectors.column_iter()).take_while(|(value, _)| **value < doubtful) {
            if value < 10.0 * SINGULAR {
                return Ok(Some(vector.into()));
            }
            if !self.at_minimum {
                break;
            }
            let mut direction = Vector::zeros(problem.len());
            for (k, &i) in self.open.iter().enumerate() {
                direction[i] = vector[k] * factors[k] * (2.0 * problem.rise / value).sqrt();
            }
            if self.rises_along(problem, &direction, None)? {
                continue;
            }
            // A straight line climbs the wall of a curved valley, so the floor is followed instead.
            let lead = self.open[vector.iamax()];
            let mut along = Vector::zeros(problem.len());
            along[lead] = direction[lead];
            let mut floor = tangent(problem, self.point, &[lead], &along);
            floor *= (2.0 * problem.rise / (&self.point.hessian * &floor).dot(&floor)).sqrt();
            if !self.rises_along(problem, &floor, Some(lead))? {
                return Ok(Some(vector.into()));
            }
        }
        Ok(None)
    }

    /// Whether the objective rises roughly as the Hessian says over a short step each way along `direction`,
    /// which is one standard error long. With a `lead`, the other parameters are minimised after the step.
    fn rises_along(&self, problem: &mut Problem, direction: &Vector, lead: Option<usize>) -> Outcome<bool> {
        let Point { x, value, gradient, .. } = self.point;
        let noise = problem.noise_at(*value);
        let blur = (10.0 * problem.tolerance).max(100.0 * noise) / problem.rise;
        let shortest = blur.clamp(1e-6, 0.01).sqrt();
        let wanted = if problem.smooth { (10.0 * shortest).max(0.1) } else { 1.0 };
        let sides = [direction.clone(), -direction].map(|side| (wanted.min(0.9 * problem.room(x, &side)), side));
        for shrink in [1.0, 0.2] {
            let mut confirmed = false;
            for (length, side) in sides.iter().filter(|(length, _)| length * shrink >= shortest) {
                let (step, predicted) = (side * (length * shrink), problem.rise * (length * shrink).powi(2));
                // Far beyond a parameter's magnitude, rounding alone can imitate the rise.
                let stretch = (0..x.len()).map(|i| step[i].abs() / problem.magnitude(i, x)).fold(0.0, f64::max);
                if 3.0 * noise * stretch > predicted {
                    continue;
                }
                let end = match lead {
                    None => problem.evaluate(x + &step, Order::Value)?.map(|end| end.value - gradient.dot(&step)),
                    Some(lead) => relax(problem, &[lead], x + &step, &self.point.hessian)?.map(|end| end.0.value),
                };
                if end.is_some_and(|end| !(0.3..3.0).contains(&((end - value) / predicted))) {
                    return Ok(false);
                }
                confirmed |= end.is_some();
            }
            if confirmed {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
