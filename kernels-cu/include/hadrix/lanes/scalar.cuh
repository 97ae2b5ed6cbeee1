// One lane: for a GPU's thread, and for a CPU without vectors. Include lanes.cuh.
#pragma once

namespace hx {

template <class T>
using Lanes = T;
using Reals = float;
using Wholes = u32;
using Truths = bool;
using Rows = u32;

// The rows from `first` on that lie before `end`, which must be at least one.
HX_DEVICE Rows rows_from(u32 first, u32) { return first; }
HX_DEVICE Truths present(Rows) { return true; }
HX_DEVICE u32 first_of(Rows rows) { return rows; }
// The rows that lie `step` further on, which may be negative.
HX_DEVICE Rows shifted(Rows rows, i32 step) { return rows + step; }

HX_DEVICE bool any(Truths condition) { return condition; }
HX_DEVICE u32 count_of(Truths condition) { return condition; }
HX_DEVICE u32 sum_of(Wholes values) { return values; }
// The sum of the lower lanes.
HX_DEVICE Wholes sum_before(Wholes) { return 0; }

HX_DEVICE Reals select(Truths condition, Reals yes, Reals no) { return condition ? yes : no; }
HX_DEVICE Wholes select(Truths condition, Wholes yes, Wholes no) { return condition ? yes : no; }
// For structs of Reals and Wholes.
template <class Item, class = int Item::*>
HX_DEVICE Item select(Truths condition, Item yes, const Item& no) {
  if (!condition) yes = no;
  return yes;
}

HX_DEVICE Reals magnitude(Reals x) { return fabsf(x); }
HX_DEVICE Reals with_sign_of(Reals sign, Reals x) { return copysignf(x, sign); }
// a b + c, rounded once. No other multiplication and addition are fused.
HX_DEVICE Reals fused(Reals a, Reals b, Reals c) { return fmaf(a, b, c); }
HX_DEVICE Reals root(Reals x) { return sqrtf(x); }
// Rounds towards zero. The number must fit an i32, as which these two take a whole number.
HX_DEVICE Wholes truncate(Reals x) { return u32(i32(x)); }
HX_DEVICE Reals to_real(Wholes n) { return float(i32(n)); }

// Of the low 16 bits.
HX_DEVICE Wholes bits_set(Wholes n) { return count_bits(n & 0xFFFF); }

// Calls visit(lane) for each lane in which the condition holds, in order. lane(values) is that lane's number.
template <class Visit>
HX_DEVICE void for_each_lane(Truths condition, Visit visit) {
  if (condition) visit([](auto value) { return value; });
}

// Calls map(a, b) for each lane, in order, and returns the results.
template <class Map>
HX_DEVICE Wholes map_lanes(Wholes a, Wholes b, Map map) {
  return map(a, b);
}

// An element of a pointer, an array or a Part. After one of u8 or u16, the array must go on to fill a word.
template <class Array>
HX_DEVICE auto load(const Array& array, Wholes index) {
  return array[index];
}

// The same, as a struct of Reals and Wholes that has as many words.
template <class Item, class Array>
HX_DEVICE Item load_as(const Array& array, Wholes index) {
  return bit_cast<Item>(array[index]);
}

// Four consecutive floats.
struct Four {
  Reals at[4];
};

HX_DEVICE Four load_four(const Part<float>& array, Wholes first) {
  const float* const values = &array[first];
  return {{values[0], values[1], values[2], values[3]}};
}

// At least 25 bits of a bitmap, from this one on. A word must follow the one that holds it.
HX_DEVICE Wholes bits_from(const u32* words, Wholes bit) {
  const u32* const word = words + bit / 32;
#ifdef __CUDACC__
  return __funnelshift_r(word[0], word[1], bit);
#else
  return u32((u64(word[1]) << 32 | word[0]) >> bit % 32);
#endif
}

// Sets the elements of the rows that are present. A value is the element in lanes, or a struct with as many words.
template <class Array, class Value>
HX_DEVICE void store(Array&& array, Rows rows, const Value& value) {
  auto element = decltype(load(array, 0)){};
  if constexpr (sizeof element < 4) {
    element = decltype(element)(value);
  } else {
    element = bit_cast<decltype(element)>(value);
  }
  array[rows] = element;
}

// Sets any elements.
template <class Array, class Value>
HX_DEVICE void store_if(Truths condition, Array&& array, Wholes index, const Value& value) {
  if (condition) store(array, index, value);
}

// Room for items, each a struct of Reals and Wholes, in the order that suits the target.
template <class Item>
class Shelf {
 public:
  // There is room for so many of any type that has the size and the alignment of Stored<Item>.
  template <class Slot>
  HX_DEVICE Shelf(Slot* slots, u32) : slots_(reinterpret_cast<Stored<Item>*>(slots)) {
    static_assert(sizeof(Slot) == sizeof(Stored<Item>) && alignof(Slot) >= alignof(Stored<Item>));
  }

  HX_DEVICE Item operator[](Wholes index) const { return bit_cast<Item>(slots_[index]); }

  // Gives the lanes in which the condition holds consecutive places, from `first` on.
  HX_DEVICE void put_if(Truths condition, u32 first, const Item& item) const {
    if (condition) slots_[first] = bit_cast<Stored<Item>>(item);
  }

 private:
  Stored<Item>* slots_;
};

}  // namespace hx
