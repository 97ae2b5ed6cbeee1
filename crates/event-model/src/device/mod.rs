//! What a container's kernels share with Rust: the batch, and the VELO's hits and tracks.
//!
//! `hadrix-kernels-cu` has the same structs in CUDA C, in `hadrix/generated/`. Only those who add a container need them.

// `cargo xtask codegen` writes each module as a header. All but what is re-exported is the built-in kernels' own.
#[doc(hidden)]
pub mod batch;
#[doc(hidden)]
pub mod muon;
#[doc(hidden)]
pub mod raw;
#[doc(hidden)]
pub mod scifi;
#[doc(hidden)]
pub mod select;
#[doc(hidden)]
pub mod tracks;
#[doc(hidden)]
pub mod ut;
#[doc(hidden)]
pub mod velo;
#[doc(hidden)]
pub mod vertices;
#[doc(hidden)]
pub mod zones;

#[doc(inline)]
pub use self::{
    batch::{Batch, Pool, Span},
    select::ViewArgs,
    velo::{VeloHitArrays, VeloTrackColumns},
};
