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

  // Collective: turns the counts into where each bin starts, copies those and the end to `table`, and returns the
  // number of hits. If that is 2^16 or more, the starts are void.
  template <class Block>
  HX_DEVICE u32 scan(Block block, u16* table) {
    const u32 share = (PAIRS + block.size() - 1) / block.size();
    const u32 begin = lesser(PAIRS, block.thread() * share), end = lesser(PAIRS, begin + share);
    u32 before = 0, total = 0;
    if constexpr (!Block::ONE_THREAD) {
      for (u32 i = begin; i < end; ++i) before += (pairs_[i] & 0xFFFF) + (pairs_[i] >> 16);
      before = block.scan(before, total);
    }
    for (u32 i = begin; i < end; i += LANES) {
      const Rows rows = rows_from(i, end);
      const Wholes pair = select(present(rows), load(pairs_, rows), 0u), both = low_part(pair) + high_part(pair);
      const Wholes start = before + sum_before(both);
      store(pairs_, rows, packed(start + low_part(pair), start));
      before += sum_of(both);
    }
    block.sync();
    for (u32 i = block.thread(); i < PAIRS; i += block.size()) reinterpret_cast<u32*>(table)[i] = pairs_[i];
    return Block::ONE_THREAD ? before : total;
  }

  // After the scan: the first hit of a bin, or for BINS the end.
  HX_DEVICE Wholes start(Wholes bin) const { return load(reinterpret_cast<const u16*>(pairs_), bin); }

 private:
  static constexpr u32 PAIRS = BINS / 2 + 1;

  u32 pairs_[PAIRS];
};

}  // namespace hx
