//! A batch's VELO banks in host memory, ready to copy.

use std::ops::Range;
use std::sync::Arc;

use hadrix_raw_layout::layout::{Layout, PackError, Packed, Packer, pack_loosely};
use hadrix_raw_layout::{Bank, BankType};
use hadrix_runtime::{Device, HostBuffer};

use super::buffers::Capacity;
use super::{DeviceMep, VeloBanks};
use crate::Error;

/// The VELO banks of a batch, laid out in memory from which a device copies quickly.
#[derive(Debug)]
pub struct VeloInput {
    device: Device,
    capacity: Capacity,
    packer: Packer,
    pub(super) memory: HostBuffer<u8>,
    pub(super) contents: Contents,
    pub(super) format: (BankType, u8),
}

#[derive(Debug)]
pub(super) enum Contents {
    Nothing,
    /// Arrays in the input's own memory.
    Packed(Packed),
    /// Events of a MEP that is on the device already.
    InMep(Arc<DeviceMep>, Range<usize>),
}

impl VeloInput {
    /// An empty input for [`VeloBuffers`](crate::VeloBuffers) of `max_events`. Its memory grows to the largest batch
    /// that it is given.
    pub fn new(device: &Device, max_events: usize) -> Result<Self, Error> {
        Ok(Self {
            device: device.clone(),
            capacity: Capacity::for_events(max_events),
            packer: Packer::new(),
            memory: HostBuffer::new(device, 0)?,
            contents: Contents::Nothing,
            format: (BankType::VP, 0),
        })
    }

    /// Replaces the contents with these events.
    ///
    /// # Errors
    /// [`Error::DoesNotFit`] if they must be split. One event alone always fits, unless it is from
    /// [`VeloBanks::of_each_in`].
    pub fn fill(&mut self, layout: Layout, events: &[&VeloBanks<'_>]) -> Result<(), Error> {
        self.clear_for(events)?;
        if events.iter().any(|event| event.unlisted != 0) {
            return Err(Error::DoesNotFit);
        }
        if layout == Layout::Allen {
            let in_bodies: Vec<_> = events.iter().map(|event| (event.body, &event.banks[..])).collect();
            if self.pack_with(|_, memory| pack_loosely(&in_bodies, memory))? {
                return Ok(());
            }
        }
        let mut banks: Vec<Bank<'_>> = Vec::with_capacity(events.iter().map(|event| event.banks.len()).sum());
        let mut ends = Vec::with_capacity(events.len());
        for event in events {
            banks.extend_from_slice(&event.banks);
            ends.push(banks.len());
        }
        let fits = self.pack_with(|packer, memory| packer.pack(layout, &banks, &ends, memory).map(Some))?;
        if fits { Ok(()) } else { Err(Error::DoesNotFit) }
    }

    /// Grows the memory as far as `pack` needs and the device has room, and returns whether it has packed.
    fn pack_with(
        &mut self,
        pack: impl Fn(&mut Packer, &mut [u8]) -> Result<Option<Packed>, PackError>,
    ) -> Result<bool, Error> {
        loop {
            match pack(&mut self.packer, &mut self.memory) {
                Ok(Some(packed)) => {
                    self.contents = Contents::Packed(packed);
                    return Ok(true);
                }
                Err(PackError::NoRoom { needed }) if needed <= self.capacity.raw_bytes => {
                    self.memory = HostBuffer::new(&self.device, self.capacity.raw_bytes.min(needed + needed / 4))?;
                }
                Ok(None) | Err(PackError::NoRoom { .. } | PackError::TooLarge { .. }) => return Ok(false),
                Err(other) => return Err(Error::Layout(other)),
            }
        }
    }

    /// Replaces the contents with consecutive events of `mep`, from its event `first` on, and copies nothing.
    /// Returns false if the decoder would see other banks there than `events` has, so that they need [`fill`](Self::fill).
    ///
    /// # Errors
    /// As for `fill`.
    pub fn point_into(&mut self, mep: &Arc<DeviceMep>, first: usize, events: &[&VeloBanks<'_>]) -> Result<bool, Error> {
        self.clear_for(events)?;
        let is_plain = |event: &&VeloBanks<'_>| event.status() == 0 && !event.has_other_sources;
        let agrees = first + events.len() <= mep.events && events.iter().all(is_plain);
        if agrees {
            self.contents = Contents::InMep(mep.clone(), first..first + events.len());
        }
        Ok(agrees)
    }

    /// Takes the format that the events share.
    fn clear_for(&mut self, events: &[&VeloBanks<'_>]) -> Result<(), Error> {
        self.contents = Contents::Nothing;
        let mut formats = events.iter().filter_map(|event| event.format);
        self.format = formats.next().unwrap_or(self.format);
        if events.len() > self.capacity.events || formats.any(|other| other != self.format) {
            Err(Error::DoesNotFit)
        } else {
            Ok(())
        }
    }
}
