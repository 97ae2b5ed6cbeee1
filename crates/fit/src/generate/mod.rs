//! Draws events from a model.

mod counts;
mod envelope;
pub(crate) mod philox;
mod ridges;
mod sampler;
mod source;

pub(crate) use counts::{Counts, seed_of};
use hadrix_tables::{Column, Table};
use rayon::ThreadPoolBuilder;
pub(crate) use sampler::Sampler;
pub(crate) use source::{Source, Way};

use crate::model::CATEGORY_COLUMN;
use crate::plane::Method;
use crate::{Data, Error, Model};

/// Draws events from a model at its starting values. The same seed gives the same events on any number of threads.
#[derive(Clone, Debug)]
#[must_use]
pub struct Generator<'a> {
    pub(crate) model: Model,
    data: Option<Data<'a>>,
    pub(crate) events: Option<usize>,
    pub(crate) seed: u64,
    pub(crate) threads: usize,
}

impl Model {
    /// A generator with seed 0, on every core.
    pub fn generator<'a>(&self) -> Generator<'a> {
        Generator { model: self.clone(), data: None, events: None, seed: 0, threads: 0 }
    }
}

/// A column that is being put together from the categories'.
enum Gathered<'a> {
    Numbers(Vec<f64>),
    Booleans(Vec<bool>),
    Text(Vec<&'a str>),
}

impl<'a> Generator<'a> {
    /// Draws exactly this many. Without it, the model must be extended, and gives the mean of a Poisson count.
    ///
    /// Categories that are all extended share the events at random, by their yields. Otherwise each that is not
    /// extended gets this many, and the others a Poisson count.
    pub fn events(self, events: usize) -> Self {
        Self { events: Some(events), ..self }
    }

    /// Chooses the sample.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Uses this many threads, or every core if it is 0.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Takes the columns that the model is conditional on from the rows of `data` that a fit would use.
    ///
    /// A model that is not extended then gets an event for each row, unless a number is given. Any other number of
    /// events take their rows at random.
    pub fn conditions(self, data: impl Into<Data<'a>>) -> Self {
        Self { data: Some(data.into()), ..self }
    }

    /// What to know about the events: faults in the files of templates, and an efficiency that they lack.
    pub fn warnings(&self) -> Vec<String> {
        let mut decays = self.model.channels.iter().flat_map(|channel| &channel.decays);
        let lacking = decays.find(|decay| matches!(decay.method, Method::Simulation(_))).map(|decay| {
            format!("the events are drawn without the simulation of `{}`, and so without its efficiency", decay.name)
        });
        self.model.notes.iter().cloned().chain(lacking).collect()
    }

    fn tables(&self) -> Result<Vec<Option<&'a Table>>, Error> {
        let none = || Ok(vec![None; self.model.channels.len()]);
        self.data.as_ref().map_or_else(none, |data| Ok(data.tables(&self.model)?.into_iter().map(Some).collect()))
    }

    /// One for each category.
    pub(crate) fn sources(&self, weighted: bool) -> Result<Vec<Source>, Error> {
        self.model
            .channels
            .iter()
            .zip(self.tables()?)
            .map(|(channel, table)| Source::new(channel, table, weighted))
            .collect()
    }

    /// A table with a column for each observable and each condition. With categories it has the column `category`
    /// too, and a column that a category does without is NaN, false or empty there.
    ///
    /// # Errors
    /// If the model is negative somewhere, lacks [conditions](Self::conditions), or has more than 6 observables.
    pub fn generate(&self) -> Result<Table, Error> {
        let sources = self.sources(false)?;
        let counts = Counts::new(&sources, self.events)?.draw(self.seed);
        let threads = ThreadPoolBuilder::new().num_threads(self.threads).build();
        let threads = threads.map_err(|error| Error::Unsuitable(format!("cannot start the threads: {error}")))?;

        let observables = self.model.observables.iter().map(|it| (it.name.as_str(), Gathered::Numbers(Vec::new())));
        let (mut columns, mut rows): (Vec<_>, _) = (observables.collect(), 0);
        for (index, (source, table)) in sources.iter().zip(self.tables()?).enumerate() {
            let Way::Events(sampler) = &source.way else {
                return Err(Error::Unsuitable(
                    "a curve for least squares is no density, so it has no events".to_owned(),
                ));
            };
            let drawn = sampler.sample(counts[index], seed_of(index, self.seed), Some(&threads))?;
            let names = source.channel.observable_names().chain(source.density.conditions.iter().map(String::as_str));
            for (name, values) in names.zip(drawn) {
                let place = columns.iter().position(|column| column.0 == name).unwrap_or_else(|| {
                    columns.push((name, Gathered::like(table.and_then(|table| table.column(name)))));
                    columns.len() - 1
                });
                columns[place].1.pad(rows);
                columns[place].1.append(values, table.map_or(&[], Table::dictionary));
            }
            rows += counts[index];
        }
        let table = columns.into_iter().try_fold(Table::new(), |table, (name, mut column)| {
            column.pad(rows);
            match column {
                Gathered::Numbers(values) => table.with(name, values),
                Gathered::Booleans(values) => table.with_booleans(name, values),
                Gathered::Text(values) => table.with_text(name, values),
            }
        })?;
        let categories = self.model.categories().zip(counts).flat_map(|(name, count)| std::iter::repeat_n(name, count));
        Ok(if sources[0].channel.name.is_some() { table.with_text(CATEGORY_COLUMN, categories)? } else { table })
    }
}

impl<'a> Gathered<'a> {
    fn like(column: Option<&Column>) -> Self {
        match column {
            Some(Column::Booleans(_)) => Self::Booleans(Vec::new()),
            Some(Column::Text(_)) => Self::Text(Vec::new()),
            _ => Self::Numbers(Vec::new()),
        }
    }

    fn pad(&mut self, rows: usize) {
        match self {
            Self::Numbers(values) => values.resize(rows, f64::NAN),
            Self::Booleans(values) => values.resize(rows, false),
            Self::Text(values) => values.resize(rows, ""),
        }
    }

    fn append(&mut self, new: Vec<f64>, dictionary: &'a [String]) {
        match self {
            Self::Numbers(values) if values.is_empty() => *values = new,
            Self::Numbers(values) => values.extend(new),
            Self::Booleans(values) => values.extend(new.iter().map(|&value| value != 0.0)),
            Self::Text(values) => {
                values.extend(new.iter().map(|&code| dictionary.get(code as usize).map_or("", |it| it)))
            }
        }
    }
}
