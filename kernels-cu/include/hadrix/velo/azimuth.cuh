// The bins of azimuth into which each layer's hits are sorted.
#pragma once
#include "hadrix/generated/velo.cuh"
#include "hadrix/search.cuh"

namespace hx::velo {

// A stand-in for the azimuth that needs no arc tangent: the way round the square |x| + |y| = 1, from 0 to 4.
// A step (dx, dy) changes it by (x dy - y dx) / (|x| + |y|)^2.
template <class Real>
struct Azimuth {
  Real inverse_radius;  // 1 / (|x| + |y|)
  Real turn;

  HX_DEVICE Azimuth(Real x, Real y)
      : inverse_radius(1.0f / (magnitude(x) + magnitude(y) + 1e-6f)),
        turn(2.0f - with_sign_of(y, 1.0f + x * inverse_radius)) {}
};

// The bin, out of BINS, of a turn between -4 and 8.
template <u32 BINS, class Real>
HX_DEVICE Whole<Real> bin_of(Real turn) {
  return truncate((turn + 4.0f) * (BINS / 4.0f)) % BINS;
}

// The hits of one layer within a range of azimuth. `bin_starts` is the event's table, with BINS entries for each layer.
template <u32 BINS, class Layer, class Real, class Width>
HX_DEVICE RunsOf<Whole<Real>> window(const u16* bin_starts, Layer layer, Real turn, Width half_width) {
  half_width = at_most(1.9f, half_width);
  const Whole<Real> low = bin_of<BINS>(turn - half_width), high = bin_of<BINS>(turn + half_width) + 1;
  const Whole<Real> wraps = mask(high <= low);
  const auto start = [&](auto bin) {
    return Whole<Real>{} + each(layer * BINS + bin, [&](u32 i) { return u32(bin_starts[i]); });
  };
  return {start(low), start((high & ~wraps) | (BINS & wraps)), start(0u), start(high & wraps)};
}

}  // namespace hx::velo
