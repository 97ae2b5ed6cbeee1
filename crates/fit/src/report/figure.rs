//! The plot of a fit.

use hadrix_expr::suggest;
use hadrix_plot::words::significant;
use hadrix_plot::{Axis, Cell, Curve, Figure, Point, Pull, Shading};

use super::spectrum::edges_for;
use super::text::rounded;
use super::{Bin, Context, FitResult, Marginal, Projection, Spectrum};
use crate::cost::Part;
use crate::model::equal_edges;
use crate::{Cost, Error, Observable};

/// With more free parameters than this, their values would crowd the plot.
const MOST_NOTES: usize = 12;
/// About as many as a projection of a Dalitz plot has in each curve.
const CURVE_POINTS: usize = 500;

/// What the cells of a Dalitz plot show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Map {
    /// The data.
    Events,
    /// The data less the model, in standard deviations.
    Pulls,
}

/// What a [figure](crate::Fit::figure) shows. By default it is the first observable, on a linear scale.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct View {
    category: Option<String>,
    observable: Option<String>,
    title: Option<String>,
    map: Option<Map>,
    log: bool,
}

impl View {
    /// Shows this category, and not the first that has the observable.
    pub fn category(self, name: impl Into<String>) -> Self {
        Self { category: Some(name.into()), ..self }
    }

    /// Projects onto this observable, or any other of the model's [projections](crate::Model::projections).
    pub fn observable(self, name: impl Into<String>) -> Self {
        Self { observable: Some(name.into()), ..self }
    }

    /// Shows the Dalitz plot that has the observable, or the first.
    pub fn map(self, map: Map) -> Self {
        Self { map: Some(map), ..self }
    }

    /// Puts a title above the plot, in place of the category's name.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Whether the counts are on a logarithmic scale.
    pub fn log(self, log: bool) -> Self {
        Self { log, ..self }
    }
}

/// The lengths of the central 68.3% interval of a Poisson mean, by Wilson and Hilferty's approximation.
fn poisson_bars(count: f64) -> [f64; 2] {
    let end =
        |n: f64, side: f64| if n == 0.0 { 0.0 } else { n * (1.0 - 1.0 / (9.0 * n) + side / (3.0 * n.sqrt())).powi(3) };
    [count - end(count, -1.0), end(count + 1.0, 1.0) - count]
}

fn axis(observable: &Observable) -> Axis {
    let axis = Axis::new(&observable.name).range(observable.range[0], observable.range[1]);
    axis.unit(observable.unit.as_deref().unwrap_or_default())
}

/// The data in bins, under the model and its components.
struct Histogram {
    observable: Observable,
    bins: Vec<([f64; 2], Bin)>,
    along: Vec<f64>,
    /// The expected events for each unit of the observable at those places: of the whole model, and of each label.
    heights: Vec<Vec<f64>>,
    labels: Vec<String>,
}

impl Histogram {
    fn of_observable(part: &Part, values: &[f64], index: usize) -> Result<Self, Error> {
        let mut projection = Projection::new(part, values, index)?;
        let Spectrum { bins, total, along } = Spectrum::new(part, values, index, &mut projection);
        let (shares, components) = (projection.at(&along), &part.density.components);
        let labels: Vec<_> = components.iter().filter(|_| components.len() > 1).map(|it| it.label.clone()).collect();
        let whole = shares.iter().map(|shares| total * shares.iter().sum::<f64>()).collect();
        let each = (0..labels.len()).map(|index| shares.iter().map(|shares| total * shares[index]).collect());
        let (observable, heights) =
            (part.channel.observables[index].clone(), [whole].into_iter().chain(each).collect());
        Ok(Self { observable, bins, along, heights, labels })
    }

    /// `observable` is the squared mass of `pair`.
    fn of_pair(mut marginal: Marginal<'_>, events: f64, observable: Observable, pair: usize) -> Self {
        let edges = edges_for(&observable, events);
        // A simulation has too few events for finer bins than those of the data.
        let parts = if marginal.plane.is_simulated { 1 } else { (CURVE_POINTS / edges.len()).max(1) };
        let mut fine: Vec<f64> = edges.array_windows().flat_map(|&ends| equal_edges(ends, parts)).collect();
        fine.dedup();
        let expected = marginal.expected(&[(pair, &fine)]);
        let bins = marginal.bins(&[(pair, &edges)], expected[0].chunks(parts).map(|parts| parts.iter().sum()));
        let bins =
            edges.array_windows().copied().zip(bins).filter(|(_, bin)| bin.expected != 0.0 || bin.content != 0.0);
        let height =
            |all: &Vec<f64>| all.iter().zip(fine.array_windows()).map(|(it, [low, high])| it / (high - low)).collect();
        Self {
            observable,
            bins: bins.collect(),
            along: fine.array_windows().map(|[low, high]| low.midpoint(*high)).collect(),
            heights: expected.iter().map(height).collect(),
            labels: marginal.labels,
        }
    }
}

