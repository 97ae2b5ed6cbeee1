// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/base.cuh"
#include "hadrix/generated/batch.cuh"
#include "hadrix/generated/raw.cuh"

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
// A super-pixel has at most this many neighbours that sort before it.
constexpr u32 VELO_EDGES_PER_WORD = 4u;
// The most clusters in an event.
constexpr u32 VELO_MAX_HITS = 65535u;
// Spare rows after an event's hits, which the CPU reads and ignores when it tests several hits at once.
constexpr u32 VELO_HIT_PADDING = 8u;
// The most clusters in one bin.
constexpr u32 VELO_MAX_BIN_HITS = 512u;
// An event's tracks have room for this many hits for each cluster, since tracks may share one.
constexpr u32 VELO_LINKS_PER_HIT = 2u;
// The track search has room for this many pairs of hits at a time for each cluster of the event.
constexpr u32 VELO_PAIRS_PER_HIT = 2u;
// And for this many in any event.
constexpr u32 VELO_SPARE_PAIRS = 2048u;
// The lowest bit of the sensor number in an LHCbID.
constexpr u32 VELO_ID_SENSOR_SHIFT = 18u;
// The lowest bit of the column in an LHCbID.
constexpr u32 VELO_ID_COLUMN_SHIFT = 8u;
// The bit of an LHCbID that marks a Retina cluster between two rows.
constexpr u32 VELO_ID_ROW_FRACTION = 67108864u;
// The bit of an LHCbID that marks a Retina cluster between two columns.
constexpr u32 VELO_ID_COLUMN_FRACTION = 134217728u;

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

// Where a sensor is: a point (u, v) on it lies at `origin + u * u_axis + v * v_axis`.
struct alignas(4) VeloSensor {
  // The direction of increasing column.
  float u_axis[3];
  // The direction of increasing row.
  float v_axis[3];
  // The point u = v = 0.
  float origin[3];
};
HX_ASSERT_SIZE(VeloSensor, 36);
HX_ASSERT_OFFSET(VeloSensor, u_axis, 0);
HX_ASSERT_OFFSET(VeloSensor, v_axis, 12);
HX_ASSERT_OFFSET(VeloSensor, origin, 24);

// The VELO's geometry. Lengths are in mm.
struct alignas(4) VeloConstants {
  // The centre of each column.
  float column_u[768];
  // The step from each column to the next.
  float column_pitch[768];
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
};
HX_ASSERT_SIZE(VeloConstants, 13752);
HX_ASSERT_OFFSET(VeloConstants, column_u, 0);
HX_ASSERT_OFFSET(VeloConstants, column_pitch, 3072);
HX_ASSERT_OFFSET(VeloConstants, sensors, 6144);
HX_ASSERT_OFFSET(VeloConstants, layer_z, 13632);
HX_ASSERT_OFFSET(VeloConstants, layer_half_depth, 13736);
HX_ASSERT_OFFSET(VeloConstants, beam_x, 13740);
HX_ASSERT_OFFSET(VeloConstants, beam_y, 13744);
HX_ASSERT_OFFSET(VeloConstants, id_prefix, 13748);

// Hits in columns. Lengths are in mm.
struct alignas(8) VeloHitColumns {
  // Horizontal position.
  float* x;
  // Vertical position.
  float* y;
  // Position along the beam.
  float* z;
  // The LHCbID.
  u32* id;
};
HX_ASSERT_SIZE(VeloHitColumns, 32);
HX_ASSERT_OFFSET(VeloHitColumns, x, 0);
HX_ASSERT_OFFSET(VeloHitColumns, y, 8);
HX_ASSERT_OFFSET(VeloHitColumns, z, 16);
HX_ASSERT_OFFSET(VeloHitColumns, id, 24);

// A batch's hits. Each event's are sorted by layer, then by bin of azimuth.
struct alignas(8) VeloHitArrays {
  // Each event's hits.
  Span* rows;
  // Each event's number of hits, as a column.
  u32* counts;
  // The hits. `VELO_HIT_PADDING` unused rows follow each event's.
  VeloHitColumns columns;
  // For each event, `VELO_BIN_TABLE` entries: the first hit of each bin, counted within the event.
  u16* bin_starts;
};
HX_ASSERT_SIZE(VeloHitArrays, 56);
HX_ASSERT_OFFSET(VeloHitArrays, rows, 0);
HX_ASSERT_OFFSET(VeloHitArrays, counts, 8);
HX_ASSERT_OFFSET(VeloHitArrays, columns, 16);
HX_ASSERT_OFFSET(VeloHitArrays, bin_starts, 48);

