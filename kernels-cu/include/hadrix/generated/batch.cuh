// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/generated/prelude.cuh"

namespace hx {
using namespace ::hx::types;

// An event's status is 0, or `fault << FAULT_SHIFT` plus the source ID of the bank at fault. Of several
// faults the largest status is kept, so that it does not depend on the order of threads.
constexpr u32 FAULT_SHIFT = 16u;
// The selected objects exceed the limits of the gatherer.
constexpr u32 FAULT_TOO_MANY_SELECTED = 1u;
// A container needs more room for this event than it has for a whole batch.
constexpr u32 FAULT_CONTAINER_FULL = 2u;
// A detector's hits are too dense to sort or search in bounded time.
constexpr u32 FAULT_TOO_DENSE = 3u;
// A detector has more hits than its limit.
constexpr u32 FAULT_TOO_MANY_HITS = 4u;
// A detector has more banks or words than its limit.
constexpr u32 FAULT_TOO_MUCH_DATA = 5u;
// The VELO's tracks have more than `MAX_PRIMARY_VERTICES` peaks along the beam.
constexpr u32 FAULT_TOO_MANY_COLLISIONS = 6u;
// More than `MAX_PAIRED_TRACKS` tracks are to be paired.
constexpr u32 FAULT_TOO_MANY_PAIRS = 7u;
// Faults from this one on mean a corrupt bank, and those below it an event beyond a capacity.
constexpr u32 FAULT_FIRST_CORRUPT = 128u;
// A word of a bank names a channel that does not exist, or that it cannot name there.
constexpr u32 FAULT_CHANNEL = 128u;
// A bank's size contradicts its counts, or is not whole words.
constexpr u32 FAULT_SIZE = 129u;
// Two banks are from the same sensor or board.
constexpr u32 FAULT_REPEATED_SOURCE = 130u;
// A bank's source ID names no sensor or board.
constexpr u32 FAULT_SOURCE = 131u;
// The readout sent an error bank in place of data.
constexpr u32 FAULT_ERROR_BANK = 132u;
// A detector's banks differ in version.
constexpr u32 FAULT_MIXED_VERSIONS = 133u;
// The ODIN bank is missing or cannot be read.
constexpr u32 FAULT_ODIN = 134u;
// A fault of one detector is the VELO's as it stands. Adding this makes it the UT's.
constexpr u32 FAULT_OF_UT = 16u;
// Likewise for the SciFi.
constexpr u32 FAULT_OF_SCIFI = 32u;
// Likewise for the muon stations.
constexpr u32 FAULT_OF_MUON = 48u;
// A bit of `Batch::flags`: a pool ran out, so the batch's results are void and it must be split.
constexpr u32 BATCH_FULL = 1u;
// A bit of `Batch::flags`: a container declared too small a size for its views.
constexpr u32 BATCH_WRONG_VIEW_SIZE = 2u;

// One event's rows in a batch's columns.
struct alignas(8) Span {
  // The first row.
  u32 begin;
  // The number of rows.
  u32 count;
};
HX_ASSERT_SIZE(Span, 8);
HX_ASSERT_OFFSET(Span, begin, 0);
HX_ASSERT_OFFSET(Span, count, 4);

// The state of a batch.
struct alignas(8) Batch {
  // Each event's status. Kernels give an event with a fault no objects.
  u32* status;
  // One word of `BATCH_` bits.
  u32* flags;
};
HX_ASSERT_SIZE(Batch, 16);
HX_ASSERT_OFFSET(Batch, status, 0);
HX_ASSERT_OFFSET(Batch, flags, 8);

// Rows that a batch's events take as they need them, in any order.
struct alignas(8) Pool {
  // How many were asked for. Zero before each batch.
  u64* used;
  // How many there are, below 2^32.
  u64 capacity;
};
HX_ASSERT_SIZE(Pool, 16);
HX_ASSERT_OFFSET(Pool, used, 0);
HX_ASSERT_OFFSET(Pool, capacity, 8);

}  // namespace hx
