// A block on the host as a team of real threads, for tests. Include block.cuh, which describes the methods.
#pragma once
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace hx {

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
  u32 increment(u32* at) const { return add(at, 1u); }
  u64 add(u64* at, u64 value) const { return __atomic_fetch_add(at, value, __ATOMIC_RELAXED); }
  u32 set_bits(u32* at, u32 bits) const { return __atomic_fetch_or(at, bits, __ATOMIC_RELAXED); }
  u32 exchange(u32* at, u32 value) const { return __atomic_exchange_n(at, value, __ATOMIC_RELAXED); }
  template <class T>
  void keep_min(T* at, T value) const {
    for (T old = load(at); value < old && !replace(at, old, value);) old = load(at);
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
