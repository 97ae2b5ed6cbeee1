// One event's VELO hits, and the lists that the track search makes of them.
#pragma once
#include "hadrix/generated/velo.cuh"

namespace hx::velo {

using Point = Lanes<VeloHit>;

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

// Calls visit(whether the lane has one, hit) for a track's hits, in ascending z.
template <class Visit>
HX_DEVICE void for_each_hit(const Part<VeloLink>& links, const Lanes<VeloFound>& track, Visit visit) {
  const Wholes name = track.name;
  const auto link_of = [&](Tail tail) {
    return select(tail.count() != 0u, load(links, select(tail.count() != 0u, tail.link(), 0u)),
                  Lanes<VeloLink>{name, 0u});
  };
  Tail tail{track.tail};
  // Each link is on its way while the hit before it is visited.
  HX_SHORT_LOOP
  for (Lanes<VeloLink> next = link_of(tail); any(tail.count() != 0u);) {
    const Truths has_one = tail.count() != 0u;
    const Wholes hit = next.hit;
    tail = {next.rest};
    next = link_of(tail);
    visit(has_one, hit);
  }
  visit(true, name);
  visit(true, low_part(track.seed));
  visit(true, high_part(track.seed));
}

}  // namespace hx::velo
