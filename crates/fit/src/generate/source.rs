//! Where the rows of one category of a generated sample come from.

use hadrix_expr::{Binary, Graph, Node, suggest};
use hadrix_tables::Table;

use super::envelope::{MAX_OBSERVABLES, Target};
use super::philox;
use super::sampler::{Sampler, spanning};
use crate::density::{Density, Point, Probes, Set};
use crate::events::{Events, Rows};
use crate::model::{Channel, Content, Formula};
use crate::names::Names;
use crate::{Cost, Error, validity};

/// The points at which the rules of a convolution are compared, and the events that they must be good for.
const PROBES: usize = 256;
const MANY_EVENTS: f64 = 1e4;

pub(crate) enum Way {
    Events(Box<Sampler>),
    /// Points for least squares, with the curve as their values. Each value is smeared by its error.
    Points(Rows),
}

/// A category at its starting values.
pub(crate) struct Source {
    /// As a fit of the generated rows has it.
    pub channel: Channel,
    pub density: Density,
    pub way: Way,
    /// The mean number of rows, if it is extended.
    pub expected: f64,
    /// The number of those that a fit of the data would use, if there are data.
    pub rows_of_data: Option<usize>,
    /// Whether the category has a weight that the rows lack.
    pub lost_weight: bool,
}

fn require_no_columns(channel: &Channel) -> Result<(), Error> {
    let uses = channel.column_uses();
    let Some(found) = uses.get(channel.observables.len()) else { return Ok(()) };
    let help = suggest::nearest(found.name, channel.declared_names()).map(suggest::did_you_mean);
    let message = format!("`{}` is not declared, and there is no data to take it from", found.name);
    let ways = "to generate it, make it an observable; or take it from the rows of a table with --conditions";
    Err(found.place.error(&message, Some(help.as_deref().unwrap_or(ways))))
}

/// The weight as a node of `graph`, if it is a formula of the observables alone.
fn weight_in(graph: &mut Graph, channel: &Channel, weight: &Formula) -> Option<Node> {
    let (table, mut own) = (Table::new(), Graph::new());
    let mut names = Names::new(channel, &table, &mut own, 0);
    for (observable, index) in channel.observables.iter().zip(0..) {
        names.values.insert(&observable.name, hadrix_expr::Value::real(own.column(index), observable.known_unit()));
    }
    for (name, formula) in channel.definitions.needed_by([weight]) {
        let value = own.lower(&formula.ast, &mut names).ok()?;
        names.values.insert(name, value);
    }
    let node = own.lower_real(&weight.ast, &mut names).ok()?;
    Some(graph.import(&own, &[node], |_, _| None)[0])
}

/// Points all over the ranges, each with one of these rows of conditions.
fn probes(density: &Density, point: &mut Point, conditions: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let grid = |observable: usize| {
        let grid = point.grid(density.normalised, observable, PROBES / 4);
        let middle = |row: usize| {
            let cell = philox::block([row as u32, observable as u32, 0, 0], 0)[0] as usize % (grid.len() - 1);
            0.5 * (grid[cell] + grid[cell + 1])
        };
        (0..PROBES).map(middle).collect()
    };
    let conditions = conditions.iter().map(|column| column.iter().copied().cycle().take(PROBES).collect());
    (0..density.observables()).map(grid).chain(conditions).collect()
}

