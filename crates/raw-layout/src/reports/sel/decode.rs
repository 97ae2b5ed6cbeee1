//! Reads a report's words, checking every count against every other.

use smallvec::SmallVec;

use super::{HEADER_WORDS, Links, Object, Part};
use crate::reports::ReportError;
use crate::words::{pad4, u16_at, u32_at};

/// Objects may share a sequence, and each gets its own copy. This bounds the copies at 64 times the most that a
/// report can store; without it a single bank could unfold to gigabytes.
const MAX_COPIED_HITS: usize = 64 << 16;

/// `report` is made of whole words.
pub(super) fn decode(report: &[u8], version: u8) -> Result<Vec<Object>, ReportError> {
    let parts = find_parts(report)?;
    let cursor = |part: Part| Cursor { part, bytes: parts[part as usize].unwrap_or_default(), at: 0 };
    let mut objects = read_classes(cursor(Part::ObjTyp))?;
    let sequences = read_hits(cursor(Part::Hits), version)?;
    read_links(cursor(Part::Substr), &sequences, &mut objects)?;
    read_values(cursor(Part::StdInfo), &mut objects)?;
    read_extra(cursor(Part::ExtraInfo), &mut objects)?;
    Ok(objects)
}

/// The bytes of each part that is present, indexed by its ID.
fn find_parts(report: &[u8]) -> Result<[Option<&[u8]>; 5], ReportError> {
    let corrupt = |problem| Err(ReportError::Corrupt { part: "header", problem });
    let word = |index: usize| u32_at(report, 4 * index) as usize;
    let words = report.len() / 4;
    if words < HEADER_WORDS {
        return corrupt(format!("it has {words} of its {HEADER_WORDS} words"));
    }
    if word(0) != words {
        return corrupt(format!("it announces {} words, but the banks hold {words}", word(0)));
    }
    let mut parts = [None; 5];
    let mut start = HEADER_WORDS;
    for position in 0..word(1) & 7 {
        let (id, end) = (word(1) >> (3 * position + 3) & 7, word(2 + position));
        if !(start..=words).contains(&end) {
            return corrupt(format!("part {id} runs from word {start} to word {end} of {words}"));
        }
        match parts.get_mut(id) {
            Some(part @ None) => *part = Some(&report[4 * start..4 * end]),
            Some(_) => return corrupt(format!("it lists part {id} twice")),
            None => return corrupt(format!("it lists the unknown part {id}")),
        }
        start = end;
    }
    if start != words {
        return corrupt(format!("its parts end at word {start} of {words}"));
    }
    Ok(parts)
}

fn read_classes(mut part: Cursor<'_>) -> Result<Vec<Object>, ReportError> {
    let mut objects = Vec::new();
    for _ in 0..part.begin()? {
        let (end, class) = (usize::from(part.u16()?), part.u16()?);
        if end < objects.len() {
            return Err(part.corrupt(format!("a run of objects ends at {end}, before its start at {}", objects.len())));
        }
        let links = Links::Objects(SmallVec::new());
        objects.resize(end, Object { class, values: SmallVec::new(), extra: Vec::new(), links });
    }
    part.finish().map(|()| objects)
}

fn read_hits<'a>(mut part: Cursor<'a>, version: u8) -> Result<Vec<&'a [[u8; 4]]>, ReportError> {
    if part.bytes.is_empty() {
        return Ok(Vec::new());
    }
    let count = usize::from(part.u16()?);
    let ends = part.padded(2 * count)?;
    let mut sequences = Vec::with_capacity(count);
    for index in 0..count {
        let (start, end) = (part.at / 4, usize::from(u16_at(ends, 2 * index)));
        if end < start {
            return Err(part.corrupt(format!("sequence {index} ends at word {end}, before its start at {start}")));
        }
        let hits = part.take(4 * (end - start))?.as_chunks().0;
        // Version 0 has a stray word in front of the first hit when the number of sequences is odd.
        let has_stray_word = version == 0 && index == 0 && count % 2 == 1;
        sequences.push(hits.get(usize::from(has_stray_word)..).unwrap_or_default());
    }
    part.finish().map(|()| sequences)
}

