//! Turns a minimum into a result, and looks for all that is wrong with it.

use std::time::Duration;

use hadrix_expr::Node;
use hadrix_minimize::{EndStatus, Interval, Minimum, Side, Stop};

use super::{Caveat, CaveatKind, Context, Estimate, FitResult, Quantity, significant};
use crate::density::{Density, Point, Scalars};
use crate::events::Events;
use crate::quadrature::scalars_of;
use crate::validity::{moving_steps, negative_place};

/// The most that the error of a numerical integral may add to the negative log-likelihood.
const INTEGRAL_ERROR_IN_NLL: f64 = 0.1;
/// An extended fit whose total is more standard deviations than this from the count cannot have scaled itself.
const FAR_FROM_COUNT: f64 = 5.0;
/// The events at which the effect of that error is measured.
const SAMPLE: usize = 1000;

/// Such as `` `a`, `b` and `c` ``.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

/// The mean relative change of the density at the events, if the integral in `slot` is off by `error`.
fn effect(density: &Density, events: &Events, point: &Point, slot: usize, error: f64) -> f64 {
    let (mut moved, sample) = (point.clone(), events.sample(SAMPLE));
    moved.scalars.set(slot, point.scalars.values[slot] + error);
    let [before, after] = [point, &moved].map(|point| point.rows(density.normalised, &sample));
    let changes = before.iter().zip(after).map(|(before, after)| (after / before - 1.0).abs().min(1.0));
    changes.sum::<f64>() / before.len() as f64
}

impl FitResult {
    pub(crate) fn new(
        context: &Context<'_>,
        values: &[f64],
        nll: f64,
        minimum: Option<Minimum>,
        elapsed: Duration,
        history: Vec<String>,
    ) -> Self {
        let Context { model, density, events, device, .. } = *context;
        let mut free = 0..;
        let estimate = |parameter: &crate::Parameter| {
            let index = if parameter.fixed { None } else { free.next() };
            let found = minimum.as_ref().zip(index);
            let error = found.and_then(|(minimum, index)| Some(minimum.covariance.as_ref()?.error(index)));
            Estimate {
                name: parameter.name.clone(),
                value: index.map_or(parameter.start, |index| values[index]),
                error: if parameter.fixed { 0.0 } else { error.unwrap_or(f64::NAN) },
                minos: None,
                limits: parameter.limits,
                at_limit: found.is_some_and(|(minimum, index)| minimum.at_limit[index].is_some()),
                fixed: parameter.fixed,
            }
        };
        let kind = if model.extended { "Extended unbinned" } else { "Unbinned" };
        let mut result = Self {
            nll,
            edm: minimum.as_ref().map_or(f64::NAN, |minimum| minimum.edm),
            parameters: model.parameters.iter().map(estimate).collect(),
            derived: Vec::new(),
            terms: Vec::new(),
            selection: events.selection,
            caveats: Vec::new(),
            warnings: [context.notes, &density.warnings, &history].concat(),
            calls: minimum.as_ref().map_or(1, |minimum| minimum.calls.total()),
            compile_time: context.set_up,
            minimize_time: elapsed,
            values: values.to_vec(),
            minimum,
            history,
            extended: model.extended,
            heading: [
                format!("{kind} likelihood on the {device}, {} engine", context.engine.name()),
                events.selection.describe(model),
            ],
        };
        let mut point = density.at(values);
        result.judge_minimum();
        result.judge_inputs(context, &mut point);
        result.judge_signs(context, &mut point);
        result.derived = density.derived.iter().map(|(name, node)| result.quantity(&mut point, name, *node)).collect();
        result.add_terms(context, &mut point);
        result
    }

    fn caveat(&mut self, kind: CaveatKind, message: String) {
        self.caveats.push(Caveat { kind, message });
    }

    fn names_of(&self, indices: &[usize]) -> String {
        listed(
            self.free().enumerate().filter(|(index, _)| indices.contains(index)).map(|(_, parameter)| &*parameter.name),
        )
    }

