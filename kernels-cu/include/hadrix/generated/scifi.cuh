// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/generated/prelude.cuh"
#include "hadrix/generated/zones.cuh"

namespace hx {
using namespace ::hx::types;

// Layers in the SciFi.
constexpr u32 SCIFI_LAYERS = 12u;
// A zone is half a layer: twice the layer, plus 1 for the upper half.
constexpr u32 SCIFI_ZONES = 24u;
// The length of an event's table of where each bin starts, with the end and padding.
constexpr u32 SCIFI_BIN_TABLE = 6146u;
// The numbers that a mat can have.
constexpr u32 SCIFI_MAT_NUMBERS = 1536u;
// Photomultipliers on a board.
constexpr u32 SCIFI_LINKS = 24u;
// The entry of a link that reads nothing.
constexpr u32 SCIFI_NO_SIPM = 65535u;
// From this version on the geometry lists the banks' source IDs.
constexpr u32 SCIFI_FIRST_LISTED_VERSION = 7u;
// The bit of `SciFiPoint::id_and_shape` with the half-channel fraction. The four above it are the cluster's size.
constexpr u32 SCIFI_SHAPE_SHIFT = 23u;
// Those five bits, which no LHCbID of the SciFi has.
constexpr u32 SCIFI_SHAPE_MASK = 260046848u;

// Where a mat's fibres are. x and z are those at y = 0.
struct alignas(16) SciFiMatConstants {
  // The x of the middle of its first channel.
  float x;
  // The change in x over half a channel.
  float x_half_channel;
  // The change in x over the gap between two dies.
  float x_die_gap;
  // The change in x from one photomultiplier to the next.
  float x_sipm;
  // The inner end of its first channel.
  float y;
  // How that changes with x.
  float dydx;
  // The z of its first channel.
  float z;
  // How that changes with x.
  float dzdx;
};
HX_ASSERT_SIZE(SciFiMatConstants, 32);
HX_ASSERT_OFFSET(SciFiMatConstants, x, 0);
HX_ASSERT_OFFSET(SciFiMatConstants, x_half_channel, 4);
HX_ASSERT_OFFSET(SciFiMatConstants, x_die_gap, 8);
HX_ASSERT_OFFSET(SciFiMatConstants, x_sipm, 12);
HX_ASSERT_OFFSET(SciFiMatConstants, y, 16);
HX_ASSERT_OFFSET(SciFiMatConstants, dydx, 20);
HX_ASSERT_OFFSET(SciFiMatConstants, z, 24);
HX_ASSERT_OFFSET(SciFiMatConstants, dzdx, 28);

template <>
struct Wide<SciFiMatConstants> {
  Lanes<float> x;
  Lanes<float> x_half_channel;
  Lanes<float> x_die_gap;
  Lanes<float> x_sipm;
  Lanes<float> y;
  Lanes<float> dydx;
  Lanes<float> z;
  Lanes<float> dzdx;
};

// A hit, in mm.
struct alignas(16) SciFiPoint {
  // The fibre's x when extended to y = 0.
  float x;
  // Its z there.
  float z;
  // Its end that is nearest to y = 0.
  float y_inner;
  // The LHCbID, with the cluster's shape in the bits of `SCIFI_SHAPE_MASK`.
  u32 id_and_shape;
};
HX_ASSERT_SIZE(SciFiPoint, 16);
HX_ASSERT_OFFSET(SciFiPoint, x, 0);
HX_ASSERT_OFFSET(SciFiPoint, z, 4);
HX_ASSERT_OFFSET(SciFiPoint, y_inner, 8);
HX_ASSERT_OFFSET(SciFiPoint, id_and_shape, 12);

template <>
struct Wide<SciFiPoint> {
  Lanes<float> x;
  Lanes<float> z;
  Lanes<float> y_inner;
  Lanes<u32> id_and_shape;
};

// The SciFi's geometry and cabling. Lengths are in mm.
struct alignas(16) SciFiConstants {
  // The mean z of each layer at y = 0.
  float layer_z[12];
  // The mean tilt of each layer's fibres.
  float layer_dxdy[12];
  // The mean lean of all fibres.
  float dzdy;
  // The LHCbID of the first layer's first channel.
  u32 first_id;
  // Null, or a correction to x for each channel of each mat number.
  float const* x_shifts;
  // Each mat's place.
  SciFiMatConstants mats[1536];
  // For each link of each board: four times its mat's number plus its photomultiplier, or `SCIFI_NO_SIPM`.
  u16 links[6144];
  // Each board's source ID, ascending.
  u16 source_ids[256];
  // The number of boards.
  u32 boards;
  // Unused.
  u32 padding[3];
};
HX_ASSERT_SIZE(SciFiConstants, 62080);
HX_ASSERT_OFFSET(SciFiConstants, layer_z, 0);
HX_ASSERT_OFFSET(SciFiConstants, layer_dxdy, 48);
HX_ASSERT_OFFSET(SciFiConstants, dzdy, 96);
HX_ASSERT_OFFSET(SciFiConstants, first_id, 100);
HX_ASSERT_OFFSET(SciFiConstants, x_shifts, 104);
HX_ASSERT_OFFSET(SciFiConstants, mats, 112);
HX_ASSERT_OFFSET(SciFiConstants, links, 49264);
HX_ASSERT_OFFSET(SciFiConstants, source_ids, 61552);
HX_ASSERT_OFFSET(SciFiConstants, boards, 62064);
HX_ASSERT_OFFSET(SciFiConstants, padding, 62068);

// A batch's hits, in mm. Each event's are sorted by zone, then by x, then by ID and shape.
// `ZONES_HIT_PADDING` rows follow them.
struct alignas(8) SciFiHitArrays {
  // Each event's hits.
  Span* rows;
  // Each event's number of hits, as a column.
  u32* counts;
  // The hits.
  SciFiPoint* points;
  // For each event, `SCIFI_BIN_TABLE` entries: the first hit of each `zone * ZONE_BINS + hx::scifi::bin_of(x)`,
  // counted within the event, and the end.
  u16* bin_starts;
};
HX_ASSERT_SIZE(SciFiHitArrays, 32);
HX_ASSERT_OFFSET(SciFiHitArrays, rows, 0);
HX_ASSERT_OFFSET(SciFiHitArrays, counts, 8);
HX_ASSERT_OFFSET(SciFiHitArrays, points, 16);
HX_ASSERT_OFFSET(SciFiHitArrays, bin_starts, 24);

// Arguments of `scifi_decode`.
struct alignas(8) SciFiDecodeArgs {
  // The batch and its banks.
  DecodeInput input;
  // The geometry.
  SciFiConstants const* constants;
  // Scratch, and the pool of the hits.
  ZoneSortArgs sort;
  // Out: the hits.
  SciFiHitArrays out;
};
HX_ASSERT_SIZE(SciFiDecodeArgs, 168);
HX_ASSERT_OFFSET(SciFiDecodeArgs, input, 0);
HX_ASSERT_OFFSET(SciFiDecodeArgs, constants, 80);
HX_ASSERT_OFFSET(SciFiDecodeArgs, sort, 88);
HX_ASSERT_OFFSET(SciFiDecodeArgs, out, 136);

}  // namespace hx
