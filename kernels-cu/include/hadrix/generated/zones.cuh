// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/base.cuh"
#include "hadrix/generated/raw.cuh"

namespace hx {
using namespace ::hx::types;

// A zone's hits are sorted into this many bins of x, which grow with the distance from x = 0.
constexpr u32 ZONE_BINS = 256u;
// The most hits of the UT, or of the SciFi, in an event.
constexpr u32 ZONES_MAX_HITS = 65535u;
// The most hits in one bin.
constexpr u32 ZONES_MAX_BIN_HITS = 512u;
// Spare rows after an event's hits, for a reader that tests several at once. Their x is 1e9, and the rest 0.
constexpr u32 ZONES_HIT_PADDING = 8u;
// The most boards of either detector.
constexpr u32 ZONES_MAX_BOARDS = 256u;
// An event first takes this many keys more than one for each word and for each fourth word.
constexpr u32 ZONES_SPARE_KEYS = 32u;
// The most keys that one event takes, if the first were too few and it takes them again.
constexpr u32 ZONES_MAX_KEYS = 360479u;

// The memory in which hits are sorted.
struct alignas(8) ZoneSortArgs {
  // Hands out rows of `keys`.
  Pool key_pool;
  // Scratch: the hits as they are found.
  u64* keys;
  // Hands out rows of `binned_keys` and of the hits.
  Pool hit_pool;
  // Scratch: the keys, bin by bin.
  u64* binned_keys;
};
HX_ASSERT_SIZE(ZoneSortArgs, 48);
HX_ASSERT_OFFSET(ZoneSortArgs, key_pool, 0);
HX_ASSERT_OFFSET(ZoneSortArgs, keys, 16);
HX_ASSERT_OFFSET(ZoneSortArgs, hit_pool, 24);
HX_ASSERT_OFFSET(ZoneSortArgs, binned_keys, 40);

}  // namespace hx
