//! The validation's results as figures. One that would have no point is left out.

use std::f64::consts::TAU;

use hadrix::plot::words::{grouped, to_error};
use hadrix::plot::{Axis, Curve, Figure, Point};
use hadrix::simulation::checker::{Bin, Deviation, Rate, Spread, TrackReport};

use super::{Results, TRACKS};

/// A width from fewer values says nothing.
const LEAST_ENTRIES: u64 = 10;

/// A value, and the lengths of its bars below and above.
type Measured = Option<[f64; 3]>;

fn percent(rate: Rate) -> Measured {
    let (value, [low, high]) = (rate.value()?, rate.interval()?);
    Some([value, value - low, high - value].map(|share| 100.0 * share))
}

fn width(spread: Option<Spread>, scale: f64) -> Measured {
    let spread = spread.filter(|spread| spread.entries >= LEAST_ENTRIES)?;
    Some([spread.width?, spread.width_error?, spread.width_error?].map(|value| scale * value))
}

/// Something that is drawn against p, pT and eta.
struct Quantity {
    name: &'static str,
    label: &'static str,
    unit: &'static str,
    /// The top of its axis, or NaN to follow the data.
    top: f64,
    of: fn(&Bin) -> Measured,
}

const fn quantity(name: &'static str, label: &'static str, unit: &'static str, of: fn(&Bin) -> Measured) -> Quantity {
    Quantity { name, label, unit, top: f64::NAN, of }
}

const QUANTITIES: [Quantity; 6] = [
    Quantity { top: 105.0, ..quantity("efficiency", "Efficiency", "%", |bin| percent(bin.efficiency)) },
    quantity("ghosts", "Ghost rate", "%", |bin| percent(bin.ghosts)),
    quantity("momentum_resolution", "Momentum resolution", "%", |bin| width(bin.momentum, 100.0)),
    quantity("ip_resolution", "IP resolution in x or y", "µm", |bin| width(bin.impact_parameter, 1000.0)),
    Quantity {
        top: 105.0,
        ..quantity("muon_efficiency", "Muon efficiency", "%", |bin| percent(bin.muons?.efficiency))
    },
    quantity("muon_misidentification", "Muon misidentification", "%", |bin| percent(bin.muons?.misidentification)),
];

#[derive(Default)]
struct Figures(Vec<(String, Figure)>);

impl Figures {
    fn add_bins(&mut self, prefix: &str, title: &str, report: &TrackReport) {
        let bins = &report.bins;
        let variables = [("p", "p", "GeV", &bins.p), ("pt", "pT", "GeV", &bins.pt), ("eta", "η", "", &bins.eta)];
        for (quantity, (name, label, unit, bins)) in QUANTITIES.iter().flat_map(|it| variables.map(|x| (it, x))) {
            let edge = |edge: f32| f64::from(edge) / if unit.is_empty() { 1.0 } else { 1000.0 };
            let point = |bin: &Bin| {
                let ([y, below, above], low, high) = ((quantity.of)(bin)?, edge(bin.low), edge(bin.high));
                Some(Point { x: 0.5 * (low + high), half_width: 0.5 * (high - low), y, below, above })
            };
            let points: Vec<Point> = bins.iter().filter_map(point).collect();
            let (Some(first), Some(last), false) = (bins.first(), bins.last(), points.is_empty()) else { continue };
            let (source, title) = match quantity.name {
                "ghosts" => ("Reconstructed", title.to_owned()),
                _ => ("True", format!("{title}, for particles of the category {}", report.kind.category())),
            };
            let x = Axis::new(&format!("{source} {label}")).unit(unit).log(!unit.is_empty());
            let y = Axis::new(quantity.label).unit(quantity.unit).range(0.0, quantity.top);
            let figure = Figure::new(x.range(edge(first.low), edge(last.high)), y).title(&title).points("", points);
            self.0.push((format!("{prefix}_{}_{name}", quantity.name), figure));
        }
    }

    /// The pulls, with the Gaussian that right errors would give.
    fn add_pulls(&mut self, name: String, title: &str, label: &str, deviation: &Deviation) {
        let Spread { entries: entries @ LEAST_ENTRIES.., median: Some(median), width: Some(width), .. } =
            deviation.pull
        else {
            return;
        };
        let (reach, step) = (Deviation::REACH, 2.0 * Deviation::REACH / Deviation::BINS as f64);
        let point = |(bin, &count): (usize, &u64)| {
            let (x, y) = ((bin as f64 + 0.5) * step - reach, count as f64);
            (count > 0).then(|| Point { x, half_width: 0.5 * step, y, below: y.sqrt(), above: y.sqrt() })
        };
        let gaussian = |x: f64| [x, entries as f64 * step * (-0.5 * x * x).exp() / TAU.sqrt()];
        let error = deviation.pull.width_error.unwrap_or(f64::NAN);
        let [median, width, error] = [median, width, error].map(|value| to_error(value, error));
        let beyond = grouped(entries - deviation.pull_histogram.iter().sum::<u64>());
        let x = Axis::new(&format!("Pull of {label}")).range(-reach, reach);
        let figure = Figure::new(x, Axis::new(&format!("Entries / {step}")).range(0.0, f64::NAN))
            .title(title)
            .points("Pulls", deviation.pull_histogram.iter().enumerate().filter_map(point).collect())
            .curve(Curve::new("Unit Gaussian", (-100..=100).map(|i| gaussian(reach * f64::from(i) / 100.0)).collect()))
            .note(&format!("median = {median}\nwidth = {width} ± {error}"))
            .note(&format!("{beyond} of {} beyond ±{reach}", grouped(entries)));
        self.0.push((name, figure));
    }

    fn add_position(&mut self, prefix: &str, title: &str, axes: [&Deviation; 3]) {
        for (axis, deviation) in ["x", "y", "z"].into_iter().zip(axes) {
            self.add_pulls(format!("{prefix}_pull_{axis}"), title, axis, deviation);
        }
    }
}

/// Each figure with the name of its file.
pub fn of(results: &Results) -> Vec<(String, Figure)> {
    let mut figures = Figures::default();
    let titles = ["VELO tracks", "VELO-UT tracks", "Long tracks"];
    for (((_, prefix), title), report) in TRACKS.into_iter().zip(titles).zip(&results.tracks) {
        let Some(report) = report else { continue };
        figures.add_bins(prefix, title, report);
        let Some(fit) = &report.fit else { continue };
        let impact = &fit.impact_parameter;
        let pulls = [("qop", "q/p", &fit.qop), ("ip_x", "the IP in x", &impact.x), ("ip_y", "the IP in y", &impact.y)];
        for (name, label, deviation) in pulls {
            figures.add_pulls(format!("{prefix}_pull_{name}"), title, label, deviation);
        }
    }
    if let Some(it) = &results.primary_vertices {
        figures.add_position("primary_vertices", "Primary vertices", [&it.x, &it.y, &it.z]);
    }
    for (key, it) in results.vertices.iter().flat_map(|report| &report.decays) {
        figures.add_position(&format!("vertices_{key}"), &format!("Secondary vertices, {key}"), [&it.x, &it.y, &it.z]);
    }
    let warning = results.distrust();
    let warn = |figure| warning.iter().fold(figure, |figure: Figure, warning| figure.warning(warning));
    figures.0.into_iter().map(|(name, figure)| (name, warn(figure))).collect()
}
