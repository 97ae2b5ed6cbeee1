//! A file's name, text and contents.

use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::decode::decode;
use crate::tree::{self, Member};
use crate::{Error, Table, Text};

const MAX_BYTES: usize = 1 << 20;

/// A TOML file of at most 1 MiB. Clones share it.
///
/// Spans count bytes of its text without a byte-order mark, and with every line ending in a line feed.
#[derive(Clone, Debug)]
pub struct File(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    name: String,
    source: String,
    root: Result<Vec<Member>, Error>,
}

impl File {
    /// Reads UTF-8, or UTF-16 with a byte-order mark, with any line ends.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::whole_file(&name, format_args!("cannot read the file: {error}")))?;
        check_length(bytes.len(), &name)?;
        Self::new(&decode(bytes).map_err(|why| Error::whole_file(&name, why))?, &name)
    }

    /// Takes text that messages will call `name`.
    pub fn new(text: &str, name: &str) -> Result<Self, Error> {
        check_length(text.len(), name)?;
        let source = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
        let root = tree::parse(name, &source);
        Ok(Self(Arc::new(Contents { name: name.to_owned(), source, root })))
    }

    /// What messages call the file.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its text, which spans refer to.
    pub fn text(&self) -> &str {
        &self.0.source
    }

    /// The outermost table, or the first error in the file's syntax.
    pub fn root(&self) -> Result<Table<'_>, Error> {
        self.0.root.as_ref().map(|members| Table { file: self, members }).map_err(Error::clone)
    }

    /// An error that underlines `span`.
    pub fn error(&self, span: Range<usize>, message: &str, help: Option<&str>) -> Error {
        Error::at(self.name(), &self.0.source, span, message, help)
    }

    /// An error that underlines the bytes `within` of a string's value, however the string is quoted and escaped.
    pub fn error_in(&self, text: &Text, within: Range<usize>, message: &str, help: Option<&str>) -> Error {
        self.error(text.locate(&self.0.source, within).unwrap_or_else(|| text.span.clone()), message, help)
    }

    /// Shows an error in the expression that `text` holds.
    pub fn expression_error(&self, text: &Text, error: &hadrix_expr::Error) -> Error {
        self.error_in(text, error.span(), &error.to_string(), error.help())
    }
}

fn check_length(bytes: usize, name: &str) -> Result<(), Error> {
    if bytes > MAX_BYTES {
        return Err(Error::whole_file(name, "it is longer than 1 MiB, the limit for TOML; is it the right file?"));
    }
    Ok(())
}
