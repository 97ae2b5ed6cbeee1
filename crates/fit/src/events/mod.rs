//! Chooses the rows that a fit uses, and counts the others.

mod data;
mod doubt;
mod fate;
mod rows;
mod sieve;
mod sorter;

use std::borrow::Cow;
use std::sync::Arc;

pub use data::Data;
pub use fate::Selection;
pub(crate) use fate::{Fate, Tally};
use hadrix_tables::{Column, Table};
pub(crate) use rows::{Rows, accurate_sum};
pub use sieve::{Reading, Selected};
use sorter::Sorter;

use crate::Error;
use crate::model::{Channel, Content};
use crate::report::significant;

/// The chosen rows.
#[derive(Debug)]
pub(crate) struct Events {
    /// The observables, the columns that the model is conditional on, and the channel's extras.
    pub rows: Arc<Rows>,
    /// For a category, of the rows that are in it.
    pub selection: Selection,
    /// The number of events that they stand for, and its variance.
    pub weight: f64,
    pub variance: f64,
    /// Whether the cut or the category removes any row that lies within the ranges.
    pub cut_within_ranges: bool,
    /// Where the extras start among the columns.
    first_extra: usize,
}

/// A column that `require_table` has found, as numbers.
pub(crate) fn numbers<'a>(table: &'a Table, name: &str) -> Cow<'a, [f64]> {
    match table.column(name) {
        Some(Column::Numbers(values)) => Cow::Borrowed(values),
        Some(Column::Booleans(values)) => values.iter().map(|&value| f64::from(value)).collect(),
        Some(Column::Text(codes)) => codes.iter().map(|&code| f64::from(code)).collect(),
        Some(Column::Signed(values)) => values.iter().map(|&value| value as f64).collect(),
        Some(Column::Unsigned(values)) => values.iter().map(|&value| value as f64).collect(),
        _ => vec![f64::NAN; table.rows()].into(),
    }
}

impl Events {
    /// Also returns what becomes of each row.
    ///
    /// # Errors
    /// If a NaN would decide whether a row is used or would be fitted, or no row is left unless that `may_be_empty`.
    pub fn select(
        model: &Channel,
        table: &Table,
        conditions: &[String],
        may_be_empty: bool,
    ) -> Result<(Self, Vec<Fate>), Error> {
        Self::select_after(Tally::default(), model, table, conditions, may_be_empty)
    }

    /// The same, for a table from which some rows have been `dropped` already.
    fn select_after(
        dropped: Tally,
        model: &Channel,
        table: &Table,
        conditions: &[String],
        may_be_empty: bool,
    ) -> Result<(Self, Vec<Fate>), Error> {
        let sorter = Sorter::new(model, table, table.dictionary(), conditions)?;
        let fates = sorter.fates()?;
        if let Some(row) = fates.iter().position(|&fate| fate == Fate::Doubtful) {
            return Err(sorter.blame(&fates, row)?);
        }
        let tally = dropped + fates.iter().copied().collect();
        let (selection, cut_within_ranges) = (tally.of_category(), tally.cuts_within_ranges());
        if selection.events == 0 && !may_be_empty {
            return Err(sorter.nothing_left(model, selection)?);
        }

        let outputs = sorter.outputs();
        let mut values = vec![0.0; outputs.len() * selection.events];
        let mut next: Vec<usize> = (0..outputs.len()).map(|column| column * selection.events).collect();
        sorter.run(outputs, |output, first, block| {
            for (&value, _) in block.iter().zip(&fates[first..]).filter(|(_, fate)| **fate == Fate::Fitted) {
                values[next[output]] = value;
                next[output] += 1;
            }
        })?;
        let events = Self { selection, cut_within_ranges, ..Self::of(model, Rows::new(values, outputs.len())) };
        if let Some((event, name, problem, advice)) = events.bad_extra(model) {
            let row = (0..fates.len()).filter(|&row| fates[row] == Fate::Fitted).nth(event).unwrap_or(0);
            return Err(Error::BadValue {
                place: table.place(row),
                name: name.to_owned(),
                problem,
                advice: advice.to_owned(),
            });
        }
        Ok((events, fates))
    }

    /// All of `rows`, which end with the channel's extras.
    pub fn of(model: &Channel, rows: Rows) -> Self {
        let (count, first_extra) = (rows.len(), rows.columns().len() - model.extras().count());
        let selection = Selection { rows: count, events: count, ..Selection::default() };
        let events =
            Self { rows: rows.into(), selection, weight: 0.0, variance: 0.0, cut_within_ranges: false, first_extra };
        let [weight, variance] = match model.content {
            Content::OneEvent | Content::Value(_) => [count as f64; 2],
            _ => [0, 1].map(|which| accurate_sum(events.contents(model).map(|pair| pair[which]))),
        };
        Self { weight, variance, ..events }
    }

    /// The first event whose counts or error cannot be: the key, what is wrong, and what to do.
    fn bad_extra(&self, model: &Channel) -> Option<(usize, &'static str, String, &'static str)> {
        let (name, column, is_bad, advice): (_, _, fn(&f64) -> bool, _) = match (&model.content, &self.extras()[..]) {
            (Content::Value(_), &[_, errors]) => {
                ("error", errors, |error| *error <= 0.0 || !error.powi(2).is_normal(), "it must be positive")
            }
            (_, &[_, errors]) => ("error", errors, |error| *error < 0.0, "it must not be negative"),
            (Content::Counts(_), &[counts]) => {
                ("counts", counts, |count| *count < 0.0, "counts that are weighted need an `error`")
            }
            _ => return None,
        };
        let event = column.iter().position(is_bad)?;
        Some((event, name, format!("is {}", significant(column[event], 6)), advice))
    }

    /// The number of unweighted events that would be as precise.
    pub fn effective(&self) -> f64 {
        if self.variance > 0.0 { self.weight.powi(2) / self.variance } else { 0.0 }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn columns(&self) -> Vec<&[f64]> {
        self.rows.columns()
    }

    pub fn extras(&self) -> Vec<&[f64]> {
        self.columns().split_off(self.first_extra)
    }

    /// For each row, the events that it stands for or its value, and the variance of that.
    pub fn contents(&self, model: &Channel) -> impl Iterator<Item = [f64; 2]> + Clone {
        let (extras, is_counts) = (self.extras(), matches!(model.content, Content::Counts(_)));
        (0..self.len()).map(move |row| match extras[..] {
            [contents, errors] => [contents[row], errors[row].powi(2)],
            [counts] if is_counts => [counts[row]; 2],
            [weights] => [weights[row], weights[row].powi(2)],
            _ => [1.0; 2],
        })
    }

    /// The columns of at most `most` events, evenly spread over all.
    pub fn sample(&self, most: usize) -> Vec<Vec<f64>> {
        let stride = self.len().div_ceil(most).max(1);
        self.columns().into_iter().map(|column| column.iter().copied().step_by(stride).collect()).collect()
    }
}
