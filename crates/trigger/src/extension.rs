//! Containers from other crates.

use std::fmt::Debug;

use hadrix_abi::{ConstPtr, Opaque};
use hadrix_event_model::device::{Batch, VeloHitArrays, VeloTrackColumns};
use hadrix_runtime::{Arena, Error, Module, Program, Stream};
use hadrix_selections::{ContainerData, ContainerKind};

/// A container of your own, on which lines can run and whose objects reach the reports.
///
/// Its kernels can read the VELO's hits and tracks, but not another extension. It is tied to no device, so a job that
/// has one can still fall back from the GPU to the CPU. Put it into [`Job::extensions`](crate::Job::extensions).
/// `downstream/container` in the repository is a whole example.
pub trait Extension: Debug + Send + Sync {
    /// Its name, its columns and its views.
    fn kind(&self) -> ContainerKind;

    /// The kernels that fill it. They are loaded once, and only if a line needs the container.
    fn program(&self) -> Program;

    /// Takes one stream's memory for batches of up to `max_events`. It is called only if a line needs the container,
    /// and as [`Arena::build`] describes: twice, the first time with buffers that have no memory.
    /// `module` is [`program`](Self::program), loaded on the trigger's device.
    ///
    /// A batch that fills a pool is split, and an event that fills one alone is marked. For the marks not to depend on
    /// the batch size, either keep the pool's size fixed, or make it hold any event that your kernel does not mark.
    fn allocate(&self, module: &Module, arena: &mut Arena, max_events: usize) -> Result<Box<dyn Filler>, Error>;
}

/// What a [`Filler`]'s kernels can read.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FillInput {
    /// The batch. A marked event must get no objects.
    pub batch: Batch,
    /// The number of events.
    pub events: u32,
    /// The VELO's hits.
    pub velo_hits: VeloHitArrays,
    /// The VELO's tracks.
    pub velo_tracks: VeloTrackColumns,
    /// The array of `hx::velo::TrackView`, built after the filler has run, if the container has `velo_tracks` in
    /// its [`parts_from`](hadrix_selections::Views::parts_from). Row r's view is element r, so a kernel can store
    /// its address, but must not read it.
    pub velo_track_views: ConstPtr<Opaque>,
}

/// One stream's memory for an [`Extension`], and the work that fills it.
///
/// # Safety
/// [`data`](Self::data) must describe memory of the trigger's device that lives as long as `self` and matches the
/// extension's [`kind`](Extension::kind). The work that [`enqueue`](Self::enqueue) queues must give every event
/// rows within the capacity, and fill them.
pub unsafe trait Filler: Debug + Send {
    /// Where the container is.
    fn data(&self) -> ContainerData;

    /// Queues the kernels that fill the container.
    ///
    /// # Safety
    /// `input` must be valid on the stream's device until the stream has been waited for.
    unsafe fn enqueue(&mut self, stream: &mut Stream, input: &FillInput) -> Result<(), Error>;
}
