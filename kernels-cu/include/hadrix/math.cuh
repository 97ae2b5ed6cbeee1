// Functions built from the operations that IEEE 754 rounds exactly, so that both targets give the same bits.
// CUDA's own and the host's each round differently.
#pragma once
#include "hadrix/base.cuh"

namespace hx {

constexpr float PI = 3.14159265358979f;

// z + sign z^3 / 3 + z^5 / 5 + ... to z^15: atan(z) for sign -1 and atanh(z) for +1. Good to 5e-8 for |z| < 0.42.
HX_DEVICE float odd_series(float z, float sign) {
  const float step = sign * z * z;
  float total = 1.0f / 15;
  for (int n = 13; n > 0; n -= 2) total = total * step + 1.0f / float(n);
  return z * total;
}

// The natural logarithm of a positive, normal number.
HX_DEVICE float portable_log(float x) {
  // Splits x into 2^exponent times a number between sqrt(1/2) and sqrt(2).
  constexpr i32 SQRT_HALF = 0x3F3504F3, MANTISSA_BITS = 23;
  const i32 exponent = (bit_cast<i32>(x) - SQRT_HALF) >> MANTISSA_BITS;
  const float m = bit_cast<float>(bit_cast<i32>(x) - exponent * (1 << MANTISSA_BITS));
  return float(exponent) * 0.693147181f + 2.0f * odd_series((m - 1.0f) / (m + 1.0f), 1.0f);
}

// e^x for x <= 0, to 2e-7 of its value; and 0 below 1e-37.
HX_DEVICE float portable_exp(float x) {
  if (!(x > -85.0f)) return 0.0f;
  const i32 halvings = i32(0.5f - 1.44269504f * x);
  // In two parts, of which the first has few enough bits for its product to be exact.
  const float rest = (x + float(halvings) * 0.693359375f) - float(halvings) * 2.12194440e-4f;
  float total = 1.0f;
  for (int n = 7; n > 0; --n) total = 1.0f + total * rest * (1.0f / float(n));
  return total * bit_cast<float>((127 - halvings) << 23);
}

// The pseudorapidity of a direction with these parts across and along the beam.
HX_DEVICE float pseudorapidity(float across, float along) {
  const float length = sqrtf(across * across + along * along);
  return copysignf(portable_log(greater(length + fabsf(along), 1e-12f) / greater(across, 1e-12f)), along);
}

HX_DEVICE float not_a_number() { return bit_cast<float>(0x7FC00000u); }

// The angle of (x, y) in -pi .. pi, and 0 at the origin.
HX_DEVICE float portable_atan2(float y, float x) {
  const float small = lesser(fabsf(x), fabsf(y)), large = greater(fabsf(x), fabsf(y));
  if (large == 0.0f) return 0.0f;
  const bool upper = small > 0.41421356f * large;
  const float ratio = (upper ? small - large : small) / (upper ? small + large : large);
  float angle = odd_series(ratio, -1.0f) + (upper ? PI / 4 : 0.0f);
  if (fabsf(y) > fabsf(x)) angle = PI / 2 - angle;
  if (x < 0.0f) angle = PI - angle;
  return y < 0.0f ? -angle : angle;
}

}  // namespace hx
