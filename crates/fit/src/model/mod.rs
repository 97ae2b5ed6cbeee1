//! A model as its user wrote it: observables, parameters and formulas, checked but not yet bound to data.

mod builder;
mod columns;
mod definitions;
mod file;
mod formula;
mod variables;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub use builder::ModelBuilder;
pub(crate) use definitions::Definitions;
pub(crate) use formula::{Formula, Origin, Place};
use hadrix_config::File;
use hadrix_expr::suggest;
use hadrix_tables::Table;
pub use variables::{Observable, Parameter};

use crate::Error;
use crate::density::Density;
use crate::shapes::Shape;

/// Observables, parameters, and the formula of a density in them.
#[derive(Clone)]
pub struct Model {
    pub(crate) observables: Vec<Observable>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) definitions: Definitions,
    /// For each observable, how it is computed, unless it is the column of its name.
    pub(crate) sources: Vec<Option<Formula>>,
    pub(crate) formula: Formula,
    pub(crate) cut: Option<Formula>,
    pub(crate) extended: bool,
    pub(crate) shapes: Vec<Arc<dyn Shape>>,
    /// Whether [`for_generated`](Self::for_generated) took away a cut or an observable's formula.
    lost_selection: bool,
}

impl Model {
    /// Starts a model in Rust.
    pub fn builder() -> ModelBuilder {
        ModelBuilder::default()
    }

    /// Reads a model file.
    ///
    /// # Errors
    /// At the first fault that shows without data, such as an unknown key or a definition that refers to itself.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        file::read(&File::read(path.as_ref())?)
    }

    /// As [`read`](Self::read), for the text of a model file that messages will call `name`.
    pub fn parse(text: &str, name: &str) -> Result<Self, Error> {
        file::read(&File::new(text, name)?)
    }

    /// Lets the formulas call `shape`, in place of any other of its name.
    #[must_use]
    pub fn with_shape(mut self, shape: impl Shape) -> Self {
        self.shapes.insert(0, Arc::new(shape));
        self
    }

    /// Changes a free parameter's start, or a fixed one's value.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), Error> {
        let index = self.parameter_index(name)?;
        let changed = Parameter { start: value, ..self.parameters[index].clone() };
        changed.check().map_err(Error::Unsuitable)?;
        self.parameters[index] = changed;
        Ok(())
    }

    /// The model for a table that its [`generator`](Self::generator) made: no cut, and no observable is computed.
    #[must_use]
    pub fn for_generated(self) -> Self {
        let lost_selection = self.lost_selection || self.cut.is_some() || self.sources.iter().any(Option::is_some);
        let (sources, definitions) = (vec![None; self.observables.len()], self.definitions.without_observables());
        Self { cut: None, sources, definitions, lost_selection, ..self }
    }

    /// The observables, in the order in which they were declared.
    pub fn observables(&self) -> &[Observable] {
        &self.observables
    }

    /// The free and fixed parameters, in the order in which they were declared.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Whether the model's integral is the expected number of events.
    pub fn is_extended(&self) -> bool {
        self.extended
    }

    /// The normalised density at each row of `points`, at the starting values. No range or cut applies.
    pub fn density(&self, points: &Table) -> Result<Vec<f64>, Error> {
        let model = self.clone().for_generated();
        model.require_table(points)?;
        let density = Density::new(&model, points)?;
        let names = model.observables.iter().map(|observable| &observable.name).chain(&density.conditions);
        let columns: Vec<_> = names.map(|name| crate::events::numbers(points, name)).collect();
        let columns: Vec<&[f64]> = columns.iter().map(|column| &**column).collect();
        Ok(density.at(&model.starts()).rows(density.normalised, &columns))
    }

    pub(crate) fn parameter_index(&self, name: &str) -> Result<usize, Error> {
        let names = self.parameters.iter().map(|parameter| parameter.name.as_str());
        names.clone().position(|known| known == name).ok_or_else(|| {
            let advice = suggest::advice(name, "parameters", names).unwrap_or_else(|| "it has none".to_owned());
            Error::Unsuitable(format!("the model has no parameter `{name}`; {advice}"))
        })
    }

    pub(crate) fn place_of(&self, origin: &Origin) -> Place {
        let named = self.definitions.all().into_iter().find(|(name, _)| Some(*name) == origin.definition.as_deref());
        named.map_or(&self.formula, |(_, formula)| formula).place(origin.span.clone())
    }

    pub(crate) fn free(&self) -> impl Iterator<Item = &Parameter> + Clone {
        self.parameters.iter().filter(|parameter| !parameter.fixed)
    }

    pub(crate) fn starts(&self) -> Vec<f64> {
        self.free().map(|parameter| parameter.start).collect()
    }

    pub(crate) fn declared_names(&self) -> impl Iterator<Item = &str> + Clone {
        let observables = self.observables.iter().map(|observable| observable.name.as_str());
        observables
            .chain(self.parameters.iter().map(|parameter| parameter.name.as_str()))
            .chain(self.definitions.names())
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("observables", &self.observables)
            .field("parameters", &self.parameters)
            .field("formula", &self.formula.text())
            .finish_non_exhaustive()
    }
}
