//! Names a kernel's code on both targets.

use std::borrow::Cow;
use std::ffi::c_void;

use crate::shared_struct;

/// A file of CUDA C.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The name by which `#include` and compile errors know it.
    pub name: Cow<'static, str>,
    /// Its contents.
    pub text: Cow<'static, str>,
}

impl Source {
    /// A file whose text is made at run time.
    pub fn new(name: impl Into<Cow<'static, str>>, text: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// A file whose text is part of the program.
    pub const fn embedded(name: &'static str, text: &'static str) -> Self {
        Self { name: Cow::Borrowed(name), text: Cow::Borrowed(text) }
    }
}

shared_struct! {
    /// The part of a launch that one call of a kernel's host entry point runs.
    #[doc(hidden)]
    pub struct HostLaunch {
        /// The first block to run.
        pub first_block: u32,
        /// One past the last block to run.
        pub end_block: u32,
        /// Threads in each block. Above 1 they are real threads that meet at barriers.
        pub threads: u32,
        /// The widest vectors that it may use, in numbers of 32 bits.
        pub most_lanes: u32,
    }
}

/// A kernel as compiled for the host. `args` points to the kernel's argument struct.
#[doc(hidden)]
pub type HostEntry = unsafe extern "C" fn(args: *const c_void, launch: *const HostLaunch);

/// What the CPU runs for a [`Kernel`].
#[doc(hidden)]
#[derive(Debug)]
pub enum HostCode<Args> {
    /// The kernel's own text, compiled as C++.
    Compiled(HostEntry),
    /// A function that does the work of one block.
    Rust(unsafe fn(&Args, u32)),
}

impl<Args> Clone for HostCode<Args> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Args> Copy for HostCode<Args> {}

/// A kernel whose one argument is an `Args`: its name on a GPU, and its code for the CPU.
///
/// That code is the same text compiled as C++, with [`kernel!`](crate::kernel), or is [Rust](Self::with_rust).
#[derive(Debug)]
pub struct Kernel<Args> {
    name: &'static str,
    host: HostCode<Args>,
}

impl<Args> Kernel<Args> {
    #[doc(hidden)]
    pub const fn new(name: &'static str, host: HostEntry) -> Self {
        Self { name, host: HostCode::Compiled(host) }
    }

    /// The `extern "C" __global__` function `name`, in whose place the CPU calls `run_block(args, block)`.
    ///
    /// Each call does the work of all the threads of one block. Calls come in any order, and several at once. They
    /// may rely on what the launch promises of the pointers in `args`. This needs no C++ compiler.
    pub const fn with_rust(name: &'static str, run_block: unsafe fn(&Args, u32)) -> Self {
        Self { name, host: HostCode::Rust(run_block) }
    }

    /// Its name in a GPU module.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    #[doc(hidden)]
    pub const fn host(&self) -> HostCode<Args> {
        self.host
    }
}

impl<Args> Clone for Kernel<Args> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Args> Copy for Kernel<Args> {}

/// The [`Kernel`] that `HX_KERNEL(name, ...)` defines in a file that the crate's build script compiles.
///
/// `HX_KERNEL` is in `hadrix/block.cuh` of `hadrix-kernels-cu`.
#[macro_export]
macro_rules! kernel {
    ($name:ident) => {{
        unsafe extern "C" {
            #[link_name = concat!("hx_host_", stringify!($name))]
            fn entry(args: *const ::std::ffi::c_void, launch: *const $crate::HostLaunch);
        }
        $crate::Kernel::new(stringify!($name), entry)
    }};
}
