// The block primitives. With base.cuh, lanes.cuh and search.cuh, they hold what differs between the GPU and the host.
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
//   add, set_bits, keep_min, keep_max, replace (compare and swap), load, store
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
// block on the host. squad_index() counts them. A squad has thread, size, sync, any and broadcast, and also:
//
//   rank(value, total)          how many lower threads gave true, and how many in all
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

// Calls visit(i) for each i in begin .. end, shared among the threads.
template <class Block, class Visit>
HX_DEVICE void for_each(Block block, u32 begin, u32 end, Visit visit) {
  HX_SHORT_LOOP
  for (u32 i = begin + block.thread(); i < end; i += block.size()) visit(i);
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

// Lists, in order, the items of 0 .. count for which keep(i) holds, and returns their number. `list` needs room for
// `count`. It takes one scan where `compact` takes many, at the price of calling `keep` twice.
template <class Block, class Keep>
HX_DEVICE u32 list_where(Block block, u32 count, Keep keep, u32* list) {
  const u32 share = (count + block.size() - 1) / block.size();
  const u32 begin = lesser(count, block.thread() * share), end = lesser(count, begin + share);
  u32 listed = 0, total;
  if constexpr (Block::ONE_THREAD) {
    // A store that is overwritten later costs less than a mispredicted branch.
    for (u32 i = begin; i < end; ++i) {
      list[listed] = i;
      listed += keep(i);
    }
    return listed;
  }
  for (u32 i = begin; i < end; ++i) listed += keep(i);
  listed = block.scan(listed, total);
  for (u32 i = begin; i < end; ++i) {
    if (keep(i)) list[listed++] = i;
  }
  block.sync();
  return total;
}

// The last of the segments that starts at or before i. It is not collective.
HX_DEVICE u32 segment_of(const u32* starts, u32 segments, u32 i) {
  u32 segment = 0;
  for (u32 width = segments; width > 1; width -= width / 2) {
    if (starts[segment + width / 2] <= i) segment += width / 2;
  }
  return segment;
}

// Calls visit(segment, i) for every i, where segment s covers starts[s] .. starts[s + 1]. The threads get equal
// shares however uneven the segments are.
template <class Block, class Visit>
HX_DEVICE void for_each_in_segments(Block block, const u32* starts, u32 segments, Visit visit) {
  if constexpr (Block::ONE_THREAD) {
    for (u32 segment = 0; segment < segments; ++segment) {
      for (u32 i = starts[segment], end = starts[segment + 1]; i < end; ++i) visit(segment, i);
    }
  } else {
    for (u32 i = block.thread(); i < starts[segments]; i += block.size()) visit(segment_of(starts, segments, i), i);
  }
  block.sync();
}

// Sorts in ascending order.
template <class Block>
HX_DEVICE void sort(Block block, u32* values, u32 count) {
#ifndef __CUDACC__
  // With a comparison of our own, this build shares no instance of std::sort with that for other instructions.
  if constexpr (Block::ONE_THREAD) return std::sort(values, values + count, [](u32 a, u32 b) { return a < b; });
#endif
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

// Sorts distinct keys whose bin is key >> shift, by calling place(i, rank of keys[i]) for each.
//
// cursors[b] comes in as the number of keys in lower bins, and is used up. The time grows with the square of a
// bin's size. A block of one thread must have written each bin's keys in ascending order.
template <class Block, class Place>
HX_DEVICE void sort_binned(Block block, const u32* keys, u32 count, u32 shift, u32* cursors, u32* scratch,
                           Place place) {
  if constexpr (Block::ONE_THREAD) {
    for (u32 i = 0; i < count; ++i) place(i, cursors[keys[i] >> shift]++);
  } else {
    for (u32 i = block.thread(); i < count; i += block.size())
      scratch[block.add(&cursors[keys[i] >> shift], 1)] = keys[i];
    block.sync();
    for (u32 i = block.thread(); i < count; i += block.size()) {
      const u32 key = keys[i], bin = key >> shift;
      const u32 begin = bin == 0 ? 0 : cursors[bin - 1], end = cursors[bin];
      u32 rank = begin;
      HX_SHORT_LOOP
      for (u32 j = begin; j < end; ++j) rank += scratch[j] < key;
      place(i, rank);
    }
  }
  block.sync();
}

}  // namespace hx
