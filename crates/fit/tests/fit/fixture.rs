//! Short ways to write models and tables, and the checks that many tests share.

use std::f64::consts::{SQRT_2, TAU};
use std::fmt::Display;

use hadrix_fit::{
    CaveatKind, Device, Engine, Fit, FitResult, Model, ModelBuilder, Objective, Observable, Order, Parameter, Table,
};
use hadrix_test_support::{cpu, gpu};

pub const ENGINES: [Engine; 2] = [Engine::Fused, Engine::Table];

/// Observables with their ranges, and free parameters with their starts.
pub fn declare(observables: &[(&str, f64, f64)], parameters: &[(&str, f64)]) -> ModelBuilder {
    let observables = observables.iter().map(|&(name, low, high)| Observable::new(name, low, high));
    let parameters = parameters.iter().map(|&(name, start)| Parameter::new(name, start));
    parameters.fold(observables.fold(Model::builder(), ModelBuilder::observable), ModelBuilder::parameter)
}

/// As [`declare`], for `x` from 0 to 10.
pub fn in_x(parameters: &[(&str, f64)]) -> ModelBuilder {
    declare(&[("x", 0.0, 10.0)], parameters)
}

pub fn table(columns: &[(&str, &[f64])]) -> Table {
    columns.iter().fold(Table::new(), |table, &(name, values)| table.with(name, values.to_vec()).unwrap())
}

pub fn starts(model: &Model) -> Vec<f64> {
    model.parameters().iter().filter(|parameter| !parameter.is_fixed()).map(Parameter::start).collect()
}

/// The CPU, and the GPU if this run uses one.
pub fn devices() -> Vec<Device> {
    [cpu()].into_iter().chain(gpu()).collect()
}

/// A fit with each engine on each of `devices`, and what to call it in a message.
pub fn fits_on(devices: &[Device], model: &Model, data: &Table) -> Vec<(String, Fit)> {
    let fit = |device: &Device, engine: Engine| {
        let label = format!("{} on {}", engine.name(), device.kind());
        let fit = Fit::with_engine(model, data, device, engine).unwrap_or_else(|error| panic!("{label}: {error}"));
        (label, fit)
    };
    devices.iter().flat_map(|device| ENGINES.map(|engine| fit(device, engine))).collect()
}

/// On every device. Each new model costs two compilations on a GPU.
pub fn fits(model: &Model, data: &Table) -> Vec<(String, Fit)> {
    fits_on(&devices(), model, data)
}

pub fn cpu_fits(model: &Model, data: &Table) -> Vec<(String, Fit)> {
    fits_on(&[cpu()], model, data)
}

/// The value and the error of a parameter.
pub fn estimate(result: &FitResult, name: &str) -> (f64, f64) {
    let parameter = result.parameter(name).unwrap();
    (parameter.value, parameter.error)
}

pub fn has_caveat(result: &FitResult, kind: CaveatKind) -> bool {
    result.caveats.iter().any(|caveat| caveat.kind == kind)
}

pub fn warns(result: &FitResult, words: &str) -> bool {
    result.warnings.iter().any(|warning| warning.contains(words))
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64, what: impl Display) {
    assert!((found - expected).abs() <= tolerance, "{what}: found {found}, expected {expected} within {tolerance:e}");
}

#[track_caller]
pub fn assert_relative(found: f64, expected: f64, tolerance: f64, what: impl Display) {
    assert_near(found, expected, tolerance * expected.abs(), what);
}

/// The value, the gradient and the Hessian, as far as the fit gives them.
pub fn evaluate(fit: &mut Fit, at: &[f64]) -> (f64, Vec<f64>, Vec<f64>) {
    let mut gradient = vec![f64::NAN; if fit.order() >= Order::Gradient { at.len() } else { 0 }];
    let mut hessian = vec![f64::NAN; if fit.order() == Order::Hessian { at.len() * at.len() } else { 0 }];
    (fit.evaluate(at, &mut gradient, &mut hessian).unwrap(), gradient, hessian)
}

