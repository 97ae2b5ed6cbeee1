// Finds where a VELO track may cross the SciFi's x layers. Lengths are in mm.
//
// A hit in the last station fixes the turn, and with it a window in the first. Those two hits fix the whole curve.
#pragma once
#include "hadrix/long/path.cuh"
#include "hadrix/work.cuh"

namespace hx::tracks {

// Which half of which layers a search starts from. The inner layers serve a track that lacks a hit in an outer one.
struct Approach {
  static constexpr u32 COUNT = 4;
  u32 bits;

  HX_DEVICE u32 half() const { return bits & 1; }
  HX_DEVICE bool is_inner() const { return bits >= 2; }
  HX_DEVICE u32 zone(u32 layer) const { return 2 * layer + half(); }
  HX_DEVICE u32 last() const { return is_inner() ? 8 : 11; }
  HX_DEVICE u32 first() const { return is_inner() ? 3 : 0; }
  HX_DEVICE u32 other_last() const { return 19 - last(); }
  HX_DEVICE u32 other_first() const { return 3 - first(); }
};

// The x layers of the middle station.
constexpr u32 MIDDLE_FRONT = 4, MIDDLE_BACK = 7;

// A VELO track, counted within the event, with an approach.
struct Search {
  u16 bits;

  HX_DEVICE u32 track() const { return bits / Approach::COUNT; }
  HX_DEVICE Approach approach() const { return {bits % Approach::COUNT}; }
};
static_assert(LONG_MAX_VELO_TRACKS * Approach::COUNT <= 1 << 16);

struct alignas(4) Seed {
  Search search;
  u16 last, first;
  // Its hit in the middle station, once `confirm` has chosen one.
  u16 middle;

  HX_DEVICE static Seed of(const LongSeed& seed) { return {{seed.search}, seed.last, seed.first, seed.middle}; }
  HX_DEVICE LongSeed with_rise(float rise) const { return {search.bits, last, first, middle, rise}; }
  HX_DEVICE Approach approach() const { return search.approach(); }
};

// How far scattering can take a track from the curve through its ends, in the middle station.
HX_DEVICE float middle_reach(float turn) { return 0.45f + fabsf(turn) * (3.2f + 3.0f * fabsf(turn)); }
// And from a curve through a hit in the same station.
HX_DEVICE float station_reach(float turn) { return 0.45f + 0.8f * fabsf(turn); }

HX_DEVICE u32 least_x_hits(const Path& path, float turn) { return path.least_hits(turn) - 5; }

// A hit in the last station, and those in the first that are still to be tried with it: `first`, and any up to x =
// high.
struct alignas(16) Pairs {
  Search search;
  u16 last, first;
  // How many of the other four x layers must have a hit.
  u16 wanted;
  float turn, high;
};

// Gives each hit that a search starts from its window in the first station.
class Funnel {
 public:
  HX_DEVICE Funnel(const FibreHits& hits, const Path& path, Search search)
      : search_(search), tx_(path.tx), lenient_{path.lenient[0], path.lenient[1]} {
    const Approach approach = search.approach();
    const float last_s = hits.depth(approach.last()), first_s = hits.depth(approach.first());
    // The share of a miss at the kink that shows in the first station.
    const float share = (last_s - first_s) / (path.lever + last_s);
    zone_ = approach.zone(approach.first());
    zone_end_ = hits.zone_start(zone_ + 1);
    straight_ = path.x + path.tx * last_s;
    inverse_arm_ = 1.0f / path.arm(last_s);
    centre_ = path.x + path.tx * first_s + share * path.miss;
    arm_ = path.arm(first_s) + share * path.miss_per_turn;
    // How far the miss may be from what it should be. The last term allows for the parametrisation.
    reach_[0] = share * (1.0f + 3.0f * path.miss_error);
    reach_[1] = share * 3.3f * path.miss_spread;
    reach_[2] = share * 50.0f;
  }

  // Returns false if the hit is taken, or the window is empty.
  HX_DEVICE bool open(const FibreHits& hits, u32 last, Pairs& pairs) const {
    const float turn = Path::turn_by(hits.x[last] - straight_, inverse_arm_, tx_);
    const float centre = centre_ + turn * (arm_ - kink_shift(tx_, turn));
    const float reach = reach_[0] + fabsf(turn) * (reach_[1] + fabsf(turn) * reach_[2]);
    const u32 first = hits.first_from(zone_, centre - reach, zone_end_);
    pairs = {search_, u16(last), u16(first), u16(lenient_.has(turn) ? 2 : 3), turn, centre + reach};
    return first < zone_end_ && hits.x[first] <= pairs.high && !is_taken(hits.x[last]);
  }

 private:
  Search search_;
  u32 zone_, zone_end_;
  float tx_, straight_, inverse_arm_, centre_, arm_, reach_[3];
  Turns lenient_;
};

// Where the curve through two hits crosses another x layer. It belongs in shared memory, for each approach and layer.
struct alignas(16) Crossing {
  // The middle station's two layers, and the other one of the first station and of the last.
  static constexpr u32 LAYERS = 4;

  // In the occupancy's cells, for each mm from the last hit to the first, and for each unit of bow.
  float per_gap, per_bow;
  u32 row;
  // Of the zone that the approach pairs with, for want of a better place.
  u32 zone_end;

