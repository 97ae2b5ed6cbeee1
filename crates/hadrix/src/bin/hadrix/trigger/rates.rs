//! Each line's counts and rates, as text and as JSON.

use hadrix::plot::words::{count, grouped, significant, table, to_error};
use hadrix::trigger::{Summary, Uncertainty};
use serde_json::{Map, Value, json};

/// The unit in which rates are shown, and its size in Hz: a step below that of the input.
fn unit(input_rate: f64) -> (&'static str, f64) {
    if input_rate >= 1e6 { ("kHz", 1e3) } else { ("Hz", 1.0) }
}

/// `limit` to three digits of its distance from `value`, so that it never looks like the value itself.
fn limit_text(limit: f64, value: f64) -> String {
    to_error(limit, (limit - value).abs() / 10.0)
}

fn rate_text(summary: &Summary, events: u64) -> String {
    let Some(rate) = summary.rate(events) else { return String::new() };
    let (_, size) = unit(summary.input_rate);
    let value = rate.value / size;
    match rate.uncertainty {
        Uncertainty::Error(error) => {
            format!("{} ± {}", to_error(value, error / size), to_error(error / size, error / size))
        }
        Uncertainty::Below(limit) => format!("< {}", limit_text(limit / size, value)),
        Uncertainty::Above(limit) => format!("> {}", limit_text(limit / size, value)),
    }
}

pub fn text(summary: &Summary) -> String {
    let counted = |events: u64| {
        let share = 100.0 * events as f64 / summary.events.max(1) as f64;
        [grouped(events), format!("{share:.2}%"), rate_text(summary, events)]
    };
    let rows = summary.lines.iter().zip(1..).map(|(line, id): (_, u32)| {
        let rest = [grouped(line.exclusive), rate_text(summary, line.exclusive), grouped(line.candidates)];
        [&[id.to_string(), line.name.clone()][..], &counted(line.events), &rest].concat()
    });
    let total = [&[String::new(), "any line".to_owned()][..], &counted(summary.selected)].concat();
    let rate = format!("Rate/{}", unit(summary.input_rate).0);
    let heading = ["ID", "Line", "Events", "Share", &rate, "Exclusive", &rate, "Candidates"];
    let text = table(heading, 2, rows.chain([total]));
    if summary.events == 0 {
        return text;
    }
    let (name, size) =
        [("MHz", 1e6), ("kHz", 1e3)].into_iter().find(|it| summary.input_rate >= it.1).unwrap_or(("Hz", 1.0));
    format!(
        "{text}\nRates are for {} {name} of such events, with the binomial errors of {}; < and > are 95% limits.\n\
         Exclusive events are those in which no other line fired.\n",
        significant(summary.input_rate / size, 6),
        count(summary.distinct_events, "event"),
    )
}

/// The rate of `events`, or null if there was no input.
pub fn rate_json(summary: &Summary, events: u64) -> Value {
    let Some(rate) = summary.rate(events) else { return Value::Null };
    let (error, limit) = match rate.uncertainty {
        Uncertainty::Error(error) => (Some(error), None),
        Uncertainty::Below(limit) | Uncertainty::Above(limit) => (None, Some(limit)),
    };
    json!({ "value": rate.value, "error": error, "limit": limit })
}

pub fn lines_json(summary: &Summary) -> Map<String, Value> {
    let lines = summary.lines.iter().zip(1..).map(|(line, id): (_, u32)| {
        let counts = json!({
            "id": id,
            "events": line.events,
            "candidates": line.candidates,
            "rate": rate_json(summary, line.events),
            "exclusive": line.exclusive,
            "exclusive_rate": rate_json(summary, line.exclusive),
        });
        (line.name.clone(), counts)
    });
    lines.collect()
}
