//! Drives the reconstruction as the trigger's workers do, with memory that is taken once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use hadrix_event_model::Fault;
use hadrix_event_model::device::batch::Batch;
use hadrix_raw_layout::any::Event;
use hadrix_raw_layout::layout::Layout;
use hadrix_raw_layout::mep::Packet;
use hadrix_reconstruction::{Banks, Buffers, DeviceMep, Error, Input, Reconstructed, Reconstruction};
use hadrix_runtime::{Arena, Buffer, Checks, Device, Stream};

use super::{MOST_EVENTS, Setup};

/// How the banks get to the decoder.
#[derive(Clone, Copy, PartialEq)]
pub enum Feed {
    /// Copied one by one.
    Packed(Layout),
    /// Each MDF event's in one piece, or a whole packet. As in the trigger, those that cannot go so are packed.
    AsStored,
}

struct Rig {
    stream: Stream,
    reconstruction: Reconstruction,
    input: Input,
    buffers: Buffers,
    /// The batch's flags, then each event's status.
    state: Buffer<u32>,
}

thread_local! {
    /// For each setup, at each width of vectors.
    static RIGS: RefCell<BTreeMap<(Setup, u32), Rig>> = RefCell::default();
}

/// Events of a packet must be its first ones. Gives nothing if a bank version has no decoder or no cabling.
pub fn reconstruct(setup: Setup, events: &[Event], feed: Feed, most_lanes: u32) -> Option<Reconstructed> {
    let new = || Rig::new(setup, most_lanes).unwrap();
    match RIGS.with_borrow_mut(|rigs| rigs.entry((setup, most_lanes)).or_insert_with(new).reconstruct(events, feed)) {
        Err(Error::UnknownVersion { .. } | Error::WrongCabling { .. }) => None,
        found => Some(found.unwrap()),
    }
}

impl Rig {
    fn new(setup: Setup, most_lanes: u32) -> Result<Self, Error> {
        // Separate buffers let a sanitizer see their edges.
        let device = Device::cpu(1).with_checks(Checks {
            separate_buffers: true,
            block_threads: 1,
            most_lanes: Some(most_lanes),
        });
        let stages = setup.stages();
        let (buffers, state) =
            Arena::build(&device, |arena| (Buffers::new(stages, arena, MOST_EVENTS), arena.buffer(1 + MOST_EVENTS)))?;
        let reconstruction = Reconstruction::new(&device, setup.geometry(), stages)?;
        let input = Input::new(&reconstruction, MOST_EVENTS)?;
        Ok(Self { stream: device.stream()?, reconstruction, input, buffers, state })
    }

    fn reconstruct(&mut self, events: &[Event], feed: Feed) -> Result<Reconstructed, Error> {
        let picked = events.iter().map(|event| match (event, feed) {
            (Event::Mdf(event), Feed::AsStored) => {
                Ok(self.reconstruction.banks_of(event.banks(), None)?.within(event.body()))
            }
            _ => self.reconstruction.banks_of(event.banks(), None),
        });
        let mut banks = picked.collect::<Result<Vec<_>, Error>>()?;
        let (layout, whole) = match (feed, &events[0]) {
            (Feed::Packed(layout), _) => (layout, None),
            (Feed::AsStored, Event::Mdf(_)) => (Layout::Allen, None),
            (Feed::AsStored, Event::Mep(event)) => {
                let (whole, slice) = (self.upload(event.packet())?, event.packet().slices(events.len()).next());
                if let Some(each) =
                    whole.as_ref().and(slice).and_then(|slice| self.reconstruction.banks_of_each_in(&slice, None))
                {
                    banks.fill(each);
                }
                (Layout::Mep, whole)
            }
        };
        // The first event goes alone, so that the batch of the others starts within its packet.
        let (mut found, mut pending) = (Reconstructed::default(), vec![1..events.len(), 0..1]);
        while let Some(range) = pending.pop().filter(|range| !range.is_empty()) {
            let batch: Vec<&Banks<'_>> = banks[range.clone()].iter().collect();
            let is_in_place = whole.as_ref().map_or(Ok(false), |mep| self.input.point_into(mep, range.start, &batch));
            let filled = is_in_place.and_then(|it| if it { Ok(()) } else { self.input.fill(layout, &batch) });
            match filled.and_then(|()| self.run(&batch, &mut found)) {
                Err(Error::DoesNotFit) if range.len() > 1 => pending.extend(range.rev().map(|event| event..event + 1)),
                other => other?,
            }
        }
        Ok(found)
    }

    /// The packet ends where its memory does, so that a sanitizer sees any read beyond it.
    fn upload(&mut self, packet: &Packet) -> Result<Option<Arc<DeviceMep>>, Error> {
        let Some(bytes) = self.reconstruction.bytes_for(packet) else { return Ok(None) };
        let mut mep = DeviceMep::new(self.stream.device(), bytes)?;
        self.reconstruction.upload(&mut self.stream, packet, &mut mep)?;
        Ok(Some(Arc::new(mep)))
    }

    /// Runs the kernels on what the input holds, and appends their results.
    fn run(&mut self, events: &[&Banks<'_>], found: &mut Reconstructed) -> Result<(), Error> {
        let Self { stream, reconstruction, input, buffers, state } = self;
        let start: Vec<u32> = [0].into_iter().chain(events.iter().map(|event| event.status())).collect();
        stream.write(state, &start)?;
        let batch = Batch { flags: state.ptr(), status: state.ptr().offset(1) };
        // SAFETY: everything is of one device, `state` has a word for each event, and reading it waits for the stream.
        unsafe { reconstruction.enqueue(stream, input, buffers, batch) }?;
        let [0, statuses @ ..] = &stream.read(state, 0..start.len())?[..] else { return Err(Error::DoesNotFit) };
        found.faults.extend(statuses.iter().copied().map(Fault::from_status));
        buffers.read(stream, events.len(), found)
    }
}
