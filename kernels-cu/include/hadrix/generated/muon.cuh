// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/generated/prelude.cuh"
#include "hadrix/generated/raw.cuh"

namespace hx {
using namespace ::hx::types;

// Muon stations.
constexpr u32 MUON_STATIONS = 4u;
// Regions in a station.
constexpr u32 MUON_REGIONS = 4u;
// The length of an event's table of where each station starts, with the end.
constexpr u32 MUON_STATION_TABLE = 5u;
// No event has more hits than the finest geometry has pads.
constexpr u32 MUON_MAX_HITS = 75264u;
// The most groups in a geometry.
constexpr u32 MUON_MAX_GROUPS = 1536u;
// The most boards.
constexpr u32 MUON_MAX_BOARDS = 44u;
// From this version on a bank holds a bit mask for each link, and not a list of addresses.
constexpr u32 MUON_FIRST_LINKS_VERSION = 3u;
// The links of a board, from that version on.
constexpr u32 MUON_LINKS = 24u;
// The channels of a link.
constexpr u32 MUON_LINK_CHANNELS = 48u;
// The entry of an address that reads nothing.
constexpr u32 MUON_NO_CHANNEL = 65535u;
// The bits of a hit's `detail` that hold its region.
constexpr u32 MUON_REGION_MASK = 3u;
// The bit of `detail` that is set unless the hit is a crossing of two strips.
constexpr u32 MUON_UNCROSSED = 4u;
// The lowest of the four bits of `detail` that hold the time: that of the X strip, for a crossing.
constexpr u32 MUON_TIME_SHIFT = 3u;
// The lowest of the four that hold the time of a crossing's Y strip, and otherwise 0.
constexpr u32 MUON_Y_TIME_SHIFT = 7u;

// Where a pad or a strip is.
struct alignas(8) MuonTileConstants {
  // The x of its middle.
  float x;
  // The y.
  float y;
  // The z.
  float z;
  // Half its width.
  float dx;
  // Half its height.
  float dy;
  // Its LHCbID.
  u32 id;
};
HX_ASSERT_SIZE(MuonTileConstants, 24);
HX_ASSERT_OFFSET(MuonTileConstants, x, 0);
HX_ASSERT_OFFSET(MuonTileConstants, y, 4);
HX_ASSERT_OFFSET(MuonTileConstants, z, 8);
HX_ASSERT_OFFSET(MuonTileConstants, dx, 12);
HX_ASSERT_OFFSET(MuonTileConstants, dy, 16);
HX_ASSERT_OFFSET(MuonTileConstants, id, 20);

// A group of channels.
struct alignas(8) MuonGroup {
  // Where its tiles start: one for each channel, and then for each X strip its crossings.
  u32 first_tile;
  // Its X strips, or its pads. They are its first channels.
  u8 x_strips;
  // Its Y strips.
  u8 y_strips;
  // Its region.
  u16 region;
};
HX_ASSERT_SIZE(MuonGroup, 8);
HX_ASSERT_OFFSET(MuonGroup, first_tile, 0);
HX_ASSERT_OFFSET(MuonGroup, x_strips, 4);
HX_ASSERT_OFFSET(MuonGroup, y_strips, 5);
HX_ASSERT_OFFSET(MuonGroup, region, 6);

// An isMuon window in x or y. For a momentum p in GeV, it reaches a + b exp(-c p) of a hit's half size to either
// side. a and b include the overall factor of 1.2.
struct alignas(4) MuonWindow {
  // The width at high momentum.
  float a;
  // What a low momentum adds.
  float b;
  // How fast that falls.
  float c;
};
HX_ASSERT_SIZE(MuonWindow, 12);
HX_ASSERT_OFFSET(MuonWindow, a, 0);
HX_ASSERT_OFFSET(MuonWindow, b, 4);
HX_ASSERT_OFFSET(MuonWindow, c, 8);

// The muon stations' geometry and cabling. Lengths are in mm.
struct alignas(8) MuonConstants {
  // The mean z of each station. Hits lie up to 170 mm before and behind it.
  float station_z[4];
  // The windows in x, at `station * MUON_REGIONS + region`.
  MuonWindow x_windows[16];
  // The windows in y, likewise.
  MuonWindow y_windows[16];
  // The groups' tiles.
  MuonTileConstants const* tiles;
  // For each address of each board: 32 times its group plus its place there, or `MUON_NO_CHANNEL`.
  u16 const* channels;
  // The groups, station by station.
  MuonGroup groups[1536];
  // The first group of each station, and the end.
  u32 station_groups[5];
  // Where each board starts in `channels`, and the end.
  u32 board_starts[45];
  // The links that each board sends unless its bank says otherwise.
  u8 active_links[44];
  // The number of boards.
  u32 boards;
};
HX_ASSERT_SIZE(MuonConstants, 12952);
HX_ASSERT_OFFSET(MuonConstants, station_z, 0);
HX_ASSERT_OFFSET(MuonConstants, x_windows, 16);
HX_ASSERT_OFFSET(MuonConstants, y_windows, 208);
HX_ASSERT_OFFSET(MuonConstants, tiles, 400);
HX_ASSERT_OFFSET(MuonConstants, channels, 408);
HX_ASSERT_OFFSET(MuonConstants, groups, 416);
HX_ASSERT_OFFSET(MuonConstants, station_groups, 12704);
HX_ASSERT_OFFSET(MuonConstants, board_starts, 12724);
HX_ASSERT_OFFSET(MuonConstants, active_links, 12904);
HX_ASSERT_OFFSET(MuonConstants, boards, 12948);

// A batch's hits, in mm. Each event's are sorted by station, region, quarter and group.
struct alignas(8) MuonHitArrays {
  // Each event's hits.
  Span* rows;
  // Each event's number of hits, as a column.
  u32* counts;
  // The x of the middle of the pad or strip.
  float* x;
  // The y.
  float* y;
  // The z.
  float* z;
  // Half its width.
  float* dx;
  // Half its height.
  float* dy;
  // The LHCbID.
  u32* id;
  // See `MUON_REGION_MASK`, `MUON_UNCROSSED`, `MUON_TIME_SHIFT` and `MUON_Y_TIME_SHIFT`.
  u32* detail;
  // For each event, `MUON_STATION_TABLE` entries: each station's first hit, counted within the event, and the
  // end.
  u32* station_starts;
};
HX_ASSERT_SIZE(MuonHitArrays, 80);
HX_ASSERT_OFFSET(MuonHitArrays, rows, 0);
HX_ASSERT_OFFSET(MuonHitArrays, counts, 8);
HX_ASSERT_OFFSET(MuonHitArrays, x, 16);
HX_ASSERT_OFFSET(MuonHitArrays, y, 24);
HX_ASSERT_OFFSET(MuonHitArrays, z, 32);
HX_ASSERT_OFFSET(MuonHitArrays, dx, 40);
HX_ASSERT_OFFSET(MuonHitArrays, dy, 48);
HX_ASSERT_OFFSET(MuonHitArrays, id, 56);
HX_ASSERT_OFFSET(MuonHitArrays, detail, 64);
HX_ASSERT_OFFSET(MuonHitArrays, station_starts, 72);

// Arguments of `muon_decode`.
struct alignas(8) MuonDecodeArgs {
  // The batch and its banks.
  DecodeInput input;
  // The geometry.
  MuonConstants const* constants;
  // Hands out rows of `times` and of the hits.
  Pool hit_pool;
  // Scratch, two for each row: the times of the channels that fired.
  u8* times;
  // Out: the hits.
  MuonHitArrays out;
};
HX_ASSERT_SIZE(MuonDecodeArgs, 192);
HX_ASSERT_OFFSET(MuonDecodeArgs, input, 0);
HX_ASSERT_OFFSET(MuonDecodeArgs, constants, 80);
HX_ASSERT_OFFSET(MuonDecodeArgs, hit_pool, 88);
HX_ASSERT_OFFSET(MuonDecodeArgs, times, 104);
HX_ASSERT_OFFSET(MuonDecodeArgs, out, 112);

}  // namespace hx
