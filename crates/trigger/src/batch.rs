//! A batch in host memory, ready to copy to the device.

use std::sync::Arc;

use hadrix_raw_layout::layout::Layout;
use hadrix_reconstruction::{Banks, DeviceMep, Error as ReconstructionError, Input};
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
    /// Its banks, unless the plan reconstructs nothing.
    pub input: Option<Input>,
    /// Whether its banks are in a whole MEP on the device, and need no copy.
    pub is_in_mep: bool,
}

impl HostBatch {
    /// An empty batch for workers that take `max_events`.
    pub fn new(plan: &Plan, max_events: usize) -> Result<Self, Error> {
        let odin =
            plan.odin_fields.iter().map(|needed| needed.then(|| HostBuffer::new(&plan.device, max_events)).transpose());
        Ok(Self {
            events: 0,
            is_in_mep: false,
            state: HostBuffer::new(&plan.device, 1 + max_events)?,
            event_numbers: HostBuffer::new(&plan.device, max_events)?,
            odin: odin.collect::<Result<_, _>>()?,
            input: plan.reconstruction.as_ref().map(|it| Input::new(it, max_events)).transpose()?,
        })
    }

    pub fn max_events(&self) -> usize {
        self.event_numbers.len()
    }

    /// Replaces the contents, or returns false if the events cannot share a batch.
    pub fn fill(&mut self, plan: &Plan, events: &[&Event<'_>], mep: Option<&Arc<DeviceMep>>) -> Result<bool, Error> {
        match self.fill_input(plan, events, mep) {
            Err(ReconstructionError::DoesNotFit) => return Ok(false),
            other => other?,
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

    fn fill_input(
        &mut self,
        plan: &Plan,
        events: &[&Event<'_>],
        mep: Option<&Arc<DeviceMep>>,
    ) -> Result<(), ReconstructionError> {
        let Some(input) = &mut self.input else { return Ok(()) };
        let banks: Vec<&Banks<'_>> = events.iter().map(|event| &event.banks).collect();
        let first = events.first().and_then(|event| event.raw.place_in_packet());
        // An event without ODIN is not decoded, so its banks must not be seen.
        self.is_in_mep = match mep.zip(first).filter(|_| events.iter().all(|event| event.odin.is_ok())) {
            Some((mep, first)) => input.point_into(mep, first, &banks)?,
            None => false,
        };
        let nearest = if first.is_some() { Layout::Mep } else { Layout::Allen };
        if self.is_in_mep { Ok(()) } else { input.fill(plan.job.layout.unwrap_or(nearest), &banks) }
    }
}