    fn judge_minimum(&mut self) {
        let Some(minimum) = self.minimum.clone() else { return };
        if minimum.stop != Stop::Converged {
            self.caveat(
                CaveatKind::NotConverged,
                format!("the fit did not converge: {}; its values and errors mean little", minimum.stop),
            );
        }
        for (index, side) in minimum.at_limit.iter().enumerate() {
            let (Some(side), Some(Estimate { name, limits, .. })) = (side, self.free().nth(index)) else { continue };
            let (side, limit) = if *side == Side::Lower { ("lower", limits[0]) } else { ("upper", limits[1]) };
            let message = format!(
                "`{name}` is at its {side} limit, {limit}, so the symmetric errors of all parameters are unreliable; \
                 widen the limit or fix the parameter"
            );
            self.caveat(CaveatKind::AtLimit, message);
        }
        if !minimum.positive_definite {
            let culprits = match &minimum.undetermined[..] {
                [] => String::new(),
                some => format!(": the data do not determine {} here", self.names_of(some)),
            };
            self.caveat(
                CaveatKind::NotPositiveDefinite,
                format!("the covariance is not positive definite, so there are no errors{culprits}"),
            );
        }
    }

    /// Looks at the parameters and the numerical integrals that the likelihood takes.
    fn judge_inputs(&mut self, Context { model, density, events, .. }: &Context<'_>, point: &mut Point) {
        let outputs = [density.root.value, density.scale, density.extra];
        let mut used = scalars_of(&density.integrator.graph, &outputs);
        let needed = Scalars::new(&density.integrator, &outputs).integrals;
        let (mut worst, mut steps) = (0.0_f64, moving_steps(density, events, point));
        for (integral, outcome) in
            point.scalars.integrals.iter().filter(|(it, _)| needed.iter().any(|(other, _)| other.slot == it.slot))
        {
            used.extend(&integral.inputs);
            steps.extend(outcome.moving_steps.iter().filter(|&&input| input < density.parameters));
            // The integral of an odd term may be zero, and then only its effect on the density tells.
            let relative = outcome.error / outcome.value.abs();
            if relative * events.len() as f64 > INTEGRAL_ERROR_IN_NLL {
                worst = worst.max(effect(density, events, point, integral.slot, outcome.error));
            }
        }
        if worst * events.len() as f64 > INTEGRAL_ERROR_IN_NLL {
            let message = format!(
                "a numerical integral has a relative error of up to {worst:.1e}, which is too much for this many events"
            );
            self.caveat(CaveatKind::InexactIntegral, message);
        }
        if !steps.is_empty() && self.minimum.is_some() {
            let message = format!(
                "the density has a step that moves with {}, so the likelihood jumps at every event, and neither its \
                 minimum nor the errors can be trusted; fix the step or smooth it",
                self.names_of(&steps)
            );
            self.caveat(CaveatKind::Discontinuous, message);
        }
        let unused: Vec<usize> = (0..density.parameters).filter(|index| !used.contains(index)).collect();
        if !unused.is_empty() {
            self.warnings.push(format!(
                "the model does not use {}; fix or remove what is not to be fitted",
                self.names_of(&unused)
            ));
        }
        if events.cut_within_ranges && !model.observables_in_cut().is_empty() {
            self.warnings.push(format!(
                "the cut tests {}, but the density is normalised over the whole range; if the cut removes a part of \
                 the range, the fit is biased",
                listed(model.observables_in_cut())
            ));
        }
        if !density.conditions.is_empty() {
            let columns = listed(density.conditions.iter().map(String::as_str));
            self.warnings
                .push(format!("the model takes {columns} from the data, and is normalised for each event's value"));
        }
    }

