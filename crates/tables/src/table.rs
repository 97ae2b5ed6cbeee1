//! Columns in memory.

use std::path::Path;

use crate::dictionary::Dictionary;
use crate::places::Places;
use crate::{Error, Reader, output};

/// The values of one column, one for each row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Column {
    /// A missing value is NaN.
    Numbers(Vec<f64>),
    /// True or false.
    Booleans(Vec<bool>),
    /// Indices into [`Table::dictionary`].
    Text(Vec<u32>),
}

/// Named columns of equal length.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(crate) columns: Vec<(String, Column)>,
    pub(crate) rows: usize,
    pub(crate) dictionary: Vec<String>,
    pub(crate) places: Places,
    pub(crate) notes: Vec<String>,
}

impl Table {
    /// A table with no columns and no rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column of numbers. It must be as long as the others, and have a name of its own.
    pub fn with(self, name: impl Into<String>, values: Vec<f64>) -> Result<Self, Error> {
        self.add(name.into(), values.len(), Column::Numbers(values))
    }

    /// Adds a column of conditions likewise.
    pub fn with_booleans(self, name: impl Into<String>, values: Vec<bool>) -> Result<Self, Error> {
        self.add(name.into(), values.len(), Column::Booleans(values))
    }

    /// Adds a column of text. It must be as long as the others, and have a name of its own.
    pub fn with_text(
        mut self,
        name: impl Into<String>,
        values: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, Error> {
        let mut dictionary = Dictionary::from_texts(self.dictionary);
        let codes: Vec<u32> = values.into_iter().map(|text| dictionary.code(text.as_ref())).collect();
        self.dictionary = dictionary.into_texts();
        self.add(name.into(), codes.len(), Column::Text(codes))
    }

    fn add(mut self, name: String, length: usize, column: Column) -> Result<Self, Error> {
        if self.column(&name).is_some() {
            return Err(Error::RepeatedName(name));
        }
        if length != self.rows && (self.rows != 0 || !self.columns.is_empty()) {
            return Err(Error::Length { column: name, length, rows: self.rows });
        }
        self.rows = length;
        self.columns.push((name, column));
        Ok(self)
    }

    /// A table of these rows, in this order. It does not know which files they came from.
    ///
    /// # Panics
    /// If one is not a row of this table.
    #[must_use]
    pub fn take(&self, rows: &[usize]) -> Self {
        fn at<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| values[row]).collect()
        }
        let taken = |column: &Column| match column {
            Column::Numbers(values) => Column::Numbers(at(values, rows)),
            Column::Booleans(values) => Column::Booleans(at(values, rows)),
            Column::Text(codes) => Column::Text(at(codes, rows)),
        };
        let columns = self.columns.iter().map(|(name, column)| (name.clone(), taken(column))).collect();
        Self { columns, rows: rows.len(), dictionary: self.dictionary.clone(), ..Self::default() }
    }

    /// Reads every column of a file. To read only some, or several files, use a [`Reader`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let reader = Reader::open(&[path])?;
        let names = reader.names().to_vec();
        reader.read(&names)
    }

    /// Writes a file that appears whole or not at all, in the format of its ending: `.csv`, `.csv.gz` or `.tsv`.
    ///
    /// Every number reads back exactly. In a table of nothing but text, a column such as `007` needs
    /// [`Reader::as_text`] to read back as text.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        output::write(self, path.as_ref())
    }

    /// The length of every column.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns' names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|(name, _)| name.as_str())
    }

    /// The columns with their names, in order.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &Column)> {
        self.columns.iter().map(|(name, column)| (name.as_str(), column))
    }

    /// The column with exactly this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|(known, _)| known == name).map(|(_, column)| column)
    }

    /// The distinct texts of all text columns. Two cells have the same text if they have the same code.
    pub fn dictionary(&self) -> &[String] {
        &self.dictionary
    }

    /// Where the row with this index came from: `data.csv, line 123`, or for a table built in memory, the index itself,
    /// as in `row 7`.
    pub fn place(&self, row: usize) -> String {
        self.places.describe(row)
    }

    /// What the user should be told about how the files were read, such as lines that were skipped.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
