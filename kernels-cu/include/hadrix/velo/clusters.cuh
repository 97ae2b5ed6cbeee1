// Joins super-pixels into clusters: sets of pixels of one sensor that touch at an edge or a corner.
//
// The fired pixels of a super-pixel form one connected piece, or two if an empty row lies between them. Pieces
// are the nodes of a union-find forest, linked without locks by compare-and-swap. A root always goes under the lower
// root, so a cluster's root is its lowest node whatever the order of threads.
#pragma once
#include "hadrix/velo/banks.cuh"

namespace hx::velo {

// What there is to know of one of the 256 patterns of a super-pixel's pixels.
struct alignas(4) Pattern {
  // The pixels of its second piece, which nearly always has none.
  u8 second;
  // The number of pixels, of those in the right column, and the sum of their rows.
  u8 count, in_right, rows;
};

struct Patterns {
  Pattern of[256] = {};

  HX_METHOD constexpr Patterns() {
    for (u32 pixels = 0; pixels < 256; ++pixels) {
      const u32 rows = (pixels | pixels >> 4) & 0xF, lowest_run = rows & ~(rows + (rows & (0u - rows)));
      of[pixels].second = u8(pixels & ~(lowest_run * 0x11));
      for (u32 bit = 0; bit < 8; ++bit) {
        if ((pixels >> bit & 1) == 0) continue;
        of[pixels].count += 1;
        of[pixels].in_right += bit / 4;
        of[pixels].rows += bit % 4;
      }
    }
  }
};
HX_TABLE Patterns PATTERNS;

// Piece 0 or 1 of a super-pixel's pixels.
HX_DEVICE u32 piece(u32 pixels, u32 which) { return PATTERNS.of[pixels].second ^ (which == 0 ? pixels : 0); }

// Whether pixels `here` touch pixels `there` of the super-pixel whose address is `back` lower.
HX_DEVICE bool touch(u32 here, u32 there, u32 back) {
  const bool below = (back == 1) & ((here & 0x11) != 0) & ((there & 0x88) != 0);
  // The three super-pixels of the previous column make a strip of twelve rows, with ours beside rows 4 to 7.
  const u32 position = SuperPixel::COLUMN_STEP + 1 - back;
  const u32 left = here & 0xF, reach = left << 3 | left << 4 | left << 5;
  return below | ((position < 3) & ((reach >> (4 * position & 15) & there >> 4) != 0));
}

// Over a set of pixels: their number, and the sums of their columns (low half) and rows (high half).
struct PixelSums {
  u32 count;
  u64 places;

  HX_DEVICE static PixelSums of(SuperPixel super_pixel, u32 pixels) {
    const Pattern pattern = PATTERNS.of[pixels];
    const u32 rows = pattern.count * super_pixel.first_row() + pattern.rows;
    return {pattern.count, u64(rows) << 32 | (pattern.count * super_pixel.first_column() + pattern.in_right)};
  }

  HX_DEVICE u32 columns() const { return u32(places); }
  HX_DEVICE u32 rows() const { return u32(places >> 32); }
};

struct ClusterCounters {
  u32 edges, split;
};

// Node i is the first piece of words[i], and node count + i its second.
template <class Block>
class Clusters {
 public:
  HX_DEVICE Clusters(Block block, const VeloDecodeArgs& args, Span rows, ClusterCounters& counters)
      : block_(block),
        counters_(counters),
        count_(rows.count),
        words_{args.words, rows.begin},
        split_{args.split, rows.begin},
        parents_{args.parents, 2 * rows.begin},
        pixel_counts_{args.pixel_counts, 2 * rows.begin},
        places_{args.places, 2 * rows.begin},
        edges_(args.edges + VELO_EDGES_PER_WORD * u64(rows.begin)) {}

  // Collective: finds the clusters and returns their number. Afterwards only their roots have pixels.
  HX_DEVICE u32 find() const {
    if (block_.thread() == 0) counters_ = {0, 0};
    put_in_order();
    for_each(block_, 0, count_, [&](u32 i) { plant(i); });
    for_each(block_, 0, counters_.edges, [&](u32 k) { join_words(u32(edges_[k]), u32(edges_[k] >> 32)); });
    u32 roots = 0;
    for_each_node([&](u32 node) {
      const u32 root = root_of(node);
      if (root == node) {
        roots += node >= count_ || SuperPixel{words_[node]}.pixels() != 0;
      } else {
        block_.add(&pixel_counts_[root], pixel_counts_[node]);
        block_.add(&places_[root], places_[node]);
        pixel_counts_[node] = 0;
      }
    });
    return sum(block_, roots);
  }

