// The second pass of the track search, over the hits that the sweep leaves.
//
// These are few, so it can afford wide windows and gaps: for decay products, slow particles and tracks of only three
// hits. Few of them are on tracks, so a sweep would save little, and all layers are searched at once instead:
//   1. Find the best seed that ends in each hit.
//   2. Follow every seed to its end, and let the track claim its hits. A longer track beats a shorter.
//   3. Keep each track that holds the claims to its seed.
#pragma once
#include "hadrix/velo/sweep.cuh"

namespace hx::velo {

constexpr u32 LEFTOVER_BINS = VELO_LAYERS * LooseCuts::BINS;

template <class Block>
class Leftovers {
 public:
  // `bin_starts` has room for LEFTOVER_BINS + 1 entries.
  HX_DEVICE Leftovers(Block block, const VeloFindArgs& args, Span rows, FindCounters& counters, u16* bin_starts)
      : block_(block),
        args_(args),
        rows_(rows),
        counters_(counters),
        bin_starts_(bin_starts),
        hits_(args.leftovers, rows.begin),
        best_seeds_{args.claims, rows.begin},
        claims_{args.ranks, rows.begin},
        finder_(block, args, rows, counters, hits_.positions(), hits_.positions(), bin_starts) {}

  // Collective. Returns false if the event is too dense.
  HX_DEVICE bool run() {
    if (block_.thread() == 0) counters_.pairs[0] = counters_.pairs[1] = 0;
    const u32 count = gather();
    for_each(block_, 0, count, [&](u32 hit) {
      best_seeds_[hit] = Seed::NO_SEED;
      claims_[hit] = 0;
    });
    finder_.find_seeds(
        0, count, [&](auto hit) { return each(hit, [&](u32 i) { return layer_of(i); }); },
        [&](u32 score, u32 first, u32 middle, u32 last) {
          block_.keep_min(&best_seeds_[last], Seed::make(0, score, first, middle, last).bits);
        });

    u32* const lasts = args_.seeds + rows_.begin;
    const u32 seeds = list_where(block_, count, [&](u32 hit) { return best_seeds_[hit] != Seed::NO_SEED; }, lasts);
    for_each(block_, 0, seeds, [&](u32 i) { claim_hits(lasts[i]); });
    for_each(block_, 0, seeds, [&](u32 i) { keep_if_claimed(lasts[i]); });
    return !finder_.too_dense();
  }

 private:
  // From the top, a claim has the track's length (6 bits), how good its seed is (10) and the seed's last hit (16).
  static constexpr u32 LENGTH_SHIFT = 26;
  static_assert(2 * VELO_LAYERS < 1u << (32 - LENGTH_SHIFT), "a track has at most two hits in a layer");

  // A leftover's `id` is its layer above its row in the event.
  HX_DEVICE u32 layer_of(u32 hit) const { return hits_.id[hit] >> 16; }
  HX_DEVICE u32 in_event(u32 hit) const { return hits_.id[hit] & 0xFFFF; }

  // Collective: copies the free hits in order, makes their coarser table of bins, and returns their number.
  HX_DEVICE u32 gather() const {
    const Hits all(args_.hits.columns, rows_.begin);
    const Part<float> free_x{args_.free_x, rows_.begin};
    u32* const ranks = args_.ranks + rows_.begin;
    // The end of the hits has a rank too, in their padding.
    for_each(block_, 0, rows_.count + 1, [&](u32 i) { ranks[i] = i < rows_.count && free_x[i] != TAKEN; });
    const u32 count = scan_in_place(block_, ranks, rows_.count + 1);
    for (u32 i = block_.thread(); i < rows_.count; i += block_.size()) {
      // For a lone thread, a copy that the next free hit overwrites costs less than the test.
      if (!Block::ONE_THREAD && ranks[i] == ranks[i + 1]) continue;
      const u32 sensor = all.id[i] >> VELO_ID_SENSOR_SHIFT & 0xFF;
      hits_.set(ranks[i], {all.x[i], all.y[i], all.z[i], layer_of_sensor(sensor) << 16 | i});
    }
    const u16* const all_starts = bin_starts_of(args_.hits, block_.index());
    for (u32 bin = block_.thread(); bin <= LEFTOVER_BINS; bin += block_.size()) {
      bin_starts_[bin] = u16(ranks[all_starts[bin * (VELO_PHI_BINS / LooseCuts::BINS)]]);
    }
    block_.sync();
    return count;
  }

  // Calls visit(hit) for the hits of the seed that ends in `last`, and then for those that extend it. Returns their
  // number. Given that number as `known`, it does not search beyond them.
  template <class Visit>
  HX_DEVICE u32 for_each_hit(u32 last, u32 known, Visit visit) const {
    const Seed seed{best_seeds_[last]};
    visit(seed.first());
    visit(seed.middle());
    visit(last);
    Line line = finder_.line_between(seed.middle(), last);
    u32 count = 3;
    HX_SHORT_LOOP
    for (u32 layer = layer_of(last), misses = 0; layer-- > 0 && misses <= LooseCuts::MISSES && count < known;) {
      const NearLine query = finder_.ahead_of(line, layer);
      if (query.ended) break;
      const Extension next = finder_.extend(query, [&](auto match) { search(hits_.positions(), query, match); });
      misses = next.hit == NONE ? misses + 1 : 0;
      if (next.hit != NONE) visit(next.hit);
      if (next.twin != NONE) visit(next.twin);
      count += (next.hit != NONE) + (next.twin != NONE);
      line = next.line;
    }
    return count;
  }

  HX_DEVICE void claim_hits(u32 last) const {
    const u32 length = for_each_hit(last, NONE, [](u32) {});
    const u32 score = Seed{best_seeds_[last]}.score();
    if (length == 3 && score >= LooseCuts::TRIPLET_SCORE * Seed::SCORE_STEPS) return;
    const u32 claim = length << LENGTH_SHIFT | (Seed::SCORE_STEPS - score) / 2 << 16 | last;
    for_each_hit(last, length, [&](u32 hit) { block_.keep_max(&claims_[hit], claim); });
  }

  HX_DEVICE void keep_if_claimed(u32 last) const {
    const Seed seed{best_seeds_[last]};
    const u32 claim = claims_[last];
    if (claim == 0 || (claim & 0xFFFF) != last || claims_[seed.middle()] != claim || claims_[seed.first()] != claim)
      return;
    VeloFound track{0, NONE};
    for_each_hit(last, claim >> LENGTH_SHIFT,
                 [&](u32 hit) { track = {track.hit_count + 1, finder_.link(in_event(hit), track.link)}; });
    args_.found[rows_.begin + in_event(last)] = track;
  }

  Block block_;
  const VeloFindArgs& args_;
  Span rows_;
  FindCounters& counters_;
  u16* bin_starts_;
  Hits hits_;
  Part<u64> best_seeds_;
  Part<u32> claims_;
  Finder<LooseCuts, Block> finder_;
};

}  // namespace hx::velo
