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
  // As a Seed's, whose top bits say in how many of the other four x layers a hit may be missing.
  Wholes head;
  // As FirstHits::between gives them.
  Wholes firsts;
  Reals last_x;
  // The upper halves of two floats, in cells: the bow, and how far from the curve a hit in the middle station may be.
  Wholes bow_and_reach;
};

// What the squads that search for pairs have in common. It belongs in shared memory.
struct PairTables {
  Approach approach;
  Occupancy occupancy;
  FirstHits firsts;
};

// One squad's share of the search. Its methods are collective in the squad.
template <class Block>
class PairSearch {
 public:
  // `firsts` is the list of the tables' FirstHits.
  HX_DEVICE PairSearch(Block block, const FibreHits& hits, const PairTables& tables, Part<u64> firsts,
                       Pile<Pairs>::Room& room, const List<Seed>& seeds)
      : block_(block), x_(hits.x), tables_(tables), firsts_(firsts), pile_(room), seeds_(seeds) {}

  // The hits and the pairs that it has tried.
  u32 steps = 0;

  HX_DEVICE void search(const LongFunnel& funnel) {
    HX_SHORT_LOOP
    for (u32 half = 0; half < 2; ++half) {
      const u32 lasts = half == 0 ? funnel.lasts[0] : funnel.lasts[1];
      steps += (lasts >> 16) - (lasts & 0xFFFF);
      in_step(block_.squad(), lasts & 0xFFFF, lasts >> 16, [&](Truths has_one, Rows hit) {
        open(has_one, funnel, half, hit);
        HX_SHORT_LOOP
        while (pile_.is_full() && steps <= MAX_SEARCH_STEPS) take_turn();
        if (steps > MAX_SEARCH_STEPS) pile_.clear();
      });
    }
  }

  HX_DEVICE void finish() {
    HX_SHORT_LOOP
    while (!pile_.is_empty()) take_turn();
  }

 private:
  HX_DEVICE void take_turn() {
    steps += pile_.take_turn(block_.squad(), [&](Truths has_one, Pairs& pairs) { return try_pair(has_one, pairs); });
  }

  // Gives a hit in the last station its window in the first.
  HX_DEVICE void open(Truths has_one, const LongFunnel& funnel, u32 half, Rows last) {
    const Reals x = load(x_, last);
    const Reals turn = Path::turn_by(x - funnel.straight, funnel.inverse_arm, funnel.tx), size = magnitude(turn);
    const Reals centre = fused(turn, funnel.arm - kink_shift(funnel.tx, turn), funnel.centre);
    const Reals reach = fused(size, fused(size, funnel.reach[2], funnel.reach[1]), funnel.reach[0]);
    const Wholes firsts = tables_.firsts.between(half, centre - reach, centre + reach);
    const Wholes may_miss = select(Turns{funnel.lenient[0], funnel.lenient[1]}.has(turn), 2u << 30, 1u << 30);
    const Reals bow = turn * (funnel.curvature * Place::CELLS_PER_MM);
    const Reals in_middle = clamp(Place::CELLS_PER_MM * middle_reach(turn), 0.0f, Occupancy::MOST_REACH);
    const Wholes bow_and_reach = (bit_cast<Wholes>(bow) & 0xFFFF0000u) | high_part(bit_cast<Wholes>(in_middle));
    pile_.push_if(block_.squad(), both(both(has_one, low_part(firsts) < high_part(firsts)), !is_taken(x)),
                  {Seed::head_of(funnel.track, half, last) | may_miss, firsts, x, bow_and_reach});
  }

  // Tries the first pair, and returns whether there are more.
  HX_DEVICE Truths try_pair(Truths has_one, Pairs& pairs) {
    const auto first = load_as<FirstHits::Entry>(firsts_, low_part(pairs.firsts));
    const Seed seed{pairs.head, first.hit};
    const Reals bow = bit_cast<Reals>(pairs.bow_and_reach), reach = bit_cast<Reals>(pairs.bow_and_reach << 16);
    const Reals last = Place::of(0, pairs.last_x).cells + select(seed.half() != 0u, float(Place::CELLS), 0.0f);
    const Reals gap = (first.x - pairs.last_x) * Place::CELLS_PER_MM;
    const auto missing = [&](u32 one, Reals half_width) {
      const auto has = [&](u32 i) {
        const Place from{tables_.approach.crossings[i].at(last - half_width, gap, bow)};
        return tables_.occupancy.has_in(i, from, Occupancy::Width::of(2.0f * half_width));
      };
      return one_if(!has(one)) + one_if(!has(one + 1));
    };
    const Wholes in_middle = missing(0, reach), outside = missing(2, fused(0.3f, reach, 0.35f * Place::CELLS_PER_MM));
    const Truths is_seed = has_one && in_middle != 2u && in_middle + outside <= seed.missing();
    seeds_.push_if(block_, is_seed, {seed.head & ~(3u << 30), seed.tail});
    pairs.firsts += 1;
    return has_one && low_part(pairs.firsts) < high_part(pairs.firsts);
  }

  Block block_;
  Part<float> x_;
  const PairTables& tables_;
  Part<u64> firsts_;
  Pile<Pairs> pile_;
  const List<Seed>& seeds_;
};

}  // namespace hx::tracks
