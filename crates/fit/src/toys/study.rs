//! What a toy study found.

use std::f64::consts::TAU;
use std::fmt;
use std::time::Duration;

use hadrix_plot::words::{significant, table, to_error};
use hadrix_plot::{Axis, Curve, Figure, Point};

use super::Toy;
use super::lane::Setup;
use crate::CaveatKind;
use crate::report::{count, grouped};

/// The histogram of the pulls has this many bins, up to this far on each side.
const BINS: usize = 40;
const FARTHEST: f64 = 5.0;
/// With a greater share of failed fits than this, the pulls of the others are no fair sample.
const TOLERATED_FAILURES: f64 = 0.05;

/// How the valid fits found one parameter. A pull is the fitted value less the true one, over the fit's error.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pulls {
    /// Its name.
    pub name: String,
    /// The value at which the toys were drawn.
    pub truth: f64,
    /// The mean of the fitted values.
    pub mean: f64,
    /// Their standard deviation.
    pub spread: f64,
    /// The mean of their errors.
    pub mean_error: f64,
    /// The mean of the pulls.
    pub pull_mean: f64,
    /// Its standard error.
    pub pull_mean_error: f64,
    /// The standard deviation of the pulls.
    pub pull_width: f64,
    /// Its standard error, for Gaussian pulls.
    pub pull_width_error: f64,
    /// The pulls in 40 bins from -5 to 5.
    pub histogram: Vec<usize>,
    /// The number of those beyond.
    pub outliers: usize,
}

/// The outcome of a toy study. It displays as a report with any bad news first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Study {
    /// The toys that were fitted.
    pub toys: usize,
    /// Those whose fit is not valid. They are in no other figure.
    pub failed: usize,
    /// How many failed for each reason.
    pub failures: Vec<(CaveatKind, usize)>,
    /// The mean number of events in a toy.
    pub mean_events: f64,
    /// The free parameters, in the order of their declaration.
    pub parameters: Vec<Pulls>,
    /// The definitions that depend on free parameters and on no column, and then the fit fractions of any decays.
    pub derived: Vec<Pulls>,
    /// What its user should know.
    pub warnings: Vec<String>,
    /// The time to prepare the generator and to compile.
    pub compile_time: Duration,
    /// The time to draw and fit.
    pub run_time: Duration,
}

/// A running mean and variance, by Welford's method.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    mean: f64,
    squares: f64,
}

impl Moments {
    fn add(&mut self, value: f64) {
        let step = value - self.mean;
        self.count += 1.0;
        self.mean += step / self.count;
        self.squares += step * (value - self.mean);
    }

    /// The mean and the standard deviation, or NaN where there are too few values.
    fn summary(self) -> [f64; 2] {
        let deviation = if self.count > 1.0 { (self.squares / (self.count - 1.0)).sqrt() } else { f64::NAN };
        [if self.count > 0.0 { self.mean } else { f64::NAN }, deviation]
    }
}

/// One parameter's share of a tally.
struct Running {
    truth: f64,
    /// Of the values, the errors and the pulls.
    moments: [Moments; 3],
    histogram: Vec<usize>,
}

pub(super) struct Tally {
    events: Moments,
    failures: Vec<(CaveatKind, usize)>,
    each: Vec<Running>,
}

impl Tally {
    pub fn new(setup: &Setup) -> Self {
        let running =
            |&(_, truth): &(String, f64)| Running { truth, moments: Default::default(), histogram: vec![0; BINS] };
        Self { events: Moments::default(), failures: Vec::new(), each: setup.truth.iter().map(running).collect() }
    }

    pub fn add(&mut self, toy: &Toy) {
        self.events.add(toy.events as f64);
        if let Some(kind) = toy.failure {
            match self.failures.iter_mut().find(|failure| failure.0 == kind) {
                Some(failure) => failure.1 += 1,
                None => self.failures.push((kind, 1)),
            }
            return;
        }
        for (running, &[value, error]) in self.each.iter_mut().zip(&toy.estimates) {
            let pull = (value - running.truth) / error;
            running.moments.iter_mut().zip([value, error, pull]).for_each(|(moments, it)| moments.add(it));
            if pull.abs() < FARTHEST {
                running.histogram[(((pull / FARTHEST + 1.0) * 0.5 * BINS as f64) as usize).min(BINS - 1)] += 1;
            }
        }
    }