fn map(part: &Part, mut marginal: Marginal<'_>, kind: Map, log: bool) -> Figure {
    let (are_counts, observables) = (part.channel.has_plain_counts(), &part.channel.observables);
    let (edges, bins) = if kind == Map::Pulls { marginal.grid(40.0, 40.0) } else { marginal.grid(10.0, 100.0) };
    let rectangles = edges[0].array_windows().flat_map(|&x| edges[1].array_windows().map(move |&y| (x, y)));
    let cell = |((x, y), bin): (_, Bin)| {
        let value = if kind == Map::Pulls { bin.pull(are_counts) } else { bin.content };
        Cell {
            x,
            y,
            value: if bin.content == 0.0 && (bin.expected == 0.0 || kind == Map::Events) { f64::NAN } else { value },
        }
    };
    let (label, shading) = match (kind, log) {
        (Map::Pulls, _) => ("Pull", Shading::Pulls),
        (_, false) => (events(are_counts), Shading::Linear),
        (_, true) => (events(are_counts), Shading::Logarithmic),
    };
    let [x, y] = [0, 1].map(|side| {
        let [low, high] = [edges[side][0], edges[side][edges[side].len() - 1]];
        axis(&observables[marginal.plane.axes[side]])
            .range(0.0_f64.max(low - 0.03 * (high - low)), high + 0.03 * (high - low))
    });
    Figure::new(x, y).map(label, rectangles.zip(bins).map(cell).collect(), shading)
}

fn events(are_counts: bool) -> &'static str {
    if are_counts { "Events" } else { "Weighted events" }
}

/// `name` is that of the whole model's curve.
fn histogram(part: &Part, histogram: Histogram, name: &str, log: bool) -> Figure {
    let Histogram { observable, bins, along, heights, labels } = &histogram;
    // Bins of other widths are scaled to the middle one.
    let mut widths: Vec<f64> = bins.iter().map(|([low, high], _)| high - low).collect();
    widths.sort_by(f64::total_cmp);
    let usual = widths.get(widths.len() / 2).copied().unwrap_or(1.0);
    let curve = |label: &str, heights: &[f64]| {
        let scale = |x: f64| if observable.contains(x) { usual } else { f64::NAN };
        Curve::new(label, along.iter().zip(heights).map(|(&x, height)| [x, scale(x) * height]).collect())
    };
    let are_counts = part.channel.has_plain_counts();
    let point = |&([low, high], bin): &([f64; 2], Bin)| {
        let scale = Some(usual / (high - low)).filter(|scale| (scale - 1.0).abs() > 1e-9).unwrap_or(1.0);
        let [below, above] =
            if are_counts { poisson_bars(bin.content) } else { [bin.variance.sqrt(); 2] }.map(|bar| scale * bar);
        let (x, half_width, value) = (0.5 * (low + high), 0.5 * (high - low), bin.pull(are_counts));
        (Point { x, half_width, y: scale * bin.content, below, above }, Pull { x, half_width, value })
    };
    let (points, pulls) = bins.iter().map(point).unzip();

    let (per_bin, events) = (significant(usual, 3), events(are_counts));
    let unit = observable.unit.as_deref().filter(|unit| !unit.is_empty());
    let y = unit.map_or_else(|| format!("{events} / {per_bin}"), |unit| format!("{events} / ({per_bin} {unit})"));
    let figure = Figure::new(axis(observable), Axis::new(&y).log(log)).points("Data", points).pulls(pulls);
    let components = labels.iter().zip(&heights[1..]).map(|(label, heights)| curve(label, heights).component());
    components.fold(figure.curve(curve(name, &heights[0])), Figure::curve)
}

/// Points with errors. A model of more than this observable is drawn only at those.
fn measurements(part: &Part, values: &[f64], index: usize, name: &str, log: bool) -> Figure {
    let Part { channel, density, events, sum, .. } = part;
    let (observable, places) = (&channel.observables[index], events.columns()[index]);
    let rows = places.iter().zip(events.contents(channel)).zip(sum.expected_at(values));
    let mark = |x, y, bar| Point { x, half_width: 0.0, y, below: bar, above: bar };
    let half_width = 0.25 * (observable.range[1] - observable.range[0]) / places.len().max(20) as f64;
    let pull = |((&x, [y, variance]), expected): ((&f64, [f64; 2]), f64)| Pull {
        x,
        half_width,
        value: (y - expected) / variance.sqrt(),
    };
    let label = channel.extras().next().map_or("", |(_, formula)| formula.text());
    let figure = Figure::new(axis(observable), Axis::new(label).log(log))
        .points("Data", rows.clone().map(|((&x, [y, variance]), _)| mark(x, y, variance.sqrt())).collect())
        .pulls(rows.clone().map(pull).collect());
    if density.columns() > 1 {
        return figure.points(name, rows.map(|((&x, _), expected)| mark(x, expected, 0.0)).collect());
    }
    let mut point = density.at(values);
    let along = point.grid(density.normalised, 0, 1000);
    let heights = point.rows(density.normalised, &[&along]);
    figure.curve(Curve::new(name, along.into_iter().zip(heights).map(<[f64; 2]>::from).collect()))
}

