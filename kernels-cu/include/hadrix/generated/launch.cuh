// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/generated/prelude.cuh"

namespace hx {
using namespace ::hx::types;

// The part of a launch that one call of a kernel's host entry point runs.
struct alignas(4) HostLaunch {
  // The first block to run.
  u32 first_block;
  // One past the last block to run.
  u32 end_block;
  // Threads in each block. Above 1 they are real threads that meet at barriers.
  u32 threads;
  // The widest vectors that it may use, in numbers of 32 bits.
  u32 most_lanes;
};
HX_ASSERT_SIZE(HostLaunch, 16);
HX_ASSERT_OFFSET(HostLaunch, first_block, 0);
HX_ASSERT_OFFSET(HostLaunch, end_block, 4);
HX_ASSERT_OFFSET(HostLaunch, threads, 8);
HX_ASSERT_OFFSET(HostLaunch, most_lanes, 12);

}  // namespace hx
