// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/base.cuh"

namespace hx {
using namespace ::hx::types;

// Each event's banks are contiguous.
constexpr u32 LAYOUT_ALLEN = 0u;
// Each source's fragments are contiguous.
constexpr u32 LAYOUT_MEP = 1u;

// VELO clusters.
constexpr u32 BANK_VP_RETINA_CLUSTER = 73u;
// An error reported by the VELO.
constexpr u32 BANK_VELO_ERROR = 29u;
// A source that sent nothing, in the MEP layout.
constexpr u32 BANK_ABSENT = 255u;
// The lowest type of a readout error.
constexpr u32 BANK_DAQ_ERROR_FIRST = 89u;
// Which of the 32 types from there are errors.
constexpr u32 BANK_DAQ_ERROR_MASK = 6399u;

// One sub-detector's banks for a batch, as four arrays. Payloads start at multiples of four bytes.
struct alignas(8) RawArrays {
  // The fragments.
  u8 const* data;
  // Where they are in `data`.
  u32 const* offsets;
  // An index table, then the payloads' sizes as `u16`.
  u32 const* sizes;
  // An index table, then the bank types as `u8`.
  u32 const* types;
  // `LAYOUT_ALLEN` or `LAYOUT_MEP`.
  u32 layout;
  // The version of every payload.
  u32 version;
};
HX_ASSERT_SIZE(RawArrays, 40);
HX_ASSERT_OFFSET(RawArrays, data, 0);
HX_ASSERT_OFFSET(RawArrays, offsets, 8);
HX_ASSERT_OFFSET(RawArrays, sizes, 16);
HX_ASSERT_OFFSET(RawArrays, types, 24);
HX_ASSERT_OFFSET(RawArrays, layout, 32);
HX_ASSERT_OFFSET(RawArrays, version, 36);

}  // namespace hx
