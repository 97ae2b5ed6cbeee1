//! From a starting point to a [`Minimum`]: the descent, the verdict on its Hessian, and the report.

use crate::curvature::measure;
use crate::descent::{Descent, Purpose};
use crate::hesse::{Verdict, judge, limit_near};
use crate::kinks::WIDE_TOLERANCE;
use crate::model::Model;
use crate::objective::Failed;
use crate::problem::{Halt, Landscape, Outcome, Point, Problem, Quality};
use crate::{Minimum, Stop, Vector};

/// Descends from `start` and judges where it ends. `None` if the start is invalid.
pub(crate) fn minimize(mut problem: Problem, start: &[f64], call_limit: usize) -> Result<Option<Minimum>, Failed> {
    let Some(point) = first_point(&mut problem, start)? else { return Ok(None) };
    let mut descent = Descent::new(point, Purpose::Errors);
    problem.call_limit = call_limit;
    let outcome = descent.run(&mut problem).and_then(|stop| {
        if descent.point.quality < Quality::Accurate && problem.len() > 0 || stop == Stop::Unbounded {
            return Ok((stop, None));
        }
        let verdict = judge(&mut problem, &descent.point, stop != Stop::InvalidRegion)?;
        // Only now is it known which directions are flat, and so which count towards the distance.
        if problem.smooth && (stop == Stop::NoProgress || stop == Stop::Converged && verdict.undetermined.is_empty()) {
            descent.edm = verdict.edm;
            let stop = if verdict.edm <= problem.tolerance { Stop::Converged } else { Stop::NoProgress };
            return Ok((stop, Some(verdict)));
        }
        Ok((stop, Some(verdict)))
    });
    report(problem, descent.point, descent.edm, outcome).map(Some)
}

/// Judges the point `at` without moving. `None` if it is invalid.
pub(crate) fn assess(mut problem: Problem, at: &[f64]) -> Result<Option<Minimum>, Failed> {
    let Some(mut point) = first_point(&mut problem, at)? else { return Ok(None) };
    let mut edm = f64::INFINITY;
    let mut examine = || {
        // The rough pass finds the scales, by which the accurate one measures the noise.
        if !(measure(&mut problem, &mut point, Quality::Rough)?
            && measure(&mut problem, &mut point, Quality::Accurate)?)
        {
            return Ok((Stop::InvalidRegion, None));
        }
        problem.rescale(&point, f64::INFINITY);
        edm = Model::new(&problem, &point, &[]).edm();
        let tolerance = if problem.smooth { problem.tolerance } else { WIDE_TOLERANCE * problem.rise };
        let near = edm <= tolerance.max(1e-3 * problem.rise);
        let verdict = judge(&mut problem, &point, near)?;
        edm = verdict.edm;
        Ok((if edm <= tolerance { Stop::Converged } else { Stop::NotAtMinimum }, Some(verdict)))
    };
    let outcome = examine();
    report(problem, point, edm, outcome).map(Some)
}

fn first_point(problem: &mut Problem, at: &[f64]) -> Result<Option<Point>, Failed> {
    match problem.evaluate(Vector::from_column_slice(at), problem.useful_order()) {
        Ok(point) => Ok(point),
        Err(Halt::CallLimit) => Ok(None),
        Err(Halt::Failed) => Err(Failed),
    }
}

fn report(
    problem: Problem,
    point: Point,
    edm: f64,
    outcome: Outcome<(Stop, Option<Verdict>)>,
) -> Result<Minimum, Failed> {
    let (stop, verdict) = match outcome {
        Ok(outcome) => outcome,
        Err(Halt::CallLimit) => (Stop::CallLimit, None),
        Err(Halt::Failed) => return Err(Failed),
    };
    let Verdict { at_limit, undetermined, covariance, .. } = verdict.unwrap_or_else(|| {
        let at_limit = (0..problem.len()).map(|i| limit_near(&problem, &point.x, i, 0.0)).collect();
        Verdict { at_limit, undetermined: Vec::new(), covariance: None, edm }
    });
    Ok(Minimum {
        x: point.x.as_slice().to_vec(),
        value: point.value,
        edm,
        stop,
        at_limit,
        positive_definite: covariance.is_some(),
        covariance,
        undetermined,
        calls: problem.calls,
        landscape: Landscape { point, scale: problem.scale, noise: problem.noise },
    })
}
