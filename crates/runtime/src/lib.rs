//! Runs kernels on a CUDA GPU, or on the CPU when there is none.
//!
//! Open a [`Device`], [`load`](Device::load) a [`Program`] on it, carve [`Buffer`]s from an [`Arena`], and queue
//! copies and launches on a [`Stream`]. [`abi`] declares a [`Kernel`](abi::Kernel) and its arguments, and
//! `downstream/own-kernel` in the repository is a whole example. CUDA's libraries are loaded at run time, so this crate
//! builds and works without them. It knows no physics.
//!
//! ```
//! use hadrix_runtime::{Arena, Device};
//!
//! let device = Device::cuda().unwrap_or_else(|why| {
//!     eprintln!("using the CPU: {why}");
//!     Device::cpu(1)
//! });
//! let mut stream = device.stream()?;
//! let mut buffer = Arena::build(&device, |arena| arena.buffer::<u32>(3))?;
//! stream.write(&mut buffer, &[1, 2, 3])?;
//! assert_eq!(stream.read(&buffer, 1..3)?, [2, 3]);
//! # Ok::<(), hadrix_runtime::Error>(())
//! ```

mod arena;
mod cpu;
mod cuda;
mod device;
mod error;
mod memory;
mod module;
mod nvrtc;
mod stream;
mod timer;

pub use arena::Arena;
pub use cuda::{GpuInfo, driver_version, gpus};
pub use device::{Checks, Device};
pub use error::Error;
pub use hadrix_abi as abi;
pub use memory::{Buffer, HostBuffer};
pub use module::{Function, Module, Program};
pub use nvrtc::{Cache, Compiler};
pub use stream::{Grid, Stream};
pub use timer::Work;

const _: () = assert!(size_of::<usize>() == 8, "kernels share 64-bit pointers with the host");
