// Joins super-pixels into clusters: sets of pixels of one sensor that touch at an edge or a corner.
//
// The fired pixels of a super-pixel form one connected piece, or two if an empty row lies between them. Pieces
// are the nodes of a union-find forest, linked without locks by compare-and-swap. A root always goes under the lower
// root, so a cluster's root is its lowest node whatever the order of threads.
#pragma once
#include "hadrix/rows.cuh"
#include "hadrix/velo/banks.cuh"

namespace hx::velo {

// For each pattern of a super-pixel's pixels, from the top: the sum of their rows, how many are in the right column,
// and their number, in a byte each.
struct Patterns {
  u32 of[256] = {};

  HX_METHOD constexpr Patterns() {
    for (u32 pixels = 0; pixels < 256; ++pixels) {
      for (u32 bit = 0; bit < 8; ++bit) of[pixels] += (pixels >> bit & 1) * (bit % 4 << 16 | bit / 4 << 8 | 1);
    }
  }
};
HX_TABLE Patterns PATTERNS;

// The pixels of a super-pixel's second piece, which nearly always has none.
HX_DEVICE Wholes second_piece(Wholes word) {
  const Wholes rows = (word | word >> 4) & 0xF, beyond_lowest_run = rows & (rows + (rows & (0u - rows)));
  return word & (beyond_lowest_run | beyond_lowest_run << 4);
}

// Whether pixels `here` touch pixels `there` of the super-pixel whose address is `back` lower.
HX_DEVICE Truths touch(Wholes here, Wholes there, Wholes back) {
  // The three super-pixels of the previous column make a strip of twelve rows, with ours beside rows 4 to 7.
  const Wholes position = SuperPixel::COLUMN_STEP + 1 - back;
  const Wholes left = here & 0xF, reach = left << 3 | left << 4 | left << 5;
  const Wholes beside = select(position < 3u, reach >> (position << 2 & 15) << 4 & 0xF0, 0u);
  return (there & select(back == 1u, select((here & 0x11) != 0u, 0x88u, 0u), beside)) != 0u;
}

// Over a set of pixels: their number, and the sums of their columns and rows.
struct PixelSums {
  Wholes count, columns, rows;

  HX_DEVICE void add(SuperPixel piece) {
    const Wholes pattern = load(PATTERNS.of, piece.pixels()), pixels = pattern & 0xFF;
    count += pixels;
    columns += pixels * piece.first_column() + (pattern >> 8 & 0xFF);
    rows += pixels * piece.first_row() + (pattern >> 16);
  }
};

struct ClusterShared {
  // The links of all but the busiest events.
  static constexpr u32 ROOM = 6144;
  u32 links[ROOM];
  u32 junctions;
};

template <class Block>
class Clusters {
 public:
  // `rows` are the event's in the pool of words, with the margin.
  HX_DEVICE Clusters(Block block, const VeloDecodeArgs& args, Span rows, ClusterShared& shared)
      : block_(block),
        shared_(shared),
        word_count_(rows.count - VELO_WORD_MARGIN),
        words_{args.words, 2 * rows.begin},
        pieces_{args.pieces, 2 * rows.begin},
        listed_{args.listed, 2 * rows.begin},
        spare_links_(args.links + 2 * u64(rows.begin)) {}

  // Collective: finds the clusters and returns their number.
  HX_DEVICE u32 find() {
    if (block_.thread() == 0) shared_.junctions = 0;
    put_in_order();
    split();
    plant();
    find_roots();
    // A root's link is itself, and each of its pieces steps into that ring.
    const auto is_root = [&](Rows i) { return load(words_, i) == i; };
    return rank_where(block_, FIRST, end_, is_root, [&](Rows i, Truths kept, u32 before) {
      Shelf<Wholes>(&listed_[0], 0).put_if(kept, before, i);
      const Wholes root = load(words_, i);
      for_each_lane(present(i) && !kept,
                    [&](auto lane) { links_[lane(i)] = block_.exchange(&links_[lane(root)], lane(i)); });
    });
  }

  // The sums and the sensors of some clusters, which are numbered in the order of their lowest pieces.
  HX_DEVICE PixelSums sums_of(Rows clusters, Wholes& sensor) const {
    const Wholes root = load(listed_, clusters);
    const SuperPixel first{load(pieces_, root)};
    sensor = first.sensor();
    PixelSums sums{0u, 0u, 0u};
    sums.add(first);
    HX_SHORT_LOOP
    for (Wholes node = load(links_, root); any(node != root);) {
      sums.add({select(node != root, load(pieces_, node), 0u)});
      set_if(node != root, node, load(links_, node));
    }
    return sums;
  }

 private:
  // The pieces start after a margin of empty ones, at which every look back ends. Node 0 is the root of all that have
  // no pixels.
  static constexpr u32 FIRST = VELO_WORD_MARGIN;
  static_assert(FIRST >= LANES);

