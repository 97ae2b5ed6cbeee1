// Two tables of where the free hits of the SciFi's x layers are, for one approach. They belong in shared memory.
#pragma once
#include "hadrix/long/seeds.cuh"
#include "hadrix/ranks.cuh"

namespace hx::tracks {

// A place in a half of a layer, counted in cells. The halves follow each other. It is a float from 2^15 to 2^16, so
// that its bits are the cell in fixed point too, and need no conversion.
struct Place {
  static constexpr u32 CELLS = 8192, FRACTION_BITS = 8;
  static constexpr float HALF_WIDTH = 3200.0f, CELLS_PER_MM = 0.5f * CELLS / HALF_WIDTH;
  Reals cells;

  HX_DEVICE static Place of(u32 half, Reals x) {
    return {fused(x, CELLS_PER_MM, float(32768 + CELLS * half + CELLS / 2))};
  }

  // The number of its cell, or with `finer` 1 of its half cell. A place beyond the SciFi wraps round.
  HX_DEVICE Wholes cell(u32 finer = 0) const {
    return bit_cast<Wholes>(cells) >> (FRACTION_BITS - finer) & ((2 * CELLS << finer) - 1);
  }
  HX_DEVICE Wholes fraction() const { return bit_cast<Wholes>(cells) & ((1u << FRACTION_BITS) - 1); }
};

// A bit for each cell of the other four x layers, set where a free hit lies.
class Occupancy {
 public:
  // A window of some width, which is less than 24 cells.
  struct Width {
    Wholes bits;

    HX_DEVICE static Width of(Reals cells) {
      return {(32u << Place::FRACTION_BITS) - 1 - truncate(cells * float(1 << Place::FRACTION_BITS))};
    }
  };
  static constexpr float MOST_REACH = 11.9f;

  // Collective.
  template <class Block>
  HX_DEVICE void build(Block block, const FibreHits& hits, const Approach& approach) {
    fill(block, words_, Approach::OTHERS * WORDS + 1, 0u);
    HX_SHORT_LOOP
    for (u32 zone = block.squad_index(); zone < 2 * Approach::OTHERS; zone += block.squads()) {
      const Span rows = hits.rows_of(2 * approach.other(zone / 2) + zone % 2);
      visit_rows(block.squad(), rows.begin, rows.begin + rows.count, [&](Rows hit) {
        const Reals x = load(hits.x, hit);
        const Wholes cell = Place::of(zone % 2, x).cell();
        map_lanes(zone / 2 * WORDS + (cell >> 5), one_if(!is_taken(x)) << (cell & 31),
                  [&](u32 word, u32 bit) { return block.set_bits(&words_[word], bit); });
      });
    }
    block.sync();
  }

  // Whether one of the approach's other layers may have a free hit in a window.
  HX_DEVICE Truths has_in(u32 other, Place from, Width width) const {
    return bits_from(words_ + other * WORDS, from.cell()) << ((width.bits - from.fraction()) >> Place::FRACTION_BITS) !=
           0u;
  }

 private:
  static constexpr u32 WORDS = 2 * Place::CELLS / 32;

  u32 words_[Approach::OTHERS * WORDS + 1];
};

// Lists the free hits of the approach's first layer, and tells with one load where a place is in that list.
class FirstHits {
 public:
  struct Entry {
    Reals x;
    Wholes hit;
  };

  // Collective. `list` has room for the layer's hits.
  template <class Block>
  HX_DEVICE void build(Block block, const FibreHits& hits, const Approach& approach, const Part<u64>& list) {
    cells_.clear(block);
    const Span lower = hits.rows_of(2 * approach.first()), upper = hits.rows_of(2 * approach.first() + 1);
    // The rows between the halves are NaN.
    const auto is_listed = [&](Rows hit) {
      return !is_taken(load(hits.x, hit)) && load(hits.x, hit) == load(hits.x, hit);
    };
    rank_where(block, lower.begin, upper.begin + upper.count, is_listed, [&](Rows hit, Truths kept, u32 before) {
      const Reals x = load(hits.x, hit);
      const Wholes cell = select(hit < upper.begin, place_of(0, x).cell(1), place_of(1, x).cell(1));
      store_if(kept, list, before + sum_before(one_if(kept)), Entry{x, hit});
      cells_.add_if(block, kept, cell);
    });
    cells_.count(block);
  }

  // The entries from `low` to `high`, to half a cell: the end, above the first.
  HX_DEVICE Wholes between(u32 half, Reals low, Reals high) const {
    return packed(cells_.below(place_of(half, high).cell(1) + 1), cells_.below(place_of(half, low).cell(1)));
  }

 private:
  HX_DEVICE static Place place_of(u32 half, Reals x) {
    return Place::of(half, clamp(x, 1.0f - Place::HALF_WIDTH, Place::HALF_WIDTH - 1.0f));
  }

  // The half cells that have an entry. No photomultiplier gives two hits in one.
  Ranks<4 * Place::CELLS> cells_;
};

}  // namespace hx::tracks
