// Weighs whether a VELO track and a SciFi segment are of one particle. Units are mm and MeV.
//
// The quality is meant as the logarithm of the odds: the density of the misses in x and y for one particle, over that
// of unrelated segments; and terms for the hits found and not found in the SciFi and the UT.
#pragma once
#include "hadrix/long/segment.cuh"
#include "hadrix/tracks/ut_filter.cuh"

namespace hx::tracks {

// How far the segment is from the VELO's line, in x at the kink and in y.
struct Misses {
  Reals x, x_lever, x_variance, y, y_lever, y_variance;

  // `line` is from line_at_ut.
  HX_DEVICE Misses(const Line& line, const Path& path, const Segment& segment, Reals bend) {
    const Reals turn = segment.turn(), lever = path.lever - kink_shift(path.tx, turn);
    const Reals kink = kink_z(path.tx, path.ty) + kink_shift(path.tx, turn);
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

  HX_DEVICE Reals chi2() const { return x * x / x_variance + y * y / y_variance; }
};

constexpr float MOST_UT_EVIDENCE = 6.0f, WITHOUT_UT = 1.0f;

// A fitted seed, before the UT has had its say.
struct Draft {
  // Its quality is NO_DRAFT if it is no candidate.
  Lanes<LongCandidate> candidate;
  UtState in_ut;
  // What each of the UT's layers takes off the evidence if it has no hit.
  Reals penalty;
  Wholes unused;
};
static_assert(sizeof(Stored<Draft>) == sizeof(LongDraft));
constexpr float NO_DRAFT = -1e9f;

// The evidence of a candidate's best UT hits so far, as a rank above the first of them.
struct Evidence {
  Wholes bits;

  HX_DEVICE static Evidence of(Reals value, Wholes hit) { return {packed(rank_of(value), hit)}; }
  HX_DEVICE Reals value() const { return 64.0f - to_real(high_part(bits)) * (1.0f / 512); }
};

// Fits a seed and weighs it. `evidence` becomes what the UT says if it has no hits for it.
HX_DEVICE Draft draft_of(Truths has_one, Segment& segment, const Path& path, const Seed& seed, const Line& exit,
                         const FibreHits& hits, const TrackCuts& cuts, u32 pass, Reals& evidence, Budget& budget) {
  HX_SHORT_LOOP
  for (u32 round = 0; round < 2; ++round) has_one = segment.fit(has_one, round == 1, budget);

  // The slope along the beam, and not along the normal of the leaning layers.
  const Reals lean = 1.0f - hits.dzdy() * segment.ty, turn = segment.curve.slope * lean - path.tx;
  constexpr float LEAST_BEND = 1e-7f;
  const Reals bend = with_sign_of(turn, greater(LEAST_BEND, magnitude(turn / kick(path.tx, path.ty, turn))));
  has_one = has_one && magnitude(bend) <= most_inverse_p(cuts, slope2_of(exit));

  const Line line = line_at_ut(exit, bend);
  const Misses misses(line, path, segment, bend);
  // Unrelated segments are about as many as a 25th of the hits, and thin out with the square of the angle.
  const Reals room = 2.5e9f * (slope2_of(exit) + square(0.03f)) / float(hits.count + 500);
  Reals quality =
      0.5f * portable_log(square(room) / (misses.x_variance * misses.y_variance)) - robust_penalty(misses.chi2(), 2.0f);
  const Reals ndof = to_real(segment.hit_count - 3), missing = to_real(SCIFI_LAYERS - segment.hit_count);
  quality += 4.5f - missing * (1.0f + 0.5f * missing) - 0.3f * greater(segment.chi2 - 0.5f * ndof, 0.0f);

  Draft draft{};
  Lanes<LongCandidate>& candidate = draft.candidate;
  candidate.quality = select(has_one && quality + MOST_UT_EVIDENCE >= cuts.min_quality, quality, NO_DRAFT);
  candidate.bend = bend;
  // Both passes may find one seed, and fit it a little differently.
  candidate.track = pass << 15 | seed.track();
  candidate.seed = packed(seed.last(), seed.first());
  const Reals s = DOWNSTREAM_Z - SCIFI_Z - hits.dzdy() * segment.y;
  candidate.line[0] = segment.curve.at(s * lean);
  candidate.line[1] = segment.y + segment.ty * s * lean;
  candidate.line[2] = segment.curve.slope_at(s) * lean;
  candidate.line[3] = segment.ty * lean;
  candidate.ut_hits[0] = candidate.ut_hits[1] = NONE;
  HX_UNROLL
  for (u32 i = 0; i < SCIFI_LAYERS / 2; ++i) candidate.scifi_hits[i] = segment.hits.words[i];

  draft.in_ut = UtState(line, bend);
  draft.in_ut.aim(line, misses.x, misses.x_lever, misses.x_variance, misses.y, misses.y_lever, misses.y_variance);
  // Near the beam hole and the outer edge, a track may rightly have no hits.
  const Reals x = magnitude(line.x + bend * Fringe(line.ty).offset), y = magnitude(line.y);
  const Truths may_miss = greater(x, y) < 40.0f || x > 720.0f || y > 620.0f;
  draft.penalty = select(may_miss, 2.0f, 3.5f);
  evidence = select(may_miss, -0.5f, -4.5f);
  return draft;
}

// Seeks the UT hits that speak best for each of an event's drafts.
template <class Block>
class UtWitness {
 public:
  // `evidence` is in shared memory. `trials` is empty, and has room for MOST_TRIALS.
  HX_DEVICE UtWitness(Block block, const Upstream& upstream, LongDraft* drafts, u32* evidence, List<Wholes>& trials,
                      Budget& budget)
      : block_(block),
        hits_(upstream, block.index()),
        drafts_(drafts),
        evidence_(evidence),
        trials_(trials),
        budget_(budget) {}

