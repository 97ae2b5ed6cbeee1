//! Regroups rows into batches of one size, so that a binary file does not depend on how its rows came.

use std::io;

use hadrix_files::AtomicFile;

use crate::columnar::{BATCH_CELLS, MAX_BATCH_ROWS};
use crate::dictionary::Dictionary;
use crate::{Column, Field, Table};

/// A binary format.
pub(crate) trait Encoder: Send {
    /// There is at least one row.
    fn write(&mut self, rows: &Table) -> io::Result<()>;
    fn finish(self: Box<Self>) -> io::Result<AtomicFile>;
}

pub(super) struct Batches {
    encoder: Box<dyn Encoder>,
    size: usize,
    pending: Table,
    dictionary: Dictionary,
}

impl Batches {
    pub fn new(encoder: Box<dyn Encoder>, fields: &[Field]) -> Self {
        let columns = fields.iter().map(|field| (field.clone(), Column::empty(field))).collect();
        let size = (BATCH_CELLS / fields.len()).clamp(1, MAX_BATCH_ROWS);
        Self { encoder, size, pending: Table { columns, ..Table::new() }, dictionary: Dictionary::default() }
    }

    /// `columns` are as the fields.
    pub fn append<'a>(
        &mut self,
        columns: impl Iterator<Item = &'a Column> + Clone,
        rows: usize,
        texts: &[String],
    ) -> io::Result<()> {
        let mut first = 0;
        while first < rows {
            let end = rows.min(first + self.size - self.pending.rows);
            for ((_, pending), column) in self.pending.columns.iter_mut().zip(columns.clone()) {
                let mut part = column.slice(first..end);
                self.dictionary.recode(&mut part, texts);
                pending.append(part);
            }
            (self.pending.rows, first) = (self.pending.rows + end - first, end);
            if self.pending.rows == self.size {
                self.flush()?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pending.dictionary = std::mem::take(&mut self.dictionary).into_texts();
        self.encoder.write(&self.pending)?;
        self.pending.columns.iter_mut().for_each(|(field, column)| *column = Column::empty(field));
        self.pending.rows = 0;
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<AtomicFile> {
        if self.pending.rows != 0 {
            self.flush()?;
        }
        self.encoder.finish()
    }
}
