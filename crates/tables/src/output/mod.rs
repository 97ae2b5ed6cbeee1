//! Chooses a format by the path's ending, and writes the file, whole or row by row.

mod batches;
mod cell;
mod text;

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use batches::Batches;
pub(crate) use batches::Encoder;
pub use cell::Cell;
use hadrix_files::AtomicFile;
use text::TextWriter;

use crate::csv::MAX_COLUMNS;
use crate::error::abridged;
use crate::npy::NpyWriter;
use crate::root::TreeWriter;
use crate::{Column, Error, Field, Table, csv};

/// A whole table is encoded as CSV this many rows at a time.
const ROWS_AT_ONCE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Text {
        separator: u8,
        is_gzip: bool,
    },
    Root,
    #[cfg(feature = "parquet")]
    Parquet,
    Npy,
}

const ENDINGS: &[(&str, Format)] = &[
    (".root", Format::Root),
    #[cfg(feature = "parquet")]
    (".parquet", Format::Parquet),
    (".npy", Format::Npy),
    (".csv", Format::Text { separator: b',', is_gzip: false }),
    (".csv.gz", Format::Text { separator: b',', is_gzip: true }),
    (".tsv", Format::Text { separator: b'\t', is_gzip: false }),
];

/// Checks that [`Table::write`] knows the ending of `path`, so that a command can refuse before it starts to work.
pub fn check_writable(path: impl AsRef<Path>) -> Result<(), Error> {
    format_of(path.as_ref()).map(drop)
}

fn format_of(path: &Path) -> Result<Format, Error> {
    let name = path.to_string_lossy().to_lowercase();
    ENDINGS.iter().find(|(ending, _)| name.ends_with(ending)).map(|&(_, format)| format).ok_or_else(|| {
        let endings: Vec<&str> = ENDINGS.iter().map(|(ending, _)| *ending).collect();
        unwritable(path, format!("the name of a table must end in one of {}", endings.join(", ")))
    })
}

pub(crate) fn holds_lists(path: &Path) -> bool {
    !matches!(format_of(path), Err(_) | Ok(Format::Text { .. } | Format::Root | Format::Npy))
}

fn unwritable(path: &Path, problem: String) -> Error {
    Error::Unwritable { file: path.display().to_string(), problem }
}

/// Rows that a [`Schema`] has encoded for its [`Writer`].
#[derive(Clone, Debug, Default)]
pub struct Rows {
    lines: Vec<u8>,
    /// For a binary format: the bits of each cell, row after row.
    words: Vec<u64>,
    texts: Vec<String>,
}

/// The path and the columns of a table that need not fit in memory. Any thread can encode its rows.
///
/// ```
/// use hadrix_tables::{Cell, Column, Rows, Schema, Table, Type};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("masses.root");
/// let schema = Schema::new(&path, [("event", Type::U64), ("mass", Type::F64)])?;
/// let mut writer = schema.create()?;
/// for event in 1..=2 {
///     let mut rows = Rows::default();
///     schema.encode(&mut rows, [Cell::Whole(event), Cell::Number(3096.9)])?;
///     writer.append(&rows)?;
/// }
/// writer.finish()?.commit()?;
/// assert_eq!(Table::read(&path)?.column("event"), Some(&Column::Numbers(vec![1.0, 2.0])));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Schema {
    path: PathBuf,
    format: Format,
    fields: Vec<Field>,
}

impl Schema {
    /// Checks the path's ending, and that the names will read back. It creates nothing yet.
    ///
    /// The endings are `.root`, for a TTree called `events`; `.parquet`, with that feature; `.npy`, for a structured
    /// array; `.csv`, `.csv.gz` and `.tsv`. Only Parquet takes lists.
    pub fn new(path: impl AsRef<Path>, fields: impl IntoIterator<Item = impl Into<Field>>) -> Result<Self, Error> {
        let (path, fields) = (path.as_ref(), fields.into_iter().map(Into::into).collect());
        let schema = Self { path: path.to_owned(), format: format_of(path)?, fields };
        schema.check().map_err(|problem| unwritable(path, problem))?;
        Ok(schema)
    }

    fn names(&self) -> Vec<String> {
        self.fields.iter().map(|field| field.name.clone()).collect()
    }

    fn check(&self) -> Result<(), String> {
        let (fields, mut seen) = (&self.fields, HashSet::new());
        if !(1..=MAX_COLUMNS).contains(&fields.len()) {
            return Err(format!("the table has {} columns, but must have from 1 to {MAX_COLUMNS}", fields.len()));
        }
        for Field { name, is_list, .. } in fields {
            if name.is_empty() || name.trim() != name {
                return Err(format!("the name `{}` is empty, or starts or ends with a space", abridged(name)));
            } else if !seen.insert(name) {
                return Err(format!("two columns would be called `{}`", abridged(name)));
            } else if *is_list && !holds_lists(&self.path) {
                return Err(format!("`{}` has a list in each row, which only Parquet is written with", abridged(name)));
            }
        }
        match self.format {
            Format::Text { .. } => csv::check_names(&self.names()),
            Format::Root => TreeWriter::check(fields),
            _ => Ok(()),
        }
    }

    /// Adds a row, which must have a cell for each column. In a binary format its type must hold the cell exactly.
    /// After an error `rows` is as it was.
    pub fn encode<'a>(&self, rows: &mut Rows, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<(), Error> {
        let (lines, words, width) = (rows.lines.len(), rows.words.len(), self.fields.len());
        let mut count = 0;
        let mut cells = cells.into_iter().inspect(|_| count += 1);
        let encoded = match self.format {
            Format::Text { separator, .. } => csv::push_row(&mut rows.lines, separator, &mut cells),
            _ => self.fields.iter().zip(&mut cells).try_for_each(|(field, cell)| {
                let word = cell.word(field.item, &mut rows.texts).filter(|_| !field.is_list);
                let misfit =
                    || format!("`{}` is {}, and cannot hold {cell:?}", abridged(&field.name), field.describe());
                word.map(|word| rows.words.push(word)).ok_or_else(misfit)
            }),
        };
        cells.for_each(drop);
        let whole = if count == width {
            Ok(())
        } else {
            Err(format!("a row has {count} cells, but the table has {width} columns"))
        };
        encoded.and(whole).map_err(|problem| {
            rows.lines.truncate(lines);
            rows.words.truncate(words);
            unwritable(&self.path, problem)
        })
    }

    /// Starts the file, under a temporary name.
    pub fn create(&self) -> Result<Writer, Error> {
        let create = || {
            let (file, fields) = (AtomicFile::create(&self.path)?, &self.fields);
            let encoder: Box<dyn Encoder> = match self.format {
                Format::Text { separator, is_gzip } => {
                    return Ok(Out::Text(TextWriter::new(file, is_gzip, csv::header(&self.names(), separator))));
                }
                Format::Root => Box::new(TreeWriter::new(file, fields)?),
                #[cfg(feature = "parquet")]
                Format::Parquet => Box::new(crate::parquet::ParquetWriter::new(file, fields)?),
                Format::Npy => Box::new(NpyWriter::new(file, &self.path, fields)?),
            };
            io::Result::Ok(Out::Binary(Batches::new(encoder, fields)))
        };
        Ok(Writer { out: create().map_err(Error::Write)?, schema: self.clone() })
    }
}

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
                field.item.size() == 8 && field.item != crate::Type::F64 && matches!(column.items(), Column::Numbers(_))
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
