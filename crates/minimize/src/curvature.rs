//! Gradients and Hessians that the objective does not give, by differences.
//!
//! Differences along the parameters' axes lose accuracy in proportion to the smallest eigenvalue of the
//! scaled Hessian. Where that matters they are taken again along the eigenvectors, each with its own step.

use crate::model::{eigen, scaled_block};
use crate::problem::{Outcome, Point, Problem, Quality};
use crate::stencil::{Design, Stencil};
use crate::{Matrix, Order, Vector};

/// With so many parameters, the asymmetry of central differences shows their noise reliably.
const MANY: usize = 10;

/// Derivatives with respect to the multiples of some directions.
struct Derivatives {
    gradient: Vector,
    hessian: Matrix,
    /// The largest difference between two estimates of one mixed derivative, relative to the diagonal.
    asymmetry: f64,
}

/// The noise in units of the rise, with a floor for what a measurement of it may miss.
fn relative_noise(problem: &Problem, point: &Point) -> f64 {
    (problem.noise_at(point.value) / problem.rise).max(1e-13)
}

/// Gives `point` a gradient if it has none. False if it is hemmed in by invalid points.
pub(crate) fn complete_gradient(problem: &mut Problem, point: &mut Point) -> Outcome<bool> {
    if !point.gradient.is_empty() {
        return Ok(true);
    }
    let fraction = if problem.smooth { (3.0 * relative_noise(problem, point).cbrt()).min(1.0) } else { 1.0 };
    let design = Design { order: Order::Value, fraction, slack: 10.0, forward: false, margin: 1.0 };
    let mut gradient = Vector::zeros(problem.len());
    for i in problem.free() {
        let Some(stencil) = Stencil::fit(problem, point, &problem.axis(i), design)? else { return Ok(false) };
        gradient[i] = stencil.derivatives(point).0 / problem.scale[i];
    }
    point.gradient = gradient;
    Ok(true)
}

/// Gives `point` a gradient and a Hessian of at least this quality. False if it is hemmed in by invalid points.
pub(crate) fn measure(problem: &mut Problem, point: &mut Point, quality: Quality) -> Outcome<bool> {
    if point.quality >= quality {
        return Ok(true);
    }
    // A Newton search has asked for the exact Hessian already, and found it not finite.
    if problem.useful_order() == Order::Hessian
        && !problem.newton
        && let Some(exact) = problem.evaluate(point.x.clone(), Order::Hessian)?
        && exact.quality == Quality::Accurate
    {
        *point = exact;
        return Ok(true);
    }
    let accurate = quality == Quality::Accurate;
    if accurate && problem.smooth && problem.order == Order::Value {
        problem.measure_noise(point)?;
    }
    let mut design = axis_design(problem, point, accurate);
    let free = problem.free();
    let axes: Vec<_> = free.iter().map(|&i| problem.axis(i)).collect();
    let Some(mut stencils) = fit_all(problem, point, &axes, design)? else { return Ok(false) };
    let Some(mut found) = differentiate(problem, point, &stencils, accurate)? else { return Ok(false) };
    store(problem, point, &free, &found);
    // The other sides take a quarter of the calls that the eigenvectors would, and often suffice.
    if accurate
        && design.forward
        && free.len() >= MANY
        && !suffices(gradient_error(design, found.asymmetry), &eigen(scaled_block(problem, point, &free)).0)
        && add_other_sides(problem, point, &mut stencils)?
        && let Some(central) = differentiate(problem, point, &stencils, true)?
    {
        (found, design.forward) = (central, false);
        store(problem, point, &free, &found);
    }
    point.quality = quality;
    problem.rescale(point, f64::INFINITY);
    if accurate {
        let lopsided = stencils.iter().any(Stencil::is_lopsided);
        refine(problem, point, design, found.asymmetry, lopsided)?;
    }
    Ok(true)
}

/// Makes forward differences central. False if a limit or an invalid point is in the way of one.
fn add_other_sides(problem: &mut Problem, point: &Point, stencils: &mut [Stencil]) -> Outcome<bool> {
    for Stencil { direction, samples, .. } in stencils {
        match Stencil::at(problem, point, direction, &[-samples[0].0], Order::Gradient)? {
            Ok(other) => samples.extend(other.samples),
            Err(_) => return Ok(false),
        }
    }
    Ok(true)
}

/// The relative error of differences of the gradient.
fn gradient_error(design: Design, asymmetry: f64) -> f64 {
    asymmetry.max(if design.forward { 0.03 * design.fraction } else { 0.3 * design.fraction.powi(2) })
}

