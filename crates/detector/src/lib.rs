//! Says where LHCb's sensors are.
//!
//! Start with [`Geometry::load`] for a folder of LHCb's geometry files, or [`Geometry::built_in`] for a detector
//! computed from nominal dimensions. Every number is checked on the way in, so users of a [`Geometry`] need no checks
//! of their own. Lengths are in mm. This crate knows nothing of raw banks or of CUDA.
//!
//! ```
//! use hadrix_detector::Geometry;
//! use hadrix_event_model::VeloChannel;
//!
//! let geometry = Geometry::built_in();
//! let pixel = VeloChannel::new(1, 539, 182).unwrap();
//! let [x, y, z] = geometry.velo().position(pixel, [0.0, 0.0]);
//! assert!(x.hypot(y) > 5.1);
//! assert!((z - f64::from(geometry.velo().module_z()[0])).abs() < 1.0);
//! ```

mod error;
mod geometry;
mod velo;

pub use error::{Error, FormatError};
pub use geometry::{BUILT_IN_RUN, Geometry};
pub use velo::VeloGeometry;
