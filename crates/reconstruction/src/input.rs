//! A batch's banks in host memory, ready to copy.

use std::ops::Range;
use std::sync::Arc;

use hadrix_abi::ConstPtr;
use hadrix_event_model::Detector;
use hadrix_event_model::device::raw::{LAYOUT_ALLEN, LAYOUT_MEP, MAX_BANKS, RawArrays};
use hadrix_raw_layout::Bank;
use hadrix_raw_layout::layout::{Layout, PackError, Packed, Packer, pack_loosely};
use hadrix_runtime::{Device, HostBuffer};

use crate::formats::{Format, Formats, MAX_PAYLOAD_BYTES};
use crate::scratch::rows_for;
use crate::{Banks, DeviceMep, Error, Reconstruction, Stages};

/// The most bytes that a batch's banks may take.
pub(crate) fn raw_capacity(stages: Stages, max_events: usize) -> usize {
    // In either layout a bank takes less than this beside its payload.
    const BANK_OVERHEAD: usize = 32;
    let largest = (MAX_PAYLOAD_BYTES + BANK_OVERHEAD * MAX_BANKS as usize) as u32;
    stages.detectors().map(|detector| rows_for(max_events, Formats::of(detector).usual_bytes, largest)).sum()
}

/// The banks of a batch, laid out in memory from which a device copies them in one piece.
#[derive(Debug)]
#[doc(hidden)]
pub struct Input {
    device: Device,
    pub(crate) stages: Stages,
    max_events: usize,
    packer: Packer,
    memory: HostBuffer<u8>,
    contents: Contents,
    pub(crate) formats: [Format; 4],
}

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "an input has one, and a box would be an allocation for each batch")]
enum Contents {
    Nothing,
    /// Each detector's arrays in the input's own memory, and where they start there.
    Packed {
        arrays: [Option<(usize, Packed)>; 4],
        events: usize,
        bytes: usize,
    },
    /// Events of a MEP that is on the device already.
    InMep(Arc<DeviceMep>, Range<usize>),
}

impl Input {
    /// An empty input for [`Buffers`](crate::Buffers) of `max_events`. Its memory grows to the largest batch that it
    /// is given.
    pub fn new(reconstruction: &Reconstruction, max_events: usize) -> Result<Self, Error> {
        Ok(Self {
            device: reconstruction.device.clone(),
            stages: reconstruction.stages(),
            max_events,
            packer: Packer::new(),
            memory: HostBuffer::new(&reconstruction.device, 0)?,
            contents: Contents::Nothing,
            formats: Detector::ALL
                .map(|detector| &Formats::of(detector).decodable[0])
                .map(|(kind, known)| (*kind, *known.start())),
        })
    }

