// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/base.cuh"
#include "hadrix/generated/muon.cuh"
#include "hadrix/generated/scifi.cuh"
#include "hadrix/generated/ut.cuh"
#include "hadrix/generated/velo.cuh"

namespace hx {
using namespace ::hx::types;

// A track has room for this many IDs behind the VELO: one for each layer of the UT, the SciFi and the muon system.
constexpr u32 TRACK_MORE_IDS = 20u;
// Stands for no hit.
constexpr u32 NO_HIT = 65535u;
// The most VELO tracks in an event for which long tracks are sought.
constexpr u32 LONG_MAX_VELO_TRACKS = 8192u;
// An event has room for this many candidates for long tracks, for each of its VELO tracks.
constexpr u32 LONG_CANDIDATES_PER_TRACK = 3u;
// And for this many seeds in each pass. If they are more, it takes rows from a pool and searches again.
constexpr u32 LONG_SEEDS_PER_TRACK = 8u;
// The most seeds of an event in a pass.
constexpr u32 LONG_MAX_SEEDS = 131072u;
// An event with fewer VELO tracks has the room of one with this many.
constexpr u32 LONG_LEAST_TRACKS = 128u;
// The most steps of an event's search for UT hits, or of a kernel's part in that for long tracks.
constexpr u32 MAX_SEARCH_STEPS = 33554432u;

// A collision.
struct alignas(4) PrimaryVertex {
  // Horizontal position.
  float x;
  // Vertical position.
  float y;
  // Position along the beam.
  float z;
  // The covariance of the position: xx, xy, yy, xz, yz and zz.
  float covariance[6];
  // The weighted sum of its tracks' chi-squares.
  float chi2;
  // Its number of tracks.
  u32 n_tracks;
};
HX_ASSERT_SIZE(PrimaryVertex, 44);
HX_ASSERT_OFFSET(PrimaryVertex, x, 0);
HX_ASSERT_OFFSET(PrimaryVertex, y, 4);
HX_ASSERT_OFFSET(PrimaryVertex, z, 8);
HX_ASSERT_OFFSET(PrimaryVertex, covariance, 12);
HX_ASSERT_OFFSET(PrimaryVertex, chi2, 36);
HX_ASSERT_OFFSET(PrimaryVertex, n_tracks, 40);

// A VELO-UT or long track. Its line is that at the point closest to the beam.
struct alignas(4) Track {
  // The momentum.
  float p;
  // The momentum across the beam.
  float pt;
  // The horizontal momentum.
  float px;
  // The vertical momentum.
  float py;
  // The momentum along the beam.
  float pz;
  // The pseudorapidity.
  float eta;
  // The azimuth.
  float phi;
  // 1 or -1.
  float charge;
  // The charge over the momentum.
  float qop;
  // Its error.
  float qop_error;
  // Horizontal position.
  float x;
  // Vertical position.
  float y;
  // Position along the beam.
  float z;
  // dx/dz.
  float tx;
  // dy/dz.
  float ty;
  // The variance of x, and of y.
  float variance;
  // The covariance of x and tx, and of y and ty.
  float covariance;
  // The variance of tx, and of ty.
  float slope_variance;
  // The chi-square of the Kalman fit of its VELO hits.
  float chi2;
  // Its degrees of freedom.
  u32 ndof;
  // Roughly the logarithm of the odds that its parts are of one particle.
  float quality;
  // The distance from its primary vertex, or NaN if the event has none.
  float ip;
  // The chi-square of that distance. Its primary vertex is the one for which this is least.
  float ip_chi2;
  // The z of its primary vertex.
  float pv_z;
  // 1 if the muon stations have the hits that its momentum calls for.
  u32 is_muon;
  // Its number of VELO hits.
  u32 n_velo_hits;
  // Its number of UT hits.
  u32 n_ut_hits;
  // Its number of SciFi hits.
  u32 n_scifi_hits;
  // Its number of muon hits: none unless it is a muon.
  u32 n_muon_hits;
  // For a long track, x, y, tx and ty at z = 9,400 mm, behind the SciFi.
  float downstream[4];
  // Its VELO track, counted within the event.
  u32 velo_track;
  // Where that track's IDs start on the device. It is 0 on the host.
  u32 first_velo_id;
};
HX_ASSERT_SIZE(Track, 140);
HX_ASSERT_OFFSET(Track, p, 0);
HX_ASSERT_OFFSET(Track, pt, 4);
HX_ASSERT_OFFSET(Track, px, 8);
HX_ASSERT_OFFSET(Track, py, 12);
HX_ASSERT_OFFSET(Track, pz, 16);
HX_ASSERT_OFFSET(Track, eta, 20);
HX_ASSERT_OFFSET(Track, phi, 24);
HX_ASSERT_OFFSET(Track, charge, 28);
HX_ASSERT_OFFSET(Track, qop, 32);
HX_ASSERT_OFFSET(Track, qop_error, 36);
HX_ASSERT_OFFSET(Track, x, 40);
HX_ASSERT_OFFSET(Track, y, 44);
HX_ASSERT_OFFSET(Track, z, 48);
HX_ASSERT_OFFSET(Track, tx, 52);
HX_ASSERT_OFFSET(Track, ty, 56);
HX_ASSERT_OFFSET(Track, variance, 60);
HX_ASSERT_OFFSET(Track, covariance, 64);
HX_ASSERT_OFFSET(Track, slope_variance, 68);
HX_ASSERT_OFFSET(Track, chi2, 72);
HX_ASSERT_OFFSET(Track, ndof, 76);
HX_ASSERT_OFFSET(Track, quality, 80);
HX_ASSERT_OFFSET(Track, ip, 84);
HX_ASSERT_OFFSET(Track, ip_chi2, 88);
HX_ASSERT_OFFSET(Track, pv_z, 92);
HX_ASSERT_OFFSET(Track, is_muon, 96);
HX_ASSERT_OFFSET(Track, n_velo_hits, 100);
HX_ASSERT_OFFSET(Track, n_ut_hits, 104);
HX_ASSERT_OFFSET(Track, n_scifi_hits, 108);
HX_ASSERT_OFFSET(Track, n_muon_hits, 112);
HX_ASSERT_OFFSET(Track, downstream, 116);
HX_ASSERT_OFFSET(Track, velo_track, 132);
HX_ASSERT_OFFSET(Track, first_velo_id, 136);

// A straight line at some z. The errors of y and ty are those of x and tx, and independent of them.
struct alignas(16) LineState {
  // Horizontal position.
  float x;
  // Vertical position.
  float y;
  // Position along the beam.
  float z;
  // dx/dz.
  float tx;
  // dy/dz.
  float ty;
  // The variance of x.
  float variance;
  // The covariance of x and tx.
  float covariance;
  // The variance of tx.
  float slope_variance;
};
HX_ASSERT_SIZE(LineState, 32);
HX_ASSERT_OFFSET(LineState, x, 0);
HX_ASSERT_OFFSET(LineState, y, 4);
HX_ASSERT_OFFSET(LineState, z, 8);
HX_ASSERT_OFFSET(LineState, tx, 12);
HX_ASSERT_OFFSET(LineState, ty, 16);
HX_ASSERT_OFFSET(LineState, variance, 20);
HX_ASSERT_OFFSET(LineState, covariance, 24);
HX_ASSERT_OFFSET(LineState, slope_variance, 28);

// Records of one type, stored as a column for each of their words.
struct alignas(8) Table {
  // Each event's rows.
  Span* rows;
  // Each event's number of rows, as a column.
  u32* counts;
  // The columns, one after another, each as long as the pool.
  u32* words;
  // Hands out the rows.
  Pool pool;
};
HX_ASSERT_SIZE(Table, 40);
HX_ASSERT_OFFSET(Table, rows, 0);
HX_ASSERT_OFFSET(Table, counts, 8);
HX_ASSERT_OFFSET(Table, words, 16);
HX_ASSERT_OFFSET(Table, pool, 24);

// A batch's VELO-UT or long tracks.
struct alignas(8) TrackTable {
  // Each track, as a `Track`.
  Table table;
  // The IDs of the VELO's tracks.
  u32 const* velo_ids;
  // `TRACK_MORE_IDS` for each row: its UT hits, then its SciFi hits, then its muon hits, with no gaps.
  u32* more_ids;
};
HX_ASSERT_SIZE(TrackTable, 56);
HX_ASSERT_OFFSET(TrackTable, table, 0);
HX_ASSERT_OFFSET(TrackTable, velo_ids, 40);
HX_ASSERT_OFFSET(TrackTable, more_ids, 48);

// What a Kalman filter reads of the VELO.
struct alignas(8) VeloInputs {
  // The geometry.
  VeloConstants const* constants;
  // The hits.
  VeloHitArrays hits;
  // The tracks.
  VeloTrackColumns tracks;
};
HX_ASSERT_SIZE(VeloInputs, 200);
HX_ASSERT_OFFSET(VeloInputs, constants, 0);
HX_ASSERT_OFFSET(VeloInputs, hits, 8);
HX_ASSERT_OFFSET(VeloInputs, tracks, 64);

// Arguments of `velo_filter_tracks`. Its outputs have the rows of the VELO's tracks.
struct alignas(8) VeloFilterArgs {
  // The tracks.
  VeloInputs velo;
  // Out: each track where it is closest to the beam.
  LineState* at_beam;
  // Out: each forward track at its last hit.
  LineState* at_exit;
};
HX_ASSERT_SIZE(VeloFilterArgs, 216);
HX_ASSERT_OFFSET(VeloFilterArgs, velo, 0);
HX_ASSERT_OFFSET(VeloFilterArgs, at_beam, 200);
HX_ASSERT_OFFSET(VeloFilterArgs, at_exit, 208);

// What the searches behind the VELO start from.
struct alignas(8) Upstream {
  // The VELO's tracks.
  VeloTrackColumns tracks;
  // Each forward one at its last hit.
  LineState const* at_exit;
  // The UT's geometry, or null if it is not used.
  UtConstants const* ut;
  // Its hits.
  UtHitArrays ut_hits;
};
HX_ASSERT_SIZE(Upstream, 232);
HX_ASSERT_OFFSET(Upstream, tracks, 0);
HX_ASSERT_OFFSET(Upstream, at_exit, 136);
HX_ASSERT_OFFSET(Upstream, ut, 144);
HX_ASSERT_OFFSET(Upstream, ut_hits, 152);

// The UT hits that best continue a VELO track.
struct alignas(8) UtMatch {
  // One over the momentum, positive if the particle bends towards positive x.
  float bend;
  // The logarithm of the odds that the hits are the particle's.
  float quality;
  // How far the hits are from the VELO's line in x, in the middle of the UT.
  float offset;
  // How far their tx is from its.
  float slope;
  // Each layer's hit, counted within the event, or `NO_HIT`.
  u16 hits[4];
  // Their number: 0, 3 or 4.
  u32 hit_count;
  // 1 unless better matches have more than one of the hits.
  u32 is_alone;
};
HX_ASSERT_SIZE(UtMatch, 32);
HX_ASSERT_OFFSET(UtMatch, bend, 0);
HX_ASSERT_OFFSET(UtMatch, quality, 4);
HX_ASSERT_OFFSET(UtMatch, offset, 8);
HX_ASSERT_OFFSET(UtMatch, slope, 12);
HX_ASSERT_OFFSET(UtMatch, hits, 16);
HX_ASSERT_OFFSET(UtMatch, hit_count, 24);
HX_ASSERT_OFFSET(UtMatch, is_alone, 28);

// Arguments of `match_ut`.
struct alignas(8) UtMatchArgs {
  // The batch.
  Batch batch;
  // The tracks and hits.
  Upstream upstream;
  // Scratch, for each VELO track: its best pair of hits.
  u64* best;
  // Scratch, for each UT hit: the best track that wants it.
  u64* claims;
  // Out, for each VELO track.
  UtMatch* matches;
};
HX_ASSERT_SIZE(UtMatchArgs, 272);
HX_ASSERT_OFFSET(UtMatchArgs, batch, 0);
HX_ASSERT_OFFSET(UtMatchArgs, upstream, 16);
HX_ASSERT_OFFSET(UtMatchArgs, best, 248);
HX_ASSERT_OFFSET(UtMatchArgs, claims, 256);
HX_ASSERT_OFFSET(UtMatchArgs, matches, 264);

// Which tracks a container holds.
struct alignas(4) TrackCuts {
  // The least momentum.
  float min_p;
  // The least transverse momentum.
  float min_pt;
  // The least quality.
  float min_quality;
  // -1 if the magnet bends positive particles towards positive x, and otherwise 1.
  float polarity;
};
HX_ASSERT_SIZE(TrackCuts, 16);
HX_ASSERT_OFFSET(TrackCuts, min_p, 0);
HX_ASSERT_OFFSET(TrackCuts, min_pt, 4);
HX_ASSERT_OFFSET(TrackCuts, min_quality, 8);
HX_ASSERT_OFFSET(TrackCuts, polarity, 12);

// Arguments of `collect_velo_ut`.
struct alignas(8) VeloUtArgs {
  // The batch.
  Batch batch;
  // The tracks and hits.
  Upstream upstream;
  // Each VELO track's hits in the UT.
  UtMatch const* matches;
  // Which to keep.
  TrackCuts cuts;
  // Out: the tracks, still to be fitted.
  TrackTable out;
};
HX_ASSERT_SIZE(VeloUtArgs, 328);
HX_ASSERT_OFFSET(VeloUtArgs, batch, 0);
HX_ASSERT_OFFSET(VeloUtArgs, upstream, 16);
HX_ASSERT_OFFSET(VeloUtArgs, matches, 248);
HX_ASSERT_OFFSET(VeloUtArgs, cuts, 256);
HX_ASSERT_OFFSET(VeloUtArgs, out, 272);

// Where a VELO track may go in the SciFi.
struct alignas(16) LongPath {
  // Its line at the SciFi's middle.
  float x;
  // Likewise.
  float y;
  // dx/dz.
  float tx;
  // dy/dz.
  float ty;
  // From the kink of a stiff track to there.
  float lever;
  // The error of the line at the kink.
  float error;
  // The lines before and behind the magnet should miss each other at the kink by this, for no turn.
  float miss;
  // And by this much more for each unit of turn.
  float miss_per_turn;
  // The error of that, for no turn.
  float miss_error;
  // And for each unit of turn.
  float miss_spread;
  // Between these turns a segment may have fewer hits than usual.
  float lenient[2];
  // For each approach, the first of the hits that it starts from.
  u16 first_hits[4];
  // Their number.
  u16 hit_counts[4];
};
HX_ASSERT_SIZE(LongPath, 64);
HX_ASSERT_OFFSET(LongPath, x, 0);
HX_ASSERT_OFFSET(LongPath, y, 4);
HX_ASSERT_OFFSET(LongPath, tx, 8);
HX_ASSERT_OFFSET(LongPath, ty, 12);
HX_ASSERT_OFFSET(LongPath, lever, 16);
HX_ASSERT_OFFSET(LongPath, error, 20);
HX_ASSERT_OFFSET(LongPath, miss, 24);
HX_ASSERT_OFFSET(LongPath, miss_per_turn, 28);
HX_ASSERT_OFFSET(LongPath, miss_error, 32);
HX_ASSERT_OFFSET(LongPath, miss_spread, 36);
HX_ASSERT_OFFSET(LongPath, lenient, 40);
HX_ASSERT_OFFSET(LongPath, first_hits, 48);
HX_ASSERT_OFFSET(LongPath, hit_counts, 56);

// Hits in the SciFi's x layers that a VELO track may have left.
struct alignas(4) LongSeed {
  // The VELO track, counted within the event, times four, plus the approach.
  u16 search;
  // The hit in the last station, counted within the event.
  u16 last;
  // That in the first.
  u16 first;
  // That in the middle.
  u16 middle;
  // How much higher than the VELO track the stereo layers place it.
  float rise;
};
HX_ASSERT_SIZE(LongSeed, 12);
HX_ASSERT_OFFSET(LongSeed, search, 0);
HX_ASSERT_OFFSET(LongSeed, last, 2);
HX_ASSERT_OFFSET(LongSeed, first, 4);
HX_ASSERT_OFFSET(LongSeed, middle, 6);
HX_ASSERT_OFFSET(LongSeed, rise, 8);

// A way in which a VELO track may go on through the SciFi.
struct alignas(8) LongCandidate {
  // Orders an event's candidates, the best first. No two are equal.
  u64 key;
  // The logarithm of the odds that it is a particle.
  float quality;
  // As in `UtMatch`.
  float bend;
  // x, y, tx and ty behind the SciFi.
  float line[4];
  // The hit in each layer of the UT and then of the SciFi, counted within the event, or `NO_HIT`.
  u16 hits[16];
  // Its VELO track, counted within the event.
  u32 track;
  // Whether it is undecided, accepted or rejected.
  u32 fate;
};
HX_ASSERT_SIZE(LongCandidate, 72);
HX_ASSERT_OFFSET(LongCandidate, key, 0);
HX_ASSERT_OFFSET(LongCandidate, quality, 8);
HX_ASSERT_OFFSET(LongCandidate, bend, 12);
HX_ASSERT_OFFSET(LongCandidate, line, 16);
HX_ASSERT_OFFSET(LongCandidate, hits, 32);
HX_ASSERT_OFFSET(LongCandidate, track, 64);
HX_ASSERT_OFFSET(LongCandidate, fate, 68);

// Arguments of `seed_long_tracks` and `choose_long_tracks`, which run in turn in each pass.
struct alignas(8) LongFindArgs {
  // The batch.
  Batch batch;
  // The VELO's tracks and the UT's hits.
  Upstream upstream;
  // Each VELO track's hits in the UT, or null if it is not used.
  UtMatch const* matches;
  // The SciFi's geometry.
  SciFiConstants const* scifi;
  // Its hits.
  SciFiHitArrays hits;
  // Which tracks to seek.
  TrackCuts cuts;
  // 0 for the pass that the UT guides, and 1 for that among what is left.
  u32 pass;
  // The first pass that is run.
  u32 first_pass;
  // Scratch, for each SciFi hit: its x, moved to the middle of its layer.
  float* flat_x;
  // Scratch, for each SciFi hit: the best candidate that wants it.
  u64* hit_claims;
  // Scratch, for each VELO track: likewise.
  u64* track_claims;
  // Scratch, for each VELO track: a list of those to search for.
  u32* listed;
  // Scratch, for each VELO track: where to search.
  LongPath* paths;
  // Scratch, for each VELO track: its accepted candidate.
  u32* accepted;
  // Scratch, `LONG_CANDIDATES_PER_TRACK` for each VELO track.
  LongCandidate* candidates;
  // Scratch, for `LONG_LEAST_TRACKS` in each event: serves instead where it is the larger.
  LongCandidate* spare_candidates;
  // Scratch, for each event: its number of candidates.
  u32* candidate_counts;
  // Scratch, `LONG_SEEDS_PER_TRACK` for each VELO track.
  LongSeed* seeds;
  // Scratch, as for the candidates.
  LongSeed* spare_seeds;
  // Hands out rows of `pooled_seeds`.
  Pool seed_pool;
  // Scratch, for the events whose seeds fit neither.
  LongSeed* pooled_seeds;
  // Scratch, for each event: its seeds in this pass. They begin at `u32::MAX` unless they are pooled.
  Span* seed_rows;
  // Out: the tracks, still to be fitted.
  TrackTable out;
};
HX_ASSERT_SIZE(LongFindArgs, 528);
HX_ASSERT_OFFSET(LongFindArgs, batch, 0);
HX_ASSERT_OFFSET(LongFindArgs, upstream, 16);
HX_ASSERT_OFFSET(LongFindArgs, matches, 248);
HX_ASSERT_OFFSET(LongFindArgs, scifi, 256);
HX_ASSERT_OFFSET(LongFindArgs, hits, 264);
HX_ASSERT_OFFSET(LongFindArgs, cuts, 328);
HX_ASSERT_OFFSET(LongFindArgs, pass, 344);
HX_ASSERT_OFFSET(LongFindArgs, first_pass, 348);
HX_ASSERT_OFFSET(LongFindArgs, flat_x, 352);
HX_ASSERT_OFFSET(LongFindArgs, hit_claims, 360);
HX_ASSERT_OFFSET(LongFindArgs, track_claims, 368);
HX_ASSERT_OFFSET(LongFindArgs, listed, 376);
HX_ASSERT_OFFSET(LongFindArgs, paths, 384);
HX_ASSERT_OFFSET(LongFindArgs, accepted, 392);
HX_ASSERT_OFFSET(LongFindArgs, candidates, 400);
HX_ASSERT_OFFSET(LongFindArgs, spare_candidates, 408);
HX_ASSERT_OFFSET(LongFindArgs, candidate_counts, 416);
HX_ASSERT_OFFSET(LongFindArgs, seeds, 424);
HX_ASSERT_OFFSET(LongFindArgs, spare_seeds, 432);
HX_ASSERT_OFFSET(LongFindArgs, seed_pool, 440);
HX_ASSERT_OFFSET(LongFindArgs, pooled_seeds, 456);
HX_ASSERT_OFFSET(LongFindArgs, seed_rows, 464);
HX_ASSERT_OFFSET(LongFindArgs, out, 472);

// Arguments of `identify_muons`.
struct alignas(8) MuonIdArgs {
  // The windows.
  MuonConstants const* constants;
  // The hits.
  MuonHitArrays hits;
  // Fitted long tracks, to which it adds.
  TrackTable tracks;
};
HX_ASSERT_SIZE(MuonIdArgs, 144);
HX_ASSERT_OFFSET(MuonIdArgs, constants, 0);
HX_ASSERT_OFFSET(MuonIdArgs, hits, 8);
HX_ASSERT_OFFSET(MuonIdArgs, tracks, 88);

// A batch's primary vertices.
struct alignas(8) PrimaryVertexArrays {
  // Each event's number of them.
  u32* counts;
  // `MAX_PRIMARY_VERTICES` for each event, in ascending z.
  PrimaryVertex* vertices;
};
HX_ASSERT_SIZE(PrimaryVertexArrays, 16);
HX_ASSERT_OFFSET(PrimaryVertexArrays, counts, 0);
HX_ASSERT_OFFSET(PrimaryVertexArrays, vertices, 8);

// Arguments of `fit_tracks`.
struct alignas(8) TrackFitArgs {
  // The tracks' parts in the VELO.
  VeloInputs velo;
  // The collisions.
  PrimaryVertexArrays primaries;
  // The tracks, which it completes.
  TrackTable tracks;
};
HX_ASSERT_SIZE(TrackFitArgs, 272);
HX_ASSERT_OFFSET(TrackFitArgs, velo, 0);
HX_ASSERT_OFFSET(TrackFitArgs, primaries, 200);
HX_ASSERT_OFFSET(TrackFitArgs, tracks, 216);

}  // namespace hx
