//! Arguments of the kernels that make and fit tracks with a momentum. Lengths are in mm and momenta in MeV.

use hadrix_abi::{ConstPtr, Ptr, shared_constants, shared_struct};

use super::batch::{Batch, Pool, Span};
use super::muon::{MuonConstants, MuonHitArrays};
use super::scifi::{SciFiConstants, SciFiHitArrays};
use super::ut::{UtConstants, UtHitArrays};
use super::velo::{VeloConstants, VeloHitArrays, VeloTrackColumns};
use crate::{LhcbId, PrimaryVertex};

shared_constants! {
    /// A track has room for this many IDs behind the VELO: one for each layer of the UT, the SciFi and the muon system.
    pub const TRACK_MORE_IDS: u32 = 4 + 12 + 4;
    /// Stands for no hit.
    pub const NO_HIT: u32 = 0xFFFF;
    /// The most VELO tracks in an event for which long tracks are sought.
    pub const LONG_MAX_VELO_TRACKS: u32 = 1 << 13;
    /// An event has room for this many candidates for long tracks, for each of its VELO tracks.
    pub const LONG_CANDIDATES_PER_TRACK: u32 = 3;
    /// An event with fewer VELO tracks has the room of one with this many.
    pub const LONG_LEAST_TRACKS: u32 = 128;
    /// The bits of `LongCandidate::track` that hold the track.
    pub const LONG_TRACK_MASK: u32 = LONG_MAX_VELO_TRACKS - 1;
    /// The search has room for this many trials of a seed with a hit, for each row of the SciFi's hits.
    pub const LONG_TRIALS_PER_HIT: u32 = 2;
    /// The most seeds of a pass that are worth fitting. An event with fewer than 13,000 hits has room for fewer.
    pub const LONG_MAX_SEEDS: u32 = 1 << 17;
    /// It fits this many of an event's seeds at once.
    pub const LONG_DRAFTS: u32 = 256;
    /// The search in the UT has room for this many hits to start from, for each row of the UT's hits.
    pub const UT_STARTS_PER_HIT: u32 = 2;
    /// And for this many pairs of hits.
    pub const UT_PAIRS_PER_HIT: u32 = 4;
    /// The most steps of an event's search for UT hits, or of a kernel's part in that for long tracks.
    pub const MAX_SEARCH_STEPS: u32 = 1 << 25;
}

