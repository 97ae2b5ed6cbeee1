// The block primitives. With base.cuh and lanes.cuh, they hold what differs between the GPU and the host.
//
// A kernel is a function template, made launchable on both targets by HX_KERNEL:
//
//   template <class Block>
//   HX_DEVICE void scale(Block block, const ScaleArgs& args, hx::NoShared&) {
//     for (u32 i = block.thread(); i < args.count; i += block.size()) args.output[i] = args.factor * args.input[i];
//   }
//   HX_KERNEL(example_scale, scale, ScaleArgs, hx::NoShared)
//
// The last type is the block's shared memory, which starts uninitialised. A block has these methods:
//
//   index(), thread(), size()   its number, this thread's number in it, and its number of threads
//   add, increment, set_bits, keep_min, keep_max, exchange, replace (compare and swap), load, store
//                               atomic among the block's threads, with no ordering
//   add_across_blocks, set_across_blocks
//                               atomic among all blocks
//   sync()                      a barrier
//   any(value)                  whether any thread gave true
//   broadcast(value)            the value that thread 0 gave
//   scan(value, total)          the sum of the values of lower threads, and of all
//
// The last four, and the functions below, are collective: every thread of the block must call them, and each is
// a barrier on leaving. What a function below reads must have been written before an earlier barrier.
//
// squad() gives the threads that can work with this one without waiting for the rest: a warp on a GPU, and the whole
// block on the host. squad_index() counts them, up to squads(). A squad has thread, size, sync, any and broadcast, and
// also:
//
//   rank(value, total)          in how many lanes lower threads gave true, and in how many all did
//
// Of these only sync orders memory.
#pragma once
#ifdef __CUDACC__
#include "hadrix/block_gpu.cuh"
#else
#include "hadrix/block_host.cuh"
#endif

namespace hx {

struct NoShared {};

// Calls visit(i) for every `step`-th i in begin .. end, shared among the threads of a block or a squad. It is
// collective, but no barrier. A warp's threads start each call together, which the compiler does not always see to.
template <class Group, class Visit>
HX_DEVICE void share_out(Group group, u32 begin, u32 end, u32 step, Visit visit) {
  HX_SHORT_LOOP
  for (u32 first = begin + (group.thread() - group.in_warp()) * step; first < end; first += group.size() * step) {
    if (first + group.in_warp() < end) visit(first + group.in_warp());
    group.converge();
  }
}

// Calls visit(i) for each i in begin .. end, shared among the threads.
template <class Block, class Visit>
HX_DEVICE void for_each(Block block, u32 begin, u32 end, Visit visit) {
  share_out(block, begin, end, 1, visit);
  block.sync();
}

template <class Block>
HX_DEVICE u32 sum(Block block, u32 value) {
  u32 total;
  block.scan(value, total);
  return total;
}

template <class Block, class T>
HX_DEVICE void fill(Block block, T* values, u32 count, T value) {
  for (u32 i = block.thread(); i < count; i += block.size()) values[i] = value;
  block.sync();
}

// Replaces each value by the sum of those before it, and returns the sum of all.
template <class Block>
HX_DEVICE u32 scan_in_place(Block block, u32* values, u32 count) {
  const u32 share = (count + block.size() - 1) / block.size();
  const u32 begin = lesser(count, block.thread() * share), end = lesser(count, begin + share);
  u32 own = 0, total;
  for (u32 i = begin; i < end; ++i) own += values[i];
  u32 before = block.scan(own, total);
  for (u32 i = begin; i < end; ++i) {
    const u32 value = values[i];
    values[i] = before;
    before += value;
  }
  block.sync();
  return total;
}

// Gives items 0 .. count consecutive places, in order. Item i takes size_of(i) places; unless that is 0,
// place(i, first) is then called. Returns the number of places taken.
template <class Block, class SizeOf, class Place>
HX_DEVICE u32 compact(Block block, u32 count, SizeOf size_of, Place place) {
  u32 taken = 0;
  HX_SHORT_LOOP
  for (u32 base = 0; base < count; base += block.size()) {
    const u32 i = base + block.thread();
    const u32 size = i < count ? size_of(i) : 0;
    u32 total;
    const u32 before = block.scan(size, total);
    if (size != 0) place(i, taken + before);
    taken += total;
  }
  block.sync();
  return taken;
}

// The last of the segments that starts at or before i. It is not collective.
HX_DEVICE u32 segment_of(const u32* starts, u32 segments, u32 i) {
  u32 segment = 0;
  for (u32 width = segments; width > 1; width -= width / 2) {
    if (starts[segment + width / 2] <= i) segment += width / 2;
  }
  return segment;
}

// Calls visit(segment, rows) for all rows, where segment s covers starts[s] .. starts[s + 1]. The threads get equal
// shares however uneven the segments are.
template <class Block, class Visit>
HX_DEVICE void for_each_in_segments(Block block, const u32* starts, u32 segments, Visit visit) {
  if constexpr (Block::ONE_THREAD) {
    for (u32 segment = 0; segment < segments; ++segment) {
      for (u32 i = starts[segment], end = starts[segment + 1]; i < end; i += LANES) visit(segment, rows_from(i, end));
    }
  } else {
    // Each squad has a stretch of its own, so that a thread's next segment is near its last.
    const u32 count = starts[segments], share = (count / block.size() + 1) * block.squad().size();
    const u32 begin = lesser(count, block.squad_index() * share);
    u32 segment = segment_of(starts, segments, begin + block.squad().thread());
    share_out(block.squad(), begin, lesser(count, begin + share), 1, [&](u32 i) {
      HX_UNROLL
      for (u32 step = 4; step > 0; step /= 2) segment += starts[lesser(segment + step, segments)] <= i ? step : 0;
      if (starts[segment + 1] <= i) segment = segment_of(starts, segments, i);
      visit(segment, i);
    });
  }
  block.sync();
}

// Sorts in ascending order.
template <class Block>
HX_DEVICE void sort(Block block, u32* values, u32 count) {
  // Batcher's bitonic network in the form whose comparisons all point one way, so that missing elements can
  // stand for infinity.
  for (u32 run = 1; run < count; run *= 2) {
    for (u32 distance = run; distance > 0; distance /= 2) {
      const u32 flip = distance == run ? 2 * run - 1 : distance;
      HX_SHORT_LOOP
      for (u32 i = block.thread(); i < count; i += block.size()) {
        const u32 j = i ^ flip;
        if (i < j && j < count && values[i] > values[j]) {
          const u32 larger = values[i];
          values[i] = values[j];
          values[j] = larger;
        }
      }
      block.sync();
    }
  }
}

}  // namespace hx
