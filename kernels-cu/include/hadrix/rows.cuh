// A block's loops over rows, for code that is written in lanes. As in block.cuh, those that take a block are collective
// and end with a barrier, unless they say otherwise.
#pragma once
#include "hadrix/block.cuh"

namespace hx {

// Calls visit(rows) until begin .. end is covered. It is no barrier.
template <class Group, class Visit>
HX_DEVICE void visit_rows(Group group, u32 begin, u32 end, Visit visit) {
  share_out(group, begin, end, LANES, [&](u32 i) { visit(rows_from(i, end)); });
}

template <class Block, class Visit>
HX_DEVICE void for_rows(Block block, u32 begin, u32 end, Visit visit) {
  visit_rows(block, begin, end, visit);
  block.sync();
}

// Takes a place from a counter for each lane in which the condition holds, and returns the first. It is not collective.
template <class Block>
HX_DEVICE u32 take_places(Block block, u32& counter, Truths condition) {
  if (LANES > 1) return block.add(&counter, count_of(condition));
  return any(condition) ? block.increment(&counter) : 0;
}

// Calls visit(rows, kept, before), where `kept` is keep(rows), and `before` counts the rows before these for which that
// holds. Returns the number of all such. It may call `keep` twice for a row.
template <class Block, class Keep, class Visit>
HX_DEVICE u32 rank_where(Block block, u32 begin, u32 end, Keep keep, Visit visit) {
  // Each squad has a stretch of its own, so one scan is enough.
  const auto squad = block.squad();
  const u32 step = squad.size() * LANES, share = ((end - begin) / (block.size() * LANES) + 1) * step;
  begin = lesser(end, begin + block.squad_index() * share);
  end = lesser(end, begin + share);
  u32 before = 0, total = 0;
  if constexpr (!Block::ONE_THREAD) {
    visit_rows(squad, begin, end, [&](Rows rows) { before += count_of(keep(rows)); });
    before = squad.broadcast(block.scan(before, total));
  }
  HX_SHORT_LOOP
  for (; begin < end; begin += step) {
    const u32 own = begin + squad.thread();
    const Rows rows = rows_from(lesser(own, end - 1), end);
    const Truths kept = own < end && present(rows) && keep(rows);
    u32 added;
    const u32 rank = before + squad.rank(kept, added);
    if (own < end) visit(rows, kept, rank);
    before += added;
  }
  block.sync();
  return Block::ONE_THREAD ? before : total;
}

// Lists, in order, the rows for which keep(rows) holds, and returns their number.
template <class Block, class Keep>
HX_DEVICE u32 list_where(Block block, u32 begin, u32 end, Keep keep, u32* list) {
  return rank_where(block, begin, end, keep,
                    [&](Rows rows, Truths kept, u32 before) { Shelf<Wholes>(list, 0).put_if(kept, before, rows); });
}

// Calls visit(rows, before) for 0 .. count, where `before` is the sum of size_of(rows) over the earlier rows, and
// returns the sum of all. Each thread has a stretch of its own, which suits shared memory. It may call `size_of` twice
// for a row.
template <class Block, class SizeOf, class Visit>
HX_DEVICE u32 scan_in_shares(Block block, u32 count, SizeOf size_of, Visit visit) {
  // Odd shares start in different banks.
  const u32 share = (count + block.size() - 1) / block.size() | 1;
  const u32 begin = lesser(count, block.thread() * share), end = lesser(count, begin + share);
  u32 before = 0, total = 0;
  if constexpr (!Block::ONE_THREAD) {
    HX_SHORT_LOOP
    for (u32 i = begin; i < end; ++i) before += sum_of(size_of(rows_from(i, end)));
    before = block.scan(before, total);
  }
  HX_SHORT_LOOP
  for (u32 i = begin; i < end; i += LANES) {
    const Rows rows = rows_from(i, end);
    const Wholes sizes = select(present(rows), size_of(rows), 0u);
    visit(rows, before + sum_before(sizes));
    before += sum_of(sizes);
  }
  block.sync();
  return Block::ONE_THREAD ? before : total;
}

// Calls visit(rows, before), where `before` is the sum of size_of(rows) over the earlier rows.
template <class Block, class SizeOf, class Visit>
HX_DEVICE void sum_up(Block block, u32 count, SizeOf size_of, Visit visit) {
  u32 before = 0;
  HX_SHORT_LOOP
  for (u32 first = 0; first < count; first += block.size() * LANES) {
    const u32 own = first + block.thread();
    const Rows rows = rows_from(lesser(own, count - 1), count);
    const Wholes sizes = select(own < count && present(rows), size_of(rows), 0u);
    u32 added;
    const u32 lower = block.scan(sum_of(sizes), added);
    if (own < count) visit(rows, before + lower + sum_before(sizes));
    before += added;
  }
  block.sync();
}

}  // namespace hx