/// Holds the gradient against differences of the value, and the Hessian against differences of the gradient. The
/// parameters must vary on a scale of 0.1 or more.
#[track_caller]
pub fn assert_derivatives(fit: &mut Fit, at: &[f64], what: impl Display) {
    let (value, gradient, hessian) = evaluate(fit, at);
    assert_near(value, fit.nll(at).unwrap(), 1e-11 * (1.0 + value.abs()), format_args!("{what}: value at {at:?}"));
    let largest = |values: &[f64]| values.iter().fold(0.0_f64, |most, value| most.max(value.abs()));
    for (p, &slope) in gradient.iter().enumerate() {
        let step = 1e-5;
        let [(above, rising), (below, falling)] = [step, -step].map(|step| {
            let (mut moved, mut slopes) = (at.to_vec(), vec![f64::NAN; at.len()]);
            moved[p] += step;
            fit.evaluate(&moved, &mut slopes, &mut []).unwrap();
            (fit.nll(&moved).unwrap(), slopes)
        });
        let tolerance = 1e-6 * (1.0 + slope.abs()) + 1e-8 * value.abs();
        assert_near(slope, (above - below) / (2.0 * step), tolerance, format_args!("{what}: slope {p} at {at:?}"));
        let row = hessian.chunks(at.len()).nth(p).unwrap_or_default();
        for (q, &entry) in row.iter().enumerate() {
            let (difference, tolerance) = ((rising[q] - falling[q]) / (2.0 * step), 1e-4 * (1.0 + largest(row)));
            assert_near(entry, difference, tolerance, format_args!("{what}: curvature {p}, {q} at {at:?}"));
        }
    }
}

/// Holds every fit's value, and whatever derivatives it gives, against those of the first.
#[track_caller]
pub fn assert_agree(fits: &mut [(String, Fit)], at: &[f64], what: impl Display) {
    let (value, gradient, hessian) = evaluate(&mut fits[0].1, at);
    for (label, fit) in &mut fits[1..] {
        let other = evaluate(fit, at);
        assert_near(other.0, value, 1e-11 * (1.0 + value.abs()), format_args!("{what}: {label} at {at:?}"));
        for (found, expected) in [(&other.1, &gradient), (&other.2, &hessian)] {
            let tolerance = 1e-9 * expected.iter().fold(1.0_f64, |most, value| most.max(value.abs()));
            for (index, (&found, &expected)) in found.iter().zip(expected).enumerate() {
                assert_near(found, expected, tolerance, format_args!("{what}: {label}, derivative {index} at {at:?}"));
            }
        }
    }
}

/// The share of a unit Gaussian below `t`.
pub fn phi(t: f64) -> f64 {
    0.5 * libm::erfc(-t / SQRT_2)
}

/// A Gaussian that is normalised on a range.
pub fn gaussian(x: f64, mu: f64, sigma: f64, [low, high]: [f64; 2]) -> f64 {
    let inside = phi((high - mu) / sigma) - phi((low - mu) / sigma);
    (-0.5 * ((x - mu) / sigma).powi(2)).exp() / (sigma * TAU.sqrt() * inside)
}

/// An exponential likewise.
pub fn exponential(x: f64, lam: f64, [low, high]: [f64; 2]) -> f64 {
    lam * (lam * (x - low)).exp() / (lam * (high - low)).exp_m1()
}

/// The result with each engine on the CPU.
pub fn cpu_results(model: &Model, data: &Table) -> Vec<(String, FitResult)> {
    let result = |(label, mut fit): (String, Fit)| {
        let result = fit.minimize().unwrap_or_else(|error| panic!("{label}: {model:?}: {error}"));
        (label, result)
    };
    cpu_fits(model, data).into_iter().map(result).collect()
}

pub fn column(table: &Table, name: &str) -> Vec<f64> {
    match table.column(name) {
        Some(hadrix_tables::Column::Numbers(values)) => values.to_vec(),
        _ => panic!("there are no numbers called `{name}`"),
    }
}

/// The mean and the standard deviation.
pub fn moments(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt())
}
