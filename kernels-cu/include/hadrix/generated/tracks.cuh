// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/generated/prelude.cuh"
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
// An event with fewer VELO tracks has the room of one with this many.
constexpr u32 LONG_LEAST_TRACKS = 128u;
// The bits of `LongCandidate::track` that hold the track.
constexpr u32 LONG_TRACK_MASK = 8191u;
// The search has room for this many trials of a seed with a hit, for each row of the SciFi's hits.
constexpr u32 LONG_TRIALS_PER_HIT = 2u;
// The most seeds of a pass that are worth fitting. An event with fewer than 13,000 hits has room for fewer.
constexpr u32 LONG_MAX_SEEDS = 131072u;
// It fits this many of an event's seeds at once.
constexpr u32 LONG_DRAFTS = 256u;
// The search in the UT has room for this many hits to start from, for each row of the UT's hits.
constexpr u32 UT_STARTS_PER_HIT = 2u;
// And for this many pairs of hits.
constexpr u32 UT_PAIRS_PER_HIT = 4u;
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

template <>
struct Wide<PrimaryVertex> {
  Lanes<float> x;
  Lanes<float> y;
  Lanes<float> z;
  Lanes<float> covariance[6];
  Lanes<float> chi2;
  Lanes<u32> n_tracks;
};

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

template <>
struct Wide<Track> {
  Lanes<float> p;
  Lanes<float> pt;
  Lanes<float> px;
  Lanes<float> py;
  Lanes<float> pz;
  Lanes<float> eta;
  Lanes<float> phi;
  Lanes<float> charge;
  Lanes<float> qop;
  Lanes<float> qop_error;
  Lanes<float> x;
  Lanes<float> y;
  Lanes<float> z;
  Lanes<float> tx;
  Lanes<float> ty;
  Lanes<float> variance;
  Lanes<float> covariance;
  Lanes<float> slope_variance;
  Lanes<float> chi2;
  Lanes<u32> ndof;
  Lanes<float> quality;
  Lanes<float> ip;
  Lanes<float> ip_chi2;
  Lanes<float> pv_z;
  Lanes<u32> is_muon;
  Lanes<u32> n_velo_hits;
  Lanes<u32> n_ut_hits;
  Lanes<u32> n_scifi_hits;
  Lanes<u32> n_muon_hits;
  Lanes<float> downstream[4];
  Lanes<u32> velo_track;
  Lanes<u32> first_velo_id;
};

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

template <>
struct Wide<LineState> {
  Lanes<float> x;
  Lanes<float> y;
  Lanes<float> z;
  Lanes<float> tx;
  Lanes<float> ty;
  Lanes<float> variance;
  Lanes<float> covariance;
  Lanes<float> slope_variance;
};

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
HX_ASSERT_SIZE(VeloInputs, 176);
HX_ASSERT_OFFSET(VeloInputs, constants, 0);
HX_ASSERT_OFFSET(VeloInputs, hits, 8);
HX_ASSERT_OFFSET(VeloInputs, tracks, 40);

// Arguments of `velo_filter_tracks`. Its outputs have the rows of the VELO's tracks.
struct alignas(8) VeloFilterArgs {
  // The tracks.
  VeloInputs velo;
  // Out: each track where it is closest to the beam.
  LineState* at_beam;
  // Out: each forward track at its last hit.
  LineState* at_exit;
};
HX_ASSERT_SIZE(VeloFilterArgs, 192);
HX_ASSERT_OFFSET(VeloFilterArgs, velo, 0);
HX_ASSERT_OFFSET(VeloFilterArgs, at_beam, 176);
HX_ASSERT_OFFSET(VeloFilterArgs, at_exit, 184);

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
HX_ASSERT_SIZE(Upstream, 192);
HX_ASSERT_OFFSET(Upstream, tracks, 0);
HX_ASSERT_OFFSET(Upstream, at_exit, 136);
HX_ASSERT_OFFSET(Upstream, ut, 144);
HX_ASSERT_OFFSET(Upstream, ut_hits, 152);

