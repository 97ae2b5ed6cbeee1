//! Moves an invalid start to values at which the likelihood exists.
//!
//! The likelihood gives no direction there. So this minimises how far the density falls short of a small positive
//! value, with every normalisation frozen, and stops as soon as nothing does.

use hadrix_expr::{Binary, Node};
use hadrix_minimize::{Objective, Order};

use super::{Diagnosis, diagnose, survey};
use crate::density::{Density, Point, Scalars, Set};
use crate::engine::Likelihood;
use crate::events::Events;
use crate::model::Channel;
use crate::{Error, fit};

/// Of each kind of point: on a grid, at events, and at events where the density is not positive.
const POINTS: usize = 1000;
/// The value to aim for, as a share of the mean magnitude.
const AIM: f64 = 0.02;
const ROUNDS: usize = 4;
const CALLS: usize = 5000;

struct Shortfall {
    point: Point,
    program: hadrix_expr::Program,
    columns: Vec<Vec<f64>>,
    /// For each point: the value to aim for, and one that is enough.
    goals: Vec<[f64; 2]>,
    /// The first shortfall, against which the others are measured.
    unit: Option<f64>,
    best: (f64, Vec<f64>),
}

/// Ends the search.
struct Mended;

impl Objective for Shortfall {
    type Error = Mended;

    fn evaluate(&mut self, x: &[f64], _: &mut [f64], _: &mut [f64]) -> Result<f64, Mended> {
        self.point.scalars.update(x, false);
        let values = self.point.run(&self.program, &self.columns);
        let pairs = values.iter().zip(&self.goals);
        if pairs.clone().all(|(value, [_, enough])| value > enough) {
            self.best.1 = x.to_vec();
            return Err(Mended);
        }
        let shortfall: f64 =
            pairs.map(|(value, [aim, _])| if value >= aim { 0.0 } else { (aim - value).powi(2) }).sum();
        if shortfall < self.best.0 {
            self.best = (shortfall, x.to_vec());
        }
        Ok(1e6 * shortfall / *self.unit.get_or_insert(shortfall))
    }
}

/// `formula` with each normalisation held at its size at `point`, and NaN where a shape's parameter is not allowed.
fn frozen(density: &Density, point: &mut Point, formula: Node) -> Node {
    let graph = &density.integrator.graph;
    let uniform: Vec<_> = density.densities.iter().filter(|it| graph.is_uniform(it.inverse)).collect();
    let integrals = point.values(&uniform.iter().map(|it| it.integral).collect::<Vec<_>>());
    let graph = &mut point.integrator.graph;
    let formula = graph.substitute(&[formula], |graph, node| {
        let integral = integrals[uniform.iter().position(|it| it.inverse == node)?];
        Some(graph.constant(if integral.is_normal() { integral.abs().recip() } else { 1.0 }))
    })[0];
    let invalid = graph.constant(f64::NAN);
    let firm = density.requirements.iter().filter(|requirement| requirement.is_firm);
    firm.fold(formula, |formula, requirement| graph.select(requirement.holds, formula, invalid))
}

/// Values at which `formula` is positive, or nearer to it. With `zeros`, an underflow counts as a fault too.
fn lift(model: &Channel, density: &Density, events: &Events, formula: Node, start: Vec<f64>, zeros: bool) -> Vec<f64> {
    let mut point = density.at(&start);
    let formula = frozen(density, &mut point, formula);
    let formula = point.integrator.outside_gaps(formula, Set::first(density.observables()));
    let is_faulty = |value: f64| value < if zeros { f64::MIN_POSITIVE } else { 0.0 };

    let mut columns = events.sample(POINTS);
    let grid = survey(&mut point, formula, events, POINTS);
    let on_grid = point.rows(formula, &grid);
    let at_events = point.rows(formula, &events.columns());
    let faulty: Vec<usize> = (0..events.len()).filter(|&row| is_faulty(at_events[row])).collect();
    for ((column, all), grid) in columns.iter_mut().zip(events.columns()).zip(&grid) {
        column.extend(faulty.iter().step_by(faulty.len().div_ceil(POINTS).max(1)).map(|&row| all[row]));
        column.extend(grid.iter().zip(&on_grid).filter(|(_, value)| **value < 0.0).map(|(&x, _)| x));
    }
    let values = point.rows(formula, &columns);
    if !values.iter().any(|&value| is_faulty(value)) {
        return start;
    }

    let magnitude = values.iter().map(|value| value.abs()).sum::<f64>() / values.len() as f64;
    let scale = point.integrator.graph.constant(if magnitude.is_normal() { magnitude } else { 1.0 });
    let scaled = point.integrator.graph.binary(Binary::Div, formula, scale);
    // Where the density has underflowed it has no slope, so the points around must pull it up.
    let underflows = zeros && values.iter().any(|value| value.abs() < f64::MIN_POSITIVE);
    let goal = |value: f64| match value {
        _ if underflows => [AIM, 1e-100],
        _ if value < 0.0 => [AIM, 0.25 * AIM],
        _ => [AIM.min(0.1 * value), -f64::MIN_POSITIVE],
    };
    let goals = point.rows(scaled, &columns).into_iter().map(goal).collect();
    point.scalars = Scalars::new(&point.integrator, &[scaled]);
    let best = (f64::INFINITY, start.clone());
    let mut shortfall = Shortfall { program: point.program(scaled), point, columns, goals, unit: None, best };
    // However the search ends, its best point is the answer.
    let _ = fit::minimizer(model.free(), &start).max_calls(CALLS).minimize(&mut shortfall);
    shortfall.best.1
}

/// Valid values near an invalid `start`, and what was wrong with that.
pub(crate) fn mend(
    model: &Channel,
    density: &Density,
    events: &Events,
    likelihood: &mut Likelihood,
    start: &[f64],
) -> Result<(Vec<f64>, String), Error> {
    let Diagnosis { cause, is_firm } = diagnose(model, density, events, start);
    if is_firm || start.is_empty() || events.len() == 0 {
        return Err(Error::InvalidStart(cause));
    }
    let mut gradient = vec![0.0; if likelihood.order() > Order::Value { start.len() } else { 0 }];
    let mut x = start.to_vec();
    // A negative part is mended first, or the cheapest way out would be to switch it off.
    for part in &density.densities {
        x = lift(model, density, events, part.value, x, false);
    }
    for _ in 0..ROUNDS {
        if likelihood.evaluate(&x, &mut gradient, &mut [])?.is_finite()
            && gradient.iter().all(|slope| slope.is_finite())
        {
            return Ok((x, cause));
        }
        x = lift(model, density, events, density.sum.value, x, true);
    }
    Err(Error::InvalidStart(format!("{cause}, and no values within the limits were found that mend this")))
}
