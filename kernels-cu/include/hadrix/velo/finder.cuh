// The steps that both passes of the track search are made of: finding seeds, and extending a track by a layer.
//
// Tracks are built towards negative z, so of a seed's three hits the first has the highest z and the last the lowest.
#pragma once
#include "hadrix/batch.cuh"
#include "hadrix/velo/cuts.cuh"
#include "hadrix/velo/hits.cuh"
#include "hadrix/velo/queries.cuh"

namespace hx::velo {

// An event is too dense if its work exceeds MAX_SEARCH_WORK. A window of more than FREE_WINDOW hits counts one for
// each, and a pair of hits counts PAIR_WORK.
constexpr u32 MAX_SEARCH_WORK = 1u << 27, FREE_WINDOW = 32, PAIR_WORK = 8;

// Stands for the x of a hit that a track owns. It is too far away to match anything.
constexpr float TAKEN = 1e9f;

static_assert(VELO_HIT_PADDING >= SEARCH_WIDTH, "a search reads beyond the last hit");

struct FindCounters {
  // Rounds of pairs use these in turn, so that one can be cleared while the other is read.
  u32 pairs[2];
  u32 links, work;
};

// Three hits that may start a track, in one number that is lower for a better seed and is the same for no two.
struct Seed {
  static constexpr u64 NO_SEED = ~0ull;
  // The score counts in these parts of the worst that is allowed.
  static constexpr u32 SCORE_STEPS = 2047;
  u64 bits;

  HX_DEVICE static Seed make(u32 priority, u32 score, u32 first, u32 middle, u32 last) {
    return {u64(priority << 27 | score << 16 | last) << 32 | (first << 16 | middle)};
  }

  HX_DEVICE u32 score() const { return u32(bits >> 48) & SCORE_STEPS; }
  HX_DEVICE u32 first() const { return u32(bits) >> 16; }
  HX_DEVICE u32 middle() const { return u32(bits) & 0xFFFF; }
};

// The hits that extend a track by one layer, in the order of its list, and its line after them.
struct Extension {
  Line line;
  u32 hit, twin;
};

template <class Cuts, class Block>
class Finder {
 public:
  // `free` is `hits`, except that x is TAKEN for those that seeds must not use.
  HX_DEVICE Finder(Block block, const VeloFindArgs& args, Span rows, FindCounters& counters, Positions hits,
                   Positions free, const u16* bin_starts)
      : block_(block),
        counters_(counters),
        hits_(hits),
        free_(free),
        bin_starts_(bin_starts),
        layer_z_(args.constants->layer_z),
        beam_x_(args.constants->beam_x),
        beam_y_(args.constants->beam_y),
        half_depth_(args.constants->layer_half_depth),
        link_room_(VELO_LINKS_PER_HIT * rows.count),
        links_{args.links, VELO_LINKS_PER_HIT * rows.begin},
        pair_room_(greater(VELO_PAIRS_PER_HIT * rows.count, VELO_SPARE_PAIRS)),
        pairs_(pair_room_ == VELO_SPARE_PAIRS ? args.spare_pairs + u64(block.index()) * VELO_SPARE_PAIRS
                                              : args.pairs + VELO_PAIRS_PER_HIT * rows.begin) {}

  HX_DEVICE u32 layer_start(u32 layer) const { return bin_starts_[layer * Cuts::BINS]; }

  template <class Index>
  HX_DEVICE auto line_between(Index from, Index to) const {
    return line_through(point_of(hits_, from), point_of(hits_, to));
  }

  // Puts a hit, counted within the event, in front of a list, and returns the longer list.
  HX_DEVICE u32 link(u32 hit, u32 list) const {
    const u32 index = block_.add(&counters_.links, 1u);
    if (index < link_room_) links_[index] = {hit, list};
    return index;
  }

  // Collective: whether the event has exceeded its work or its links, which voids what was found.
  HX_DEVICE bool too_dense() const {
    return block_.any(block_.load(&counters_.work) > MAX_SEARCH_WORK || block_.load(&counters_.links) > link_room_);
  }

  // Where to look for a track's next hit.
  template <class Real>
  HX_DEVICE NearLineOf<Real> ahead_of(const LineOf<Real>& line, u32 layer) const {
    return near_line(line, layer, Cuts::FOLLOW_FACTOR);
  }

