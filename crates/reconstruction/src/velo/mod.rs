//! The VELO: banks to clusters to straight tracks.

mod banks;
mod buffers;
mod constants;
mod input;
mod mep;

use hadrix_detector::Geometry;
use hadrix_event_model::device::batch::Batch;
use hadrix_event_model::device::raw::{LAYOUT_ALLEN, LAYOUT_MEP, MepIndexArgs, RawArrays};
use hadrix_event_model::device::velo::{VeloConstants, VeloDecodeArgs, VeloFindArgs, VeloFitArgs};
use hadrix_event_model::{Fault, VeloHits, VeloTracks};
use hadrix_kernels_cu::{HEADERS, velo as kernels};
use hadrix_raw_layout::Bank;
use hadrix_raw_layout::layout::Layout;
use hadrix_runtime::{Arena, Buffer, Device, Function, Grid, Program, Stream};

pub use banks::VeloBanks;
pub use buffers::VeloBuffers;
use input::Contents;
pub use input::VeloInput;
pub use mep::DeviceMep;

use crate::Error;

/// Threads in a block of each kernel, and the registers that a thread may use. The kernels mostly wait for memory and
/// for each other, so more warps in flight gain more than a few spilled registers cost.
const DECODE_THREADS: u32 = 512;
const FIND_THREADS: u32 = 128;
const FIT_THREADS: u32 = 256;
const REGISTER_LIMIT: &str = "--maxrregcount=40";

/// The most events that [`Velo::reconstruct`] takes memory for at once.
const EVENTS_AT_ONCE: usize = 64;

/// How far to reconstruct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Decode the banks.
    Hits,
    /// Also find and fit tracks.
    Tracks,
}

/// What [`Velo::reconstruct`] found, event by event.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reconstructed {
    /// The clusters.
    pub hits: VeloHits,
    /// The tracks.
    pub tracks: VeloTracks,
    /// What was wrong with each event, if anything. An event with a fault has no tracks.
    pub faults: Vec<Option<Fault>>,
}

/// The VELO's kernels and geometry on one device. Any number of streams can share it.
#[derive(Debug)]
pub struct Velo {
    device: Device,
    constants: Buffer<VeloConstants>,
    index_mep: Function<MepIndexArgs>,
    decode: Function<VeloDecodeArgs>,
    find: Function<VeloFindArgs>,
    fit: Function<VeloFitArgs>,
}

impl Velo {
    /// The CUDA C that [`new`](Self::new) compiles for a GPU.
    pub fn program() -> Program {
        let mut program = Program::of_files("velo.cu", &kernels::SOURCES, HEADERS.iter().cloned());
        program.options.push(REGISTER_LIMIT.to_owned());
        program
    }

    /// Loads the kernels and the geometry.
    pub fn new(device: &Device, geometry: &Geometry) -> Result<Self, Error> {
        let module = device.load(&Self::program())?;
        Ok(Self {
            device: device.clone(),
            constants: Buffer::from_slice(device, &[constants::constants(geometry)])?,
            index_mep: module.function(&kernels::INDEX_MEP)?,
            decode: module.function(&kernels::DECODE)?,
            find: module.function(&kernels::FIND_TRACKS)?,
            fit: module.function(&kernels::FIT_TRACKS)?,
        })
    }

