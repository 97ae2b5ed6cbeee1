//! The stages between VELO tracks and the containers: their Kalman fit, primary vertices, and their hits in the UT.

use bytemuck::Zeroable;
use hadrix_abi::{ConstPtr, Ptr};
use hadrix_event_model::device::tracks::*;
use hadrix_event_model::device::vertices::{MAX_PRIMARY_VERTICES, PRIMARY_WORDS_PER_TRACK, PrimaryArgs, VertexArgs};
use hadrix_event_model::{PerEvent, PrimaryVertex};
use hadrix_kernels_cu::tracks as kernels;
use hadrix_runtime::{Buffer, Device, Function, Program, Stream};

use crate::buffers::needed;
use crate::launch::{Launch, program};
use crate::scratch::Scratch;
use crate::{Buffers, Error, Reconstruction};

const FILTER_THREADS: u32 = 256;
const PRIMARY_THREADS: u32 = 256;
const MATCH_THREADS: u32 = 256;

/// Their kernels, and the containers' smaller ones.
#[derive(Debug)]
pub(crate) struct Tracking {
    filter: Function<VeloFilterArgs>,
    find_primaries: Function<PrimaryArgs>,
    match_ut: Function<UtMatchArgs>,
    pub collect_velo_ut: Function<VeloUtArgs>,
    pub fit: Function<TrackFitArgs>,
    pub identify_muons: Function<MuonIdArgs>,
    pub find_vertices: Function<VertexArgs>,
}

impl Tracking {
    pub fn program() -> Program {
        program("tracks.cu", &kernels::SOURCES, 64)
    }

    pub fn load(device: &Device) -> Result<Self, Error> {
        let module = device.load(&Self::program())?;
        Ok(Self {
            filter: module.function(&kernels::FILTER_VELO)?,
            find_primaries: module.function(&kernels::FIND_PRIMARIES)?,
            match_ut: module.function(&kernels::MATCH_UT)?,
            collect_velo_ut: module.function(&kernels::COLLECT_VELO_UT)?,
            fit: module.function(&kernels::FIT)?,
            identify_muons: module.function(&kernels::IDENTIFY_MUONS)?,
            find_vertices: module.function(&kernels::FIND_VERTICES)?,
        })
    }
}

#[derive(Debug)]
pub(crate) struct StateBuffers {
    at_beam: Ptr<LineState>,
    at_exit: Ptr<LineState>,
}

impl StateBuffers {
    pub fn new(scratch: &mut Scratch<'_>, velo_tracks: usize) -> Self {
        Self { at_beam: scratch.take(velo_tracks), at_exit: scratch.take(velo_tracks) }
    }
}

#[derive(Debug)]
pub(crate) struct PrimaryBuffers {
    pub args: PrimaryArgs,
    counts: Buffer<u32>,
    vertices: Buffer<PrimaryVertex>,
}

impl PrimaryBuffers {
    pub fn new(scratch: &mut Scratch<'_>, velo_tracks: usize) -> Self {
        let counts = scratch.buffer(scratch.events);
        let vertices = scratch.buffer(scratch.events * MAX_PRIMARY_VERTICES as usize);
        let out = PrimaryVertexArrays { counts: counts.ptr(), vertices: vertices.ptr() };
        let members = scratch.take(velo_tracks * PRIMARY_WORDS_PER_TRACK as usize);
        Self { args: PrimaryArgs { members, out, ..Zeroable::zeroed() }, counts, vertices }
    }

    pub fn read(&self, stream: &mut Stream, events: usize, into: &mut PerEvent<PrimaryVertex>) -> Result<(), Error> {
        let room = MAX_PRIMARY_VERTICES as usize;
        let (counts, vertices) =
            (stream.read(&self.counts, 0..events)?, stream.read(&self.vertices, 0..events * room)?);
        for (count, vertices) in counts.into_iter().zip(vertices.chunks(room)) {
            into.push_event(vertices[..count as usize].iter().copied());
        }
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) struct MatchBuffers {
    pub args: UtMatchArgs,
}

impl MatchBuffers {
    pub fn new(scratch: &mut Scratch<'_>, velo_tracks: usize, ut_hits: usize) -> Self {
        let args = UtMatchArgs {
            best: scratch.take(velo_tracks),
            listed: scratch.take(velo_tracks),
            starts: scratch.take(ut_hits * UT_STARTS_PER_HIT as usize),
            pairs: scratch.take(ut_hits * UT_PAIRS_PER_HIT as usize),
            matches: scratch.take(velo_tracks),
            ..Zeroable::zeroed()
        };
        Self { args }
    }
}

impl Reconstruction {
    pub(crate) fn velo_inputs(&self, buffers: &Buffers) -> VeloInputs {
        let fit = &needed(&buffers.velo_tracks).fit;
        VeloInputs { constants: needed(&self.velo).constants.const_ptr(), hits: fit.hits, tracks: fit.out }
    }

    pub(crate) fn upstream(&self, buffers: &Buffers, with_ut: bool) -> Upstream {
        let (ut, ut_hits) = match with_ut {
            true => (needed(&self.ut).constants.const_ptr(), needed(&buffers.ut_hits).decode.out),
            false => (ConstPtr::NULL, Zeroable::zeroed()),
        };
        let at_exit = needed(&buffers.velo_states).at_exit.into();
        Upstream { tracks: self.velo_inputs(buffers).tracks, at_exit, ut, ut_hits }
    }

    /// # Safety
    /// As for [`enqueue`](Self::enqueue), after the stages that this one needs.
    pub(crate) unsafe fn filter_velo(&self, launch: &mut Launch<'_>, buffers: &Buffers) -> Result<(), Error> {
        let &StateBuffers { at_beam, at_exit } = needed(&buffers.velo_states);
        let args = VeloFilterArgs { velo: self.velo_inputs(buffers), at_beam, at_exit };
        // SAFETY: the caller's promise, and both arrays have the rows of the VELO's tracks.
        unsafe { launch.per_event(&needed(&self.tracking).filter, FILTER_THREADS, &args) }
    }

    /// # Safety
    /// Likewise.
    pub(crate) unsafe fn find_primaries(&self, launch: &mut Launch<'_>, buffers: &Buffers) -> Result<(), Error> {
        let (VeloInputs { constants, tracks, .. }, batch) = (self.velo_inputs(buffers), launch.batch);
        let at_beam = needed(&buffers.velo_states).at_beam.into();
        let args =
            PrimaryArgs { batch, constants, rows: tracks.rows.into(), at_beam, ..needed(&buffers.primaries).args };
        // SAFETY: the caller's promise, and `PrimaryBuffers::new` sized each array as the kernel's header asks.
        unsafe { launch.per_event(&needed(&self.tracking).find_primaries, PRIMARY_THREADS, &args) }
    }

    /// # Safety
    /// Likewise.
    pub(crate) unsafe fn match_ut(&self, launch: &mut Launch<'_>, buffers: &Buffers) -> Result<(), Error> {
        let (batch, upstream) = (launch.batch, self.upstream(buffers, true));
        let args = UtMatchArgs { batch, upstream, ..needed(&buffers.ut_matches).args };
        // SAFETY: the caller's promise, and `MatchBuffers::new` sized each array as the kernel's header asks.
        unsafe { launch.per_event(&needed(&self.tracking).match_ut, MATCH_THREADS, &args) }
    }
}
