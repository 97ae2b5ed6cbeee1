//! What a command prints, and its exit status.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use hadrix::plot::words::count;
use serde_json::{Value, json};

use crate::interrupt;

/// Warnings beyond this many are counted but not shown.
const MAX_WARNINGS: usize = 20;

/// A command's result, in both forms.
pub struct Outcome {
    pub text: String,
    pub json: Value,
    /// Whether the result is incomplete in a way that a script should notice.
    pub caveat: bool,
}

/// An error that came after the result was had, which is then printed all the same.
#[derive(Debug)]
pub struct Partial {
    pub text: String,
    pub json: Value,
    pub error: anyhow::Error,
}

impl std::fmt::Display for Partial {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.error.fmt(f)
    }
}

impl std::error::Error for Partial {}

static IS_MUTE: AtomicBool = AtomicBool::new(false);

/// From now on, [`say`] says nothing.
pub fn mute() {
    IS_MUTE.store(true, Ordering::Relaxed);
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn say(line: impl std::fmt::Display) {
    if !IS_MUTE.load(Ordering::Relaxed) {
        let _ = writeln!(io::stderr(), "{line}");
    }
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

pub fn finish(result: anyhow::Result<Outcome>, as_json: bool) -> ExitCode {
    let (text, status) = match result {
        Ok(outcome) => {
            (if as_json { format!("{:#}\n", outcome.json) } else { outcome.text }, if outcome.caveat { 3 } else { 0 })
        }
        Err(error) => {
            say(format_args!("error: {error}"));
            let message = error.to_string();
            let (text, mut json) =
                error.downcast().map_or((String::new(), json!({})), |it: Partial| (it.text, it.json));
            json["error"] = message.into();
            (if as_json { format!("{json:#}\n") } else { text }, 1)
        }
    };
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            say(format_args!("error: cannot write to standard output: {error}"));
            ExitCode::FAILURE
        }
        _ if status != 1 && interrupt::seen() => ExitCode::from(interrupt::EXIT_STATUS),
        _ => ExitCode::from(status),
    }
}
