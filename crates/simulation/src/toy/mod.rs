//! The physics of the toy: what collisions make, and what becomes of it in the detector.
//!
//! All functions beyond arithmetic and square roots come from `libm`, so that events are the same on every platform.

pub mod apparatus;
pub mod collisions;
pub mod deposits;
pub mod field;
pub mod grid;
pub mod material;
pub mod module;
pub mod muon;
pub mod particle;
pub mod random;
pub mod record;
pub mod scifi;
pub mod sensor;
pub mod signal;
pub mod spectrometer;
pub mod transport;
pub mod ut;
