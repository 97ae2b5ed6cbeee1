// Follows VELO tracks through the magnet into the SciFi.
//
// The first pass takes the tracks that have UT hits, and looks only near the momentum that those give. The second takes
// the tracks that are left, at any momentum, among the hits that are left. Each has three stages:
//   1. Pair hits of the last and the first station, and keep the pairs that the other x layers' bitmaps support.
//   2. Try each hit in the middle station with each such seed, and confirm the seed with the best.
//   3. Try each stereo hit there with each confirmed seed, and take y from the best.
//
// Launch: one block per event, any block size; PAIR_SQUADS warps search for pairs.
// Reads:  the VELO tracks at their last hits, their matches in the UT, and the SciFi's hits (mm, MeV).
// Writes: the pass's seeds, in no fixed order, for choose_long_tracks.
// An event beyond LONG_MAX_VELO_TRACKS, MAX_SEARCH_STEPS or the room for seeds is marked.
#include "hadrix/long/event.cuh"
#include "hadrix/long/pairs.cuh"

namespace hx::tracks {

constexpr u32 PAIR_SQUADS = 8;

struct SeedShared {
  PairTables tables;
  Pile<Pairs>::Room piles[LANES == 1 ? PAIR_SQUADS : 1];
  struct {
    u32 spent, funnels, seeds, trials, raised;
  } counters;
};

template <class Block>
class Seeder {
 public:
  HX_DEVICE Seeder(Block block, const LongFindArgs& args, const LongEvent& event, SeedShared& shared, u32 first_raised)
      : block_(block),
        args_(args),
        event_(event),
        hits_(event.hits),
        shared_(shared),
        approach_(shared.tables.approach),
        seeds_(event.list_in<Seed>(args.seeds, 1, shared.counters.seeds)),
        trials_(event.list_in<Wholes>(args.trials, LONG_TRIALS_PER_HIT, shared.counters.trials)),
        raised_(args.raised + first_raised, event.raised_room(), shared.counters.raised),
        budget_(shared.counters.spent, MAX_SEARCH_STEPS) {}

  // Collective: returns false if the event is too dense.
  HX_DEVICE bool run() {
    if (block_.thread() == 0) shared_.counters = {};
    if (args_.pass == args_.first_pass) {
      if (block_.thread() == 0) args_.candidate_counts[block_.index()] = 0;
      visit_rows(block_, 0, event_.tracks.count,
                 [&](Rows track) { store(event_.by_track(args_.accepted), track, NONE); });
      hits_.flatten(block_);
    }
    u32* const listed = args_.listed + event_.tracks.begin;
    const u32 count = list_where(block_, 0, event_.tracks.count, [&](Rows track) { return is_sought(track); }, listed);
    // Only the second pass starts from the inner layers too.
    HX_SHORT_LOOP
    for (u32 is_inner = 0; is_inner <= args_.pass; ++is_inner) {
      for_each(block_, 0, 1, [&](u32) { shared_.tables.approach.set(hits_, is_inner); });
      shared_.tables.occupancy.build(block_, hits_, approach_);
      shared_.tables.firsts.build(block_, hits_, approach_, event_.by_hit(args_.firsts));
      const auto find = [&](u32 begin, u32 end) { find_seeds(begin, end); };
      if (!for_rows_within(block_, budget_, count, [&](Rows i) { prepare(i, load(listed, i)); }) ||
          !in_rounds(block_, budget_, count, FIRST_ROUND, seeds_, find, [&](u32 seeds) { return complete(seeds); })) {
        return false;
      }
      block_.sync();
    }
    if (block_.thread() == 0) args_.raised_rows[block_.index()].count = shared_.counters.raised;
    return !raised_.has_overflowed(block_);
  }

 private:
  static constexpr u32 FIRST_ROUND = 256;

  HX_DEVICE Part<u32> ratings() const { return event_.by_hit(args_.ratings); }
  HX_DEVICE Shelf<Seed> confirmed() const { return {&event_.by_hit(args_.confirmed)[0], event_.room()}; }

  HX_DEVICE Lanes<UtMatch> match_of(Wholes track) const {
    if (args_.matches == nullptr) return {};
    return load(event_.by_track(args_.matches), track);
  }

  HX_DEVICE Truths is_sought(Rows track) const {
    const Rows row = shifted(track, event_.tracks.begin);
    return is_forward(args_.upstream.tracks, row) && load(args_.accepted, row) == NONE &&
           (args_.pass == 1 || match_of(track).hit_count != 0u);
  }

