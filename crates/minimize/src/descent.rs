//! The search for a minimum: a trust-region method (Nocedal and Wright, "Numerical Optimization", chapters 4
//! and 6) whose Hessian is either measured at every point or updated from the change of the gradient.

use crate::curvature::{complete_gradient, measure};
use crate::model::{Model, Step};
use crate::problem::{Outcome, Point, Problem, Quality};
use crate::{Matrix, Order, Stop, Vector, kinks};

/// The share of its distance to a limit that a parameter may cover in one step, by how many steps in a row
/// have wanted more. One long step onto a limit can switch off a component and strand its parameters.
const APPROACH: [f64; 3] = [0.35, 0.9, 1.0];

/// What a search is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// A minimum and its errors, so it ends on an accurate Hessian.
    Errors,
    /// The lowest value only, from a start with a good Hessian.
    Profile,
}

/// A search in progress. Its point and distance stay meaningful if it is halted.
pub(crate) struct Descent {
    pub point: Point,
    pub edm: f64,
    purpose: Purpose,
    radius: Option<f64>,
    /// For each parameter, an index into [`APPROACH`].
    pressing: Vec<usize>,
    /// Steps refused since the last one taken.
    refused: usize,
    /// Steps taken in a row that gained nothing measurable.
    idle: usize,
    /// Steps taken since the Hessian was measured.
    age: usize,
    /// Whether a recent step ended on an invalid point.
    met_invalid: bool,
}

impl Descent {
    pub fn new(point: Point, purpose: Purpose) -> Self {
        let pressing = vec![0; point.x.len()];
        Self {
            point,
            edm: f64::INFINITY,
            purpose,
            radius: None,
            pressing,
            refused: 0,
            idle: 0,
            age: 0,
            met_invalid: false,
        }
    }

    pub fn run(&mut self, problem: &mut Problem) -> Outcome<Stop> {
        if problem.free().is_empty() && self.purpose == Purpose::Profile || problem.len() == 0 {
            self.edm = 0.0;
            return Ok(Stop::Converged);
        }
        let ready = match self.point.hessian.is_empty() {
            true => measure(problem, &mut self.point, Quality::Rough)?,
            false => complete_gradient(problem, &mut self.point)?,
        };
        if !ready {
            return Ok(Stop::InvalidRegion);
        }
        if !problem.smooth {
            if self.descend(problem)?.is_none() {
                return Ok(Stop::Unbounded);
            }
            return kinks::settle(problem, self, self.purpose);
        }
        // Each round descends as far as it can, then looks for a reason why it could go further.
        let mut fruitless = 0;
        while fruitless < 4 {
            let before = self.point.value;
            let Some(model) = self.descend(problem)? else { return Ok(Stop::Unbounded) };
            let arrived = self.edm <= self.aim(problem, &model);
            let gained = before - self.point.value > self.least_gain(problem);
            fruitless = if gained { 0 } else { fruitless + 1 };
            if self.point.quality < Quality::Accurate && (self.purpose == Purpose::Errors || !arrived) {
                if !measure(problem, &mut self.point, Quality::Accurate)? {
                    return Ok(Stop::InvalidRegion);
                }
                self.age = 0;
            } else if self.leave_saddle(problem, &model)? {
                fruitless = 0;
            } else if self.edm <= problem.tolerance {
                return Ok(Stop::Converged);
            } else if self.met_invalid && self.slide(problem)? {
                fruitless = 0;
            } else if problem.noise == 0.0 {
                problem.measure_noise(&self.point)?;
            } else if !gained {
                break;
            }
        }
        if !measure(problem, &mut self.point, Quality::Accurate)? {
            return Ok(Stop::InvalidRegion);
        }
        self.edm = self.model(problem).edm();
        Ok(match self.met_invalid {
            _ if self.edm <= problem.tolerance => Stop::Converged,
            true => Stop::InvalidRegion,
            false => Stop::NoProgress,
        })
    }

    /// The model without the parameters that have no measurable effect, which rounding would send wandering.
    fn model(&self, problem: &Problem) -> Model {
        let Point { x, value, gradient, hessian, .. } = &self.point;
        let faint = 10.0 * problem.noise_at(*value);
        let has_no_effect = |&i: &usize| {
            let (size, slope) = (problem.magnitude(i, x), gradient[i].abs());
            let coupling = |j: usize| hessian[(i, j)].abs() * size * problem.magnitude(j, x).min(problem.scale[j]);
            slope * size <= faint
                && (slope * problem.scale[i]).powi(2) <= 0.1 * problem.tolerance * problem.rise
                && problem.scale[i] > 0.1 * problem.widest_scale(i, x)
                && (0..x.len()).all(|j| coupling(j) <= 1e3 * faint)
        };
        Model::new(problem, &self.point, &(0..x.len()).filter(has_no_effect).collect::<Vec<_>>())
    }

