// A bit for each cell of each half of the SciFi's x layers, set where a free hit lies.
#pragma once
#include "hadrix/long/hits.cuh"

namespace hx::tracks {

// It belongs in shared memory.
class Occupancy {
 public:
  static constexpr u32 CELLS = 8192;
  static constexpr float HALF_WIDTH = 3200.0f, CELLS_PER_MM = 0.5f * CELLS / HALF_WIDTH, MOST_REACH = 11.9f;

  // Collective.
  template <class Block>
  HX_DEVICE void build(Block block, const FibreHits& hits) {
    fill(block, words_, WORDS, 0u);
    HX_SHORT_LOOP
    for (u32 row = block.squad_index(); row < SCIFI_LAYERS; row += block.squads()) {
      const u32 layer = row / 4 * 4 + row / 2 % 2 * 3;
      const Span rows = hits.rows_of(2 * layer + row % 2);
      visit_rows(block.squad(), rows.begin, rows.begin + rows.count, [&](Rows hit) {
        const Reals x = load(hits.x, hit);
        const Wholes cell = row * CELLS + (truncate(place_of(x)) & (CELLS - 1));
        map_lanes(cell >> 5, one_if(!is_taken(x)) << (cell & 31),
                  [&](u32 word, u32 bit) { return block.set_bits(&words_[word], bit); });
      });
    }
    block.sync();
  }

  // Where x lies in a row, in cells. It counts from a row earlier, so that no place near the SciFi is negative.
  HX_DEVICE static Reals place_of(Reals x) { return (x + 3.0f * HALF_WIDTH) * CELLS_PER_MM; }

  // Whether a free hit of an x layer's half may lie within `reach` cells of a place. That is at most MOST_REACH.
  HX_DEVICE Truths has_near(u32 layer, Wholes half, Reals place, Reals reach) const {
    const Wholes first = truncate(place - reach), more = truncate(place + reach) - first;
    return bits_from(words_ + layer / 2 * 2 * (CELLS / 32), half * CELLS + (first & (CELLS - 1))) << (31 - more) != 0u;
  }

 private:
  static constexpr u32 WORDS = SCIFI_LAYERS * CELLS / 32 + 1;

  u32 words_[WORDS];
};

}  // namespace hx::tracks
