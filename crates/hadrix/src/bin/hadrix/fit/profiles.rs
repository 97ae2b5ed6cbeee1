//! Scans, contours and significances: the fit again, with some parameters held.

use anyhow::{Result, anyhow, ensure};
use hadrix::fit::{Estimate, Figure, Fit, FitResult, Model};
use hadrix::plot::words::{significant, table, to_error};
use hadrix::plot::{Axis, Curve, Point};
use serde_json::json;

use crate::model::assignment;
use crate::outcome::Outcome;

/// A scan without a range goes this many errors to each side.
const REACH: f64 = 3.0;
const SCAN_POINTS: usize = 25;
const MOST_SCAN_POINTS: usize = 10_000;
/// What each contour encloses: as much as one and two standard deviations of a single parameter.
const LEVELS: [f64; 2] = [0.682_689_492_137_086, 0.954_499_736_103_642];
const CONTOUR_POINTS: usize = 48;
/// A point that is lower than the minimum by more than this has found another.
const ROUNDING: f64 = 1e-3;

#[derive(Clone, Debug)]
struct Scan {
    name: String,
    range: Option<[f64; 2]>,
    points: usize,
}

#[derive(Clone, Debug)]
struct Null(Vec<(String, f64)>);

#[derive(Debug, clap::Args)]
#[group(id = "profiles", conflicts_with = "evaluate")]
#[command(next_help_heading = "Profile likelihood")]
pub struct Args {
    /// Scan a parameter, with the others at their best [default: 25 points within 3 errors]; may be repeated
    #[arg(long, value_name = "NAME[=LOW:HIGH[:POINTS]]", value_parser = scan)]
    scan: Vec<Scan>,
    /// Find the contours of two parameters that enclose 68.3% and 95.4%; may be repeated
    #[arg(long, value_name = "NAME,NAME", value_parser = pair)]
    contour: Vec<[String; 2]>,
    /// Test the hypothesis that these parameters have these values [default: 0]; may be repeated
    #[arg(long, value_name = "NAME[=VALUE],...", value_parser = null)]
    significance: Vec<Null>,
}

fn scan(text: &str) -> Result<Scan, String> {
    let Some((name, range)) = text.rsplit_once('=') else {
        return Ok(Scan { name: text.trim().to_owned(), range: None, points: SCAN_POINTS });
    };
    let numbers: Vec<f64> = range.split(':').map(|number| number.trim().parse().unwrap_or(f64::NAN)).collect();
    let points = numbers.get(2).map_or(SCAN_POINTS as f64, |points| *points);
    let is_count = points.fract() == 0.0 && (2.0..=MOST_SCAN_POINTS as f64).contains(&points);
    match numbers[..] {
        [low, high] | [low, high, _] if low < high && (high - low).is_finite() && is_count => {
            Ok(Scan { name: name.trim().to_owned(), range: Some([low, high]), points: points as usize })
        }
        _ => Err(format!("write it as mu=5270:5290, or as mu=5270:5290:41 for 2 to {MOST_SCAN_POINTS} points")),
    }
}

fn pair(text: &str) -> Result<[String; 2], &'static str> {
    let names = text.split_once(',').map(|(a, b)| [a, b].map(|name| name.trim().to_owned()));
    names.filter(|[a, b]| a != b).ok_or("name two different parameters, as in mu,sigma")
}

fn null(text: &str) -> Result<Null, String> {
    let one = |part: &str| if part.contains('=') { assignment(part) } else { Ok((part.trim().to_owned(), 0.0)) };
    text.split(',').map(one).collect::<Result<_, _>>().map(Null)
}

fn estimate<'a>(result: &'a FitResult, name: &str) -> Result<&'a Estimate> {
    result.parameter(name).ok_or_else(|| anyhow!("the model has no parameter `{name}`"))
}

fn axis(parameter: &Estimate) -> Axis {
    Axis::new(&format!("{}{}", parameter.name, if parameter.blinded { " (blinded)" } else { "" }))
}

/// Adds a caveat to the outcome and to the figure.
fn warn(outcome: &mut Outcome, figure: Figure, message: String) -> Figure {
    outcome.text += &format!("NOT VALID: {message}.\n");
    let figure = figure.warning(&message);
    outcome.json["warnings"].as_array_mut().into_iter().for_each(|warnings| warnings.push(message.as_str().into()));
    outcome.caveat = true;
    figure
}

