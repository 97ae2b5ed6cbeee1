//! Tracks with a momentum, and vertices, for a batch of events on the host.

use crate::hits::range_of;
use crate::{IdContainer, IdSequence, LhcbId, MultiEventIdContainer, Track, Vertex};

/// A list for each event of a batch.
#[derive(Clone, Debug, PartialEq)]
pub struct PerEvent<T> {
    ends: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for PerEvent<T> {
    fn default() -> Self {
        Self { ends: Vec::new(), items: Vec::new() }
    }
}

impl<T> PerEvent<T> {
    /// Appends an event.
    pub fn push_event(&mut self, items: impl IntoIterator<Item = T>) {
        self.items.extend(items);
        self.ends.push(self.items.len());
    }

    /// One event's list, or `None` beyond the end.
    pub fn event(&self, index: usize) -> Option<&[T]> {
        range_of(&self.ends, index).map(|rows| &self.items[rows])
    }
}

/// The VELO-UT or long tracks of a batch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracks {
    /// Each track, and where its IDs start and end.
    tracks: PerEvent<(Track, [usize; 2])>,
    ids: Vec<LhcbId>,
}

impl Tracks {
    /// Appends an event, given each track and its IDs.
    pub fn push_event(&mut self, tracks: impl IntoIterator<Item = (Track, impl IntoIterator<Item = LhcbId>)>) {
        self.tracks.push_event(tracks.into_iter().map(|(track, ids)| {
            let start = self.ids.len();
            self.ids.extend(ids);
            (track, [start, self.ids.len()])
        }));
    }

    /// One event's tracks, or `None` beyond the end.
    pub fn event(&self, index: usize) -> Option<TracksOfEvent<'_>> {
        Some(TracksOfEvent { tracks: self.tracks.event(index)?, ids: &self.ids })
    }
}

impl MultiEventIdContainer for Tracks {
    fn container_count(&self) -> usize {
        self.tracks.ends.len()
    }

    fn container(&self, event: usize) -> Option<impl IdContainer> {
        self.event(event)
    }
}

/// A view of one event in [`Tracks`].
#[derive(Clone, Copy, Debug)]
pub struct TracksOfEvent<'a> {
    tracks: &'a [(Track, [usize; 2])],
    ids: &'a [LhcbId],
}

impl<'a> TracksOfEvent<'a> {
    /// One track, or `None` beyond the end.
    pub fn get(self, index: usize) -> Option<TrackView<'a>> {
        let (track, [start, end]) = self.tracks.get(index)?;
        Some(TrackView { track, ids: &self.ids[*start..*end] })
    }

    /// All tracks, in the order of their VELO tracks.
    pub fn iter(self) -> impl Iterator<Item = TrackView<'a>> {
        (0..).map_while(move |index| self.get(index))
    }
}

impl IdContainer for TracksOfEvent<'_> {
    fn sequence_count(&self) -> usize {
        self.tracks.len()
    }

    fn sequence(&self, index: usize) -> Option<impl IdSequence> {
        self.get(index)
    }
}

/// A view of one track in [`Tracks`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrackView<'a> {
    /// Its fit.
    pub track: &'a Track,
    /// Its VELO, UT, SciFi and muon hits, in ascending z.
    pub ids: &'a [LhcbId],
}

impl IdSequence for TrackView<'_> {
    fn id_count(&self) -> usize {
        self.ids.len()
    }

    fn id(&self, index: usize) -> Option<LhcbId> {
        self.ids.get(index).copied()
    }
}

/// A view of a batch's vertices with the tracks that they were made of.
#[derive(Clone, Copy, Debug)]
pub struct Vertices<'a> {
    vertices: &'a PerEvent<Vertex>,
    tracks: &'a Tracks,
}

impl<'a> Vertices<'a> {
    /// Joins the two.
    pub fn new(vertices: &'a PerEvent<Vertex>, tracks: &'a Tracks) -> Self {
        Self { vertices, tracks }
    }

    /// One event's vertices, or `None` beyond the end.
    pub fn event(self, index: usize) -> Option<VerticesOfEvent<'a>> {
        Some(VerticesOfEvent { vertices: self.vertices.event(index)?, tracks: self.tracks.event(index)? })
    }
}

impl MultiEventIdContainer for Vertices<'_> {
    fn container_count(&self) -> usize {
        self.vertices.ends.len()
    }

    fn container(&self, event: usize) -> Option<impl IdContainer> {
        self.event(event)
    }
}

/// A view of one event in [`Vertices`].
#[derive(Clone, Copy, Debug)]
pub struct VerticesOfEvent<'a> {
    vertices: &'a [Vertex],
    tracks: TracksOfEvent<'a>,
}

impl<'a> VerticesOfEvent<'a> {
    /// One vertex, or `None` beyond the end or if the event lacks its tracks.
    pub fn get(self, index: usize) -> Option<VertexView<'a>> {
        let vertex = self.vertices.get(index)?;
        let [first, second] = vertex.tracks.map(|track| self.tracks.get(track as usize));
        Some(VertexView { vertex, tracks: [first?, second?] })
    }

    /// All vertices, in the order of their tracks.
    pub fn iter(self) -> impl Iterator<Item = VertexView<'a>> {
        (0..).map_while(move |index| self.get(index))
    }
}

impl IdContainer for VerticesOfEvent<'_> {
    fn sequence_count(&self) -> usize {
        self.vertices.len()
    }

    fn sequence(&self, index: usize) -> Option<impl IdSequence> {
        self.get(index)
    }
}

/// A view of one vertex in [`Vertices`]. As a sequence, it chains its tracks' IDs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VertexView<'a> {
    /// Its fit.
    pub vertex: &'a Vertex,
    /// Its first and second track.
    pub tracks: [TrackView<'a>; 2],
}

impl IdSequence for VertexView<'_> {
    fn id_count(&self) -> usize {
        self.tracks.iter().map(TrackView::id_count).sum()
    }

    fn id(&self, index: usize) -> Option<LhcbId> {
        self.tracks[0].ids.iter().chain(self.tracks[1].ids).nth(index).copied()
    }
}
