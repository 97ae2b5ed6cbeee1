//! Gathers the needed columns of any number of files into a table.

use std::collections::BTreeSet;

use super::builder::Builder;
use super::decimal::{BadCell, Proof};
use super::lines::Line;
use super::notes::Notes;
use super::value::decode;
use crate::dictionary::Dictionary;
use crate::error::abridged;
use crate::places::Places;
use crate::{Error, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnBadColumn {
    Stop,
    LeaveOut,
}

pub(crate) struct Collector {
    /// A column that is left out has no builder.
    columns: Vec<(String, Option<Builder>)>,
    on_bad: OnBadColumn,
    left_out: Vec<(String, Error)>,
    pub(super) places: Places,
    pub(super) notes: Notes,
}

impl Collector {
    /// Takes each column's name, and whether it must be text.
    pub fn new<'a>(columns: impl Iterator<Item = (&'a str, bool)>, on_bad: OnBadColumn) -> Self {
        let columns = columns.map(|(name, as_text)| (name.to_owned(), Some(Builder::new(as_text)))).collect();
        Self { columns, on_bad, left_out: Vec::new(), places: Places::default(), notes: Notes::default() }
    }

    /// Adds a row, which has a cell at each of `indices`.
    pub(super) fn push(&mut self, line: &Line<'_>, indices: &[usize], quotes_mean_text: bool) -> Result<(), Error> {
        let row = self.places.rows();
        self.places.push(line.number);
        self.for_each(|column, builder| builder.push(row, line.cell(indices[column]), quotes_mean_text))
    }

    pub(super) fn end_file(&mut self, name: &str, mut proof: Proof) -> Result<(), Error> {
        let builders = self.columns.iter().filter_map(|(_, builder)| builder.as_ref());
        builders.for_each(|builder| proof.absorb(&builder.marks));
        let mut oddities = BTreeSet::new();
        self.for_each(|_, builder| builder.end_file(proof).map(|oddity| oddities.extend(oddity)))?;
        oddities.into_iter().for_each(|oddity| self.notes.add(oddity, name, None));
        Ok(())
    }

    /// The table, with its notes after these, and the columns that were left out.
    pub fn finish(mut self, mut notes: Vec<String>) -> Result<(Table, Vec<(String, Error)>), Error> {
        self.for_each(|_, builder| builder.end())?;
        notes.extend(self.notes.into_sentences());
        let (mut columns, mut dictionary) = (Vec::new(), Dictionary::default());
        for (name, builder) in self.columns {
            let Some(builder) = builder else { continue };
            if builder.is_quoted_numbers {
                notes.push(format!("the column `{}` is read as text, because it is quoted", abridged(&name)));
            }
            columns.push((name, builder.into_column(&mut dictionary)));
        }
        let (rows, dictionary) = (self.places.rows(), dictionary.into_texts());
        Ok((Table { columns, rows, dictionary, places: self.places, notes }, self.left_out))
    }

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
        let (place, cell) = (self.places.describe(bad.row), abridged(&decode(&bad.cell)));
        let error = Error::Cell { place, column: abridged(name), cell, problem: bad.problem };
        if self.on_bad == OnBadColumn::Stop {
            return Err(error);
        }
        *builder = None;
        self.left_out.push((name.clone(), error));
        Ok(())
    }
}
