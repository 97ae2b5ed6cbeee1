//! Reads chosen columns of several files as one table.

mod gatherer;
mod part;
mod refine;
mod run;

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::Path;

use gatherer::Gatherer;
use hadrix_files::Input;
use part::Part;
use refine::Keep;

use crate::cut::Cut;
use crate::error::Halt;
use crate::source::Opened;
use crate::{Error, Format, Location, Table, derived};

/// A survey holds a piece of this many columns at a time.
const SURVEYED_AT_ONCE: usize = 8;

/// Files whose headers have been read, and which together are one data set. Columns are matched by name.
///
/// Where a column is named, `len(pt)` is the length of each list in `pt`, and `pt[0]` the first item, or missing if
/// there is none. `pt[-1]` is the last, and `pt[best]` takes the index from the column `best`.
pub struct Reader {
    parts: Vec<Part>,
    names: Vec<String>,
    as_text: Vec<String>,
    exact: HashSet<String>,
    cuts: Vec<Cut>,
    threads: usize,
    notes: Vec<String>,
}

/// What is known when all files have been read.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The rows in the files, before any cut.
    pub rows: u64,
    /// What the user should be told, as in [`Table::notes`].
    pub notes: Vec<String>,
    /// The columns that a [survey](Reader::survey) could not read, with the reasons.
    #[doc(hidden)]
    pub unreadable: Vec<(String, Error)>,
}