  // Collective: returns false if it takes too many steps.
  HX_DEVICE bool hear(u32 count) {
    const auto publish = [&](const Entry& entry) {
      if (!any(entry.counts)) return;
      const Truths leads = entry.counts && load(evidence_, entry.draft) == entry.evidence.bits;
      constexpr u32 WORDS = sizeof(LongDraft) / 4, FIRST = HX_OFFSET_OF(LongCandidate, ut_hits) / 4;
      for (u32 i = 0; i < 2; ++i) store_if(leads, drafts_->words + FIRST + i, entry.draft * WORDS, entry.hits.words[i]);
    };
    // The hits of a trial start in this layer.
    HX_SHORT_LOOP
    for (u32 layer = 0; layer < UT_LAYERS - 1; ++layer) {
      const auto list = [&](u32 begin, u32 end) {
        visit_rows(block_, begin, end, [&](Rows i) { list_trials(i, layer); });
      };
      const auto weigh_all = [&](u32 trials) {
        return compete(block_, budget_, trials, [&](Rows i) { return weigh(present(i), trials_[i], layer); }, publish);
      };
      if (!in_rounds(block_, budget_, count, count, trials_, list, weigh_all)) return false;
    }
    return true;
  }

 private:
  static constexpr u32 MOST_TRIALS = 32;
  static constexpr float GATE = 5.0f, ENOUGH = 2.0f;

  struct Entry {
    Truths counts;
    Wholes draft;
    Evidence evidence;
    HitList<UT_LAYERS> hits;
  };

  // A trial is a draft above a hit.
  HX_DEVICE void list_trials(Rows i, u32 layer) {
    const Draft draft = load_as<Draft>(drafts_, i);
    const Truths is_open =
        present(i) && draft.candidate.quality != NO_DRAFT && Evidence{load(evidence_, i)}.value() < ENOUGH;
    if (!any(is_open)) return;
    Wholes listed = 0u;
    const UtState::Gate gate = draft.in_ut.gate(is_open, hits_.layer(layer), GATE, budget_);
    const auto is_tried = [&](Truths has_one, Wholes, const Extent& extent) {
      // The sectors' depths and pitches differ a little from the layer's, so the gate itself comes later.
      const Truths is_near = both(gate.heights.meet(extent), gate.miss(extent) < 1.1f * gate.half + 0.1f);
      const Wholes added = one_if(both(both(has_one, is_near), listed < MOST_TRIALS));
      listed += added;
      return added;
    };
    gate.near.hits.push_to(block_, trials_, is_tried, [&](Wholes hit, u32) { return packed(i, hit); });
  }

  HX_DEVICE Entry weigh(Truths has_one, Wholes trial, u32 layer) {
    budget_.spend_if(has_one, 8u);
    const Draft draft = load_as<Draft>(drafts_, high_part(trial));
    UtFilter filter{draft.in_ut};
    has_one = filter.add(has_one, layer, low_part(trial), hits_.strip(low_part(trial)), square(GATE));
    HX_SHORT_LOOP
    for (u32 other = layer + 1; other < UT_LAYERS; ++other) filter.add_nearest(has_one, hits_, other, budget_);
    const Reals count = to_real(filter.hit_count);
    const Reals value =
        MOST_UT_EVIDENCE - (float(UT_LAYERS) - count) * draft.penalty - robust_penalty(filter.chi2, count);
    const Entry entry{has_one && filter.hit_count >= 2u, high_part(trial), Evidence::of(value, low_part(trial)),
                      filter.hits};
    for_each_lane(entry.counts,
                  [&](auto lane) { block_.keep_min(&evidence_[lane(entry.draft)], lane(entry.evidence.bits)); });
    return entry;
  }

  Block block_;
  UtHits hits_;
  LongDraft* drafts_;
  u32* evidence_;
  List<Wholes>& trials_;
  Budget& budget_;
};

}  // namespace hx::tracks
