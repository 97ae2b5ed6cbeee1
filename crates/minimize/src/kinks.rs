//! The last stage of the search on a function with kinks, where the gradient need not vanish at the minimum.
//!
//! Slopes are taken over ever shorter steps, and the curvature over steps of a standard error (implicit
//! filtering: Kelley, "Iterative Methods for Optimization", chapter 7).

use crate::curvature::measure;
use crate::descent::{Descent, Purpose};
use crate::model::Model;
use crate::problem::{Outcome, Point, Problem, Quality};
use crate::stencil::{Design, Stencil};
use crate::{Order, Stop, Vector};

/// The steps for the slopes, in standard errors.
const FRACTIONS: [f64; 4] = [0.5, 0.1, 0.02, 0.004];

/// The most that a parabola fitted over a standard error may lie below a true minimum, in units of the rise.
/// A lopsided kink in one parameter gives up to a quarter.
pub(crate) const WIDE_TOLERANCE: f64 = 0.3;

/// Sweeps through the steps until a whole sweep gains next to nothing. That gain is the distance reported.
pub(crate) fn settle(problem: &mut Problem, descent: &mut Descent, purpose: Purpose) -> Outcome<Stop> {
    let point = &mut descent.point;
    let tolerance = problem.tolerance.max(1e-3 * problem.rise);
    for sweep in 0..30 {
        if (purpose == Purpose::Errors || sweep > 1) && !measure(problem, point, Quality::Accurate)? {
            return Ok(Stop::InvalidRegion);
        }
        let before = point.clone();
        for fraction in FRACTIONS {
            for _ in 0..8 {
                if improve(problem, point, fraction)? < 0.01 * fraction * fraction * problem.rise {
                    break;
                }
            }
        }
        descent.edm = before.value - point.value;
        if descent.edm <= tolerance {
            (point.gradient, point.quality) = (before.gradient, before.quality);
            return confirm(problem, point, purpose);
        }
    }
    Ok(Stop::NoProgress)
}

/// Tells a minimum from a point where the sweeps are merely stuck.
fn confirm(problem: &mut Problem, point: &Point, purpose: Purpose) -> Outcome<Stop> {
    for i in problem.free() {
        for offset in [FRACTIONS[3], -FRACTIONS[3]] {
            if problem.evaluate(&point.x + problem.axis(i) * offset, Order::Value)?.is_none() {
                return Ok(Stop::InvalidRegion);
            }
        }
    }
    let tolerance = WIDE_TOLERANCE * problem.rise * problem.len() as f64;
    let stuck = purpose == Purpose::Errors && Model::new(problem, point, &[]).edm() > tolerance;
    Ok(if stuck { Stop::NoProgress } else { Stop::Converged })
}

/// Moves `point` to the lowest of a stencil and the steps that its slopes suggest. Returns the gain.
fn improve(problem: &mut Problem, point: &mut Point, fraction: f64) -> Outcome<f64> {
    let design = Design { order: Order::Value, fraction, slack: f64::INFINITY, forward: false, margin: 1.0 };
    let mut best = (point.value, point.x.clone());
    let mut on_kink = Vec::new();
    point.gradient = Vector::zeros(problem.len());
    for i in problem.free() {
        let Some(stencil) = Stencil::fit(problem, point, &problem.axis(i), design)? else { continue };
        let (slope, curvature) = stencil.derivatives(point);
        point.gradient[i] = slope / problem.scale[i];
        if curvature > 4.0 * problem.rise {
            on_kink.push(i);
        }
        for (_, sample) in stencil.samples {
            if sample.value < best.0 {
                best = (sample.value, sample.x);
            }
        }
    }
    // A parameter that sits on a kink can spoil the step of the others, so they also try without it.
    let attempts = if on_kink.is_empty() { 1 } else { 2 };
    for held in [&[][..], &on_kink].into_iter().take(attempts) {
        let limits = [problem.low.clone(), problem.high.clone()];
        let step = Model::new(problem, point, held).step(&point.x, &limits, 100.0 * fraction);
        for share in [1.0, 0.3, 0.1] {
            if let Some(trial) = problem.evaluate(&point.x + (&step.x - &point.x) * share, Order::Value)?
                && trial.value < best.0
            {
                best = (trial.value, trial.x);
                break;
            }
        }
    }
    let gain = point.value - best.0;
    if gain > 0.0 {
        (point.value, point.x) = best;
        point.quality = Quality::Carried;
    }
    Ok(gain)
}