  // Takes the closest of the query's matches. If there is none, `hit` is NONE.
  template <class Matches>
  HX_DEVICE Extension extend(const NearLine& query, Matches matches) const {
    if (!can_afford(query.runs)) return {query.line, NONE, NONE};
    const Closest found(hits_, query, matches);
    if (found.best == NONE) return {query.line, NONE, NONE};
    const Line line = line_through<float>({query.line.x, query.line.y, query.line.z}, point_of(hits_, found.best));
    if (found.other != NONE) {
      // Where sensors overlap, a particle leaves two hits in a layer.
      const float z = hits_.z[found.other];
      if (fabsf(z - line.z) > Cuts::TWIN_DEPTH &&
          line.distance2(hits_.x[found.other], hits_.y[found.other], z) < square(Cuts::TWIN_DISTANCE)) {
        return z > line.z ? Extension{line, found.other, found.best} : Extension{line, found.best, found.other};
      }
    }
    return {line, found.best, NONE};
  }

  // Collective: calls take(score, first, middle, last) for every seed whose last hit is in begin .. end.
  // layer_of(hit) gives such a hit's layer, as lanes.cuh describes.
  template <class LayerOf, class Take>
  HX_DEVICE void find_seeds(u32 begin, u32 end, LayerOf layer_of, Take take) {
    // Hits are taken in rounds whose pairs fit the room. One hit's always do.
    HX_SHORT_LOOP
    for (u32 width = ROUND; begin < end;) {
      const u32 stop = lesser(end, begin + width);
      u32& counter = counters_.pairs[round_++ % 2];
      make_pairs(begin, stop, layer_of, counter);
      const u32 pairs = counter;
      if (block_.thread() == 0) {
        counters_.pairs[round_ % 2] = 0;
        spend(pairs * PAIR_WORK);
      }
      if (pairs <= pair_room_) {
        complete_pairs(pairs, take);
        begin = stop;
      } else {
        width = greater(1u, (stop - begin) / 2);
      }
      if (too_dense()) return;
    }
  }

 private:
  static constexpr u32 ROUND = 256;
  static_assert(VELO_PAIRS_PER_HIT >= 2, "a hit can pair twice with each other hit");

  HX_DEVICE bool spend(u32 work) const {
    return block_.load(&counters_.work) <= MAX_SEARCH_WORK && block_.add(&counters_.work, work) <= MAX_SEARCH_WORK;
  }

  HX_DEVICE bool can_afford(const Runs& runs) const { return runs.size() <= FREE_WINDOW || spend(runs.size()); }

  template <class Real, class Layer>
  HX_DEVICE NearLineOf<Real> near_line(const LineOf<Real>& line, Layer layer, float factor) const {
    const Real dz = each(layer, [&](u32 i) { return layer_z_[i]; }) - line.z;
    const Real from_x = line.x - beam_x_, from_y = line.y - beam_y_, x = from_x + line.tx * dz,
               y = from_y + line.ty * dz;
    const Real slope = at_most(Cuts::SCATTERING_SLOPE, magnitude(line.tx) + magnitude(line.ty));
    const Real tolerance = factor * (Cuts::RESOLUTION + magnitude(dz) * (Cuts::KINK + Cuts::KINK_PER_SLOPE * slope));
    const Azimuth<Real> azimuth(x, y);
    // No hit lies nearer the beam than the sensors' edge, so a line that does needs no wider a window.
    const Real inverse_radius = at_most(1.0f / Cuts::INNER_RADIUS, azimuth.inverse_radius);
    // The line's azimuth changes within the depth of the layer, unless it points at the beam.
    const Real drift = half_depth_ * magnitude(x * line.ty - y * line.tx) * inverse_radius;
    // A track ends outside the sensors, and where it has passed the beam: hits beyond that are of a particle that
    // flies the other way.
    const Whole<Real> ended = mask(x * from_x + y * from_y < 0.0f) | mask(x * x + y * y > square(Cuts::OUTER_RADIUS));
    const auto runs = window<Cuts::BINS>(bin_starts_, layer, azimuth.turn, (tolerance + drift) * inverse_radius);
    return {runs.unless(ended), line, square(tolerance), ended};
  }

