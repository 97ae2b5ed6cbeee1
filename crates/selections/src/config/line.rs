//! Reads the `[lines.NAME]` tables.

use hadrix_config::{Entry, File, Text};
use hadrix_event_model::device::select::MAX_LINES;

use super::{Formula, named_table, printable_name};
use crate::ConfigError;

const HELP: &str = "write each line as [lines.NAME], with its keys below";

/// The routing bits of marked events, which no line may set.
const MARKS: [u32; 2] = [25, 26];

#[derive(Clone, Debug)]
pub(crate) struct LineConfig {
    pub name: String,
    pub on: Text,
    pub select: Formula,
    pub prescale: f64,
    pub postscale: f64,
    /// Bit k stands for routing bit k.
    pub routing_bits: u32,
}

pub(super) fn read_all(file: &File, lines: Option<Entry<'_>>) -> Result<Vec<LineConfig>, ConfigError> {
    let entries = lines.map(|lines| named_table(lines, HELP)).transpose()?.map_or(Vec::new(), |lines| lines.entries());
    if entries.is_empty() {
        return Err(ConfigError::whole_file(file.name(), "there are no lines; add a table such as [lines.MyLine]"));
    }
    if let Some(entry) = entries.get(MAX_LINES as usize) {
        return Err(file.error(entry.key_span(), &format!("there are more than {MAX_LINES} lines"), None));
    }
    entries.into_iter().map(|entry| read(file, entry)).collect()
}

fn read(file: &File, entry: Entry<'_>) -> Result<LineConfig, ConfigError> {
    let name = printable_name(file, entry, "a line")?;
    let keys = named_table(entry, HELP)?;
    keys.check_keys(&["on", "select", "prescale", "postscale", "routing_bits"])?;
    let text = |wanted: &str, example: &str| {
        let missing = || {
            let help = format!("for example, {wanted} = \"{example}\"");
            file.error(entry.key_span(), &format!("the line `{name}` has no `{wanted}`"), Some(&help))
        };
        keys.get(wanted).ok_or_else(missing)?.text()
    };
    let scale = |key, meaning| keys.get(key).map_or(Ok(1.0), |entry| fraction(entry, meaning));
    Ok(LineConfig {
        name: name.to_owned(),
        prescale: scale("prescale", "events on which the line runs")?,
        postscale: scale("postscale", "the line's events that are kept")?,
        routing_bits: keys.get("routing_bits").map_or(Ok(0), routing_bits)?,
        on: text("on", "events")?,
        select: Formula::parse(file, text("select", "true")?)?,
    })
}

fn fraction(entry: Entry<'_>, of_what: &str) -> Result<f64, ConfigError> {
    let key = entry.key();
    entry.number().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or_else(|| {
        let help = if entry.is_text() {
            format!("write it without quotes, as in {key} = 0.01")
        } else {
            format!("it is the fraction of {of_what}: 0.01 for one in 100")
        };
        entry.error(&format!("`{key}` must be a number from 0 to 1"), Some(&help))
    })
}

fn routing_bits(entry: Entry<'_>) -> Result<u32, ConfigError> {
    entry.numbers()?.into_iter().try_fold(0, |word, number| {
        match (0..u32::BITS).find(|&bit| f64::from(bit) == number) {
            Some(bit) if MARKS.contains(&bit) => Err(entry.error(
                &format!("routing bit {bit} is reserved"),
                Some("25 marks a corrupt event, and 26 one that is too large"),
            )),
            Some(bit) => Ok(word | 1 << bit),
            None => Err(entry.error(
                &format!("there is no routing bit {number} in the first-level trigger's word"),
                Some("give each bit's position, a whole number from 0 to 31"),
            )),
        }
    })
}
