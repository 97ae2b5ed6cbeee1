//! The VELO: banks to clusters to straight tracks.

mod buffers;
mod constants;

use hadrix_detector::Geometry;
use hadrix_event_model::Detector;
use hadrix_event_model::device::velo::{VeloConstants, VeloDecodeArgs, VeloFindArgs, VeloFitArgs};
use hadrix_kernels_cu::velo as kernels;
use hadrix_runtime::{Buffer, Device, Function, Program};

pub(crate) use buffers::{MOST_TRACKS, VeloHitBuffers, VeloTrackBuffers};

use crate::Error;
use crate::launch::{Launch, load_both, program};

const DECODE_THREADS: u32 = 512;
const FIND_THREADS: u32 = 128;
const FIT_THREADS: u32 = 256;

#[derive(Debug)]
pub(crate) struct Velo {
    pub constants: Buffer<VeloConstants>,
    decode: Function<VeloDecodeArgs>,
    find: Function<VeloFindArgs>,
    fit: Function<VeloFitArgs>,
}

impl Velo {
    pub fn programs() -> [Program; 2] {
        [program("velo.cu", &kernels::SOURCES, 32), program("velo_search.cu", &kernels::FIND_SOURCES, 64)]
    }

    pub fn load(device: &Device, geometry: &Geometry) -> Result<Self, Error> {
        let [module, search] = load_both(device, &Self::programs())?;
        Ok(Self {
            constants: Buffer::from_slice(device, &[constants::constants(geometry)])?,
            decode: module.function(&kernels::DECODE)?,
            find: search.function(&kernels::FIND_TRACKS)?,
            fit: module.function(&kernels::FIT_TRACKS)?,
        })
    }

    /// # Safety
    /// As for [`Reconstruction::enqueue`](crate::Reconstruction::enqueue).
    pub unsafe fn decode(&self, launch: &mut Launch<'_>, buffers: &VeloHitBuffers) -> Result<(), Error> {
        let args = VeloDecodeArgs {
            input: launch.input(Detector::Velo),
            constants: self.constants.const_ptr(),
            ..buffers.decode
        };
        // SAFETY: the caller's promise, and `VeloHitBuffers::new` sized each array as the kernel's header asks.
        unsafe { launch.per_event(&self.decode, DECODE_THREADS, &args) }
    }

    /// # Safety
    /// Likewise, and the hits must have been queued.
    pub unsafe fn track(&self, launch: &mut Launch<'_>, buffers: &VeloTrackBuffers) -> Result<(), Error> {
        let (batch, constants) = (launch.batch, self.constants.const_ptr());
        // SAFETY: the caller's promise, and `VeloTrackBuffers::new` sized each array as its kernel's header asks.
        unsafe {
            launch.per_event(&self.find, FIND_THREADS, &VeloFindArgs { batch, constants, ..buffers.find })?;
            launch.per_event(&self.fit, FIT_THREADS, &VeloFitArgs { batch, constants, ..buffers.fit })
        }
    }
}