// The UT hits that best continue a VELO track.
struct alignas(16) UtMatch {
  // One over the momentum, positive if the particle bends towards positive x.
  float bend;
  // The logarithm of the odds that the hits are the particle's.
  float quality;
  // How far the hits are from the VELO's line in x, in the middle of the UT.
  float offset;
  // How far their tx is from its.
  float slope;
  // Each layer's hit, counted within the event, or `NO_HIT`. Two share a word, the earlier in the low half.
  u32 hits[2];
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

template <>
struct Wide<UtMatch> {
  Lanes<float> bend;
  Lanes<float> quality;
  Lanes<float> offset;
  Lanes<float> slope;
  Lanes<u32> hits[2];
  Lanes<u32> hit_count;
  Lanes<u32> is_alone;
};

// Arguments of `match_ut`.
struct alignas(8) UtMatchArgs {
  // The batch.
  Batch batch;
  // The tracks and hits.
  Upstream upstream;
  // Scratch, for each VELO track: its best pair of hits.
  u64* best;
  // Scratch, for each VELO track: a list of those to search for.
  u32* listed;
  // Scratch, `UT_STARTS_PER_HIT` for each row of the hits.
  u32* starts;
  // Scratch, `UT_PAIRS_PER_HIT` for each.
  u32* pairs;
  // Out, for each VELO track.
  UtMatch* matches;
};
HX_ASSERT_SIZE(UtMatchArgs, 248);
HX_ASSERT_OFFSET(UtMatchArgs, batch, 0);
HX_ASSERT_OFFSET(UtMatchArgs, upstream, 16);
HX_ASSERT_OFFSET(UtMatchArgs, best, 208);
HX_ASSERT_OFFSET(UtMatchArgs, listed, 216);
HX_ASSERT_OFFSET(UtMatchArgs, starts, 224);
HX_ASSERT_OFFSET(UtMatchArgs, pairs, 232);
HX_ASSERT_OFFSET(UtMatchArgs, matches, 240);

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
HX_ASSERT_SIZE(VeloUtArgs, 288);
HX_ASSERT_OFFSET(VeloUtArgs, batch, 0);
HX_ASSERT_OFFSET(VeloUtArgs, upstream, 16);
HX_ASSERT_OFFSET(VeloUtArgs, matches, 208);
HX_ASSERT_OFFSET(VeloUtArgs, cuts, 216);
HX_ASSERT_OFFSET(VeloUtArgs, out, 232);

// Room for where a VELO track may go in the SciFi.
struct alignas(16) LongPath {
  // They are the search's own.
  u32 words[8];
};
HX_ASSERT_SIZE(LongPath, 32);
HX_ASSERT_OFFSET(LongPath, words, 0);

// How a hit in the SciFi's last station leads a VELO track to a window in the first.
struct alignas(16) LongFunnel {
  // The track, counted within the event.
  u32 track;
  // For the lower and the upper half: the end of the hits to start from, above the first.
  u32 lasts[2];
  // The track's dx/dz.
  float tx;
  // Its bow in the SciFi, for each unit of turn.
  float curvature;
  // Its x in the last station, for no turn.
  float straight;
  // The turn for each mm beyond that.
  float inverse_arm;
  // The middle of the window, for no turn.
  float centre;
  // How far that moves for each unit of turn.
  float arm;
  // Half of the window's width, as a polynomial in the size of the turn.
  float reach[3];
  // Between these turns a segment may have fewer hits than usual.
  float lenient[2];
  // Unused.
  u32 padding[2];
};
HX_ASSERT_SIZE(LongFunnel, 64);
HX_ASSERT_OFFSET(LongFunnel, track, 0);
HX_ASSERT_OFFSET(LongFunnel, lasts, 4);
HX_ASSERT_OFFSET(LongFunnel, tx, 12);
HX_ASSERT_OFFSET(LongFunnel, curvature, 16);
HX_ASSERT_OFFSET(LongFunnel, straight, 20);
HX_ASSERT_OFFSET(LongFunnel, inverse_arm, 24);
HX_ASSERT_OFFSET(LongFunnel, centre, 28);
HX_ASSERT_OFFSET(LongFunnel, arm, 32);
HX_ASSERT_OFFSET(LongFunnel, reach, 36);
HX_ASSERT_OFFSET(LongFunnel, lenient, 48);
HX_ASSERT_OFFSET(LongFunnel, padding, 56);

template <>
struct Wide<LongFunnel> {
  Lanes<u32> track;
  Lanes<u32> lasts[2];
  Lanes<float> tx;
  Lanes<float> curvature;
  Lanes<float> straight;
  Lanes<float> inverse_arm;
  Lanes<float> centre;
  Lanes<float> arm;
  Lanes<float> reach[3];
  Lanes<float> lenient[2];
  Lanes<u32> padding[2];
};

// Room for a seed that is worth fitting.
struct alignas(4) LongSeed {
  // They are the search's own.
  u32 words[3];
};
HX_ASSERT_SIZE(LongSeed, 12);
HX_ASSERT_OFFSET(LongSeed, words, 0);

// A way in which a VELO track may go on through the SciFi.
struct alignas(16) LongCandidate {
  // The logarithm of the odds that it is a particle.
  float quality;
  // As in `UtMatch`.
  float bend;
  // From the top: the rank of its quality (16 bits), its pass (1) and its VELO track, counted within the event.
  u32 track;
  // The hits of its seed. No two candidates agree in both this and `track`.
  u32 seed;
  // x, y, tx and ty behind the SciFi.
  float line[4];
  // As in `UtMatch`.
  u32 ut_hits[2];
  // Likewise in the SciFi, as rows of `LongFindArgs::flat_x`.
  u32 scifi_hits[6];
};
HX_ASSERT_SIZE(LongCandidate, 64);
HX_ASSERT_OFFSET(LongCandidate, quality, 0);
HX_ASSERT_OFFSET(LongCandidate, bend, 4);
HX_ASSERT_OFFSET(LongCandidate, track, 8);
HX_ASSERT_OFFSET(LongCandidate, seed, 12);
HX_ASSERT_OFFSET(LongCandidate, line, 16);
HX_ASSERT_OFFSET(LongCandidate, ut_hits, 32);
HX_ASSERT_OFFSET(LongCandidate, scifi_hits, 40);

template <>
struct Wide<LongCandidate> {
  Lanes<float> quality;
  Lanes<float> bend;
  Lanes<u32> track;
  Lanes<u32> seed;
  Lanes<float> line[4];
  Lanes<u32> ut_hits[2];
  Lanes<u32> scifi_hits[6];
};

// Room for a candidate while its hits in the UT are sought.
struct alignas(16) LongDraft {
  // They are the search's own.
  u32 words[32];
};
HX_ASSERT_SIZE(LongDraft, 128);
HX_ASSERT_OFFSET(LongDraft, words, 0);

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
  // Scratch, for each row of the hits: a hit's x, moved to the middle of its layer.
  float* flat_x;
  // Scratch, for each row: the free hits of one layer.
  u64* firsts;
  // Scratch, for each row: a list of seeds, and then the best candidate that wants that hit.
  u64* seeds;
  // Scratch, for each row: those with a hit in the middle station.
  u64* confirmed;
  // Scratch, for each row: each seed's best trial.
  u32* ratings;
  // Scratch, `LONG_TRIALS_PER_HIT` for each row.
  u32* trials;
  // Hands out rows of `raised`.
  Pool raised_pool;
  // Scratch: the seeds that are worth fitting.
  LongSeed* raised;
  // Scratch, for each event: its seeds in this pass. They begin at `u32::MAX` if the pool had no room.
  Span* raised_rows;
  // Scratch, for each event: its number of candidates.
  u32* candidate_counts;
  // Scratch, for each VELO track: the best candidate that wants it.
  u64* track_claims;
  // Scratch, for each VELO track: a list of those to search for.
  u32* listed;
  // Scratch, for each VELO track: where it may go.
  LongPath* paths;
  // Scratch, for each listed track: where to search.
  LongFunnel* funnels;
  // Scratch, for each VELO track: its accepted candidate.
  u32* accepted;
  // Scratch, `LONG_DRAFTS` for each event.
  LongDraft* drafts;
  // Scratch, `LONG_CANDIDATES_PER_TRACK` for each VELO track.
  LongCandidate* candidates;
  // Scratch, for `LONG_LEAST_TRACKS` in each event: serves instead where it is the larger.
  LongCandidate* spare_candidates;
  // Out: the tracks, still to be fitted.
  TrackTable out;
};
HX_ASSERT_SIZE(LongFindArgs, 488);
HX_ASSERT_OFFSET(LongFindArgs, batch, 0);
HX_ASSERT_OFFSET(LongFindArgs, upstream, 16);
HX_ASSERT_OFFSET(LongFindArgs, matches, 208);
HX_ASSERT_OFFSET(LongFindArgs, scifi, 216);
HX_ASSERT_OFFSET(LongFindArgs, hits, 224);
HX_ASSERT_OFFSET(LongFindArgs, cuts, 256);
HX_ASSERT_OFFSET(LongFindArgs, pass, 272);
HX_ASSERT_OFFSET(LongFindArgs, first_pass, 276);
HX_ASSERT_OFFSET(LongFindArgs, flat_x, 280);
HX_ASSERT_OFFSET(LongFindArgs, firsts, 288);
HX_ASSERT_OFFSET(LongFindArgs, seeds, 296);
HX_ASSERT_OFFSET(LongFindArgs, confirmed, 304);
HX_ASSERT_OFFSET(LongFindArgs, ratings, 312);
HX_ASSERT_OFFSET(LongFindArgs, trials, 320);
HX_ASSERT_OFFSET(LongFindArgs, raised_pool, 328);
HX_ASSERT_OFFSET(LongFindArgs, raised, 344);
HX_ASSERT_OFFSET(LongFindArgs, raised_rows, 352);
HX_ASSERT_OFFSET(LongFindArgs, candidate_counts, 360);
HX_ASSERT_OFFSET(LongFindArgs, track_claims, 368);
HX_ASSERT_OFFSET(LongFindArgs, listed, 376);
HX_ASSERT_OFFSET(LongFindArgs, paths, 384);
HX_ASSERT_OFFSET(LongFindArgs, funnels, 392);
HX_ASSERT_OFFSET(LongFindArgs, accepted, 400);
HX_ASSERT_OFFSET(LongFindArgs, drafts, 408);
HX_ASSERT_OFFSET(LongFindArgs, candidates, 416);
HX_ASSERT_OFFSET(LongFindArgs, spare_candidates, 424);
HX_ASSERT_OFFSET(LongFindArgs, out, 432);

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
HX_ASSERT_SIZE(TrackFitArgs, 248);
HX_ASSERT_OFFSET(TrackFitArgs, velo, 0);
HX_ASSERT_OFFSET(TrackFitArgs, primaries, 176);
HX_ASSERT_OFFSET(TrackFitArgs, tracks, 192);

}  // namespace hx