    fn judge_signs(&mut self, Context { model, density, events, .. }: &Context<'_>, point: &mut Point) {
        if let Some(place) = negative_place(model, density, events, point, density.normalised) {
            let message = format!(
                "the density is negative in the range, most of all at {place}, so this is no true likelihood; \
                 limit its parameters"
            );
            return self.caveat(CaveatKind::NegativeDensity, message);
        }
        for part in &density.densities {
            if let Some(place) = negative_place(model, density, events, point, part.value) {
                self.warnings
                    .push(format!("a `{}` in the model is negative at {place}, though the whole is not", part.name));
            }
        }
    }

    fn quantity(&self, point: &mut Point, name: &str, node: Node) -> Quantity {
        let gradient = point.gradient(node);
        let moving: Vec<(usize, f64)> = gradient.into_iter().enumerate().filter(|(_, slope)| *slope != 0.0).collect();
        let variance = self.minimum.as_ref().and_then(|minimum| minimum.covariance.as_ref()).map(|covariance| {
            moving
                .iter()
                .flat_map(|&(i, a)| moving.iter().map(move |&(j, b)| a * b * covariance.get(i, j)))
                .sum::<f64>()
        });
        Quantity {
            name: name.to_owned(),
            value: point.values(&[node])[0],
            error: variance.map_or(f64::NAN, |variance| variance.abs().sqrt()),
        }
    }

    fn add_terms(&mut self, Context { density, events, .. }: &Context<'_>, point: &mut Point) {
        for component in &density.components {
            let graph = &mut point.integrator.graph;
            let share = graph.build(|it| (it.expr(component.integral) / it.expr(density.total)).node());
            let reported = if self.extended { component.integral } else { share };
            if !graph.is_uniform(reported) {
                let values = point.rows(reported, &events.columns());
                let value = values.iter().sum::<f64>() / values.len() as f64;
                self.terms.push(Quantity { name: component.label.clone(), value, error: f64::NAN });
                continue;
            }
            let term = self.quantity(point, &component.label, reported);
            let coefficient = point.values(&[component.coefficient])[0];
            let differs = (coefficient - term.value).abs() > 1e-9 * term.value.abs();
            if differs && (self.extended || density.components.len() > 1) {
                self.warnings.push(format!(
                    "the coefficient of `{}` is {}, which is not its {}: that is {}",
                    term.name,
                    significant(coefficient, 6),
                    if self.extended { "yield" } else { "share of the events" },
                    significant(term.value, 6)
                ));
            }
            self.terms.push(term);
        }
        let (expected, observed) = (self.terms.iter().map(|term| term.value).sum::<f64>(), events.len() as f64);
        if self.extended && self.minimum.is_some() && (expected - observed).abs() > FAR_FROM_COUNT * observed.sqrt() {
            self.warnings.push(format!(
                "the fitted model expects {} events, but there are {observed}; does each term have a free yield?",
                significant(expected, 6)
            ));
        }
    }

    pub(crate) fn with_minos(mut self, intervals: &[Interval]) -> Self {
        self.caveats.retain(|caveat| caveat.kind != CaveatKind::MinosFailed);
        for (parameter, interval) in self.parameters.iter_mut().filter(|parameter| !parameter.fixed).zip(intervals) {
            let mut offsets = [f64::NAN; 2];
            for ((end, side), offset) in
                [(&interval.lower, "lower"), (&interval.upper, "upper")].into_iter().zip(&mut offsets)
            {
                let subject = format!("the {side} end of the Minos interval of `{}`", parameter.name);
                if let EndStatus::Found | EndStatus::AtLimit = end.status {
                    *offset = end.offset;
                } else {
                    self.caveats
                        .push(Caveat { kind: CaveatKind::MinosFailed, message: format!("{subject} was not found") });
                }
                let warning = format!("{subject} is its limit, so the interval is cut short");
                if end.status == EndStatus::AtLimit && !self.warnings.contains(&warning) {
                    self.warnings.push(warning);
                }
            }
            parameter.minos = Some(offsets);
        }
        self
    }
}
