//! Writes the Allen layout.

use super::arrays::{Arrays, Shape, put_fragment, word};
use super::packer::Input;
use super::{Layout, PackError, Packed};
use crate::source::system;
use crate::{Bank, BankType};

/// `order` is scratch space for events whose banks need sorting.
pub(super) fn pack(input: &Input<'_>, order: &mut Vec<(u32, u32)>, out: &mut [u8]) -> Result<Packed, PackError> {
    let events = input.event_ends.len();
    let (rows, fragments) = (events as u64, input.banks.len() as u64);
    // An event adds its count and its last offset, and a bank its offset and its source ID.
    let shape = Shape { data_bytes: 8 * rows + 8 * fragments + input.padded_bytes, offsets: rows + 1, rows, fragments };
    let packed = Packed::plan(Layout::Allen, events, &shape, out.len())?;
    let mut arrays = packed.prepare(out, input.event_ends.iter().copied());

    let mut at = 0;
    for (event, range) in input.events().enumerate() {
        arrays.offsets[event] = word(at);
        let (first, banks) = (range.start, &input.banks[range]);
        at = if banks.is_sorted_by_key(rank) {
            put_event(&mut arrays, at, first, banks.iter())
        } else {
            // The position breaks ties, which makes the sort stable without the memory that a stable sort allocates.
            order.clear();
            order.extend(banks.iter().map(rank).zip(0..));
            order.sort_unstable();
            put_event(&mut arrays, at, first, order.iter().map(|&(_, index)| &banks[index as usize]))
        };
    }
    arrays.offsets[events] = word(at);
    Ok(packed)
}

/// A bank's place in its event. With old source IDs that is by type and then source. With Run 3 source IDs it is by
/// source, which keeps an error bank where its fragment would be, except that super-pixel banks come first.
#[inline]
fn rank(bank: &Bank<'_>) -> u32 {
    let by_type = system(bank.source_id) == 0 || bank.kind == BankType::VP;
    let group = if by_type { u32::from(bank.kind.0) } else { 0x100 };
    group << 16 | u32::from(bank.source_id)
}

/// Writes an event's block at `data[start..]` and its sizes and types from index `first`. Returns the block's end.
fn put_event<'a>(
    arrays: &mut Arrays<'_>,
    start: usize,
    first: usize,
    banks: impl ExactSizeIterator<Item = &'a Bank<'a>>,
) -> usize {
    let count = banks.len();
    let table_len = 4 * (count + 2);
    let (table, fragments) = arrays.data[start..].split_at_mut(table_len);
    let table = table.as_chunks_mut().0;
    let (sizes, types) = (&mut arrays.sizes[first..][..count], &mut arrays.types[first..][..count]);

    table[0] = word(count);
    let mut at = 0;
    for (index, bank) in banks.enumerate() {
        table[1 + index] = word(at);
        sizes[index] = (bank.payload.len() as u16).to_le_bytes();
        types[index] = bank.kind.0;
        fragments[at..at + 4].copy_from_slice(&word(bank.source_id.into()));
        at = put_fragment(fragments, at + 4, bank.payload);
    }
    table[1 + count] = word(at);
    start + table_len + at
}
