// Counts an event's hits in bins, on the way to sorting them.
#pragma once
#include "hadrix/rows.cuh"

namespace hx {

// It belongs in shared memory. Two bins share a word, as they do in the table that is written out. A bin must get
// fewer than 2^16 hits.
template <u32 BINS>
class Bins {
 public:
  // It is no barrier.
  template <class Block>
  HX_DEVICE void clear(Block block) {
    for (u32 i = block.thread(); i < PAIRS; i += block.size()) pairs_[i] = 0;
  }

  // Adds a hit to the bin of each lane in which the condition holds, and returns what that held before.
  template <class Block>
  HX_DEVICE Wholes add_if(Block block, Truths condition, Wholes bin) {
    const Wholes shift = (bin & 1) << 4;
    const auto add = [&](u32 pair, u32 step) { return LANES > 1 || step != 0 ? block.add(&pairs_[pair], step) : 0; };
    return low_part(map_lanes(bin >> 1, select(condition, 1u << shift, 0u), add) >> shift);
  }

  // Collective: turns the counts into where each bin starts, and returns the number of hits. If that is 2^16 or more,
  // the starts are void.
  template <class Block>
  HX_DEVICE u32 scan(Block block) {
    const auto size_of = [&](Rows i) { return low_part(load(pairs_, i)) + high_part(load(pairs_, i)); };
    return scan_in_shares(block, PAIRS, size_of, [&](Rows i, Wholes start) {
      store(pairs_, i, packed(start + low_part(load(pairs_, i)), start));
    });
  }

  // After the scan: the first hit of each bin, and the end.
  HX_DEVICE Part<const u16> starts() const { return {reinterpret_cast<const u16*>(pairs_), 0}; }
  HX_DEVICE Wholes start(Wholes bin) const { return load(starts(), bin); }

  // Copies those, and one entry more. It is no barrier.
  template <class Block>
  HX_DEVICE void write(Block block, u16* table) const {
    visit_rows(block, 0, PAIRS, [&](Rows i) { store(reinterpret_cast<u32*>(table), i, load(pairs_, i)); });
  }

 private:
  static constexpr u32 PAIRS = BINS / 2 + 1;

  u32 pairs_[PAIRS];
};

}  // namespace hx
