//! Columns in memory.

use std::path::Path;

use crate::dictionary::Dictionary;
use crate::places::Places;
use crate::text::abridged;
use crate::{Column, Error, Field, Reader, Schema, Type};

/// The most that are written, or read from CSV or npy.
pub(crate) const MAX_COLUMNS: usize = 50_000;
pub(crate) const ROUNDED: &str =
    "is a whole number beyond 2^53 and would be rounded; if it is an identifier, compare it as quoted text";

/// Named columns of equal length.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(crate) columns: Vec<(Field, Column)>,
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
        self.add((name, Type::F64).into(), Column::Numbers(values))
    }

    /// Adds a column of conditions likewise.
    pub fn with_booleans(self, name: impl Into<String>, values: Vec<bool>) -> Result<Self, Error> {
        self.add((name, Type::Boolean).into(), Column::Booleans(values))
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
        self.add((name, Type::Text).into(), Column::Text(codes))
    }

    /// Adds a column with a list of numbers in each row likewise.
    pub fn with_lists(
        self,
        name: impl Into<String>,
        lists: impl IntoIterator<Item = impl AsRef<[f64]>>,
    ) -> Result<Self, Error> {
        let (mut ends, mut items) = (Vec::new(), Vec::new());
        for list in lists {
            items.extend_from_slice(list.as_ref());
            ends.push(items.len());
        }
        self.add(Field::new(name, Type::F64, true), Column::Lists { ends, items: Column::Numbers(items).into() })
    }

    fn add(mut self, field: Field, column: Column) -> Result<Self, Error> {
        if self.column(&field.name).is_some() {
            return Err(Error::RepeatedName(field.name));
        }
        if column.len() != self.rows && (self.rows != 0 || !self.columns.is_empty()) {
            return Err(Error::Length { column: field.name, length: column.len(), rows: self.rows });
        }
        self.rows = column.len();
        self.columns.push((field, column));
        Ok(self)
    }

    /// Adds a text to the dictionary, unless it is there.
    pub(crate) fn code_of(&mut self, text: &str) -> u32 {
        self.dictionary.iter().position(|known| known == text).unwrap_or_else(|| {
            self.dictionary.push(text.to_owned());
            self.dictionary.len() - 1
        }) as u32
    }

    /// The error for a whole number that an `f64` cannot hold.
    pub(crate) fn rounded(&self, name: &str, row: usize, value: i128) -> Error {
        Error::Cell { place: self.place(row), column: abridged(name), cell: value.to_string(), problem: ROUNDED }
    }

    pub(crate) fn retain(&mut self, keep: &[bool]) {
        if keep.contains(&false) {
            let rows: Vec<usize> = (0..self.rows).filter(|&row| keep[row]).collect();
            self.columns.iter_mut().for_each(|(_, column)| *column = column.take(&rows));
            (self.rows, self.places) = (rows.len(), self.places.filtered(keep));
        }
    }

    /// A table of these rows, in this order. It does not know which files they came from.
    ///
    /// # Panics
    /// If one is not a row of this table.
    #[must_use]
    pub fn take(&self, rows: &[usize]) -> Self {
        let columns = self.columns.iter().map(|(field, column)| (field.clone(), column.take(rows))).collect();
        Self { columns, rows: rows.len(), dictionary: self.dictionary.clone(), ..Self::default() }
    }

    /// Reads every column of a file. To read only some, or several files, use a [`Reader`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let reader = Reader::open(&[path])?;
        let names = reader.names().to_vec();
        reader.read(&names)
    }

    /// Writes a file that appears whole or not at all, in [the format of its ending](Schema::new).
    ///
    /// Every number reads back exactly. In a CSV file of nothing but text, a column such as `007` needs
    /// [`Reader::as_text`] to read back as text.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let mut writer = Schema::new(path, self.fields().cloned())?.create()?;
        writer.append_table(self)?;
        writer.finish()?.commit().map_err(|error| Error::Write(error.into()))
    }

    /// The length of every column.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns' names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.fields().map(|field| field.name.as_str())
    }

    /// Their names with the types that they are stored as.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.columns.iter().map(|(field, _)| field)
    }

    /// The columns with their names, in order.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &Column)> {
        self.columns.iter().map(|(field, column)| (field.name.as_str(), column))
    }

    /// The column with exactly this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|(field, _)| field.name == name).map(|(_, column)| column)
    }

    /// The distinct texts of all text columns. Two cells have the same text if they have the same code.
    pub fn dictionary(&self) -> &[String] {
        &self.dictionary
    }

    /// Where the row with this index came from: `data.csv, line 123` or `data.root, entry 0`, or for a table built in
    /// memory, the index itself, as in `row 7`.
    pub fn place(&self, row: usize) -> String {
        self.places.describe(row)
    }

    /// What the user should be told about how the files were read, such as lines that were skipped.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
