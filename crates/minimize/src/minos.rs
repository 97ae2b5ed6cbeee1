//! Finds where the profile has risen by a given amount.
//!
//! The square root of the rise is nearly linear in the distance from the minimum, so that is what Newton's or
//! the secant method solves for, within a bracket.

use crate::objective::Failed;
use crate::problem::Point;
use crate::profile::{Profiler, tangent};
use crate::{Order, Vector};

/// A parameter's profile-likelihood interval.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The end below the minimum.
    pub lower: End,
    /// The end above the minimum.
    pub upper: End,
}

/// One end of an [`Interval`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct End {
    /// The signed distance from the minimum. NaN unless the status is `Found` or `AtLimit`.
    pub offset: f64,
    /// What kind of end it is.
    pub status: EndStatus,
}

/// How the search for an [`End`] went.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EndStatus {
    /// The profile has risen by the amount asked for.
    Found,
    /// The parameter's limit came first, and the offset is the distance to it.
    AtLimit,
    /// A point below the minimum turned up. Minimise again from there.
    NewMinimum {
        /// The parameters at that point.
        x: Vec<f64>,
        /// The objective's value there.
        value: f64,
    },
    /// The profile never rises that far, jumps or ends before it does, or could not be followed.
    Failed,
}

/// Where a search along a line ended.
pub(crate) struct Crossing {
    /// The offset is in multiples of the line's direction.
    pub end: End,
    /// The nearest point of the profile that was evaluated.
    pub point: Point,
}

/// A point of the profile on the line.
#[derive(Clone)]
struct Sample {
    offset: f64,
    /// The square root of its height above the minimum, over the rise. The crossing is at one.
    root: f64,
    point: Point,
}

