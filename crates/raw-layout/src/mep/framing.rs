//! Checks that a packet's header, its table and its MFPs agree.
//!
//! The check moves forward through the packet, and asks for more bytes only once all before them has proved sound. So
//! on a stream, a false size or offset is found out before the bytes that it claims are read.

use super::{Damage, Source, mfp};
use crate::words::{pad4, u16_at, u32_at};

pub(super) const MAGIC: u16 = 0xCEFA;
pub(super) const HEADER_LEN: usize = 8;

/// How many bytes [`packet_len`] looks at. Every packet is longer.
#[doc(hidden)]
pub const HEAD_LEN: usize = 16;

/// The most padding that is accepted before an MFP or after the last one, in bytes: enough to align to huge pages.
pub(super) const MAX_PADDING: usize = 2 << 20;

/// Bytes that start with a packet, and may have to be read first.
pub(super) trait Prefix {
    /// The first `len` bytes, or all if there are fewer.
    fn prefix(&mut self, len: usize) -> &[u8];
}

impl Prefix for &[u8] {
    fn prefix(&mut self, len: usize) -> &[u8] {
        &self[..len.min(self.len())]
    }
}

/// What the check has learnt about a sound packet.
pub(super) struct Framing {
    pub size: usize,
    /// The number of fragments in each MFP.
    pub count: usize,
    pub first_event: u64,
    pub sources: Vec<Source>,
}

/// The length in bytes of the packet that starts with `head`, if its first [`HEAD_LEN`] bytes are plausible.
///
/// This is for hopping from packet to packet. The length is only a claim, of up to 16 GiB. Believe it once another
/// packet, or the end of the file, is found where it points, and leave anything else to a [`Reader`](super::Reader).
#[doc(hidden)]
pub fn packet_len(head: &[u8]) -> Option<u64> {
    let head = head.get(..HEAD_LEN)?;
    let (sources, size) = header(head).ok()?;
    ascending(&head[HEADER_LEN..HEAD_LEN.min(HEADER_LEN + 2 * sources)]).ok()?;
    Some(size as u64)
}

pub(crate) fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes())
}

/// Where the offsets start in a packet of this many sources.
pub(super) const fn offsets_at(sources: usize) -> usize {
    HEADER_LEN + pad4(2 * sources)
}

/// Where they end.
pub(super) const fn table_end(sources: usize) -> usize {
    offsets_at(sources) + 4 * sources
}

/// The number of sources, and the size in bytes.
pub(super) fn header(bytes: &[u8]) -> Result<(usize, usize), Damage> {
    if bytes.len() >= 2 && !has_magic(bytes) {
        return Err(Damage::Magic(u16_at(bytes, 0)));
    }
    if bytes.len() < HEADER_LEN {
        return Err(Damage::HeaderCutOff { present: bytes.len() });
    }
    match (usize::from(u16_at(bytes, 2)), 4 * u32_at(bytes, 4) as usize) {
        (0, _) => Err(Damage::NoSources),
        (sources, size) if size < table_end(sources) + sources * mfp::HEADER_LEN => {
            Err(Damage::TooShort { size, sources })
        }
        sound => Ok(sound),
    }
}

fn ascending(ids: &[u8]) -> Result<(), Damage> {
    let ids = ids.as_chunks().0.iter().map(|&id| u16::from_le_bytes(id));
    match ids.clone().zip(ids.skip(1)).find(|(previous, id)| id <= previous) {
        Some((previous, id)) => Err(Damage::SourceOrder { id, previous }),
        None => Ok(()),
    }
}

/// The first `len` bytes of a packet of `size`.
fn need(input: &mut impl Prefix, len: usize, size: usize) -> Result<&[u8], Damage> {
    let bytes = input.prefix(len);
    if bytes.len() < len { Err(Damage::CutOff { present: bytes.len(), size }) } else { Ok(bytes) }
}

