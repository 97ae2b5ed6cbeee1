//! What the reconstruction produces: hits and tracks in columns, named by their LHCbIDs.
//!
//! Start with [`VeloTracks`], [`Tracks`] or [`LhcbId`]. Anything made of hits can be walked through three traits, whatever its kind:
//! [`IdSequence`] (one object), [`IdContainer`] (one event) and [`MultiEventIdContainer`] (a batch). Views borrow
//! the columns and never copy an ID. [`device`] has the structs that a container's kernels share with Rust. This crate
//! computes nothing and needs neither CUDA nor a C++ compiler.
//!
//! ```
//! use hadrix_event_model::{IdContainer, IdSequence, LhcbId, MultiEventIdContainer, VeloState, VeloTracks};
//!
//! let mut tracks = VeloTracks::default();
//! tracks.push_event([(VeloState::default(), &[LhcbId(1), LhcbId(2), LhcbId(3)][..])]);
//! tracks.push_event([]);
//!
//! fn count_ids(batch: &impl MultiEventIdContainer) -> usize {
//!     batch.containers().map(|event| event.sequences().map(|object| object.id_count()).sum::<usize>()).sum()
//! }
//! assert_eq!(count_ids(&tracks), 3);
//! ```

pub mod device;
mod fault;
mod hits;
mod id;
mod interfaces;
mod objects;
mod records;
mod sorted_hits;
mod tracks;

pub use fault::Fault;
pub use hits::{EventHits, VeloHit, VeloHits};
pub use id::{Detector, IdEncoding, LhcbId, MuonTile, SciFiChannel, UtChannel, UtPlace2019, UtPlaceRun3, VeloChannel};
pub use interfaces::{IdContainer, IdSequence, MultiEventIdContainer};
pub use objects::{PerEvent, TrackView, Tracks, TracksOfEvent, VertexView, Vertices, VerticesOfEvent};
pub use records::{PrimaryVertex, Track, Vertex};
pub use sorted_hits::{Hit, HitsOfEvent, MuonHit, MuonHits, SciFiHit, SciFiHits, SortedHits, UtHit, UtHits};
pub use tracks::{EventTracks, VeloState, VeloTrack, VeloTracks};