  HX_DEVICE static Crossing of(const FibreHits& hits, Approach approach, u32 i) {
    const u32 layer = i == 0   ? MIDDLE_FRONT
                      : i == 1 ? MIDDLE_BACK
                      : i == 2 ? approach.other_first()
                               : approach.other_last();
    const float last_s = hits.depth(approach.last()), first_s = hits.depth(approach.first()), s = hits.depth(layer);
    return {Occupancy::CELLS_PER_MM * (last_s - s) / (last_s - first_s),
            Occupancy::CELLS_PER_MM * Curve::through(first_s, 0.0f, last_s, 0.0f, 1.0f).at(s),
            Occupancy::row_of(approach.zone(layer)), hits.zone_start(approach.zone(approach.first()) + 1)};
  }
};

// Whether the occupancy of the other layers supports the first of the pairs. `ty` is the path's.
HX_DEVICE bool is_supported(const FibreHits& hits, const Occupancy& occupancy, const Crossing* crossings, float ty,
                            const Pairs& pairs) {
  const float last_x = hits.x[pairs.last], gap = hits.x[pairs.first] - last_x, place = Occupancy::place_of(last_x);
  const float bow = pairs.turn * curvature(ty);
  const float middle = clamp(Occupancy::CELLS_PER_MM * middle_reach(pairs.turn), 0.0f, Occupancy::MOST_REACH);
  const float outer = 0.3f * middle + 0.35f * Occupancy::CELLS_PER_MM;
  const auto has = [&](u32 i, float reach) {
    const Crossing crossing = crossings[i];
    return u32(occupancy.has_near(crossing.row, place + gap * crossing.per_gap + bow * crossing.per_bow, reach));
  };
  const u32 in_middle = has(0, middle) + has(1, middle);
  return in_middle != 0 && in_middle + has(2, outer) + has(3, outer) >= pairs.wanted && !is_taken(hits.x[pairs.first]);
}

// The curve through a seed's ends, with the bow that the field gives it, or through its hit in the middle too.
HX_DEVICE Curve curve_of(const FibreHits& hits, const Path& path, const Seed& seed) {
  const float last_s = hits.depth(seed.approach().last()), first_s = hits.depth(seed.approach().first());
  const float last_x = hits.x[seed.last], first_x = hits.x[seed.first];
  if (seed.middle == NO_HIT) {
    return Curve::through(first_s, first_x, last_s, last_x, path.turn_to(last_s, last_x) * curvature(path.ty));
  }
  const float s = hits.depth(seed.middle < hits.zone_start(2 * MIDDLE_BACK) ? MIDDLE_FRONT : MIDDLE_BACK);
  const float sag = hits.x[seed.middle] - Curve::through(first_s, first_x, last_s, last_x, 0.0f).at(s);
  return Curve::through(first_s, first_x, last_s, last_x,
                        sag / Curve::through(first_s, 0.0f, last_s, 0.0f, 1.0f).at(s));
}

// Gives a seed the hit in the middle station with which the other x layers agree best, and returns its number of hits
// in them. That is 0 if too few agree, or if the outer layers find the same track.
HX_DEVICE u32 confirm(const FibreHits& hits, const Path& path, Seed& seed, Budget& budget) {
  const Approach approach = seed.approach();
  const Curve rough = curve_of(hits, path, seed);
  const float turn = rough.slope - path.tx, middle = middle_reach(turn), reach = station_reach(turn);
  const u32 wanted = least_x_hits(path, turn);
  const auto anywhere = [](u32) { return true; };
  float best = 0.0f;
  u32 best_x_hits = 0;
  bool is_repeated = false, is_complete = false;
  Seed trial = seed;
  HX_SHORT_LOOP
  for (u32 layer = MIDDLE_FRONT; layer <= MIDDLE_BACK && !is_complete; layer += MIDDLE_BACK - MIDDLE_FRONT) {
    const float centre = rough.at(hits.depth(layer));
    const Span near = hits.between(approach.zone(layer), centre - middle, centre + middle);
    budget.spend(4);
    HX_SHORT_LOOP
    for (u32 hit = near.begin; hit < near.begin + lesser(near.count, 16u); ++hit) {
      trial.middle = u16(hit);
      const Curve curve = curve_of(hits, path, trial);
      float score = 0.0f;
      u32 found = 0, x_hits = 6;
      HX_SHORT_LOOP
      for (u32 i = 0; i < 3 && x_hits >= wanted; ++i) {
        const u32 other = i == 0   ? approach.other_first()
                          : i == 1 ? approach.other_last()
                                   : MIDDLE_FRONT + MIDDLE_BACK - layer;
        FibreHits::Nearest nearest{reach};
        budget.spend(hits.improve(nearest, approach.zone(other), curve.at(hits.depth(other)), anywhere));
        x_hits -= nearest.hit == NO_HIT;
        if (nearest.hit == NO_HIT) continue;
        score += 1.0f - 0.7f * square(nearest.distance / reach);
        found |= 1u << i;
      }
      score -= 0.25f * square((hits.x[hit] - centre) / middle);
      if (x_hits < wanted || score <= best) continue;
      best = score;
      seed.middle = u16(hit);
      best_x_hits = x_hits;
      is_repeated = approach.is_inner() && (found & 3) == 3;
      is_complete = (found & 4) != 0;
    }
  }
  return is_repeated ? 0 : best_x_hits;
}

}  // namespace hx::tracks
