//! The quadratic model of the objective around a point, and its minimum within a box and a trust region.
//!
//! Lengths are in units of each parameter's scale, and values in units of twice the rise, so the model's
//! matrix has a diagonal near one whatever the user's units are.

use nalgebra::{Cholesky, Dyn};

use crate::problem::{Point, Problem, Quality};
use crate::{Matrix, Vector};

/// Eigenvalues of a scaled Hessian below this cannot be told from rounding.
pub(crate) const SINGULAR: f64 = 1e-12;

/// The rows and columns `indices` of the Hessian, in scaled units.
pub(crate) fn scaled_block(problem: &Problem, point: &Point, indices: &[usize]) -> Matrix {
    let unit = 0.5 / problem.rise;
    Matrix::from_fn(indices.len(), indices.len(), |k, l| {
        let (i, j) = (indices[k], indices[l]);
        point.hessian[(i, j)] * problem.scale[i] * problem.scale[j] * unit
    })
}

/// The eigenvalues of a symmetric matrix in ascending order, and its eigenvectors as columns. A matrix that
/// cannot be decomposed counts as zero.
pub(crate) fn eigen(matrix: Matrix) -> (Vector, Matrix) {
    let n = matrix.nrows();
    let usable = n > 0 && matrix.iter().all(|entry| entry.is_finite());
    let Some(found) = usable.then(|| matrix.try_symmetric_eigen(f64::EPSILON, 1000 * n)).flatten() else {
        return (Vector::zeros(n), Matrix::identity(n, n));
    };
    let mut order: Vec<_> = (0..n).collect();
    order.sort_by(|&a, &b| found.eigenvalues[a].total_cmp(&found.eigenvalues[b]));
    (found.eigenvalues.select_rows(&order), found.eigenvectors.select_columns(&order))
}

fn factor(mut matrix: Matrix, shift: f64) -> Option<Cholesky<f64, Dyn>> {
    for k in 0..matrix.nrows() {
        matrix[(k, k)] += shift;
    }
    matrix.cholesky()
}

/// Whether all eigenvalues of a symmetric matrix are above `floor`.
pub(crate) fn exceeds(matrix: &Matrix, floor: f64) -> bool {
    factor(matrix.clone(), -floor).is_some()
}

/// A convex quadratic in the parameters that may move.
pub(crate) struct Model {
    indices: Vec<usize>,
    scale: Vector,
    matrix: Matrix,
    slope: Vector,
    /// The scaled offsets of the limits.
    limits: [Vector; 2],
    unit: f64,
    /// Whether the Hessian had to be changed to make the model convex.
    pub modified: bool,
    /// The direction that curves down most, with the length at which the value should have fallen by the rise.
    pub downward: Option<Vector>,
}

/// A proposed move.
pub(crate) struct Step {
    pub x: Vector,
    /// The fall of the value that the model predicts.
    pub fall: f64,
    /// The scaled length.
    pub length: f64,
    /// Whether the trust region shortened it.
    pub damped: bool,
}

impl Model {
    /// The model with the parameters `held` fixed, besides those that are pinned.
    ///
    /// Negative eigenvalues are reflected, which keeps the step along them downhill and of a sensible length. They
    /// also show how unlike a minimum the place is, so smaller eigenvalues are not believed.
    pub fn new(problem: &Problem, point: &Point, held: &[usize]) -> Self {
        let Point { x, gradient, .. } = point;
        let mut indices = problem.free();
        indices.retain(|i| !held.contains(i));
        let mut matrix = scaled_block(problem, point, &indices);
        let mut convex = exceeds(&matrix, SINGULAR);
        if !convex {
            // Curvature that involves a parameter held by its limit must not distort the step of the others.
            let all = indices.len();
            indices.retain(|&i| {
                !(x[i] <= problem.low[i] && gradient[i] > 0.0 || x[i] >= problem.high[i] && gradient[i] < 0.0)
            });
            if indices.len() < all {
                matrix = scaled_block(problem, point, &indices);
                convex = exceeds(&matrix, SINGULAR);
            }
        }
        let scale = problem.scale.select_rows(&indices);
        let mut downward = None;
        if !convex {
            let (values, vectors) = eigen(matrix);
            if values[0] < -SINGULAR {
                let mut direction = Vector::zeros(x.len());
                for (k, &i) in indices.iter().enumerate() {
                    direction[i] = vectors[(k, 0)] * scale[k] / (-values[0]).sqrt();
                }
                downward = Some(direction);
            }
            let floor = if point.quality == Quality::Rough { 1e-6 } else { 100.0 * SINGULAR };
            let floor = (-0.5 * values[0]).max(floor);
            let mut weighted = vectors.clone();
            for (mut column, value) in weighted.column_iter_mut().zip(&values) {
                column *= value.abs().max(floor);
            }
            matrix = weighted * vectors.transpose();
        }
        let unit = 2.0 * problem.rise;
        let offsets = |to: &Vector| Vector::from_fn(indices.len(), |k, _| (to[indices[k]] - x[indices[k]]) / scale[k]);
        let limits = [offsets(&problem.low), offsets(&problem.high)];
        let slope = Vector::from_fn(indices.len(), |k, _| gradient[indices[k]] * scale[k] / unit);
        Self { indices, scale, matrix, slope, limits, unit, modified: !convex, downward }
    }

    /// Overwrites the part of `hessian` that the model covers with its convex version.
    pub fn store(&self, hessian: &mut Matrix) {
        for (k, &i) in self.indices.iter().enumerate() {
            for (l, &j) in self.indices.iter().enumerate() {
                hessian[(i, j)] = self.matrix[(k, l)] * self.unit / (self.scale[k] * self.scale[l]);
            }
        }
    }

