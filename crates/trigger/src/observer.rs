//! What a run tells its caller on the way.

use std::fmt;

use hadrix_event_model::{
    EventHits, EventTracks, Fault, HitsOfEvent, MuonHit, PrimaryVertex, SciFiHit, TracksOfEvent, UtHit, VerticesOfEvent,
};
use hadrix_reconstruction::{Container, Reconstructed};

use crate::containers::Containers;

/// Whatever error an [`Observer`] returns. It ends the run.
pub type ObserverError = Box<dyn std::error::Error + Send + Sync>;

/// Hears of a run's events and troubles, in the order of the input. `()` ignores them all.
pub trait Observer: Send {
    /// An event has been processed.
    fn event(&mut self, event: &EventResult<'_>) -> Result<(), ObserverError> {
        let _ = event;
        Ok(())
    }

    /// Something is amiss, but the run goes on.
    fn notice(&mut self, notice: &Notice) {
        let _ = notice;
    }

    /// This many more bytes of the input are done.
    fn progress(&mut self, bytes: u64) {
        let _ = bytes;
    }
}

impl Observer for () {}

/// One processed event.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EventResult<'a> {
    /// Its run number.
    pub run: u32,
    /// Its event number.
    pub event: u64,
    /// Why it was marked, if it was.
    pub fault: Option<Fault>,
    /// Its count for the global event cut, with [`Job::observe_reconstruction`](crate::Job::observe_reconstruction), if
    /// the job has a limit or a line uses it.
    pub gec_count: Option<u32>,
    /// Whether it passed that cut, likewise.
    pub passes_gec: Option<bool>,
    /// Its VELO hits, with `observe_reconstruction`.
    pub velo_hits: Option<EventHits<'a>>,
    /// Its UT hits, likewise, if the geometry has the UT.
    pub ut_hits: Option<HitsOfEvent<'a, UtHit>>,
    /// Its SciFi hits, likewise.
    pub scifi_hits: Option<HitsOfEvent<'a, SciFiHit>>,
    /// Its muon hits, likewise.
    pub muon_hits: Option<HitsOfEvent<'a, MuonHit>>,
    /// Its VELO tracks, with `observe_reconstruction`.
    pub velo_tracks: Option<EventTracks<'a>>,
    /// Its collisions in ascending z, likewise.
    pub primary_vertices: Option<&'a [PrimaryVertex]>,
    /// Its tracks with a momentum, and its vertices.
    pub containers: EventContainers<'a>,
}

/// What the built-in containers and those of the configuration hold for one event.
///
/// With [`Job::observe_reconstruction`](crate::Job::observe_reconstruction) it has all that the geometry allows, and
/// otherwise it may have none.
#[derive(Clone, Copy, Debug)]
pub struct EventContainers<'a> {
    pub(crate) containers: &'a Containers,
    pub(crate) found: &'a Reconstructed,
    pub(crate) event: usize,
}

impl<'a> EventContainers<'a> {
    /// Each one's name, such as `long_tracks`, and what kind it is.
    pub fn iter(self) -> impl Iterator<Item = (&'a str, Container)> {
        let names = self.containers.names.iter().map(String::as_str);
        names.zip(self.containers.list.iter().copied()).take(self.found.containers.len())
    }

    /// The tracks of the container `name`, if it is there and holds tracks.
    pub fn tracks(self, name: &str) -> Option<TracksOfEvent<'a>> {
        self.found.tracks(self.containers.place_of(name)?)?.event(self.event)
    }

    /// Likewise for vertices.
    pub fn vertices(self, name: &str) -> Option<VerticesOfEvent<'a>> {
        self.found.vertices(self.containers.place_of(name)?)?.event(self.event)
    }
}

/// A trouble that does not end the run. Each message names the file, the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// A damaged or cut-off stretch of a file was left out.
    Skipped(String),
    /// An event was kept and marked.
    Marked(String),
    /// A kept event, or its TAE group, is missing from the output.
    Unwritten(String),
    /// The results may not be what was meant.
    Warning(String),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Skipped(message) | Self::Marked(message) | Self::Unwritten(message) | Self::Warning(message)) = self;
        f.write_str(message)
    }
}
