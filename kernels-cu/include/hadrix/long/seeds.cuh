// Seeds of long tracks: hits in the SciFi's x layers that lie on one curve. Lengths are in mm.
#pragma once
#include "hadrix/long/path.cuh"

namespace hx::tracks {

// The x layers of the middle station.
constexpr u32 MIDDLE_FRONT = 4, MIDDLE_BACK = 7;

// How far scattering can take a track from the curve through its ends, in the middle station.
HX_DEVICE Reals middle_reach(Reals turn) { return fused(magnitude(turn), fused(3.0f, magnitude(turn), 3.2f), 0.45f); }
// And from a curve through a hit in the same station.
HX_DEVICE Reals station_reach(Reals turn) { return 0.45f + 0.8f * magnitude(turn); }

// A hit in the last station and one in the first, for a VELO track that is counted within the event.
struct Seed {
  // From the top: how many x layers have no hit (2 bits), the track (13), the half of the SciFi (1) and the last hit.
  Wholes head;
  // The hit in the middle station, above the first. That and the number of layers are 0 until the seed is confirmed.
  Wholes tail;

  static_assert(LONG_MAX_VELO_TRACKS <= 1 << 13);
  HX_DEVICE static Wholes head_of(u32 track, u32 half, Wholes last) { return (2 * track + half) << 16 | last; }
  HX_DEVICE Seed confirmed(Wholes middle, Wholes missing) const { return {head | missing << 30, packed(middle, tail)}; }

  HX_DEVICE Wholes missing() const { return head >> 30; }
  HX_DEVICE Wholes track() const { return head >> 17 & 0x1FFF; }
  HX_DEVICE Wholes half() const { return head >> 16 & 1; }
  HX_DEVICE Wholes last() const { return low_part(head); }
  HX_DEVICE Wholes first() const { return low_part(tail); }
  HX_DEVICE Wholes middle() const { return high_part(tail); }
};

// Which layers a search starts from. The inner ones serve a track that lacks a hit in an outer one. It belongs in
// shared memory.
struct Approach {
  // The other x layers: the middle station's two, and one each of the first station and of the last.
  static constexpr u32 OTHERS = 4;

  // The curve through a seed's ends crosses a layer at last + (first - last) per_gap + bow per_bow.
  struct Crossing {
    float per_gap, per_bow;

    HX_DEVICE Reals at(Reals last, Reals gap, Reals bow) const {
      return fused(gap, per_gap, fused(bow, per_bow, last));
    }
  };

  u32 is_inner;
  float last_s, first_s;
  // That curve has the slope (last - first) per_length + bow slope_per_bow.
  float per_length, slope_per_bow;
  Crossing at_zero, crossings[OTHERS];
  // One over per_bow, in the middle station.
  float bow_per_sag[2];
  // Where the middle station's second layer starts.
  u32 first_at_back;

  HX_DEVICE u32 last() const { return is_inner ? 8 : 11; }
  HX_DEVICE u32 first() const { return is_inner ? 3 : 0; }
  HX_DEVICE u32 other(u32 i) const {
    return i == 0 ? MIDDLE_FRONT : i == 1 ? MIDDLE_BACK : i == 2 ? 3 - first() : 19 - last();
  }

  HX_DEVICE void set(const FibreHits& hits, bool inner) {
    is_inner = inner;
    last_s = hits.depth(last());
    first_s = hits.depth(first());
    per_length = 1.0f / (last_s - first_s);
    slope_per_bow = (curve_shape(first_s) - curve_shape(last_s)) * per_length;
    const auto crossing = [&](float s) {
      return Crossing{(last_s - s) * per_length, curve_shape(s) - curve_shape(last_s) + slope_per_bow * (s - last_s)};
    };
    at_zero = crossing(0.0f);
    HX_UNROLL
    for (u32 i = 0; i < OTHERS; ++i) crossings[i] = crossing(hits.depth(other(i)));
    for (u32 i = 0; i < 2; ++i) bow_per_sag[i] = 1.0f / crossings[i].per_bow;
    first_at_back = hits.rows_of(2 * MIDDLE_BACK).begin;
  }
};

// The curves through a seed's ends.
class Ends {
 public:
  HX_DEVICE Ends(const FibreHits& hits, const Approach& approach, const Seed& seed)
      : approach_(approach), last_(load(hits.x, seed.last())), gap_(load(hits.x, seed.first()) - last_) {}

