// What the two kernels of the search for long tracks keep for an event.
#pragma once
#include "hadrix/batch.cuh"
#include "hadrix/generated/tracks.cuh"

namespace hx::tracks {

// An event's part of a scratch array that has `per_track` items for each VELO track.
template <class Item>
struct Room {
  Item* items;
  u32 size;

  HX_DEVICE static Room of(Item* by_track, Item* spare, u32 per_track, Span tracks, u32 event) {
    if (tracks.count > LONG_LEAST_TRACKS) return {by_track + u64(per_track) * tracks.begin, per_track * tracks.count};
    return {spare + u64(per_track) * LONG_LEAST_TRACKS * event, per_track * LONG_LEAST_TRACKS};
  }

  // `count` is the block's, and counts what does not fit too.
  template <class Block>
  HX_DEVICE void push(Block block, u32& count, const Item& item) const {
    const u32 place = block.add(&count, 1);
    if (place < size) items[place] = item;
  }
};

HX_DEVICE Room<LongSeed> seeds_of(const LongFindArgs& args, u32 event) {
  const Span rows = args.seed_rows[event];
  if (rows.begin != NONE) return {args.pooled_seeds + rows.begin, rows.count};
  return Room<LongSeed>::of(args.seeds, args.spare_seeds, LONG_SEEDS_PER_TRACK, args.upstream.tracks.rows[event],
                            event);
}

HX_DEVICE Room<LongCandidate> candidates_of(const LongFindArgs& args, u32 event) {
  return Room<LongCandidate>::of(args.candidates, args.spare_candidates, LONG_CANDIDATES_PER_TRACK,
                                 args.upstream.tracks.rows[event], event);
}

HX_DEVICE bool has_ut_hits(const Upstream& upstream, u32 event) {
  return upstream.ut != nullptr && upstream.ut_hits.counts[event] != 0;
}

// Collective.
template <class Block>
HX_DEVICE bool is_searched(Block block, const LongFindArgs& args) {
  return !is_marked(block, args.batch) && args.upstream.tracks.rows[block.index()].count != 0 &&
         args.hits.counts[block.index()] != 0;
}

constexpr u32 FAULT_OF_SEARCH = FAULT_TOO_DENSE + FAULT_OF_SCIFI;

}  // namespace hx::tracks
