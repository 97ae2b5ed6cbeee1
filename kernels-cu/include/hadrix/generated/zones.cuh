// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/generated/prelude.cuh"
#include "hadrix/generated/raw.cuh"
#include "hadrix/lanes.cuh"

namespace hx {
using namespace ::hx::types;

// A zone's hits are sorted into this many bins of x, which grow with the distance from x = 0.
constexpr u32 ZONE_BINS = 256u;
// The most hits of the UT, or of the SciFi, in an event.
constexpr u32 ZONES_MAX_HITS = 65535u;
// The most hits in one bin.
constexpr u32 ZONES_MAX_BIN_HITS = 512u;
// Spare rows after an event's hits, which hold nothing. The searches' scratch has the same rows, and needs them.
constexpr u32 ZONES_HIT_PADDING = 96u;
// The most boards of either detector.
constexpr u32 ZONES_MAX_BOARDS = 256u;
// An event first takes this many keys more than one for each word and for each fourth word.
constexpr u32 ZONES_SPARE_KEYS = 32u;
// The most keys that one event takes, if the first were too few and it takes them again.
constexpr u32 ZONES_MAX_KEYS = 360479u;

// The memory in which hits are sorted.
struct alignas(8) ZoneSortArgs {
  // Hands out rows of the two arrays that follow.
  Pool key_pool;
  // Scratch: the hits as they are found.
  u32* codes;
  // Scratch: their bins.
  u32* places;
  // Hands out rows of the hits.
  Pool hit_pool;
};
HX_ASSERT_SIZE(ZoneSortArgs, 48);
HX_ASSERT_OFFSET(ZoneSortArgs, key_pool, 0);
HX_ASSERT_OFFSET(ZoneSortArgs, codes, 16);
HX_ASSERT_OFFSET(ZoneSortArgs, places, 24);
HX_ASSERT_OFFSET(ZoneSortArgs, hit_pool, 32);

}  // namespace hx
