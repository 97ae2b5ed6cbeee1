//! The tables of a fit: those that all categories share, and those written as `CATEGORY=FILE`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use hadrix::fit::{Data, Model, Table};

/// Each group of files, with the categories that it serves. A model without categories has one group that serves none.
pub struct Inputs<'a> {
    groups: Vec<(Vec<&'a str>, Vec<PathBuf>)>,
    /// Whether the last group is the one that is shared.
    has_common: bool,
}

impl<'a> Inputs<'a> {
    pub fn new(model: &'a Model, arguments: &[PathBuf]) -> Result<Self> {
        let (mut groups, mut common) = (Vec::<(Vec<&str>, Vec<PathBuf>)>::new(), Vec::new());
        for argument in arguments {
            let split = argument.to_str().and_then(|text| text.split_once('='));
            let Some((name, path)) =
                split.and_then(|(name, path)| Some((model.categories().find(|it| *it == name)?, path)))
            else {
                if let Some((name, _)) = split.filter(|(_, path)| !argument.exists() && Path::new(path).exists()) {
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
        let mut inputs = Self { groups: Vec::new(), has_common: !common.is_empty() };
        for (names, paths) in groups {
            match inputs.groups.iter_mut().find(|(_, known)| *known == paths) {
                Some((known, _)) => known.extend(names),
                None => inputs.groups.push((names, paths)),
            }
        }
        inputs.groups.extend(inputs.has_common.then_some((others, common)));
        Ok(inputs)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        self.groups.iter().flat_map(|(_, paths)| paths)
    }

    /// The first category of each group, if there are several groups.
    pub fn leaders(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().filter(|_| self.groups.len() > 1).flat_map(|(names, _)| names.first().copied())
    }

    /// A table for each group, with the columns that the model needs or with all.
    pub fn read(&self, model: &Model, all_columns: bool) -> Result<Vec<Table>> {
        let read = |(names, paths): &(Vec<&str>, Vec<PathBuf>)| match all_columns {
            true => model.read_all_columns(names, paths),
            false => model.read_data_of(names, paths),
        };
        Ok(self.groups.iter().map(read).collect::<Result<_, _>>()?)
    }

    pub fn data<'t>(&self, tables: &'t [Table]) -> Data<'t> {
        let own = self.groups.len() - usize::from(self.has_common);
        let common = tables.get(own).map_or_else(Data::default, Data::from);
        let named = self.groups[..own]
            .iter()
            .zip(tables)
            .flat_map(|((names, _), table)| names.iter().map(move |name| (name, table)));
        named.fold(common, |data, (name, table)| data.with(*name, table))
    }
}
