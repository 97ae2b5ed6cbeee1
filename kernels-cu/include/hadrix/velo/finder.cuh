// The steps that both passes of the track search are made of: finding seeds, and extending a track by a layer.
//
// Tracks are built towards negative z, so of a seed's three hits the first has the highest z and the last the lowest.
#pragma once
#include "hadrix/batch.cuh"
#include "hadrix/bins.cuh"
#include "hadrix/velo/queries.cuh"

namespace hx::velo {

// An event is too dense if its work exceeds MAX_SEARCH_WORK. A window of more than FREE_WINDOW hits counts one for
// each, and a pair of hits counts PAIR_WORK.
constexpr u32 MAX_SEARCH_WORK = 1u << 27, FREE_WINDOW = 32, PAIR_WORK = 8;

constexpr u32 LEFTOVER_BINS = VELO_LAYERS * LooseCuts::BINS;

// The arrays serve all but the busiest events, for which the arguments have larger ones.
struct FindShared {
  static constexpr u32 CLAIMS = 1024, PAIRS = 512, FLAGS = 5120;
  Stored<Layer> layers[VELO_LAYERS];
  u64 claims[CLAIMS];
  union {
    struct {
      u32 pairs[PAIRS];
      u8 taken[FLAGS + 4];
    } sweep;
    Bins<LEFTOVER_BINS> leftover_bins;
  };
  struct {
    u32 pairs, links, work, found;
  } counters;
  // The number of tracks that the sweep still follows after each layer.
  u32 followed[VELO_LAYERS];
};

// Three hits that may start a track, in one number that is lower for a better seed and is the same for no two.
struct Seed {
  static constexpr u64 NO_SEED = ~0ull;
  // The score counts in these parts of the worst that is allowed.
  static constexpr u32 SCORE_STEPS = 2047;
  Halves bits;

  HX_DEVICE static Seed make(u32 priority, Wholes score, Wholes first, Wholes middle, Wholes last) {
    return {{packed(first, middle), priority << 27 | packed(score, last)}};
  }

  // Lets the seed of a lane claim a hit.
  template <class Block, class Lane>
  HX_DEVICE void claim(Block block, Lane lane, u64& claim) const {
    block.keep_min(&claim, u64(lane(bits.high)) << 32 | lane(bits.low));
  }

  HX_DEVICE Truths exists() const { return bits.high != NONE; }
  HX_DEVICE Wholes last() const { return low_part(bits.high); }
  HX_DEVICE Wholes score() const { return high_part(bits.high) & SCORE_STEPS; }
  HX_DEVICE Wholes first() const { return high_part(bits.low); }
  HX_DEVICE Wholes middle() const { return low_part(bits.low); }
};

// The hits that extend a track by one layer, in the order of its list.
struct Extension {
  Truths has_hit, has_twin;
  Wholes hit, twin;
};

template <class Cuts, class Block>
class Finder {
 public:
  // `taken` has a flag for each hit that seeds must not use, unless the cuts allow gaps. The list of pairs must hold
  // those of any one hit, and its counter must be 0.
  HX_DEVICE Finder(Block block, const VeloFindArgs& args, Span rows, FindShared& shared, Part<VeloHit> points,
                   Part<const u16> bin_starts, const u8* taken, u32* pairs, u32 pair_room)
      : budget(shared.counters.work, MAX_SEARCH_WORK),
        block_(block),
        constants_(*args.constants),
        layers_(shared.layers),
        points_(points),
        bin_starts_(bin_starts),
        taken_(taken),
        beam_x_(constants_.beam_x),
        beam_y_(constants_.beam_y),
        links_{args.links, VELO_LINKS_PER_HIT * rows.begin},
        link_room_(VELO_LINKS_PER_HIT * rows.count),
        link_count_(shared.counters.links),
        found_{args.found, rows.begin},
        found_count_(shared.counters.found),
        pairs_(pairs, pair_room, shared.counters.pairs) {}

  Budget budget;

  // Collective. It comes first, once the table of bins is written.
  HX_DEVICE void list_layers() const {
    for_rows(block_, 0, VELO_LAYERS, [&](Rows i) {
      const Wholes first_bin = i * Cuts::BINS;
      const Wholes begin = load(bin_starts_, first_bin), end = load(bin_starts_, first_bin + Cuts::BINS);
      store(layers_, i, Layer{load(constants_.layer_z, i), begin, end - begin, first_bin});
    });
  }

  HX_DEVICE Layer layer(Wholes number) const { return load_as<Layer>(layers_, number); }
  HX_DEVICE Span hits_of(u32 layer) const {
    const Stored<Layer> own = layers_[layer];
    return {own.at[1], own.at[2]};
  }

  HX_DEVICE Point point(Wholes hit) const { return load(points_, hit); }

  // After a barrier: whether every link has had room. If not, the tracks are void.
  HX_DEVICE bool has_all_links() const { return link_count_ <= link_room_; }

