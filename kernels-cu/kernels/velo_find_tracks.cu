// Finds straight tracks among an event's VELO hits.
//
// Tracks are seeded from triplets of hits and followed from layer to layer, looking hits up by azimuth, which a
// particle from near the beam hardly changes. That idea is from Allen's "search by triplet". Here a first sweep
// with narrow windows takes the tracks that point at the beam. A second, over the few hits that are left, can
// afford wide windows and gaps, for decay products, slow particles and tracks of only three hits.
//
// Launch: one block per event, any block size.
// Reads:  hits (mm), sorted by layer and bin of azimuth.
// Writes: each track at the row of the hit that names it, as a list of links. No choice depends on the order of
//         threads.
// An event that needs too many pairs or links, or too long a search, is marked, and its tracks are void.
#include "hadrix/velo/sweep.cuh"

namespace hx::velo {

struct FindShared {
  SweepCounters counters;
  u16 leftover_bin_starts[VELO_LAYERS * LooseCuts::BINS + 1];
};

HX_DEVICE Workspace workspace_of(const VeloFindArgs& args, u32 event, Span rows) {
  const u64 first = rows.begin;
  const bool small = VELO_PAIRS_PER_HIT * rows.count < VELO_SPARE_PAIRS;
  Workspace work;
  work.hit_count = rows.count;
  work.pair_room = small ? VELO_SPARE_PAIRS : VELO_PAIRS_PER_HIT * rows.count;
  work.pairs = small ? args.spare_pairs + u64(event) * VELO_SPARE_PAIRS : args.pairs + VELO_PAIRS_PER_HIT * first;
  work.free_x = args.free_x + first;
  work.claims = args.claims + first;
  work.candidates = args.candidates + 2 * first;
  work.links = args.links + VELO_LINKS_PER_HIT * first;
  work.found = args.found + first;
  return work;
}

// Collective: copies the hits that no track has taken, in order, and makes their coarser table of bins.
template <class Block>
HX_DEVICE void gather_leftovers(Block block, const Workspace& work, Hits hits, const u16* bin_starts, u32* ranks, Hits leftovers, u16* leftover_bin_starts) {
  // Including the end of the hits, which is in their padding.
  for (u32 i = block.thread(); i <= work.hit_count; i += block.size()) ranks[i] = i < work.hit_count && work.free_x[i] != TAKEN;
  block.sync();
  scan_in_place(block, ranks, work.hit_count + 1);
  for (u32 i = block.thread(); i < work.hit_count; i += block.size()) {
    // For a lone thread, a copy that the next free hit overwrites costs less than the test.
    if (Block::ONE_THREAD || ranks[i] != ranks[i + 1]) leftovers.set(ranks[i], {hits.x[i], hits.y[i], hits.z[i], i});
  }
  for (u32 bin = block.thread(); bin <= VELO_LAYERS * LooseCuts::BINS; bin += block.size()) {
    leftover_bin_starts[bin] = u16(ranks[bin_starts[bin * (VELO_PHI_BINS / LooseCuts::BINS)]]);
  }
  block.sync();
}

template <class Block>
HX_DEVICE void find_tracks(Block block, const VeloFindArgs& args, FindShared& shared) {
  const Span rows = args.hits.rows[block.index()];
  if (rows.count == 0) return;
  const Workspace work = workspace_of(args, block.index(), rows);
  const Hits hits(args.hits.columns, rows.begin), leftovers(args.leftovers, rows.begin);
  const u16* const bin_starts = args.hits.bin_starts + u64(block.index()) * VELO_BIN_TABLE;

  if (block.thread() == 0) shared.counters.links = shared.counters.work = 0;
  fill(block, work.found, rows.count, VeloFound{0, 0});
  bool done = Sweep<TightCuts, Block>(block, *args.constants, work, shared.counters, hits, bin_starts).run();
  if (done) {
    gather_leftovers(block, work, hits, bin_starts, args.ranks + rows.begin, leftovers, shared.leftover_bin_starts);
    done = Sweep<LooseCuts, Block>(block, *args.constants, work, shared.counters, leftovers, shared.leftover_bin_starts).run();
  }
  if (!done) mark(block, args.batch, FAULT_VELO_TOO_DENSE);
}

}  // namespace hx::velo

HX_KERNEL(velo_find_tracks, hx::velo::find_tracks, hx::VeloFindArgs, hx::velo::FindShared)
