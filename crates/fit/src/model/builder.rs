//! Collects the parts of a model, from Rust or from a file, and checks them.

use std::collections::HashMap;

use super::formula::Written;
use super::{Definitions, Model, Observable, Parameter, Place};
use crate::{Error, shapes};

const MAX_OBSERVABLES: usize = 32;
const MAX_PARAMETERS: usize = 2_000;

/// The parts of a [`Model`]. Each method stands for the table or key of the same meaning in a model file.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ModelBuilder {
    pub(super) observables: Vec<Observable>,
    pub(super) parameters: Vec<Parameter>,
    pub(super) definitions: Vec<(String, Place, Written)>,
    pub(super) cut: Option<Written>,
    pub(super) extended: bool,
}

impl ModelBuilder {
    /// Adds an observable.
    pub fn observable(mut self, observable: Observable) -> Self {
        self.observables.push(observable);
        self
    }

    /// Adds a parameter.
    pub fn parameter(mut self, parameter: Parameter) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// Names an expression: a derived parameter, a condition, or a part of the density.
    pub fn define(mut self, name: impl Into<String>, formula: impl Into<String>) -> Self {
        let name = name.into();
        let role = format!("the definition of `{name}`");
        self.definitions.push((name, Place::Code, Written::Code { role, text: formula.into() }));
        self
    }

    /// Fits only the rows for which `condition` holds.
    pub fn cut(self, condition: impl Into<String>) -> Self {
        Self { cut: Some(Written::Code { role: "the cut".to_owned(), text: condition.into() }), ..self }
    }

    /// Whether the model's integral is the expected number of events. By default it is not.
    pub fn extended(self, extended: bool) -> Self {
        Self { extended, ..self }
    }

    /// The model whose density is `formula`.
    ///
    /// # Errors
    /// At the first fault that shows without data, such as a start outside its limits.
    pub fn build(self, formula: impl Into<String>) -> Result<Model, Error> {
        self.finish(Written::Code { role: "the model".to_owned(), text: formula.into() })
    }

    pub(super) fn finish(mut self, formula: Written) -> Result<Model, Error> {
        let formula = formula.parse()?;
        if self.observables.is_empty() {
            let help = "declare one with its range, as in [observables] x = { range = [0, 10] }";
            return Err(formula.error("the model has no observables", Some(help)));
        }
        self.check_names()?;
        for observable in &self.observables {
            observable.check().map_err(|message| observable.place.error(&message, None))?;
        }
        for parameter in &self.parameters {
            parameter.check().map_err(|message| parameter.place.error(&message, None))?;
        }
        let sources =
            self.observables.iter_mut().map(|observable| observable.source.take().map(Written::parse).transpose());
        let sources = sources.collect::<Result<Vec<_>, _>>()?;
        let definitions = self.definitions.into_iter().map(|(name, _, written)| Ok((name, written.parse()?)));
        let computed = self.observables.iter().zip(&sources);
        let computed = computed.filter_map(|(observable, source)| Some((observable.name.clone(), source.clone()?)));
        Ok(Model {
            definitions: Definitions::new(definitions.collect::<Result<_, Error>>()?, computed.collect())?,
            observables: self.observables,
            parameters: self.parameters,
            sources,
            formula,
            cut: self.cut.map(Written::parse).transpose()?,
            extended: self.extended,
            shapes: shapes::built_in(),
            lost_selection: false,
        })
    }

    fn check_names(&self) -> Result<(), Error> {
        if let Some(extra) = self.observables.get(MAX_OBSERVABLES) {
            return Err(extra.place.error(&format!("there are more than {MAX_OBSERVABLES} observables"), None));
        }
        if let Some(extra) = self.parameters.get(MAX_PARAMETERS) {
            return Err(extra.place.error(&format!("there are more than {MAX_PARAMETERS} parameters"), None));
        }
        let observables = self.observables.iter().map(|it| (&it.name, &it.place, "an observable"));
        let parameters = self.parameters.iter().map(|it| (&it.name, &it.place, "a parameter"));
        let definitions = self.definitions.iter().map(|(name, place, _)| (name, place, "a definition"));
        let mut seen = HashMap::new();
        for (name, place, role) in observables.chain(parameters).chain(definitions) {
            if name.trim().is_empty() || name.contains(|c: char| c.is_control() || c == '`') {
                return Err(place.error(&format!("the name of {role} must be printable text without backticks"), None));
            }
            if let Some(earlier) = seen.insert(name, role) {
                return Err(place.error(&format!("`{name}` is already the name of {earlier}"), None));
            }
        }
        Ok(())
    }
}