// Arguments of `velo_decode`.
struct alignas(8) VeloDecodeArgs {
  // The batch and its banks.
  DecodeInput input;
  // The geometry.
  VeloConstants const* constants;
  // Hands out rows of the six arrays that follow.
  Pool word_pool;
  // Scratch: the banks' words in one form.
  u32* words;
  // Scratch, two for each row: the forest that joins super-pixels into clusters.
  u32* parents;
  // Scratch, two for each row: each node's number of pixels.
  u32* pixel_counts;
  // Scratch, two for each row: the sums of its pixels' columns and rows.
  u64* places;
  // Scratch, `VELO_EDGES_PER_WORD` for each row: pairs of words that touch and are not yet joined.
  u64* edges;
  // Scratch: the words with two pieces.
  u32* split;
  // Hands out rows of `unsorted`, `keys`, `binned_keys` and the hits.
  Pool hit_pool;
  // Scratch: the hits as they are found.
  VeloHit* unsorted;
  // Scratch: their sort keys.
  u32* keys;
  // Scratch: the keys, bin by bin.
  u32* binned_keys;
  // Out: the hits.
  VeloHitArrays out;
};
HX_ASSERT_SIZE(VeloDecodeArgs, 248);
HX_ASSERT_OFFSET(VeloDecodeArgs, input, 0);
HX_ASSERT_OFFSET(VeloDecodeArgs, constants, 80);
HX_ASSERT_OFFSET(VeloDecodeArgs, word_pool, 88);
HX_ASSERT_OFFSET(VeloDecodeArgs, words, 104);
HX_ASSERT_OFFSET(VeloDecodeArgs, parents, 112);
HX_ASSERT_OFFSET(VeloDecodeArgs, pixel_counts, 120);
HX_ASSERT_OFFSET(VeloDecodeArgs, places, 128);
HX_ASSERT_OFFSET(VeloDecodeArgs, edges, 136);
HX_ASSERT_OFFSET(VeloDecodeArgs, split, 144);
HX_ASSERT_OFFSET(VeloDecodeArgs, hit_pool, 152);
HX_ASSERT_OFFSET(VeloDecodeArgs, unsorted, 168);
HX_ASSERT_OFFSET(VeloDecodeArgs, keys, 176);
HX_ASSERT_OFFSET(VeloDecodeArgs, binned_keys, 184);
HX_ASSERT_OFFSET(VeloDecodeArgs, out, 192);

// One hit of a track, in a list that runs towards positive z.
struct alignas(8) VeloLink {
  // The hit, counted within the event.
  u32 hit;
  // The next link, counted within the event.
  u32 next;
};
HX_ASSERT_SIZE(VeloLink, 8);
HX_ASSERT_OFFSET(VeloLink, hit, 0);
HX_ASSERT_OFFSET(VeloLink, next, 4);

// A track that is still being followed towards negative z.
struct alignas(16) VeloCandidate {
  // x of its latest hit.
  float x;
  // y of its latest hit.
  float y;
  // z of its latest hit.
  float z;
  // dx/dz there.
  float tx;
  // dy/dz there.
  float ty;
  // The link of its latest hit. While it has only its seed, the other two hits of that, in 16 bits each.
  u32 link;
  // The last hit of its seed, which names it.
  u16 name;
  // Its number of hits.
  u16 hit_count;
  // Layers since its latest hit.
  u32 misses;
};
HX_ASSERT_SIZE(VeloCandidate, 32);
HX_ASSERT_OFFSET(VeloCandidate, x, 0);
HX_ASSERT_OFFSET(VeloCandidate, y, 4);
HX_ASSERT_OFFSET(VeloCandidate, z, 8);
HX_ASSERT_OFFSET(VeloCandidate, tx, 12);
HX_ASSERT_OFFSET(VeloCandidate, ty, 16);
HX_ASSERT_OFFSET(VeloCandidate, link, 20);
HX_ASSERT_OFFSET(VeloCandidate, name, 24);
HX_ASSERT_OFFSET(VeloCandidate, hit_count, 26);
HX_ASSERT_OFFSET(VeloCandidate, misses, 28);

