//! Says where LHCb's sensors are.
//!
//! Start with [`Geometry::load`] for a folder of LHCb's geometry files, or [`Geometry::built_in`] for a detector
//! computed from nominal dimensions. Every number is checked on the way in, so users of a [`Geometry`] need no checks
//! of their own. Each detector gives its sensitive elements, the way from a point to a channel and back, and its
//! cabling. Lengths are in mm. This crate knows nothing of a bank's words or of CUDA.
//!
//! ```
//! use hadrix_detector::{Geometry, VeloChannel};
//!
//! let geometry = Geometry::built_in();
//! let pixel = VeloChannel::new(1, 539, 182).unwrap();
//! let [x, y, z] = geometry.velo().position(pixel, [0.0, 0.0]);
//! assert!(x.hypot(y) > 5.1);
//! assert!((z - f64::from(geometry.velo().module_z()[0])).abs() < 1.0);
//!
//! let scifi = geometry.require_scifi()?;
//! let (channel, _) = scifi.layer(0).iter().find_map(|mat| mat.channel_at([300.0, 800.0])).unwrap();
//! assert!((scifi.fibre(channel, 0.0).x - 300.0).abs() < 0.125);
//! # Ok::<(), hadrix_detector::Error>(())
//! ```

#![forbid(unsafe_code)]

mod bytes;
mod error;
mod folder;
mod geometry;
mod muon;
mod scifi;
mod ut;
mod velo;

pub use error::{Error, FileError, FormatError};
pub use geometry::{BUILT_IN_RUN, Geometry, Polarity};
#[doc(no_inline)]
pub use hadrix_event_model::{Detector, IdEncoding, MuonTile, SciFiChannel, UtChannel, VeloChannel};
pub use muon::{MuonAddress, MuonGeometry, MuonGrids, MuonPlace, MuonWindows};
pub use scifi::{Fibre, SciFiBank, SciFiGeometry, SciFiMat};
pub use ut::{Strip, UtGeometry, UtSector};
pub use velo::VeloGeometry;