  // Where the condition holds, puts a hit, counted within the event, in front of a tail.
  HX_DEVICE void link_if(Truths condition, Wholes hit, Tail& tail) const {
    if (!any(condition)) return;
    const Wholes link = take_places(block_, link_count_, condition) + sum_before(one_if(condition));
    store_if(condition && link < link_room_, links_, link, Lanes<VeloLink>{hit, tail.bits});
    set_if(condition, tail.bits, (tail.count() + 1) << Tail::COUNT_SHIFT | link);
  }

  // No two tracks have one name, so there is room for all.
  HX_DEVICE void keep_if(Truths condition, const Lanes<VeloFound>& track) const {
    if (!any(condition)) return;
    store_if(condition, found_, take_places(block_, found_count_, condition) + sum_before(one_if(condition)), track);
  }

  // Where to look for a track's next hit, in the lanes that have a track.
  HX_DEVICE NearLine ahead_of(Truths has_one, const Line& line, const Layer& layer) {
    return near_line(has_one, line, layer, Cuts::FOLLOW_FACTOR);
  }

  // Takes the closest of the query's hits, and moves the line on to it.
  HX_DEVICE Extension extend(const NearLine& query, Line& line) const {
    Match best, second;
    query.find(line, [](Truths is_near, Wholes) { return is_near; }, best, second);
    Extension next{query.admits(best), query.admits(second), select(query.admits(best), best.hit(), 0u), 0u};
    if (!any(next.has_hit)) return next;
    set_if(next.has_hit, line, Line::through({line.x, line.y, line.z, 0u}, point(next.hit)));
    if (!any(next.has_twin)) return next;
    // Where sensors overlap, a particle leaves two hits in a layer.
    const Wholes twin = select(next.has_twin, second.hit(), 0u);
    const Point other = point(twin);
    next.has_twin = next.has_twin && magnitude(other.z - line.z) > Cuts::TWIN_DEPTH &&
                    line.distance2(other) < square(Cuts::TWIN_DISTANCE);
    const Truths twin_leads = next.has_twin && other.z > line.z;
    return {next.has_hit, next.has_twin, select(twin_leads, twin, next.hit), select(twin_leads, next.hit, twin)};
  }

  // Collective: calls take(whether the lane has one, score, first, middle, last) for every seed that ends in one of
  // `count` hits, which are last_at(rows), if that is free. Returns false if the event is too dense.
  //
  // layer_of(point) gives the layer of a seed's last hit.
  template <class LastAt, class LayerOf, class Take>
  HX_DEVICE bool find_seeds(u32 count, LastAt last_at, LayerOf layer_of, Take take) {
    const auto make = [&](u32 begin, u32 end) {
      HX_SHORT_LOOP
      for (u32 step = 1; step <= (Cuts::GAPS ? 2 : 1); ++step) {
        visit_rows(block_, begin, end, [&](Rows i) { make_pairs(present(i), last_at(i), step, layer_of); });
      }
    };
    return in_rounds(block_, budget, count, ROUND, pairs_, make, [&](u32 pairs) {
      if (block_.thread() == 0) budget.spend(pairs * PAIR_WORK);
      return for_rows_within(block_, budget, pairs, [&](Rows i) { complete(present(i), pairs_[i], layer_of, take); });
    });
  }

 private:
  static constexpr u32 ROUND = 512;
  static_assert(VELO_PAIRS_PER_HIT >= 2, "a hit can pair twice with each other hit");

  // Two hits that wait for a third. The last hit, whose row is the lower, is in the low half if the third is to be in
  // the next layer, and in the high half if it is to skip one.
  struct Pair {
    Wholes hits;

    HX_DEVICE Wholes last() const { return Cuts::GAPS ? lesser(low_part(hits), high_part(hits)) : low_part(hits); }
    HX_DEVICE Wholes middle() const { return Cuts::GAPS ? greater(low_part(hits), high_part(hits)) : high_part(hits); }
    HX_DEVICE Truths skips() const { return high_part(hits) < low_part(hits); }
  };

  HX_DEVICE Truths is_free(Truths is_asked, Wholes hit) const {
    if (Cuts::GAPS || (LANES > 1 && !any(is_asked))) return is_asked;
    return both(is_asked, load(taken_, hit) == 0u);
  }

  HX_DEVICE Wedge window(Truths has_one, const Layer& layer, Reals turn, Reals half_width) {
    Wedge window = wedge_around<Cuts::BINS>(points_, bin_starts_, layer, turn, half_width);
    set_if(!has_one, window.count, 0u);
    budget.spend_if(window.count > FREE_WINDOW, window.count);
    return window;
  }

