// One sweep of the track search over an event's layers, from positive z to negative.
//
// At each layer there are four stages, with a barrier after each:
//   1. Extend the tracks that are being followed. A hit joins every track for which it is the closest.
//   2. Pair each free hit of the layer with the free hits near its azimuth in the layer before.
//   3. Give each pair the closest free hit in the layer before that, and let the triplet claim its three hits.
//   4. Follow each triplet that holds all three claims.
// A triplet's hits stay free until a fourth confirms it, so that a chance alignment steals nothing.
#pragma once
#include "hadrix/batch.cuh"
#include "hadrix/velo/cuts.cuh"
#include "hadrix/velo/hits.cuh"
#include "hadrix/velo/queries.cuh"

namespace hx::velo {

// An event is too dense if its windows of more than FREE_WINDOW hits hold more than MAX_SEARCH_WORK in all.
constexpr u32 FREE_WINDOW = 32;
constexpr u32 MAX_SEARCH_WORK = 1u << 27;

// Stands in `free_x` for a hit that a track owns. It is too far away to match anything.
constexpr float TAKEN = 1e9f;

static_assert(VELO_HIT_PADDING >= SEARCH_WIDTH, "a search reads beyond the last hit");

struct SweepCounters {
  u32 candidates[VELO_LAYERS];
  u32 pairs[VELO_LAYERS];
  u32 links, work;
};

// One event's part of the search's arrays.
struct Workspace {
  u32 hit_count, pair_room;
  float* free_x;
  u64* claims;
  VeloPair* pairs;
  VeloCandidate* candidates;
  VeloLink* links;
  VeloFound* found;
};

template <class Cuts, class Block>
class Sweep {
 public:
  // `hits` are the event's own, or with Cuts::ON_LEFTOVERS, copies of some whose `id` is their row in the event.
  HX_DEVICE Sweep(Block block, const VeloConstants& constants, const Workspace& work, SweepCounters& counters, Hits hits, const u16* bin_starts)
      : block_(block), layer_z_(constants.layer_z), work_(work), counters_(counters), hits_(hits), bin_starts_(bin_starts),
        beam_x_(constants.beam_x), beam_y_(constants.beam_y), half_depth_(constants.layer_half_depth) {}

  // Collective. Returns false if the event is too dense to search.
  HX_DEVICE bool run() const {
    for (u32 i = block_.thread(); i < VELO_LAYERS; i += block_.size()) counters_.candidates[i] = counters_.pairs[i] = 0;
    const u32 count = layer_start(VELO_LAYERS);
    for (u32 i = block_.thread(); i < count; i += block_.size()) work_.free_x[i] = hits_.x[i];
    fill(block_, work_.claims, count, ~0ull);
    for (u32 layer = VELO_LAYERS - 2; layer-- > 0;) {
      follow_tracks(layer);
      make_pairs(layer);
      const u32 pairs = counters_.pairs[layer];
      if (pairs > work_.pair_room) return false;
      if (pairs == 0) continue;
      complete_pairs(pairs, layer);
      for_each(0, pairs, [&](u32 i) { start_track(work_.pairs[i], layer); });
    }
    if constexpr (Cuts::ON_LEFTOVERS) keep_free_triplets(count);
    return !block_.any(counters_.work > MAX_SEARCH_WORK || counters_.links > VELO_LINKS_PER_HIT * work_.hit_count);
  }

 private:
  static constexpr u16 NO_SEED = 0xFFFF;
  // A pair's `score` counts in these parts of the worst that is allowed.
  static constexpr float SCORE_STEPS = 2047.0f;

  template <class Visit>
  HX_DEVICE void for_each(u32 begin, u32 end, Visit visit) const {
    for (u32 i = begin + block_.thread(); i < end; i += block_.size()) visit(i);
    block_.sync();
  }

  HX_DEVICE u32 layer_start(u32 layer) const { return bin_starts_[layer * Cuts::BINS]; }
  HX_DEVICE u32 in_event(u32 hit) const { return Cuts::ON_LEFTOVERS ? hits_.id[hit] : hit; }
  HX_DEVICE bool is_free(u32 hit) const { return work_.free_x[hit] != TAKEN; }
  // The tracks that are still followed after this layer.
  HX_DEVICE VeloCandidate* candidates(u32 layer) const { return work_.candidates + layer % 2 * work_.hit_count; }

  HX_DEVICE void keep(const VeloCandidate& track, u32 layer) const {
    candidates(layer)[block_.add(&counters_.candidates[layer], 1)] = track;
  }

  // Takes a hit, puts it in front of a list, and returns the longer list.
  HX_DEVICE u32 link(u32 hit, u32 list) const {
    const u32 index = block_.add(&counters_.links, 1);
    if (index < VELO_LINKS_PER_HIT * work_.hit_count) work_.links[index] = {in_event(hit), list};
    block_.store(&work_.free_x[hit], TAKEN);
    return index;
  }

  HX_DEVICE u32 link_seed(u32 last, u32 others) const { return link(last, link(others & 0xFFFF, link(others >> 16, NONE))); }