/// Whether a scaled Hessian with these eigenvalues can bear that relative error.
fn suffices(error: f64, eigenvalues: &Vector) -> bool {
    error < 1e-3 * eigenvalues.iter().fold(1.0, |least, value| value.abs().min(least))
}

/// Steps that balance noise against the higher derivatives, or that are wide enough to average over kinks.
fn axis_design(problem: &Problem, point: &Point, accurate: bool) -> Design {
    let noise = relative_noise(problem, point);
    let (order, fraction, slack) = match (problem.smooth, problem.order, accurate) {
        (false, _, true) => (Order::Value, 1.0, 1.2),
        (false, _, false) => (Order::Value, 1.0, 3.0),
        (true, Order::Value, true) => (Order::Value, 3.0 * noise.powf(0.25), 2.0),
        (true, Order::Value, false) => (Order::Value, 3.0 * noise.max(1e-10).powf(0.25), 10.0),
        (true, _, true) => (Order::Gradient, noise.sqrt().clamp(1e-4, 1e-2), 5.0),
        (true, _, false) => (Order::Gradient, 2e-3, 500.0),
    };
    Design { order, fraction: fraction.min(1.0), slack, forward: order == Order::Gradient, margin: 1.0 }
}

/// Measures again along the eigenvectors, if the differences taken with `first` were not good enough.
fn refine(problem: &mut Problem, point: &mut Point, first: Design, asymmetry: f64, lopsided: bool) -> Outcome<()> {
    let free = problem.free();
    let error = match first.order {
        _ if !problem.smooth => 2e-4,
        Order::Value if lopsided => first.fraction,
        Order::Value => 0.3 * first.fraction.powi(2),
        // With so few parameters, the asymmetry is no guide to the error.
        _ if free.len() <= 2 => f64::INFINITY,
        _ => gradient_error(first, asymmetry),
    };
    let fraction = match first.order {
        Order::Value => first.fraction,
        _ => (3.0 * (asymmetry * first.fraction).cbrt()).clamp(0.01, 0.3),
    };
    // Parameters next to a limit keep their own axes, which lead away from it.
    let clearance = |i: usize| (point.x[i] - problem.low[i]).min(problem.high[i] - point.x[i]) / problem.scale[i];
    let (mut inner, outer): (Vec<_>, Vec<_>) =
        free.iter().partition(|&&i| clearance(i) > 4.0 * fraction && point.hessian[(i, i)] != 0.0);
    let (values, vectors) = eigen(scaled_block(problem, point, &inner));
    if suffices(error, &values) {
        return Ok(());
    }
    let rotated = inner.len();
    inner.extend(outer);
    let indices = inner;
    let mut basis = Matrix::identity(indices.len(), indices.len());
    basis.view_mut((0, 0), (rotated, rotated)).copy_from(&vectors);
    let lengths = Vector::from_fn(indices.len(), |k, _| values.get(k).map_or(1.0, |v| v.abs().max(1e-8).powf(-0.5)));
    let direction = |k: usize| {
        let mut direction = Vector::zeros(problem.len());
        for (row, &i) in indices.iter().enumerate() {
            direction[i] = basis[(row, k)] * lengths[k] * problem.scale[i];
        }
        direction
    };
    let directions: Vec<_> = (0..indices.len()).map(direction).collect();
    let margin = if problem.smooth { 4.0 } else { 2.0 };
    let design = Design { fraction, forward: false, margin, ..first };
    let Some(stencils) = fit_all(problem, point, &directions, design)? else { return Ok(()) };
    let Some(mut found) = differentiate(problem, point, &stencils, true)? else { return Ok(()) };
    if problem.smooth {
        extrapolate(problem, point, &stencils, design.order, &mut found)?;
    }
    for (mut column, length) in basis.column_iter_mut().zip(&lengths) {
        column /= *length;
    }
    found.gradient = &basis * &found.gradient;
    found.hessian = &basis * &found.hessian * basis.transpose();
    store(problem, point, &indices, &found);
    Ok(())
}

