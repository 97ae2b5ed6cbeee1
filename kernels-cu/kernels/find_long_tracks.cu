// Follows VELO tracks through the magnet into the SciFi.
//
// The first pass takes the tracks that have UT hits, and looks only near the momentum that those give. The second takes
// the tracks that are left, at any momentum, among the hits that are left. Each accepts the best of its candidates that
// share few hits.
//
// Launch: one block per event, any block size.
// Reads:  the VELO tracks at their last hits, their matches in the UT, and the UT's and SciFi's hits (mm, MeV).
// Writes: a row for each long track, in the order of the VELO tracks, for fit_tracks to complete.
// An event beyond LONG_MAX_VELO_TRACKS, MAX_SEARCH_STEPS or the room for seeds or candidates is marked, and has no
// tracks.
#include "hadrix/long/contest.cuh"
#include "hadrix/long/search.cuh"
#include "hadrix/tracks/start.cuh"

namespace hx::tracks {

// What the first pass accepts without waiting for the second's rivals.
constexpr float SURE_QUALITY = 5.0f;

HX_DEVICE void write_track(const LongFindArgs& args, u32 event, const FibreHits& hits,
                           const Lanes<LongCandidate>& candidate, Rows row) {
  Lanes<Track> track = start_track(args.upstream, event, candidate.track & LONG_TRACK_MASK,
                                   {{candidate.ut_hits[0], candidate.ut_hits[1]}}, args.out, row);
  Wholes ids = track.n_ut_hits;
  HX_UNROLL
  for (u32 layer = 0; layer < SCIFI_LAYERS; ++layer) {
    const Wholes hit = low_part(candidate.scifi_hits[layer / 2] >> 16 * (layer % 2));
    const Truths has_one = present(row) && hit != NO_HIT;
    const Wholes both =
        hits.point(select(has_one, hits.zone_of(layer, hit), 0u), select(has_one, hit, 0u)).id_and_shape;
    add_id_if(has_one, args.out, row, ids, both & ~SCIFI_SHAPE_MASK);
  }
  track.n_scifi_hits = ids - track.n_ut_hits;
  // Scattering gives the turn a relative error, and the two slopes give it an absolute one.
  constexpr float RELATIVE_ERROR = 0.008f, SLOPE_ERROR = 0.9e-4f;
  track.qop = -args.cuts.polarity * candidate.bend;
  track.qop_error = root(square(RELATIVE_ERROR * candidate.bend) + square(SLOPE_ERROR / USUAL_KICK));
  track.quality = candidate.quality;
  for (u32 k = 0; k < 4; ++k) track.downstream[k] = candidate.line[k];
  store_row<Track>(args.out.table, row, track);
}

// Collective: returns false if the event is too dense.
template <class Block>
HX_DEVICE bool find_and_write(Block block, const LongFindArgs& args, LongShared& shared, Span tracks) {
  const FibreHits hits(args, block.index());
  if (tracks.count > LONG_MAX_VELO_TRACKS || hits.count > FibreHits::MOST_HITS) return false;
  const Part<u32> accepted(args.accepted, tracks.begin);
  if (block.thread() == 0) shared.counters = {};
  visit_rows(block, 0, tracks.count, [&](Rows track) { store(accepted, track, NONE); });
  hits.flatten(block);

  LongSearch<Block> search(block, args, hits, shared);
  HX_SHORT_LOOP
  for (u32 pass = args.matches == nullptr; pass < 2; ++pass) {
    if (!search.run(pass)) return false;
    hold_contest(block, hits, {args.hit_claims, args.hits.rows[block.index()].begin}, {args.track_claims, tracks.begin},
                 accepted, search.candidates(), shared.counters.candidates,
                 pass == 0 ? greater(SURE_QUALITY, args.cuts.min_quality) : args.cuts.min_quality);
  }
  write_rows(
      block, args.batch, args.out.table, tracks.count, [&](Rows track) { return load(accepted, track) != NONE; },
      [&](Wholes track, Rows row) {
        write_track(args, block.index(), hits, load(search.candidates(), load(accepted, track)), row);
      });
  return true;
}

template <class Block>
HX_DEVICE void find_long(Block block, const LongFindArgs& args, LongShared& shared) {
  const Span tracks = args.upstream.tracks.rows[block.index()];
  clear_rows(block, args.out.table);
  if (is_marked(block, args.batch) || tracks.count == 0 || args.hits.counts[block.index()] == 0) return;
  if (!find_and_write(block, args, shared, tracks)) mark(block, args.batch, FAULT_TOO_DENSE + FAULT_OF_SCIFI);
}

}  // namespace hx::tracks

HX_KERNEL(find_long_tracks, hx::tracks::find_long, hx::LongFindArgs, hx::tracks::LongShared)
