//! Finds columns by name.

use std::collections::HashMap;

use hadrix_expr::suggest::advice;

use crate::Error;
use crate::text::abridged;

/// The names of a file's columns. A column with an empty name cannot be found.
#[derive(Debug)]
pub(crate) struct Names {
    all: Vec<String>,
    by_lowercase: HashMap<String, Vec<usize>>,
}

impl Names {
    pub fn new(all: Vec<String>) -> Self {
        let mut by_lowercase: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, name) in all.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            by_lowercase.entry(name.to_lowercase()).or_default().push(index);
        }
        Self { all, by_lowercase }
    }

    pub fn all(&self) -> &[String] {
        &self.all
    }

    pub fn named(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The columns with exactly this name, or if there are none, those with it in another letter case.
    pub fn matches(&self, name: &str) -> Vec<usize> {
        let any_case = self.by_lowercase.get(&name.to_lowercase()).map_or(&[][..], Vec::as_slice);
        let exact: Vec<usize> = any_case.iter().copied().filter(|&index| self.all[index] == name).collect();
        if exact.is_empty() { any_case.to_vec() } else { exact }
    }

    /// Whether a column has exactly this name, or just one has it in another letter case.
    pub fn has(&self, name: &str) -> bool {
        let matches = self.matches(name);
        matches.len() == 1 || matches.iter().any(|&index| self.all[index] == name)
    }

    /// The one column that answers to `name`.
    pub fn find(&self, name: &str, file: &str) -> Result<usize, Error> {
        match self.matches(name)[..] {
            [index] => Ok(index),
            [] => {
                let names: Vec<String> = self.named().map(abridged).collect();
                let help = advice(name, "columns", names.iter().map(String::as_str)).unwrap_or_default();
                Err(Error::MissingColumn { file: file.to_owned(), column: name.to_owned(), help })
            }
            ref several => {
                Err(Error::AmbiguousColumn { file: file.to_owned(), column: name.to_owned(), count: several.len() })
            }
        }
    }
}
