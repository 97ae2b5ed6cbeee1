//! A three-body decay, as its user describes it.

mod checked;
mod component;
mod variables;

use std::fmt::Display;
use std::path::PathBuf;

pub(crate) use checked::{CheckedComponent, CheckedDecay};
pub use component::{Component, LineShape};
use hadrix_tables::Table;

use super::Place;
use super::formula::Written;
use super::keys::Keys;
use super::source::Source;

/// Whose formulas to follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Convention {
    /// Those of the PDG and the original papers.
    #[default]
    Published,
    /// GooFit 2.4's, with its departures from those, to check old results.
    GooFit,
}

/// Where the bachelor's momentum is taken for the parent's barrier factor. Both are published.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Frame {
    /// Where the resonance is at rest.
    #[default]
    Resonance,
    /// Where the parent is.
    Parent,
}

/// The decay of a particle without spin to three others. Each method stands for the key of the same name.
///
/// Without components it is flat over the Dalitz plot.
#[derive(Clone, Debug)]
#[must_use]
pub struct Decay {
    pub(super) name: String,
    pub(super) parent: f64,
    pub(super) daughters: [f64; 3],
    pub(super) observables: [String; 2],
    pub(super) radii: [Option<f64>; 2],
    pub(super) convention: Convention,
    pub(super) frame: Frame,
    pub(super) identical: Option<u32>,
    pub(super) square: u32,
    pub(super) polar: bool,
    pub(super) coherent: bool,
    pub(super) efficiency: Option<Written>,
    pub(super) veto: Option<Written>,
    pub(super) grid: Option<[usize; 2]>,
    pub(super) simulation: Option<Source>,
    /// The simulation's cut and weight.
    pub(super) keys: Keys,
    pub(super) components: Vec<Component>,
    pub(super) place: Place,
}

impl Decay {
    /// With the masses in GeV, and the observables `m12_sq` and `m13_sq`.
    pub fn new(name: impl Into<String>, parent: f64, daughters: [f64; 3]) -> Self {
        let (radii, convention, frame, identical, efficiency, veto, grid, simulation, keys, components, place) =
            Default::default();
        Self {
            name: name.into(),
            observables: ["m12_sq", "m13_sq"].map(String::from),
            square: 12,
            polar: false,
            coherent: true,
            parent,
            daughters,
            radii,
            convention,
            frame,
            identical,
            efficiency,
            veto,
            grid,
            simulation,
            keys,
            components,
            place,
        }
    }

    fn written(&self, key: &str, formula: impl Display) -> Option<Written> {
        Some(Written::code(format!("the {key} of `{}`", self.name), formula.to_string()))
    }

    /// Adds a term to the amplitude.
    pub fn component(mut self, component: Component) -> Self {
        self.components.push(component);
        self
    }

    /// The observables that are the squared masses of the pairs 12 and 13.
    pub fn observables(self, s12: impl Into<String>, s13: impl Into<String>) -> Self {
        Self { observables: [s12.into(), s13.into()], ..self }
    }

    /// Those of the resonances' and the parent's barrier factors, in 1/GeV. A component with spin needs them.
    pub fn radii(self, radius: f64, parent_radius: f64) -> Self {
        Self { radii: [Some(radius), Some(parent_radius)], ..self }
    }

    /// Whose formulas to follow.
    pub fn convention(self, convention: Convention) -> Self {
        Self { convention, ..self }
    }

    /// Where the bachelor's momentum is taken.
    pub fn frame(self, frame: Frame) -> Self {
        Self { frame, ..self }
    }

    /// The daughters that are identical bosons, such as 23 or 123. Each component is summed over their exchanges.
    pub fn identical(self, daughters: u32) -> Self {
        Self { identical: Some(daughters), ..self }
    }

    /// The pair of the square Dalitz variables, which is 12 by default.
    pub fn square(self, square: u32) -> Self {
        Self { square, ..self }
    }

    /// Whether complex numbers are a magnitude and a phase, and not a real and an imaginary part.
    pub fn polar(self, polar: bool) -> Self {
        Self { polar, ..self }
    }

    /// Whether the components interfere, as they do by default. Those of a background may not.
    pub fn coherent(self, coherent: bool) -> Self {
        Self { coherent, ..self }
    }

    /// Multiplies the squared amplitude by a formula, which may call templates.
    pub fn efficiency(self, formula: impl Display) -> Self {
        Self { efficiency: self.written("efficiency", formula), ..self }
    }

    /// Takes the places where `condition` holds out of the data and out of every density on this Dalitz plot.
    pub fn veto(self, condition: impl Display) -> Self {
        Self { veto: self.written("veto", condition), ..self }
    }

    /// Integrates on the centres of equal cells over the observables' ranges, as GooFit does.
    pub fn grid(self, cells: [usize; 2]) -> Self {
        Self { grid: Some(cells), ..self }
    }

    /// Integrates on the events of these tables, which were generated flat and then selected as the data were.
    pub fn simulation(self, paths: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        Self { simulation: Some(Source::Files(paths.into_iter().map(Into::into).collect())), ..self }
    }

    /// Or on those of a table.
    pub fn simulation_table(self, table: Table) -> Self {
        Self { simulation: Some(Source::Table(table.into())), ..self }
    }

    /// Takes only those of them for which `condition` holds.
    pub fn simulation_cut(mut self, condition: impl Display) -> Self {
        self.keys.cut = self.written("simulation's cut", condition);
        self
    }

    /// Gives each of them a weight.
    pub fn simulation_weight(mut self, formula: impl Display) -> Self {
        self.keys.weight = self.written("simulation's weight", formula);
        self
    }
}
