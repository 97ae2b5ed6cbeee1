// A set of numbers that tells with one load how many of its members are below a number.
#pragma once
#include "hadrix/rows.cuh"

namespace hx {

// For up to 65,535 members below LIMIT. It belongs in shared memory.
template <u32 LIMIT>
class Ranks {
 public:
  // Collective: empties it, for members below `end`.
  template <class Block>
  HX_DEVICE void clear(Block block, u32 end = LIMIT) {
    fill(block, words_, (end + 15) / 16, 0u);
  }

  // A number that is added twice counts twice from the next multiple of 16 on.
  template <class Block>
  HX_DEVICE void add_if(Block block, Truths condition, Wholes number) {
    for_each_lane(condition, [&](auto lane) {
      block.set_bits(&words_[lane(number) / 16], 1u << lane(number) % 16);
      block.add(&words_[lane(number) / 16], 1u << 16);
    });
  }

  // Collective. It comes after a barrier, once all are added.
  template <class Block>
  HX_DEVICE void count(Block block, u32 end = LIMIT) {
    scan_in_shares(
        block, (end + 15) / 16, [&](Rows i) { return high_part(load(words_, i)); },
        [&](Rows i, Wholes before) { store(words_, i, packed(before, low_part(load(words_, i)))); });
  }

  HX_DEVICE Wholes below(Wholes number) const {
    const Wholes word = load(words_, number >> 4);
    return high_part(word) + bits_set(word & ~(NONE << (number & 15)));
  }

 private:
  // Each has the number of members before it, above a bit for each of 16 numbers.
  u32 words_[LIMIT / 16];
};

}  // namespace hx
