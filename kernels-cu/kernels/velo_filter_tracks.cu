// Fits each VELO track with a Kalman filter, before its momentum is known.
//
// Launch: one block per event, any block size.
// Reads:  the tracks and their hits (mm).
// Writes: each track's line where it is closest to the beam, and each forward track's at its last hit.
#include "hadrix/block.cuh"
#include "hadrix/tracks/magnet.cuh"

namespace hx::tracks {

// Scattering is reckoned for this transverse momentum (MeV), and at most for that momentum.
constexpr float USUAL_PT = 400.0f, MOST_USUAL_P = 30e3f;

template <class Block>
HX_DEVICE void filter_velo_tracks(Block block, const VeloFilterArgs& args, NoShared&) {
  const VeloTrackColumns& tracks = args.velo.tracks;
  const Span rows = tracks.rows[block.index()];
  for_each(block, rows.begin, rows.begin + rows.count, [&](u32 row) {
    const float slope2 = square(tracks.tx[row]) + square(tracks.ty[row]);
    const float inverse_p = greater(sqrtf(slope2 / (1.0f + slope2)) * (1.0f / USUAL_PT), 1.0f / MOST_USUAL_P);
    LineFilter filter(args.velo, block.index(), row, inverse_p);
    args.at_beam[row] = filter.at_beam();
    if (is_forward(tracks, row)) args.at_exit[row] = filter.at_exit();
  });
}

}  // namespace hx::tracks

HX_KERNEL(velo_filter_tracks, hx::tracks::filter_velo_tracks, hx::VeloFilterArgs, hx::NoShared)
