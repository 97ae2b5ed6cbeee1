// The bins of azimuth into which each layer's hits are sorted.
#pragma once
#include "hadrix/generated/velo.cuh"

namespace hx::velo {

// A stand-in for the azimuth that needs no arc tangent: the way round the square |x| + |y| = 1, from 0 to 4.
// A step (dx, dy) changes it by (x dy - y dx) / (|x| + |y|)^2.
struct Azimuth {
  Reals inverse_radius;  // 1 / (|x| + |y|)
  Reals turn;

  HX_DEVICE Azimuth(Reals x, Reals y)
      : inverse_radius(1.0f / (magnitude(x) + magnitude(y) + 1e-6f)),
        turn(2.0f - with_sign_of(y, fused(x, inverse_radius, 1.0f))) {}
};

// The bin, out of BINS, of a turn between -4 and 8.
template <u32 BINS>
HX_DEVICE Wholes bin_of(Reals turn) {
  return truncate(fused(turn, BINS / 4.0f, float(BINS))) & (BINS - 1);
}

// The bin of a hit among all of its event's.
HX_DEVICE Wholes bin_of_hit(const VeloConstants& constants, Wholes layer, const Lanes<VeloHit>& hit) {
  return layer * VELO_PHI_BINS +
         bin_of<VELO_PHI_BINS>(Azimuth(hit.x - constants.beam_x, hit.y - constants.beam_y).turn);
}

}  // namespace hx::velo
