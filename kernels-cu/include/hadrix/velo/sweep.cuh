// The first pass of the track search: a sweep over the layers, from positive z to negative.
//
// At each layer:
//   1. Extend the tracks that are being followed. A hit joins every track for which it is the closest.
//   2. Find the seeds that end in a free hit of this layer. Each claims its three hits.
//   3. Follow each seed that holds all three claims.
// A seed's hits stay free until a fourth confirms it, so that a chance alignment steals nothing. Most hits are taken
// in step 1, which is why the sweep needs so few seeds.
#pragma once
#include "hadrix/velo/finder.cuh"

namespace hx::velo {

struct SweepShared {
  FindCounters counters;
  // The number of tracks that are still followed after each layer.
  u32 candidates[VELO_LAYERS];
};

template <class Block>
class Sweep {
 public:
  HX_DEVICE Sweep(Block block, const VeloFindArgs& args, Span rows, SweepShared& shared)
      : block_(block),
        shared_(shared),
        count_(rows.count),
        hits_(Hits(args.hits.columns, rows.begin).positions()),
        free_x_{args.free_x, rows.begin},
        claims_{args.claims, rows.begin},
        candidates_{args.candidates, 2 * rows.begin},
        found_{args.found, rows.begin},
        finder_(block, args, rows, shared.counters, hits_, {free_x_, hits_.y, hits_.z},
                bin_starts_of(args.hits, block.index())) {}

  // Collective. Returns false if the event is too dense.
  HX_DEVICE bool run() {
    if (block_.thread() == 0) shared_ = {};
    for_each(block_, 0, count_, [&](u32 hit) {
      free_x_[hit] = hits_.x[hit];
      claims_[hit] = Seed::NO_SEED;
      found_[hit] = {0, 0};
    });
    HX_SHORT_LOOP
    for (u32 layer = VELO_LAYERS - 2; layer-- > 0;) {
      follow_tracks(layer);
      const u32 begin = finder_.layer_start(layer), end = finder_.layer_start(layer + 1);
      const auto layer_of = [&](auto) { return layer; };
      finder_.find_seeds(begin, end, layer_of, [&](u32 score, u32 first, u32 middle, u32 last) {
        // A later layer's claims come first, so that old ones need no clearing.
        const Seed seed = Seed::make(layer, score, first, middle, last);
        block_.keep_min(&claims_[first], seed.bits);
        block_.keep_min(&claims_[middle], seed.bits);
        block_.keep_min(&claims_[last], seed.bits);
      });
      for_each(block_, begin, end, [&](u32 last) { start_track(last, layer); });
    }
    return !finder_.too_dense();
  }

 private:
  HX_DEVICE VeloCandidate& candidate(u32 layer, u32 i) const { return candidates_[layer % 2 * count_ + i]; }

  HX_DEVICE void keep(const VeloCandidate& track, u32 layer) const {
    candidate(layer, block_.add(&shared_.candidates[layer], 1u)) = track;
  }

  HX_DEVICE u32 take(u32 hit, u32 list) const {
    block_.store(&free_x_[hit], TAKEN);
    return finder_.link(hit, list);
  }

  HX_DEVICE void follow_tracks(u32 layer) const {
    const auto plan = [&](auto i) {
      using Track = VeloCandidate;
      const auto read = [&](float Track::* field) {
        return each(i, [&](u32 k) { return candidate(layer + 1, k).*field; });
      };
      using Real = decltype(read(&Track::x));
      return finder_.ahead_of(
          LineOf<Real>{read(&Track::x), read(&Track::y), read(&Track::z), read(&Track::tx), read(&Track::ty)}, layer);
    };
    const auto finish = [&](u32 i, const NearLine& query, auto matches) {
      if (query.ended) return;
      const Extension next = finder_.extend(query, matches);
      VeloCandidate track = candidate(layer + 1, i);
      if (next.hit != NONE) {
        u32 list = track.link, count = track.hit_count + 1;
        if (track.hit_count == 3) list = take(track.name, take(Seed{list}.middle(), take(Seed{list}.first(), NONE)));
        list = take(next.hit, list);
        if (next.twin != NONE) {
          list = take(next.twin, list);
          ++count;
        }
        track = {next.line.x, next.line.y, next.line.z, next.line.tx, next.line.ty, list, track.name, u16(count), 0};
        found_[track.name] = {count, list};
      } else if (++track.misses > TightCuts::MISSES) {
        return;
      }
      keep(track, layer);
    };
    search_each<true>(block_, hits_, 0, shared_.candidates[layer + 1], [](u32) { return true; }, plan, finish);
    block_.sync();
  }

  // So far only seeds that end in a hit of this layer have claimed it, and its claim is the best of them.
  HX_DEVICE void start_track(u32 last, u32 layer) const {
    const Seed seed{claims_[last]};
    if (seed.bits == Seed::NO_SEED || (claims_[seed.first()] != seed.bits) | (claims_[seed.middle()] != seed.bits))
      return;
    const Line line = finder_.line_between(seed.middle(), last);
    keep({line.x, line.y, line.z, line.tx, line.ty, u32(seed.bits), u16(last), 3, 0}, layer);
  }

  Block block_;
  SweepShared& shared_;
  u32 count_;
  Positions hits_;
  Part<float> free_x_;
  Part<u64> claims_;
  Part<VeloCandidate> candidates_;
  Part<VeloFound> found_;
  Finder<TightCuts, Block> finder_;
};

}  // namespace hx::velo
