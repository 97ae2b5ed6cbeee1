// Hits that are sorted by zone and then by x, with a table of where each bin of x starts.
#pragma once
#include "hadrix/generated/zones.cuh"

namespace hx {

// Bins x on a logarithmic scale: the first 32 bins to either side of 0 cover `scale`, which is a power of two, and
// each further 32 twice as much as those before. It never falls as x rises.
HX_DEVICE u32 logarithmic_bin(float x, float scale) {
  constexpr u32 HALF = ZONE_BINS / 2;
  const u32 k = lesser(HALF - 1, (bit_cast<u32>(fabsf(x) + scale) - bit_cast<u32>(scale)) >> 18);
  return x < 0.0f ? HALF - 1 - k : HALF + k;
}

// The x of the spare rows after an event's hits.
constexpr float PADDING_X = 1e9f;

}  // namespace hx
