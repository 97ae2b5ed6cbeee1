//! Names a kernel's code on both targets.

use std::borrow::Cow;
use std::ffi::c_void;
use std::marker::PhantomData;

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
    /// A file whose text is part of the program.
    pub const fn embedded(name: &'static str, text: &'static str) -> Self {
        Self { name: Cow::Borrowed(name), text: Cow::Borrowed(text) }
    }
}

shared_struct! {
    /// The part of a launch that one call of a kernel's host entry point runs.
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
pub type HostEntry = unsafe extern "C" fn(args: *const c_void, launch: *const HostLaunch);

/// A kernel whose one argument is an `Args`.
#[derive(Debug)]
pub struct Kernel<Args> {
    name: &'static str,
    host: HostEntry,
    args: PhantomData<fn(Args)>,
}

impl<Args> Kernel<Args> {
    /// The kernel that is called `name` on a GPU and has this entry point on the host.
    ///
    /// [`kernel!`](crate::kernel) fills both in from the name.
    pub const fn new(name: &'static str, host: HostEntry) -> Self {
        Self { name, host, args: PhantomData }
    }

    /// Its name in a GPU module.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its entry point on the host.
    pub const fn host(&self) -> HostEntry {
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
