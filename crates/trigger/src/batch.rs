//! A batch in host memory, ready to copy to the device.

use hadrix_reconstruction::{Error as VeloError, VeloBanks, VeloInput};
use hadrix_runtime::HostBuffer;

use crate::Error;
use crate::event::Event;
use crate::plan::Plan;
use crate::variables::ODIN_FIELDS;

#[derive(Debug)]
pub(crate) struct HostBatch {
    pub events: usize,
    /// The batch's flags, then each event's status.
    pub state: HostBuffer<u32>,
    pub event_numbers: HostBuffer<u64>,
    /// For each of [`ODIN_FIELDS`] that the device needs.
    pub odin: Vec<Option<HostBuffer<u32>>>,
    pub velo: VeloInput,
}

impl HostBatch {
    /// An empty batch for workers that take `max_events`.
    pub fn new(plan: &Plan, max_events: usize) -> Result<Self, Error> {
        let odin =
            plan.odin_fields.iter().map(|needed| needed.then(|| HostBuffer::new(&plan.device, max_events)).transpose());
        Ok(Self {
            events: 0,
            state: HostBuffer::new(&plan.device, 1 + max_events)?,
            event_numbers: HostBuffer::new(&plan.device, max_events)?,
            odin: odin.collect::<Result<_, _>>()?,
            velo: VeloInput::new(&plan.device, max_events)?,
        })
    }

    /// Replaces the contents, or returns false if the events cannot share a batch.
    pub fn fill(&mut self, plan: &Plan, events: &[&Event<'_>]) -> Result<bool, Error> {
        if plan.velo.is_some() {
            let banks: Vec<&VeloBanks<'_>> = events.iter().map(|event| &event.velo).collect();
            match self.velo.fill(plan.job.layout, &banks) {
                Err(VeloError::DoesNotFit) => return Ok(false),
                other => other?,
            }
        }
        self.events = events.len();
        for (index, event) in events.iter().enumerate() {
            let odin = event.odin();
            self.state[1 + index] = event.status();
            self.event_numbers[index] = odin.event;
            for (column, field) in self.odin.iter_mut().zip(ODIN_FIELDS) {
                if let Some(column) = column {
                    column[index] = field(&odin);
                }
            }
        }
        Ok(true)
    }
}
