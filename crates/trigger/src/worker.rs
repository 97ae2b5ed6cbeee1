//! One stream and its arena: runs a batch through every stage.

use std::sync::Arc;

use hadrix_abi::{ConstPtr, Opaque};
use hadrix_event_model::Fault;
use hadrix_event_model::device::batch::{BATCH_WRONG_VIEW_SIZE, Batch, FAULT_CONTAINER_FULL};
use hadrix_reconstruction::{Buffers as StageBuffers, DeviceMep, Reconstructed};
use hadrix_runtime::{Arena, Buffer, HostBuffer, Stream};
use hadrix_selections::{EventData, Gathered, Row, SelectorBuffers, TableMemory};
use hadrix_tables::Rows;

use crate::batch::HostBatch;
use crate::event::Event;
use crate::plan::Plan;
use crate::variables::{EVENT_VARIABLES, ODIN_FIELDS, Origin, VELO_TRACKS, velo_tracks_data};
use crate::{Error, FillInput, Filler};

/// Everything that a stream has on the device.
#[derive(Debug)]
pub(crate) struct Buffers {
    /// The batch's flags, then each event's status.
    state: Buffer<u32>,
    event_numbers: Buffer<u64>,
    odin: [Buffer<u32>; ODIN_FIELDS.len()],
    stages: StageBuffers,
    fillers: Vec<Box<dyn Filler>>,
    selector: SelectorBuffers,
}

impl Buffers {
    pub fn new(plan: &Plan, arena: &mut Arena, max_events: usize) -> Result<Self, Error> {
        let lines = plan.selector.lines();
        let (state, event_numbers) = (arena.buffer(1 + max_events), arena.buffer(max_events));
        let odin: [Buffer<u32>; _] = std::array::from_fn(|_| arena.buffer(max_events));
        let stages = StageBuffers::with_containers(plan.stages(), &plan.containers.list, arena, max_events);

        let column = |origin: Origin| -> ConstPtr<Opaque> {
            match origin {
                Origin::EventNumber => event_numbers.const_ptr().cast(),
                Origin::Odin(field) => odin[field].const_ptr().cast(),
                Origin::Count(stage) => stages.counts(stage).map_or(ConstPtr::NULL, ConstPtr::cast),
                Origin::Objects(name) => (plan.containers.place_of(name).and_then(|place| stages.container(place)))
                    .map_or(ConstPtr::NULL, |it| ConstPtr::from(it.table().counts).cast()),
                Origin::PassesGec => stages.passes_gec().map_or(ConstPtr::NULL, ConstPtr::cast),
            }
        };
        let events = EventData {
            capacity: max_events,
            runs: odin[0].const_ptr(),
            event_numbers: event_numbers.const_ptr(),
            columns: EVENT_VARIABLES.map(|(.., origin)| column(origin)).into(),
        };

        let mut containers = vec![velo_tracks_data(&stages).filter(|_| lines.uses_container(VELO_TRACKS))];
        let kinds = &lines.catalog().containers;
        for (index, kind) in kinds[..kinds.len() - plan.extensions.len()].iter().enumerate().skip(VELO_TRACKS + 1) {
            let place = plan.containers.place_of(&kind.name).filter(|_| lines.uses_container(index));
            containers.push(place.and_then(|place| Some(plan.containers.data(place, stages.container(place)?))));
        }
        let mut fillers = Vec::new();
        for (extension, module) in plan.job.extensions.iter().zip(&plan.extensions) {
            let filler = module.as_ref().map(|module| extension.allocate(module, arena, max_events)).transpose()?;
            containers.push(filler.as_ref().map(|filler| filler.data()));
            fillers.extend(filler);
        }
        let mut selector = plan.selector.buffers(arena, events, containers)?;
        plan.containers.join_views(lines, &stages, &mut selector)?;
        Ok(Self { state, event_numbers, odin, stages, fillers, selector })
    }
}

#[derive(Debug)]
pub(crate) struct Worker {
    /// First, so that on a drop it waits for its work before any memory goes.
    stream: Stream,
    buffers: Buffers,
    /// The copy of `buffers.state` after the last batch.
    state: HostBuffer<u32>,
    table_memory: TableMemory,
    pub max_events: usize,
}

impl Worker {
    pub fn new(plan: &Plan, max_events: usize) -> Result<Self, Error> {
        Ok(Self {
            stream: plan.stream()?,
            buffers: Arena::build(&plan.device, |arena| Buffers::new(plan, arena, max_events))??,
            state: HostBuffer::new(&plan.device, 1 + max_events)?,
            table_memory: TableMemory::default(),
            max_events,
        })
    }

