// Follows VELO tracks through the magnet into the SciFi.
//
// The first pass takes the tracks that have UT hits, and looks only near the momentum that those give. The second takes
// the tracks that are left, at any momentum, among the hits that are left.
//
// Launch: one block per event, any block size; SEED_SQUADS warps search.
// Reads:  the VELO tracks at their last hits, their matches in the UT, and the SciFi's hits (mm, MeV).
// Writes: the pass's seeds, in no fixed order, for choose_long_tracks.
// An event beyond LONG_MAX_VELO_TRACKS, MAX_SEARCH_STEPS or LONG_MAX_SEEDS is marked.
#include "hadrix/long/event.cuh"
#include "hadrix/long/squad.cuh"

namespace hx::tracks {

constexpr u32 SEED_SQUADS = 8;

struct SeedShared {
  LongCommons commons;
  SquadRoom rooms[SEED_SQUADS];
  u64 spent;
  u32 seed_count;
};

template <class Block>
class Seeder {
 public:
  HX_DEVICE Seeder(Block block, const LongFindArgs& args, SeedShared& shared)
      : block_(block),
        args_(args),
        shared_(shared),
        rows_(args.upstream.tracks.rows[block.index()]),
        hits_(args, block.index()) {}

  // Collective: returns false if the event is too dense.
  HX_DEVICE bool find() {
    if (args_.pass == args_.first_pass) start_event();
    start_pass();
    const Part<u32> listed(args_.listed, rows_.begin);
    const Part<LongPath> paths(args_.paths, rows_.begin);
    const u32 count = list_where(block_, rows_.count, [&](u32 track) { return is_sought(track); }, &listed[0]);
    for_each(block_, 0, count, [&](u32 i) { paths[listed[i]] = open_windows(listed[i]); });

    // The number of seeds grows so steeply with the density that a few events need many times the usual room.
    Span seeds{NONE, 0};
    HX_SHORT_LOOP
    for (;;) {
      if (block_.thread() == 0) {
        args_.seed_rows[block_.index()] = seeds;
        shared_.spent = shared_.seed_count = shared_.commons.taken = 0;
      }
      block_.sync();
      if (!search(paths, listed, count) || shared_.seed_count > LONG_MAX_SEEDS) return false;
      seeds.count = shared_.seed_count;
      if (block_.any(seeds.count <= seeds_of(args_, block_.index()).size)) break;
      seeds.begin = take_rows(block_, args_.batch, args_.seed_pool, seeds.count);
      if (seeds.begin != NONE) continue;
      seeds.count = 0;
      break;
    }
    if (block_.thread() == 0) args_.seed_rows[block_.index()] = seeds;
    return true;
  }

 private:
  // Collective: returns false if it takes too many steps.
  HX_DEVICE bool search(Part<LongPath> paths, Part<u32> listed, u32 count) {
    Budget budget(shared_.spent, MAX_SEARCH_STEPS);
    if (block_.squad_index() < SEED_SQUADS) {
      LongSquad<Block> squad(block_, hits_, shared_.commons, shared_.rooms[block_.squad_index()], paths, listed, count,
                             budget);
      squad.search(
          [&](const LongSeed& seed) { seeds_of(args_, block_.index()).push(block_, shared_.seed_count, seed); });
    }
    return budget.settle(block_);
  }

  HX_DEVICE void start_event() {
    if (block_.thread() == 0) args_.candidate_counts[block_.index()] = 0;
    HX_SHORT_LOOP
    for (u32 layer = 0; layer < SCIFI_LAYERS; ++layer) {
      const u32 end = hits_.zone_start(2 * layer + 2);
      HX_SHORT_LOOP
      for (u32 hit = hits_.zone_start(2 * layer) + block_.thread(); hit < end; hit += block_.size()) {
        hits_.x[hit] = with_taken(hits_.flattened(layer, hit), false);
        hits_.claims[hit] = UNCLAIMED;
      }
    }
    for_each(block_, rows_.begin, rows_.begin + rows_.count, [&](u32 row) {
      args_.accepted[row] = NONE;
      args_.track_claims[row] = UNCLAIMED;
    });
  }

