// Finds the UT hits that best continue each VELO track, and from them its momentum to about 15%.
//
// Two hits in different stations give the momentum, and a Kalman filter picks up the other two.
//
// Launch: one block per event, any block size.
// Reads:  the VELO tracks at their last hits, and the UT's hits. Units are mm and MeV.
// Writes: a match for each VELO track, with no hits unless three or four agree above 1.2 GeV.
// An event that takes more than MAX_SEARCH_STEPS is marked.
#include "hadrix/batch.cuh"
#include "hadrix/tracks/ut_filter.cuh"
#include "hadrix/work.cuh"

namespace hx::tracks::matching {

constexpr float MOST_BEND = 1.0f / 1200.0f, LEAST_PT = 50.0f, LEAST_QUALITY = 0.0f;
constexpr u32 TRACKS_AT_ONCE = 256;
constexpr u64 NO_MATCH = ~0ull;

// The layers of a pair. The first round tries the x layers, and the second serves a track that lacks one of them.
struct Layers {
  u32 way;

  HX_DEVICE u32 seed() const { return way == 2 ? 3 : 0; }
  HX_DEVICE u32 partner() const { return 3 - way; }
};

struct Pair {
  u32 track;
  u16 seed, partner;
};

struct Shared {
  u32 starts[2 * TRACKS_AT_ONCE + 1];
  u16 firsts[2 * TRACKS_AT_ONCE];
  Queue<Pair, 1024> pairs;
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

// Calls emit(partner) for the hits that may be on one track with `seed`, as pair_up does for the SciFi.
template <class Emit>
HX_DEVICE bool pair_up(const UtHits& hits, const LineState& line, Layers layers, u32 seed, u32& done, Budget& budget,
                       Emit emit) {
  const float offset = hits.offset(seed, line), margin = 3.0f + 1.5f * fabsf(offset);
  Span partners{0, 0};
  if (hits.spans(seed, line, margin)) {
    const Fringe fringe(line.ty);
    const float centre = offset * fringe.at(hits.layer_depth(layers.partner())) / fringe.at(hits.depth(seed));
    const float half = 0.8f + 0.3f * fabsf(offset) + 0.6f * sqrtf(line.variance);
    partners = hits.window(layers.partner(), line, centre - half, centre + half);
    HX_SHORT_LOOP
    for (; done < partners.count; ++done) {
      const u32 partner = partners.begin + done;
      if (fabsf(hits.offset(partner, line) - centre) < half && hits.spans(partner, line, margin) && !emit(partner)) {
        return false;
      }
    }
  }
  budget.spend(1 + partners.count);
  return true;
}

// Collective: improves `best` for up to TRACKS_AT_ONCE tracks from row `first` on.
template <class Block>
HX_DEVICE void search(Block block, const UtMatchArgs& args, Shared& shared, const UtHits& hits, u32 first, u32 count,
                      bool is_second_round, Budget& budget) {
  const Upstream& upstream = args.upstream;
  const auto layers_of = [&](u32 segment) { return Layers{is_second_round + segment % 2}; };
  for_each(block, 0, 2 * count + 1, [&](u32 segment) {
    const u32 row = first + segment / 2;
    Span seeds{0, 0};
    if (segment < 2 * count && is_forward(upstream.tracks, row) &&
        (is_second_round ? args.best[row] == NO_MATCH : segment % 2 == 0)) {
      const LineState line = moved_to(upstream.at_exit[row], UT_Z);
      const u32 layer = layers_of(segment).seed();
      const float half = 1.0f + 1.25f * most_bend(line) * Fringe(line.ty).at(hits.layer_depth(layer));
      seeds = hits.window(layer, line, -half, half);
      shared.firsts[segment] = u16(seeds.begin);
    }
    shared.starts[segment] = seeds.count;
  });
  scan_in_place(block, shared.starts, 2 * count + 1);

  PairCursor cursor(block);
  for (bool goes_on = true; goes_on;) {
    const bool has_finished =
        cursor.advance(block, shared.starts, 2 * count, budget, [&](u32 segment, u32 i, u32& done) {
          const u32 row = first + segment / 2, seed = shared.firsts[segment] + i;
          return pair_up(hits, moved_to(upstream.at_exit[row], UT_Z), layers_of(segment), seed, done, budget,
                         [&](u32 partner) { return shared.pairs.push(block, Pair{row, u16(seed), u16(partner)}); });
        });
    goes_on = block.any(!has_finished);
    shared.pairs.drain(block, [&](const Pair& pair) {
      const Trial trial(hits, upstream.at_exit[pair.track], pair.seed, pair.partner);
      budget.spend(8 + trial.filter.steps);
      if (!(trial.quality >= LEAST_QUALITY)) return;
      block.keep_min(&args.best[pair.track], rank_of(trial.quality) | u32(pair.seed) << 16 | pair.partner);
    });
    goes_on &= budget.settle(block);
  }
}

template <class Block>
HX_DEVICE void match(Block block, const UtMatchArgs& args, Shared& shared) {
  const Upstream& upstream = args.upstream;
  const Span rows = upstream.tracks.rows[block.index()];
  const u32 end = rows.begin + rows.count;
  if (block.thread() == 0) shared.pairs.asked = 0;
  for_each(block, rows.begin, end, [&](u32 row) {
    args.best[row] = NO_MATCH;
    args.matches[row] = {0.0f, 0.0f, 0.0f, 0.0f, {NO_HIT, NO_HIT, NO_HIT, NO_HIT}, 0, 0};
  });
  if (upstream.ut_hits.counts[block.index()] == 0 || is_marked(block, args.batch)) return;

  const UtHits hits(upstream, block.index());
  u64* const claims = args.claims + upstream.ut_hits.rows[block.index()].begin;
  fill(block, claims, hits.count(), NO_MATCH);
  Budget budget(MAX_SEARCH_STEPS);
  HX_SHORT_LOOP
  for (u32 round = 0; round < 2; ++round) {
    for (u32 first = rows.begin; first < end && !budget.is_spent(); first += TRACKS_AT_ONCE) {
      search(block, args, shared, hits, first, lesser(end - first, TRACKS_AT_ONCE), round == 1, budget);
    }
  }
  if (budget.is_spent()) return mark(block, args.batch, FAULT_TOO_DENSE + FAULT_OF_UT);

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
