//! Turns LHCb's raw banks into hits, tracks and vertices, on a GPU or the CPU.
//!
//! Choose the [`Stages`] and any [`Container`]s, load them on a device as a [`Reconstruction`], and give it events to
//! [`reconstruct`](Reconstruction::reconstruct). This crate reads no files and makes no trigger decisions:
//! `hadrix-trigger` runs the same kernels over files, on many streams at once.
//!
//! ```
//! use hadrix_detector::Geometry;
//! use hadrix_raw_layout::{OwnedBank, layout::Layout};
//! use hadrix_reconstruction::{Reconstruction, Stage, Stages};
//! use hadrix_runtime::Device;
//! use hadrix_simulation::{Settings, Simulator};
//!
//! let geometry = Geometry::built_in();
//! let event = Simulator::new(&geometry, Settings::default())?.event(1);
//!
//! let velo = Reconstruction::new(&Device::cpu(1), &geometry, Stages::of([Stage::VeloTracks]))?;
//! let found = velo.reconstruct(Layout::Allen, [event.banks.iter().map(OwnedBank::as_bank)])?;
//! assert_eq!(found.faults, [None]);
//! let tracks = found.velo_tracks.event(0).expect("one event went in");
//! assert!(tracks.len() > 20 && tracks.iter().all(|track| track.ids.len() >= 3));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod banks;
mod buffers;
mod containers;
mod error;
mod formats;
mod front;
mod input;
mod launch;
mod mep;
mod muon;
mod read_back;
mod reconstruction;
mod scifi;
mod scratch;
mod stage;
mod tracking;
mod ut;
mod velo;
mod zones;

pub use banks::Banks;
pub use buffers::{Buffers, Reconstructed};
pub use containers::{BadContainer, Container, Objects, OnDevice, PairSettings, TrackSettings};
pub use error::Error;
pub use input::Input;
pub use mep::DeviceMep;
pub use reconstruction::Reconstruction;
pub use stage::{Stage, Stages};
