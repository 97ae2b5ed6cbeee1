// One event's VELO hits, and the lists that the track search makes of them.
#pragma once
#include "hadrix/generated/velo.cuh"

namespace hx::velo {

using Point = Lanes<VeloPoint>;

HX_DEVICE Wholes layer_of_sensor(Wholes sensor) {
  static_assert(VELO_SENSORS == 8 * VELO_LAYERS);
  return sensor >> 3;
}

// An event's table of where each bin of each layer starts.
HX_DEVICE Part<u16> bin_starts_of(const VeloHitArrays& hits, u32 event) {
  return {hits.bin_starts, event * VELO_BIN_TABLE};
}

// The hits that a track has beyond its seed: their number, above the link of the latest.
struct Tail {
  static constexpr u32 COUNT_SHIFT = 26;
  static_assert(2 * VELO_LAYERS < 1u << (32 - COUNT_SHIFT), "a track has at most two hits in a layer");
  Wholes bits;

  HX_DEVICE Wholes count() const { return bits >> COUNT_SHIFT; }
  HX_DEVICE Wholes link() const { return bits & ((1u << COUNT_SHIFT) - 1); }
};

// Calls visit(whether the lane has one, hit) for the hits of the track that `name` names, in ascending z.
template <class Visit>
HX_DEVICE void for_each_hit(const Part<VeloLink>& links, const Lanes<VeloFound>& track, Wholes name, Visit visit) {
  HX_SHORT_LOOP
  for (Tail tail{track.tail}; any(tail.count() != 0u);) {
    const Truths has_one = tail.count() != 0u;
    const Lanes<VeloLink> link = load(links, select(has_one, tail.link(), 0u));
    visit(has_one, select(has_one, link.hit, name));
    set_if(has_one, tail.bits, link.rest);
  }
  visit(true, name);
  visit(true, low_part(track.seed));
  visit(true, high_part(track.seed));
}

}  // namespace hx::velo
