// A block on the host, as one thread. Include block.cuh, which describes the methods.
#pragma once
#include "hadrix/generated/launch.cuh"
#include "hadrix/lanes.cuh"

namespace hx {

struct HostBlock {
  u32 block_index;

  u32 index() const { return block_index; }
  u32 in_warp() const { return 0; }
  void converge() const {}
  u32 squad_index() const { return 0; }
  u32 squads() const { return 1; }
  u64 add_across_blocks(u64* at, u64 value) const { return __atomic_fetch_add(at, value, __ATOMIC_RELAXED); }
  void set_across_blocks(u32* at, u32 bits) const { __atomic_fetch_or(at, bits, __ATOMIC_RELAXED); }
};

struct SoloBlock : HostBlock {
  static constexpr bool ONE_THREAD = true;

  u32 thread() const { return 0; }
  u32 size() const { return 1; }
  void sync() const {}
  SoloBlock squad() const { return *this; }

  u32 add(u32* at, u32 value) const { return (*at += value) - value; }
  u32 increment(u32* at) const { return add(at, 1u); }
  u64 add(u64* at, u64 value) const { return (*at += value) - value; }
  u32 set_bits(u32* at, u32 bits) const {
    const u32 before = *at;
    *at = before | bits;
    return before;
  }
  u32 exchange(u32* at, u32 value) const { return std::exchange(*at, value); }
  template <class T>
  void keep_min(T* at, T value) const {
    *at = lesser(*at, value);
  }
  void keep_max(u32* at, u32 value) const { *at = greater(*at, value); }
  bool replace(u32* at, u32 expected, u32 value) const {
    if (*at != expected) return false;
    *at = value;
    return true;
  }
  template <class T>
  T load(const T* at) const {
    return *at;
  }
  template <class T>
  void store(T* at, T value) const {
    *at = value;
  }

  bool any(bool value) const { return value; }
  u32 broadcast(u32 value) const { return value; }
  u32 scan(u32 value, u32& total) const {
    total = value;
    return 0;
  }
  u32 rank(Truths value, u32& total) const { return scan(count_of(value), total); }
};

// Runs the blocks of `launch`, where body(block, shared) is the kernel. Everything is inlined, as on a GPU, so that
// its lambdas cost nothing.
template <class Shared, class Body>
__attribute__((flatten)) void run_solo(const HostLaunch& launch, Body body) noexcept {
  Shared shared;
  for (u32 b = launch.first_block; b < launch.end_block; ++b) body(SoloBlock{{b}}, shared);
}

}  // namespace hx

// A build script may compile a file again for each width of vector: with the flags for its instructions, HX_LANES set,
// and `hx` defined as another name so that the builds share no function. It then defines HX_MOST_LANES for the plain
// build, which hands over to the widest that the CPU allows.
#define HX_ENTRY(prefix, name) extern "C" void prefix##name(const void* args, const ::hx::HostLaunch* launch)
#define HX_RUN(how, body, Args, Shared) \
  ::hx::how<Shared>(                    \
      *launch, [copy = *static_cast<const Args*>(args)](auto block, Shared& shared) { body(block, copy, shared); })

#if HX_LANES == 16
#define HX_KERNEL(name, body, Args, Shared) \
  HX_ENTRY(hx_avx512_, name) { HX_RUN(run_solo, body, Args, Shared); }
#elif HX_LANES == 8
#define HX_KERNEL(name, body, Args, Shared) \
  HX_ENTRY(hx_avx2_, name) { HX_RUN(run_solo, body, Args, Shared); }
#else
#include "hadrix/block_team.cuh"

#ifdef HX_MOST_LANES
namespace hx {
inline u32 widest_lanes(const HostLaunch& launch) {
#define HX_HAS(feature) __builtin_cpu_supports(feature)
  if (launch.most_lanes < 8 || !(HX_HAS("avx2") && HX_HAS("bmi") && HX_HAS("bmi2") && HX_HAS("fma"))) return 1;
  return launch.most_lanes >= 16 && HX_HAS("avx512vl") && HX_HAS("avx512bw") && HX_HAS("avx512dq") ? 16 : 8;
}
}  // namespace hx
#define HX_HAND_OVER(name)                                                        \
  if constexpr (HX_MOST_LANES == 16) {                                            \
    if (::hx::widest_lanes(*launch) == 16) return hx_avx512_##name(args, launch); \
  }                                                                               \
  if (::hx::widest_lanes(*launch) >= 8) return hx_avx2_##name(args, launch);
#else
#define HX_HAND_OVER(name)
#endif

#define HX_KERNEL(name, body, Args, Shared)                                \
  HX_ENTRY(hx_avx2_, name);                                                \
  HX_ENTRY(hx_avx512_, name);                                              \
  HX_ENTRY(hx_host_, name) {                                               \
    if (launch->threads != 1) return HX_RUN(run_team, body, Args, Shared); \
    HX_HAND_OVER(name)                                                     \
    HX_RUN(run_solo, body, Args, Shared);                                  \
  }
#endif