  HX_DEVICE Positions all_hits() const { return {hits_.x, hits_.y, hits_.z}; }
  HX_DEVICE Positions free_hits() const { return {work_.free_x, hits_.y, hits_.z}; }

  // Counts a large window against the event's allowance, and says whether it may be searched.
  HX_DEVICE bool can_afford(const Runs& runs) const {
    if (runs.size() <= FREE_WINDOW) return true;
    return block_.load(&counters_.work) <= MAX_SEARCH_WORK && block_.add(&counters_.work, runs.size()) <= MAX_SEARCH_WORK;
  }

  HX_DEVICE NearLine near_line(const Line& line, u32 layer, float factor) const {
    const float dz = layer_z_[layer] - line.z;
    const float x = line.x + line.tx * dz - beam_x_, y = line.y + line.ty * dz - beam_y_;
    const float slope = lesser(fabsf(line.tx) + fabsf(line.ty), CommonCuts::SCATTERING_SLOPE);
    const float tolerance = factor * (Cuts::RESOLUTION + fabsf(dz) * (Cuts::KINK + Cuts::KINK_PER_SLOPE * slope));
    // The line's azimuth changes within the depth of the layer, unless it points at the beam.
    const Azimuth azimuth(x, y);
    const float drift = half_depth_ * fabsf(x * line.ty - y * line.tx) * azimuth.inverse_radius;
    const float half_width = (tolerance + drift) * azimuth.inverse_radius;
    return {window<Cuts::BINS>(bin_starts_, layer, azimuth.turn, half_width), line, square(tolerance)};
  }

  HX_DEVICE NearHit<Cuts> near_hit(u32 hit, u32 layer, float half_width, float max_side_slope) const {
    const float x = hits_.x[hit] - beam_x_, y = hits_.y[hit] - beam_y_;
    const Azimuth azimuth(x, y);
    // This radius is up to 1.4 times the true one, which is close enough here.
    const float scale = azimuth.inverse_radius * (1.0f / max_side_slope);
    return {window<Cuts::BINS>(bin_starts_, layer, azimuth.turn, half_width), hits_.x[hit], hits_.y[hit], hits_.z[hit], x * scale, y * scale};
  }

  HX_DEVICE void follow_tracks(u32 layer) const {
    const VeloCandidate* const tracks = candidates(layer + 1);
    const auto admit = [&](u32 i) { return !has_left(tracks[i], layer); };
    const auto plan = [&](u32 i) {
      const VeloCandidate track = tracks[i];
      return near_line({track.x, track.y, track.z, track.tx, track.ty}, layer, Cuts::FOLLOW_FACTOR);
    };
    search_each<true>(block_, all_hits(), 0, counters_.candidates[layer + 1], admit, plan, [&](u32 i, const NearLine& query, auto matches) {
      if (!can_afford(query.runs)) return;
      const Closest found(all_hits(), query, matches);
      VeloCandidate track = tracks[i];
      if (found.best != NONE) {
        extend(track, found.best, found.other);
      } else if (++track.misses > Cuts::MISSES) {
        return;
      }
      keep(track, layer);
    });
    block_.sync();
  }

  // A track ends outside the sensors, and where it has passed the beam: hits beyond are of a particle that flies
  // the other way.
  HX_DEVICE bool has_left(const VeloCandidate& track, u32 layer) const {
    const float dz = layer_z_[layer] - track.z;
    const float from_x = track.x - beam_x_, from_y = track.y - beam_y_, x = from_x + track.tx * dz, y = from_y + track.ty * dz;
    return (x * from_x + y * from_y < 0.0f) | (x * x + y * y > square(CommonCuts::OUTER_RADIUS));
  }

  HX_DEVICE void extend(VeloCandidate& track, u32 best, u32 other) const {
    const Line line = Line::through(track.x, track.y, track.z, hits_[best]);
    u32 list = track.hit_count == 3 ? link_seed(track.name, track.link) : track.link;
    u32 count = track.hit_count + 1;
    if (other != NONE) {
      // Where sensors overlap, a particle leaves two hits in a layer. The list stays in order of z.
      const VeloHit twin = hits_[other];
      if (fabsf(twin.z - line.z) > 0.5f && line.distance2(twin.x, twin.y, twin.z) < square(CommonCuts::OVERLAP)) {
        list = link(twin.z > line.z ? other : best, list);
        best = twin.z > line.z ? best : other;
        ++count;
      }
    }
    list = link(best, list);
    track = {line.x, line.y, line.z, line.tx, line.ty, list, track.name, u16(count), 0};
    work_.found[in_event(track.name)] = {count, list};
  }

