//! The tables that ask for containers.

use std::ops::RangeInclusive;

use hadrix_config::{Entry, File, Table, Text};
use hadrix_expr::suggest::advice;

use super::{named_table, printable_name};
use crate::ConfigError;
use crate::catalog::{self, EVENTS};

const MAX_CONTAINERS: usize = 64;
const HELP: &str = "write each container as [containers.NAME], with its kind and its settings below";

/// One `[containers.NAME]` table. A setting that it lacks is `None`, and a wrong one is an error at its line.
///
/// ```
/// # use hadrix_selections::Config;
/// let text = "[containers.stiff]\nkind = 'tracks'\nmin_pt = '0.2 GeV'\n[lines.A]\non = 'stiff'\nselect = 'true'";
/// let config = Config::parse(text, "lines.toml")?;
/// let stiff = &config.containers()[0];
/// assert_eq!((stiff.name(), stiff.kind_among(&["rings", "tracks"])?), ("stiff", "tracks"));
/// stiff.check_keys(&["min_pt", "muons"])?;
/// assert_eq!((stiff.quantity("min_pt", "MeV")?, stiff.flag("muons")?), (Some(200.0), None));
/// # Ok::<(), hadrix_selections::ConfigError>(())
/// ```
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct ContainerConfig<'a> {
    file: &'a File,
    entry: Entry<'a>,
    keys: Table<'a>,
    kind: Text,
}

pub(super) fn read(file: &File) -> Result<Vec<ContainerConfig<'_>>, ConfigError> {
    let Some(containers) = file.root()?.get("containers") else { return Ok(Vec::new()) };
    let entries = named_table(containers, HELP)?.entries();
    if let Some(entry) = entries.get(MAX_CONTAINERS) {
        return Err(file.error(entry.key_span(), &format!("there are more than {MAX_CONTAINERS} containers"), None));
    }
    entries.into_iter().map(|entry| ContainerConfig::new(file, entry)).collect()
}

impl<'a> ContainerConfig<'a> {
    fn new(file: &'a File, entry: Entry<'a>) -> Result<Self, ConfigError> {
        let name = printable_name(file, entry, "a container")?;
        if name == EVENTS {
            return Err(file.error(entry.key_span(), "`events` stands for whole events", Some("choose another name")));
        }
        let keys = named_table(entry, HELP)?;
        let missing = || file.error(entry.key_span(), &format!("the container `{name}` has no `kind`"), Some(HELP));
        Ok(Self { file, entry, keys, kind: keys.get("kind").ok_or_else(missing)?.text()? })
    }

    /// Its name, as lines give it after `on =`.
    pub fn name(&self) -> &'a str {
        self.entry.key()
    }

    /// Its `kind`, which must be one of `known`.
    pub fn kind_among<'k>(&self, known: &[&'k str]) -> Result<&'k str, ConfigError> {
        let Text { value: kind, span } = &self.kind;
        known.iter().copied().find(|known| known == kind).ok_or_else(|| {
            let help = advice(kind, "kinds", known.iter().copied());
            self.file.error(span.clone(), &format!("there is no kind of container called `{kind}`"), help.as_deref())
        })
    }

    /// Refuses any key but `kind` and `settings`.
    pub fn check_keys(&self, settings: &[&str]) -> Result<(), ConfigError> {
        self.keys.check_keys(&[&["kind"], settings].concat())
    }

    /// A finite amount such as `200` or `"0.2 GeV"`, in MeV, mm, ns and rad. `unit` gives the dimension, and is
    /// empty for a pure number.
    pub fn quantity(&self, key: &str, unit: &str) -> Result<Option<f64>, ConfigError> {
        self.keys.get(key).map(|entry| entry.quantity(catalog::unit(unit))).transpose()
    }

    /// A whole number within `range`.
    pub fn whole(&self, key: &str, range: RangeInclusive<u32>) -> Result<Option<u32>, ConfigError> {
        self.keys.get(key).map(|entry| entry.whole(range)).transpose()
    }

    /// `true` or `false`.
    pub fn flag(&self, key: &str) -> Result<Option<bool>, ConfigError> {
        self.keys.get(key).map(|entry| entry.boolean()).transpose()
    }

    /// Text in quotes.
    pub fn text(&self, key: &str) -> Result<Option<String>, ConfigError> {
        self.keys.get(key).map(|entry| Ok(entry.text()?.value)).transpose()
    }

    /// An error that underlines the value of `key`, or the container's name if there is no such key.
    pub fn error(&self, key: Option<&str>, message: &str, help: Option<&str>) -> ConfigError {
        let span = key.and_then(|key| self.keys.get(key)).map_or(self.entry.key_span(), |entry| entry.span());
        self.file.error(span, message, help)
    }
}
