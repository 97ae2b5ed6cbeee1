//! A model as its user wrote it: observables, parameters and formulas, checked but not yet bound to data.

mod builder;
mod definitions;
mod file;
mod formula;
mod variables;

use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub use builder::ModelBuilder;
pub(crate) use definitions::Definitions;
pub(crate) use formula::{Formula, Place};
use hadrix_config::File;
use hadrix_expr::syntax::Syntax;
use hadrix_expr::{Ast, suggest};
use hadrix_tables::{Reader, Table};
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
}

/// A use of a column of the data.
pub(crate) struct ColumnUse<'a> {
    pub name: &'a str,
    pub place: Place,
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

    /// The model for a table that [`generate`](Self::generate) made: no cut, and no observable is computed.
    #[must_use]
    pub fn for_generated(self) -> Self {
        let (sources, definitions) = (vec![None; self.observables.len()], self.definitions.without_observables());
        Self { cut: None, sources, definitions, ..self }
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

    /// Reads the columns that the model needs from one or more files.
    pub fn read_data(&self, paths: &[impl AsRef<Path>]) -> Result<Table, Error> {
        let mut reader = Reader::open(paths)?;
        let source = paths.first().map(|path| path.as_ref().display().to_string()).unwrap_or_default();
        let names = self.require_columns(&source, |name| reader.has(name), reader.names())?;
        for name in self.compared_with_text() {
            reader = reader.as_text(name);
        }
        Ok(reader.read(&names)?)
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

    /// The formulas that a fit evaluates, each with the observable that it computes.
    fn formulas_in_use(&self) -> Vec<(&Formula, Option<&str>)> {
        let sources = self.sources.iter().zip(&self.observables);
        let mut formulas: Vec<_> =
            sources.filter_map(|(source, observable)| Some((source.as_ref()?, Some(&*observable.name)))).collect();
        formulas.extend(self.cut.iter().chain([&self.formula]).map(|formula| (formula, None)));
        let needed = self.definitions.needed_by(formulas.iter().map(|(formula, _)| *formula));
        formulas.extend(needed.into_iter().map(|(_, formula)| (formula, None)));
        formulas
    }

    /// The first use of each column that a fit needs.
    pub(crate) fn column_uses(&self) -> Vec<ColumnUse<'_>> {
        let declared: HashSet<&str> = self.declared_names().collect();
        let plain = self.observables.iter().zip(&self.sources).filter(|(_, source)| source.is_none());
        let mut uses: Vec<_> = plain
            .map(|(observable, _)| ColumnUse { name: &observable.name, place: observable.place.clone() })
            .collect();
        let mut seen: HashSet<&str> = uses.iter().map(|found| found.name).collect();
        for (formula, computes) in self.formulas_in_use() {
            for (name, span) in formula.ast.variables() {
                if (computes == Some(name) || !declared.contains(name)) && seen.insert(name) {
                    uses.push(ColumnUse { name, place: formula.place(span) });
                }
            }
        }
        uses
    }

    /// The columns that a fit needs, if `source` has them all.
    fn require_columns(&self, source: &str, has: impl Fn(&str) -> bool, names: &[String]) -> Result<Vec<&str>, Error> {
        let uses = self.column_uses();
        let Some(ColumnUse { name, place }) = uses.iter().find(|found| !has(found.name)) else {
            return Ok(uses.iter().map(|found| found.name).collect());
        };
        let columns = names.iter().map(String::as_str);
        let is_observable = self.observables.iter().any(|observable| observable.name == *name);
        let declared = self.declared_names().filter(|_| !is_observable);
        let generated = self.clone().for_generated();
        let looks_generated =
            names.len() == self.observables.len() && generated.column_uses().iter().all(|it| has(it.name));
        let help = match suggest::nearest(name, columns.clone().chain(declared)) {
            _ if looks_generated => Some("for a table that `hadrix generate` wrote, add --generated".to_owned()),
            Some(meant) => Some(suggest::did_you_mean(meant)),
            None => suggest::choices("columns", columns),
        };
        let message = match is_observable {
            true => format!("{source} has no column `{name}`"),
            false => format!("`{name}` is not declared in the model, and {source} has no column of that name"),
        };
        Err(place.error(&message, help.as_deref()))
    }

    pub(crate) fn require_table(&self, table: &Table) -> Result<(), Error> {
        let names: Vec<String> = table.names().map(String::from).collect();
        self.require_columns("the table", |name| table.column(name).is_some(), &names).map(drop)
    }

    /// The observables that the cut tests.
    pub(crate) fn observables_in_cut(&self) -> Vec<&str> {
        let formulas = self.definitions.needed_by(&self.cut).into_iter().map(|(_, formula)| formula).chain(&self.cut);
        let used: HashSet<&str> = formulas.flat_map(|formula| formula.ast.variables()).map(|(name, _)| name).collect();
        self.observables.iter().map(|observable| observable.name.as_str()).filter(|name| used.contains(name)).collect()
    }

    /// The names that stand beside quoted text in a comparison.
    fn compared_with_text(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for part in self.formulas_in_use().into_iter().flat_map(|(formula, _)| formula.ast.parts()) {
            let Syntax::Compare(first, rest) = part.syntax() else { continue };
            let sides = std::iter::once(&**first).chain(rest.iter().map(|link| &link.1)).map(Ast::syntax);
            if sides.clone().any(|side| matches!(side, Syntax::Text(_))) {
                names.extend(sides.filter_map(|side| if let Syntax::Name(name) = side { Some(&**name) } else { None }));
            }
        }
        names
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
