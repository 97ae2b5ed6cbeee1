//! A whole MEP on the device.

use std::ops::Range;

use hadrix_event_model::Detector;
use hadrix_event_model::device::raw::{LAYOUT_MEP, MAX_BANKS, MepIndexArgs, RawArrays};
use hadrix_raw_layout::mep::Packet;
use hadrix_runtime::{Arena, Buffer, Device, Grid, Stream};

use crate::formats::Formats;
use crate::{Error, Reconstruction, Stages};

const INDEX_THREADS: u32 = 256;
/// The memory starts with a word of zero, which serves as the offsets of a detector without sources.
const ZERO_BYTES: usize = 4;

/// Device memory that holds a MEP as it was read, after the arrays that lead to each detector's fragments.
#[derive(Debug)]
#[doc(hidden)]
pub struct DeviceMep {
    memory: Buffer<u8>,
    pub(crate) arrays: [RawArrays; 4],
    /// None until a packet has been [uploaded](Reconstruction::upload).
    pub(crate) events: usize,
}

/// Where the parts go.
struct Placement {
    /// Each detector that has sources, its entries in the packet's table, and where its arrays start.
    detectors: Vec<(Detector, Range<usize>, usize)>,
    mep_at: usize,
    bytes: usize,
}

impl Placement {
    fn of(stages: Stages, packet: &Packet) -> Option<Self> {
        let (all, mut detectors, mut end) = (packet.sources(), Vec::new(), ZERO_BYTES);
        for detector in stages.detectors() {
            let ids = &Formats::of(detector).sources;
            let [first, last] = [ids.start, ids.end].map(|id| all.partition_point(|source| source.id < id));
            let count = last - first;
            if count > MAX_BANKS as usize
                || all[first..last].iter().any(|source| !(2..=16).contains(&source.alignment_bits))
            {
                return None;
            }
            if count != 0 {
                detectors.push((detector, first..last, end));
                // The tables of sizes and types, and the offsets.
                end += 4 * (2 * count + 2 + count * (packet.event_count() + 2));
            }
        }
        let mep_at = end.next_multiple_of(256);
        let bytes = mep_at + packet.bytes().len();
        (!detectors.is_empty() && u32::try_from(bytes).is_ok()).then_some(Self { detectors, mep_at, bytes })
    }
}

impl DeviceMep {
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

impl Reconstruction {
    /// The memory that `packet` takes in a [`DeviceMep`], if it can be used whole. It cannot if it has no sources that
    /// the stages read, if their fragments are not aligned to words, or if 32-bit offsets do not reach its end.
    #[doc(hidden)]
    pub fn bytes_for(&self, packet: &Packet) -> Option<usize> {
        Placement::of(self.stages(), packet).map(|placement| placement.bytes)
    }

    /// Copies all of `packet` to the device in one piece, finds there the fragments that the stages read, and waits.
    ///
    /// # Errors
    /// [`Error::DoesNotFit`] unless `mep` has the [memory that it takes](Self::bytes_for).
    #[doc(hidden)]
    pub fn upload(&self, stream: &mut Stream, packet: &Packet, mep: &mut DeviceMep) -> Result<(), Error> {
        mep.events = 0;
        let placement = Placement::of(self.stages(), packet).filter(|placement| placement.bytes <= mep.capacity());
        let Placement { detectors, mep_at, .. } = placement.ok_or(Error::DoesNotFit)?;
        let start = mep.memory.ptr();
        let (data, zero) = (start.offset(mep_at).into(), start.cast().into());
        let absent =
            RawArrays { data, offsets: zero, sizes: zero, types: zero, layout: LAYOUT_MEP, version: 0, first_event: 0 };
        mep.arrays = [absent; 4];
        let queue = || {
            stream.zero(&mut mep.memory, ZERO_BYTES)?;
            // SAFETY: both ends of the copy stay borrowed until the stream is idle.
            unsafe { stream.upload_at(&mut mep.memory, mep_at, packet.bytes()) }?;
            for (detector, sources, at) in detectors {
                let table = |index: usize| start.offset(at + 4 * index * sources.len()).cast();
                let (sizes, types, offsets) = (table(0), table(1), table(2));
                let (first_source, sources) = (sources.start as u32, sources.len() as u32);
                let args = MepIndexArgs { mep: data, sizes, types, offsets, first_source, sources };
                // SAFETY: a `Packet` has had its framing checked, and `Placement` leaves the room that the kernel asks for.
                unsafe {
                    stream.launch(&self.front.index_mep, Grid { blocks: sources, threads: INDEX_THREADS }, &args)
                }?;
                mep.arrays[detector as usize] =
                    RawArrays { offsets: offsets.into(), sizes: sizes.into(), types: types.into(), ..absent };
            }
            Ok(())
        };
        let queued = queue();
        stream.wait().and(queued)?;
        mep.events = packet.event_count();
        Ok(())
    }
}