  // Banks normally come sorted. If not, sorts them and gives all the pixels of a repeated address to one word.
  HX_DEVICE void put_in_order() const {
    Truths is_disordered = false;
    visit_rows(block_, 1, word_count_, [&](Rows i) {
      is_disordered = is_disordered || load(words_, shifted(i, -1)) >> 8 >= load(words_, i) >> 8;
    });
    if (!block_.any(any(is_disordered))) return;
    sort(block_, &words_[0], word_count_);
    const auto address = [&](u32 i) { return words_[i] >> 8; };
    for_each(block_, 0, word_count_, [&](u32 i) {
      u32 merged = 0;
      if (i == 0 || address(i - 1) != address(i)) {
        HX_SHORT_LOOP
        for (u32 j = i; j < word_count_ && address(j) == address(i); ++j) merged |= words_[j] & 0xFF;
      }
      pieces_[i] = merged == 0 ? SuperPixel::EMPTY : address(i) << 8 | merged;
    });
    for_each(block_, 0, word_count_, [&](u32 i) { words_[i] = pieces_[i]; });
    sort(block_, &words_[0], word_count_);
  }

  HX_DEVICE void split() {
    for (u32 i = block_.thread(); i < FIRST; i += block_.size()) pieces_[i] = SuperPixel::EMPTY;
    const auto has_two = [&](Rows i) { return second_piece(load(words_, i)) != 0u; };
    const u32 seconds = rank_where(block_, 0, word_count_, has_two, [&](Rows i, Truths is_split, u32 before) {
      const Wholes word = load(words_, i);
      if (!any(is_split)) return store(pieces_, shifted(i, FIRST + before), word);
      const Wholes second = second_piece(word), place = i + FIRST + before + sum_before(one_if(is_split));
      store_if(present(i), pieces_, place, word ^ second);
      store_if(is_split, pieces_, place + 1, (word & ~0xFFu) | second);
    });
    end_ = FIRST + word_count_ + seconds;
    links_ = end_ <= ClusterShared::ROOM ? shared_.links : spare_links_;
  }

  // Makes the forest. One earlier piece that a piece touches becomes its parent, with no atomic operation. Few touch
  // more, and those junctions come afterwards.
  HX_DEVICE void plant() const {
    if (block_.thread() == 0) links_[0] = 0;
    for_rows(block_, FIRST, end_, [&](Rows i) {
      const SuperPixel here{load(pieces_, i)};
      // A piece touches at most five earlier ones, which are less than 256 back. A byte says how far for each.
      Wholes to_parent = 0u, to_others = 0u;
      Truths looks = here.pixels() != 0u;
      HX_SHORT_LOOP
      for (u32 step = 1;; ++step) {
        const SuperPixel there{load(pieces_, shifted(i, -i32(step)))};
        const Wholes back = here.address() - there.address();
        looks = looks && back <= SuperPixel::COLUMN_STEP + 1;
        if (!any(looks)) break;
        const Truths touches = looks && touch(here.pixels(), there.pixels(), back);
        set_if(touches, to_others, to_others << 8 | to_parent);
        set_if(touches, to_parent, step);
      }
      store(links_, i, select(here.pixels() == 0u, 0u, i - to_parent));
      const Truths is_junction = present(i) && to_others != 0u;
      if (!any(is_junction)) return;
      const Wholes place = take_places(block_, shared_.junctions, is_junction) + sum_before(one_if(is_junction));
      store_if(is_junction, listed_, place, i);
      store_if(is_junction, words_, place, to_others);
    });
    for_each(block_, 0, shared_.junctions, [&](u32 k) {
      const u32 node = listed_[k];
      HX_SHORT_LOOP
      for (u32 to_others = words_[k]; to_others != 0; to_others >>= 8) join(node, node - (to_others & 0xFF));
    });
  }

  // Halves the path on its way, which is safe beside other threads because any ancestor serves as a parent.
  HX_DEVICE u32 root_of(u32 node) const {
    HX_SHORT_LOOP
    for (u32 parent = block_.load(&links_[node]); parent != node;) {
      const u32 grandparent = block_.load(&links_[parent]);
      if (grandparent == parent) return parent;
      block_.keep_min(&links_[node], grandparent);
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
      if (a == b || block_.replace(&links_[greater(a, b)], greater(a, b), lesser(a, b))) return;
    }
  }

  // Writes each piece's root in place of the words. A tree that is too deep for one round is shallower in the next.
  HX_DEVICE void find_roots() const {
    constexpr u32 STEPS = 8;
    HX_SHORT_LOOP
    for (;;) {
      bool is_deeper = false;
      visit_rows(block_, FIRST, end_, [&](Rows i) {
        Wholes node = load(links_, i), parent = load(links_, node);
        HX_SHORT_LOOP
        for (u32 step = 0; step < STEPS && any(parent != node); ++step) node = parent, parent = load(links_, node);
        is_deeper |= any(parent != node);
        store(words_, i, node);
      });
      if (!block_.any(is_deeper)) return;
      for_each(block_, FIRST, end_, [&](u32 i) { links_[i] = words_[i]; });
    }
  }

  Block block_;
  ClusterShared& shared_;
  u32 word_count_, end_ = 0;
  Part<u32> words_, pieces_, listed_;
  u32 *spare_links_, *links_ = nullptr;
};

}  // namespace hx::velo
