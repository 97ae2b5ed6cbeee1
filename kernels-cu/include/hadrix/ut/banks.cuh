// The headers of UT banks, which both the decoder and the global event cut read.
#pragma once
#include "hadrix/generated/ut.cuh"

namespace hx::ut {

// A bank of clusters is a word with their number, a half word for each, and then charges that are not needed.
constexpr u32 CLUSTERS_HEADER_BYTES = 4;

// The number of clusters, or NONE if the bank is too short for them.
HX_DEVICE u32 cluster_count(const u32* payload, u32 size) {
  if (size < CLUSTERS_HEADER_BYTES) return NONE;
  const u32 count = payload[0] & 0xFFFF;
  return CLUSTERS_HEADER_BYTES + 2 * count <= size ? count : NONE;
}

// A bank of strips is two words with each lane's number of strips, and then rows of 32 bytes. A row has two half words
// for each lane, from the last lane to the first.
class StripCounts {
 public:
  HX_DEVICE explicit StripCounts(const u32* payload) : bytes_(u64(payload[0]) << 32 | payload[1]) {}

  HX_DEVICE u32 operator[](u32 lane) const { return u32(bytes_ >> 8 * lane) & 0xFF; }

  // Whether a bank has hits to read. One that is cut short, or in which a lane overflowed, has none by definition.
  HX_DEVICE static bool has_hits(const u32* payload, u32 size) {
    if (size < 24) return false;
    bool overflowed = false;
    for (u32 lane = 0; lane < UT_LANES; ++lane) overflowed |= StripCounts(payload)[lane] == 255;
    return !overflowed;
  }

  // Which half word of the payload is a lane's i-th strip.
  HX_DEVICE static u32 place_of(u32 lane, u32 i) { return 4 + 16 * (i / 2) + 2 * (UT_LANES - 1 - lane) + i % 2; }

  // Whether a lane's last strip lies beyond a payload of this size.
  HX_DEVICE bool overruns(u32 lane, u32 size) const {
    const u32 count = (*this)[lane];
    return count != 0 && place_of(lane, count - 1) >= size / 2;
  }

 private:
  u64 bytes_;
};

}  // namespace hx::ut
