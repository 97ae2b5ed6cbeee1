// Fits a pass's seeds, looks for their hits in the UT, and accepts the best that share few hits.
//
// Launch: one block per event, any block size.
// Reads:  what seed_long_tracks wrote, and the UT's and SciFi's hits (mm, MeV).
// Writes: in the last pass, a row for each long track, in the order of the VELO tracks, for fit_tracks to complete.
// An event beyond MAX_SEARCH_STEPS or the room for candidates is marked, and has no tracks.
#include "hadrix/long/candidate.cuh"
#include "hadrix/long/contest.cuh"
#include "hadrix/long/event.cuh"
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
    const Wholes id_and_shape =
        hits.point(select(has_one, hits.zone_of(layer, hit), 0u), select(has_one, hit, 0u)).id_and_shape;
    add_id_if(has_one, args.out, row, ids, id_and_shape & ~SCIFI_SHAPE_MASK);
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

struct ChooseShared {
  Approach approaches[2];
  u32 evidence[LONG_DRAFTS];
  u32 spent, trials, candidates;
};

// Makes candidates of the pass's seeds.
template <class Block>
class Drafter {
 public:
  HX_DEVICE Drafter(Block block, const LongFindArgs& args, const LongEvent& event, ChooseShared& shared)
      : block_(block),
        args_(args),
        event_(event),
        shared_(shared),
        drafts_(args.drafts + LONG_DRAFTS * u64(block.index())),
        trials_(event.list_in<Wholes>(args.trials, LONG_TRIALS_PER_HIT, shared.trials)),
        budget_(shared.spent, MAX_SEARCH_STEPS) {}

  HX_DEVICE LongCandidate* candidates() const {
    if (event_.tracks.count > LONG_LEAST_TRACKS)
      return args_.candidates + LONG_CANDIDATES_PER_TRACK * u64(event_.tracks.begin);
    return args_.spare_candidates + LONG_CANDIDATES_PER_TRACK * LONG_LEAST_TRACKS * u64(block_.index());
  }

  // Collective: returns false if the event is too dense.
  HX_DEVICE bool run() {
    if (block_.thread() == 0)
      shared_.spent = shared_.trials = 0, shared_.candidates = args_.candidate_counts[block_.index()];
    for_each(block_, 0, 2, [&](u32 is_inner) { shared_.approaches[is_inner].set(event_.hits, is_inner); });
    const u32 seeds = args_.raised_rows[block_.index()].count;
    HX_SHORT_LOOP
    for (u32 first = 0; first < seeds; first += LONG_DRAFTS) {
      const u32 count = lesser(seeds - first, LONG_DRAFTS);
      if (!for_rows_within(block_, budget_, count, [&](Rows i) { draft(i, shifted(i, first)); })) return false;
      if (event_.has_ut_hits() &&
          !UtWitness<Block>(block_, args_.upstream, drafts_, shared_.evidence, trials_, budget_).hear(count)) {
        return false;
      }
      for_rows(block_, 0, count, [&](Rows i) { keep_if_good(i); });
    }
    if (block_.thread() == 0) args_.candidate_counts[block_.index()] = shared_.candidates;
    return shared_.candidates <= room();
  }

 private:
  HX_DEVICE u32 room() const { return LONG_CANDIDATES_PER_TRACK * greater(event_.tracks.count, LONG_LEAST_TRACKS); }

  HX_DEVICE void draft(Rows i, Rows place) {
    budget_.spend_if(present(i), 32u);
    const FibreHits& hits = event_.hits;
    const Raised raised =
        Shelf<Raised>(args_.raised + args_.raised_rows[block_.index()].begin, event_.raised_room())[place];
    const Seed& seed = raised.seed;
    const Path path = event_.path_of(seed);
    Segment segment(hits, path,
                    select(high_part(raised.more) != 0u, curve_of(hits, shared_.approaches[1], seed),
                           curve_of(hits, shared_.approaches[0], seed)));
    segment.raise(Rise{raised.more}.height());
    Reals evidence;
    store(drafts_, i,
          draft_of(present(i), segment, path, seed, event_.exit_of(seed.track()), hits, args_.cuts, args_.pass,
                   evidence, budget_));
    store(shared_.evidence, i, Evidence::of(event_.has_ut_hits() ? evidence : Reals(WITHOUT_UT), 0u).bits);
  }

  HX_DEVICE void keep_if_good(Rows i) {
    Lanes<LongCandidate> candidate = load_as<Draft>(drafts_, i).candidate;
    const Truths is_draft = present(i) && candidate.quality != NO_DRAFT;
    candidate.quality += Evidence{load(shared_.evidence, i)}.value();
    candidate.track |= rank_of(candidate.quality) << 16;
    const Truths is_kept = is_draft && candidate.quality >= args_.cuts.min_quality;
    const Wholes place = take_places(block_, shared_.candidates, is_kept) + sum_before(one_if(is_kept));
    store_if(is_kept && place < room(), candidates(), place, candidate);
  }

  Block block_;
  const LongFindArgs& args_;
  const LongEvent& event_;
  ChooseShared& shared_;
  LongDraft* drafts_;
  List<Wholes> trials_;
  Budget budget_;
};

template <class Block>
HX_DEVICE void choose_long(Block block, const LongFindArgs& args, ChooseShared& shared) {
  const LongEvent event(args, block.index());
  clear_rows(block, args.out.table);
  if (!event.is_searched(block) || args.raised_rows[block.index()].begin == NONE) return;
  Drafter<Block> drafter(block, args, event, shared);
  if (!drafter.run()) return mark(block, args.batch, FAULT_OF_SEARCH);

  // The room of the seeds now serves for claims on the hits.
  const Part<u32> accepted = event.by_track(args.accepted);
  hold_contest(block, event.hits, event.by_hit(args.seeds), event.by_track(args.track_claims), accepted,
               drafter.candidates(), shared.candidates,
               args.pass == 0 ? greater(SURE_QUALITY, args.cuts.min_quality) : args.cuts.min_quality);
  if (args.pass == 0) return;
  write_rows(
      block, args.batch, args.out.table, event.tracks.count, [&](Rows track) { return load(accepted, track) != NONE; },
      [&](Wholes track, Rows row) {
        write_track(args, block.index(), event.hits, load(drafter.candidates(), load(accepted, track)), row);
      });
}

}  // namespace hx::tracks

HX_KERNEL(choose_long_tracks, hx::tracks::choose_long, hx::LongFindArgs, hx::tracks::ChooseShared)
