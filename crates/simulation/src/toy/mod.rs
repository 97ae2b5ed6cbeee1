//! The physics of the toy: what collisions make, and what becomes of it in the detector.
//!
//! All functions beyond arithmetic and square roots come from `libm`, so that events are the same on every platform.

pub mod collisions;
pub mod material;
pub mod module;
pub mod particle;
pub mod random;
pub mod record;
pub mod sensor;
pub mod transport;
