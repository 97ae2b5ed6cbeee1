// The stages of one event's search for long tracks, from VELO tracks to candidates.
//
//   1. Pair hits of the last and the first station, and keep the pairs that the other x layers' bitmaps support.
//   2. Try each hit in the middle station with each such seed, and confirm the seed with the best.
//   3. Try each stereo hit there with each confirmed seed, and take y from the best.
//   4. Fit the seeds that are left, weigh their UT hits, and keep the good ones as candidates.
#pragma once
#include "hadrix/long/candidate.cuh"
#include "hadrix/long/pairs.cuh"

namespace hx::tracks {

// So many squads search for pairs.
constexpr u32 PAIR_SQUADS = 8;

struct SearchCounters {
  u32 spent, funnels, seeds, trials, candidates;
};

struct LongShared {
  Occupancy occupancy;
  Approach approach;
  Pile<Pairs>::Room piles[LANES == 1 ? PAIR_SQUADS : 1];
  u32 evidence[LONG_DRAFTS];
  SearchCounters counters;
};

template <class Block>
class LongSearch {
 public:
  // The counters must be 0.
  HX_DEVICE LongSearch(Block block, const LongFindArgs& args, const FibreHits& hits, LongShared& shared)
      : block_(block),
        args_(args),
        hits_(hits),
        shared_(shared),
        tracks_(args.upstream.tracks.rows[block.index()]),
        first_row_(args.hits.rows[block.index()].begin),
        seeds_(args.seeds + first_row_, room(), shared.counters.seeds),
        trials_(args.trials + LONG_TRIALS_PER_HIT * u64(first_row_), LONG_TRIALS_PER_HIT * room(),
                shared.counters.trials),
        budget_(shared.counters.spent, MAX_SEARCH_STEPS) {}

  HX_DEVICE u32 candidate_room() const { return LONG_CANDIDATES_PER_TRACK * greater(tracks_.count, LONG_LEAST_TRACKS); }

  HX_DEVICE LongCandidate* candidates() const {
    if (tracks_.count > LONG_LEAST_TRACKS) return args_.candidates + LONG_CANDIDATES_PER_TRACK * u64(tracks_.begin);
    return args_.spare_candidates + LONG_CANDIDATES_PER_TRACK * LONG_LEAST_TRACKS * u64(block_.index());
  }

  // Collective: adds a pass's candidates. Returns false if the event is too dense.
  HX_DEVICE bool run(u32 pass) {
    pass_ = pass;
    shared_.occupancy.build(block_, hits_);
    u32* const listed = args_.listed + tracks_.begin;
    const u32 count = list_where(block_, 0, tracks_.count, [&](Rows track) { return is_sought(track); }, listed);
    // Only the second pass starts from the inner layers too.
    HX_SHORT_LOOP
    for (u32 is_inner = 0; is_inner <= pass; ++is_inner) {
      for_each(block_, 0, 1, [&](u32) { shared_.approach.set(hits_, is_inner); });
      if (!for_rows_within(block_, budget_, count, [&](Rows i) { prepare(i, load(listed, i)); })) return false;
      if (!in_rounds(
              block_, budget_, count, FIRST_ROUND, seeds_, [&](u32 begin, u32 end) { find_seeds(begin, end); },
              [&](u32 seeds) { return complete(seeds); })) {
        return false;
      }
      block_.sync();
    }
    return shared_.counters.candidates <= candidate_room();
  }

 private:
  static constexpr u32 FIRST_ROUND = 256;

  // The seeds have a row for each hit, and for each row of the padding.
  HX_DEVICE u32 room() const { return hits_.count + ZONES_HIT_PADDING; }
  HX_DEVICE Part<u32> ratings() const { return {args_.ratings, first_row_}; }
  HX_DEVICE Shelf<Seed> confirmed() const { return {args_.confirmed + first_row_, room()}; }
  HX_DEVICE Path path_of(const Seed& seed) const {
    return load_as<Path>(Part<LongPath>(args_.paths, tracks_.begin), seed.track());
  }
  HX_DEVICE Line exit_of(Wholes track) const {
    return load(Part<const LineState>(args_.upstream.at_exit, tracks_.begin), track);
  }

  HX_DEVICE bool has_ut_hits() const {
    return args_.upstream.ut != nullptr && args_.upstream.ut_hits.counts[block_.index()] != 0;
  }

  HX_DEVICE Lanes<UtMatch> match_of(Wholes track) const {
    if (args_.matches == nullptr) return {};
    return load(Part<const UtMatch>(args_.matches, tracks_.begin), track);
  }

  HX_DEVICE Truths is_sought(Rows track) const {
    const Rows row = shifted(track, tracks_.begin);
    return is_forward(args_.upstream.tracks, row) && load(args_.accepted, row) == NONE &&
           (pass_ == 1 || match_of(track).hit_count != 0u);
  }

  HX_DEVICE void prepare(Rows i, Wholes track) {
    const Plan plan(Path::of(exit_of(track), hits_.dzdy()), match_of(track), has_ut_hits(), args_.cuts, pass_);
    store_if(present(i), Part<LongPath>(args_.paths, tracks_.begin), track, plan.path);
    store(Part<LongFunnel>(args_.funnels, tracks_.begin), i,
          funnel_of(present(i), track, plan, hits_, shared_.approach, budget_));
  }

  HX_DEVICE void find_seeds(u32 begin, u32 end) {
    for_each(block_, 0, 1, [&](u32) { shared_.counters.funnels = begin; });
    if (block_.squad_index() >= PAIR_SQUADS) return;
    const auto squad = block_.squad();
    PairSearch<Block>(block_, hits_, shared_.approach, shared_.occupancy, shared_.piles[block_.squad_index()], seeds_,
                      budget_)
        .run([&] {
          const u32 taken = squad.broadcast(squad.thread() == 0 ? block_.add(&shared_.counters.funnels, 1) : 0);
          return taken < end ? args_.funnels + tracks_.begin + taken : nullptr;
        });
  }