impl Scan {
    fn run(&self, fit: &mut Fit, result: &FitResult, outcome: &mut Outcome) -> Result<(String, Figure)> {
        let parameter @ Estimate { name, value, error, limits, .. } = estimate(result, &self.name)?;
        let usual = [(value - REACH * error).max(limits[0]), (value + REACH * error).min(limits[1])];
        let [low, high] = self.range.or(error.is_normal().then_some(usual)).ok_or_else(|| {
            anyhow!("--scan: `{name}` has no error to go by, so give its range, as in --scan {name}=LOW:HIGH")
        })?;
        let step = (high - low) / (self.points - 1) as f64;
        let values: Vec<f64> = (0..self.points).map(|index| (low + step * index as f64).min(high)).collect();
        let points = fit.profile(result, name, &values)?;
        let rises: Vec<f64> = points.iter().map(|point| point.value - result.nll).collect();
        let converged: Vec<bool> = points.iter().map(|point| point.converged).collect();

        let row = |index: usize| {
            let note = if converged[index] { "" } else { "NOT CONVERGED" };
            [to_error(values[index], step), format!("{:.4}", rises[index]), note.to_owned()]
        };
        outcome.text +=
            &format!("\n{}", table([&*format!("Scan of {name}"), "Rise", ""], 1, (0..values.len()).map(row)));
        outcome.json["scans"][name] = json!({ "values": values, "rises": rises, "converged": converged });
        let mut figure = Figure::new(axis(parameter).range(low, high), Axis::new("Rise of the cost"))
            .curve(Curve::new("Profile", values.iter().zip(&rises).map(|(&x, &rise)| [x, rise]).collect()));
        if error.is_normal() {
            let along = (0..=200).map(|index| low + (high - low) * f64::from(index) / 200.0);
            let parabola = along.map(|x| [x, 0.5 * ((x - value) / error).powi(2)]).collect();
            figure = figure.curve(Curve::new("From the error", parabola).component());
        }
        if converged.contains(&false) {
            figure = warn(outcome, figure, format!("the scan of `{name}` did not converge at every point"));
        }
        if rises.iter().any(|rise| *rise < -ROUNDING) {
            figure = warn(outcome, figure, format!("the scan of `{name}` met a lower minimum; start the fit there"));
        }
        Ok((format!("scan_{name}"), figure))
    }
}

fn contours(
    [x, y]: &[String; 2],
    fit: &mut Fit,
    result: &FitResult,
    outcome: &mut Outcome,
) -> Result<(String, Figure)> {
    let [first, second] = [estimate(result, x)?, estimate(result, y)?];
    let best = Point { x: first.value, half_width: 0.0, y: second.value, below: 0.0, above: 0.0 };
    let (mut levels, mut rows, mut curves) = (Vec::new(), Vec::new(), Vec::new());
    let (mut is_complete, mut spans) = (true, [[first.value; 2], [second.value; 2]]);
    for level in LEVELS {
        let (rise, label) = (-(1.0 - level).ln(), format!("{:.1}%", 100.0 * level));
        let contour = fit.contour(result, [x, y], rise, CONTOUR_POINTS)?;
        for (side, span) in spans.iter_mut().enumerate() {
            *span =
                contour.points.iter().fold(*span, |[low, high], point| [low.min(point[side]), high.max(point[side])]);
        }
        let ends = spans.map(|[low, high]| [low, high].map(|end| to_error(end, 0.1 * (high - low))).join(" to "));
        rows.push([label.clone(), significant(rise, 4)].into_iter().chain(ends));
        let closed = contour.points.iter().chain(contour.points.first().filter(|_| contour.complete));
        curves.push(Curve::new(&label, closed.copied().collect()));
        levels.push(json!({ "level": level, "rise": rise, "points": contour.points, "complete": contour.complete }));
        is_complete &= contour.complete;
    }
    outcome.text += &format!("\n{}", table(["Contour", "Rise", x, y], 1, rows));
    outcome.json["contours"][format!("{x},{y}")] = levels.into();
    let around = |axis: Axis, [low, high]: [f64; 2]| axis.range(low - 0.15 * (high - low), high + 0.15 * (high - low));
    let figure =
        Figure::new(around(axis(first), spans[0]), around(axis(second), spans[1])).points("Best fit", vec![best]);
    let mut figure = curves.into_iter().fold(figure, Figure::curve);
    if !is_complete {
        figure = warn(outcome, figure, format!("a contour of `{x}` and `{y}` is not complete"));
    }
    Ok((format!("contour_{x}_{y}"), figure))
}

impl Args {
    /// Finds a bad name before the fit.
    pub fn check(&self, model: &Model) -> Result<()> {
        let scanned = self.scan.iter().map(|scan| ("--scan", &scan.name));
        let paired = self.contour.iter().flatten().map(|name| ("--contour", name));
        let held = self.significance.iter().flat_map(|null| &null.0).map(|(name, _)| ("--significance", name));
        let free: Vec<&str> = model.parameters().iter().filter(|it| !it.is_fixed()).map(|it| it.name()).collect();
        for (flag, name) in scanned.chain(paired).chain(held) {
            ensure!(
                !model.is_weighted(),
                "{flag}: with weights, the rise of the likelihood has no statistical meaning"
            );
            ensure!(
                free.contains(&name.as_str()),
                "{flag}: `{name}` is not among the free parameters, {}",
                free.join(", ")
            );
        }
        Ok(())
    }

    /// Adds to the outcome, and returns the figures with their names.
    pub fn run(&self, fit: &mut Fit, result: &FitResult, outcome: &mut Outcome) -> Result<Vec<(String, Figure)>> {
        let mut tests = Vec::new();
        for Null(null) in &self.significance {
            let test =
                fit.significance(result, &null.iter().map(|(name, value)| (&**name, *value)).collect::<Vec<_>>())?;
            outcome.text += &format!("\n{test}");
            outcome.caveat |= !test.is_valid;
            let held: serde_json::Map<_, _> = null.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
            tests.push(json!({
                "null": held, "rise": test.rise, "p_value": test.p_value, "sigmas": test.sigmas,
                "valid": test.is_valid, "warnings": test.warnings,
            }));
            outcome.json["significances"] = tests.clone().into();
        }
        let mut figures = self.scan.iter().map(|scan| scan.run(fit, result, outcome)).collect::<Result<Vec<_>>>()?;
        for names in &self.contour {
            figures.push(contours(names, fit, result, outcome)?);
        }
        Ok(figures)
    }
}
