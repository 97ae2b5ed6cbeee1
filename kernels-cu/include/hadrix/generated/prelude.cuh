// What every header that hadrix-abi writes needs, under NVRTC and under a host compiler.
// The original is that crate's src/prelude.cuh; do not edit a copy.
#pragma once

#ifdef __CUDACC__
#define HX_DEVICE __device__ __forceinline__
// NVRTC has no offsetof. This is how its front end folds an address into a constant.
#define HX_OFFSET_OF(type, field) __INTADDR__(&(((type*)0)->field))
#else
#include <stddef.h>
#define HX_DEVICE inline
#define HX_OFFSET_OF(type, field) offsetof(type, field)
#endif

#define HX_ASSERT_SIZE(type, bytes) static_assert(sizeof(type) == bytes, #type " differs from Rust's in size")
#define HX_ASSERT_OFFSET(type, field, bytes) \
  static_assert(HX_OFFSET_OF(type, field) == bytes, #type "::" #field " differs from Rust's in offset")

namespace hx {
inline namespace types {
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i32 = int;
}  // namespace types

template <class T>
HX_DEVICE T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
HX_DEVICE T greater(T a, T b) {
  return a < b ? b : a;
}
}  // namespace hx
