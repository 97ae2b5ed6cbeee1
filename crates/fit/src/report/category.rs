//! Looks for all that is wrong with one category of a fit, and integrates its terms.

use hadrix_expr::{Binary, Node};

use super::assess::listed;
use super::{CategoryResult, CaveatKind, FitResult, Quantity, count, significant};
use crate::Cost;
use crate::cost::{Part, Total};
use crate::density::{Component, Density, Point, Scalars, Set};
use crate::events::Events;
use crate::model::Content;
use crate::quadrature::scalars_of;
use crate::validity::{moving_steps, negative_place};

/// The most that the error of a numerical integral may add to the negative log-likelihood.
const INTEGRAL_ERROR_IN_NLL: f64 = 0.1;
/// An extended fit whose total is more standard deviations than this from the count cannot have scaled itself.
const FAR_FROM_COUNT: f64 = 5.0;
/// The events at which the effect of that error is measured.
const SAMPLE: usize = 1000;
/// The chi-square by which a fixed rule of quadrature may be wrong. It moves no parameter by more than 0.03 of its error.
const RULE_CHI2: f64 = 1e-3;
/// With fewer events in a bin than this, a chi-square is noticeably biased.
const FEW_EVENTS: f64 = 10.0;

/// The mean relative change of the density at the events, if the integral in `slot` is off by `error`.
fn effect(density: &Density, events: &Events, point: &Point, slot: usize, error: f64) -> f64 {
    let (mut moved, sample) = (point.clone(), events.sample(SAMPLE));
    moved.scalars.set(slot, point.scalars.values[slot] + error);
    let [before, after] = [point, &moved].map(|point| point.rows(density.normalised, &sample));
    let changes = before.iter().zip(after).map(|(before, after)| (after / before - 1.0).abs().min(1.0));
    changes.sum::<f64>() / before.len() as f64
}

pub(super) struct Judge<'a> {
    pub result: &'a mut FitResult,
    pub total: &'a Total,
    pub part: &'a Part,
    pub point: Point,
}

impl<'a> Judge<'a> {
    /// Adds the category to `result`, and returns the free parameters that it uses.
    pub fn add(result: &'a mut FitResult, total: &'a Total, part: &'a Part) -> Vec<usize> {
        let point = part.density.at(&part.own(&total.unblinded(&result.values)));
        let (Part { channel, events, density, .. }, mut judge) = (part, Self { result, total, part, point });
        density.warnings.iter().for_each(|warning| judge.warn(warning.clone()));
        let used = judge.inputs();
        judge.rows();
        let is_density = channel.cost != Cost::LeastSquares;
        if is_density && events.len() != 0 {
            judge.signs();
        }
        let terms = if is_density { judge.terms() } else { Vec::new() };
        let terms_with_gaps = judge.terms_with_gaps().unwrap_or_default();
        let decays = judge.decays();
        judge.result.categories.push(CategoryResult {
            name: channel.name.clone(),
            cost: channel.cost,
            extended: channel.extended,
            selection: events.selection,
            sum_of_weights: events.weight,
            sum_of_squared_weights: events.variance,
            bins: channel.cost.has_bins().then(|| part.sum.rows.len()),
            description: events.selection.describe(channel),
            ranges: channel.observables.iter().map(|it| (it.name.clone(), it.intervals.clone())).collect(),
            terms,
            terms_with_gaps,
            decays,
        });
        used
    }

    pub fn warn(&mut self, message: String) {
        self.result.warnings.push(self.part.channel.about(message));
    }

    pub fn caveat(&mut self, kind: CaveatKind, message: String) {
        self.result.caveat(kind, self.part.channel.about(message));
    }

    /// The places among all free parameters of those of these scalars that are parameters.
    fn places(&self, scalars: impl IntoIterator<Item = usize>) -> Vec<usize> {
        scalars.into_iter().filter_map(|scalar| self.part.places.get(scalar).copied()).collect()
    }

