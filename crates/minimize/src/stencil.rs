//! Differences along one line, with the step fitted to the curvature, the limits and the invalid regions.

use crate::problem::{Outcome, Point, Problem};
use crate::{Order, Vector};

/// What kind of difference to take.
#[derive(Clone, Copy)]
pub(crate) struct Design {
    /// Whether values or gradients are differenced.
    pub order: Order,
    /// The step that is wanted, in standard errors along the line.
    pub fraction: f64,
    /// The factor by which the step may miss that.
    pub slack: f64,
    /// Whether to take one step only, which gives first-order differences of the gradient.
    pub forward: bool,
    /// The stencil must stay within the limits when stretched by this factor.
    pub margin: f64,
}

/// One or two points on a line through a centre.
pub(crate) struct Stencil {
    pub direction: Vector,
    /// Each point with its offset from the centre, in multiples of `direction`.
    pub samples: Vec<(f64, Point)>,
    /// The scatter to expect in the samples' values. Rounding grows with the parameters, so a step that is long
    /// beside them must not mistake it for an effect.
    pub noise: f64,
}

impl Stencil {
    /// Evaluates the objective at the given offsets. Fails with the first one that is invalid.
    pub fn at(
        problem: &mut Problem,
        centre: &Point,
        direction: &Vector,
        offsets: &[f64],
        order: Order,
    ) -> Outcome<Result<Self, f64>> {
        let lead = direction.component_div(&problem.scale).iamax();
        let mut samples = Vec::with_capacity(offsets.len());
        for &offset in offsets {
            let Some(point) = problem.evaluate(&centre.x + direction * offset, order)? else { return Ok(Err(offset)) };
            // Rounding changes the step, and the quotient must use the one that was taken.
            let taken = (point.x[lead] - centre.x[lead]) / direction[lead];
            if taken == 0.0 || samples.iter().any(|(other, _)| *other == taken) {
                return Ok(Err(offset));
            }
            samples.push((taken, point));
        }
        let stretch = (offsets[0] * direction[lead]).abs() / problem.magnitude(lead, &centre.x);
        let noise = problem.noise_at(centre.value) * stretch.max(1.0);
        Ok(Ok(Self { direction: direction.clone(), samples, noise }))
    }

    /// Searches for a step that suits `design`. `direction` should be about one standard error long.
    /// `None` if no valid points were found.
    pub fn fit(problem: &mut Problem, centre: &Point, direction: &Vector, design: Design) -> Outcome<Option<Self>> {
        let x = &centre.x;
        let span = |length: &dyn Fn(usize) -> f64| {
            let moved = (0..x.len()).filter(|&i| direction[i] != 0.0);
            moved.map(|i| length(i) / direction[i].abs()).fold(f64::INFINITY, f64::min)
        };
        let shortest = span(&|i| 64.0 * f64::EPSILON * x[i].abs());
        let magnitude = span(&|i| problem.magnitude(i, x));
        let longest = span(&|i| problem.widest_scale(i, x)) * design.fraction.max(0.1);
        let mut room = [problem.room(x, direction), problem.room(x, &-direction)].map(|room| room / design.margin);
        let (mut too_short, mut too_long) = (0.0, f64::INFINITY);
        let mut step = design.fraction.min(longest).max(shortest);
        let mut best = None;
        for _ in 0..24 {
            let offsets = place(step, room, design.forward);
            let offsets = &offsets[..if design.forward { 1 } else { 2 }];
            let taken = offsets[0].abs();
            if taken == 0.0 {
                break;
            }
            let stencil = match Self::at(problem, centre, direction, offsets, design.order)? {
                Ok(stencil) => stencil,
                Err(invalid) => {
                    room[usize::from(invalid < 0.0)] = 0.03 * invalid.abs();
                    continue;
                }
            };
            let (slope, curvature) = stencil.derivatives(centre);
            best = Some(stencil);
            let curvature = curvature.abs().max(0.1 * slope.abs() / magnitude);
            let wanted = (design.fraction * (2.0 * problem.rise / curvature).sqrt()).min(longest).max(shortest);
            if wanted > taken * design.slack && taken > 0.99 * step {
                too_short = taken;
            } else if wanted < taken / design.slack {
                too_long = taken;
            } else {
                break;
            }
            if too_long < too_short * design.slack {
                break;
            }
            step = wanted.clamp(1e-4 * taken, 1e3 * taken);
            if step <= 1.1 * too_short || step >= 0.9 * too_long {
                step = if too_short > 0.0 && too_long.is_finite() { (too_short * too_long).sqrt() } else { step };
            }
        }
        Ok(best)
    }

    /// The first and second derivatives along the line. Differences lost in the noise count as zero.
    pub fn derivatives(&self, centre: &Point) -> (f64, f64) {
        let noise = self.noise;
        match &self.samples[..] {
            [(a, first), (b, second)] if first.gradient.is_empty() => {
                let (rise_a, rise_b) = (first.value - centre.value, second.value - centre.value);
                if rise_a.abs().max(rise_b.abs()) <= 8.0 * noise {
                    return (0.0, 0.0);
                }
                let curvature = 2.0 * (rise_a / a - rise_b / b) / (a - b);
                let slope = rise_a / a - 0.5 * curvature * a;
                (slope, if (curvature * a * a).abs() > 8.0 * noise { curvature } else { 0.0 })
            }
            _ => (centre.gradient.dot(&self.direction), self.gradient_change(centre).dot(&self.direction)),
        }
    }

    /// Whether second derivatives come from values on one side, so that their error is of first order in the step.
    pub fn is_lopsided(&self) -> bool {
        matches!(&self.samples[..], [(a, first), (b, _)] if first.gradient.is_empty() && a * b > 0.0)
    }

    /// The derivative of the gradient along the line.
    pub fn gradient_change(&self, centre: &Point) -> Vector {
        let quotient = |(offset, point): &(f64, Point)| (&point.gradient - &centre.gradient) / *offset;
        match &self.samples[..] {
            [first @ (a, _), second @ (b, _)] => (quotient(first) * *b - quotient(second) * *a) / (b - a),
            samples => quotient(&samples[0]),
        }
    }
}

/// Two offsets of about `step` within the `room` ahead and behind: on both sides if possible, else on one.
fn place(step: f64, [ahead, behind]: [f64; 2], forward: bool) -> [f64; 2] {
    let one_sided = step.min(0.5 * ahead.max(behind));
    let central = step.min(ahead).min(behind);
    if !forward && central >= one_sided / 3.0 {
        return [central, -central];
    }
    let offset = if ahead >= behind { one_sided } else { -one_sided };
    [offset, 2.0 * offset]
}
