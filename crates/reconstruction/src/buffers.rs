//! The device memory in which one stream reconstructs its batches, and the results that come back from it.

use hadrix_abi::ConstPtr;
use hadrix_event_model::device::muon::MuonHitArrays;
use hadrix_event_model::device::scifi::SciFiHitArrays;
use hadrix_event_model::device::ut::UtHitArrays;
use hadrix_event_model::device::velo::{VeloHitArrays, VeloTrackColumns};
use hadrix_event_model::{Fault, MuonHits, SciFiHits, UtHits, VeloHits, VeloTracks};
use hadrix_runtime::{Arena, Buffer, Stream};

use crate::front::GecBuffers;
use crate::input::raw_capacity;
use crate::muon::MuonBuffers;
use crate::scifi::SciFiBuffers;
use crate::scratch::{Held, Scratch};
use crate::ut::UtBuffers;
use crate::velo::{VeloHitBuffers, VeloTrackBuffers};
use crate::{Error, Stage, Stages};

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
    /// What was wrong with each event, if anything. An event with a fault has no tracks, and no hits from the decoder
    /// that found the fault or from later ones. [`Buffers::read`] leaves this to its caller, who has the statuses.
    pub faults: Vec<Option<Fault>>,
}

/// One stream's device memory for some stages. Each accessor gives `None` unless its stage is among them.
#[derive(Debug)]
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
}

impl Buffers {
    /// Takes room from `arena` for batches of up to `max_events`.
    pub fn new(stages: Stages, arena: &mut Arena, max_events: usize) -> Self {
        let (mut scratch, has) = (Scratch::new(arena, max_events), |stage| stages.contains(stage));
        let raw = scratch.buffer(raw_capacity(stages, max_events));
        let gec = has(Stage::GecCount).then(|| GecBuffers::new(&mut scratch));
        let velo_hits = has(Stage::VeloHits).then(|| VeloHitBuffers::new(&mut scratch));
        let ut_hits = has(Stage::UtHits).then(|| UtBuffers::new(&mut scratch));
        let scifi_hits = has(Stage::SciFiHits).then(|| SciFiBuffers::new(&mut scratch));
        let muon_hits = has(Stage::MuonHits).then(|| MuonBuffers::new(&mut scratch));
        let velo_tracks = has(Stage::VeloTracks).then(|| VeloTrackBuffers::new(&mut scratch, needed(&velo_hits)));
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
        }
    }

    /// The column with each event's number of the objects that `stage` makes, or with its count for the global event
    /// cut.
    pub fn counts(&self, stage: Stage) -> Option<ConstPtr<u32>> {
        let counts = match stage {
            Stage::GecCount => self.gec.as_ref()?.counts.ptr(),
            Stage::VeloHits => self.velo_hits()?.counts,
            Stage::UtHits => self.ut_hits()?.counts,
            Stage::SciFiHits => self.scifi_hits()?.counts,
            Stage::MuonHits => self.muon_hits()?.counts,
            Stage::VeloTracks => self.velo_tracks()?.counts,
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

    /// Appends the results of the last batch, which had `events` events and did not fill its pools.
    pub fn read(&self, stream: &mut Stream, events: usize, into: &mut Reconstructed) -> Result<(), Error> {
        self.stages.iter().try_for_each(|stage| match stage {
            Stage::GecCount => needed(&self.gec).read(stream, events, into),
            Stage::VeloHits => needed(&self.velo_hits).read(stream, events, &mut into.velo_hits),
            Stage::UtHits => needed(&self.ut_hits).read(stream, events, &mut into.ut_hits),
            Stage::SciFiHits => needed(&self.scifi_hits).read(stream, events, &mut into.scifi_hits),
            Stage::MuonHits => needed(&self.muon_hits).read(stream, events, &mut into.muon_hits),
            Stage::VeloTracks => needed(&self.velo_tracks).read(stream, events, &mut into.velo_tracks),
        })
    }
}

/// The kernels or the buffers of a stage that is among those to run.
pub(crate) fn needed<T>(part: &Option<T>) -> &T {
    part.as_ref().expect("a set of stages has kernels and buffers for each, and for all that they need")
}
