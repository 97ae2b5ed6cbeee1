//! What can go wrong with a device.

/// Why a device could not be opened or could not do its work. Each message ends in a remedy where there is one.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// NVIDIA's driver library is absent.
    #[error("NVIDIA's driver (libcuda.so.1) was not found; install it, or add its folder to LD_LIBRARY_PATH")]
    NoDriver,
    /// The driver predates CUDA 12.
    #[error("NVIDIA's driver supports only CUDA {major}.{minor}; update it to release 525 or later")]
    OldDriver {
        /// The major version of CUDA that it supports.
        major: u32,
        /// The minor version.
        minor: u32,
    },
    /// The driver works but offers no GPU.
    #[error("NVIDIA's driver finds no GPU ({cause}); check `nvidia-smi` and CUDA_VISIBLE_DEVICES")]
    NoGpu {
        /// What the driver said.
        cause: String,
    },
    /// No usable run-time compiler was found.
    #[error(
        "NVRTC, the run-time compiler, is not usable: {cause}; run `pip install {package}`, or set HADRIX_NVRTC to \
         the library or its folder"
    )]
    NoCompiler {
        /// What was tried.
        cause: String,
        /// The Python package that suits this machine.
        package: &'static str,
    },
    /// NVRTC refused a program.
    #[error("cannot compile {name}:\n{log}")]
    Compile {
        /// The program's main file.
        name: String,
        /// NVRTC's messages, each with its file and line.
        log: String,
    },
    /// The GPU has too little free memory.
    #[error("the GPU's memory is full ({action}); stop other programs that use it, or use smaller batches")]
    GpuFull {
        /// What was being done.
        action: String,
    },
    /// The host has too little free memory.
    #[error("cannot allocate {bytes} bytes of host memory; use smaller batches or fewer threads")]
    HostFull {
        /// The size asked for.
        bytes: usize,
    },
    /// A call to the driver failed.
    #[error("CUDA failed while {action}: {cause}")]
    Cuda {
        /// What was being done.
        action: String,
        /// What the driver said.
        cause: String,
    },
    /// A copy reaches beyond a buffer.
    #[error("a copy reaches element {end} of a buffer of {len}")]
    OutOfBounds {
        /// The end of the copy.
        end: usize,
        /// The buffer's length.
        len: usize,
    },
    /// A buffer or kernel was given to a stream of another device, or a buffer came from an arena's sizing pass.
    #[error("the {0} does not belong to this stream's device")]
    WrongDevice(&'static str),
}
