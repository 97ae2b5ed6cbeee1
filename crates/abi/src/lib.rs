//! Defines, once and in Rust, what Rust and CUDA C must agree on.
//!
//! Declare a kernel's arguments with [`shared_struct!`] and its constants with [`shared_constants!`]. [`Header`]
//! writes the same declarations in C, with assertions on every size and offset. [`Kernel`] and [`Source`] name
//! the code itself. The feature `build` adds a function for build scripts. This crate launches nothing, and needs neither
//! CUDA nor a C++ compiler.
//!
//! ```
//! use hadrix_abi::{ConstPtr, Header, Ptr, shared_struct};
//!
//! shared_struct! {
//!     /// Arguments of `scale`.
//!     pub struct ScaleArgs {
//!         /// What to scale.
//!         pub input: ConstPtr<f32>,
//!         /// Where the products go.
//!         pub output: Ptr<f32>,
//!         /// How many there are.
//!         pub count: u32,
//!         /// The multiplier.
//!         pub factor: f32,
//!     }
//! }
//!
//! let header = Header::new("example").structure::<ScaleArgs>().finish();
//! assert!(header.contains("float const* input;"));
//! assert!(header.contains("HX_ASSERT_OFFSET(ScaleArgs, factor, 20);"));
//! ```

#[cfg(feature = "build")]
pub mod build;
mod c_type;
mod header;
mod kernel;
mod macros;
mod pointer;

#[doc(hidden)]
pub use bytemuck;
pub use c_type::{CType, Constant, Doc, Field, SharedStruct};
pub use header::{Header, PRELUDE};
pub use kernel::{HostCode, HostEntry, HostLaunch, Kernel, Source};
pub use pointer::{ConstPtr, Opaque, Ptr};
