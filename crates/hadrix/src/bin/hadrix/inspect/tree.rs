//! One stage's selection reports as a tree: lines, their candidates, the parts of those, and their hits.

use hadrix::event_model::LhcbId;
use hadrix::plot::words::{count, significant};
use hadrix::raw_layout::BankType;
use hadrix::raw_layout::any::Event;
use hadrix::raw_layout::reports::{Links, Object, SelReports, Stage, class};
use serde_json::{Value, json};

use super::event::{EventView, Line};
use super::ids::{Era, Ids};
use super::names::Names;
use crate::choices::EncodingChoice;

/// Deeper objects are indented no further. Real candidates are a few levels deep.
const MAX_INDENT: usize = 16;
/// SelReports up to this version are of Run 1.
const LAST_RUN_1_VERSION: u8 = 2;

pub struct Tree {
    stage: Stage,
    key: u32,
    reports: SelReports,
    /// Each fired line's ID, and the number of its object.
    selections: Vec<(u16, u32)>,
    pub ids: Ids,
}

/// The name of an object's class, and the names of its values. Those are known only for certain counts of values.
fn describe(object: &Object) -> (Option<&'static str>, &'static [&'static str]) {
    match (object.class, object.values.len()) {
        (class::SELECTION, count) => (Some("selection"), if count == 1 { &["line"] } else { &[] }),
        (class::TRACK, 6 | 8) => (Some("track"), &["z", "x", "y", "tx", "ty", "qop", "chi2_per_ndof", "ndof"]),
        (class::TRACK, _) => (Some("track"), &[]),
        (class::VERTEX, 3 | 4) => (Some("vertex"), &["x", "y", "z", "chi2"]),
        (class::VERTEX, _) => (Some("vertex"), &[]),
        (class::PARTICLE, 8) => (Some("particle"), &["pdg", "mass", "z", "x", "y", "tx", "ty", "one_over_p"]),
        (class::PARTICLE, _) => (Some("particle"), &[]),
        (class::CALO_CLUSTER, 4) => (Some("calorimeter cluster"), &["energy", "x", "y", "z"]),
        (class::CALO_CLUSTER, _) => (Some("calorimeter cluster"), &[]),
        _ => (None, &[]),
    }
}

fn parts(object: &Object) -> &[u32] {
    match &object.links {
        Links::Objects(parts) => parts,
        Links::Hits(_) => &[],
    }
}

/// An object's own hits, each once and in ascending order.
fn hits(object: &Object) -> Vec<LhcbId> {
    let Links::Hits(sequences) = &object.links else { return Vec::new() };
    let mut hits: Vec<LhcbId> = sequences.iter().flatten().copied().map(LhcbId).collect();
    hits.sort_unstable();
    hits.dedup();
    hits
}

fn values_text(object: &Object) -> String {
    let (_, names) = describe(object);
    let number = |value: f32| {
        if value.fract() == 0.0 && value.abs() < 1e10 { value.to_string() } else { significant(value.into(), 6) }
    };
    let values = object.values.iter().enumerate().map(|(i, &value)| match names.get(i) {
        Some(name) => format!("{name} {}", number(value)),
        None => number(value),
    });
    let extra = object.extra.iter().map(|&(key, value)| format!("info[{key}] {}", number(value)));
    values.chain(extra).collect::<Vec<_>>().join(", ")
}

impl Tree {
    /// The trees of the stages whose reports can be read. `view` has the reason for any that is missing.
    pub fn all_of(event: &Event, view: &EventView, asked: Option<EncodingChoice>) -> Vec<Self> {
        let trees = SelReports::decode_all(event.banks()).into_iter().filter_map(|(stage, reports)| {
            let reports = reports.ok()?;
            let selections = reports.selections().ok()?.iter().map(|it| (it.line, it.object)).collect();
            let tracks = reports.objects.iter().filter(|object| object.class == class::TRACK);
            let ids = Ids::new(asked, era(event, stage), &tracks.flat_map(hits).collect::<Vec<_>>());
            Some(Self { stage, key: view.key(stage), reports, selections, ids })
        });
        trees.collect()
    }

    fn name<'a>(&self, id: u16, names: &'a Names) -> Option<&'a str> {
        names.of(Line { stage: self.stage, key: self.key, id })
    }

    /// An object's parts and hits are shown the first time only, so sharing and cycles cannot make the text explode.
    pub fn text(&self, names: &Names) -> String {
        let objects = &self.reports.objects;
        let mut text = format!("{}: {} fired.", self.stage, count(self.selections.len() as u64, "line"));
        if objects.iter().any(|object| !hits(object).is_empty()) {
            text += &format!(" Lengths are in mm and energies in MeV.\nLHCbIDs are {}.", self.ids.note);
        }
        text.push('\n');
        let mut lines = vec![None; objects.len()];
        self.selections.iter().for_each(|&(id, object)| lines[object as usize] = Some(id));
        let mut shown = vec![false; objects.len()];
        let mut pending: Vec<(u32, usize)> = self.selections.iter().rev().map(|&(_, object)| (object, 0)).collect();
        while let Some((number, depth)) = pending.pop() {
            let (indent, at) = ("  ".repeat(depth.min(MAX_INDENT)), number as usize);
            let Some(object) = objects.get(at) else {
                text += &format!("{indent}#{number} IS MISSING\n");
                continue;
            };
            let label = match (lines[at], describe(object).0) {
                (Some(id), _) => self.name(id, names).map_or(format!("Line {id}"), |name| format!("Line {id} {name}")),
                (None, Some(name)) => format!("#{number} {name}"),
                (None, None) => format!("#{number} class {}", object.class),
            };
            if lines[at].is_some() && depth != 0 {
                text += &format!("{indent}{label}, which has its own entry\n");
            } else if std::mem::replace(&mut shown[at], true) {
                text += &format!("{indent}{label}, as above\n");
            } else {
                let details = match lines[at] {
                    Some(_) => count(parts(object).len() as u64, "candidate"),
                    None => values_text(object),
                };
                text += &format!("{indent}{label}{}{details}\n", if details.is_empty() { "" } else { ": " });
                text.extend(hits(object).into_iter().map(|id| format!("{indent}  {}\n", self.ids.text(id))));
                pending.extend(parts(object).iter().rev().map(|&part| (part, depth + 1)));
            }
        }
        text
    }

    /// The objects are a flat list, and refer to each other by position.
    pub fn json(&self, names: &Names) -> Value {
        let lines =
            self.selections.iter().map(|&(id, at)| json!({ "id": id, "name": self.name(id, names), "object": at }));
        let objects = self.reports.objects.iter().map(|object| {
            let (class_name, value_names) = describe(object);
            json!({
                "class": object.class,
                "class_name": class_name,
                "values": object.values[..],
                "value_names": value_names.get(..object.values.len()),
                "extra": object.extra,
                "parts": parts(object),
                "hits": hits(object).into_iter().map(|id| self.ids.json(id)).collect::<Value>(),
            })
        });
        json!({
            "stage": self.stage.0,
            "id_encoding": self.ids.encoding_name(),
            "lines": lines.collect::<Value>(),
            "objects": objects.collect::<Value>(),
        })
    }
}

fn era(event: &Event, stage: Stage) -> Era {
    let version = |kind| {
        event.banks().find(|bank| bank.kind == kind && Stage::of(bank) == Some(stage)).map_or(0, |bank| bank.version)
    };
    match (version(BankType::HLT_SEL_REPORTS), version(BankType::HLT_DEC_REPORTS)) {
        (..=LAST_RUN_1_VERSION, _) => Era::Run1,
        (12.., _) | (_, 3..) => Era::Run3,
        _ => Era::Unknown,
    }
}
