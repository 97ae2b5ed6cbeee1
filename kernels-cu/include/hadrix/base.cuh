// The few macros and functions, beyond those of the prelude, that let one source serve NVRTC and a host compiler.
#pragma once
#include "hadrix/generated/prelude.cuh"

#ifdef __CUDACC__
#define HX_METHOD __device__
// Declares a table that the compiler fills.
#define HX_TABLE static __device__ const
// Goes before a loop that turns only a few times. Unrolled, such loops overflow the instruction cache.
#define HX_SHORT_LOOP _Pragma("unroll 1")
// Goes before a loop over a small array, so that the array can live in registers.
#define HX_UNROLL _Pragma("unroll")
#else
#include <math.h>
#include <string.h>

#include <new>
#include <type_traits>
#include <utility>
#define HX_METHOD
#define HX_TABLE static constexpr
#define HX_SHORT_LOOP
#define HX_UNROLL _Pragma("GCC unroll 128")
#endif

namespace hx {
// Stands for "no index".
constexpr u32 NONE = 0xFFFFFFFFu;

// The nearest number from `low` to `high`, and `low` for a NaN.
HX_DEVICE float clamp(float x, float low, float high) {
#ifdef __CUDACC__
  return fminf(fmaxf(x, low), high);
#else
  return lesser(greater(low, x), high);
#endif
}

template <class T>
HX_DEVICE T square(T x) {
  return x * x;
}

#ifdef __CUDACC__
// The place of the lowest set bit of a number that is not zero.
HX_DEVICE u32 lowest_bit(u32 bits) { return __ffs(bits) - 1; }
HX_DEVICE u32 count_bits(u32 bits) { return __popc(bits); }
#else
inline u32 lowest_bit(u32 bits) { return u32(__builtin_ctz(bits)); }
inline u32 count_bits(u32 bits) { return u32(__builtin_popcount(bits)); }
#endif

// The part of a batch's array that starts at row `first`.
template <class T>
class Part {
#ifdef __CUDACC__
 public:
  HX_DEVICE Part(T* array, u32 first) : array_(array), first_(first) {}
  // Adding the row in 32 bits lets a GPU form an address in one instruction, and keep no pointer in a register.
  HX_DEVICE T& operator[](u32 i) const { return array_[first_ + i]; }

 private:
  T* array_;
  u32 first_;
#else
 public:
  Part(T* array, u32 first) : first_(array + first) {}
  T& operator[](u32 i) const { return first_[i]; }

 private:
  T* first_;
#endif
};

template <class To, class From>
HX_DEVICE To bit_cast(From value) {
  static_assert(sizeof(To) == sizeof(From), "a bit cast keeps the size");
  To result;
  memcpy(&result, &value, sizeof result);
  return result;
}
}  // namespace hx
