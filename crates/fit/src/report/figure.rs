//! The plot of a fit.

use hadrix_expr::suggest;
use hadrix_plot::words::significant;
use hadrix_plot::{Axis, Curve, Figure, Point, Pull};

use super::projection::Projection;
use super::text::rounded;
use super::{Context, FitResult};
use crate::Error;
use crate::cost::Part;
use crate::model::{Content, bin_of, equal_edges};

/// With more free parameters than this, their values would crowd the plot.
const MOST_NOTES: usize = 12;

/// What a [figure](crate::Fit::figure) shows. By default it is the first observable, on a linear scale.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct View {
    category: Option<String>,
    observable: Option<String>,
    title: Option<String>,
    log: bool,
}

impl View {
    /// Shows this category, and not the first.
    pub fn category(self, name: impl Into<String>) -> Self {
        Self { category: Some(name.into()), ..self }
    }

    /// Projects onto this observable.
    pub fn observable(self, name: impl Into<String>) -> Self {
        Self { observable: Some(name.into()), ..self }
    }

    /// Puts a title above the plot.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Whether the counts are on a logarithmic scale.
    pub fn log(self, log: bool) -> Self {
        Self { log, ..self }
    }
}

/// A number of bins that suits the events, and whose width is as round as can be.
fn default_bins(events: usize, range: f64) -> usize {
    let ideal = (0.7 * (events as f64).sqrt()).clamp(10.0, 100.0) as usize;
    let digits = |bins: usize| {
        let width = range / bins as f64;
        (0..6).position(|decimals| {
            format!("{width:.decimals$e}").parse().is_ok_and(|short: f64| (short / width - 1.0).abs() < 1e-9)
        })
    };
    (ideal * 2 / 3..=ideal * 4 / 3)
        .min_by_key(|&bins| (digits(bins).unwrap_or(usize::MAX), bins.abs_diff(ideal)))
        .unwrap_or(ideal)
}

/// The lengths of the central 68.3% interval of a Poisson mean, by Wilson and Hilferty's approximation.
fn poisson_bars(count: f64) -> [f64; 2] {
    let end =
        |n: f64, side: f64| if n == 0.0 { 0.0 } else { n * (1.0 - 1.0 / (9.0 * n) + side / (3.0 * n.sqrt())).powi(3) };
    [count - end(count, -1.0), end(count + 1.0, 1.0) - count]
}

/// The signed root of a bin's Poisson deviance, which is near a unit Gaussian even for a few events.
fn pull(count: f64, expected: f64) -> f64 {
    let deviance = 2.0 * (expected - count + if count > 0.0 { count * (count / expected).ln() } else { 0.0 });
    deviance.abs().sqrt().copysign(count - expected)
}

pub(crate) fn figure(context: &Context<'_>, result: &FitResult, view: &View) -> Result<Figure, Error> {
    let category = view.category.as_deref().map_or(Ok(0), |name| context.model.category_index(name))?;
    let part = &context.total.parts[category];
    let Part { channel: model, density, events, .. } = part;
    if !matches!(model.content, Content::OneEvent) || events.len() == 0 {
        return Err(Error::Unsuitable("only events without weights can be drawn".to_owned()));
    }
    let names = model.observables.iter().map(|observable| observable.name.as_str());
    let index = view.observable.as_deref().map_or(Ok(0), |name| {
        let advice = || suggest::advice(name, "observables", names.clone()).unwrap_or_default();
        names
            .clone()
            .position(|known| known == name)
            .ok_or_else(|| Error::Unsuitable(format!("the model has no observable `{name}`; {}", advice())))
    })?;
    let observable = &model.observables[index];
    let [low, high] = observable.range;
    let bins = observable.bin_edges().map_or_else(|| default_bins(events.len(), high - low), |edges| edges.len() - 1);
    let width = (high - low) / bins as f64;
    let edges = equal_edges(observable.range, bins);
    let mut counts = vec![0.0; bins];
    events.columns()[index].iter().for_each(|&x| counts[bin_of(&edges, x)] += 1.0);

    let values = part.own(&context.total.unblinded(&result.values));
    let mut projection = Projection::new(part, &values, index)?;
    let total = if model.extended { density.at(&values).values(&[density.total])[0] } else { events.len() as f64 };
    let (shares, along) = projection.integrate(&edges);
    let heights: Vec<Vec<f64>> = along.iter().map(|&x| projection.at(x)).collect();
    let curve = |label: &str, height: &dyn Fn(&[f64]) -> f64| {
        Curve::new(
            label,
            along.iter().zip(&heights).map(|(&x, heights)| [x, total * width * height(heights)]).collect(),
        )
    };

    let unit = observable.unit.as_deref().filter(|unit| !unit.is_empty());
    let x = Axis::new(&observable.name).range(low, high);
    let per_bin = significant(width, 3);
    let y =
        Axis::new(&unit.map_or_else(|| format!("Events / {per_bin}"), |unit| format!("Events / ({per_bin} {unit})")));
    let (centre, half_width) = (|bin: usize| low + width * (bin as f64 + 0.5), 0.5 * width);
    let point = |bin: usize| {
        let [below, above] = poisson_bars(counts[bin]);
        Point { x: centre(bin), half_width, y: counts[bin], below, above }
    };
    let mut figure = Figure::new(unit.into_iter().fold(x, Axis::unit), y.log(view.log))
        .points("Data", (0..bins).map(point).collect())
        .curve(curve(if result.minimum.is_some() { "Fit" } else { "Start" }, &|heights| heights.iter().sum()))
        .pulls(
            (0..bins)
                .map(|bin| Pull { x: centre(bin), half_width, value: pull(counts[bin], total * shares[bin]) })
                .collect(),
        );
    for (index, component) in density.components.iter().enumerate().filter(|_| density.components.len() > 1) {
        figure = figure.curve(curve(&component.label, &|heights| heights[index]).component());
    }
    for parameter in result.free().filter(|_| result.values.len() <= MOST_NOTES) {
        let [value, error] = rounded(parameter.value, parameter.error);
        figure =
            figure.note(&format!("{} = {value}{}{error}", parameter.name, if error.is_empty() { "" } else { " ± " }));
    }
    let mut headlines: Vec<&str> = result.caveats.iter().map(|caveat| caveat.kind.headline()).collect();
    headlines.dedup();
    if !headlines.is_empty() {
        figure = figure.warning(&headlines.join(", "));
    }
    Ok(view.title.as_deref().into_iter().fold(figure, Figure::title))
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

    #[test]
    fn bins_get_a_round_width() {
        assert_eq!(
            [default_bins(13_443, 3.5 - 2.7), default_bins(10_000_000, 600.0), default_bins(3, 1.0)],
            [80, 100, 10]
        );
    }
}
