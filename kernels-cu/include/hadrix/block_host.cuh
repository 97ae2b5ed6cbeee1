// A block on the host: one thread in production, and a team of real threads in tests. Include block.cuh, which
// describes the methods.
#pragma once
#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "hadrix/generated/launch.cuh"

namespace hx {

// The place of the lowest set bit of a number that is not zero.
inline u32 lowest_bit(u32 bits) { return u32(__builtin_ctz(bits)); }

inline u32 count_bits(u32 bits) { return u32(__builtin_popcount(bits)); }

struct HostBlock {
  u32 block_index;

  u32 index() const { return block_index; }
  u32 squad_index() const { return 0; }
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
  u64 add(u64* at, u64 value) const { return (*at += value) - value; }
  u32 set_bits(u32* at, u32 bits) const {
    const u32 before = *at;
    *at = before | bits;
    return before;
  }
  void keep_min(u64* at, u64 value) const { *at = lesser(*at, value); }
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
  u32 rank(bool value, u32& total) const { return scan(value, total); }
};

// What the threads of a TeamBlock have in common.
class Team {
 public:
  explicit Team(u32 size) : values(size) {}

  void meet() {
    std::unique_lock<std::mutex> lock(mutex_);
    const u64 round = round_;
    if (++waiting_ == values.size()) {
      waiting_ = 0;
      ++round_;
      all_here_.notify_all();
    }
    all_here_.wait(lock, [&] { return round_ != round; });
  }

  std::vector<u32> values;

 private:
  std::mutex mutex_;
  std::condition_variable all_here_;
  size_t waiting_ = 0;
  u64 round_ = 0;
};

struct TeamBlock : HostBlock {
  static constexpr bool ONE_THREAD = false;
  u32 thread_index;
  Team* team;

  u32 thread() const { return thread_index; }
  u32 size() const { return u32(team->values.size()); }
  void sync() const { team->meet(); }
  TeamBlock squad() const { return *this; }

  u32 add(u32* at, u32 value) const { return __atomic_fetch_add(at, value, __ATOMIC_RELAXED); }
  u64 add(u64* at, u64 value) const { return __atomic_fetch_add(at, value, __ATOMIC_RELAXED); }
  u32 set_bits(u32* at, u32 bits) const { return __atomic_fetch_or(at, bits, __ATOMIC_RELAXED); }
  void keep_min(u64* at, u64 value) const {
    for (u64 old = load(at); value < old && !replace(at, old, value);) old = load(at);
  }
  void keep_max(u32* at, u32 value) const {
    for (u32 old = load(at); value > old && !replace(at, old, value);) old = load(at);
  }
  template <class T>
  bool replace(T* at, T expected, T value) const {
    return __atomic_compare_exchange_n(at, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  }
  template <class T>
  T load(const T* at) const {
    return __atomic_load_n(at, __ATOMIC_RELAXED);
  }
  template <class T>
  void store(T* at, T value) const {
    __atomic_store(at, &value, __ATOMIC_RELAXED);
  }

  bool any(bool value) const {
    u32 total;
    scan(value, total);
    return total != 0;
  }
  u32 broadcast(u32 value) const {
    u32 total;
    scan(thread_index == 0 ? value : 0, total);
    return total;
  }
  u32 scan(u32 value, u32& total) const {
    team->values[thread_index] = value;
    sync();
    u32 before = 0;
    total = 0;
    for (u32 other = 0; other < size(); ++other) {
      if (other == thread_index) before = total;
      total += team->values[other];
    }
    sync();
    return before;
  }
  u32 rank(bool value, u32& total) const { return scan(value, total); }
};

// Runs the blocks of `launch`, where body(block, shared) is the kernel. Everything is inlined, as on a GPU, so that
// its lambdas cost nothing.
template <class Shared, class Body>
__attribute__((flatten)) void run_solo(const HostLaunch& launch, Body body) noexcept {
  Shared shared;
  for (u32 b = launch.first_block; b < launch.end_block; ++b) body(SoloBlock{{b}}, shared);
}

template <class Shared, class Body>
void run_team(const HostLaunch& launch, Body body) noexcept {
  Shared shared;
  Team team(launch.threads);
  std::vector<std::thread> threads;
  for (u32 t = 0; t < launch.threads; ++t) {
    threads.emplace_back([&, t] {
      for (u32 b = launch.first_block; b < launch.end_block; ++b) {
        // Shared memory starts as rubbish on a GPU.
        if (t == 0) memset(static_cast<void*>(&shared), 0xA5, sizeof shared);
        team.meet();
        body(TeamBlock{{b}, t, &team}, shared);
        team.meet();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace hx

// A build script may compile a file twice: for any CPU with HX_WITH_AVX2 defined, and with -mavx2 -mbmi -mbmi2,
// HX_FOR_AVX2 defined, and `hx` defined as another name so that the two share no function. The first build then
// hands over to the second where the CPU allows.
#if defined(HX_FOR_AVX2)
#define HX_KERNEL(name, body, Args, Shared)                                                          \
  extern "C" void hx_avx2_##name(const void* args, const ::hx::HostLaunch* launch) {                 \
    const Args copy = *static_cast<const Args*>(args);                                               \
    ::hx::run_solo<Shared>(*launch, [&](auto block, Shared& shared) { body(block, copy, shared); }); \
  }
#else
#if defined(HX_WITH_AVX2)
#define HX_HAND_OVER(name)                                                                     \
  if (launch->threads == 1 && !launch->plain_instructions && __builtin_cpu_supports("avx2") && \
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {                       \
    return hx_avx2_##name(args, launch);                                                       \
  }
#else
#define HX_HAND_OVER(name)
#endif
#define HX_KERNEL(name, body, Args, Shared)                                                             \
  extern "C" void hx_avx2_##name(const void* args, const ::hx::HostLaunch* launch);                     \
  extern "C" void hx_host_##name(const void* args, const ::hx::HostLaunch* launch) {                    \
    HX_HAND_OVER(name)                                                                                  \
    const Args copy = *static_cast<const Args*>(args);                                                  \
    const auto run = [&](auto block, Shared& shared) { body(block, copy, shared); };                    \
    launch->threads == 1 ? ::hx::run_solo<Shared>(*launch, run) : ::hx::run_team<Shared>(*launch, run); \
  }
#endif
