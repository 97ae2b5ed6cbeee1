// One event's SciFi hits, as the search for long tracks reads them. Lengths are in mm.
#pragma once
#include "hadrix/scifi/hits.cuh"
#include "hadrix/tracks/magnet.cuh"

namespace hx::tracks {

// The claim on a hit or a VELO track that an accepted candidate has, and that on one that no candidate wants.
constexpr u64 TAKEN = 0, UNCLAIMED = ~0ull;

// The lowest bit of the x that the search uses says whether an earlier pass took the hit, which saves it a load.
HX_DEVICE float with_taken(float x, bool taken) { return bit_cast<float>((bit_cast<u32>(x) & ~1u) | u32(taken)); }
HX_DEVICE bool is_taken(float x) { return (bit_cast<u32>(x) & 1) != 0; }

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
    const u16* const starts = bin_starts_ + zone * ZONE_BINS;
    u32 begin = starts[scifi::bin_of(low - SLACK)], end = starts[scifi::bin_of(high + SLACK) + 1];
    HX_SHORT_LOOP
    while (begin < end && x[begin] < low) ++begin;
    HX_SHORT_LOOP
    while (begin < end && x[end - 1] > high) --end;
    return {begin, end - begin};
  }

  // The first hit of a zone that is not below `low`, or the zone's end.
  HX_DEVICE u32 first_from(u32 zone, float low, u32 zone_end) const {
    u32 hit = bin_starts_[zone * ZONE_BINS + scifi::bin_of(low - SLACK)];
    HX_SHORT_LOOP
    while (hit < zone_end && x[hit] < low) ++hit;
    return hit;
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
  // The bins are of the true x.
  static constexpr float SLACK = 2.0f;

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
        const u32 cell = u32(i32(within_row(place_of(hits.x[hit]))));
        if (!is_taken(hits.x[hit])) block.set_bits(&words_[row_of(zone) + cell / 32], 1u << cell % 32);
      }
    }
    block.sync();
  }

  // Where x lies in a row, in cells.
  HX_DEVICE static float place_of(float x) { return (x + HALF_WIDTH) * CELLS_PER_MM; }

  // The first word of a zone's row. The upper half's follows the lower's.
  HX_DEVICE static u32 row_of(u32 zone) { return (zone / 4 * 2 + zone % 2) * WORDS; }

  // Whether a free hit may lie within `reach` cells of a place. The reach must be below MOST_REACH.
  HX_DEVICE bool has_near(u32 row, float place, float reach) const {
    place = within_row(place);
    const u32 first = u32(i32(place - reach)), more = u32(i32(place + reach)) - first;
    const u32* const word = words_ + row + first / 32;
    return u32((u64(word[1]) << 32 | word[0]) >> first % 32) << (31 - more) != 0;
  }

  static constexpr u32 WORDS = 256;
  static constexpr float HALF_WIDTH = 3200.0f, CELLS = 32.0f * WORDS, CELLS_PER_MM = 0.5f * CELLS / HALF_WIDTH;
  static constexpr float MOST_REACH = 15.0f;

 private:
  static constexpr u32 ROWS = SCIFI_LAYERS;

  HX_DEVICE static float within_row(float place) { return clamp(place, MOST_REACH, CELLS - 1.0f - MOST_REACH); }

  u32 words_[ROWS * WORDS + 1];
};

}  // namespace hx::tracks
