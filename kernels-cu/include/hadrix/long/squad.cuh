// One squad's share of the search for long tracks: from pairs of hits to seeds.
#pragma once
#include "hadrix/long/segment.cuh"

namespace hx::tracks {

struct Confirmed {
  Seed seed;
  u32 x_hits;
};

struct SquadRoom {
  PileRoom<Pairs> pairs;
  PileRoom<Seed> seeds;
  PileRoom<Confirmed> confirmed;
};

// What the squads of a block have in common. It belongs in shared memory.
struct LongCommons {
  Occupancy occupancy;
  Crossing crossings[Approach::COUNT][Crossing::LAYERS];
  // How many of the listed tracks have been taken.
  u32 taken;
};

template <class Block>
class LongSquad {
 public:
  // It searches for `listed` tracks, whose numbers index `paths`.
  HX_DEVICE LongSquad(Block block, const FibreHits& hits, LongCommons& commons, SquadRoom& room, Part<LongPath> paths,
                      Part<u32> listed, u32 count, Budget& budget)
      : block_(block),
        hits_(hits),
        commons_(commons),
        paths_(paths),
        listed_(listed),
        count_(count),
        budget_(budget),
        pairs_(room.pairs),
        seeds_(room.seeds),
        confirmed_(room.confirmed) {}

  // Collective in the squad: calls found(seed) for each seed that the stereo layers support.
  template <class Found>
  HX_DEVICE void search(Found found) {
    const auto squad = block_.squad();
    HX_SHORT_LOOP
    for (bool is_done = false; !is_done && budget_.allows_more(block_);) {
      is_done = make_seeds();
      // Whether a stage runs: when it has a turn's items, or when no more will come.
      const auto is_due = [&](const auto& pile) { return pile.is_full() || (is_done && !pile.is_empty()); };
      if (is_due(seeds_)) {
        seeds_.take_turn(squad, [&](bool has_one, Seed seed) {
          const u32 x_hits = has_one ? confirm(hits_, path_of(seed.search), seed, budget_) : 0;
          confirmed_.push_if(squad, x_hits != 0, Confirmed{seed, x_hits});
        });
      }
      is_done &= seeds_.is_empty();
      if (is_due(confirmed_)) {
        confirmed_.take_turn(squad, [&](bool has_one, const Confirmed& item) {
          const Path path = path_of(item.seed.search);
          float rise = 0.0f;
          if (has_one && Segment(hits_, path, item.seed).find_rise(item.x_hits, rise, budget_))
            found(item.seed.with_rise(rise));
        });
      }
      is_done &= confirmed_.is_empty();
    }
  }

 private:
  // The budget is asked again after this many turns.
  static constexpr u32 TURNS_AT_ONCE = 256;

  HX_DEVICE Path path_of(Search search) const { return Path(paths_[search.track()]); }

  // Works until the pile of seeds is full, or for a while. Returns true if no more will come.
  HX_DEVICE bool make_seeds() {
    const auto squad = block_.squad();
    u32 turns = 0;
    const auto may_go_on = [&] { return ++turns < TURNS_AT_ONCE && !seeds_.is_full(); };
    HX_SHORT_LOOP
    do {
      const bool has_lasts = next_search();
      if (!has_lasts && pairs_.is_empty()) return true;
      const Funnel funnel(hits_, path_of(search_), search_);
      HX_SHORT_LOOP
      do {
        if (has_lasts && !pairs_.is_full()) {
          take_turn(squad, lasts_, [&](bool has_one, u32 last) {
            Pairs pairs;
            pairs_.push_if(squad, funnel.open(hits_, last, pairs) && has_one, pairs);
            budget_.spend(has_one);
          });
        }
        if (!has_lasts || pairs_.is_full()) try_pairs();
      } while ((has_lasts ? lasts_.count != 0 : !pairs_.is_empty()) && may_go_on());
    } while (may_go_on());
    return false;
  }

  // Once a search has no more hits to start from, moves on to one that has. Returns false if none is left.
  HX_DEVICE bool next_search() {
    HX_SHORT_LOOP
    while (has_more_ && lasts_.count == 0) {
      if (search_.approach().bits + 1 < Approach::COUNT) {
        ++search_.bits;
      } else {
        const u32 task = take_task(block_, &commons_.taken);
        has_more_ = task < count_;
        if (!has_more_) break;
        search_.bits = u16(listed_[task] * Approach::COUNT);
      }
      const LongPath& path = paths_[search_.track()];
      lasts_ = {path.first_hits[search_.approach().bits], path.hit_counts[search_.approach().bits]};
    }
    return has_more_;
  }

  // Tries the first pair of each, and puts back those that have more.
  HX_DEVICE void try_pairs() {
    const auto squad = block_.squad();
    pairs_.take_turn(squad, [&](bool has_one, Pairs pairs) {
      const Crossing* const crossings = commons_.crossings[pairs.search.approach().bits];
      const bool is_seed =
          has_one && is_supported(hits_, commons_.occupancy, crossings, paths_[pairs.search.track()].ty, pairs);
      seeds_.push_if(squad, is_seed, Seed{pairs.search, pairs.last, pairs.first, u16(NO_HIT)});
      const bool has_more = has_one && ++pairs.first < crossings->zone_end && hits_.x[pairs.first] <= pairs.high;
      pairs_.push_if(squad, has_more, pairs);
      budget_.spend(has_one);
    });
  }

  Block block_;
  const FibreHits& hits_;
  LongCommons& commons_;
  Part<LongPath> paths_;
  Part<u32> listed_;
  u32 count_;
  Budget& budget_;
  Search search_{Approach::COUNT - 1};
  // The hits that it is still to start from.
  Span lasts_{0, 0};
  bool has_more_ = true;
  Pile<Pairs> pairs_;
  Pile<Seed> seeds_;
  Pile<Confirmed> confirmed_;
};

}  // namespace hx::tracks
