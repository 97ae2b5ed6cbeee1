//! The structs and constants that the trigger's kernels share with Rust.
//!
//! `cargo xtask codegen` writes each module here as a header in `hadrix/generated/`. A container defined in another
//! crate needs [`batch`] and perhaps [`velo::VeloTrackColumns`]; most users need nothing from here.

pub mod batch;
pub mod muon;
pub mod raw;
pub mod scifi;
pub mod select;
pub mod tracks;
pub mod ut;
pub mod velo;
pub mod vertices;
pub mod zones;