fn read_links(mut part: Cursor<'_>, sequences: &[&[[u8; 4]]], objects: &mut [Object]) -> Result<(), ReportError> {
    let (object_count, mut copied) = (objects.len(), 0);
    part.begin_objects(object_count)?;
    for (number, object) in objects.iter_mut().enumerate() {
        let head = usize::from(part.u16()?);
        let to_hits = head % 2 == 1;
        let links = part.take(2 * (head / 2))?.as_chunks().0.iter().map(|&link| usize::from(u16::from_le_bytes(link)));
        let (target, targets) = if to_hits { ("hit sequence", sequences.len()) } else { ("object", object_count) };
        if let Some(link) = links.clone().find(|&link| link >= targets) {
            return Err(part.corrupt(format!("object {number} links to {target} {link}, but there are {targets}")));
        }
        object.links = if to_hits {
            copied += links.clone().map(|link| sequences[link].len()).sum::<usize>();
            if copied > MAX_COPIED_HITS {
                return Err(ReportError::TooManyHits { limit: MAX_COPIED_HITS });
            }
            Links::Hits(links.map(|link| sequences[link].iter().map(|&id| u32::from_le_bytes(id)).collect()).collect())
        } else {
            Links::Objects(links.map(|link| link as u32).collect())
        };
    }
    part.finish()
}

fn read_values(mut part: Cursor<'_>, objects: &mut [Object]) -> Result<(), ReportError> {
    part.begin_objects(objects.len())?;
    let counts = part.padded(objects.len())?;
    for (object, &count) in objects.iter_mut().zip(counts) {
        object.values = part.floats(count)?.collect();
    }
    part.finish()
}

fn read_extra(mut part: Cursor<'_>, objects: &mut [Object]) -> Result<(), ReportError> {
    // A writer with no extra values may leave the part out, or list no objects in it.
    if part.clone().begin()? == 0 {
        return part.begin().and_then(|_| part.finish());
    }
    part.begin_objects(objects.len())?;
    let counts = part.padded(objects.len())?;
    let pairs: usize = counts.iter().map(|&count| usize::from(count)).sum();
    let mut keys = part.padded(2 * pairs)?.as_chunks().0.iter().map(|&key| u16::from_le_bytes(key));
    for (object, &count) in objects.iter_mut().zip(counts) {
        object.extra = part.floats(count)?.zip(&mut keys).map(|(value, key)| (key, value)).collect();
    }
    part.finish()
}

/// A position in one part of a report. An absent part is an empty one.
#[derive(Clone)]
struct Cursor<'a> {
    part: Part,
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    fn corrupt(&self, problem: String) -> ReportError {
        ReportError::Corrupt { part: self.part.name(), problem }
    }

    /// Reads the leading word: checks the length in it, and returns the count.
    fn begin(&mut self) -> Result<usize, ReportError> {
        if self.bytes.is_empty() {
            return Ok(0);
        }
        let (count, stated, words) = (self.u16()?, self.u16()?, self.bytes.len() / 4);
        // LHCb's writer lets this one part outgrow its length field.
        let saturated = matches!(self.part, Part::StdInfo) && stated == u16::MAX && words > stated.into();
        if usize::from(stated) != words && !saturated {
            return Err(self.corrupt(format!("it announces {stated} words, but has {words}")));
        }
        Ok(count.into())
    }

    fn begin_objects(&mut self, expected: usize) -> Result<(), ReportError> {
        match self.begin()? {
            count if count == expected => Ok(()),
            count => Err(self.corrupt(format!("it describes {count} objects, but the report has {expected}"))),
        }
    }

    /// Refuses anything after the contents but padding and the spare zero word that some writers leave.
    fn finish(&self) -> Result<(), ReportError> {
        match &self.bytes[pad4(self.at)..] {
            [] | [0, 0, 0, 0] => Ok(()),
            rest => Err(self.corrupt(format!("its counts leave {} words unexplained", rest.len() / 4))),
        }
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8], ReportError> {
        let (start, end) = (self.at, self.at + len);
        let Some(bytes) = self.bytes.get(start..end) else {
            return Err(self.corrupt(format!("its counts call for {end} bytes, but it has {}", self.bytes.len())));
        };
        self.at = end;
        Ok(bytes)
    }

    /// Takes `len` bytes and moves on to the next whole word.
    fn padded(&mut self, len: usize) -> Result<&'a [u8], ReportError> {
        let bytes = self.take(len)?;
        self.at = pad4(self.at);
        Ok(bytes)
    }

    fn u16(&mut self) -> Result<u16, ReportError> {
        self.take(2).map(|bytes| u16_at(bytes, 0))
    }

    fn floats(&mut self, count: u8) -> Result<impl Iterator<Item = f32> + use<'a>, ReportError> {
        Ok(self.take(4 * usize::from(count))?.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)))
    }
}
