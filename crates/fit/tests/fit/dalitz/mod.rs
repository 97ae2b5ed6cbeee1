//! Three-body decays.

mod analyses;
mod engines;
mod files;
mod line_shapes;
mod normalisation;
mod results;

use hadrix_fit::dalitz::{Component, Decay, DecayResult, LineShape};
use hadrix_fit::{Fit, FitResult, Model, ModelBuilder, Table};
use hadrix_test_support::cpu;

use crate::fixture::{column, declare, table};

pub const EXAMPLE: &str = include_str!("../../../../../docs/examples/d0_pipipi0.toml");
const D0: f64 = 1.86484;
const PIONS: [f64; 3] = [0.1349766, 0.13957018, 0.13957018];
/// Three different masses.
const UNLIKE: [f64; 3] = [0.497611, 0.13957, 0.134977];

fn resonance(name: &str, pair: u32, spin: u32, mass: impl ToString, width: impl ToString) -> Component {
    let component = Component::new(name, LineShape::BreitWigner).pair(pair).spin(spin);
    component.with("mass", mass.to_string()).with("width", width.to_string())
}

fn decay(daughters: [f64; 3], components: impl IntoIterator<Item = Component>) -> Decay {
    components.into_iter().fold(Decay::new("d", D0, daughters).radii(1.5, 5.0), Decay::component)
}

fn plane(parameters: &[(&str, f64)]) -> ModelBuilder {
    declare(&[("m12_sq", 0.0, 3.5), ("m13_sq", 0.0, 3.5)], parameters)
}

/// The coefficients of [`rhos`].
const RHOS: [(&str, f64); 4] = [("a", 0.7), ("b", 0.2), ("c", 1.5), ("e", -1.0)];

fn rhos() -> Decay {
    let rho = |name, pair| resonance(name, pair, 1, 0.775, 0.15);
    let scalar = resonance("f0", 23, 0, 0.98, 0.07).coefficient("c", "e");
    decay(PIONS, [rho("plus", 12), rho("minus", 13).coefficient("a", "b"), scalar])
}

fn points(at: &[[f64; 2]]) -> Table {
    let [s12, s13] = [0, 1].map(|axis| at.iter().map(|point| point[axis]).collect::<Vec<_>>());
    table(&[("m12_sq", &s12), ("m13_sq", &s13)])
}

fn draw(model: &Model, events: usize) -> Table {
    model.generator().events(events).seed(7).threads(1).generate().unwrap()
}

fn flat(daughters: [f64; 3], events: usize) -> Table {
    draw(&plane(&[]).decay(decay(daughters, [])).build("d").unwrap(), events)
}

fn fitted(model: &Model, data: &Table) -> FitResult {
    Fit::new(model, data, &cpu()).unwrap().minimize().unwrap()
}

fn at_start(model: &Model, data: &Table) -> DecayResult {
    Fit::new(model, data, &cpu()).unwrap().at_start().unwrap().categories.remove(0).decays.remove(0)
}

/// That of one component, or of the whole decay for an empty name, at each point.
fn amplitudes(model: &Model, decay: &str, name: &str, points: &Table) -> Vec<[f64; 2]> {
    let (all, dot) = (model.amplitudes(decay, points).unwrap(), if name.is_empty() { "" } else { "." });
    column(&all, &format!("{name}{dot}re"))
        .into_iter()
        .zip(column(&all, &format!("{name}{dot}im")))
        .map(Into::into)
        .collect()
}

#[track_caller]
fn assert_complex(found: [f64; 2], expected: [f64; 2], tolerance: f64, what: &str) {
    let miss = (found[0] - expected[0]).hypot(found[1] - expected[1]);
    assert!(miss <= tolerance * expected[0].hypot(expected[1]), "{what}: found {found:?}, expected {expected:?}");
}

/// Every free parameter is within four errors of its start.
#[track_caller]
fn assert_recovered(model: &Model, result: &FitResult) {
    assert!(result.is_valid(), "{result}");
    for (truth, found) in model.parameters().iter().zip(&result.parameters) {
        assert!((found.value - truth.start()).abs() <= 4.0 * found.error, "{}: {result}", found.name);
    }
}

/// What `xtask/scripts/amplitude_values.py` has computed.
fn published() -> serde_json::Value {
    serde_json::from_str(include_str!("../data/amplitudes.json")).unwrap()
}

fn pair(value: &serde_json::Value) -> [f64; 2] {
    [0, 1].map(|part| value[part].as_f64().unwrap())
}

pub use engines::{everything, mixing};