  HX_DEVICE NearLine near_line(Truths has_one, const Line& line, const Layer& layer, float factor) {
    const Reals dz = layer.z - line.z;
    const Reals from_x = line.x - beam_x_, from_y = line.y - beam_y_;
    const Reals x = from_x + line.tx * dz, y = from_y + line.ty * dz;
    const Reals slope = lesser(Cuts::SCATTERING_SLOPE, magnitude(line.tx) + magnitude(line.ty));
    const Reals tolerance = factor * (Cuts::RESOLUTION + magnitude(dz) * (Cuts::KINK + Cuts::KINK_PER_SLOPE * slope));
    const Azimuth azimuth(x, y);
    // No hit lies nearer the beam than the sensors' edge, so a line that does needs no wider a window.
    const Reals inverse_radius = lesser(1.0f / Cuts::INNER_RADIUS, azimuth.inverse_radius);
    // The line's azimuth changes within the depth of the layer, unless it points at the beam.
    const Reals drift = constants_.layer_half_depth * magnitude(x * line.ty - y * line.tx) * inverse_radius;
    // A track ends outside the sensors, and where it has passed the beam: hits beyond that are of a particle that
    // flies the other way.
    const Truths goes_on = has_one && x * from_x + y * from_y >= 0.0f && x * x + y * y <= square(Cuts::OUTER_RADIUS);
    return {window(goes_on, layer, azimuth.turn, (tolerance + drift) * inverse_radius), square(tolerance), !goes_on};
  }

  // Pairs a hit with the free ones `step` layers before it.
  template <class LayerOf>
  HX_DEVICE void make_pairs(Truths has_one, Wholes last, u32 step, LayerOf layer_of) {
    float half_width = Cuts::SEED_WINDOW, per_side_slope = 1.0f / Cuts::MAX_SIDE_SLOPE;
    if constexpr (Cuts::GAPS) {
      if (step == 2) half_width = Cuts::GAP_WINDOW, per_side_slope = 1.0f / Cuts::GAP_SIDE_SLOPE;
    }
    const Point hit = point(last);
    has_one = is_free(has_one, last);
    if (!any(has_one)) return;
    const Wholes number = layer_of(hit) + step;
    const Reals x = hit.x - beam_x_, y = hit.y - beam_y_;
    const Azimuth azimuth(x, y);
    // This radius is up to 1.4 times the true one, which is close enough here.
    const Reals scale = azimuth.inverse_radius * per_side_slope;
    const NearHit query{
        window(has_one && number + 1 < VELO_LAYERS, layer(lesser(number, VELO_LAYERS - 1)), azimuth.turn, half_width),
        hit, x * scale, y * scale};
    const Truths may_skip = step == 1 && number + 2 < VELO_LAYERS;
    const auto kinds_of = [&](Truths is_in, Wholes middle, const Point& other) {
      const Truths is_pair = is_free(both(is_in, query.admits(other)), middle);
      if constexpr (Cuts::GAPS) {
        const Reals across = query.across(other) * (Cuts::MAX_SIDE_SLOPE / Cuts::GAP_SIDE_SLOPE);
        return select(is_pair, select(both(may_skip, magnitude(across) < other.z - hit.z), 3u, 1u), 0u);
      } else {
        return one_if(is_pair);
      }
    };
    query.window.template push_to<Cuts::GAPS ? 2 : 1>(block_, pairs_, kinds_of, [&](Wholes middle, u32 skips) {
      return Pair{skips != 0 ? packed(last, middle) : packed(middle, last)};
    });
  }

  // Gives a pair the free hit closest to its line.
  template <class LayerOf, class Take>
  HX_DEVICE void complete(Truths has_one, Pair pair, LayerOf layer_of, Take take) {
    const Point last = point(pair.last()), middle = point(pair.middle());
    const Line line = Line::through(last, middle);
    Wholes number = layer_of(last) + 2;
    Reals penalty = 0.0f;
    if constexpr (Cuts::GAPS) {
      const Truths has_gap = pair.skips() || layer_of(middle) == number;
      number += one_if(has_gap);
      set_if(has_gap, penalty, Cuts::GAP_PENALTY);
    }
    const NearLine query = near_line(has_one, line, layer(number), 1.0f);
    Match best, second;
    query.find(line, [&](Truths is_near, Wholes hit) { return is_free(is_near, hit); }, best, second);
    if (!any(query.admits(best))) return;

    // A good seed is straight, turns little about the beam, and skips no layer.
    const Reals ax = last.x - beam_x_, ay = last.y - beam_y_, bx = middle.x - beam_x_, by = middle.y - beam_y_;
    const Reals turn2 = square(ax * by - ay * bx) / ((ax * ax + ay * ay) * (bx * bx + by * by));
    const Reals score = best.distance2() / query.tolerance2 + turn2 * (1.0f / square(Cuts::TURN_SCALE)) + penalty;
    take(query.admits(best) && score < 1.0f, truncate(score * float(Seed::SCORE_STEPS)), best.hit(), pair.middle(),
         pair.last());
  }

  Block block_;
  const VeloConstants& constants_;
  Stored<Layer>* layers_;
  Part<VeloHit> points_;
  Part<const u16> bin_starts_;
  const u8* taken_;
  float beam_x_, beam_y_;
  Part<VeloLink> links_;
  u32 link_room_;
  u32& link_count_;
  Part<VeloFound> found_;
  u32& found_count_;
  List<Pair> pairs_;
};

}  // namespace hx::velo