  HX_DEVICE void prepare(Rows i, Wholes track) {
    const Plan plan(Path::of(event_.exit_of(track), hits_.dzdy()), match_of(track), event_.has_ut_hits(), args_.cuts,
                    args_.pass);
    store_if(present(i), event_.by_track(args_.paths), track, plan.path);
    store(event_.by_track(args_.funnels), i, funnel_of(present(i), track, plan, hits_, approach_, budget_));
  }

  HX_DEVICE void find_seeds(u32 begin, u32 end) {
    for_each(block_, 0, 1, [&](u32) { shared_.counters.funnels = begin; });
    if (block_.squad_index() >= PAIR_SQUADS) return;
    const auto squad = block_.squad();
    PairSearch<Block> pairs(block_, hits_, shared_.tables, event_.by_hit(args_.firsts),
                            shared_.piles[block_.squad_index()], seeds_);
    // Neither an overflow nor a lack of steps leaves anything of this round.
    HX_SHORT_LOOP
    while (pairs.steps <= MAX_SEARCH_STEPS) {
      const bool takes = squad.thread() == 0 && !seeds_.has_overflowed(block_);
      const u32 taken = squad.broadcast(takes ? block_.increment(&shared_.counters.funnels) : NONE);
      if (taken >= end) break;
      pairs.search(LongFunnel(event_.by_track(args_.funnels)[taken]));
    }
    pairs.finish();
    if (squad.thread() == 0) budget_.spend(pairs.steps);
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

  // Collective: the second and third stages. Returns false if the event is too dense.
  HX_DEVICE bool complete(u32 count) {
    const auto list_middles = [&](Truths has_one, const Seed& seed, auto visit) {
      for_each_middle(has_one, hits_, approach_, event_.path_of(seed), seed, budget_, visit);
    };
    const auto rate_middle = [&](Truths has_one, const Seed& seed, Wholes hit) {
      return Support::of(has_one, hits_, approach_, event_.path_of(seed), seed, hit, budget_).bits;
    };
    if (!rate_all(seeds_, count, list_middles, rate_middle)) return false;
    const auto support_of = [&](Rows i) { return Support{load(ratings(), i)}; };
    count = rank_where(
        block_, 0, count, [&](Rows i) { return support_of(i).is_enough(); },
        [&](Rows i, Truths kept, u32 before) {
          confirmed().put_if(kept, before, seeds_[i].confirmed(support_of(i).hit(), support_of(i).missing()));
        });

    const auto list_stereo = [&](Truths has_one, const Seed& seed, auto visit) {
      const Path path = event_.path_of(seed);
      Segment(hits_, path, curve_of(hits_, approach_, seed)).for_each_stereo_hit(has_one, budget_, visit);
    };
    const auto rate_stereo = [&](Truths has_one, const Seed& seed, Wholes hit) {
      const Path path = event_.path_of(seed);
      return Segment(hits_, path, curve_of(hits_, approach_, seed)).rise_to(has_one, hit, seed.missing(), budget_).bits;
    };
    if (!rate_all(confirmed(), count, list_stereo, rate_stereo)) return false;
    for_rows(block_, 0, count, [&](Rows i) {
      const Wholes rise = load(ratings(), i);
      raised_.push_if(block_, present(i) && rise != 0u, {confirmed()[i], packed(approach_.is_inner, low_part(rise))});
    });
    return true;
  }

  Block block_;
  const LongFindArgs& args_;
  const LongEvent& event_;
  const FibreHits& hits_;
  SeedShared& shared_;
  const Approach& approach_;
  List<Seed> seeds_;
  List<Wholes> trials_;
  List<Raised> raised_;
  Budget budget_;
};

template <class Block>
HX_DEVICE void seed_long(Block block, const LongFindArgs& args, SeedShared& shared) {
  const LongEvent event(args, block.index());
  if (!event.is_searched(block)) return;
  if (event.tracks.count > LONG_MAX_VELO_TRACKS || event.hits.count > FibreHits::MOST_HITS) {
    return mark(block, args.batch, FAULT_OF_SEARCH);
  }
  const bool is_first = args.pass == args.first_pass;
  const u32 first_raised = is_first ? take_rows(block, args.batch, args.raised_pool, event.raised_room())
                                    : args.raised_rows[block.index()].begin;
  if (is_first && block.thread() == 0) args.raised_rows[block.index()] = {first_raised, 0};
  if (first_raised == NONE) return;
  if (!Seeder<Block>(block, args, event, shared, first_raised).run()) mark(block, args.batch, FAULT_OF_SEARCH);
}

}  // namespace hx::tracks

HX_KERNEL(seed_long_tracks, hx::tracks::seed_long, hx::LongFindArgs, hx::tracks::SeedShared)
