//! `hadrix inspect`.

mod columns;
mod event;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use hadrix::plot::words::{count, grouped, table};
use hadrix::raw_layout::reports::RoutingBits;
use hadrix::raw_layout::{BankType, mdf};
use serde_json::{Value, json};

use crate::outcome::{Outcome, Warnings};
use crate::progress;
use event::EventView;

/// Runs beyond this many are not listed.
const MAX_RUNS: usize = 1000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An MDF file, or a table as CSV or gzipped CSV
    pub file: PathBuf,
    /// How many events of an MDF file to list one by one; with --json, down to each candidate's LHCbIDs
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub first: usize,
}

#[derive(Default)]
struct LineTotals {
    events: u64,
    candidates: u64,
    ids: u64,
}

/// Sums over a file.
#[derive(Default)]
struct Totals {
    events: u64,
    marked: u64,
    runs: BTreeSet<u32>,
    /// The number of banks and of payload bytes, by type and version.
    banks: BTreeMap<(BankType, u8), (u64, u64)>,
    /// By trigger stage and line ID.
    lines: BTreeMap<(u16, u16), LineTotals>,
}

impl Totals {
    fn add(&mut self, event: &mdf::Event, view: &EventView) {
        self.events += 1;
        // Before Run 3 these bits meant other things.
        let marks = [RoutingBits::ERROR_BANKS, RoutingBits::LARGE_EVENT];
        let run_3 = event.banks().any(|bank| bank.kind == BankType::HLT_DEC_REPORTS && bank.version >= 3);
        self.marked += u64::from(run_3 && marks.iter().any(|bit| view.routing_bits.contains(bit)));
        if self.runs.len() < MAX_RUNS {
            self.runs.extend(view.odin.map(|odin| odin.run));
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

    fn text(&self) -> String {
        let mut text = String::new();
        if !self.banks.is_empty() {
            let rows = self.banks.iter().map(|((kind, version), (banks, bytes))| {
                [kind.to_string(), kind.0.to_string(), version.to_string(), grouped(*banks), grouped(*bytes)]
            });
            text += &format!("\n{}", table(["Bank", "Type", "Version", "Banks", "Bytes"], 1, rows));
        }
        if !self.lines.is_empty() {
            let rows = self.lines.iter().map(|((stage, id), line)| {
                let stage = if *stage == 0 { "HLT".to_owned() } else { format!("HLT{stage}") };
                [stage, id.to_string(), grouped(line.events), grouped(line.candidates), grouped(line.ids)]
            });
            text += &format!("\n{}", table(["Trigger", "Line ID", "Events", "Candidates", "LHCbIDs"], 1, rows));
        }
        text
    }
}

/// The first few of a list, such as `1 2 3 ...`.
fn abridged(items: impl ExactSizeIterator<Item = impl ToString>) -> String {
    const SHOWN: usize = 8;
    let more = (items.len() > SHOWN).then(|| "...".to_owned());
    items.take(SHOWN).map(|item| item.to_string()).chain(more).collect::<Vec<_>>().join(" ")
}

fn list(views: &[EventView], events: u64) -> String {
    let rows = views.iter().map(|view| {
        let lines = view.lines.iter().map(|((_, id), fired)| match fired.candidates.len() {
            0 => id.to_string(),
            candidates => format!("{id}({candidates})"),
        });
        let [run, event] =
            view.odin.map_or(["?".to_owned(), "?".to_owned()], |odin| [odin.run.to_string(), odin.event.to_string()]);
        [
            run,
            event,
            view.offset.to_string(),
            view.banks.to_string(),
            abridged(lines),
            abridged(view.routing_bits.iter()),
        ]
    });
    let text = table(["Run", "Event", "At byte", "Banks", "Lines (candidates)", "Routing bits"], 6, rows);
    match events - views.len() as u64 {
        0 => format!("\n{text}"),
        more => format!("\n{text}... and {} more; --first N lists them.\n", grouped(more)),
    }
}

pub fn run(args: &Args) -> Result<Outcome> {
    let name = args.file.display();
    // A pipe cannot be opened again, so the bytes that tell the format are put back in front.
    let mut start = Vec::new();
    let file = File::open(&args.file)
        .and_then(|file| (&file).take(columns::START).read_to_end(&mut start).map(|_| file))
        .map_err(|cause| anyhow!("cannot read {name}: {cause}"))?;
    let is_table = columns::is_table(&args.file, &start);
    let stream = Cursor::new(start).chain(file);
    if is_table { columns::run(&name.to_string(), stream) } else { raw_data(args, stream) }
}

fn raw_data(args: &Args, file: impl Read) -> Result<Outcome> {
    let name = args.file.display();
    let bar = progress::for_files(&[&args.file]);
    let (mut totals, mut first, mut warnings) = (Totals::default(), Vec::new(), Warnings::default());
    let (mut skipped, mut undecodable) = (0_u64, 0_u64);
    for record in mdf::Reader::new(file) {
        let problems = match record.and_then(mdf::Record::unpack) {
            Ok(event) => {
                bar.set_position(event.offset());
                let mut view = EventView::of(&event);
                let problems = std::mem::take(&mut view.problems);
                undecodable += u64::from(!problems.is_empty());
                totals.add(&event, &view);
                first.extend((first.len() < args.first).then_some(view));
                problems
            }
            Err(cause) if cause.is_damage() => {
                skipped += 1;
                vec![cause.to_string()]
            }
            Err(cause) => bail!("{name}: {cause}"),
        };
        problems.iter().for_each(|problem| bar.suspend(|| warnings.add_recurring(format_args!("{name}: {problem}"))));
    }
    drop(bar);

    let mut text = format!("{name}: MDF, {}", count(totals.events, "event"));
    if !totals.runs.is_empty() {
        text += &format!(" of run{} {}", if totals.runs.len() == 1 { "" } else { "s" }, abridged(totals.runs.iter()));
    }
    text.push('\n');
    let troubles = [
        (totals.marked, "MARKED by the trigger as corrupt or too large", "event"),
        (skipped, "SKIPPED", "damaged part"),
        (undecodable, "UNREADABLE ODIN bank or reports", "event"),
    ];
    text.extend(
        troubles
            .iter()
            .filter(|(number, ..)| *number != 0)
            .map(|(number, what, noun)| format!("{what}: {}\n", count(*number, noun))),
    );
    text += &totals.text();
    if !first.is_empty() {
        text += &list(&first, totals.events);
    }

    let banks = totals.banks.iter().map(|((kind, version), (banks, bytes))| {
        json!({ "type": kind.0, "name": kind.name(), "version": version, "banks": banks, "bytes": bytes })
    });
    let lines = totals.lines.iter().map(|((stage, id), line)| {
        json!({ "stage": stage, "id": id, "events": line.events, "candidates": line.candidates, "ids": line.ids })
    });
    let json = json!({
        "format": "mdf",
        "events": totals.events,
        "marked": totals.marked,
        "skipped": skipped,
        "runs": totals.runs,
        "banks": banks.collect::<Vec<Value>>(),
        "lines": lines.collect::<Vec<Value>>(),
        "first": first.iter().map(EventView::json).collect::<Vec<Value>>(),
        "warnings": warnings.finish(),
    });
    Ok(Outcome { text, json, caveat: skipped + undecodable != 0 })
}
