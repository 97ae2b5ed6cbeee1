//! Reads a trigger configuration.

mod containers;
mod define;
mod line;
mod rate;

use std::path::Path;

use hadrix_config::{Entry, File};

pub use containers::ContainerConfig;
pub(crate) use define::{Definitions, Formula};
pub(crate) use line::LineConfig;

use crate::ConfigError;

/// A trigger's settings as a TOML file gives them. Line IDs count from 1 in the file's order.
///
/// ```toml
/// input_rate = "30 MHz"
///
/// [define]
/// central = "2 < eta < 5"
///
/// [lines.ManyHitTrack]
/// on = "velo_tracks"
/// select = "central and n_hits >= 12"
/// prescale = 0.5
/// ```
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) file: File,
    pub(crate) lines: Vec<LineConfig>,
    pub(crate) definitions: Definitions,
    input_rate: f64,
    global_event_cut: Option<u32>,
}

impl Config {
    /// Reads a file of at most 1 MiB, in UTF-8, or in UTF-16 with a byte-order mark.
    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        Self::from_file(File::read(path)?)
    }

    /// Parses a configuration that messages will call `name`.
    pub fn parse(text: &str, name: &str) -> Result<Self, ConfigError> {
        Self::from_file(File::new(text, name)?)
    }

    fn from_file(file: File) -> Result<Self, ConfigError> {
        let root = file.root()?;
        root.check_keys(&["input_rate", "global_event_cut", "containers", "define", "lines"])?;
        containers::read(&file)?;
        Ok(Self {
            input_rate: root.get("input_rate").map_or(Ok(rate::DEFAULT), rate::read)?,
            global_event_cut: root.get("global_event_cut").map(|entry| limit(&file, entry)).transpose()?,
            definitions: Definitions::read(&file, root.get("define"))?,
            lines: line::read_all(&file, root.get("lines"))?,
            file,
        })
    }

    /// The text that it was read from, with comments, and with every line ending in a line feed.
    pub fn text(&self) -> &str {
        self.file.text()
    }

    /// The rate of the events that enter the trigger, in Hz.
    pub fn input_rate(&self) -> f64 {
        self.input_rate
    }

    /// The `limit` of `[global_event_cut]`, if there is that table.
    pub fn global_event_cut(&self) -> Option<u32> {
        self.global_event_cut
    }

    /// The `[containers.NAME]` tables, in the file's order. What they mean is up to whoever builds the catalog.
    #[doc(hidden)]
    pub fn containers(&self) -> Vec<ContainerConfig<'_>> {
        containers::read(&self.file).expect("these tables were read when the configuration was made")
    }
}

fn limit(file: &File, entry: Entry<'_>) -> Result<u32, ConfigError> {
    let keys = named_table(entry, "write [global_event_cut], with limit = 9750 below")?;
    keys.check_keys(&["limit"])?;
    let missing =
        || file.error(entry.key_span(), "the global event cut has no `limit`", Some("for example, limit = 9750"));
    keys.get("limit").ok_or_else(missing)?.whole(1..=u32::MAX)
}

fn named_table<'f>(entry: Entry<'f>, help: &str) -> Result<hadrix_config::Table<'f>, ConfigError> {
    entry.table().map_err(|_| entry.error(&format!("`{}` must be a table", entry.key()), Some(help)))
}

/// The key of `entry`, which names `what`.
fn printable_name<'f>(file: &File, entry: Entry<'f>, what: &str) -> Result<&'f str, ConfigError> {
    let name = entry.key();
    if name.trim().is_empty() || name.contains(char::is_control) {
        return Err(file.error(entry.key_span(), &format!("{what}'s name must be printable text"), None));
    }
    Ok(name)
}
