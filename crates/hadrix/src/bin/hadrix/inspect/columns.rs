//! `hadrix inspect` for a table: its columns, their types and their ranges.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use hadrix::plot::words::{count, grouped, table};
use hadrix::tables::{Column, Reader};
use serde_json::{Value, json};

use crate::outcome::{Outcome, Warnings};

/// How many bytes of a file's start tell its format.
pub const START: u64 = 48;
/// How many of a text column's values are listed.
const COMMONEST: usize = 5;
/// Endings of tables, also of those that the reader can only name.
const ENDINGS: [&str; 6] = ["csv", "tsv", "root", "parquet", "npy", "xlsx"];

/// Whether a file is meant as a table, and not as raw data.
pub fn is_table(path: &Path, start: &[u8]) -> bool {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_gzip_or_utf16 = matches!(start, [0x1F, 0x8B, 8, ..] | [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    // An MDF record starts with its size, three times, which could be any of those marks by chance.
    let is_record = matches!(start.as_chunks::<4>().0, [a, b, c, ..] if a == b && b == c);
    let is_text = !start.is_empty() && !start.contains(&0);
    ENDINGS.contains(&&*ending)
        || (!["mdf", "mep"].contains(&&*ending) && (is_text || (is_gzip_or_utf16 && !is_record)))
}

/// What is said about one column.
struct Summary {
    kind: &'static str,
    text: String,
    json: Value,
}

fn numbers(values: &[f64]) -> Summary {
    let finite = values.iter().copied().filter(|value| value.is_finite());
    let (min, max) = (finite.clone().reduce(f64::min), finite.reduce(f64::max));
    let missing = values.iter().filter(|value| value.is_nan()).count() as u64;
    let infinite = values.iter().filter(|value| value.is_infinite()).count() as u64;
    let mut parts = Vec::from_iter(min.zip(max).map(|(min, max)| format!("{} to {}", brief(min), brief(max))));
    let odd = [(missing, "MISSING"), (infinite, "INFINITE")].into_iter().filter(|(number, _)| *number != 0);
    parts.extend(odd.map(|(number, what)| format!("{} {what}", grouped(number))));
    let json = json!({ "min": min, "max": max, "missing": missing, "infinite": infinite });
    Summary { kind: "number", text: parts.join(", "), json }
}

/// A whole number in full, and any other to seven digits.
fn brief(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < 1e16 {
        return number.to_string();
    }
    let rounded: f64 = format!("{number:.6e}").parse().unwrap_or(number);
    if (1e-4..1e7).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

fn booleans(flags: &[bool]) -> Summary {
    let yes = flags.iter().filter(|&&flag| flag).count() as u64;
    let no = flags.len() as u64 - yes;
    let text = format!("{} true, {} false", grouped(yes), grouped(no));
    Summary { kind: "boolean", text, json: json!({ "true": yes, "false": no }) }
}

fn texts(codes: &[u32], dictionary: &[String]) -> Summary {
    let mut counts: HashMap<u32, u64> = HashMap::new();
    codes.iter().for_each(|&code| *counts.entry(code).or_default() += 1);
    let mut counts: Vec<(&str, u64)> =
        counts.into_iter().map(|(code, rows)| (&*dictionary[code as usize], rows)).collect();
    counts.sort_unstable_by_key(|&(text, rows)| (std::cmp::Reverse(rows), text));
    let distinct = counts.len();
    counts.truncate(COMMONEST);

    let mut parts: Vec<String> =
        counts.iter().map(|&(text, rows)| format!("\"{}\" ({})", printable(text, 24), grouped(rows))).collect();
    parts.extend((distinct > COMMONEST).then(|| format!("and {} more", grouped((distinct - COMMONEST) as u64))));
    let commonest: Vec<Value> = counts.iter().map(|(text, rows)| json!({ "value": text, "rows": rows })).collect();
    Summary { kind: "text", text: parts.join(", "), json: json!({ "distinct": distinct, "commonest": commonest }) }
}

/// At most `longest` characters, none of which can upset a terminal.
fn printable(text: &str, longest: usize) -> String {
    let shown: String = text.chars().take(longest).map(|c| if c.is_control() { '\u{FFFD}' } else { c }).collect();
    if text.chars().nth(longest).is_some() { shown + "..." } else { shown }
}

pub fn run(name: &str, stream: impl Read + Send + 'static) -> Result<Outcome> {
    let (data, unreadable) = Reader::from_stream(name, stream)?.survey()?;
    let mut warnings = Warnings::default();
    data.notes().iter().for_each(|note| warnings.add(note.clone()));
    unreadable.iter().for_each(|(_, error)| warnings.add_recurring(error));

    let readable = data.columns().map(|(name, column)| match column {
        Column::Numbers(values) => (name, numbers(values)),
        Column::Booleans(flags) => (name, booleans(flags)),
        Column::Text(codes) => (name, texts(codes, data.dictionary())),
        _ => (name, Summary { kind: "other", text: String::new(), json: json!({}) }),
    });
    let others = unreadable.iter().map(|(name, error)| {
        (
            &**name,
            Summary { kind: "unreadable", text: "UNREADABLE".into(), json: json!({ "error": error.to_string() }) },
        )
    });
    let summaries: Vec<(&str, Summary)> = readable.chain(others).collect();

    let rows = summaries.iter().map(|(name, summary)| [printable(name, 80), summary.kind.into(), summary.text.clone()]);
    let text = format!(
        "{name}: CSV, {} of {}\n\n{}",
        count(data.rows() as u64, "row"),
        count(summaries.len() as u64, "column"),
        table(["Column", "Type", "Values"], 3, rows)
    );
    let columns = summaries.into_iter().map(|(name, summary)| {
        let details = summary.json.as_object().cloned().unwrap_or_default();
        Value::from_iter(
            [("name".to_owned(), json!(name)), ("type".to_owned(), json!(summary.kind))].into_iter().chain(details),
        )
    });
    let json = json!({
        "format": "csv",
        "rows": data.rows(),
        "columns": columns.collect::<Vec<Value>>(),
        "warnings": warnings.finish(),
    });
    Ok(Outcome { text, json, caveat: !unreadable.is_empty() })
}
