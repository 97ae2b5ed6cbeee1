// Joins super-pixels into clusters: sets of pixels of one sensor that touch at an edge or a corner.
//
// The fired pixels of a super-pixel form one connected piece, or two if an empty row lies between them. Pieces
// are the nodes of a union-find forest, linked without locks as in Jaiganesh and Burtscher's ECL-CC (2018). A
// root always goes under the lower root, so a cluster's root is its first piece whatever the order of threads.
#pragma once
#include "hadrix/velo/banks.cuh"

namespace hx::velo {

// Piece 0 or 1 of a super-pixel's pixels. Piece 1 is nearly always empty.
HX_DEVICE u32 piece(u32 pixels, u32 which) {
  const u32 rows = (pixels | pixels >> 4) & 0xF;
  const u32 lowest_run = rows & ~(rows + (rows & (0u - rows)));
  const u32 first = pixels & lowest_run * 0x11;
  return which == 0 ? first : pixels ^ first;
}

// Whether pixels `here` touch pixels `there` of the super-pixel whose address is `back` lower.
HX_DEVICE bool touch(u32 here, u32 there, u32 back) {
  const bool below = (back == 1) & ((here & 0x11) != 0) & ((there & 0x88) != 0);
  // The three super-pixels of the previous column make a strip of twelve rows, with ours beside rows 4 to 7.
  const u32 position = SuperPixel::COLUMN_STEP + 1 - back;
  const u32 left = here & 0xF, reach = left << 3 | left << 4 | left << 5;
  return below | ((position < 3) & ((reach >> (4 * position & 15) & there >> 4) != 0));
}

struct PixelSums {
  u32 count = 0, columns = 0, rows = 0;

  HX_DEVICE void add(SuperPixel super_pixel, u32 pixels) {
    // Tables over the 16 patterns of one column: how many pixels, and the sum of their rows.
    constexpr u64 COUNT = 0x4332322132212110ull, ROW_SUM = 0x6655443333221100ull;
    const u32 left = 4 * (pixels & 0xF), right = 4 * (pixels >> 4);
    const u32 in_right = u32(COUNT >> right) & 0xF, in_both = (u32(COUNT >> left) & 0xF) + in_right;
    count += in_both;
    columns += in_both * super_pixel.first_column() + in_right;
    rows += in_both * super_pixel.first_row() + (u32(ROW_SUM >> left) & 0xF) + (u32(ROW_SUM >> right) & 0xF);
  }
};

// Node 2 i + k is piece k of words[i]. `parents` and `members` have room for 2 * count entries.
template <class Block>
class Clusters {
 public:
  HX_DEVICE Clusters(Block block, u32* words, u32 count, u32* parents, u32* members)
      : block_(block), words_(words), count_(count), parents_(parents), members_(members) {}

  // Collective: finds the clusters and returns their number.
  HX_DEVICE u32 find() {
    put_in_order();
    u32 roots = 0;
    for_each_piece([&](u32 node, u32) {
      parents_[slot(node)] = node;
      members_[slot(node)] = NONE;
      ++roots;
    });
    for (u32 i = block_.thread(); i < count_; i += block_.size()) roots -= join_to_earlier(i);
    roots = sum(block_, roots);
    for_each_piece([&](u32 node, u32) {
      const u32 root = root_of(node);
      if (root != node) members_[slot(node)] = block_.exchange(&members_[slot(root)], node);
    });
    return roots;
  }

  // Collective: calls visit(root node, sensor, sums) for each cluster. One thread meets them in ascending order.
  template <class Visit>
  HX_DEVICE void for_each(Visit visit) const {
    for_each_piece([&](u32 node, u32 pixels) {
      if (parents_[slot(node)] != node) return;
      const SuperPixel first{words_[node / 2]};
      PixelSums sums;
      sums.add(first, pixels);
      for (u32 member = members_[slot(node)]; member != NONE; member = members_[slot(member)]) {
        const SuperPixel other{words_[member / 2]};
        sums.add(other, piece(other.pixels(), member % 2));
      }
      visit(node, first.sensor(), sums);
    });
  }

 private:
  // Second pieces lie apart, so that they take no room in the caches.
  HX_DEVICE u32 slot(u32 node) const { return node / 2 + node % 2 * count_; }

  template <class Visit>
  HX_DEVICE void for_each_piece(Visit visit) const {
    for (u32 i = block_.thread(); i < count_; i += block_.size()) {
      u32 left = SuperPixel{words_[i]}.pixels();
      for (u32 node = 2 * i; left != 0; ++node) {
        const u32 pixels = piece(left, 0);
        visit(node, pixels);
        left ^= pixels;
      }
    }
    block_.sync();
  }

  // Banks normally come sorted. If not, sorts them and gives all the pixels of a repeated address to its first word.
  HX_DEVICE void put_in_order() {
    bool disorder = false;
    for (u32 i = block_.thread() + 1; i < count_; i += block_.size()) disorder |= address(i - 1) >= address(i);
    if (!block_.any(disorder)) return;
    sort(block_, words_, count_);
    for (u32 i = block_.thread(); i < count_; i += block_.size()) {
      u32 merged = 0;
      if (i == 0 || address(i - 1) != address(i)) {
        for (u32 j = i; j < count_ && address(j) == address(i); ++j) merged |= SuperPixel{words_[j]}.pixels();
      }
      parents_[i] = address(i) << 8 | merged;
    }
    block_.sync();
    for (u32 i = block_.thread(); i < count_; i += block_.size()) words_[i] = parents_[i];
    block_.sync();
  }

  HX_DEVICE u32 address(u32 i) const { return SuperPixel{words_[i]}.address(); }

  // Joins word i to the neighbours that sort before it, and returns how many trees that merged.
  HX_DEVICE u32 join_to_earlier(u32 i) const {
    const SuperPixel here{words_[i]};
    if (here.pixels() == 0) return 0;
    u32 merges = 0;
    for (u32 j = i; j-- > 0;) {
      const SuperPixel there{words_[j]};
      const u32 back = here.address() - there.address();
      if (back > SuperPixel::COLUMN_STEP + 1) break;
      if (!touch(here.pixels(), there.pixels(), back)) continue;
      if ((piece(here.pixels(), 1) | piece(there.pixels(), 1)) == 0) {
        merges += join(2 * i, 2 * j);
        continue;
      }
      for (u32 pair = 0; pair < 4; ++pair) {
        const u32 mine = pair / 2, theirs = pair % 2;
        if (touch(piece(here.pixels(), mine), piece(there.pixels(), theirs), back)) merges += join(2 * i + mine, 2 * j + theirs);
      }
    }
    return merges;
  }

  // Halves the path on its way, which is safe beside other threads because any ancestor serves as a parent.
  HX_DEVICE u32 root_of(u32 node) const {
    for (u32 parent = block_.load(&parents_[slot(node)]); parent != node;) {
      const u32 grandparent = block_.load(&parents_[slot(parent)]);
      if (grandparent == parent) return parent;
      block_.store(&parents_[slot(node)], grandparent);
      node = parent;
      parent = grandparent;
    }
    return node;
  }

  // Returns whether the two were in different trees.
  HX_DEVICE bool join(u32 a, u32 b) const {
    for (;;) {
      a = root_of(a);
      b = root_of(b);
      if (a == b) return false;
      if (block_.replace(&parents_[slot(greater(a, b))], greater(a, b), lesser(a, b))) return true;
    }
  }

  Block block_;
  u32* words_;
  u32 count_;
  u32* parents_;
  u32* members_;
};

}  // namespace hx::velo