    /// Queues the copy of `input` to the device, and the kernels.
    ///
    /// # Safety
    /// - `batch` must point to device memory with a flags word and a status for each event of `input`.
    /// - `buffers`, `stream` and any MEP that `input` points into must be of this reconstruction's device.
    /// - `self`, `input`, `buffers` and what `batch` points to must stay alive, and `input` unchanged, until the
    ///   stream has been waited for.
    pub unsafe fn enqueue(
        &self,
        stream: &mut Stream,
        input: &VeloInput,
        buffers: &mut VeloBuffers,
        batch: Batch,
        depth: Depth,
    ) -> Result<(), Error> {
        let version = input.format.1.into();
        let (raw, events, to_copy) = match &input.contents {
            Contents::Nothing => return Err(Error::DoesNotFit),
            Contents::InMep(mep, events) => {
                (RawArrays { version, first_event: events.start as u64, ..mep.arrays }, events.len(), 0)
            }
            Contents::Packed(packed) => {
                let array = |range: &std::ops::Range<usize>| buffers.raw.const_ptr().offset(range.start);
                let raw = RawArrays {
                    data: array(&packed.data),
                    offsets: array(&packed.offsets).cast(),
                    sizes: array(&packed.sizes).cast(),
                    types: array(&packed.types).cast(),
                    layout: if packed.layout == Layout::Mep { LAYOUT_MEP } else { LAYOUT_ALLEN },
                    version,
                    first_event: 0,
                };
                (raw, packed.events, packed.len())
            }
        };
        if events > buffers.capacity.events {
            return Err(Error::DoesNotFit);
        }
        let (constants, bank_type) = (self.constants.const_ptr(), input.format.0.0.into());
        let grid = |threads| Grid { blocks: events as u32, threads };
        let counters = buffers.counters.len();
        stream.zero(&mut buffers.counters, counters)?;
        // SAFETY: the packer or the index made the four arrays, `VeloBuffers::new` sized every other array as its kernel's
        // header asks, and the caller keeps them alive.
        unsafe {
            stream.upload(&mut buffers.raw, &input.memory[..to_copy])?;
            let decode = VeloDecodeArgs { batch, constants, raw, bank_type, ..buffers.decode };
            stream.launch(&self.decode, grid(DECODE_THREADS), &decode)?;
            if depth == Depth::Tracks {
                stream.launch(&self.find, grid(FIND_THREADS), &VeloFindArgs { batch, constants, ..buffers.find })?;
                stream.launch(&self.fit, grid(FIT_THREADS), &VeloFitArgs { batch, constants, ..buffers.fit })?;
            }
        }
        Ok(())
    }

    /// Reconstructs events, given all the banks of each, and returns the results in host memory.
    pub fn reconstruct<'a, Banks>(
        &self,
        layout: Layout,
        events: impl IntoIterator<Item = Banks>,
    ) -> Result<Reconstructed, Error>
    where
        Banks: Iterator<Item = Bank<'a>> + Clone,
    {
        let events = events.into_iter().map(VeloBanks::of).collect::<Result<Vec<_>, _>>()?;
        let events: Vec<&VeloBanks<'a>> = events.iter().collect();
        let room = events.len().clamp(1, EVENTS_AT_ONCE);
        let mut input = VeloInput::new(&self.device, room)?;
        let (mut buffers, mut state) =
            Arena::build(&self.device, |arena| (VeloBuffers::new(arena, room), arena.buffer::<u32>(1 + room)))?;
        // Declared last, so that after an error it waits for its work before the buffers go.
        let mut stream = self.device.stream()?;
        let batch = Batch { flags: state.ptr(), status: state.ptr().offset(1) };

        let mut found = Reconstructed::default();
        let mut pending: Vec<&[&VeloBanks<'a>]> = events.chunks(room).rev().collect();
        while let Some(part) = pending.pop() {
            let words = match input.fill(layout, part) {
                Err(Error::DoesNotFit) => None,
                filled => {
                    filled?;
                    let start: Vec<u32> = [0].into_iter().chain(part.iter().map(|event| event.status())).collect();
                    stream.write(&mut state, &start)?;
                    // SAFETY: `state` has a word for each event, and reading it waits for the stream.
                    unsafe { self.enqueue(&mut stream, &input, &mut buffers, batch, Depth::Tracks) }?;
                    Some(stream.read(&state, 0..start.len())?)
                }
            };
            match words.as_deref() {
                Some([0, statuses @ ..]) => {
                    buffers.read_hits(&mut stream, part.len(), &mut found.hits)?;
                    buffers.read_tracks(&mut stream, part.len(), &mut found.tracks)?;
                    found.faults.extend(statuses.iter().copied().map(Fault::from_status));
                }
                _ if part.len() == 1 => return Err(Error::DoesNotFit),
                _ => pending.extend([&part[part.len() / 2..], &part[..part.len() / 2]]),
            }
        }
        Ok(found)
    }
}
