//! The device memory in which one stream reconstructs its batches, and the results that come back from it.

use hadrix_abi::ConstPtr;
use hadrix_event_model::device::muon::MuonHitArrays;
use hadrix_event_model::device::scifi::SciFiHitArrays;
use hadrix_event_model::device::tracks::PrimaryVertexArrays;
use hadrix_event_model::device::ut::UtHitArrays;
use hadrix_event_model::device::velo::{VeloHitArrays, VeloTrackColumns};
use hadrix_event_model::{
    Fault, MuonHits, PerEvent, PrimaryVertex, SciFiHits, Tracks, UtHits, VeloHits, VeloTracks, Vertices,
};
use hadrix_runtime::{Arena, Buffer, Stream};

use crate::containers::ContainerBuffers;
use crate::front::GecBuffers;
use crate::input::raw_capacity;
use crate::muon::MuonBuffers;
use crate::scifi::SciFiBuffers;
use crate::scratch::{Held, Scratch};
use crate::tracking::{MatchBuffers, PrimaryBuffers, StateBuffers};
use crate::ut::UtBuffers;
use crate::velo::{VeloHitBuffers, VeloTrackBuffers};
use crate::{Container, Error, Objects, OnDevice, Stage, Stages};

/// What was found, event by event. What belongs to a stage that did not run has no events.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reconstructed {
    /// The count on which the global event cut acts.
    pub gec_counts: Vec<u32>,
    /// Whether the event passed that cut, as every event does if there is no limit.
    pub passes_gec: Vec<bool>,
    /// The VELO's clusters.
    pub velo_hits: VeloHits,
    /// The UT's clusters.
    pub ut_hits: UtHits,
    /// The SciFi's clusters.
    pub scifi_hits: SciFiHits,
    /// The muon stations' hits.
    pub muon_hits: MuonHits,
    /// The VELO's tracks.
    pub velo_tracks: VeloTracks,
    /// The collisions, in ascending z.
    pub primary_vertices: PerEvent<PrimaryVertex>,
    /// What each container holds, in the order in which they were asked for.
    pub containers: Vec<Objects>,
    /// What was wrong with each event, if anything. An event with a fault has nothing from the stage
    /// that found the fault or from later ones.
    pub faults: Vec<Option<Fault>>,
}

impl Reconstructed {
    /// The container at `place`, if it holds tracks.
    pub fn tracks(&self, place: usize) -> Option<&Tracks> {
        if let Objects::Tracks(tracks) = self.containers.get(place)? { Some(tracks) } else { None }
    }

    /// The container at `place` with that of its tracks, if it holds vertices.
    pub fn vertices(&self, place: usize) -> Option<Vertices<'_>> {
        let Objects::Vertices { tracks, vertices } = self.containers.get(place)? else { return None };
        Some(Vertices::new(vertices, self.tracks(*tracks)?))
    }
}

/// One stream's device memory for some stages. Each accessor gives `None` unless its stage is among them.
#[derive(Debug)]
#[doc(hidden)]
pub struct Buffers {
    pub(crate) stages: Stages,
    pub(crate) max_events: usize,
    pub(crate) raw: Buffer<u8>,
    pub(crate) held: Held,
    pub(crate) gec: Option<GecBuffers>,
    pub(crate) velo_hits: Option<VeloHitBuffers>,
    pub(crate) ut_hits: Option<UtBuffers>,
    pub(crate) scifi_hits: Option<SciFiBuffers>,
    pub(crate) muon_hits: Option<MuonBuffers>,
    pub(crate) velo_tracks: Option<VeloTrackBuffers>,
    pub(crate) velo_states: Option<StateBuffers>,
    pub(crate) primaries: Option<PrimaryBuffers>,
    pub(crate) ut_matches: Option<MatchBuffers>,
    pub(crate) containers: Vec<(Container, ContainerBuffers)>,
}

impl Buffers {
    /// Takes room from `arena` for batches of up to `max_events`.
    pub fn new(stages: Stages, arena: &mut Arena, max_events: usize) -> Self {
        Self::with_containers(stages, &[], arena, max_events)
    }

    /// Likewise, for a reconstruction's containers too.
    ///
    /// # Panics
    /// If there are more than [`Container::MOST`], which no reconstruction has.
    pub fn with_containers(stages: Stages, containers: &[Container], arena: &mut Arena, max_events: usize) -> Self {
        let stages = containers.iter().fold(stages, |stages, container| container.add_needs(stages));
        let (mut scratch, has) = (Scratch::new(arena, max_events), |stage| stages.contains(stage));
        let raw = scratch.buffer(raw_capacity(stages, max_events));
        let gec = has(Stage::GecCount).then(|| GecBuffers::new(&mut scratch));
        let velo_hits = has(Stage::VeloHits).then(|| VeloHitBuffers::new(&mut scratch));
        let ut_hits = has(Stage::UtHits).then(|| UtBuffers::new(&mut scratch));
        let scifi_hits = has(Stage::SciFiHits).then(|| SciFiBuffers::new(&mut scratch));
        let muon_hits = has(Stage::MuonHits).then(|| MuonBuffers::new(&mut scratch));
        let velo_tracks = has(Stage::VeloTracks).then(|| VeloTrackBuffers::new(&mut scratch, needed(&velo_hits)));
        let tracks = velo_tracks.as_ref().map_or(0, VeloTrackBuffers::capacity);
        let velo_states = has(Stage::VeloStates).then(|| StateBuffers::new(&mut scratch, tracks));
        let primaries = has(Stage::PrimaryVertices).then(|| PrimaryBuffers::new(&mut scratch, tracks));
        let ut_matches =
            has(Stage::UtMatches).then(|| MatchBuffers::new(&mut scratch, tracks, needed(&ut_hits).capacity()));
        let containers = containers
            .iter()
            .map(|&container| (container, ContainerBuffers::new(&mut scratch, container, &velo_tracks, &scifi_hits)))
            .collect();
        Self {
            stages,
            max_events,
            raw,
            held: scratch.finish(),
            gec,
            velo_hits,
            ut_hits,
            scifi_hits,
            muon_hits,
            velo_tracks,
            velo_states,
            primaries,
            ut_matches,
            containers,
        }
    }

