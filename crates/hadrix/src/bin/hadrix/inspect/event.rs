//! What one event's reports say.

use std::collections::BTreeMap;

use hadrix::raw_layout::any::{Event, Place};
use hadrix::raw_layout::reports::{DecReports, ReportError, RoutingBits, SelReports, Stage};
use hadrix::raw_layout::{BankType, Odin};
use serde_json::{Value, json};

use super::names::Names;

/// A line of some trigger. Configurations with different keys use the same IDs for different lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub stage: Stage,
    pub key: u32,
    pub id: u16,
}

/// What a line that fired in an event selected.
#[derive(Default)]
pub struct Fired {
    /// The LHCbIDs of each candidate, in ascending order.
    pub candidates: Vec<Vec<u32>>,
}

pub struct EventView {
    pub place: Place,
    pub odin: Option<Odin>,
    pub banks: usize,
    pub bytes: usize,
    pub routing_bits: Vec<u32>,
    /// Whether it has decisions in the format of Run 3.
    pub has_run_3_reports: bool,
    /// The key in each stage's decisions.
    pub keys: BTreeMap<Stage, u32>,
    pub lines: BTreeMap<Line, Fired>,
    /// What could not be decoded.
    pub problems: Vec<String>,
}

impl EventView {
    pub fn of(event: &Event) -> Self {
        let odin = event.odin();
        let mut view = Self {
            place: event.place(),
            odin: odin.as_ref().ok().copied(),
            banks: event.banks().count(),
            bytes: event.body_len(),
            routing_bits: Vec::new(),
            has_run_3_reports: event.banks().any(|bank| bank.kind == BankType::HLT_DEC_REPORTS && bank.version >= 3),
            keys: BTreeMap::new(),
            lines: BTreeMap::new(),
            problems: odin.err().map(|cause| cause.to_string()).into_iter().collect(),
        };
        if let Err(cause) = view.read_reports(event) {
            view.problems.push(cause.to_string());
        }
        view
    }

    /// The key of a stage's lines, which is 0 if it has none.
    pub fn key(&self, stage: Stage) -> u32 {
        self.keys.get(&stage).copied().unwrap_or(0)
    }

    /// The run and the event number, as text.
    pub fn numbers(&self) -> [String; 2] {
        self.odin.map_or(["?".to_owned(), "?".to_owned()], |odin| [odin.run.to_string(), odin.event.to_string()])
    }

    fn read_reports(&mut self, event: &Event) -> Result<(), ReportError> {
        for bank in event.banks() {
            if bank.kind == BankType::HLT_ROUTING_BITS {
                let bits = RoutingBits::decode(bank)?;
                self.routing_bits.extend((0..96).filter(|&bit| bits.get(bit)));
            } else if bank.kind == BankType::HLT_DEC_REPORTS {
                let (stage, reports) = (Stage::of(&bank).unwrap_or(Stage::BOTH), DecReports::decode(bank)?);
                self.keys.entry(stage).or_insert(reports.key);
                for line in reports.lines.iter().filter(|line| line.decision) {
                    self.lines.entry(Line { stage, key: reports.key, id: line.id }).or_default();
                }
            }
        }
        for (stage, reports) in SelReports::decode_all(event.banks()) {
            let reports = reports?;
            for selection in reports.selections()? {
                let candidates = selection.candidates.iter().map(|&object| reports.lhcb_ids(object));
                let line = Line { stage, key: self.key(stage), id: selection.line };
                self.lines.entry(line).or_default().candidates = candidates.collect::<Result<_, _>>()?;
            }
        }
        Ok(())
    }

    pub fn json(&self, names: &Names) -> Value {
        let lines = self.lines.iter().map(|(line, fired)| {
            let candidates: Vec<Value> = fired.candidates.iter().map(|ids| json!({ "ids": ids })).collect();
            json!({ "stage": line.stage.0, "id": line.id, "name": names.of(*line), "candidates": candidates })
        });
        json!({
            "offset": self.place.offset,
            "index": self.place.index,
            "crossing": self.place.crossing.map(|crossing| crossing.bx),
            "run": self.odin.map(|odin| odin.run),
            "event": self.odin.map(|odin| odin.event),
            "banks": self.banks,
            "bytes": self.bytes,
            "routing_bits": self.routing_bits,
            "lines": lines.collect::<Vec<_>>(),
        })
    }
}
