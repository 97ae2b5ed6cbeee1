//! Places the four arrays in one buffer.

use std::ops::Range;

use super::{Layout, PackError};
use crate::words::pad4;

const ALIGNMENT: usize = 16;

/// Where [`Packer::pack`](super::Packer::pack) put the four arrays, as byte ranges of its output.
///
/// Each range starts at a multiple of 16 and ends with the array's last value. Zeros fill the gaps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packed {
    /// How to read the arrays.
    pub layout: Layout,
    /// The number of events.
    pub events: usize,
    /// The fragments, each padded with zeros to whole words.
    pub data: Range<usize>,
    /// Byte positions in `data`, as `u32`.
    pub offsets: Range<usize>,
    /// A table of `u32` indices, then the payload sizes as `u16`.
    pub sizes: Range<usize>,
    /// A table of `u32` indices, then the bank types as `u8`.
    pub types: Range<usize>,
}

/// The counts that fix the arrays' lengths.
pub(super) struct Shape {
    pub data_bytes: u64,
    pub offsets: u64,
    /// The rows of `sizes` and `types`: events in the Allen layout, sources in the MEP layout.
    pub rows: u64,
    pub fragments: u64,
}

/// The four arrays, ready to be filled.
pub(super) struct Arrays<'a> {
    pub data: &'a mut [u8],
    pub offsets: &'a mut [[u8; 4]],
    pub sizes: &'a mut [[u8; 2]],
    pub types: &'a mut [u8],
}

impl Packed {
    /// The bytes used, from the start of the output. It is a multiple of 16.
    #[expect(clippy::len_without_is_empty, reason = "even a batch of no events has tables")]
    pub fn len(&self) -> usize {
        self.types.end.next_multiple_of(ALIGNMENT)
    }

    /// Places arrays of the given shape in `room` bytes. Once this succeeds, every index into them fits a `u32`.
    pub(super) fn plan(layout: Layout, events: usize, shape: &Shape, room: usize) -> Result<Self, PackError> {
        let table = 4 * (shape.rows + 1);
        let lengths = [
            shape.data_bytes,
            shape.offsets.saturating_mul(4),
            shape.fragments.saturating_mul(2).saturating_add(table),
            shape.fragments.saturating_add(table),
        ];
        let needed = lengths.iter().fold(0u64, |sum, &len| sum.saturating_add(len));
        if needed.max(events as u64) > u64::from(u32::MAX) - 4 * ALIGNMENT as u64 {
            return Err(PackError::TooLarge { needed });
        }
        let mut end = 0usize;
        let [data, offsets, sizes, types] = lengths.map(|len| {
            let start = end.next_multiple_of(ALIGNMENT);
            end = start + len as usize;
            start..end
        });
        let packed = Self { layout, events, data, offsets, sizes, types };
        if packed.len() > room { Err(PackError::NoRoom { needed: packed.len() }) } else { Ok(packed) }
    }

    /// Clears the gaps and writes the index tables of `sizes` and `types`, given where each row ends.
    pub(super) fn prepare<'a>(&self, out: &'a mut [u8], row_ends: impl ExactSizeIterator<Item = usize>) -> Arrays<'a> {
        let mut rest = out;
        let [data, offsets, sizes, types] = [&self.data, &self.offsets, &self.sizes, &self.types].map(|range| {
            let (array, tail) = std::mem::take(&mut rest).split_at_mut(range.len());
            let (gap, tail) = tail.split_at_mut(range.end.next_multiple_of(ALIGNMENT) - range.end);
            gap.fill(0);
            rest = tail;
            array
        });
        let table = 4 * (row_ends.len() + 1);
        let ((size_table, sizes), (type_table, types)) = (sizes.split_at_mut(table), types.split_at_mut(table));
        let (size_table, type_table) = (size_table.as_chunks_mut().0, type_table.as_chunks_mut().0);
        for (row, start) in std::iter::once(0).chain(row_ends).enumerate() {
            size_table[row] = word(table / 2 + start);
            type_table[row] = word(table + start);
        }
        Arrays { data, offsets: offsets.as_chunks_mut().0, sizes: sizes.as_chunks_mut().0, types }
    }
}

/// An index or a count that [`Packed::plan`] has shown to fit.
#[inline]
pub(super) fn word(value: usize) -> [u8; 4] {
    (value as u32).to_le_bytes()
}

/// Copies `payload` to `data[at..]`, pads it with zeros, and returns where it ends.
#[inline]
pub(super) fn put_fragment(data: &mut [u8], at: usize, payload: &[u8]) -> usize {
    let end = at + pad4(payload.len());
    let place = &mut data[at..end];
    if let Some(last) = place.last_chunk_mut() {
        *last = [0; 4];
    }
    place[..payload.len()].copy_from_slice(payload);
    end
}
