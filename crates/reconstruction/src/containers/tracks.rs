//! VELO-UT and long tracks.

use bytemuck::Zeroable;
use hadrix_abi::ConstPtr;
use hadrix_event_model::device::tracks::*;
use hadrix_event_model::{LhcbId, Track, Tracks};
use hadrix_kernels_cu::tracks as kernels;
use hadrix_runtime::{Buffer, Device, Function, Program, Stream};

use super::TrackSettings;
use super::table::TableBuffers;
use crate::buffers::needed;
use crate::launch::{Launch, load_both, program};
use crate::scifi::SciFiBuffers;
use crate::scratch::Scratch;
use crate::velo::VeloTrackBuffers;
use crate::{Buffers, Error, Reconstruction};

const SEED_THREADS: u32 = 256;
const CHOOSE_THREADS: u32 = 128;
const MUON_THREADS: u32 = 64;
const THREADS: u32 = 128;
const USUAL_TRACKS: usize = 160;
const USUAL_SEED_ROOM: usize = 24_000;

/// The kernels that find long tracks, which take longest to compile and so have a program each.
#[derive(Debug)]
pub(crate) struct LongSearch {
    seed: Function<LongFindArgs>,
    choose: Function<LongFindArgs>,
}

impl LongSearch {
    pub fn programs() -> [Program; 2] {
        let [seed, choose] = kernels::LONG_SOURCES;
        [program("long_seeds.cu", &[seed], 64), program("long_choice.cu", &[choose], 64)]
    }

    pub fn load(device: &Device) -> Result<Self, Error> {
        let [seeds, choice] = load_both(device, &Self::programs())?;
        Ok(Self { seed: seeds.function(&kernels::SEED_LONG)?, choose: choice.function(&kernels::CHOOSE_LONG)? })
    }
}

#[derive(Debug)]
pub(crate) struct TrackBuffers {
    pub out: TrackTable,
    table: TableBuffers<Track>,
    more_ids: Buffer<LhcbId>,
    settings: TrackSettings,
    /// For long tracks, the search's scratch.
    search: Option<LongFindArgs>,
}

impl TrackBuffers {
    /// For VELO-UT tracks, of which an event has at `most` so many.
    pub fn new(scratch: &mut Scratch<'_>, settings: TrackSettings, velo: &VeloTrackBuffers, most: u32) -> Self {
        let capacity = scratch.rows(USUAL_TRACKS, most);
        let (table, more_ids) =
            (TableBuffers::new(scratch, capacity), scratch.buffer(capacity * TRACK_MORE_IDS as usize));
        let velo_ids = velo.ids.const_ptr();
        let out = TrackTable { table: table.on_device, velo_ids, more_ids: more_ids.ptr() };
        Self { out, table, more_ids, settings, search: None }
    }

    pub fn long(
        scratch: &mut Scratch<'_>,
        settings: TrackSettings,
        velo: &VeloTrackBuffers,
        hits: &SciFiBuffers,
    ) -> Self {
        let (tracks, spare_tracks) = (velo.capacity(), scratch.events * LONG_LEAST_TRACKS as usize);
        let raised = scratch.rows(USUAL_SEED_ROOM, LONG_MAX_SEEDS);
        let search = LongFindArgs {
            hits: hits.decode.out,
            flat_x: scratch.take(hits.capacity()),
            firsts: scratch.take(hits.capacity()),
            seeds: scratch.take(hits.capacity()),
            confirmed: scratch.take(hits.capacity()),
            ratings: scratch.take(hits.capacity()),
            trials: scratch.take(hits.capacity() * LONG_TRIALS_PER_HIT as usize),
            raised_pool: scratch.pool(raised),
            raised: scratch.take(raised),
            raised_rows: scratch.take(scratch.events),
            candidate_counts: scratch.take(scratch.events),
            track_claims: scratch.take(tracks),
            listed: scratch.take(tracks),
            paths: scratch.take(tracks),
            funnels: scratch.take(tracks),
            drafts: scratch.take(scratch.events * LONG_DRAFTS as usize),
            accepted: scratch.take(tracks),
            candidates: scratch.take(tracks * LONG_CANDIDATES_PER_TRACK as usize),
            spare_candidates: scratch.take(spare_tracks * LONG_CANDIDATES_PER_TRACK as usize),
            ..Zeroable::zeroed()
        };
        Self { search: Some(search), ..Self::new(scratch, settings, velo, LONG_MAX_VELO_TRACKS) }
    }

    /// # Safety
    /// As for [`Reconstruction::enqueue`], after every stage.
    pub unsafe fn fill(&self, launch: &mut Launch<'_>, kernels: &Reconstruction, all: &Buffers) -> Result<(), Error> {
        let (tracking, batch, out) = (needed(&kernels.tracking), launch.batch, self.out);
        let TrackSettings { min_p, min_pt, min_quality, use_ut } = self.settings;
        let cuts = TrackCuts { min_p, min_pt, min_quality, polarity: kernels.polarity };
        let upstream = kernels.upstream(all, use_ut);
        let matches = if use_ut { needed(&all.ut_matches).args.matches.into() } else { ConstPtr::NULL };
        let fit =
            TrackFitArgs { velo: kernels.velo_inputs(all), primaries: needed(&all.primaries).args.out, tracks: out };
        // SAFETY: the caller's promise, and each array was sized as its kernel's header asks.
        unsafe {
            let Some(search) = self.search else {
                launch.per_event(
                    &tracking.collect_velo_ut,
                    THREADS,
                    &VeloUtArgs { batch, upstream, matches, cuts, out },
                )?;
                return launch.per_event(&tracking.fit, THREADS, &fit);
            };
            let scifi = needed(&kernels.scifi).constants.const_ptr();
            let (LongSearch { seed, choose }, first_pass) = (needed(&kernels.long_search), u32::from(!use_ut));
            for pass in first_pass..2 {
                let search = LongFindArgs { batch, upstream, matches, scifi, cuts, pass, first_pass, out, ..search };
                launch.per_event(seed, SEED_THREADS, &search)?;
                launch.per_event(choose, CHOOSE_THREADS, &search)?;
            }
            launch.per_event(&tracking.fit, THREADS, &fit)?;
            let (constants, hits) = (needed(&kernels.muon).constants.const_ptr(), needed(&all.muon_hits).decode.out);
            launch.per_event(&tracking.identify_muons, MUON_THREADS, &MuonIdArgs { constants, hits, tracks: out })
        }
    }

    pub fn read(&self, stream: &mut Stream, events: usize, all: &Buffers, into: &mut Tracks) -> Result<(), Error> {
        let (rows, tracks) = self.table.read(stream, events)?;
        let in_velo = |track: &Track| track.first_velo_id as usize..(track.first_velo_id + track.n_velo_hits) as usize;
        let velo_end = tracks.iter().map(|track| in_velo(track).end).max().unwrap_or(0);
        let velo_ids = stream.read(&needed(&all.velo_tracks).ids, 0..velo_end)?;
        let more_ids = stream.read(&self.more_ids, 0..tracks.len() * TRACK_MORE_IDS as usize)?;
        for span in rows {
            into.push_event(span.range().map(|row| {
                let track = &tracks[row];
                let more = (track.n_ut_hits + track.n_scifi_hits + track.n_muon_hits) as usize;
                let ids = velo_ids[in_velo(track)].iter().chain(&more_ids[row * TRACK_MORE_IDS as usize..][..more]);
                let mut track = *track;
                track.first_velo_id = 0;
                (track, ids.copied())
            }));
        }
        Ok(())
    }
}
