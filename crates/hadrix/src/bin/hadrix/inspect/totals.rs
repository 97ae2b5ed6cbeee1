//! Sums over the events of a file.

use std::collections::{BTreeMap, BTreeSet};

use hadrix::plot::words::{grouped, table};
use hadrix::raw_layout::BankType;
use hadrix::raw_layout::any::Event;
use hadrix::raw_layout::reports::{RoutingBits, Stage};
use serde_json::{Value, json};

use super::event::{EventView, Line};
use super::names::Names;

/// Runs beyond this many are not listed.
const MAX_RUNS: usize = 1000;

#[derive(Default)]
struct LineTotals {
    events: u64,
    candidates: u64,
    ids: u64,
}

#[derive(Default)]
pub struct Totals {
    pub events: u64,
    pub marked: u64,
    /// Time-alignment groups, and the events in them.
    pub groups: u64,
    pub crossings: u64,
    pub runs: BTreeSet<u32>,
    /// How many events have each key in their first-level decisions.
    pub first_stage_keys: BTreeMap<u32, u64>,
    /// The number of banks and of payload bytes, by type and version.
    banks: BTreeMap<(BankType, u8), (u64, u64)>,
    lines: BTreeMap<Line, LineTotals>,
}

impl Totals {
    pub fn add(&mut self, event: &Event, view: &EventView) {
        self.events += 1;
        if let Some(crossing) = view.place.crossing {
            self.groups += u64::from(crossing.index == 0);
            self.crossings += 1;
        }
        // Before Run 3 these bits meant other things.
        let marks = [RoutingBits::ERROR_BANKS, RoutingBits::LARGE_EVENT];
        self.marked += u64::from(view.has_run_3_reports && marks.iter().any(|bit| view.routing_bits.contains(bit)));
        if self.runs.len() < MAX_RUNS {
            self.runs.extend(view.odin.map(|odin| odin.run));
        }
        if let Some(&key) = view.keys.get(&Stage::HLT1) {
            *self.first_stage_keys.entry(key).or_default() += 1;
        }
        for bank in event.banks() {
            let (banks, bytes) = self.banks.entry((bank.kind, bank.version)).or_default();
            (*banks, *bytes) = (*banks + 1, *bytes + bank.payload.len() as u64);
        }
        for (line, fired) in &view.lines {
            let totals = self.lines.entry(*line).or_default();
            totals.events += 1;
            totals.candidates += fired.candidates.len() as u64;
            totals.ids += fired.candidates.iter().map(|ids| ids.len() as u64).sum::<u64>();
        }
    }

    pub fn text(&self, names: &Names) -> String {
        let mut text = String::new();
        if !self.banks.is_empty() {
            let rows = self.banks.iter().map(|((kind, version), (banks, bytes))| {
                [kind.to_string(), kind.0.to_string(), version.to_string(), grouped(*banks), grouped(*bytes)]
            });
            text += &format!("\n{}", table(["Bank", "Type", "Version", "Banks", "Bytes"], 1, rows));
        }
        if !self.lines.is_empty() {
            text += &format!("\n{}", self.lines_table(names));
        }
        text
    }

    /// Has a column of keys if the same ID can mean several lines, and one of names if any is known.
    fn lines_table(&self, names: &Names) -> String {
        let lines = || self.lines.keys();
        let has_keys = lines().zip(lines().skip(1)).any(|(a, b)| a.stage == b.stage && a.key != b.key);
        let has_names = lines().any(|line| names.of(*line).is_some());
        let shown = |cells: [String; 7]| {
            let wanted = [true, has_keys, has_names, true, true, true, true];
            cells.into_iter().zip(wanted).filter_map(|(cell, wanted)| wanted.then_some(cell))
        };
        let rows = self.lines.iter().map(|(line, totals)| {
            let stage = if line.stage == Stage::BOTH { "HLT".to_owned() } else { format!("HLT{}", line.stage.0) };
            let name = names.of(*line).unwrap_or("?").to_owned();
            let [events, candidates, ids] = [totals.events, totals.candidates, totals.ids].map(grouped);
            shown([stage, line.key.to_string(), name, line.id.to_string(), events, candidates, ids])
        });
        let heading = ["Trigger", "Key", "Line", "Line ID", "Events", "Candidates", "LHCbIDs"].map(str::to_owned);
        table(shown(heading), 1 + usize::from(has_keys) + usize::from(has_names), rows)
    }

    pub fn banks_json(&self) -> Value {
        let banks = self.banks.iter().map(|((kind, version), (banks, bytes))| {
            json!({ "type": kind.0, "name": kind.name(), "version": version, "banks": banks, "bytes": bytes })
        });
        banks.collect()
    }

    pub fn lines_json(&self, names: &Names) -> Value {
        let lines = self.lines.iter().map(|(line, totals)| {
            json!({
                "stage": line.stage.0,
                "key": line.key,
                "id": line.id,
                "name": names.of(*line),
                "events": totals.events,
                "candidates": totals.candidates,
                "ids": totals.ids,
            })
        });
        lines.collect()
    }
}
