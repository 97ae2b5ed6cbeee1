// Weighs whether a VELO track and a SciFi segment are of one particle. Units are mm and MeV.
//
// The quality is meant as the logarithm of the odds: the density of the misses in x and y for one particle, over that
// of unrelated segments; and terms for the hits found and not found in the SciFi and the UT.
#pragma once
#include "hadrix/long/event.cuh"
#include "hadrix/long/segment.cuh"
#include "hadrix/tracks/ut_filter.cuh"

namespace hx::tracks {

// How far the segment is from the VELO's line, in x at the kink and in y.
struct Misses {
  float x, x_lever, x_variance, y, y_lever, y_variance;

  // `line` is from line_at_ut.
  HX_DEVICE Misses(const LineState& line, const Path& path, const Segment& segment, float bend) {
    const float turn = segment.turn(), lever = path.lever - kink_shift(path.tx, turn);
    const float kink = kink_z(path.tx, path.ty) + kink_shift(path.tx, turn);
    x = segment.curve.x - path.x - turn * lever;
    y = segment.y_miss();
    x_lever = kink - UT_Z;
    y_lever = SCIFI_Z - UT_Z;
    // Scattering in the UT, in the air and in the SciFi; the segment's errors; and those of the parametrisation.
    x_variance = variance_at(line, kink) + square(bend) * (square(UT_KICK * x_lever) + square(9e3f)) + square(0.4f) +
                 square(40.0f * turn * (turn * turn + 10.0f * slope2_of(line)));
    y_variance = variance_at(line, SCIFI_Z) + square(bend) * (square(UT_KICK * y_lever) + square(6e3f)) + square(0.7f) +
                 square(400.0f * turn * turn * path.ty);
  }

  HX_DEVICE float chi2() const { return x * x / x_variance + y * y / y_variance; }
};

// What the UT says of a candidate. `filter` has been aimed. Puts the hits that speak for it into `list`.
HX_DEVICE float ut_evidence(const UtHits& hits, const UtFilter& filter, const LineState& line, float bend, u16* list,
                            Budget& budget) {
  // Near the beam hole and the outer edge, a track may rightly have no hits.
  const float x = fabsf(line.x + bend * Fringe(line.ty).offset), y = fabsf(line.y);
  const bool may_miss = greater(x, y) < 40.0f || x > 720.0f || y > 620.0f;
  float best = may_miss ? -0.5f : -4.5f;
  HX_SHORT_LOOP
  for (u32 layer = 0; layer < UT_LAYERS - 1 && best < 2.0f; ++layer) {
    constexpr float GATE = 5.0f;
    const Span near = filter.window(hits, layer, GATE);
    budget.spend(1 + near.count);
    u32 tried = 0;
    const Heights heights = filter.heights(hits, layer);
    const auto is_near = [&](u32 hit) { return hits.spans(hit, heights) && filter.distance(hits, hit) < square(GATE); };
    for_each_where(near, is_near, [&](u32 hit) {
      if (++tried > 32) return;
      UtFilter trial = filter;
      trial.add(hits, layer, hit);
      HX_SHORT_LOOP
      for (u32 other = layer + 1; other < UT_LAYERS; ++other) trial.add_nearest(hits, other);
      budget.spend(8 + trial.steps);
      const float missing = float(UT_LAYERS - trial.hit_count);
      const float evidence =
          6.0f - missing * (may_miss ? 2.0f : 3.5f) - robust_penalty(trial.chi2, float(trial.hit_count));
      if (trial.hit_count < 2 || !(evidence > best)) return;
      best = evidence;
      for (u32 i = 0; i < UT_LAYERS; ++i) list[i] = u16(trial.hit(i));
    });
  }
  return best;
}

// Makes a candidate of a seed. Returns false if it is none, or is outside the cuts.
HX_DEVICE bool make_candidate(const LongFindArgs& args, u32 event, const FibreHits& hits, const Path& path,
                              const Seed& seed, float rise, LongCandidate& candidate, Budget& budget) {
  Segment segment(hits, path, seed);
  segment.raise(rise);
  HX_SHORT_LOOP
  for (u32 round = 0; round < 2; ++round) {
    if (!segment.fit(candidate.hits + UT_LAYERS, round == 1, budget)) return false;
  }

  const Upstream& upstream = args.upstream;
  const LineState exit = upstream.at_exit[upstream.tracks.rows[event].begin + seed.search.track()];
  // The slope along the beam, and not along the normal of the leaning layers.
  const float lean = 1.0f - hits.dzdy() * segment.ty, turn = segment.curve.slope * lean - path.tx;
  constexpr float LEAST_BEND = 1e-7f;
  const float bend = copysignf(greater(LEAST_BEND, fabsf(turn / kick(path.tx, path.ty, turn))), turn);
  if (!(fabsf(bend) <= most_inverse_p(args.cuts, slope2_of(exit)))) return false;

  const LineState line = line_at_ut(exit, bend);
  const Misses misses(line, path, segment, bend);
  // Unrelated segments are about as many as a 25th of the hits, and thin out with the square of the angle.
  const float room = 2.5e9f * (slope2_of(exit) + square(0.03f)) / float(hits.count + 500);
  float quality =
      0.5f * portable_log(square(room) / (misses.x_variance * misses.y_variance)) - robust_penalty(misses.chi2(), 2.0f);
  const float ndof = float(segment.hit_count - 3), missing = float(SCIFI_LAYERS - segment.hit_count);
  quality += 4.5f - missing * (1.0f + 0.5f * missing) - 0.3f * greater(segment.chi2 - 0.5f * ndof, 0.0f);

  for (u32 layer = 0; layer < UT_LAYERS; ++layer) candidate.hits[layer] = u16(NO_HIT);
  constexpr float MOST_UT_EVIDENCE = 6.0f, WITHOUT_UT = 1.0f;
  if (!has_ut_hits(upstream, event)) {
    quality += WITHOUT_UT;
  } else if (quality + MOST_UT_EVIDENCE >= args.cuts.min_quality) {
    UtFilter filter(line, bend);
    filter.aim(misses.x, misses.x_lever, misses.x_variance, misses.y, misses.y_lever, misses.y_variance);
    quality += ut_evidence(UtHits(upstream, event), filter, line, bend, candidate.hits, budget);
  }
  if (!(quality >= args.cuts.min_quality)) return false;

  const float s = DOWNSTREAM_Z - SCIFI_Z - hits.dzdy() * segment.y;
  // Both passes may find one seed, and fit it a little differently.
  candidate.key =
      rank_of(quality) | u64(args.pass) << 47 | u64(seed.search.track()) << 32 | u32(seed.last) << 16 | seed.first;
  candidate.quality = quality;
  candidate.bend = bend;
  candidate.line[0] = segment.curve.at(s * lean);
  candidate.line[1] = segment.y + segment.ty * s * lean;
  candidate.line[2] = segment.curve.slope_at(s) * lean;
  candidate.line[3] = segment.ty * lean;
  candidate.track = seed.search.track();
  return true;
}

}  // namespace hx::tracks
