//! Makes toy collisions as LHCb raw banks, and scores a reconstruction against the truth.
//!
//! Start with a [`Simulator`] for events, a [`TruthFolder`] for truth on disk, and [`checker`] for efficiencies, ghosts
//! and resolutions. [`velo`] turns pixels of your own into banks and into the clusters that a decoder must find.
//! Lengths are in mm and momenta in MeV. The toy is for testing a reconstruction, not for predicting physics. This
//! crate shares no code with the reconstruction, so that each can check the other.
//!
//! ```
//! use hadrix_detector::Geometry;
//! use hadrix_simulation::{Settings, Simulator, TrackChecker};
//!
//! let simulator = Simulator::new(&Geometry::built_in(), Settings { seed: 7, ..Settings::default() })?;
//! let event = simulator.event(1);
//! let mut mdf = Vec::new();
//! event.encode_record(&mut mdf)?;
//!
//! // Stand in for a track finder by giving each particle its own hits.
//! let tracks = event.particles.iter().filter(|particle| particle.has_velo);
//! let mut checker = TrackChecker::new();
//! checker.add_event(&event.particles, tracks.map(|particle| particle.velo_ids.as_slice()));
//! assert_eq!(checker.report().categories["velo"].efficiency, Some(1.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod checker;
mod downstream;
mod error;
mod readout;
mod settings;
mod simulator;
mod sort;
mod toy;
pub mod truth;
pub mod velo;

pub use checker::TrackChecker;
pub use error::SetupError;
pub use readout::ChannelHit;
pub use settings::{Settings, Signal, VeloFormat};
pub use simulator::{SimulatedEvent, Simulator};
pub use truth::{Particle, TrueVertex, TruthFolder};
pub use velo::VeloHit;
#[doc(hidden)]
pub use velo::{reference_clusters, super_pixel_banks};
