//! What `hadrix convert` prints.

use std::path::{Path, PathBuf};

use hadrix::plot::words::{count, grouped, table};
use hadrix::raw_layout::convert::Summary;
use hadrix::raw_layout::{BankType, Format};
use serde_json::{Value, json};

use crate::outcome::{Outcome, Warnings};

pub struct Report<'a> {
    pub output: &'a Path,
    pub format: Format,
    pub summary: Summary,
    /// Where the line names were copied to.
    pub names: Option<PathBuf>,
    pub interrupted: bool,
}

impl Report<'_> {
    pub fn outcome(&self, warnings: Warnings) -> Outcome {
        let summary = &self.summary;
        let dropped = summary.dropped.iter().map(|((kind, obstacle), dropped)| {
            let (banks, bytes, reason) = (dropped.banks, dropped.bytes, obstacle.to_string());
            json!({ "type": kind.0, "name": kind.name(), "banks": banks, "bytes": bytes, "reason": reason })
        });
        let renumbered = summary.renumbered.iter().map(
            |((kind, system), banks)| json!({ "type": kind.0, "name": kind.name(), "system": system, "banks": banks }),
        );
        let json = json!({
            "format": self.format.to_string().to_lowercase(),
            "events": summary.events,
            "packets": (self.format == Format::Mep).then_some(summary.packets),
            "bytes": summary.bytes,
            "skipped": summary.skipped,
            "interrupted": self.interrupted,
            "dropped": dropped.collect::<Vec<Value>>(),
            "dropped_trigger_masks": summary.trigger_masks,
            "dropped_ends_of_run": summary.ends_of_run,
            "renumbered": renumbered.collect::<Vec<Value>>(),
            "line_names": self.names.as_ref().map(|path| path.display().to_string()),
            "warnings": warnings.finish(),
        });
        Outcome { text: self.heading() + &self.losses() + &self.renumbered(), json, caveat: summary.skipped != 0 }
    }

    fn heading(&self) -> String {
        let Summary { events, packets, bytes, .. } = self.summary;
        let packets =
            if self.format == Format::Mep { format!(" in {}", count(packets, "packet")) } else { String::new() };
        let (events, name, megabytes) = (count(events, "event"), self.output.display(), bytes as f64 / 1e6);
        let mut text = format!("Wrote {events}{packets} to {name} ({}, {megabytes:.1} MB).\n", self.format);
        text.extend(self.names.as_ref().map(|path| format!("The line names are in {}.\n", path.display())));
        if self.interrupted {
            text += &format!("INTERRUPTED: the file is valid, but holds only the first {events}.\n");
        }
        text
    }

    fn losses(&self) -> String {
        let Summary { skipped, dropped, trigger_masks, ends_of_run, .. } = &self.summary;
        let counts = [
            (skipped, "SKIPPED:", "damaged part"),
            (trigger_masks, "DROPPED: the trigger mask of", "event"),
            (ends_of_run, "DROPPED:", "end-of-run marker"),
        ];
        let counts = counts.into_iter().filter(|(number, ..)| **number != 0);
        let counts = counts.map(|(number, what, noun)| format!("{what} {}\n", count(*number, noun)));
        let banks = dropped.iter().map(|((kind, obstacle), dropped)| {
            let banks = count(dropped.banks, &format!("{kind} bank"));
            format!("DROPPED: {banks}, {} ({obstacle})\n", count(dropped.bytes, "byte"))
        });
        counts.chain(banks).collect()
    }

    fn renumbered(&self) -> String {
        let renumbered = &self.summary.renumbered;
        if renumbered.is_empty() {
            return String::new();
        }
        let rows =
            renumbered.iter().map(|((kind, system), banks)| [kind.to_string(), system.to_string(), grouped(*banks)]);
        let mut text = format!(
            "\nThese banks got Run 3 source IDs, with their own number in the low 11 bits:\n{}",
            table(["Bank", "System", "Banks"], 1, rows)
        );
        for (kind, first, second) in [(BankType::RICH, "RICH 1", "RICH 2"), (BankType::CALO, "ECAL", "HCAL")] {
            if renumbered.keys().any(|key| key.0 == kind) {
                text +=
                    &format!("Old source IDs do not tell {first} from {second}, so both are in {first}'s system.\n");
            }
        }
        text
    }
}
