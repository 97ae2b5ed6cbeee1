// Finds UT hits by x.
#pragma once
#include "hadrix/generated/ut.cuh"
#include "hadrix/zones.cuh"

namespace hx::ut {

// The bin of an x at y = 0. Bins are 2 mm wide at the beam, and 16 mm at the edge.
HX_DEVICE Wholes bin_of(Reals x) { return logarithmic_bin(x, 64.0f); }

// An event's table of where each bin of each layer starts.
HX_DEVICE Part<u16> bin_starts_of(const UtHitArrays& hits, u32 event) {
  return {hits.bin_starts, event * UT_BIN_TABLE};
}

}  // namespace hx::ut
