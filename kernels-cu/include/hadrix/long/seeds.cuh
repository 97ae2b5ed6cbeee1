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

struct Seed {
  // The path's number times Approach::COUNT, plus the approach.
  u16 search : 12;
  // Its number of hits in the x layers, once `confirm` has counted them.
  u16 x_hits : 4;
  u16 last, first;
  // Its hit in the middle station, once `confirm` has chosen one.
  u16 middle;

  HX_DEVICE Approach approach() const { return {u32(search) % Approach::COUNT}; }
};

// How far scattering can take a track from the curve through its ends, in the middle station.
HX_DEVICE float middle_reach(float turn) { return 0.45f + fabsf(turn) * (3.2f + 3.0f * fabsf(turn)); }
// And from a curve through a hit in the same station.
HX_DEVICE float station_reach(float turn) { return 0.45f + 0.8f * fabsf(turn); }

HX_DEVICE u32 least_x_hits(const Path& path, float turn) { return path.least_hits(turn) - 5; }

// Calls emit(seed) for each partner of the hit `last` that the occupancy of the other layers supports. Starts after
// the first `done` partners, and stops if emit returns false. Returns whether it has finished.
template <class Emit>
HX_DEVICE bool pair_up(const FibreHits& hits, const Occupancy& occupancy, const Path& path, u32 search, u32 last,
                       u32& done, Budget& budget, Emit emit) {
  if (hits.claims[last] == TAKEN) return true;
  const Approach approach{search % Approach::COUNT};
  const float last_s = hits.depth(approach.last()), first_s = hits.depth(approach.first()), last_x = hits.x[last];
  const float turn = path.turn_to(last_s, last_x);
  // The share of a miss at the kink that shows in the first station.
  const float share = (last_s - first_s) / (path.lever + last_s);
  const float centre = path.x_at(first_s, turn) + share * (path.miss + path.miss_per_turn * turn);
  const float reach = share * path.kink_reach(turn);
  const Span partners = hits.between(approach.zone(approach.first()), centre - reach, centre + reach);

  const float bow = turn * curvature(path.ty), middle = middle_reach(turn), outer = 0.3f * middle + 0.35f;
  const u32 wanted = least_x_hits(path, turn) - 2;
  HX_SHORT_LOOP
  for (; done < partners.count; ++done) {
    const u32 first = partners.begin + done;
    const Curve curve = Curve::through(first_s, hits.x[first], last_s, last_x, bow);
    const auto has = [&](u32 layer, float within) {
      return u32(occupancy.has_near(approach.zone(layer), curve.at(hits.depth(layer)), within));
    };
    const u32 in_middle = has(MIDDLE_FRONT, middle) + has(MIDDLE_BACK, middle);
    if (in_middle == 0 || in_middle + has(approach.other_first(), outer) + has(approach.other_last(), outer) < wanted)
      continue;
    if (hits.claims[first] != TAKEN && !emit(Seed{u16(search), 0, u16(last), u16(first), u16(NO_HIT)})) return false;
  }
  budget.spend(1 + partners.count);
  return true;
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

// Gives a seed the hit in the middle station with which the other x layers agree best. Returns false if too few
// agree, or if the outer layers find the same track.
HX_DEVICE bool confirm(const FibreHits& hits, const Path& path, Seed& seed, Budget& budget) {
  const Approach approach = seed.approach();
  const Curve rough = curve_of(hits, path, seed);
  const float turn = rough.slope - path.tx, middle = middle_reach(turn), reach = station_reach(turn);
  const u32 wanted = least_x_hits(path, turn);
  const auto anywhere = [](u32) { return true; };
  float best = 0.0f;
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
      seed.x_hits = x_hits;
      is_repeated = approach.is_inner() && (found & 3) == 3;
      is_complete = (found & 4) != 0;
    }
  }
  return best > 0.0f && !is_repeated;
}

}  // namespace hx::tracks
