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

// Collective: copies the free hits in order, makes their coarser table of bins, and returns their number. The ID of
// such a copy is its layer, above its row in the event.
template <class Block>
HX_DEVICE u32 gather_leftovers(Block block, const VeloFindArgs& args, Span rows, FindShared& shared, const u8* taken) {
  u32* const listed = args.listed + rows.begin;
  const u32 count = list_where(block, 0, rows.count, [&](Rows hit) { return load(taken, hit) == 0u; }, listed);
  if (block.thread() == 0) shared.counters.pairs = 0;
  shared.leftover_bins.clear(block);
  block.sync();
  for_rows(block, 0, count, [&](Rows i) {
    const Wholes hit = load(listed, i);
    Point point = load(Part<VeloHit>(args.hits.points, rows.begin), hit);
    const Wholes layer = layer_of_sensor(point.id >> VELO_ID_SENSOR_SHIFT & 0xFF);
    static_assert(VELO_PHI_BINS == 2 * LooseCuts::BINS);
    shared.leftover_bins.add_if(block, present(i), bin_of_hit(*args.constants, layer, point) >> 1);
    point.id = packed(layer, hit);
    store(Part<VeloHit>(args.leftovers, rows.begin), i, point);
  });
  return shared.leftover_bins.scan(block);
}

template <class Block>
class Leftovers {
 public:
  // There are `count` of them.
  HX_DEVICE Leftovers(Block block, const VeloFindArgs& args, Span rows, FindShared& shared, u32 count)
      : block_(block),
        args_(args),
        rows_(rows),
        count_(count),
        best_seeds_(count <= FindShared::CLAIMS ? shared.claims : args.claims + rows.begin),
        finder_(block, args, rows, shared, {args.leftovers, rows.begin}, shared.leftover_bins.starts(), nullptr,
                args.pairs + VELO_PAIRS_PER_HIT * u64(rows.begin), VELO_PAIRS_PER_HIT * rows.count) {}

  // Collective. Returns false if the event is too dense.
  HX_DEVICE bool run() {
    for (u32 hit = block_.thread(); hit < count_; hit += block_.size()) best_seeds_[hit] = Seed::NO_SEED;
    finder_.list_layers();
    const auto keep_best = [&](Truths has_one, Wholes score, Wholes first, Wholes middle, Wholes last) {
      const Seed seed = Seed::make(0, score, first, middle, last);
      for_each_lane(has_one, [&](auto lane) { seed.claim(block_, lane, best_seeds_[lane(last)]); });
    };
    const auto layer_of = [](const Point& hit) { return high_part(hit.id); };
    if (!finder_.find_seeds(count_, [](Rows i) { return Wholes(i); }, layer_of, keep_best)) return false;

    u32* const lasts = args_.listed + rows_.begin;
    const u32 seeds = list_where(block_, 0, count_, [&](Rows hit) { return seed_at(hit).exists(); }, lasts);
    const Shelf<Track> tracks(reinterpret_cast<Stored<Track>*>(args_.followed + 2 * u64(rows_.begin)), rows_.count);
    const auto follow_seeds = [&](Rows i) {
      tracks.put_if(present(i), first_of(i), follow(present(i), load(lasts, i)));
    };
    if (!for_rows_within(block_, finder_.budget, seeds, follow_seeds) || !finder_.has_all_links()) return false;

    // The seeds' room now has a claim for each of the event's hits, if that is enough.
    u32* const claims =
        rows_.count <= 2 * FindShared::CLAIMS ? reinterpret_cast<u32*>(best_seeds_) : args_.ranks + rows_.begin;
    const Part<VeloLink> links(args_.links, VELO_LINKS_PER_HIT * rows_.begin);
    fill(block_, claims, rows_.count, 0u);
    for_rows(block_, 0, seeds, [&](Rows i) {
      const Track track = tracks[i];
      for_each_hit(links, track, [&](Truths has_one, Wholes hit) {
        for_each_lane(present(i) && has_one,
                      [&](auto lane) { block_.keep_max(&claims[lane(hit)], lane(track.claim)); });
      });
    });
    for_rows(block_, 0, seeds, [&](Rows i) {
      const Track track = tracks[i];
      const auto holds = [&](Wholes hit) { return load(claims, hit) == track.claim; };
      const Truths holds_seed = holds(track.name) && holds(low_part(track.seed)) && holds(high_part(track.seed));
      finder_.keep_if(present(i) && track.claim != 0u && holds_seed, track);
    });
    return true;
  }

 private:
  // Its hits are counted within the event. From the top, its claim has the number of its further hits (6 bits), how
  // good its seed is (10) and its name (16). It is 0 if the track is too poor.
  using Track = Lanes<VeloFound>;

  HX_DEVICE Wholes in_event(Wholes hit) const { return low_part(finder_.point(hit).id); }

  template <class Index>
  HX_DEVICE Seed seed_at(const Index& last) const {
    return load_as<Seed>(best_seeds_, last);
  }

  HX_DEVICE Track follow(Truths has_one, Wholes last) {
    const Seed seed = seed_at(last);
    const Point middle = finder_.point(seed.middle()), start = finder_.point(last);
    Line line = Line::through(middle, start);
    Tail tail{0u};
    Wholes layer = high_part(start.id), misses = 0u;
    HX_SHORT_LOOP
    for (Truths goes_on = has_one && layer != 0u; any(goes_on);) {
      layer -= one_if(goes_on);
      const NearLine query = finder_.ahead_of(goes_on, line, finder_.layer(layer));
      const Extension next = finder_.extend(query, line);
      if (any(next.has_hit)) finder_.link_if(next.has_hit, in_event(next.hit), tail);
      if (any(next.has_twin)) finder_.link_if(next.has_twin, in_event(next.twin), tail);
      misses = select(next.has_hit, 0u, misses + 1);
      goes_on = !query.has_ended && layer != 0u && misses <= LooseCuts::MISSES;
    }
    const Wholes name = low_part(start.id), rank = (Seed::SCORE_STEPS - seed.score()) >> 1;
    const Truths is_poor = tail.bits == 0u && to_real(seed.score()) >= LooseCuts::TRIPLET_SCORE * Seed::SCORE_STEPS;
    const Wholes claim = select(is_poor, 0u, tail.count() << Tail::COUNT_SHIFT | packed(rank, name));
    return {name, packed(in_event(seed.first()), low_part(middle.id)), tail.bits, claim};
  }

  Block block_;
  const VeloFindArgs& args_;
  Span rows_;
  u32 count_;
  u64* best_seeds_;
  Finder<LooseCuts, Block> finder_;
};

}  // namespace hx::velo
