// Arithmetic that is written once for a number and for a vector of numbers.
//
// A GPU runs the items of a loop side by side in a warp. A CPU can do the same in the lanes of a vector, given code
// that is a template over `Real` and has no branches. Both round alike, so the results are the same.
#pragma once
#include "hadrix/base.cuh"

namespace hx {

// The whole number of the same width as Real.
template <class Real>
struct WholeOf {
  using Type = u32;
};
template <class Real>
using Whole = typename WholeOf<Real>::Type;

// get(index), for each lane. This is how memory is read.
template <class Get>
HX_DEVICE auto each(u32 index, Get get) {
  return get(index);
}

HX_DEVICE float magnitude(float x) { return fabsf(x); }
HX_DEVICE float with_sign_of(float sign, float x) { return copysignf(x, sign); }
// Rounds towards zero. The number must fit an i32.
HX_DEVICE u32 truncate(float x) { return u32(i32(x)); }
// All ones where the condition holds, and otherwise zero.
HX_DEVICE u32 mask(bool condition) { return 0u - u32(condition); }

template <class Real>
HX_DEVICE Real at_most(float limit, Real x) {
  return x < limit ? x : limit;
}

#ifndef __CUDACC__
#ifdef __AVX2__
constexpr u32 LANES = 8;
#else
constexpr u32 LANES = 4;
#endif
using Floats = float __attribute__((vector_size(4 * LANES)));
using Wholes = u32 __attribute__((vector_size(4 * LANES)));
using Truths = i32 __attribute__((vector_size(4 * LANES)));

template <>
struct WholeOf<Floats> {
  using Type = Wholes;
};

template <class Get>
inline auto each(Wholes i, Get get) {
  using Vector = std::conditional_t<std::is_same_v<decltype(get(0u)), float>, Floats, Wholes>;
#ifdef __AVX2__
  return Vector{get(i[0]), get(i[1]), get(i[2]), get(i[3]), get(i[4]), get(i[5]), get(i[6]), get(i[7])};
#else
  return Vector{get(i[0]), get(i[1]), get(i[2]), get(i[3])};
#endif
}

constexpr u32 SIGN_BIT = 1u << 31;
inline Floats magnitude(Floats x) { return Floats(Wholes(x) & ~SIGN_BIT); }
inline Floats with_sign_of(Floats sign, Floats x) { return Floats(Wholes(magnitude(x)) | (Wholes(sign) & SIGN_BIT)); }
inline Wholes truncate(Floats x) { return Wholes(__builtin_convertvector(x, Truths)); }
inline Wholes mask(Truths condition) { return Wholes(condition); }

// Consecutive elements of an array, at any alignment.
template <class Vector, class T>
inline Vector load_lanes(const T* first) {
  Vector values;
  memcpy(&values, first, sizeof values);
  return values;
}

// Bit k is set if the condition holds in lane k.
inline u32 lane_bits(Truths condition) {
#if defined(__AVX2__)
  return u32(__builtin_ia32_movmskps256(Floats(condition)));
#elif defined(__SSE__)
  return u32(__builtin_ia32_movmskps(Floats(condition)));
#else
  const Truths weights = condition & Truths{1, 2, 4, 8};
  return u32(weights[0] + weights[1] + weights[2] + weights[3]);
#endif
}

// One lane of a struct of vectors, as the same struct of numbers.
template <class Narrow, class Wide>
inline Narrow lane_of(const Wide& wide, u32 lane) {
  static_assert(sizeof(Wide) == LANES * sizeof(Narrow), "every field must be a Real or a Whole");
  Narrow narrow;
  const char* const from = reinterpret_cast<const char*>(&wide) + 4 * lane;
#pragma GCC unroll 16
  for (u32 at = 0; at < sizeof narrow; at += 4) memcpy(reinterpret_cast<char*>(&narrow) + at, from + LANES * at, 4);
  return narrow;
}
#endif

}  // namespace hx