    pub fn finish(self, setup: &Setup, compile_time: Duration, run_time: Duration) -> Study {
        let (toys, failed) = (self.events.count as usize, self.failures.iter().map(|failure| failure.1).sum::<usize>());
        let pulls = |(Running { truth, moments, histogram }, (name, _)): (Running, &(String, f64))| {
            let ([[mean, spread], [mean_error, _], [pull_mean, pull_width]], valid) =
                (moments.map(Moments::summary), toys - failed);
            Pulls {
                name: name.clone(),
                pull_mean_error: pull_width / (valid as f64).sqrt(),
                pull_width_error: pull_width / (2.0 * (valid as f64 - 1.0)).sqrt(),
                outliers: valid - histogram.iter().sum::<usize>(),
                truth,
                mean,
                spread,
                mean_error,
                pull_mean,
                pull_width,
                histogram,
            }
        };
        let mut parameters: Vec<Pulls> = self.each.into_iter().zip(&setup.truth).map(pulls).collect();
        let (derived, mut warnings) = (parameters.split_off(setup.free), setup.warnings.clone());
        let reasons =
            self.failures.iter().map(|(kind, count)| format!("{} {}", grouped(*count), kind.headline().to_lowercase()));
        let reasons = reasons.collect::<Vec<_>>().join(", ");
        warnings.extend((failed != 0).then(|| {
            format!("{} of {} failed ({reasons}); the figures are of the others", grouped(failed), count(toys, "fit"))
        }));
        let (failures, mean_events) = (self.failures, self.events.mean);
        Study { toys, failed, failures, mean_events, parameters, derived, warnings, compile_time, run_time }
    }
}

impl Pulls {
    fn mean_and_width(&self) -> [String; 2] {
        [(self.pull_mean, self.pull_mean_error), (self.pull_width, self.pull_width_error)].map(|(value, error)| {
            if error.is_normal() {
                format!("{} ± {}", to_error(value, error), to_error(error, error))
            } else {
                "-".to_owned()
            }
        })
    }

    /// The histogram of the pulls, under a unit Gaussian.
    pub fn figure(&self) -> Figure {
        let (width, all) = (2.0 * FARTHEST / BINS as f64, self.histogram.iter().sum::<usize>() + self.outliers);
        let point = |(bin, &count): (usize, &usize)| {
            let (x, bar) = (width * (bin as f64 + 0.5) - FARTHEST, (count as f64).sqrt());
            Point { x, half_width: 0.5 * width, y: count as f64, below: bar, above: bar }
        };
        let along = (-100..=100).map(|step| f64::from(step) * FARTHEST / 100.0);
        let gaussian = along.map(|x| [x, all as f64 * width * (-0.5 * x * x).exp() / TAU.sqrt()]).collect();
        let [mean, spread] = self.mean_and_width();
        let beyond = if self.outliers == 0 {
            String::new()
        } else {
            format!("\n{} beyond ±{FARTHEST}", grouped(self.outliers))
        };
        Figure::new(
            Axis::new(&format!("Pull of {}", self.name)).range(-FARTHEST, FARTHEST),
            Axis::new(&format!("Toys / {width}")),
        )
        .points("Toys", self.histogram.iter().enumerate().map(point).collect())
        .curve(Curve::new("Unit Gaussian", gaussian))
        .note(&format!("mean = {mean}\nwidth = {spread}{beyond}"))
    }
}

impl Study {
    /// Whether so few fits failed, at most 5%, that the others are a fair sample.
    pub fn is_valid(&self) -> bool {
        self.failed as f64 <= TOLERATED_FAILURES * self.toys as f64
    }
}

impl fmt::Display for Study {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_valid() {
            writeln!(f, "MANY FAILED FITS: the pulls of the others are no fair sample.")?;
        }
        self.warnings.iter().try_for_each(|warning| writeln!(f, "Warning: {warning}."))?;
        let (events, seconds) = (significant(self.mean_events, 6), significant(self.run_time.as_secs_f64(), 2));
        writeln!(
            f,
            "{} of {events} events on average, in {seconds} s; {} failed",
            count(self.toys, "toy"),
            grouped(self.failed)
        )?;
        let row = |pulls: &Pulls| {
            let rounded = |value: f64| {
                if pulls.spread.is_normal() { to_error(value, 0.1 * pulls.spread) } else { significant(value, 6) }
            };
            let numbers = [pulls.mean, pulls.spread, pulls.mean_error].map(rounded);
            [pulls.name.clone(), significant(pulls.truth, 7)].into_iter().chain(numbers).chain(pulls.mean_and_width())
        };
        for (title, all) in [("Parameter", &self.parameters), ("Derived", &self.derived)] {
            let heading = [title, "True", "Mean", "Spread", "Mean error", "Pull mean", "Pull width"];
            if !all.is_empty() {
                write!(f, "\n{}", table(heading, 1, all.iter().map(row)))?;
            }
        }
        Ok(())
    }
}