    /// Replaces the contents with these events.
    ///
    /// # Errors
    /// [`Error::DoesNotFit`] if they must be split. One event alone always fits, unless it is from
    /// [`Reconstruction::banks_of_each_in`].
    pub fn fill(&mut self, layout: Layout, events: &[&Banks<'_>]) -> Result<(), Error> {
        self.clear_for(events)?;
        if events.iter().any(|event| self.stages.detectors().any(|detector| event.of(detector).unlisted != 0)) {
            return Err(Error::DoesNotFit);
        }
        let loosely = |_: &mut Packer, detector, memory: &mut [u8]| {
            let in_bodies: Vec<_> = events.iter().map(|event| (event.body, &event.of(detector).banks[..])).collect();
            pack_loosely(&in_bodies, memory)
        };
        let tightly = |packer: &mut Packer, detector, memory: &mut [u8]| {
            let mut banks: Vec<Bank<'_>> =
                Vec::with_capacity(events.iter().map(|event| event.of(detector).banks.len()).sum());
            let mut ends = Vec::with_capacity(events.len());
            for event in events {
                banks.extend_from_slice(&event.of(detector).banks);
                ends.push(banks.len());
            }
            packer.pack(layout, &banks, &ends, memory).map(Some)
        };
        let fits = (layout == Layout::Allen && self.pack_with(events.len(), loosely)?)
            || self.pack_with(events.len(), tightly)?;
        if fits { Ok(()) } else { Err(Error::DoesNotFit) }
    }

    /// Packs one detector after another. Grows the memory as far as they need and the device has room, and returns
    /// whether it has packed.
    fn pack_with(
        &mut self,
        events: usize,
        pack: impl Fn(&mut Packer, Detector, &mut [u8]) -> Result<Option<Packed>, PackError>,
    ) -> Result<bool, Error> {
        loop {
            let (mut arrays, mut bytes) = ([const { None }; 4], 0);
            for detector in self.stages.detectors() {
                let start = bytes;
                match pack(&mut self.packer, detector, self.memory.get_mut(start..).unwrap_or_default()) {
                    Ok(Some(packed)) => {
                        bytes += packed.len();
                        arrays[detector as usize] = Some((start, packed));
                    }
                    Err(PackError::NoRoom { needed }) => bytes += needed,
                    Ok(None) | Err(PackError::TooLarge { .. }) => return Ok(false),
                    Err(other) => return Err(Error::Layout(other)),
                }
            }
            let capacity = raw_capacity(self.stages, self.max_events);
            if bytes > capacity {
                return Ok(false);
            }
            if bytes <= self.memory.len() {
                self.contents = Contents::Packed { arrays, events, bytes };
                return Ok(true);
            }
            self.memory = HostBuffer::new(&self.device, capacity.min(bytes + bytes / 4))?;
        }
    }

    /// Replaces the contents with consecutive events of `mep`, from its event `first` on, and copies nothing.
    /// Returns false if the decoders would see other banks there than `events` has, so that they need
    /// [`fill`](Self::fill).
    ///
    /// # Errors
    /// As for `fill`.
    pub fn point_into(&mut self, mep: &Arc<DeviceMep>, first: usize, events: &[&Banks<'_>]) -> Result<bool, Error> {
        self.clear_for(events)?;
        let agrees = first + events.len() <= mep.events && events.iter().all(|event| event.is_plain());
        if agrees {
            self.contents = Contents::InMep(mep.clone(), first..first + events.len());
        }
        Ok(agrees)
    }

    /// Takes the formats that the events share.
    fn clear_for(&mut self, events: &[&Banks<'_>]) -> Result<(), Error> {
        self.contents = Contents::Nothing;
        let mut fits = events.len() <= self.max_events;
        for detector in self.stages.detectors() {
            let mut formats = events.iter().filter_map(|event| event.of(detector).format);
            let shared = &mut self.formats[detector as usize];
            *shared = formats.next().unwrap_or(*shared);
            fits &= formats.all(|other| other == *shared);
        }
        if fits { Ok(()) } else { Err(Error::DoesNotFit) }
    }

    /// The number of events and what must go to the device, unless the input is empty.
    pub(crate) fn to_copy(&self) -> Option<(usize, &[u8])> {
        match &self.contents {
            Contents::Nothing => None,
            Contents::Packed { events, bytes, .. } => Some((*events, &self.memory[..*bytes])),
            Contents::InMep(_, events) => Some((events.len(), &[])),
        }
    }

    /// Where a detector's banks are on the device, once [`to_copy`](Self::to_copy) is at `copy`.
    pub(crate) fn arrays(&self, detector: Detector, copy: ConstPtr<u8>) -> Option<RawArrays> {
        let version = self.formats[detector as usize].1.into();
        match &self.contents {
            Contents::Nothing => None,
            Contents::InMep(mep, events) => {
                Some(RawArrays { version, first_event: events.start as u64, ..mep.arrays[detector as usize] })
            }
            Contents::Packed { arrays, .. } => {
                let (start, packed) = arrays[detector as usize].as_ref()?;
                let array = |range: &Range<usize>| copy.offset(start + range.start);
                Some(RawArrays {
                    data: array(&packed.data),
                    offsets: array(&packed.offsets).cast(),
                    sizes: array(&packed.sizes).cast(),
                    types: array(&packed.types).cast(),
                    layout: if packed.layout == Layout::Mep { LAYOUT_MEP } else { LAYOUT_ALLEN },
                    version,
                    first_event: 0,
                })
            }
        }
    }
}
