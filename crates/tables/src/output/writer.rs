//! A table that is being written, whole or in parts.

use std::borrow::Cow;
use std::{fmt, io};

use hadrix_files::AtomicFile;

use super::batches::{Batches, Encoder};
use super::text::TextWriter;
use super::{Cell, Format, Rows, Schema, unwritable};
use crate::npy::NpyWriter;
use crate::root::TreeWriter;
use crate::{Column, Error, Field, Location, Table, Type, csv};

/// A whole table is encoded as CSV this many rows at a time.
const ROWS_AT_ONCE: usize = 256;

enum Out {
    Text(TextWriter),
    Binary(Batches),
}

/// A table that is being written. Dropped before it is committed, it leaves no file.
pub struct Writer {
    schema: Schema,
    out: Out,
}

impl Writer {
    pub(super) fn new(schema: &Schema) -> Result<Self, Error> {
        let create = || {
            let Location { path, object: tree } = Location::of_output(&schema.path);
            let (file, fields) = (AtomicFile::create(&path)?, &schema.fields);
            let encoder: Box<dyn Encoder> = match schema.format {
                Format::Text { separator, is_gzip } => {
                    return Ok(Out::Text(TextWriter::new(file, is_gzip, csv::header(&schema.names(), separator))));
                }
                Format::Root => Box::new(TreeWriter::new(file, tree, fields)?),
                #[cfg(feature = "parquet")]
                Format::Parquet => Box::new(crate::parquet::ParquetWriter::new(file, fields)?),
                Format::Npy => Box::new(NpyWriter::new(file, &path, fields)?),
            };
            io::Result::Ok(Out::Binary(Batches::new(encoder, fields)))
        };
        Ok(Self { out: create().map_err(Error::Write)?, schema: schema.clone() })
    }

    /// Appends rows of the [`Schema`] that created it.
    pub fn append(&mut self, rows: &Rows) -> Result<(), Error> {
        let (fields, width) = (&self.schema.fields, self.schema.fields.len());
        match &mut self.out {
            Out::Text(text) => text.append(&rows.lines),
            Out::Binary(batches) => {
                let words = |at: usize| rows.words.iter().copied().skip(at).step_by(width).collect();
                let columns: Vec<Column> =
                    (0..width).map(|at| Column::from_words(fields[at].item, words(at))).collect();
                batches.append(columns.iter(), rows.words.len() / width, &rows.texts)
            }
        }
        .map_err(Error::Write)
    }

    /// Appends the rows of a table, whose columns must have the schema's types. Their names do not matter.
    pub fn append_table(&mut self, table: &Table) -> Result<(), Error> {
        let kind = |field: &Field| (field.item, field.is_list);
        if !table.fields().map(kind).eq(self.schema.fields.iter().map(kind)) {
            return Err(unwritable(&self.schema.path, "the rows have other columns than the file".to_owned()));
        }
        let (columns, texts) = (table.columns.iter().map(|(_, column)| column), &table.dictionary);
        if let Out::Binary(batches) = &mut self.out {
            // Whole numbers of 64 bits may or may not have been read exactly.
            let is_inexact = |(field, column): &(Field, Column)| {
                field.item.size() == 8 && field.item != Type::F64 && matches!(column.items(), Column::Numbers(_))
            };
            let stored = table.columns.iter().map(|both @ (field, column)| match is_inexact(both) {
                true => Cow::Owned(column.with_items(Column::from_words(field.item, column.words(field.item)))),
                false => Cow::Borrowed(column),
            });
            let stored: Vec<Cow<'_, Column>> = stored.collect();
            return batches.append(stored.iter().map(Cow::as_ref), table.rows, texts).map_err(Error::Write);
        }
        let mut rows = Rows::default();
        for first in (0..table.rows).step_by(ROWS_AT_ONCE) {
            rows.lines.clear();
            for row in first..table.rows.min(first + ROWS_AT_ONCE) {
                self.schema.encode(&mut rows, columns.clone().map(|column| Cell::of(column, row, texts)))?;
            }
            self.append(&rows)?;
        }
        Ok(())
    }

    /// Ends the table. The file gets its name when it is [committed](AtomicFile::commit).
    pub fn finish(self) -> Result<AtomicFile, Error> {
        match self.out {
            Out::Text(text) => text.finish(),
            Out::Binary(batches) => batches.finish(),
        }
        .map_err(Error::Write)
    }
}

impl fmt::Debug for Writer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Writer").field("schema", &self.schema).finish_non_exhaustive()
    }
}
