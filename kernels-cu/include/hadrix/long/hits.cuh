// One event's SciFi hits, as the search for long tracks reads them. Lengths are in mm.
//
// The search has a column of x of its own, in which a few rows of NaN follow each zone, so that no look needs to know
// where the zone ends. It knows a hit by its row there.
#pragma once
#include "hadrix/scifi/hits.cuh"
#include "hadrix/tracks/magnet.cuh"
#include "hadrix/work.cuh"

namespace hx::tracks {

// The lowest bit of the x that the search uses says whether a track has taken the hit, which saves it a load.
HX_DEVICE Truths is_taken(Reals x) { return (bit_cast<Wholes>(x) & 1) != 0u; }

// Each station's layers are x, u, v and x.
HX_DEVICE bool is_stereo(u32 layer) { return ((layer + 1) & 2) != 0; }

// A hit below its distance from somewhere, of which three digits are left. The nearer hit has the lower bits.
struct Nearest {
  Wholes bits;

  HX_DEVICE Wholes hit() const { return low_part(bits); }
  HX_DEVICE Reals distance() const { return bit_cast<Reals>(bits); }
  HX_DEVICE Truths is_within(Reals reach) const { return bits < bit_cast<Wholes>(reach); }
};

class FibreHits {
 public:
  static constexpr u32 GAP = 4, MOST_HITS = NO_HIT - GAP * SCIFI_ZONES;
  static_assert(ZONES_HIT_PADDING >= GAP * SCIFI_ZONES);

  HX_DEVICE FibreHits(const LongFindArgs& args, u32 event)
      : x{args.flat_x, args.hits.rows[event].begin},
        count(args.hits.rows[event].count),
        points_(args.hits.points, args.hits.rows[event].begin),
        constants_(*args.scifi),
        bin_starts_(scifi::bin_starts_of(args.hits, event)) {}

  // Where a fibre would be if its mat lay in the middle of the layer, for a usual slope.
  Part<float> x;
  u32 count;

  // Collective: fills that column.
  template <class Block>
  HX_DEVICE void flatten(Block block) const {
    constexpr float USUAL_LEVER = 4500.0f;
    HX_SHORT_LOOP
    for (u32 zone = block.squad_index(); zone < SCIFI_ZONES; zone += block.squads()) {
      const Span rows = rows_of(zone);
      visit_rows(block.squad(), rows.begin, rows.begin + rows.count, [&](Rows row) {
        const Lanes<SciFiPoint> hit = point(zone, row);
        const Reals flat = hit.x * (1.0f + (constants_.layer_z[zone / 2] - hit.z) * (1.0f / USUAL_LEVER));
        store(x, row, bit_cast<Reals>(bit_cast<Wholes>(flat) & ~1u));
      });
      visit_rows(block.squad(), 0, GAP, [&](Rows i) { store(x, shifted(i, rows.begin + rows.count), not_a_number()); });
    }
    block.sync();
  }

  // How far a layer lies behind SCIFI_Z at y = 0.
  HX_DEVICE float depth(u32 layer) const { return constants_.layer_z[layer] - SCIFI_Z; }
  HX_DEVICE float dxdy(u32 layer) const { return constants_.layer_dxdy[layer]; }
  HX_DEVICE float dzdy() const { return constants_.dzdy; }

  HX_DEVICE Span rows_of(u32 zone) const {
    const u32 first = bin_starts_[zone * ZONE_BINS];
    return {first + GAP * zone, bin_starts_[(zone + 1) * ZONE_BINS] - first};
  }

  // The zone of a hit that is in this layer or the next.
  HX_DEVICE Wholes zone_of(u32 layer, Wholes hit) const {
    return 2 * layer + one_if(hit >= rows_of(2 * layer + 1).begin);
  }

  HX_DEVICE Lanes<SciFiPoint> point(Wholes zone, Wholes hit) const { return load(points_, hit - GAP * zone); }

  // The first row of a zone that is not below `low`, and its x.
  HX_DEVICE Wholes first_from(Truths is_wanted, Wholes zone, Reals low, Reals& its_x, Budget& budget) const {
    Wholes row = first_of_bin(zone, low - SLACK);
    HX_SHORT_LOOP
    for (;;) {
      const Four next = load_four(x, row);
      const Truths goes_on = is_wanted && next.at[3] < low;
      if (!any(goes_on)) {
        its_x = next.at[3];
        Wholes step = 3u;
        HX_UNROLL
        for (u32 i = 3; i-- > 0;) {
          set_if(!(next.at[i] < low), its_x, next.at[i]);
          set_if(!(next.at[i] < low), step, i);
        }
        return row + step;
      }
      set_if(goes_on, row, row + 4);
      budget.spend_if(goes_on, 1u);
    }
  }

  // Calls visit(whether the lane has one, hit) for up to `most` hits of a zone from `low` to `high`.
  template <class Visit>
  HX_DEVICE void for_each_between(Truths is_wanted, Wholes zone, Reals low, Reals high, u32 most, Budget& budget,
                                  Visit visit) const {
    Reals its_x;
    Wholes hit = first_from(is_wanted, zone, low, its_x, budget);
    HX_SHORT_LOOP
    for (u32 i = 0; i < most && any(is_wanted = is_wanted && its_x <= high); ++i) {
      visit(is_wanted, hit);
      hit += one_if(is_wanted);
      its_x = load(x, hit);
    }
  }

  // The hit of a zone that is nearest to `at`, if one is within reach.
  HX_DEVICE Nearest nearest(Truths is_wanted, Wholes zone, Reals at, Reals reach, Budget& budget) const {
    Nearest best{NONE};
    Wholes row = first_of_bin(zone, at - reach - SLACK);
    HX_SHORT_LOOP
    for (;;) {
      const Four next = load_four(x, row);
      HX_UNROLL
      for (u32 i = 0; i < 4; ++i) {
        best.bits = lesser(best.bits, (bit_cast<Wholes>(next.at[i] - at) & 0x7FFF0000u) + row + i);
      }
      const Truths goes_on = is_wanted && next.at[3] < at;
      if (!any(goes_on)) return best;
      set_if(goes_on, row, row + 4);
      budget.spend_if(goes_on, 1u);
    }
  }

  // Calls visit(whether the lane wants it, zone) for each half of a layer that has fibres within `margin` of y.
  template <class Visit>
  HX_DEVICE static void for_each_zone(Truths is_wanted, Wholes layer, bool is_stereo, Reals y, Reals margin,
                                      Visit visit) {
    // The tilted fibres end up to this far beyond y = 0.
    constexpr float OVERLAP = 25.0f;
    Wholes zone = 2 * layer + one_if(y > 0.0f);
    HX_SHORT_LOOP
    for (u32 turn = 0; turn < 2 && any(is_wanted); ++turn, zone ^= 1) {
      visit(is_wanted, zone);
      is_wanted = is_wanted && magnitude(y) < margin + (is_stereo ? OVERLAP : 0.0f);
    }
  }

 private:
  // The bins are of the true x.
  static constexpr float SLACK = 1.0f;

  HX_DEVICE Wholes first_of_bin(Wholes zone, Reals at) const {
    return load(bin_starts_, zone * ZONE_BINS + scifi::bin_of(at)) + GAP * zone;
  }

  Part<SciFiPoint> points_;
  const SciFiConstants& constants_;
  Part<u16> bin_starts_;
};

}  // namespace hx::tracks
