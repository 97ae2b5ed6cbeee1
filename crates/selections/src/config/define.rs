//! Expressions of a configuration, and those that it gives names.

use std::collections::HashMap;

use hadrix_config::{Entry, File, Text};
use hadrix_expr::{Ast, definitions};

use super::{named_table, printable_name};
use crate::ConfigError;

const MAX_DEFINITIONS: usize = 1024;

/// An expression, and where it is written.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub text: Text,
    pub ast: Ast,
}

impl Formula {
    pub fn parse(file: &File, text: Text) -> Result<Self, ConfigError> {
        let ast = hadrix_expr::parse(&text.value).map_err(|error| file.expression_error(&text, &error))?;
        Ok(Self { text, ast })
    }
}

/// The `[define]` table. No entry refers to itself, directly or through others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Definitions {
    pub entries: Vec<(String, Formula)>,
    index: HashMap<String, usize>,
}

impl Definitions {
    pub(super) fn read(file: &File, table: Option<Entry<'_>>) -> Result<Self, ConfigError> {
        let mut all = Self::default();
        let Some(table) = table else { return Ok(all) };
        for entry in named_table(table, "write [define], with name = \"expression\" below")?.entries() {
            if all.entries.len() == MAX_DEFINITIONS {
                let message = format!("there are more than {MAX_DEFINITIONS} definitions");
                return Err(file.error(entry.key_span(), &message, None));
            }
            let name = printable_name(file, entry, "a definition")?;
            all.index.insert(name.to_owned(), all.entries.len());
            all.entries.push((name.to_owned(), Formula::parse(file, entry.expression()?)?));
        }
        let count = all.entries.len();
        if let Err(cycle) = definitions::order(count, 0..count, |index| all.used_by(&all.entries[index].1).collect()) {
            let (last, error) = cycle.error(|index| (&all.entries[index].0, &all.entries[index].1.ast));
            return Err(file.expression_error(&all.entries[last].1.text, &error));
        }
        Ok(all)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.index.contains_key(name)
    }

    /// The entries that `formula` needs and that are not `known` yet, each after those that it needs.
    pub fn needed_by(&self, formula: &Formula, known: impl Fn(&str) -> bool) -> Vec<&(String, Formula)> {
        let lacking = |formula| self.used_by(formula).filter(|&index| !known(&self.entries[index].0)).collect();
        let roots: Vec<usize> = lacking(formula);
        let order = definitions::order(self.entries.len(), roots, |index| lacking(&self.entries[index].1));
        order.unwrap_or_default().into_iter().map(|index| &self.entries[index]).collect()
    }

    fn used_by<'a>(&'a self, formula: &'a Formula) -> impl Iterator<Item = usize> {
        formula.ast.variables().into_iter().filter_map(|(name, _)| self.index.get(name).copied())
    }
}
