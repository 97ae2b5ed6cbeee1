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
    /// And for this many seeds in each pass. If they are more, it takes rows from a pool and searches again.
    pub const LONG_SEEDS_PER_TRACK: u32 = 8;
    /// The most seeds of an event in a pass.
    pub const LONG_MAX_SEEDS: u32 = 1 << 17;
    /// An event with fewer VELO tracks has the room of one with this many.
    pub const LONG_LEAST_TRACKS: u32 = 128;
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
    pub struct UtMatch align(8) {
        /// One over the momentum, positive if the particle bends towards positive x.
        pub bend: f32,
        /// The logarithm of the odds that the hits are the particle's.
        pub quality: f32,
        /// How far the hits are from the VELO's line in x, in the middle of the UT.
        pub offset: f32,
        /// How far their tx is from its.
        pub slope: f32,
        /// Each layer's hit, counted within the event, or `NO_HIT`.
        pub hits: [u16; 4],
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
        /// Scratch, for each UT hit: the best track that wants it.
        pub claims: Ptr<u64>,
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

    /// Where a VELO track may go in the SciFi.
    pub struct LongPath align(16) {
        /// Its line at the SciFi's middle.
        pub x: f32,
        /// Likewise.
        pub y: f32,
        /// dx/dz.
        pub tx: f32,
        /// dy/dz.
        pub ty: f32,
        /// From the kink of a stiff track to there.
        pub lever: f32,
        /// The error of the line at the kink.
        pub error: f32,
        /// The lines before and behind the magnet should miss each other at the kink by this, for no turn.
        pub miss: f32,
        /// And by this much more for each unit of turn.
        pub miss_per_turn: f32,
        /// The error of that, for no turn.
        pub miss_error: f32,
        /// And for each unit of turn.
        pub miss_spread: f32,
        /// Between these turns a segment may have fewer hits than usual.
        pub lenient: [f32; 2],
        /// For each approach, the first of the hits that it starts from.
        pub first_hits: [u16; 4],
        /// Their number.
        pub hit_counts: [u16; 4],
    }

    /// Hits in the SciFi's x layers that a VELO track may have left.
    pub struct LongSeed {
        /// The VELO track, counted within the event, times four, plus the approach.
        pub search: u16,
        /// The hit in the last station, counted within the event.
        pub last: u16,
        /// That in the first.
        pub first: u16,
        /// That in the middle.
        pub middle: u16,
        /// How much higher than the VELO track the stereo layers place it.
        pub rise: f32,
    }

    /// A way in which a VELO track may go on through the SciFi.
    pub struct LongCandidate align(8) {
        /// Orders an event's candidates, the best first. No two are equal.
        pub key: u64,
        /// The logarithm of the odds that it is a particle.
        pub quality: f32,
        /// As in `UtMatch`.
        pub bend: f32,
        /// x, y, tx and ty behind the SciFi.
        pub line: [f32; 4],
        /// The hit in each layer of the UT and then of the SciFi, counted within the event, or `NO_HIT`.
        pub hits: [u16; 16],
        /// Its VELO track, counted within the event.
        pub track: u32,
        /// Whether it is undecided, accepted or rejected.
        pub fate: u32,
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
        /// Scratch, for each SciFi hit: its x, moved to the middle of its layer.
        pub flat_x: Ptr<f32>,
        /// Scratch, for each SciFi hit: the best candidate that wants it.
        pub hit_claims: Ptr<u64>,
        /// Scratch, for each VELO track: likewise.
        pub track_claims: Ptr<u64>,
        /// Scratch, for each VELO track: a list of those to search for.
        pub listed: Ptr<u32>,
        /// Scratch, for each VELO track: where to search.
        pub paths: Ptr<LongPath>,
        /// Scratch, for each VELO track: its accepted candidate.
        pub accepted: Ptr<u32>,
        /// Scratch, `LONG_CANDIDATES_PER_TRACK` for each VELO track.
        pub candidates: Ptr<LongCandidate>,
        /// Scratch, for `LONG_LEAST_TRACKS` in each event: serves instead where it is the larger.
        pub spare_candidates: Ptr<LongCandidate>,
        /// Scratch, for each event: its number of candidates.
        pub candidate_counts: Ptr<u32>,
        /// Scratch, `LONG_SEEDS_PER_TRACK` for each VELO track.
        pub seeds: Ptr<LongSeed>,
        /// Scratch, as for the candidates.
        pub spare_seeds: Ptr<LongSeed>,
        /// Hands out rows of `pooled_seeds`.
        pub seed_pool: Pool,
        /// Scratch, for the events whose seeds fit neither.
        pub pooled_seeds: Ptr<LongSeed>,
        /// Scratch, for each event: its seeds in this pass. They begin at `u32::MAX` unless they are pooled.
        pub seed_rows: Ptr<Span>,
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
