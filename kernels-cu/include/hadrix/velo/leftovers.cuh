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

template <class Block>
class Leftovers {
 public:
  HX_DEVICE Leftovers(Block block, const VeloFindArgs& args, Span rows, FindShared& shared)
      : block_(block),
        args_(args),
        rows_(rows),
        counters_(shared.counters),
        points_(args.leftovers, rows.begin),
        bin_starts_(args.leftover_bins, block.index() * VELO_BIN_TABLE),
        best_seeds_{args.claims, rows.begin},
        claims_{args.ranks, rows.begin},
        finder_(block, args, rows, shared.counters, shared.layers, points_, bin_starts_) {}

  // Collective. Returns false if the event is too dense.
  HX_DEVICE bool run() {
    const u32 count = gather();
    if (block_.thread() == 0) counters_.pairs = 0;
    for (u32 hit = block_.thread(); hit < count; hit += block_.size()) best_seeds_[hit] = Seed::NO_SEED;
    finder_.list_layers();
    const auto keep_best = [&](Truths has_one, Wholes score, Wholes first, Wholes middle, Wholes last) {
      const Seed seed = Seed::make(0, score, first, middle, last);
      for_each_lane(has_one, [&](auto lane) { seed.claim(block_, lane, best_seeds_[lane(last)]); });
    };
    const auto layer_of = [](const Point& hit) { return high_part(hit.tag); };
    if (!finder_.find_seeds(count, [](Rows i) { return Wholes(i); }, layer_of, keep_best)) return false;

    u32* const lasts = args_.listed + rows_.begin;
    const u32 seeds = list_where(block_, 0, count, [&](Rows hit) { return seed_at(hit).exists(); }, lasts);
    fill(block_, &claims_[0], rows_.count, 0u);
    const Shelf<Track> tracks(reinterpret_cast<Stored<Track>*>(args_.followed + 2 * u64(rows_.begin)), rows_.count);
    const auto follow_seeds = [&](Rows i) {
      tracks.put_if(present(i), first_of(i), follow(present(i), load(lasts, i)));
    };
    if (!for_rows_within(block_, finder_.budget, seeds, follow_seeds) || !finder_.has_all_links()) return false;
    for_rows(block_, 0, seeds, [&](Rows i) { claim_hits(present(i), tracks[i]); });
    for_rows(block_, 0, seeds, [&](Rows i) { keep_if_claimed(present(i), tracks[i]); });
    return true;
  }

 private:
  // Its hits are counted within the event.
  struct Track {
    Lanes<VeloFound> found;
    Wholes name;
    // From the top: the number of its further hits (6 bits), how good its seed is (10) and its name (16). It is 0 if
    // the track is too poor.
    Wholes claim;
  };

  // A leftover's tag is its layer above its row in the event.
  HX_DEVICE Wholes in_event(Wholes hit) const { return low_part(finder_.point(hit).tag); }

  template <class Index>
  HX_DEVICE Seed seed_at(const Index& last) const {
    return load_as<Seed>(best_seeds_, last);
  }

  // Collective: copies the free hits in order, makes their coarser table of bins, and returns their number.
  HX_DEVICE u32 gather() const {
    const Part<VeloPoint> all(args_.hits.points, rows_.begin);
    const Part<u32> ids(args_.hits.ids, rows_.begin), ranks(args_.ranks, rows_.begin), rows(args_.listed, rows_.begin);
    prefetch(block_, &all[0], rows_.count);
    prefetch(block_, &ids[0], rows_.count);
    prefetch(block_, &bin_starts_of(args_.hits, block_.index())[0], VELO_BIN_TABLE);
    const auto is_free = [&](Rows hit) { return load(all, hit).tag == 0u; };
    const u32 count = rank_where(block_, 0, rows_.count, is_free, [&](Rows hit, Truths kept, u32 before) {
      store(ranks, hit, before + sum_before(one_if(kept)));
      Shelf<Wholes>(&rows[0], 0).put_if(kept, before, hit);
    });
    visit_rows(block_, 0, count, [&](Rows i) {
      const Wholes hit = load(rows, i);
      Point point = load(all, hit);
      point.tag = packed(layer_of_sensor(load(ids, hit) >> VELO_ID_SENSOR_SHIFT & 0xFF), hit);
      store(points_, i, point);
    });
    // Every other entry of the table is the low half of a word.
    static_assert(VELO_PHI_BINS == 2 * LooseCuts::BINS);
    const u32* const all_starts = reinterpret_cast<const u32*>(&bin_starts_of(args_.hits, block_.index())[0]);
    for_rows(block_, 0, VELO_LAYERS * LooseCuts::BINS + 1, [&](Rows bin) {
      const Wholes start = low_part(load(all_starts, bin));
      store(bin_starts_, bin, select(start < rows_.count, load(ranks, lesser(start, rows_.count - 1)), count));
    });
    return count;
  }

  HX_DEVICE Track follow(Truths has_one, Wholes last) {
    const Seed seed = seed_at(last);
    const Point middle = finder_.point(seed.middle()), start = finder_.point(last);
    Line line = Line::through(middle, start);
    Tail tail{0u};
    Wholes layer = high_part(start.tag), misses = 0u;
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
    const Wholes name = low_part(start.tag), rank = (Seed::SCORE_STEPS - seed.score()) >> 1;
    const Truths is_poor = tail.bits == 0u && to_real(seed.score()) >= LooseCuts::TRIPLET_SCORE * Seed::SCORE_STEPS;
    const Wholes claim = select(is_poor, 0u, tail.count() << Tail::COUNT_SHIFT | packed(rank, name));
    return {{packed(in_event(seed.first()), low_part(middle.tag)), tail.bits}, name, claim};
  }

  HX_DEVICE void claim_hits(Truths has_one, const Track& track) const {
    const Part<VeloLink> links(args_.links, VELO_LINKS_PER_HIT * rows_.begin);
    for_each_hit(links, track.found, track.name, [&](Truths has_hit, Wholes hit) {
      for_each_lane(has_one && has_hit, [&](auto lane) { block_.keep_max(&claims_[lane(hit)], lane(track.claim)); });
    });
  }

  HX_DEVICE void keep_if_claimed(Truths has_one, const Track& track) const {
    const auto holds = [&](Wholes hit) { return load(claims_, hit) == track.claim; };
    const Truths is_kept = has_one && track.claim != 0u && holds(track.name) && holds(low_part(track.found.seed)) &&
                           holds(high_part(track.found.seed));
    store_if(is_kept, Part<VeloFound>(args_.found, rows_.begin), track.name, track.found);
  }

  Block block_;
  const VeloFindArgs& args_;
  Span rows_;
  FindCounters& counters_;
  Part<VeloPoint> points_;
  Part<u16> bin_starts_;
  Part<u64> best_seeds_;
  Part<u32> claims_;
  Finder<LooseCuts, Block> finder_;
};

}  // namespace hx::velo
