//! Writes a report's words, in Allen's order and with Allen's padding.
//!
//! Each part checks its length before it writes. Every 16-bit count or index in a part is smaller than that length
//! or than the number of objects, so none can wrap.

use super::{HEADER_WORDS, Links, Object, Part};
use crate::reports::ReportError;
use crate::reports::error::check_limit;
use crate::words::pad4;

const MAX_16: usize = u16::MAX as usize;
const MAX_LINKS: usize = MAX_16 / 2;
const MAX_VALUES: usize = u8::MAX as usize;

pub(super) fn encode(objects: &[Object]) -> Result<Vec<u8>, ReportError> {
    check_limit("objects", objects.len(), MAX_16)?;
    let parts = [Part::ObjTyp, Part::Substr, Part::ExtraInfo, Part::StdInfo, Part::Hits];
    let mut out = vec![0; 4 * HEADER_WORDS];
    let mut header = [0; HEADER_WORDS];
    header[1] = parts.len() as u32;
    for (position, part) in parts.into_iter().enumerate() {
        match part {
            Part::ObjTyp => put_classes(&mut out, objects),
            Part::Substr => put_links(&mut out, objects),
            Part::ExtraInfo => put_extra(&mut out, objects),
            Part::StdInfo => put_values(&mut out, objects),
            Part::Hits => put_hits(&mut out, objects),
        }?;
        header[1] |= (part as u32) << (3 * position + 3);
        header[2 + position] = (out.len() / 4) as u32;
    }
    header[0] = (out.len() / 4) as u32;
    out[..4 * HEADER_WORDS].copy_from_slice(header.map(u32::to_le_bytes).as_flattened());
    Ok(out)
}

fn put_classes(out: &mut Vec<u8>, objects: &[Object]) -> Result<(), ReportError> {
    let runs = || objects.chunk_by(|a, b| a.class == b.class);
    let count = runs().count();
    begin(out, "words of classes", count, 1 + count)?;
    let mut end = 0;
    for run in runs() {
        end += run.len();
        put_u16(out, end);
        put_u16(out, run[0].class.into());
    }
    Ok(())
}

fn put_links(out: &mut Vec<u8>, objects: &[Object]) -> Result<(), ReportError> {
    let count = |object: &Object| match &object.links {
        Links::Objects(children) => children.len(),
        Links::Hits(sequences) => sequences.len(),
    };
    let links = total(objects, count, "links of one object", MAX_LINKS)?;
    // A sequence's number is the one index that this part's length does not bound.
    check_limit("hit sequences", sequences(objects).count(), MAX_16)?;
    let end = begin(out, "words of links", objects.len(), 1 + (objects.len() + links).div_ceil(2))?;
    let mut next_sequence = 0;
    for object in objects {
        match &object.links {
            Links::Objects(children) => {
                put_u16(out, 2 * children.len());
                for &child in children {
                    if child as usize >= objects.len() {
                        return Err(ReportError::NoSuchObject { object: child, objects: objects.len() });
                    }
                    put_u16(out, child as usize);
                }
            }
            Links::Hits(sequences) => {
                put_u16(out, 2 * sequences.len() + 1);
                (next_sequence..next_sequence + sequences.len()).for_each(|sequence| put_u16(out, sequence));
                next_sequence += sequences.len();
            }
        }
    }
    out.resize(end, 0);
    Ok(())
}

fn put_extra(out: &mut Vec<u8>, objects: &[Object]) -> Result<(), ReportError> {
    let n = objects.len();
    let words = match total(objects, |object| object.extra.len(), "extra values of one object", MAX_VALUES)? {
        0 => 2 + n / 4,
        pairs => 1 + n.div_ceil(4) + pairs.div_ceil(2) + pairs,
    };
    let end = begin(out, "words of extra values", n, words)?;
    let pairs = || objects.iter().flat_map(|object| &object.extra);
    out.extend(objects.iter().map(|object| object.extra.len() as u8));
    pad(out);
    out.extend(pairs().flat_map(|(key, _)| key.to_le_bytes()));
    pad(out);
    out.extend(pairs().flat_map(|(_, value)| value.to_le_bytes()));
    out.resize(end, 0);
    Ok(())
}

fn put_values(out: &mut Vec<u8>, objects: &[Object]) -> Result<(), ReportError> {
    let values = total(objects, |object| object.values.len(), "values of one object", MAX_VALUES)?;
    // Like Allen's, this length has a spare word when the counts need no padding.
    let end = begin(out, "words of values", objects.len(), 2 + objects.len() / 4 + values)?;
    out.extend(objects.iter().map(|object| object.values.len() as u8));
    pad(out);
    for value in objects.iter().flat_map(|object| &object.values) {
        out.extend_from_slice(&value.to_le_bytes());
    }
    out.resize(end, 0);
    Ok(())
}

fn put_hits(out: &mut Vec<u8>, objects: &[Object]) -> Result<(), ReportError> {
    let count = sequences(objects).count();
    let mut end = count / 2 + 1;
    check_limit("words of hits", end + sequences(objects).map(Vec::len).sum::<usize>(), MAX_16)?;
    put_u16(out, count);
    for sequence in sequences(objects) {
        end += sequence.len();
        put_u16(out, end);
    }
    pad(out);
    for id in sequences(objects).flatten() {
        out.extend_from_slice(&id.to_le_bytes());
    }
    Ok(())
}

fn sequences(objects: &[Object]) -> impl Iterator<Item = &Vec<u32>> {
    objects.iter().flat_map(|object| match &object.links {
        Links::Hits(sequences) => &sequences[..],
        Links::Objects(_) => &[],
    })
}

/// The sum of `count` over the objects, none of which may exceed `limit`.
fn total(
    objects: &[Object],
    count: impl Fn(&Object) -> usize,
    what: &'static str,
    limit: usize,
) -> Result<usize, ReportError> {
    objects.iter().map(count).map(|count| check_limit(what, count, limit).map(|()| count)).sum()
}

/// Writes the word that leads a part of `words` words, and returns where the part will end.
fn begin(out: &mut Vec<u8>, what: &'static str, count: usize, words: usize) -> Result<usize, ReportError> {
    check_limit(what, words, MAX_16)?;
    let end = out.len() + 4 * words;
    out.reserve(4 * words);
    put_u16(out, count);
    put_u16(out, words);
    Ok(end)
}

fn put_u16(out: &mut Vec<u8>, value: usize) {
    debug_assert!(value <= MAX_16);
    out.extend_from_slice(&(value as u16).to_le_bytes());
}

fn pad(out: &mut Vec<u8>) {
    out.resize(pad4(out.len()), 0);
}
