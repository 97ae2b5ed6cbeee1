// Fits a pass's seeds, looks for their hits in the UT, and accepts the best that share few hits.
//
// Launch: one block per event, any block size.
// Reads:  what seed_long_tracks wrote, and the UT's and SciFi's hits (mm, MeV).
// Writes: in the last pass, a row for each long track, in the order of the VELO tracks, for fit_tracks to complete.
// An event beyond MAX_SEARCH_STEPS or the room for candidates is marked, and has no tracks.
#include "hadrix/long/candidate.cuh"
#include "hadrix/long/contest.cuh"
#include "hadrix/tracks/start.cuh"

namespace hx::tracks {

// What the first pass accepts without waiting for the second's rivals.
constexpr float SURE_QUALITY = 5.0f;

struct ChooseShared {
  u64 spent;
  u32 candidate_count;
};

// Collective: returns false if the event is too dense.
template <class Block>
HX_DEVICE bool add_candidates(Block block, const LongFindArgs& args, const FibreHits& hits, ChooseShared& shared) {
  const u32 event = block.index(), first_track = args.upstream.tracks.rows[event].begin;
  if (block.thread() == 0) shared = {0, args.candidate_counts[event]};
  block.sync();
  Budget budget(shared.spent, MAX_SEARCH_STEPS);
  for_each(block, 0, args.seed_rows[event].count, [&](u32 i) {
    if (!budget.allows_own(block)) return;
    const LongSeed found = seeds_of(args, event).items[i];
    const Seed seed = Seed::of(found);
    LongCandidate candidate;
    if (!make_candidate(args, event, hits, Path(args.paths[first_track + seed.search.track()]), seed, found.rise,
                        candidate, budget))
      return;
    candidate.fate = UNDECIDED;
    candidates_of(args, event).push(block, shared.candidate_count, candidate);
  });
  if (block.thread() == 0) args.candidate_counts[event] = shared.candidate_count;
  return budget.settle(block) && shared.candidate_count <= candidates_of(args, event).size;
}

HX_DEVICE void write_track(const LongFindArgs& args, u32 event, const FibreHits& hits, const LongCandidate& candidate,
                           u32 row) {
  u32* const ids = more_ids_of(args.out, row);
  Track track = start_track(args.upstream, event, candidate.track, candidate.hits, ids);
  HX_SHORT_LOOP
  for (u32 layer = 0; layer < SCIFI_LAYERS; ++layer) {
    const u32 hit = candidate.hits[UT_LAYERS + layer];
    if (hit != NO_HIT) ids[track.n_ut_hits + track.n_scifi_hits++] = hits.id(hit);
  }
  // Scattering gives the turn a relative error, and the two slopes give it an absolute one.
  constexpr float RELATIVE_ERROR = 0.008f, SLOPE_ERROR = 0.9e-4f;
  track.qop = -args.cuts.polarity * candidate.bend;
  track.qop_error = sqrtf(square(RELATIVE_ERROR * candidate.bend) + square(SLOPE_ERROR / USUAL_KICK));
  track.quality = candidate.quality;
  for (u32 k = 0; k < 4; ++k) track.downstream[k] = candidate.line[k];
  store_row(args.out.table, row, track);
}

template <class Block>
HX_DEVICE void choose_long(Block block, const LongFindArgs& args, ChooseShared& shared) {
  const u32 event = block.index();
  clear_rows(block, args.out.table);
  if (!is_searched(block, args)) return;
  const FibreHits hits(args, event);
  if (!add_candidates(block, args, hits, shared)) return mark(block, args.batch, FAULT_OF_SEARCH);

  const Span tracks = args.upstream.tracks.rows[event];
  const Part<u32> accepted(args.accepted, tracks.begin);
  LongCandidate* const candidates = candidates_of(args, event).items;
  hold_contest(block, hits, Part<u64>(args.track_claims, tracks.begin), accepted, candidates, shared.candidate_count,
               args.pass == 0 ? greater(SURE_QUALITY, args.cuts.min_quality) : args.cuts.min_quality);
  if (args.pass == 0) return;
  write_rows(
      block, args.batch, args.out.table, tracks.count, [&](u32 track) { return accepted[track] != NONE; },
      [&](u32 track, u32 row) { write_track(args, event, hits, candidates[accepted[track]], row); });
}

}  // namespace hx::tracks

HX_KERNEL(choose_long_tracks, hx::tracks::choose_long, hx::LongFindArgs, hx::tracks::ChooseShared)