  template <class Real, class Layer>
  HX_DEVICE NearHitOf<Real> near_hit(const PointOf<Real>& hit, Layer layer, float half_width,
                                     float max_side_slope) const {
    const Real x = hit.x - beam_x_, y = hit.y - beam_y_;
    const Azimuth<Real> azimuth(x, y);
    // This radius is up to 1.4 times the true one, which is close enough here.
    const Real scale = azimuth.inverse_radius * (1.0f / max_side_slope);
    return {window<Cuts::BINS>(bin_starts_, layer, azimuth.turn, half_width), hit, x * scale, y * scale};
  }

  // Collective.
  template <class LayerOf>
  HX_DEVICE void make_pairs(u32 begin, u32 end, LayerOf layer_of, u32& counter) const {
    const auto add = [&](u32 last, u32 middle, u32 first_layer, bool gap) {
      const u32 index = block_.add(&counter, 1u);
      if (index < pair_room_) pairs_[index] = {u16(last), u16(middle), u16(first_layer), gap};
    };
    // Pairs each hit with those `step` layers before it.
    const auto pair_up = [&](u32 step, float half_width, float max_side_slope, auto take) {
      const auto admit = [&](u32 last) {
        const bool has_room = layer_of(last) + step + 1 < VELO_LAYERS;
        return has_room & (free_.x[last] != TAKEN);
      };
      const auto plan = [&](auto last) {
        return near_hit(point_of(hits_, last), layer_of(last) + step, half_width, max_side_slope);
      };
      search_each<false>(block_, free_, begin, end, admit, plan, [&](u32 last, const NearHit& query, auto matches) {
        const u32 layer = layer_of(last);
        if (can_afford(query.runs)) matches([&](u32 middle) { take(query, last, middle, layer); });
      });
    };
    pair_up(1, Cuts::SEED_WINDOW, Cuts::MAX_SIDE_SLOPE, [&](const NearHit& query, u32 last, u32 middle, u32 layer) {
      add(last, middle, layer + 2, false);
      if constexpr (Cuts::GAPS) {
        const float across =
            query.across(hits_.x[middle], hits_.y[middle]) * (Cuts::MAX_SIDE_SLOPE / Cuts::GAP_SIDE_SLOPE);
        if (fabsf(across) < hits_.z[middle] - query.hit.z && layer + 3 < VELO_LAYERS) {
          add(last, middle, layer + 3, true);
        }
      }
    });
    if constexpr (Cuts::GAPS) {
      pair_up(2, Cuts::GAP_WINDOW, Cuts::GAP_SIDE_SLOPE,
              [&](const NearHit&, u32 last, u32 middle, u32 layer) { add(last, middle, layer + 3, true); });
    }
    block_.sync();
  }

  // Gives each pair the free hit closest to its line.
  template <class Take>
  HX_DEVICE void complete_pairs(u32 count, Take take) const {
    const auto plan = [&](auto i) {
      const auto read = [&](u16 VeloPair::* field) { return each(i, [&](u32 k) { return u32(pairs_[k].*field); }); };
      return near_line(line_between(read(&VeloPair::last), read(&VeloPair::middle)), read(&VeloPair::first_layer),
                       1.0f);
    };
    search_each<false>(
        block_, free_, 0, count, [](u32) { return true; }, plan,
        [&](u32 i, const NearLine& query, auto matches) {
          if (!can_afford(query.runs)) return;
          const Closest found(hits_, query, matches);
          if (found.best == NONE) return;

          // A good seed is straight, turns little about the beam, and skips no layer.
          const VeloPair pair = pairs_[i];
          const float ax = hits_.x[pair.last] - beam_x_, ay = hits_.y[pair.last] - beam_y_;
          const float bx = query.line.x - beam_x_, by = query.line.y - beam_y_;
          const float turn2 = square(ax * by - ay * bx) / ((ax * ax + ay * ay) * (bx * bx + by * by));
          float score = found.distance2 / query.tolerance2 + turn2 * (1.0f / square(Cuts::TURN_SCALE));
          if constexpr (Cuts::GAPS) score += pair.gap ? Cuts::GAP_PENALTY : 0.0f;
          if (score < 1.0f) take(u32(score * Seed::SCORE_STEPS), found.best, pair.middle, pair.last);
        });
  }

  Block block_;
  FindCounters& counters_;
  Positions hits_, free_;
  const u16* bin_starts_;
  const float* layer_z_;
  float beam_x_, beam_y_, half_depth_;
  u32 link_room_;
  Part<VeloLink> links_;
  u32 pair_room_;
  VeloPair* pairs_;
  u32 round_ = 0;
};

}  // namespace hx::velo
