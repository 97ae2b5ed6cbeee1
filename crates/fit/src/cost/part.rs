//! One category's term of the cost.

use std::sync::Arc;

use hadrix_expr::{Comparison, Expr, Node};
use hadrix_minimize::{Objective, Order};

use super::{Dispatch, bins, histogram};
use crate::density::{Density, FINE_ENOUGH, Metric, Probes, Term};
use crate::engine::{Likelihood, Modules, Share};
use crate::events::{Events, Rows, accurate_sum};
use crate::model::{Channel, Content};
use crate::report::significant;
use crate::{Cost, Engine, Error, validity};

/// The events at which two rules for an integral per event are compared.
const PROBES: usize = 200;

/// A density whose root has become a row's share of the cost, and those rows.
pub(crate) struct Sum {
    pub density: Density,
    pub rows: Arc<Rows>,
    /// What the model expects in a bin or at a point.
    pub expected: Option<Node>,
    /// That of the rule for the bins' integrals, unless they are exact.
    fineness: Option<u32>,
}

pub(crate) struct Part {
    /// With the true values of blinded starts and limits.
    pub channel: Channel,
    /// Of its parameters, among all free ones.
    pub places: Vec<usize>,
    pub density: Density,
    pub events: Events,
    pub sum: Sum,
    pub likelihood: Likelihood,
    /// The chi-square by which the bins' integrals may be wrong, when they were last checked.
    pub rule_error: f64,
    /// The same for convolutions and integrals per event.
    pub event_rule_error: f64,
    engine: Engine,
    /// Where other ranks share its rows.
    dispatch: Option<Dispatch>,
}

/// A row's share of a cost other than the unbinned one.
fn share<'a>(cost: Cost, expected: Expr<'a>, content: Expr<'a>, variance: Expr<'a>) -> Expr<'a> {
    let miss = expected - content;
    match cost {
        Cost::Binned => {
            miss - content * content.compare(Comparison::Equal, 0.0).select(1.0, expected / content.abs()).log()
        }
        Cost::Pearson => expected.greater_than(0.0).select(0.5 * miss * miss / expected, f64::NAN),
        _ => 0.5 * miss * miss / variance,
    }
}

impl Sum {
    /// The rows of every cost but the unbinned one end with their content and its variance.
    pub fn new(channel: &Channel, density: &Density, rows: Arc<Rows>, fineness: u32) -> Self {
        let mut density = density.clone();
        density.extras = rows.columns().len() - density.columns();
        if channel.cost == Cost::Unbinned {
            density.metric = Metric::Logarithm { is_weighted: channel.is_weighted() };
            return Self { density, rows, expected: None, fineness: None };
        }
        let (expected, is_exact) = if channel.cost.has_bins() {
            bins::expected(&mut density, channel.extended, fineness)
        } else {
            (density.normalised, true)
        };
        let columns = [2, 1].map(|back| density.extra_column(density.extras - back));
        let graph = &mut density.integrator.graph;
        let [content, variance] = columns.map(|column| graph.column(column));
        let share =
            graph.build(|it| share(channel.cost, it.expr(expected), it.expr(content), it.expr(variance)).node());
        (density.root, density.scale, density.extra) =
            (Term::leaf(graph, share), graph.constant(1.0), graph.constant(0.0));
        density.metric = Metric::Value;
        Self { density, rows, expected: Some(expected), fineness: (!is_exact).then_some(fineness) }
    }

    fn likelihood(
        &self,
        modules: &mut Modules,
        engine: Engine,
        dispatch: Option<&Dispatch>,
    ) -> Result<Likelihood, Error> {
        match dispatch {
            Some(dispatch) => dispatch.likelihood(self, modules, engine),
            None => Likelihood::new(&self.density, &self.rows, Share::whole(&self.rows), modules, engine),
        }
    }

    /// Whether it needs no fixed rule of quadrature.
    pub fn is_exact(&self) -> bool {
        self.fineness.is_none()
    }

