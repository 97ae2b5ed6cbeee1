// Finds straight tracks among an event's VELO hits.
//
// Tracks are seeded from triplets of hits and followed from layer to layer, looking hits up by azimuth, which a
// particle from near the beam hardly changes. That idea is from Allen's "search by triplet". Here a sweep with narrow
// windows takes the tracks that point at the beam, and a second pass looks more widely among the hits that are left.
//
// Launch: one block per event, any block size.
// Reads:  hits (mm), sorted by layer and bin of azimuth.
// Writes: the tracks, in no fixed order, each as a seed and a list of links. No choice depends on the order of threads.
// An event that needs too long a search, or too many links, is marked, and its tracks are void.
#include "hadrix/velo/leftovers.cuh"

namespace hx::velo {

template <class Block>
HX_DEVICE void find_tracks(Block block, const VeloFindArgs& args, FindShared& shared) {
  const Span rows = args.hits.rows[block.index()];
  if (rows.count == 0) return;
  const SweepRoom room(block, args, rows, shared);
  if (!Sweep<Block>(block, args, rows, shared, room).run() ||
      !Leftovers<Block>(block, args, rows, shared, gather_leftovers(block, args, rows, shared, room.taken)).run()) {
    return mark(block, args.batch, FAULT_TOO_DENSE);
  }
  if (block.thread() == 0) args.found_counts[block.index()] = shared.counters.found;
}

}  // namespace hx::velo

HX_KERNEL(velo_find_tracks, hx::velo::find_tracks, hx::VeloFindArgs, hx::velo::FindShared)
