// Finds SciFi hits by x.
#pragma once
#include "hadrix/generated/scifi.cuh"
#include "hadrix/zones.cuh"

namespace hx::scifi {

// The bin of an x at y = 0. Bins are 8 mm wide at the beam, and 64 mm at the edge.
HX_DEVICE Wholes bin_of(Reals x) { return logarithmic_bin(x, 256.0f); }

// An event's table of where each bin of each zone starts.
HX_DEVICE Part<u16> bin_starts_of(const SciFiHitArrays& hits, u32 event) {
  return {hits.bin_starts, event * SCIFI_BIN_TABLE};
}

}  // namespace hx::scifi
