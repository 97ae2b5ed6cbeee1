// Fills the cached columns of one wave of an amplitude.
//
// Launch: any number of blocks of THREADS threads.
// Reads:  the scalars, which are the wave's routine, the columns of its two squared masses, its first own column, and
//         then the routine's own.
// Writes: the wave's columns, which come after those of the events. No other kernel runs meanwhile.
#pragma once

#include "fit/sum.cuh"

namespace hx {

HX_DEVICE u32 routine(const PassArgs& args) { return u32(args.scalars[0]); }

struct WaveEvent {
  const PassArgs& args;
  u64 row;

  HX_DEVICE double scalar(u32 index) const { return args.scalars[4 + index]; }
  HX_DEVICE double square(u32 index) const { return __ldg(args.columns + u64(args.scalars[1 + index]) * args.rows + row); }

  HX_DEVICE void store(u32 index, double value) const {
    const_cast<double*>(args.columns)[(u64(args.scalars[3]) + index) * args.rows + row] = value;
  }
};

template <class Routine>
HX_DEVICE void for_each_event(const PassArgs& args, Routine routine) {
  for (u64 row = u64(blockIdx.x) * THREADS + threadIdx.x; row < args.rows; row += u64(gridDim.x) * THREADS) {
    routine(WaveEvent{args, row});
  }
}

}  // namespace hx

#define HX_WAVES(name) extern "C" __global__ void __launch_bounds__(hx::THREADS) name(const hx::PassArgs args)
