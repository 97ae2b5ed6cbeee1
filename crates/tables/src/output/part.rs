//! Tables that several processes write in parts, to be joined later.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{Format, Rows, Schema, Writer};
use crate::{Error, Reader, csv};

/// The text of a part is copied this many bytes at a time.
const PIECE: u64 = 1 << 20;

#[doc(hidden)]
impl Schema {
    /// The same columns in a file whose name is `stem` and an ending, from which [`Writer::append_part`] gets the rows
    /// exactly as they were encoded.
    pub fn for_part(&self, stem: &Path) -> Self {
        let (ending, format) = match self.format {
            Format::Text { separator, .. } => {
                (if separator == b',' { "csv" } else { "tsv" }, Format::Text { separator, is_gzip: false })
            }
            _ => ("root", Format::Root),
        };
        Self { path: stem.with_added_extension(ending), format, fields: self.fields.clone() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

#[doc(hidden)]
impl Writer {
    /// Appends the rows of a file that was written [for a part](Schema::for_part) of this one.
    pub fn append_part(&mut self, part: &Schema) -> Result<(), Error> {
        let names = part.names();
        let Format::Text { separator, .. } = part.format else {
            let reader = names.iter().map(String::as_str).fold(Reader::open(&[&part.path])?, Reader::exactly);
            return reader.stream(&names, |batch| self.append_table(&batch)).map(drop);
        };
        let failed = |cause| Error::Read { file: part.path.display().to_string(), cause };
        let file = File::open(&part.path).map_err(failed)?;
        io::copy(&mut (&file).take(csv::header(&names, separator).len() as u64), &mut io::sink()).map_err(failed)?;
        let mut rows = Rows::default();
        while (&file).take(PIECE).read_to_end(&mut rows.lines).map_err(failed)? != 0 {
            self.append(&rows)?;
            rows.lines.clear();
        }
        Ok(())
    }
}
