// Fits each VELO track with a Kalman filter, before its momentum is known.
//
// Launch: one block per event, any block size.
// Reads:  the tracks and their hits (mm).
// Writes: each track's line where it is closest to the beam, and each forward track's at its last hit.
#include "hadrix/rows.cuh"
#include "hadrix/tracks/magnet.cuh"

namespace hx::tracks {

// Scattering is reckoned for this transverse momentum (MeV), and at most for that momentum.
constexpr float USUAL_PT = 400.0f, MOST_USUAL_P = 30e3f;

template <class Block>
HX_DEVICE void filter_velo_tracks(Block block, const VeloFilterArgs& args, NoShared&) {
  const VeloTrackColumns& tracks = args.velo.tracks;
  const Span rows = tracks.rows[block.index()];
  visit_rows(block, rows.begin, rows.begin + rows.count, [&](Rows row) {
    const Reals slope2 = square(load(tracks.tx, row)) + square(load(tracks.ty, row));
    const Reals inverse_p = greater(root(slope2 / (1.0f + slope2)) * (1.0f / USUAL_PT), 1.0f / MOST_USUAL_P);
    LineFilter filter(args.velo, block.index(), row, inverse_p);
    store(args.at_beam, row, filter.at_beam());
    store(args.at_exit, row, filter.at_exit(is_forward(tracks, row)));
  });
}

}  // namespace hx::tracks

HX_KERNEL(velo_filter_tracks, hx::tracks::filter_velo_tracks, hx::VeloFilterArgs, hx::NoShared)