    /// Looks at the parameters and the numerical integrals that the cost takes, and returns the former.
    fn inputs(&mut self) -> Vec<usize> {
        let (Part { channel, density, events, rule_error, .. }, point) = (self.part, &mut self.point);
        let effective = events.effective();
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
            if relative * effective > INTEGRAL_ERROR_IN_NLL {
                worst = worst.max(effect(density, events, point, integral.slot, outcome.error));
            }
        }
        if worst * effective > INTEGRAL_ERROR_IN_NLL {
            let message = format!(
                "a numerical integral has a relative error of up to {worst:.1e}, which is too much for this many events"
            );
            self.caveat(CaveatKind::InexactIntegral, message);
        }
        if *rule_error > RULE_CHI2 {
            let message = "the model changes too sharply within a bin for its integral to be exact enough; use \
                           narrower bins, or put an edge at a step";
            self.caveat(CaveatKind::InexactIntegral, message.to_owned());
        }
        if self.part.event_rule_error > RULE_CHI2 {
            let message = "a convolution or an integral per event has features that are too sharp for it to be exact \
                           enough; smooth them, or narrow the resolution's range";
            self.caveat(CaveatKind::InexactIntegral, message.to_owned());
        }
        if !steps.is_empty() && self.result.minimum.is_some() {
            let message = format!(
                "the density has a step that moves with {}, so the likelihood jumps at every event, and neither its \
                 minimum nor the errors can be trusted; fix the step or smooth it",
                self.result.names_of(&self.places(steps))
            );
            // A bin's exact integral moves smoothly with a step.
            if !(channel.cost.has_bins() && self.part.sum.is_exact()) {
                self.caveat(CaveatKind::Discontinuous, message);
            }
        }
        self.places(used)
    }

    fn rows(&mut self) {
        let Part { channel, density, events, sum, .. } = self.part;
        if events.len() == 0 {
            self.warn("there are no events".to_owned());
        }
        if events.cut_within_ranges && !channel.observables_in_cut().is_empty() && channel.cost != Cost::LeastSquares {
            self.warn(format!(
                "the cut tests {}, but the density is normalised over the whole range; if the cut removes a part of \
                 the range, the fit is biased",
                listed(channel.observables_in_cut())
            ));
        }
        if !density.conditions.is_empty() && channel.cost != Cost::LeastSquares {
            let columns = listed(density.conditions.iter().map(String::as_str));
            self.warn(format!("the model takes {columns} from the data, and is normalised for each event's value"));
        }
        if matches!(channel.content, Content::Counts(_))
            && channel.error.is_none()
            && events.extras()[0].iter().any(|it| it.fract() != 0.0)
        {
            self.warn(
                "some counts are no whole numbers, but are taken for Poisson counts; give their `error`".to_owned(),
            );
        }
        if matches!(channel.cost, Cost::Chi2 | Cost::Pearson) && channel.error.is_none() {
            let [contents, variances] = sum.contents();
            let few = contents
                .iter()
                .zip(variances)
                .filter(|(it, variance)| it.powi(2) < FEW_EVENTS * **variance || **it == 0.0)
                .count();
            if few != 0 {
                self.warn(format!(
                    "there are fewer than {FEW_EVENTS} events in {} of {}, which biases a chi-square; prefer cost = \"binned\"",
                    count(few, "bin"),
                    contents.len()
                ));
            }
        }
    }

    fn signs(&mut self) {
        let Part { channel, density, events, .. } = self.part;
        if let Some(place) = negative_place(channel, density, events, &mut self.point, density.normalised) {
            let message = format!(
                "the density is negative in the range, most of all at {place}, so this is no true likelihood; \
                 limit its parameters"
            );
            return self.caveat(CaveatKind::NegativeDensity, message);
        }
        for part in &density.densities {
            if let Some(place) = negative_place(channel, density, events, &mut self.point, part.value) {
                self.warn(format!("a `{}` in the model is negative at {place}, though the whole is not", part.name));
            }
        }
    }

    fn quantity(&mut self, name: &str, node: Node) -> Quantity {
        let slopes = self.part.places.iter().copied().zip(self.point.gradient(node));
        self.result.quantity(self.total, name, self.point.values(&[node])[0], slopes)
    }

    /// The yields between the outer ends of the ranges, if those have gaps.
    fn terms_with_gaps(&self) -> Option<Vec<Quantity>> {
        let Part { channel, density, places, .. } = self.part;
        let mut with_gaps = (0..density.observables()).filter(|&axis| channel.observables[axis].intervals.len() > 1);
        // The gaps in a Dalitz plot are vetoes.
        if !channel.extended
            || with_gaps.clone().next().is_none()
            || with_gaps.any(|it| density.integrator.plane_of(it).is_some())
        {
            return None;
        }
        let (mut integrator, mut nodes) = (density.integrator.clone(), Vec::new());
        (0..density.observables())
            .for_each(|axis| drop(integrator.replace_intervals(axis, vec![integrator.ranges[axis]])));
        for (term, &coefficient) in density.sum.children.iter().zip(&density.sum.parameters) {
            let integral = integrator.of_formula(term.value, Set::first(density.observables())).ok()?;
            let node = integrator.graph.binary(Binary::Mul, coefficient, integral);
            nodes.push(Some(node).filter(|&node| integrator.graph.is_uniform(node))?);
        }
        let mut point = Point::new(integrator, &self.point.scalars.values[..density.parameters]);
        let quantity = |(node, component): (Node, &Component)| {
            let slopes = places.iter().copied().zip(point.gradient(node));
            self.result.quantity(self.total, &component.label, point.values(&[node])[0], slopes)
        };
        Some(nodes.into_iter().zip(&density.components).map(quantity).collect())
    }

    fn terms(&mut self) -> Vec<Quantity> {
        let Part { channel, density, events, .. } = self.part;
        let (is_blinded, mut terms) = (self.total.is_blinded(self.part), Vec::new());
        for component in &density.components {
            let graph = &mut self.point.integrator.graph;
            let share = graph.build(|it| (it.expr(component.integral) / it.expr(density.total)).node());
            let (name, reported) = (component.label.clone(), if channel.extended { component.integral } else { share });
            if !graph.is_uniform(reported) {
                let shares = self.point.rows(reported, &events.columns()).into_iter().zip(events.contents(channel));
                let mean = shares.map(|(share, [weight, _])| share * weight).sum::<f64>() / events.weight;
                terms.push(Quantity {
                    name,
                    value: if is_blinded { f64::NAN } else { mean },
                    error: f64::NAN,
                    blinded: is_blinded,
                });
                continue;
            }
            let term = self.quantity(&name, reported);
            let coefficient = self.quantity("", component.coefficient).value;
            let differs = (coefficient - term.value).abs() > 1e-9 * term.value.abs();
            if differs && (channel.extended || density.components.len() > 1) {
                let is_count = !channel.extended && coefficient > 10.0;
                let advice = if is_count { "; if it is a yield, set extended = true" } else { "" };
                self.warn(format!(
                    "the coefficient of `{name}` is {}, which is not its {}: that is {}{advice}",
                    significant(coefficient, 6),
                    if channel.extended { "yield" } else { "share of the events" },
                    significant(term.value, 6)
                ));
            }
            terms.push(term);
        }
        // A chi-square does not keep the total. One that is blinded is NaN, and draws no warning.
        let expected = terms.iter().map(|term| term.value).sum::<f64>();
        let is_far = (expected - events.weight).abs() > FAR_FROM_COUNT * events.variance.sqrt();
        if channel.extended && self.result.minimum.is_some() && !channel.cost.is_chi2() && events.len() != 0 && is_far {
            self.warn(format!(
                "the fitted model expects {} events, but there are {}; does each term have a free yield?",
                significant(expected, 6),
                significant(events.weight, 12)
            ));
        }
        terms
    }
}
