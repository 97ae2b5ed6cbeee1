// Keeps the lanes full in a search whose stages each pass on a varying number of items, and bounds its time.
//
// A stage is a plain loop over a list, and adds to the next stage's list. The order of a list depends on the threads,
// so no result may depend on it.
#pragma once
#include "hadrix/rows.cuh"

namespace hx {

// A list to which all threads of a block add.
template <class Item>
class List {
 public:
  // `counter` is in shared memory, and starts at 0.
  template <class Slot>
  HX_DEVICE List(Slot* slots, u32 room, u32& counter) : shelf_(slots, room), room_(room), counter_(counter) {}

  HX_DEVICE u32 room() const { return room_; }

  template <class Index>
  HX_DEVICE Item operator[](const Index& index) const {
    return shelf_[index];
  }

  // What finds no room is counted and lost.
  template <class Block>
  HX_DEVICE void push_if(Block block, Truths condition, const Item& item) const {
    if (LANES == 1 && !any(condition)) return;
    const u32 first = take_places(block, counter_, condition) - taken_;
    if (first + count_of(condition) <= room_) shelf_.put_if(condition, first, item);
  }

  // With one lane: adds item_of(k) for each bit k that is set.
  template <class Block, class ItemOf>
  HX_DEVICE void push_each(Block block, u32 bits, ItemOf item_of) const {
    if (bits == 0) return;
    u32 place = block.add(&counter_, count_bits(bits)) - taken_;
    if (place + count_bits(bits) > room_) return;
    HX_SHORT_LOOP
    for (; bits != 0; bits &= bits - 1) shelf_.put_if(true, place++, item_of(lowest_bit(bits)));
  }

  template <class Block>
  HX_DEVICE bool has_overflowed(Block block) const {
    return block.load(&counter_) - taken_ > room_;
  }

  // Returns the number of items, and lets later ones overwrite them. Every thread must call it, with a barrier between
  // that and any push.
  HX_DEVICE u32 take() {
    const u32 count = counter_ - taken_;
    taken_ += count;
    return count;
  }

 private:
  Shelf<Item> shelf_;
  u32 room_;
  u32& counter_;
  u32 taken_ = 0;
};

// Counts the steps of an event's search. Whether they exceed the limit does not depend on the number of threads.
class Budget {
 public:
  // The limit is below 2^30. `spent` is in shared memory, and starts at 0.
  HX_DEVICE Budget(u32& spent, u32 limit) : spent_(spent), limit_(limit) {}

  HX_DEVICE void spend_if(Truths condition, Wholes steps) { set_if(condition, own_, lesser(own_ + steps, limit_ + 1)); }

  // Steps of the thread as a whole.
  HX_DEVICE void spend(u32 steps) { spend_if(present(rows_from(0, 1)), steps); }

  // The steps so far, and the way back to them.
  HX_DEVICE Wholes mark() const { return own_; }
  HX_DEVICE void go_back_to(Wholes mark) { own_ = mark; }

  // Collective, and a barrier: whether the search has stayed within its limit.
  template <class Block>
  HX_DEVICE bool settle(Block block) {
    bool is_beyond = false;
    for_each_lane(own_ != 0u, [&](auto lane) { is_beyond |= block.add(&spent_, lane(own_)) + lane(own_) > limit_; });
    own_ = 0u;
    return !block.any(is_beyond);
  }

 private:
  u32& spent_;
  u32 limit_;
  Wholes own_ = 0u;
};

// The most items of a stage between two looks at the budget.
constexpr u32 MOST_AT_ONCE = 2048;

// Collective: calls visit(rows) for 0 .. count. Returns false if the budget runs out first.
template <class Block, class Visit>
HX_DEVICE bool for_rows_within(Block block, Budget& budget, u32 count, Visit visit) {
  HX_SHORT_LOOP
  for (u32 begin = 0; begin < count; begin += MOST_AT_ONCE) {
    visit_rows(block, begin, lesser(count, begin + MOST_AT_ONCE), visit);
    if (!budget.settle(block)) return false;
  }
  return true;
}

// Collective: lets the items 0 .. count compete. rate(rows) returns an entry, and has offered it with an atomic
// operation. After a barrier, publish(entry) may store the entries that lead; a better one will overwrite them later.
// An entry that is `{}` must do nothing. Returns false if the budget runs out.
template <class Block, class Rate, class Publish>
HX_DEVICE bool compete(Block block, Budget& budget, u32 count, Rate rate, Publish publish) {
  HX_SHORT_LOOP
  for (u32 first = 0, checked = 0; first < count;) {
    const u32 own = first + block.thread();
    decltype(rate(Rows())) entry{};
    if (own < count) entry = rate(rows_from(own, count));
    block.sync();
    publish(entry);
    first += block.size() * LANES;
    if (first < count && first - checked < MOST_AT_ONCE) continue;
    if (!budget.settle(block)) return false;
    checked = first;
  }
  return true;
}

// Collective: takes the items 0 .. count through two stages, in rounds whose results fit the list between them.
//
// produce(begin, end) adds to the list for some items; it needs no barrier. If they prove too many, it is called again
// for fewer. consume(size) then works through the list, if it has any, settles the budget, and returns false to
// give up. The first round has `width` items. Returns false if the budget runs out, or if one item overflows the list.
template <class Block, class Item, class Produce, class Consume>
HX_DEVICE bool in_rounds(Block block, Budget& budget, u32 count, u32 width, List<Item>& list, Produce produce,
                         Consume consume) {
  HX_SHORT_LOOP
  for (u32 begin = 0; begin < count;) {
    width = lesser(width, count - begin);
    const Wholes before = budget.mark();
    produce(begin, begin + width);
    block.sync();
    const u32 size = list.take();
    if (size > list.room()) {
      budget.go_back_to(before);
      block.sync();
      if (width == 1) return false;
      width = greater(1u, width / (size / list.room() + 1));
      continue;
    }
    if (!(size == 0 ? budget.settle(block) : consume(size))) return false;
    begin += width;
    if (3 * size < list.room()) width = lesser(2 * width, MOST_AT_ONCE);
  }
  return true;
}

}  // namespace hx
