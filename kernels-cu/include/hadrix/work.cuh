// Keeps a block's threads busy in a search whose items differ widely in cost, and bounds its time.
#pragma once
#include "hadrix/block.cuh"

namespace hx {

// Work that one stage of a search leaves for the next. It belongs in shared memory.
template <class Item, u32 ROOM>
struct Queue {
  Item items[ROOM];
  u32 asked;

  // Returns false if it is full.
  template <class Block>
  HX_DEVICE bool push(Block block, const Item& item) {
    const u32 place = block.add(&asked, 1);
    if (place < ROOM) items[place] = item;
    return place < ROOM;
  }

  // Collective: calls visit(item) for each, and empties the queue.
  template <class Block, class Visit>
  HX_DEVICE void drain(Block block, Visit visit) {
    const u32 count = lesser(asked, ROOM);
    block.sync();
    if (block.thread() == 0) asked = 0;
    for_each(block, 0, count, [&](u32 i) { visit(items[i]); });
  }
};

// Counts the steps of an event's search. Whether they exceed the limit does not depend on the number of threads.
class Budget {
 public:
  HX_DEVICE explicit Budget(u32 limit) : left_(limit) {}

  HX_DEVICE void spend(u32 steps) { own_ = lesser(own_ + steps, MOST); }

  // Whether this thread should pause for `settle`.
  HX_DEVICE bool is_due() const { return own_ >= TURN; }

  // Collective: whether the search is still within its limit.
  template <class Block>
  HX_DEVICE bool settle(Block block) {
    const u64 low = sum(block, own_ & 0xFFFF), spent = low + (u64(sum(block, own_ >> 16)) << 16);
    own_ = 0;
    is_spent_ |= spent > left_;
    left_ -= u32(lesser(spent, u64(left_)));
    return !is_spent_;
  }

  HX_DEVICE bool is_spent() const { return is_spent_; }

 private:
  static constexpr u32 TURN = 1 << 14;
  // Above any limit, and any number of steps that is spent at once.
  static constexpr u32 MOST = 1u << 30;

  u32 left_, own_ = 0;
  bool is_spent_ = false;
};

// A thread's place among the pairs of a search. Segment s has the items starts[s] .. starts[s + 1], which the threads
// share; and each item has some partners.
struct PairCursor {
  u32 item, segment = 0;
  // How many of the item's partners are done.
  u32 done = 0;

  template <class Block>
  HX_DEVICE explicit PairCursor(Block block) : item(block.thread()) {}

  // Calls visit(segment, place in it, done) for item after item. That returns false to pause, with `done` set for its
  // next call. Returns whether this thread has finished.
  template <class Block, class Visit>
  HX_DEVICE bool advance(Block block, const u32* starts, u32 segments, const Budget& budget, Visit visit) {
    HX_SHORT_LOOP
    for (; item < starts[segments]; item += block.size(), done = 0) {
      if constexpr (Block::ONE_THREAD) {
        while (starts[segment + 1] <= item) ++segment;
      } else {
        segment = segment_of(starts, segments, item);
      }
      if (budget.is_due() || !visit(segment, item - starts[segment], done)) return false;
    }
    return true;
  }
};

}  // namespace hx
