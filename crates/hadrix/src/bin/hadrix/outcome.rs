//! What a command prints, and its exit status.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::{Value, json};

/// Warnings beyond this many are counted but not shown.
const MAX_WARNINGS: usize = 20;

/// A command's result, in both forms.
pub struct Outcome {
    pub text: String,
    pub json: Value,
    /// Whether the result is incomplete in a way that a script should notice.
    pub caveat: bool,
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn say(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Shows warnings as they come, and keeps them for the JSON.
#[derive(Default)]
pub struct Warnings {
    shown: Vec<String>,
    hidden: u64,
}

impl Warnings {
    /// For one that is given at most once in a run.
    pub fn add(&mut self, message: String) {
        say(format_args!("warning: {message}"));
        self.shown.push(message);
    }

    /// For one that every record of a file might give.
    pub fn add_recurring(&mut self, message: impl std::fmt::Display) {
        if self.shown.len() < MAX_WARNINGS {
            self.add(message.to_string());
        } else {
            self.hidden += 1;
        }
    }

    pub fn finish(mut self) -> Vec<String> {
        if self.hidden != 0 {
            self.add(format!("{} not shown", count(self.hidden, "more warning")));
        }
        self.shown
    }
}

/// A number with its thousands set off, such as `12,345`.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// Such as `1 event` or `2,000 events`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// Lines up rows under a heading. The first `left` columns are aligned left, and the rest right.
pub fn table<const N: usize>(heading: [&str; N], left: usize, rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = [heading.map(String::from)].into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let mut text = String::new();
    for row in &rows {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.chars().count());
            if column < left { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
        });
        text += cells.collect::<Vec<_>>().join("  ").trim_end();
        text.push('\n');
    }
    text
}

pub fn finish(result: anyhow::Result<Outcome>, as_json: bool) -> ExitCode {
    let (text, status) = match result {
        Ok(outcome) => {
            (if as_json { format!("{:#}\n", outcome.json) } else { outcome.text }, if outcome.caveat { 3 } else { 0 })
        }
        Err(error) => {
            say(format_args!("error: {error}"));
            (if as_json { format!("{:#}\n", json!({ "error": error.to_string() })) } else { String::new() }, 1)
        }
    };
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            say(format_args!("error: cannot write to standard output: {error}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::from(status),
    }
}
