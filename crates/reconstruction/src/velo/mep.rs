//! A whole MEP on the device.

use std::ops::Range;

use hadrix_event_model::device::raw::{LAYOUT_MEP, MepIndexArgs, RawArrays};
use hadrix_event_model::device::velo::VELO_MAX_BANKS;
use hadrix_raw_layout::mep::Packet;
use hadrix_runtime::{Arena, Buffer, Device, Grid, Stream};

use super::Velo;
use super::banks::VELO_SOURCES;
use crate::Error;

const INDEX_THREADS: u32 = 256;

/// Device memory that holds a MEP as it was read, after the arrays that lead to its VELO fragments.
#[derive(Debug)]
pub struct DeviceMep {
    memory: Buffer<u8>,
    pub(super) arrays: RawArrays,
    /// None until a packet has been [uploaded](Velo::upload).
    pub(super) events: usize,
}

/// Where the parts go.
struct Placement {
    /// The VELO's entries in the packet's table.
    sources: Range<usize>,
    mep_at: usize,
    bytes: usize,
}

impl Placement {
    fn of(packet: &Packet) -> Option<Self> {
        let all = packet.sources();
        let [first, end] =
            [VELO_SOURCES.start, VELO_SOURCES.end].map(|id| all.partition_point(|source| source.id < id));
        let count = end - first;
        // The tables of sizes and types, and the offsets.
        let mep_at = (4 * (2 * count + 2 + count * (packet.event_count() + 2))).next_multiple_of(256);
        let bytes = mep_at + packet.bytes().len();
        let aligned = all[first..end].iter().all(|source| (2..=16).contains(&source.alignment_bits));
        (aligned && (1..=VELO_MAX_BANKS as usize).contains(&count) && u32::try_from(bytes).is_ok()).then_some(Self {
            sources: first..end,
            mep_at,
            bytes,
        })
    }
}

impl DeviceMep {
    /// The memory that `packet` takes, if it can be used whole. It cannot if it has no VELO sources, if their
    /// fragments are not aligned to words, or if 32-bit offsets do not reach its end.
    pub fn bytes_for(packet: &Packet) -> Option<usize> {
        Placement::of(packet).map(|placement| placement.bytes)
    }

    /// Takes memory for any number of packets, one after another.
    pub fn new(device: &Device, bytes: usize) -> Result<Self, Error> {
        Ok(Self {
            memory: Arena::build(device, |arena| arena.buffer(bytes))?,
            arrays: bytemuck::Zeroable::zeroed(),
            events: 0,
        })
    }

    /// Its memory, in bytes.
    pub fn capacity(&self) -> usize {
        self.memory.len()
    }
}

impl Velo {
    /// Copies all of `packet` to the device in one piece, finds its VELO fragments there, and waits.
    ///
    /// # Errors
    /// [`Error::DoesNotFit`] unless `mep` has the [memory that it takes](DeviceMep::bytes_for).
    pub fn upload(&self, stream: &mut Stream, packet: &Packet, mep: &mut DeviceMep) -> Result<(), Error> {
        mep.events = 0;
        let placement = Placement::of(packet).filter(|placement| placement.bytes <= mep.capacity());
        let Placement { sources, mep_at, .. } = placement.ok_or(Error::DoesNotFit)?;
        let (start, count) = (mep.memory.ptr(), sources.len());
        let args = MepIndexArgs {
            mep: start.offset(mep_at).into(),
            sizes: start.cast(),
            types: start.offset(4 * count).cast(),
            offsets: start.offset(8 * count).cast(),
            first_source: sources.start as u32,
            sources: count as u32,
        };
        let grid = Grid { blocks: args.sources, threads: INDEX_THREADS };
        // SAFETY: a `Packet` has had its framing checked, `Placement` leaves the room that the kernel asks for, and
        // both ends of the copy stay borrowed until the stream is idle.
        let queued = unsafe {
            stream
                .upload_at(&mut mep.memory, mep_at, packet.bytes())
                .and_then(|()| stream.launch(&self.index_mep, grid, &args))
        };
        stream.wait().and(queued)?;
        let (offsets, sizes, types) = (args.offsets.into(), args.sizes.into(), args.types.into());
        mep.arrays =
            RawArrays { data: args.mep, offsets, sizes, types, layout: LAYOUT_MEP, version: 0, first_event: 0 };
        mep.events = packet.event_count();
        Ok(())
    }
}
