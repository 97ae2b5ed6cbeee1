//! Traces the line on which the profile in two parameters has risen by a given amount.

use std::f64::consts::TAU;

use crate::objective::Failed;
use crate::problem::Point;
use crate::profile::{Profiler, tangent};
use crate::{EndStatus, Vector};

/// The outline of a confidence region in two parameters.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contour {
    /// Points in anticlockwise order; the first is not repeated. Each is on the contour, or on a limit that cuts
    /// the region short.
    pub points: Vec<[f64; 2]>,
    /// False if a point could not be found and is left out, or if a value below the minimum turned up.
    pub complete: bool,
}

/// The end of a ray from the minimum.
struct Ray {
    at: [f64; 2],
    /// The profile there, if a limit ended the ray.
    on_limit: Option<Point>,
}

impl Profiler<'_> {
    /// Sends rays from the minimum, evenly spaced around the ellipse that the Hessian predicts.
    pub fn contour(&mut self, rise: f64, count: usize) -> Result<Contour, Failed> {
        let [first, second] = self.ellipse();
        let mut complete = true;
        let mut rays = Vec::with_capacity(count);
        for k in 0..count {
            let (sin, cos) = (TAU * k as f64 / count as f64).sin_cos();
            let ray = self.ray(self.minimum, &(&first * cos + &second * sin), rise)?;
            complete &= ray.is_some();
            rays.extend(ray);
        }
        let mut points = Vec::with_capacity(count);
        for (k, ray) in rays.iter().enumerate() {
            // Where the outline joins or leaves a limit, the corner is found by walking along that limit.
            let neighbours = [&rays[(k + rays.len() - 1) % rays.len()], &rays[(k + 1) % rays.len()]];
            let mut corners = Vec::new();
            for (neighbour, turn) in neighbours.into_iter().zip([-1.0, 1.0]) {
                if let Some(point) = &ray.on_limit
                    && let Some(along) = self.along_limit(ray.at, neighbour.at, turn)
                {
                    let corner = self.ray(point, &along, rise)?;
                    complete &= corner.is_some();
                    corners.extend(corner.map(|corner| corner.at));
                }
            }
            points.extend(if corners.is_empty() { vec![ray.at] } else { corners });
        }
        points.dedup();
        if points.len() > 1 && points.first() == points.last() {
            points.pop();
        }
        Ok(Contour { points, complete })
    }

    /// Two conjugate half-axes of the predicted ellipse, or failing that the parameters' own scales.
    fn ellipse(&self) -> [Vector; 2] {
        let axes = [0, 1].map(|k| self.problem.axis(self.pinned[k]));
        let hessian = &self.minimum.hessian;
        if hessian.is_empty() {
            return axes;
        }
        let [u, v] = [0, 1].map(|k| tangent(&self.problem, self.minimum, &self.pinned, &axes[k]));
        let product = |u: &Vector, v: &Vector| (hessian * u).dot(v) / (2.0 * self.problem.rise);
        let (uu, uv, vv) = (product(&u, &u), product(&u, &v), product(&v, &v));
        let rest = vv - uv * uv / uu;
        if uu > 0.0 && rest > 1e-12 * vv.abs() {
            [&axes[0] / uu.sqrt(), (&axes[1] - &axes[0] * (uv / uu)) / rest.sqrt()]
        } else {
            axes
        }
    }

    fn ray(&mut self, origin: &Point, direction: &Vector, rise: f64) -> Result<Option<Ray>, Failed> {
        let crossing = self.cross(origin, direction, rise)?;
        let at = [self.pinned[0], self.pinned[1]].map(|i| {
            let (low, high) = (self.problem.low[i], self.problem.high[i]);
            let limit = if direction[i] > 0.0 { high } else { low };
            let reached = direction[i] != 0.0 && (limit - origin.x[i]) / direction[i] <= crossing.end.offset;
            if reached { limit } else { origin.x[i] + crossing.end.offset * direction[i] }
        });
        Ok(match crossing.end.status {
            EndStatus::Found => Some(Ray { at, on_limit: None }),
            EndStatus::AtLimit => Some(Ray { at, on_limit: Some(crossing.point) }),
            _ => None,
        })
    }

    /// The direction along a limit that `at` is on and `neighbour` is not: anticlockwise if `turn` is positive.
    fn along_limit(&self, at: [f64; 2], neighbour: [f64; 2], turn: f64) -> Option<Vector> {
        let [i, j] = [self.pinned[0], self.pinned[1]];
        let (low, high) = (&self.problem.low, &self.problem.high);
        let sides = [(0, high[i], j, 1.0), (1, high[j], i, -1.0), (0, low[i], j, -1.0), (1, low[j], i, 1.0)];
        let walks = sides.into_iter().filter(|&(k, limit, ..)| at[k] == limit && neighbour[k] != limit);
        let mut open = walks
            .filter(|&(k, _, other, sense)| at[1 - k] != if sense * turn > 0.0 { high[other] } else { low[other] });
        open.next().map(|(_, _, other, sense)| self.problem.axis(other) * (sense * turn))
    }
}
