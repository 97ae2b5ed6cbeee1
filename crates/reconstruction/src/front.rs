//! The kernels that come before the decoders: the index of a whole MEP, and the global event cut.

use hadrix_event_model::Detector;
use hadrix_event_model::device::raw::{GecArgs, MepIndexArgs};
use hadrix_kernels_cu::banks as kernels;
use hadrix_runtime::{Buffer, Device, Function, Program, Stream};

use crate::launch::{Launch, program};
use crate::scratch::Scratch;
use crate::{Error, Reconstructed};

const GEC_THREADS: u32 = 128;

#[derive(Debug)]
pub(crate) struct Front {
    pub index_mep: Function<MepIndexArgs>,
    gec_count: Function<GecArgs>,
}

impl Front {
    pub fn program() -> Program {
        program("banks.cu", &kernels::SOURCES, 40)
    }

    pub fn load(device: &Device) -> Result<Self, Error> {
        let module = device.load(&Self::program())?;
        Ok(Self { index_mep: module.function(&kernels::INDEX_MEP)?, gec_count: module.function(&kernels::GEC_COUNT)? })
    }

    /// # Safety
    /// As for [`Reconstruction::enqueue`](crate::Reconstruction::enqueue).
    pub unsafe fn count(&self, launch: &mut Launch<'_>, buffers: &GecBuffers, limit: Option<u32>) -> Result<(), Error> {
        let args = GecArgs {
            ut: launch.input(Detector::Ut).raw,
            scifi: launch.input(Detector::SciFi).raw,
            limit: limit.map_or(u64::MAX, u64::from),
            counts: buffers.counts.ptr(),
            passes: buffers.passes.ptr(),
        };
        // SAFETY: the caller's promise, and both columns have a row for each event.
        unsafe { launch.per_event(&self.gec_count, GEC_THREADS, &args) }
    }
}

#[derive(Debug)]
pub(crate) struct GecBuffers {
    pub counts: Buffer<u32>,
    pub passes: Buffer<u32>,
}

impl GecBuffers {
    pub fn new(scratch: &mut Scratch<'_>) -> Self {
        Self { counts: scratch.buffer(scratch.events), passes: scratch.buffer(scratch.events) }
    }

    pub fn read(&self, stream: &mut Stream, events: usize, into: &mut Reconstructed) -> Result<(), Error> {
        into.gec_counts.extend(stream.read(&self.counts, 0..events)?);
        into.passes_gec.extend(stream.read(&self.passes, 0..events)?.into_iter().map(|passes| passes != 0));
        Ok(())
    }
}
