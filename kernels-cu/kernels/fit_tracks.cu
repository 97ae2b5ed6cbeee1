// Fits the VELO hits of tracks with the scattering that their momentum implies, and finds their impact parameters.
//
// Launch: one block per event, any block size.
// Reads:  each track's q/p and VELO hits, and the primary vertices (mm, MeV).
// Writes: the rest of each track's record, but for what identify_muons adds.
#include "hadrix/generated/vertices.cuh"
#include "hadrix/tracks/line.cuh"
#include "hadrix/tracks/table.cuh"

namespace hx::tracks {

// The chi-square of the offset between a line and a vertex, in the plane of the vertex's z.
HX_DEVICE Reals offset_chi2(const Line& line, const PrimaryVertex& vertex) {
  const Line there = moved_to(line, vertex.z);
  const float* const c = vertex.covariance;
  const Reals dx = there.x - vertex.x, dy = there.y - vertex.y;
  const Reals xx = there.variance + c[0] + line.tx * (line.tx * c[5] - 2.0f * c[3]);
  const Reals yy = there.variance + c[2] + line.ty * (line.ty * c[5] - 2.0f * c[4]);
  const Reals xy = c[1] + line.tx * (line.ty * c[5] - c[4]) - line.ty * c[3];
  return (dx * dx * yy - 2.0f * dx * dy * xy + dy * dy * xx) / (xx * yy - xy * xy);
}

HX_DEVICE void add_impact(Lanes<Track>& track, const PrimaryVertex* vertices, u32 count) {
  const Line line = line_of(track);
  Reals dx = 0.0f, dy = 0.0f;
  track.ip_chi2 = track.pv_z = not_a_number();
  HX_SHORT_LOOP
  for (u32 i = 0; i < count; ++i) {
    const Reals chi2 = offset_chi2(line, vertices[i]);
    const Truths is_nearer = chi2 >= 0.0f && !(chi2 >= track.ip_chi2);
    const Line there = moved_to(line, vertices[i].z);
    set_if(is_nearer, dx, there.x - vertices[i].x);
    set_if(is_nearer, dy, there.y - vertices[i].y);
    set_if(is_nearer, track.ip_chi2, chi2);
    set_if(is_nearer, track.pv_z, vertices[i].z);
  }
  const Reals ip = root((dx * dx + dy * dy + square(dx * line.ty - dy * line.tx)) / (1.0f + slope2_of(line)));
  track.ip = select(track.ip_chi2 >= 0.0f, ip, not_a_number());
}

template <class Block>
HX_DEVICE void fit_with_momentum(Block block, const TrackFitArgs& args, NoShared&) {
  const u32 event = block.index();
  const Span rows = args.tracks.table.rows[event];
  visit_rows(block, rows.begin, rows.begin + rows.count, [&](Rows row) {
    Lanes<Track> track = load_row<Track>(args.tracks.table, row);
    const Reals inverse_p = magnitude(track.qop);
    LineFilter filter(args.velo, event, args.velo.tracks.rows[event].begin + track.velo_track, over_speed(inverse_p));
    const Line line = filter.at_beam();
    track.x = line.x;
    track.y = line.y;
    track.z = line.z;
    track.tx = line.tx;
    track.ty = line.ty;
    track.variance = line.variance;
    track.covariance = line.covariance;
    track.slope_variance = line.slope_variance;
    track.chi2 = filter.chi2;
    track.ndof = 2 * track.n_velo_hits - 4;

    const Reals slope = root(slope2_of(line));
    track.charge = with_sign_of(track.qop, 1.0f);
    track.p = 1.0f / inverse_p;
    track.pz = track.p / root(1.0f + slope2_of(line));
    track.px = track.pz * line.tx;
    track.py = track.pz * line.ty;
    track.pt = track.pz * slope;
    track.eta = pseudorapidity(slope, 1.0f);
    track.phi = portable_atan2(line.ty, line.tx);
    add_impact(track, args.primaries.vertices + u64(event) * MAX_PRIMARY_VERTICES, args.primaries.counts[event]);
    store_row<Track, HX_OFFSET_OF(Track, is_muon)>(args.tracks.table, row, track);
  });
}

}  // namespace hx::tracks

HX_KERNEL(fit_tracks, hx::tracks::fit_with_momentum, hx::TrackFitArgs, hx::NoShared)
