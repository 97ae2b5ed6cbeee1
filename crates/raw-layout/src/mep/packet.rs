//! A packet, before and after its framing is checked.

use std::fmt;
use std::sync::Arc;

use bytes::Bytes;

use super::framing::{self, Framing};
use super::{Damage, Event, Slice, mfp};
use crate::{Format, ReadError};

/// Few enough events for their table to stay in the processor's cache.
const EVENTS_PER_TABLE: usize = 256;

/// Bytes that are meant to be one packet.
#[derive(Clone)]
pub struct Record {
    offset: u64,
    bytes: Bytes,
}

impl Record {
    /// Takes any bytes, which were found at `offset` in the input.
    pub fn new(offset: u64, bytes: Bytes) -> Self {
        Self { offset, bytes }
    }

    /// Where the packet starts in the input.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How many bytes it takes there.
    pub fn stored_len(&self) -> usize {
        self.bytes.len()
    }

    /// Checks every offset and size in the packet. No fragment is read, and nothing is copied.
    pub fn unpack(self) -> Result<Packet, ReadError> {
        let Self { offset, bytes } = self;
        let present = bytes.len();
        match framing::check(&mut &bytes[..]) {
            Ok(framing) if framing.size == present => Ok(Packet(Arc::new(Checked { offset, bytes, framing }))),
            Ok(Framing { size, .. }) => Err(Damage::Surplus { present, size }),
            Err(damage) => Err(damage),
        }
        .map_err(|damage| ReadError::new(Format::Mep, offset, present as u64, damage))
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record").field("offset", &self.offset).field("stored_len", &self.stored_len()).finish()
    }
}

/// What all the fragments of one source in a packet have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Source {
    /// The source ID.
    pub id: u16,
    /// The version of the fragments' format.
    pub version: u8,
    /// Each fragment is padded to a multiple of 2 to this power, which is below 32.
    pub alignment_bits: u8,
    /// Where the source's MFP starts in the packet, in bytes: a multiple of 4.
    pub at: usize,
    /// Where its first fragment starts in the packet: a multiple of 4 too.
    pub fragments_at: usize,
}

/// A multi-event packet whose framing is sound. Clones share the bytes.
///
/// Its source IDs ascend. Its MFPs lie within it, in any order, and do not overlap. Each has one fragment for every
/// event, and its size is that of its header, arrays and fragments.
#[derive(Clone)]
pub struct Packet(Arc<Checked>);

struct Checked {
    offset: u64,
    bytes: Bytes,
    framing: Framing,
}

impl Packet {
    /// The whole packet, as it is stored.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// Where the packet starts in the input.
    pub fn offset(&self) -> u64 {
        self.0.offset
    }

    /// Whether the packet only marks the end of a run.
    pub fn is_end_of_run(&self) -> bool {
        self.0.framing.first_event == mfp::END_OF_RUN
    }

    /// The number of events: the packing factor, or 0 at the end of a run.
    pub fn event_count(&self) -> usize {
        if self.is_end_of_run() { 0 } else { self.0.framing.count }
    }

    /// The sources in the table's order, which is by ID. There is at least one.
    #[inline]
    pub fn sources(&self) -> &[Source] {
        &self.0.framing.sources
    }

    /// Cuts the packet into consecutive runs of `most_events`, or of one if that is 0. The last may be shorter.
    ///
    /// This only adds up sizes. The costlier [`Slice::events`] can run on another thread.
    pub fn slices(&self, most_events: usize) -> impl Iterator<Item = Slice> + Send + use<> {
        let (packet, count, step) = (self.clone(), self.event_count(), most_events.max(1));
        let mut starts: Vec<usize> = self.sources().iter().map(|source| source.fragments_at).collect();
        let mut previous = 0..0;
        (0..count).step_by(step).map(move |first| {
            for (start, source) in starts.iter_mut().zip(packet.sources()) {
                let sizes = &packet.sizes(source)[previous.clone()];
                *start += mfp::padded_sum(sizes.as_flattened(), source.alignment_bits);
            }
            previous = first..first + step.min(count - first);
            Slice::new(packet.clone(), previous.clone(), starts.clone())
        })
    }

    /// All the events, in order.
    pub fn events(&self) -> impl Iterator<Item = Event> + Send + use<> {
        self.slices(EVENTS_PER_TABLE).flat_map(|slice| slice.events())
    }

    /// The type of each of the source's fragments.
    pub(super) fn types(&self, source: &Source) -> &[u8] {
        &self.bytes()[source.at + mfp::HEADER_LEN..][..self.0.framing.count]
    }

    /// The size of each.
    pub(super) fn sizes(&self, source: &Source) -> &[[u8; 2]] {
        let count = self.0.framing.count;
        self.bytes()[source.at + mfp::sizes_at(count)..][..2 * count].as_chunks().0
    }
}

impl fmt::Debug for Packet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (offset, events, sources) = (self.offset(), self.event_count(), self.sources().len());
        f.debug_struct("Packet").field("offset", &offset).field("events", &events).field("sources", &sources).finish()
    }
}
