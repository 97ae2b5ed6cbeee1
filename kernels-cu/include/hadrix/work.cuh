// Keeps a warp's threads together in a search whose stages each pass few of their items on, and bounds its time.
//
// Each squad takes tasks until none is left. Between any two stages it has a pile of its own, and it runs a stage when
// that has an item for each thread. So no barrier is needed, and the order of the work must not matter.
#pragma once
#include "hadrix/block.cuh"
#include "hadrix/generated/batch.cuh"

namespace hx {

// A stage takes this many items in one turn.
constexpr u32 TURN_ITEMS = 32;

// The memory of a pile: an item less than a turn's, and what a turn of the stage before can add.
template <class Item>
using PileRoom = Item[2 * TURN_ITEMS];

// Items that wait for a stage. All methods are collective in the squad.
template <class Item>
class Pile {
 public:
  HX_DEVICE explicit Pile(PileRoom<Item>& room) : items_(room) {}

  HX_DEVICE bool is_full() const { return count_ >= TURN_ITEMS; }
  HX_DEVICE bool is_empty() const { return count_ == 0; }

  // Only a pile that was not full when the turn began, or the one that it takes from, has room.
  template <class Squad>
  HX_DEVICE void push_if(Squad squad, bool condition, const Item& item) {
    u32 added;
    const u32 place = count_ + squad.rank(condition, added);
    if (condition) items_[place] = item;
    count_ += added;
  }

  // Takes a turn's items, or as many as there are. Every thread calls visit(whether it has one, item) equally often.
  template <class Squad, class Visit>
  HX_DEVICE void take_turn(Squad squad, Visit visit) {
    HX_SHORT_LOOP
    for (u32 left = lesser(count_, TURN_ITEMS); left != 0;) {
      const u32 now = lesser(left, squad.size());
      left -= now;
      count_ -= now;
      squad.sync();
      Item item = items_[count_ + lesser(squad.thread(), now - 1)];
      squad.sync();
      visit(squad.thread() < now, item);
      if (squad.size() >= TURN_ITEMS) break;
    }
  }

 private:
  Item* items_;
  u32 count_ = 0;
};

// Collective in the squad: takes a turn's numbers off the front of `range`, and visits them as Pile::take_turn does.
template <class Squad, class Visit>
HX_DEVICE void take_turn(Squad squad, Span& range, Visit visit) {
  const u32 count = lesser(range.count, TURN_ITEMS);
  HX_SHORT_LOOP
  for (u32 done = 0; done < count; done += squad.size()) {
    visit(done + squad.thread() < count, range.begin + lesser(done + squad.thread(), count - 1));
    if (squad.size() >= TURN_ITEMS) break;
  }
  range = {range.begin + count, range.count - count};
}

// Bit k is set if test(range.begin + k) holds, for up to 32 numbers, which it takes off the range.
template <class Test>
HX_DEVICE u32 test_some(Span& range, Test test) {
  const u32 count = lesser(range.count, 32u);
  u32 passed = 0;
  HX_SHORT_LOOP
  for (u32 k = 0; k < count; ++k) passed |= u32(test(range.begin + k)) << k;
  range = {range.begin + count, range.count - count};
  return passed;
}

// Calls visit(i) where test(i) holds. Testing first lets a warp's threads visit together.
template <class Test, class Visit>
HX_DEVICE void for_each_where(Span range, Test test, Visit visit) {
  HX_SHORT_LOOP
  while (range.count != 0) {
    const u32 first = range.begin;
    HX_SHORT_LOOP
    for (u32 passed = test_some(range, test); passed != 0; passed &= passed - 1) visit(first + lowest_bit(passed));
  }
}

// Collective in the squad: a number that no other squad gets.
template <class Block>
HX_DEVICE u32 take_task(Block block, u32* counter) {
  return block.squad().broadcast(block.squad().thread() == 0 ? block.add(counter, 1) : 0);
}

// Counts the steps of an event's search. Whether they exceed the limit does not depend on the number of threads.
class Budget {
 public:
  // `spent` is the block's, in shared memory, and starts at 0.
  HX_DEVICE Budget(u64& spent, u32 limit) : spent_(spent), limit_(limit) {}

  HX_DEVICE void spend(u32 steps) { own_ += steps; }

  // Whether this thread should go on. It must be asked before the thread has spent 2^31 more steps.
  template <class Block>
  HX_DEVICE bool allows_own(Block block) {
    if (own_ >= REPORTED_AT_ONCE) report(block);
    return block.load(&spent_) <= limit_;
  }

  // The same, but collective in the squad.
  template <class Block>
  HX_DEVICE bool allows_more(Block block) {
    return !block.squad().any(!allows_own(block));
  }

  // Collective: whether the search has stayed within its limit.
  template <class Block>
  HX_DEVICE bool settle(Block block) {
    report(block);
    block.sync();
    return !block.any(spent_ > limit_);
  }

 private:
  static constexpr u32 REPORTED_AT_ONCE = 1 << 12;

  template <class Block>
  HX_DEVICE void report(Block block) {
    block.add(&spent_, u64(own_));
    own_ = 0;
  }

  u64& spent_;
  u32 limit_, own_ = 0;
};

}  // namespace hx
