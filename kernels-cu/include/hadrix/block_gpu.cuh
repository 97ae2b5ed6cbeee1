// A block on a GPU. Include block.cuh, which describes the methods.
#pragma once
#include "hadrix/lanes.cuh"

namespace hx {

struct Warp {
  static constexpr u32 ALL = 0xFFFFFFFFu;

  HX_DEVICE u32 thread() const { return threadIdx.x % size(); }
  HX_DEVICE u32 size() const { return 32; }
  HX_DEVICE u32 in_warp() const { return thread(); }
  HX_DEVICE void converge() const { __syncwarp(); }
  HX_DEVICE void sync() const { __syncwarp(); }
  HX_DEVICE bool any(bool value) const { return __any_sync(ALL, value); }
  HX_DEVICE u32 broadcast(u32 value) const { return __shfl_sync(ALL, value, 0); }

  HX_DEVICE static u32 sum(u32 value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(ALL, value);
#else
    for (u32 step = 16; step > 0; step /= 2) value += __shfl_xor_sync(ALL, value, step);
    return value;
#endif
  }

  HX_DEVICE u32 rank(bool value, u32& total) const {
    const u32 votes = __ballot_sync(ALL, value);
    total = count_bits(votes);
    return count_bits(votes & ((1u << thread()) - 1));
  }
};

struct GpuBlock {
  static constexpr bool ONE_THREAD = false;

  HX_DEVICE u32 index() const { return blockIdx.x; }
  HX_DEVICE u32 thread() const { return threadIdx.x; }
  HX_DEVICE u32 size() const { return blockDim.x; }
  HX_DEVICE void sync() const { __syncthreads(); }
  HX_DEVICE u32 in_warp() const { return Warp().thread(); }
  HX_DEVICE void converge() const { __syncwarp(); }
  HX_DEVICE Warp squad() const { return {}; }
  HX_DEVICE u32 squad_index() const { return threadIdx.x / Warp().size(); }
  HX_DEVICE u32 squads() const { return blockDim.x / Warp().size(); }

  HX_DEVICE u32 add(u32* at, u32 value) const { return atomicAdd(at, value); }
  // The compiler would first add up the warp's steps, which takes longer than the conflicts of the few that push.
  HX_DEVICE u32 increment(u32* at) const { return atomicInc(at, NONE - 1); }
  HX_DEVICE u64 add(u64* at, u64 value) const { return atomicAdd(at, value); }
  HX_DEVICE u32 set_bits(u32* at, u32 bits) const { return atomicOr(at, bits); }
  HX_DEVICE void keep_min(u64* at, u64 value) const { atomicMin(at, value); }
  HX_DEVICE void keep_min(u32* at, u32 value) const { atomicMin(at, value); }
  HX_DEVICE u32 exchange(u32* at, u32 value) const { return atomicExch(at, value); }
  HX_DEVICE void keep_max(u32* at, u32 value) const { atomicMax(at, value); }
  HX_DEVICE bool replace(u32* at, u32 expected, u32 value) const { return atomicCAS(at, expected, value) == expected; }
  template <class T>
  HX_DEVICE T load(const T* at) const {
    return *static_cast<const volatile T*>(at);
  }
  template <class T>
  HX_DEVICE void store(T* at, T value) const {
    *static_cast<volatile T*>(at) = value;
  }

  HX_DEVICE u64 add_across_blocks(u64* at, u64 value) const { return atomicAdd(at, value); }
  HX_DEVICE void set_across_blocks(u32* at, u32 bits) const { atomicOr(at, bits); }

  HX_DEVICE bool any(bool value) const { return __syncthreads_or(value); }

  HX_DEVICE u32 broadcast(u32 value) const {
    __shared__ u32 first;
    if (threadIdx.x == 0) first = value;
    __syncthreads();
    value = first;
    __syncthreads();
    return value;
  }

  HX_DEVICE u32 scan(u32 value, u32& total) const {
    constexpr u32 WARP = 32, ALL = 0xFFFFFFFFu;
    __shared__ u32 warp_totals[WARP];
    const u32 lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    u32 through = value;
    for (u32 step = 1; step < WARP; step *= 2) {
      const u32 below = __shfl_up_sync(ALL, through, step);
      if (lane >= step) through += below;
    }
    if (lane == WARP - 1) warp_totals[warp] = through;
    __syncthreads();
    const u32 of_warp = lane < squads() ? warp_totals[lane] : 0;
    __syncthreads();
    total = Warp::sum(of_warp);
    return Warp::sum(lane < warp ? of_warp : 0) + through - value;
  }
};

}  // namespace hx

#define HX_KERNEL(name, body, Args, Shared)          \
  extern "C" __global__ void name(const Args args) { \
    __shared__ Shared shared;                        \
    body(::hx::GpuBlock{}, args, shared);            \
  }
