//! Chooses a format by the path's ending, and writes the file, whole or row by row.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use hadrix_files::AtomicFile;

use crate::{Column, Error, Table, csv};

/// On digits, higher levels take much longer and save little.
const GZIP_LEVEL: u32 = 2;
/// Bytes go to the file in pieces of exactly this size, so that gzip's output cannot depend on how the rows came.
const CHUNK: usize = 64 << 10;
/// A whole table is encoded this many rows at a time.
const ROWS_AT_ONCE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Csv,
    GzippedCsv,
    Tsv,
}

const ENDINGS: [(&str, Format); 3] = [(".csv", Format::Csv), (".csv.gz", Format::GzippedCsv), (".tsv", Format::Tsv)];

/// Checks that [`Table::write`] knows the ending of `path`, so that a command can refuse before it starts to work.
pub fn check_writable(path: impl AsRef<Path>) -> Result<(), Error> {
    format_of(path.as_ref()).map(drop)
}

fn format_of(path: &Path) -> Result<Format, Error> {
    let name = path.to_string_lossy().to_lowercase();
    ENDINGS.iter().find(|(ending, _)| name.ends_with(ending)).map(|&(_, format)| format).ok_or_else(|| {
        let endings = ENDINGS.map(|(ending, _)| ending).join(", ");
        unwritable(path, format!("the name of a table must end in one of {endings}"))
    })
}

fn unwritable(path: &Path, problem: String) -> Error {
    Error::Unwritable { file: path.display().to_string(), problem }
}

/// One value of a row that is being written.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// No number. It reads back as NaN.
    Missing,
    /// It reads back exactly.
    Number(f64),
    /// It gets the fewest digits that tell it from every other `f32`.
    Single(f32),
    /// It gets all its digits.
    Whole(u64),
    /// True or false.
    Boolean(bool),
    /// Text.
    Text(&'a str),
}

/// Rows that a [`Schema`] has encoded for its [`Writer`].
#[derive(Clone, Debug, Default)]
pub struct Rows(Vec<u8>);

/// The path and the columns of a table that need not fit in memory. Any thread can encode its rows.
///
/// ```
/// use hadrix_tables::{Cell, Column, Rows, Schema, Table};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("masses.csv");
/// let schema = Schema::new(&path, ["event", "mass"])?;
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
    names: Vec<String>,
}

impl Schema {
    /// Checks the path's ending, as [`Table::write`] does, and that the names will read back. It creates nothing yet.
    pub fn new(path: impl AsRef<Path>, names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        let (path, names): (_, Vec<String>) = (path.as_ref(), names.into_iter().map(Into::into).collect());
        let format = format_of(path)?;
        csv::check_names(&names).map_err(|problem| unwritable(path, problem))?;
        Ok(Self { path: path.to_owned(), format, names })
    }

    fn separator(&self) -> u8 {
        if self.format == Format::Tsv { b'\t' } else { b',' }
    }

    /// Adds a row, which must have a cell for each column. After an error `rows` is as it was.
    pub fn encode<'a>(&self, rows: &mut Rows, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<(), Error> {
        let before = rows.0.len();
        csv::push_row(&mut rows.0, self.separator(), self.names.len(), cells).map_err(|problem| {
            rows.0.truncate(before);
            unwritable(&self.path, problem)
        })
    }

    /// Starts the file, under a temporary name.
    pub fn create(&self) -> Result<Writer, Error> {
        let file = AtomicFile::create(&self.path).map_err(|error| Error::Write(error.into()))?;
        let out = match self.format {
            Format::GzippedCsv => Out::Gzip(GzEncoder::new(file, Compression::new(GZIP_LEVEL)).into()),
            Format::Csv | Format::Tsv => Out::Plain(file),
        };
        Ok(Writer { out, pending: csv::header(&self.names, self.separator()) })
    }
}

#[derive(Debug)]
enum Out {
    Plain(AtomicFile),
    Gzip(Box<GzEncoder<AtomicFile>>),
}

impl Out {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Plain(file) => file.write_all(bytes),
            Self::Gzip(gzip) => gzip.write_all(bytes),
        }
    }
}

/// A table that is being written. Dropped before it is committed, it leaves no file.
#[derive(Debug)]
pub struct Writer {
    out: Out,
    pending: Vec<u8>,
}

impl Writer {
    /// Appends rows of the [`Schema`] that created it.
    pub fn append(&mut self, rows: &Rows) -> Result<(), Error> {
        self.pending.extend_from_slice(&rows.0);
        let whole = self.pending.len() / CHUNK * CHUNK;
        self.pending[..whole].chunks(CHUNK).try_for_each(|chunk| self.out.write(chunk)).map_err(Error::Write)?;
        self.pending.drain(..whole);
        Ok(())
    }

    /// Ends the table. The file gets its name when it is [committed](AtomicFile::commit).
    pub fn finish(mut self) -> Result<AtomicFile, Error> {
        self.out.write(&self.pending).map_err(Error::Write)?;
        match self.out {
            Out::Plain(file) => Ok(file),
            Out::Gzip(gzip) => gzip.finish().map_err(Error::Write),
        }
    }
}

pub(crate) fn write(table: &Table, path: &Path) -> Result<(), Error> {
    let schema = Schema::new(path, table.names())?;
    let (mut writer, mut rows) = (schema.create()?, Rows::default());
    for first in (0..table.rows).step_by(ROWS_AT_ONCE) {
        rows.0.clear();
        for row in first..table.rows.min(first + ROWS_AT_ONCE) {
            let cells = table.columns().map(|(_, column)| match column {
                Column::Numbers(numbers) => Cell::Number(numbers[row]),
                Column::Booleans(flags) => Cell::Boolean(flags[row]),
                Column::Text(codes) => Cell::Text(&table.dictionary[codes[row] as usize]),
            });
            schema.encode(&mut rows, cells)?;
        }
        writer.append(&rows)?;
    }
    writer.finish()?.commit().map_err(|error| Error::Write(error.into()))
}