    /// What the model expects in each bin or at each point.
    pub fn expected_at(&self, own: &[f64]) -> Vec<f64> {
        self.expected.map_or(Vec::new(), |expected| self.density.at(own).rows(expected, &self.rows.columns()))
    }

    /// The contents of the bins or the points, and their variances.
    pub fn contents(&self) -> [&[f64]; 2] {
        let columns = self.rows.columns();
        [2, 1].map(|back| columns[columns.len() - back])
    }
}

/// The rows of the cost's sum.
pub(crate) fn rows_of(channel: &Channel, density: &Density, events: &Events) -> Result<Arc<Rows>, Error> {
    if events.len() != 0
        && events.weight <= 0.0
        && !matches!(channel.content, Content::Counts(_) if events.weight == 0.0 && channel.extended)
    {
        let message = format!(
            "the weights or counts add up to {}, but a fit needs a positive number",
            significant(events.weight, 6)
        );
        return Err(Error::Unsuitable(channel.about(message)));
    }
    Ok(match (channel.cost, &events.extras()[..]) {
        // The density may vanish at a row that does not count.
        (Cost::Unbinned, &[weights]) if weights.contains(&0.0) => events.rows.only(|row| weights[row] != 0.0).into(),
        (Cost::Unbinned, _) => events.rows.clone(),
        (Cost::LeastSquares, _) => {
            let (mut values, columns) = (events.rows.values.clone(), events.columns().len());
            values[(columns - 1) * events.len()..].iter_mut().for_each(|error| *error *= *error);
            Rows::new(values, columns).into()
        }
        _ => histogram::fill(channel, density, events)?.into(),
    })
}

impl Part {
    pub fn new(
        channel: Channel,
        density: Density,
        events: Events,
        modules: &mut Modules,
        engine: Engine,
        dispatch: Option<Dispatch>,
    ) -> Result<Self, Error> {
        validity::check_choices(&channel, &density, &events)?;
        let (finer, event_rule_error) = refined(&channel, &density, &events, &channel.starts())?;
        let (density, places) = (finer.unwrap_or(density), channel.places());
        let coarsest = Sum::new(&channel, &density, rows_of(&channel, &density, &events)?, 0);
        let (finer, rule_error) = fine_enough(&channel, &density, &events, &coarsest, &channel.starts());
        let sum = finer.unwrap_or(coarsest);
        let likelihood = sum.likelihood(modules, engine, dispatch.as_ref())?;
        Ok(Self { channel, places, density, events, sum, likelihood, rule_error, event_rule_error, engine, dispatch })
    }

    /// Its own parameters among all.
    pub fn own(&self, x: &[f64]) -> Vec<f64> {
        self.places.iter().map(|&place| x[place]).collect()
    }

    /// Returns its value, and adds its derivatives to those by all parameters.
    pub fn add(&mut self, x: &[f64], gradient: &mut [f64], hessian: &mut [f64]) -> Result<f64, Error> {
        let likelihood = &mut self.likelihood;
        add_at(&self.places, x, [gradient, hessian], |own, [slopes, curvatures]| {
            likelihood.evaluate(own, slopes, curvatures)
        })
    }

    /// Whether its value and any gradient are.
    pub fn is_finite(&mut self, own: &[f64]) -> Result<bool, Error> {
        let mut gradient = vec![0.0; if self.likelihood.order() > Order::Value { own.len() } else { 0 }];
        Ok(self.likelihood.evaluate(own, &mut gradient, &mut [])?.is_finite()
            && gradient.iter().all(|it| it.is_finite()))
    }

    pub fn diagnose(&self, own: &[f64]) -> String {
        validity::diagnose(&self.channel, &self.density, &self.events, own).cause
    }

    pub fn mend(&mut self, own: &[f64]) -> Result<(Vec<f64>, String), Error> {
        validity::mend(&self.channel, &self.density, &self.events, &mut self.likelihood, own)
    }

