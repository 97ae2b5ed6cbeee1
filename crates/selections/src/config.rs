//! Reads a trigger configuration.

use std::path::Path;

use hadrix_config::{Entry, File, Table, Text};
use hadrix_event_model::device::select::MAX_LINES;

use crate::ConfigError;

#[derive(Clone, Debug)]
pub(crate) struct LineConfig {
    pub name: String,
    pub on: Text,
    pub select: Text,
    pub prescale: f64,
}

/// Trigger lines as a TOML file gives them. Line IDs count from 1 in the file's order.
///
/// ```toml
/// [lines.ManyHitTrack]
/// on = "velo_tracks"
/// select = "n_hits >= 12"
/// prescale = 0.5
/// ```
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) file: File,
    pub(crate) lines: Vec<LineConfig>,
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
        root.check_keys(&["lines"])?;
        let entries = root.get("lines").map(table).transpose()?.map_or_else(Vec::new, |lines| lines.entries());
        if entries.is_empty() {
            return Err(ConfigError::whole_file(file.name(), "there are no lines; add a table such as [lines.MyLine]"));
        }
        if let Some(entry) = entries.get(MAX_LINES as usize) {
            return Err(file.error(entry.key_span(), &format!("there are more than {MAX_LINES} lines"), None));
        }
        let lines = entries.into_iter().map(|entry| line(&file, entry)).collect::<Result<_, _>>()?;
        Ok(Self { file, lines })
    }
}

fn table(entry: Entry<'_>) -> Result<Table<'_>, ConfigError> {
    let help = "write each line as [lines.NAME], with its keys below";
    entry.table().map_err(|_| entry.error(&format!("`{}` must be a table", entry.key()), Some(help)))
}

fn line(file: &File, entry: Entry<'_>) -> Result<LineConfig, ConfigError> {
    let name = entry.key();
    if name.trim().is_empty() || name.contains(char::is_control) {
        return Err(file.error(entry.key_span(), "a line's name must be printable text", None));
    }
    let keys = table(entry)?;
    keys.check_keys(&["on", "select", "prescale"])?;
    let text = |wanted: &str, example: &str| {
        let missing = || {
            let help = format!("for example, {wanted} = \"{example}\"");
            file.error(entry.key_span(), &format!("the line `{name}` has no `{wanted}`"), Some(&help))
        };
        keys.get(wanted).ok_or_else(missing)?.text()
    };
    let prescale = keys.get("prescale").map_or(Ok(1.0), prescale)?;
    Ok(LineConfig { name: name.to_owned(), on: text("on", "events")?, select: text("select", "true")?, prescale })
}

fn prescale(entry: Entry<'_>) -> Result<f64, ConfigError> {
    entry.number().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or_else(|| {
        let help = if entry.is_text() {
            "write it without quotes, as in prescale = 0.01"
        } else {
            "it is the fraction of events on which the line runs: 0.01 for one in 100"
        };
        entry.error("`prescale` must be a number from 0 to 1", Some(help))
    })
}