  // Collective: gives each of `count` seeds the greatest rate(whether the lane has one, seed, hit) among the hits that
  // list(whether the lane has one, seed, visit) names, or 0.
  template <class Seeds, class ListHits, class Rate>
  HX_DEVICE bool rate_all(const Seeds& seeds, u32 count, ListHits list, Rate rate) {
    const auto list_trials = [&](u32 begin, u32 end) {
      visit_rows(block_, begin, end, [&](Rows i) {
        store(ratings(), i, 0u);
        list(present(i), seeds[i],
             [&](Truths has_one, Wholes hit) { trials_.push_if(block_, has_one, packed(i, hit)); });
      });
    };
    return in_rounds(block_, budget_, count, MOST_AT_ONCE, trials_, list_trials, [&](u32 trials) {
      return for_rows_within(block_, budget_, trials, [&](Rows i) {
        budget_.spend_if(present(i), 8u);
        const Wholes trial = trials_[i], rating = rate(present(i), seeds[high_part(trial)], low_part(trial));
        for_each_lane(present(i) && rating != 0u,
                      [&](auto lane) { block_.keep_max(&ratings()[lane(trial) >> 16], lane(rating)); });
      });
    });
  }

  // Collective: makes candidates of seeds. Returns false if the event is too dense.
  HX_DEVICE bool complete(u32 count) {
    const Approach& approach = shared_.approach;
    const auto list_middles = [&](Truths has_one, const Seed& seed, auto visit) {
      for_each_middle(has_one, hits_, approach, path_of(seed), seed, budget_, visit);
    };
    const auto rate_middle = [&](Truths has_one, const Seed& seed, Wholes hit) {
      return Support::of(has_one, hits_, approach, path_of(seed), seed, hit, budget_).bits;
    };
    if (!rate_all(seeds_, count, list_middles, rate_middle)) return false;
    const auto support_of = [&](Rows i) { return Support{load(ratings(), i)}; };
    count = rank_where(
        block_, 0, count, [&](Rows i) { return support_of(i).is_enough(); },
        [&](Rows i, Truths kept, u32 before) {
          confirmed().put_if(kept, before, seeds_[i].confirmed(support_of(i).hit(), support_of(i).missing()));
        });

    const auto list_stereo = [&](Truths has_one, const Seed& seed, auto visit) {
      const Path path = path_of(seed);
      Segment(hits_, approach, path, seed).for_each_stereo_hit(has_one, budget_, visit);
    };
    const auto rate_stereo = [&](Truths has_one, const Seed& seed, Wholes hit) {
      const Path path = path_of(seed);
      return Segment(hits_, approach, path, seed).rise_to(has_one, hit, seed.missing(), budget_).bits;
    };
    if (!rate_all(confirmed(), count, list_stereo, rate_stereo)) return false;

    // The list of seeds is free again.
    u32* const raised = reinterpret_cast<u32*>(args_.seeds + first_row_);
    count = list_where(block_, 0, count, [&](Rows i) { return load(ratings(), i) != 0u; }, raised);
    HX_SHORT_LOOP
    for (u32 first = 0; first < count; first += LONG_DRAFTS) {
      if (!add_candidates(raised + first, lesser(count - first, LONG_DRAFTS))) return false;
    }
    return true;
  }

  // Collective. `raised` are places among the confirmed seeds.
  HX_DEVICE bool add_candidates(const u32* raised, u32 count) {
    LongDraft* const drafts = args_.drafts + LONG_DRAFTS * u64(block_.index());
    const bool is_affordable = for_rows_within(block_, budget_, count, [&](Rows i) {
      budget_.spend_if(present(i), 32u);
      const Wholes place = load(raised, i);
      const Seed seed = confirmed()[place];
      const Path path = path_of(seed);
      Segment segment(hits_, shared_.approach, path, seed);
      segment.raise(Rise{load(ratings(), place)}.height());
      Reals evidence;
      store(drafts, i,
            draft_of(present(i), segment, path, seed, exit_of(seed.track()), hits_, args_.cuts, pass_, evidence,
                     budget_));
      store(shared_.evidence, i, Evidence::of(has_ut_hits() ? evidence : Reals(WITHOUT_UT), 0u).bits);
    });
    if (!is_affordable) return false;
    if (has_ut_hits() &&
        !UtWitness<Block>(block_, args_.upstream, drafts, shared_.evidence, trials_, budget_).hear(count)) {
      return false;
    }
    for_rows(block_, 0, count, [&](Rows i) {
      Lanes<LongCandidate> candidate = load_as<Draft>(drafts, i).candidate;
      const Truths is_draft = present(i) && candidate.quality != NO_DRAFT;
      candidate.quality += Evidence{load(shared_.evidence, i)}.value();
      candidate.track |= rank_of(candidate.quality) << 16;
      const Truths is_kept = is_draft && candidate.quality >= args_.cuts.min_quality;
      if (!any(is_kept)) return;
      const Wholes place = block_.add(&shared_.counters.candidates, count_of(is_kept)) + sum_before(one_if(is_kept));
      store_if(is_kept && place < candidate_room(), candidates(), place, candidate);
    });
    return true;
  }

  Block block_;
  const LongFindArgs& args_;
  const FibreHits& hits_;
  LongShared& shared_;
  Span tracks_;
  u32 first_row_, pass_ = 0;
  List<Seed> seeds_;
  List<Wholes> trials_;
  Budget budget_;
};

}  // namespace hx::tracks
