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

namespace hx::tracks::matching {

constexpr float MOST_BEND = 1.0f / 1200.0f, LEAST_PT = 50.0f, LEAST_QUALITY = 0.0f;
constexpr u64 NO_MATCH = ~0ull;

// The layers of a pair. The first way is through the x layers, and the others serve a track that lacks one of them.
struct Way {
  static constexpr u32 COUNT = 3;
  u32 number;

  HX_DEVICE u32 seed() const { return number == 2 ? 3 : 0; }
  HX_DEVICE u32 partner() const { return 3 - number; }
};

struct Shared {
  u32 starts, pairs, spent;
};

HX_DEVICE Reals most_bend(const Line& line) { return lesser(MOST_BEND, root(slope2_of(line)) * (1.0f / LEAST_PT)); }

// How far beyond a strip's ends a line may pass, if it is this far off in x.
HX_DEVICE Reals y_margin(Reals offset) { return 3.0f + 1.5f * magnitude(offset); }

// Scattering before the UT shifts a track and tilts it about SCATTER_LEVER upstream, which the field does not.
HX_DEVICE Reals bend_through(const Course& course, const Strip& a, const Strip& b) {
  constexpr float SCATTER_LEVER = 1650.0f, SHARE_OF_OFFSET = 0.15f;
  const Reals slope = (b.offset(course) - a.offset(course)) / (b.depth - a.depth);
  const Reals offset = a.offset(course) - slope * a.depth;
  const Fringe fringe(course.ty);
  const Reals from_slope =
      (slope - offset * (1.0f / SCATTER_LEVER)) / (fringe.slope - fringe.offset * (1.0f / SCATTER_LEVER));
  // Far from y = 0 the field turns a track less, and the slope says little.
  const Reals share = lesser(0.9f, SHARE_OF_OFFSET + 10.0f * course.ty * course.ty);
  return from_slope + share * (offset / fringe.offset - from_slope);
}

template <class Block>
class Matcher {
 public:
  HX_DEVICE Matcher(Block block, const UtMatchArgs& args, Shared& shared, Span rows, Span hit_rows)
      : block_(block),
        args_(args),
        rows_(rows),
        hit_count_(hit_rows.count),
        hits_(args.upstream, block.index()),
        exits_(args.upstream.at_exit, rows.begin),
        best_(args.best, rows.begin),
        listed_(args.listed + rows.begin),
        starts_(args.starts + UT_STARTS_PER_HIT * u64(hit_rows.begin),
                lesser(UT_STARTS_PER_HIT * (hit_rows.count + ZONES_HIT_PADDING), 1u << 16), shared.starts),
        pairs_(args.pairs + UT_PAIRS_PER_HIT * u64(hit_rows.begin),
               UT_PAIRS_PER_HIT * (hit_rows.count + ZONES_HIT_PADDING), shared.pairs),
        budget_(shared.spent, MAX_SEARCH_STEPS) {}

  // Collective: returns false if the event is too dense.
  HX_DEVICE bool run() {
    u32 count = 0;
    HX_SHORT_LOOP
    for (Way way{0}; way.number < Way::COUNT; ++way.number) {
      const auto is_sought = [&](Rows track) {
        return is_forward(args_.upstream.tracks, shifted(track, rows_.begin)) &&
               load_as<Halves>(best_, track).high == NONE;
      };
      if (way.number < 2) count = list_where(block_, 0, rows_.count, is_sought, listed_);
      if (!search(way, count)) return false;
    }
    return true;
  }

 private:
  struct Entry {
    Truths is_good;
    Wholes track;
    Halves key;
    Lanes<UtMatch> match;
  };