  // Collective: calls visit(root node, sensor, sums) for each cluster. One thread meets them in ascending order.
  template <class Visit>
  HX_DEVICE void for_each_cluster(Visit visit) const {
    for_each_node([&](u32 node) {
      const PixelSums sums{pixel_counts_[node], places_[node]};
      const SuperPixel first{words_[node < count_ ? node : node - count_]};
      if (sums.count != 0) visit(node, first.sensor(), sums);
    });
  }

 private:
  template <class Visit>
  HX_DEVICE void for_each_node(Visit visit) const {
    for_each(block_, 0, count_ + counters_.split, [&](u32 k) { visit(k < count_ ? k : count_ + split_[k - count_]); });
  }

  HX_DEVICE u32 address(u32 i) const { return SuperPixel{words_[i]}.address(); }

  // Banks normally come sorted. If not, sorts them and gives all the pixels of a repeated address to its first word.
  HX_DEVICE void put_in_order() const {
    u32 disorder = 0;
    for (u32 i = block_.thread() + 1; i < count_; i += block_.size()) disorder += address(i - 1) >= address(i);
    if (!block_.any(disorder != 0)) return;
    sort(block_, &words_[0], count_);
    for_each(block_, 0, count_, [&](u32 i) {
      u32 merged = 0;
      if (i == 0 || address(i - 1) != address(i)) {
        HX_SHORT_LOOP
        for (u32 j = i; j < count_ && address(j) == address(i); ++j) merged |= SuperPixel{words_[j]}.pixels();
      }
      parents_[i] = address(i) << 8 | merged;
    });
    for_each(block_, 0, count_, [&](u32 i) { words_[i] = parents_[i]; });
  }

  HX_DEVICE void set_node(u32 node, u32 parent, PixelSums sums) const {
    parents_[node] = parent;
    pixel_counts_[node] = sums.count;
    places_[node] = sums.places;
  }

  // Makes a word's nodes. One earlier piece that it touches becomes its parent, with no atomic operation. Most words
  // touch no other; any that it does are listed as edges.
  HX_DEVICE void plant(u32 i) const {
    const SuperPixel here{words_[i]};
    const u32 second = piece(here.pixels(), 1);
    u32 parent = i;
    HX_SHORT_LOOP
    for (u32 j = here.pixels() == 0 ? 0 : i; j-- > 0;) {
      const SuperPixel there{words_[j]};
      const u32 back = here.address() - there.address();
      if (back > SuperPixel::COLUMN_STEP + 1) break;
      if (!touch(here.pixels(), there.pixels(), back)) continue;
      if ((parent == i) & ((second | piece(there.pixels(), 1)) == 0)) {
        parent = j;
      } else {
        edges_[block_.add(&counters_.edges, 1u)] = u64(j) << 32 | i;
      }
    }
    set_node(i, parent, PixelSums::of(here, here.pixels() ^ second));
    if (second == 0) return;
    set_node(count_ + i, count_ + i, PixelSums::of(here, second));
    split_[block_.add(&counters_.split, 1u)] = i;
  }

  // Joins each piece of word i to each piece of the earlier word j that it touches.
  HX_DEVICE void join_words(u32 i, u32 j) const {
    const SuperPixel here{words_[i]}, there{words_[j]};
    const u32 pairs = (piece(here.pixels(), 1) | piece(there.pixels(), 1)) == 0 ? 1 : 4;
    HX_SHORT_LOOP
    for (u32 pair = 0; pair < pairs; ++pair) {
      const u32 mine = pair / 2, theirs = pair % 2;
      if (!touch(piece(here.pixels(), mine), piece(there.pixels(), theirs), here.address() - there.address())) continue;
      join(mine * count_ + i, theirs * count_ + j);
    }
  }

  // Halves the path on its way, which is safe beside other threads because any ancestor serves as a parent.
  HX_DEVICE u32 root_of(u32 node) const {
    HX_SHORT_LOOP
    for (u32 parent = block_.load(&parents_[node]); parent != node;) {
      const u32 grandparent = block_.load(&parents_[parent]);
      if (grandparent == parent) return parent;
      block_.store(&parents_[node], grandparent);
      node = parent;
      parent = grandparent;
    }
    return node;
  }

  HX_DEVICE void join(u32 a, u32 b) const {
    HX_SHORT_LOOP
    for (;;) {
      a = root_of(a);
      b = root_of(b);
      if (a == b || block_.replace(&parents_[greater(a, b)], greater(a, b), lesser(a, b))) return;
    }
  }

  Block block_;
  ClusterCounters& counters_;
  u32 count_;
  Part<u32> words_, split_, parents_, pixel_counts_;
  Part<u64> places_;
  u64* edges_;
};

}  // namespace hx::velo