    /// The scaled length of the gradient, without components that point out of the limits.
    pub fn slope(&self) -> f64 {
        let [low, high] = &self.limits;
        // A scale that has underflowed makes a limit NaN, on which `clamp` would panic.
        let within = |k: usize, _| match -self.slope[k] {
            fall if fall < low[k] => low[k],
            fall if fall > high[k] => high[k],
            fall => fall,
        };
        Vector::from_fn(self.slope.len(), within).norm()
    }

    /// Whether no combination of parameters is less than `floor` times as stiff as they are alone.
    pub fn is_stiffer_than(&self, floor: f64) -> bool {
        exceeds(&self.matrix, floor)
    }

    /// How far the model falls within the limits.
    pub fn edm(&self) -> f64 {
        let fall = -self.unit * self.height(&self.solve(0.0, &self.limits).0, 0.0);
        if fall.is_nan() { f64::INFINITY } else { fall.max(0.0) }
    }

    /// The model's minimum within `radius` of `x` and within `walls`, which are in the user's units.
    pub fn step(&self, x: &Vector, walls: &[Vector; 2], radius: f64) -> Step {
        let indices = &self.indices;
        let offsets =
            |to: &Vector| Vector::from_fn(indices.len(), |k, _| (to[indices[k]] - x[indices[k]]) / self.scale[k]);
        let bounds = [offsets(&walls[0]), offsets(&walls[1])];
        let mut damping = 0.0;
        let (mut step, mut shrinkage) = self.solve(damping, &bounds);
        // Newton's iteration on the reciprocal of the length (Moré and Sorensen, 1983).
        for _ in 0..12 {
            let length = step.norm();
            if length <= 1.1 * radius {
                break;
            }
            let ceiling = self.slope.norm() / radius;
            let increase = length * length / shrinkage * (length - radius) / radius;
            damping = if increase.is_finite() {
                (damping + increase).min(ceiling)
            } else {
                (4.0 * damping).max(1e-3 * ceiling)
            };
            (step, shrinkage) = self.solve(damping, &bounds);
        }
        let mut to = x.clone();
        for (k, &i) in indices.iter().enumerate() {
            to[i] = match step[k] {
                offset if offset <= bounds[0][k] => walls[0][i],
                offset if offset >= bounds[1][k] => walls[1][i],
                offset => x[i] + offset * self.scale[k],
            };
        }
        Step { x: to, fall: -self.unit * self.height(&step, 0.0), length: step.norm(), damped: damping > 0.0 }
    }

    fn height(&self, step: &Vector, damping: f64) -> f64 {
        self.slope.dot(step) + 0.5 * ((&self.matrix * step).dot(step) + damping * step.norm_squared())
    }

    /// Minimises the model, with `damping` added to its diagonal, within a box, by an active-set method.
    /// Also returns the rate at which half the squared length of the step falls with the damping.
    fn solve(&self, damping: f64, [low, high]: &[Vector; 2]) -> (Vector, f64) {
        let n = self.slope.len();
        let mut step = Vector::zeros(n);
        let mut slope = self.slope.clone();
        let blocked =
            |k: usize, at: f64, towards: f64| at <= low[k] && towards <= 0.0 || at >= high[k] && towards >= 0.0;
        let mut held: Vec<_> = (0..n).map(|k| blocked(k, 0.0, -slope[k])).collect();
        let mut shrinkage = 0.0;
        for _ in 0..10 + 4 * n {
            let free: Vec<_> = (0..n).filter(|&k| !held[k]).collect();
            let block = Matrix::from_fn(free.len(), free.len(), |a, b| self.matrix[(free[a], free[b])]);
            let Some(factor) = factor(block, damping) else { return (Vector::repeat(n, f64::NAN), 0.0) };
            let change = -factor.solve(&slope.select_rows(&free));
            let reach = |a: usize| ((if change[a] > 0.0 { high } else { low })[free[a]] - step[free[a]]) / change[a];
            let moving = (0..free.len()).filter(|&a| change[a] != 0.0);
            let share = moving.map(reach).fold(1.0, f64::min);
            let advance = |share: f64| {
                let mut next = step.clone();
                for (a, &k) in free.iter().enumerate().filter(|&(a, _)| change[a] != 0.0) {
                    let wall = if change[a] > 0.0 { high[k] } else { low[k] };
                    next[k] = if reach(a) <= share { wall } else { step[k] + share * change[a] };
                }
                next
            };
            let mut next = advance(share);
            if share < 1.0 {
                // The projected step meets many walls at once, which saves factorisations when it is the better.
                let projected = advance(1.0);
                if self.height(&projected, damping) < self.height(&next, damping) {
                    next = projected;
                }
            }
            step = next;
            slope = &self.slope + &self.matrix * &step + &step * damping;
            if share < 1.0 {
                for (a, &k) in free.iter().enumerate() {
                    held[k] = change[a] != 0.0 && blocked(k, step[k], change[a]);
                }
                continue;
            }
            let moved = step.select_rows(&free);
            shrinkage = factor.solve(&moved).dot(&moved);
            let released = (0..n).filter(|&k| held[k] && !blocked(k, step[k], -slope[k]));
            match released.max_by(|&a, &b| slope[a].abs().total_cmp(&slope[b].abs())) {
                Some(k) => held[k] = false,
                None => break,
            }
        }
        (step, shrinkage)
    }
}
