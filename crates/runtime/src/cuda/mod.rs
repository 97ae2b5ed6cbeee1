//! Finds the driver and its GPUs without ever panicking, and owns what the driver hands out.

mod handles;

use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys::{self, CUdevice, CUdevice_attribute, CUresult};

use crate::Error;
pub(crate) use handles::{Context, EventHandle, FunctionHandle, ModuleHandle, StreamHandle};

/// A GPU as the driver describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuInfo {
    /// The product name, such as `NVIDIA H200`.
    pub name: String,
    /// The compute capability times ten: 90 for `sm_90`.
    pub architecture: u32,
    /// The number of multiprocessors.
    pub multiprocessors: u32,
    /// All of its memory, in bytes.
    pub memory: usize,
}

/// The newest CUDA version that the installed driver supports, as major and minor.
pub fn driver_version() -> Result<(u32, u32), Error> {
    // SAFETY: loads NVIDIA's library, whose initialisers ask nothing of the caller. cudarc panics on any call
    // without it, so this comes first.
    if !unsafe { sys::is_culib_present() } {
        return Err(Error::NoDriver);
    }
    let mut version = 0;
    // SAFETY: the library is present, every driver has this symbol, and `version` outlives the call.
    let status = unsafe { sys::cuDriverGetVersion(&mut version) };
    status.result().map_err(|error| Error::NoGpu { cause: describe(error) })?;
    Ok((version as u32 / 1000, version as u32 % 1000 / 10))
}

/// The GPUs that this process may use, at least one, in the driver's order.
pub fn gpus() -> Result<Vec<GpuInfo>, Error> {
    let (major, minor) = driver_version()?;
    // An older driver lacks symbols, on which cudarc would panic.
    if major < 12 {
        return Err(Error::OldDriver { major, minor });
    }
    let count = result::init()
        .and_then(|()| result::device::get_count())
        .map_err(|error| Error::NoGpu { cause: describe(error) })?;
    if count == 0 {
        return Err(Error::NoGpu { cause: "its list is empty".to_owned() });
    }
    (0..count)
        .map(|ordinal| result::device::get(ordinal).and_then(query))
        .collect::<Result<_, _>>()
        .map_err(failed("listing the GPUs"))
}

fn query(device: CUdevice) -> Result<GpuInfo, DriverError> {
    // SAFETY: `device` came from the driver.
    let attribute = |which| unsafe { result::device::get_attribute(device, which) }.map(|value| value as u32);
    Ok(GpuInfo {
        name: result::device::get_name(device)?,
        architecture: 10 * attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        multiprocessors: attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        // SAFETY: `device` came from the driver.
        memory: unsafe { result::device::total_mem(device) }?,
    })
}

fn describe(error: DriverError) -> String {
    match error.error_string() {
        Ok(text) => text.to_string_lossy().into_owned(),
        Err(_) => format!("error {}", error.0 as u32),
    }
}

/// Turns a driver's error into one that says what was being done.
pub(crate) fn failed(action: impl std::fmt::Display) -> impl FnOnce(DriverError) -> Error {
    move |error| match error.0 {
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => Error::GpuFull { action: action.to_string() },
        _ => Error::Cuda { action: action.to_string(), cause: describe(error) },
    }
}
