//! Drops the rows that no category will fit while they are being read, and counts them.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use hadrix_tables::Table;

use super::{Fate, Sorter, Tally};
use crate::model::Purpose;
use crate::{Error, Model};

/// The rows that were not kept.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dropped {
    /// For each of the model's channels that the rows were read for.
    pub channels: Vec<Option<Tally>>,
    /// By the best that any of those does with a row.
    pub all: Tally,
}

/// The rows of some files that a model may fit, and a count of the others. It converts to the [`Data`](crate::Data) of
/// that model, and of no other.
#[derive(Debug)]
pub struct Selected<'m> {
    pub(crate) model: &'m Model,
    pub(crate) table: Table,
    pub(crate) dropped: Dropped,
}

impl Selected<'_> {
    /// The rows that were kept. A few of them may not be fitted.
    pub fn table(&self) -> &Table {
        &self.table
    }
}

/// How [`Model::select`] reads.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Reading<'a> {
    /// The categories that the files are for. None stands for all.
    pub categories: &'a [&'a str],
    /// 0 is every core.
    pub threads: usize,
    /// If the rows will be written there, all columns are read that such a file can hold.
    pub copy_to: Option<&'a Path>,
}

impl Model {
    /// As [`read_data`](Self::read_data), but the cut and the ranges apply while the files are being read, so that the
    /// other rows take no memory.
    pub fn select(&self, paths: &[impl AsRef<Path>], how: Reading<'_>) -> Result<Selected<'_>, Error> {
        let indices = self.indices_of(how.categories)?;
        let channels = (0..self.channels.len()).map(|index| indices.contains(&index).then(Tally::default)).collect();
        let dropped = Mutex::new(Dropped { channels, all: Tally::default() });
        // What is wrong with a batch shows again, and is explained, when its rows are fitted.
        let keep = |batch: &Table| self.sieve(&indices, batch, &dropped).unwrap_or_else(|_| vec![true; batch.rows()]);
        let purpose = how.copy_to.map_or(Purpose::Fit, Purpose::Copy);
        let table = self.read_for(&indices, paths, purpose, how.threads, Some(&keep))?;
        Ok(Selected { model: self, table, dropped: dropped.into_inner().unwrap_or_else(PoisonError::into_inner) })
    }

    fn sieve(&self, indices: &[usize], batch: &Table, dropped: &Mutex<Dropped>) -> Result<Vec<bool>, Error> {
        let (mut keep, mut all_fates) = (vec![false; batch.rows()], Vec::new());
        for channel in indices.iter().map(|&index| &self.channels[index]) {
            // A text that this batch lacks may be in another.
            let texts: Vec<String> =
                batch.dictionary().iter().cloned().chain(channel.texts().map(String::from)).collect();
            let sorter = Sorter::new(channel, batch, &texts, &[])?;
            let fates = sorter.fates()?;
            keep.iter_mut().zip(&fates).for_each(|(keep, fate)| *keep |= matches!(fate, Fate::Fitted | Fate::Doubtful));
            all_fates.push(fates);
            // If no row at all is fitted, the message gives the least and the greatest value.
            if !keep.is_empty() && !keep.contains(&true) {
                sorter.extremes()?.into_iter().flatten().for_each(|(row, _)| keep[row] = true);
            }
        }
        let gone = || (0..batch.rows()).filter(|&row| !keep[row]);
        let tallies: Vec<Tally> = all_fates.iter().map(|fates| gone().map(|row| fates[row]).collect()).collect();
        let all = gone().filter_map(|row| all_fates.iter().map(|fates| fates[row]).min()).collect();
        let mut dropped = dropped.lock().unwrap_or_else(PoisonError::into_inner);
        dropped.all = dropped.all + all;
        for (&index, tally) in indices.iter().zip(tallies) {
            dropped.channels[index] = dropped.channels[index].map(|so_far| so_far + tally);
        }
        Ok(keep)
    }
}
