//! The plot of a fit.

use hadrix_expr::suggest;
use hadrix_plot::words::significant;
use hadrix_plot::{Axis, Curve, Figure, Point, Pull};

use super::text::rounded;
use super::{Bin, Context, FitResult, Projection, Spectrum};
use crate::cost::Part;
use crate::{Cost, Error, Observable};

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
    /// Shows this category, and not the first that has the observable.
    pub fn category(self, name: impl Into<String>) -> Self {
        Self { category: Some(name.into()), ..self }
    }

    /// Projects onto this observable.
    pub fn observable(self, name: impl Into<String>) -> Self {
        Self { observable: Some(name.into()), ..self }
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

/// The data in bins, under the model and its components. `name` is that of the whole model's curve.
fn histogram(part: &Part, values: &[f64], index: usize, name: &str, log: bool) -> Result<Figure, Error> {
    let (observable, components) = (&part.channel.observables[index], &part.density.components);
    let mut projection = Projection::new(part, values, index)?;
    let Spectrum { bins, total, along } = Spectrum::new(part, values, index, &mut projection);
    // Bins of other widths are scaled to the middle one.
    let mut widths: Vec<f64> = bins.iter().map(|([low, high], _)| high - low).collect();
    widths.sort_by(f64::total_cmp);
    let usual = widths[widths.len() / 2];

    let heights = projection.at(&along);
    let curve = |label: &str, height: &dyn Fn(&[f64]) -> f64| {
        let scale = |x: f64| if observable.contains(x) { total * usual } else { f64::NAN };
        Curve::new(label, along.iter().zip(&heights).map(|(&x, heights)| [x, scale(x) * height(heights)]).collect())
    };
    let are_counts = part.channel.has_plain_counts();
    let point = |&([low, high], bin): &([f64; 2], Bin)| {
        let scale = Some(usual / (high - low)).filter(|scale| (scale - 1.0).abs() > 1e-9).unwrap_or(1.0);
        let [below, above] =
            if are_counts { poisson_bars(bin.content) } else { [bin.variance.sqrt(); 2] }.map(|bar| scale * bar);
        let (x, half_width, miss) = (0.5 * (low + high), 0.5 * (high - low), bin.content - bin.expected);
        // The signed root of the deviance is near a unit Gaussian even for a few events.
        let value = match bin.variance {
            _ if are_counts => bin.deviance().abs().sqrt().copysign(miss),
            0.0 => f64::NAN,
            variance => miss / variance.sqrt(),
        };
        (Point { x, half_width, y: scale * bin.content, below, above }, Pull { x, half_width, value })
    };
    let (points, pulls) = bins.iter().map(point).unzip();

    let (per_bin, events) = (significant(usual, 3), if are_counts { "Events" } else { "Weighted events" });
    let unit = observable.unit.as_deref().filter(|unit| !unit.is_empty());
    let y = unit.map_or_else(|| format!("{events} / {per_bin}"), |unit| format!("{events} / ({per_bin} {unit})"));
    let mut figure = Figure::new(axis(observable), Axis::new(&y).log(log))
        .points("Data", points)
        .curve(curve(name, &|heights| heights.iter().sum()))
        .pulls(pulls);
    for (index, component) in components.iter().enumerate().filter(|_| components.len() > 1) {
        figure = figure.curve(curve(&component.label, &|heights| heights[index]).component());
    }
    Ok(figure)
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

pub(crate) fn figure(context: &Context<'_>, result: &FitResult, view: &View) -> Result<Figure, Error> {
    let parts = &context.total.parts;
    let has_it = |part: &Part| part.channel.observable_names().any(|name| Some(name) == view.observable.as_deref());
    let first = parts.iter().position(has_it).unwrap_or(0);
    let part = &parts[view.category.as_deref().map_or(Ok(first), |name| context.model.category_index(name))?];
    let names = part.channel.observable_names();
    let index = view.observable.as_deref().map_or(Ok(0), |name| {
        names.clone().position(|known| known == name).ok_or_else(|| {
            let advice = suggest::advice(name, "observables", names.clone()).unwrap_or_default();
            Error::Unsuitable(part.channel.about(format!("the model has no observable `{name}`; {advice}")))
        })
    })?;
    let values = part.own(&context.total.unblinded(&result.values));
    let name = if result.minimum.is_some() { "Fit" } else { "Start" };
    let mut figure = match part.channel.cost {
        Cost::LeastSquares => measurements(part, &values, index, name, view.log),
        _ => histogram(part, &values, index, name, view.log)?,
    };
    let own: Vec<_> = result.free().zip(0..).filter(|(_, place)| part.places.contains(place)).collect();
    for (parameter, _) in own.iter().filter(|_| own.len() <= MOST_NOTES) {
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
