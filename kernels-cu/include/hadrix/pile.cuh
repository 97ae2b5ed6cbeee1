// Keeps a squad's lanes full between two stages of a search, with no barrier and little memory.
#pragma once
#include "hadrix/block.cuh"

namespace hx {

// Calls visit(whether the lane has one, rows) for begin .. end, equally often in every thread of the squad.
template <class Squad, class Visit>
HX_DEVICE void in_step(Squad squad, u32 begin, u32 end, Visit visit) {
  const u32 threads = lesser(squad.size(), 32u);
  HX_SHORT_LOOP
  for (; begin < end; begin += threads * LANES) {
    const u32 own = begin + squad.thread();
    const Rows rows = rows_from(lesser(own, end - 1), end);
    visit(squad.thread() < threads && own < end && present(rows), rows);
  }
}

// Items that wait for a stage. Each squad has a pile of its own, and all methods are collective in it.
template <class Item>
class Pile {
 public:
  // The stage takes this many items in one turn. A CPU needs several vectors, to work on them at once.
  static constexpr u32 TURN = LANES == 1 ? 32 : 256;
  // It belongs in shared memory.
  using Room = Stored<Item>[2 * TURN];

  HX_DEVICE explicit Pile(Room& room) : shelf_(room, 2 * TURN) {}

  HX_DEVICE bool is_full() const { return count_ >= TURN; }
  HX_DEVICE bool is_empty() const { return count_ == 0; }

  HX_DEVICE void clear() { count_ = 0; }

  // A pile that is not full has room for one visit of in_step.
  template <class Squad>
  HX_DEVICE void push_if(Squad squad, Truths condition, const Item& item) {
    u32 added;
    shelf_.put_if(condition, count_ + squad.rank(condition, added), item);
    count_ += added;
  }

  // Takes a turn's items, or as many as there are, and calls visit(whether the lane has one, item) as in_step does. It
  // may change the item, and returns whether that goes back on the pile. Returns the number of items taken.
  template <class Squad, class Visit>
  HX_DEVICE u32 take_turn(Squad squad, Visit visit) {
    const u32 end = count_;
    const u32 taken = lesser(count_, TURN);
    count_ -= taken;
    in_step(squad, count_, end, [&](Truths has_one, Rows rows) {
      squad.sync();
      Item item = shelf_[rows];
      squad.sync();
      const Truths goes_back = visit(has_one, item);
      push_if(squad, goes_back, item);
    });
    return taken;
  }

 private:
  Shelf<Item> shelf_;
  u32 count_ = 0;
};

}  // namespace hx
