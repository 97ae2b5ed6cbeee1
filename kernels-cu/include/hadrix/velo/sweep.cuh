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

struct FindShared {
  Stored<Layer> layers[VELO_LAYERS];
  FindCounters counters;
  // The number of tracks that are still followed after each layer.
  u32 followed[VELO_LAYERS];
};

template <class Block>
class Sweep {
 public:
  HX_DEVICE Sweep(Block block, const VeloFindArgs& args, Span rows, FindShared& shared)
      : block_(block),
        args_(args),
        shared_(shared),
        rows_(rows),
        points_{args.hits.points, rows.begin},
        claims_{args.claims, rows.begin},
        found_{args.found, rows.begin},
        free_hits_(args.listed + rows.begin, rows.count, shared.counters.listed),
        finder_(block, args, rows, shared.counters, shared.layers, points_, bin_starts_of(args.hits, block.index())) {}

  // Collective. Returns false if the event is too dense.
  HX_DEVICE bool run() {
    if (block_.thread() == 0) shared_.counters = {};
    for (u32 i = block_.thread(); i < VELO_LAYERS; i += block_.size()) shared_.followed[i] = 0;
    for (u32 hit = block_.thread(); hit < rows_.count; hit += block_.size()) {
      claims_[hit] = Seed::NO_SEED;
      found_[hit] = {0, 0};
    }
    finder_.list_layers();
    for (u32 layer = VELO_LAYERS - 3; layer < VELO_LAYERS; ++layer) finder_.prefetch_layer(layer);
    HX_SHORT_LOOP
    for (u32 layer = VELO_LAYERS - 2; layer-- > 0;) {
      if (layer != 0) finder_.prefetch_layer(layer - 1);
      if (!follow_tracks(layer) || (layer != 0 && !start_tracks(layer))) return false;
    }
    return true;
  }

 private:
  struct Track {
    Line line;
    // As in VeloFound.
    Wholes seed;
    Tail tail;
    // The layers since its latest hit, above the last hit of its seed.
    Wholes name;
  };

  static_assert(sizeof(Stored<Track>) == sizeof(VeloFollowed));

  HX_DEVICE List<Track> tracks_after(u32 layer) const {
    return {args_.followed + 2 * u64(rows_.begin) + layer % 2 * rows_.count, rows_.count, shared_.followed[layer]};
  }

  // Other threads may be reading the point, but none of them uses its tag.
  HX_DEVICE void take_if(Truths condition, Wholes hit) const {
    store_if(condition, &points_[0].tag, hit * u32(sizeof(VeloPoint) / 4), TightCuts::BARRED);
  }

  HX_DEVICE bool follow_tracks(u32 layer) {
    const u32 count = shared_.followed[layer + 1];
    return count <= rows_.count && for_rows_within(block_, finder_.budget, count, [&](Rows i) {
             Track track = tracks_after(layer + 1)[i];
             const NearLine query = finder_.ahead_of(present(i), track.line, finder_.layer(layer));
             const Extension next = finder_.extend(query, track.line);
             const Wholes name = low_part(track.name);
             if (const Truths is_confirmed = next.has_hit && track.tail.bits == 0u; any(is_confirmed)) {
               take_if(is_confirmed, name);
               take_if(is_confirmed, low_part(track.seed));
               take_if(is_confirmed, high_part(track.seed));
             }
             take_if(next.has_hit, next.hit);
             finder_.link_if(next.has_hit, next.hit, track.tail);
             if (any(next.has_twin)) {
               take_if(next.has_twin, next.twin);
               finder_.link_if(next.has_twin, next.twin, track.tail);
             }
             track.name = select(next.has_hit, name, track.name + (1u << 16));
             const Truths goes_on = layer != 0 && !query.has_ended && high_part(track.name) <= TightCuts::MISSES;
             tracks_after(layer).push_if(block_, goes_on, track);
             store_if(present(i) && !goes_on && track.tail.bits != 0u, found_, name,
                      Lanes<VeloFound>{track.seed, track.tail.bits});
           });
  }

  HX_DEVICE bool start_tracks(u32 layer) {
    const Span hits = finder_.hits_of(layer);
    for_rows(block_, hits.begin, hits.begin + hits.count,
             [&](Rows hit) { free_hits_.push_if(block_, present(hit) && finder_.point(hit).tag == 0u, hit); });
    const u32 count = free_hits_.take();
    const auto claim = [&](Truths has_one, Wholes score, Wholes first, Wholes middle, Wholes last) {
      // A later layer's claims come first, so that old ones need no clearing.
      const Seed seed = Seed::make(layer, score, first, middle, last);
      for_each_lane(has_one, [&](auto lane) {
        seed.claim(block_, lane, claims_[lane(first)]);
        seed.claim(block_, lane, claims_[lane(middle)]);
        seed.claim(block_, lane, claims_[lane(last)]);
      });
    };
    const auto layer_of = [&](const Point&) { return Wholes(layer); };
    if (!finder_.find_seeds(count, [&](Rows i) { return free_hits_[i]; }, layer_of, claim)) return false;

    // So far only seeds that end in a hit of this layer have claimed it, and its claim is the best of them.
    for_rows(block_, 0, count, [&](Rows i) {
      const Wholes last = free_hits_[i];
      const Seed seed = load_as<Seed>(claims_, last);
      if (!any(seed.exists())) return;
      const Wholes first = select(seed.exists(), seed.first(), last),
                   middle = select(seed.exists(), seed.middle(), last);
      const Halves on_first = load_as<Halves>(claims_, first), on_middle = load_as<Halves>(claims_, middle);
      const Line line = Line::through(finder_.point(middle), finder_.point(last));
      tracks_after(layer).push_if(block_,
                                  present(i) && seed.exists() && on_first == seed.bits && on_middle == seed.bits,
                                  {line, seed.bits.low, {0u}, last});
    });
    return true;
  }

  Block block_;
  const VeloFindArgs& args_;
  FindShared& shared_;
  Span rows_;
  Part<VeloPoint> points_;
  Part<u64> claims_;
  Part<VeloFound> found_;
  List<Wholes> free_hits_;
  Finder<TightCuts, Block> finder_;
};

}  // namespace hx::velo
