//! A part of the data with a model of its own, as its user describes it.

use super::formula::Written;
use super::keys::{Cost, Keys, key_setters};
use super::{Observable, Place};

/// A part of the data with its own density, in a simultaneous fit. What it does not set is as for the whole model.
#[derive(Clone, Debug)]
#[must_use]
pub struct Category {
    pub(super) name: String,
    pub(super) when: Option<Written>,
    pub(super) observables: Vec<Observable>,
    pub(super) keys: Keys,
    pub(super) place: Place,
}

impl Category {
    /// With the density `formula`. It needs [`when`](Self::when), or [a table of its own](crate::Data::with).
    pub fn new(name: impl Into<String>, formula: impl Into<String>) -> Self {
        let name = name.into();
        let keys = Keys { model: Some(Written::code(format!("the model of `{name}`"), formula)), ..Keys::default() };
        Self { name, when: None, observables: Vec::new(), keys, place: Place::Code }
    }

    /// It has the rows for which `condition` holds.
    pub fn when(self, condition: impl Into<String>) -> Self {
        Self { when: Some(Written::code(format!("the condition of `{}`", self.name), condition)), ..self }
    }

    /// Takes the place of the model's observable of the same name, to give it another range or other bins.
    pub fn observable(mut self, observable: Observable) -> Self {
        self.observables.retain(|earlier| earlier.name != observable.name);
        self.observables.push(observable);
        self
    }

    key_setters!();
}