    /// The distance at which to stop, which is below the tolerance if the objective allows. In a narrow valley
    /// the Hessian changes quickly across the floor, so the errors need a point still closer to the minimum.
    fn aim(&self, problem: &Problem, model: &Model) -> f64 {
        let near = 0.1 * problem.tolerance;
        match self.purpose {
            _ if !problem.smooth => 0.05 * problem.rise,
            Purpose::Errors if self.edm <= near && !model.is_stiffer_than(0.01) => {
                near * if is_narrow(model) { 1e-6 } else { 1e-3 }
            }
            _ => near,
        }
    }

    /// The smallest fall of the value that counts as progress.
    fn least_gain(&self, problem: &Problem) -> f64 {
        problem.tolerance.max(10.0 * problem.noise_at(self.point.value))
    }

    /// Takes steps until the aim is reached or they stop helping. Returns the model at the last point, or `None`
    /// if the objective is unbounded.
    fn descend(&mut self, problem: &mut Problem) -> Outcome<Option<Model>> {
        (self.radius, self.refused, self.idle) = (None, 0, 0);
        problem.rescale(&self.point, f64::INFINITY);
        loop {
            let model = self.model(problem);
            let previous = std::mem::replace(&mut self.edm, model.edm());
            if self.edm < 0.25 * previous {
                self.idle = 0;
            }
            let aim = self.aim(problem, &model);
            if self.edm <= aim || self.idle >= 3 {
                return Ok(Some(model));
            }
            let walls = self.walls(problem);
            let near = self.edm < 10.0 * problem.rise && !model.modified;
            let radius = *self.radius.get_or_insert(if near { f64::INFINITY } else { model.slope().max(1.0) });
            let step = model.step(&self.point.x, &walls, radius);
            let negligible = (0.01 * aim).max(problem.noise_at(self.point.value));
            // A step to nowhere costs no call, so the call limit would never end the attempts.
            let is_finite = step.fall.is_finite() && step.x.iter().all(|x| x.is_finite());
            if step.x == self.point.x || !is_finite || self.refused > 0 && step.fall <= negligible {
                return Ok(Some(model));
            }
            self.attempt(problem, &model, step, &walls)?;
            if problem.has_run_away(&self.point.x) || self.point.value < -1e100 {
                return Ok(None);
            }
            let stale = self.refused >= 3 && !self.met_invalid || self.age >= 20 + 2 * problem.len();
            if stale && self.point.quality == Quality::Carried {
                measure(problem, &mut self.point, if is_narrow(&model) { Quality::Accurate } else { Quality::Rough })?;
                self.age = 0;
            }
        }
    }

    /// The box that the next step must stay in.
    fn walls(&self, problem: &Problem) -> [Vector; 2] {
        [&problem.low, &problem.high].map(|limits| {
            Vector::from_fn(limits.len(), |i, _| {
                let (share, distance) = (APPROACH[self.pressing[i]], limits[i] - self.point.x[i]);
                let close = distance.abs() <= 0.3 * problem.scale[i] && self.edm < problem.rise;
                if share == 1.0 || close { limits[i] } else { self.point.x[i] + share * distance }
            })
        })
    }

    /// Evaluates a step, takes it if it helps, and adjusts the trust region.
    fn attempt(&mut self, problem: &mut Problem, model: &Model, step: Step, walls: &[Vector; 2]) -> Outcome<()> {
        let Some(mut trial) = problem.evaluate(step.x, problem.step_order())? else {
            self.refuse(0.25 * step.length, true);
            return Ok(());
        };
        let fall = self.point.value - trial.value;
        let noise = 10.0 * problem.noise_at(self.point.value);
        // Where the values cannot tell, the derivatives are believed.
        let ratio = if step.fall <= noise && fall.abs() <= noise { 1.0 } else { fall / step.fall };
        if ratio < 1e-3 {
            let slope = self.point.gradient.dot(&(&trial.x - &self.point.x));
            let parabola = 0.5 * slope / (fall + slope);
            self.refuse(step.length * if parabola.is_nan() { 0.1 } else { parabola.clamp(0.1, 0.5) }, false);
            return Ok(());
        }
        if !self.complete(problem, &mut trial, model, step.fall)? {
            self.refuse(0.25 * step.length, true);
            return Ok(());
        }
        for (i, count) in self.pressing.iter_mut().enumerate() {
            let pressed = trial.x[i] != self.point.x[i] && walls.iter().any(|wall| trial.x[i] == wall[i]);
            *count = if pressed { (*count + 1).min(APPROACH.len() - 1) } else { 0 };
        }
        let radius = self.radius.unwrap_or(step.length);
        self.radius = Some(match ratio {
            ..0.25 => 0.5 * step.length,
            ..0.7 => radius.min(2.0 * step.length),
            _ if self.refused > 0 => 1.5 * step.length,
            0.98..1.02 => radius.max(30.0 * step.length),
            _ => radius.max(2.5 * step.length),
        });
        self.idle = if fall > noise.max(0.01 * problem.tolerance) { 0 } else { self.idle + 1 };
        self.met_invalid &= step.damped;
        self.refused = 0;
        self.age += 1;
        self.point = trial;
        problem.rescale(&self.point, 2.0);
        Ok(())
    }