    /// Copies a batch to the device, runs every kernel and copies the results back. Returns false if a pool ran out,
    /// which voids them.
    pub fn run(&mut self, plan: &Plan, batch: &HostBatch) -> Result<bool, Error> {
        let Self { stream, buffers, state, .. } = self;
        plan.timed(stream, |stream| -> Result<(), Error> {
            // SAFETY: everything stays borrowed until the stream is idle, also if queueing fails half way.
            let queued = unsafe { Self::enqueue(plan, stream, batch, buffers, state) };
            let idle = stream.wait();
            queued?;
            idle?;
            Ok(plan.selector.finish(stream, &mut buffers.selector)?)
        })??;
        if self.state[0] & BATCH_WRONG_VIEW_SIZE != 0 {
            return Err(Error::Job("a container's views are larger than the size that it declares".to_owned()));
        }
        Ok(self.state[0] == 0)
    }

    /// # Safety
    /// All the arguments must stay alive and untouched until the stream has been waited for.
    unsafe fn enqueue(
        plan: &Plan,
        stream: &mut Stream,
        host: &HostBatch,
        buffers: &mut Buffers,
        state: &mut [u32],
    ) -> Result<(), Error> {
        let events = host.events;
        let batch = Batch { flags: buffers.state.ptr(), status: buffers.state.ptr().offset(1) };
        // SAFETY: the caller's promise. `Buffers::new` described this memory to each stage, and each stage is queued
        // after those whose columns it reads.
        unsafe {
            stream.upload(&mut buffers.state, &host.state[..=events])?;
            stream.upload(&mut buffers.event_numbers, &host.event_numbers[..events])?;
            for (column, values) in buffers.odin.iter_mut().zip(&host.odin) {
                stream.upload(column, values.as_ref().map_or(&[], |values| &values[..events]))?;
            }
            if let Some((reconstruction, input)) = plan.reconstruction.as_ref().zip(host.input.as_ref()) {
                reconstruction.enqueue(stream, input, &mut buffers.stages, batch)?;
            }
            if let Some((velo_hits, velo_tracks)) = buffers.stages.velo_hits().zip(buffers.stages.velo_tracks()) {
                let input = FillInput {
                    batch,
                    events: events as u32,
                    velo_hits,
                    velo_tracks,
                    velo_track_views: buffers.selector.views(VELO_TRACKS),
                };
                for filler in &mut buffers.fillers {
                    filler.enqueue(stream, &input)?;
                }
            }
            plan.selector.enqueue(stream, &mut buffers.selector, batch, events as u32)?;
            stream.download(&mut state[..=events], &buffers.state, 0)?;
        }
        Ok(())
    }

    /// Runs as many of the first `events` as fit in one batch, at least one, and returns how many that is.
    /// With `mep`, they are consecutive events of that. `is_filled` says that `batch` holds them all already.
    pub fn run_some(
        &mut self,
        plan: &Plan,
        batch: &mut HostBatch,
        events: &[&Event<'_>],
        mep: Option<&Arc<DeviceMep>>,
        mut is_filled: bool,
    ) -> Result<usize, Error> {
        let mut count = events.len().min(self.max_events);
        while !((std::mem::take(&mut is_filled) || batch.fill(plan, &events[..count], mep)?)
            && self.run(plan, batch)?)
        {
            if count > 1 {
                count = count.div_ceil(2);
                continue;
            }
            // The built-in pools hold any one event, so it is an extension's that does not.
            batch.state[1] = Fault::status(FAULT_CONTAINER_FULL, 0);
            return if self.run(plan, batch)? { Ok(1) } else { Err(events[0].error("it does not fit in a batch")) };
        }
        Ok(count)
    }

    /// The fault and the selections of each of the `events` events of the last batch.
    pub fn results<'a>(&'a self, plan: &'a Plan, events: usize) -> impl Iterator<Item = (Option<Fault>, Gathered<'a>)> {
        (0..events).map(|event| {
            let gathered = plan.selector.gathered(&self.buffers.selector, event);
            (Fault::from_status(self.state[1 + event]), gathered.expect("a batch that was not flagged has every event"))
        })
    }

    /// Appends the candidates of the last batch, which [`run_some`](Self::run_some) ran, if the job has a table of
    /// them. Returns their number.
    pub fn read_candidates(&mut self, plan: &Plan, events: usize, into: &mut Rows) -> Result<u64, Error> {
        let Some(candidates) = &plan.candidates else { return Ok(0) };
        let mut rows = 0;
        let encode = |row: Row<'_>| candidates.encode(into, row).map(|()| rows += 1);
        let Self { stream, buffers, table_memory, .. } = self;
        // SAFETY: nothing has touched the arena since that batch, and the plan runs the stage of each event column.
        unsafe { candidates.table.read(&plan.selector, stream, &buffers.selector, table_memory, events, encode) }?;
        Ok(rows)
    }

    /// Appends the hits and tracks of the last batch.
    pub fn read_back(&mut self, events: usize, into: &mut Reconstructed) -> Result<(), Error> {
        Ok(self.buffers.stages.read(&mut self.stream, events, into)?)
    }
}
