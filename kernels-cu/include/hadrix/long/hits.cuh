// One event's SciFi hits, as the search for long tracks reads them. Lengths are in mm.
#pragma once
#include "hadrix/scifi/hits.cuh"
#include "hadrix/tracks/magnet.cuh"

namespace hx::tracks {

// The claim on a hit or a VELO track that an accepted candidate has, and that on one that no candidate wants.
constexpr u64 TAKEN = 0, UNCLAIMED = ~0ull;

// Each station's layers are x, u, v and x.
HX_DEVICE bool is_stereo(u32 layer) { return ((layer + 1) & 2) != 0; }

class FibreHits {
 public:
  HX_DEVICE FibreHits(const LongFindArgs& args, u32 event)
      : x{args.flat_x, args.hits.rows[event].begin},
        claims{args.hit_claims, args.hits.rows[event].begin},
        count(args.hits.rows[event].count),
        hits_(args.hits),
        constants_(*args.scifi),
        first_(args.hits.rows[event].begin),
        bin_starts_(scifi::bin_starts_of(args.hits, event)) {}

  // Where a fibre would be if its mat lay in the middle of the layer, for a usual slope. The search uses this.
  Part<float> x;
  Part<u64> claims;
  u32 count;

  HX_DEVICE float flattened(u32 layer, u32 hit) const {
    constexpr float USUAL_LEVER = 4500.0f;
    return true_x(hit) * (1.0f + (depth(layer) - true_depth(hit)) * (1.0f / USUAL_LEVER));
  }

  // How far a layer lies behind SCIFI_Z at y = 0.
  HX_DEVICE float depth(u32 layer) const { return constants_.layer_z[layer] - SCIFI_Z; }
  HX_DEVICE float dxdy(u32 layer) const { return constants_.layer_dxdy[layer]; }
  HX_DEVICE float dzdy() const { return constants_.dzdy; }

  HX_DEVICE float true_x(u32 hit) const { return hits_.x[first_ + hit]; }
  HX_DEVICE float true_depth(u32 hit) const { return hits_.z[first_ + hit] - SCIFI_Z; }
  HX_DEVICE float inner_end(u32 hit) const { return hits_.y_inner[first_ + hit]; }
  HX_DEVICE u32 id(u32 hit) const { return hits_.id[first_ + hit]; }

  // Size 4 stands for any small cluster, and 0 for a fragment of a wide one.
  HX_DEVICE float variance(u32 hit) const {
    const u32 size = hits_.shape[first_ + hit] >> 1;
    return size == 0 ? square(0.35f) : size <= 4 ? square(0.085f) : square(0.2f);
  }

  HX_DEVICE u32 zone_start(u32 zone) const { return bin_starts_[zone * ZONE_BINS]; }

  // The hits of a zone from `low` to `high`.
  HX_DEVICE Span between(u32 zone, float low, float high) const {
    // The bins are of the true x.
    constexpr float SLACK = 2.0f;
    const u16* const starts = bin_starts_ + zone * ZONE_BINS;
    u32 begin = starts[scifi::bin_of(low - SLACK)], end = starts[scifi::bin_of(high + SLACK) + 1];
    HX_SHORT_LOOP
    while (begin < end && x[begin] < low) ++begin;
    HX_SHORT_LOOP
    while (begin < end && x[end - 1] > high) --end;
    return {begin, end - begin};
  }

  // The best hit so far, and its distance.
  struct Nearest {
    float distance;
    u32 hit = NO_HIT;
  };

  // Looks for a hit in a zone that is nearer to `at`, and for which is_possible(hit) holds. Returns the steps taken.
  template <class IsPossible>
  HX_DEVICE u32 improve(Nearest& nearest, u32 zone, float at, IsPossible is_possible) const {
    const float reach = nearest.distance + 1.0f;
    const u16* const starts = bin_starts_ + zone * ZONE_BINS;
    const u32 begin = starts[scifi::bin_of(at - reach)], end = starts[scifi::bin_of(at + reach) + 1];
    HX_SHORT_LOOP
    for (u32 hit = begin; hit < end; ++hit) {
      const float distance = fabsf(x[hit] - at);
      if (distance < nearest.distance && is_possible(hit)) nearest = {distance, hit};
    }
    return 1 + end - begin;
  }

  // Calls visit(zone) for each half of a layer that has fibres within `margin` of y.
  template <class Visit>
  HX_DEVICE static void for_each_zone(u32 layer, float y, float margin, Visit visit) {
    // The tilted fibres end up to this far beyond y = 0.
    constexpr float OVERLAP = 25.0f;
    const float reach = margin + (is_stereo(layer) ? OVERLAP : 0.0f);
    HX_SHORT_LOOP
    for (u32 half = y > reach; half <= u32(y > -reach); ++half) visit(2 * layer + half);
  }

 private:
  const SciFiHitArrays& hits_;
  const SciFiConstants& constants_;
  u32 first_;
  const u16* bin_starts_;
};

// A bit for each cell of each half of the x layers, set where a free hit lies. It belongs in shared memory.
class Occupancy {
 public:
  // Collective.
  template <class Block>
  HX_DEVICE void build(Block block, const FibreHits& hits) {
    fill(block, words_, ROWS * WORDS + 1, 0u);
    HX_SHORT_LOOP
    for (u32 zone = 0; zone < 2 * SCIFI_LAYERS; ++zone) {
      if (is_stereo(zone / 2)) continue;
      HX_SHORT_LOOP
      for (u32 hit = hits.zone_start(zone) + block.thread(); hit < hits.zone_start(zone + 1); hit += block.size()) {
        const u32 cell = cell_of(hits.x[hit]);
        if (hits.claims[hit] != TAKEN) block.set_bits(&words_[row_of(zone) + cell / 32], 1u << cell % 32);
      }
    }
    block.sync();
  }

  // Whether a free hit may lie within `reach` of x. A reach beyond 12 mm is cut short.
  HX_DEVICE bool has_near(u32 zone, float x, float reach) const {
    const u32 first = cell_of(x - reach), more = lesser(cell_of(x + reach) - first, 31u);
    const u32* const word = words_ + row_of(zone) + first / 32;
    return (u32((u64(word[1]) << 32 | word[0]) >> first % 32) & ((2u << more) - 1)) != 0;
  }

 private:
  static constexpr u32 ROWS = SCIFI_LAYERS, WORDS = 256;
  static constexpr float HALF_WIDTH = 3200.0f, CELLS = 32.0f * WORDS;

  HX_DEVICE static u32 row_of(u32 zone) { return (zone / 4 * 2 + zone % 2) * WORDS; }
  HX_DEVICE static u32 cell_of(float x) {
    return u32(i32(greater(0.0f, lesser(CELLS - 1.0f, (x + HALF_WIDTH) * (0.5f * CELLS / HALF_WIDTH)))));
  }

  u32 words_[ROWS * WORDS + 1];
};

}  // namespace hx::tracks
