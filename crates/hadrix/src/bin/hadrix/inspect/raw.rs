//! `hadrix inspect` for raw data.

use std::io::Read;

use anyhow::{Result, bail};
use hadrix::plot::words::{count, grouped, table};
use hadrix::raw_layout::any::{self, Event, Part};
use hadrix::raw_layout::{Format, ReadError};
use serde_json::{Value, json};

use super::event::EventView;
use super::names::Names;
use super::packets::Packets;
use super::totals::Totals;
use super::tree::Tree;
use super::{Args, abridged};
use crate::outcome::{Outcome, Warnings};
use crate::progress;

/// What has been found in a file so far.
#[derive(Default)]
struct Findings {
    totals: Totals,
    packets: Packets,
    /// The events to list, with their trees if those are wanted.
    listed: Vec<(EventView, Vec<Tree>)>,
    /// How many events would be listed if there were no limit.
    matching: u64,
    skipped: u64,
    undecodable: u64,
}

impl Findings {
    fn add_part(&mut self, part: Part, args: &Args, warn: &mut impl FnMut(String)) -> Result<(), ReadError> {
        match part {
            Part::Record(record) => record.events()?.for_each(|event| self.add_event(&Event::Mdf(event), args, warn)),
            Part::Packet(packet) => {
                self.packets.add(&packet);
                packet.events().for_each(|event| self.add_event(&Event::Mep(event), args, warn));
            }
        }
        Ok(())
    }

    fn add_event(&mut self, event: &Event, args: &Args, warn: &mut impl FnMut(String)) {
        let view = EventView::of(event);
        let mut warn = |problem: &String| warn(format!("{}: {problem}", view.place));
        view.problems.iter().for_each(&mut warn);
        self.undecodable += u64::from(!view.problems.is_empty());
        self.totals.add(event, &view);
        if args.event.is_none_or(|number| view.odin.is_some_and(|odin| odin.event == number)) {
            self.matching += 1;
            if self.listed.len() < args.first {
                let trees = if args.tree { Tree::all_of(event, &view, args.id_encoding) } else { Vec::new() };
                trees.iter().filter_map(|tree| tree.ids.warning.as_ref()).for_each(warn);
                self.listed.push((view, trees));
            }
        }
    }

    fn heading(&self, name: &str, format: Format) -> String {
        let Totals { events, runs, marked, groups, crossings, .. } = &self.totals;
        let mut text = format!("{name}: {format}, {}", count(*events, "event"));
        if !runs.is_empty() {
            text += &format!(" of run{} {}", if runs.len() == 1 { "" } else { "s" }, abridged(runs.iter()));
        }
        text.push('\n');
        if format == Format::Mep {
            text += &self.packets.heading();
        }
        if *groups != 0 {
            let groups = count(*groups, "time-alignment (TAE) group");
            text += &format!("{groups} with {}, each counted as an event\n", count(*crossings, "crossing"));
        }
        let troubles = [
            (*marked, "MARKED by the trigger as corrupt or too large", "event"),
            (self.skipped, "SKIPPED", "damaged part"),
            (self.undecodable, "UNREADABLE ODIN bank or reports", "event"),
        ];
        let troubles = troubles.iter().filter(|(number, ..)| *number != 0);
        text.extend(troubles.map(|(number, what, noun)| format!("{what}: {}\n", count(*number, noun))));
        text
    }

    fn list(&self, names: &Names) -> String {
        if self.listed.is_empty() {
            return String::new();
        }
        let rows = self.listed.iter().map(|(view, _)| {
            let lines = view.lines.iter().map(|(line, fired)| {
                let label = names.of(*line).map_or_else(|| line.id.to_string(), str::to_owned);
                if fired.candidates.is_empty() { label } else { format!("{label}({})", fired.candidates.len()) }
            });
            let [run, event] = view.numbers();
            let within = match (view.place.index, view.place.crossing) {
                (Some(index), _) => format!(" [{index}]"),
                (_, Some(crossing)) => format!(" [bx {}]", crossing.bx),
                _ => String::new(),
            };
            let place = format!("{}{within}", view.place.offset);
            [run, event, place, view.banks.to_string(), abridged(lines), abridged(view.routing_bits.iter())]
        });
        let text = table(["Run", "Event", "At byte", "Banks", "Lines (candidates)", "Routing bits"], 6, rows);
        match self.matching - self.listed.len() as u64 {
            0 => format!("\n{text}"),
            more => format!("\n{text}... and {} more; --first N lists them.\n", grouped(more)),
        }
    }

    fn trees(&self, names: &Names) -> String {
        let event = |(view, trees): &(EventView, Vec<Tree>)| {
            let [run, event] = view.numbers();
            let title = format!("Run {run}, event {event}");
            if trees.is_empty() {
                return format!("\n{title} has no selection reports that can be read.\n");
            }
            trees.iter().map(|tree| format!("\n{title}, {}", tree.text(names))).collect()
        };
        self.listed.iter().map(event).collect()
    }
}

pub fn run(args: &Args, name: &str, file: impl Read) -> Result<Outcome> {
    let (mut found, mut warnings) = (Findings::default(), Warnings::default());
    let names = Names::find(args, &mut warnings)?;
    let bar = progress::for_files(&[&args.file]);
    let reader = any::Reader::new(bar.wrap_read(file));
    let format = reader.format();
    let mut warn = |problem: String| bar.suspend(|| warnings.add_recurring(format_args!("{name}: {problem}")));
    for part in reader {
        match part.and_then(|part| found.add_part(part, args, &mut warn)) {
            Ok(()) => {}
            Err(cause) if cause.is_damage() => {
                found.skipped += 1;
                warn(cause.to_string());
            }
            Err(cause) => bail!("{name}: {cause}"),
        }
    }
    drop(bar);
    if let (Some(number), 0) = (args.event, found.matching) {
        let events = count(found.totals.events, "event");
        bail!("{name} has no event number {number} among its {events}; without --event, their numbers are listed");
    }
    names.check(name, &found.totals.first_stage_keys, &mut warnings);

    let Findings { totals, packets, listed, skipped, undecodable, .. } = &found;
    let mut text = found.heading(name, format) + &packets.text() + &totals.text(&names) + &found.list(&names);
    if args.tree {
        text += &found.trees(&names);
    }
    let first = listed.iter().map(|(view, trees)| {
        let mut json = view.json(&names);
        if args.tree {
            json["trees"] = trees.iter().map(|tree| tree.json(&names)).collect();
        }
        json
    });
    let mut json = json!({
        "format": format.to_string().to_lowercase(),
        "events": totals.events,
        "marked": totals.marked,
        "skipped": skipped,
        "runs": totals.runs,
    });
    match format {
        Format::Mdf => json["tae"] = json!({ "groups": totals.groups, "crossings": totals.crossings }),
        Format::Mep => packets.add_to_json(&mut json),
    }
    json["banks"] = totals.banks_json();
    json["lines"] = totals.lines_json(&names);
    json["first"] = first.collect::<Value>();
    json["warnings"] = warnings.finish().into();
    Ok(Outcome { text, json, caveat: skipped + undecodable != 0 })
}
