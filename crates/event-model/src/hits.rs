//! VELO hits in columns.

use std::ops::Range;

use crate::{IdSequence, LhcbId};

hadrix_abi::shared_struct! {
    /// A cluster of VELO pixels. Lengths are in mm.
    pub struct VeloHit align(16) {
        /// Horizontal position.
        pub x: f32,
        /// Vertical position.
        pub y: f32,
        /// Position along the beam.
        pub z: f32,
        /// The pixel at its centre.
        pub id: LhcbId,
    }
}

/// The range of item `index`, given where each item ends.
pub(crate) fn range_of(ends: &[usize], index: usize) -> Option<Range<usize>> {
    let end = *ends.get(index)?;
    Some(index.checked_sub(1).map_or(0, |previous| ends[previous])..end)
}

/// The VELO hits of a batch of events, one column for each quantity.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VeloHits {
    event_ends: Vec<usize>,
    id: Vec<LhcbId>,
    x: Vec<f32>,
    y: Vec<f32>,
    z: Vec<f32>,
}

impl VeloHits {
    /// Appends an event.
    pub fn push_event(&mut self, hits: impl IntoIterator<Item = VeloHit>) {
        for hit in hits {
            self.id.push(hit.id);
            self.x.push(hit.x);
            self.y.push(hit.y);
            self.z.push(hit.z);
        }
        self.event_ends.push(self.id.len());
    }

    /// One event's hits, or `None` beyond the end.
    pub fn event(&self, index: usize) -> Option<EventHits<'_>> {
        let rows = range_of(&self.event_ends, index)?;
        Some(EventHits {
            id: &self.id[rows.clone()],
            x: &self.x[rows.clone()],
            y: &self.y[rows.clone()],
            z: &self.z[rows],
        })
    }
}

/// One event's part of the columns of [`VeloHits`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EventHits<'a> {
    /// The hits' IDs.
    pub id: &'a [LhcbId],
    /// Horizontal positions, in mm.
    pub x: &'a [f32],
    /// Vertical positions, in mm.
    pub y: &'a [f32],
    /// Positions along the beam, in mm.
    pub z: &'a [f32],
}

impl IdSequence for EventHits<'_> {
    fn id_count(&self) -> usize {
        self.id.len()
    }

    fn id(&self, index: usize) -> Option<LhcbId> {
        self.id.get(index).copied()
    }
}
