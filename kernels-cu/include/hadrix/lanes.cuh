// Code that is written once for a number and for a vector of numbers.
//
// A GPU runs the items of a loop side by side in a warp. A CPU can do the same in the lanes of a vector, where a file
// is built with HX_LANES set to 8 (AVX2) or 16 (AVX-512). Everywhere else there is one lane, and these are plain types:
//
//   Reals, Wholes, Truths   a float, a u32 or a bool in each lane. A number converts to Reals or Wholes
//   Lanes<Record>           a struct of Rust's with those as its fields, if its header declares that
//   Rows                    Wholes that are consecutive, and so quick to load and store. At the end of a loop some
//                           lanes are spare, and repeat the first; present(rows) tells them apart
//
// The lanes cannot branch apart, so code uses select(), and loops while any() lane has work. Every lane's index must be
// valid, also in a lane that has finished, unless the function takes a condition. All widths round alike, so they give
// the same results. lanes/scalar.cuh says what each function does.
#pragma once
#include "hadrix/base.cuh"

#ifndef HX_LANES
#define HX_LANES 1
#endif

namespace hx {

constexpr u32 LANES = HX_LANES;

// The generated headers define this for the records that kernels load in lanes.
template <class Record>
struct Wide;

template <u32 COUNT>
struct alignas(COUNT % 4 == 0   ? 16
               : COUNT % 2 == 0 ? 8
                                : 4) Words {
  u32 at[COUNT];
};

// What one lane of a struct of Reals and Wholes takes in memory.
template <class Item>
using Stored = Words<sizeof(Item) / (4 * LANES)>;

}  // namespace hx

#if HX_LANES == 1
#include "hadrix/lanes/scalar.cuh"
#else
#include "hadrix/lanes/vector_memory.cuh"
#endif

namespace hx {

// A u64 in each lane.
struct Halves {
  Wholes low, high;
};

HX_DEVICE Truths operator==(const Halves& a, const Halves& b) { return a.low == b.low && a.high == b.high; }

// Two numbers below 2^16 in one word, and the way back.
HX_DEVICE Wholes packed(Wholes high, Wholes low) { return high << 16 | low; }
HX_DEVICE Wholes high_part(Wholes word) { return word >> 16; }
HX_DEVICE Wholes low_part(Wholes word) { return word & 0xFFFF; }

// As &&, but with no branch between the two.
HX_DEVICE Truths both(Truths a, Truths b) { return a && b; }

HX_DEVICE Wholes one_if(Truths condition) { return select(condition, 1u, 0u); }

// Sets `target` in the lanes where the condition holds.
template <class Item, class Value>
HX_DEVICE void set_if(Truths condition, Item& target, const Value& value) {
  target = select(condition, Item(value), target);
}

}  // namespace hx
