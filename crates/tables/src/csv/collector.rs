//! Gathers the needed columns of any number of files into batches.
//!
//! One collector reads until it knows the type of every column. From then on each piece of a file goes to a *fork* of
//! it, on any thread, and the forks are joined to it in order.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::builder::Builder;
use super::decimal::{BadCell, Proof};
use super::notes::Notes;
use super::pieces::Line;
use crate::dictionary::Dictionary;
use crate::places::Places;
use crate::text::{abridged, decode};
use crate::{Error, Summary, Table};

/// After this many cells, the types are settled by the values that there have been.
const MOST_UNDECIDED_CELLS: usize = 16 << 20;

pub(crate) struct Collector {
    /// A column that is left out has no builder.
    columns: Vec<(String, Option<Builder>)>,
    may_leave_out: bool,
    left_out: Vec<(usize, Error)>,
    /// How a line is named in each file so far. The last is being read.
    labels: Arc<Vec<Arc<str>>>,
    rows: usize,
    places: Places,
    pub(super) rows_of_file: u64,
    pub(super) notes: Notes,
}

impl Collector {
    /// Takes each column's name, and whether it must be text.
    pub fn new<'a>(columns: impl Iterator<Item = (&'a str, bool)>, may_leave_out: bool) -> Self {
        Self::of(columns.map(|(name, as_text)| (name.to_owned(), Some(Builder::new(as_text)))).collect(), may_leave_out)
    }

    fn of(columns: Vec<(String, Option<Builder>)>, may_leave_out: bool) -> Self {
        let (left_out, labels, places, notes) = Default::default();
        Self { columns, may_leave_out, left_out, labels, rows: 0, places, rows_of_file: 0, notes }
    }

    pub(super) fn start_file(&mut self, name: &str) {
        Arc::make_mut(&mut self.labels).push(format!("{name}, line").into());
        self.rows_of_file = 0;
    }

    /// Adds a row, which has a cell at each of `indices`.
    #[inline]
    pub(super) fn push(&mut self, line: &Line<'_>, indices: &[usize], quotes_mean_text: bool) -> Result<(), Error> {
        let at = (self.labels.len() - 1, line.number);
        self.places.push(&self.labels[at.0], at.1..at.1 + 1);
        self.rows += 1;
        self.rows_of_file += 1;
        self.for_each(|column, builder| builder.push(at, line.cell(indices[column]), quotes_mean_text))
    }

    /// Says whether all types are known, and settles them if it is time to or if `must`.
    pub(super) fn decide(&mut self, must: bool) -> Result<bool, Error> {
        if must || self.rows * self.columns.len() >= MOST_UNDECIDED_CELLS {
            self.for_each(|_, builder| builder.end())?;
        }
        Ok(self.columns.iter().flat_map(|column| &column.1).all(Builder::is_decided))
    }

    pub(super) fn fork(&self) -> Self {
        let columns = self.columns.iter().map(|(name, builder)| (name.clone(), builder.as_ref().map(Builder::fork)));
        Self { labels: self.labels.clone(), ..Self::of(columns.collect(), self.may_leave_out) }
    }

    /// Takes over all that a fork has found, but for its rows.
    pub(super) fn join(&mut self, fork: Self) {
        self.rows_of_file += fork.rows_of_file;
        self.notes.append(fork.notes);
        for (column, error) in fork.left_out {
            self.left_out.extend(self.columns[column].1.take().map(|_| (column, error)));
        }
        for ((_, ours), (_, theirs)) in self.columns.iter_mut().zip(fork.columns) {
            ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| ours.marks.append(theirs.marks));
        }
    }

    /// The rows since the last batch. The types must be known.
    pub(super) fn batch(&mut self) -> Table {
        let (mut table, mut dictionary) = (Table::new(), Dictionary::default());
        for (name, builder) in &mut self.columns {
            let taken = builder.as_mut().map(|builder| builder.take(&mut dictionary));
            table.columns.extend(taken.map(|(kind, column)| ((name.as_str(), kind).into(), column)));
        }
        let (rows, places) = (std::mem::take(&mut self.rows), std::mem::take(&mut self.places));
        Table { rows, places, dictionary: dictionary.into_texts(), ..table }
    }

    pub(super) fn end_file(&mut self, name: &str, mut proof: Proof) -> Result<(), Error> {
        let builders = self.columns.iter().filter_map(|(_, builder)| builder.as_ref());
        builders.for_each(|builder| proof.absorb(&builder.marks));
        let mut oddities = BTreeSet::new();
        self.for_each(|_, builder| builder.end_file(proof).map(|oddity| oddities.extend(oddity)))?;
        oddities.into_iter().for_each(|oddity| self.notes.add(oddity, name, None));
        Ok(())
    }

    /// Adds its notes, and the columns that were left out.
    pub fn finish(self, summary: &mut Summary) {
        summary.notes.extend(self.notes.into_sentences());
        let quoted = self.columns.iter().filter(|(_, builder)| builder.as_ref().is_some_and(|it| it.is_quoted_numbers));
        let note =
            |(name, _): &(String, _)| format!("the column `{}` is read as text, because it is quoted", abridged(name));
        summary.notes.extend(quoted.map(note));
        summary
            .unreadable
            .extend(self.left_out.into_iter().map(|(column, error)| (self.columns[column].0.clone(), error)));
    }

    #[inline]
    fn for_each(&mut self, mut action: impl FnMut(usize, &mut Builder) -> Result<(), BadCell>) -> Result<(), Error> {
        for column in 0..self.columns.len() {
            if let Some(Err(bad)) = self.columns[column].1.as_mut().map(|builder| action(column, builder)) {
                self.give_up(column, &bad)?;
            }
        }
        Ok(())
    }

    #[cold]
    fn give_up(&mut self, column: usize, bad: &BadCell) -> Result<(), Error> {
        let (name, builder) = &mut self.columns[column];
        let (place, cell) = (format!("{} {}", self.labels[bad.at.0], bad.at.1), abridged(&decode(&bad.cell)));
        let error = Error::Cell { place, column: abridged(name), cell, problem: bad.problem };
        if !self.may_leave_out {
            return Err(error);
        }
        *builder = None;
        self.left_out.push((column, error));
        Ok(())
    }
}
