// Functions built from the operations that IEEE 754 rounds exactly, so that both targets give the same bits.
// CUDA's own and the host's each round differently.
#pragma once
#include "hadrix/lanes.cuh"

namespace hx {

constexpr float PI = 3.14159265358979f;

// z + sign z^3 / 3 + z^5 / 5 + ... to z^15: atan(z) for sign -1 and atanh(z) for +1. Good to 5e-8 for |z| < 0.42.
HX_DEVICE Reals odd_series(Reals z, float sign) {
  const Reals step = sign * z * z;
  Reals total = 1.0f / 15;
  HX_UNROLL
  for (int n = 13; n > 0; n -= 2) total = total * step + 1.0f / float(n);
  return z * total;
}

// The natural logarithm of a positive, normal number.
HX_DEVICE Reals portable_log(Reals x) {
  // Splits x into 2^exponent times a number between sqrt(1/2) and sqrt(2).
  constexpr u32 SQRT_HALF = 0x3F3504F3, ONE = 0x3F800000, MANTISSA_BITS = 23;
  const Wholes exponent = ((bit_cast<Wholes>(x) + (ONE - SQRT_HALF)) >> MANTISSA_BITS) - 127;
  const Reals m = bit_cast<Reals>(bit_cast<Wholes>(x) - (exponent << MANTISSA_BITS));
  return to_real(exponent) * 0.693147181f + 2.0f * odd_series((m - 1.0f) / (m + 1.0f), 1.0f);
}

// e^x for x <= 0, to 2e-7 of its value; and 0 below 1e-37.
HX_DEVICE Reals portable_exp(Reals x) {
  const Wholes halvings = truncate(0.5f - 1.44269504f * greater(-85.0f, x));
  // In two parts, of which the first has few enough bits for its product to be exact.
  const Reals rest = (x + to_real(halvings) * 0.693359375f) - to_real(halvings) * 2.12194440e-4f;
  Reals total = 1.0f;
  HX_UNROLL
  for (int n = 7; n > 0; --n) total = 1.0f + total * rest * (1.0f / float(n));
  return select(x > -85.0f, total * bit_cast<Reals>((127 - halvings) << 23), 0.0f);
}

// The pseudorapidity of a direction with these parts across and along the beam.
HX_DEVICE Reals pseudorapidity(Reals across, Reals along) {
  const Reals length = root(across * across + along * along);
  return with_sign_of(along, portable_log(greater(length + magnitude(along), 1e-12f) / greater(across, 1e-12f)));
}

HX_DEVICE float not_a_number() { return bit_cast<float>(0x7FC00000u); }

// The angle of (x, y) in -pi .. pi, and 0 at the origin.
HX_DEVICE Reals portable_atan2(Reals y, Reals x) {
  const Reals small = lesser(magnitude(x), magnitude(y)), large = greater(magnitude(x), magnitude(y));
  const Truths upper = small > 0.41421356f * large;
  const Reals ratio = select(upper, small - large, small) / select(upper, small + large, large);
  Reals angle = odd_series(ratio, -1.0f) + select(upper, PI / 4, 0.0f);
  set_if(magnitude(y) > magnitude(x), angle, PI / 2 - angle);
  set_if(x < 0.0f, angle, PI - angle);
  return select(large == 0.0f, 0.0f, select(y < 0.0f, -angle, angle));
}

}  // namespace hx
