// Hits that are sorted by zone and then by x, with a table of where each bin of x starts.
#pragma once
#include "hadrix/generated/zones.cuh"
#include "hadrix/lanes.cuh"

namespace hx {

// Bins x on a logarithmic scale: the first 32 bins to either side of 0 cover `scale`, which is a power of two, and
// each further 32 twice as much as those before. It never falls as x rises.
HX_DEVICE Wholes logarithmic_bin(Reals x, float scale) {
  constexpr u32 HALF = ZONE_BINS / 2;
  const Wholes k = lesser(HALF - 1, (bit_cast<Wholes>(magnitude(x) + scale) - bit_cast<u32>(scale)) >> 18);
  return k ^ select(x < 0.0f, HALF - 1, HALF);
}

}  // namespace hx
