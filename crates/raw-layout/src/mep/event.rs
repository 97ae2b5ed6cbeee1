//! A packet seen event by event.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{Packet, mfp};
use crate::words::pad4;
use crate::{Bank, BankType, Odin, OdinError};

/// What MDF puts in front of each payload.
const BANK_HEADER_LEN: usize = u16::MAX as usize - Bank::MAX_PAYLOAD;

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
        let table = Arc::new(Table { packet: packet.clone(), first: self.range.start, fragments });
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
    packet: Packet,
    first: usize,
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
        &self.table.packet
    }

    /// The event's place in the packet, from 0.
    #[inline]
    pub fn index(&self) -> usize {
        self.index
    }

    /// How many bytes its banks would take as the body of an MDF record.
    pub fn body_len(&self) -> usize {
        self.row().iter().map(|fragment| BANK_HEADER_LEN + pad4(fragment.size())).sum()
    }

    /// One bank for each of the packet's [`sources`](Packet::sources), in their order, empty ones included.
    ///
    /// A payload is never cut short. It can have up to 65,535 bytes, 8 more than [`Bank::MAX_PAYLOAD`], and writing
    /// such a bank to MDF is an error.
    #[inline]
    pub fn banks(&self) -> impl ExactSizeIterator<Item = Bank<'_>> + Clone {
        let bytes = self.packet().bytes();
        self.row().iter().zip(self.packet().sources()).map(move |(fragment, source)| Bank {
            kind: fragment.kind(),
            version: source.version,
            source_id: source.id,
            payload: &bytes[fragment.at()..fragment.at() + fragment.size()],
        })
    }

    /// Decodes the event's ODIN bank. It is an error to have none, or several.
    pub fn odin(&self) -> Result<Odin, OdinError> {
        let count = self.row().iter().filter(|fragment| fragment.kind() == BankType::ODIN).count();
        match self.banks().find(|bank| bank.kind == BankType::ODIN) {
            Some(bank) if count == 1 => Odin::decode(bank),
            _ => Err(OdinError::Count(count)),
        }
    }

    #[inline]
    fn row(&self) -> &[Fragment] {
        let width = self.packet().sources().len();
        &self.table.fragments[(self.index - self.table.first) * width..][..width]
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("packet", self.packet()).field("index", &self.index).finish()
    }
}
