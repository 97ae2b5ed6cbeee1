//! One of the files of a data set.

use std::sync::Arc;

use crate::columnar::Kind;
use crate::names::Names;
use crate::source::{Opened, Source};
use crate::text::abridged;
use crate::{Error, Field, Format, Location};

pub(super) struct Header {
    pub names: Names,
    /// Empty for CSV, whose types show only when it is read.
    pub kinds: Vec<Kind>,
}

impl Header {
    fn is(&self, (names, kinds): &(Vec<String>, Vec<Kind>)) -> bool {
        self.names.all() == names && self.kinds == *kinds
    }
}

fn columns_of(source: &Source) -> (Vec<String>, Vec<Kind>) {
    match source {
        Source::Text(csv) => (csv.names().to_vec(), Vec::new()),
        Source::Columns(file) => file.columns().into_iter().unzip(),
    }
}

pub(super) struct Part {
    pub name: String,
    pub format: Format,
    /// 0 for CSV.
    pub rows: u64,
    /// Shared between consecutive files that have the same.
    pub header: Arc<Header>,
    /// Most are closed until their turn, because a process can hold only so many files open.
    pub source: Option<Source>,
    /// `None` for a pipe, which can be read only once.
    location: Option<Location>,
}

impl Part {
    pub fn new(name: String, source: Source, location: Option<&Location>, before: Option<&Self>) -> Self {
        let columns = columns_of(&source);
        let header = match before.filter(|before| before.header.is(&columns)) {
            Some(before) => before.header.clone(),
            None => Header { names: Names::new(columns.0), kinds: columns.1 }.into(),
        };
        let (format, rows) =
            if let Source::Columns(it) = &source { (it.format(), it.rows()) } else { (Format::Csv, 0) };
        let stays_open = location.is_none() || (before.is_none() && format != Format::Csv);
        Self { name, format, rows, header, source: stays_open.then_some(source), location: location.cloned() }
    }

    /// The index of the column that answers to `name`, and its field if that is known yet.
    pub fn find(&self, name: &str) -> Result<(usize, Option<Field>), Error> {
        let index = self.header.names.find(name, &self.name)?;
        match self.header.kinds.get(index) {
            None => Ok((index, None)),
            Some(&Ok((item, is_list))) => Ok((index, Some(Field::new(name, item, is_list)))),
            Some(Err(what)) => {
                let problem = format!("it is {what}, which cannot be read");
                Err(Error::Column { file: self.name.clone(), column: abridged(name), problem })
            }
        }
    }

    /// Also says whether it was open already.
    pub fn open(&mut self) -> Result<(Source, bool), Error> {
        let location = match (self.source.take(), &self.location) {
            (Some(source), _) => return Ok((source, true)),
            (None, Some(location)) => location,
            (None, None) => return Err(Error::file(&self.name, "a pipe can be read only once")),
        };
        let source = Opened::at(location)?.source(&self.name, location.object.as_deref())?;
        if !self.header.is(&columns_of(&source)) {
            return Err(Error::file(&self.name, "its header changed while the files were being read"));
        }
        Ok((source, false))
    }
}