impl Source {
    /// `data` is what a fit of `original` would read. Without `weighted`, no row has a weight.
    pub fn new(original: &Channel, data: Option<&Table>, weighted: bool) -> Result<Self, Error> {
        let channel = Channel { when: None, ..original.clone().for_generated().with_quadrature(|_| true) };
        let is_curve = channel.cost == Cost::LeastSquares;
        match data {
            Some(table) => original.require_table(table)?,
            None if is_curve => {
                let message = "a curve for least squares is no density, so no events can be drawn from it; toys take \
                               their points from a table, with --conditions";
                return Err(Error::Unsuitable(message.to_owned()));
            }
            None => require_no_columns(&channel)?,
        }
        let density = Density::new(&channel, data.unwrap_or(&Table::new()))?;
        let events = data.map(|table| Events::select(original, table, &density.conditions, false)).transpose()?;
        let events = events.map(|(events, _)| events);
        let (starts, columns) = (channel.starts(), events.as_ref().map_or(Vec::new(), Events::columns));
        let pool: Vec<Vec<f64>> =
            columns.iter().take(density.columns()).skip(density.observables()).map(|column| column.to_vec()).collect();

        let mut point = density.at(&starts);
        let probes = probes(&density, &mut point, &spanning(&pool));
        if let Some(diagnosis) = validity::broken_requirement(&channel, &density, &point, &probes) {
            return Err(Error::InvalidStart(channel.about(diagnosis.cause)));
        }
        let probes = Probes { columns: &probes, events: MANY_EVENTS, are_even: true };
        let density = density.refined(&channel, &starts, &probes)?.0.unwrap_or(density);
        let density = density.with_finer_planes(&channel, &starts, MANY_EVENTS)?.unwrap_or(density);
        let rows_of_data = events.as_ref().map(Events::len);
        if is_curve {
            let curve = density.at(&starts).rows(density.normalised, &columns);
            let values = [&columns[..columns.len() - 2], &[&curve, columns[columns.len() - 1]]].concat().concat();
            let way = Way::Points(Rows::new(values, columns.len()));
            return Ok(Self { channel, density, way, expected: f64::NAN, rows_of_data, lost_weight: false });
        }
        let weight = if let Content::Weight(formula) = &original.content { Some(formula) } else { None };
        let weights = weight.filter(|_| weighted).map(|formula| (formula, columns.last().copied()));
        // Nothing can be drawn from the density over a weight that is not positive.
        let with_weights =
            weights.and_then(|_| Self::of_events(channel.clone(), density.clone(), pool.clone(), weights).ok());
        let source = with_weights.map_or_else(|| Self::of_events(channel, density, pool, None), Ok)?;
        let lost_weight = weighted && !original.has_plain_counts() && source.channel.has_plain_counts();
        Ok(Self { rows_of_data, lost_weight, ..source })
    }

    /// `weights` are the formula, and its values in any data.
    fn of_events(
        mut channel: Channel,
        density: Density,
        mut pool: Vec<Vec<f64>>,
        weights: Option<(&Formula, Option<&[f64]>)>,
    ) -> Result<Self, Error> {
        if channel.observables.len() > MAX_OBSERVABLES {
            return Err(Error::Unsuitable(format!("events can be generated in at most {MAX_OBSERVABLES} observables")));
        }
        let (mut integrator, all) = (density.integrator.clone(), Set::first(density.observables()));
        let (mut target, mut rows_per_event, mut weight) = (density.normalised, integrator.graph.constant(1.0), None);
        if let Some((formula, values)) = weights {
            // Drawn from the density over the weight, the weighted events follow the density.
            let thinned =
                weight_in(&mut integrator.graph, &channel, formula).filter(|_| pool.is_empty()).and_then(|node| {
                    let thinned = integrator.graph.binary(Binary::Div, target, node);
                    Some((node, thinned, integrator.of_formula(thinned, all).ok()?))
                });
            let names: Vec<&str> = channel.definitions.names_in(formula).collect();
            let is_independent = channel.observable_names().all(|name| !names.contains(&name));
            if let Some((node, thinned, integral)) = thinned {
                (target, rows_per_event, weight) =
                    (integrator.graph.binary(Binary::Div, thinned, integral), integral, Some(node));
            } else if let Some(values) = values.filter(|_| is_independent) {
                rows_per_event = integrator.graph.constant(values.len() as f64 / values.iter().sum::<f64>());
                pool.push(values.to_vec());
            }
            if weight.is_some() || pool.len() > density.conditions.len() {
                channel.content = Content::Weight(formula.clone());
            }
        }
        let target = integrator.outside_gaps(target, all);
        let expected = integrator.graph.binary(Binary::Mul, density.total, rows_per_event);
        let point = Point::new(integrator, &channel.starts());
        let expected = if channel.extended { point.values(&[expected])[0] } else { f64::NAN };
        let names = channel.observable_names().map(String::from).chain(density.conditions.clone()).collect();
        let way = Way::Events(Sampler::new(Target::new(point, target), names, pool, weight)?.into());
        Ok(Self { channel, density, way, expected, rows_of_data: None, lost_weight: false })
    }

    /// So many events, or else its points.
    pub fn events(&self, count: usize, seed: u64) -> Result<Events, Error> {
        let columns = match &self.way {
            Way::Events(sampler) => sampler.sample(count, seed, None)?,
            Way::Points(rows) => {
                let mut columns: Vec<Vec<f64>> = rows.columns().into_iter().map(<[f64]>::to_vec).collect();
                let [.., values, errors] = &mut columns[..] else { unreachable!("a point has a value and an error") };
                for ((value, error), row) in values.iter_mut().zip(errors).zip(0..) {
                    *value += *error * philox::gaussian([row, 0, 0, 0], seed);
                }
                columns
            }
        };
        Ok(Events::of(&self.channel, Rows::new(columns.concat(), columns.len())))
    }
}
