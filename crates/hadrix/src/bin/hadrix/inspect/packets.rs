//! Sums over the packets of a MEP file.

use std::collections::{BTreeMap, BTreeSet};

use hadrix::plot::words::{count, grouped, table};
use hadrix::raw_layout::mep::Packet;
use serde_json::{Value, json};

use super::abridged;

/// The systems of Run 3's source IDs, from 0.
const SYSTEMS: [&str; 16] = [
    "ODIN", "CODEX", "VELO A", "VELO C", "RICH 1", "UT A", "UT C", "SciFi A", "SciFi C", "RICH 2", "PLUME", "ECAL",
    "HCAL", "Muon A", "Muon C", "Test",
];

#[derive(Default)]
pub struct Packets {
    /// Those that do not just mark the end of a run.
    count: u64,
    ends_of_run: u64,
    /// The fewest and the most events in a packet.
    packing: Option<(usize, usize)>,
    /// The number of packets with each source ID and version.
    sources: BTreeMap<(u16, u8), u64>,
}

fn system(source_id: u16) -> usize {
    usize::from(source_id >> 11)
}

impl Packets {
    pub fn add(&mut self, packet: &Packet) {
        if packet.is_end_of_run() {
            self.ends_of_run += 1;
            return;
        }
        let events = packet.event_count();
        self.count += 1;
        self.packing = Some(self.packing.map_or((events, events), |(min, max)| (min.min(events), max.max(events))));
        packet.sources().iter().for_each(|source| *self.sources.entry((source.id, source.version)).or_default() += 1);
    }

    pub fn heading(&self) -> String {
        let mut text = count(self.count, "packet");
        if let Some((min, max)) = self.packing {
            let least = if min == max { String::new() } else { format!("{} to ", grouped(min as u64)) };
            text += &format!(" of {least}{}", count(max as u64, "event"));
        }
        if self.ends_of_run != 0 {
            text += &format!(", and {}", count(self.ends_of_run, "end-of-run marker"));
        }
        text + "\n"
    }

    /// The sources, a row for each system.
    pub fn text(&self) -> String {
        if self.sources.is_empty() {
            return String::new();
        }
        let sources: Vec<(u16, u8)> = self.sources.keys().copied().collect();
        let rows = sources.chunk_by(|a, b| system(a.0) == system(b.0)).map(|sources| {
            let (ids, versions): (BTreeSet<u16>, BTreeSet<u8>) = sources.iter().copied().unzip();
            let (first, last) = (sources[0].0, sources[sources.len() - 1].0);
            let range = if first == last { format!("{first:#06x}") } else { format!("{first:#06x}-{last:#06x}") };
            let name = SYSTEMS.get(system(first)).unwrap_or(&"?");
            [format!("{} {name}", system(first)), range, grouped(ids.len() as u64), abridged(versions.iter())]
        });
        format!("\n{}", table(["System", "Source IDs", "Sources", "Versions"], 2, rows))
    }

    pub fn add_to_json(&self, json: &mut Value) {
        let sources = self.sources.iter().map(|(&(id, version), packets)| {
            json!({ "id": id, "system": system(id), "version": version, "packets": packets })
        });
        json["packets"] = self.count.into();
        json["ends_of_run"] = self.ends_of_run.into();
        json["packing"] = self.packing.map(|(min, max)| json!({ "min": min, "max": max })).into();
        json["sources"] = sources.collect();
    }
}
