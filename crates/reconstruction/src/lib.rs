//! Turns LHCb's raw banks into hits and tracks, on a GPU or the CPU.
//!
//! Start with [`Velo::reconstruct`], which does a few events in one call. A pipeline instead keeps a [`VeloInput`]
//! and [`VeloBuffers`] for each stream, and calls [`Velo::enqueue`]. This crate reads no files and makes no
//! trigger decisions.
//!
//! ```
//! use hadrix_detector::Geometry;
//! use hadrix_raw_layout::{OwnedBank, layout::Layout};
//! use hadrix_reconstruction::Velo;
//! use hadrix_runtime::Device;
//! use hadrix_simulation::{Settings, Simulator};
//!
//! let geometry = Geometry::built_in();
//! let event = Simulator::new(&geometry, Settings::default())?.event(1);
//!
//! let velo = Velo::new(&Device::cpu(1), &geometry)?;
//! let found = velo.reconstruct(Layout::Allen, [event.banks.iter().map(OwnedBank::as_bank)])?;
//! assert_eq!(found.faults, [None]);
//! let tracks = found.tracks.event(0).expect("one event went in");
//! assert!(tracks.len() > 20 && tracks.iter().all(|track| track.ids.len() >= 3));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod velo;

pub use error::Error;
pub use velo::{Depth, DeviceMep, Reconstructed, Velo, VeloBanks, VeloBuffers, VeloInput};