  HX_DEVICE bool search(Way way, u32 tracks) {
    const auto find_starts = [&](u32 begin, u32 end) {
      visit_rows(block_, begin, end, [&](Rows i) { start(present(i), load(listed_, i), way); });
    };
    const auto find_pairs = [&](u32 begin, u32 end) {
      visit_rows(block_, begin, end, [&](Rows i) { pair_up(i, way); });
    };
    const auto publish = [&](const Entry& entry) {
      if (!any(entry.is_good)) return;
      const Truths leads = entry.is_good && load_as<Halves>(best_, entry.track) == entry.key;
      store_if(leads, Part<UtMatch>(args_.matches, rows_.begin), entry.track, entry.match);
    };
    return in_rounds(block_, budget_, tracks, MOST_AT_ONCE, starts_, find_starts, [&](u32 starts) {
      return in_rounds(block_, budget_, starts, MOST_AT_ONCE, pairs_, find_pairs, [&](u32 pairs) {
        return compete(block_, budget_, pairs, [&](Rows i) { return try_pair(present(i), pairs_[i], way); }, publish);
      });
    });
  }

  // Lists the hits that a track may start from, each below the track.
  HX_DEVICE void start(Truths has_one, Wholes track, Way way) {
    const Line line = moved_to(load(exits_, track), UT_Z);
    const Course course = Course::of(line);
    const UtLayer layer = hits_.layer(way.seed());
    const Reals half = 1.0f + 1.25f * most_bend(line) * Fringe(line.ty).at(layer.depth);
    const UtLayer::Near near = layer.near(has_one, course, 0.0f, half, budget_);
    const auto may_start = [&](Truths is_near, Wholes, const Extent& extent) {
      return one_if(both(is_near, layer.heights(course, y_margin(near.offset_of(extent))).meet(extent)));
    };
    near.hits.push_to(block_, starts_, may_start, [&](Wholes hit, u32) { return packed(track, hit); });
  }

  // Lists the hits that may be on one track with a start's, each below the start's number.
  HX_DEVICE void pair_up(Rows i, Way way) {
    const Wholes start = starts_[i];
    const Line line = moved_to(load(exits_, high_part(start)), UT_Z);
    const Course course = Course::of(line);
    const Strip seed = hits_.strip(low_part(start));
    const UtLayer layer = hits_.layer(way.partner());
    const Fringe fringe(line.ty);
    const Reals offset = seed.offset(course), centre = offset * fringe.at(layer.depth) / fringe.at(seed.depth);
    const Reals half = 0.8f + 0.3f * magnitude(offset) + 0.6f * root(line.variance);
    const UtLayer::Heights heights = layer.heights(course, y_margin(offset));
    const UtLayer::Near near = layer.near(present(i), course, centre, half, budget_);
    const auto may_pair = [&](Truths is_near, Wholes, const Extent& extent) {
      return one_if(both(both(is_near, heights.meet(extent)), magnitude(near.offset_of(extent) - centre) < half));
    };
    near.hits.push_to(block_, pairs_, may_pair, [&](Wholes hit, u32) { return packed(i, hit); });
  }

