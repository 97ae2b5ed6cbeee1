//! Named expressions, in an order in which each can be worked out.

use std::collections::HashMap;

use hadrix_expr::definitions::{self, Cycle};

use super::Formula;
use crate::Error;

#[derive(Clone, Debug)]
struct Entry {
    name: String,
    formula: Formula,
    /// Whether it computes an observable. Its own name then means the column.
    is_observable: bool,
}

/// The definitions and the computed observables of a model. None refers to itself, directly or through others.
#[derive(Clone, Debug)]
pub(crate) struct Definitions {
    entries: Vec<Entry>,
    index: HashMap<String, usize>,
}

impl Definitions {
    pub fn new(definitions: Vec<(String, Formula)>, observables: Vec<(String, Formula)>) -> Result<Self, Error> {
        let entry = |is_observable| move |(name, formula)| Entry { name, formula, is_observable };
        let entries: Vec<_> =
            definitions.into_iter().map(entry(false)).chain(observables.into_iter().map(entry(true))).collect();
        let index = entries.iter().enumerate().map(|(index, entry)| (entry.name.clone(), index)).collect();
        let definitions = Self { entries, index };
        match definitions.order(0..definitions.entries.len(), true) {
            Ok(_) => Ok(definitions),
            Err(cycle) => Err(definitions.cycle_error(&cycle)),
        }
    }

    pub fn without_observables(mut self) -> Self {
        // They come last, so the others keep their places.
        self.entries.retain(|entry| !entry.is_observable);
        self.index.retain(|_, index| *index < self.entries.len());
        self
    }

    /// The names of the definitions, in the order in which they were written.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.entries.iter().filter(|entry| !entry.is_observable).map(|entry| entry.name.as_str())
    }

    /// Every definition, each after those that it needs.
    pub fn all(&self) -> Vec<(&str, &Formula)> {
        self.listed(0..self.names().count(), false)
    }

    /// The definitions that `formulas` need, each after those that it needs. Observables are taken as given.
    pub fn needed_by<'a>(&self, formulas: impl IntoIterator<Item = &'a Formula>) -> Vec<(&str, &Formula)> {
        let roots: Vec<_> = formulas.into_iter().flat_map(|formula| self.used_by(formula, false)).collect();
        self.listed(roots, false)
    }

    /// The names of the computed observables.
    pub fn computed(&self) -> impl Iterator<Item = &str> + Clone {
        self.entries.iter().filter(|entry| entry.is_observable).map(|entry| entry.name.as_str())
    }

    /// As [`needed_by`](Self::needed_by), with those of `observables` that are computed, and any others on the way.
    pub fn with_observables<'a>(
        &self,
        observables: impl IntoIterator<Item = &'a str>,
        formulas: impl IntoIterator<Item = &'a Formula>,
    ) -> Vec<(&str, &Formula)> {
        let observables = observables.into_iter().filter_map(|name| self.index.get(name).copied());
        self.listed(observables.chain(formulas.into_iter().flat_map(|formula| self.used_by(formula, true))), true)
    }

    /// The names in `formula` and in the definitions that it needs, some more than once.
    pub fn names_in<'a>(&'a self, formula: &'a Formula) -> impl Iterator<Item = &'a str> {
        let formulas = self.needed_by([formula]).into_iter().map(|(_, formula)| formula).chain([formula]);
        formulas.flat_map(|formula| formula.ast.variables()).map(|(name, _)| name)
    }

    fn listed(&self, roots: impl IntoIterator<Item = usize>, observables: bool) -> Vec<(&str, &Formula)> {
        let entries = self.order(roots, observables).unwrap_or_default().into_iter().map(|index| &self.entries[index]);
        entries.map(|entry| (entry.name.as_str(), &entry.formula)).collect()
    }

    fn used_by(&self, formula: &Formula, observables: bool) -> Vec<usize> {
        let used = formula.ast.variables().into_iter().filter_map(|(name, _)| self.index.get(name).copied());
        used.filter(|&index| observables || !self.entries[index].is_observable).collect()
    }

    /// The entries that `roots` reach, each after those that it uses, or else a cycle.
    fn order(&self, roots: impl IntoIterator<Item = usize>, observables: bool) -> Result<Vec<usize>, Cycle> {
        definitions::order(self.entries.len(), roots, |index| {
            let entry = &self.entries[index];
            let used = self.used_by(&entry.formula, observables).into_iter();
            used.filter(|&used| used != index || !entry.is_observable).collect()
        })
    }

    fn cycle_error(&self, cycle: &Cycle) -> Error {
        let (last, error) = cycle.error(|index| (&self.entries[index].name, &self.entries[index].formula.ast));
        self.entries[last].formula.locate(&error)
    }
}
