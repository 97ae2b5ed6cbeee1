//! A batch's VELO banks in host memory, ready to copy.

use hadrix_raw_layout::layout::{Layout, PackError, Packed, Packer};
use hadrix_raw_layout::{Bank, BankType};
use hadrix_runtime::{Device, HostBuffer};

use super::VeloBanks;
use super::buffers::Capacity;
use crate::Error;

/// The VELO banks of a batch, laid out in memory from which a device copies quickly.
#[derive(Debug)]
pub struct VeloInput {
    device: Device,
    capacity: Capacity,
    packer: Packer,
    pub(super) memory: HostBuffer<u8>,
    pub(super) packed: Option<Packed>,
    pub(super) format: (BankType, u8),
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
            packed: None,
            format: (BankType::VP, 0),
        })
    }

    /// Replaces the contents with these events.
    ///
    /// # Errors
    /// [`Error::DoesNotFit`] if they must be split. One event alone always fits.
    pub fn fill(&mut self, layout: Layout, events: &[&VeloBanks<'_>]) -> Result<(), Error> {
        self.packed = None;
        let mut formats = events.iter().filter_map(|event| event.format);
        let format = formats.next().unwrap_or(self.format);
        if events.len() > self.capacity.events || formats.any(|other| other != format) {
            return Err(Error::DoesNotFit);
        }
        let mut banks: Vec<Bank<'_>> = Vec::with_capacity(events.iter().map(|event| event.banks.len()).sum());
        let mut ends = Vec::with_capacity(events.len());
        for event in events {
            banks.extend_from_slice(&event.banks);
            ends.push(banks.len());
        }
        loop {
            match self.packer.pack(layout, &banks, &ends, &mut self.memory) {
                Ok(packed) => {
                    (self.packed, self.format) = (Some(packed), format);
                    return Ok(());
                }
                Err(PackError::NoRoom { needed }) if needed <= self.capacity.raw_bytes => {
                    self.memory = HostBuffer::new(&self.device, self.capacity.raw_bytes.min(needed + needed / 4))?;
                }
                Err(PackError::NoRoom { .. } | PackError::TooLarge { .. }) => return Err(Error::DoesNotFit),
                Err(other) => return Err(Error::Layout(other)),
            }
        }
    }
}
