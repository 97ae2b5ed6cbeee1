// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/generated/prelude.cuh"
#include "hadrix/generated/batch.cuh"
#include "hadrix/generated/raw.cuh"
#include "hadrix/lanes.cuh"

namespace hx {
using namespace ::hx::types;

// Sensors in the VELO.
constexpr u32 VELO_SENSORS = 208u;
// Pixel columns in a sensor.
constexpr u32 VELO_COLUMNS = 768u;
// A layer is a module and its partner on the other side of the beam.
constexpr u32 VELO_LAYERS = 26u;
// A layer's hits are sorted into this many bins of azimuth.
constexpr u32 VELO_PHI_BINS = 128u;
// The length of an event's table of where each bin starts, with the end and padding.
constexpr u32 VELO_BIN_TABLE = 3330u;
// From this version on a bank serves two sensors, has no count word, and may be left out.
constexpr u32 VELO_FIRST_PAIR_VERSION = 4u;
// An event takes this many rows more than it has words.
constexpr u32 VELO_WORD_MARGIN = 16u;
// The most clusters in an event.
constexpr u32 VELO_MAX_HITS = 65535u;
// The most clusters in one bin.
constexpr u32 VELO_MAX_BIN_HITS = 512u;
// An event's tracks have room for this many hits for each cluster, since tracks may share one.
constexpr u32 VELO_LINKS_PER_HIT = 2u;
// The track search has room for this many pairs of hits at a time for each cluster of the event.
constexpr u32 VELO_PAIRS_PER_HIT = 2u;
// The lowest bit of the sensor number in an LHCbID.
constexpr u32 VELO_ID_SENSOR_SHIFT = 18u;
// The lowest bit of the column in an LHCbID.
constexpr u32 VELO_ID_COLUMN_SHIFT = 8u;
// The bit of an LHCbID that marks a Retina cluster between two rows.
constexpr u32 VELO_ID_ROW_FRACTION = 67108864u;
// The bit of an LHCbID that marks a Retina cluster between two columns.
constexpr u32 VELO_ID_COLUMN_FRACTION = 134217728u;

// Where a sensor is: a point (u, v) on it lies at `origin + u * u_axis + v * v_axis`.
struct alignas(16) VeloSensor {
  // The direction of increasing column.
  float u_axis[3];
  // The direction of increasing row.
  float v_axis[3];
  // The point u = v = 0.
  float origin[3];
  // Unused.
  float padding[3];
};
HX_ASSERT_SIZE(VeloSensor, 48);
HX_ASSERT_OFFSET(VeloSensor, u_axis, 0);
HX_ASSERT_OFFSET(VeloSensor, v_axis, 12);
HX_ASSERT_OFFSET(VeloSensor, origin, 24);
HX_ASSERT_OFFSET(VeloSensor, padding, 36);

template <>
struct Wide<VeloSensor> {
  Lanes<float> u_axis[3];
  Lanes<float> v_axis[3];
  Lanes<float> origin[3];
  Lanes<float> padding[3];
};

// Where a column of pixels is on its sensor.
struct alignas(8) VeloColumn {
  // Its centre.
  float u;
  // The step to the next.
  float pitch;
};
HX_ASSERT_SIZE(VeloColumn, 8);
HX_ASSERT_OFFSET(VeloColumn, u, 0);
HX_ASSERT_OFFSET(VeloColumn, pitch, 4);

template <>
struct Wide<VeloColumn> {
  Lanes<float> u;
  Lanes<float> pitch;
};

// The VELO's geometry. Lengths are in mm.
struct alignas(16) VeloConstants {
  // Each column's place.
  VeloColumn columns[768];
  // Each sensor's place.
  VeloSensor sensors[208];
  // The middle of each layer.
  float layer_z[26];
  // The furthest that a hit lies from the middle of its layer.
  float layer_half_depth;
  // The beam's horizontal position.
  float beam_x;
  // The beam's vertical position.
  float beam_y;
  // The VELO's detector code, in its place in an LHCbID.
  u32 id_prefix;
  // Unused.
  u32 padding[2];
};
HX_ASSERT_SIZE(VeloConstants, 16256);
HX_ASSERT_OFFSET(VeloConstants, columns, 0);
HX_ASSERT_OFFSET(VeloConstants, sensors, 6144);
HX_ASSERT_OFFSET(VeloConstants, layer_z, 16128);
HX_ASSERT_OFFSET(VeloConstants, layer_half_depth, 16232);
HX_ASSERT_OFFSET(VeloConstants, beam_x, 16236);
HX_ASSERT_OFFSET(VeloConstants, beam_y, 16240);
HX_ASSERT_OFFSET(VeloConstants, id_prefix, 16244);
HX_ASSERT_OFFSET(VeloConstants, padding, 16248);

// A cluster of VELO pixels. Lengths are in mm.
struct alignas(16) VeloHit {
  // Horizontal position.
  float x;
  // Vertical position.
  float y;
  // Position along the beam.
  float z;
  // The pixel at its centre.
  u32 id;
};
HX_ASSERT_SIZE(VeloHit, 16);
HX_ASSERT_OFFSET(VeloHit, x, 0);
HX_ASSERT_OFFSET(VeloHit, y, 4);
HX_ASSERT_OFFSET(VeloHit, z, 8);
HX_ASSERT_OFFSET(VeloHit, id, 12);

template <>
struct Wide<VeloHit> {
  Lanes<float> x;
  Lanes<float> y;
  Lanes<float> z;
  Lanes<u32> id;
};

// A batch's hits. Each event's are sorted by layer, then by bin of azimuth.
struct alignas(8) VeloHitArrays {
  // Each event's hits.
  Span* rows;
  // Each event's number of hits, as a column.
  u32* counts;
  // The hits.
  VeloHit* points;
  // For each event, `VELO_BIN_TABLE` entries: the first hit of each bin, counted within the event.
  u16* bin_starts;
};
HX_ASSERT_SIZE(VeloHitArrays, 32);
HX_ASSERT_OFFSET(VeloHitArrays, rows, 0);
HX_ASSERT_OFFSET(VeloHitArrays, counts, 8);
HX_ASSERT_OFFSET(VeloHitArrays, points, 16);
HX_ASSERT_OFFSET(VeloHitArrays, bin_starts, 24);

// Arguments of `velo_decode`.
struct alignas(8) VeloDecodeArgs {
  // The batch and its banks.
  DecodeInput input;
  // The geometry.
  VeloConstants const* constants;
  // Hands out rows of the four arrays that follow, which have two entries for each.
  Pool word_pool;
  // Scratch: the banks' words in one form, and then each piece's cluster.
  u32* words;
  // Scratch: the connected pieces of the super-pixels.
  u32* pieces;
  // Scratch: the forest that joins them, unless it fits in shared memory.
  u32* links;
  // Scratch: lists of pieces.
  u32* listed;
  // Hands out rows of `unsorted`, `keys`, `binned` and the hits.
  Pool hit_pool;
  // Scratch: the hits as they are found.
  VeloHit* unsorted;
  // Scratch: their bins.
  u32* keys;
  // Scratch: their numbers, bin by bin, unless those fit in shared memory.
  u32* binned;
  // Out: the hits.
  VeloHitArrays out;
};
HX_ASSERT_SIZE(VeloDecodeArgs, 208);
HX_ASSERT_OFFSET(VeloDecodeArgs, input, 0);
HX_ASSERT_OFFSET(VeloDecodeArgs, constants, 80);
HX_ASSERT_OFFSET(VeloDecodeArgs, word_pool, 88);
HX_ASSERT_OFFSET(VeloDecodeArgs, words, 104);
HX_ASSERT_OFFSET(VeloDecodeArgs, pieces, 112);
HX_ASSERT_OFFSET(VeloDecodeArgs, links, 120);
HX_ASSERT_OFFSET(VeloDecodeArgs, listed, 128);
HX_ASSERT_OFFSET(VeloDecodeArgs, hit_pool, 136);
HX_ASSERT_OFFSET(VeloDecodeArgs, unsorted, 152);
HX_ASSERT_OFFSET(VeloDecodeArgs, keys, 160);
HX_ASSERT_OFFSET(VeloDecodeArgs, binned, 168);
HX_ASSERT_OFFSET(VeloDecodeArgs, out, 176);

// One hit of a track, in a list that runs towards positive z.
struct alignas(8) VeloLink {
  // The hit, counted within the event.
  u32 hit;
  // The rest of the list, as a `hx::velo::Tail`.
  u32 rest;
};
HX_ASSERT_SIZE(VeloLink, 8);
HX_ASSERT_OFFSET(VeloLink, hit, 0);
HX_ASSERT_OFFSET(VeloLink, rest, 4);

template <>
struct Wide<VeloLink> {
  Lanes<u32> hit;
  Lanes<u32> rest;
};

// Room for a track that is still being followed.
struct alignas(16) VeloFollowed {
  // They are the track search's own.
  u32 words[8];
};
HX_ASSERT_SIZE(VeloFollowed, 32);
HX_ASSERT_OFFSET(VeloFollowed, words, 0);

// A track as the search leaves it. Its hits are counted within the event.
struct alignas(16) VeloFound {
  // Its seed's last hit, which is that of no other track's.
  u32 name;
  // The seed's first hit, above its middle one.
  u32 seed;
  // The track's other hits, as a `hx::velo::Tail`.
  u32 tail;
  // For the search's own use.
  u32 claim;
};
HX_ASSERT_SIZE(VeloFound, 16);
HX_ASSERT_OFFSET(VeloFound, name, 0);
HX_ASSERT_OFFSET(VeloFound, seed, 4);
HX_ASSERT_OFFSET(VeloFound, tail, 8);
HX_ASSERT_OFFSET(VeloFound, claim, 12);

template <>
struct Wide<VeloFound> {
  Lanes<u32> name;
  Lanes<u32> seed;
  Lanes<u32> tail;
  Lanes<u32> claim;
};

// Arguments of `velo_find_tracks`. Its arrays have the same rows as the hits.
struct alignas(8) VeloFindArgs {
  // The batch.
  Batch batch;
  // The geometry.
  VeloConstants const* constants;
  // The hits.
  VeloHitArrays hits;
  // Scratch: the best seed that wants the hit.
  u64* claims;
  // Scratch: the hits that the first sweep leaves.
  VeloHit* leftovers;
  // Scratch: whether a track owns the hit, and later the best track that wants it.
  u32* ranks;
  // Scratch: lists of hits.
  u32* listed;
  // Scratch, `VELO_PAIRS_PER_HIT` for each row: pairs that wait for a third hit.
  u32* pairs;
  // Scratch, two for each row: the tracks being followed.
  VeloFollowed* followed;
  // Out, `VELO_LINKS_PER_HIT` for each row: the tracks' hits.
  VeloLink* links;
  // Out: the tracks.
  VeloFound* found;
  // Out, for each event that has hits: their number.
  u32* found_counts;
};
HX_ASSERT_SIZE(VeloFindArgs, 128);
HX_ASSERT_OFFSET(VeloFindArgs, batch, 0);
HX_ASSERT_OFFSET(VeloFindArgs, constants, 16);
HX_ASSERT_OFFSET(VeloFindArgs, hits, 24);
HX_ASSERT_OFFSET(VeloFindArgs, claims, 56);
HX_ASSERT_OFFSET(VeloFindArgs, leftovers, 64);
HX_ASSERT_OFFSET(VeloFindArgs, ranks, 72);
HX_ASSERT_OFFSET(VeloFindArgs, listed, 80);
HX_ASSERT_OFFSET(VeloFindArgs, pairs, 88);
HX_ASSERT_OFFSET(VeloFindArgs, followed, 96);
HX_ASSERT_OFFSET(VeloFindArgs, links, 104);
HX_ASSERT_OFFSET(VeloFindArgs, found, 112);
HX_ASSERT_OFFSET(VeloFindArgs, found_counts, 120);

// A batch's tracks. The state is at the point closest to the beam, and lengths are in mm.
struct alignas(8) VeloTrackColumns {
  // Each event's tracks.
  Span* rows;
  // Each event's number of tracks, as a column.
  u32* counts;
  // Where the track's IDs start in `ids`.
  u32* first_id;
  // Its number of hits.
  u32* n_hits;
  // Horizontal position.
  float* x;
  // Vertical position.
  float* y;
  // Position along the beam.
  float* z;
  // dx/dz.
  float* tx;
  // dy/dz.
  float* ty;
  // Distance from the beam.
  float* beam_distance;
  // Pseudorapidity of the direction of flight.
  float* eta;
  // Azimuth of the direction of flight.
  float* phi;
  // The fit's chi-square.
  float* chi2;
  // Its degrees of freedom.
  u32* ndof;
  // 1 if the particle flies towards negative z.
  u32* backward;
  // The tracks' hits, each track's in ascending z.
  u32* ids;
  // The same hits, counted within the event. One unused entry follows all.
  u16* hits;
};
HX_ASSERT_SIZE(VeloTrackColumns, 136);
HX_ASSERT_OFFSET(VeloTrackColumns, rows, 0);
HX_ASSERT_OFFSET(VeloTrackColumns, counts, 8);
HX_ASSERT_OFFSET(VeloTrackColumns, first_id, 16);
HX_ASSERT_OFFSET(VeloTrackColumns, n_hits, 24);
HX_ASSERT_OFFSET(VeloTrackColumns, x, 32);
HX_ASSERT_OFFSET(VeloTrackColumns, y, 40);
HX_ASSERT_OFFSET(VeloTrackColumns, z, 48);
HX_ASSERT_OFFSET(VeloTrackColumns, tx, 56);
HX_ASSERT_OFFSET(VeloTrackColumns, ty, 64);
HX_ASSERT_OFFSET(VeloTrackColumns, beam_distance, 72);
HX_ASSERT_OFFSET(VeloTrackColumns, eta, 80);
HX_ASSERT_OFFSET(VeloTrackColumns, phi, 88);
HX_ASSERT_OFFSET(VeloTrackColumns, chi2, 96);
HX_ASSERT_OFFSET(VeloTrackColumns, ndof, 104);
HX_ASSERT_OFFSET(VeloTrackColumns, backward, 112);
HX_ASSERT_OFFSET(VeloTrackColumns, ids, 120);
HX_ASSERT_OFFSET(VeloTrackColumns, hits, 128);

// Arguments of `velo_fit_tracks`.
struct alignas(8) VeloFitArgs {
  // The batch.
  Batch batch;
  // The geometry.
  VeloConstants const* constants;
  // The hits.
  VeloHitArrays hits;
  // The tracks' hits.
  VeloLink* links;
  // The tracks.
  VeloFound const* found;
  // Each event's number of them, if it has hits.
  u32 const* found_counts;
  // Scratch, one for each hit: the order of the event's tracks.
  u32* order;
  // Hands out rows of the tracks' columns.
  Pool track_pool;
  // Hands out rows of their IDs.
  Pool id_pool;
  // Out: the tracks.
  VeloTrackColumns out;
};
HX_ASSERT_SIZE(VeloFitArgs, 256);
HX_ASSERT_OFFSET(VeloFitArgs, batch, 0);
HX_ASSERT_OFFSET(VeloFitArgs, constants, 16);
HX_ASSERT_OFFSET(VeloFitArgs, hits, 24);
HX_ASSERT_OFFSET(VeloFitArgs, links, 56);
HX_ASSERT_OFFSET(VeloFitArgs, found, 64);
HX_ASSERT_OFFSET(VeloFitArgs, found_counts, 72);
HX_ASSERT_OFFSET(VeloFitArgs, order, 80);
HX_ASSERT_OFFSET(VeloFitArgs, track_pool, 88);
HX_ASSERT_OFFSET(VeloFitArgs, id_pool, 104);
HX_ASSERT_OFFSET(VeloFitArgs, out, 120);

}  // namespace hx
