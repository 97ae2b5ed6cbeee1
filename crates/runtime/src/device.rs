//! A GPU or the CPU.

use std::fmt;
use std::sync::Arc;

use crate::cuda::Context;
use crate::{Error, GpuInfo};

/// Slower ways of running that expose faults in kernels. All are off by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct Checks {
    /// Gives each of an arena's buffers an allocation of its own, filled with a non-zero pattern, so that a
    /// sanitizer sees an access beyond it and nothing can rely on fresh memory being zero.
    pub separate_buffers: bool,
    /// Above 1, the CPU runs each block on this many real threads with barriers, which exposes races and wrong
    /// strides. A GPU ignores it.
    pub block_threads: u32,
    /// Keeps the CPU to vectors of so many numbers, so that a new one can test an old one's code. Kernels are built
    /// for 1, for 8 (AVX2) and for 16 (AVX-512).
    pub most_lanes: Option<u32>,
}

#[derive(Clone, Debug)]
pub(crate) enum Backend {
    Cpu { threads: usize },
    Cuda(Arc<Context>),
}

/// Where kernels run. Clones are cheap and mean the same device.
#[derive(Clone, Debug)]
pub struct Device {
    pub(crate) backend: Backend,
    pub(crate) checks: Checks,
}

impl Device {
    /// The CPU. A launch spreads its blocks over `threads` threads, or over every core if that is 0.
    pub fn cpu(threads: usize) -> Self {
        let threads = if threads == 0 { std::thread::available_parallelism().map_or(1, usize::from) } else { threads };
        Self { backend: Backend::Cpu { threads }, checks: Checks::default() }
    }

    /// The first GPU that `CUDA_VISIBLE_DEVICES` allows.
    ///
    /// # Errors
    /// Says what is missing (the driver, a GPU, NVRTC or free memory) and how to get it.
    pub fn cuda() -> Result<Self, Error> {
        Self::cuda_in_turn(0)
    }

    /// The same for one of several processes on a machine, which take its GPUs in turn, and after the last the first.
    pub fn cuda_in_turn(process: usize) -> Result<Self, Error> {
        Ok(Self { backend: Backend::Cuda(Arc::new(Context::open(process)?)), checks: Checks::default() })
    }

    /// The same device, running with these checks.
    #[must_use]
    #[doc(hidden)]
    pub fn with_checks(self, checks: Checks) -> Self {
        Self { checks, ..self }
    }

    /// The same device, except that the CPU runs each launch on the calling thread alone.
    ///
    /// This suits a caller that has a thread for each stream already.
    #[must_use]
    pub fn serial(self) -> Self {
        match self.backend {
            Backend::Cpu { .. } => Self { backend: Backend::Cpu { threads: 1 }, ..self },
            Backend::Cuda(_) => self,
        }
    }

    /// `"cpu"` or `"cuda"`.
    pub fn kind(&self) -> &'static str {
        if self.gpu().is_some() { "cuda" } else { "cpu" }
    }

    /// The GPU, or `None` for the CPU.
    pub fn gpu(&self) -> Option<&GpuInfo> {
        self.context().map(|context| &context.info)
    }

    /// The CPU's number of threads, or `None` for a GPU.
    pub fn cpu_threads(&self) -> Option<usize> {
        match self.backend {
            Backend::Cpu { threads } => Some(threads),
            Backend::Cuda(_) => None,
        }
    }

    /// The GPU's free memory in bytes, or `None` for the CPU.
    pub fn free_memory(&self) -> Result<Option<usize>, Error> {
        self.context().map(|context| context.free_memory()).transpose()
    }

    /// Gives each GPU thread at least this much stack. A kernel that calls through function pointers needs it, since
    /// the compiler cannot tell how deep the calls go.
    pub fn reserve_stack(&self, bytes: usize) -> Result<(), Error> {
        self.context().map_or(Ok(()), |context| context.reserve_stack(bytes))
    }

    pub(crate) fn context(&self) -> Option<&Arc<Context>> {
        match &self.backend {
            Backend::Cpu { .. } => None,
            Backend::Cuda(context) => Some(context),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.gpu().map_or("CPU", |gpu| &gpu.name))
    }
}
