// Many small searches through columns of floats, arranged to suit each target.
#pragma once
#include "hadrix/block.cuh"

namespace hx {

// The rows to search: begin .. end, and then, where a range wraps round, a second run.
struct Runs {
  u32 begin, end, second_begin, second_end;

  HX_DEVICE u32 size() const { return end - begin + second_end - second_begin; }

  // The same runs, or if `condition` holds, empty ones.
  HX_DEVICE Runs unless(bool condition) const {
    const u32 keep = u32(condition) - 1;
    return {begin & keep, end & keep, second_begin & keep, second_end & keep};
  }
};

// Columns must be readable this far beyond the end of a run.
constexpr u32 SEARCH_WIDTH = 8;

#ifndef __CUDACC__
// Reads four consecutive elements of a column as one vector, in the instructions that every 64-bit CPU has.
struct Lanes {
  static constexpr u32 COUNT = 4;
  using Floats = float __attribute__((vector_size(4 * COUNT)));
  using Truths = i32 __attribute__((vector_size(4 * COUNT)));
  u32 first;

  Floats operator()(Part<float> column) const {
    Floats values;
    memcpy(&values, &column[first], sizeof values);
    return values;
  }

  // Bit k is set if the comparison held in lane k.
  static u32 bits(Truths truths) {
#ifdef __SSE__
    return u32(__builtin_ia32_movmskps(Floats(truths)));
#else
    const Truths weights = truths & Truths{1, 2, 4, 8};
    return u32(weights[0] + weights[1] + weights[2] + weights[3]);
#endif
  }
};

// Bit k is set if row begin + k is before `end` and passes the test.
template <class Columns, class Query>
HX_DEVICE u32 test_rows(const Columns& columns, const Query& query, u32 begin, u32 end) {
  static_assert(SEARCH_WIDTH == 2 * Lanes::COUNT, "two vectors make a step");
  const u32 passed = Lanes::bits(query.test(columns, Lanes{begin})) |
                     Lanes::bits(query.test(columns, Lanes{begin + Lanes::COUNT})) << Lanes::COUNT;
  return passed & ((1u << lesser(end - begin, SEARCH_WIDTH)) - 1);
}

// A search is a long chain of arithmetic that ends in a branch which cannot be predicted, so a CPU that runs one
// after another mostly waits. This runs each step for a group of searches before the next, and only the last branches.
template <bool EVEN_IF_NONE, class Columns, class Admit, class Plan, class Finish>
HX_DEVICE void search_in_groups(Columns columns, u32 begin, u32 end, Admit admit, Plan plan, Finish finish) {
  constexpr u32 GROUP = 128;
  u32 items[GROUP], passed[GROUP], live[GROUP];
  decltype(plan(0u)) queries[GROUP];
  for (; begin < end; begin += GROUP) {
    u32 count = 0, live_count = 0;
    for (u32 i = begin, stop = lesser(end, begin + GROUP); i < stop; ++i) {
      items[count] = i;
      count += admit(i);
    }
    for (u32 k = 0; k < count; ++k) queries[k] = plan(items[k]);
    for (u32 k = 0; k < count; ++k) {
      const Runs& runs = queries[k].runs;
      passed[k] = test_rows(columns, queries[k], runs.begin, runs.end);
      live[live_count] = k;
      live_count += EVEN_IF_NONE | (passed[k] != 0) | (runs.size() > lesser(runs.end - runs.begin, SEARCH_WIDTH));
    }
    for (u32 n = 0; n < live_count; ++n) {
      const u32 k = live[n];
      const auto& query = queries[k];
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
// plan(i) returns a query, which has `runs` and a method test(columns, at). at(column) gives that method one row of
// a column, or on a CPU several as a vector, so it may use only arithmetic and one comparison.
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
