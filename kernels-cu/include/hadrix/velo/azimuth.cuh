// The bins of azimuth into which each layer's hits are sorted.
#pragma once
#include "hadrix/generated/velo.cuh"
#include "hadrix/search.cuh"

namespace hx::velo {

// A stand-in for the azimuth that needs no arc tangent: the way round the square |x| + |y| = 1, from 0 to 4.
// A step (dx, dy) changes it by (x dy - y dx) / (|x| + |y|)^2.
struct Azimuth {
  float turn;
  float inverse_radius;  // 1 / (|x| + |y|)

  HX_DEVICE Azimuth(float x, float y) : inverse_radius(1.0f / (fabsf(x) + fabsf(y) + 1e-6f)) {
    turn = 2.0f - copysignf(1.0f + x * inverse_radius, y);
  }
};

// The bin, out of BINS, of a turn between -4 and 8.
template <u32 BINS>
HX_DEVICE u32 bin_of(float turn) {
  return u32(i32((turn + 4.0f) * (BINS / 4.0f))) % BINS;
}

// The hits of one layer within a range of azimuth. `bin_starts` is the event's table, with BINS entries for each layer.
template <u32 BINS>
HX_DEVICE Runs window(const u16* bin_starts, u32 layer, float turn, float half_width) {
  const u16* const starts = bin_starts + layer * BINS;
  half_width = lesser(1.9f, half_width);
  const u32 low = bin_of<BINS>(turn - half_width), high = bin_of<BINS>(turn + half_width) + 1;
  const u32 wraps = 0u - u32(high <= low);
  return {starts[low], starts[(high & ~wraps) | (BINS & wraps)], starts[0], starts[high & wraps]};
}

}  // namespace hx::velo
