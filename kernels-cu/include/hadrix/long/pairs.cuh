// Finds the seeds of long tracks among all pairs of hits in the SciFi's last and first station. Lengths are in mm.
//
// A hit in the last station fixes the turn, and with it a window in the first. Those two hits fix the whole curve, and
// a bitmap tells whether the other x layers may have hits on it. This is most of the search's work.
#pragma once
#include "hadrix/long/occupancy.cuh"
#include "hadrix/long/plan.cuh"
#include "hadrix/long/seeds.cuh"
#include "hadrix/pile.cuh"

namespace hx::tracks {

HX_DEVICE Lanes<LongFunnel> funnel_of(Truths has_one, Wholes track, const Plan& plan, const FibreHits& hits,
                                      const Approach& approach, Budget& budget) {
  const Path& path = plan.path;
  const float last_s = approach.last_s, first_s = approach.first_s;
  // The share of a miss at the kink that shows in the first station.
  const Reals share = (last_s - first_s) / (path.lever + last_s);
  Lanes<LongFunnel> funnel{};
  funnel.track = track;
  funnel.tx = path.tx;
  funnel.curvature = curvature(path.ty);
  funnel.straight = path.x + path.tx * last_s;
  funnel.inverse_arm = 1.0f / path.arm(last_s);
  funnel.centre = path.x + path.tx * first_s + share * plan.miss;
  funnel.arm = path.arm(first_s) + share * plan.miss_per_turn;
  // How far the miss may be from what it should be. The last term allows for the parametrisation.
  funnel.reach[0] = share * (1.0f + 3.0f * plan.miss_error);
  funnel.reach[1] = share * 3.3f * plan.miss_spread;
  funnel.reach[2] = share * 50.0f;
  funnel.lenient[0] = path.lenient.low;
  funnel.lenient[1] = path.lenient.high;

  const Reals y_margin = 0.5f * path.y_reach(greater(-plan.turns.low, plan.turns.high));
  HX_UNROLL
  for (u32 half = 0; half < 2; ++half) {
    const u32 zone = 2 * approach.last() + half;
    Reals unused;
    const Wholes begin = hits.first_from(has_one, zone, path.x_at(last_s, plan.turns.low), unused, budget);
    const Wholes end = hits.first_from(has_one, zone, path.x_at(last_s, plan.turns.high), unused, budget);
    const Truths is_open = !plan.turns.is_empty() && (half != 0 ? path.y : -path.y) > -y_margin && begin < end;
    funnel.lasts[half] = select(is_open, packed(end, begin), 0u);
  }
  return funnel;
}

// A hit in the last station, and those in the first that are still to be tried with it.
struct Pairs {
  // The next of them. In place of the middle hit it has how many of the other four x layers must have one.
  Seed seed;
  // The others go up to this x.
  Reals high;
  Reals last_x;
  // In the occupancy's cells: the bow, and how far from the curve a hit in the middle station may be.
  Reals bow, reach;
};

// One squad's share of the search. Its methods are collective in the squad.
template <class Block>
class PairSearch {
 public:
  HX_DEVICE PairSearch(Block block, const FibreHits& hits, const Approach& approach, const Occupancy& occupancy,
                       Pile<Pairs>::Room& room, const List<Seed>& seeds, Budget& budget)
      : block_(block),
        hits_(hits),
        approach_(approach),
        occupancy_(occupancy),
        pile_(room),
        seeds_(seeds),
        budget_(budget) {}

  // Searches the funnels that next() gives, until that is null.
  template <class Next>
  HX_DEVICE void run(Next next) {
    const auto squad = block_.squad();
    LongFunnel funnel{};
    u32 half = 1, last = 0, end = 0;
    HX_SHORT_LOOP
    for (bool has_more = true; has_more || !pile_.is_empty();) {
      if (pile_.is_full() || !has_more) {
        pile_.take_turn(squad, [&](Truths has_one, Pairs& pairs) { return try_pair(has_one, pairs); });
      } else if (last < end) {
        const u32 stop = lesser(end, last + Pile<Pairs>::TURN);
        in_step(squad, last, stop, [&](Truths has_one, Rows hit) { open(has_one, funnel, half, hit); });
        last = stop;
      } else {
        if (half == 1) {
          // Neither an overflow nor a lack of steps leaves anything of this round.
          if (squad.any(budget_.is_spent() || seeds_.has_overflowed(block_))) return;
          const LongFunnel* const taken = next();
          has_more = taken != nullptr;
          if (!has_more) continue;
          funnel = *taken;
        }
        half ^= 1;
        const u32 lasts = half == 0 ? funnel.lasts[0] : funnel.lasts[1];
        last = lasts & 0xFFFF, end = lasts >> 16;
      }
    }
  }

 private:
  // Gives a hit in the last station its window in the first.
  HX_DEVICE void open(Truths has_one, const LongFunnel& funnel, u32 half, Rows last) {
    const Reals x = load(hits_.x, last);
    const Reals turn = Path::turn_by(x - funnel.straight, funnel.inverse_arm, funnel.tx), size = magnitude(turn);
    const Reals centre = funnel.centre + turn * (funnel.arm - kink_shift(funnel.tx, turn));
    const Reals reach = funnel.reach[0] + size * (funnel.reach[1] + size * funnel.reach[2]);
    Reals first_x;
    const Wholes first = hits_.first_from(has_one, 2 * approach_.first() + half, centre - reach, first_x, budget_);
    const Wholes wanted = select(Turns{funnel.lenient[0], funnel.lenient[1]}.has(turn), 2u, 3u);
    const Reals in_middle = clamp(Occupancy::CELLS_PER_MM * middle_reach(turn), 0.0f, Occupancy::MOST_REACH);
    const Pairs pairs{{Seed::head_of(funnel.track, half, last), packed(wanted, first)},
                      centre + reach,
                      x,
                      turn * (funnel.curvature * Occupancy::CELLS_PER_MM),
                      in_middle};
    pile_.push_if(block_.squad(), has_one && first_x <= pairs.high && !is_taken(x), pairs);
    budget_.spend_if(has_one, 1u);
  }

  // Tries the first pair, and returns whether there are more.
  HX_DEVICE Truths try_pair(Truths has_one, Pairs& pairs) {
    const Four firsts = load_four(hits_.x, pairs.seed.first());
    const Reals place = Occupancy::place_of(pairs.last_x),
                gap = (firsts.at[0] - pairs.last_x) * Occupancy::CELLS_PER_MM;
    const Reals outer_reach = 0.3f * pairs.reach + 0.35f * Occupancy::CELLS_PER_MM;
    const auto has = [&](u32 i, Reals reach) {
      const Reals there = approach_.crossings[i].at(place, gap, pairs.bow);
      return one_if(occupancy_.has_near(approach_.other(i), pairs.seed.half(), there, reach));
    };
    const Wholes in_middle = has(0, pairs.reach) + has(1, pairs.reach),
                 in_all = in_middle + has(2, outer_reach) + has(3, outer_reach);
    const Truths is_seed = has_one && in_middle != 0u && in_all >= pairs.seed.middle() && !is_taken(firsts.at[0]);
    seeds_.push_if(block_, is_seed, {pairs.seed.head, pairs.seed.first()});
    budget_.spend_if(has_one, 1u);
    pairs.seed.tail += 1;
    return has_one && firsts.at[1] <= pairs.high;
  }

  Block block_;
  const FibreHits& hits_;
  const Approach& approach_;
  const Occupancy& occupancy_;
  Pile<Pairs> pile_;
  const List<Seed>& seeds_;
  Budget& budget_;
};

}  // namespace hx::tracks
