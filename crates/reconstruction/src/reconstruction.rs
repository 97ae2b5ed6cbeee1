//! The kernels of some stages on one device, and the order in which they run.

use std::thread;

use hadrix_abi::ConstPtr;
use hadrix_detector::Geometry;
use hadrix_event_model::device::batch::Batch;
use hadrix_event_model::device::raw::DecodeInput;
use hadrix_event_model::{Detector, Fault};
use hadrix_raw_layout::layout::Layout;
use hadrix_raw_layout::{Bank, SourceRule, mep};
use hadrix_runtime::{Arena, Device, Program, Stream};

use crate::banks::Picker;
use crate::buffers::needed;
use crate::containers::{self, LongSearch};
use crate::front::Front;
use crate::launch::{Launch, joined};
use crate::muon::Muon;
use crate::scifi::SciFi;
use crate::tracking::Tracking;
use crate::ut::Ut;
use crate::velo::Velo;
use crate::{Banks, Buffers, Container, Error, Input, Reconstructed, Stage, Stages};

/// The most events that [`Reconstruction::reconstruct`] takes memory for at once.
const EVENTS_AT_ONCE: usize = 64;

/// The kernels and the geometry of some stages on one device. Any number of threads can share it.
#[derive(Debug)]
pub struct Reconstruction {
    pub(crate) device: Device,
    stages: Stages,
    containers: Vec<Container>,
    picker: Picker,
    pub(crate) front: Front,
    pub(crate) velo: Option<Velo>,
    pub(crate) ut: Option<Ut>,
    pub(crate) scifi: Option<SciFi>,
    pub(crate) muon: Option<Muon>,
    pub(crate) tracking: Option<Tracking>,
    pub(crate) long_search: Option<LongSearch>,
    /// The sign of the magnet's field, if there are containers.
    pub(crate) polarity: f32,
}

impl Reconstruction {
    /// All the CUDA C that it may compile for a GPU.
    #[doc(hidden)]
    pub fn programs() -> Vec<Program> {
        let single = [Front::program(), Ut::program(), SciFi::program(), Muon::program(), Tracking::program()];
        single.into_iter().chain(Velo::programs()).chain(LongSearch::programs()).collect()
    }

    /// Loads the kernels and the geometry of `stages`. Their programs compile side by side.
    ///
    /// # Errors
    /// [`Error::Geometry`], which names the file, if a stage needs what the geometry lacks.
    pub fn new(device: &Device, geometry: &Geometry, stages: Stages) -> Result<Self, Error> {
        Self::with_containers(device, geometry, stages, &[])
    }

    /// Likewise, with `containers` too, and the stages that they need.
    ///
    /// # Errors
    /// [`Error::Container`] too, for one that fails its [check](Container::check).
    pub fn with_containers(
        device: &Device,
        geometry: &Geometry,
        stages: Stages,
        containers: &[Container],
    ) -> Result<Self, Error> {
        let polarity = containers::check(containers, geometry)?;
        let stages = containers.iter().fold(stages, |stages, container| container.add_needs(stages));
        let has_long_tracks = containers.iter().any(|container| matches!(container, Container::LongTracks(_)));
        thread::scope(|scope| {
            let long_search = has_long_tracks.then(|| scope.spawn(|| LongSearch::load(device)));
            let tracking = stages.contains(Stage::VeloStates).then(|| scope.spawn(|| Tracking::load(device)));
            let velo = stages.contains(Stage::VeloHits).then(|| scope.spawn(|| Velo::load(device, geometry)));
            let ut = stages.contains(Stage::UtHits).then(|| scope.spawn(|| Ut::load(device, geometry)));
            let scifi = stages.contains(Stage::SciFiHits).then(|| scope.spawn(|| SciFi::load(device, geometry)));
            let muon = stages.contains(Stage::MuonHits).then(|| scope.spawn(|| Muon::load(device, geometry)));
            Ok(Self {
                device: device.clone(),
                stages,
                containers: containers.to_vec(),
                polarity,
                picker: Picker::new(geometry, stages),
                front: Front::load(device)?,
                velo: velo.map(joined).transpose()?,
                ut: ut.map(joined).transpose()?,
                scifi: scifi.map(joined).transpose()?,
                muon: muon.map(joined).transpose()?,
                tracking: tracking.map(joined).transpose()?,
                long_search: long_search.map(joined).transpose()?,
            })
        })
    }

    /// The stages that it runs.
    pub fn stages(&self) -> Stages {
        self.stages
    }

    /// The containers that it fills.
    pub fn containers(&self) -> &[Container] {
        &self.containers
    }

