// Many small searches through columns of floats, arranged to suit each target.
#pragma once
#include "hadrix/block.cuh"
#include "hadrix/lanes.cuh"

namespace hx {

// The rows to search: begin .. end, and then, where a range wraps round, a second run.
template <class Index>
struct RunsOf {
  Index begin, end, second_begin, second_end;

  HX_DEVICE Index size() const { return end - begin + second_end - second_begin; }

  // The same runs, or empty ones where the mask is set.
  HX_DEVICE RunsOf unless(Index drop) const {
    return {begin & ~drop, end & ~drop, second_begin & ~drop, second_end & ~drop};
  }
};
using Runs = RunsOf<u32>;

// Columns must be readable this far beyond the end of a run.
constexpr u32 SEARCH_WIDTH = 8;

#ifndef __CUDACC__
// Bit k is set if row begin + k is before `end` and passes the test.
template <class Columns, class Query>
inline u32 test_rows(const Columns& columns, const Query& query, u32 begin, u32 end) {
  u32 passed = 0;
  for (u32 k = 0; k < SEARCH_WIDTH; k += LANES) {
    const auto at = [&](Part<float> column) { return load_lanes<Floats>(&column[begin] + k); };
    passed |= lane_bits(query.test(columns, at)) << k;
  }
  return passed & ((1u << lesser(end - begin, SEARCH_WIDTH)) - 1);
}

// A search is a long chain of arithmetic that ends in a branch which cannot be predicted, so a CPU that runs one
// after another mostly waits. This runs each step for a group of searches before the next, and only the last branches.
template <bool EVEN_IF_NONE, class Columns, class Admit, class Plan, class Finish>
inline void search_in_groups(Columns columns, u32 begin, u32 end, Admit admit, Plan plan, Finish finish) {
  constexpr u32 GROUP = 128;
  u32 items[GROUP + LANES], passed[GROUP], live[GROUP];
  decltype(plan(Wholes{})) queries[GROUP / LANES];
  const auto query_at = [&](u32 k) { return lane_of<decltype(plan(0u))>(queries[k / LANES], k % LANES); };
  for (; begin < end; begin += GROUP) {
    u32 count = 0, live_count = 0;
    for (u32 i = begin, stop = lesser(end, begin + GROUP); i < stop; ++i) {
      items[count] = i;
      count += admit(i);
    }
    // Spare lanes repeat the first item.
    for (u32 k = 0, first = items[0]; k < LANES; ++k) items[count + k] = first;
    for (u32 k = 0; k < count; k += LANES) queries[k / LANES] = plan(load_lanes<Wholes>(items + k));
    for (u32 k = 0; k < count; ++k) {
      const auto query = query_at(k);
      passed[k] = test_rows(columns, query, query.runs.begin, query.runs.end);
      live[live_count] = k;
      live_count += EVEN_IF_NONE | (passed[k] != 0) |
                    (query.runs.size() > lesser(query.runs.end - query.runs.begin, SEARCH_WIDTH));
    }
    for (u32 n = 0; n < live_count; ++n) {
      const u32 k = live[n];
      const auto query = query_at(k);
      finish(items[k], query, [&](auto visit) {
        Runs runs = query.runs;
        for (u32 left = passed[k];; left = test_rows(columns, query, runs.begin, runs.end)) {
          for (; left != 0; left &= left - 1) visit(runs.begin + lowest_bit(left));
          runs.begin += SEARCH_WIDTH;
          if (runs.begin < runs.end) continue;
          if (runs.second_begin == runs.second_end) return;
          runs = {runs.second_begin, runs.second_end, 0, 0};
        }
      });
    }
  }
}
#endif

// One search: calls visit(row) for each row of the query's runs that passes its test, in order.
template <class Columns, class Query, class Visit>
HX_DEVICE void search(const Columns& columns, const Query& query, Visit visit) {
  Runs runs = query.runs;
  HX_SHORT_LOOP
  for (;;) {
    // Testing before visiting lets a warp's threads visit together, though their matches come at different steps.
    const u32 stop = lesser(runs.end, runs.begin + 32);
    u32 passed = 0, bit = 1;
    HX_SHORT_LOOP
    for (u32 row = runs.begin; row < stop; ++row, bit *= 2) {
      if (query.test(columns, [row](Part<float> column) { return column[row]; })) passed |= bit;
    }
    HX_SHORT_LOOP
    for (; passed != 0; passed &= passed - 1) visit(runs.begin + lowest_bit(passed));
    runs.begin = stop;
    if (runs.begin < runs.end) continue;
    if (runs.second_begin == runs.second_end) return;
    runs = {runs.second_begin, runs.second_end, 0, 0};
  }
}

// Runs a search for each item i in begin .. end for which admit(i) holds. It is not a barrier.
//
// plan(i) returns a query, which has `runs` and a method test(columns, at), where at(column) gives a row of a column.
// On a CPU, `plan` gets several items at once and `test` several rows, so both must be written as lanes.cuh describes.
//
// finish(i, query, matches) is then called, where matches(visit) calls visit(row) for each row that passes, in order.
// Unless EVEN_IF_NONE, it may be left out when no row passes and there are at most SEARCH_WIDTH. It must not change
// what another item's admit, plan or test reads.
template <bool EVEN_IF_NONE, class Block, class Columns, class Admit, class Plan, class Finish>
HX_DEVICE void search_each(Block block, Columns columns, u32 begin, u32 end, Admit admit, Plan plan, Finish finish) {
#ifndef __CUDACC__
  if constexpr (Block::ONE_THREAD) return search_in_groups<EVEN_IF_NONE>(columns, begin, end, admit, plan, finish);
#endif
  HX_SHORT_LOOP
  for (u32 i = begin + block.thread(); i < end; i += block.size()) {
    if (!admit(i)) continue;
    const auto query = plan(i);
    finish(i, query, [&](auto visit) { search(columns, query, visit); });
  }
}

}  // namespace hx
