// Decides among candidates that want the same VELO track or the same SciFi hits.
#pragma once
#include "hadrix/long/hits.cuh"

namespace hx::tracks {

// Takes the place of the seed of a candidate that has been accepted or rejected.
constexpr u32 DECIDED = 0;

// Collective: accepts, best first, each undecided candidate of at least `least_quality` whose VELO track is free and
// that shares few hits with those accepted before it.
//
// In each round every candidate claims what it wants, and those that no better one stands against are accepted. Chains
// of rivals longer than the rounds are left undecided.
template <class Block>
HX_DEVICE void hold_contest(Block block, const FibreHits& hits, Part<u64> hit_claims, Part<u64> track_claims,
                            Part<u32> accepted, LongCandidate* candidates, u32 count, float least_quality) {
  // About 6% of the hits are of more than one particle.
  constexpr u32 MOST_SHARED = 2, ROUNDS = 12;
  constexpr u64 UNCLAIMED = ~0ull;
  const auto for_each_hit = [&](const LongCandidate& candidate, auto visit) {
    HX_UNROLL
    for (u32 layer = 0; layer < SCIFI_LAYERS; ++layer) {
      const u32 hit = candidate.scifi_hits[layer / 2] >> 16 * (layer % 2) & NO_HIT;
      if (hit != NO_HIT) visit(hit);
    }
  };
  const auto for_each_rival = [&](auto visit) {
    for_each(block, 0, count, [&](u32 i) {
      const LongCandidate candidate = candidates[i];
      if (candidate.seed == DECIDED || candidate.quality < least_quality) return;
      visit(i, candidate, candidate.track & LONG_TRACK_MASK, u64(candidate.track) << 32 | candidate.seed);
    });
  };
  const auto taken = [&](u32 hit) { return bit_cast<u32>(hits.x[hit]) & 1; };

  HX_SHORT_LOOP
  for (u32 round = 0; round < ROUNDS; ++round) {
    bool goes_on = false;
    for_each_rival([&](u32 i, const LongCandidate& candidate, u32 track, u64) {
      u32 lost = 0;
      for_each_hit(candidate, [&](u32 hit) { lost += taken(hit); });
      if (lost > MOST_SHARED || accepted[track] != NONE) {
        candidates[i].seed = DECIDED;
        return;
      }
      for_each_hit(candidate, [&](u32 hit) { hit_claims[hit] = UNCLAIMED; });
      track_claims[track] = UNCLAIMED;
      goes_on = true;
    });
    if (!block.any(goes_on)) return;
    for_each_rival([&](u32, const LongCandidate& candidate, u32 track, u64 key) {
      for_each_hit(candidate, [&](u32 hit) { block.keep_min(&hit_claims[hit], key); });
      block.keep_min(&track_claims[track], key);
    });
    for_each_rival([&](u32 i, const LongCandidate& candidate, u32 track, u64 key) {
      u32 lost = 0;
      for_each_hit(candidate, [&](u32 hit) { lost += taken(hit) | u32(hit_claims[hit] != key); });
      if (lost <= MOST_SHARED && track_claims[track] == key) accepted[track] = i;
    });
    for_each_rival([&](u32 i, const LongCandidate& candidate, u32 track, u64) {
      if (accepted[track] != i) return;
      candidates[i].seed = DECIDED;
      for_each_hit(candidate, [&](u32 hit) { block.set_bits(reinterpret_cast<u32*>(&hits.x[hit]), 1); });
    });
  }
}

}  // namespace hx::tracks