  HX_DEVICE void make_pairs(u32 layer) const {
    const auto pair_up = [&](u32 middle_layer, float half_width, float max_side_slope, auto take) {
      const auto admit = [&](u32 last) { return is_free(last); };
      const auto plan = [&](u32 last) { return near_hit(last, middle_layer, half_width, max_side_slope); };
      search_each<false>(block_, free_hits(), layer_start(layer), layer_start(layer + 1), admit, plan, [&](u32 last, const NearHit<Cuts>& query, auto matches) {
        if (can_afford(query.runs)) matches([&](u32 middle) { take(query, last, middle); });
      });
    };
    const auto add = [&](u32 last, u32 middle, u32 first_layer) {
      const u32 index = block_.add(&counters_.pairs[layer], 1);
      if (index < work_.pair_room) work_.pairs[index] = {u16(last), u16(middle), u16(first_layer), NO_SEED};
    };
    // Among the leftovers, a seed that points at the beam may skip a layer.
    const bool gaps = Cuts::ON_LEFTOVERS && layer + 3 < VELO_LAYERS;
    pair_up(layer + 1, Cuts::SEED_WINDOW, Cuts::MAX_SIDE_SLOPE, [&](const NearHit<Cuts>& query, u32 last, u32 middle) {
      add(last, middle, layer + 2);
      const float across = query.across(hits_.x[middle], hits_.y[middle]) * (Cuts::MAX_SIDE_SLOPE / LooseCuts::GAP_SIDE_SLOPE);
      if (gaps && fabsf(across) < hits_.z[middle] - query.z) add(last, middle, layer + 3);
    });
    if (gaps) {
      pair_up(layer + 2, LooseCuts::GAP_WINDOW, LooseCuts::GAP_SIDE_SLOPE, [&](const NearHit<Cuts>&, u32 last, u32 middle) { add(last, middle, layer + 3); });
    }
    block_.sync();
  }

  // Lower for a later layer, so that old claims need no clearing; then for a better seed. No two seeds share one.
  HX_DEVICE static u64 claim(const VeloPair& seed, u32 layer) {
    return u64(layer) << 59 | u64(seed.score) << 48 | u64(seed.last) << 32 | u32(seed.middle) << 16 | seed.first;
  }

  HX_DEVICE void complete_pairs(u32 count, u32 layer) const {
    const auto plan = [&](u32 i) {
      const VeloPair pair = work_.pairs[i];
      return near_line(Line::through(hits_.x[pair.last], hits_.y[pair.last], hits_.z[pair.last], hits_[pair.middle]), pair.first, 1.0f);
    };
    search_each<false>(block_, free_hits(), 0, count, [](u32) { return true; }, plan, [&](u32 i, const NearLine& query, auto matches) {
      if (!can_afford(query.runs)) return;
      const Closest found(all_hits(), query, matches);
      if (found.best == NONE) return;

      // A good seed is straight, turns little about the beam, and skips no layer.
      VeloPair seed = work_.pairs[i];
      const float ax = hits_.x[seed.last] - beam_x_, ay = hits_.y[seed.last] - beam_y_, bx = query.line.x - beam_x_, by = query.line.y - beam_y_;
      const float turn2 = square(ax * by - ay * bx) / ((ax * ax + ay * ay) * (bx * bx + by * by));
      const float gap = seed.first == layer + 2 ? 0.0f : LooseCuts::GAP_PENALTY;
      const float score = found.distance2 / query.tolerance2 + turn2 * (1.0f / square(Cuts::TURN_SCALE)) + gap;
      if (!(score < 1.0f)) return;
      seed.first = u16(found.best);
      seed.score = u16(score * SCORE_STEPS);
      work_.pairs[i] = seed;
      block_.keep_min(&work_.claims[seed.last], claim(seed, layer));
      block_.keep_min(&work_.claims[seed.middle], claim(seed, layer));
      block_.keep_min(&work_.claims[seed.first], claim(seed, layer));
    });
    block_.sync();
  }

  HX_DEVICE void start_track(VeloPair seed, u32 layer) const {
    if (seed.score == NO_SEED) return;
    const u64 own = claim(seed, layer);
    if ((work_.claims[seed.last] != own) | (work_.claims[seed.middle] != own) | (work_.claims[seed.first] != own)) return;
    const VeloHit middle = hits_[seed.middle];
    const Line line = Line::through(middle.x, middle.y, middle.z, hits_[seed.last]);
    const u32 others = u32(seed.first) << 16 | seed.middle;
    keep({line.x, line.y, line.z, line.tx, line.ty, others, seed.last, 3, 0}, layer);
    if constexpr (Cuts::ON_LEFTOVERS) {
      if (seed.score < Cuts::TRIPLET_SCORE * SCORE_STEPS) work_.found[in_event(seed.last)] = {3, others};
    }
  }

  // A straight triplet that found no fourth hit is a track if no longer track has taken any of its hits.
  HX_DEVICE void keep_free_triplets(u32 count) const {
    for_each(0, count, [&](u32 last) {
      VeloFound& track = work_.found[in_event(last)];
      if (track.hit_count == 3 && !(is_free(last) && is_free(track.link & 0xFFFF) && is_free(track.link >> 16))) track.hit_count = 0;
    });
    for_each(0, count, [&](u32 last) {
      VeloFound& track = work_.found[in_event(last)];
      if (track.hit_count == 3) track.link = link_seed(last, track.link);
    });
  }

  Block block_;
  const float* layer_z_;
  Workspace work_;
  SweepCounters& counters_;
  Hits hits_;
  const u16* bin_starts_;
  float beam_x_, beam_y_, half_depth_;
};

}  // namespace hx::velo
