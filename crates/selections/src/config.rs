//! Reads a trigger configuration.

use std::io::Read;
use std::ops::Range;
use std::path::Path;

use hadrix_event_model::device::select::MAX_LINES;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use crate::ConfigError;
use crate::diagnostic::{File, suggest};

const MAX_BYTES: usize = 1 << 20;

/// A string, and where its value stands in the file.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub value: String,
    pub span: Range<usize>,
}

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
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| ConfigError::whole_file(&name, format_args!("cannot read the configuration: {error}")))?;
        if bytes.len() > MAX_BYTES {
            return Err(too_long(&name));
        }
        Self::parse(&decode(bytes).map_err(|why| ConfigError::whole_file(&name, why))?, &name)
    }

    /// Parses a configuration that messages will call `name`.
    pub fn parse(text: &str, name: &str) -> Result<Self, ConfigError> {
        if text.len() > MAX_BYTES {
            return Err(too_long(name));
        }
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
        let file = File { name: name.to_owned(), text };
        let root = DeTable::parse(&file.text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let help = pasted_character(&file.text, span.start);
            file.error(span, error.message(), help)
        })?;
        check_keys(&file, root.get_ref(), &["lines"])?;

        let mut entries: Vec<_> = match root.get_ref().get("lines") {
            Some(lines) => table(&file, lines, "`lines`")?.iter().collect(),
            None => Vec::new(),
        };
        entries.sort_by_key(|(name, _)| name.span().start);
        if entries.is_empty() {
            return Err(ConfigError::whole_file(name, "there are no lines; add a table such as [lines.MyLine]"));
        }
        if let Some((name, _)) = entries.get(MAX_LINES as usize) {
            return Err(file.error(name.span(), &format!("there are more than {MAX_LINES} lines"), None));
        }
        let lines = entries.into_iter().map(|(name, value)| line(&file, name, value)).collect::<Result<_, _>>()?;
        Ok(Self { file, lines })
    }
}

/// Advice on what a word processor or a web page may have put into the line of a syntax error.
fn pasted_character(text: &str, at: usize) -> Option<&'static str> {
    let (before, after) = text.split_at_checked(at)?;
    let mut line = before.rsplit('\n').take(1).chain(after.lines().take(1)).flat_map(str::chars);
    if after.starts_with(['“', '”', '‘', '’']) {
        return Some("use straight quotes");
    }
    line.any(|c| c == '\u{200B}' || (c.is_whitespace() && !c.is_ascii()))
        .then_some("this line has a non-breaking or other special space; type an ordinary one")
}

fn too_long(name: &str) -> ConfigError {
    ConfigError::whole_file(name, "it is longer than 1 MiB, the limit for a configuration; is it the right file?")
}

fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = rest.as_chunks();
        let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
        text.ok()
            .filter(|_| odd.is_empty())
            .ok_or_else(|| "it starts as UTF-16 but is not; save it as UTF-8".to_owned())
    };
    match &bytes[..] {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
            format!("line {line} is not UTF-8 text; save the file as UTF-8")
        }),
    }
}

fn table<'a, 'i>(file: &File, value: &'a Spanned<DeValue<'i>>, what: &str) -> Result<&'a DeTable<'i>, ConfigError> {
    let help = "write each line as [lines.NAME], with its keys below";
    value.get_ref().as_table().ok_or_else(|| file.error(value.span(), &format!("{what} must be a table"), Some(help)))
}

fn check_keys(file: &File, table: &DeTable<'_>, known: &[&str]) -> Result<(), ConfigError> {
    let Some(key) = table.keys().find(|key| !known.contains(&key.get_ref().as_ref())) else { return Ok(()) };
    let help = suggest(key.get_ref(), known.iter().copied());
    Err(file.error(key.span(), &format!("unknown key `{}`", key.get_ref()), Some(&help)))
}

fn line(file: &File, key: &Spanned<DeString<'_>>, value: &Spanned<DeValue<'_>>) -> Result<LineConfig, ConfigError> {
    let name = key.get_ref().to_string();
    if name.trim().is_empty() || name.contains(char::is_control) {
        return Err(file.error(key.span(), "a line's name must be printable text", None));
    }
    let keys = table(file, value, &format!("the line `{name}`"))?;
    check_keys(file, keys, &["on", "select", "prescale"])?;
    let text = |wanted: &str, example: &str| {
        let help = format!("for example, {wanted} = \"{example}\"");
        let value = keys.get(wanted);
        let value = value
            .ok_or_else(|| file.error(key.span(), &format!("the line `{name}` has no `{wanted}`"), Some(&help)))?;
        match value.get_ref().as_str() {
            Some(text) => Ok(Text { value: text.to_owned(), span: value.span() }),
            None => Err(file.error(value.span(), &format!("`{wanted}` must be text in quotes"), Some(&help))),
        }
    };
    let prescale = keys.get("prescale").map_or(Ok(1.0), |value| prescale(file, value))?;
    Ok(LineConfig { on: text("on", "events")?, select: text("select", "true")?, name, prescale })
}

fn prescale(file: &File, value: &Spanned<DeValue<'_>>) -> Result<f64, ConfigError> {
    let number = match value.get_ref() {
        DeValue::Float(float) => float.as_str().parse().ok(),
        DeValue::Integer(integer) => i32::from_str_radix(integer.as_str(), integer.radix()).ok().map(f64::from),
        _ => None,
    };
    number.filter(|number| (0.0..=1.0).contains(number)).ok_or_else(|| {
        let help = match value.get_ref() {
            DeValue::String(_) => "write it without quotes, as in prescale = 0.01",
            _ => "it is the fraction of events on which the line runs: 0.01 for one in 100",
        };
        file.error(value.span(), "`prescale` must be a number from 0 to 1", Some(help))
    })
}
