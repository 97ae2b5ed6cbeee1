// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/generated/prelude.cuh"
#include "hadrix/generated/zones.cuh"

namespace hx {
using namespace ::hx::types;

// Layers in the UT. Each is a zone.
constexpr u32 UT_LAYERS = 4u;
// Sectors in the UT.
constexpr u32 UT_SECTORS = 1048u;
// Sectors on a board.
constexpr u32 UT_LANES = 6u;
// The length of an event's table of where each bin starts, with the end and padding.
constexpr u32 UT_BIN_TABLE = 1026u;
// From this version on a bank holds single strips, and not clusters.
constexpr u32 UT_FIRST_STRIPS_VERSION = 4u;
// The lowest bit of the layer in an entry of `UtConstants::lanes`.
constexpr u32 UT_LANE_LAYER_SHIFT = 11u;
// The entry of a lane that reads nothing.
constexpr u32 UT_NO_SECTOR = 65535u;

// Where a sector's strips are. A step is the change from one strip to the next.
struct alignas(16) UtSectorConstants {
  // The x of strip 0 at y = 0.
  float x;
  // Its step.
  float x_step;
  // The lower end of strip 0.
  float y;
  // Its step.
  float y_step;
  // The z of strip 0.
  float z;
  // Its step.
  float z_step;
  // A strip's extent in y.
  float height;
  // The strips' tilt.
  float dxdy;
  // The pitch over the square root of 12.
  float error;
  // The LHCbID of strip 0.
  u32 first_id;
  // How much the x of a `UtExtent` exceeds that of its `UtStrip`.
  float x_in_layer;
  // Unused.
  u32 padding;
};
HX_ASSERT_SIZE(UtSectorConstants, 48);
HX_ASSERT_OFFSET(UtSectorConstants, x, 0);
HX_ASSERT_OFFSET(UtSectorConstants, x_step, 4);
HX_ASSERT_OFFSET(UtSectorConstants, y, 8);
HX_ASSERT_OFFSET(UtSectorConstants, y_step, 12);
HX_ASSERT_OFFSET(UtSectorConstants, z, 16);
HX_ASSERT_OFFSET(UtSectorConstants, z_step, 20);
HX_ASSERT_OFFSET(UtSectorConstants, height, 24);
HX_ASSERT_OFFSET(UtSectorConstants, dxdy, 28);
HX_ASSERT_OFFSET(UtSectorConstants, error, 32);
HX_ASSERT_OFFSET(UtSectorConstants, first_id, 36);
HX_ASSERT_OFFSET(UtSectorConstants, x_in_layer, 40);
HX_ASSERT_OFFSET(UtSectorConstants, padding, 44);

template <>
struct Wide<UtSectorConstants> {
  Lanes<float> x;
  Lanes<float> x_step;
  Lanes<float> y;
  Lanes<float> y_step;
  Lanes<float> z;
  Lanes<float> z_step;
  Lanes<float> height;
  Lanes<float> dxdy;
  Lanes<float> error;
  Lanes<u32> first_id;
  Lanes<float> x_in_layer;
  Lanes<u32> padding;
};

// Where a hit's strip is, in mm.
struct alignas(16) UtExtent {
  // The x at y = 0 of a strip through its middle with the layer's mean tilt.
  float x;
  // Its z.
  float z;
  // Its lower end.
  float y_min;
  // Its upper end.
  float y_max;
};
HX_ASSERT_SIZE(UtExtent, 16);
HX_ASSERT_OFFSET(UtExtent, x, 0);
HX_ASSERT_OFFSET(UtExtent, z, 4);
HX_ASSERT_OFFSET(UtExtent, y_min, 8);
HX_ASSERT_OFFSET(UtExtent, y_max, 12);

template <>
struct Wide<UtExtent> {
  Lanes<float> x;
  Lanes<float> z;
  Lanes<float> y_min;
  Lanes<float> y_max;
};

// What a hit's strip measures, in mm.
struct alignas(16) UtStrip {
  // Its x when extended to y = 0.
  float x;
  // Its tilt.
  float dxdy;
  // Its pitch over the square root of 12.
  float error;
  // The LHCbID.
  u32 id;
};
HX_ASSERT_SIZE(UtStrip, 16);
HX_ASSERT_OFFSET(UtStrip, x, 0);
HX_ASSERT_OFFSET(UtStrip, dxdy, 4);
HX_ASSERT_OFFSET(UtStrip, error, 8);
HX_ASSERT_OFFSET(UtStrip, id, 12);

template <>
struct Wide<UtStrip> {
  Lanes<float> x;
  Lanes<float> dxdy;
  Lanes<float> error;
  Lanes<u32> id;
};

// The UT's geometry and cabling. Lengths are in mm.
struct alignas(16) UtConstants {
  // The mean z of each layer. Hits lie up to 7.2 mm before and behind it.
  float layer_z[4];
  // The mean tilt of each layer's strips.
  float layer_dxdy[4];
  // Each sector's place.
  UtSectorConstants sectors[1048];
  // For each lane of each board: its layer above its sector, or `UT_NO_SECTOR`.
  u16 lanes[1536];
  // The number of boards.
  u32 boards;
  // Unused.
  u32 padding[3];
};
HX_ASSERT_SIZE(UtConstants, 53424);
HX_ASSERT_OFFSET(UtConstants, layer_z, 0);
HX_ASSERT_OFFSET(UtConstants, layer_dxdy, 16);
HX_ASSERT_OFFSET(UtConstants, sectors, 32);
HX_ASSERT_OFFSET(UtConstants, lanes, 50336);
HX_ASSERT_OFFSET(UtConstants, boards, 53408);
HX_ASSERT_OFFSET(UtConstants, padding, 53412);

// A batch's hits, in mm. Each event's are sorted by layer and then by x. `ZONES_HIT_PADDING` rows follow them.
struct alignas(8) UtHitArrays {
  // Each event's hits.
  Span* rows;
  // Each event's number of hits, as a column.
  u32* counts;
  // What a search tests of each.
  UtExtent* extents;
  // The rest.
  UtStrip* strips;
  // For each event, `UT_BIN_TABLE` entries: the first hit of each `layer * ZONE_BINS + hx::ut::bin_of(x)`,
  // counted within the event, and the end.
  u16* bin_starts;
};
HX_ASSERT_SIZE(UtHitArrays, 40);
HX_ASSERT_OFFSET(UtHitArrays, rows, 0);
HX_ASSERT_OFFSET(UtHitArrays, counts, 8);
HX_ASSERT_OFFSET(UtHitArrays, extents, 16);
HX_ASSERT_OFFSET(UtHitArrays, strips, 24);
HX_ASSERT_OFFSET(UtHitArrays, bin_starts, 32);

// Arguments of `ut_decode`.
struct alignas(8) UtDecodeArgs {
  // The batch and its banks.
  DecodeInput input;
  // The geometry.
  UtConstants const* constants;
  // Scratch, and the pool of the hits.
  ZoneSortArgs sort;
  // Out: the hits.
  UtHitArrays out;
};
HX_ASSERT_SIZE(UtDecodeArgs, 176);
HX_ASSERT_OFFSET(UtDecodeArgs, input, 0);
HX_ASSERT_OFFSET(UtDecodeArgs, constants, 80);
HX_ASSERT_OFFSET(UtDecodeArgs, sort, 88);
HX_ASSERT_OFFSET(UtDecodeArgs, out, 136);

}  // namespace hx