  HX_DEVICE void start_pass() {
    for (u32 i = block_.thread(); i < Approach::COUNT * Crossing::LAYERS; i += block_.size()) {
      const Approach approach{i / Crossing::LAYERS};
      shared_.commons.crossings[approach.bits][i % Crossing::LAYERS] =
          Crossing::of(hits_, approach, i % Crossing::LAYERS);
    }
    if (args_.pass != args_.first_pass) {
      for_each(block_, 0, hits_.zone_start(2 * SCIFI_LAYERS), [&](u32 hit) {
        if (hits_.claims[hit] == TAKEN) hits_.x[hit] = with_taken(hits_.x[hit], true);
      });
    }
    shared_.commons.occupancy.build(block_, hits_);
  }

  // A track's hits in the UT, or null.
  HX_DEVICE const UtMatch* match_of(u32 track) const {
    const bool has_hits = args_.matches != nullptr && args_.matches[rows_.begin + track].hit_count != 0;
    return has_hits ? args_.matches + rows_.begin + track : nullptr;
  }

  HX_DEVICE bool is_sought(u32 track) const {
    return is_forward(args_.upstream.tracks, rows_.begin + track) && args_.accepted[rows_.begin + track] == NONE &&
           (args_.pass == 1 || match_of(track) != nullptr);
  }

  // Returns the turns to try, and tells the path what to expect.
  HX_DEVICE Turns plan(Path& path, u32 track) const {
    // Above 4.5 GeV the windows are narrow enough to look further afield, and above 12 GeV to be lenient.
    constexpr float STIFF = 0.28f, VERY_STIFF = 0.1f;
    // From this quality on, the hits in the UT are nearly always the track's own.
    constexpr float CERTAIN = 7.0f;
    const float full_kick = kick(path.tx, path.ty, 0.0f);
    const float most = 1.03f * full_kick * most_inverse_p(args_.cuts, square(path.tx) + square(path.ty));
    const UtMatch* const match = match_of(track);
    Turns turns{-most, most};
    if (match == nullptr) {
      path.be_lenient({-VERY_STIFF, VERY_STIFF});
      if (has_ut_hits(args_.upstream, block_.index())) turns = {-STIFF, STIFF};
    } else {
      const float turn = full_kick * match->bend, half = 0.03f + (0.4f + 4.0f * square(path.ty)) * fabsf(turn);
      turns = {turn - half, turn + half};
      if (args_.pass == 0 && match->hits[0] != NO_HIT && match->hits[UT_LAYERS - 1] != NO_HIT) path.trust(*match);
      if (args_.pass == 1) {
        path.be_lenient({greater(turns.low, -STIFF), lesser(turns.high, STIFF)});
        const bool is_certain = match->quality >= CERTAIN && match->is_alone != 0;
        if (!is_certain) {
          turns = {lesser(turns.low, -STIFF), greater(turns.high, STIFF)};
        } else if (fabsf(turn) < STIFF) {
          turns = {turns.low - half, turns.high + half};
        }
      }
    }
    return {greater(turns.low, -most), lesser(turns.high, most)};
  }

  // The path, with the hits in the last station that each approach starts from.
  HX_DEVICE LongPath open_windows(u32 track) const {
    Path path(args_.upstream.at_exit[rows_.begin + track], hits_.dzdy());
    const Turns turns = plan(path, track);
    const float y_margin = 0.5f * path.y_reach(greater(-turns.low, turns.high));
    HX_UNROLL
    for (u32 bits = 0; bits < Approach::COUNT; ++bits) {
      const Approach approach{bits};
      const float s = hits_.depth(approach.last()), inside = approach.half() != 0 ? path.y : -path.y;
      Span window{0, 0};
      if (!turns.is_empty() && (args_.pass == 1 || !approach.is_inner()) && inside > -y_margin) {
        window = hits_.between(approach.zone(approach.last()), path.x_at(s, turns.low), path.x_at(s, turns.high));
      }
      path.first_hits[bits] = u16(window.begin);
      path.hit_counts[bits] = u16(window.count);
    }
    return path;
  }

  Block block_;
  const LongFindArgs& args_;
  SeedShared& shared_;
  Span rows_;
  FibreHits hits_;
};

template <class Block>
HX_DEVICE void seed_long(Block block, const LongFindArgs& args, SeedShared& shared) {
  if (!is_searched(block, args)) return;
  const bool is_too_large = args.upstream.tracks.rows[block.index()].count > LONG_MAX_VELO_TRACKS;
  if (is_too_large || !Seeder<Block>(block, args, shared).find()) mark(block, args.batch, FAULT_OF_SEARCH);
}

}  // namespace hx::tracks

HX_KERNEL(seed_long_tracks, hx::tracks::seed_long, hx::LongFindArgs, hx::tracks::SeedShared)