shared_struct! {
    /// A straight line at some z. The errors of y and ty are those of x and tx, and independent of them.
    pub struct LineState align(16) {
        /// Horizontal position.
        pub x: f32,
        /// Vertical position.
        pub y: f32,
        /// Position along the beam.
        pub z: f32,
        /// dx/dz.
        pub tx: f32,
        /// dy/dz.
        pub ty: f32,
        /// The variance of x.
        pub variance: f32,
        /// The covariance of x and tx.
        pub covariance: f32,
        /// The variance of tx.
        pub slope_variance: f32,
    }

    /// Records of one type, stored as a column for each of their words.
    pub struct Table {
        /// Each event's rows.
        pub rows: Ptr<Span>,
        /// Each event's number of rows, as a column.
        pub counts: Ptr<u32>,
        /// The columns, one after another, each as long as the pool.
        pub words: Ptr<u32>,
        /// Hands out the rows.
        pub pool: Pool,
    }

    /// A batch's VELO-UT or long tracks.
    pub struct TrackTable {
        /// Each track, as a `Track`.
        pub table: Table,
        /// The IDs of the VELO's tracks.
        pub velo_ids: ConstPtr<LhcbId>,
        /// `TRACK_MORE_IDS` for each row: its UT hits, then its SciFi hits, then its muon hits, with no gaps.
        pub more_ids: Ptr<LhcbId>,
    }

    /// What a Kalman filter reads of the VELO.
    pub struct VeloInputs {
        /// The geometry.
        pub constants: ConstPtr<VeloConstants>,
        /// The hits.
        pub hits: VeloHitArrays,
        /// The tracks.
        pub tracks: VeloTrackColumns,
    }

    /// Arguments of `velo_filter_tracks`. Its outputs have the rows of the VELO's tracks.
    pub struct VeloFilterArgs {
        /// The tracks.
        pub velo: VeloInputs,
        /// Out: each track where it is closest to the beam.
        pub at_beam: Ptr<LineState>,
        /// Out: each forward track at its last hit.
        pub at_exit: Ptr<LineState>,
    }

    /// What the searches behind the VELO start from.
    pub struct Upstream {
        /// The VELO's tracks.
        pub tracks: VeloTrackColumns,
        /// Each forward one at its last hit.
        pub at_exit: ConstPtr<LineState>,
        /// The UT's geometry, or null if it is not used.
        pub ut: ConstPtr<UtConstants>,
        /// Its hits.
        pub ut_hits: UtHitArrays,
    }

    /// The UT hits that best continue a VELO track.
    pub struct UtMatch align(16) {
        /// One over the momentum, positive if the particle bends towards positive x.
        pub bend: f32,
        /// The logarithm of the odds that the hits are the particle's.
        pub quality: f32,
        /// How far the hits are from the VELO's line in x, in the middle of the UT.
        pub offset: f32,
        /// How far their tx is from its.
        pub slope: f32,
        /// Each layer's hit, counted within the event, or `NO_HIT`. Two share a word, the earlier in the low half.
        pub hits: [u32; 2],
        /// Their number: 0, 3 or 4.
        pub hit_count: u32,
        /// 1 unless better matches have more than one of the hits.
        pub is_alone: u32,
    }

    /// Arguments of `match_ut`.
    pub struct UtMatchArgs {
        /// The batch.
        pub batch: Batch,
        /// The tracks and hits.
        pub upstream: Upstream,
        /// Scratch, for each VELO track: its best pair of hits.
        pub best: Ptr<u64>,
        /// Scratch, for each VELO track: a list of those to search for.
        pub listed: Ptr<u32>,
        /// Scratch, `UT_STARTS_PER_HIT` for each row of the hits.
        pub starts: Ptr<u32>,
        /// Scratch, `UT_PAIRS_PER_HIT` for each.
        pub pairs: Ptr<u32>,
        /// Out, for each VELO track.
        pub matches: Ptr<UtMatch>,
    }

    /// Which tracks a container holds.
    pub struct TrackCuts {
        /// The least momentum.
        pub min_p: f32,
        /// The least transverse momentum.
        pub min_pt: f32,
        /// The least quality.
        pub min_quality: f32,
        /// -1 if the magnet bends positive particles towards positive x, and otherwise 1.
        pub polarity: f32,
    }

    /// Arguments of `collect_velo_ut`.
    pub struct VeloUtArgs {
        /// The batch.
        pub batch: Batch,
        /// The tracks and hits.
        pub upstream: Upstream,
        /// Each VELO track's hits in the UT.
        pub matches: ConstPtr<UtMatch>,
        /// Which to keep.
        pub cuts: TrackCuts,
        /// Out: the tracks, still to be fitted.
        pub out: TrackTable,
    }

    /// Room for where a VELO track may go in the SciFi.
    pub struct LongPath align(16) {
        /// They are the search's own.
        pub words: [u32; 8],
    }

    /// How a hit in the SciFi's last station leads a VELO track to a window in the first.
    pub struct LongFunnel align(16) {
        /// The track, counted within the event.
        pub track: u32,
        /// For the lower and the upper half: the end of the hits to start from, above the first.
        pub lasts: [u32; 2],
        /// The track's dx/dz.
        pub tx: f32,
        /// Its bow in the SciFi, for each unit of turn.
        pub curvature: f32,
        /// Its x in the last station, for no turn.
        pub straight: f32,
        /// The turn for each mm beyond that.
        pub inverse_arm: f32,
        /// The middle of the window, for no turn.
        pub centre: f32,
        /// How far that moves for each unit of turn.
        pub arm: f32,
        /// Half of the window's width, as a polynomial in the size of the turn.
        pub reach: [f32; 3],
        /// Between these turns a segment may have fewer hits than usual.
        pub lenient: [f32; 2],
        /// Unused.
        pub padding: [u32; 2],
    }

    /// Room for a seed that is worth fitting.
    pub struct LongSeed {
        /// They are the search's own.
        pub words: [u32; 3],
    }

    /// A way in which a VELO track may go on through the SciFi.
    pub struct LongCandidate align(16) {
        /// The logarithm of the odds that it is a particle.
        pub quality: f32,
        /// As in `UtMatch`.
        pub bend: f32,
        /// From the top: the rank of its quality (16 bits), its pass (1) and its VELO track, counted within the event.
        pub track: u32,
        /// The hits of its seed. No two candidates agree in both this and `track`.
        pub seed: u32,
        /// x, y, tx and ty behind the SciFi.
        pub line: [f32; 4],
        /// As in `UtMatch`.
        pub ut_hits: [u32; 2],
        /// Likewise in the SciFi, as rows of `LongFindArgs::flat_x`.
        pub scifi_hits: [u32; 6],
    }

    /// Room for a candidate while its hits in the UT are sought.
    pub struct LongDraft align(16) {
        /// They are the search's own.
        pub words: [u32; 32],
    }

    /// Arguments of `seed_long_tracks` and `choose_long_tracks`, which run in turn in each pass.
    pub struct LongFindArgs {
        /// The batch.
        pub batch: Batch,
        /// The VELO's tracks and the UT's hits.
        pub upstream: Upstream,
        /// Each VELO track's hits in the UT, or null if it is not used.
        pub matches: ConstPtr<UtMatch>,
        /// The SciFi's geometry.
        pub scifi: ConstPtr<SciFiConstants>,
        /// Its hits.
        pub hits: SciFiHitArrays,
        /// Which tracks to seek.
        pub cuts: TrackCuts,
        /// 0 for the pass that the UT guides, and 1 for that among what is left.
        pub pass: u32,
        /// The first pass that is run.
        pub first_pass: u32,
        /// Scratch, for each row of the hits: a hit's x, moved to the middle of its layer.
        pub flat_x: Ptr<f32>,
        /// Scratch, for each row: the free hits of one layer.
        pub firsts: Ptr<u64>,
        /// Scratch, for each row: a list of seeds, and then the best candidate that wants that hit.
        pub seeds: Ptr<u64>,
        /// Scratch, for each row: those with a hit in the middle station.
        pub confirmed: Ptr<u64>,
        /// Scratch, for each row: each seed's best trial.
        pub ratings: Ptr<u32>,
        /// Scratch, `LONG_TRIALS_PER_HIT` for each row.
        pub trials: Ptr<u32>,
        /// Hands out rows of `raised`.
        pub raised_pool: Pool,
        /// Scratch: the seeds that are worth fitting.
        pub raised: Ptr<LongSeed>,
        /// Scratch, for each event: its seeds in this pass. They begin at `u32::MAX` if the pool had no room.
        pub raised_rows: Ptr<Span>,
        /// Scratch, for each event: its number of candidates.
        pub candidate_counts: Ptr<u32>,
        /// Scratch, for each VELO track: the best candidate that wants it.
        pub track_claims: Ptr<u64>,
        /// Scratch, for each VELO track: a list of those to search for.
        pub listed: Ptr<u32>,
        /// Scratch, for each VELO track: where it may go.
        pub paths: Ptr<LongPath>,
        /// Scratch, for each listed track: where to search.
        pub funnels: Ptr<LongFunnel>,
        /// Scratch, for each VELO track: its accepted candidate.
        pub accepted: Ptr<u32>,
        /// Scratch, `LONG_DRAFTS` for each event.
        pub drafts: Ptr<LongDraft>,
        /// Scratch, `LONG_CANDIDATES_PER_TRACK` for each VELO track.
        pub candidates: Ptr<LongCandidate>,
        /// Scratch, for `LONG_LEAST_TRACKS` in each event: serves instead where it is the larger.
        pub spare_candidates: Ptr<LongCandidate>,
        /// Out: the tracks, still to be fitted.
        pub out: TrackTable,
    }

    /// Arguments of `identify_muons`.
    pub struct MuonIdArgs {
        /// The windows.
        pub constants: ConstPtr<MuonConstants>,
        /// The hits.
        pub hits: MuonHitArrays,
        /// Fitted long tracks, to which it adds.
        pub tracks: TrackTable,
    }

    /// A batch's primary vertices.
    pub struct PrimaryVertexArrays {
        /// Each event's number of them.
        pub counts: Ptr<u32>,
        /// `MAX_PRIMARY_VERTICES` for each event, in ascending z.
        pub vertices: Ptr<PrimaryVertex>,
    }

    /// Arguments of `fit_tracks`.
    pub struct TrackFitArgs {
        /// The tracks' parts in the VELO.
        pub velo: VeloInputs,
        /// The collisions.
        pub primaries: PrimaryVertexArrays,
        /// The tracks, which it completes.
        pub tracks: TrackTable,
    }
}
