//! Writes the Allen layout with one copy for each event, where its banks already lie together.

use super::arrays::{Shape, word};
use super::{Layout, PackError, Packed};
use crate::Bank;
use crate::words::pad4;

/// Where `payload` starts in `body`, or some place beyond its end if it lies elsewhere.
fn place(body: &[u8], payload: &[u8]) -> usize {
    payload.as_ptr().addr().wrapping_sub(body.as_ptr().addr())
}

/// The part of `body` from the word before the first payload to the padded end of the last.
fn stretch<'a>(body: &'a [u8], banks: &[Bank<'_>]) -> Option<&'a [u8]> {
    let Some((first, last)) = banks.first().zip(banks.last()) else { return Some(&[]) };
    let end = place(body, last.payload).checked_add(pad4(last.payload.len()))?;
    body.get(place(body, first.payload).checked_sub(4)?..end).filter(|stretch| stretch.len() % 4 == 0)
}

/// Lays out the banks of events that are each still in their MDF body, which is much faster for many small banks.
///
/// Each event is its body, and some of the banks in it, in order. The result reads as [`Layout::Allen`], but keeps
/// that order and whatever lies between the banks, so its bytes differ from those of
/// [`Packer::pack`](super::Packer::pack). It is `None` if the banks do not lie so.
#[doc(hidden)]
pub fn pack_loosely(events: &[(&[u8], &[Bank<'_>])], out: &mut [u8]) -> Result<Option<Packed>, PackError> {
    let stretches: Option<Vec<&[u8]>> = events.iter().map(|(body, banks)| stretch(body, banks)).collect();
    let Some(stretches) = stretches else { return Ok(None) };
    let ends = events.iter().scan(0, |end, (_, banks)| {
        *end += banks.len();
        Some(*end)
    });
    let ends: Vec<usize> = ends.collect();
    let (rows, fragments) = (events.len() as u64, ends.last().map_or(0, |&end| end as u64));
    let copied: u64 = stretches.iter().map(|stretch| stretch.len() as u64).sum();
    let shape = Shape { data_bytes: 8 * rows + 4 * fragments + copied, offsets: rows + 1, rows, fragments };
    let packed = Packed::plan(Layout::Allen, events.len(), &shape, out.len())?;
    let arrays = packed.prepare(out, ends.iter().copied());

    let mut at = 0;
    for (event, (((_, banks), stretch), end)) in events.iter().zip(stretches).zip(ends).enumerate() {
        arrays.offsets[event] = word(at);
        let (table, rest) = arrays.data[at..].split_at_mut(4 * (banks.len() + 2));
        at += table.len() + stretch.len();
        let (table, fragments) = (table.as_chunks_mut().0, &mut rest[..stretch.len()]);
        fragments.copy_from_slice(stretch);
        (table[0], table[banks.len() + 1]) = (word(banks.len()), word(stretch.len()));

        let first = end - banks.len();
        let mut free = 0;
        for (index, bank) in banks.iter().enumerate() {
            // The source ID takes the place of the second word of the bank's header.
            let (id_at, len) = (place(stretch, bank.payload).wrapping_sub(4), bank.payload.len());
            let is_next = (free..stretch.len()).contains(&id_at) && id_at % 4 == 0 && id_at + 4 + len <= stretch.len();
            let (true, Ok(size)) = (is_next, u16::try_from(len)) else { return Ok(None) };
            fragments[id_at..id_at + 4].copy_from_slice(&word(bank.source_id.into()));
            table[1 + index] = word(id_at);
            (arrays.sizes[first + index], arrays.types[first + index]) = (size.to_le_bytes(), bank.kind.0);
            free = id_at + 4 + len;
        }
    }
    arrays.offsets[events.len()] = word(at);
    Ok(Some(packed))
}
