// What a kernel with one block per event does with the batch: taking rows, and marking its event.
#pragma once
#include "hadrix/block.cuh"
#include "hadrix/generated/batch.cuh"

namespace hx {

// Marks the block's event. Any thread may call it.
template <class Block>
HX_DEVICE void mark(Block block, const Batch& batch, u32 fault, u32 source_id = 0) {
  block.keep_max(&batch.status[block.index()], fault << FAULT_SHIFT | source_id);
}

// Collective: whether the block's event is marked, by an earlier kernel or by any thread of this one.
template <class Block>
HX_DEVICE bool is_marked(Block block, const Batch& batch) {
  return block.any(block.load(&batch.status[block.index()]) != 0);
}

// Collective: takes `count` rows of a pool and returns the first. If there are not that many, it returns NONE and
// flags the batch, which the host then splits and runs again.
template <class Block>
HX_DEVICE u32 take_rows(Block block, const Batch& batch, const Pool& pool, u32 count) {
  u32 first = NONE;
  if (block.thread() == 0) {
    const u64 before = block.add_across_blocks(pool.used, count);
    if (before + count <= pool.capacity) {
      first = u32(before);
    } else {
      block.set_across_blocks(batch.flags, BATCH_FULL);
    }
  }
  return block.broadcast(first);
}

}  // namespace hx
