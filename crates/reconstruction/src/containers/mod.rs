//! Containers of VELO-UT tracks, long tracks and vertices, of which a run can have any number.

mod settings;
mod table;
mod tracks;
mod vertices;

use hadrix_detector::Geometry;
use hadrix_event_model::device::tracks::{Table, TrackTable};
use hadrix_event_model::{PerEvent, Tracks, Vertex};
use hadrix_runtime::Stream;

pub use settings::{BadContainer, Container, PairSettings, TrackSettings};
pub(crate) use tracks::LongSearch;
use tracks::TrackBuffers;
use vertices::VertexBuffers;

use crate::buffers::needed;
use crate::launch::Launch;
use crate::scifi::SciFiBuffers;
use crate::scratch::Scratch;
use crate::velo::{MOST_TRACKS, VeloTrackBuffers};
use crate::{Buffers, Error, Reconstruction};

/// What one [`Container`] holds for a batch of events.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Objects {
    /// VELO-UT or long tracks.
    Tracks(Tracks),
    /// Vertices. [`Reconstructed::vertices`](crate::Reconstructed::vertices) joins them with their tracks.
    Vertices {
        /// The place of their tracks' container.
        tracks: usize,
        /// The vertices.
        vertices: PerEvent<Vertex>,
    },
}

/// Where one stream keeps a [`Container`] on the device.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub enum OnDevice {
    /// A [`Track`](hadrix_event_model::Track) in each row.
    Tracks(TrackTable),
    /// A [`Vertex`] in each row.
    Vertices(Table),
}

impl OnDevice {
    /// Its rows and columns.
    pub fn table(self) -> Table {
        match self {
            Self::Tracks(tracks) => tracks.table,
            Self::Vertices(table) => table,
        }
    }
}

/// Refuses containers that cannot be made, and returns the sign of the field if any needs it.
pub(crate) fn check(containers: &[Container], geometry: &Geometry) -> Result<f32, Error> {
    for (place, container) in containers.iter().enumerate() {
        container.check(&containers[..place]).map_err(|cause| Error::Container { place, cause })?;
    }
    Ok(if containers.is_empty() { 0.0 } else { geometry.require_polarity()?.sign() })
}

#[derive(Debug)]
pub(crate) enum ContainerBuffers {
    Tracks(Box<TrackBuffers>),
    Vertices(VertexBuffers),
}

impl ContainerBuffers {
    pub fn new(
        scratch: &mut Scratch<'_>,
        container: Container,
        velo: &Option<VeloTrackBuffers>,
        scifi: &Option<SciFiBuffers>,
    ) -> Self {
        match container {
            Container::VeloUtTracks(settings) => {
                Self::Tracks(TrackBuffers::new(scratch, settings, needed(velo), MOST_TRACKS).into())
            }
            Container::LongTracks(settings) => {
                Self::Tracks(TrackBuffers::long(scratch, settings, needed(velo), needed(scifi)).into())
            }
            Container::Vertices { tracks, pairs } => Self::Vertices(VertexBuffers::new(scratch, tracks, pairs)),
        }
    }

    pub fn on_device(&self) -> OnDevice {
        match self {
            Self::Tracks(tracks) => OnDevice::Tracks(tracks.out),
            Self::Vertices(vertices) => OnDevice::Vertices(vertices.table.on_device),
        }
    }

    /// # Safety
    /// As for [`Reconstruction::enqueue`], after every stage and every earlier container.
    pub unsafe fn fill(&self, launch: &mut Launch<'_>, kernels: &Reconstruction, all: &Buffers) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Tracks(tracks) => tracks.fill(launch, kernels, all),
                Self::Vertices(vertices) => vertices.fill(launch, kernels, all),
            }
        }
    }

    pub fn no_objects(&self) -> Objects {
        match self {
            Self::Tracks(_) => Objects::Tracks(Tracks::default()),
            Self::Vertices(own) => Objects::Vertices { tracks: own.tracks, vertices: PerEvent::default() },
        }
    }

    /// Appends to what began as [`no_objects`](Self::no_objects).
    pub fn read(&self, stream: &mut Stream, events: usize, all: &Buffers, into: &mut Objects) -> Result<(), Error> {
        match (self, into) {
            (Self::Tracks(own), Objects::Tracks(into)) => own.read(stream, events, all, into),
            (Self::Vertices(own), Objects::Vertices { vertices, .. }) => own.read(stream, events, vertices),
            _ => Err(Error::DoesNotFit),
        }
    }
}
