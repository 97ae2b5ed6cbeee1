// Decides among candidates that want the same VELO track or the same SciFi hits.
#pragma once
#include "hadrix/long/hits.cuh"
#include "hadrix/tracks/ut_filter.cuh"

namespace hx::tracks {

enum Fate : u32 { UNDECIDED, ACCEPTED, REJECTED };

// Collective: accepts, best first, each undecided candidate of at least `least_quality` whose VELO track is free and
// that shares few hits with those accepted before it.
//
// In each round every candidate claims what it wants, and those that no better one stands against are accepted. Chains
// of rivals longer than the rounds are left undecided.
template <class Block>
HX_DEVICE void hold_contest(Block block, const FibreHits& hits, Part<u64> track_claims, Part<u32> accepted,
                            LongCandidate* candidates, u32 count, float least_quality) {
  // About 6% of the hits are of more than one particle.
  constexpr u32 MOST_SHARED = 2, ROUNDS = 12;
  const auto for_each_claim = [&](const LongCandidate& candidate, auto visit) {
    HX_SHORT_LOOP
    for (u32 i = UT_LAYERS; i < UT_LAYERS + SCIFI_LAYERS; ++i) {
      if (candidate.hits[i] != NO_HIT) visit(hits.claims[candidate.hits[i]], 1);
    }
    visit(track_claims[candidate.track], MOST_SHARED + 1);
  };
  const auto for_each_rival = [&](auto visit) {
    for_each(block, 0, count, [&](u32 i) {
      if (candidates[i].fate == UNDECIDED && candidates[i].quality >= least_quality) visit(i, candidates[i]);
    });
  };

  HX_SHORT_LOOP
  for (u32 round = 0; round < ROUNDS; ++round) {
    bool goes_on = false;
    for_each_rival([&](u32, LongCandidate& candidate) {
      u32 lost = 0;
      for_each_claim(candidate, [&](u64& claim, u32 weight) {
        if (block.load(&claim) == TAKEN) {
          lost += weight;
        } else {
          block.store(&claim, UNCLAIMED);
        }
      });
      if (lost > MOST_SHARED) candidate.fate = REJECTED;
      goes_on |= lost <= MOST_SHARED;
    });
    if (!block.any(goes_on)) return;
    for_each_rival([&](u32, const LongCandidate& candidate) {
      for_each_claim(candidate, [&](u64& claim, u32) { block.keep_min(&claim, candidate.key); });
    });
    for_each_rival([&](u32 i, const LongCandidate& candidate) {
      u32 lost = 0;
      for_each_claim(candidate, [&](u64& claim, u32 weight) { lost += claim == candidate.key ? 0 : weight; });
      if (lost <= MOST_SHARED) accepted[candidate.track] = i;
    });
    for_each_rival([&](u32 i, LongCandidate& candidate) {
      if (accepted[candidate.track] != i) return;
      candidate.fate = ACCEPTED;
      for_each_claim(candidate, [&](u64& claim, u32) { block.store(&claim, TAKEN); });
    });
  }
}

}  // namespace hx::tracks
