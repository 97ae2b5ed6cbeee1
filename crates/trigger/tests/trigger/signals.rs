//! Events with all four detectors and a signal, and the table of candidates that a run makes of them.

use std::collections::HashMap;
use std::fs;
use std::sync::LazyLock;

use hadrix_detector::Geometry;
use hadrix_runtime::Device;
use hadrix_simulation::{Settings, Signal, Simulator};
use hadrix_trigger::Job;
use serde_json::Value;

use crate::common::*;

/// Events 1 to 60, with a D0 in the even ones and a J/psi in the odd ones.
pub static SIGNALS: LazyLock<Vec<Banks>> = LazyLock::new(|| {
    let simulators = [Signal::D0, Signal::JPsi].map(|signal| {
        let settings = Settings { pile_up: 2.0, signal: Some(signal), signal_fraction: 1.0, ..Settings::default() };
        Simulator::new(&Geometry::built_in(), settings).unwrap()
    });
    (1..=60).map(|number| simulators[number as usize % 2].event(number).banks).collect()
});

/// A row of the table, read with none of the product's code. No name in it may have a comma.
#[derive(Debug)]
pub struct Row(pub HashMap<String, String>);

impl Row {
    pub fn text(&self, name: &str) -> &str {
        self.0[name].trim_matches('"')
    }

    pub fn number(&self, name: &str) -> f64 {
        self.0[name].parse().unwrap_or_else(|_| panic!("`{name}` is no number in {self:?}"))
    }

    pub fn index(&self, name: &str) -> usize {
        self.0[name].parse().unwrap()
    }
}

pub struct Tabled {
    pub run: Run,
    pub csv: String,
    pub rows: Vec<Row>,
    /// The lines of the dump.
    pub dump: Vec<Value>,
}

pub fn tabled(device: &Device, events: &[Banks], config: &str, adjust: impl FnOnce(&mut Job)) -> Tabled {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("candidates.csv");
    let adjust = |job: &mut Job| {
        job.candidates = Some(path.clone());
        adjust(job);
    };
    let run = try_run(device, &file_of(events), config, adjust).unwrap_or_else(|error| panic!("{error}"));
    let csv = fs::read_to_string(path).unwrap();
    let mut lines = csv.lines().map(|line| line.split(',').map(String::from).collect::<Vec<_>>());
    let names = lines.next().unwrap();
    let rows = lines.inspect(|cells| assert_eq!(cells.len(), names.len()));
    let rows = rows.map(|cells| Row(names.iter().cloned().zip(cells).collect())).collect();
    let dump = run.dump.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    Tabled { run, csv, rows, dump }
}

impl Tabled {
    pub fn of_line<'a>(&'a self, line: &'a str) -> impl Iterator<Item = &'a Row> {
        self.rows.iter().filter(move |row| row.text("line") == line)
    }

    /// The dump's line for the event of `row`, if the events count from 1.
    pub fn event_of(&self, row: &Row) -> &Value {
        &self.dump[row.index("event") - 1]
    }
}

pub fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}

pub fn real(number: &Value) -> f64 {
    number.as_f64().unwrap_or(f64::NAN)
}

pub fn ids_of(track: &Value) -> Vec<u32> {
    serde_json::from_value(track["ids"].clone()).unwrap()
}
