//! What one event's reports say.

use std::collections::BTreeMap;

use hadrix::raw_layout::reports::{DecReports, ReportError, RoutingBits, SelReports, Stage};
use hadrix::raw_layout::{BankType, Odin, mdf};
use serde_json::{Value, json};

/// What a line that fired in an event selected.
#[derive(Default)]
pub struct Fired {
    /// The LHCbIDs of each candidate, in ascending order.
    pub candidates: Vec<Vec<u32>>,
}

pub struct EventView {
    pub offset: u64,
    pub odin: Option<Odin>,
    pub banks: usize,
    pub bytes: usize,
    pub routing_bits: Vec<u32>,
    /// By trigger stage and line ID.
    pub lines: BTreeMap<(u16, u16), Fired>,
    /// What could not be decoded.
    pub problems: Vec<String>,
}

impl EventView {
    pub fn of(event: &mdf::Event) -> Self {
        let odin = event.odin();
        let mut view = Self {
            offset: event.offset(),
            odin: odin.as_ref().ok().copied(),
            banks: event.banks().count(),
            bytes: event.body_len(),
            routing_bits: Vec::new(),
            lines: BTreeMap::new(),
            problems: odin.err().map(|cause| cause.to_string()).into_iter().collect(),
        };
        if let Err(cause) = view.read_reports(event) {
            view.problems.push(format!("record at byte {}: {cause}", view.offset));
        }
        view
    }

    fn read_reports(&mut self, event: &mdf::Event) -> Result<(), ReportError> {
        for bank in event.banks() {
            if bank.kind == BankType::HLT_ROUTING_BITS {
                let bits = RoutingBits::decode(bank)?;
                self.routing_bits.extend((0..96).filter(|&bit| bits.get(bit)));
            } else if bank.kind == BankType::HLT_DEC_REPORTS {
                let stage = Stage::of(&bank).map_or(0, |stage| stage.0);
                for line in DecReports::decode(bank)?.lines.iter().filter(|line| line.decision) {
                    self.lines.entry((stage, line.id)).or_default();
                }
            }
        }
        for (stage, reports) in SelReports::decode_all(event.banks()) {
            let reports = reports?;
            for selection in reports.selections()? {
                let candidates = selection.candidates.iter().map(|&object| reports.lhcb_ids(object));
                self.lines.entry((stage.0, selection.line)).or_default().candidates =
                    candidates.collect::<Result<_, _>>()?;
            }
        }
        Ok(())
    }

    pub fn json(&self) -> Value {
        let lines = self.lines.iter().map(|((stage, id), fired)| {
            let candidates: Vec<Value> = fired.candidates.iter().map(|ids| json!({ "ids": ids })).collect();
            json!({ "stage": stage, "id": id, "candidates": candidates })
        });
        json!({
            "offset": self.offset,
            "run": self.odin.map(|odin| odin.run),
            "event": self.odin.map(|odin| odin.event),
            "banks": self.banks,
            "bytes": self.bytes,
            "routing_bits": self.routing_bits,
            "lines": lines.collect::<Vec<_>>(),
        })
    }
}
