// Makes a container of the VELO tracks that have hits in the UT.
//
// Launch: one block per event, any block size.
// Reads:  each VELO track's match. Momenta are in MeV.
// Writes: a row for each that passes the cuts, in the order of the VELO tracks, for fit_tracks to complete.
// A marked event has no tracks.
#include "hadrix/tracks/start.cuh"

namespace hx::tracks {

template <class Block>
HX_DEVICE void collect(Block block, const VeloUtArgs& args, NoShared&) {
  const u32 event = block.index();
  const Span rows = args.upstream.tracks.rows[event];
  clear_rows(block, args.out.table);
  if (is_marked(block, args.batch)) return;
  const Part<const UtMatch> matches(args.matches, rows.begin);
  const auto keep = [&](Rows i) {
    const Lanes<UtMatch> match = load(matches, i);
    const Reals slope2 = slope2_of(load(args.upstream.at_exit, shifted(i, rows.begin)));
    return match.hit_count != 0u && match.is_alone != 0u && match.quality >= args.cuts.min_quality &&
           magnitude(match.bend) <= most_inverse_p(args.cuts, slope2);
  };
  write_rows(block, args.batch, args.out.table, rows.count, keep, [&](Wholes i, Rows row) {
    // Scattering limits the momentum's precision, and above 15 GeV the strips do.
    constexpr float RELATIVE_ERROR = 0.16f, STRIP_ERROR = 1.1e-5f, LEAST_BEND = 1e-6f;
    const Lanes<UtMatch> match = load(matches, i);
    Lanes<Track> track = start_track(args.upstream, event, i, {{match.hits[0], match.hits[1]}}, args.out, row);
    track.qop = -args.cuts.polarity * with_sign_of(match.bend, greater(LEAST_BEND, magnitude(match.bend)));
    track.qop_error = root(square(RELATIVE_ERROR * match.bend) + square(STRIP_ERROR));
    track.quality = match.quality;
    store_row<Track>(args.out.table, row, track);
  });
}

}  // namespace hx::tracks

HX_KERNEL(collect_velo_ut, hx::tracks::collect, hx::VeloUtArgs, hx::NoShared)
