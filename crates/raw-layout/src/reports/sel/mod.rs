//! The HltSelReports bank as a graph of objects.

mod decode;
mod encode;
mod pieces;

use std::collections::HashSet;

use smallvec::{SmallVec, smallvec};

use super::{ReportError, Stage};
use crate::{Bank, BankType, OwnedBank};

/// LHCb's numbers for the classes of [`Object`]. Lengths are in mm and energies in MeV.
pub mod class {
    /// A line that fired. Its value is the line's ID, and it links to its candidates.
    pub const SELECTION: u16 = 1;
    /// A particle: PDG code, mass, z, x, y, tx, ty, 1/p. Allen does not write these.
    pub const PARTICLE: u16 = 801;
    /// A calorimeter cluster: energy, x, y, z.
    pub const CALO_CLUSTER: u16 = 2003;
    /// A track: z, x, y, tx, ty, q/p, χ²/ndof, ndof. It links to its hits.
    pub const TRACK: u16 = 10010;
    /// A vertex: x, y, z, χ². It links to its daughters.
    pub const VERTEX: u16 = 10030;
}

/// The objects that a trigger stage selected in one event.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SelReports {
    /// The objects, which refer to each other by position. Allen's order is selections, vertices, tracks, clusters.
    pub objects: Vec<Object>,
}

/// A fired line, a candidate, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// One of [`class`], or another of LHCb's class IDs.
    pub class: u16,
    /// The numbers that the class defines. Do not add any: LHCb's decoder infers their meaning from their count.
    pub values: SmallVec<[f32; 8]>,
    /// More numbers, under keys whose names are kept outside the file.
    pub extra: Vec<(u16, f32)>,
    /// What the object is made of.
    pub links: Links,
}

/// What an [`Object`] is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Links {
    /// Other objects, by position in [`SelReports::objects`].
    Objects(SmallVec<[u32; 4]>),
    /// Sequences of LHCbIDs. Allen writes one for each track.
    Hits(SmallVec<[Vec<u32>; 1]>),
}

/// A line that fired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection<'a> {
    /// The line's ID, as in the [`DecReports`](super::DecReports).
    pub line: u16,
    /// The number of the selection's own object.
    pub object: u32,
    /// The numbers of its candidates. A line that selects whole events has none.
    pub candidates: &'a [u32],
}

impl Object {
    /// A fired line with the object numbers of its candidates.
    pub fn selection(line: u16, candidates: impl IntoIterator<Item = u32>) -> Self {
        let links = Links::Objects(candidates.into_iter().collect());
        Self { class: class::SELECTION, values: smallvec![f32::from(line)], extra: Vec::new(), links }
    }

    /// A track with the values of [`class::TRACK`] and its hits.
    pub fn track(values: [f32; 8], lhcb_ids: Vec<u32>) -> Self {
        Self { class: class::TRACK, values: values.into(), extra: Vec::new(), links: Links::Hits([lhcb_ids].into()) }
    }
}

impl SelReports {
    /// Encodes HLT1's report as one bank of version 12, or as pieces of version 11 if it does not fit in one.
    ///
    /// If a count or a length would not fit its field, [`ReportError::is_too_large`] holds for the error.
    pub fn encode(&self) -> Result<Vec<OwnedBank>, ReportError> {
        encode::encode(&self.objects).map(pieces::split)
    }

    /// Decodes one report from its pieces, in any order. Banks of other types are passed over.
    pub fn decode<'a>(banks: impl IntoIterator<Item = Bank<'a>>) -> Result<Self, ReportError> {
        let banks = by_stage(banks);
        match (banks.first(), banks.last()) {
            (Some(&(first, _)), Some(&(last, _))) if first != last => Err(ReportError::SeveralStages(first, last)),
            _ => Self::decode_stage(&banks),
        }
    }

    /// Decodes the report of every stage that has one among an event's `banks`, in order of stage.
    pub fn decode_all<'a>(banks: impl IntoIterator<Item = Bank<'a>>) -> Vec<(Stage, Result<Self, ReportError>)> {
        by_stage(banks).chunk_by(|a, b| a.0 == b.0).map(|banks| (banks[0].0, Self::decode_stage(banks))).collect()
    }

    fn decode_stage(banks: &[(Stage, Bank<'_>)]) -> Result<Self, ReportError> {
        let (version, bytes) = pieces::join(banks.iter().map(|&(_, bank)| bank))?;
        decode::decode(&bytes, version).map(|objects| Self { objects })
    }

    /// The lines that fired, by rising ID.
    pub fn selections(&self) -> Result<Vec<Selection<'_>>, ReportError> {
        let mut selections = Vec::new();
        for (object, entry) in (0..).zip(&self.objects).filter(|(_, entry)| entry.class == class::SELECTION) {
            // IDs are stored as floats, and LHCb's decoder allows for one that fell just short of its integer.
            let line = entry.values.first().map(|&id| f64::from(id) + 0.1).filter(|id| (0.0..65536.0).contains(id));
            let (line, candidates) = match (line, &entry.links) {
                (Some(line), Links::Objects(candidates)) => (line, &candidates[..]),
                (Some(line), Links::Hits(sequences)) if sequences.is_empty() => (line, &[][..]),
                _ => return Err(ReportError::BadSelection { object }),
            };
            selections.push(Selection { line: line as u16, object, candidates });
        }
        selections.sort_by_key(|selection| selection.line);
        Ok(selections)
    }

    /// The distinct LHCbIDs of `object` and of everything that it links to, in rising order.
    ///
    /// Each object is visited once, so cycles and shared daughters cost nothing extra.
    pub fn lhcb_ids(&self, object: u32) -> Result<Vec<u32>, ReportError> {
        let (mut ids, mut pending, mut visited) = (Vec::new(), vec![object], HashSet::from([object]));
        while let Some(object) = pending.pop() {
            let objects = self.objects.len();
            match &self.objects.get(object as usize).ok_or(ReportError::NoSuchObject { object, objects })?.links {
                Links::Objects(children) => pending.extend(children.iter().filter(|&&child| visited.insert(child))),
                Links::Hits(sequences) => ids.extend(sequences.iter().flatten()),
            }
        }
        ids.sort_unstable();
        ids.dedup();
        Ok(ids)
    }
}

/// The SelReports among `banks`, sorted by stage and then by piece.
fn by_stage<'a>(banks: impl IntoIterator<Item = Bank<'a>>) -> Vec<(Stage, Bank<'a>)> {
    let reports = banks.into_iter().filter(|bank| bank.kind == BankType::HLT_SEL_REPORTS);
    let mut reports: Vec<_> = reports.filter_map(|bank| Some((Stage::of(&bank)?, bank))).collect();
    reports.sort_by_key(|&(stage, bank)| (stage, bank.source_id));
    reports
}

/// The words in front of the first [`Part`].
const HEADER_WORDS: usize = 10;

/// The sub-banks of a report, with the IDs that its header gives them.
#[derive(Clone, Copy)]
enum Part {
    Hits = 0,
    ObjTyp = 1,
    Substr = 2,
    ExtraInfo = 3,
    StdInfo = 4,
}

impl Part {
    fn name(self) -> &'static str {
        ["Hits", "ObjTyp", "Substr", "ExtraInfo", "StdInfo"][self as usize]
    }
}
