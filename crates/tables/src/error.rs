//! Why a table could not be read, built or written.

use std::io;

/// Why a table could not be read, built or written. Each message names the file and the place, if there is one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The list of files is empty.
    #[error("there is no file to read; name at least one")]
    NoFiles,
    /// A file cannot be opened or read to its end.
    #[error("cannot read {file}: {cause}")]
    Read {
        /// The file.
        file: String,
        /// What the system or the decompressor said.
        cause: io::Error,
    },
    /// A file as a whole is no table that can be read.
    #[error("{file}: {problem}")]
    File {
        /// The file.
        file: String,
        /// What it is instead.
        problem: String,
    },
    /// A line is no row of its table.
    #[error("{file}, line {line}: {problem}")]
    Line {
        /// The file.
        file: String,
        /// Counted from 1.
        line: u64,
        /// What is wrong with it.
        problem: String,
    },
    /// A cell of a needed column has no certain value.
    #[error("{place}, column `{column}`: `{cell}` {problem}")]
    Cell {
        /// The file and the line.
        place: String,
        /// The column's name.
        column: String,
        /// The cell's text, abridged if it is long.
        cell: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// A needed column is damaged, or of a kind that cannot be read.
    #[error("{file}, column `{column}`: {problem}")]
    Column {
        /// The file, and the place in it if there is one.
        file: String,
        /// The column's name.
        column: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A name such as `pt[0]` stands for nothing.
    #[error("cannot make `{name}`: {problem}")]
    Derived {
        /// The name.
        name: String,
        /// Why not.
        problem: String,
    },
    /// A cut is no condition on the columns.
    #[error("the cut `{cut}`, {problem}")]
    Cut {
        /// Its text, abridged if it is long.
        cut: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A file lacks a needed column.
    #[error("{file} has no column `{column}`; {help}")]
    MissingColumn {
        /// The file.
        file: String,
        /// The name asked for.
        column: String,
        /// The nearest name, or the names that there are.
        help: String,
    },
    /// Several columns of a file answer to a needed name.
    #[error("{file} has {count} columns that could be `{column}`; give each a name of its own")]
    AmbiguousColumn {
        /// The file.
        file: String,
        /// The name asked for.
        column: String,
        /// How many answer to it.
        count: usize,
    },
    /// A new column is not as long as the others.
    #[error("the column `{column}` has {length} values, but the table has {rows} rows")]
    Length {
        /// The column's name.
        column: String,
        /// Its length.
        length: usize,
        /// The length of the others.
        rows: usize,
    },
    /// A new column has the name of another.
    #[error("the table already has a column `{0}`")]
    RepeatedName(String),
    /// The table cannot be written in the format that the path's ending stands for.
    #[error("cannot write {file}: {problem}")]
    Unwritable {
        /// The file.
        file: String,
        /// Why not.
        problem: String,
    },
    /// The output cannot be created or finished.
    #[error(transparent)]
    Write(io::Error),
}

impl Error {
    pub(crate) fn read(file: &str) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Read { file: file.to_owned(), cause }
    }

    pub(crate) fn file(file: &str, problem: impl Into<String>) -> Self {
        Self::File { file: file.to_owned(), problem: problem.into() }
    }

    pub(crate) fn line(file: &str, line: u64, problem: impl Into<String>) -> Self {
        Self::Line { file: file.to_owned(), line, problem: problem.into() }
    }
}

/// Why reading ends before the last row.
pub(crate) enum Halt {
    Failed(Error),
    /// The taker of the batches wants no more, and knows why.
    Asked,
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}
