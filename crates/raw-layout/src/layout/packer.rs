//! Checks a batch of banks and hands it to one of the layouts.

use std::ops::Range;

use super::{Layout, Packed, allen, mep};
use crate::Bank;
use crate::words::pad4;

/// Builds the four arrays. Keep one for many batches: it stops allocating once it has seen the largest.
#[derive(Debug, Default)]
pub struct Packer {
    order: Vec<(u32, u32)>,
    columns: mep::Columns,
}

/// Why a batch was not packed. The output is untouched.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PackError {
    /// The output is too small.
    #[error("the batch needs a buffer of {needed} bytes; use a larger one or fewer events")]
    NoRoom {
        /// The length that the output must have.
        needed: usize,
    },
    /// No output would do, because the layouts' offsets have 32 bits.
    #[error("the batch needs {needed} bytes, but its offsets reach only 4 GiB; use fewer events")]
    TooLarge {
        /// The total length of the arrays.
        needed: u64,
    },
    /// A payload's size does not fit in 16 bits. No bank from a file is that long.
    #[error("the bank of source {source_id:#06x} in event {event} of the batch has {len} bytes, more than 65535")]
    PayloadTooLarge {
        /// The event's position in the batch.
        event: usize,
        /// The bank's source.
        source_id: u16,
        /// The payload's length.
        len: usize,
    },
    /// `event_ends` does not divide `banks` into events.
    #[error("the ends of the events must rise to the number of banks, {banks}, but event {event} ends at {end}")]
    EventEnds {
        /// The event's position in the batch.
        event: usize,
        /// Its stated end.
        end: usize,
        /// The length of `banks`.
        banks: usize,
    },
}

impl Packer {
    /// A packer that has not allocated yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lays out one sub-detector's banks for a batch of events, at the start of `out`.
    ///
    /// `banks` holds the events back to back, and event `e` ends at `banks[event_ends[e]]`. Every byte up to
    /// [`Packed::len`] is written and none is read, so `out` may be stale or write-combined memory.
    ///
    /// In both layouts, an event's banks of one type are in order of source ID, and equal sources keep their order.
    pub fn pack(
        &mut self,
        layout: Layout,
        banks: &[Bank<'_>],
        event_ends: &[usize],
        out: &mut [u8],
    ) -> Result<Packed, PackError> {
        let input = Input::check(banks, event_ends)?;
        match layout {
            Layout::Allen => allen::pack(&input, &mut self.order, out),
            Layout::Mep => self.columns.pack(&input, out),
        }
    }
}

/// Banks whose sizes fit 16 bits, properly divided into events.
pub(super) struct Input<'a> {
    pub banks: &'a [Bank<'a>],
    pub event_ends: &'a [usize],
    /// The total length of the payloads, each padded to whole words.
    pub padded_bytes: u64,
}

impl<'a> Input<'a> {
    fn check(banks: &'a [Bank<'a>], event_ends: &'a [usize]) -> Result<Self, PackError> {
        let (mut start, mut padded_bytes) = (0, 0);
        for (event, &end) in event_ends.iter().enumerate() {
            for bank in banks.get(start..end).ok_or(PackError::EventEnds { event, end, banks: banks.len() })? {
                let len = bank.payload.len();
                if len > usize::from(u16::MAX) {
                    return Err(PackError::PayloadTooLarge { event, source_id: bank.source_id, len });
                }
                padded_bytes += pad4(len) as u64;
            }
            start = end;
        }
        if start != banks.len() {
            let event = event_ends.len().saturating_sub(1);
            return Err(PackError::EventEnds { event, end: start, banks: banks.len() });
        }
        Ok(Self { banks, event_ends, padded_bytes })
    }

    /// Each event's range of `banks`.
    pub(super) fn events(&self) -> impl Iterator<Item = Range<usize>> {
        self.event_ends.iter().scan(0, |start, &end| Some(std::mem::replace(start, end)..end))
    }
}
