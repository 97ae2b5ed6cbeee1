//! A model as its user wrote it: observables, parameters and formulas, checked but not yet bound to data.

mod blinding;
mod builder;
mod category;
mod channel;
mod columns;
mod constraint;
pub(crate) mod dalitz;
mod definitions;
mod evaluate;
mod file;
mod formula;
mod histogram;
mod keys;
mod read;
mod source;
mod template;
mod variables;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub use blinding::Blinding;
pub use builder::ModelBuilder;
pub use category::Category;
pub(crate) use channel::{CATEGORY_COLUMN, Channel, Content};
pub use constraint::Constraint;
pub(crate) use constraint::Gaussian;
pub(crate) use definitions::Definitions;
pub(crate) use formula::{Formula, Origin, Place};
use hadrix_config::File;
use hadrix_expr::suggest;
pub use keys::Cost;
pub(crate) use read::Purpose;
use source::Source;
pub use template::Template;
pub use variables::{Observable, Parameter};
pub(crate) use variables::{bin_of, equal_edges, hull};

use crate::shapes::Shape;
use crate::{Error, FitResult};

/// Observables, parameters, and the formula of a density in them, or one for each category.
#[derive(Clone)]
pub struct Model {
    pub(crate) observables: Vec<Observable>,
    pub(crate) parameters: Arc<[Parameter]>,
    /// At least one.
    pub(crate) channels: Vec<Channel>,
    pub(crate) constraints: Vec<Gaussian>,
    pub(crate) blinding: Option<Blinding>,
    /// Whether [`for_generated`](Self::for_generated) took away a cut, a weight or an observable's formula.
    lost_selection: bool,
    /// About the files of its templates.
    pub(crate) notes: Vec<String>,
    /// What it was made from, to be saved.
    source: Arc<(ModelBuilder, Vec<Category>)>,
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
        let shape: Arc<dyn Shape> = Arc::new(shape);
        self.channels.iter_mut().for_each(|channel| channel.shapes.insert(0, shape.clone()));
        self
    }

    /// Changes a free parameter's start, or a fixed one's value.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), Error> {
        let (index, mut parameters) = (self.parameter_index(name)?, self.parameters.to_vec());
        parameters[index].start = value;
        parameters[index].check().map_err(Error::Unsuitable)?;
        self.replace_parameters(parameters);
        Ok(())
    }

    /// The model with the values of `result` as its starts.
    ///
    /// # Errors
    /// If the result is of another model.
    pub fn fitted(&self, result: &FitResult) -> Result<Self, Error> {
        let mut model = self.clone();
        result.parameters.iter().try_for_each(|parameter| model.set(&parameter.name, parameter.value))?;
        Ok(model)
    }

    /// The model for a table that its [`generator`](Self::generator) made: it has no cut, weight, blinding or simulation, no
    /// observable is computed, and the column `category` gives each row's category.
    #[must_use]
    pub fn for_generated(self) -> Self {
        let lost_selection = self.lost_selection || self.channels.iter().any(Channel::has_selection);
        let channels = self.channels.into_iter().map(Channel::for_generated).collect();
        Self { channels, blinding: None, lost_selection, ..self }
    }

    /// The observables, in the order in which they were declared.
    pub fn observables(&self) -> &[Observable] {
        &self.observables
    }

    /// The free and fixed parameters, in the order in which they were declared.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The names of the categories, if it has any.
    pub fn categories(&self) -> impl Iterator<Item = &str> + Clone {
        self.channels.iter().filter_map(|channel| channel.name.as_deref())
    }

    /// The files of its templates and simulations, and the one that has its secret.
    #[doc(hidden)]
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let builder = &self.source.0;
        let keeper = builder.blinding.as_ref().and_then(|blinding| blinding.keeper.as_ref());
        let sources =
            builder.templates.iter().map(|it| &it.source).chain(builder.decays.iter().map(|it| &it.simulation));
        sources.flatten().flat_map(Source::paths).chain(keeper).map(|path| &**path)
    }

    /// Each category, or `None` for a model without any, with each of its observables, and with the third squared
    /// mass of each Dalitz plot, such as `d0.m23_sq`.
    pub fn projections(&self) -> impl Iterator<Item = (Option<&str>, &str)> {
        self.channels.iter().flat_map(|channel| channel.projections().map(|name| (channel.name.as_deref(), name)))
    }

    /// Each category likewise, with the first observable of each of its Dalitz plots.
    #[doc(hidden)]
    pub fn dalitz_plots(&self) -> impl Iterator<Item = (Option<&str>, &str)> {
        self.channels.iter().flat_map(|it| it.plots().map(|decay| (it.name.as_deref(), decay.observables[0].as_str())))
    }

    /// Whether the model's integral is the expected number of events, in every category.
    pub fn is_extended(&self) -> bool {
        self.channels.iter().all(|channel| channel.extended)
    }

    /// Whether it hides the value of a parameter.
    #[doc(hidden)]
    pub fn is_blinded(&self) -> bool {
        self.blinding.is_some()
    }

    /// Whether a likelihood in it has weights. Its rise then has no statistical meaning, as Minos would need.
    pub fn is_weighted(&self) -> bool {
        self.channels.iter().any(Channel::is_weighted)
    }

    pub(crate) fn replace_parameters(&mut self, parameters: Vec<Parameter>) {
        self.parameters = parameters.into();
        self.channels.iter_mut().for_each(|channel| channel.parameters = self.parameters.clone());
    }

    pub(crate) fn parameter_index(&self, name: &str) -> Result<usize, Error> {
        place_among(self.parameters.iter().map(|parameter| parameter.name.as_str()), name, ["parameter", "parameters"])
    }

    pub(crate) fn category_index(&self, name: &str) -> Result<usize, Error> {
        place_among(self.categories(), name, ["category", "categories"])
    }

    /// The channels of these categories, or all if none is named.
    pub(crate) fn indices_of(&self, categories: &[&str]) -> Result<Vec<usize>, Error> {
        match categories {
            [] => Ok((0..self.channels.len()).collect()),
            _ => categories.iter().map(|name| self.category_index(name)).collect(),
        }
    }

    pub(crate) fn free(&self) -> impl Iterator<Item = &Parameter> + Clone {
        self.parameters.iter().filter(|parameter| !parameter.fixed)
    }

    pub(crate) fn starts(&self) -> Vec<f64> {
        self.free().map(|parameter| parameter.start).collect()
    }

    /// For each free parameter that is blinded, what is added to its true value.
    pub(crate) fn offsets(&self) -> Vec<Option<f64>> {
        self.free().map(|parameter| self.blinding.as_ref()?.offset(&parameter.name)).collect()
    }
}

fn place_among<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    name: &str,
    [singular, plural]: [&str; 2],
) -> Result<usize, Error> {
    names.clone().position(|known| known == name).ok_or_else(|| {
        let advice = suggest::advice(name, plural, names).unwrap_or_else(|| "it has none".to_owned());
        Error::Unsuitable(format!("the model has no {singular} `{name}`; {advice}"))
    })
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("observables", &self.observables)
            .field("parameters", &self.parameters)
            .field("formulas", &self.channels.iter().map(|channel| channel.formula.text()).collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