    /// Picks, in one pass over all the banks of an event, those that the stages read. Without a `rule`, the event
    /// itself suggests one.
    ///
    /// # Errors
    /// [`Error::UnknownVersion`] or [`Error::WrongCabling`] if a detector's banks agree on a version that cannot be
    /// decoded.
    #[doc(hidden)]
    pub fn banks_of<'a>(
        &self,
        event: impl Iterator<Item = Bank<'a>> + Clone,
        rule: Option<SourceRule>,
    ) -> Result<Banks<'a>, Error> {
        self.picker.pick(event, rule)
    }

    /// What stands for each event of `slice`, if they are all sound and alike. It looks at no single fragment, and
    /// suits only [`Input::point_into`].
    #[doc(hidden)]
    pub fn banks_of_each_in(&self, slice: &mep::Slice, rule: Option<SourceRule>) -> Option<Banks<'static>> {
        self.picker.pick_for_each_in(slice, rule)
    }

    /// Queues the copy of `input` to the device, and the kernels.
    ///
    /// # Errors
    /// [`Error::DoesNotFit`] if `input` is empty or too large for `buffers`, or if either is for other stages.
    ///
    /// # Safety
    /// - `batch` must point to device memory with a flags word and a status for each event of `input`.
    /// - `buffers`, `stream` and any MEP that `input` points into must be of this reconstruction's device.
    /// - `self`, `input`, `buffers` and what `batch` points to must stay alive, and `input` unchanged, until the
    ///   stream has been waited for.
    #[doc(hidden)]
    pub unsafe fn enqueue(
        &self,
        stream: &mut Stream,
        input: &Input,
        buffers: &mut Buffers,
        batch: Batch,
    ) -> Result<(), Error> {
        let suits = |&(events, _): &(usize, _)| {
            events <= buffers.max_events
                && [input.stages, buffers.stages] == [self.stages; 2]
                && buffers.containers.iter().map(|(asked, _)| asked).eq(&self.containers)
        };
        let (events, bytes) = input.to_copy().filter(suits).ok_or(Error::DoesNotFit)?;
        let passes_gec = self.stages.gec_limit().and(buffers.passes_gec()).unwrap_or(ConstPtr::NULL);
        let inputs = Detector::ALL.map(|detector| DecodeInput {
            batch,
            raw: input.arrays(detector, buffers.raw.const_ptr()).unwrap_or_else(bytemuck::Zeroable::zeroed),
            bank_type: input.formats[detector as usize].0.0.into(),
            passes_gec,
        });
        stream.zero(&mut buffers.held.counters, buffers.held.pools)?;
        let launch = &mut Launch { stream, batch, events: events as u32, inputs };
        // SAFETY: the caller's promise. The packer or the index made each detector's four arrays, and each stage is
        // queued after those that it needs.
        unsafe {
            launch.stream.upload(&mut buffers.raw, bytes)?;
            self.stages.iter().try_for_each(|stage| match stage {
                Stage::GecCount => self.front.count(launch, needed(&buffers.gec), self.stages.gec_limit()),
                Stage::VeloHits => needed(&self.velo).decode(launch, needed(&buffers.velo_hits)),
                Stage::UtHits => needed(&self.ut).decode(launch, needed(&buffers.ut_hits)),
                Stage::SciFiHits => needed(&self.scifi).decode(launch, needed(&buffers.scifi_hits)),
                Stage::MuonHits => needed(&self.muon).decode(launch, needed(&buffers.muon_hits)),
                Stage::VeloTracks => needed(&self.velo).track(launch, needed(&buffers.velo_tracks)),
                Stage::VeloStates => self.filter_velo(launch, buffers),
                Stage::PrimaryVertices => self.find_primaries(launch, buffers),
                Stage::UtMatches => self.match_ut(launch, buffers),
            })?;
            buffers.containers.iter().try_for_each(|(_, container)| container.fill(launch, self, buffers))
        }
    }

    /// Reconstructs events, given all the banks of each, and returns the results in host memory.
    ///
    /// `layout` is how the banks lie on the device, and does not change the results. An event that is corrupt or too
    /// large is no error, but has a [fault](Reconstructed::faults).
    ///
    /// # Errors
    /// [`Error::UnknownVersion`] or [`Error::WrongCabling`] for banks that cannot be decoded, and [`Error::Device`].
    pub fn reconstruct<'a, Event>(
        &self,
        layout: Layout,
        events: impl IntoIterator<Item = Event>,
    ) -> Result<Reconstructed, Error>
    where
        Event: Iterator<Item = Bank<'a>> + Clone,
    {
        let events = events.into_iter().map(|event| self.banks_of(event, None)).collect::<Result<Vec<_>, _>>()?;
        let events: Vec<&Banks<'a>> = events.iter().collect();
        let room = events.len().clamp(1, EVENTS_AT_ONCE);
        let mut input = Input::new(self, room)?;
        let (mut buffers, mut state) = Arena::build(&self.device, |arena| {
            (Buffers::with_containers(self.stages, &self.containers, arena, room), arena.buffer::<u32>(1 + room))
        })?;
        // Declared last, so that after an error it waits for its work before the buffers go.
        let mut stream = self.device.stream()?;
        let batch = Batch { flags: state.ptr(), status: state.ptr().offset(1) };

        let mut found = Reconstructed::default();
        let mut pending: Vec<&[&Banks<'a>]> = events.chunks(room).rev().collect();
        while let Some(part) = pending.pop() {
            let words = match input.fill(layout, part) {
                Err(Error::DoesNotFit) => None,
                filled => {
                    filled?;
                    let start: Vec<u32> = [0].into_iter().chain(part.iter().map(|event| event.status())).collect();
                    stream.write(&mut state, &start)?;
                    // SAFETY: `state` has a word for each event, and reading it waits for the stream.
                    unsafe { self.enqueue(&mut stream, &input, &mut buffers, batch) }?;
                    Some(stream.read(&state, 0..start.len())?)
                }
            };
            match words.as_deref() {
                Some([0, statuses @ ..]) => {
                    buffers.read(&mut stream, part.len(), &mut found)?;
                    found.faults.extend(statuses.iter().copied().map(Fault::from_status));
                }
                _ if part.len() == 1 => return Err(Error::DoesNotFit),
                _ => pending.extend([&part[part.len() / 2..], &part[..part.len() / 2]]),
            }
        }
        Ok(found)
    }
}