  // The bow that the field gives the track.
  HX_DEVICE Reals bow_of(const Path& path) const { return path.turn_to(approach_.last_s, last_) * curvature(path.ty); }

  // The bow that leads through a hit in the middle station.
  HX_DEVICE Reals bow_through(const FibreHits& hits, Wholes hit) const {
    const Truths is_back = hit >= approach_.first_at_back;
    const Reals sag = load(hits.x, hit) - select(is_back, at(1, 0.0f), at(0, 0.0f));
    return sag * select(is_back, approach_.bow_per_sag[1], approach_.bow_per_sag[0]);
  }

  // Where the curve crosses one of the other x layers.
  HX_DEVICE Reals at(u32 other, Reals bow) const { return approach_.crossings[other].at(last_, gap_, bow); }
  HX_DEVICE Reals slope(Reals bow) const { return bow * approach_.slope_per_bow - gap_ * approach_.per_length; }
  HX_DEVICE Curve curve(Reals bow) const { return {approach_.at_zero.at(last_, gap_, bow), slope(bow), bow}; }

 private:
  const Approach& approach_;
  Reals last_, gap_;
};

// The curve through a confirmed seed's three hits.
HX_DEVICE Curve curve_of(const FibreHits& hits, const Approach& approach, const Seed& seed) {
  const Ends ends(hits, approach, seed);
  return ends.curve(ends.bow_through(hits, seed.middle()));
}

// Calls visit(whether the lane has one, hit) for the hits in the middle station that a seed may have.
template <class Visit>
HX_DEVICE void for_each_middle(Truths has_one, const FibreHits& hits, const Approach& approach, const Path& path,
                               const Seed& seed, Budget& budget, Visit visit) {
  const Ends ends(hits, approach, seed);
  const Reals bow = ends.bow_of(path), reach = middle_reach(ends.slope(bow) - path.tx);
  HX_SHORT_LOOP
  for (u32 i = 0; i < 2; ++i) {
    const Reals centre = ends.at(i, bow);
    hits.for_each_between(has_one, 2 * approach.other(i) + seed.half(), centre - reach, centre + reach, 16, budget,
                          visit);
  }
}

// How well the other x layers agree with a seed and a hit in the middle station. The better has the greater bits.
struct Support {
  // 0 if too few agree. Otherwise from the top: a score (13 bits), whether the outer layers find the same track (1),
  // how many layers have no hit (2) and the hit.
  Wholes bits;

  HX_DEVICE Truths is_enough() const { return bits != 0u && (bits >> 18 & 1) == 0u; }
  HX_DEVICE Wholes missing() const { return bits >> 16 & 3; }
  HX_DEVICE Wholes hit() const { return low_part(bits); }

  HX_DEVICE static Support of(Truths has_one, const FibreHits& hits, const Approach& approach, const Path& path,
                              const Seed& seed, Wholes hit, Budget& budget) {
    const Ends ends(hits, approach, seed);
    const Reals usual_bow = ends.bow_of(path), turn = ends.slope(usual_bow) - path.tx, reach = station_reach(turn);
    const Reals bow = ends.bow_through(hits, hit), per_reach = 1.0f / reach;
    const Truths is_back = hit >= approach.first_at_back;
    const Reals sag = (bow - usual_bow) * select(is_back, approach.crossings[1].per_bow, approach.crossings[0].per_bow);
    Reals score = -0.25f * square(sag / middle_reach(turn));
    Wholes missing = 0u;
    const auto look = [&](Wholes layer, Reals at) {
      const Nearest nearest = hits.nearest(has_one, 2 * layer + seed.half(), at, reach, budget);
      set_if(nearest.is_within(reach), score, score + 1.0f - 0.7f * square(nearest.distance() * per_reach));
      missing += one_if(!nearest.is_within(reach));
    };
    look(approach.other(2), ends.at(2, bow));
    look(approach.other(3), ends.at(3, bow));
    const Wholes is_repeated = one_if(approach.is_inner != 0 && missing == 0u);
    look(select(is_back, MIDDLE_FRONT, MIDDLE_BACK), select(is_back, ends.at(0, bow), ends.at(1, bow)));
    const Truths passes = path.least_hits(turn) + missing <= SCIFI_LAYERS - 1 && score > 0.0f;
    return {select(passes, (truncate(2048.0f * score) + 1) << 19 | is_repeated << 18 | packed(missing, hit), 0u)};
  }
};

}  // namespace hx::tracks