  // Filters a pair's hits and any others that agree, and offers the track their quality.
  HX_DEVICE Entry try_pair(Truths has_one, Wholes pair, Way way) {
    budget_.spend_if(has_one, 8u);
    const Wholes start = starts_[high_part(pair)], track = high_part(start);
    const Line exit = load(exits_, track);
    const Strip seed = hits_.strip(low_part(start)), partner = hits_.strip(low_part(pair));
    const Reals bend = bend_through(Course::of(moved_to(exit, UT_Z)), seed, partner);
    has_one = has_one && magnitude(bend) < 1.2f * most_bend(exit);
    // Each hit is weighed against the density of others, which falls with the distance from the beam.
    const Reals density = float(hit_count_ + 100) * 1.3f / (square(UT_Z) * slope2_of(exit) + square(50.0f));
    UtFilter filter{{line_at_ut(exit, bend), bend}};
    filter.add(has_one, way.seed(), low_part(start), seed);
    filter.add(has_one, way.partner(), low_part(pair), partner);
    HX_SHORT_LOOP
    for (u32 layer = 1; layer < UT_LAYERS - 1; ++layer) {
      if (layer != way.partner()) filter.add_nearest(has_one, hits_, layer, budget_);
    }
    const Reals count = to_real(filter.hit_count), crowd2 = square(2.5f * greater(density, 0.02f));
    const Reals chance2 = filter.volume * crowd2 * crowd2 * select(filter.hit_count == 4u, crowd2 * crowd2, crowd2);
    const Reals quality =
        -0.5f * portable_log(chance2) - robust_penalty(filter.chi2, count - 1.0f) - 3.0f * (4.0f - count);

    const Entry entry{has_one && filter.hit_count >= 3u && quality >= LEAST_QUALITY,
                      track,
                      {packed(low_part(start), low_part(pair)), rank_of(quality)},
                      {bend,
                       quality,
                       filter.state.offset(),
                       filter.state.slope(),
                       {filter.hits.words[0], filter.hits.words[1]},
                       filter.hit_count,
                       0u}};
    for_each_lane(entry.is_good, [&](auto lane) {
      block_.keep_min(&best_[lane(track)], u64(lane(entry.key.high)) << 32 | lane(entry.key.low));
    });
    return entry;
  }

  Block block_;
  const UtMatchArgs& args_;
  Span rows_;
  u32 hit_count_;
  UtHits hits_;
  Part<const LineState> exits_;
  Part<u64> best_;
  u32* listed_;
  List<Wholes> starts_, pairs_;
  Budget budget_;
};

// Collective: finds the matches that better ones leave all their hits, or all but one.
template <class Block>
HX_DEVICE void settle_claims(Block block, const UtMatchArgs& args, Span rows, Span hit_rows) {
  u32* const claims = args.starts + UT_STARTS_PER_HIT * u64(hit_rows.begin);
  fill(block, claims, hit_rows.count, NONE);
  const auto for_each_claim = [&](u32 track, auto visit) {
    const UtMatch match = args.matches[rows.begin + track];
    const u32 own = u32(args.best[rows.begin + track] >> 32) << 16 | track;
    HX_UNROLL
    for (u32 layer = 0; layer < UT_LAYERS; ++layer) {
      const u32 hit = match.hits[layer / 2] >> 16 * (layer % 2) & NO_HIT;
      if (hit != NO_HIT) visit(claims[hit], own);
    }
  };
  for_each(block, 0, rows.count,
           [&](u32 track) { for_each_claim(track, [&](u32& claim, u32 own) { block.keep_min(&claim, own); }); });
  for_each(block, 0, rows.count, [&](u32 track) {
    u32 lost = 0;
    for_each_claim(track, [&](u32 claim, u32 own) { lost += claim != own; });
    args.matches[rows.begin + track].is_alone = lost <= 1;
  });
}

template <class Block>
HX_DEVICE void match(Block block, const UtMatchArgs& args, Shared& shared) {
  const Span rows = args.upstream.tracks.rows[block.index()], hit_rows = args.upstream.ut_hits.rows[block.index()];
  if (block.thread() == 0) shared = {};
  for_each(block, rows.begin, rows.begin + rows.count, [&](u32 row) {
    args.best[row] = NO_MATCH;
    args.matches[row] = {0.0f, 0.0f, 0.0f, 0.0f, {NONE, NONE}, 0, 0};
  });
  if (hit_rows.count == 0 || is_marked(block, args.batch)) return;
  if (!Matcher<Block>(block, args, shared, rows, hit_rows).run()) {
    return mark(block, args.batch, FAULT_TOO_DENSE + FAULT_OF_UT);
  }
  settle_claims(block, args, rows, hit_rows);
}

}  // namespace hx::tracks::matching

HX_KERNEL(match_ut, hx::tracks::matching::match, hx::UtMatchArgs, hx::tracks::matching::Shared)
