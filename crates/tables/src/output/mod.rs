//! Chooses a format by the path's ending, checks the columns, and encodes rows for a `writer`.

mod batches;
mod cell;
mod part;
mod text;
mod writer;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub(crate) use batches::Encoder;
pub use cell::Cell;
pub use writer::Writer;

use crate::root::TreeWriter;
use crate::table::MAX_COLUMNS;
use crate::text::abridged;
use crate::{Error, Field, Location, csv};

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

/// Checks that [`Table::write`](crate::Table::write) knows the ending of `path`, and takes its tree's name if it has
/// one, so that a command can refuse before it starts to work.
pub fn check_writable(path: impl AsRef<Path>) -> Result<(), Error> {
    format_of(path.as_ref()).map(drop)
}

fn format_of(path: &Path) -> Result<Format, Error> {
    let Location { path: file, object: tree } = Location::of_output(path);
    tree.iter().try_for_each(|tree| TreeWriter::check_name(tree)).map_err(|problem| unwritable(path, problem))?;
    let name = file.to_string_lossy().to_lowercase();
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
    /// The endings are `.root`, for a TTree; `.parquet`, with that feature; `.npy`, for a structured array; `.csv`,
    /// `.csv.gz` and `.tsv`. Only Parquet takes lists.
    ///
    /// The tree is called `events`, or with `out.root:Name`, `Name`. Either way the whole file is replaced.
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
        Writer::new(self)
    }
}