/// The packet's size, and the place and source ID of each MFP, in the order in which they are stored.
fn table(input: &mut impl Prefix) -> Result<(usize, Vec<(usize, u16)>), Damage> {
    let (sources, size) = header(input.prefix(HEADER_LEN))?;
    let bytes = need(input, table_end(sources), size)?;
    ascending(&bytes[HEADER_LEN..][..2 * sources])?;
    let entry = |i| (4 * u32_at(bytes, offsets_at(sources) + 4 * i) as usize, u16_at(bytes, HEADER_LEN + 2 * i));
    let mut entries: Vec<_> = (0..sources).map(entry).collect();
    entries.sort_unstable();
    match entries[sources - 1] {
        (at, id) if at + mfp::HEADER_LEN > size => Err(Damage::MfpOutside { id, end: at + mfp::HEADER_LEN, size }),
        _ => Ok((size, entries)),
    }
}

/// The header of the MFP that the table has at `at`, when what comes before it reaches to `end`.
fn mfp_header(input: &mut impl Prefix, (at, id): (usize, u16), end: usize, size: usize) -> Result<mfp::Header, Damage> {
    match at.checked_sub(end) {
        None => return Err(Damage::MfpOverlap { id, at, end }),
        Some(gap) if gap > MAX_PADDING => return Err(Damage::MfpGap { id, gap }),
        Some(_) => {}
    }
    let header = mfp::Header::parse(&need(input, at + mfp::HEADER_LEN, size)?[at..]);
    if header.magic != mfp::MAGIC {
        return Err(Damage::MfpMagic { id, at, found: header.magic });
    }
    if header.source_id != id {
        return Err(Damage::MfpSource { id, found: header.source_id });
    }
    Ok(header)
}

/// Whether the input starts with a sound table that leads to an MFP, which does not happen by chance.
pub(super) fn is_start(input: &mut impl Prefix) -> bool {
    table(input).is_ok_and(|(size, entries)| mfp_header(input, entries[0], table_end(entries.len()), size).is_ok())
}

pub(crate) fn starts_packet(mut bytes: &[u8]) -> bool {
    is_start(&mut bytes)
}

/// The places in `bytes` that have the magic number.
pub(super) fn candidates(bytes: &[u8]) -> impl Iterator<Item = usize> {
    bytes.array_windows().enumerate().filter(|&(_, &pair)| u16::from_le_bytes(pair) == MAGIC).map(|(at, _)| at)
}

/// Checks the packet that the input starts with. What follows the packet is not looked at.
pub(super) fn check(input: &mut impl Prefix) -> Result<Framing, Damage> {
    let (size, entries) = table(input)?;
    let mut end = table_end(entries.len());
    let first = mfp_header(input, entries[0], end, size)?;
    let mut sources = Vec::with_capacity(entries.len());
    for (i, &(at, id)) in entries.iter().enumerate() {
        let header = mfp_header(input, (at, id), end, size)?;
        let other = first.source_id;
        if header.count != first.count {
            return Err(Damage::MfpCount { id, found: header.count, other, expected: first.count });
        }
        if header.first_event != first.first_event {
            return Err(Damage::MfpEvent { id, found: header.first_event, other, expected: first.first_event });
        }
        let arrays_end = at + mfp::arrays_end(header.count);
        if arrays_end > size {
            return Err(Damage::MfpOutside { id, end: arrays_end, size });
        }
        let fragments_at = at + header.fragments_at(&need(input, arrays_end, size)?[at..])?;
        end = at + header.size;
        if end > size {
            return Err(Damage::MfpOutside { id, end, size });
        }
        if i + 1 == entries.len() && size - end > MAX_PADDING {
            return Err(Damage::TooLong { size, end });
        }
        let (version, alignment_bits) = (header.version, header.alignment_bits);
        sources.push(Source { id, version, alignment_bits, at, fragments_at });
    }
    // A size that is too large must not pass the next packets off as padding.
    let bytes = input.prefix(size);
    let padding = bytes.get(end..).unwrap_or_default();
    if candidates(padding).any(|at| starts_packet(&padding[at..])) {
        return Err(Damage::TooLong { size, end });
    }
    need(input, size, size)?;
    sources.sort_unstable_by_key(|source| source.id);
    Ok(Framing { size, count: first.count, first_event: first.first_event, sources })
}
