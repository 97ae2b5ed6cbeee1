// Finds the UT hits that best continue each VELO track, and from them its momentum to about 15%.
//
// Two hits in different stations give the momentum, and a Kalman filter picks up the other two.
//
// Launch: one block per event, any block size; SQUADS warps search.
// Reads:  the VELO tracks at their last hits, and the UT's hits. Units are mm and MeV.
// Writes: a match for each VELO track, with no hits unless three or four agree above 1.2 GeV.
// An event that takes more than MAX_SEARCH_STEPS is marked.
#include "hadrix/batch.cuh"
#include "hadrix/tracks/ut_filter.cuh"
#include "hadrix/work.cuh"

namespace hx::tracks::matching {

constexpr float MOST_BEND = 1.0f / 1200.0f, LEAST_PT = 50.0f, LEAST_QUALITY = 0.0f;
constexpr u32 TRACKS_AT_ONCE = 256, SQUADS = 4;
constexpr u64 NO_MATCH = ~0ull;

// The layers of a pair. The first round tries the x layers, and the second serves a track that lacks one of them.
struct Layers {
  u32 way;

  HX_DEVICE u32 seed() const { return way == 2 ? 3 : 0; }
  HX_DEVICE u32 partner() const { return 3 - way; }
};

// A hit that a track may start from. The track is counted among those searched at once, times two, plus its way there.
struct Start {
  u16 search, seed;
  // How many hits of its window in the partner's layer have been tested.
  u32 done;
};

// A start with the partners that are still to be tried: bit k stands for the hit first + k.
struct Pairs {
  u16 search, seed;
  u32 first, partners;
};

struct Shared {
  Span windows[2 * TRACKS_AT_ONCE];
  u32 listed[2 * TRACKS_AT_ONCE];
  PileRoom<Start> starts[SQUADS];
  PileRoom<Pairs> pairs[SQUADS];
  u64 spent;
  u32 taken;
};

HX_DEVICE float most_bend(const LineState& line) {
  return lesser(MOST_BEND, sqrtf(slope2_of(line)) * (1.0f / LEAST_PT));
}

// The filter with a pair's hits and any others that agree, and their quality.
struct Trial {
  float bend;
  UtFilter filter;
  float quality;

  HX_DEVICE Trial(const UtHits& hits, const LineState& exit, u32 seed, u32 partner)
      : bend(bend_through(hits, moved_to(exit, UT_Z), seed, partner)), filter(line_at_ut(exit, bend), bend) {
    const u32 seed_layer = hits.layer_of(seed), partner_layer = hits.layer_of(partner);
    HX_SHORT_LOOP
    for (u32 i = 0; i < 2; ++i) filter.add(hits, i == 0 ? seed_layer : partner_layer, i == 0 ? seed : partner);
    HX_SHORT_LOOP
    for (u32 layer = 1; layer < UT_LAYERS - 1; ++layer) {
      if (layer != partner_layer) filter.add_nearest(hits, layer);
    }
    // Each hit is weighed against the density of others, which falls with the distance from the beam.
    const float density = float(hits.count() + 100) * 1.3f / (square(UT_Z) * slope2_of(exit) + square(50.0f));
    const float count = float(filter.hit_count);
    quality = -count * portable_log(2.5f * greater(density, 0.02f)) - 0.5f * portable_log(filter.volume) -
              robust_penalty(filter.chi2, count - 1.0f) - 3.0f * (4.0f - count);
    if (filter.hit_count < 3 || !(fabsf(bend) < 1.2f * most_bend(exit))) quality = -100.0f;
  }