impl Profiler<'_> {
    pub fn interval(&mut self) -> Result<Interval, Failed> {
        let axis = self.problem.axis(self.pinned[0]);
        let mut end = |direction: Vector| {
            let End { offset, status } = self.cross(self.minimum, &direction, self.problem.rise)?.end;
            Ok(End { offset: offset * direction[self.pinned[0]], status })
        };
        Ok(Interval { lower: end(-&axis)?, upper: end(axis)? })
    }

    /// Moves the pinned parameters from `origin` along `direction` until the profile is `rise` above the minimum.
    pub fn cross(&mut self, origin: &Point, direction: &Vector, rise: f64) -> Result<Crossing, Failed> {
        let floor = self.minimum.value;
        let root = |value: f64| ((value - floor).max(0.0) / rise).sqrt();
        let noise = self.problem.noise_at(floor);
        let clearly_lower =
            floor - (10.0 * noise).max(if self.problem.smooth { 1e-3 } else { 0.02 } * self.problem.rise);
        let precision = (noise / rise).clamp(3e-4, 0.01);
        let room = self.problem.room(&origin.x, direction);
        let mut path = tangent(&self.problem, self.minimum, &self.pinned, direction);
        let first = self.first_guess(origin, &path, floor + rise - origin.value);
        let mut inside = Sample { offset: 0.0, root: root(origin.value), point: origin.clone() };
        let mut last = inside.clone();
        // The nearest offset known to be too far, and whether the profile could be evaluated there.
        let mut outside: Option<(f64, bool)> = None;
        let mut retried = false;
        let mut offset = first.min(room);
        let ended = |offset, status, sample: Sample| Ok(Crossing { end: End { offset, status }, point: sample.point });
        if room == 0.0 {
            return ended(0.0, EndStatus::AtLimit, inside);
        }
        for _ in 0..80 {
            let from = if (last.offset - offset).abs() < offset - inside.offset && !retried { &last } else { &inside };
            let found = self.advance(&from.point, &(&path * (offset - from.offset)))?;
            let mut next = f64::NAN;
            match found {
                Some((Point { x, value, .. }, _)) if value < clearly_lower => {
                    return ended(f64::NAN, EndStatus::NewMinimum { x: x.as_slice().to_vec(), value }, inside);
                }
                // Even without convergence, a value below the target proves that the profile is below it.
                Some((point, converged)) if converged || root(point.value) < 1.0 - precision => {
                    let sample = Sample { offset, root: root(point.value), point };
                    next = offset + (1.0 - sample.root) / self.slope(&sample, &last, &path, rise);
                    let miss = (sample.root - 1.0).abs();
                    if offset >= room && sample.root < 1.0 {
                        return ended(room, EndStatus::AtLimit, sample);
                    }
                    if converged && miss < 10.0 * precision && (next - offset).abs() < 5.0 * precision * offset {
                        return ended(next.min(room), EndStatus::Found, sample);
                    }
                    if (offset - from.offset).abs() > 0.05 * offset {
                        path = (&sample.point.x - &from.point.x) / (offset - from.offset);
                        self.pinned.iter().for_each(|&i| path[i] = direction[i]);
                    }
                    if sample.root < 1.0 {
                        inside = sample.clone();
                    } else {
                        outside = Some((offset, true));
                    }
                    // Slow progress from one side means that the slope misleads, and halving does better.
                    if miss > 0.7 * (last.root - 1.0).abs() && last.offset > 0.0 {
                        next = f64::NAN;
                    }
                    last = sample;
                }
                _ => outside = Some((offset, false)),
            }
            offset = match outside {
                None if inside.offset > 1e8 * first => break,
                None if next > inside.offset => next.min(4.0 * inside.offset).min(room),
                None => (3.0 * inside.offset).min(room),
                Some((far, valid)) if far - inside.offset < 1e-4 * far => {
                    if far >= room && !valid {
                        return ended(room, EndStatus::AtLimit, inside);
                    }
                    // The far point may have been reached by too long a stride, on another branch of the profile.
                    if std::mem::replace(&mut retried, true) {
                        break;
                    }
                    outside = None;
                    far
                }
                Some((far, _)) if next > inside.offset && next < far => next,
                Some((far, _)) => 0.5 * (inside.offset + far),
            };
        }
        ended(f64::NAN, EndStatus::Failed, inside)
    }

    /// The multiple of `path` at which the derivatives predict the value to be `climb` above that at `origin`.
    fn first_guess(&self, origin: &Point, path: &Vector, climb: f64) -> f64 {
        let hessian = &self.minimum.hessian;
        if hessian.is_empty() {
            return 1.0;
        }
        let slope = if origin.gradient.is_empty() { 0.0 } else { origin.gradient.dot(path) };
        let curvature = (hessian * path).dot(path).max(0.0);
        let guess = 2.0 * climb / (slope + (slope * slope + 2.0 * curvature * climb).sqrt());
        let magnitude = |&i: &usize| self.problem.magnitude(i, &origin.x) / path[i].abs();
        let plausible = (10.0 * self.pinned.iter().map(magnitude).fold(f64::INFINITY, f64::min)).max(3.0);
        if guess > 0.0 { guess.min(plausible) } else { 1.0 }
    }

    /// The derivative of the root along the line. It is taken along the `path` of all parameters, since across a
    /// narrow valley the gradient shows mostly what is left of the others' distance to their minimum.
    fn slope(&self, sample: &Sample, last: &Sample, path: &Vector, rise: f64) -> f64 {
        let secant = (sample.root - last.root) / (sample.offset - last.offset);
        let Point { x, gradient, .. } = &sample.point;
        if self.problem.order == Order::Value || !self.problem.smooth {
            return secant;
        }
        let moves = |&i: &usize| self.pinned.contains(&i) || self.problem.low[i] < x[i] && x[i] < self.problem.high[i];
        let along: f64 = (0..x.len()).filter(moves).map(|i| gradient[i] * path[i]).sum();
        let tangent = along / (2.0 * rise * sample.root);
        if (0.3..3.0).contains(&(tangent / secant)) { tangent } else { secant }
    }
}
