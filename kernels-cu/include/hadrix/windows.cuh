// Loops over a few records that each lane has chosen for itself. None of them is collective.
//
// A GPU loads two records before it looks at the first, since each may take hundreds of cycles to come. So the row
// after a window's last must exist. Visitors should not branch, or the compiler puts the second load behind the branch.
#pragma once
#include "hadrix/work.cuh"

namespace hx {

// For a window whose rows are consecutive.
struct NoWrap {
  HX_DEVICE Wholes operator()(Wholes row) const { return row; }

  template <class T>
  HX_DEVICE const T& after(const Part<T>& records, u32 row) const {
    return (&records[row])[1];
  }
};

// For a window that goes on at `begin` when it reaches `end`.
struct Wrap {
  Wholes begin, end;

  HX_DEVICE Wholes operator()(Wholes row) const { return select(row >= end, row - (end - begin), row); }

  template <class T>
  HX_DEVICE const T& after(const Part<T>& records, u32 row) const {
    return records[(*this)(row + 1)];
  }
};

template <class T, class Wrapping = NoWrap>
struct Window {
  Part<T> records;
  Wholes begin, count;
  Wrapping wrap = {};

  // Calls visit(whether the lane has one, row, its record).
  template <class Visit>
  HX_DEVICE void for_each(Visit visit) const {
    Wholes row = wrap(begin);
#if HX_LANES == 1
    HX_SHORT_LOOP
    for (i32 left = count; left > 0; left -= 2, row = wrap(wrap(row + 1) + 1)) {
      const T first = records[row], second = wrap.after(records, row);
      visit(true, row, first);
      visit(left > 1, wrap(row + 1), second);
    }
#else
    for (u32 done = 0; any(done < count); ++done, row = wrap(row + 1)) {
      const Wholes own = select(done < count, row, 0u);
      visit(done < count, own, load(records, own));
    }
#endif
  }

  // Adds item_of(row, k) to a list for each bit k below KINDS that is set in kinds_of(whether the lane has one, row,
  // its record). That must be 0 in a lane that has none.
  template <u32 KINDS = 1, class Block, class Item, class KindsOf, class ItemOf>
  HX_DEVICE void push_to(Block block, const List<Item>& list, KindsOf kinds_of, ItemOf item_of) const {
#if HX_LANES == 1
    // Few rows pass, so a thread notes them and takes all their places at once.
    constexpr u32 ROWS = 32 / KINDS;
    static_assert(ROWS % 2 == 0);
    HX_SHORT_LOOP
    for (u32 done = 0; done < count; done += ROWS) {
      u32 marks = 0, shift = 0;
      Window{records, begin + done, lesser(count - done, ROWS), wrap}.for_each([&](bool has_one, u32 row, const T& it) {
        marks |= kinds_of(has_one, row, it) << shift;
        shift += KINDS;
      });
      list.push_each(block, marks, [&](u32 bit) { return item_of(wrap(begin + done + bit / KINDS), bit % KINDS); });
    }
#else
    for_each([&](Truths has_one, Wholes row, const Lanes<T>& record) {
      const Wholes kinds = kinds_of(has_one, row, record);
      for (u32 kind = 0; kind < KINDS; ++kind) list.push_if(block, (kinds & 1u << kind) != 0u, item_of(row, kind));
    });
#endif
  }
};

}  // namespace hx