  // Scattering before the UT shifts a track and tilts it about SCATTER_LEVER upstream, which the field does not.
  HX_DEVICE static float bend_through(const UtHits& hits, const LineState& line, u32 a, u32 b) {
    constexpr float SCATTER_LEVER = 1650.0f, SHARE_OF_OFFSET = 0.15f;
    const float slope = (hits.offset(b, line) - hits.offset(a, line)) / (hits.depth(b) - hits.depth(a));
    const float offset = hits.offset(a, line) - slope * hits.depth(a);
    const Fringe fringe(line.ty);
    const float from_slope =
        (slope - offset * (1.0f / SCATTER_LEVER)) / (fringe.slope - fringe.offset * (1.0f / SCATTER_LEVER));
    // Far from y = 0 the field turns a track less, and the slope says little.
    const float share = lesser(0.9f, SHARE_OF_OFFSET + 10.0f * line.ty * line.ty);
    return from_slope + share * (offset / fringe.offset - from_slope);
  }
};

// How far beyond a strip's ends a line may pass, if it is this far off in x.
HX_DEVICE float y_margin(float offset) { return 3.0f + 1.5f * fabsf(offset); }

// Tests some more of the hits that may be on one track with a start's. Returns false if that was the last of them.
HX_DEVICE bool pair_up(const UtHits& hits, const LineState& line, u32 layer, Start& start, Pairs& pairs,
                       Budget& budget) {
  const float offset = hits.offset(start.seed, line);
  const Fringe fringe(line.ty);
  const float centre = offset * fringe.at(hits.layer_depth(layer)) / fringe.at(hits.depth(start.seed));
  const float half = 0.8f + 0.3f * fabsf(offset) + 0.6f * sqrtf(line.variance);
  const Span all = hits.window(layer, line, centre - half, centre + half);
  Span left{all.begin + start.done, all.count - start.done};
  pairs = {start.search, start.seed, left.begin, 0};
  const Heights heights = hits.heights(layer, line, y_margin(offset));
  pairs.partners = test_some(left, [&](u32 partner) {
    return hits.spans(partner, heights) && fabsf(hits.offset(partner, line) - centre) < half;
  });
  budget.spend(1 + left.begin - pairs.first);
  start.done = left.begin - all.begin;
  return left.count != 0;
}

// Improves `best` for up to TRACKS_AT_ONCE tracks from row `first` on. It is collective, but no barrier.
template <class Block>
HX_DEVICE void search(Block block, const UtMatchArgs& args, Shared& shared, const UtHits& hits, u32 first, u32 count,
                      bool is_second_round, Budget& budget) {
  const Upstream& upstream = args.upstream;
  const auto layers_of = [&](u32 search) { return Layers{is_second_round + search % 2}; };
  const auto line_of = [&](u32 search) { return moved_to(upstream.at_exit[first + search / 2], UT_Z); };
  if (block.thread() == 0) shared.taken = 0;
  for_each(block, 0, 2 * count, [&](u32 search) {
    const u32 row = first + search / 2;
    shared.windows[search] = {0, 0};
    if (!is_forward(upstream.tracks, row) || (is_second_round ? args.best[row] != NO_MATCH : search % 2 != 0)) return;
    const LineState line = line_of(search);
    const u32 layer = layers_of(search).seed();
    const float half = 1.0f + 1.25f * most_bend(line) * Fringe(line.ty).at(hits.layer_depth(layer));
    shared.windows[search] = hits.window(layer, line, -half, half);
  });
  const u32 searches = list_where(block, 2 * count, [&](u32 i) { return shared.windows[i].count != 0; }, shared.listed);
  if (block.squad_index() >= SQUADS) return;

  const auto squad = block.squad();
  Pile<Start> starts(shared.starts[block.squad_index()]);
  Pile<Pairs> pairs(shared.pairs[block.squad_index()]);
  Span seeds{0, 0};
  u32 search = 0;
  HX_SHORT_LOOP
  for (bool has_more = true; budget.allows_more(block);) {
    HX_SHORT_LOOP
    while (has_more && !starts.is_full()) {
      if (seeds.count == 0) {
        const u32 task = take_task(block, &shared.taken);
        has_more = task < searches;
        if (!has_more) break;
        search = shared.listed[task];
        seeds = shared.windows[search];
      }
      const LineState line = line_of(search);
      take_turn(squad, seeds, [&](bool has_one, u32 seed) {
        const bool is_start = has_one && hits.spans(seed, hits.heights(layers_of(search).seed(), line,
                                                                       y_margin(hits.offset(seed, line))));
        starts.push_if(squad, is_start, Start{u16(search), u16(seed), 0});
        budget.spend(has_one);
      });
    }
    if (!pairs.is_full() && !starts.is_empty()) {
      starts.take_turn(squad, [&](bool has_one, Start start) {
        Pairs found{};
        const bool goes_on =
            has_one && pair_up(hits, line_of(start.search), layers_of(start.search).partner(), start, found, budget);
        starts.push_if(squad, goes_on, start);
        pairs.push_if(squad, found.partners != 0, found);
      });
    }
    const bool is_ending = !has_more && starts.is_empty();
    if (is_ending && pairs.is_empty()) return;
    if (!is_ending && !pairs.is_full()) continue;
    pairs.take_turn(squad, [&](bool has_one, Pairs pair) {
      const u32 row = first + pair.search / 2, partner = pair.first + lowest_bit(pair.partners);
      pair.partners &= pair.partners - 1;
      pairs.push_if(squad, has_one && pair.partners != 0, pair);
      if (!has_one) return;
      const Trial trial(hits, upstream.at_exit[row], pair.seed, partner);
      budget.spend(8 + trial.filter.steps);
      if (!(trial.quality >= LEAST_QUALITY)) return;
      block.keep_min(&args.best[row], rank_of(trial.quality) | u32(pair.seed) << 16 | partner);
    });
  }
}

template <class Block>
HX_DEVICE void match(Block block, const UtMatchArgs& args, Shared& shared) {
  const Upstream& upstream = args.upstream;
  const Span rows = upstream.tracks.rows[block.index()];
  const u32 end = rows.begin + rows.count;
  if (block.thread() == 0) shared.spent = 0;
  for_each(block, rows.begin, end, [&](u32 row) {
    args.best[row] = NO_MATCH;
    args.matches[row] = {0.0f, 0.0f, 0.0f, 0.0f, {NO_HIT, NO_HIT, NO_HIT, NO_HIT}, 0, 0};
  });
  if (upstream.ut_hits.counts[block.index()] == 0 || is_marked(block, args.batch)) return;

  const UtHits hits(upstream, block.index());
  u64* const claims = args.claims + upstream.ut_hits.rows[block.index()].begin;
  fill(block, claims, hits.count(), NO_MATCH);
  Budget budget(shared.spent, MAX_SEARCH_STEPS);
  HX_SHORT_LOOP
  for (u32 round = 0; round < 2; ++round) {
    for (u32 first = rows.begin; first < end; first += TRACKS_AT_ONCE) {
      search(block, args, shared, hits, first, lesser(end - first, TRACKS_AT_ONCE), round == 1, budget);
      if (!budget.settle(block)) return mark(block, args.batch, FAULT_TOO_DENSE + FAULT_OF_UT);
    }
  }

  const auto claim_of = [&](u32 row) { return (args.best[row] >> 48) << 32 | (row - rows.begin); };
  for_each(block, rows.begin, end, [&](u32 row) {
    const u64 key = args.best[row];
    if (key == NO_MATCH) return;
    const Trial trial(hits, upstream.at_exit[row], u32(key) >> 16, u32(key) & NO_HIT);
    UtMatch match{trial.bend, trial.quality, trial.filter.offset(), trial.filter.slope(), {}, trial.filter.hit_count,
                  0};
    for (u32 layer = 0; layer < UT_LAYERS; ++layer) {
      match.hits[layer] = u16(trial.filter.hit(layer));
      if (match.hits[layer] != NO_HIT) block.keep_min(&claims[match.hits[layer]], claim_of(row));
    }
    args.matches[row] = match;
  });
  for_each(block, rows.begin, end, [&](u32 row) {
    u32 lost = 0;
    for (const u16 hit : args.matches[row].hits) lost += hit != NO_HIT && claims[hit] != claim_of(row);
    args.matches[row].is_alone = lost <= 1;
  });
}

}  // namespace hx::tracks::matching

HX_KERNEL(match_ut, hx::tracks::matching::match, hx::UtMatchArgs, hx::tracks::matching::Shared)
