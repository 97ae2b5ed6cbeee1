//! The tables of a fit: those that all categories share, and those written as `CATEGORY=FILE`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use hadrix::fit::{Data, Model, Reading, Selected};
use hadrix::tables::Location;

/// Each group of files, with the categories that it serves. A model without categories has one group that serves none.
pub struct Inputs {
    groups: Vec<(Vec<String>, Vec<PathBuf>)>,
    /// The files that their names and patterns stand for.
    files: Vec<PathBuf>,
    /// Whether the last group is the one that is shared.
    has_common: bool,
}

fn exists(name: &Path) -> bool {
    Location::expand(&[name]).is_ok_and(|found| found.iter().all(|location| location.path.exists()))
}

fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

impl Inputs {
    pub fn new(model: &Model, arguments: &[PathBuf]) -> Result<Self> {
        let (mut groups, mut common) = (Vec::<(Vec<&str>, Vec<PathBuf>)>::new(), Vec::new());
        for argument in arguments {
            let split = argument.to_str().and_then(|text| text.split_once('='));
            let Some((name, path)) =
                split.and_then(|(name, path)| Some((model.categories().find(|it| *it == name)?, path)))
            else {
                if let Some((name, _)) = split.filter(|(_, path)| !exists(argument) && exists(Path::new(path))) {
                    bail!("{}: the model has no category `{name}`", argument.display());
                }
                common.push(argument.clone());
                continue;
            };
            match groups.iter_mut().find(|(names, _)| *names == [name]) {
                Some((_, paths)) => paths.push(path.into()),
                None => groups.push((vec![name], vec![path.into()])),
            }
        }
        let others: Vec<&str> =
            model.categories().filter(|name| groups.iter().all(|(names, _)| *names != [*name])).collect();
        match (common.first(), others.first()) {
            (Some(path), None) if !groups.is_empty() => {
                bail!("every category has its own files, so {} would not be used", path.display())
            }
            (None, Some(name)) => bail!("`{name}` has no data; add {name}=FILE"),
            _ => {}
        }
        // Categories that name the same files share one table, so that a row in two of them shows.
        let mut inputs = Self { groups: Vec::new(), files: Vec::new(), has_common: !common.is_empty() };
        let owned = |names: Vec<&str>| names.into_iter().map(String::from).collect::<Vec<_>>();
        for (names, paths) in groups.into_iter().map(|(names, paths)| (owned(names), paths)) {
            match inputs.groups.iter_mut().find(|(_, known)| *known == paths) {
                Some((known, _)) => known.extend(names),
                None => inputs.groups.push((names, paths)),
            }
        }
        inputs.groups.extend(inputs.has_common.then_some((owned(others), common)));
        for (_, paths) in &inputs.groups {
            inputs.files.extend(Location::expand(paths)?.into_iter().map(|location| location.path));
        }
        Ok(inputs)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        self.files.iter()
    }

    /// The first category of each group, if there are several groups.
    pub fn leaders(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().filter(|_| self.groups.len() > 1).flat_map(|(names, _)| names.first().map(String::as_str))
    }

    /// The model, with binned costs where the data are histograms.
    pub fn adapt(&self, model: Model) -> Result<Model> {
        Ok(self.groups.iter().try_fold(model, |model, (names, paths)| model.for_data(&borrowed(names), paths))?)
    }

    /// The rows of each group, with the columns that the model needs, or with all if they will be copied to a file.
    pub fn read<'m>(&self, model: &'m Model, threads: usize, copy_to: Option<&Path>) -> Result<Vec<Selected<'m>>> {
        let read = |(names, paths): &(Vec<String>, Vec<PathBuf>)| {
            let (categories, mut how) = (borrowed(names), Reading::default());
            (how.categories, how.threads, how.copy_to) = (&categories, threads, copy_to);
            model.select(paths, how)
        };
        Ok(self.groups.iter().map(read).collect::<Result<_, _>>()?)
    }

    pub fn data<'t>(&self, tables: &'t [Selected<'t>]) -> Data<'t> {
        let own = self.groups.len() - usize::from(self.has_common);
        let common = tables.get(own).map_or_else(Data::default, Data::from);
        let named = self.groups[..own]
            .iter()
            .zip(tables)
            .flat_map(|((names, _), table)| names.iter().map(move |name| (name, table)));
        named.fold(common, |data, (name, table)| data.with(name, table))
    }
}
