//! The three levels at which LHCbIDs are walked. `hadrix/ids.cuh` has the same three for kernels.

use crate::LhcbId;

/// The IDs of one object, such as a track.
pub trait IdSequence {
    /// How many there are.
    fn id_count(&self) -> usize;

    /// One of them, or `None` beyond the end.
    fn id(&self, index: usize) -> Option<LhcbId>;

    /// All of them, in order.
    fn ids(&self) -> impl Iterator<Item = LhcbId> {
        (0..self.id_count()).map_while(|index| self.id(index))
    }
}

/// The objects of one kind in one event.
pub trait IdContainer {
    /// How many there are.
    fn sequence_count(&self) -> usize;

    /// One of them, or `None` beyond the end.
    fn sequence(&self, index: usize) -> Option<impl IdSequence>;

    /// All of them, in order.
    fn sequences(&self) -> impl Iterator<Item = impl IdSequence> {
        (0..self.sequence_count()).map_while(|index| self.sequence(index))
    }
}

/// The objects of one kind in a batch of events.
pub trait MultiEventIdContainer {
    /// The number of events.
    fn container_count(&self) -> usize;

    /// One event's objects, or `None` beyond the end.
    fn container(&self, event: usize) -> Option<impl IdContainer>;

    /// Every event's objects, in order.
    fn containers(&self) -> impl Iterator<Item = impl IdContainer> {
        (0..self.container_count()).map_while(|event| self.container(event))
    }
}