// Two hits that may start a track.
struct alignas(8) VeloPair {
  // The hit at the lower z.
  u16 last;
  // The hit before it.
  u16 middle;
  // The layer in which to look for the hit before that.
  u16 first_layer;
  // 1 if the three would skip a layer.
  u16 gap;
};
HX_ASSERT_SIZE(VeloPair, 8);
HX_ASSERT_OFFSET(VeloPair, last, 0);
HX_ASSERT_OFFSET(VeloPair, middle, 2);
HX_ASSERT_OFFSET(VeloPair, first_layer, 4);
HX_ASSERT_OFFSET(VeloPair, gap, 6);

// What the track search leaves at the row of each hit.
struct alignas(8) VeloFound {
  // The number of hits of the track that this hit names, or 0 if it names none.
  u32 hit_count;
  // That track's first link.
  u32 link;
};
HX_ASSERT_SIZE(VeloFound, 8);
HX_ASSERT_OFFSET(VeloFound, hit_count, 0);
HX_ASSERT_OFFSET(VeloFound, link, 4);

// Arguments of `velo_find_tracks`. Its arrays have the same rows as the hits.
struct alignas(8) VeloFindArgs {
  // The batch.
  Batch batch;
  // The geometry.
  VeloConstants const* constants;
  // The hits.
  VeloHitArrays hits;
  // Scratch: the hit's x while no track owns it.
  float* free_x;
  // Scratch: the best seed that wants the hit.
  u64* claims;
  // Scratch: the hits that the first sweep leaves, with their layer and row in place of an ID.
  VeloHitColumns leftovers;
  // Scratch: each hit's place among the leftovers, and later the best track that wants it.
  u32* ranks;
  // Scratch: the leftovers that end a seed.
  u32* seeds;
  // Scratch, `VELO_PAIRS_PER_HIT` for each row: pairs that wait for a third hit.
  VeloPair* pairs;
  // Scratch, `VELO_SPARE_PAIRS` for each event: serves instead where it is the larger.
  VeloPair* spare_pairs;
  // Scratch, two for each row: the tracks being followed.
  VeloCandidate* candidates;
  // Out, `VELO_LINKS_PER_HIT` for each row: the tracks' hits.
  VeloLink* links;
  // Out: the tracks.
  VeloFound* found;
};
HX_ASSERT_SIZE(VeloFindArgs, 184);
HX_ASSERT_OFFSET(VeloFindArgs, batch, 0);
HX_ASSERT_OFFSET(VeloFindArgs, constants, 16);
HX_ASSERT_OFFSET(VeloFindArgs, hits, 24);
HX_ASSERT_OFFSET(VeloFindArgs, free_x, 80);
HX_ASSERT_OFFSET(VeloFindArgs, claims, 88);
HX_ASSERT_OFFSET(VeloFindArgs, leftovers, 96);
HX_ASSERT_OFFSET(VeloFindArgs, ranks, 128);
HX_ASSERT_OFFSET(VeloFindArgs, seeds, 136);
HX_ASSERT_OFFSET(VeloFindArgs, pairs, 144);
HX_ASSERT_OFFSET(VeloFindArgs, spare_pairs, 152);
HX_ASSERT_OFFSET(VeloFindArgs, candidates, 160);
HX_ASSERT_OFFSET(VeloFindArgs, links, 168);
HX_ASSERT_OFFSET(VeloFindArgs, found, 176);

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
  // The same hits, counted within the event.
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
  VeloLink const* links;
  // The tracks.
  VeloFound const* found;
  // Scratch, one for each hit: the names of the event's tracks.
  u32* names;
  // Hands out rows of the tracks' columns.
  Pool track_pool;
  // Hands out rows of their IDs.
  Pool id_pool;
  // Out: the tracks.
  VeloTrackColumns out;
};
HX_ASSERT_SIZE(VeloFitArgs, 272);
HX_ASSERT_OFFSET(VeloFitArgs, batch, 0);
HX_ASSERT_OFFSET(VeloFitArgs, constants, 16);
HX_ASSERT_OFFSET(VeloFitArgs, hits, 24);
HX_ASSERT_OFFSET(VeloFitArgs, links, 80);
HX_ASSERT_OFFSET(VeloFitArgs, found, 88);
HX_ASSERT_OFFSET(VeloFitArgs, names, 96);
HX_ASSERT_OFFSET(VeloFitArgs, track_pool, 104);
HX_ASSERT_OFFSET(VeloFitArgs, id_pool, 120);
HX_ASSERT_OFFSET(VeloFitArgs, out, 136);

}  // namespace hx
