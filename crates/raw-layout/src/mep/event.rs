//! A packet seen event by event.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{Packet, Source, mfp};
use crate::bank::BANK_HEADER_LEN;
use crate::words::pad4;
use crate::{Bank, BankType, Odin, OdinError};

/// The table is filled for so many events at a time, whose rows stay in the cache from one source to the next.
const TILE: usize = 128;

/// A run of consecutive events in a packet.
#[derive(Clone, Debug)]
pub struct Slice {
    packet: Packet,
    range: Range<usize>,
    /// For each source, where the first event's fragment starts in the packet.
    starts: Vec<usize>,
}

impl Slice {
    pub(super) fn new(packet: Packet, range: Range<usize>, starts: Vec<usize>) -> Self {
        Self { packet, range, starts }
    }

    /// The packet that this is a part of.
    pub fn packet(&self) -> &Packet {
        &self.packet
    }

    /// The indices of the events in the packet.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The events, in order. Each call builds a table of 8 bytes a fragment, which they share.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> + Send + use<> {
        let (packet, width) = (&self.packet, self.starts.len());
        let mut fragments = vec![Fragment(0); self.range.len() * width];
        let mut starts = self.starts.clone();
        for (tile, first) in fragments.chunks_mut(TILE * width).zip(self.range().step_by(TILE)) {
            for (column, (source, start)) in packet.sources().iter().zip(&mut starts).enumerate() {
                let stored = packet.sizes(source)[first..].iter().zip(&packet.types(source)[first..]);
                for (row, (&size, &kind)) in tile.chunks_exact_mut(width).zip(stored) {
                    let size = u16::from_le_bytes(size);
                    row[column] = Fragment::new(*start, size, kind);
                    *start += mfp::padded(size.into(), source.alignment_bits);
                }
            }
        }
        self.sharing(fragments)
    }

    /// The same events without the table, for a caller that wants the banks of few of them. Finding a bank then takes
    /// time in proportion to the event's place in the slice.
    #[doc(hidden)]
    pub fn sparse_events(&self) -> impl ExactSizeIterator<Item = Event> + Send + use<> {
        self.sharing(Vec::new())
    }

    /// For each source: the type that all its fragments here have, if they agree, and the size of the largest.
    #[doc(hidden)]
    pub fn columns(&self) -> impl Iterator<Item = (&Source, Option<BankType>, usize)> {
        self.packet.sources().iter().map(|source| {
            let (types, sizes) = (&self.packet.types(source)[self.range()], &self.packet.sizes(source)[self.range()]);
            let differences = types.iter().fold(0, |bits, kind| bits | (kind ^ types[0]));
            let largest = sizes.iter().fold(0, |largest, &size| u16::from_le_bytes(size).max(largest));
            (source, (differences == 0).then_some(BankType(types[0])), largest.into())
        })
    }

    fn sharing(&self, fragments: Vec<Fragment>) -> impl ExactSizeIterator<Item = Event> + Send + use<> {
        let table = Arc::new(Table { slice: self.clone(), fragments });
        self.range().map(move |index| Event { table: Arc::clone(&table), index })
    }
}

/// A fragment's place in its packet, which takes at most 34 bits, above its type and its size.
#[derive(Clone, Copy)]
struct Fragment(u64);

impl Fragment {
    #[inline]
    fn new(at: usize, size: u16, kind: u8) -> Self {
        Self((at as u64) << 24 | u64::from(kind) << 16 | u64::from(size))
    }

    #[inline]
    fn at(self) -> usize {
        (self.0 >> 24) as usize
    }

    #[inline]
    fn kind(self) -> BankType {
        BankType((self.0 >> 16) as u8)
    }

    #[inline]
    fn size(self) -> usize {
        usize::from(self.0 as u16)
    }
}

/// The fragments of a slice: a row for each event, and a column for each source.
struct Table {
    slice: Slice,
    /// Empty for sparse events.
    fragments: Vec<Fragment>,
}

/// One event of a packet. It keeps the whole packet in memory.
#[derive(Clone)]
pub struct Event {
    table: Arc<Table>,
    index: usize,
}

impl Event {
    /// The packet that holds the event.
    #[inline]
    pub fn packet(&self) -> &Packet {
        &self.table.slice.packet
    }

    /// The event's place in the packet, from 0.
    #[inline]
    pub fn index(&self) -> usize {
        self.index
    }

    /// How many bytes its banks would take as the body of an MDF record.
    pub fn body_len(&self) -> usize {
        self.banks().map(|bank| BANK_HEADER_LEN + pad4(bank.payload.len())).sum()
    }

    /// One bank for each of the packet's [`sources`](Packet::sources), in their order, empty ones included.
    ///
    /// A payload is never cut short. It can have up to 65,535 bytes, 8 more than [`Bank::MAX_PAYLOAD`], and writing
    /// such a bank to MDF is an error.
    #[inline]
    pub fn banks(&self) -> impl ExactSizeIterator<Item = Bank<'_>> + Clone {
        let (bytes, row) = (self.packet().bytes(), self.row());
        self.packet().sources().iter().enumerate().map(move |(column, source)| {
            let fragment = row.get(column).copied().unwrap_or_else(|| self.find(column));
            let payload = &bytes[fragment.at()..fragment.at() + fragment.size()];
            Bank { kind: fragment.kind(), version: source.version, source_id: source.id, payload }
        })
    }

    /// Decodes the event's ODIN bank. It is an error to have none, or several.
    pub fn odin(&self) -> Result<Odin, OdinError> {
        let packet = self.packet();
        let is_odin = |source: &&Source| BankType(packet.types(source)[self.index]) == BankType::ODIN;
        match packet.sources().iter().filter(is_odin).count() {
            1 => self.banks().find(|bank| bank.kind == BankType::ODIN).map_or(Err(OdinError::Count(0)), Odin::decode),
            count => Err(OdinError::Count(count)),
        }
    }

    /// Its fragments, unless it is sparse.
    #[inline]
    fn row(&self) -> &[Fragment] {
        let width = self.packet().sources().len();
        let first = (self.index - self.table.slice.range.start) * width;
        self.table.fragments.get(first..first + width).unwrap_or_default()
    }

    /// Finds a fragment by adding up the sizes before it.
    fn find(&self, column: usize) -> Fragment {
        let Slice { packet, range, starts } = &self.table.slice;
        let source = &packet.sources()[column];
        let sizes = packet.sizes(source);
        let before = mfp::padded_sum(sizes[range.start..self.index].as_flattened(), source.alignment_bits);
        Fragment::new(starts[column] + before, u16::from_le_bytes(sizes[self.index]), packet.types(source)[self.index])
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("packet", self.packet()).field("index", &self.index).finish()
    }
}