/// `index` is a place among the observables, and then the third squared masses of the Dalitz plots.
fn drawn(part: &Part, values: &[f64], index: usize, name: &str, view: &View) -> Result<Figure, Error> {
    let Part { channel, density, events, .. } = part;
    let third = index.checked_sub(channel.observables.len());
    let plane = third.map_or_else(|| density.integrator.plane_of(index), |plot| density.integrator.planes.get(plot));
    let content = match (plane, view.map) {
        (None, Some(_)) => {
            return Err(Error::Unsuitable(channel.about("there is no such Dalitz plot to draw".to_owned())));
        }
        (None, _) if channel.cost == Cost::LeastSquares => {
            return Ok(measurements(part, values, index, name, view.log));
        }
        (None, _) => Histogram::of_observable(part, values, index)?,
        (Some(plane), Some(kind)) => return Ok(map(part, Marginal::new(part, values, plane, false)?, kind, view.log)),
        (Some(plane), None) => {
            let pair = plane.axes.iter().position(|&axis| axis == index).map_or(0, |side| 2 - side);
            let own = channel.observables.get(index).filter(|it| it.bins.is_some()).cloned().unwrap_or_else(|| {
                // Round ends give the bins a round width.
                let [low, high] = plane.kinematics.limits(pair);
                let step = 10_f64.powf((high - low).log10().floor() - 1.0);
                let name = channel.projections().nth(index).unwrap_or_default();
                let whole = Observable::new(name, (low / step).floor() * step, (high / step).ceil() * step);
                channel.observables[plane.axes[0]].unit.iter().fold(whole, Observable::unit)
            });
            Histogram::of_pair(Marginal::new(part, values, plane, true)?, events.effective(), own, pair)
        }
    };
    Ok(histogram(part, content, name, view.log))
}

pub(crate) fn figure(context: &Context<'_>, result: &FitResult, view: &View) -> Result<Figure, Error> {
    let parts = &context.total.parts;
    let has_it = |part: &Part| match view.observable.as_deref() {
        Some(wanted) => part.channel.projections().any(|name| name == wanted),
        None => view.map.is_some() && !part.channel.decays.is_empty(),
    };
    let first = parts.iter().position(has_it).unwrap_or(0);
    let part = &parts[view.category.as_deref().map_or(Ok(first), |name| context.model.category_index(name))?];
    let names: Vec<&str> = part.channel.projections().collect();
    let usual = part.density.integrator.planes.first().filter(|_| view.map.is_some()).map_or(0, |plane| plane.axes[0]);
    let index = view.observable.as_deref().map_or(Ok(usual), |name| {
        names.iter().position(|known| *known == name).ok_or_else(|| {
            let advice = suggest::advice(name, "observables", names.iter().copied()).unwrap_or_default();
            Error::Unsuitable(part.channel.about(format!("the model has no observable `{name}`; {advice}")))
        })
    })?;
    let values = part.own(&context.total.unblinded(&result.values));
    let mut figure = drawn(part, &values, index, if result.minimum.is_some() { "Fit" } else { "Start" }, view)?;
    let own: Vec<_> = result.free().zip(0..).filter(|(_, place)| part.places.contains(place)).collect();
    for (parameter, _) in own.iter().filter(|_| own.len() <= MOST_NOTES && view.map.is_none()) {
        let [value, error] = rounded(parameter.value, parameter.error);
        let (between, after) =
            (if error.is_empty() { "" } else { " ± " }, if parameter.blinded { " (blinded)" } else { "" });
        figure = figure.note(&format!("{} = {value}{between}{error}{after}", parameter.name));
    }
    let mut headlines: Vec<&str> = result.caveats.iter().map(|caveat| caveat.kind.headline()).collect();
    headlines.dedup();
    if !headlines.is_empty() {
        figure = figure.warning(&headlines.join(", "));
    }
    Ok(view.title.as_deref().or(part.channel.name.as_deref()).into_iter().fold(figure, Figure::title))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn error_bars_are_within_two_percent_of_garwoods() {
        for (count, below, above) in
            [(0.0, 0.0, 1.841), (1.0, 0.827, 2.300), (4.0, 1.914, 3.163), (100.0, 9.983, 11.033)]
        {
            let [lower, upper] = poisson_bars(count);
            assert!(
                (lower - below).abs() <= 0.02 * below && (upper - above).abs() <= 0.02 * above,
                "{count}: {lower}, {upper}"
            );
        }
    }
}