    /// Returns whether it has taken a finer rule.
    pub fn refine(&mut self, own: &[f64], modules: &mut Modules) -> Result<bool, Error> {
        let (density, finer);
        (density, self.event_rule_error) = refined(&self.channel, &self.density, &self.events, own)?;
        let rebuilt = density.map(|density| {
            self.density = density;
            Sum::new(&self.channel, &self.density, self.sum.rows.clone(), self.sum.fineness.unwrap_or(0))
        });
        let sum = rebuilt.as_ref().unwrap_or(&self.sum);
        (finer, self.rule_error) = fine_enough(&self.channel, &self.density, &self.events, sum, own);
        let Some(sum) = finer.or(rebuilt) else { return Ok(false) };
        (self.likelihood, self.sum) = (sum.likelihood(modules, self.engine, self.dispatch.as_ref())?, sum);
        Ok(true)
    }
}

/// Returns the value of a function of the parameters at `places`, and adds its derivatives to those by all.
pub(crate) fn add_at(
    places: &[usize],
    x: &[f64],
    [gradient, hessian]: [&mut [f64]; 2],
    evaluate: impl FnOnce(&[f64], [&mut [f64]; 2]) -> Result<f64, Error>,
) -> Result<f64, Error> {
    let (n, own) = (places.len(), places.iter().map(|&place| x[place]).collect::<Vec<_>>());
    let mut slopes = vec![0.0; if gradient.is_empty() { 0 } else { n }];
    let mut curvatures = vec![0.0; if hessian.is_empty() { 0 } else { n * n }];
    let value = evaluate(&own, [&mut slopes, &mut curvatures])?;
    places.iter().zip(slopes).for_each(|(&place, slope)| gradient[place] += slope);
    for (entry, curvature) in curvatures.into_iter().enumerate() {
        hessian[places[entry / n] * x.len() + places[entry % n]] += curvature;
    }
    Ok(value)
}

fn refined(
    channel: &Channel,
    density: &Density,
    events: &Events,
    own: &[f64],
) -> Result<(Option<Density>, f64), Error> {
    // Rows that stand for bins or for points are spread evenly.
    let are_even = matches!(channel.content, Content::Counts(_) | Content::Value(_));
    let precision = |[value, variance]: [f64; 2]| value * value / variance;
    let count = if channel.cost == Cost::LeastSquares {
        events.contents(channel).map(precision).sum()
    } else {
        events.effective()
    };
    let (finer, error) =
        density.refined(channel, own, &Probes { columns: &events.sample(PROBES), events: count, are_even })?;
    Ok((finer.as_ref().unwrap_or(density).with_finer_planes(channel, own, count)?.or(finer), error))
}

/// A finer sum if `sum` is too coarse at `own`, and the chi-square by which the one to use may be wrong.
fn fine_enough(channel: &Channel, density: &Density, events: &Events, sum: &Sum, own: &[f64]) -> (Option<Sum>, f64) {
    let Some(first) = sum.fineness else { return (None, 0.0) };
    // Adaptive quadrature finds a narrow peak that falls between the nodes of both rules.
    let total = if channel.extended { density.at(own).values(&[density.total])[0] } else { events.weight };
    let scale = Some(events.weight / events.variance).filter(|scale| scale.is_normal()).unwrap_or(1.0);
    let (mut chosen, mut expected) = (None, sum.expected_at(own));
    for fineness in first.. {
        let next = Sum::new(channel, density, sum.rows.clone(), fineness + 1);
        let better = next.expected_at(own);
        let pairs = expected
            .iter()
            .copied()
            .zip(better.iter().copied())
            .chain([(accurate_sum(expected.iter().copied()), total)]);
        let error =
            scale * pairs.map(|(a, b)| if a == b { 0.0 } else { (a - b).powi(2) / a.abs().max(b.abs()) }).sum::<f64>();
        if error < FINE_ENOUGH || error.is_nan() || fineness >= bins::finest(density.observables(), sum.rows.len()) {
            return (chosen, error);
        }
        (chosen, expected) = (Some(next), better);
    }
    unreachable!("the fineness has a limit")
}
