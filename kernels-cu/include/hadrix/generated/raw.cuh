// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/generated/prelude.cuh"
#include "hadrix/generated/batch.cuh"

namespace hx {
using namespace ::hx::types;

// Each event's banks are contiguous.
constexpr u32 LAYOUT_ALLEN = 0u;
// Each source's fragments are contiguous.
constexpr u32 LAYOUT_MEP = 1u;
// The most banks of one detector in an event.
constexpr u32 MAX_BANKS = 1024u;
// The most words of hits of one detector in an event.
constexpr u32 MAX_WORDS = 131072u;
// The bits of a Run 3 source ID that number it within its detector.
constexpr u32 SOURCE_NUMBER_MASK = 2047u;

// VELO clusters.
constexpr u32 BANK_VP_RETINA_CLUSTER = 73u;
// An error reported by the VELO.
constexpr u32 BANK_VELO_ERROR = 29u;
// UT clusters or strips.
constexpr u32 BANK_UT = 66u;
// UT strips, from a board that reports an error.
constexpr u32 BANK_UT_ERROR = 68u;
// SciFi clusters.
constexpr u32 BANK_FT_CLUSTER = 64u;
// An error reported by the SciFi.
constexpr u32 BANK_FT_ERROR = 88u;
// Muon channels, from a board that reports an error.
constexpr u32 BANK_MUON_ERROR = 50u;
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
  // In the MEP layout, the place in the arrays of the batch's first event.
  u64 first_event;
};
HX_ASSERT_SIZE(RawArrays, 48);
HX_ASSERT_OFFSET(RawArrays, data, 0);
HX_ASSERT_OFFSET(RawArrays, offsets, 8);
HX_ASSERT_OFFSET(RawArrays, sizes, 16);
HX_ASSERT_OFFSET(RawArrays, types, 24);
HX_ASSERT_OFFSET(RawArrays, layout, 32);
HX_ASSERT_OFFSET(RawArrays, version, 36);
HX_ASSERT_OFFSET(RawArrays, first_event, 40);

// What every decoder reads.
struct alignas(8) DecodeInput {
  // The batch.
  Batch batch;
  // The detector's banks.
  RawArrays raw;
  // The type of the banks to decode.
  u64 bank_type;
  // For each event, 0 if it failed the global event cut and is to get no hits. Null if there is no cut.
  u32 const* passes_gec;
};
HX_ASSERT_SIZE(DecodeInput, 80);
HX_ASSERT_OFFSET(DecodeInput, batch, 0);
HX_ASSERT_OFFSET(DecodeInput, raw, 16);
HX_ASSERT_OFFSET(DecodeInput, bank_type, 64);
HX_ASSERT_OFFSET(DecodeInput, passes_gec, 72);

// Arguments of `gec_count`.
struct alignas(8) GecArgs {
  // The UT's banks.
  RawArrays ut;
  // The SciFi's banks.
  RawArrays scifi;
  // An event passes if its count is below this.
  u64 limit;
  // Out: each event's count.
  u32* counts;
  // Out: 1 for an event that passes, and 0 for any other.
  u32* passes;
};
HX_ASSERT_SIZE(GecArgs, 120);
HX_ASSERT_OFFSET(GecArgs, ut, 0);
HX_ASSERT_OFFSET(GecArgs, scifi, 48);
HX_ASSERT_OFFSET(GecArgs, limit, 96);
HX_ASSERT_OFFSET(GecArgs, counts, 104);
HX_ASSERT_OFFSET(GecArgs, passes, 112);

// Makes three of the four arrays for some sources of a MEP. The MEP itself is the fourth.
struct alignas(8) MepIndexArgs {
  // The packet, whose framing the host has checked. It lies less than 4 GiB after the arrays' start.
  u8 const* mep;
  // Room for the MEP layout's offsets.
  u32* offsets;
  // Room for an entry for each source, which will lead into the packet.
  u32* sizes;
  // Likewise.
  u32* types;
  // The place of the first source in the packet's table.
  u32 first_source;
  // The number of sources.
  u32 sources;
};
HX_ASSERT_SIZE(MepIndexArgs, 40);
HX_ASSERT_OFFSET(MepIndexArgs, mep, 0);
HX_ASSERT_OFFSET(MepIndexArgs, offsets, 8);
HX_ASSERT_OFFSET(MepIndexArgs, sizes, 16);
HX_ASSERT_OFFSET(MepIndexArgs, types, 24);
HX_ASSERT_OFFSET(MepIndexArgs, first_source, 32);
HX_ASSERT_OFFSET(MepIndexArgs, sources, 36);

}  // namespace hx
