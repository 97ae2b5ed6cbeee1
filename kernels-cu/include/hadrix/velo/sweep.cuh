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

// Where the sweep keeps what it knows of each hit.
struct SweepRoom {
  // A flag for each hit that a track owns.
  u8* taken;
  // The best seed that wants a hit. Only three layers' are needed at a time, so a hit's is at its row & `ring`.
  u64* claims;
  u32 ring;
  u32* pairs;
  u32 pair_room;

  // Collective: takes shared memory where that is enough, and clears it.
  template <class Block>
  HX_DEVICE SweepRoom(Block block, const VeloFindArgs& args, Span rows, FindShared& shared) {
    const Part<u16> starts = bin_starts_of(args.hits, block.index());
    bool is_large = rows.count > FindShared::FLAGS;
    share_out(block, 0, VELO_LAYERS, 1, [&](u32 layer) {
      const auto hits_in = [&](u32 layers) {
        return u32(starts[lesser(layer + layers, VELO_LAYERS) * VELO_PHI_BINS] - starts[layer * VELO_PHI_BINS]);
      };
      is_large |= hits_in(1) > FindShared::PAIRS || hits_in(3) > FindShared::CLAIMS;
      shared.followed[layer] = 0;
    });
    is_large = block.any(is_large);
    taken = is_large ? reinterpret_cast<u8*>(args.ranks + rows.begin) : shared.sweep.taken;
    claims = is_large ? args.claims + rows.begin : shared.claims;
    ring = is_large ? NONE : FindShared::CLAIMS - 1;
    pairs = is_large ? args.pairs + VELO_PAIRS_PER_HIT * u64(rows.begin) : shared.sweep.pairs;
    pair_room = is_large ? VELO_PAIRS_PER_HIT * rows.count : FindShared::PAIRS;
    if (block.thread() == 0) shared.counters = {};
    visit_rows(block, 0, (rows.count + 3) / 4, [&](Rows i) { store(reinterpret_cast<u32*>(taken), i, 0u); });
    fill(block, claims, is_large ? rows.count : FindShared::CLAIMS, Seed::NO_SEED);
  }
};

template <class Block>
class Sweep {
 public:
  HX_DEVICE Sweep(Block block, const VeloFindArgs& args, Span rows, FindShared& shared, const SweepRoom& room)
      : block_(block),
        args_(args),
        shared_(shared),
        rows_(rows),
        room_(room),
        finder_(block, args, rows, shared, {args.hits.points, rows.begin},
                {args.hits.bin_starts, block.index() * VELO_BIN_TABLE}, room.taken, room.pairs, room.pair_room) {}

  // Collective. Returns false if the event is too dense.
  HX_DEVICE bool run() {
    finder_.list_layers();
    HX_SHORT_LOOP
    for (u32 layer = VELO_LAYERS - 2; layer-- > 0;) {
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

  HX_DEVICE void take_if(Truths condition, Wholes hit) const { store_if(condition, room_.taken, hit, 1u); }
  HX_DEVICE Seed claim_on(Wholes hit) const { return load_as<Seed>(room_.claims, hit & room_.ring); }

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
             finder_.keep_if(present(i) && !goes_on && track.tail.bits != 0u, {name, track.seed, track.tail.bits, 0u});
           });
  }

  HX_DEVICE bool start_tracks(u32 layer) {
    const Span hits = finder_.hits_of(layer);
    // Half of them are taken. A GPU has threads to spare for those, and a CPU had better list the others.
    u32* const listed = args_.listed + rows_.begin;
    const auto is_free = [&](Rows hit) { return load(room_.taken, hit) == 0u; };
    const u32 count =
        Block::ONE_THREAD ? list_where(block_, hits.begin, hits.begin + hits.count, is_free, listed) : hits.count;
    const auto last_at = [&](Rows i) { return Block::ONE_THREAD ? load(listed, i) : hits.begin + i; };
    const auto claim = [&](Truths has_one, Wholes score, Wholes first, Wholes middle, Wholes last) {
      // A later layer's claims come first, so that old ones need no clearing.
      const Seed seed = Seed::make(layer, score, first, middle, last);
      for_each_lane(has_one, [&](auto lane) {
        seed.claim(block_, lane, room_.claims[lane(first) & room_.ring]);
        seed.claim(block_, lane, room_.claims[lane(middle) & room_.ring]);
        seed.claim(block_, lane, room_.claims[lane(last) & room_.ring]);
      });
    };
    const auto layer_of = [&](const Point&) { return Wholes(layer); };
    if (!finder_.find_seeds(count, last_at, layer_of, claim)) return false;

    // So far only seeds that end in a hit of this layer have claimed it, and its claim is the best of them. Any
    // other claim in its place is an earlier layer's, or none.
    for_rows(block_, 0, count, [&](Rows i) {
      const Wholes last = last_at(i);
      const Seed seed = claim_on(last);
      const Truths has_seed = present(i) && seed.last() == last;
      const auto holds = [&](Wholes hit) { return claim_on(select(has_seed, hit, last)).bits == seed.bits; };
      const Truths is_best = has_seed && holds(seed.first()) && holds(seed.middle());
      if (!any(is_best)) return;
      const Line line = Line::through(finder_.point(select(is_best, seed.middle(), last)), finder_.point(last));
      tracks_after(layer).push_if(block_, is_best, {line, seed.bits.low, {0u}, last});
    });
    return true;
  }

  Block block_;
  const VeloFindArgs& args_;
  FindShared& shared_;
  Span rows_;
  const SweepRoom& room_;
  Finder<TightCuts, Block> finder_;
};

}  // namespace hx::velo
