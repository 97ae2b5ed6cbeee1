//! VELO tracks in columns, and views of them.

use crate::hits::range_of;
use crate::{IdContainer, IdSequence, LhcbId, MultiEventIdContainer};

/// A straight line at its point closest to the beam. Lengths are in mm.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct VeloState {
    /// Horizontal position.
    pub x: f32,
    /// Vertical position.
    pub y: f32,
    /// Position along the beam.
    pub z: f32,
    /// dx/dz.
    pub tx: f32,
    /// dy/dz.
    pub ty: f32,
    /// The fit's chi-square, from the pixels' resolution alone.
    pub chi2: f32,
    /// Whether the particle flies towards negative z.
    pub backward: bool,
}

/// The VELO tracks of a batch of events: a column of states, a column of IDs, and offsets into both.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VeloTracks {
    event_ends: Vec<usize>,
    states: Vec<VeloState>,
    id_ends: Vec<usize>,
    ids: Vec<LhcbId>,
}

impl VeloTracks {
    /// Appends an event, given each track's state and IDs.
    pub fn push_event<'a>(&mut self, tracks: impl IntoIterator<Item = (VeloState, &'a [LhcbId])>) {
        for (state, ids) in tracks {
            self.states.push(state);
            self.ids.extend_from_slice(ids);
            self.id_ends.push(self.ids.len());
        }
        self.event_ends.push(self.states.len());
    }

    /// One event's tracks, or `None` beyond the end.
    pub fn event(&self, index: usize) -> Option<EventTracks<'_>> {
        range_of(&self.event_ends, index).map(|rows| EventTracks { columns: self, first: rows.start, len: rows.len() })
    }
}

impl MultiEventIdContainer for VeloTracks {
    fn container_count(&self) -> usize {
        self.event_ends.len()
    }

    fn container(&self, event: usize) -> Option<impl IdContainer> {
        self.event(event)
    }
}

/// A view of one event in [`VeloTracks`].
#[derive(Clone, Copy, Debug)]
pub struct EventTracks<'a> {
    columns: &'a VeloTracks,
    first: usize,
    len: usize,
}

impl<'a> EventTracks<'a> {
    /// The number of tracks.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// One track, or `None` beyond the end.
    pub fn get(&self, index: usize) -> Option<VeloTrack<'a>> {
        let row = (index < self.len).then(|| self.first + index)?;
        let ids = range_of(&self.columns.id_ends, row)?;
        Some(VeloTrack { state: &self.columns.states[row], ids: &self.columns.ids[ids] })
    }

    /// All tracks, in order.
    pub fn iter(self) -> impl Iterator<Item = VeloTrack<'a>> {
        (0..self.len).map_while(move |index| self.get(index))
    }
}

impl IdContainer for EventTracks<'_> {
    fn sequence_count(&self) -> usize {
        self.len
    }

    fn sequence(&self, index: usize) -> Option<impl IdSequence> {
        self.get(index)
    }
}

/// A view of one track in [`VeloTracks`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VeloTrack<'a> {
    /// Its fitted line.
    pub state: &'a VeloState,
    /// Its hits, in ascending z.
    pub ids: &'a [LhcbId],
}

impl IdSequence for VeloTrack<'_> {
    fn id_count(&self) -> usize {
        self.ids.len()
    }

    fn id(&self, index: usize) -> Option<LhcbId> {
        self.ids.get(index).copied()
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn walking_the_three_traits_gives_back_what_was_stored(
            events in vec(vec(vec(any::<u32>().prop_map(LhcbId), 0..5), 0..4), 0..5),
        ) {
            let mut tracks = VeloTracks::default();
            for event in &events {
                tracks.push_event(event.iter().map(|ids| (VeloState::default(), &ids[..])));
            }
            let walked: Vec<Vec<Vec<LhcbId>>> =
                tracks.containers().map(|event| event.sequences().map(|track| track.ids().collect()).collect()).collect();
            prop_assert_eq!(&walked, &events);
            prop_assert!(tracks.container(events.len()).is_none());
            prop_assert!(tracks.containers().all(|event| event.sequence(event.sequence_count()).is_none()));
        }
    }
}