    /// The column with each event's number of the objects that `stage` makes, or with its count for the global event
    /// cut. The stages that add to VELO tracks count those.
    pub fn counts(&self, stage: Stage) -> Option<ConstPtr<u32>> {
        let counts = match stage {
            Stage::GecCount => self.gec.as_ref()?.counts.ptr(),
            Stage::VeloHits => self.velo_hits()?.counts,
            Stage::UtHits => self.ut_hits()?.counts,
            Stage::SciFiHits => self.scifi_hits()?.counts,
            Stage::MuonHits => self.muon_hits()?.counts,
            Stage::VeloTracks | Stage::VeloStates | Stage::UtMatches => self.velo_tracks()?.counts,
            Stage::PrimaryVertices => self.primary_vertices()?.counts,
        };
        Some(counts.into())
    }

    /// The column that is 1 for an event that passes the global event cut, and 0 for any other.
    pub fn passes_gec(&self) -> Option<ConstPtr<u32>> {
        Some(self.gec.as_ref()?.passes.const_ptr())
    }

    /// Where the VELO's hits are on the device.
    pub fn velo_hits(&self) -> Option<VeloHitArrays> {
        Some(self.velo_hits.as_ref()?.decode.out)
    }

    /// Where the UT's hits are.
    pub fn ut_hits(&self) -> Option<UtHitArrays> {
        Some(self.ut_hits.as_ref()?.decode.out)
    }

    /// Where the SciFi's hits are.
    pub fn scifi_hits(&self) -> Option<SciFiHitArrays> {
        Some(self.scifi_hits.as_ref()?.decode.out)
    }

    /// Where the muon stations' hits are.
    pub fn muon_hits(&self) -> Option<MuonHitArrays> {
        Some(self.muon_hits.as_ref()?.decode.out)
    }

    /// Where the VELO's tracks are.
    pub fn velo_tracks(&self) -> Option<VeloTrackColumns> {
        Some(self.velo_tracks.as_ref()?.fit.out)
    }

    /// The length of each column of VELO tracks.
    pub fn velo_track_capacity(&self) -> Option<usize> {
        Some(self.velo_tracks.as_ref()?.capacity())
    }

    /// Where the primary vertices are.
    pub fn primary_vertices(&self) -> Option<PrimaryVertexArrays> {
        Some(self.primaries.as_ref()?.args.out)
    }

    /// Where the container at `place` is.
    pub fn container(&self, place: usize) -> Option<OnDevice> {
        Some(self.containers.get(place)?.1.on_device())
    }

    /// Appends the results of the last batch, which had `events` events and did not fill its pools. The faults are left
    /// to the caller, who has the statuses.
    pub fn read(&self, stream: &mut Stream, events: usize, into: &mut Reconstructed) -> Result<(), Error> {
        self.stages.iter().try_for_each(|stage| match stage {
            Stage::GecCount => needed(&self.gec).read(stream, events, into),
            Stage::VeloHits => needed(&self.velo_hits).read(stream, events, &mut into.velo_hits),
            Stage::UtHits => needed(&self.ut_hits).read(stream, events, &mut into.ut_hits),
            Stage::SciFiHits => needed(&self.scifi_hits).read(stream, events, &mut into.scifi_hits),
            Stage::MuonHits => needed(&self.muon_hits).read(stream, events, &mut into.muon_hits),
            Stage::VeloTracks => needed(&self.velo_tracks).read(stream, events, &mut into.velo_tracks),
            Stage::PrimaryVertices => needed(&self.primaries).read(stream, events, &mut into.primary_vertices),
            Stage::VeloStates | Stage::UtMatches => Ok(()),
        })?;
        let containers = self.containers.iter().map(|(_, container)| container);
        into.containers.extend(containers.clone().skip(into.containers.len()).map(ContainerBuffers::no_objects));
        containers
            .zip(&mut into.containers)
            .try_for_each(|(container, into)| container.read(stream, events, self, into))
    }
}

/// The kernels or the buffers of a stage that is among those to run.
pub(crate) fn needed<T>(part: &Option<T>) -> &T {
    part.as_ref().expect("a set of stages has kernels and buffers for each, and for all that they need")
}
