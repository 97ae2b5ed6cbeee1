//! The objective minimised over all parameters but a few.

use crate::descent::{Descent, Purpose};
use crate::model::Model;
use crate::objective::Failed;
use crate::problem::{Halt, Outcome, Point, Problem};
use crate::{Matrix, Stop, Vector};

/// One point of a profile scan.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProfilePoint {
    /// The value of the scanned parameter.
    pub at: f64,
    /// The objective's lowest value there, or NaN if no valid point was found.
    pub value: f64,
    /// All parameters at that lowest value.
    pub x: Vec<f64>,
    /// Whether the other parameters converged. If not, the true profile may be lower.
    pub converged: bool,
}

/// Extends a `shift` of the `pinned` parameters to the others, so that by the Hessian they stay at their minimum.
pub(crate) fn tangent(problem: &Problem, point: &Point, pinned: &[usize], shift: &Vector) -> Vector {
    if point.hessian.is_empty() {
        return shift.clone();
    }
    let on_limit = |i: &usize| point.x[*i] <= problem.low[*i] || point.x[*i] >= problem.high[*i];
    let held: Vec<_> = (0..problem.len()).filter(on_limit).chain(pinned.iter().copied()).collect();
    let pulled = Point { gradient: &point.hessian * shift, ..point.clone() };
    let open = [f64::NEG_INFINITY, f64::INFINITY].map(|wall| Vector::repeat(problem.len(), wall));
    let step = Model::new(problem, &pulled, &held).step(shift, &open, f64::INFINITY);
    if step.x.iter().all(|x| x.is_finite()) { step.x } else { shift.clone() }
}

/// Minimises over all but the `pinned` parameters from `start`, with `hessian` as the first guess. Returns the
/// end and whether it converged, or `None` if the start is invalid.
pub(crate) fn relax(
    problem: &mut Problem,
    pinned: &[usize],
    start: Vector,
    hessian: &Matrix,
) -> Outcome<Option<(Point, bool)>> {
    problem.with_pinned(pinned, &start.clone(), |problem| {
        let Some(mut point) = problem.evaluate(start, problem.step_order())? else { return Ok(None) };
        if point.hessian.is_empty() {
            point.hessian = hessian.clone();
        }
        let mut descent = Descent::new(point, Purpose::Profile);
        let stop = descent.run(problem)?;
        Ok(Some((descent.point, stop == Stop::Converged)))
    })
}

/// Follows the floor of the valley as some parameters are moved.
pub(crate) struct Profiler<'a> {
    pub problem: Problem<'a>,
    pub minimum: &'a Point,
    pub pinned: Vec<usize>,
    /// The calls allowed for each point.
    pub max_calls: usize,
}

impl Profiler<'_> {
    /// The profile at `from.x + shift`, where the shift of the parameters that are not pinned is only a guess.
    /// Returns also whether it converged, or `None` if no valid point was found.
    pub fn advance(&mut self, from: &Point, shift: &Vector) -> Result<Option<(Point, bool)>, Failed> {
        let problem = &mut self.problem;
        problem.call_limit = problem.calls.total().saturating_add(self.max_calls);
        let (mut guided, mut plain) = (from.x.clone(), from.x.clone());
        for (i, x) in from.x.iter().enumerate() {
            let (below, above) = (problem.low[i] - x, problem.high[i] - x);
            if self.pinned.contains(&i) {
                guided[i] = (x + shift[i]).clamp(problem.low[i], problem.high[i]);
                plain[i] = guided[i];
            } else {
                guided[i] += shift[i].clamp(0.9 * below, 0.9 * above);
            }
        }
        self.first_valid([guided, plain], from)
    }

    fn first_valid(&mut self, starts: [Vector; 2], from: &Point) -> Result<Option<(Point, bool)>, Failed> {
        let hessian = if self.problem.smooth { &from.hessian } else { &self.minimum.hessian };
        let distinct = if starts[0] == starts[1] { 1 } else { 2 };
        let mut best: Option<(Point, bool)> = None;
        for start in starts.into_iter().take(distinct) {
            match relax(&mut self.problem, &self.pinned, start, hessian) {
                Ok(Some(end)) if best.as_ref().is_none_or(|best| end.0.value <= best.0.value) => best = Some(end),
                Ok(_) => {}
                Err(Halt::CallLimit) => break,
                Err(Halt::Failed) => return Err(Failed),
            }
            if best.as_ref().is_some_and(|best| best.1) {
                break;
            }
        }
        Ok(best)
    }

    /// Scans the one pinned parameter, outwards from the minimum on each side so that each point guides the next.
    pub fn scan(&mut self, values: &[f64]) -> Result<Vec<ProfilePoint>, Failed> {
        let (i, minimum) = (self.pinned[0], self.minimum);
        let mut order: Vec<_> = (0..values.len()).collect();
        order.sort_by(|&a, &b| (values[a] - minimum.x[i]).abs().total_cmp(&(values[b] - minimum.x[i]).abs()));
        let mut unit = Vector::zeros(minimum.x.len());
        unit[i] = self.problem.scale[i];
        let slope = tangent(&self.problem, minimum, &[i], &unit) / unit[i];
        let mut fronts = [(minimum.clone(), slope.clone()), (minimum.clone(), slope)];
        let unreached =
            |&at| ProfilePoint { at, value: f64::NAN, x: vec![f64::NAN; minimum.x.len()], converged: false };
        let mut points: Vec<_> = values.iter().map(unreached).collect();
        for k in order {
            let (at, (front, slope)) = (values[k], &mut fronts[usize::from(values[k] > minimum.x[i])]);
            // Where one stride lands on invalid points, shorter ones let the other parameters keep up.
            let mut share = 1.0;
            for _ in 0..16 {
                let stride = share * (at - front.x[i]);
                let Some((end, converged)) = self.advance(front, &(&*slope * stride))? else {
                    share /= 2.0;
                    continue;
                };
                if share == 1.0 {
                    points[k] = ProfilePoint { at, value: end.value, x: end.x.as_slice().to_vec(), converged };
                    points[k].x[i] = at;
                }
                if converged && stride.abs() > 0.01 * unit[i] {
                    *slope = (&end.x - &front.x) / stride;
                    slope[i] = 1.0;
                    *front = end;
                }
                if std::mem::replace(&mut share, 1.0) == 1.0 {
                    break;
                }
            }
        }
        Ok(points)
    }
}
