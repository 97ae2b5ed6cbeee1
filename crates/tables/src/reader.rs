//! Reads chosen columns of several files as one table.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hadrix_files::Input;

use crate::csv::{Collector, CsvFile, OnBadColumn};
use crate::names::Names;
use crate::{Error, Table};

/// Files whose headers have been read, and which together are one data set. Columns are matched by name.
pub struct Reader {
    parts: Vec<Part>,
    names: Vec<String>,
    as_text: Vec<String>,
    notes: Vec<String>,
}

struct Part {
    name: String,
    /// Shared between consecutive files that have the same.
    names: Arc<Names>,
    source: Source,
}

enum Source {
    /// Closed until its turn, because a process can hold only so many files open.
    Path(PathBuf),
    /// A pipe can be read only once.
    Open(Box<CsvFile>),
}

impl Reader {
    /// Reads the header of each file, which may be a pipe, or `-` for standard input.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let (mut parts, mut notes, mut seen) = (Vec::<Part>::new(), Vec::new(), HashMap::new());
        for input in paths.iter().map(Input::new) {
            let (name, path) = (input.to_string(), input.path());
            let metadata = path.metadata().map_err(Error::read(&name))?;
            if let Some(earlier) = seen.insert(identity(path, &metadata), name.clone()) {
                if !input.is_file() {
                    return Err(Error::file(&name, "it is named twice, but a pipe can be read only once"));
                }
                let alias = if earlier == name { String::new() } else { format!(" (also as {earlier})") };
                notes.push(format!("{name} is named more than once{alias}, so its rows count more than once"));
            }
            let csv = open(input, &name)?;
            let names = match parts.last() {
                Some(last) if last.names.all() == csv.names() => Arc::clone(&last.names),
                _ => Arc::new(Names::new(csv.names().to_vec())),
            };
            // On some systems, opening a descriptor's path again does not go back to the start.
            let can_reopen = metadata.is_file() && path != Path::new("/dev/stdin") && !path.starts_with("/dev/fd");
            let source = if can_reopen { Source::Path(path.to_owned()) } else { Source::Open(Box::new(csv)) };
            parts.push(Part { name, names, source });
        }
        Self::new(parts, notes)
    }

    /// Reads the header of a stream that messages will call `name`.
    pub fn from_stream(name: &str, stream: impl Read + Send + 'static) -> Result<Self, Error> {
        let csv = CsvFile::new(name, Box::new(stream))?;
        let names = Arc::new(Names::new(csv.names().to_vec()));
        Self::new(vec![Part { name: name.to_owned(), names, source: Source::Open(Box::new(csv)) }], Vec::new())
    }

    fn new(parts: Vec<Part>, notes: Vec<String>) -> Result<Self, Error> {
        let names = parts.first().ok_or(Error::NoFiles)?.names.named().map(str::to_owned).collect();
        Ok(Self { parts, names, as_text: Vec::new(), notes })
    }

    /// The names of the first file's columns. One without a name, such as pandas' index, is left out.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the first file has this column: exactly, or unambiguously in another letter case.
    pub fn has(&self, name: &str) -> bool {
        let names = &self.parts[0].names;
        let matches = names.matches(name);
        matches.len() == 1 || matches.iter().any(|&index| names.all()[index] == name)
    }

    /// Reads this column as text, even if it looks like numbers or booleans.
    #[must_use]
    pub fn as_text(mut self, name: &str) -> Self {
        self.as_text.push(name.to_owned());
        self
    }

    /// Adds to the [notes](Table::notes) of the table that will be read.
    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// Reads these columns, and gives them the names asked for. What the other columns hold does not matter.
    pub fn read(self, names: &[impl AsRef<str>]) -> Result<Table, Error> {
        let mut seen = HashSet::new();
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).filter(|&name| seen.insert(name)).collect();
        Ok(self.collect(&names, OnBadColumn::Stop)?.0)
    }

    /// Reads every column that can be read, and gives the name of each other one with the reason.
    pub fn survey(self) -> Result<(Table, Vec<(String, Error)>), Error> {
        let (all, mut seen) = (self.names.clone(), HashSet::new());
        let (mut names, mut unreadable) = (Vec::new(), Vec::new());
        for name in all.iter().filter(|&name| seen.insert(name)) {
            match self.parts.iter().try_for_each(|part| part.names.find(name, &part.name).map(drop)) {
                Ok(()) => names.push(name.as_str()),
                Err(error) => unreadable.push((name.clone(), error)),
            }
        }
        let (table, bad) = self.collect(&names, OnBadColumn::LeaveOut)?;
        unreadable.extend(bad);
        Ok((table, unreadable))
    }

    fn collect(self, names: &[&str], on_bad: OnBadColumn) -> Result<(Table, Vec<(String, Error)>), Error> {
        let indices = |part: &Part| -> Result<Vec<usize>, Error> {
            names.iter().map(|name| part.names.find(name, &part.name)).collect()
        };
        // A column that only the last file lacks must not cost the time to read all the others.
        self.parts.iter().try_for_each(|part| indices(part).map(drop))?;

        let first = &self.parts[0];
        let text: HashSet<usize> = self.as_text.iter().flat_map(|name| first.names.matches(name)).collect();
        let is_text = indices(first)?.into_iter().map(|index| text.contains(&index));
        let mut collector = Collector::new(names.iter().copied().zip(is_text), on_bad);
        let (mut notes, mut respelled) = (self.notes, HashSet::new());
        for part in self.parts {
            let indices = indices(&part)?;
            for (&name, &index) in names.iter().zip(&indices) {
                let found = &part.names.all()[index];
                if found != name && respelled.insert((name, found.clone())) {
                    notes.push(format!("{}: the column `{found}` is taken for `{name}`", part.name));
                }
            }
            let csv = match part.source {
                Source::Path(path) => open(Input::new(&path), &part.name)?,
                Source::Open(csv) => *csv,
            };
            if csv.names() != part.names.all() {
                return Err(Error::file(&part.name, "its header changed while the files were being read"));
            }
            csv.read(&indices, &mut collector)?;
        }
        collector.finish(notes)
    }
}

impl std::fmt::Debug for Reader {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let files: Vec<&str> = self.parts.iter().map(|part| part.name.as_str()).collect();
        formatter.debug_struct("Reader").field("files", &files).field("names", &self.names).finish_non_exhaustive()
    }
}

fn open(input: Input<'_>, name: &str) -> Result<CsvFile, Error> {
    CsvFile::new(name, Box::new(input.open().map_err(Error::read(name))?))
}

/// The same for every path that leads to one file.
#[cfg(unix)]
fn identity(_: &Path, metadata: &std::fs::Metadata) -> (u64, u64) {
    use std::os::unix::fs::MetadataExt;
    (metadata.dev(), metadata.ino())
}

/// The same for every path that leads to one file.
#[cfg(not(unix))]
fn identity(path: &Path, _: &std::fs::Metadata) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