    fn refuse(&mut self, radius: f64, invalid: bool) {
        self.radius = Some(radius);
        self.refused += 1;
        self.met_invalid |= invalid;
    }

    /// Gives the next point the derivatives that it lacks. False if it is hemmed in by invalid points.
    fn complete(&self, problem: &mut Problem, next: &mut Point, model: &Model, fall: f64) -> Outcome<bool> {
        if problem.newton {
            let last = self.purpose == Purpose::Errors && fall < 1e-3 * problem.rise;
            let accurate = next.quality == Quality::Accurate || last || is_narrow(model);
            return measure(problem, next, if accurate { Quality::Accurate } else { Quality::Rough });
        }
        if !complete_gradient(problem, next)? {
            return Ok(false);
        }
        let mut carried = self.point.hessian.clone();
        if model.modified {
            model.store(&mut carried);
        }
        // Over a short step, the change of the gradient shows single kinks and not the curvature.
        if problem.smooth || fall > problem.rise {
            update(&mut carried, &(&next.x - &self.point.x), &(&next.gradient - &self.point.gradient));
        }
        next.hessian = carried;
        Ok(true)
    }

    /// Moves to `x` if the value there is lower by a margin that counts.
    fn try_move(&mut self, problem: &mut Problem, x: Vector) -> Outcome<bool> {
        let goal = self.point.value - self.least_gain(problem);
        if let Some(trial) = problem.evaluate(x, Order::Value)?
            && trial.value < goal
            && let Some(mut next) = problem.evaluate(trial.x, problem.step_order())?
            && complete_gradient(problem, &mut next)?
        {
            if next.hessian.is_empty() {
                next.hessian = self.point.hessian.clone();
            }
            self.point = next;
            return Ok(true);
        }
        Ok(false)
    }

    /// Steps along a direction of negative curvature, where the gradient gives no lead.
    fn leave_saddle(&mut self, problem: &mut Problem, model: &Model) -> Outcome<bool> {
        let Some(direction) = &model.downward else { return Ok(false) };
        let reach = |i: usize| problem.magnitude(i, &self.point.x) / direction[i].abs();
        let mut length = problem.free().into_iter().map(reach).fold(1.0, f64::min);
        while length * length * problem.rise > self.least_gain(problem) {
            for sign in [1.0, -1.0] {
                if self.try_move(problem, &self.point.x + direction * (sign * length))? {
                    measure(problem, &mut self.point, Quality::Rough)?;
                    return Ok(true);
                }
            }
            length /= 4.0;
        }
        Ok(false)
    }

    /// Moves one parameter at a time, which gets along the edge of an invalid region that blocks a joint step.
    fn slide(&mut self, problem: &mut Problem) -> Outcome<bool> {
        let mut moved = false;
        for i in problem.free() {
            let slope = self.point.gradient[i] * problem.scale[i];
            let mut length = -slope / (2.0 * problem.rise);
            for _ in 0..4 {
                if (length * slope).abs() > self.least_gain(problem)
                    && self.try_move(problem, &self.point.x + problem.axis(i) * length)?
                {
                    moved = true;
                    break;
                }
                length /= 4.0;
            }
        }
        Ok(moved)
    }
}

/// Whether the valley is too narrow for a rough Hessian to show the curvature along it.
fn is_narrow(model: &Model) -> bool {
    !model.is_stiffer_than(1e-3)
}

/// Makes `hessian` agree with the `change` of the gradient over `step`, and keeps it positive definite: the BFGS
/// formula with Powell's damping.
fn update(hessian: &mut Matrix, step: &Vector, change: &Vector) {
    let predicted = &*hessian * step;
    let (expected, seen) = (predicted.dot(step), change.dot(step));
    if !(expected > 0.0 && expected.is_finite() && seen.is_finite()) {
        return;
    }
    let weight = if seen < 0.2 * expected { 0.8 * expected / (expected - seen) } else { 1.0 };
    let change = change * weight + &predicted * (1.0 - weight);
    hessian.ger(1.0 / change.dot(step), &change, &change, 1.0);
    hessian.ger(-1.0 / expected, &predicted, &predicted, 1.0);
}
