// Pairs the VELO tracks that fly nearly the same way.
//
// Launch: one block per event, any block size.
// Reads:  the tracks' slopes, senses and z (mm).
// Writes: a row for each pair, ordered by its first track and then by its second.
// A marked event has no tracks, and so no pairs. If the pool runs out, the batch is flagged.
#include "hadrix/velo/track_view.cuh"
#include "pairs.cuh"

namespace hx::pairs {

// Calls visit(row, opening) for each later track of the event that makes a pair with the one in row `own`.
template <class Visit>
HX_DEVICE void for_each_partner(const FindPairsArgs& args, Span rows, u32 own, Visit visit) {
  const VeloTrackColumns& tracks = args.tracks;
  for (u32 other = own + 1; other < rows.begin + rows.count; ++other) {
    const float opening = sqrtf(square(tracks.tx[own] - tracks.tx[other]) + square(tracks.ty[own] - tracks.ty[other]));
    if (opening < args.max_opening && tracks.backward[own] == tracks.backward[other]) visit(other, opening);
  }
}

template <class Block>
HX_DEVICE void find_pairs(Block block, const FindPairsArgs& args, NoShared&) {
  const Span rows = args.tracks.rows[block.index()];
  const auto partner_count = [&](u32 track) {
    u32 count = 0;
    for_each_partner(args, rows, rows.begin + track, [&](u32, float) { ++count; });
    return count;
  };
  u32 own = 0;
  for (u32 track = block.thread(); track < rows.count; track += block.size()) own += partner_count(track);
  const u32 count = sum(block, own);
  const u32 first = take_rows(block, args.batch, args.pool, count);

  // Later kernels read the rows even in a flagged batch.
  if (block.thread() == 0) args.out.rows[block.index()] = first == NONE ? Span{0, 0} : Span{first, count};
  if (first == NONE) return;

  const auto* const views = static_cast<const velo::TrackView*>(args.track_views);
  compact(block, rows.count, partner_count, [&](u32 track, u32 pairs_before) {
    const u32 one = rows.begin + track;
    u64 row = first + pairs_before;
    for_each_partner(args, rows, one, [&](u32 other, float opening) {
      args.out.tracks[2 * row] = views + one;
      args.out.tracks[2 * row + 1] = views + other;
      args.out.opening[row] = opening;
      args.out.delta_z[row] = fabsf(args.tracks.z[one] - args.tracks.z[other]);
      ++row;
    });
  });
}

}  // namespace hx::pairs

HX_KERNEL(example_find_pairs, hx::pairs::find_pairs, hx::pairs::FindPairsArgs, hx::NoShared)
