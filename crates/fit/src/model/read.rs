//! Reads the columns that a model needs from files.

use std::collections::HashSet;
use std::path::Path;

use hadrix_files::Input;
use hadrix_tables::{Format, Reader, Table};

use super::{Channel, Formula, Model};
use crate::Error;

/// What a table is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose<'a> {
    Fit,
    /// A fit, after which it is written to this file.
    Copy(&'a Path),
    Template,
}

type Keep<'a> = &'a (dyn Fn(&Table) -> Vec<bool> + Sync);

/// Lets a long function be compiled once, whatever its callers' type of path.
pub(super) fn as_paths(paths: &[impl AsRef<Path>]) -> Vec<&Path> {
    paths.iter().map(AsRef::as_ref).collect()
}

impl Model {
    /// Reads the columns that the model needs from one or more files, named as for a [`Reader`]. To keep only the rows
    /// that it will fit, use [`select`](Self::select).
    pub fn read_data(&self, paths: &[impl AsRef<Path>]) -> Result<Table, Error> {
        self.read_for(&self.indices_of(&[])?, paths, Purpose::Fit, 0, None)
    }

    /// `keep` chooses among the rows of a batch, and leaves at least one.
    pub(crate) fn read_for(
        &self,
        channels: &[usize],
        paths: &[impl AsRef<Path>],
        purpose: Purpose<'_>,
        threads: usize,
        keep: Option<Keep<'_>>,
    ) -> Result<Table, Error> {
        self.read_paths(channels, &as_paths(paths), purpose, threads, keep)
    }

    fn read_paths(
        &self,
        channels: &[usize],
        paths: &[&Path],
        purpose: Purpose<'_>,
        threads: usize,
        keep: Option<Keep<'_>>,
    ) -> Result<Table, Error> {
        let channels: Vec<&Channel> = channels.iter().map(|&index| &self.channels[index]).collect();
        if let Some(bins) = channels[0].read_histograms(paths)? {
            return Ok(bins);
        }
        let mut reader = Reader::open(paths)?.threads(threads);
        if reader.formats().any(|format| format == Format::Histogram) && channels.iter().any(|it| it.fits_events()) {
            return Err(Error::Unsuitable(
                "the data include a histogram, whose bins would be taken for events".to_owned(),
            ));
        }
        let source = paths.first().map(|path| Input::new(path).to_string()).unwrap_or_default();
        let (mut names, mut seen) = (Vec::new(), HashSet::new());
        for channel in &channels {
            let needed = channel.require_columns(&source, |name| reader.has(name), reader.names())?;
            names.extend(needed.into_iter().filter(|name| seen.insert(*name)));
            reader = channel.compared_with_text().into_iter().fold(reader, Reader::as_text);
        }
        let is_generated =
            |name: &&String| self.observables.iter().any(|it| it.name == **name) || seen.contains(name.as_str());
        if !self.lost_selection && purpose != Purpose::Template {
            let is_column = |name: &str| reader.has(name) || channels.len() < self.channels.len();
            self.idle_definitions(is_column).into_iter().for_each(|note| reader.note(note));
        } else if let Some(other) = reader.names().iter().find(|name| self.lost_selection && !is_generated(name)) {
            reader.note(format!(
                "{source} is fitted as a generated table, with no `cut`, `weight` or `from`, but `hadrix generate` would \
                 not have written its column `{other}`"
            ));
        }
        let mut names: Vec<String> = names.into_iter().map(String::from).collect();
        if let Purpose::Copy(path) = purpose {
            let mut all = reader.names().to_vec();
            for (name, reason) in reader.unfit_for(path) {
                all.retain(|known| *known != name);
                reader.note(format!("the column `{name}` is left out of {}, as {reason}", path.display()));
            }
            for name in &mut all {
                // A column that the model spells in another case takes that spelling.
                let is_it = |it: &&String| *it == name || it.eq_ignore_ascii_case(name) && !reader.names().contains(it);
                match names.iter().find(is_it) {
                    Some(needed) => name.clone_from(needed),
                    None => reader = reader.exactly(name),
                }
            }
            names.splice(..0, all);
        }
        let table = if let Some(keep) = keep { reader.read_where(&names, keep) } else { reader.read(&names) }?;
        match (table.rows(), paths.len()) {
            (0, 1) => Err(Error::NoEvents(format!("{source} has no rows"))),
            (0, _) => Err(Error::NoEvents(format!("{source} and the other files have no rows"))),
            _ => Ok(table),
        }
    }

    /// A warning for each definition that is neither used nor a derived parameter, as a forgotten part of a cut is.
    fn idle_definitions(&self, is_column: impl Fn(&str) -> bool) -> Vec<String> {
        let definitions = &self.channels[0].definitions;
        let declared: HashSet<&str> =
            self.channels[0].declared_names().chain(self.observables.iter().map(|it| &*it.name)).collect();
        let in_use = self.channels.iter().flat_map(Channel::formulas_in_use).map(|(formula, _)| formula);
        let needed: HashSet<&str> = definitions.needed_by(in_use).into_iter().map(|(name, _)| name).collect();
        let warning = |(name, formula): (&str, &Formula)| {
            let mut others = formula.ast.variables().into_iter().map(|(name, _)| name).collect::<Vec<_>>();
            others.retain(|other| !declared.contains(other));
            match others.iter().find(|other| !is_column(other)) {
                Some(other) => {
                    Some(format!("the definition `{name}` is left out, as `{other}` is neither declared nor a column"))
                }
                None => others.first().map(|_| format!("the fit does not use the definition `{name}`")),
            }
        };
        definitions.all().into_iter().filter(|(name, _)| !needed.contains(name)).filter_map(warning).collect()
    }
}