impl Reader {
    /// Reads the header of each file, which may be a pipe, or `-` for standard input. Its contents tell its format.
    ///
    /// A name may be [a pattern, or name a tree](Location::expand). A ROOT file's only tree needs no name.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        Self::at(&Location::expand(paths)?)
    }

    /// As [`open`](Self::open), for names that are already expanded.
    pub fn at(locations: &[Location]) -> Result<Self, Error> {
        let (mut parts, mut notes, mut seen) = (Vec::<Part>::new(), Vec::new(), HashMap::new());
        for location in locations {
            let (input, name) = (Input::new(&location.path), location.to_string());
            let metadata = input.path().metadata().map_err(Error::read(&input.to_string()))?;
            let object = location.object.as_ref().filter(|_| input.is_file());
            if let Some(earlier) = seen.insert((identity(input.path(), &metadata), object), name.clone()) {
                if !input.is_file() {
                    return Err(Error::file(&name, "it is named twice, but a pipe can be read only once"));
                }
                let alias = if earlier == name { String::new() } else { format!(" (also as {earlier})") };
                notes.push(format!("{name} is named more than once{alias}, so its rows count more than once"));
            }
            let source = Opened::at(location)?.source(&name, location.object.as_deref())?;
            // On some systems, opening a descriptor's path again does not go back to the start.
            let can_reopen =
                input.is_file() && input.path() != Path::new("/dev/stdin") && !input.path().starts_with("/dev/fd");
            parts.push(Part::new(name, source, can_reopen.then_some(location), parts.last()));
        }
        Self::new(parts, notes)
    }

    /// Reads the header of a stream that messages will call `name`. A binary format is first copied whole, to a
    /// temporary file if it is long.
    pub fn from_stream(name: &str, stream: impl Read + Send + 'static) -> Result<Self, Error> {
        let source = Opened::of_stream(name, Box::new(stream))?.source(name, None)?;
        Self::new(vec![Part::new(name.to_owned(), source, None, None)], Vec::new())
    }

    fn new(parts: Vec<Part>, notes: Vec<String>) -> Result<Self, Error> {
        let names = parts.first().ok_or(Error::NoFiles)?.header.names.named().map(str::to_owned).collect();
        Ok(Self { parts, names, as_text: Vec::new(), exact: HashSet::new(), cuts: Vec::new(), threads: 0, notes })
    }

    /// The format of each file.
    pub fn formats(&self) -> impl Iterator<Item = Format> {
        self.parts.iter().map(|part| part.format)
    }

    /// The names of the first file's columns. One without a name, such as pandas' index in CSV, is left out.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the first file has this column: exactly, or unambiguously in another letter case.
    pub fn has(&self, name: &str) -> bool {
        self.sources(name).into_iter().all(|name| self.parts[0].header.names.has(name))
    }

    fn sources<'a>(&self, name: &'a str) -> Vec<&'a str> {
        derived::sources(name, &|name| self.parts[0].header.names.has(name))
    }

    /// The columns that a table written to `path` could not get, because they cannot be read or are lists, with the
    /// reasons.
    #[doc(hidden)]
    pub fn unfit_for(&self, path: &Path) -> Vec<(String, String)> {
        let header = &self.parts[0].header;
        let unfit = header.names.all().iter().zip(&header.kinds).filter_map(|(name, kind)| match kind {
            Err(what) => Some((name.clone(), format!("it is {what}, which cannot be read"))),
            Ok((_, true)) if !crate::output::holds_lists(path) => {
                Some((name.clone(), "it has a list in each row, which only Parquet is written with".to_owned()))
            }
            Ok(_) => None,
        });
        unfit.collect()
    }

    /// Reads this column as text, if it is in CSV or holds whole numbers.
    #[must_use]
    pub fn as_text(mut self, name: &str) -> Self {
        self.as_text.push(name.to_owned());
        self
    }

    /// If this column is of 64-bit whole numbers, leaves them so. Otherwise they become
    /// [`Numbers`](crate::Column::Numbers), and one that would be rounded is an error.
    #[must_use]
    pub fn exactly(mut self, name: &str) -> Self {
        self.exact.insert(name.to_owned());
        self
    }

    /// Keeps only the rows for which `condition` holds, while reading. It may use columns that are not kept. A
    /// comparison with a missing value is false. A row must pass every cut that is given.
    pub fn cut(mut self, condition: &str) -> Result<Self, Error> {
        self.cuts.push(Cut::parse(condition)?);
        Ok(self)
    }

    /// How many threads decode and cut. The default is 0, for every core. The result does not depend on it.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Adds to the [notes](Table::notes) of the table that will be read.
    #[doc(hidden)]
    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// Reads these columns, and gives them the names asked for. What the other columns hold does not matter.
    pub fn read(self, names: &[impl AsRef<str>]) -> Result<Table, Error> {
        self.gather(&distinct(names), None)
    }

    /// As [`read`](Self::read), with only some rows: `keep` gets batches of them, on any thread and in any order,
    /// and gives a flag for each row. The table's dictionary has the texts of the other rows too.
    pub fn read_where(
        self,
        names: &[impl AsRef<str>],
        keep: impl Fn(&Table) -> Vec<bool> + Sync,
    ) -> Result<Table, Error> {
        self.gather(&distinct(names), Some(&keep))
    }

    fn gather(mut self, names: &[&str], keep: Option<Keep<'_>>) -> Result<Table, Error> {
        let rows = self.parts.iter().fold(0_u64, |rows, part| rows.saturating_add(part.rows));
        let mut all = Gatherer::new(if self.cuts.is_empty() && keep.is_none() { rows as usize } else { 0 });
        let summary = self.run(names, keep, false, &mut |batch| {
            all.append(batch);
            Ok(())
        })?;
        Ok(Table { notes: summary.notes, ..all.finish() })
    }

    /// Hands these columns to `sink` in batches of rows, in order, so that they need not fit in memory. There is at
    /// least one batch, and all have the same [fields](Table::fields).
    ///
    /// # Errors
    /// Some damage shows only at the end of a file, so no batch is certain until this has returned.
    pub fn stream<E: From<Error>>(
        mut self,
        names: &[impl AsRef<str>],
        mut sink: impl FnMut(Table) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let mut refusal = None;
        let summary = self.run(&distinct(names), None, false, &mut |batch| {
            refusal = sink(batch).err();
            if refusal.is_some() { Err(Halt::Asked) } else { Ok(()) }
        });
        refusal.map_or_else(|| Ok(summary?), Err)
    }

    /// Hands every column that can be read to `sink`, [exactly](Self::exactly), in batches of some rows of some
    /// columns. A column that turns out to be unreadable may have been in earlier batches. No cut applies.
    #[doc(hidden)]
    pub fn survey(self, mut sink: impl FnMut(Table)) -> Result<Summary, Error> {
        self.survey_into(&mut sink)
    }

    fn survey_into(mut self, sink: &mut dyn FnMut(Table)) -> Result<Summary, Error> {
        let (all, mut total) = (self.names.clone(), Summary::default());
        (self.exact, self.cuts) = (all.iter().cloned().collect(), Vec::new());
        let mut names = distinct(&all);
        names.retain(|&name| self.field(name).map_err(|error| total.unreadable.push((name.to_owned(), error))).is_ok());
        let in_one_pass = self.formats().any(|format| format == Format::Csv);
        let mut groups: Vec<&[&str]> = names.chunks(if in_one_pass { usize::MAX } else { SURVEYED_AT_ONCE }).collect();
        groups.resize(groups.len().max(1), &[]);
        for group in groups {
            let summary = self.run(group, None, true, &mut |batch| {
                sink(batch);
                Ok(())
            })?;
            total.rows = summary.rows;
            total.notes.extend(summary.notes);
            total.unreadable.extend(summary.unreadable);
        }
        Ok(total)
    }
}

fn distinct(names: &[impl AsRef<str>]) -> Vec<&str> {
    let mut seen = HashSet::new();
    names.iter().map(AsRef::as_ref).filter(|&name| seen.insert(name)).collect()
}

impl std::fmt::Debug for Reader {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let files: Vec<&str> = self.parts.iter().map(|part| part.name.as_str()).collect();
        formatter.debug_struct("Reader").field("files", &files).field("names", &self.names).finish_non_exhaustive()
    }
}

/// The same for every path that leads to one file.
#[cfg(unix)]
fn identity(_: &Path, metadata: &std::fs::Metadata) -> (u64, u64) {
    use std::os::unix::fs::MetadataExt;
    (metadata.dev(), metadata.ino())
}

/// The same for every path that leads to one file.
#[cfg(not(unix))]
fn identity(path: &Path, _: &std::fs::Metadata) -> std::path::PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
