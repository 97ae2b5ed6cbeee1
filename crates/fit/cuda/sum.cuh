// Sums quantities over all events, in an order that depends only on the shape of the launch.
//
// Launch: any number of blocks of THREADS threads.
// Reads:  the columns, and the scalars that the pass names.
// Writes: Pass::SUMS totals, straight to the host. The block that finishes last adds up the blocks' partial sums.
//
// A Pass has SUMS and COLUMNS, add(args, row, x) for an event whose columns are x, and finish(sums).
#pragma once

#include "fit/args.cuh"

namespace hx {

// The pass's scalar with this index.
template <u32 INDEX>
HX_DEVICE double scalar(const PassArgs& args) {
  if constexpr (INDEX < INLINE_SCALARS) {
    return args.scalars[INDEX];
  } else {
    return __ldg(args.more_scalars + (INDEX - INLINE_SCALARS));
  }
}

template <u32 INDEX>
HX_DEVICE double scalar(const double* scalars) {
  return scalars[INDEX];
}

// A sum of logarithms, kept as the significand and the exponent of a product, so that an event costs no logarithm.
class LogSum {
 public:
  HX_DEVICE void add(double value) {
    const double product = significand_ * value;
    const int high = __double2hiint(product);
    if (u32(high - 0x00100000) < 0x7FE00000u) {
      exponent_ += (high >> 20) - 1023;
      significand_ = __hiloint2double((high & 0x000FFFFF) | 0x3FF00000, __double2loint(product));
    } else {
      unusual_ += slow_log(value);
    }
  }

  HX_DEVICE double total() const { return unusual_ + log(significand_) + 0.6931471805599453 * double(exponent_); }

 private:
  static __device__ __noinline__ double slow_log(double value) { return log(value); }

  double significand_ = 1.0;
  long long exponent_ = 0;
  // Of values that are not positive, or too near the ends of a double's range.
  double unusual_ = 0.0;
};

HX_DEVICE double warp_total(double value) {
#pragma unroll
  for (u32 distance = 16; distance != 0; distance /= 2) value += __shfl_xor_sync(0xFFFFFFFFu, value, distance);
  return value;
}

constexpr u32 WARPS = THREADS / 32;

// Calls store(index, total) in one thread for each sum over the block.
template <u32 SUMS, class Store>
HX_DEVICE void block_totals(const double (&sums)[SUMS], Store store) {
  constexpr u32 TILE = SUMS < THREADS ? SUMS : THREADS;
  __shared__ double of_warp[WARPS][TILE];
  const u32 warp = threadIdx.x / 32, lane = threadIdx.x % 32;

#pragma unroll
  for (u32 first = 0; first < SUMS; first += TILE) {
#pragma unroll
    for (u32 sum = first; sum < lesser(first + TILE, SUMS); ++sum) {
      const double total = warp_total(sums[sum]);
      if (lane == 0) of_warp[warp][sum - first] = total;
    }
    __syncthreads();
    if (threadIdx.x < TILE && first + threadIdx.x < SUMS) {
      double total = 0.0;
      for (u32 other = 0; other < WARPS; ++other) total += of_warp[other][threadIdx.x];
      store(first + threadIdx.x, total);
    }
    __syncthreads();
  }
}

template <u32 SUMS>
HX_DEVICE void reduce(const PassArgs& args, const double (&sums)[SUMS]) {
  __shared__ bool is_last;
  const u32 warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  block_totals(sums, [&](u32 sum, double total) {
    args.partials[u64(sum) * gridDim.x + blockIdx.x] = total;
    __threadfence();
  });

  // The count wraps to zero, ready for the next launch.
  if (threadIdx.x == 0) is_last = atomicInc(args.finished, gridDim.x - 1) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  __threadfence();
  for (u32 sum = warp; sum < SUMS; sum += WARPS) {
    double total = 0.0;
#pragma unroll 8
    for (u32 block = lane; block < gridDim.x; block += 32) total += __ldcg(args.partials + u64(sum) * gridDim.x + block);
    total = warp_total(total);
    if (lane == 0) args.totals[sum] = total;
  }
}

template <class Pass>
HX_DEVICE void sum_over_events(const PassArgs& args) {
  constexpr u32 COLUMNS = Pass::COLUMNS;
  const u64 stride = u64(gridDim.x) * THREADS;
  u64 row = u64(blockIdx.x) * THREADS + threadIdx.x;

  // Each event's columns are fetched while the one before it is worked on. Many would take too many registers, and keep
  // the memory busy anyway.
  constexpr bool FETCHES_AHEAD = COLUMNS <= 8;
  double next[COLUMNS + 1];
  const auto fetch = [&](u64 at) {
#pragma unroll
    for (u32 column = 0; column != COLUMNS; ++column) next[column] = __ldg(args.columns + column * args.rows + at);
  };
  Pass pass;
  if (FETCHES_AHEAD) fetch(lesser(row, args.rows - 1));
  for (; row < args.rows; row += stride) {
    double x[COLUMNS + 1];
    if (!FETCHES_AHEAD) fetch(row);
#pragma unroll
    for (u32 column = 0; column != COLUMNS; ++column) x[column] = next[column];
    if (FETCHES_AHEAD) fetch(lesser(row + stride, args.rows - 1));
    pass.add(args, row, x);
  }

  double sums[Pass::SUMS];
  pass.finish(sums);
  reduce(args, sums);
}

}  // namespace hx

#define HX_PASS(name, Pass)                                                                      \
  extern "C" __global__ void __launch_bounds__(hx::THREADS) name(const hx::PassArgs args) { \
    hx::sum_over_events<Pass>(args);                                                             \
  }