/// Cancels the leading error of `found` with a second set of steps twice as long (Richardson). Along a curved
/// valley, that error is large for any step that stands clear of the noise.
fn extrapolate(
    problem: &mut Problem,
    point: &Point,
    stencils: &[Stencil],
    order: Order,
    found: &mut Derivatives,
) -> Outcome<()> {
    let mut doubled = Vec::with_capacity(stencils.len());
    for stencil in stencils {
        let offsets: Vec<_> = stencil.samples.iter().map(|(offset, _)| 2.0 * offset).collect();
        let Ok(wider) = Stencil::at(problem, point, &stencil.direction, &offsets, order)? else { return Ok(()) };
        doubled.push(wider);
    }
    if let Some(wider) = differentiate(problem, point, &doubled, true)? {
        found.gradient = (&found.gradient * 4.0 - wider.gradient) / 3.0;
        found.hessian = Matrix::from_fn(stencils.len(), stencils.len(), |k, l| {
            let growth = if stencils[k].is_lopsided() || stencils[l].is_lopsided() { 2.0 } else { 4.0 };
            (growth * found.hessian[(k, l)] - wider.hessian[(k, l)]) / (growth - 1.0)
        });
    }
    Ok(())
}

fn fit_all(
    problem: &mut Problem,
    point: &Point,
    directions: &[Vector],
    design: Design,
) -> Outcome<Option<Vec<Stencil>>> {
    directions.iter().map(|direction| Stencil::fit(problem, point, direction, design)).collect()
}

/// The derivatives along the stencils' lines. Mixed differences of values take further calls: two for each
/// pair if `accurate`, else one.
fn differentiate(
    problem: &mut Problem,
    point: &Point,
    stencils: &[Stencil],
    accurate: bool,
) -> Outcome<Option<Derivatives>> {
    let n = stencils.len();
    let mut found = Derivatives { gradient: Vector::zeros(n), hessian: Matrix::zeros(n, n), asymmetry: 0.0 };
    let mut changes = Vec::new();
    for (k, stencil) in stencils.iter().enumerate() {
        (found.gradient[k], found.hessian[(k, k)]) = stencil.derivatives(point);
        if !stencil.samples[0].1.gradient.is_empty() {
            changes.push(stencil.gradient_change(point));
        }
    }
    for k in 0..n {
        for l in 0..k {
            let mixed = if changes.is_empty() {
                let Some(mixed) = mixed(problem, point, [&stencils[k], &stencils[l]], accurate)? else {
                    return Ok(None);
                };
                mixed
            } else {
                let (one, other) = (changes[k].dot(&stencils[l].direction), changes[l].dot(&stencils[k].direction));
                let diagonal = (found.hessian[(k, k)] * found.hessian[(l, l)]).abs().sqrt();
                if diagonal > 0.0 {
                    found.asymmetry = found.asymmetry.max((one - other).abs() / diagonal);
                }
                0.5 * (one + other)
            };
            (found.hessian[(k, l)], found.hessian[(l, k)]) = (mixed, mixed);
        }
    }
    Ok(found.hessian.iter().all(|entry| entry.is_finite()).then_some(found))
}

/// A mixed second derivative from the values at corners of two stencils. Opposite corners cancel each other's
/// leading error; the other two serve if those are invalid.
fn mixed(problem: &mut Problem, centre: &Point, [one, other]: [&Stencil; 2], accurate: bool) -> Outcome<Option<f64>> {
    let mut fallback = None;
    for corners in [[(0, 0), (1, 1)], [(0, 1), (1, 0)]] {
        let mut first = None;
        for (k, l) in corners {
            let ((a, along_one), (b, along_other)) = (&one.samples[k], &other.samples[l]);
            let x = &along_one.x + (&along_other.x - &centre.x);
            let Some(corner) = problem.evaluate(x, Order::Value)? else { continue };
            let excess = (corner.value - along_one.value) - (along_other.value - centre.value);
            let estimate = if excess.abs() > 4.0 * one.noise.max(other.noise) { excess / (a * b) } else { 0.0 };
            match first {
                _ if !accurate => return Ok(Some(estimate)),
                Some(first) => return Ok(Some(0.5 * (first + estimate))),
                None => first = Some(estimate),
            }
        }
        fallback = fallback.or(first);
    }
    Ok(fallback)
}

/// Writes derivatives along the scaled axes of `indices` into `point`. A gradient from the objective is kept.
fn store(problem: &Problem, point: &mut Point, indices: &[usize], found: &Derivatives) {
    let n = problem.len();
    if problem.order == Order::Value || !problem.smooth {
        point.gradient = Vector::zeros(n);
        for (k, &i) in indices.iter().enumerate() {
            point.gradient[i] = found.gradient[k] / problem.scale[i];
        }
    }
    point.hessian = Matrix::zeros(n, n);
    for (k, &i) in indices.iter().enumerate() {
        for (l, &j) in indices.iter().enumerate() {
            point.hessian[(i, j)] = found.hessian[(k, l)] / (problem.scale[i] * problem.scale[j]);
        }
    }
}
